"""Print a report in one of the formats for CI."""

import os
from collections.abc import Callable
from pathlib import Path

from vault_lint.cli.console import Notices, emit
from vault_lint.reports.ci import (
    MAX_SUMMARY_BYTES,
    render_github,
    render_gitlab,
    render_job_summary,
    render_sarif,
)
from vault_lint.reports.markdown import render_markdown
from vault_lint.reports.report import Report

_RENDERERS: dict[str, Callable[[Report], str]] = {
    "github": render_github,
    "sarif": render_sarif,
    "gitlab": render_gitlab,
    "markdown": render_markdown,
}


def print_for_ci(report: Report, output_format: str, output: Path | None) -> None:
    emit(_RENDERERS[output_format](report), output)
    if output_format == "github" and (file := os.environ.get("GITHUB_STEP_SUMMARY")):
        _add_to_job_summary(report, file)


def _add_to_job_summary(report: Report, file: str) -> None:
    """Append the report to the job summary. What is there already counts towards the size limit."""
    try:
        with open(file, "ab") as summary:
            gap = "\n" if summary.tell() else ""
            room = MAX_SUMMARY_BYTES - summary.tell() - len(gap)
            if text := render_job_summary(report, room):
                summary.write((gap + text).encode())
    except OSError as error:
        Notices()(f"the job summary {file} cannot be written: {error.strerror}")
