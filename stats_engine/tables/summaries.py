"""Rows below a table that are not data: totals, means and footnotes."""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.tables.cells import Cells, Texts
from stats_engine.tables.numbers import decimals
from stats_engine.tables.table import Column, Places

SUMMARY = re.compile(
    r"\W*(?:(?:grand|overall|column) )?"
    r"(?:(?P<also_a_name>mean|average|avg|median|min|max|minimum|maximum|overall|all|se|sd|var"
    r"|rank)"
    r"|totals?|sum|subtotal|count|std|stde?v|std[ ._]*(?:dev|err|error)|sem|variance|[257][05]%"
    r"|standard (?:deviation|error)|(?:mean|average|avg\.?)[ _](?:rank|score)s?|wins"
    r"|mean ?(?:±|\+/?-|\() ?(?:std|sd|se)|summe|gesamt|mittelwert|moyenne|promedio)"
    r"(?: ?\([^)]*\))?\W*",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:sources?|notes?)\b|[*#(©]|(?:\S+ ){3}", re.IGNORECASE)
_STATISTICS: dict[str, Callable[[Floats], float]] = {
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "var": partial(np.var, ddof=1),
    "sd|std": partial(np.std, ddof=1),
    "std": np.std,
    "se": lambda values: np.std(values, ddof=1) / math.sqrt(len(values)),
    "mean|av|all": np.mean,
    "total|sum|all": np.sum,
}


def labelled_tail(columns: Sequence[Cells], places: Places) -> tuple[int, int]:
    """Where the rows labelled as summaries or footnotes start, and where they surely have.

    The rows between the two have labels such as `mean`, which could also name a model.
    """
    start = sure = len(columns[0])
    texts = [cells for cells in columns if isinstance(cells, Texts)]
    while start > 1 and len(columns[0]) - start < 20:
        row = start - 1
        holder = next((cells for cells in texts if cells.at(row)), None)
        if holder is None:
            break
        label = holder.at(row)
        summary = SUMMARY.fullmatch(label) if len(label) < 40 else None
        if not summary and not _is_footnote(label, columns, places, row):
            break
        # A category comes up more than once, and 50% among percentages is one of them.
        if np.count_nonzero(holder.codes == holder.codes[row]) > 1 or (
            label.endswith("%") and holder.at(0).endswith("%")
        ):
            break
        if not (summary and summary["also_a_name"]):
            sure = row
        start = row
    return start, sure


def _is_footnote(label: str, columns: Sequence[Cells], places: Places, row: int) -> bool:
    after_gap = places.numbers[row] - places.numbers[row - 1] > 1
    if len(columns) < 2 or not (_FOOTNOTE.match(label) or (after_gap and " " in label)):
        return False
    filled = (bool(c.at(row)) if isinstance(c, Texts) else not np.isnan(c[row]) for c in columns)
    return sum(filled) == 1


def _rounding(*values: float) -> float:
    """How far rounding, of the summary or of what it sums up, can have moved it."""
    return 10.0 ** -max(map(decimals, values)) + 1e-12 * abs(values[0])


@np.errstate(all="ignore")
def sums_up(label: str, lines: Sequence[Floats], summary: Sequence[float]) -> bool:
    """Whether nearly every line's summary is the statistic that the label names."""
    pairs = [
        (present, value)
        for line, value in zip(lines[:50], summary, strict=False)
        if math.isfinite(value) and len(present := line[np.isfinite(line)]) > 1
    ]
    rounding = _rounding(*(value for _, value in pairs)) if pairs else 0
    return bool(pairs) and any(
        sum(abs(statistic(line) - value) <= rounding for line, value in pairs) >= 0.8 * len(pairs)
        for words, statistic in _STATISTICS.items()
        if re.search(words, label.lower())
    )


@np.errstate(all="ignore")
def unlabelled_tail(columns: Sequence[Column]) -> int:
    """How many last rows are the totals, the means, or the means and deviations, of the rest."""
    count = len(columns[0].values)
    if count < 5 or any(c.kind != "number" and not math.isnan(c.values[-1]) for c in columns):
        return 0
    lines = [column.values for column in columns if column.kind == "number"]
    for tail, divisor in ((1, 1), (1, count - 1), (2, count - 2)):
        chance = 1.0  # of such a match in rows that are data
        for line in lines:
            value, rest = float(line[-tail]), line[:-tail]
            if not math.isfinite(value):
                continue
            gap = abs(float(rest.sum()) / divisor - value)
            if not gap <= 0.05 * abs(value) or gap > (rounding := _rounding(value, rest[-1])):
                break
            chance *= min(1.0, rounding / (float(rest.std()) or rounding))
        else:
            if chance < 1e-7 / count and (
                tail == 1
                or sums_up("std", [line[:-2] for line in lines], [line[-1] for line in lines])
            ):
                return tail
    return 0
