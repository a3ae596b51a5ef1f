"""The facts behind a status report, and the score and the next actions that follow from them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from vault_lint.links.graph import graph_of, is_index_note, is_orphan
from vault_lint.model.counting import grouped, ranked
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, is_hidden, is_within, nfc, without_md
from vault_lint.model.sections import Action, Deduction, Score
from vault_lint.model.text import counted
from vault_lint.profiles.survey import chores, counts_by, merge_command, narrowed
from vault_lint.rules.schedule import Schedule
from vault_lint.rules.tags import rare_tags, tag_uses
from vault_lint.rules.upkeep import by_trait, unused_files
from vault_lint.workspace.checker import Checker
from vault_lint.workspace.details import Detail, details, may_have_fix

_MOST_RULES_NAMED = 4
_MANY_LINKS = 10
_MOST_TWINS = 2


def counts_as_broken(diagnostic: Diagnostic) -> bool:
    return diagnostic.is_broken_link and diagnostic.severity != "info"


class StatusFacts:
    """Facts about the checked files within `folder`. Links from anywhere in the vault count."""

    def __init__(
        self, checker: Checker, diagnostics: Sequence[Diagnostic], schedule: Schedule, folder: str = ""
    ) -> None:
        self._checker = checker
        self.vault = vault = checker.vault
        self.folder = folder
        self.notes = self.within(vault.notes)
        self.documents = self.within(vault.checked)
        self.diagnostics = [diagnostic for diagnostic in diagnostics if is_within(diagnostic.path, folder)]
        self.totals = counts_by(SEVERITIES, (diagnostic.severity for diagnostic in self.diagnostics))
        self.schedule = narrowed(schedule, lambda path: is_within(path, folder))

    def within(self, paths: Iterable[str]) -> list[str]:
        return [path for path in paths if is_within(path, self.folder)] if self.folder else list(paths)

    def having(self, *traits: str) -> list[str]:
        """The notes with any of these keys of `by_trait`."""
        found = {path for trait in traits for path in self.vault.lookup(by_trait, trait)}
        return [path for path in self.notes if path in found]

    def notes_with(self, severity: str) -> int:
        paths = {diagnostic.path for diagnostic in self.diagnostics if diagnostic.severity == severity}
        return len(paths.intersection(self.notes))

    @cached_property
    def past_set_budget(self) -> int:
        return sum(clock.budget_source != "fallback" for clock in self.schedule.due)

    @cached_property
    def links(self) -> int:
        counts = self.vault.link_counts()
        return sum(counts.get(path, 0) for path in self.documents)

    @cached_property
    def broken_links(self) -> list[Diagnostic]:
        return list(filter(counts_as_broken, self.diagnostics))

    @cached_property
    def details(self) -> list[tuple[Diagnostic, Detail]]:
        """Errors and warnings all go in, so that `check` and `status` share the stored details."""
        checker = self._checker
        asked = [
            found for found in self.diagnostics if found.severity != "info" or may_have_fix(checker, found)
        ]
        return list(details(checker, asked, with_fixes=True))

    @cached_property
    def wanted(self) -> dict[str, int]:
        """Missing notes, by how many notes link to them. Each has its most common spelling."""
        sources: dict[str, set[str]] = {}
        spellings: dict[str, Counter[str]] = {}
        for diagnostic in self.diagnostics:
            link = diagnostic.link
            if link and diagnostic.link_trouble == "missing" and not is_attachment(link.path):
                name = without_md(link.path.strip())
                sources.setdefault(fold(name), set()).add(diagnostic.path)
                spellings.setdefault(fold(name), Counter())[name] += 1
        return ranked({next(iter(ranked(spellings[key]))): len(paths) for key, paths in sources.items()})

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
        others = (path for path in self.vault.files if path[-3:] != ".md")
        return self.within(path for path in others if is_attachment(path) and self.vault.is_checked(path))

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
            for path in self.having(*("[!" + name for name in types))
            for callout in note(path).callouts
            if nfc(callout.type) in types and not callout.mistake
        ]


# The score of any vault, and what to do about it.


def general_score(facts: StatusFacts) -> Score:
    """100 − 50·min(1, 5E) − 10·min(1, 5W) − 20·min(1, 2O) − 20·S, each letter a share of the notes."""

    def deduction(key: str, state: str, notes: int, most: int, steepness: int) -> Deduction:
        points = most * min(1, steepness * notes / len(facts.notes)) if notes else 0
        return Deduction(key, f"{counted(notes, 'note')} {state}", notes, points)

    return Score(
        (
            deduction("errors", "with an error", facts.notes_with("error"), 50, 5),
            deduction("warnings", "with a warning", facts.notes_with("warning"), 10, 5),
            deduction("orphans", "that nothing links to", len(facts.orphans), 20, 2),
            deduction("stale", "past the review budget", facts.past_set_budget, 20, 1),
        )
    )


def _check(diagnostics: Iterable[Diagnostic]) -> str:
    rules = sorted({diagnostic.rule for diagnostic in diagnostics})
    return "vault-lint check" + (f" --select {','.join(rules)}" if len(rules) <= _MOST_RULES_NAMED else "")


def fix_actions(facts: StatusFacts) -> list[Action]:
    count = sum(detail.fix == "safe" for _, detail in facts.details)
    return [Action(f"Repair {counted(count, 'finding')} automatically", "vault-lint fix")] if count else []


def general_actions(facts: StatusFacts) -> Iterator[Action]:
    """The actions for any vault, most urgent first."""
    broken, select = facts.broken_links, "vault-lint check --select"
    others = grouped((found.severity, found) for found in facts.diagnostics if not counts_as_broken(found))
    errors, warnings = others.get("error", []), others.get("warning", [])
    repair = "vault-lint fix --interactive" if len(broken) >= _MANY_LINKS else _check(broken)
    yield from chores(
        ("Repair", len(broken), "broken link", repair),
        ("Fix", len(errors), "other error" if broken else "error", _check(errors)),
        ("Re-read", facts.past_set_budget, "overdue note", "vault-lint review"),
        ("Rewrite", len(facts.schedule.bad_dates), "unreadable date", "vault-lint review"),
        ("Look at", len(warnings), "warning", _check(warnings)),
    )
    for tag, twin in islice(facts.single_tags.items(), _MOST_TWINS):
        if twin:
            yield Action(f"Merge the tag {tag} into {twin}", merge_command(tag, twin))
    yield from chores(
        ("Link or archive", len(facts.orphans), "orphan", f"{select} orphan-note"),
        ("Resolve", len(facts.open_callouts), "open callout", f"{select} open-callout"),
        ("Write", 0 if broken else len(facts.wanted), "wanted note", f"{select} broken-link"),
        (
            "Embed or delete",
            len(facts.unused_attachments),
            "unused attachment",
            f"{select} unused-attachment",
        ),
    )


def idle_action(facts: StatusFacts, has_config: bool) -> Action:
    """The action for a vault that has nothing to fix."""
    if not facts.notes:
        return Action("No notes were found; name the vault's folder", "vault-lint status --vault FOLDER")
    if has_config:
        return Action("Nothing needs fixing", "")
    return Action("Nothing needs fixing; to keep it that way, check before each commit", "vault-lint init")
