"""Durable steps on single files. Every file of the user's that vault-lint replaces goes through here."""

import errno
import filecmp
import os
import shutil
import signal
import stat
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.snapshot import read_file

PRIVATE = 0o600
RETRY_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.6)  # in seconds
_WINDOWS_IN_USE = (5, 32, 33)  # access denied, sharing violation, lock violation
_NO_REPLACE, _EXCHANGE = (4, 2) if sys.platform == "darwin" else (1, 2)  # flags of renamex_np and renameat2
_CURRENT_FOLDER = -100  # AT_FDCWD

# A replaced file keeps its metadata: Obsidian sorts by creation time, and Finder keeps tags in attributes.
if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _TICKS_BEFORE_1970 = 116_444_736_000_000_000  # Windows counts 100 ns steps from 1601
    _ACCESS_LIST = 4  # DACL_SECURITY_INFORMATION

    def creation_time(status: os.stat_result) -> int | None:
        """Return the creation time in nanoseconds, or None if the system has none."""
        return int(getattr(status, "st_birthtime_ns", None) or status.st_ctime_ns)

    def set_creation_time(file: Path, nanoseconds: int) -> None:
        ticks = nanoseconds // 100 + _TICKS_BEFORE_1970
        time = wintypes.FILETIME(ticks & 0xFFFFFFFF, ticks >> 32)
        with open(file, "r+b") as opened:
            handle = wintypes.HANDLE(msvcrt.get_osfhandle(opened.fileno()))
            ctypes.windll.kernel32.SetFileTime(handle, ctypes.byref(time), None, None)

    def _start_like(source: Path, file: Path) -> bool:
        """Create `file` as a copy, which has the source's attributes and named streams. False if that failed.

        ReplaceFile would keep these too, but a failure halfway leaves no file under the old name.
        """
        return bool(ctypes.windll.kernel32.CopyFileW(str(source), str(file), True))

    def _copy_access(source: Path, file: Path) -> None:
        read, size = ctypes.windll.advapi32.GetFileSecurityW, wintypes.DWORD()
        read(str(source), _ACCESS_LIST, None, 0, ctypes.byref(size))
        descriptor = ctypes.create_string_buffer(size.value)
        if read(str(source), _ACCESS_LIST, descriptor, size, ctypes.byref(size)):
            ctypes.windll.advapi32.SetFileSecurityW(str(file), _ACCESS_LIST, descriptor)

else:
    _COPYFILE_ACL, _COPYFILE_XATTR = 1, 4

    def creation_time(status: os.stat_result) -> int | None:
        """Return the creation time in nanoseconds, or None if the system has none."""
        seconds: float = getattr(status, "st_birthtime", 0)
        return round(seconds * 1e6) * 1000 if seconds > 0 else None

    def set_creation_time(file: Path, nanoseconds: int) -> None:
        """Set it through the modification time: macOS and the BSDs never keep a later creation time."""
        os.utime(file, ns=(nanoseconds, nanoseconds))

    def _start_like(source: Path, file: Path) -> bool:
        return False

    def _copy_access(source: Path, file: Path) -> None:
        if sys.platform == "darwin":  # where shutil copies neither access lists nor extended attributes
            import ctypes

            flags = _COPYFILE_ACL | _COPYFILE_XATTR
            ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(file), None, flags)
        status = source.stat()
        os.chown(file, status.st_uid, status.st_gid)


def _copy_attributes(source: Path, file: Path) -> None:
    """Copy the owner, permissions, attributes and creation time. What the file system refuses is skipped."""
    with suppress(OSError):
        _copy_access(source, file)
    with suppress(OSError):
        if created := creation_time(source.stat()):
            set_creation_time(file, created)
    with suppress(PermissionError):
        shutil.copystat(source, file)
    with suppress(PermissionError):
        os.utime(file)


class ChangedError(OSError):
    def __init__(self, file: Path) -> None:
        super().__init__(errno.EBUSY, "another program has just changed it, or is writing to it", str(file))


