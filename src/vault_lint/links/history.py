"""What a broken link used to reach, and what has become of that."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import Heading, Link
from vault_lint.model.paths import folder_of, heading_key, is_hidden, is_within, join, nfc, relative
from vault_lint.model.text import decode, encode
from vault_lint.readers.github import slug
from vault_lint.vault.names import NameIndex, names_of
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import compared, memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.git.history import History
    from vault_lint.git.successors import Renames

_MOST_VERSIONS = 100
_WORD = r"[^\W_]+"


class Section(NamedTuple):
    heading: Heading
    key: str
    lines: frozenset[str]


@memoized
def sections_of(vault: Vault, text: str) -> list[Section]:
    from vault_lint.syntax.parse import parse

    headings = [heading for heading in parse(encode(text)).headings if heading.top_level]
    ends = [*(heading.start for heading in headings[1:]), len(text)]
    return [
        Section(heading, heading_key(heading.text), lines_of(text[heading.end : end]))
        for heading, end in zip(headings, ends, strict=False)
    ]


def lines_of(text: str) -> frozenset[str]:
    """The lines that hold text, without the marks of headings."""
    return frozenset(line.strip("#=- \t") for line in text.splitlines()) - {""}


def _is_same_section(old: Section, new: Section) -> bool:
    is_alike = old.lines == new.lines or 2 * len(old.lines & new.lines) >= len(old.lines) > 0
    return is_alike and old.heading.level == new.heading.level


@memoized
def positions_by_key(vault: Vault, text: str) -> dict[str, list[int]]:
    return grouped((section.key, place) for place, section in enumerate(sections_of(vault, text)))


@memoized
def _kept_runs(vault: Vault, old_text: str, new_text: str) -> list[tuple[int, int, int]]:
    """The runs of headings that both texts have: each one's start in the old and the new, and its length."""
    from rapidfuzz.distance import LCSseq

    old, new = ([section.key for section in sections_of(vault, text)] for text in (old_text, new_text))
    return [(run.a, run.b, run.size) for run in LCSseq.editops(old, new).as_matching_blocks()]


def _retitled(vault: Vault, key: str, old_text: str, new_text: str) -> str | None:
    """The key of the new heading that stands in the old one's place, above the same text."""
    old, new = sections_of(vault, old_text), sections_of(vault, new_text)
    keys = positions_by_key(vault, old_text)
    if len(keys.get(key, ())) != 1:
        return None
    [place], kept = keys[key], _kept_runs(vault, old_text, new_text)
    following = bisect_right(kept, place, key=itemgetter(0))
    start, new_start, size = kept[following - 1] if following else (0, 0, 0)
    first, new_first, (last, new_last, _) = start + size, new_start + size, kept[following]
    if first > place:
        return None
    positions = range(new_first, new_last)
    if len(positions) == last - first:
        positions = positions[place - first :][:1]
    elif not old[place].lines:
        return None
    added = (new[position] for position in positions if new[position].key not in keys)
    found = [section.key for section in added if _is_same_section(old[place], section)]
    return found[0] if len(found) == 1 else None


def _history(vault: Vault) -> "History":
    from vault_lint.git.history import history_of

    return history_of(vault.history(), vault.git_state(), use_cache=vault.run_options.cache)


@memoized
def _renames(vault: Vault) -> "Renames":
    """The rename detector. Its answers depend on any file's contents, so they are never cached."""
    from vault_lint.git.successors import Renames

    return Renames(vault.snapshot, _history(vault))


@compared
def _gone_and_arrived(vault: Vault) -> tuple[list[str], list[str]]:
    """The paths that have existed and do not now, and the files that may once have had another path.

    This much depends on git and on the list of files alone, and rules out most questions.
    """
    from vault_lint.git.successors import Renames

    renames = Renames(vault.listed, _history(vault))
    gone = (relative(path, vault.prefix) for path in renames.removed)
    return (
        sorted(path for path in gone if not is_hidden(path)),
        sorted(relative(path, vault.prefix) for path in renames.arrivals),
    )


@memoized
def _gone(vault: Vault) -> NameIndex:
    return NameIndex(_gone_and_arrived(vault)[0])


@memoized
def _arrivals(vault: Vault) -> set[str]:
    return set(_gone_and_arrived(vault)[1])


@memoized
def _former_paths(vault: Vault, path: str) -> list[str]:
    if path not in _arrivals(vault):
        return []
    return [relative(old, vault.prefix) for old in _renames(vault).predecessors(join(vault.prefix, path))]


def renamed_file(vault: Vault, source: str, link_path: str) -> str | None:
    """The file that a link path reached before it, or the note with the link, was renamed."""
    if not _gone(vault).by_name:
        return None
    folders = [folder_of(source)]
    if link_path.startswith(("./", "../")):
        folders += map(folder_of, _former_paths(vault, source))
    return _reached(vault, link_path, *folders)


