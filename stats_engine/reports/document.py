"""A report before it has a format. Every string in it is plain text, which the format escapes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from stats_engine.reports.priorities import first_few
from stats_engine.reports.wording import count

type Tone = Literal["selected", "pass", "fail", "inconclusive"]
type Emphasis = Literal["strong", "normal", "faint"]

_MOST_MAIN_ROWS = 30


class Column(NamedTuple):
    title: str
    numeric: bool = True
    #: Left out where width is scarce: in a terminal and in a pull-request comment.
    optional: bool = False


class Row(NamedTuple):
    cells: Sequence[str]
    emphasis: Emphasis = "normal"
    #: The main rows are those with the lowest values.
    priority: float = 0


class Table(NamedTuple):
    columns: Sequence[Column]
    rows: Sequence[Row]
    caption: str = ""

    @property
    def main_rows(self) -> list[Row]:
        """Few enough to read through."""
        shown = first_few([row.priority for row in self.rows], _MOST_MAIN_ROWS)
        return [self.rows[index] for index in shown]

    def brief(self) -> Table:
        """The main rows, without the optional columns."""
        shown = [index for index, column in enumerate(self.columns) if not column.optional]
        rows, caption = self.main_rows, self.caption
        if hidden := len(self.rows) - len(rows):
            caption += f" The HTML report and the JSON have {count(hidden, 'more row')}."
        return Table(
            [self.columns[index] for index in shown],
            [row._replace(cells=[row.cells[index] for index in shown]) for row in rows],
            caption.strip(),
        )


class Bullets(NamedTuple):
    items: Sequence[str]


class Figure(NamedTuple):
    draw_svg: Callable[[], str]
    caption: str


#: A string is a paragraph.
type Block = str | Bullets | Table | Figure


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    #: Shown on demand where the format can fold it away.
    folded: bool = False


class Document(NamedTuple):
    #: The verdict: "Selected" and a model's name, or "Gate" and a decision.
    label: str
    headline: str
    tone: Tone
    summary: str
    cautions: Sequence[str]
    #: A few labelled figures to set beside the verdict.
    facts: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    footer: str

    @property
    def title(self) -> str:
        return f"{self.label}: {self.headline}"

    def brief_sections(self) -> Iterator[Section]:
        """For formats without pictures: no figures, and brief tables."""
        for section in self.sections:
            blocks = [
                block.brief() if isinstance(block, Table) else block
                for block in section.blocks
                if not isinstance(block, Figure)
            ]
            if blocks:
                yield section._replace(blocks=blocks)