class Stamp(NamedTuple):
    """What any save changes, and a rename does not."""

    inode: int
    size: int
    modified: int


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
    is_started = like is not None and _start_like(like, file)
    mode = PRIVATE if like else mode
    out = open(file, "r+b" if is_started else "xb", opener=lambda path, how: os.open(path, how, mode))  # noqa: SIM115
    try:
        with out:
            out.write(data)
            out.truncate()
            if like:
                _copy_attributes(like, file)
            os.fsync(out.fileno())
    except OSError:
        remove(file)
        raise


def _scratch_beside(file: Path) -> Path:
    return file.with_name(f".vault-lint-{os.urandom(4).hex()}.tmp")


def write_file(file: Path, data: bytes, old: bytes | None = None) -> None:
    """Create or replace a file in one step. A symlink is replaced, not followed.

    Raises OSError, also if `old` is given and the file no longer holds it.
    """
    scratch = _scratch_beside(file)
    write_new(scratch, data, like=file if file.is_file() and not file.is_symlink() else None)
    try:
        if old is None:
            replace(scratch, file)
        else:
            with Displaced() as displaced:
                displaced.replace(file, scratch, old, data)
                displaced.release()
    finally:
        if holds(scratch, data):  # anything else is another program's save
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


def contents(file: Path) -> bytes | None:
    """Return the bytes of a regular file, or None for anything else."""
    return read_file(str(file)) if file.is_file() and not file.is_symlink() else None


def holds(file: Path, data: bytes) -> bool:
    return contents(file) == data


def have_same_bytes(file: Path, other: Path) -> bool:
    """Compare two files of any size."""
    filecmp.clear_cache()
    return filecmp.cmp(file, other, shallow=False)


def is_same_file(file: Path, other: Path) -> bool:
    return os.path.samestat(file.lstat(), other.lstat())


def stamp(file: Path) -> Stamp:
    status = file.lstat()
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns)


def replace(scratch: Path, file: Path) -> None:
    retry(lambda: os.replace(scratch, file))


@cache
def _libc() -> Any:
    import ctypes

    return None if sys.platform == "win32" else ctypes.CDLL(None)


def _rename_with(flag: int, old: Path, new: Path) -> bool:
    """Return whether the rename was made. Windows and some file systems have no such call."""
    source, target = os.fsencode(old), os.fsencode(new)
    if hasattr(_libc(), "renameat2"):
        return not _libc().renameat2(_CURRENT_FOLDER, source, _CURRENT_FOLDER, target, flag)
    return hasattr(_libc(), "renamex_np") and not _libc().renamex_np(source, target, flag)


def rename(old: Path, new: Path) -> None:
    """Rename without overwriting."""
    if not _rename_with(_NO_REPLACE, old, new):
        if os.path.lexists(new):
            raise FileExistsError(errno.EEXIST, "File exists", str(new))
        retry(lambda: os.rename(old, new))


def aside(scratch: Path) -> Path:
    """Return the second name that goes with a scratch file's. A displaced file waits there."""
    return scratch.with_suffix(".tmp" if scratch.suffix == ".old" else ".old")


def _take_name(scratch: Path, file: Path) -> None:
    """Rename, through a hard link if possible: that cannot overwrite a file which appears just then."""
    if sys.platform != "win32":  # where no rename can
        with suppress(OSError):
            os.link(scratch, file)
            scratch.unlink()
            return
    rename(scratch, file)


def _swap(scratch: Path, file: Path) -> Path:
    """Put `scratch` in the file's place, and return where the file is now. No editor's save is destroyed."""
    if _rename_with(_EXCHANGE, scratch, file):
        return scratch
    rename(file, aside(scratch))
    try:
        _take_name(scratch, file)
    except FileExistsError:
        raise ChangedError(file) from None
    except OSError:
        rename(aside(scratch), file)
        raise
    return aside(scratch)


