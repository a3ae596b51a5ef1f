"""What a broken link used to reach, and what has become of that file, heading, section or block."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

from vault_lint.files.repo import GitError
from vault_lint.model.counting import grouped
from vault_lint.model.note import Heading, Kind, Link, Note
from vault_lint.model.paths import folder_of, heading_key, is_hidden, is_within, join, nfc, relative
from vault_lint.model.text import decode, encode, line_start
from vault_lint.model.typos import bare_heading_key
from vault_lint.readers.github import slug
from vault_lint.vault.anchors import fragment_pieces
from vault_lint.vault.names import NameIndex, names_of
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import compared, memoized, note_index
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.git.history import History
    from vault_lint.git.successors import Renames

_MOST_VERSIONS = 100
_WORD = r"[^\W_]+"
_MOST_CANDIDATES = 200  # a heading that more notes have is part of a template


class _Section(NamedTuple):
    heading: Heading
    key: str
    lines: frozenset[str]


def _parsed(text: str, kind: Kind = "note") -> Note:
    from vault_lint.syntax.parse import parse

    return parse(encode(text), kind)


@memoized
def _sections_of(vault: Vault, text: str) -> list[_Section]:
    headings = [heading for heading in _parsed(text).headings if heading.top_level]
    ends = [*(heading.start for heading in headings[1:]), len(text)]
    return [
        _Section(heading, heading_key(heading.text), _lines_of(text[heading.end : end]))
        for heading, end in zip(headings, ends, strict=False)
    ]


def _lines_of(text: str) -> frozenset[str]:
    """The lines that hold text, without the marks of headings."""
    return frozenset(line.strip("#=- \t") for line in text.splitlines()) - {""}


def _is_same_section(old: _Section, new: _Section) -> bool:
    is_alike = old.lines == new.lines or 2 * len(old.lines & new.lines) >= len(old.lines) > 0
    return is_alike and old.heading.level == new.heading.level


@memoized
def _positions_by_key(vault: Vault, text: str) -> dict[str, list[int]]:
    return grouped((section.key, place) for place, section in enumerate(_sections_of(vault, text)))


@memoized
def _kept_runs(vault: Vault, old_text: str, new_text: str) -> list[tuple[int, int, int]]:
    """The runs of headings that both texts have: each one's start in the old and the new, and its length."""
    from rapidfuzz.distance import LCSseq

    old, new = ([section.key for section in _sections_of(vault, text)] for text in (old_text, new_text))
    return [(run.a, run.b, run.size) for run in LCSseq.editops(old, new).as_matching_blocks()]


@memoized
def _unnumbered(vault: Vault, text: str) -> dict[tuple[str, frozenset[str]], list[str]]:
    """The headings' keys, by what stays the same when they are renumbered."""
    sections = _sections_of(vault, text)
    return grouped(((bare_heading_key(heading.text), lines), key) for heading, key, lines in sections)


def _retitled(vault: Vault, key: str, old_text: str, new_text: str) -> str | None:
    """The key of the new heading that stands in the old one's place, above the same text."""
    old, new = _sections_of(vault, old_text), _sections_of(vault, new_text)
    keys = _positions_by_key(vault, old_text)
    if len(keys.get(key, ())) != 1:
        return None
    [place], kept = keys[key], _kept_runs(vault, old_text, new_text)
    unnumbered = bare_heading_key(old[place].heading.text), old[place].lines
    was, now = (_unnumbered(vault, text).get(unnumbered, []) for text in (old_text, new_text))
    if unnumbered[0] and len(was) == len(now) == 1:
        return now[0]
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
    return grouped((route, old) for old in gone for route in reader.former_routes(vault, old))


def renamed_page(vault: Vault, source: str, link: Link) -> str | None:
    """The file that the link's address or `ref` reached on a site before that file was renamed."""
    for reader in vault.readers.covering(source):
        for route in filter(None, reader.routes_in(vault, source, link)) if reader.reads(link) else ():
            if ends := {successor(vault, old) for old in _gone_by_route(vault, reader).get(route, ())}:
                return ends.pop() if len(ends) == 1 else None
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


def _earlier_versions(vault: Vault, path: str) -> Iterator[tuple[str, str]]:
    """The blob and text of each earlier version, latest first."""
    texts = ((blob, _blob_text(vault, path, blob)) for blob in _earlier_blobs(vault, path))
    return ((blob, text) for blob, text in texts if text is not None)


@memoized
def retitled_heading(vault: Vault, path: str, piece: str) -> Heading | None:
    """The heading that was retitled in place, perhaps more than once, from this text or slug."""
    texts = [vault.text(path)]
    for _, text in _earlier_versions(vault, path):
        if text == texts[-1]:
            continue
        texts.append(text)
        if key := _key_in(vault, text, piece):
            break
    else:
        return None
    for old, new in pairwise(reversed(texts)):
        if key and key not in _positions_by_key(vault, new):
            key = _retitled(vault, key, old, new)
    found = _positions_by_key(vault, texts[0]).get(key, []) if key else []
    return _sections_of(vault, texts[0])[found[0]].heading if len(found) == 1 else None


def renamed_view(vault: Vault, base: str, name: str) -> str | None:
    """The name that a base's view has taken in place, perhaps in several steps."""
    versions, key = [], heading_key(name)
    for _, text in chain([("", vault.text(base))], _earlier_versions(vault, base)):
        symbols = _parsed(text, "base").symbols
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
    sections = enumerate(_sections_of(vault, text))
    return grouped((slug(section.heading.text), position) for position, section in sections)


