"""A project vault's dashboard."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from vault_lint.links.graph import graph_of
from vault_lint.model import shell
from vault_lint.model.counting import ranked, ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.sections import (
    Action,
    Block,
    Breakdown,
    Column,
    Deduction,
    Figure,
    Figures,
    Items,
    Remark,
    Score,
    Section,
    Table,
    count_figure,
)
from vault_lint.model.text import counted
from vault_lint.profiles.detection import MASTER_INDEX, has_master_index
from vault_lint.profiles.projects import layout
from vault_lint.profiles.projects.layout import STALE_DAYS
from vault_lint.profiles.survey import ProfileStatus, StatusInput, bad_dates_table
from vault_lint.rules.schedule import Schedule
from vault_lint.vault.vault import Vault

_AGES = ("Fresh", "Recent", "Aging", "Old", "No date")
BANDS = ("fresh", "approaching", "stale", "critical")
_AGE_LIMITS = (7, 30, 90)
_FREE_PROPOSALS = 10
_PATH, _TYPE, _PROJECT = Column("path", "Entry", "path"), Column("type", "Type"), Column("project", "Project")


def _bucketed(values: Iterable[Any], buckets: Sequence[str], other: str = "unset") -> dict[str, int]:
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
            key=lambda clock: (-clock.age, clock.path),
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
            None if age is None else _AGES[bisect_right(_AGE_LIMITS, age)] for age in map(self.age, paths)
        )
        return _bucketed(known, _AGES[:-1], _AGES[-1])

    def by_type(self, paths: Iterable[str]) -> dict[str, int]:
        return _bucketed(self.values("type", paths), layout.TYPES, "unknown")

    def parse_failures(self) -> list[str]:
        notes = ((path, self.vault.note(path)) for path in (*self.entries, *self.proposals))
        return [path for path, note in notes if note.has_unknown_properties]

    def files_by_area(self) -> dict[str, int]:
        return _bucketed((path.partition("/")[0] for path in self.vault.files), layout.AREAS, "other")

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


def report(survey: StatusInput) -> ProfileStatus:
    vault, project = survey.vault, survey.request.project
    if not has_master_index(vault):
        raise VaultLintError(f"{survey.root} has no {MASTER_INDEX}, so it is not a project vault yet")
    known = layout.project_names(vault)
    if project is not None and project not in (*known, layout.GLOBAL):
        hint = did_you_mean(project, known) or f"; found: {', '.join(known) or 'none'}"
        raise VaultLintError(f'no project is named "{project}"{hint}')
    board = Dashboard(vault, survey.schedule, project)
    score, threshold = board.score(), survey.schedule.policy.default_days
    sections = [
        Section("overview", "Overview", _overview(board, known, project)),
        Section("entries", "Entry Statistics", _statistics(board, survey.request.verbose)),
        Section("staleness", "Staleness", _staleness(board, STALE_DAYS if threshold is None else threshold)),
        Section("links", "Link Integrity", _links(board)),
        Section("proposals", "Pending Proposals", _proposals(board)),
    ]
    return ProfileStatus(
        sections,
        omit=("contents",),
        score=score,
        actions=_suggestions(board, score, project),
        general_actions=False,
        actions_title="Suggested Actions",
        folder="" if project is None else project if project == layout.GLOBAL else f"projects/{project}",
    )


def _overview(board: Dashboard, known: list[str], project: str | None) -> list[Block]:
    areas, failures = board.files_by_area(), board.parse_failures()
    lines = [
        *([Figure("project", "Project", project)] if project else []),
        count_figure("entries", "Entries", len(board.entries)),
        count_figure("projects", "Projects", len(known) if project is None else known.count(project)),
        count_figure(
            "global_entries", "Global entries", sum(path.startswith(layout.GLOBAL) for path in board.entries)
        ),
        count_figure("files", "Files in the vault", sum(areas.values())),
        count_figure("parse_failures", "Frontmatter parse failures", len(failures), "error"),
    ]
    return [
        Figures(lines),
        Breakdown("files_by_area", "Files by area", areas),
        Items("unparsed", "Unparsed", failures, paths=True),
    ]


def _statistics(board: Dashboard, verbose: bool) -> list[Block]:
    entries = board.entries
    todos = [path for path in entries if board.text_of(path, "type") == "todo"]
    confidence = _bucketed(board.values("confidence", entries), ("high", "medium", "low", "unknown"))
    status = _bucketed(board.values("status", entries), ("active", "archived", "superseded"))
    stages = _bucketed(board.values("stage", todos), ("backlog", "in-progress", "review", "done"))
    blocks: list[Block] = [
        Breakdown("by_type", "By type", board.by_type(entries)),
        Breakdown("by_project", "By project", ranked(Counter(map(layout.project_of, entries)))),
        Breakdown("by_confidence", "By confidence", confidence),
        Breakdown("by_age", "By age", board.by_age(entries)),
        Breakdown("by_status", "By status", status),
        Breakdown("by_stage", "Todos by stage", stages),
    ]
    if verbose:
        columns = [_PATH, _TYPE, _PROJECT, Column("status", "Status"), Column("age", "Age in days", "number")]
        text_of = board.text_of
        rows = [
            (path, text_of(path, "type"), layout.project_of(path), text_of(path, "status"), board.age(path))
            for path in entries
        ]
        blocks.append(Table("all", "Every entry", columns, rows))
    return blocks


def _staleness(board: Dashboard, threshold: int) -> list[Block]:
    lines = [
        Figure("threshold", "Threshold", threshold, counted(threshold, "day")),
        count_figure("critical", "Critically stale", board.bands["critical"], "error"),
        count_figure("stale", "Stale", board.bands["stale"], "warning"),
        count_figure("approaching", "Approaching", board.bands["approaching"], "info"),
        count_figure("fresh", "Fresh", board.bands["fresh"]),
        count_figure("undated", "No date", len(board.undated)),
    ]
    columns = [
        _PATH,
        _TYPE,
        _PROJECT,
        Column("days", "Days", "number"),
        Column("since", "Since"),
        Column("band", "Band"),
    ]
    rows = [
        (clock.path, clock.type, layout.project_of(clock.path), clock.age, clock.source, BANDS[clock.band])
        for clock in board.clocks
        if clock.overdue > 0
    ]
    return [
        Figures(lines),
        Table("stalest", "Stalest entries", columns, rows),
        bad_dates_table(board.bad_dates),
    ]


def _links(board: Dashboard) -> list[Block]:
    vault, total = board.vault, len(board.entries)
    outgoing = [len(layout.outgoing_links(vault, path)) for path in board.entries]
    linked_to = sum(path in graph_of(vault).incoming for path in board.entries)
    mean = ratio(sum(outgoing), total)

    def share(key: str, label: str, number: int) -> Figure:
        percent = int(ratio(100 * number, total, 0))
        return Figure(key, label, {"count": number, "percent": percent}, f"{number} ({percent}%)")

    lines = [
        count_figure("broken", "Broken links", len(board.broken_links), "error"),
        count_figure("unreferenced", "Unreferenced entries", len(board.unreferenced), "info"),
        count_figure("isolated", "Isolated entries", len(board.isolated), "warning"),
        count_figure("empty", "Empty directories", len(board.empty_directories), "info"),
        share("with_outgoing", "With outgoing links", total - outgoing.count(0)),
        share("with_incoming", "With incoming links", linked_to),
        Figure("mean_links", "Links per entry", mean, f"{mean:.1f}"),
    ]
    return [
        Figures(lines),
        Table("broken_links", "Broken links", [_PATH, Column("target", "Target")], board.broken_links),
        Items("unreferenced_entries", "Unreferenced entries", board.unreferenced, paths=True),
        Items("isolated_entries", "Isolated entries", board.isolated, paths=True),
        Items("empty_directories", "Empty directories", board.empty_directories, paths=True),
    ]


def _proposals(board: Dashboard) -> list[Block]:
    paths = board.proposals
    aged = sorted((-age, path) for path in paths if (age := board.age(path)) is not None)
    lacking = [
        (path, ", ".join(keys)) for path in paths if (keys := layout.lacking_keys(board.vault.note(path)))
    ]
    proposal = Column("path", "Proposal", "path")
    types = {name: number for name, number in board.by_type(paths).items() if number}
    return [
        Figures([count_figure("pending", "Pending", len(paths), "info")]),
        *([] if paths else [Remark("No proposals are waiting.", "good")]),
        Breakdown("by_type", "By type", types),
        Breakdown(
            "by_project", "By project", ranked(Counter(board.text_of(path, "project") for path in paths))
        ),
        Breakdown("by_age", "By age", board.by_age(paths) if paths else {}),
        Table(
            "oldest",
            "Oldest",
            [proposal, Column("days", "Days", "number")],
            [(path, -age) for age, path in aged[:1]],
        ),
        Table("incomplete", "Incomplete", [proposal, Column("lacks", "Lacks")], lacking),
    ]


def _suggestions(board: Dashboard, score: Score, project: str | None) -> list[Action]:
    review, check = "vault-lint review", "vault-lint check --select"
    advice = (
        (board.bands["critical"], "Validate", "critically stale entry", review),
        (board.bands["stale"], "Review", "stale entry", review),
        (len(board.proposals), "Process", "pending proposal", "/vault-review"),
        (len(board.broken_links), "Repair", "broken link", f"{check} broken-link,missing-attachment"),
        (len(board.isolated), "Link or archive", "isolated entry", f"{check} isolated-entry"),
    )
    actions = [
        Action(f"{verb} {amount(number, noun)}", command) for number, verb, noun, command in advice if number
    ]
    if score.band == score.bands[0]:
        everything = "vault-lint status --verbose" + (f" --project {shell.quote(project)}" if project else "")
        actions.append(Action("The vault is in excellent condition", everything))
    return actions
