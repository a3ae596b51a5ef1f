"""Growth and link health over past commits, read from git without a checkout."""

import gc
from typing import Any

from vault_lint.git.history import Commit, recent_commits
from vault_lint.git.trees import commit_with_ignored
from vault_lint.model.errors import VaultLintError
from vault_lint.model.sections import Cell, Column, Section, Table
from vault_lint.model.text import counted
from vault_lint.rules.links import broken_block, broken_heading, broken_link, missing_attachment
from vault_lint.rules.schedule import Schedule
from vault_lint.status.facts import StatusFacts
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.workspace.workspace import Workspace, shown_path

_COLUMNS = (
    Column("date", "Date"),
    Column("commit", "Commit"),
    Column("notes", "Notes", "trend"),
    Column("links", "Links", "trend"),
    Column("broken_links", "Broken links", "trend"),
    Column("orphans", "Orphans", "trend"),
    Column("subject", "Subject"),
)


def _row(past: Workspace, commit: Commit, folder: str) -> tuple[Any, ...]:
    diagnostics = past.diagnostics()
    facts = StatusFacts(past.vault, diagnostics, Schedule(ReviewPolicy(), [], [], [], []), folder)
    if any(past.vault.note(path).opaque for path in facts.notes):
        past.options.notify("some past notes cannot be read, so the history leaves their links out")
    figures = (len(facts.notes), facts.links, len(facts.broken_links), len(facts.orphans))
    return (commit.day.isoformat(), Cell(commit.id, commit.id[:7]), *figures, commit.subject)


def history_section(workspace: Workspace, count: int, folder: str = "") -> Section:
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
        rows.append(_row(past, commit, folder))
        gc.collect(0)  # a vault is a reference cycle, and the CLI turns automatic collection off
    table = Table("commits", "", _COLUMNS, rows, None, "No commit has touched this vault yet.")
    return Section("history", "History", [table])
