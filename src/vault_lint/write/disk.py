"""Durable steps on single files. Every file of the user's that vault-lint replaces goes through here."""

import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from vault_lint.write import attributes

PRIVATE = 0o600
RETRY_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)  # in seconds
_WINDOWS_IN_USE = (5, 32, 33)  # access denied, sharing violation, lock violation


def is_in_use(error: BaseException) -> bool:
    """Return whether Windows may have refused because another program has the file open."""
    return getattr(error, "winerror", None) in _WINDOWS_IN_USE


def retry(step: Callable[[], object], should_retry: Callable[[Exception], bool] = is_in_use) -> None:
    """Run the step, and retry for a while. A virus scanner or sync client soon releases an open file."""
    for pause in RETRY_PAUSES:
        try:
            step()
        except Exception as error:
            if not should_retry(error):
                raise
            time.sleep(pause)
        else:
            return
    step()


def write_new(file: Path, data: bytes, like: Path | None = None, mode: int = 0o666) -> None:
    """Create a file that survives a power cut, with the metadata of `like`, or else `mode` less the umask."""
    is_started = like is not None and attributes.start_like(like, file)
    mode = PRIVATE if like else mode
    with open(file, "r+b" if is_started else "xb", opener=lambda path, how: os.open(path, how, mode)) as out:
        out.write(data)
        out.truncate()
        if like:
            attributes.copy(like, file)
        os.fsync(out.fileno())


def _scratch_beside(file: Path) -> Path:
    return file.with_name(f".vault-lint-{os.urandom(4).hex()}.tmp")


def write_file(file: Path, data: bytes, old: bytes | None = None, scratch: Path | None = None) -> None:
    """Create or replace a file in one step. A symlink is replaced, not followed.

    Raises OSError, also if `old` is given and the file no longer holds it.
    """
    scratch = scratch or _scratch_beside(file)
    try:
        write_new(scratch, data, like=file if file.is_file() and not file.is_symlink() else None)
        replace(scratch, file, old)
    finally:
        remove(scratch)
    sync_folders([file.parent])


def create_file(file: Path, data: bytes, scratch: Path | None = None) -> None:
    """Create a file in one step. Raises OSError, also if the name is taken."""
    scratch = scratch or _scratch_beside(file)
    try:
        write_new(scratch, data)
        rename(scratch, file)
    finally:
        remove(scratch)


def _check_holds(file: Path, old: bytes | None) -> None:
    if old is not None and file.read_bytes() != old:
        raise OSError(errno.EBUSY, "another program has just changed it", str(file))


def replace(scratch: Path, file: Path, old: bytes | None = None) -> None:
    """Replace `file` if it still holds `old`. That is checked at each attempt, as it may be saved."""

    def attempt() -> None:
        _check_holds(file, old)
        os.replace(scratch, file)

    retry(attempt)


def rename(old: Path, new: Path) -> None:
    if os.path.lexists(new):
        raise FileExistsError(errno.EEXIST, "File exists", str(new))
    retry(lambda: os.rename(old, new))


def remove(file: Path, old: bytes | None = None) -> None:
    """Delete a file if it is there. `old` is as for `replace`."""

    def attempt() -> None:
        _check_holds(file, old)
        os.unlink(file)

    if os.path.lexists(file):
        if sys.platform == "win32":  # which deletes no read-only file
            file.chmod(stat.S_IWRITE)
        retry(attempt)


def sync_folders(folders: Iterable[Path]) -> None:
    """Make new names durable, where the system can. On macOS, this also empties the drive's own cache."""
    for folder in set(folders):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
                if sys.platform == "darwin":
                    import fcntl

                    fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            finally:
                os.close(descriptor)


def first_symlink(top: Path, path: str) -> Path | None:
    """Return the first symlink on the way from `top` to a path, the path itself included."""
    place = top
    for part in path.split("/"):
        place = place / part
        if place.is_symlink():
            return place
    return None
