"""Columns as a format hands them over, before their text is interpreted."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stats_engine.arrays import Floats, Ints, Mask

#: From here on, a float can't tell neighbouring whole numbers apart.
EXACT_LIMIT = 2.0**53


@dataclass(frozen=True)
class Texts:
    """A column whose cells are `texts[codes]`, so that each distinct text is interpreted once."""

    codes: Ints
    texts: Sequence[str]

    @classmethod
    def of(cls, cells: Sequence[str]) -> Texts:
        positions = {text: position for position, text in enumerate(dict.fromkeys(cells))}
        codes = np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells))
        return cls(codes, list(positions))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | Mask) -> Texts:
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Texts(codes, [self.texts[code] for code in used.tolist()])

    def at(self, row: int) -> str:
        return self.texts[int(self.codes[row])].strip()


#: Floats, datetime64 values or text.
type Cells = Floats | NDArray[np.datetime64] | Texts


def is_exact(values: NDArray[Any]) -> bool:
    """Whether floats hold these numbers without merging any. Infinity doesn't count as held."""
    highest = np.fmax.reduce(values, axis=None, initial=0)
    return bool(
        highest < EXACT_LIMIT and np.fmin.reduce(values, axis=None, initial=0) > -EXACT_LIMIT
    )


def blanks(cells: Cells) -> Mask:
    if isinstance(cells, Texts):
        is_blank: Mask = np.array([not text.strip() for text in cells.texts], dtype=bool)
        return is_blank[cells.codes]
    return np.isnan(cells)


def number_text(value: float) -> str:
    return "" if value != value else repr(value + 0.0).removesuffix(".0")


def cell_text(value: Any) -> str:
    """A Python value as a file would hold it."""
    if isinstance(value, str):
        # Half a surrogate pair, which JSON allows, could not be written out again.
        return str(value) if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float | np.floating):
        text = number_text(float(value))
        return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text  # not 1,234
    return "" if value is None else cell_text(str(value))


def cell_texts(values: Iterable[Any]) -> list[str]:
    return [
        value if type(value) is str and value.isascii() else cell_text(value) for value in values
    ]


def from_values(values: Sequence[Any]) -> Cells:
    """The cells of a list of Python values."""
    types = set(map(type, values))
    if types <= {float, np.float64, NoneType} or (
        types <= {float, np.float64, NoneType, int}
        and all(abs(value) < EXACT_LIMIT for value in values if type(value) is int)
    ):
        return np.array(values, dtype=float)
    if types == {str}:
        cells = Texts.of(values)
        return Texts(cells.codes, cell_texts(cells.texts))
    return Texts.of(cell_texts(values))


def from_array(array: NDArray[Any]) -> Cells:
    """The cells of a one-dimensional array."""
    kind = array.dtype.kind
    if hasattr(array, "mask"):
        return from_values(array.tolist())
    if kind == "M":
        return array
    if kind == "f" or (kind in "iu" and is_exact(array)):
        return array.astype(float, copy=False)
    return from_values(array.tolist())