@memoized
def _reached(vault: Vault, link_path: str, *folders: str) -> str | None:
    ends: set[str | None] = set()
    for folder in folders:
        if match := names_of(vault).resolve(link_path, folder):
            ends.add(match.path)
        elif match := _gone(vault).resolve(link_path, folder):
            for old in match.rivals or [match.path]:
                ends.add(successor(vault, old))
                if len(ends) > 1 or None in ends:
                    return None
    return ends.pop() if len(ends) == 1 else None


@memoized
def _gone_by_route(vault: Vault, reader: Reader) -> dict[str, list[str]]:
    gone = _gone_and_arrived(vault)[0]
    return grouped((name.strip("/"), old) for old in gone for name in reader.lost_names(vault, old))


def renamed_page(vault: Vault, source: str, link: Link) -> str | None:
    """The file that was at the link's address on a site before it was renamed."""
    for reader in vault.readers.covering(source):
        if reader.reads(link) and (route := reader.route_in(vault, source, link).strip("/")):
            ends = {successor(vault, old) for old in _gone_by_route(vault, reader).get(route, ())}
            if len(ends) == 1:
                return ends.pop()
    return None


def former_files(vault: Vault, path: str) -> list[str]:
    """The files that have been at this path or below it, and are not now."""
    return [old for old in _gone_and_arrived(vault)[0] if is_within(old, path)]


def successor(vault: Vault, old: str) -> str | None:
    """The file that a removed path was renamed to."""
    new = _renames(vault).successor(join(vault.prefix, old))
    path = relative(new, vault.prefix) if new else None
    return None if path is None or is_hidden(path) else path


@memoized
def _blob_text(vault: Vault, path: str, blob: str) -> str | None:
    """An unchanged file's text is the very same string, which each link then compares in no time."""
    text, current = None if (data := vault.blob(blob)) is None else decode(data), vault.text(path)
    return current if text == current else text


@compared
def _earlier_blobs(vault: Vault, path: str) -> list[str]:
    history = _history(vault)
    for place in (path, *_former_paths(vault, path)):
        if (place := join(vault.prefix, place)) in history.blobs:
            return [history.blobs[place], *history.versions.get(place, "").split()[::-1]][:_MOST_VERSIONS]
    return []


def earlier_versions(vault: Vault, path: str) -> Iterator[tuple[str, str]]:
    """The blob and text of each earlier version, latest first."""
    texts = ((blob, _blob_text(vault, path, blob)) for blob in _earlier_blobs(vault, path))
    return ((blob, text) for blob, text in texts if text is not None)


@memoized
def retitled_heading(vault: Vault, path: str, piece: str) -> Heading | None:
    """The heading that was retitled in place, perhaps more than once, from this text or slug."""
    texts = [vault.text(path)]
    for _, text in earlier_versions(vault, path):
        if text == texts[-1]:
            continue
        texts.append(text)
        if key := key_in(vault, text, piece):
            break
    else:
        return None
    for old, new in pairwise(reversed(texts)):
        if key and key not in positions_by_key(vault, new):
            key = _retitled(vault, key, old, new)
    found = positions_by_key(vault, texts[0]).get(key, []) if key else []
    return sections_of(vault, texts[0])[found[0]].heading if len(found) == 1 else None


def renamed_view(vault: Vault, base: str, name: str) -> str | None:
    """The name that a base's view has taken in place, perhaps in several steps."""
    from vault_lint.syntax.parse import parse

    versions, key = [], heading_key(name)
    for _, text in chain([("", vault.text(base))], earlier_versions(vault, base)):
        symbols = parse(encode(text), "base").symbols
        versions.append([symbol.name for symbol in symbols if symbol.kind == "view"])
        if key in map(heading_key, versions[-1]):
            break
    else:
        return None
    name = next(view for view in versions[-1] if heading_key(view) == key)
    for old, new in pairwise(reversed(versions)):
        if name not in new:
            if len(old) != len(new) or new[old.index(name)] in old:
                return None
            name = new[old.index(name)]
    return name


@memoized
def _words_in(vault: Vault, text: str) -> set[str]:
    return set(re.findall(_WORD, nfc(text).lower()))


@memoized
def _positions_by_slug(vault: Vault, text: str) -> dict[str, list[int]]:
    sections = enumerate(sections_of(vault, text))
    return grouped((slug(section.heading.text), position) for position, section in sections)


def key_in(vault: Vault, text: str, piece: str) -> str | None:
    """The key of the first heading in the text that the piece names, by its words or by its slug."""
    word = max(re.findall(_WORD, heading_key(piece)), key=len, default="")
    if word and word not in _words_in(vault, text):  # parsing is costly, and most versions lack the word
        return None
    by_words = positions_by_key(vault, text).get(heading_key(piece), [])
    found = by_words[:1] + _positions_by_slug(vault, text).get(piece, [])[:1]
    return sections_of(vault, text)[min(found)].key if found else None
