"""Find the problems that came with commits from a remote, which are not the agent's doing."""

from collections import Counter

from vault_lint.agents.record import Record
from vault_lint.engine.identity import Identity, tally
from vault_lint.engine.tree import Tree
from vault_lint.engine.workspace import Workspace
from vault_lint.files.repo import Repo
from vault_lint.git.trees import commit_with_ignored
from vault_lint.model.errors import VaultLintError


def pulled_findings(record: Record, workspace: Workspace) -> tuple[Counter[Identity], str]:
    """Return the findings that the last fetched commit adds to the record's commit, and that commit's id."""
    repo = workspace.vault.snapshot.repo
    if repo and record.commit and (fetched := repo.commit_id("FETCH_HEAD")):
        base = repo.ask("merge-base", "--end-of-options", record.commit, fetched)
        if base and base != fetched:
            added = _findings_at(repo, fetched, workspace) - _findings_at(repo, base, workspace)
            return Counter(one.renamed(record.moved) for one in added.elements()), fetched
    return Counter(), record.commit


def _findings_at(repo: Repo, commit: str, workspace: Workspace) -> Counter[Identity]:
    try:
        tree = Tree(commit_with_ignored(repo, commit), workspace.options)
        return tally(tree.open(workspace.vault.prefix, like=workspace.checker).checker.diagnostics())
    except VaultLintError:  # that commit's config or schema is broken
        return Counter()
