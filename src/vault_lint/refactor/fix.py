"""`fix`: add a vault's fixes to a draft, round after round, until none is left."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vault_lint.files.snapshot import ON_DISK
from vault_lint.gate.baseline import check_whole, read_baseline, subtract_baseline
from vault_lint.links.suggestions import suggest
from vault_lint.model.diagnostic import Diagnostic, subtract, tally
from vault_lint.model.note import UNSURE
from vault_lint.model.plan import Edit, Fix, Plan
from vault_lint.model.text import line_start
from vault_lint.refactor.arguments import Request
from vault_lint.refactor.move import add_requests
from vault_lint.rules.safety import link_fix
from vault_lint.vault.anchors import fragment_pieces
from vault_lint.vault.vault import Vault
from vault_lint.workspace.details import fix_for
from vault_lint.workspace.results import Result, count_checked
from vault_lint.workspace.workspace import Workspace
from vault_lint.write.draft import Draft
from vault_lint.write.planning import add_plan, fix_key

# At the start of a line, these would begin a heading, a list or a quote.
_BLOCK_MARK = re.compile(r"\d+(?=[.)](?:\s|$))|(?=(?:#{1,6}|[-+*])(?:\s|$)|>|```|~~~|[-=]+$)")
_ONLY_MARKS = re.compile(r"(?>[\s>\ufeff]|[-+*] |\d+[.)] )*+")
# Plain text inside a wikilink, and outside one an HTML tag, a tag or emphasis.
_INLINE_MARK = re.compile(r"(?<!\\)<(?=[A-Za-z/!?])|(?<!\S)#(?=[^\W\d])")
_EMPHASIS = re.compile(r"\*+\S[^*]*\*+|(?<!\w)_+\S.*?_+(?!\w)")
_MAX_ROUNDS = 1000  # fixes at one place take a round each
Proposer = Callable[[Workspace, list[Diagnostic]], Iterable[Fix]]


class FixOptions(NamedTuple):
    """What the user allows beyond safe fixes."""

    unsafe: bool = False
    unlink: bool = False
    # Which findings may be fixed.
    covers: Callable[[Workspace, Diagnostic], bool] = lambda workspace, diagnostic: True

    def limiting(self, propose: Proposer) -> Proposer:
        return lambda workspace, diagnostics: propose(
            workspace, [diagnostic for diagnostic in diagnostics if self.covers(workspace, diagnostic)]
        )


class Repaired(NamedTuple):
    results: list[Result]  # what remains in each vault, without the baseline's findings
    withheld: dict[str, int]  # how many more fixes each flag would allow


def repair(
    draft: Draft, workspaces: Sequence[Workspace], fix_options: FixOptions, moves: Sequence[Request] = ()
) -> Repaired:
    """Fix the findings of the rules that each workspace selects, and make the moves too."""
    if moves:
        # Links are fixed first, so that they follow the moves.
        for workspace in workspaces:
            add_fixes(draft, workspace, proposer(fix_options.unsafe, may_move=False))
        add_requests(draft, moves)
    propose = fix_options.limiting(proposer(fix_options.unsafe))
    for workspace in workspaces:
        add_fixes(draft, workspace, propose)
        if fix_options.unlink:
            add_fixes(draft, workspace, fix_options.limiting(_unlinking_fixes))
            add_fixes(draft, workspace, propose)
    results, withheld = [], 0
    for current in map(draft.current, workspaces):
        diagnostics = current.diagnostics()
        results.append(subtract_baseline(Result(current, diagnostics, count_checked(current))))
        if not fix_options.unsafe:
            fixes = fix_options.limiting(proposer(unsafe=True))(current, diagnostics)
            withheld += _count_unsafe(fixes)
    return Repaired(results, {"--unsafe-fixes": withheld})


def _count_unsafe(fixes: Iterable[Fix]) -> int:
    return len({fix for fix in fixes if fix.safety == "unsafe"})


def proposer(unsafe: bool, *, may_move: bool = True) -> Proposer:
    def propose(workspace: Workspace, diagnostics: list[Diagnostic]) -> list[Fix]:
        fixes = filter(None, (fix_for(workspace.checker, diagnostic) for diagnostic in diagnostics))
        return [fix for fix in fixes if (unsafe or fix.safety == "safe") and (may_move or not fix.moves)]

    return propose


def _unlinking_fixes(workspace: Workspace, diagnostics: list[Diagnostic]) -> Iterable[Fix]:
    """Yield fixes that unlink dead links, except those allowed by the baseline or `unwritten-links`."""
    vault = workspace.vault
    for diagnostic in subtract(diagnostics, read_baseline(workspace)):
        if diagnostic.kind == UNSURE or not vault.readers.allow_fixes(diagnostic.path):
            continue
        is_allowed = diagnostic.severity == "info" and vault.config.unwritten_links == "info"
        if diagnostic.link_trouble != "missing" or is_allowed:
            continue
        better = fix_for(workspace.checker, diagnostic)
        if better and better.suggested_for and better.safety == "safe":
            continue  # its evidence is new, so the next run repairs it
        if fix := unlink(vault, diagnostic):
            yield fix._replace(rule=diagnostic.rule)


def _has_new_evidence(draft: Draft, current: Workspace, fix: Fix) -> bool:
    """Return whether the fix rests on an alias, title or name that this run made, and nobody has seen."""
    if not fix.suggested_for:
        return False
    old, new = (suggest(state.vault, fix.suggested_for) for state in (draft.original[current.root], current))
    return not (old and new and old.paths == new.paths and new.kind in (old.kind, "separators"))


def add_fixes(draft: Draft, workspace: Workspace, propose: Proposer) -> None:
    """Propose and add fixes for the vault as the draft has it, until that changes nothing more."""
    dropped: set[Hashable] = set()
    tried_on = draft.workspaces
    for _ in range(_MAX_ROUNDS):
        before = draft.current(workspace)
        fixes = tuple(
            fix
            for fix in propose(before, before.diagnostics())
            if fix_key(fix) not in dropped and not _has_new_evidence(draft, before, fix)
        )
        waiting = add_plan(draft, before, Plan(fixes)) if fixes else []
        dropped = {fix_key(entry.fix) for entry in draft.dropped}
        if not waiting and draft.current(workspace) is before:
            if not dropped or draft.workspaces is tried_on:
                return
            dropped, tried_on = set(), draft.workspaces  # the other fixes may have cleared their way
    raise RuntimeError("fixing does not come to an end")


# Turn a link that stays broken into the text that a reader sees.


def _as_text(label: str, *, is_name: bool) -> str:
    """Escape markup. A label keeps its emphasis; a name such as `__init__` does not."""
    if is_name:
        label = _EMPHASIS.sub(lambda found: re.sub(r"[*_]", r"\\\g<0>", found[0]), label)
    return _INLINE_MARK.sub(r"\\\g<0>", label)


def unlink(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link = diagnostic.path, diagnostic.link
    if link is None or link.form.embed or link.form.cited or link.form.style not in ("wiki", "markdown"):
        return None
    text, start, end = vault.text(source), link.start, link.end
    if link.form.style == "markdown":
        first, last = start + 1, text.rindex("](", start, link.target_start)
    else:
        pipe = text.find("|", link.target_end, end)
        first, last = (pipe + 1, end - 2) if pipe >= 0 else (end, end)
    label = text[first:last]
    if is_name := not label.strip():
        label = " > ".join(map(str.strip, fragment_pieces(text[link.target_start : link.target_end])))
    elif link.form.style == "wiki":
        label = label.strip()
    if not link.form.quoting and (is_name or link.form.style == "wiki"):
        label = _as_text(label, is_name=is_name)
    starts_line = not link.form.quoting and _ONLY_MARKS.fullmatch(text, line_start(text, start), start)
    if starts_line and (mark := _BLOCK_MARK.match(label)):
        label = f"{mark[0]}\\{label[mark.end() :]}"
    edit = Edit(source, start, end, label)
    return link_fix(vault, diagnostic, f'unlink "{link.target}"', [edit], "unsafe", to=None)


# Repair only what the gate reports: `fix --staged`, `fix --since` and the fixing hook. No file is
# moved, since that would be staged.


def with_files_from_disk(gated: Result, fix_options: FixOptions) -> Workspace:
    """Read the files to fix from disk: unstaged changes or autocrlf can make them differ from the index.

    Links are still looked up among the files that the gate saw.
    """
    workspace, snapshot = gated.workspace, gated.workspace.vault.snapshot
    if not (snapshot.is_from_git and gated.diagnostics):
        return workspace
    fixes = proposer(fix_options.unsafe, may_move=False)(workspace, gated.diagnostics)
    edited = {edit.path for fix in fixes for edit in fix.edits}
    paths = edited.union(diagnostic.path for diagnostic in gated.diagnostics)
    on_disk = {path: ON_DISK for path in paths if (snapshot.root / path).is_file()}
    return workspace._replace(
        checker=workspace.checker.at(replace(snapshot, files=snapshot.files.changed(on_disk)))
    )


def repair_gated(
    draft: Draft, pairs: Iterable[tuple[Result, Workspace]], fix_options: FixOptions
) -> Repaired:
    """Fix each gate's findings on disk. What remains is what it would report once that is staged."""
    results = [_repair(draft, gated, on_disk, fix_options) for gated, on_disk in pairs]
    propose = proposer(unsafe=True, may_move=False)
    others = (fix for left in results for fix in propose(left.workspace, left.diagnostics))
    return Repaired(results, {"--unsafe-fixes": 0 if fix_options.unsafe else _count_unsafe(others)})


