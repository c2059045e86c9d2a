"""Decide what a column of text holds: numbers, dates or labels."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import cast

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import quote, quote_all
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note
from stats_engine.tables.cells import EXACT_LIMIT, Cells, Texts, number_text
from stats_engine.tables.numbers import (
    MISSING_LABELS,
    MISSING_VALUES,
    Style,
    Written,
    marks_in,
    parse_number,
)
from stats_engine.tables.table import (
    Categories,
    Column,
    Notation,
    Places,
    Training,
    folded,
    text_column,
)
lazy from stats_engine.tables.dates import parse_date, parse_dates

#: Beside one of these, NA is North America or Namibia.
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM", "SA", "US", "ZA", "Asia", "Europe"})
#: With more labels than this, they are identifiers, whose letter case matters.
_MOST_CATEGORIES = 200
_PADDING = "\x00\u200b\ufeff"
_MAY_BE_DATE = re.compile(r"(?i)\d{1,4}[-/. a-z].*\d|[a-z]{3,9}[-,. ].*\d\d|q\d")
_MAY_BE_NUMBER = re.compile(r"[^A-Za-z]{0,4}\d")


def trimmed(text: str) -> str:
    return text.strip().strip(_PADDING).strip()


@dataclass
class ColumnReader:
    """Types the columns of one table, and collects notes on them."""

    options: ReadOptions
    style: Style
    places: Places
    separator: str | None = None
    training: Training | None = None
    notes: list[Note] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._usual = self._notation(self.options.decimal_mark or self.style.mark)

    def _notation(self, mark: str | None) -> Notation | None:
        return Notation(mark, self.separator) if mark else None

    def read(self, name: str, cells: Cells, *, as_text: bool = False) -> Column:
        if isinstance(cells, Texts):
            column = self._from_text(name, cells, as_text=as_text)
        elif cells.dtype.kind == "M":
            seconds = cells.astype("M8[us]").view(np.int64) / 1e6
            column = Column(name, "date", np.where(np.isnan(cells), np.nan, seconds / 86_400))
        else:
            column = Column(name, "number", cast("Floats", cells), places=self.places)
            column.notation = self._usual
        if self.options.missing_values and column.kind == "number":
            codes = [n.point for n in map(parse_number, self.options.missing_values) if n]
            is_code = np.isin(column.values, np.array(codes, dtype=float))
            column.values = np.where(is_code, np.nan, column.values)
        return column.as_text() if as_text else column

    def _from_text(self, name: str, cells: Texts, *, as_text: bool) -> Column:
        joined = "".join(cells.texts)
        trim = trimmed if any(character in joined for character in _PADDING) else str.strip
        is_declared = isinstance(cells, Categories)
        cells = Texts(cells.codes, list(map(trim, cells.texts)))
        if as_text:
            return text_column(name, cells.codes, self._present(cells, frozenset()).texts)
        present = self._present(cells, MISSING_VALUES)
        column = self._numbers(name, present)
        if column and is_declared:
            column.categorical, column.written = True, present
        return column or self._dates(name, present) or self._text(name, cells)

    def _present(self, cells: Texts, usual: frozenset[str]) -> Texts:
        """The cells, with every spelling of "missing" made empty."""
        missing = usual | {spelling.lower() for spelling in self.options.missing_values}
        if missing.isdisjoint(map(str.lower, cells.texts)):
            return cells
        return Texts(cells.codes, ["" if text.lower() in missing else text for text in cells.texts])

    def _numbers(self, name: str, cells: Texts) -> Column | None:
        if not any(cells.texts):
            return Column(name, "number", np.full(len(cells), np.nan))
        if not _any_of_sample(cells.texts, _MAY_BE_NUMBER.match):
            return None
        numbers = [parse_number(text) for text in cells.texts]
        mark, in_doubt = self._mark(name, numbers)
        values = [number.value(mark or ".") if number else None for number in numbers]
        if not _mostly(values, cells):
            return None
        units: Counter[str] = Counter()
        for number, count in zip(numbers, _counts(cells).tolist(), strict=True):
            if number:
                units[number.unit] += count
        unit = units.most_common(1)[0][0]
        if unit.isalpha() and len(cells.texts) <= 10:
            has_words = any(text and not n for text, n in zip(cells.texts, numbers, strict=True))
            if len(units) > 1 or (has_words and len(cells) >= 2 * len(cells.texts)):
                return None  # categories such as "6 months" and "1 year", or "studio" and "1 bed"
        for position, number in enumerate(numbers):
            if number and number.unit != unit and (number.unit or values[position] != 0):
                values[position] = None
        column = self._measured(Column(name, "number", np.empty(0)), values, cells, unit)
        column.notation = self._notation(mark)
        if in_doubt is not None:
            column.fault = (
                f"{self._cell(name, cells, in_doubt)} could have a decimal mark or a thousands"
                " mark. Set 'decimal' to point or comma."
            )
            column.written = cells
        elif not column.fault and any(abs(value or 0) >= EXACT_LIMIT for value in values):
            whole = {text for text in cells.texts if text.lstrip("-").isdigit()}
            if len(whole) > len(set(values) - {None}):
                return text_column(name, cells.codes, cells.texts)
            column.written = cells if whole else None
        return column

    def _mark(self, name: str, numbers: Sequence[Written | None]) -> tuple[str | None, int | None]:
        """The column's decimal mark, if it is known, and the position of a number in doubt."""
        if self.options.decimal_mark:
            return self.options.decimal_mark, None
        if marks := marks_in(numbers):
            return marks.most_common(1)[0][0], None
        if self.style.mark:
            return self.style.mark, None
        trained = self.training.notations.get(folded(name)) if self.training else None
        if trained and trained.carries_to(self.separator):
            return trained.mark, None
        hundreds = any(n and n.point == n.comma and abs(n.point or 0) >= 100 for n in numbers)
        # A few new rows may all be over a thousand, and so show no hundreds.
        may_group = trained or (self.style.semicolons and (hundreds or self.training))
        mark = None
        for position, number in enumerate(numbers):
            if number and number.point and number.comma and number.point != number.comma:
                has_comma = abs(number.point) > abs(number.comma)
                if has_comma or may_group:
                    return None, position
                mark = "."
        return mark, None

    def _dates(self, name: str, cells: Texts) -> Column | None:
        def is_date(text: str) -> bool:
            orders = ("dmy", "mdy") if _MAY_BE_DATE.match(text) else ()
            return any(parse_date(text, order) is not None for order in orders)

        if not _any_of_sample(cells.texts, is_date):
            return None
        days, in_doubt = parse_dates(cells.texts, self.options.date_order)
        if not _mostly(days, cells):
            return None
        column = self._measured(Column(name, "date", np.empty(0)), days, cells, "")
        if in_doubt is not None and not column.fault:
            column.fault = (
                f"{self._cell(name, cells, in_doubt)} could have the day or the month first."
                " Set 'date_order' to dmy or mdy."
            )
            column.written = cells
        return column

    def _measured(
        self, column: Column, values: list[float | None], cells: Texts, unit: str
    ) -> Column:
        """Fill a column of numbers or dates, and mark its first stray cell."""
        column.values = np.array(values, dtype=float)[cells.codes]
        column.unit = unit
        column.places = self.places
        strays = [i for i, value in enumerate(values) if value is None and cells.texts[i]]
        if strays:
            count = int(_counts(cells)[strays].sum())
            column.fault = (
                f"{self._cell(column.name, cells, strays[0])} is not a {column.kind}"
                + (f" in {quote(unit)}" if unit else "")
                + " like the column's other cells"
                + (f" ({count - 1:,} more like it)" if count > 1 else "")
                + ". Correct it, or empty it if the value is missing. If the column holds"
                " categories, name it in 'text_columns'."
            )
        if strays or unit.isalpha():
            plain = [
                number_text(value) if value and column.kind == "number" and "." in text else text
                for value, text in zip(values, cells.texts, strict=True)
            ]
            column.written = cells if unit else Texts(cells.codes, plain)
        return column

    def _cell(self, name: str, cells: Texts, code: int) -> str:
        place = self.places[int((cells.codes == code).argmax())]
        return f"Column {quote(name)}, {place}: {quote(cells.texts[code])}"

    def _text(self, name: str, cells: Texts) -> Column:
        missing = MISSING_LABELS
        if not _REGIONS.isdisjoint(cells.texts):
            missing -= {"na"}
        elif {text.lower() for text in cells.texts[:20]} - MISSING_VALUES <= {"true", "false"}:
            missing = MISSING_VALUES
        cells = self._present(cells, missing)
        labels = self._one_spelling(name, cells) if len(cells.texts) < 1000 else cells.texts
        return text_column(name, cells.codes, labels)

    def _one_spelling(self, name: str, cells: Texts) -> Sequence[str]:
        """Each label in its commonest spelling."""
        keys = [folded(text).removesuffix(".") or text for text in cells.texts]
        distinct = set(keys) - {""}
        genotypes = len(distinct) == 1 and len(max(distinct)) <= 2  # AA, Aa and aa
        if len(set(keys)) == len(set(cells.texts)) or genotypes or len(distinct) > _MOST_CATEGORIES:
            return cells.texts
        usual: dict[str, str] = {}
        for code in np.argsort(-_counts(cells), kind="stable").tolist():
            usual.setdefault(keys[code], cells.texts[code])
        labels = [usual[key] for key in keys]
        changed = {old: new for old, new in zip(cells.texts, labels, strict=True) if old != new}
        message = (
            f"In column {quote(name)}, {quote_all(changed)} counted as"
            f" {quote_all(dict.fromkeys(changed.values()))}. To keep such spellings apart, name"
            " the column in 'text_columns'."
        )
        self.notes.append(Note(code="labels_merged", message=message))
        return labels


def _counts(cells: Texts) -> np.ndarray:
    return np.bincount(cells.codes, minlength=len(cells.texts))


def _any_of_sample(texts: Sequence[str], test: Callable[[str], object]) -> bool:
    return any(map(test, texts[:: max(1, len(texts) // 50)]))


def _mostly(values: Sequence[float | None], cells: Texts) -> bool:
    """Whether half the cells, or most of the distinct ones, could be read."""
    read = np.array([value is not None for value in values])
    unread = np.array([bool(text) for text in cells.texts]) & ~read
    counts = _counts(cells)
    return bool(read.any()) and bool(
        counts[read].sum() >= counts[unread].sum() or read.sum() > 2 * unread.sum()
    )
