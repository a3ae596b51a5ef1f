"""The sections of every vault's report."""

import datetime
import gc
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from vault_lint.git.history import Commit, recent_commits
from vault_lint.git.trees import commit_with_ignored
from vault_lint.links.graph import graph_of
from vault_lint.model.counting import ranked, ratio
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
    Items,
    Parts,
    Section,
    Table,
    Tone,
    count_figure,
)
from vault_lint.model.text import Span, counted
from vault_lint.profiles.survey import (
    NOTE,
    TYPE,
    bad_dates_table,
    counts_by,
    dropped_tags_table,
    due_table,
    merges_list,
)
from vault_lint.rules.links import broken_block, broken_heading, broken_link, missing_attachment
from vault_lint.rules.schedule import FALLBACK_DAYS, Schedule, created_on, is_unreadable, last_commits
from vault_lint.rules.tags import tag_uses
from vault_lint.status.facts import StatusFacts, counts_as_broken
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.vault import NO_NOTE
from vault_lint.workspace.workspace import Workspace, shown_path

_BANDS: dict[str, Tone] = {"Fresh": "good", "Due soon": "info", "Overdue": "warning", "Long overdue": "error"}
_LINE = Column("line", "Line", "number")
_HUBS = 10
_UNSET, _TOP = "(none)", "(top)"
_DOMINANT_SHARE = 0.8
_AGES = {"0-6 days": 7, "7-29 days": 30, "30-89 days": 90, "90-364 days": 365}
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


def general_sections(facts: StatusFacts, omit: set[str], hint: Callable[[str], str]) -> list[Section]:
    """The sections but for those whose keys are in `omit`, whose parts are then never computed."""
    sections = (
        ("overview", "Overview", _overview(facts)),
        ("findings", "Findings", _findings(facts)),
        ("contents", "Contents", _contents(facts)),
        ("links", "Links", _links(facts)),
        ("graph", "Graph", _graph(facts)),
        ("staleness", "Staleness", _staleness(facts.schedule, FALLBACK_DAYS)),
        ("tags", "Tags", _tags(facts, hint)),
        ("callouts", "Open callouts", _callouts(facts)),
    )
    return [Section.of(key, title, parts) for key, title, parts in sections if key not in omit]


def _overview(facts: StatusFacts) -> Parts:
    yield Figure("notes", "Notes", len(facts.notes))
    yield Figure("links", "Links", facts.links)
    yield Figure("tags", "Tags", len(facts.tags))
    yield Figure("attachments", "Attachments", len(facts.attachments))
    boards = sum(kind_of(path) in ("canvas", "base") for path in facts.documents)
    yield Figure("canvases_and_bases", "Canvases and bases", boards)
    yield Figure("folders", "Folders", len(set(map(folder_of, facts.notes)) - {""}))


def _findings(facts: StatusFacts) -> Parts:
    yield count_figure("errors", "Errors", facts.totals["error"], "error")
    yield count_figure("warnings", "Warnings", facts.totals["warning"], "warning")
    yield Figure("info", "Info", facts.totals["info"])
    counts = Counter((diagnostic.rule, diagnostic.severity) for diagnostic in facts.diagnostics)
    order = sorted(counts, key=lambda key: (SEVERITIES.index(key[1]), -counts[key], key[0]))
    columns = (Column("rule", "Rule"), Column("severity", "Severity"), Column("count", "Count", "number"))
    rows = [(rule, Cell(severity, severity, severity), counts[rule, severity]) for rule, severity in order]
    yield Table("by_rule", "", columns, rows)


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


def _days(facts: StatusFacts) -> Iterator[datetime.date | None]:
    """For each note, the day on which it says that it was made, or else that of its last commit."""
    vault, to_read = facts.vault, set(facts.having("created", "date", "problems"))
    for path in facts.notes:
        note = vault.note(path) if path in to_read else NO_NOTE
        yield created_on(note) or (None if is_unreadable(note) else last_commits(vault).get(path))


def _contents(facts: StatusFacts) -> Parts:
    notes, today = [facts.vault.note(path) for path in facts.having("type", "status")], facts.vault.today()
    yield _unless_uniform(Breakdown("by_folder", "By folder", _by_folder(facts.notes)), _TOP)
    for key in ("type", "status"):
        values = [value for note in notes if (value := note.get(key)) is not None]
        counts = Counter(label for value in values for label in _labels(value))
        counts[_UNSET] += len(facts.notes) - len(values)
        yield _unless_uniform(Breakdown(f"by_{key}", f"By {key}", ranked(+counts)), _UNSET)
    ages = dict.fromkeys((*_AGES, _OLDEST, _UNDATED), 0)
    for day, count in Counter(_days(facts)).items():
        fitting = (label for label, days in _AGES.items() if day and (today - day).days < days)
        ages[next(fitting, _OLDEST if day else _UNDATED)] += count
    yield _unless_uniform(Breakdown("by_age", "By age", ages), _UNDATED)


