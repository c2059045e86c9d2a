"""One self-contained page with no script. Plots are images, so their text can't become markup."""

import base64
import html
from importlib import resources

from stats_engine.reports.document import Block, Bullets, Document, Figure, Section, Table
from stats_engine.reports.wording import printable

_STYLE = resources.read_text(__package__, "report.css", encoding="utf-8")
#: In the page itself, so that it still holds for a saved copy.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def as_page(document: Document) -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{_text(document.title)} - leanpick</title>
<link rel="icon" href="data:,">
<style>{_STYLE}</style>
</head>
<body class="leanpick-page">
<main>{_article(document)}</main>
</body>
</html>
"""


def as_notebook_html(document: Document) -> str:
    """The verdict and its first plot, with all else folded away."""
    first, *others = document.sections
    sections = [first, *(part._replace(folded=part.title != "Notes") for part in others)]
    # Notebooks typeset whatever stands between dollar signs, unless these classes forbid it.
    return (
        f'<style>{_STYLE}</style><div class="tex2jax_ignore mathjax_ignore">'
        f"{_article(document._replace(sections=sections))}</div>"
    )


def _article(document: Document) -> str:
    facts = "".join(
        f"<div><dt>{_text(label)}</dt><dd>{_text(value)}</dd></div>"
        for label, value in document.facts
    )
    cautions = "".join(
        f'<p class="caution"><strong>Caution:</strong> {_text(caution)}</p>'
        for caution in document.cautions
    )
    sections = "\n".join(_section(section) for section in document.sections if section.blocks)
    return f"""<article class="leanpick">
<header class="{document.tone}">
<h1><small>{_text(document.label)}</small> {_text(document.headline)}</h1>
<p>{_text(document.summary)}</p>
<dl>{facts}</dl>
</header>
{cautions}
{sections}
<footer>{_text(document.footer)}</footer>
</article>"""


def _section(section: Section) -> str:
    title = f"<h2>{_text(section.title)}</h2>"
    body = "\n".join(_block(block, section.title) for block in section.blocks)
    if section.folded:
        return f"<details><summary>{title}</summary>\n{body}\n</details>"
    return f"<section>{title}\n{body}\n</section>"


def _block(block: Block, title: str) -> str:
    match block:
        case Bullets(items):
            return f"<ul>{''.join(f'<li>{_text(item)}</li>' for item in items)}</ul>"
        case Table():
            return _table(block, title)
        case Figure(draw_svg, caption):
            image = base64.b64encode(draw_svg().encode()).decode()
            return (
                f'<figure><img src="data:image/svg+xml;base64,{image}"'
                f' alt="Plot: {_text(caption.partition(". ")[0])}">'
                f"<figcaption>{_text(caption)}</figcaption></figure>"
            )
    return f"<p>{_text(block)}</p>"


def _table(table: Table, title: str) -> str:
    rows = table.main_rows
    caption = f'<p class="caption">{_text(table.caption)}</p>' if table.caption else ""
    if len(rows) == len(table.rows):
        return _grid(table, title) + caption
    return (
        f"{_grid(table._replace(rows=rows), title)}{caption}<details><summary>These are {len(rows)}"
        f" of {len(table.rows):,} rows. Show all.</summary>{_grid(table, title)}</details>"
    )


def _grid(table: Table, title: str) -> str:
    kinds = [' class="number"' if column.numeric else "" for column in table.columns]
    head = "".join(
        f'<th scope="col"{kind}>{_text(column.title)}</th>'
        for column, kind in zip(table.columns, kinds, strict=True)
    )
    body = "\n".join(
        f'<tr class="{row.emphasis}">'
        + "".join(
            f"<td{kind}>{_text(cell)}</td>" for cell, kind in zip(row.cells, kinds, strict=True)
        )
        + "</tr>"
        for row in table.rows
    )
    return (
        f'<div class="scroll" tabindex="0" role="group" aria-label="{_text(title)}"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table></div>"
    )


def _text(text: str) -> str:
    return html.escape(printable(text))
