"""A checked vault, and its hits as findings with lines and columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from vault_lint.engine.run import Hit
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.model.finding import Finding, Safety, Severity
from vault_lint.model.groups import grouped
from vault_lint.model.paths import join
from vault_lint.model.text import Lines

FixMarker = Callable[[Hit], Safety | None]


class Result(NamedTuple):
    workspace: Workspace
    hits: list[Hit]
    files: int  # how many were checked
    older: int = 0  # errors and warnings left out, because the other side of a comparison has them too
    baselined: int = 0  # and because the baseline lists them


class Located(NamedTuple):
    finding: Finding  # its path is relative to the current folder
    repo_path: str
    source_line: str
    hit: Hit


def count_checked(workspace: Workspace) -> int:
    return (
        sum(map(workspace.in_scope, workspace.vault.checked))
        if workspace.scope != ("",)
        else len(workspace.vault.checked)
    )


def severity_counts(results: Iterable[Result]) -> Counter[Severity]:
    return Counter(hit.severity for result in results for hit in result.hits)


def path_shower(workspace: Workspace) -> Callable[[str], str]:
    """Turns the vault's paths into paths from the current folder."""
    root = shown_path(workspace.root)
    if root == ".":
        return lambda path: path or "."
    if root.strip("./"):
        return lambda path: join(root, path)
    return lambda path: shown_path(workspace.root / path)  # we stand inside the vault


def locate(workspace: Workspace, hits: Iterable[Hit], fix_of: FixMarker | None = None) -> list[Located]:
    """In order of path, position and rule. This reads files and works out advice: pass only what is shown."""
    return sorted(_locate(workspace, hits, fix_of), key=finding_order)


def finding_order(located: Located) -> tuple[str, int, int, str, str]:
    finding = located.finding
    return located.repo_path, finding.line, finding.column, finding.rule, finding.message


def _locate(workspace: Workspace, hits: Iterable[Hit], fix_of: FixMarker | None) -> Iterator[Located]:
    vault, show, prefix = workspace.vault, path_shower(workspace), workspace.vault.snapshot.prefix
    by_path = grouped((hit.fault.path, hit) for hit in hits)
    for path in vault.reading(sorted(by_path)):
        lines: Lines | None = None
        shown, repo_path = show(path), join(prefix, path)
        for hit in by_path[path]:
            fault = hit.fault
            start = end = (1, 1)
            source_line = ""
            if (span := vault.span_of(path, fault.at)) and span.end:
                lines = lines or vault.lines(path)
                start, end = lines.position(span.start), lines.position(span.end)
                source_line = lines.line(start[0])
            message = fault.message + (fault.advice() if fault.advice else "")
            finding = Finding(
                hit.rule.name, hit.severity, shown, *start, *end, message, fix_of(hit) if fix_of else None
            )
            yield Located(finding, repo_path, source_line, hit)
