"""The sections of every vault's report, except those about links."""

import datetime
import gc
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from vault_lint.git.history import Commit, recent_commits
from vault_lint.git.trees import commit_with_ignored
from vault_lint.model.counting import ranked
from vault_lint.model.diagnostic import SEVERITIES
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of
from vault_lint.model.sections import (
    LIST_CAP,
    Block,
    Breakdown,
    Cell,
    Column,
    Datum,
    Figure,
    Figures,
    Section,
    Table,
    Tone,
    count_figure,
)
from vault_lint.model.text import counted
from vault_lint.profiles.survey import NOTE, bad_dates_table, dropped_tags_table, due_table, merges_list
from vault_lint.rules.links import broken_block, broken_heading, broken_link, missing_attachment
from vault_lint.rules.schedule import FALLBACK_DAYS, Schedule, created_on, is_unreadable, last_commits
from vault_lint.rules.tags import tag_uses
from vault_lint.status.facts import StatusFacts
from vault_lint.status.link_sections import graph_section, links_section
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, shown_path

_BANDS: dict[str, Tone] = {"Fresh": "good", "Due soon": "info", "Overdue": "warning", "Long overdue": "error"}


_UNSET, _TOP = "(none)", "(top)"
_DOMINANT_SHARE = 0.8
_AGES = {"0-6 days": 7, "7-29 days": 30, "30-89 days": 90, "90-364 days": 365}
_BIRTH_KEYS = frozenset(("created", "date"))
_OLDEST, _UNDATED = "A year or more", "No date"
_HISTORY_COLUMNS = (
    Column("date", "Date"),
    Column("commit", "Commit"),
    Column("notes", "Notes", "trend"),
    Column("links", "Links", "trend"),
    Column("broken_links", "Broken links", "trend"),
    Column("orphans", "Orphans", "trend"),
    Column("subject", "Subject"),
)


def _overview(facts: StatusFacts) -> Section:
    boards = sum(kind_of(path) in ("canvas", "base") for path in facts.documents)
    figures = (
        Figure("notes", "Notes", len(facts.notes)),
        Figure("links", "Links", facts.links),
        Figure("tags", "Tags", len(facts.tags)),
        Figure("attachments", "Attachments", len(facts.attachments)),
        Figure("canvases_and_bases", "Canvases and bases", boards),
        Figure("folders", "Folders", len(set(map(folder_of, facts.notes)) - {""})),
    )
    return Section("overview", "Overview", [Figures(figures)])


def _findings(facts: StatusFacts) -> Section:
    counts = Counter((diagnostic.rule, diagnostic.severity) for diagnostic in facts.diagnostics)
    totals = Counter(diagnostic.severity for diagnostic in facts.diagnostics)
    order = sorted(counts, key=lambda key: (SEVERITIES.index(key[1]), -counts[key], key[0]))
    figures = (
        count_figure("errors", "Errors", totals["error"], "error"),
        count_figure("warnings", "Warnings", totals["warning"], "warning"),
        Figure("info", "Info", totals["info"]),
    )
    columns = (Column("rule", "Rule"), Column("severity", "Severity"), Column("count", "Count", "number"))
    rows = [(rule, Cell(severity, severity, severity), counts[rule, severity]) for rule, severity in order]
    return Section("findings", "Findings", [Figures(figures), Table("by_rule", "", columns, rows)])


def _labels(value: Any) -> set[str]:
    """A list property counts under each of its items."""
    items = value if isinstance(value, list) else [value]
    return {str(item).strip() for item in items if isinstance(item, str | int | float)} - {""} or {_UNSET}


def _unless_uniform(breakdown: Breakdown, blank: str) -> Block:
    """The breakdown, or only its JSON if every note falls under `blank`."""
    is_varied = any(count for label, count in breakdown.counts.items() if label != blank)
    return breakdown if is_varied else Datum(breakdown.key, breakdown.counts)


def _by_folder(paths: list[str]) -> dict[str, int]:
    """The number of notes in each top folder. One that holds nearly all is split into its folders."""
    folders = Counter(path[: path.rfind("/") + 1] for path in paths)
    opened = [""]  # each lies in the one before
    while True:
        counts: Counter[str] = Counter()
        for folder, count in folders.items():
            shared = max(len(above) for above in opened if folder.startswith(above))
            counts[folder[: folder.find("/", shared) + 1] or folder or _TOP] += count
        largest = max(counts, key=counts.__getitem__, default=_TOP)
        if largest in (*opened, _TOP) or counts[largest] <= _DOMINANT_SHARE * len(paths):
            return ranked(counts)
        opened.append(largest)


def _dated(vault: Vault, path: str) -> datetime.date | None:
    """The day on which the note says that it was made, or else that of its last commit."""
    note = vault.note(path)
    # Few notes of a big vault have either key, and this is the quicker way to find that out.
    has_key = not _BIRTH_KEYS.isdisjoint(map(str.lower, note.properties or ()))
    if has_key and (day := created_on(note)):
        return day
    return None if is_unreadable(note) else last_commits(vault).get(path)


