"""The facts that the score, the sections and the next actions share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

from vault_lint.common.counting import ranked
from vault_lint.links.graph import graph_of, is_index_note, is_orphan
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, is_hidden, is_within, without_md
from vault_lint.rules.link_diagnostics import BROKEN_LINK_RULES
from vault_lint.rules.schedule import Schedule
from vault_lint.rules.tag_typos import rare_tags
from vault_lint.rules.tags import tag_uses
from vault_lint.rules.upkeep import unused_files
from vault_lint.vault.vault import Vault


class Wanted(NamedTuple):
    name: str
    notes: int  # how many link to it


def is_broken_link(diagnostic: Diagnostic) -> bool:
    return diagnostic.rule in BROKEN_LINK_RULES and diagnostic.severity != "info"


def count_links(vault: Vault, paths: Iterable[str]) -> int:
    return sum(len(vault.links(path)) for path in paths)


class StatusFacts:
    """Facts about the checked files within `folder`. Links from anywhere in the vault count."""

    def __init__(
        self, vault: Vault, diagnostics: Sequence[Diagnostic], schedule: Schedule, folder: str = ""
    ) -> None:
        self.vault = vault
        self.folder = folder
        self.notes = self.within(vault.notes)
        self.documents = self.within(vault.checked)
        self.diagnostics = [diagnostic for diagnostic in diagnostics if is_within(diagnostic.path, folder)]
        self.clocks = [clock for clock in schedule.clocks if is_within(clock.path, folder)]
        self.due = [clock for clock in self.clocks if clock.overdue > 0]
        self.undated = self.within(schedule.undated)
        self.bad_dates = [bad for bad in schedule.bad_dates if is_within(bad.path, folder)]
        self.policy = schedule.policy

    def within(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if is_within(path, self.folder)] if self.folder else list(paths)

    def notes_with(self, severity: str) -> int:
        return len(
            {
                diagnostic.path for diagnostic in self.diagnostics if diagnostic.severity == severity
            }.intersection(self.notes)
        )

    @cached_property
    def past_set_budget(self) -> int:
        return sum(clock.budget_source != "fallback" for clock in self.due)

    @cached_property
    def links(self) -> int:
        return count_links(self.vault, self.documents)

    @cached_property
    def broken_links(self) -> list[Diagnostic]:
        return list(filter(is_broken_link, self.diagnostics))

    @cached_property
    def to_missing_notes(self) -> list[Diagnostic]:
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.rule == "broken-link"]

    @cached_property
    def wanted(self) -> list[Wanted]:
        """Missing notes, by how many notes link to them. Each has its most common spelling."""
        sources: dict[str, set[str]] = {}
        spellings: dict[str, Counter[str]] = {}
        for diagnostic in self.to_missing_notes:
            if link := diagnostic.link:
                name = without_md(link.path.strip())
                sources.setdefault(fold(name), set()).add(diagnostic.path)
                spellings.setdefault(fold(name), Counter())[name] += 1
        counts = {next(iter(ranked(spellings[key]))): len(paths) for key, paths in sources.items()}
        return [Wanted(*item) for item in ranked(counts).items()]

    @cached_property
    def orphans(self) -> list[str]:
        return list(filter(partial(is_orphan, self.vault), self.notes))

    @cached_property
    def isolated(self) -> list[str]:
        """Notes with no link in or out. Unlike an orphan, one may lie in the vault's root."""
        graph = graph_of(self.vault)
        unlinked = (path for path in self.notes if path not in graph.incoming and not graph.outgoing[path])
        return [
            path
            for path in unlinked
            if is_orphan(self.vault, path) or not ("/" in path or is_index_note(path))
        ]

    @cached_property
    def attachments(self) -> list[str]:
        vault = self.vault
        return self.within(
            path
            for path in vault.files
            if path[-3:] != ".md" and is_attachment(path) and vault.is_checked(path)
        )

    @cached_property
    def unused_attachments(self) -> list[str]:
        unused = unused_files(self.vault)
        return [path for path in self.attachments if path in unused]

    @cached_property
    def empty_folders(self) -> list[str]:
        vault = self.vault
        return sorted(
            folder
            for folder in self.within(vault.snapshot.empty_folders)
            if folder
            and not is_hidden(folder)
            and not any(is_within(folder, inner) for inner in vault.nested)
            and not vault.is_excluded(folder + "/")
        )

    @cached_property
    def tags(self) -> dict[str, int]:
        """How many notes have each tag, commonest first."""
        counts = {name: len(self.within(uses)) for name, uses in tag_uses(self.vault).items()}
        return ranked({name: count for name, count in counts.items() if count})

    @cached_property
    def single_tags(self) -> dict[str, str | None]:
        """The tags used once, with their likely twins. Tags with a twin come first."""
        rare = [item for item in rare_tags(self.vault).items() if item[0] in self.tags]
        return dict(sorted(rare, key=lambda item: item[1] is None))

    @cached_property
    def open_callouts(self) -> list[tuple[str, int, str]]:
        """The path, offset and type of each open callout."""
        types, note = self.vault.config.open_callouts, self.vault.note
        return [
            (path, callout.start, callout.type)
            for path in self.notes
            for callout in note(path).callouts
            if callout.type in types and not callout.mistake
        ]
