"""The rename detector: which added file is which deleted one.

Git's own is not enough. It needs an index, and a move rewrites a note's links, which may be most of the note.
Patterns find the links, not the parser: a missed one only makes two notes seem less alike.
"""

import re
from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from posixpath import splitext
from typing import NamedTuple
from urllib.parse import unquote

from vault_lint.files.repo import EMPTY_BLOBS, MissingObjectError, blob_id
from vault_lint.model.counting import grouped
from vault_lint.model.note import is_text, kind_of
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.model.text import decode, encode, regex

LineSet = frozenset[bytes]

# What leads up to a link's path, and the path. It stops at a colon, so a URL's path is not taken.
_LINK = regex(
    rb"""(\[\[ | \]\( | ^[ ]{0,3}\[[^\[\]\n]++\]:[ \t]*+ | (?:src|href)=["'] | "file":[ ]?")
    (?: <([^<>\#:\n]*+)>? | ((?>[^][()<>|\#:"\n]++ | \([^][()\n]*+\))*+) )""",
    re.VERBOSE | re.MULTILINE,
)
_MOST_SHARERS = 20  # text in more documents than this identifies none, and comparing is quadratic
_PIECE_BYTES = 64  # so that an edit to the end of a long paragraph leaves its start alike


class Files(NamedTuple):
    """The files that only one side of a change has."""

    ids: Mapping[str, str]  # each one's blob id or other digest, or "" if it must be read
    read: Callable[[str], bytes]

    def without(self, paths: Iterable[str]) -> "Files":
        taken = set(paths)
        return self._replace(ids={path: digest for path, digest in self.ids.items() if path not in taken})


def find_renames(
    deleted: Files, added: Files, known: Mapping[str, str] = {}, *, guess: bool = True
) -> dict[str, str]:
    """Map deleted paths to added ones: by equal contents, then by similar text, then by name.

    `known` are the change's other renames. Only with `guess` is a name enough, or one of several copies.
    """
    if not deleted.ids or not added.ids:
        return {}
    pairs = _paired_copies(deleted, added, guess)
    deleted, added = deleted.without(pairs), added.without(pairs.values())
    named = _paired_by_name(deleted.ids, added.ids) if guess else {}
    if len(named) == len(deleted.ids) == len(added.ids):
        return pairs | named  # a folder has moved, and nothing need be read
    pairs |= _paired_by_text(deleted, added, {**known, **pairs})
    if not guess:
        return pairs
    deleted, added = deleted.without(pairs), added.without(pairs.values())
    return pairs | _paired_by_name(deleted.ids, added.ids)


def _paired_copies(deleted: Files, added: Files, guess: bool) -> dict[str, str]:
    width = max(map(len, deleted.ids.values()))  # the ids that git gave may be SHA-256
    olds = _by_contents(deleted, {splitext(path)[1].lower() for path in added.ids}, width)
    news = _by_contents(added, {ending for _, ending in olds}, width)
    pairs: dict[str, str] = {}
    for key in olds.keys() & news.keys():
        named = _paired_by_name(olds[key], news[key])
        pairs |= named
        gone, come = set(olds[key]).difference(named), set(news[key]).difference(named.values())
        if guess or len(gone) == len(come) == 1:
            pairs.update(zip(sorted(gone), sorted(come), strict=False))
    return pairs


def _by_contents(files: Files, endings: set[str], width: int) -> dict[tuple[str, str], list[str]]:
    """The files with one of these endings, by digest and ending. Empty files say nothing."""
    found = []
    for path, digest in files.ids.items():
        if (ending := splitext(path)[1].lower()) in endings:
            with suppress(OSError):
                if (digest := digest or blob_id(files.read(path), width)) not in EMPTY_BLOBS:
                    found.append(((digest, ending), path))
    return grouped(found)


