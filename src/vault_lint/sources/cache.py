"""The parse cache: facts by content, in SQLite. Whatever goes wrong with it only makes a run slower."""

import hashlib
import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from zlib import crc32

from vault_lint.sources.digests import DIGESTS
from vault_lint.sources.snapshot import Snapshot
from vault_lint.sources.state import state_folder

COLUMNS = ("facts", *DIGESTS)
_KEYS_PER_QUERY = 900
_KEPT_VERSIONS = 3  # a hook's copy of the tool and the user's own may differ
_SPARE_ROWS = 2000
_MAX_BYTES = 1 << 30
_CREATE = f"""
    CREATE TABLE IF NOT EXISTS facts (key TEXT UNIQUE, facts BLOB);
    CREATE TABLE IF NOT EXISTS stamps (key TEXT UNIQUE, stamps BLOB);
    CREATE TABLE IF NOT EXISTS digests (key TEXT UNIQUE, {", ".join(f"{name} BLOB" for name in DIGESTS)});
"""


def _seal(key: str, value: str) -> bytes:
    """SQLite does not notice a damaged value, so each carries a checksum."""
    data = value.encode("utf-8", "surrogatepass")
    return crc32(data, crc32(key.encode())).to_bytes(4) + data


def _unsealed(rows: list[tuple[Any, Any]]) -> dict[str, str]:
    return {
        key: value[4:].decode("utf-8", "surrogatepass")
        for key, value in rows
        if crc32(value[4:], crc32(key.encode())).to_bytes(4) == value[:4]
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
        with suppress(OSError):
            folder = state_folder(snapshot, create=create)
            if not (folder / "cache").is_symlink():
                self._file = folder / "cache" / _file_name(folder)

    @property
    def is_writable(self) -> bool:
        return self._create and self._file is not None

    @property
    def is_empty(self) -> bool:
        return self._file is None or not os.path.exists(self._file)

    @contextmanager
    def _open(self, file: Path) -> Iterator[sqlite3.Connection]:
        database = sqlite3.connect(file, timeout=0.5)
        try:
            database.execute("PRAGMA synchronous = OFF")
            with database:
                yield database
        finally:
            database.close()

    def _give_up(self, error: Exception) -> None:
        """Busy and read-only pass; anything else is damage, which starting afresh mends."""
        is_passing = isinstance(error, OSError) or any(word in str(error) for word in ("locked", "readonly"))
        if self._file and self._create and not is_passing:
            with suppress(OSError):
                self._file.unlink()

    def get(self, column: str, keys: Collection[str]) -> dict[str, str]:
        if self._file is None or self.is_empty or not keys:
            return {}
        table = "digests" if column in DIGESTS else column
        query, wanted, found = f"SELECT key, {column} FROM {table}", list(keys), {}
        try:
            with self._open(self._file) as database:
                if len(wanted) * 6 > self._row_limit:
                    return _unsealed(database.execute(query).fetchall())
                for start in range(0, len(wanted), _KEYS_PER_QUERY):
                    some = wanted[start : start + _KEYS_PER_QUERY]
                    rows = database.execute(f"{query} WHERE key IN ({','.join('?' * len(some))})", some)
                    found.update(_unsealed(rows.fetchall()))
        except (sqlite3.Error, TypeError, AttributeError, ValueError) as error:
            self._give_up(error)
        return found

    def put_stamps(self, stamps: str) -> None:
        if self._file is None or not self._create or self.is_empty:
            return
        try:
            with self._open(self._file) as database:
                database.execute("REPLACE INTO stamps VALUES ('', ?)", (_seal("", stamps),))
        except (sqlite3.Error, ValueError) as error:
            self._give_up(error)

    def put(self, rows: Sequence[tuple[str, Sequence[str]]]) -> None:
        """Store each key's values, in the order of COLUMNS."""
        if self._file is None or not self._create or not rows:
            return
        try:
            if self.is_empty:
                self._make_room(self._file)
            with self._open(self._file) as database:
                database.executescript(_CREATE)
                database.executemany(
                    "REPLACE INTO facts VALUES (?, ?)", ((key, _seal(key, values[0])) for key, values in rows)
                )
                database.executemany(
                    f"REPLACE INTO digests VALUES (?{', ?' * len(DIGESTS)})",
                    ((key, *(_seal(key, value) for value in values[1:])) for key, values in rows),
                )
                for table in ("facts", "digests"):
                    oldest_kept = f"(SELECT max(rowid) FROM {table}) - {self._row_limit}"
                    database.execute(f"DELETE FROM {table} WHERE rowid <= {oldest_kept}")
            if self._file.stat().st_size > _MAX_BYTES:
                self._file.unlink()
        except (sqlite3.Error, OSError, ValueError) as error:
            self._give_up(error)

    def _make_room(self, file: Path) -> None:
        file.parent.mkdir(exist_ok=True)
        others = sorted(
            file.parent.glob("facts-*.sqlite"), key=lambda other: other.lstat().st_mtime, reverse=True
        )
        for other in others[_KEPT_VERSIONS - 1 :]:
            other.unlink()
