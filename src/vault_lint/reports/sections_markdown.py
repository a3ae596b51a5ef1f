"""The sections of a report as Markdown."""

import re
from collections.abc import Iterable, Iterator

from vault_lint.common.sections import Section, Verbatim
from vault_lint.reports.markdown_text import escape, table_row
from vault_lint.reports.panels import Audience, Panel, more_line
from vault_lint.reports.terminal import printable


def as_prose(text: str) -> str:
    return printable(text) if isinstance(text, Verbatim) else escape(text)


def as_code(text: str) -> str:
    """Return a code span, which no run of backticks inside it can end."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " * ("`" in text)
    return f"{fence}{space}{printable(text)}{space}{fence}"


def _body(panel: Panel) -> str:
    rows = [[as_prose(cell.text) for cell in row] for row in panel.rows]
    if panel.kind == "labels":  # without the blank lines, GitHub would run them together
        return "\n\n".join(f"**{label}:** {value}" for label, value in rows)
    if panel.kind == "table":
        rule = "".join("---:|" if column.kind in ("number", "trend") else "---|" for column in panel.columns)
        header = table_row(as_prose(column.label) for column in panel.columns)
        return "\n".join((header, f"|{rule}", *map(table_row, rows)))
    return rows[0][0] if panel.kind == "remark" else "\n".join("- " + ": ".join(row) for row in rows)


def section_paragraphs(sections: Iterable[Section], audience: Audience) -> Iterator[str]:
    for section, panels in audience._replace(group_digits=False).sections(sections):
        yield f"## {as_prose(section.title)}"
        for panel in panels:
            if panel.title:
                yield f"### {as_prose(panel.title)}"
            yield _body(panel)
            if panel.more:
                yield more_line(panel)


def sections_markdown(sections: Iterable[Section], audience: Audience) -> str:
    return "\n\n".join(section_paragraphs(sections, audience)) + "\n"
