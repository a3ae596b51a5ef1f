"""Findings as Markdown, for a job summary or a note. Users' text never becomes markup."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from urllib.parse import quote

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Finding
from vault_lint.model.text import counted, encode
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import printable
from vault_lint.reports.text import shortened, summary_lines
from vault_lint.workspace.results import Located

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&\#$^]
    | (?<![^\W_])_ | _(?![^\W_])      # an underscore inside a word is not emphasis
    | %(?=%) | (?<=%)% | =(?==) | (?<==)=   # Obsidian's comments and highlights
    | :(?=//) | (?<=www)\.            # bare URLs
    | \A[-+=]                         # lists and heading underlines
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"\A(\d{1,9})([.)](?: |\Z))")
_ESCAPED_COMMAND = re.compile(r"\\`(vault-lint [a-z -]+)\\`")
OPENING = "%% Written by vault-lint, which replaces this note: edits are lost. %%"
MAX_ENTRIES = 500  # Obsidian is slow to show a longer list


def escape(text: str) -> str:
    """Return one line that renders as `text`, in prose, a heading, a list item or a table cell."""
    return _LIST_NUMBER.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def table_row(cells: Iterable[str]) -> str:
    """Join cells that are Markdown already."""
    return f"| {' | '.join(cells)} |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """Return a table's lines. Every cell is plain text, and is escaped here."""
    lines = [table_row(map(escape, header)), "|" + "---|" * len(header)]
    return lines + [table_row(map(escape, row)) for row in rows]


def render_markdown(report: Report, max_bytes: int | None = None) -> str:
    """Return the report, or "" if not even its summary fits. Errors are the last to be left out."""
    findings = [located.finding for located in report.errors_first()]
    opening = "".join(f"{block}\n\n" for block in ("## vault-lint", *map(_prose, summary_lines(report))))
    rows = table(("Where", "Severity", "Rule", "Message"), map(_row, findings))
    counts = ((rule, severity, f"{count:,}") for rule, severity, count in report.by_rule())
    lines = [*table(("Rule", "Severity", "Findings"), counts), "", *rows] if findings else []
    whole = opening + "".join(f"{line}\n" for line in lines)
    if max_bytes is None or len(whole.encode()) <= max_bytes:
        return whole
    room = max_bytes - len((opening + _left_out(len(findings))).encode())
    fitting = bisect_right(list(accumulate(len(line.encode()) + 1 for line in lines)), room)
    missing = len(lines) - fitting
    if missing >= len(findings):
        return opening + _left_out(len(findings)) if room >= 0 else ""
    return opening + "".join(f"{line}\n" for line in lines[:fitting]) + _left_out(missing)


def _prose(line: str) -> str:
    return _ESCAPED_COMMAND.sub(r"`\1`", escape(line))


def _row(finding: Finding) -> tuple[str, ...]:
    place = f"{finding.path}:{finding.line}:{finding.column}"
    return place, finding.severity, finding.rule, shortened(finding.message)


def _left_out(number: int) -> str:
    return f"\n{counted(number, 'more finding')} did not fit here; the log lists them all.\n"


# Findings as a note to read in Obsidian. Its links are URIs, which add nothing to the graph.


def render_note(report: Report) -> str:
    """Return the note. It has no date, so that it changes only when the findings do."""
    errors, warnings = (report.counts.get(severity, 0) for severity in ("error", "warning"))
    lines = [OPENING, "", f"{counted(errors, 'error')} and {counted(warnings, 'warning')}."]
    if report.mode:
        lines[-1] += f" Checked {escape(report.mode)}."
    shown = report.errors_first()[:MAX_ENTRIES]
    for severity, some in grouped((located.finding.severity, located) for located in shown).items():
        lines += ["", f"## {severity.capitalize()}s", ""]
        for in_note in grouped((located.finding.path, located) for located in some).values():
            lines.append(f"- [{escape(in_note[0].diagnostic.path)}]({_uri(in_note[0])})")
            lines += [
                f"    - Line {located.finding.line}: {escape(shortened(located.finding.message))}"
                for located in in_note
            ]
    if (left := errors + warnings - len(shown)) > 0:
        lines += ["", f"This leaves out {counted(left, 'finding')}; `{report.command}` lists them all."]
    return "\n".join(lines) + "\n"


def _uri(located: Located) -> str:
    """Return a URI that uses the vault's name (its folder's), so that it works on every device."""
    path, file = located.diagnostic.path, Path(os.path.abspath(located.finding.path))
    if path.startswith("../"):
        return f"obsidian://open?path={quote(encode(str(file)), safe='')}"
    vault = file.parents[path.count("/")].name
    return f"obsidian://open?vault={quote(encode(vault), safe='')}&file={quote(encode(path), safe='')}"
