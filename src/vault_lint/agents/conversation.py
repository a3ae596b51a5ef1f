"""One conversation in one vault: what it has broken, and what the model has not been told yet."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from vault_lint.agents.contracts import Moment
from vault_lint.agents.moves import file_ids, follow_files
from vault_lint.agents.old_findings import accept, minor_id, new_findings
from vault_lint.agents.record import Record
from vault_lint.engine.identity import identity, subtract, tally
from vault_lint.engine.severity import is_unwritten
from vault_lint.engine.workspace import Workspace
from vault_lint.files.state import encrypted_files
from vault_lint.links.names import NameIndex
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.paths import folder_of

_MISSING_NOTE_RULES = ("broken-link", "broken-relationship")


class NewProblem(NamedTuple):
    diagnostic: Diagnostic
    former: str | None  # the file that its link used to reach, if that is moved or deleted
    moved_to: str | None
    edited: str | None  # the other file concerned, if the conversation has changed it
    added: str | None  # or has added it


def _serious_rules(workspace: Workspace) -> set[str]:
    levels = workspace.checker.levels
    return set(filter(levels.is_serious, levels.rules))


def _storable(workspace: Workspace, found: list[Diagnostic]) -> list[Diagnostic]:
    """Leave out the findings in encrypted notes, since the record would quote them."""
    secret = encrypted_files(workspace.vault.snapshot, {diagnostic.path for diagnostic in found})
    return [diagnostic for diagnostic in found if diagnostic.path not in secret]


def begin(workspace: Workspace) -> Record:
    """Return a record in which all of the vault's current findings are old."""
    found, serious = _storable(workspace, workspace.checker.diagnostics()), _serious_rules(workspace)
    minor = " ".join(minor_id(identity(one)) for one in found if one.rule not in serious)
    repo = workspace.vault.snapshot.repo
    record = Record(
        files=file_ids(workspace.vault), minor=minor, commit=(repo and repo.commit_id("HEAD")) or ""
    )
    accept(record, workspace.vault, [one for one in found if one.rule in serious])
    return record


class Conversation:
    def __init__(self, record: Record, workspace: Workspace, renames: Mapping[str, str] = {}) -> None:
        """Bring the record up to date with the vault."""
        self._record, self._workspace = record, workspace
        found = _storable(workspace, workspace.checker.diagnostics(rules=_serious_rules(workspace)))
        self._changed = follow_files(record, workspace.vault, renames)
        self._new = list(map(self._at_full_severity, new_findings(record, workspace, found)))
        self._said_before = record.told.copy(), record.waiting.copy(), record.held.copy(), len(record.old)
        remaining = tally(self._new)
        for said in (record.told, record.waiting, record.held):
            said &= remaining  # what is repaired and then broken again is reported again

    @property
    def has_changed_record(self) -> bool:
        record = self._record
        said = record.told, record.waiting, record.held, len(record.old)
        return bool(self._changed) or said != self._said_before

    @cached_property
    def _former_paths(self) -> NameIndex:
        return NameIndex({*self._record.gone, *self._record.moved} - self._record.files.keys())

    @cached_property
    def _edited_and_added(self) -> tuple[set[str], set[str]]:
        return set(self._record.edited), set(self._record.added)

    def _former(self, one: Diagnostic) -> str | None:
        if one.link is None or one.about or not one.link.path:
            return None
        match = self._former_paths.resolve(one.link.path, folder_of(one.path))
        return match.path if match else None

    def _at_full_severity(self, one: Diagnostic) -> Diagnostic:
        """Return the diagnostic without the effect of `unwritten-links`, if its link used to work."""
        if one.kind != "unwritten" or not self._former(one):
            return one
        level = self._workspace.checker.levels.of(one._replace(kind=""))
        return one if level == "off" else one._replace(severity=level)

    def _can_wait(self, one: Diagnostic) -> bool:
        """Return whether it is a new link to a note that the agent may be about to write."""
        return (
            one.rule in _MISSING_NOTE_RULES
            and one.path in self._changed
            and not self._former(one)
            and is_unwritten(self._workspace.vault, one._replace(kind="unwritten"))
        )

    def _problem(self, one: Diagnostic) -> NewProblem:
        record, former = self._record, self._former(one)
        moved_to = record.moved.get(former or "")
        other = one.about if one.about != one.path else None
        edited, added = (other if other in paths else None for paths in self._edited_and_added)
        return NewProblem(one, former, moved_to if moved_to in record.files else None, edited, added)

    def _accept_pulled(self, unseen: list[Diagnostic]) -> list[Diagnostic]:
        """Count the findings that a `git pull` has brought as old, and return the others."""
        from vault_lint.agents.pulled import pulled_findings

        pulled, commit = pulled_findings(self._record, self._workspace)
        own = subtract(unseen, pulled)
        if accepted := subtract(unseen, tally(own)):
            accept(self._record, self._workspace.vault, accepted)
            self._record.commit, self._new = commit, subtract(self._new, tally(accepted))
        return own

    def problems_to_tell(self, moment: Moment) -> list[NewProblem]:
        """Return the problems to report now, and mark them as reported in the record."""
        record = self._record
        unseen = subtract(self._new, record.told + record.waiting)
        if moment == "prompt":  # they came between two turns, so they are someone else's
            accept(record, self._workspace.vault, unseen)
            record.added = [path for path in record.added if path not in self._changed]
            return []
        unseen = self._accept_pulled(unseen) if unseen else []
        if moment == "stop":
            errors = [one for one in self._new if one.severity == "error"]
            counted = tally(errors)
            told = errors if counted - record.held else []
            record.held, record.told = counted, record.told | counted
            record.waiting = (record.waiting + tally(unseen)) & (tally(self._new) - record.told)
        else:
            told, waiting = [], Counter(record.waiting)
            for one in unseen:
                if one.severity == "info" or self._can_wait(one):
                    waiting[identity(one)] += 1
                else:
                    told.append(one)
            record.told, record.waiting = record.told + tally(told), waiting
        return list(map(self._problem, told))
