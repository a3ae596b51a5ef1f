"""The figures of a project vault's dashboard, as plain data."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from vault_lint.common.dates import moment_or_none
from vault_lint.common.sections import Deduction, Score
from vault_lint.model.text import counted
from vault_lint.profiles.projects import layout
from vault_lint.rules.schedule import Schedule
from vault_lint.vault.vault import Vault

AGES = ("Fresh", "Recent", "Aging", "Old", "No date")
BANDS = ("fresh", "approaching", "stale", "critical")
_AGE_LIMITS = (7, 30, 90)
_FREE_PROPOSALS = 10


def bucketed(values: Iterable[Any], buckets: Sequence[str], other: str = "unset") -> dict[str, int]:
    counts = Counter(value if value in buckets else other for value in values)
    return {bucket: counts[bucket] for bucket in (*buckets, other)}


def amount(number: int, noun: str) -> str:
    """Like `counted`, for nouns that may contain "entry"."""
    return counted(number, noun, noun.replace("entry", "entries") if "entry" in noun else "")


class Dashboard:
    """The figures for one project, or for all."""

    def __init__(self, vault: Vault, schedule: Schedule, project: str | None) -> None:
        self.vault = vault

        def is_wanted(path: str) -> bool:
            return project is None or (
                path.startswith(layout.ENTRY_AREAS) and layout.project_of(path) == project
            )

        vault.load(vault.notes)
        self.entries = [path for path in vault.notes if layout.is_entry(path) and is_wanted(path)]
        pending = filter(layout.is_pending, vault.notes)
        self.proposals = [path for path in pending if project in (None, self.text_of(path, "project"))]
        self.clocks = sorted(
            (clock for clock in schedule.clocks if is_wanted(clock.path)),
            key=lambda one: (-one.age, one.path),
        )
        self.undated = list(filter(is_wanted, schedule.undated))
        self.bands = Counter(BANDS[clock.band] for clock in self.clocks)
        self.bad_dates = [bad for bad in schedule.bad_dates if is_wanted(bad.path)]
        self.unreferenced = [path for path in self.entries if layout.is_unreferenced(vault, path)]
        self.isolated = [path for path in self.unreferenced if layout.is_isolated(vault, path)]
        self.empty_directories = [path for path in layout.empty_directories(vault) if is_wanted(path + "/")]
        self.broken_links = [
            (path, link.target)
            for path in self.entries
            for link, outcome in vault.outcomes(path)
            if outcome.trouble == "missing" and link.form.style == "wiki" and link.form.place != "comment"
        ]

    def values(self, key: str, paths: Iterable[str]) -> list[Any]:
        return [self.vault.note(path).get(key) for path in paths]

    def text_of(self, path: str, key: str) -> str:
        value = self.vault.note(path).get(key)
        return str(value) if value and isinstance(value, str | int) else "unset"

    def age(self, path: str) -> int | None:
        """The days since `created`, or None."""
        created = moment_or_none(self.vault.note(path).get("created"))
        return (self.vault.today() - created.day).days if created else None

    def by_age(self, paths: Iterable[str]) -> dict[str, int]:
        known = (
            None if age is None else AGES[bisect_right(_AGE_LIMITS, age)] for age in map(self.age, paths)
        )
        return bucketed(known, AGES[:-1], AGES[-1])

    def by_type(self, paths: Iterable[str]) -> dict[str, int]:
        return bucketed(self.values("type", paths), layout.TYPES, "unknown")

    def parse_failures(self) -> list[str]:
        notes = ((path, self.vault.note(path)) for path in (*self.entries, *self.proposals))
        return [path for path, note in notes if note.has_unknown_properties]

    def files_by_area(self) -> dict[str, int]:
        return bucketed((path.partition("/")[0] for path in self.vault.files), layout.AREAS, "other")

    def score(self) -> Score:
        types = self.by_type(self.entries)
        absent = [name for name in layout.SCORED_TYPES if not types[name]]
        excess = max(0, len(self.proposals) - _FREE_PROPOSALS)
        critical, stale = self.bands["critical"], self.bands["stale"]
        broken, isolated = len(self.broken_links), len(self.isolated)
        costs = (
            ("critical", amount(critical, "critically stale entry"), critical, 5),
            ("stale", amount(stale, "stale entry"), stale, 2),
            ("broken_links", amount(broken, "broken wikilink"), broken, 3),
            ("isolated", amount(isolated, "isolated entry"), isolated, 2),
            ("proposals", f"{amount(excess, 'proposal')} beyond {_FREE_PROPOSALS}", excess, 1),
            ("empty_types", f"{amount(len(absent), 'type')} with no entries", len(absent), 1),
        )
        return Score([Deduction(key, reason, number, number * each) for key, reason, number, each in costs])
