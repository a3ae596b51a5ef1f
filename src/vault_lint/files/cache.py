"""The cache: one file of tables for each way of checking a vault. Damage to it only makes a run slower."""

import io
import marshal
import mmap
import os
import struct
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec, source_hash
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar
from zlib import crc32

from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import encrypted_files, state_folder, state_folders
from vault_lint.files.table import to_bytes
from vault_lint.model.note import is_text

Value = TypeVar("Value")
Place = tuple[int, int, int]  # of a piece in the file: its start, its end and its checksum
Pieces = tuple[int, dict[int, dict[str, Any]]]

_ROWS_PER_PIECE = 32
_MOST_PIECES = 1024  # of one table, since every run reads their list
_KEPT_FILES = 4  # for each vault: a hook's copy of the tool and the user's own may differ, as may their flags
_MOST_GROWTH = 1.25  # a file that has grown by more than this over its contents is rewritten
_FROM_GIT = ".git"  # ends the name of a file that holds only what git stores
_HEADER = struct.Struct("<IQQ")  # a record's checksum, and the lengths of its pieces and of their list
_PACKAGE = Path(__file__).parent.parent
# Those whose upgrade can change a result.
_LIBRARIES = ("markdown_it", "ruamel.yaml", "jsonschema", "pathspec", "rapidfuzz", "regex")


class DamagedCacheError(Exception):
    """A piece of a cache that was not verified on loading has the wrong checksum."""


class _Stored(NamedTuple):
    """The pieces of one table, by number."""

    places: Mapping[int, Place] = {}
    data: memoryview = memoryview(b"")  # the whole file
    is_verified: bool = False

    def piece(self, number: int) -> memoryview:
        start, end, checksum = self.places[number]
        if not self.is_verified and crc32(self.data[start:end]) != checksum:
            raise DamagedCacheError
        return self.data[start:end]


def _piece_of(key: str, pieces: int) -> int:
    return crc32(to_bytes(key)) % pieces


