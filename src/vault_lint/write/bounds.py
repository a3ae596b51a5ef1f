"""Where a plan may write, and the moves, creations and deletions that are always refused."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence

from vault_lint.model.errors import MAX_FILE_BYTES
from vault_lint.model.paths import (
    fold,
    folder_of,
    folders_holding,
    folders_up,
    is_hidden,
    is_in_package,
    is_within,
    join,
    name_of,
)
from vault_lint.model.plan import Create, Delete, Move, moved_path
from vault_lint.model.text import encode
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Draft, from_top
from vault_lint.write.verify import Objection


def why_outside(vault: Vault, path: str, *, to_edit: bool = False) -> str:
    """Return why the path cannot be written, or "". Obsidian's settings may be edited, but no more."""
    if to_edit and path in vault.readers.outer_configs and path in vault.settings_files:
        return ""
    root = next((root for root in vault.extra_roots if is_within(path, root)), "")
    inner = path[len(root) :].lstrip("/") if root else path
    if path != join("", path) or inner.partition("/")[0] in ("", "..") or os.path.isabs(inner):
        return "is outside the vault"
    if is_hidden(inner) and not (to_edit and path in vault.settings_files):
        return "starts with a dot or is in a dot-folder, so it is outside the vault"
    if nested := next((folder for folder in vault.nested if is_within(path, folder)), None):
        return f"belongs to another vault, {nested}"
    if "node_modules" in inner.split("/") or vault.snapshot.target_only.get(path) == "foreign":
        return "belongs to a submodule or a package"
    for place in folders_up(inner):
        place = join(root, place)
        if os.path.islink(vault.root / place):
            return "is a symlink" if place == path else f"is behind the symlink {place}"
        is_unlisted = vault.snapshot.deferred.get(place, "ignored") != "ignored"
        if os.path.lexists(vault.root / place / ".git") or is_unlisted:
            return f"belongs to another repository, {place}"
    return ""


def refused_moves(draft: Draft, workspace: Workspace, moves: Sequence[Move]) -> Iterator[Objection]:
    vault = workspace.vault
    files, steps = vault.snapshot.files, dict(moves)
    folders = folders_holding(files)
    # Compared as macOS and Windows would, where names that differ in case are the same file.
    staying = {fold(path): path for path in files if moved_path(path, steps) == path}
    vacated = {move.old for move in draft.moves}
    created = {place for change in draft.changes if change.is_created for place in folders_up(change.new)}
    sources = Counter(move.old for move in moves)
    for old, new in moves:
        if why := why_outside(vault, old):
            reason = f"it {why}"
        elif old not in files and old not in folders:
            reason = _why_absent(workspace, old)
        elif why := why_outside(vault, new):
            reason = f"{new} {why}"
        elif any(is_within(folder, old) for folder in (*vault.nested, *vault.extra_roots)):
            reason = "it contains another vault"
        elif from_top(workspace, old) in created:
            reason = "this command creates it, or a file in it"
        elif is_within(new, old):
            reason = "it is there already" if old == new else "it cannot go inside itself"
        elif sources[old] > 1 or any(
            place in steps for place in (*folders_up(folder_of(old)), *folders_up(folder_of(new)))
        ):
            reason = "this command already moves it, a folder above it, or its new folder"
        elif new in files or new in folders or _is_taken(workspace, old, new) or fold(new) in staying:
            reason = f"{staying.get(fold(new), new)} exists, and nothing is ever overwritten"
        elif vacated.intersection(folders_up(from_top(workspace, new))):
            reason = f"this command has already moved another file away from {new}"
        elif blocker := next((place for place in folders_up(new) if fold(place) in staying), None):
            reason = f"{blocker} is a file, or will be one after the move"
        elif twin := _folder_in_other_case(workspace, new, folders):
            reason = f"the folder {twin} exists, and differs only in case; use that spelling"
        else:
            reason = _why_folder_cannot_move(vault, old, new, staying) if old in folders else ""
        refusals = (reader.refuses_move(vault, old, new) for reader in vault.readers.others)
        if reason := reason or next(filter(None, refusals), ""):
            yield Objection(old, reason)
        staying[fold(new)] = new