def _key_in(vault: Vault, text: str, piece: str) -> str | None:
    """The key of the first heading in the text that the piece names, by its words or by its slug."""
    word = max(re.findall(_WORD, heading_key(piece)), key=len, default="")
    if word and word not in _words_in(vault, text):  # parsing is costly, and most versions lack the word
        return None
    by_words = _positions_by_key(vault, text).get(heading_key(piece), [])
    found = by_words[:1] + _positions_by_slug(vault, text).get(piece, [])[:1]
    return _sections_of(vault, text)[min(found)].key if found else None


# The note to which a whole section, or a block with an id, has moved.


class MovedSection(NamedTuple):
    path: str
    has_heading: bool  # False if the note took the heading for its name


@note_index
def _by_heading(path: str, note: Note) -> list[tuple[str, str]]:
    keys = {heading_key(heading.text) for heading in note.headings if heading.top_level}
    return [(key, path) for key in keys]


def _section_lines(vault: Vault, text: str, key: str) -> frozenset[str]:
    """The lines under the only heading with this key, subsections included."""
    sections = _sections_of(vault, text)
    if len(positions := _positions_by_key(vault, text).get(key, [])) != 1:
        return frozenset()
    heading = sections[positions[0]].heading
    later = (sections[position].heading for position in range(positions[0] + 1, len(sections)))
    end = next((other.start for other in later if other.level <= heading.level), len(text))
    return _lines_of(text[heading.end : end])


@memoized
def _text_beside(vault: Vault, path: str, blob: str, other: str) -> str:
    """What the other note said when this version of `path` was committed."""
    from vault_lint.git.history import list_commits

    if repo := vault.history():
        with suppress(OSError, GitError):
            commits = [*list_commits(repo, f"--find-object={blob}", "HEAD", folder=join(vault.prefix, path))]
            return decode(repo.blob(f"{commits[-1].id if commits else 'HEAD'}:{join(vault.prefix, other)}"))
    return ""


@memoized
def moved_section(vault: Vault, path: str, fragment: str) -> MovedSection | None:
    """The only note that has gained every line of the section which the fragment used to name."""
    if len(pieces := fragment_pieces(fragment)) != 1:
        return None
    versions = (
        (blob, text, _key_in(vault, text, pieces[0])) for blob, text in _earlier_versions(vault, path)
    )
    blob, old_text, key = next((version for version in versions if version[2]), ("", "", None))
    if not key or not (lines := _section_lines(vault, old_text, key)):
        return None
    if retitled_heading(vault, path, pieces[0]):
        return None
    if len(headed := vault.lookup(_by_heading, key)) > _MOST_CANDIDATES:
        return None
    named = (note for note in names_of(vault).candidates(pieces[0]) if note not in headed)
    holders = [note for note in headed if lines <= _section_lines(vault, vault.text(note), key)]
    holders += [note for note in named if lines <= _lines_of(vault.text(note))]
    found = [note for note in holders if note != path and vault.is_checked(note)]
    # A section that both notes had, as from a template, was deleted here and did not move.
    if len(found) != 1 or lines <= _lines_of(_text_beside(vault, path, blob, found[0])):
        return None
    return MovedSection(found[0], found[0] in headed)


@note_index
def _by_block_id(path: str, note: Note) -> list[tuple[str, str]]:
    return [(name, path) for name in {block.name.lower() for block in note.blocks if not block.dead}]


def notes_with_block(vault: Vault, fragment: str) -> list[str]:
    """The checked notes that have a block with this id."""
    return sorted(filter(vault.is_checked, vault.lookup(_by_block_id, fragment.strip("#^").lower())))


def _block_lines(text: str, note: Note) -> dict[str, str]:
    """For each id that one block has, the last line of text in that block, without indentation."""
    live = (block for block in note.blocks if not block.dead)
    found = {}
    for name, (start, *others) in grouped((block.name.lower(), block.start) for block in live).items():
        while start and text[start - 1] in "^ \t\r\n":
            start -= 1
        if start and not others:
            found[name] = text[line_start(text, start) : start].strip()
    return found


@memoized
def _earlier_block_lines(vault: Vault, text: str) -> dict[str, str]:
    return _block_lines(text, _parsed(text))


@memoized
def _current_block_lines(vault: Vault, path: str) -> dict[str, str]:
    return _block_lines(vault.text(path), vault.note(path))


@memoized
def _ids_in(vault: Vault, text: str) -> set[str]:
    """All that is written like a block id, and not in a link, in lower case."""
    return set(re.findall(r"(?<!#)\^([a-z\d-]+)", text.lower()))


@memoized
def moved_block(vault: Vault, path: str, fragment: str) -> str | None:
    """The only note that has gained the block which the fragment used to name, with the same id and text."""
    name = fragment.strip("#^").lower()
    if name in _ids_in(vault, vault.text(path)):
        return None
    likely = ((blob, text) for blob, text in _earlier_versions(vault, path) if name in _ids_in(vault, text))
    blob, old_text = next(likely, ("", ""))
    if not (line := _earlier_block_lines(vault, old_text).get(name)):
        return None
    others = notes_with_block(vault, name)
    if len(others) > _MOST_CANDIDATES:
        return None
    found = [note for note in others if _current_block_lines(vault, note).get(name) == line]
    if len(found) != 1 or name in _ids_in(vault, _text_beside(vault, path, blob, found[0])):
        return None
    return found[0]
