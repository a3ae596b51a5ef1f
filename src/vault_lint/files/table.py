"""Dictionaries that are stored in pieces, so that a run decodes and encodes only what it touches."""

import marshal
from collections.abc import Mapping
from typing import Any, Generic, TypeVar
from zlib import crc32

Value = TypeVar("Value")
Piece = bytes | memoryview

_PIECES = 64


def _piece_of(key: str) -> int:
    return crc32(key.encode("utf-8", "surrogatepass")) % _PIECES


class CacheTable(Generic[Value]):
    """A dictionary of values that marshal can write. Copies share the values, so never change one."""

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
        other: CacheTable[Value] = CacheTable()
        other._rows, other._stored, other._unread = (
            self._rows.copy(),
            self._stored.copy(),
            self._unread.copy(),
        )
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
