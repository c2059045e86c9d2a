"""For a terminal."""

import textwrap
import unicodedata

from stats_engine.reports.document import Block, Bullets, Document, Table
from stats_engine.reports.wording import printable, shortened

_WIDTH = 96
_WIDEST_CELL = 200


def as_text(document: Document) -> str:
    parts = [_wrapped(document.title), _wrapped(document.summary)]
    parts += [_wrapped(f"Caution: {caution}") for caution in document.cautions]
    for section in document.brief_sections():
        body = "\n\n".join(map(_block, section.blocks))
        parts.append(f"{section.title}\n{'-' * len(section.title)}\n{body}")
    return "\n\n".join([*parts, _wrapped(document.footer)]) + "\n"


def _block(block: Block) -> str:
    match block:
        case Bullets(items):
            return "\n".join(_wrapped(item, bullet="- ") for item in items)
        case Table():
            return _table(block)
    return _wrapped(str(block))


def _wrapped(text: str, bullet: str = "") -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _table(table: Table) -> str:
    rows = [[column.title for column in table.columns], *(row.cells for row in table.rows)]
    cells = [[shortened(printable(cell), _WIDEST_CELL) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        padded = []
        for cell, column, width in zip(row, table.columns, widths, strict=True):
            padding = " " * (width - _width(cell))
            padded.append(padding + cell if column.numeric else cell + padding)
        lines.append("  ".join(padded).rstrip())
    return "\n".join([*lines, "", _wrapped(table.caption)]).rstrip()


def _width(text: str) -> int:
    """The terminal's cells: an ideograph takes two, and a combining accent none."""
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )
