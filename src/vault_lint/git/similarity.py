"""Pair a deleted document with an added one that differs from it in how its links are written.

A move rewrites a note's links. Where they are most of the note, git sees a deletion and an addition.
Patterns find the links, not the parser: a missed one only makes two notes seem less alike.
"""

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from urllib.parse import unquote

from vault_lint.common.groups import grouped
from vault_lint.common.regex import regex
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.model.text import decode, encode

LineSet = frozenset[bytes]

# What leads up to a link's path, and the path. It stops at a colon, so a URL's path is not taken.
_LINK = regex(
    rb"""(\[\[ | \]\( | ^[ ]{0,3}\[[^\[\]\n]++\]:[ \t]*+ | (?:src|href)=["'] | "file":[ ]?")
    (?: <([^<>\#:\n]*+)>? | ((?>[^][()<>|\#:"\n]++ | \([^][()\n]*+\))*+) )""",
    re.VERBOSE | re.MULTILINE,
)
_MOST_SHARERS = 20  # a line in more documents than this identifies none, and comparing is quadratic


def _link_name(path: str) -> bytes:
    return encode(without_md(fold(unquote(name_of(path.strip().rstrip("\\"))))))


def comparable_lines(data: bytes, names: Mapping[bytes, bytes] = {}) -> LineSet:
    """The lines that are not blank, with each link's path cut down to a name, which `names` may replace."""

    def shorten(link: re.Match[bytes]) -> bytes:
        name = _link_name(decode(link[2] or link[3] or b""))
        return link[1] + names.get(name, name)

    return frozenset(map(bytes.strip, _LINK.sub(shorten, data).splitlines())) - {b""}


def weight(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))


def pair_by_text(
    deleted: Iterable[str],
    added: Iterable[str],
    read_old: Callable[[str], bytes],
    read_new: Callable[[str], bytes],
    renames: Mapping[str, str],
) -> dict[str, str]:
    """Map deleted paths to added ones that are at least 50% similar and each other's only best match.

    `renames` are those that the same change is known to make, which its links will have followed.
    """
    deleted, added = list(filter(kind_of, deleted)), list(filter(kind_of, added))
    if not deleted or not added:
        return {}
    new_names = {_link_name(old): _link_name(new) for old, new in renames.items()}
    olds = _read_all(deleted, read_old, new_names)
    news = _read_all(added, read_new, {}) if olds else {}
    holders = grouped((line, path) for path, lines in news.items() for line in lines)
    old_counts = Counter(line for lines in olds.values() for line in lines)
    weights = {path: weight(lines) for path, lines in news.items()}
    scores = []
    for old, lines in olds.items():
        shared: Counter[str] = Counter()
        for line in lines:
            if max(old_counts[line], len(holders.get(line, ()))) <= _MOST_SHARERS:
                shared.update(dict.fromkeys(holders.get(line, ()), len(line)))
        own = weight(lines)
        likenesses = ((size / max(own, weights[new]), new) for new, size in shared.items())
        scores += [
            (score, old, new) for score, new in likenesses if score >= 0.5 and kind_of(old) == kind_of(new)
        ]
    forwards = _only_best((old, (score, new)) for score, old, new in scores)
    backwards = _only_best((new, (score, old)) for score, old, new in scores)
    return {old: new for old, new in forwards.items() if backwards.get(new) == old}


def _read_all(
    paths: list[str], read: Callable[[str], bytes], names: dict[bytes, bytes]
) -> dict[str, LineSet]:
    """The lines of each document that has links. Git has already compared the other documents."""
    found = {}
    for path in paths:
        with suppress(OSError):
            if _LINK.search(data := read(path)):
                # Its links to itself change with its name.
                found[path] = comparable_lines(data, ChainMap({_link_name(path): b""}, names))
    return found


def _only_best(scored: Iterable[tuple[str, tuple[float, str]]]) -> dict[str, str]:
    ranked = {path: sorted(rivals, reverse=True) for path, rivals in grouped(scored).items()}
    return {path: best[0][1] for path, best in ranked.items() if len(best) == 1 or best[0][0] > best[1][0]}
