"""Group, count and rank values."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


def grouped(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups: dict[Key, list[Value]] = {}
    for key, value in pairs:
        groups.setdefault(key, []).append(value)
    return groups


def ratio(part: int, whole: int, places: int = 1) -> float:
    """The quotient, rounded half up (which `round` does not do); 0 if `whole` is 0."""
    scale: int = 10**places
    return (2 * part * scale + whole) // (2 * whole) / scale if whole else 0.0


def ranked(counts: Mapping[str, int]) -> dict[str, int]:
    """The counts, greatest first and then by name."""
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
