"""A checked vault, and its diagnostics as findings: with lines and columns, and grouped by cause."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable
from functools import cache
from typing import NamedTuple

from vault_lint.files.state import encrypted_files
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Finding, Severity
from vault_lint.model.paths import fold, folder_of, join, name_of, without_md
from vault_lint.model.text import counted
from vault_lint.vault.privacy import why_more_private, why_unpublished
from vault_lint.workspace.details import advice_for, details
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.workspace import Workspace, path_from, shown_path

_PRIVATE = "a private file"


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
    if left_out := workspace.vault.settings.left_out:
        return lambda path: _PRIVATE if path in left_out else shown_path(workspace.root / path)
    if root == ".":
        return lambda path: path or "."
    if root.strip("./"):
        return lambda path: join(root, path)
    return lambda path: shown_path(workspace.root / path)  # the current folder is inside the vault


def locate(
    workspace: Workspace, diagnostics: Iterable[Diagnostic], *, with_fixes: bool = False
) -> list[Located]:
    """The findings, by path, position and rule. This reads files, so pass only what will be shown."""
    return _located(workspace, diagnostics, too_private(workspace), with_fixes)


def _located(
    workspace: Workspace, diagnostics: Iterable[Diagnostic], hidden: set[str], with_fixes: bool
) -> list[Located]:
    show, prefix = cache(path_shower(workspace)), workspace.vault.prefix
    if hidden:
        diagnostics = _without_private_advice(workspace, diagnostics, hidden)
    located = []
    for diagnostic, detail in details(workspace.checker, diagnostics, with_fixes=with_fixes):
        path, written = diagnostic.path, diagnostic.link.path if diagnostic.link else ""
        message = workspace.vault.snapshot.without_outside_names(diagnostic.message + detail.advice, written)
        if path in hidden:
            message = "this note is more private than the report"
        elif hidden:
            message = _without_private_paths(message, diagnostic, hidden, workspace.vault.snapshot.files)
        place = _PRIVATE if path in hidden else show(path), *detail.start, *detail.end
        finding = Finding(diagnostic.rule, diagnostic.severity, *place, message, detail.fix)
        repo_path = join(prefix, path) if prefix else path
        located.append(Located(finding, repo_path, detail.source_line, diagnostic, detail.is_unwritten))
    return sorted(located, key=finding_order)


# A report that is saved in the repository tells nothing of files that are more private than itself.


def too_private(workspace: Workspace) -> set[str]:
    """Return the vault's files that some readers of the run's output file cannot read."""
    output, snapshot = workspace.options.output, workspace.vault.snapshot
    if output is None or not (file := output.resolve()).is_relative_to(snapshot.top):
        return set()
    into = path_from(workspace.root, file)
    # The file may not exist yet, and a report has no properties that would keep it from being published.
    vault = workspace.fork({into: b""}).vault if file.is_relative_to(workspace.root) else workspace.vault
    encrypted = encrypted_files(snapshot, [into, *vault.files])
    if snapshot.repo and snapshot.repo.ignores([path_from(snapshot.top, file)]):  # so git never encrypts it
        hidden = encrypted.union(path for path in vault.files if any(why_unpublished(vault, path, into)))
    else:
        hidden = {path for path in vault.files if why_more_private(vault, path, into)}
        hidden |= set() if into in encrypted else encrypted
    return hidden - {into}


def without_private_notes(workspace: Workspace) -> Workspace:
    """Return the vault with the checked files among `too_private` excluded."""
    vault = workspace.vault
    if not (hidden := frozenset(filter(vault.is_checked, too_private(workspace)))):
        return workspace
    workspace.options.notify(f"left out {counted(len(hidden), 'file')} more private than the output file")
    settings = vault.settings._replace(left_out=hidden)
    return workspace._replace(checker=workspace.checker.at(vault.snapshot, settings))


def locate_public(
    workspace: Workspace, diagnostics: list[Diagnostic], *, most: int | None = None, with_fixes: bool = False
) -> list[Located]:
    """Like `locate`, for the first `most` findings outside the files that are `too_private`."""
    hidden = too_private(workspace) if diagnostics else set()
    kept = [diagnostic for diagnostic in diagnostics if diagnostic.path not in hidden]
    if count := len(diagnostics) - len(kept):
        workspace.options.notify(
            f"left out {counted(count, 'finding')} in notes more private than the output file; "
            f"`{as_run('vault-lint check', workspace)}` lists them"
        )
    return _located(workspace, kept[:most], hidden, with_fixes) if kept else []


def _without_private_advice(
    workspace: Workspace, diagnostics: Iterable[Diagnostic], hidden: set[str]
) -> list[Diagnostic]:
    """Drop each piece of advice that names, or draws on, one of the hidden files."""
    vault = workspace.vault
    public_names = {name_of(path) for path in vault.files if path not in hidden}
    names = set(map(without_md, hidden.union({name_of(path) for path in hidden} - public_names)))
    longest = max(map(len, names))

    @cache
    def has_name(advice: str) -> bool:
        edges = [edge.start() for edge in re.finditer(r"(?<!\w)|(?!\w)", advice)]
        spans = ((start, end) for at, start in enumerate(edges) for end in edges[at : at + longest + 1])
        return any(advice[start:end] in names for start, end in spans)

    def is_private(diagnostic: Diagnostic) -> bool:
        advice = advice_for(workspace.checker, diagnostic)
        return bool(advice) and (diagnostic.about in hidden or has_name(advice))

    return [found._replace(advice="") if is_private(found) else found for found in diagnostics]


def _without_private_paths(
    message: str, diagnostic: Diagnostic, hidden: set[str], files: Container[str]
) -> str:
    """The message with "a private file" for each hidden path that tells more than the finding's link does."""
    written = fold(diagnostic.link.path) if diagnostic.link else ""
    starts = [edge.start() for edge in re.finditer(r"(?<![\w/])(?=\S)", message)]
    ends = [extension.end() for extension in re.finditer(r"\.\w+", message)]
    for end in reversed(ends):
        path = next((message[start:end] for start in starts if message[start:end] in files), "")
        if path in hidden and path != diagnostic.path and fold(without_md(path)) not in written:
            message = f"{message[: end - len(path)]}{_PRIVATE}{message[end:]}"
    return message


