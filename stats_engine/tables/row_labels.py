"""What the labels of the rows show about the design. Nothing is guessed here."""

import re
from collections import Counter
from collections.abc import Sequence

from stats_engine.errors import InputError, quote
from stats_engine.options.base import DesignName
from stats_engine.tables.roles import REPEAT, RESAMPLE, UNIT, numbered_stem
from stats_engine.tables.scores import ShownDesign
from stats_engine.tables.table import Column

_FOLD = re.compile(r"(.*?)fold[\W_]*(\d{1,9})(.*)", re.IGNORECASE)
_HOLDOUT = re.compile(r"holdout\d+\.test(0\.0*[1-9]\d{0,11})", re.IGNORECASE)
_STEMS: dict[str, DesignName] = {
    "resample": "bootstrap",
    "bootstrap": "bootstrap",
    "boot": "bootstrap",
    "holdout": "holdout",
    "period": "time_series",
    "slice": "time_series",
    "training": "time_series",
}
_COUNTING_STEMS = ("", "f", "k", "r", "s", "row", "sample", "block")
_MOST_FOLDS_IN_ONE_ROUND = 10


def joined_labels(columns: Sequence[Column]) -> list[str]:
    """One label for each row, from all its label columns."""
    if len(columns) == 1:
        return [label or "" for label in columns[0].labels()]
    return [".".join(filter(None, row)) for row in zip(*(c.labels() for c in columns), strict=True)]


def refuse_training_scores(columns: Sequence[Column]) -> None:
    for column in columns:
        if not column.levels:
            continue
        kinds = {level.lower() for level in column.levels[:4]}
        if kinds & {"train", "training"} and kinds & {"test", "val", "valid", "validation"}:
            raise InputError(
                f"Column {quote(column.name)} shows that training scores are mixed with held-out"
                " ones. Keep only the held-out rows."
            )


def shown_design(columns: Sequence[Column], labels: Sequence[str] | None) -> ShownDesign:
    if not columns or not labels:
        return ShownDesign()
    is_unique = len(set(labels)) == len(labels)
    if len(columns) == 1 and columns[0].kind == "date":
        return ShownDesign("time_series" if is_unique else None)
    if any(UNIT.fullmatch(column.name) for column in columns):
        return ShownDesign(named_rows=is_unique and len(columns) == 1)
    if folds := _folds(columns, labels):
        return folds
    if len(columns) > 1:
        return ShownDesign()
    name = columns[0].name
    if share := _HOLDOUT.fullmatch(labels[0]):
        return ShownDesign("holdout", test_fraction=float(share[1]))
    numbered = numbered_stem(labels[:1000])
    stem = numbered[0] if numbered else None
    if stem and stem in _STEMS:
        return ShownDesign(_STEMS[stem])
    if name.lower() in ("boot", "bootstrap"):
        return ShownDesign("bootstrap")
    counts = stem in _COUNTING_STEMS or any(
        pattern.fullmatch(word)
        for word in (name, *re.findall(r"[a-z]+", labels[0].lower()))
        for pattern in (RESAMPLE, REPEAT)
    )
    return ShownDesign(named_rows=is_unique and columns[0].kind == "text" and not counts)


def _folds(columns: Sequence[Column], labels: Sequence[str]) -> ShownDesign | None:
    """A cross-validation, with the number of its folds if the labels settle it."""
    counter = next((column for column in columns if "fold" in column.name.lower()), None)
    spelled_out = _FOLD.fullmatch(labels[0]) is not None
    if spelled_out:
        matches = [match for label in labels if (match := _FOLD.fullmatch(label))]
        if len(matches) < len(labels):
            return None
        pairs = [(match[1] + match[3], int(match[2])) for match in matches]
    elif counter and (numbered := numbered_stem(joined_labels([counter]))):
        if numbered[0] not in ("", "f", "k"):
            return None
        others = [column for column in columns if column is not counter]
        rounds = joined_labels(others) if others else [""] * len(labels)
        pairs = list(zip(rounds, numbered[1], strict=True))
    else:
        return None

    sizes = Counter(repeat for repeat, _ in set(pairs))
    folds = max(sizes.values())
    numbers = {number for _, number in pairs}
    if folds == 1:  # the other labels count rows, not rounds
        folds, sizes = len(numbers), Counter([""])
    has_gaps = len(numbers) == folds and max(numbers) - min(numbers) >= folds
    if folds < 2 or has_gaps or (len(numbers) != folds and len(set(sizes.values())) > 1):
        return ShownDesign()
    if len(sizes) > 1 or folds < len(pairs):
        return ShownDesign("kfold", folds)
    # One run of numbers may count through several rounds: 5 x 2 folds are numbered 0 to 9 too.
    # Not so if there is a prime number of them, or if they are Fold01 to Fold10, as R writes them.
    is_prime = all(folds % divisor for divisor in range(2, int(folds**0.5) + 1))
    is_short = folds <= _MOST_FOLDS_IN_ONE_ROUND
    if is_short and (is_prime or (spelled_out and min(numbers) == 1)):
        return ShownDesign("kfold", folds)
    return ShownDesign(None if is_short else "kfold")
