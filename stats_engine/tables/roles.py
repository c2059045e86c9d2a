"""What a column's name and contents say about its part in a table of scores."""

import re
from collections.abc import Sequence

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.summaries import SUMMARY
from stats_engine.tables.table import Column, Table

_SUFFIX = r"s?(?:[\W_]*(?:id|idx|index|name|no|nr|num|number))?\W*"


def _named(words: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:{'|'.join(words.split())}){_SUFFIX}", re.IGNORECASE)


_REPEAT = "rep repeat repetition replicate replication round seed random.?state run trial"
_RESAMPLE = "(?:cv.?|k.?|outer.?|test.?)?fold cv split resample bootstrap boot iter iteration slice"
_UNIT = """
    data.?set data task problem benchmark instance subject participant patient example item query
    question prompt image document user site
"""
REPEAT = _named(_REPEAT)
RESAMPLE = _named(_RESAMPLE)
#: Rows that stand for separate things.
UNIT = _named(_UNIT)
ROW = _named(
    f"{_REPEAT} {_RESAMPLE} {_UNIT} id id2 idx index row block sample case level_0 # no nr"
    " date day week month quarter year period window cutoff"
)
MODEL = _named(
    "model variable classifier regressor algorithm algo alg method estimator learner"
    " system approach pipeline workflow wflow config configuration variant version"
    " architecture arch solver"
)
METRIC = _named("metric measure scorer scoring")
VALUE = _named("value val score estimate result performance error loss test.?score")
#: Numbers about a run or a model that are not its scores.
DETAIL = _named(
    r"n n.?(?:train|test|val|obs|sample|row|param|parameter|feature) (?:train|test|sample).?size"
    r" size param parameter complexity cost flop latency(?:.?ms)? memory rank std.?err"
    r" diff difference delta gap"
    r" (?:fit|score|train|training|predict|run|elapsed)?.?time(?:.?m?s)? timestamp duration seconds"
)
#: What a model costs, with or without a unit: `size_mb`, `Params (M)`.
_COST = re.compile(
    r"(?i)(?:(?:model|file|disk|peak|gpu|num|n|#|inference|train|training|fit|test)[\W_]*)?"
    r"(?:size|param(?:eter)?s|param.?count|[gm]?(?:flop|mac)s|latency|memory|v?ram|throughput|time"
    r"|runtime|cost|price)(?:[\W_]+(?:[kmg]i?b|[kmbg]|bytes|[mu]?s|secs?|seconds|min|h|usd))?\W*"
)
TRUTH = re.compile(
    r"(?i)y|y.?(true|test|obs)|(true.?)?(label|class)|target|(ground.?)?truth|actual|observed"
)
_FAILURE = re.compile(r"(?i)oom|fail(?:ed)?|err(?:or)?|time.?out|dnf|-?inf|#.*[!?]|-?\d*[.,]\d+")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})(\D*)")


def is_whole(column: Column) -> bool:
    parts = column.values[:100], column.values  # Most fractions show at once.
    return not any((np.abs(np.modf(part)[0]) > 0).any() for part in parts)


def is_truth(column: Column) -> bool:
    """Whether a column says true or false, as a score for each example can."""
    return len(column.levels) in (1, 2) and {t.lower() for t in column.levels} <= {"true", "false"}


def _mostly_failed(column: Column) -> bool:
    """Whether this is a model's column in which words such as OOM outnumber the scores."""
    if (
        not 0 < len(column.levels) <= 10
        or ROW.fullmatch(column.name)
        or MODEL.fullmatch(column.name)
    ):
        return False
    return all(map(_FAILURE.fullmatch, column.levels))


def is_label(column: Column) -> bool:
    """Whether a column can't be scores: it holds words or dates, or counts folds or the like."""
    if column.kind != "number":
        return not is_truth(column) and not _mostly_failed(column)
    return bool(ROW.fullmatch(column.name) or MODEL.fullmatch(column.name)) and is_whole(column)


def is_summary(column: Column) -> bool:
    return bool(SUMMARY.fullmatch(column.name) or re.match(r"(?i)(mean|std|rank)_", column.name))


def is_detail(column: Column) -> bool:
    return names_detail(column.name)


def names_detail(name: str) -> bool:
    return bool(DETAIL.fullmatch(name) or _COST.fullmatch(name))


def is_metric(column: Column) -> bool:
    """Whether a column is named after what its scores measure, rather than after a model."""
    return column.kind == "number" and direction_of(column.name) is not None


def repeats(column: Column) -> bool:
    return len(np.unique(column.identities())) < len(column.values)


def varies(column: Column) -> bool:
    return len(np.unique(column.identities())) > 1


def names_resamples(names: Sequence[str]) -> bool:
    """Whether these are the likes of fold1 and fold2, or Fold01.Rep1 and Fold01.Rep2."""
    return len(names) > 1 and all(map(is_resample_name, names))


def is_resample_name(name: str) -> bool:
    stems = re.split(r"\d+", name)
    return len(stems) > 1 and any(RESAMPLE.fullmatch(stem.strip("_")) for stem in stems)


def numbered_stem(labels: Sequence[str]) -> tuple[str, list[int]] | None:
    """The stem and the numbers of labels such as f01 and f02."""
    if not labels or not _NUMBERED.fullmatch(labels[0]):
        return None
    matches = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
    stems = {re.sub(r"[\W_]", "", stem).lower() for stem in {m[1] + m[3] for m in matches}}
    if len(matches) < len(labels) or len(stems) > 1:
        return None
    return stems.pop(), [int(match[2]) for match in matches]


def stated_columns(table: Table, names: str | None, option: str) -> list[Column]:
    """The column that an option names, or the several that it lists with commas."""
    if names is None:
        return []
    if any(column.name == names for column in table.columns + table.index):
        return [table.column(names, option)]
    return [table.column(name.strip(), option) for name in names.split(",")]


def require_times(column: Column) -> None:
    if column.kind == "text":
        raise InputError(f"'time': column {quote(column.name)} holds neither numbers nor dates.")


def scores_of(column: Column) -> Column:
    """A column as scores, with true as 1."""
    if is_truth(column):
        truths = [position for position, t in enumerate(column.levels) if t.lower() == "true"]
        values = np.where(np.isnan(column.values), np.nan, np.isin(column.values, truths))
        return Column(column.name, "number", values)
    if column.kind != "number":
        shown = f" such as {quote_all(column.levels[:2])}" if column.levels else ""
        what = "dates" if column.kind == "date" else "text"
        raise InputError(f"Column {quote(column.name)} holds {what}{shown}, not scores.")
    return column
