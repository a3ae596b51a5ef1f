"""Open the vaults of an event, each with its record of the conversation."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from vault_lint.agents.contracts import Moment
from vault_lint.agents.conversation import Conversation, NewProblem, begin
from vault_lint.agents.record import Record, expire, load, locked, record_file, save
from vault_lint.engine.discovery import top_outside_git, usable_repository
from vault_lint.engine.options import Options, saving
from vault_lint.engine.tree import Tree
from vault_lint.engine.workspace import Workspace
from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder
from vault_lint.git.trees import working_tree


def watch(vaults: list[Path], conversation: str, moment: Moment, max_bytes: int, *, is_named: bool) -> str:
    """Check the vaults, and return the text for the model, or ""."""
    with saving(Options(vault=vaults[0] if is_named else None, parallel=True)) as options:
        found = [one for one in _problems(vaults, conversation, moment, options) if one[1]]
        if not found:
            return ""
        from vault_lint.agents.message import message

        return message(found, max_bytes, is_stopping=moment == "stop")


def _problems(
    vaults: list[Path], conversation: str, moment: Moment, options: Options
) -> Iterator[tuple[Workspace, list[NewProblem]]]:
    tops: dict[Path, tuple[Repo | None, list[Path]]] = {}
    for vault in vaults:
        repo = usable_repository(vault)
        top = repo.top if repo else top_outside_git(vault, options.vault is not None)
        tops.setdefault(top, (repo, []))[1].append(vault)
    for top, (repo, folders) in tops.items():
        # The files are listed under the lock too, or a slow call would set the record back.
        with locked(state_folder(Snapshot(top, top, repo, {}), create=True)) as records:
            tree = Tree(working_tree(top, repo), options)
            for workspace in tree.workspaces(folders):
                file = record_file(records, conversation, workspace.vault.prefix)
                yield workspace, _step(file, tree, workspace, moment)


def _step(file: Path, tree: Tree, workspace: Workspace, moment: Moment) -> list[NewProblem]:
    record = load(file)
    if record and moment == "start":  # it is resumed or compacted, and still responsible for what it broke
        os.utime(file)
        return []
    is_first = record is None
    renames: Mapping[str, str] = {}
    if record is None and moment in ("tool", "stop"):
        record, renames = _as_of_head(tree, workspace)
    problems = []
    if record is None:
        record = begin(workspace)
    else:
        conversation = Conversation(record, workspace, renames)
        problems = conversation.problems_to_tell(moment)
        if not is_first and not conversation.has_changed_record:
            os.utime(file)
            return problems
    save(file, record)
    if is_first:
        expire(file.parent)
    return problems


def _as_of_head(tree: Tree, workspace: Workspace) -> tuple[Record | None, Mapping[str, str]]:
    """Return the record that the last commit would have got, and the moves since."""
    from vault_lint.engine.comparison import Comparison
    from vault_lint.git.changes import working_changes

    repo = tree.snapshot.repo
    if repo is None or (head := repo.commit_id("HEAD")) is None:
        return None, {}
    comparison = Comparison(workspace, tree, working_changes(repo, tree.snapshot, head), [])
    return begin(comparison.before), comparison.renames
