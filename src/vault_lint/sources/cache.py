"""The parse cache: facts by content, in SQLite. Whatever goes wrong with it only makes a run slower."""

import hashlib
import os
import sqlite3
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from importlib.util import find_spec
from itertools import starmap
from pathlib import Path
from typing import Literal, get_args
from zlib import crc32

from vault_lint.sources.parsing import Parsed
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.state import state_folder

Table = Literal["facts", "summaries", "stamps"]
_KEYS_PER_QUERY = 900
_KEPT_VERSIONS = 3  # a hook's copy of the tool and the user's own may differ
_SPARE_ROWS = 2000
_MAX_BYTES = 1 << 30
_CREATE = "".join(
    f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE, checksum INTEGER, value BLOB);"
    for table in get_args(Table)
)


def _sealed(key: str, value: str) -> tuple[str, int, bytes]:
    """SQLite does not notice a damaged value, so each carries a checksum."""
    data = value.encode("utf-8", "surrogatepass")
    return key, crc32(data, crc32(key.encode())), data


def _unsealed(rows: Iterable[tuple[str, int, bytes]]) -> dict[str, str]:
    return {
        key: data.decode("utf-8", "surrogatepass")
        for key, checksum, data in rows
        if crc32(data, crc32(key.encode())) == checksum
    }


def _file_name(folder: Path) -> str:
    """Names the parser's code and this very folder, so a copied or committed cache is never opened."""
    marker = os.lstat(folder / ".gitignore")
    fingerprint = hashlib.sha256(f"{marker.st_ino} {marker.st_ctime_ns}".encode())
    package = Path(__file__).parent.parent
    sources = sorted(
        path for part in ("model", "syntax", "sources") for path in (package / part).glob("*.py")
    )
    libraries = [
        spec.origin for spec in map(find_spec, ("markdown_it", "ruamel.yaml")) if spec and spec.origin
    ]
    for path in (*sources, *map(Path, libraries)):
        fingerprint.update(path.read_bytes())
    return f"facts-{fingerprint.hexdigest()[:24]}.sqlite"


class Cache:
    def __init__(self, snapshot: Snapshot, *, create: bool) -> None:
        self._row_limit = 2 * len(snapshot.files) + _SPARE_ROWS
        self._create = create
        self._file: Path | None = None
        self._database: sqlite3.Connection | None = None
        with suppress(OSError):
            folder = state_folder(snapshot, create=create)
            if not (folder / "cache").is_symlink():
                self._file = folder / "cache" / _file_name(folder)

    def __del__(self) -> None:
        self._close()

    @property
    def is_writable(self) -> bool:
        return self._create and self._file is not None

    @property
    def is_empty(self) -> bool:
        return self._database is None and (self._file is None or not os.path.exists(self._file))

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            assert self._file
            self._database = sqlite3.connect(self._file, timeout=0.5, check_same_thread=False)
            self._database.execute("PRAGMA synchronous = OFF")
        return self._database

    def _close(self) -> None:
        database, self._database = self._database, None
        if database:
            database.close()

    def _discard(self) -> None:
        self._close()
        if self._file and self._create:
            with suppress(OSError):
                self._file.unlink()

    def _give_up(self, error: Exception) -> None:
        """Busy and read-only pass; anything else is damage, which starting afresh mends."""
        if not isinstance(error, OSError) and not any(word in str(error) for word in ("locked", "readonly")):
            self._discard()

    def get(self, table: Table, keys: Collection[str]) -> dict[str, str]:
        """The values of those keys that it has, and perhaps of others."""
        if self.is_empty:
            return {}
        query, wanted, found = f"SELECT key, checksum, value FROM {table}", list(keys), {}
        try:
            if len(wanted) * 3 > self._row_limit:
                return _unsealed(self._open().execute(query))
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                some = wanted[start : start + _KEYS_PER_QUERY]
                rows = self._open().execute(f"{query} WHERE key IN ({','.join('?' * len(some))})", some)
                found.update(_unsealed(rows))
        except (sqlite3.Error, TypeError, AttributeError, ValueError) as error:
            self._give_up(error)
        return found

    def put_stamps(self, stamps: str) -> None:
        if not self.is_empty:
            self._write({"stamps": [("", stamps)]})

    def put(self, files: Sequence[Parsed]) -> None:
        if files:
            facts = [(file.key, file.facts) for file in files]
            self._write({"facts": facts, "summaries": [(file.key, file.summary) for file in files]})

    def _write(self, tables: dict[Table, list[tuple[str, str]]]) -> None:
        if self._file is None or not self._create:
            return
        try:
            if self.is_empty:
                self._make_room(self._file)
            with self._open() as database:
                database.executescript(_CREATE)
                for table, rows in tables.items():
                    database.executemany(f"REPLACE INTO {table} VALUES (?, ?, ?)", starmap(_sealed, rows))
                    oldest_kept = f"(SELECT max(rowid) FROM {table}) - {self._row_limit}"
                    database.execute(f"DELETE FROM {table} WHERE rowid <= {oldest_kept}")
            if self._file.stat().st_size > _MAX_BYTES:
                self._discard()
        except (sqlite3.Error, OSError, ValueError) as error:
            self._give_up(error)

    def _make_room(self, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        others = sorted(
            file.parent.glob("facts-*.sqlite"), key=lambda other: other.lstat().st_mtime, reverse=True
        )
        for other in others[_KEPT_VERSIONS - 1 :]:
            other.unlink()
