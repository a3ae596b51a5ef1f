"""Findings for GitHub Actions: workflow commands that become annotations, and a job summary."""

from dataclasses import replace

from vault_lint.engine.results import Located
from vault_lint.reports.markdown import render_markdown
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import printable
from vault_lint.reports.text import summary_lines

MAX_SUMMARY_BYTES = 1024 * 1024  # GitHub rejects a larger one entirely
_MAX_MESSAGE = 4096
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = {**_IN_MESSAGE, **str.maketrans({":": "%3A", ",": "%2C"})}


def render_github(report: Report) -> str:
    """Return the annotations, errors first, since GitHub shows only the first few."""
    return "\n".join([*map(_annotation, report.errors_first()), *summary_lines(report)]) + "\n"


def _annotation(located: Located) -> str:
    finding = located.finding
    properties = {
        "title": f"vault-lint ({finding.rule})",
        "file": located.repo_path,
        "line": finding.line,
        "endLine": finding.end_line,
    }
    if finding.end_line == finding.line and finding.end_column > finding.column:
        properties |= {"col": finding.column, "endColumn": finding.end_column}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    # The log shows an annotation's message alone, so the message repeats the place.
    message = printable(f"{located.repo_path}:{finding.line}:{finding.column}: {finding.message}")
    return f"::{finding.severity} {printable(listed)}::{message[:_MAX_MESSAGE].translate(_IN_MESSAGE)}"


def render_job_summary(report: Report, max_bytes: int) -> str:
    """Return Markdown with paths from the repository's top, as the annotations have them."""
    findings = [one._replace(finding=replace(one.finding, path=one.repo_path)) for one in report.findings]
    return render_markdown(report._replace(findings=findings), max_bytes)