def _links(facts: StatusFacts) -> Parts:
    yield count_figure("broken_count", "Broken links", len(facts.broken_links), "error")
    yield Figure("wanted_count", "Missing notes", len(facts.wanted))
    yield count_figure("orphan_count", "Orphans", len(facts.orphans), "warning")
    yield count_figure("isolated_count", "Isolated notes", len(facts.isolated), "warning")
    yield Figure("unused_attachment_count", "Unused attachments", len(facts.unused_attachments))
    yield Figure("empty_folder_count", "Empty folders", len(facts.empty_folders))
    broken = sorted(
        (found.path, detail.start[0] if isinstance(found.at, Span) else 1, found.link.target, found.rule)
        for found, detail in facts.details
        if found.link and counts_as_broken(found)
    )
    yield Table(
        "broken", "Broken links", (NOTE, _LINE, Column("target", "Target"), Column("rule", "")), broken
    )
    columns = (Column("name", "Name"), Column("linking_notes", "Linking notes", "number"))
    yield Table("wanted", "Most wanted missing notes", columns, list(facts.wanted.items()))
    yield Items("orphans", "Orphans: nothing links to them", facts.orphans, paths=True)
    yield Items("isolated", "Isolated: no links in or out", facts.isolated, paths=True)
    yield Items("unused_attachments", "Unused attachments", facts.unused_attachments, paths=True)
    yield Items("empty_folders", "Empty folders", facts.empty_folders, paths=True)


def _cluster_sizes(facts: StatusFacts) -> list[int]:
    """The size of each group of notes that links connect, in either direction."""
    outgoing, incoming = graph_of(facts.vault).outgoing, graph_of(facts.vault).incoming
    unseen, sizes = set(facts.notes), []
    while unseen:
        cluster = [unseen.pop()]
        for path in cluster:
            for other in (*outgoing.get(path, ()), *incoming.get(path, ())):
                if other in unseen:  # `&` would scan the whole table of a set that has shrunk
                    unseen.remove(other)
                    cluster.append(other)
        sizes.append(len(cluster))
    return sizes


def _graph(facts: StatusFacts) -> Parts:
    graph, notes, total = graph_of(facts.vault), set(facts.notes), len(facts.notes)
    reach = [len(graph.outgoing[path] & notes) for path in facts.notes]
    backlinks = ranked({path: len(graph.incoming[path]) for path in facts.notes if path in graph.incoming})
    clusters = _cluster_sizes(facts)

    def share(key: str, label: str, count: int) -> Figure:
        return Figure(key, label, count, f"{count:,} ({ratio(100 * count, total, 0):.0f}%)")

    yield Figure("connections", "Note-to-note links", sum(reach))
    yield Figure("mean_connections", "Mean per note", ratio(sum(reach), total))
    yield share("linking_notes", "Linking out", sum(map(bool, reach)))
    yield share("linked_notes", "Linked to", len(backlinks))
    yield Figure("clusters", "Clusters", len(clusters))
    yield share("largest_cluster", "Largest cluster", max(clusters, default=0))
    columns = (NOTE, Column("incoming", "Links in", "number"), Column("outgoing", "Links out", "number"))
    hubs = [(path, count, len(graph.outgoing[path])) for path, count in islice(backlinks.items(), _HUBS)]
    yield Table("hubs", "Top hubs", columns, hubs)


def _staleness(schedule: Schedule, fallback: int | None = None) -> Parts:
    """`fallback` is shown as the default budget if nobody has set one."""
    default = fallback if schedule.policy.default_days is None else schedule.policy.default_days
    if schedule.clocks or default is not None:
        yield count_figure("due_count", "Overdue notes", len(schedule.due), "warning")
        yield Figure("undated_count", "Without a date", len(schedule.undated))
    if default is not None:
        yield Figure("default_budget", "Default budget", default, f"{default} days")
    labels = list(_BANDS)
    bands = counts_by(labels, (labels[clock.band] for clock in schedule.clocks))
    yield Breakdown("by_band", "By freshness", bands, _BANDS) if schedule.clocks else Datum("by_band", bands)
    yield due_table(schedule.due, "Most overdue", LIST_CAP)
    yield bad_dates_table(schedule.bad_dates)


def scheduled_staleness(schedule: Schedule) -> Section:
    """The staleness section without the notes that have only the built-in budget."""
    clocks = [clock for clock in schedule.clocks if clock.budget_source != "fallback"]
    parts = _staleness(schedule._replace(clocks=clocks))
    return Section.of("staleness", "Staleness" if clocks else "Dates", parts)


def _tags(facts: StatusFacts, hint: Callable[[str], str]) -> Parts:
    uses, once = tag_uses(facts.vault), facts.single_tags
    yield Figure("total", "Tags", len(facts.tags))
    yield Figure("single", "Used once", len(once))
    yield Breakdown("top", "Top tags", facts.tags)
    rows = [(name, Cell(twin, twin or "", "warning"), uses[name][0]) for name, twin in once.items()]
    yield Table("used_once", "Used once", (Column("tag", "Tag"), Column("twin", "Likely twin"), NOTE), rows)
    yield merges_list(once, hint)
    yield dropped_tags_table(facts.vault, facts.having("spaced tags"))


def _callouts(facts: StatusFacts) -> Parts:
    lines = lru_cache(1)(facts.vault.lines)
    yield Datum("by_type", ranked(Counter(kind for _, _, kind in facts.open_callouts)))
    rows = [(path, lines(path).position(start)[0], kind) for path, start, kind in facts.open_callouts]
    yield Table("open", "", (NOTE, _LINE, TYPE), rows)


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
