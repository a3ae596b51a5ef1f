"""Findings as a note to read in Obsidian. Its links are URIs, which add nothing to the graph."""

import os
from pathlib import Path
from urllib.parse import quote

from vault_lint.common.groups import grouped
from vault_lint.engine.results import Located
from vault_lint.model.text import counted, encode
from vault_lint.reports.markdown_text import escape
from vault_lint.reports.report import Report
from vault_lint.reports.text import shortened

OPENING = "%% Written by vault-lint, which replaces this note: edits are lost. %%"
MAX_ENTRIES = 500  # Obsidian is slow to show a longer list


def render_note(report: Report) -> str:
    """Return the note. It has no date, so that it changes only when the findings do."""
    errors, warnings = (report.counts.get(severity, 0) for severity in ("error", "warning"))
    lines = [OPENING, "", f"{counted(errors, 'error')} and {counted(warnings, 'warning')}."]
    if report.mode:
        lines[-1] += f" Checked {escape(report.mode)}."
    shown = report.errors_first()[:MAX_ENTRIES]
    for severity, some in grouped((one.finding.severity, one) for one in shown).items():
        lines += ["", f"## {severity.capitalize()}s", ""]
        for in_note in grouped((one.finding.path, one) for one in some).values():
            lines.append(f"- [{escape(in_note[0].diagnostic.path)}]({_uri(in_note[0])})")
            lines += [
                f"    - Line {one.finding.line}: {escape(shortened(one.finding.message))}" for one in in_note
            ]
    if (left := errors + warnings - len(shown)) > 0:
        lines += ["", f"{counted(left, 'more finding')} did not fit here; `{report.command}` lists them all."]
    return "\n".join(lines) + "\n"


def _uri(located: Located) -> str:
    """Return a URI that uses the vault's name (its folder's), so that it works on every device."""
    path, file = located.diagnostic.path, Path(os.path.abspath(located.finding.path))
    if path.startswith("../"):
        return f"obsidian://open?path={quote(encode(str(file)), safe='')}"
    vault = file.parents[path.count("/")].name
    return f"obsidian://open?vault={quote(encode(vault), safe='')}&file={quote(encode(path), safe='')}"
