"""The custodian's report, in the Markdown and JSON of mnemonic's custodian, plus line numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from vault_lint.custodian.running import CustodianFinding, CustodianResult
from vault_lint.profiles.mif.layout import checked_memories
from vault_lint.profiles.okf import bundle_profile
from vault_lint.reports.markdown import escape, table
from vault_lint.reports.plans import PlanReport, summary_lines
from vault_lint.reports.terminal import to_json
from vault_lint.workspace.workspace import Workspace


def _summary(result: CustodianResult) -> dict[str, Any]:
    severities = Counter(item.severity for item in result.items)
    return {
        "total_findings": len(result.items),
        "errors": severities["error"],
        "warnings": severities["warning"],
        "fixed": result.fixed,
        "by_category": dict(sorted(Counter(item.category for item in result.items).items())),
    }


def render_custodian_json(operation: str, result: CustodianResult, *, dry_run: bool) -> str:
    report = {
        "version": 1,
        "operation": operation,
        "dry_run": dry_run,
        "summary": _summary(result),
        "findings": [item._asdict() for item in result.items],
    }
    if result.candidates is not None:
        report["candidates"] = [candidate._asdict() for candidate in result.candidates]
    return to_json(report)


def render_refusal_json(operation: str, category: str, reason: str, *, dry_run: bool) -> str:
    """A report with one error, which says why nothing was done."""
    result = CustodianResult([CustodianFinding("error", category, reason, "", 1)])
    return render_custodian_json(operation, result, dry_run=dry_run)


def render_custodian_markdown(
    operation: str, result: CustodianResult, plan: PlanReport | None, totals: list[tuple[str, str]]
) -> str:
    """The report. As in the original, a job that only reads is a dry run, and totals count as findings."""
    summary, dry_run = _summary(result), plan is None or plan.dry_run
    figures = [
        f"- Findings: {summary['total_findings'] + len(totals)}",
        *(f"- {key.title()}: {summary[key]}" for key in ("errors", "warnings", "fixed")),
    ]
    sections = [
        ("Summary", figures),
        ("Totals", [f"- [{category}]: {text}" for category, text in totals]),
        *_sections(result, plan, dry_run),
    ]
    blocks = ("\n".join((f"## {title}", *lines)) for title, lines in sections if lines)
    return "\n\n".join((f"# Custodian Report: {operation}\n**Dry run**: {dry_run}", *blocks)) + "\n"


def _line(item: CustodianFinding, dry_run: bool) -> str:
    mark = (" (would be fixed)" if dry_run else " (FIXED)") if item.fixed else ""
    return f"- [{item.category}]  {_code(item.file_path)}: {_prose(item.message)} (line {item.line}){mark}"


def _prose(text: str) -> str:
    """Escape Markdown, except in our own commands."""
    pieces = re.split(r"( ?`vault-lint [a-z][^`]*` ?)", text)
    return "".join(
        piece if place % 2 and piece.isprintable() else escape(piece) for place, piece in enumerate(pieces)
    )


def _code(text: str) -> str:
    """A path in a code span, where it can be copied as it is."""
    return escape(text) if "`" in text or not text.isprintable() else f"`{text}`"


def _sections(
    result: CustodianResult, plan: PlanReport | None, dry_run: bool
) -> Iterator[tuple[str, list[str]]]:
    for title, severity in (("Errors", "error"), ("Warnings", "warning")):
        yield title, [_line(item, dry_run) for item in result.items if item.severity == severity]
    if result.candidates:
        rows = (["–" if value is None else str(value) for value in row] for row in result.candidates)
        yield "Compression candidates", table(("Path", "Lines", "Age in days", "Strength"), rows)
    if plan:
        lines = [f"- {_code(old)} → {_code(new)}" for old, new in plan.moves]
        lines += [
            f"- {_code(f'{path}:{entry.line}')}: {escape(entry.fix.title)}" for path, entry in plan.applied
        ]
        closing = "\n\n".join(map(_prose, summary_lines(plan)))
        yield "Changes", [*lines, "", closing] if lines else [closing]


def scanned(workspaces: Sequence[Workspace]) -> str:
    """The "Scanning N memories" total. Call it before anything is written."""
    count = 0
    for workspace in workspaces:
        vault = workspace.vault
        is_okf = workspace.profile.name == "okf"
        paths = filter(bundle_profile(vault).is_concept, vault.notes) if is_okf else checked_memories(vault)
        count += sum(map(workspace.in_scope, paths))
    return f"Scanning {count} memories across {sum(len(workspace.scope) for workspace in workspaces)} roots"


def total(operation: str, result: CustodianResult, scan: str, moved: int) -> list[tuple[str, str]]:
    """The category and text of the operation's total, if any. Scripts search for the original's words."""
    errors = sum(item.severity == "error" for item in result.items)
    missing = sum(item.rule == "missing-backreference" for item in result.items)
    totals = {
        "audit": ("audit", scan),
        "validate-memories": ("frontmatter", f"Found {errors} frontmatter errors"),
        "validate-relationships": ("relationships", f"Found {errors} relationship errors"),
        "ensure-bidirectional": ("bidirectional", f"Found {missing} missing back-references"),
        "decay": ("decay", f"Updated {result.fixed} memories"),
        "summarize": ("summarize", f"Found {len(result.candidates or ())} compression candidates"),
        "relocate": ("relocate", f"Total relocated: {moved}"),
    }
    return [totals[operation]] if operation in totals else []
