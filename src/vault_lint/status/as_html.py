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
from vault_lint.model.diagnostic import SEVERITIES
from vault_lint.model.paths import folder_of, name_of, without_md
from vault_lint.model.text import encode
from vault_lint.reports.panels import DisplayOptions, Panel, code_runs, shown_deductions
from vault_lint.reports.terminal import printable
from vault_lint.reports.text import shortened
from vault_lint.status.link_sections import note_map
from vault_lint.status.status import Status
from vault_lint.workspace.results import locate

_CHART_WIDTH, _CHART_HEIGHT, _CHART_MARGIN = 240, 64, 5
_MOST_NARROW_COLUMNS, _MOST_NARROW_LETTERS = 4, 66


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
    if (
        not isinstance(path, str)
        or not vault.is_file(path)
        or (vault.readers.others and not vault.readers.obsidian)
    ):
        return ""
    name, file = (quote(encode(text), safe="") for text in (vault.root.name, path))
    return f"obsidian://open?vault={name}&file={file}"


def _findings(status: Status, verbose: bool) -> list[Sequence[Any]]:
    diagnostics = [
        diagnostic for diagnostic in status.facts.diagnostics if verbose or diagnostic.severity != "info"
    ]
    findings = [
        (located.finding, _address(status, located.diagnostic.path))
        for located in locate(status.workspace, diagnostics)
    ]
    findings.sort(key=lambda pair: SEVERITIES.index(pair[0].severity))
    return [
        (
            found.severity,
            found.rule,
            printable(found.path),
            found.line,
            printable(shortened(found.message)),
            address,
        )
        for found, address in findings
    ]


def _map(status: Status) -> dict[str, Any]:
    notes, links = note_map(status.facts)
    return {
        "notes": [
            {
                "name": printable(without_md(name_of(path))),
                "folder": printable(folder_of(path)),
                "incoming": incoming,
                "outgoing": outgoing,
            }
            for path, incoming, outgoing in notes
        ],
        "links": links,
    }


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
        totals={
            level: sum(diagnostic.severity == level for diagnostic in status.facts.diagnostics)
            for level in SEVERITIES
        },
        data={"findings": _findings(status, verbose), "map": _map(status)},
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
