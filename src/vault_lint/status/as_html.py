"""The status report as one HTML file that needs nothing else. Jinja escapes every value."""

import base64
import hashlib
from collections.abc import Sequence
from functools import partial
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, StrictUndefined

from vault_lint import __version__
from vault_lint.links.graph import graph_of
from vault_lint.model.diagnostic import SEVERITIES
from vault_lint.model.paths import folder_of, name_of, without_md
from vault_lint.model.text import encode
from vault_lint.reports.panels import DisplayOptions, Panel, code_runs, shown_deductions
from vault_lint.reports.terminal import printable
from vault_lint.reports.text import shortened
from vault_lint.status.facts import StatusFacts
from vault_lint.status.status import Status
from vault_lint.workspace.results import locate

_CHART_WIDTH, _CHART_HEIGHT, _CHART_MARGIN = 240, 64, 5
_MOST_NARROW_COLUMNS, _MOST_NARROW_LETTERS = 4, 66
_MAPPED_NOTES = 60


class _Trend(NamedTuple):
    label: str
    first: int
    last: int
    points: str  # of an SVG polyline


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


def _trends(panel: Panel) -> list[_Trend]:
    trends = []
    for index, column in enumerate(panel.columns):
        if column.kind == "trend" and len(panel.rows) > 1:
            values = [row[index].value for row in panel.rows]
            step = _CHART_WIDTH / (len(values) - 1)
            scale = (_CHART_HEIGHT - 2 * _CHART_MARGIN) / (max(values) or 1)
            heights = (_CHART_HEIGHT - _CHART_MARGIN - value * scale for value in values)
            points = " ".join(f"{at * step:.1f},{height:.1f}" for at, height in enumerate(heights))
            trends.append(_Trend(column.label, values[0], values[-1], points))
    return trends


def _is_wide(panel: Panel) -> bool:
    rows = panel.rows[: len(panel.rows) - panel.more]
    letters = sum(len(cell.text) for row in rows for cell in row) / len(rows)
    return len(panel.columns) > _MOST_NARROW_COLUMNS or letters > _MOST_NARROW_LETTERS


def _address(status: Status, path: object) -> str:
    """Where Obsidian opens a file; "" if there is no such file, or if Obsidian does not read the vault."""
    vault = status.workspace.vault
    is_in_obsidian = vault.readers.obsidian or not vault.readers.others
    if not (isinstance(path, str) and vault.is_file(path) and is_in_obsidian):
        return ""
    name, file = (quote(encode(text), safe="") for text in (vault.root.name, path))
    return f"obsidian://open?vault={name}&file={file}"


def _findings(status: Status, verbose: bool) -> list[Sequence[Any]]:
    shown = [found for found in status.facts.diagnostics if verbose or found.severity != "info"]
    rows: list[Sequence[Any]] = []
    for located in locate(status.workspace, shown):
        found, address = located.finding, _address(status, located.diagnostic.path)
        message = printable(shortened(found.message))
        rows.append((found.severity, found.rule, printable(found.path), found.line, message, address))
    return sorted(rows, key=lambda row: SEVERITIES.index(row[0]))


def _map(facts: StatusFacts) -> dict[str, Any]:
    """The best-linked notes, and the links among them as pairs of indices. A mutual pair is listed once."""
    graph = graph_of(facts.vault)
    incoming, outgoing = {path: len(graph.incoming.get(path, ())) for path in facts.notes}, graph.outgoing
    linked = (path for path in facts.notes if incoming[path] or outgoing[path])
    best = sorted(linked, key=lambda path: (-incoming[path], -len(outgoing[path]), path))[:_MAPPED_NOTES]
    notes = [
        {
            "name": printable(without_md(name_of(path))),
            "folder": printable(folder_of(path)),
            "incoming": incoming[path],
            "outgoing": len(outgoing[path]),
        }
        for path in best
    ]
    links = [
        (first, second)
        for second, path in enumerate(best)
        for first, other in enumerate(best[:second])
        if other in outgoing[path] or path in outgoing[other]
    ]
    return {"notes": notes, "links": links}


def render_status_html(status: Status, verbose: bool) -> str:
    environment = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(printable=printable, code_runs=code_runs)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    script = _asset("map.js") + _asset("findings.js")
    sections = DisplayOptions(status.show_path, verbose, expands=True).sections(status.sections)
    page = environment.from_string(_asset("status.html")).render(
        status=status,
        version=__version__,
        verbose=verbose,
        deductions=shown_deductions(status.score),
        sections=[(section, panels) for section, panels in sections if section.key != "findings"],
        totals=status.facts.totals,
        data={"findings": _findings(status, verbose), "map": _map(status.facts)},
        style=_asset("status.css"),
        script=script,
        # The page's policy lets this script alone run, even if some text were ever left unescaped.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        chart=(_CHART_WIDTH, _CHART_HEIGHT),
        trends=_trends,
        is_wide=_is_wide,
        address=partial(_address, status),
    )
    return page.lstrip()
