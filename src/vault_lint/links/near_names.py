"""Names that differ only by separators, or by a typo."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator

from vault_lint.common.groups import grouped
from vault_lint.common.hints import near_spellings
from vault_lint.common.regex import regex
from vault_lint.links.headings import heading_key
from vault_lint.links.typos import MINUS, Likeness, likeness
from vault_lint.model.paths import fold

_SEPARATORS = regex(r"[\t_\-\u2010-\u2015]|%20")
_BETWEEN_DIGITS = regex(r" (?<=\d ) *+(?=\d)")  # there a separator has meaning: 1-12 is not 11-2
_WORD_START = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_MINUS = regex(MINUS)
_SINGLE_QUOTES, _DOUBLE_QUOTES = regex("[‘’ʼ‚]"), regex("[“”„]")
_SHORTEST_TYPO = 4  # one letter makes a shorter name another word
_ENDS = (slice(2), slice(-2, None))
_DIGIT = regex(r"[0-9]")


def _straightened(text: str) -> str:
    return text if text.isascii() else _SINGLE_QUOTES.sub("'", _DOUBLE_QUOTES.sub('"', text))


def without_separators(name: str) -> str:
    """The folded name without separators or curly quotes. A minus stays, as in "Grade A-"."""
    name = _straightened(fold(name))
    spaced = _SEPARATORS.sub(" ", _MINUS.sub("\u2212", name) if "-" in name else name)
    return _BETWEEN_DIGITS.sub("-", spaced).replace(" ", "")


def words_in(name: str) -> list[str]:
    """The folded words between separators, capitals and digits. An outer separator gives an empty word."""
    spaced = _SEPARATORS.sub(" ", _MINUS.sub("\u2212", _straightened(name)))
    return re.split(" +", fold(_WORD_START.sub(" ", spaced)))


def loose_heading_key(text: str) -> str:
    """A heading's key without separators. Quotes are straightened first, since the key drops `"`."""
    return without_separators(heading_key(_straightened(text)))


def with_spaces(name: str) -> str:
    """The name with one space for each run of separators."""
    return " ".join(_SEPARATORS.sub(" ", _MINUS.sub("\u2212", name)).split())


class NearNames:
    """Finds the names within a typo or two of another, leaving out its siblings.

    Only names with the same digits and the same first or last two letters are compared: 2024-01-02
    is not a misspelling of 2024-01-03, and thousands of broken links stay quick.
    """

    def __init__(self, names: Iterable[str]) -> None:
        long_enough = [name for name in names if len(name) >= _SHORTEST_TYPO]
        self._by_end = [grouped((name[end], name) for name in long_enough) for end in _ENDS]
        self._by_digits: dict[tuple[int, str], dict[str, list[str]]] = {}

    def _candidates(self, name: str) -> Iterator[str]:
        """The names that share an end and all digits with this one, and are about as long."""
        for side, end in enumerate(_ENDS):
            if (key := (side, name[end])) not in self._by_digits:
                alike = sorted(self._by_end[side].get(name[end], ()), key=len)
                self._by_digits[key] = grouped((_digits(one), one) for one in alike)
            names = self._by_digits[key].get(_digits(name), [])
            first, last = (bisect_left(names, len(name) + more, key=len) for more in (-2, 3))
            yield from names[first:last]

    def nearest(self, name: str, grade: Callable[[str, str], Likeness] = likeness) -> list[str]:
        """The names that `grade` rates best, and among those the ones with the fewest typos."""
        if len(name) < _SHORTEST_TYPO or not (candidates := list(self._candidates(name))):
            return []
        found = near_spellings(name, candidates, 1 if len(name) < 9 else 2)
        ranks = {near: (rating, -typos) for near, typos in found.items() if (rating := grade(name, near))}
        return sorted(near for near, rank in ranks.items() if rank == max(ranks.values()))


def _digits(name: str) -> str:
    return "".join(_DIGIT.findall(name))
