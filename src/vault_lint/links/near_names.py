"""Names that differ only by separators, or by a typo."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable

from vault_lint.common.hints import near_spellings
from vault_lint.common.regex import regex
from vault_lint.links.headings import heading_key
from vault_lint.links.typos import MINUS, Likeness, likeness
from vault_lint.model.paths import fold

_SEPARATORS = regex(r"[\t_\-\u2010-\u2015]|%20")
_BETWEEN_DIGITS = regex(r" (?<=\d ) *+(?=\d)")  # there a separator has meaning: 1-12 is not 11-2
_STRAIGHT_QUOTES = str.maketrans("‘’ʼ‚“”„", "''''\"\"\"")
_SHORTEST_TYPO = 4  # one letter makes a shorter name another word
_DIGIT = regex(r"[0-9]")


def without_separators(name: str) -> str:
    """The folded name without separators or curly quotes. A minus stays, as in "Grade A-"."""
    name = fold(name) if name.isascii() else fold(name).translate(_STRAIGHT_QUOTES)
    spaced = _SEPARATORS.sub(" ", re.sub(MINUS, "\u2212", name) if "-" in name else name)
    return _BETWEEN_DIGITS.sub("-", spaced).replace(" ", "")


def loose_heading_key(text: str) -> str:
    """A heading's key without separators. Quotes are straightened first, since the key drops `"`."""
    return without_separators(heading_key(text.translate(_STRAIGHT_QUOTES)))


def with_spaces(name: str) -> str:
    """The name with one space for each run of separators."""
    return " ".join(_SEPARATORS.sub(" ", re.sub(MINUS, "\u2212", name)).split())


class NearNames:
    """Finds the names within a typo or two of another, leaving out its siblings.

    Only names with the same digits and the same first or last two letters are compared: 2024-01-02
    is not a misspelling of 2024-01-03, and thousands of broken links stay quick.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._groups: dict[str, list[str]] = defaultdict(list)
        self._by_length: dict[str, tuple[list[str], list[int]]] = {}
        for name in names:
            if len(name) >= _SHORTEST_TYPO:
                head, tail = _groups_of(name)
                self._groups[head].append(name)
                self._groups[tail].append(name)

    def _about_as_long(self, group: str, length: int) -> list[str]:
        if group not in self._by_length:
            names = sorted(self._groups.get(group, ()), key=len)
            self._by_length[group] = names, list(map(len, names))
        names, lengths = self._by_length[group]
        return names[bisect_left(lengths, length - 2) : bisect_left(lengths, length + 3)]

    def nearest(self, name: str, grade: Callable[[str, str], Likeness] = likeness) -> list[str]:
        """The names that `grade` rates best, and among those the ones with the fewest typos."""
        head, tail = _groups_of(name)
        candidates = self._about_as_long(head, len(name)) + self._about_as_long(tail, len(name))
        if len(name) < _SHORTEST_TYPO or not candidates:
            return []
        found = near_spellings(name, candidates, 1 if len(name) < 9 else 2)
        ranks = {near: (rating, -typos) for near, typos in found.items() if (rating := grade(name, near))}
        return sorted(near for near, rank in ranks.items() if rank == max(ranks.values()))


def _groups_of(name: str) -> tuple[str, str]:
    digits = "".join(_DIGIT.findall(name))
    return f"{name[:2]}<{digits}", f"{name[-2:]}>{digits}"
