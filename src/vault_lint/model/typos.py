"""Names and anchors that differ by separators or by a typo, and those that only seem to."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Container, Iterable, Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import chain

from vault_lint.model.counting import grouped
from vault_lint.model.hints import near_spellings
from vault_lint.model.paths import fold, heading_key, nfc
from vault_lint.model.plan import shared_length
from vault_lint.model.text import regex, without_marks

# In Chinese, Japanese and Korean one character is a word. So is a number, and a sign that has a meaning.
_UNSPACED = r"\u2e80-\u2fdf\u3040-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
# A hyphen that is a sign, as in "-5", "SO4 2-", "A- blood" and "Cl-".
_SIGN = r"-(?:(?<![^\s(/]-)(?=\d)|(?<=\b[^\W\d_]-)(?![^\s)/])|(?:(?<=\d-)|(?<=\b\w\w-))(?![^)/]))"
_WORD = regex(
    rf"""[^\W\d_{_UNSPACED}]++(?:['’][^\W\d_{_UNSPACED}]++)?|\d++|{_SIGN}|[^\s_.,:;!?"“”()\[\]\\\-‐-―]"""
)
_PREFIX = regex(
    "|a|ab|ad|af|ana|ante|anti|bi|cata|co|con|de|di|dis|down|dys|e|ec|ecto|ef|em|en|endo|eu|ex|exo|extra|hyper"
    "|hypo|il|im|in|inter|intra|intro|ir|macro|micro|mis|non|off|on|out|over|per|post|pre|pro|re|sub|super|tri"
    "|un|under|uni|up"
)
_ENDING = regex("ane|ase|ate|ed|ee|ene|er|ic|ide|ine|ing|ion|ism|ist|ite|ity|ive|man|men|ol|one|ose|ous|yne")
_SHORTEST_STEM = 3
_LONGEST_ACRONYM = 6
_SHORTEST_WORD = 5  # for a typo that could as well make another word
_SHORTEST_NAME = 6
_LONG_WORD = 7
_SEPARATORS = regex(r"[\t_\-\u2010-\u2015]|%20")
_BETWEEN_DIGITS = regex(r" (?<=\d ) *+(?=\d)")  # there a separator has meaning: 1-12 is not 11-2
_WORD_START = regex(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
_MINUS = regex(_SIGN)
_SINGLE_QUOTES, _DOUBLE_QUOTES = regex("[‘’ʼ‚]"), regex("[“”„]")
_SHORTEST_TYPO = 4  # one letter makes a shorter name another word
_ENDS = (slice(2), slice(-2, None))
_PIECE = 4  # characters
_COST_OF_PIECES = 200  # indexing a name by its pieces takes as long as this many comparisons
_INVISIBLE = regex(r"[\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]")
# Without ♭, ♮ and ♯, which are part of a name.
_EMOJI = r"(?:[\u231a-\u23ff\u2600-\u266c\u2670-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]|[\d#*]\u20e3)"
_OUTER_EMOJI = regex(rf"^(?>{_EMOJI}\s*+)++|(?<!\s)\s*+{_EMOJI}{{1,8}}$")
# As in "2.1. Glaze", "IV) Glaze", "Step 2: Glaze" and the slug "21-glaze", but not a year or a date.
_NUMBERING = regex(
    r"^\s*+(?:(?:[A-Z]|[IVX]+)[.)]|第[\d一二三四五六七八九十]++[章节節]|[一二三四五六七八九十]++、"
    r"|(?:[A-Z]\.|\(|(?i:step|part|chapter|section|phase|lesson)[ -])?"
    r"\d{1,3}(?:[. ]\d{1,3}){0,5}[.):、\s-])[\s-]*+"
    r"(?!\d|(?i:jan|feb|march|april|may|june|july|august|sept|octob|novem|decem))"
)
_DIGIT = regex(r"[0-9]")


# Whether one name is a misspelling of another, or its sibling: `Vitamin A` is not a typo for `Vitamin D`.


class Likeness(IntEnum):
    SIBLING = 0  # it names something else
    POSSIBLE = 1  # worth a hint, and no more
    LIKELY = 2  # a letter is missing, added or wrong
    CLEAR = 3  # two letters are swapped, or it is a matter of doubling, accents, plurals or punctuation


def _words_of(name: str) -> list[str]:
    """The words, without separators and punctuation. A lone apostrophe stays, as it may be a prime."""
    return [word.replace("’", "'") for word in _WORD.findall(nfc(name))]


def likeness(written: str, meant: str, known_words: Container[str] = ()) -> Likeness:
    """How likely it is that one name is a misspelling of the other, which is a few edits away.

    `known_words`, in lower case, count as correctly spelled.
    """
    ours, theirs = _words_of(written), _words_of(meant)
    if [word for word in ours if not word[0].isalpha()] != [word for word in theirs if not word[0].isalpha()]:
        return Likeness.SIBLING
    if len(ours) != len(theirs):
        ours, theirs = _rejoined(ours, theirs)
    if not ours or len(ours) != len(theirs):
        return Likeness.SIBLING
    pairs = [pair for pair in zip(ours, theirs, strict=True) if pair[0].lower() != pair[1].lower()]
    found = min((_of_words(*pair, len(ours) > 1) for pair in pairs), default=Likeness.CLEAR)
    is_short = len("".join(theirs)) < _SHORTEST_NAME
    if found == Likeness.LIKELY and (is_short or pairs[1:] or pairs[0][0].lower() in known_words):
        return Likeness.POSSIBLE
    return found


def _rejoined(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """Each name as one word, if the two only split their words differently; else two empty lists."""
    one, other = "".join(ours).lower(), "".join(theirs).lower()
    longer = max(ours, theirs, key=len)
    without_a_word = {"".join(longer[:at] + longer[at + 1 :]).lower() for at in range(len(longer))}
    is_same = one == other or _is_plural(one, other) or _is_swap(one, other)
    return ([one], [other]) if is_same and without_a_word.isdisjoint((one, other)) else ([], [])


def _is_plural(one: str, other: str) -> bool:
    """Whether either is the other's plural or possessive. "HTTPS" is not, and neither is "https"."""
    short, long = sorted((one, other), key=len)
    if not long.endswith("s") or not re.search(r"[aeiouy]|[^a-z]", short.lower() if short.islower() else "a"):
        return False
    short = short.lower()
    forms = (short + "s", short + "'s", re.sub("([sxzho])$", r"\1es", short), re.sub("y$", "ies", short))
    return len(short) > 2 and long.lower() in forms


@lru_cache(maxsize=64)  # a finding's advice and its fix ask about the same words
def _of_words(written: str, meant: str, is_in_phrase: bool) -> Likeness:
    if _is_plural(written, meant):
        return Likeness.CLEAR
    if _is_acronym(written) or _is_acronym(meant):
        return Likeness.SIBLING
    written, meant = (word.lower().replace("'", "") for word in (written, meant))
    if min(len(written), len(meant)) < 3 or re.fullmatch("[ivx]+", written + meant):
        return Likeness.SIBLING
    if _without_accents(written) == _without_accents(meant):
        return Likeness.CLEAR
    if _is_swap(written, meant):
        return Likeness.CLEAR if is_in_phrase or len(meant) > 3 else Likeness.POSSIBLE
    if _differ_by_affix(written, meant):
        return Likeness.SIBLING
    if _undoubled(written) == _undoubled(meant):
        return Likeness.CLEAR if len(meant) > 3 else Likeness.POSSIBLE
    return _of_other_letters(written, meant)


def _of_other_letters(written: str, meant: str) -> Likeness:
    head, tail = shared_length(written, meant), shared_length(written[::-1], meant[::-1])
    longest = max(len(written), len(meant))
    if longest - head - tail > 1 or abs(len(written) - len(meant)) > 1:  # more than one typo
        return Likeness.POSSIBLE if head and len(meant) >= _LONG_WORD else Likeness.SIBLING
    if len(written) < len(meant):  # a letter is missing
        is_likely = longest >= (_SHORTEST_WORD if head and tail else _LONG_WORD)
    elif len(written) > len(meant):
        is_likely = head > 0 and len(meant) >= (_SHORTEST_WORD if tail else _LONG_WORD)
    else:
        is_likely = head > 0 and longest >= (_SHORTEST_WORD + 1 if tail else _LONG_WORD + 2)
    if is_likely:
        return Likeness.LIKELY
    return Likeness.POSSIBLE if longest > 3 and (head or len(written) < len(meant)) else Likeness.SIBLING


def _is_acronym(word: str) -> bool:
    capitals = sum(map(str.isupper, word))
    lacks_vowels = word.isascii() and not re.search("[aeiouy]", word.lower())
    return len(word) <= _LONGEST_ACRONYM and (capitals > 1 or lacks_vowels)


def _without_accents(word: str) -> str:
    if any(unicodedata.east_asian_width(sign) == "W" for sign in word):
        return word
    return without_marks(word)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)


def _is_swap(one: str, other: str) -> bool:
    at = shared_length(one, other)
    swapped = one[at : at + 2]
    return one[:at] + swapped[::-1] + one[at + 2 :] == other and not re.search(f"[{_UNSPACED}]", swapped)


def _differ_by_affix(one: str, other: str) -> bool:
    """Whether the words differ by a prefix or ending, as "typical" and "atypical" do."""
    head, tail = shared_length(one, other), shared_length(one[::-1], other[::-1])
    if any(
        _PREFIX.fullmatch(one[:-stem]) and _PREFIX.fullmatch(other[:-stem])
        for stem in range(_SHORTEST_STEM, tail + 1)
    ):
        return True
    return any(
        _ENDING.fullmatch(one[stem:]) and _ENDING.fullmatch(other[stem:])
        for stem in range(_SHORTEST_STEM, head + 1)
    )


def corrected(written: str, meant: str) -> str:
    """The written name with its misspelled words corrected, keeping its spaces, capitals and plurals."""
    ours, theirs = _words_of(written), _words_of(meant)
    for word, right in zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ():
        if word.lower() != right.lower() and not _is_plural(word, right):
            written = written.replace(word, right.capitalize() if word.istitle() else right, 1)
    return written


# Names that differ only by separators, or by a typo.


def _straightened(text: str) -> str:
    return text if text.isascii() else _SINGLE_QUOTES.sub("'", _DOUBLE_QUOTES.sub('"', text))


def without_separators(name: str) -> str:
    """The folded name without separators or curly quotes. A minus stays, as in "Grade A-"."""
    name = _straightened(fold(name))
    spaced = _SEPARATORS.sub(" ", _MINUS.sub("\u2212", name) if "-" in name else name)
    return _BETWEEN_DIGITS.sub("-", spaced).replace(" ", "")


def visible(name: str) -> str:
    """The name without characters that take no room, and with a plain space for any other."""
    return name if name.isascii() else re.sub(r"\s", " ", _INVISIBLE.sub("", name))


def undecorated(name: str) -> str:
    """The name without invisible characters, and without emoji at its start or end."""
    return name if name.isascii() else _OUTER_EMOJI.sub("", visible(name))


def bare_heading_key(text: str) -> str:
    """A heading's loose key, without its number and emoji."""
    return loose_heading_key(undecorated(_NUMBERING.sub("", undecorated(text))))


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

    Only names with the same digits and the same first or last two letters count: 2024-01-02 is not
    a misspelling of 2024-01-03.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [name for name in names if len(name) >= _SHORTEST_TYPO]
        self._by_end = [grouped((name[end], name) for name in self._names) for end in _ENDS]
        self._by_digits: dict[tuple[int, str], dict[str, list[str]]] = {}
        self._compared = 0

    @cached_property
    def _by_piece(self) -> dict[str, list[str]]:
        return grouped((piece, name) for name in self._names for piece in set(_pieces(name)))

    def containing(self, text: str) -> list[str]:
        """The names that hold this text, if it has four characters or more."""
        fewest = min((self._by_piece.get(piece, []) for piece in _pieces(text)), key=len, default=[])
        return [name for name in fewest if text in name]

    def _sharing_an_end(self, name: str) -> Iterator[tuple[list[str], slice]]:
        """The names that share an end and all digits with this one, and which of them are about as long."""
        for side, end in enumerate(_ENDS):
            if (key := (side, name[end])) not in self._by_digits:
                alike = sorted(self._by_end[side].get(name[end], ()), key=len)
                self._by_digits[key] = grouped((_digits(other), other) for other in alike)
            names = self._by_digits[key].get(_digits(name), [])
            yield names, slice(*(bisect_left(names, len(name) + more, key=len) for more in (-2, 3)))

    def _sharing_a_piece(self, name: str, typos: int) -> list[list[str]]:
        """The holders of the name's rarest pieces that lie apart. Each typo spoils at most one of those."""
        holders = [self._by_piece.get(piece, []) for piece in _pieces(name)]
        chosen: list[int] = []
        for at in sorted(range(len(holders)), key=lambda at: len(holders[at])):
            if len(chosen) <= typos and all(abs(at - other) > _PIECE for other in chosen):
                chosen.append(at)
        return [holders[at] for at in chosen] if len(chosen) > typos else [self._names]

    def _candidates(self, name: str, typos: int) -> list[str]:
        by_end = list(self._sharing_an_end(name))
        count = sum(part.stop - part.start for _, part in by_end)
        self._compared += count
        if self._compared > _COST_OF_PIECES * len(self._names):
            by_piece = self._sharing_a_piece(name, typos)
            if sum(map(len, by_piece)) < count:
                near = near_spellings(name, list(chain.from_iterable(by_piece)), typos, limit=None)
                alike = (other for other in near if any(other[end] == name[end] for end in _ENDS))
                return [other for other in alike if _digits(other) == _digits(name)]
        return list(chain.from_iterable(names[part] for names, part in by_end))

    def nearest(self, name: str, grade: Callable[[str, str], Likeness] = likeness) -> list[str]:
        """The names that `grade` rates best, and among those the ones with the fewest typos."""
        most = 1 if len(name) < 9 else 2
        if len(name) < _SHORTEST_TYPO or not (candidates := self._candidates(name, most)):
            return []
        found = near_spellings(name, candidates, most)
        ranks = {near: (rating, -typos) for near, typos in found.items() if (rating := grade(name, near))}
        return sorted(near for near, rank in ranks.items() if rank == max(ranks.values()))


def _pieces(name: str) -> list[str]:
    return [name[at : at + _PIECE] for at in range(len(name) - _PIECE + 1)]


def _digits(name: str) -> str:
    return "".join(_DIGIT.findall(name))
