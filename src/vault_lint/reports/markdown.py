"""Findings as Markdown, for a job summary or a pull-request comment."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate

from vault_lint.model.diagnostic import Finding
from vault_lint.model.text import counted
from vault_lint.reports.markdown_text import escape, table
from vault_lint.reports.report import Report
from vault_lint.reports.text import shortened, summary_lines

_ESCAPED_COMMAND = re.compile(r"\\`(vault-lint [a-z -]+)\\`")


def render_markdown(report: Report, max_bytes: int | None = None) -> str:
    """Return the report, or "" if not even its summary fits. Errors are the last to be left out."""
    findings = [located.finding for located in report.errors_first()]
    opening = "".join(f"{block}\n\n" for block in ("## vault-lint", *map(_prose, summary_lines(report))))
    rows = table(("Where", "Severity", "Rule", "Message"), map(_row, findings))
    lines = [*_counts(findings), "", *rows] if findings else []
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


def _counts(findings: list[Finding]) -> list[str]:
    counts = Counter((finding.severity, finding.rule) for finding in findings)
    ordered = sorted(counts, key=lambda key: (key[0] != "error", -counts[key], key[1]))
    rows = ((rule, severity, f"{counts[severity, rule]:,}") for severity, rule in ordered)
    return table(("Rule", "Severity", "Findings"), rows)


def _row(finding: Finding) -> tuple[str, ...]:
    place = f"{finding.path}:{finding.line}:{finding.column}"
    return place, finding.severity, finding.rule, shortened(finding.message)


def _left_out(number: int) -> str:
    return f"\n{counted(number, 'more finding')} did not fit here; the log lists them all.\n"
