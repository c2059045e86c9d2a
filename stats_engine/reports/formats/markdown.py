"""GitHub-flavoured Markdown, fit for a pull-request comment."""

import re
from collections.abc import Iterable

from stats_engine.reports.document import Block, Bullets, Document, Table
from stats_engine.reports.wording import printable, shortened

_SIGNS = {
    "pass": "\N{WHITE HEAVY CHECK MARK} ",
    "fail": "\N{CROSS MARK} ",
    "inconclusive": "\N{WARNING SIGN}\N{VARIATION SELECTOR-16} ",
}
_LONGEST_CELL = 200

#: A word that no Markdown dialect, and no forge, reads as anything but text.
_PLAIN_WORD = re.compile(
    r"""
    (?! .* www\. | / )                  # a link, or a forge's slash command
    (?! .* (?<![^\W_]) GH-\d )          # GitHub's other way to write a reference
    (?: [^\W_] | [.,;'"()+=/?\-\N{EN DASH}\N{HORIZONTAL ELLIPSIS}]
      | (?<=[^\W_]) _ (?=[^\W_])        # not emphasis
      | (?<=\d) % | [<>] (?=\d)         # neither a milestone nor a tag
      | : $                             # neither an emoji nor a URL
    )+
    """,
    re.VERBOSE | re.IGNORECASE,
)


def as_markdown(document: Document) -> str:
    title = _SIGNS.get(document.tone, "") + _inline(document.title)
    parts = [f"## {title}", _inline(document.summary)]
    parts += [f"> **Caution:** {_inline(caution)}" for caution in document.cautions]
    for section in document.brief_sections():
        blocks = map(_block, section.blocks)
        if section.folded:
            parts += [f"<details><summary>{section.title}</summary>", *blocks, "</details>"]
        else:
            parts += [f"### {section.title}", *blocks]
    return "\n\n".join([*parts, f"<sub>{_inline(document.footer)}</sub>"]) + "\n"


def _block(block: Block) -> str:
    match block:
        case Bullets(items):
            return "\n".join(f"- {_inline(item)}" for item in items)
        case Table(columns, rows, caption):
            lines = [
                _table_row(column.title for column in columns),
                "|" + "".join("--:|" if column.numeric else ":--|" for column in columns),
                *(_table_row(row.cells, bold=row.emphasis == "strong") for row in rows),
            ]
            return "\n".join([*lines, "", _inline(caption)]).rstrip()
    return _inline(str(block))


def _table_row(cells: Iterable[str], *, bold: bool = False) -> str:
    texts = (_inline(shortened(cell, _LONGEST_CELL)).replace("|", r"\|") for cell in cells)
    return "| " + " | ".join(f"**{text}**" if bold and text else text for text in texts) + " |"


def _inline(text: str) -> str:
    """Set every word that could be markup as code.

    A backslash would not do: forges find @mentions, #issues and $maths$ after they undo escapes.

    >>> _inline("ask @user about max_depth=3")
    'ask `@user` about max_depth=3'
    """
    words = printable(text).split()
    return " ".join(word if _PLAIN_WORD.fullmatch(word) else _code(word) for word in words)


def _code(word: str) -> str:
    longest_run = max(map(len, re.findall("`+", word)), default=0)
    fence, padding = "`" * (longest_run + 1), " " if longest_run else ""
    return f"{fence}{padding}{word}{padding}{fence}"
