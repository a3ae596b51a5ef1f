"""A project vault's dashboard."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from vault_lint.model import shell
from vault_lint.model.counting import ranked, ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import did_you_mean
from vault_lint.model.sections import (
    Action,
    Breakdown,
    Column,
    Deduction,
    Figure,
    Items,
    Parts,
    Remark,
    Score,
    Section,
    Table,
    count_figure,
)
from vault_lint.model.text import counted
from vault_lint.profiles.detection import MASTER_INDEX
from vault_lint.profiles.projects import layout
from vault_lint.profiles.survey import (
    TYPE,
    ProfileStatus,
    StatusInput,
    amount,
    bad_dates_table,
    chores,
    counts_by,
    narrowed,
)
from vault_lint.rules.schedule import Schedule
from vault_lint.vault.vault import Vault

_AGES = ("Fresh", "Recent", "Aging", "Old", "No date")
_BANDS = ("fresh", "approaching", "stale", "critical")
_CONFIDENCES = ("high", "medium", "low", "unknown")
_STATUSES = ("active", "archived", "superseded")
_STAGES = ("backlog", "in-progress", "review", "done")
_AGE_LIMITS = (7, 30, 90)
_FREE_PROPOSALS = 10
_ENTRY, _PROJECT = Column("path", "Entry", "path"), Column("project", "Project")
_DAYS = Column("days", "Days", "number")


def _bucketed(values: Iterable[Any], buckets: Sequence[str], other: str) -> dict[str, int]:
    return counts_by((*buckets, other), (value if value in buckets else other for value in values))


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
        self.schedule = narrowed(schedule, is_wanted)
        self.bands = counts_by(_BANDS, (_BANDS[clock.band] for clock in self.schedule.clocks))
        self.unreferenced = [path for path in self.entries if layout.is_unreferenced(vault, path)]
        self.isolated = [path for path in self.unreferenced if layout.is_isolated(vault, path)]
        self.empty_directories = [path for path in layout.empty_directories(vault) if is_wanted(path + "/")]
        self.broken_links = [
            (path, link.target)
            for path in self.entries
            for link, outcome in vault.outcomes(path)
            if outcome.trouble == "missing" and link.form.style == "wiki" and link.form.place != "comment"
        ]

    def text_of(self, path: str, key: str) -> str:
        value = self.vault.note(path).get(key)
        return str(value) if value and isinstance(value, str | int) else "unset"

    def age(self, path: str) -> int | None:
        """The days since `created`, or None."""
        created = moment_or_none(self.vault.note(path).get("created"))
        return (self.vault.today() - created.day).days if created else None

    def by_age(self, paths: Iterable[str]) -> dict[str, int]:
        places = (-1 if age is None else bisect_right(_AGE_LIMITS, age) for age in map(self.age, paths))
        return counts_by(_AGES, (_AGES[place] for place in places))

    def by_value(
        self, key: str, paths: Iterable[str], known: Sequence[str], other: str = "unset"
    ) -> dict[str, int]:
        return _bucketed((self.vault.note(path).get(key) for path in paths), known, other)

    def by_type(self, paths: Iterable[str]) -> dict[str, int]:
        return self.by_value("type", paths, layout.TYPES, "unknown")


def report(survey: StatusInput) -> ProfileStatus:
    vault, project = survey.vault, survey.request.project
    if not vault.exists(MASTER_INDEX):
        raise VaultLintError(f"{survey.root} has no {MASTER_INDEX}, so it is not a project vault yet")
    paths = (*vault.files, *(folder + "/" for folder in vault.empty_folders()))
    names = {layout.project_of(path) for path in paths if path.startswith("projects/")}
    known = sorted(name for name in names if not name.startswith(("_", ".")))
    if project is not None and project not in (*known, layout.GLOBAL):
        hint = did_you_mean(project, known) or f"; found: {', '.join(known) or 'none'}"
        raise VaultLintError(f'no project is named "{project}"{hint}')
    board = Dashboard(vault, survey.schedule, project)
    score = _score(board)
    sections = [
        Section.of("overview", "Overview", _overview(board, known, project)),
        Section.of("entries", "Entry Statistics", _statistics(board, survey.request.verbose)),
        Section.of("staleness", "Staleness", _staleness(board)),
        Section.of("links", "Link Integrity", _links(board)),
        Section.of("proposals", "Pending Proposals", _proposals(board)),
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


def _score(board: Dashboard) -> Score:
    def deduction(key: str, number: int, noun: str, each: int, ending: str = "") -> Deduction:
        return Deduction(key, amount(number, noun) + ending, number, number * each)

    types, excess = board.by_type(board.entries), max(0, len(board.proposals) - _FREE_PROPOSALS)
    absent = sum(not types[name] for name in layout.SCORED_TYPES)
    deductions = (
        deduction("critical", board.bands["critical"], "critically stale entry", 5),
        deduction("stale", board.bands["stale"], "stale entry", 2),
        deduction("broken_links", len(board.broken_links), "broken wikilink", 3),
        deduction("isolated", len(board.isolated), "isolated entry", 2),
        deduction("proposals", excess, "proposal", 1, f" beyond {_FREE_PROPOSALS}"),
        deduction("empty_types", absent, "type", 1, " with no entries"),
    )
    return Score(deductions)


def _overview(board: Dashboard, known: list[str], project: str | None) -> Parts:
    vault, entries = board.vault, board.entries
    failures = [path for path in (*entries, *board.proposals) if vault.note(path).has_unknown_properties]
    if project:
        yield Figure("project", "Project", project)
    yield Figure("entries", "Entries", len(entries))
    yield Figure("projects", "Projects", len(known) if project is None else known.count(project))
    yield Figure("global_entries", "Global entries", sum(path.startswith(layout.GLOBAL) for path in entries))
    yield Figure("files", "Files in the vault", len(vault.files))
    yield count_figure("parse_failures", "Frontmatter parse failures", len(failures), "error")
    areas = _bucketed((path.partition("/")[0] for path in vault.files), layout.AREAS, "other")
    yield Breakdown("files_by_area", "Files by area", areas)
    yield Items("unparsed", "Unparsed", failures, paths=True)


def _statistics(board: Dashboard, verbose: bool) -> Parts:
    entries, text_of = board.entries, board.text_of
    todos = [path for path in entries if text_of(path, "type") == "todo"]
    yield Breakdown("by_type", "By type", board.by_type(entries))
    yield Breakdown("by_project", "By project", ranked(Counter(map(layout.project_of, entries))))
    yield Breakdown("by_confidence", "By confidence", board.by_value("confidence", entries, _CONFIDENCES))
    yield Breakdown("by_age", "By age", board.by_age(entries))
    yield Breakdown("by_status", "By status", board.by_value("status", entries, _STATUSES))
    yield Breakdown("by_stage", "Todos by stage", board.by_value("stage", todos, _STAGES))
    if verbose:
        columns = [_ENTRY, TYPE, _PROJECT, Column("status", "Status"), Column("age", "Age in days", "number")]
        rows = [
            (path, text_of(path, "type"), layout.project_of(path), text_of(path, "status"), board.age(path))
            for path in entries
        ]
        yield Table("all", "Every entry", columns, rows)


def _staleness(board: Dashboard) -> Parts:
    schedule, threshold = board.schedule, board.schedule.policy.default_days or 0
    yield Figure("threshold", "Threshold", threshold, counted(threshold, "day"))
    yield count_figure("critical", "Critically stale", board.bands["critical"], "error")
    yield count_figure("stale", "Stale", board.bands["stale"], "warning")
    yield count_figure("approaching", "Approaching", board.bands["approaching"], "info")
    yield Figure("fresh", "Fresh", board.bands["fresh"])
    yield Figure("undated", "No date", len(schedule.undated))
    columns = [_ENTRY, TYPE, _PROJECT, _DAYS, Column("since", "Since"), Column("band", "Band")]
    rows = [
        (clock.path, clock.type, layout.project_of(clock.path), clock.age, clock.source, _BANDS[clock.band])
        for clock in sorted(schedule.due, key=lambda clock: (-clock.age, clock.path))
    ]
    yield Table("stalest", "Stalest entries", columns, rows)
    yield bad_dates_table(schedule.bad_dates)


def _links(board: Dashboard) -> Parts:
    vault, total = board.vault, len(board.entries)
    outgoing = [len(layout.outgoing_links(vault, path)) for path in board.entries]
    linked_to = sum(bool(vault.backlinks(path)) for path in board.entries)
    mean = ratio(sum(outgoing), total)

    def share(key: str, label: str, number: int) -> Figure:
        percent = int(ratio(100 * number, total, 0))
        return Figure(key, label, {"count": number, "percent": percent}, f"{number} ({percent}%)")

    yield count_figure("broken", "Broken links", len(board.broken_links), "error")
    yield count_figure("unreferenced", "Unreferenced entries", len(board.unreferenced), "info")
    yield count_figure("isolated", "Isolated entries", len(board.isolated), "warning")
    yield count_figure("empty", "Empty directories", len(board.empty_directories), "info")
    yield share("with_outgoing", "With outgoing links", total - outgoing.count(0))
    yield share("with_incoming", "With incoming links", linked_to)
    yield Figure("mean_links", "Links per entry", mean, f"{mean:.1f}")
    yield Table("broken_links", "Broken links", [_ENTRY, Column("target", "Target")], board.broken_links)
    yield Items("unreferenced_entries", "Unreferenced entries", board.unreferenced, paths=True)
    yield Items("isolated_entries", "Isolated entries", board.isolated, paths=True)
    yield Items("empty_directories", "Empty directories", board.empty_directories, paths=True)


def _proposals(board: Dashboard) -> Parts:
    paths, proposal = board.proposals, Column("path", "Proposal", "path")
    yield count_figure("pending", "Pending", len(paths), "info")
    if not paths:
        yield Remark("No proposals are waiting.", "good")
    types = {name: count for name, count in board.by_type(paths).items() if count}
    yield Breakdown("by_type", "By type", types)
    projects = Counter(board.text_of(path, "project") for path in paths)
    yield Breakdown("by_project", "By project", ranked(projects))
    yield Breakdown("by_age", "By age", board.by_age(paths) if paths else {})
    ages = ranked({path: age for path in paths if (age := board.age(path)) is not None})
    yield Table("oldest", "Oldest", [proposal, _DAYS], list(ages.items())[:1])
    lacking = {path: layout.lacking_keys(board.vault.note(path)) for path in paths}
    rows = [(path, ", ".join(keys)) for path, keys in lacking.items() if keys]
    yield Table("incomplete", "Incomplete", [proposal, Column("lacks", "Lacks")], rows)


def _suggestions(board: Dashboard, score: Score, project: str | None) -> list[Action]:
    review, check = "vault-lint review", "vault-lint check --select"
    actions = chores(
        ("Validate", board.bands["critical"], "critically stale entry", review),
        ("Review", board.bands["stale"], "stale entry", review),
        ("Process", len(board.proposals), "pending proposal", "/vault-review"),
        ("Repair", len(board.broken_links), "broken link", f"{check} broken-link,missing-attachment"),
        ("Link or archive", len(board.isolated), "isolated entry", f"{check} isolated-entry"),
    )
    if score.band == score.bands[0]:
        everything = "vault-lint status --verbose" + (f" --project {shell.quote(project)}" if project else "")
        actions.append(Action("The vault is in excellent condition", everything))
    return actions
