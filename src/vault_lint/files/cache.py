"""The cache: one file of tables for each way of checking a vault. Damage to it only makes a run slower."""

import hashlib
import marshal
import mmap
import os
import struct
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Generic, TypeVar
from zlib import crc32

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import encrypted_files, state_folder, state_folders
from vault_lint.model.note import is_text, kind_of

Value = TypeVar("Value")
Piece = bytes | memoryview
Pieces = dict[str, dict[int, Piece]]  # by table and number

_PIECES = 64
_KEPT_FILES = 4  # for each vault: a hook's copy of the tool and the user's own may differ, as may their flags
_MOST_GROWTH = 1.25  # a file that has grown by more than this over its contents is rewritten
_FROM_GIT = ".git"  # ends the name of a file that holds only what git stores
_HEADER = struct.Struct("<IQQ")  # a record's checksum, its length, and the length of its list of pieces
_PACKAGE = Path(__file__).parent.parent
# Those whose upgrade can change a result.
_LIBRARIES = ("markdown_it", "ruamel.yaml", "jsonschema", "pathspec", "rapidfuzz", "regex")
UNSURE = "?"  # for a file that has to be read again, whatever its stamp is then
# A file can change again within one tick of its clock, which on FAT is two seconds.
_SETTLING_NANOSECONDS = 2_000_000_000


def _piece_of(key: str) -> int:
    return crc32(key.encode("utf-8", "surrogatepass")) % _PIECES


class CacheTable(Generic[Value]):
    """A dictionary of values that marshal can write. Copies share the values, so never change one.

    It is stored in pieces, so that a run decodes and encodes only what it touches.
    """

    def __init__(self, pieces: Mapping[int, Piece] = {}) -> None:
        self._rows: dict[str, Value] = {}
        self._stored = dict(pieces)  # the pieces in which no row has changed
        self._unread = set(self._stored)

    def _read(self, piece: int) -> None:
        if piece in self._unread:
            self._unread.remove(piece)
            self._rows.update(marshal.loads(self._stored[piece]))

    def get(self, key: str) -> Value | None:
        if self._unread:
            self._read(_piece_of(key))
        return self._rows.get(key)

    def put(self, key: str, value: Value | None) -> None:
        """Set a row, or remove it if the value is None."""
        if self.get(key) == value:
            return
        if self._stored:
            self._stored.pop(_piece_of(key), None)
        if value is None:
            del self._rows[key]
        else:
            self._rows[key] = value

    def update(self, rows: Mapping[str, Value]) -> None:
        if self._stored:
            for key, value in rows.items():
                self.put(key, value)
        else:
            self._rows.update(rows)

    def rows(self) -> Mapping[str, Value]:
        """All the rows, in no order."""
        for piece in list(self._unread):
            self._read(piece)
        return self._rows

    def copy(self) -> "CacheTable[Value]":
        other: CacheTable[Value] = CacheTable(self._stored)
        other._rows, other._unread = self._rows.copy(), self._unread.copy()
        return other

    def changed_pieces(self) -> dict[int, Piece]:
        """The pieces that must be written, by number. For a new table, that is all of them."""
        groups: dict[int, dict[str, Value]] = {
            piece: {} for piece in range(_PIECES) if piece not in self._stored
        }
        for key, value in self._rows.items() if groups else ():
            if (group := groups.get(_piece_of(key))) is not None:
                group[key] = value
        return {piece: marshal.dumps(group) for piece, group in groups.items()}


class CacheTables(dict[str, CacheTable[Any]]):
    """Tables by name. Asking for a missing one creates it."""

    def __missing__(self, name: str) -> CacheTable[Any]:
        return self.setdefault(name, CacheTable())

    def copy(self) -> "CacheTables":
        return CacheTables({name: table.copy() for name, table in self.items()})


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


