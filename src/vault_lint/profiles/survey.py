"""A profile's part of `status`, and the tables that several reports share. `check` never imports this."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from vault_lint.model import shell
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.sections import LIST_CAP, Action, Column, Items, Score, Section, Table
from vault_lint.model.text import counted
from vault_lint.profiles.profile import Profile
from vault_lint.rules.schedule import BadDate, Clock, Schedule
from vault_lint.vault.vault import Vault

NOTE = Column("path", "Note", "path")
TYPE = Column("type", "Type")
_DUE_COLUMNS = (
    NOTE,
    Column("days_overdue", "Days overdue", "number"),
    Column("budget", "Budget", "number", minor=True),
    Column("budget_source", ""),
    Column("type", "Type", minor=True),
    Column("since", "Date", minor=True),
    Column("source", "Date source", minor=True),
)


class StatusRequest(NamedTuple):
    """The flags of `status`."""

    verbose: bool = False
    project: str | None = None
    stale_days: int | None = None
    claude_dir: Path | None = None
    codex_dir: Path | None = None


class StatusInput(NamedTuple):
    """What `status` knows about the vault when it asks the profile for its part."""

    vault: Vault
    request: StatusRequest
    root: str  # the vault's folder, from the current one
    diagnostics: Sequence[Diagnostic]  # what `check` finds, including info and baselined findings
    schedule: Schedule  # by the profile's review policy, the config and --stale-days
    hint: Callable[[str], str]  # adds this run's flags to one of our commands
    notify: Callable[[str], None]
    # The files that are more private than a report that is being saved. `vault.notes` has none of them.
    private_files: Callable[[], set[str]]


class ProfileStatus(NamedTuple):
    """The report shows the score, `sections`, the general sections and the actions.

    The general sections are `overview`, `findings`, `contents`, `staleness`, `links`, `graph`, `tags`,
    `callouts` and `history`. A section here with one of those keys replaces it.
    """

    sections: Sequence[Section] = ()
    omit: Collection[str] = ()  # the keys of general sections that make no sense here
    score: Score | None = None  # None is the general formula
    actions: Sequence[Action] = ()  # they come first, and five at most are shown
    general_actions: bool = True  # whether the general actions follow them
    instead: Mapping[str, str] = {}  # for a general action's command, the one that works here
    actions_title: str = "Next actions"
    markdown: Sequence[Section] | None = None  # the whole of the Markdown report, for a fixed layout
    repeated: Mapping[str, Collection[str]] = {}  # by general section, the keys that appear only in JSON
    folder: str = ""  # narrows the general sections and the findings, as --project does


def profile_status(survey: StatusInput, profile: Profile) -> ProfileStatus:
    """The profile's own sections, score and next actions, from the function `report` in its `report.py`."""
    if not profile.has_report:
        return ProfileStatus()
    status: ProfileStatus = import_module(f"{type(profile).__module__}.report").report(survey)
    return status


def counts_by(labels: Iterable[str], values: Iterable[str]) -> dict[str, int]:
    """How often each value occurs. The labels come first, even those that never do."""
    return dict.fromkeys(labels, 0) | Counter(values)


def amount(number: int, noun: str) -> str:
    """Like `counted`, also for a noun such as "entry"."""
    return counted(number, noun, noun[:-1] + "ies" if noun.endswith("y") else "")


def chores(*rows: tuple[str, int, str, str]) -> list[Action]:
    """An action for each row that counts anything. A row is a verb, a count, a noun and a command."""
    return [Action(f"{verb} {amount(count, noun)}", command) for verb, count, noun, command in rows if count]


def narrowed(schedule: Schedule, is_wanted: Callable[[str], bool]) -> Schedule:
    return schedule._replace(
        clocks=[clock for clock in schedule.clocks if is_wanted(clock.path)],
        undated=list(filter(is_wanted, schedule.undated)),
        bad_dates=[bad for bad in schedule.bad_dates if is_wanted(bad.path)],
    )


def due_table(due: Sequence[Clock], title: str = "", cap: int | None = None) -> Table:
    rows = [
        (path, age - budget, budget, budget_source, kind, since.isoformat(), source)
        for path, kind, since, source, age, budget, budget_source in due
    ]
    return Table("due", title, _DUE_COLUMNS, rows, cap)


def bad_dates_table(bad_dates: Sequence[BadDate], cap: int | None = LIST_CAP) -> Table:
    columns = (NOTE, Column("key", "Key"), Column("problem", "Problem"))
    return Table("bad_dates", "Values that could not be read", columns, [bad[:3] for bad in bad_dates], cap)


def dropped_tags_table(vault: Vault, paths: Iterable[str]) -> Table:
    """A table of values such as `tags: a, b`, which look like two tags but are dropped by Obsidian."""
    paths = (path for path in paths if not any(reader.splits_tags for reader in vault.readers.covering(path)))
    rows = [(path, tag) for path in paths for tag in vault.note(path).spaced_tags]
    title = "Not counted: Obsidian drops a tag with a space; write a list, as in [a, b]"
    return Table("dropped", title, (NOTE, Column("value", "In tags")), rows)


def merge_command(tag: str, twin: str) -> str:
    names = (shell.quote("#" + name if name.startswith("-") else name) for name in (tag, twin))
    return f"vault-lint rename tag {' '.join(names)}"


def merges_list(twins: Mapping[str, str | None], hint: Callable[[str], str]) -> Items:
    """A command for each tag that has a likely twin. `hint` adds the flags of the run."""
    commands = [hint(merge_command(tag, twin)) for tag, twin in twins.items() if twin]
    return Items("merges", "To merge the likely twins", commands)