def _repair(draft: Draft, gated: Result, on_disk: Workspace, fix_options: FixOptions) -> Result:
    """Fix the gate's findings in the files as they are on disk, where unstaged edits may add others."""
    check = gated.repeat or check_whole
    unstaged = (
        tally(check(on_disk).diagnostics) - tally(gated.diagnostics) if on_disk is not gated.workspace else {}
    )
    staged_lines = {_line_of(gated.workspace, found) for found in gated.diagnostics} if unstaged else set()

    def reported(workspace: Workspace) -> Result:
        if workspace is gated.workspace:
            return gated
        result = check(workspace)
        if unstaged:  # of equal findings, those on other lines than the staged ones are left out
            result.diagnostics.sort(key=lambda found: _line_of(workspace, found) in staged_lines)
        return result._replace(diagnostics=subtract(result.diagnostics, unstaged))

    def limited(propose: Proposer) -> Proposer:
        def propose_on_disk(workspace: Workspace, _: list[Diagnostic]) -> list[Fix]:
            files, fixes = workspace.vault.snapshot.files, propose(workspace, reported(workspace).diagnostics)
            return [fix for fix in fixes if all(files[edit.path] == ON_DISK for edit in fix.edits)]

        return propose_on_disk

    if gated.diagnostics:
        add_fixes(draft, on_disk, limited(proposer(fix_options.unsafe, may_move=False)))
        if fix_options.unlink:
            add_fixes(draft, on_disk, limited(_unlinking_fixes))
    return reported(draft.current(on_disk))


def _line_of(workspace: Workspace, diagnostic: Diagnostic) -> tuple[str, str]:
    """Return the finding's file and its line's text, which tell a staged finding from an unstaged one."""
    lines = workspace.vault.lines(diagnostic.path)
    span = workspace.vault.span_of(diagnostic.path, diagnostic.at)
    return diagnostic.path, lines.line(lines.position(span.start)[0]) if span else ""
