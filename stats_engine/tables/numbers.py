"""Numbers as people write them: decimal commas, thousands marks, percent signs and units."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

_WRITTEN = re.compile(
    r"(?P<open>\()?(?P<sign>[-+])?(?P<currency>[$€£¥₹])? ?(?P<inner>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,']| (?=[0-9]{3})){0,400}+)(?P<power>[eE][-+]?[0-9]{1,4})?"
    r"(?P<unit> ?[%$€£¥₹]| ?°[CF]?| [^\W\d_]{1,8})?(?(open)\))"
)
_MARKS = str.maketrans({"\u2212": "-", "\u2013": "-", "\u2019": "'"})
_MISSING_ANYWHERE = ("", "na", "n/a", "nan", "null", "#n/a", "<na>", "nat", "?", "\\n", "n.a.")
#: Spellings of "missing", in lower case. The longer list is for numbers and dates only.
MISSING_LABELS = frozenset(_MISSING_ANYWHERE)
MISSING_VALUES = MISSING_LABELS | {
    *("none", "nil", "missing", "-nan", "#na", "#nv", "(null)", "."),
    *("-", "--", "---", "\u2013", "\u2014"),
}


@dataclass(slots=True)
class Written:
    """One cell's number under either decimal mark; None where that mark doesn't fit."""

    point: float | None
    comma: float | None
    unit: str

    def value(self, mark: str) -> float | None:
        return self.point if mark == "." else self.comma

    @property
    def mark(self) -> str | None:
        """The decimal mark that this cell proves."""
        return "." if self.comma is None else "," if self.point is None else None


@cache
def _digits(mark: str) -> re.Pattern[str]:
    group = "[, ']" if mark == "." else "[. ']"
    whole = (
        rf"\d*|[1-9]\d{{0,2}}({group})\d{{3}}(?:\2\d{{3}})*|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    )
    if mark == ",":  # lakhs (12,34,567) go with a decimal point only
        whole = whole.rpartition("|")[0]
    return re.compile(rf"({whole})(?:[{mark}](\d*))?")


def parse_number(text: str) -> Written | None:
    if not text.isascii():
        if any(character.isdigit() and not character.isdecimal() for character in text):
            return None  # normalising would turn 10² into 102
        text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    cell = _WRITTEN.fullmatch(text.strip().removeprefix("'"))
    if not cell or (cell["open"] and (cell["sign"] or cell["inner"])):
        return None
    sign = "-" if cell["open"] or "-" in (cell["sign"], cell["inner"]) else ""

    def value(mark: str) -> float | None:
        digits = _digits(mark).fullmatch(cell["digits"])
        if not digits:
            return None
        whole = digits[1] if digits[1].isdigit() else re.sub(r"\D", "", digits[1])
        return float(f"{sign}{whole}.{digits[3] or 0}{cell['power'] or ''}")

    point, comma = value("."), value(",")
    if cell["power"] and "." in cell["digits"]:
        comma = None
    elif cell["power"] and "," in cell["digits"]:
        point = None
    if point is None and comma is None:
        return None
    return Written(point, comma, (cell["currency"] or "") + (cell["unit"] or "").strip())


def marks_in(numbers: Iterable[Written | None]) -> Counter[str]:
    """How many cells prove each decimal mark."""
    return Counter(mark for number in numbers if number and (mark := number.mark))


def shown_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark that a sample of a file's cells agrees on, if any."""
    if "," not in "".join(cells):
        proven = (number.mark for cell in cells if (number := parse_number(cell)))
        return "." if "." in proven else None
    marks = marks_in(map(parse_number, cells))
    return next(iter(marks)) if len(marks) == 1 else None


@dataclass(frozen=True)
class Style:
    """What a file as a whole says about its numbers."""

    mark: str | None = None
    #: Semicolons separate the cells, as they do where 1.234 is over a thousand.
    semicolons: bool = False

    @property
    def safe_mark(self) -> str | None:
        """The mark with which a plain float parser can't go wrong."""
        return self.mark or (None if self.semicolons else ".")


def decimals(value: float) -> int:
    """The decimal places that a value is written with."""
    digits, _, power = f"{value:.15g}".partition("e")
    return max(0, len(digits.partition(".")[2]) - int(power or 0))
