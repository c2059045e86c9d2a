"""Time leanpick beside a peer in the same run, and print the table."""

import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

TURN_SECONDS = 0.25


@dataclass(frozen=True)
class Race:
    """One piece of work, done by leanpick and by a peer."""

    work: str
    peer_name: str
    ours: Callable[[], object]
    peer: Callable[[], object]
    floor: float


def seconds_each(
    *works: Callable[[], object], budget: float = 2, each_round: Callable[[], object] = list
) -> list[float]:
    """The median time of each call. They take turns, so that a busy host slows all alike.

    The first call warms up, and counts only if it is a long one.
    """
    times = [[] for _ in works]

    def is_due(own: list[float]) -> bool:
        return sum(own) < budget or (len(own) < 6 and sum(own) < 6 * budget)

    while any(map(is_due, times)):
        each_round()
        for work, own in zip(works, times, strict=True):
            end = time.perf_counter() + TURN_SECONDS
            while is_due(own) and (start := time.perf_counter()) < end:
                work()
                own.append(time.perf_counter() - start)
    return [statistics.median(own[1:] or own) for own in times]


def seconds(work: Callable[[], object], budget: float = 2) -> float:
    return seconds_each(work, budget=budget)[0]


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
        ours, peer = seconds_each(race.ours, race.peer, budget=4)
        floor = versus_floor(peer / ours, race.floor)
        ratio = f"{peer / ours:,.1f}x"
        return [race.work, race.peer_name, duration(ours), duration(peer), ratio, floor]

    print_table(["Work", "Peer", "leanpick", "Peer's time", "Ratio", "Floor"], map(row, races))