def move(old: Path, new: Path, scratch: Path | None = None) -> None:
    """Rename a file. To another file system it is copied, through `scratch`, which must be beside `new`."""
    try:
        rename(old, new)
        return
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    before, scratch = stamp(old), scratch or _scratch_beside(new)
    try:
        with open(old, "rb") as source, open(scratch, "xb") as copy:
            _copy_attributes(old, scratch)  # before it holds anything private
            shutil.copyfileobj(source, copy)
            copy.flush()
            os.fsync(copy.fileno())
        set_modified(scratch, before.modified)
        if stamp(old) != before:
            raise OSError(errno.EBUSY, "it changed while it was being copied", str(old))
        rename(scratch, new)
    finally:
        remove(scratch)
    sync_folders([new.parent])
    remove(old)


def set_modified(file: Path, nanoseconds: int) -> None:
    with suppress(OSError, OverflowError):  # some file systems have no times
        os.utime(file, ns=(nanoseconds, nanoseconds))


def remove(file: Path) -> None:
    """Delete a file if it is there."""
    if os.path.lexists(file):
        if sys.platform == "win32":  # which deletes no read-only file
            file.chmod(stat.S_IWRITE)
        retry(lambda: os.unlink(file))


def _refuses_lease(file: Path) -> bool:
    if sys.platform == "linux":
        import fcntl

        try:
            with open(file, "rb") as opened:
                fcntl.fcntl(opened, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would end us
                fcntl.fcntl(opened, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError as error:
            return error.errno == errno.EAGAIN
    return False


def _has_writer(file: Path) -> bool:
    """Return whether a program has the file open for writing. Only Linux tells, by refusing a lease."""
    if not _refuses_lease(file):
        return False
    probe = _scratch_beside(file)  # a network file system refuses every lease
    probe.touch()
    try:
        return not _refuses_lease(probe)
    finally:
        probe.unlink()


class _Held(NamedTuple):
    file: Path
    place: Path  # where its old self is now
    is_intact: Callable[[Path], bool]
    new: bytes | None  # what took its place


class Displaced:
    """Keeps hold of replaced and deleted files, since a save can land after any check made beforehand.

    If its `with` block fails, the files are put back.
    """

    def __init__(self) -> None:
        self._held: list[_Held] = []

    def __enter__(self) -> "Displaced":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None:
            self._held = [held for held in self._held if not _put_back(held)]

    @property
    def files(self) -> list[Path]:
        """The files that were displaced and not put back."""
        return [held.file for held in self._held]

    def replace(self, file: Path, scratch: Path, old: bytes, new: bytes) -> None:
        """Put `scratch`, which holds `new`, in the file's place."""
        self._held.append(_Held(file, _swap(scratch, file), lambda place: holds(place, old), new))

    def take(self, file: Path, scratch: Path, is_intact: Callable[[Path], bool]) -> None:
        """Move the file to `aside(scratch)`."""
        rename(file, aside(scratch))
        self._held.append(_Held(file, aside(scratch), is_intact, None))

    def check(self) -> None:
        """Raise ChangedError if a file was saved after it was read, or is being saved."""
        for file, place, is_intact, new in self._held:
            if _has_writer(place) or not is_intact(place) or (new is None and os.path.lexists(file)):
                raise ChangedError(file)

    def release(self) -> None:
        """Delete the old files, once `check` has passed for all of them."""
        self.check()
        for held in self._held:
            remove(held.place)


def _put_back(held: _Held) -> bool:
    """Return whether the file is back in place. A later save keeps its place, and no save is deleted."""
    file, place, _, new = held
    with suppress(OSError):
        if new is None:
            rename(place, file)
            return True
        if os.path.lexists(place) and holds(file, new):
            ours = _swap(place, file)
            if holds(ours, new) and not _has_writer(ours):
                remove(ours)
                return True
            _swap(ours, file)
    return False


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
