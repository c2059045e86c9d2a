"""Time leanpick beside a peer in the same run, and print the table."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Race:
    """One piece of work, done by leanpick and by a peer."""

    work: str
    peer_name: str
    ours: Callable[[], object]
    peer: Callable[[], object]
    floor: float


def seconds(work: Callable[[], object], budget: float = 1.5) -> float:
    """The median time of a call. The first call warms up, and counts only if it is a long one."""
    times = []
    while sum(times) < budget or (len(times) < 4 and sum(times) < 4 * budget):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)


def duration(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def versus_floor(ratio: float, floor: float) -> str:
    return f"{floor:g}x" + ("" if ratio >= floor else " **missed**")


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print a Markdown table, row by row as the rows are computed."""
    header = list(header)
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def run_races(races: Iterable[Race]) -> None:
    def row(race: Race) -> list[str]:
        ours, peer = seconds(race.ours), seconds(race.peer)
        floor = versus_floor(peer / ours, race.floor)
        ratio = f"{peer / ours:,.1f}x"
        return [race.work, race.peer_name, duration(ours), duration(peer), ratio, floor]

    print_table(["Work", "Peer", "leanpick", "Peer's time", "Ratio", "Floor"], map(row, races))