@cache
def _installation() -> str:
    """A digest that changes with Python, with our code and with the libraries."""
    files = [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    for root in (_PACKAGE, _PACKAGE.parents[1] / "schemas"):  # a checkout has its schemas beside src/
        for parent, folders, names in os.walk(root):
            folders[:] = [name for name in folders if name != "__pycache__"]
            files += [f"{parent}/{name}" for name in names]
    code = [(file, (status := os.stat(file)).st_size, status.st_ctime_ns) for file in sorted(files)]
    return _digest((sys.version, code))


def _build(folder: Path) -> str:
    """A digest of this installation and this folder, so that a copied or committed cache is never opened."""
    marker = os.lstat(folder / ".gitignore")
    return _digest((marker.st_ino, marker.st_ctime_ns, _installation()))


class Cache:
    """A file is a chain of records, each with the pieces of tables that have changed since the one before.

    A record's checksum continues the previous one's. So one that is damaged, or that another run has added
    to a different state, ends the chain, and runs at the same time need no lock.
    """

    def __init__(self, snapshot: Snapshot, purpose: object, *, create: bool) -> None:
        """Runs with an equal `purpose` share a file."""
        self._create = create
        self._file: Path | None = None
        self._snapshot = snapshot
        self._vault = "vault-" + _digest(snapshot.prefix)
        self._pieces: Pieces = {}
        self._checksum: int | None = None  # of the chain in its own file, if that may be added to
        with suppress(OSError):
            folder = state_folder(snapshot, create=create)
            if not (folder / "cache").is_symlink():
                name = f"{self._vault}-{_build(folder)}-{_digest(purpose)}"
                self._file = folder / "cache" / (name + _FROM_GIT if snapshot.is_from_git else name)
        # The text of an encrypted note would be in indexes and other notes' findings too, so keep nothing.
        if self._file and encrypted_files(snapshot, filter(is_text, snapshot.files)):
            self._create = create and snapshot.is_from_git
            with suppress(OSError):
                for file in _latest(self._file.parent, self._vault):
                    if file.suffix != _FROM_GIT:
                        file.unlink()

    def load(self) -> CacheTables:
        """The tables in this run's own file, or else in this installation's latest for the vault."""
        with suppress(OSError, ValueError):  # an empty file cannot be mapped
            if file := next(self._candidates(), None):
                self._read(_contents(file), is_own=file == self._file)
        return CacheTables({name: CacheTable(pieces) for name, pieces in self._pieces.items()})

    def _candidates(self) -> Iterator[Path]:
        if own := self._file:
            yield from [own] if own.exists() else _latest(own.parent, own.name.rpartition("-")[0])
        if (repo := self._snapshot.repo) and repo.is_read_only:  # runs outside the sandbox keep this one warm
            folder = state_folders(self._snapshot)[1]
            yield from _latest(folder / "cache", f"{self._vault}-{_build(folder)}")

    def _read(self, data: memoryview, *, is_own: bool) -> None:
        start = checksum = 0
        while start + _HEADER.size < len(data):
            expected, length, listed = _HEADER.unpack_from(data, start)
            record = data[start + _HEADER.size :][:length]
            if not length or crc32(record, crc32(listed.to_bytes(8), checksum)) != expected:
                break
            end, earlier = listed, self._pieces
            self._pieces = {
                name: earlier.get(name, {})
                | {piece: record[end : (end := end + size)] for piece, size in sizes}
                for name, sizes in marshal.loads(record[:listed])
            }
            start, checksum = start + _HEADER.size + length, expected
        in_use = sum(len(piece) for pieces in self._pieces.values() for piece in pieces.values())
        if is_own and start == len(data) < _MOST_GROWTH * in_use:
            self._checksum = checksum

    def save(self, tables: CacheTables) -> None:
        """Write what has changed. The tables are those that `load` gave, copies of them, or new ones."""
        if not self._file or not self._create:
            return
        changed = {name: table.changed_pieces() for name, table in tables.items()}
        if not any(changed.values()):
            return
        with suppress(OSError):
            if self._checksum is not None:
                with self._file.open("ab") as output:
                    output.writelines(_record(changed, self._checksum))
            else:
                whole = {name: self._pieces.get(name, {}) | pieces for name, pieces in changed.items()}
                self._replace(self._file, _record(whole, 0))

    def _replace(self, file: Path, parts: list[Piece]) -> None:
        scratch = file.with_name(f"{file.name}.{os.getpid()}.tmp")
        file.parent.mkdir(exist_ok=True)
        try:
            with scratch.open("xb") as output:
                output.writelines(parts)
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
        for old in (*_latest(file.parent, self._vault)[_KEPT_FILES:], *file.parent.glob("facts-*.sqlite")):
            old.unlink()


def _contents(file: Path) -> memoryview:
    """The file's bytes. Mapping is three times as fast, but Windows cannot replace a mapped file."""
    if os.name == "nt":
        return memoryview(file.read_bytes())
    with file.open("rb") as opened:
        return memoryview(mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ))


def _latest(folder: Path, prefix: str) -> list[Path]:
    return sorted(folder.glob(prefix + "-*"), key=lambda file: file.lstat().st_mtime_ns, reverse=True)


def _record(tables: Pieces, checksum: int) -> list[Piece]:
    sizes = [
        (name, [(number, len(piece)) for number, piece in pieces.items()]) for name, pieces in tables.items()
    ]
    parts = [
        listing := marshal.dumps(sizes),
        *(piece for pieces in tables.values() for piece in pieces.values()),
    ]
    for part in (len(listing).to_bytes(8), *parts):
        checksum = crc32(part, checksum)
    return [_HEADER.pack(checksum, sum(map(len, parts)), len(listing)), *parts]


def take_stamps(snapshot: Snapshot, is_parsed: Callable[[str], object] = kind_of) -> dict[str, str]:
    """Each document's blob id, or its size, times and inode on disk.

    They tell a later run which files have changed, so take them before reading any file.
    """
    stamps, root = dict(snapshot.files), f"{snapshot.root}/"
    settled = time.time_ns() - _SETTLING_NANOSECONDS
    for path, blob in snapshot.files.items():
        if not blob and is_parsed(path):
            try:
                status = os.lstat(root + path)
            except OSError:
                stamps[path] = UNSURE
                continue
            modified, changed = status.st_mtime_ns, status.st_ctime_ns
            is_settled = modified < settled and changed < settled
            stamps[path] = f"{status.st_size} {modified} {changed} {status.st_ino}" if is_settled else UNSURE
    for path, why in snapshot.target_only.items():
        if stamps.get(path, UNSURE) != UNSURE:
            stamps[path] += why
    return stamps