def _paired_by_name(deleted: Collection[str], added: Collection[str]) -> dict[str, str]:
    """The files that share a name with just one on the other side, counting as many folders as that takes."""
    pairs: dict[str, str] = {}
    depth = 1
    while deleted and added:
        olds, news = _by_ending(deleted, depth), _by_ending(added, depth)
        deleted, added = [], []
        for ending in olds.keys() & news.keys():
            if len(olds[ending]) == len(news[ending]) == 1:
                pairs[olds[ending][0]] = news[ending][0]
            elif len(ending) == depth:  # files of the same name, which their folders may tell apart
                deleted += olds[ending]
                added += news[ending]
        depth += 1
    return pairs


def _by_ending(paths: Iterable[str], depth: int) -> dict[tuple[str, ...], list[str]]:
    return grouped((tuple(fold(path).split("/")[-depth:]), path) for path in paths)


def _link_name(path: str) -> bytes:
    return encode(without_md(fold(unquote(name_of(path.strip().rstrip("\\"))))))


def comparable_text(data: bytes, names: Mapping[bytes, bytes] = {}) -> bytes:
    """The text with each link's path cut down to a name, which `names` may replace."""

    def shorten(link: re.Match[bytes]) -> bytes:
        name = _link_name(decode(link[2] or link[3] or b""))
        return link[1] + names.get(name, name)

    return _LINK.sub(shorten, data)


def comparable_lines(data: bytes, names: Mapping[bytes, bytes] = {}) -> LineSet:
    return frozenset(map(bytes.strip, comparable_text(data, names).splitlines())) - {b""}


def weight(lines: Iterable[bytes]) -> int:
    return sum(map(len, lines))


def _paired_by_text(deleted: Files, added: Files, renames: Mapping[str, str]) -> dict[str, str]:
    """The documents that are at least half alike and each other's only best match.

    Their links will have followed `renames`.
    """
    if not any(map(is_text, deleted.ids)) or not any(map(is_text, added.ids)):
        return {}
    olds = _pieces(deleted, {_link_name(old): _link_name(new) for old, new in renames.items()})
    news = _pieces(added, {})
    common = {
        piece
        for side in (olds, news)
        for piece, count in Counter(chain.from_iterable(side.values())).items()
        if count > _MOST_SHARERS
    }
    holders = grouped((piece, path) for path, pieces in news.items() for piece in pieces - common)
    weights = {path: weight(pieces - common) for path, pieces in news.items()}
    scores = []
    for old, pieces in olds.items():
        shared: Counter[str] = Counter()
        for piece in pieces:
            shared.update(dict.fromkeys(holders.get(piece, ()), len(piece)))
        own = weight(pieces - common)
        likenesses = ((size / max(own, weights[new]), new) for new, size in shared.items())
        scores += [
            (score, old, new) for score, new in likenesses if score >= 0.5 and kind_of(old) == kind_of(new)
        ]
    forwards = _only_best((old, (score, new)) for score, old, new in scores)
    backwards = _only_best((new, (score, old)) for score, old, new in scores)
    return {old: new for old, new in forwards.items() if backwards.get(new) == old}


def _pieces(files: Files, names: dict[bytes, bytes]) -> dict[str, LineSet]:
    """The pieces of each document's lines. Raises MissingObjectError if a partial clone lacks one."""
    found = {}
    for path in filter(is_text, files.ids):
        try:
            # Its links to itself change with its name.
            lines = comparable_lines(files.read(path), ChainMap({_link_name(path): b""}, names))
        except MissingObjectError:
            raise
        except OSError:
            continue
        found[path] = frozenset(
            line[start : start + _PIECE_BYTES]
            for line in lines
            for start in range(0, len(line), _PIECE_BYTES)
        )
    return found


def _only_best(scored: Iterable[tuple[str, tuple[float, str]]]) -> dict[str, str]:
    """Each path's best match, unless two are equally good."""
    ranked = {path: sorted(rivals, reverse=True) for path, rivals in grouped(scored).items()}
    return {path: best[0][1] for path, best in ranked.items() if len(best) == 1 or best[0][0] > best[1][0]}
