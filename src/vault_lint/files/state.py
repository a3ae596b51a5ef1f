"""Where vault-lint keeps its own files: the git directory if it can, or else a folder that ignores itself."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vault_lint.files.repo import GitError, Repo, find_repo
from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.files.walk import STATE_FOLDER
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join

UNFINISHED_JOURNAL = "unfinished-write.json"
LOCK = "write.lock"
INTERRUPTED = "a write was interrupted, so some files may be half done; `vault-lint undo` restores them"


def state_folders(snapshot: Snapshot) -> list[Path]:
    """Where our own files may be. The one that this run writes comes first."""
    repo, beside = snapshot.repo, snapshot.top / STATE_FOLDER
    if repo is None:
        return [beside]
    inside = repo.git_dir / "vault-lint"
    return [beside, inside] if repo.is_read_only else [inside, beside]


def _is_tracked(snapshot: Snapshot, folder: Path) -> bool:
    """Whether git tracks a file in the folder, which may then be a stranger's, and is not private."""
    repo = snapshot.repo
    is_there = folder.name == STATE_FOLDER and os.path.lexists(folder)
    return bool(repo and is_there and repo.ask("ls-files", "--", STATE_FOLDER))


def state_folder(snapshot: Snapshot, *, create: bool) -> Path:
    """The folder for our own files, open to its owner only.

    Raises OSError if it cannot be made, is a symlink, or is tracked.
    """
    folder = state_folders(snapshot)[0]
    if folder.is_symlink():
        raise OSError(f"{folder} is a symlink")
    if _is_tracked(snapshot, folder):
        raise OSError(f"git tracks files in {folder}; remove them with `git rm -r --cached`")
    if create:
        folder.mkdir(0o700, exist_ok=True)
        if not os.path.lexists(folder / ".gitignore"):
            (folder / ".gitignore").write_bytes(b"*\n")
    with suppress(OSError):  # it is absent, or another user's
        if os.name != "nt" and folder.stat().st_mode & 0o077:
            folder.chmod(0o700)
            # An earlier release made it, and stored encrypted notes' text too. FAT keeps no mode at all.
            if (folder.parent / "git-crypt").is_dir() and not folder.stat().st_mode & 0o077:
                import shutil

                for name in ("cache", "conversations"):
                    shutil.rmtree(folder / name, ignore_errors=True)
    return folder


def encrypted_files(snapshot: Snapshot, paths: Iterable[str]) -> set[str]:
    """The paths that git stores through a filter other than LFS. Their text must not be stored elsewhere."""
    repo = snapshot.repo
    with suppress(GitError):  # a run on a git-ignored path reads the vault around it without git
        repo = repo or find_repo(snapshot.top)
    if repo is None or not snapshot.root.is_relative_to(repo.top) or not _has_filters(snapshot, repo):
        return set()
    prefix = snapshot.root.relative_to(repo.top).as_posix()
    from_top = {join(prefix, path): path for path in paths}
    filters = repo.filters(path for path in from_top if not path.startswith("../"))
    return {from_top[path] for path, name in filters.items() if name != "lfs"}


def _has_filters(snapshot: Snapshot, repo: Repo) -> bool:
    """A quick test, since asking git about every path would slow down each commit."""
    is_worktree = (repo.git_dir / "commondir").exists()
    files = {(repo.git_dir.parents[1] if is_worktree else repo.git_dir) / "info" / "attributes"}
    files.update(snapshot.root / path for path in snapshot.files.unusual if path.endswith(".gitattributes"))
    above = (folder for folder in (snapshot.root, *snapshot.root.parents) if folder.is_relative_to(repo.top))
    for file in files.union(folder / ".gitattributes" for folder in above):
        with suppress(OSError):
            if re.search(rb"filter=(?!lfs\b)", read_file(str(file))):
                return True
    return False


def journal_folders(snapshot: Snapshot) -> list[Path]:
    """The existing folders of journals, their lock and the trash: ours, and those of a sandbox."""
    folders = filter(os.path.lexists, state_folders(snapshot))
    return [folder for folder in folders if not _is_tracked(snapshot, folder)]


def is_interrupted(snapshot: Snapshot) -> bool:
    """Whether a journal is unfinished and no process holds the lock. A "no" starts no process."""
    return any(
        _is_abandoned(folder) and not _is_tracked(snapshot, folder) for folder in state_folders(snapshot)
    )


def _is_abandoned(folder: Path) -> bool:
    if not os.path.lexists(folder / UNFINISHED_JOURNAL):
        return False
    if folder.is_symlink() or (folder / LOCK).is_symlink():
        return True
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / LOCK, timeout=0):
            return os.path.lexists(folder / UNFINISHED_JOURNAL)
    except Timeout:
        return False
    except OSError:
        return True


def refuse_if_interrupted(snapshot: Snapshot) -> None:
    if is_interrupted(snapshot):
        raise VaultLintError(
            "nothing is written until `vault-lint undo` has rolled back the interrupted write"
        )
