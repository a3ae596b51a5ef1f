"""Where vault-lint keeps its own files: the git directory, or else a folder that ignores itself."""

import os
from pathlib import Path

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.walk import STATE_FOLDER


def state_path(snapshot: Snapshot) -> Path:
    return snapshot.repo.git_dir / "vault-lint" if snapshot.repo else snapshot.top / STATE_FOLDER


def state_folder(snapshot: Snapshot, *, create: bool) -> Path:
    """The folder for our own files. Raises OSError if it cannot be made, or is a symlink."""
    folder = state_path(snapshot)
    if folder.is_symlink():
        raise OSError(f"{folder} is a symlink")
    if create:
        folder.mkdir(exist_ok=True)
        if not os.path.lexists(folder / ".gitignore"):
            (folder / ".gitignore").write_bytes(b"*\n")
    return folder
