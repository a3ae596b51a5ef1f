"""The notes that are due for a re-read, for `review` and `status`."""

from collections.abc import Sequence

from vault_lint.model.sections import Column, Table
from vault_lint.profiles.survey import NOTE
from vault_lint.rules.schedule import LAST_COMMIT, Clock, Clocks, Schedule
from vault_lint.workspace.workspace import Workspace

_DUE_COLUMNS = (
    NOTE,
    Column("days_overdue", "Days overdue", "number"),
    Column("budget", "Budget", "number", minor=True),
    Column("budget_source", ""),
    Column("type", "Type", minor=True),
    Column("since", "Date", minor=True),
    Column("source", "Date source", minor=True),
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