def _contents(facts: StatusFacts) -> Section:
    notes, today = [facts.vault.note(path) for path in facts.notes], facts.vault.today()
    blocks = [_unless_uniform(Breakdown("by_folder", "By folder", _by_folder(facts.notes)), _TOP)]
    for key in ("type", "status"):
        values = [value for note in notes if (value := note.get(key)) is not None]
        counts = Counter(label for value in values for label in _labels(value))
        counts[_UNSET] += len(notes) - len(values)
        blocks.append(_unless_uniform(Breakdown(f"by_{key}", f"By {key}", ranked(+counts)), _UNSET))
    ages = dict.fromkeys((*_AGES, _OLDEST, _UNDATED), 0)
    for day, count in Counter(_dated(facts.vault, path) for path in facts.notes).items():
        fitting = (label for label, days in _AGES.items() if day and (today - day).days < days)
        ages[next(fitting, _OLDEST if day else _UNDATED)] += count
    return Section(
        "contents", "Contents", [*blocks, _unless_uniform(Breakdown("by_age", "By age", ages), _UNDATED)]
    )


def staleness(facts: StatusFacts, *, is_scheduled: bool = False) -> Section:
    """With `is_scheduled`, notes that have only the built-in budget are left out."""
    clocks = [clock for clock in facts.clocks if not is_scheduled or clock.budget_source != "fallback"]
    due, bands, labels = [clock for clock in clocks if clock.overdue > 0], dict.fromkeys(_BANDS, 0), [*_BANDS]
    for clock in clocks:
        bands[labels[clock.band]] += 1
    figures = [
        count_figure("due_count", "Overdue notes", len(due), "warning"),
        Figure("undated_count", "Without a date", len(facts.undated)),
    ]
    if (default := facts.policy.default_days) is not None or not is_scheduled:
        default = FALLBACK_DAYS if default is None else default
        figures.append(Figure("default_budget", "Default budget", default, f"{default} days"))
    blocks: list[Block] = [
        Figures(figures if clocks or default is not None else ()),
        Breakdown("by_band", "By freshness", bands, _BANDS) if clocks else Datum("by_band", bands),
        due_table(due, "Most overdue", LIST_CAP),
        bad_dates_table(facts.bad_dates),
    ]
    return Section("staleness", "Staleness" if clocks else "Dates", blocks)


def _tags(facts: StatusFacts, hint: Callable[[str], str]) -> Section:
    uses = tag_uses(facts.vault)
    figures = (
        Figure("total", "Tags", len(facts.tags)),
        Figure("single", "Used once", len(facts.single_tags)),
    )
    columns = (Column("tag", "Tag"), Column("twin", "Likely twin"), NOTE)
    rows = [
        (name, Cell(twin, twin or "", "warning"), next(iter(uses[name])))
        for name, twin in facts.single_tags.items()
    ]
    blocks: list[Block] = [
        Figures(figures),
        Breakdown("top", "Top tags", facts.tags),
        Table("used_once", "Used once", columns, rows),
        merges_list(facts.single_tags, hint),
        dropped_tags_table(facts.vault, facts.notes),
    ]
    return Section("tags", "Tags", blocks)


def _callouts(facts: StatusFacts) -> Section:
    lines = lru_cache(1)(facts.vault.lines)
    columns = (NOTE, Column("line", "Line", "number"), Column("type", "Type"))
    rows = [(path, lines(path).position(start)[0], kind) for path, start, kind in facts.open_callouts]
    by_type = Datum("by_type", ranked(Counter(kind for _, _, kind in facts.open_callouts)))
    return Section("callouts", "Open callouts", [by_type, Table("open", "", columns, rows)])


def general_sections(facts: StatusFacts, omit: set[str], hint: Callable[[str], str]) -> Iterator[Section]:
    builders: dict[str, Callable[[StatusFacts], Section]] = {
        "overview": _overview,
        "findings": _findings,
        "contents": _contents,
        "links": links_section,
        "graph": graph_section,
        "staleness": staleness,
        "tags": lambda facts: _tags(facts, hint),
        "callouts": _callouts,
    }
    return (build(facts) for key, build in builders.items() if key not in omit)


def _history_row(past: Workspace, commit: Commit, folder: str) -> tuple[Any, ...]:
    diagnostics = past.diagnostics()
    facts = StatusFacts(past.checker, diagnostics, Schedule(ReviewPolicy(), [], [], [], []), folder)
    if any(past.vault.note(path).opaque for path in facts.notes):
        past.options.notify("some past notes cannot be read, so the history leaves their links out")
    figures = (len(facts.notes), facts.links, len(facts.broken_links), len(facts.orphans))
    return (commit.day.isoformat(), Cell(commit.id, commit.id[:7]), *figures, commit.subject)


def history_section(workspace: Workspace, count: int, folder: str = "") -> Section:
    """Growth and link health over past commits, read from git without a checkout."""
    snapshot, options = workspace.vault.snapshot, workspace.options
    if snapshot.repo is None:
        raise VaultLintError(f"--history needs git, and {shown_path(workspace.root)} is in no repository")
    commits = recent_commits(snapshot, count)
    if len(commits) < count and snapshot.repo.is_shallow():
        options.notify(f"this shallow clone has {counted(len(commits), 'commit')}; see git fetch --unshallow")
    counted_rules = (broken_link.name, missing_attachment.name, broken_heading.name, broken_block.name)
    is_off = (name for name in counted_rules if workspace.vault.config.rules.get(name) == "off")
    past = workspace.selecting(counted_rules, (*options.ignore, *is_off))
    rows = []
    for commit in commits:
        files = commit_with_ignored(snapshot.repo, commit.id).at(snapshot.prefix)
        # Today's config and profile apply to every commit, so that the figures can be compared.
        past = past._replace(checker=past.checker.at(files, workspace.vault.settings))
        rows.append(_history_row(past, commit, folder))
        gc.collect(0)  # a vault is a reference cycle, and the CLI turns automatic collection off
    table = Table("commits", "", _HISTORY_COLUMNS, rows, None, "No commit has touched this vault yet.")
    return Section("history", "History", [table])
