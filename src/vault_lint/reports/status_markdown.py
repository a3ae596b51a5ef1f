"""The status report, and any sections, as Markdown."""

import re
from collections.abc import Iterable, Iterator

from vault_lint.health.status import Status
from vault_lint.model.section import Section, Verbatim
from vault_lint.reports.markdown_text import escape, table_row
from vault_lint.reports.panels import Audience, Panel, charged, more_line
from vault_lint.reports.terminal import printable


def _text(text: str) -> str:
    return printable(text) if isinstance(text, Verbatim) else escape(text)


def _code(text: str) -> str:
    """A code span, which no run of backticks inside it can end."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    space = " " * ("`" in text)
    return f"{fence}{space}{printable(text)}{space}{fence}"


def _body(panel: Panel) -> str:
    rows = [[_text(cell.text) for cell in row] for row in panel.rows]
    if panel.kind == "labels":  # without the blank lines, GitHub would run them together
        return "\n\n".join(f"**{label}:** {value}" for label, value in rows)
    if panel.kind == "table":
        rule = "".join("---:|" if column.kind in ("number", "trend") else "---|" for column in panel.columns)
        header = table_row(_text(column.label) for column in panel.columns)
        return "\n".join((header, f"|{rule}", *map(table_row, rows)))
    return rows[0][0] if panel.kind == "remark" else "\n".join("- " + ": ".join(row) for row in rows)


def _paragraphs(sections: Iterable[Section], audience: Audience) -> Iterator[str]:
    for section, panels in audience._replace(group_digits=False).sections(sections):
        yield f"## {_text(section.title)}"
        for panel in panels:
            if panel.title:
                yield f"### {_text(panel.title)}"
            yield _body(panel)
            if panel.more:
                yield more_line(panel)


def sections_markdown(sections: Iterable[Section], audience: Audience) -> str:
    return "\n\n".join(_paragraphs(sections, audience)) + "\n"


def render_status_markdown(status: Status, verbose: bool) -> str:
    audience, score = Audience(status.show_path, verbose), status.score
    if status.fixed_markdown is not None:
        return sections_markdown(status.fixed_markdown, audience)
    actions = (
        f"{number}. {_text(action.text)}" + (f": {_code(action.command)}" if action.command else "")
        for number, action in enumerate(status.actions, 1)
    )
    paragraphs = (
        f"# Vault health: {escape(status.name)}",
        f"**Score: {score.value}/100** {score.band.emoji} {score.band.name} "
        f"({status.workspace.profile.name} profile, {status.today})",
        "\n".join(f"- {points}: {_text(deduction.reason)}" for points, deduction in charged(score)),
        *_paragraphs(status.sections, audience),
        f"## {status.actions_title}",
        "\n".join(actions),
    )
    return "\n\n".join(filter(None, paragraphs)) + "\n"