def refused_creates(draft: Draft, workspace: Workspace, creates: Sequence[Create]) -> Iterator[Objection]:
    files = workspace.vault.snapshot.files
    taken, folders = {fold(path): path for path in files}, folders_holding(files)
    taken_by_folders = set(map(fold, folders))
    vacated = {fold(move.old) for move in draft.moves} | {fold(file.old) for file in draft.files.values()}
    for path, text in creates:
        if why := why_outside(workspace.vault, path):
            reason = f"it {why}"
        elif fold(path) in taken or fold(path) in taken_by_folders or os.path.lexists(workspace.root / path):
            reason = f"{taken.get(fold(path), path)} exists, and nothing is ever overwritten"
        elif blocker := next((place for place in folders_up(path) if fold(place) in taken), None):
            reason = f"{blocker} is a file"
        elif vacated.intersection(folders_up(fold(from_top(workspace, path)))):
            reason = "this command moves or deletes a file or folder with that name"
        elif twin := _folder_in_other_case(workspace, path, folders):
            reason = f"the folder {twin} exists, and differs only in case; use that spelling"
        else:
            reason = "it would be too large to read" if len(encode(text)) > MAX_FILE_BYTES else ""
        if reason:
            yield Objection(path, reason)
        taken[fold(path)] = path
        taken_by_folders.update(folders_up(fold(folder_of(path))))


def refused_deletes(draft: Draft, workspace: Workspace, deletes: Sequence[Delete]) -> Iterator[Objection]:
    for (path,) in deletes:
        change = draft.files.get(from_top(workspace, path))
        if why := why_outside(workspace.vault, path):
            yield Objection(path, f"it {why}")
        elif path not in workspace.vault.snapshot.files:
            is_folder = (workspace.root / path).is_dir()
            yield Objection(path, "it is a folder" if is_folder else _why_absent(workspace, path))
        elif change and change.old != change.new:
            yield Objection(path, "this command moves it")


def _why_absent(workspace: Workspace, old: str) -> str:
    """Return why nothing is at the path, with a hint if it is a note's name as a link would give it."""
    if (workspace.root / old).is_dir():
        return "it contains no files"
    match = names_of(workspace.vault).resolve(name_of(old), old)
    if match is None or workspace.vault.is_outside(match.path):
        return "there is no such file or folder"
    return f'there is no such file or folder; did you mean "{shown_path(workspace.root / match.path)}"?'


def _is_taken(workspace: Workspace, old: str, new: str) -> bool:
    there = workspace.root / new
    if not os.path.lexists(there):
        return False
    return not (fold(old) == fold(new) and there.exists() and there.samefile(workspace.root / old))


def _folder_in_other_case(workspace: Workspace, new: str, folders: set[str]) -> str | None:
    """Return a folder that `new` would land in by ignoring case, which would break links on GitHub."""
    for folder in folders_up(folder_of(new)):
        if folder not in folders and (workspace.root / folder).is_dir():
            return next((other for other in folders if fold(other) == fold(folder)), None)
    return None


def _why_folder_cannot_move(vault: Vault, old: str, new: str, staying: dict[str, str]) -> str:
    """Return what prevents moving the folder whole, or ""."""
    snapshot, inside = vault.snapshot, old + "/"
    for path in (path for path in (*snapshot.files, *snapshot.deferred) if path.startswith(inside)):
        why = snapshot.target_only.get(path) or snapshot.deferred.get(path)
        if why == "linked":
            return f"{path} is a symlink or behind one, and might not work in the new place"
        if why == "foreign" and not is_in_package(path + "/"):
            return f"{path} belongs to a submodule"
        if twin := staying.get(fold(new + path[len(old) :])):
            return f"{twin} exists, and nothing is ever overwritten"
    return ""