def finding_order(located: Located) -> tuple[str, int, int, str, str]:
    finding = located.finding
    return located.repo_path, finding.line, finding.column, finding.rule, finding.message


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
        return min(self.places, key=lambda place: SEVERITIES.index(place.finding.severity)).finding


def missing_path(source: str, link_path: str) -> str:
    """The link path, but from the top of the vault if it is written from the note's folder."""
    is_relative = link_path.startswith(("./", "../"))
    return (join(folder_of(source), link_path) if is_relative else link_path).lstrip("/")


def cause_of(diagnostic: Diagnostic) -> Cause:
    rule, link, about = diagnostic.rule, diagnostic.link, diagnostic.about
    trouble = diagnostic.trouble if link and link.form.place != "comment" else ""
    if link is None or trouble in ("malformed", "unportable"):
        return Cause(rule, about or "", diagnostic.message)
    if trouble == "untracked":  # without a file, the kind is the ignore rule
        return Cause(rule, about, "") if about else Cause(rule, "", diagnostic.kind)
    if trouble == "ambiguous":
        return Cause(rule, about or "", fold(without_md(link.path)))
    if about:
        return Cause(rule, about, diagnostic.subject)
    return Cause(rule, "", fold(without_md(missing_path(diagnostic.path, link.path))))


def group_by_cause(findings: Iterable[Located]) -> list[Group]:
    """The groups, largest first, then by severity. Findings of different vaults stay apart."""

    def key(place: Located) -> tuple[str, Cause]:
        return place.repo_path.removesuffix(place.diagnostic.path), cause_of(place.diagnostic)

    groups = [
        Group(cause, places)
        for (_, cause), places in grouped((key(place), place) for place in findings).items()
    ]
    return sorted(groups, key=lambda group: (-len(group.places), SEVERITIES.index(group.finding.severity)))
