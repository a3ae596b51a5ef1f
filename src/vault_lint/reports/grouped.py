"""Findings as text, with one entry for each cause."""

from collections import Counter
from collections.abc import Sequence

from vault_lint.engine.grouping import Group, group_by_cause
from vault_lint.engine.hints import as_run
from vault_lint.engine.workspace import Workspace
from vault_lint.model.text import counted
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import paint, printable
from vault_lint.reports.text import FIX_MARKS, shortened, summary_lines


def headline(group: Group, colour: bool = False) -> str:
    finding, marks = group.finding, {place.finding.fix for place in group.places}
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity, colour)
    mark = FIX_MARKS[finding.fix] if len(marks) == 1 else " [partly fixable]"
    message = finding.message
    if group.cause.about and message.startswith("this note has no "):  # a headline has no path before it
        message = group.cause.about + message.removeprefix("this note")
    return f"{label} {printable(shortened(message))}{paint(mark, 'dim', colour)}"


def extent(group: Group) -> str:
    places, files = len(group.places), len({place.finding.path for place in group.places})
    return counted(places, "place") + (f" in {counted(files, 'file')}" if places > 1 else "")


def render_grouped(report: Report, *, colour: bool = False) -> str:
    lines, groups = [], group_by_cause(report.findings)
    for group in groups:
        lines.append(f"{headline(group, colour)} {paint(f'({extent(group)})', 'bold', colour)}")
        places = (place.finding for place in group.places)
        lines += [printable(f"  {one.path}:{one.line}:{one.column}") for one in places]
        lines.append("")
    if groups:
        lines.append(f"{counted(len(report.findings), 'finding')} with {counted(len(groups), 'cause')}.")
    return "\n".join([*lines, *summary_lines(report, colour)]) + "\n"


def summarize_remaining(report: Report, workspaces: Sequence[Workspace]) -> Report:
    """Return the report of `fix`, with counts by rule and next steps instead of the findings."""
    if not report.findings:
        return report
    counts = Counter(located.finding.rule for located in report.errors_first())
    by_rule = ", ".join(f"{count:,} {rule}" for rule, count in counts.items())
    causes = counted(len(group_by_cause(report.findings)), "cause")
    listing = as_run("vault-lint check --format grouped", *workspaces)
    asking = as_run("vault-lint fix --interactive", *workspaces)
    steps = (
        f"Not fixed: {counted(len(report.findings), 'finding')} with {causes} ({by_rule}).",
        f"Run `{listing}` to list the causes, or `{asking}` to choose a fix for each.",
    )
    return report._replace(findings=[], next_steps=steps)
