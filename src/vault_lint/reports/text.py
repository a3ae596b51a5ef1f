"""Findings as text: a line each when piped, and with colour, source and caret on a terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from vault_lint.model.diagnostic import SEVERITIES
from vault_lint.model.text import counted
from vault_lint.reports.report import Report
from vault_lint.reports.terminal import paint, printable, text_width
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.results import Group, Located, group_by_cause
from vault_lint.workspace.workspace import Workspace

_EXCERPT_WIDTH = 100
_MAX_MESSAGE = 600
_BRIEF_CAUSES, _BRIEF_RULES = 10, 12
_SHORTEST_CUT = 20
_FIX_MARKS = {"safe": " [fixable]", "unsafe": " [fixable with --unsafe-fixes]", None: ""}


def render_text(report: Report, *, excerpts: bool = False, colour: bool = False) -> str:
    lines = []
    for located in report.findings:
        lines.append(_finding_line(located, colour))
        if excerpts and located.source_line.strip():
            lines += excerpt(located, colour)
    return _with_summary(lines, report, colour)


def _with_summary(lines: list[str], report: Report, colour: bool) -> str:
    gap = [""] if lines and lines[-1] else []
    return "\n".join([*lines, *gap, *summary_lines(report, colour)]) + "\n"


def _rule_rows(report: Report, colour: bool) -> list[str]:
    return [
        f"{count:>6}  {paint(f'{level:<7}', level, colour)}  {rule}"
        for rule, level, count in report.by_rule()
    ]


def render_statistics(report: Report, colour: bool = False) -> str:
    return _with_summary(_rule_rows(report, colour), report, colour)


def shortened(message: str) -> str:
    return message if len(message) <= _MAX_MESSAGE else message[:_MAX_MESSAGE] + "…"


def _finding_line(located: Located, colour: bool = False) -> str:
    finding, message = located.finding, shortened(located.finding.message)
    place = paint(printable(f"{finding.path}:{finding.line}:{finding.column}:"), "bold", colour)
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity, colour)
    return f"{place} {label} {printable(message)}{paint(_FIX_MARKS[finding.fix], 'dim', colour)}"


def excerpt(located: Located, colour: bool, width: int = _EXCERPT_WIDTH) -> list[str]:
    finding, source = located.finding, located.source_line.replace("\t", " ")
    start = finding.column - 1
    first = max(0, start - width // 2) if len(source) > width else 0
    last = first + width
    end = min(finding.end_column - 1 if finding.end_line == finding.line else len(source), last)
    opening = "…" if first else ""
    before, marked = opening + printable(source[first:start]), printable(source[start:end])
    shown = opening + printable(source[first:last]) + ("…" if last < len(source) else "")
    caret = " " * text_width(before) + paint("^" * max(text_width(marked), 1), finding.severity, colour)
    return [
        f"{paint(f'{finding.line:>5} |', 'dim', colour)} {shown}",
        f"{paint('      |', 'dim', colour)} {caret}",
        "",
    ]


def _described(root: str, profile: str, readers: list[str]) -> str:
    parts = [f"profile {profile}"] if profile else []
    if readers:
        parts.append(f"read by {' and '.join(readers)}")
    return f"{root} ({'; '.join(parts) or 'plain Markdown'})"


def summary_lines(report: Report, colour: bool = False) -> Iterator[str]:
    errors, warnings, infos = (report.counts.get(severity, 0) for severity in SEVERITIES)
    tally = f"{counted(errors, 'error')}, {counted(warnings, 'warning')}"
    verdict = paint(tally, "error" if errors else "warning" if warnings else "good", colour)
    if infos:
        is_hidden = not any(located.finding.severity == "info" for located in report.findings)
        verdict += f", {infos:,} info{' (--verbose shows them)' if is_hidden else ''}"
    vaults = ", ".join(_described(*vault) for vault in report.vaults) or "no vault"
    what = counted(report.files, "file")
    if report.which_files:
        what = f"the {what} {report.which_files}"
    state = f" as if {report.after} were applied" if report.after else ""
    yield f"{printable(f'Checked {what} in {vaults}{state}')}: {verdict}."
    if report.older:
        yield f"Left out: {counted(report.older, 'older finding')} in those files (--all shows them)."
    if report.baselined:
        yield f"Left out: {counted(report.baselined, 'finding')} in the baseline (--all shows them)."
    yield from map(printable, report.next_steps)


# Findings as text, with one entry for each cause.


def headline(group: Group, colour: bool = False) -> str:
    finding, marks = group.finding, {place.finding.fix for place in group.places}
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity, colour)
    mark = _FIX_MARKS[finding.fix] if len(marks) == 1 else " [partly fixable]"
    return f"{label} {printable(shortened(_message_of(group)))}{paint(mark, 'dim', colour)}"


def _message_of(group: Group) -> str:
    message = group.finding.message
    if group.cause.about and message.startswith("this note has no "):  # a headline has no path before it
        return group.cause.about + message.removeprefix("this note")
    return message


def extent(group: Group) -> str:
    places, files = len(group.places), len({place.finding.path for place in group.places})
    return counted(places, "place") + (f" in {counted(files, 'file')}" if places > 1 else "")


def render_grouped(report: Report, *, colour: bool = False) -> str:
    lines, groups = [], group_by_cause(report.findings)
    for group in groups:
        lines.append(f"{headline(group, colour)} {paint(f'({extent(group)})', 'bold', colour)}")
        places = (place.finding for place in group.places)
        lines += [printable(f"  {place.path}:{place.line}:{place.column}") for place in places]
        lines.append("")
    if groups:
        lines.append(f"{counted(len(report.findings), 'finding')} with {counted(len(groups), 'cause')}.")
    return "\n".join([*lines, *summary_lines(report, colour)]) + "\n"


def _cut(text: str, width: int, *, keeps_end: bool = False) -> str:
    """Return printable text of at most this many columns."""
    text = printable(text)
    if text_width(text) <= width:
        return text
    signs = text[::-1] if keeps_end else text
    kept = signs[: sum(used < width for used in accumulate(map(text_width, signs[:width])))] + "…"
    return kept[::-1] if keeps_end else kept


def _brief_cause(group: Group, width: int, colour: bool) -> Iterator[str]:
    finding = group.finding
    label = f"{finding.severity}[{finding.rule}]"
    message = _cut(_message_of(group), max(width - len(label) - 1, _SHORTEST_CUT))
    yield f"{paint(label, finding.severity, colour)} {message}"
    count = f"  {extent(group)}: " if group.places[1:] else "  "
    first, last = (
        f"{place.finding.path}:{place.finding.line}" for place in (group.places[0], group.places[-1])
    )
    room = max(width - len(count), _SHORTEST_CUT)
    has_room = group.places[-1].finding.path != group.places[0].finding.path and len(first + last) + 2 <= room
    yield paint(count, "dim", colour) + _cut(f"{first}, {last}" if has_room else first, room, keeps_end=True)


def render_brief(report: Report, width: int, colour: bool) -> str:
    """Return one screen for many findings: the largest causes, errors first, and the counts by rule."""
    groups = group_by_cause(report.findings)
    groups.sort(key=lambda group: SEVERITIES.index(group.finding.severity))
    shown, rest = groups[:_BRIEF_CAUSES], groups[_BRIEF_CAUSES:]
    lines = [line for group in shown for line in _brief_cause(group, width, colour)]
    if rest:
        findings = counted(sum(len(group.places) for group in rest), "finding")
        lines.append(paint(f"… and {counted(len(rest), 'more cause')}, with {findings}", "dim", colour))
    rows = _rule_rows(report, colour)
    lines += ["", *rows[:_BRIEF_RULES]]
    if more := len(rows[_BRIEF_RULES:]):
        lines.append(paint(f"… and {counted(more, 'more rule')}", "dim", colour))
    return _with_summary(lines, report, colour)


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
