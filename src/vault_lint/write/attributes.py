"""Carry a file's metadata over to the file that replaces it, as far as the system allows.

Obsidian sorts by creation time, and Finder keeps tags in extended attributes.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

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

    def start_like(source: Path, file: Path) -> bool:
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

    def start_like(source: Path, file: Path) -> bool:
        return False

    def _copy_access(source: Path, file: Path) -> None:
        if sys.platform == "darwin":  # where shutil copies neither access lists nor extended attributes
            import ctypes

            flags = _COPYFILE_ACL | _COPYFILE_XATTR
            ctypes.CDLL(None).copyfile(os.fsencode(source), os.fsencode(file), None, flags)
        status = source.stat()
        os.chown(file, status.st_uid, status.st_gid)


def copy(source: Path, file: Path) -> None:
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
