"""Paths on the command line that exist and select nothing, so that a check would skip them silently."""

import os
from collections.abc import Iterator

from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folders_holding, is_hidden, is_within
from vault_lint.vault.vault import Vault


def _skipped_by_obsidian(vault: Vault, path: str) -> str:
    """Return which of Obsidian's settings excludes the path, or "". A folder's path ends with a slash."""
    if fold(path) in vault.obsidian.template_folders:
        return "is Obsidian's template folder"
    if fold(path) in vault.obsidian.template_files:
        return "is a template in Obsidian's settings"
    if vault.obsidian.is_template(path):
        return "is in Obsidian's template folder"
    return 'matches "Excluded files" in Obsidian\'s settings' if vault.obsidian.is_ignored(path) else ""


def empty_selections(workspace: Workspace) -> Iterator[str]:
    """A notice for each."""
    vault, root = workspace.vault, workspace.root
    folders: set[str] | None = None
    for path in filter(None, workspace.scope):
        if any(is_within(path, nested) or is_within(nested, path) for nested in vault.nested):
            continue  # the other vault checks it
        if path in vault.snapshot.files:
            if (is_hidden(path) and path not in vault.settings_files) or not vault.is_checked(path):
                cause = _skipped_by_obsidian(vault, path) or "is excluded, git-ignored or hidden"
                yield f"{shown_path(root / path)} {cause}: not checked"
        elif os.path.isdir(root / path):
            if folders is None:
                folders = folders_holding(filter(vault.is_checked, filter(kind_of, vault.files)))
            if path not in folders:
                cause = _skipped_by_obsidian(vault, path + "/")
                why = f"{cause}: not checked" if cause else "holds no note that is checked"
                yield f"{shown_path(root / path)} {why}"
        elif os.path.lexists(root / path):
            yield f"{shown_path(root / path)} is not among the files that this run sees: not checked"