class CacheTable(Generic[Value]):
    """A dictionary of values that marshal can write. Copies share the values, so never change one.

    It is stored in pieces, so that a run decodes and encodes only what it touches.
    """

    def __init__(self, stored: _Stored | None = None) -> None:
        self._rows: dict[str, Value] = {}
        self._stored = stored or _Stored()
        self._count = len(self._stored.places)
        self._unread = set(self._stored.places)
        self._changed: set[int] = set()

    def _read(self, piece: int) -> None:
        if piece in self._unread:
            self._rows.update(marshal.loads(self._stored.piece(piece)))
            self._unread.remove(piece)

    def get(self, key: str) -> Value | None:
        if self._unread and key not in self._rows:
            self._read(_piece_of(key, self._count))
        return self._rows.get(key)

    def put(self, key: str, value: Value | None) -> None:
        """Set a row, or remove it if the value is None."""
        if self.get(key) == value:
            return
        if self._count:
            self._changed.add(_piece_of(key, self._count))
        if value is None:
            del self._rows[key]
        else:
            self._rows[key] = value

    def update(self, rows: Mapping[str, Value]) -> None:
        if self._count:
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
        other._rows = self._rows.copy()
        other._unread, other._changed = self._unread.copy(), self._changed.copy()
        return other

    def changed_pieces(self) -> Pieces:
        """How many pieces there are, and the rows of those that must be written, by number.

        That is all of them for a table that is new, or that has outgrown its pieces.
        """
        count, changed = self._count, self._changed
        is_outgrown = len(self._rows) > 4 * _ROWS_PER_PIECE * (count - len(self._unread))
        if not count or (changed and is_outgrown and count < _MOST_PIECES):
            count = min(len(self.rows()) // _ROWS_PER_PIECE + 1, _MOST_PIECES)
            changed = set(range(count))
        groups: dict[int, dict[str, Value]] = {piece: {} for piece in changed}
        for key, value in self._rows.items() if groups else ():
            if (group := groups.get(_piece_of(key, count))) is not None:
                group[key] = value
        return count, groups


class CacheTables(dict[str, CacheTable[Any]]):
    """Tables by name. Asking for a missing one creates it."""

    def __missing__(self, name: str) -> CacheTable[Any]:
        return self.setdefault(name, CacheTable())

    def copy(self) -> "CacheTables":
        return CacheTables({name: table.copy() for name, table in self.items()})


def digest(value: object) -> str:
    """Python's own 64-bit hash for its cache of bytecode. Importing hashlib would load OpenSSL."""
    return source_hash(ascii(value).encode()).hex()


@cache
def _installation() -> str:
    """A digest that changes with Python, with our code and with the libraries."""
    files = [spec.origin for spec in map(find_spec, _LIBRARIES) if spec and spec.origin]
    folders = [str(_PACKAGE), str(_PACKAGE.parents[1] / "schemas")]  # a checkout has its schemas beside src/
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.name != "__pycache__":
                    (folders if entry.is_dir() else files).append(entry.path)
    code = [(file, (status := os.stat(file)).st_size, status.st_ctime_ns) for file in sorted(files)]
    return digest((sys.version, code))


def _build(folder: Path) -> str:
    """A digest of this installation and this folder, so that a copied or committed cache is never opened."""
    marker = os.lstat(folder / ".gitignore")
    return digest((marker.st_ino, marker.st_ctime_ns, _installation()))


class Cache:
    """A file is a chain of records, each with the pieces of tables that have changed since the one before.

    A record ends with the list of its pieces, which has their checksums. The list's own checksum continues
    the previous record's. So a record that another run has added to a different state ends the chain, and
    runs at the same time need no lock.
    """

    def __init__(self, snapshot: Snapshot, purpose: object, *, create: bool) -> None:
        """Runs with an equal `purpose` share a file."""
        self._create = create
        self._file: Path | None = None
        self._snapshot = snapshot
        self._vault = "vault-" + digest(snapshot.prefix)
        self._data = memoryview(b"")
        self._places: dict[str, dict[int, Place]] = {}  # by table and number
        self._checksum: int | None = None  # of the chain in its own file, if that may be added to
        with suppress(OSError):
            folder = state_folder(snapshot, create=create)
            if not (folder / "cache").is_symlink():
                name = f"{self._vault}-{_build(folder)}-{digest(purpose)}"
                self._file = folder / "cache" / (name + _FROM_GIT if snapshot.is_from_git else name)
        # The text of an encrypted note would be in indexes and other notes' findings too, so keep nothing.
        if self._file and encrypted_files(snapshot, filter(is_text, snapshot.files)):
            self._create = create and snapshot.is_from_git
            with suppress(OSError):
                for file in _latest(self._file.parent, self._vault):
                    if file.suffix != _FROM_GIT:
                        file.unlink()

    def load(self, *, verify: bool = True) -> CacheTables:
        """The tables in this run's own file, or else in this installation's latest for the vault.

        Without `verify`, a piece is checked only when it is used, which may raise DamagedCacheError.
        """
        with suppress(OSError, ValueError):  # an empty file cannot be mapped
            if file := next(self._candidates(), None):
                self._read(_contents(file), is_own=file == self._file)
        data, tables = self._data, self._places
        every = (place for places in tables.values() for place in places.values())
        if verify and any(crc32(data[start:end]) != checksum for start, end, checksum in every):
            self._places, self._checksum = {}, None
        return CacheTables(
            {name: CacheTable(_Stored(places, data, verify)) for name, places in self._places.items()}
        )

    def discard(self) -> None:
        if self._file and self._create:
            with suppress(OSError):
                self._file.unlink()

    def _candidates(self) -> Iterator[Path]:
        if own := self._file:
            yield from [own] if own.exists() else _latest(own.parent, own.name.rpartition("-")[0])
        if (repo := self._snapshot.repo) and repo.is_read_only:  # runs outside the sandbox keep this one warm
            folder = state_folders(self._snapshot)[1]
            yield from _latest(folder / "cache", f"{self._vault}-{_build(folder)}")

    def _read(self, data: memoryview, *, is_own: bool) -> None:
        self._data, start, checksum = data, 0, 0
        while start + _HEADER.size < len(data):
            expected, length, listed = _HEADER.unpack_from(data, start)
            listing = data[start + _HEADER.size + length :][:listed]
            if not 0 < listed == len(listing) or crc32(listing, checksum) != expected:
                break
            earlier, self._places = self._places, {}
            for name, count, places in marshal.loads(listing):
                self._places[name] = earlier[name] if len(places) < count else {}
                self._places[name].update(places)
            start, checksum = start + _HEADER.size + length + listed, expected
        in_use = sum(end - begin for places in self._places.values() for begin, end, _ in places.values())
        if is_own and start == len(data) < _MOST_GROWTH * in_use:
            self._checksum = checksum

    def save(self, tables: CacheTables) -> None:
        """Write what has changed. The tables are those that `load` gave, copies of them, or new ones."""
        if not self._file or not self._create:
            return
        changed = {name: table.changed_pieces() for name, table in tables.items()}
        if not any(pieces for _, pieces in changed.values()):
            return
        with suppress(OSError):
            if self._checksum is None:
                self._replace(self._file, changed)
            else:
                self._write_record(record := io.BytesIO(), changed, len(self._data), self._checksum)
                with self._file.open("ab") as output:
                    output.write(record.getvalue())

    def _write_record(
        self, output: BinaryIO, changed: Mapping[str, Pieces], start: int, checksum: int
    ) -> None:
        """Write the record that goes at `start` of the file. The first has the unchanged pieces too."""
        tables, end = [], start + output.write(bytes(_HEADER.size))
        for name, (count, pieces) in changed.items():
            places = {}
            for number in pieces if start else range(count):
                if number in pieces:
                    piece = memoryview(marshal.dumps(pieces[number]))
                    piece_checksum = crc32(piece)
                else:
                    old_start, old_end, piece_checksum = self._places[name][number]
                    piece = self._data[old_start:old_end]
                places[number] = end, (end := end + output.write(piece)), piece_checksum
            tables.append((name, count, places))
        output.write(listing := marshal.dumps(tables))
        output.seek(0)
        output.write(_HEADER.pack(crc32(listing, checksum), end - start - _HEADER.size, len(listing)))

    def _replace(self, file: Path, changed: Mapping[str, Pieces]) -> None:
        scratch = file.with_name(f"{file.name}.{os.getpid()}.tmp")
        file.parent.mkdir(exist_ok=True)
        try:
            with scratch.open("xb", buffering=1 << 18) as output:
                self._write_record(output, changed, 0, 0)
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
