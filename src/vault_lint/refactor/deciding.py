"""Resolve a vault's findings one cause at a time, in a draft. The prompts are in `cli`."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

from vault_lint.gate.baseline import read_baseline
from vault_lint.links.suggestions import suggest
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, subtract
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import join, name_of, without_md
from vault_lint.model.plan import Create, Fix, Plan
from vault_lint.refactor.allowing import Allowances, config_path, edited_config, literal
from vault_lint.refactor.choices import Target, needs_target
from vault_lint.refactor.fix import add_fixes, proposer, unlink
from vault_lint.refactor.retarget import Use, retargeting
from vault_lint.rules.filenames import name_problem
from vault_lint.rules.link_fixes import label_edits, label_for
from vault_lint.vault.anchors import fragment_pieces, is_block_fragment
from vault_lint.workspace.details import fix_for
from vault_lint.workspace.results import Cause, Group, cause_of, locate, missing_path
from vault_lint.workspace.severity import is_unwritten
from vault_lint.workspace.workspace import Workspace
from vault_lint.write.draft import Draft
from vault_lint.write.planning import add_plan, require_fixes


class Question(NamedTuple):
    group: Group
    causes_left: int  # this one included
    errors_left: int
    alike: list[Diagnostic]  # all that is still to be asked about with this rule and severity

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [place.diagnostic for place in self.group.places]


class _State(NamedTuple):
    draft: Draft
    allowances: Allowances
    skipped: frozenset[Cause]


class Decisions:
    """The user's decisions about one vault. Each is applied in full or raises, and can be undone."""

    def __init__(self, draft: Draft, workspace: Workspace) -> None:
        self._draft, self._workspace = draft, workspace
        self.allowances = Allowances()
        self._skipped: frozenset[Cause] = frozenset()
        self._earlier: list[_State] = []
        self._add_safe_fixes()

    @property
    def workspace(self) -> Workspace:
        return self._draft.current(self._workspace)

    @property
    def count(self) -> int:
        return len(self._earlier)

    def _open(self) -> list[Diagnostic]:
        workspace = self.workspace
        serious = [fault for fault in workspace.diagnostics() if fault.severity != "info"]
        found = subtract(serious, read_baseline(workspace))
        return [fault for fault in found if not self.allowances.cover(workspace.vault, fault)]

    def next_question(self) -> Question | None:
        """Return the largest cause, errors first. Warnings that cannot be repaired are left out."""
        found = self._open()
        groups = [
            (cause, some)
            for cause, some in grouped((cause_of(fault), fault) for fault in found).items()
            if cause not in self._skipped and (_has_error(some) or needs_target(some[0]) or self.fix(some[0]))
        ]
        if not groups:
            return None
        cause, some = max(groups, key=lambda group: (_has_error(group[1]), len(group[1])))
        errors = sum(fault.severity == "error" for fault in found)
        kind = cause.rule, _has_error(some)
        alike = [
            fault for other, faults in groups if (other.rule, _has_error(faults)) == kind for fault in faults
        ]
        return Question(Group(cause, locate(self.workspace, some)), len(groups), errors, alike)

    def _add_safe_fixes(self) -> None:
        add_fixes(self._draft, self._workspace, proposer(unsafe=False))

    def fix(self, diagnostic: Diagnostic) -> Fix | None:
        return fix_for(self.workspace.checker, diagnostic)

    def unwritten_errors(self) -> int:
        """Return how many errors `unwritten-links = "warning"` would make warnings."""
        vault = self.workspace.vault
        errors = (
            fault for fault in self._open() if fault.link_trouble == "missing" and fault.severity == "error"
        )
        return sum(is_unwritten(vault, fault) for fault in errors)

    @contextmanager
    def _deciding(self) -> Iterator[None]:
        self._earlier.append(_State(copy(self._draft), self.allowances, self._skipped))
        try:
            yield
        except VaultLintError:
            self.undo_last()
            raise

    def _allow(self, allowances: Allowances) -> None:
        if path := config_path(self.workspace):
            edited_config(self.workspace, path, allowances)  # refuse now, and not at the very end
        with self._deciding():
            self.allowances = allowances

    def undo_last(self) -> None:
        saved, self.allowances, self._skipped = self._earlier.pop()
        self._draft.adopt(saved)

    def skip(self, diagnostics: Sequence[Diagnostic]) -> None:
        with self._deciding():
            self._skipped |= set(map(cause_of, diagnostics))

    def _fix_causes(self, causes: Container[Cause], propose: Callable[[Diagnostic], Fix | None]) -> None:
        def fixes(workspace: Workspace, diagnostics: list[Diagnostic]) -> list[Fix]:
            chosen = (fault for fault in self._open() if cause_of(fault) in causes)
            return [fix._replace(rule=fault.rule) for fault in chosen if (fix := propose(fault))]

        with self._deciding():
            before = self._draft.workspaces
            add_fixes(self._draft, self._workspace, fixes)
            if self._draft.workspaces is before:
                dropped = self._draft.dropped
                raise VaultLintError(dropped[-1].reason if dropped else "that changes nothing")
            self._add_safe_fixes()

    def accept_fixes(self, diagnostics: Sequence[Diagnostic]) -> None:
        self._fix_causes(set(map(cause_of, diagnostics)), self.fix)

    def unlink(self, question: Question) -> None:
        """Turn the links into text. Those that cannot be, such as embeds, are asked about again."""
        self._fix_causes({question.group.cause}, lambda fault: unlink(self.workspace.vault, fault))

    def link_to(self, question: Question, target: Target) -> None:
        with self._deciding():
            self._point_at(question.diagnostics, target)

    def _point_at(self, diagnostics: Sequence[Diagnostic], target: Target) -> None:
        vault, fixes = self.workspace.vault, []
        for found in diagnostics:
            if (link := found.link) is None:
                continue
            if (fix := retargeting(vault, Use(found.path, link), target.path, target.fragment)) is None:
                raise VaultLintError(
                    f'{found.path}: the link to "{link.target}" cannot be written with that name'
                )
            if fix.edits and not found.about:
                evidence = suggest(vault, link.path)
                kind = evidence.kind if evidence and target.path in evidence.paths else "rename"
                label = label_for(link.path, target.path, kind)
                relabelling = label_edits(found.path, link, vault.text(found.path), label)
                fix = fix._replace(edits=(*fix.edits, *relabelling))
            fixes += [fix._replace(rule=found.rule)] if fix.edits else []
        require_fixes(self._draft, self.workspace, fixes, f"cannot link to {target}")
        self._add_safe_fixes()

    def create(self, question: Question, path: str) -> None:
        """Create the note, with a title and the headings that the links name."""
        path = join("", path.strip().lstrip("/"))
        path += "" if kind_of(path) else ".md"
        if problem := name_problem(path.lstrip("./")):
            raise VaultLintError(problem)
        if kind_of(path) != "note":
            raise VaultLintError("only a note can be created")
        fragments = [fault.link.fragment for fault in question.diagnostics if fault.link]
        chains = [fragment_pieces(text) for text in dict.fromkeys(fragments) if not is_block_fragment(text)]
        headings = [
            f"{'#' * min(level, 6)} {text}" for chain in chains for level, text in enumerate(chain, 2)
        ]
        text = "\n\n".join([f"# {without_md(name_of(path))}", *headings]) + "\n"
        with self._deciding():
            add_plan(self._draft, self.workspace, Plan(creates=(Create(path, text),)))
            left = [fault for fault in self._open() if cause_of(fault) == question.group.cause]
            self._point_at(left, Target(path))

    def allow_missing(self, question: Question, pattern: str | None = None) -> None:
        """Add the pattern to `allow-missing`. Without one, allow just this target."""
        first = question.diagnostics[0]
        allowances = self.allowances.with_pattern(pattern or pattern_for(first))
        if not allowances.cover(self.workspace.vault, first):
            raise VaultLintError("that pattern does not match this link")
        self._allow(allowances)

    def allow_all_missing(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Add each link's target to `allow-missing`."""
        self._allow(self.allowances.with_pattern(*dict.fromkeys(map(pattern_for, diagnostics))))

    def allow_unwritten(self) -> None:
        self._allow(self.allowances._replace(unwritten=True))

    def lower(self, diagnostics: Sequence[Diagnostic]) -> None:
        """Make their rule a warning in their files."""
        entry = diagnostics[0].rule, tuple(dict.fromkeys(fault.path for fault in diagnostics))
        self._allow(self.allowances._replace(lowered=(*self.allowances.lowered, entry)))


def pattern_for(diagnostic: Diagnostic) -> str:
    """Return the entry of `allow-missing` for the target of its link."""
    assert diagnostic.link
    return literal(without_md(missing_path(diagnostic.path, diagnostic.link.path)))


def _has_error(diagnostics: Sequence[Diagnostic]) -> bool:
    return any(fault.severity == "error" for fault in diagnostics)
