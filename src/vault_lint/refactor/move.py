"""`mv`: turn the OLD and NEW of a command line into moves."""

import os
from collections.abc import Sequence
from pathlib import Path

from vault_lint.engine.workspace import Workspace, path_from
from vault_lint.git.path_spelling import as_git_will_list, as_listed
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import fold, join, name_of, without_md
from vault_lint.model.plan import Move, Plan
from vault_lint.refactor.arguments import (
    Request,
    absolute_path,
    listed_path,
    owning_vault,
    split_heading,
    with_extension,
)
from vault_lint.refactor.headings import add_heading_request
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.write.draft import Draft
from vault_lint.write.exposure import check_exposures
from vault_lint.write.stage import from_top


def into_folder(olds: Sequence[str], new: str) -> list[Request]:
    if len(olds) > 1 and not os.path.isdir(new) and not new.endswith(("/", os.sep)):
        raise VaultLintError(f'several files can only go into a folder; write "{new}/"')
    return [(old if os.path.lexists(old) else with_extension(old), new) for old in olds]


def add_requests(draft: Draft, requests: Sequence[Request], *, force: bool = False) -> None:
    """Add the moves to the draft, or raise VaultLintError. Each OLD names a file as it is on disk.

    `force` allows moves that change which files are ignored, published or filtered.
    """
    moves: dict[Path, list[Move]] = {}
    headings: dict[Path, list[str]] = {}
    earlier = draft.stage.workspaces
    for old, new in requests:
        if heading := split_heading(old):
            add_heading_request(draft, *heading, new)
            note, fragment = heading
            names = dict.fromkeys((without_md(Path(note).name), Path(note).name))
            root = owning_vault(draft, absolute_path(note)).root
            headings.setdefault(root, []).extend(f"{name}#{fragment}" for name in names)
        else:
            workspace = owning_vault(draft, absolute_path(old))
            moves.setdefault(workspace.root, []).append(_move(workspace, old, new))
    for root, group in moves.items():
        workspace, start = draft.original[root], draft.stage
        draft.add(workspace, Plan(moves=tuple(dict.fromkeys(group))))
        draft.exposed += check_exposures(
            start, draft.stage, {from_top(workspace, old) for old, _ in group}, force
        )
    for root, before in earlier.items():
        olds = [move.old for move in moves.get(root, ())]
        notify_of_leftovers(before, draft.stage.workspaces[root], olds, headings.get(root, ()))


def _move(workspace: Workspace, typed_old: str, typed_new: str) -> Move:
    source, destination = absolute_path(typed_old), absolute_path(typed_new)
    snapshot, old = workspace.vault.snapshot, listed_path(workspace, source)
    named = as_listed(snapshot, destination.parent) / destination.name
    new = as_git_will_list(snapshot.repo, path_from(workspace.root, named))
    is_case_change = fold(old) == fold(new) and old != new
    if typed_new.endswith(("/", os.sep)) or (destination.is_dir() and not is_case_change and old != new):
        if destination.is_dir():
            new = path_from(workspace.root, as_listed(snapshot, destination))
        return Move(old, join(new, name_of(old)))
    if source.is_file() and source.suffix and "." not in destination.name:
        raise VaultLintError(
            f'"{typed_new}" has no extension; add "{source.suffix}", or "/" if it is a folder'
        )
    return Move(old, new)


def title_of(requests: Sequence[Request]) -> str:
    old, new = requests[0]
    others = f", and {len(requests) - 1} more" if len(requests) > 1 else ""
    return f"{'Rename' if split_heading(old) else 'Move'} {old} to {new}{others}"
