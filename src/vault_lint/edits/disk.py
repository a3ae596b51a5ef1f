"""Durable steps on single files."""

import os
import shutil
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_WINDOWS_RETRIES = 10


def write_new(file: Path, data: bytes, like: Path | None = None) -> None:
    """Create a file that survives a power cut, with the owner, mode and attributes of `like`."""
    with open(file, "xb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
        output.write(data)
        output.flush()
        if like:
            if sys.platform != "win32":
                with suppress(PermissionError):
                    status = like.stat()
                    os.chown(file, status.st_uid, status.st_gid)
            with suppress(PermissionError):  # some file systems have no modes
                shutil.copystat(like, file)
                os.utime(file)
        os.fsync(output.fileno())


def replace(scratch: Path, file: Path) -> None:
    # On Windows, an indexer or a sync client that has the file open lets go of it soon.
    for _ in range(_WINDOWS_RETRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            return os.replace(scratch, file)
        time.sleep(0.1)
    return os.replace(scratch, file)


def rename(old: Path, new: Path) -> None:
    if os.path.lexists(new):
        raise FileExistsError(17, "File exists", str(new))
    os.rename(old, new)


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
    """The first symlink on the way from `top` to a path, the path itself included."""
    place = top
    for part in path.split("/"):
        place = place / part
        if place.is_symlink():
            return place
    return None
