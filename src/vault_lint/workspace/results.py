"""A checked vault, and its diagnostics as findings with lines and columns."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Finding, Severity
from vault_lint.model.paths import fold, folder_of, join, without_md
from vault_lint.workspace.details import details
from vault_lint.workspace.workspace import Workspace, shown_path


class Result(NamedTuple):
    workspace: Workspace
    diagnostics: list[Diagnostic]
    files: int  # how many were checked
    older: int = 0  # errors and warnings left out, because the other side of a comparison has them too
    baselined: int = 0  # and because the baseline lists them
    repeat: "Callable[[Workspace], Result] | None" = None  # the gate again, on a fork of the workspace


class Located(NamedTuple):
    finding: Finding  # its path is relative to the current folder
    repo_path: str
    source_line: str
    diagnostic: Diagnostic
    is_unwritten: bool


def count_checked(workspace: Workspace) -> int:
    """Return how many files the run checks. A settings file counts only if it is named."""
    vault = workspace.vault
    if workspace.scope == ("",):
        return len(vault.checked)
    named = (path for path in vault.settings_files if path in workspace.scope and vault.is_checked(path))
    return len({*filter(workspace.in_scope, vault.checked), *named})


def severity_counts(results: Iterable[Result]) -> Counter[Severity]:
    return Counter(diagnostic.severity for result in results for diagnostic in result.diagnostics)


def path_shower(workspace: Workspace) -> Callable[[str], str]:
    """Turns the vault's paths into paths from the current folder."""
    root = shown_path(workspace.root)
    if root == ".":
        return lambda path: path or "."
    if root.strip("./"):
        return lambda path: join(root, path)
    return lambda path: shown_path(workspace.root / path)  # the current folder is inside the vault


def locate(
    workspace: Workspace, diagnostics: Iterable[Diagnostic], *, with_fixes: bool = False
) -> list[Located]:
    """The findings, by path, position and rule. This reads files, so pass only what will be shown."""
    show, prefix = cache(path_shower(workspace)), workspace.vault.prefix
    located = []
    for one, (start, end, line, advice, fix, is_unwritten) in details(
        workspace.checker, diagnostics, with_fixes=with_fixes
    ):
        message = workspace.vault.snapshot.without_outside_names(
            one.message + advice, one.link.path if one.link else ""
        )
        finding = Finding(one.rule, one.severity, show(one.path), *start, *end, message, fix)
        located.append(
            Located(finding, join(prefix, one.path) if prefix else one.path, line, one, is_unwritten)
        )
    return sorted(located, key=finding_order)


def finding_order(located: Located) -> tuple[str, int, int, str, str]:
    finding = located.finding
    return located.repo_path, finding.line, finding.column, finding.rule, finding.message


# Gather findings by their cause, such as one missing note, so that each cause is dealt with once.


class Cause(NamedTuple):
    """What the findings of one vault share if one decision fixes them all."""

    rule: str
    about: str  # the other file concerned, or ""
    subject: str


class Group(NamedTuple):
    cause: Cause
    places: list[Located]  # in the order in which they were given

    @property
    def finding(self) -> Finding:
        """The first of the most severe, whose message stands for all."""
        return min((place.finding for place in self.places), key=lambda one: SEVERITIES.index(one.severity))


def missing_path(source: str, link_path: str) -> str:
    """The link path, but from the top of the vault if it is written from the note's folder."""
    is_relative = link_path.startswith(("./", "../"))
    return (join(folder_of(source), link_path) if is_relative else link_path).lstrip("/")


def cause_of(diagnostic: Diagnostic) -> Cause:
    rule, link, about = diagnostic.rule, diagnostic.link, diagnostic.about
    if link is None or rule in ("malformed-link", "unportable-link"):
        return Cause(rule, about or "", diagnostic.message)
    if rule == "untracked-target" and not about:
        return Cause(rule, "", diagnostic.message.rpartition(" git ignores ")[2])
    if rule == "ambiguous-link":
        return Cause(rule, about or "", fold(without_md(link.path)))
    if about:
        return Cause(rule, about, "" if rule == "untracked-target" else diagnostic.subject)
    return Cause(rule, "", fold(without_md(missing_path(diagnostic.path, link.path))))


def group_by_cause(findings: Iterable[Located]) -> list[Group]:
    """The groups, largest first, then by severity. Findings of different vaults stay apart."""

    def key(one: Located) -> tuple[str, Cause]:
        return one.repo_path.removesuffix(one.diagnostic.path), cause_of(one.diagnostic)

    groups = [
        Group(cause, places) for (_, cause), places in grouped((key(one), one) for one in findings).items()
    ]
    return sorted(groups, key=lambda group: (-len(group.places), SEVERITIES.index(group.finding.severity)))
