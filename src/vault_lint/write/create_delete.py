"""Add created and deleted files to a stage, once they are verified."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path

from vault_lint.engine.workspace import Workspace
from vault_lint.model.plan import Create, Delete
from vault_lint.write import verify
from vault_lint.write.bounds import refused_creates, refused_deletes
from vault_lint.write.messages import refuse_if
from vault_lint.write.stage import Stage
from vault_lint.write.verify import Intent, Objection

# By each vault's root, the file and offset of the references that may lose their target.
MayBreak = Mapping[Path, Collection[tuple[str, int]]]


def with_creates(stage: Stage, workspace: Workspace, creates: Sequence[Create]) -> Stage:
    """Return the new stage. Raises VaultLintError if a name is taken, or would capture other links."""
    workspace, creates = stage.workspaces[workspace.root], list(dict.fromkeys(creates))
    _refuse("create", workspace, refused_creates(stage, workspace, creates))
    return _verified("create", stage, stage.created(workspace, creates), {})


def refuse_deletes(stage: Stage, workspace: Workspace, deletes: Sequence[Delete]) -> None:
    """Raise VaultLintError if a file is absent or outside the vault."""
    _refuse("delete", workspace, refused_deletes(stage, workspace, list(dict.fromkeys(deletes))))


def with_deletes(stage: Stage, deletes: Mapping[Path, Sequence[Delete]], may_break: MayBreak) -> Stage:
    """Return the new stage. Raises VaultLintError if a file cannot be deleted, or is still linked to."""
    after = stage
    for root, group in deletes.items():
        refuse_deletes(after, after.workspaces[root], group)
        after = after.deleted(after.workspaces[root], group)
    return _verified("delete", stage, after, may_break)


def _verified(verb: str, before: Stage, after: Stage, may_break: MayBreak) -> Stage:
    for root, workspace in before.workspaces.items():
        intent = Intent(retargets=may_break.get(root, ()))
        _refuse(
            verb,
            workspace,
            verify.unintended_changes(workspace.checker, after.workspaces[root].checker, intent),
        )
    return after


def _refuse(verb: str, workspace: Workspace, objections: Iterable[Objection]) -> None:
    refuse_if((one.describe(workspace) for one in objections), f"cannot {verb} the files")
