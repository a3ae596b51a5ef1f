"""Find the vault, file and heading that a path on the command line names."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from unicodedata import normalize

from vault_lint.git.path_spelling import as_listed, spelled_like
from vault_lint.links.suggestions import preferred
from vault_lint.model.errors import VaultLintError
from vault_lint.model.hints import either
from vault_lint.model.note import kind_of
from vault_lint.model.paths import is_marked, is_within, nfc
from vault_lint.vault.names import names_of
from vault_lint.workspace.discovery import existing_folder, top_outside_git, usable_repository
from vault_lint.workspace.workspace import Options, Workspace, path_from, shown_path
from vault_lint.write.draft import Draft

Request = tuple[str, str]  # OLD and NEW as typed


def split_heading(typed: str) -> tuple[str, str] | None:
    """Return the note and the heading of `Note.md#Heading`, unless a file has exactly that name."""
    if os.path.lexists(typed):
        return None
    for place in (place for place, sign in enumerate(typed) if sign == "#"):
        for note in (typed[:place], typed[:place] + ".md"):
            if kind_of(note) == "note" and _exists(note):
                return note, typed[place + 1 :]
    return None


def absolute_path(typed: str) -> Path:
    """Resolve the folders but not the name, so that a symlink stays one and the case is kept."""
    path, here = Path(os.path.abspath(typed)), Path.cwd()
    for folder in (folder for folder in path.parents if here in folder.parents and folder.is_symlink()):
        # Through a symlink, the file would seem to be outside the vault that links to it.
        if not (is_marked(folder) or os.path.lexists(folder / ".git")):
            raise VaultLintError(f"{shown_path(folder)} is a symlink, and nothing is moved through one")
    return path.parent.resolve() / path.name


def options_for(options: Options, typed: Sequence[str]) -> Options:
    """Return options that open the whole of each vault that holds one of these files or headings."""
    starts = []
    paths = (absolute_path((split_heading(path) or (path,))[0]) for path in typed)
    for folder in dict.fromkeys(existing_folder(path.parent) for path in paths):
        # Outside git, a folder that is named would count as the vault itself.
        starts.append(folder if usable_repository(folder) else top_outside_git(folder / "any note", False))
    return options._replace(paths=() if options.vault or options.roots else tuple(dict.fromkeys(starts)))


def owning_vault(draft: Draft, path: Path) -> Workspace:
    """Return the innermost vault that holds the path."""
    workspaces = draft.workspaces.values()
    holders = [
        workspace for workspace in workspaces if workspace.root in spelled_like(workspace.root, path).parents
    ] or [
        workspace
        for workspace in workspaces
        if any(is_within(path_from(workspace.root, path), root) for root in workspace.vault.extra_roots)
    ]
    if not holders:
        # Messages give paths from the vault's folder, but a command takes them from the current one.
        inside = (workspace.root / shown_path(path) for workspace in workspaces)
        if not os.path.lexists(path) and (meant := next(filter(os.path.lexists, inside), None)):
            hint = f'did you mean "{shown_path(meant)}"?'
            raise VaultLintError(f"{shown_path(path)}: there is no such file or folder; {hint}")
        raise VaultLintError(f"{shown_path(path)} is not inside a vault; nothing was changed")
    return max(holders, key=lambda workspace: len(workspace.root.parts))


def listed_path(workspace: Workspace, path: Path) -> str:
    """Return the path as the vault lists it, whichever Unicode form was typed."""
    snapshot = workspace.vault.snapshot
    wanted, files = path_from(workspace.root, as_listed(snapshot, path)), snapshot.files
    if wanted.isascii() or wanted in files:
        return wanted
    depth = wanted.count("/") + 1
    starts = dict.fromkeys("/".join(file.split("/")[:depth]) for file in files)
    return (
        wanted if wanted in starts else next((start for start in starts if nfc(start) == nfc(wanted)), wanted)
    )


def find_in_vault(draft: Draft, typed: str) -> tuple[Workspace, str]:
    """Return the vault that holds a path from the command line, and the path within it."""
    workspace = owning_vault(draft, absolute_path(typed))
    return workspace, listed_path(workspace, absolute_path(typed))


def find_target(draft: Draft, typed: str) -> tuple[Workspace, str, str]:
    """Return the vault, the file and the fragment of a `PATH#heading` from the command line."""
    file, fragment = split_heading(typed) or (typed, "")
    if not os.path.lexists(file):
        file, _, fragment = file.partition("#")
    workspace, path = find_in_vault(draft, with_extension(file))
    if not workspace.vault.is_file(path):
        if (workspace.root / path).is_dir():
            raise VaultLintError(f"{file} is a folder; name a file in it")
        namesakes = preferred(workspace.vault, names_of(workspace.vault).candidates(path))
        others = [shown_path(workspace.root / other) for other in namesakes]
        hint = f"; did you mean {either(others)}?" if others else ""
        raise VaultLintError(f"{file}: there is no such file in the vault{hint}")
    return workspace, path, fragment.strip()


def with_extension(typed: str) -> str:
    """Add `.md` if the name was typed without it, as in a link."""
    is_taken = os.path.isfile(typed) if os.path.lexists(typed) else _exists(typed, os.path.lexists)
    return typed + ".md" if not is_taken and _exists(typed + ".md") else typed


def _exists(typed: str, test: Callable[[str], bool] = os.path.isfile) -> bool:
    """A name that a Mac wrote is in another Unicode form than a keyboard gives."""
    return any(map(test, (typed, nfc(typed), normalize("NFD", typed))))
