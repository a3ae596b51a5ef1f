"""How long notes have gone without a re-read, for `status` and `review`."""

from collections.abc import Sequence

from vault_lint.engine.workspace import Workspace
from vault_lint.health.facts import Facts
from vault_lint.model.review import LAST_COMMIT, Clock, Schedule
from vault_lint.model.section import (
    LIST_CAP,
    Block,
    Breakdown,
    Column,
    Datum,
    Figure,
    Figures,
    Remark,
    Section,
    Table,
    Tone,
    Verbatim,
    count_figure,
)
from vault_lint.profiles.blocks import NOTE, bad_dates_table
from vault_lint.vault.schedule import FALLBACK_DAYS, Clocks

_BANDS: dict[str, Tone] = {"Fresh": "good", "Due soon": "info", "Overdue": "warning", "Long overdue": "error"}
_DUE_COLUMNS = (
    NOTE,
    Column("days_overdue", "Days overdue", "number"),
    Column("budget", "Budget", "number", minor=True),
    Column("budget_source", ""),
    Column("type", "Type", minor=True),
    Column("since", "Since", minor=True),
    Column("source", "From", minor=True),
)


def schedule_of(workspace: Workspace, stale_days: int | None) -> Schedule:
    vault = workspace.vault
    schedule = Clocks(vault, stale_days).schedule(filter(workspace.in_scope, vault.notes))
    repo = vault.snapshot.repo
    if repo and any(clock.source == LAST_COMMIT for clock in schedule.clocks) and repo.is_shallow():
        workspace.options.notify("this clone is shallow, so notes without a date may be older than they seem")
    return schedule


def due_table(due: Sequence[Clock], title: str = "", cap: int | None = None) -> Table:
    rows = [
        (one.path, one.overdue, one.budget, one.budget_source, one.type, one.since.isoformat(), one.source)
        for one in due
    ]
    return Table("due", title, _DUE_COLUMNS, rows, cap)


def staleness_section(facts: Facts) -> Section:
    bands, labels = dict.fromkeys(_BANDS, 0), list(_BANDS)
    for clock in facts.clocks:
        bands[labels[clock.band]] += 1
    default = FALLBACK_DAYS if facts.policy.default_days is None else facts.policy.default_days
    figures = (
        count_figure("due_count", "Past their budget", len(facts.due), "warning"),
        Figure("undated_count", "Without a date", len(facts.undated)),
        Figure("default_budget", "Default budget", default, f"{default} days"),
    )
    blocks: list[Block] = [
        Figures(figures),
        Breakdown("by_band", "By budget used", bands, _BANDS) if facts.clocks else Datum("by_band", bands),
        due_table(facts.due, "Most overdue", LIST_CAP),
        bad_dates_table(facts.bad_dates),
    ]
    if facts.past_set_budget < len(facts.due):
        blocks.append(Remark(Verbatim("The default budget costs no points until you set `review.days`.")))
    return Section("staleness", "Staleness", blocks)
