"""Find the repository and the vaults that a run is about."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import GitError, Repo, find_repo
from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.git.path_spelling import spelled_like, spellings_in
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import (
    MARKERS,
    folder_of,
    folders_holding,
    folders_to_search,
    folders_up,
    home_folder,
    is_hidden,
    is_in_package,
    is_marked,
    is_only_opened,
    is_within,
    join,
    name_of,
)
from vault_lint.profiles.detection import OKF_INDEX, OKF_VERSION_KEY

_NO_VAULTS = frozenset(("node_modules", ".trash", ".obsidian", ".stversions", ".venv"))


def absolute(path: Path) -> Path:
    """Resolve the folders that lead to a path, but keep a final symlink to a file as it is named."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def existing_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())


def repository_at(folder: Path) -> Repo | None:
    """The folder's repository; None outside git or in an ignored folder. Raises GitError."""
    repo = find_repo(folder)
    if repo is None or not (folder := spelled_like(repo.top, folder)).is_relative_to(repo.top):
        return None
    return None if folder != repo.top and repo.ignores([folder.relative_to(repo.top).as_posix()]) else repo


def usable_repository(folder: Path, notify: Callable[[str], None] = lambda notice: None) -> Repo | None:
    """Like `repository_at`, but if git fails, give a notice and return None."""
    try:
        return repository_at(folder)
    except GitError as error:
        notify(f"going on without git: {error}")
        return None


def require_repository(folder: Path, purpose: str) -> Repo:
    try:
        repo = repository_at(folder)
    except GitError as error:
        raise VaultLintError(f"{purpose} needs git, but {error}") from None
    if repo is None:
        raise VaultLintError(f"{purpose} needs a git repository, and {folder} is not tracked in one")
    return repo


def top_outside_git(start: Path, is_named_vault: bool) -> Path:
    """The folder to list: the nearest marked one, or the vault that it is part of; else the folder named."""
    folder = existing_folder(start)
    if is_named_vault and not is_only_opened(folder):
        return folder
    marked = bundle = None
    for candidate in folders_to_search(folder):
        if (marked is None or is_only_opened(marked)) and is_marked(candidate):
            marked = candidate
        if _declares_bundle(partial(read_file, str(candidate / OKF_INDEX))):
            bundle = candidate
        if os.path.lexists(candidate / CONFIG_NAME):
            return candidate  # its config may name or govern the marked folder
    here = Path.cwd().resolve()
    is_below_here = start != folder and folder.is_relative_to(here) and here != home_folder()
    return marked or bundle or (here if is_below_here else folder)


def _declares_bundle(read: Callable[[], bytes]) -> bool:
    try:
        if OKF_VERSION_KEY.encode() not in (data := read()):
            return False
    except OSError:
        return False
    from vault_lint.syntax.parse import parse

    return parse(data, "note").get(OKF_VERSION_KEY) is not None


def bundles_beside(snapshot: Snapshot, marked: set[str]) -> set[str]:
    """The OKF bundles that no vault would cover, since only other folders are marked."""
    if not marked or "" in marked:
        return set()
    vaults = tuple(folder + "/" for folder in marked)

    def notes(paths: Iterable[str]) -> list[str]:
        return [path for path in paths if not path.startswith(vaults) and path.endswith(".md")]

    indexes = notes(snapshot.files.containing(OKF_INDEX))
    indexed = {
        folder_of(path) for path in indexes if name_of(path) == OKF_INDEX and path not in snapshot.target_only
    }
    if not indexed:
        return set()
    # A site can have thousands of indexes. Few are both outermost and above other notes.
    filled = folders_holding(path for path in notes(snapshot.files) if name_of(path) != OKF_INDEX)
    return {
        folder
        for folder in indexed & {"", *filled}
        if indexed.isdisjoint(folders_up(folder_of(folder))) and not is_hidden(folder)
        if not is_in_package(folder + "/")
        and _declares_bundle(partial(snapshot.read, join(folder, OKF_INDEX)))
    }


def marked_folders(snapshot: Snapshot, untracked: Iterable[str] = ()) -> set[str]:
    """Every folder in the snapshot that holds a marker."""
    dotted = [path for path in snapshot.files.unusual if path[0] == "." or "/." in path]
    folders = set()
    for path in (*dotted, *snapshot.deferred, *snapshot.empty_folders, *untracked):
        parts = path.rstrip("/").split("/")
        depth = next((index for index, part in enumerate(parts) if part.startswith(".")), None)
        if depth is not None and parts[depth] in MARKERS and "node_modules" not in parts[:depth]:
            folders.add("/".join(parts[:depth]))
        # Only our own config makes a vault inside a dot-folder, such as .claude/memory.
        elif parts[-1] == CONFIG_NAME and path not in snapshot.target_only and _NO_VAULTS.isdisjoint(parts):
            folders.add(folder_of(path))
    return set(map(spellings_in(snapshot).of_folder, folders))  # an untracked marker has the disk's spelling


def choose_marked(marked: set[str], path: str) -> set[str]:
    """The nearest marked folder at or above the path, else those below it, else the top."""
    folder = path
    while folder and folder not in marked:
        folder = folder_of(folder)
    if folder in marked:
        return {folder}
    return {other for other in marked if is_within(other, path)} or {""}
