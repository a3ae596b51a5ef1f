"""Whether a write was cut short. Every run asks, so a "no" costs one look at the disk."""

import os
from pathlib import Path

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder, state_path
from vault_lint.model.errors import VaultLintError

UNFINISHED_JOURNAL = "unfinished-write.json"
LOCK = "write.lock"
INTERRUPTED = "a write was interrupted, so some files may be half done; `vault-lint undo` restores them"


def journal_folder(snapshot: Snapshot, *, create: bool = False) -> Path:
    """The folder of the journals, their lock and the trash."""
    return state_folder(snapshot, create=True) if create else state_path(snapshot)


def is_interrupted(snapshot: Snapshot) -> bool:
    """Whether a journal is unfinished and no process holds the lock."""
    folder = journal_folder(snapshot)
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
