"""Which headings a link names, and how to make it name others."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from operator import attrgetter

from vault_lint.links.resolving import chosen_readers, readers_of, showing
from vault_lint.links.spelling import in_scalar, url_part, with_target
from vault_lint.model.counting import grouped
from vault_lint.model.note import Heading, Link, kind_of
from vault_lint.model.paths import heading_key
from vault_lint.model.plan import Edit
from vault_lint.model.text import Span
from vault_lint.model.typos import NearNames
from vault_lint.readers.generator import Generator, address_in, letters_of, title_and_id
from vault_lint.readers.github import GITHUB
from vault_lint.syntax.canvas import string_spans
from vault_lint.syntax.quoted import escaped
from vault_lint.vault.anchors import as_fragment, fragment_pieces, outline
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


def reader_of_headings(vault: Vault, path: str, link: Link, source: str) -> Reader | None:
    """The first of the link's readers in which it names a heading of the note `path`."""
    readers = showing(readers_of(vault, source), link)
    return next((reader for reader in readers if reader.headings(vault, path, link)), None)


def named_headings(vault: Vault, path: str, link: Link, source: str) -> list[int]:
    """The positions of the headings that the link names, in the first reader that finds any."""
    reader = reader_of_headings(vault, path, link, source)
    return reader.headings(vault, path, link) if reader else []


def finds_place(vault: Vault, reader: Reader, path: str, link: Link) -> bool:
    """Whether the reader finds the link's fragment in that file."""
    probe = with_target(link, "#" + (link.url or link.target).partition("#")[2])
    return kind_of(path) != "note" or reader.resolve(vault, path, probe).trouble not in ("heading", "block")


def fragment_for(vault: Vault, path: str, link: Link, place: int, readers: Sequence[Reader]) -> str | None:
    """A fragment for the link that names the heading at `place` in each of these readers, if one does."""
    for piece in filter(None, (reader.anchor(vault, path, place) for reader in readers)):
        probe = with_target(link, "#" + piece)
        if all(reader.headings(vault, path, probe)[-1:] == [place] for reader in readers):
            return piece
    return None


def pieces_for(link: Link, headings: Sequence[Heading]) -> list[str]:
    """A fragment for a chain of headings. Each piece of the link that still fits stays as it is."""
    old = fragment_pieces(link.fragment)
    kept = {heading_key(piece): piece for piece in old}
    pieces = [as_fragment(heading.text) for heading in headings]
    if GITHUB.shows(link) and old == [_as_slug(piece) for piece in old]:
        pieces = [_as_slug(piece) or piece for piece in pieces]
    keys = (heading_key(heading.text) for heading in headings)
    return [kept.get(key, piece) for key, piece in zip(keys, pieces, strict=True)]


def _as_slug(piece: str) -> str:
    """GitHub's anchor for a single word, which Obsidian reads too; else ""."""
    return piece.lower() if re.fullmatch(r"[\w-]+", piece) else ""


@lru_cache(maxsize=1)
def _subpaths(canvas: str) -> dict[int, Span | None]:
    """For the start of each string of a card, where that card's subpath is."""
    spans = string_spans(canvas)
    return {span.start: spans.get((*steps[:2], "subpath")) for steps, span in spans.items()}


def fragment_edit(source: str, link: Link, text: str, pieces: Sequence[str]) -> Edit:
    """Replace the fragment of a link that has one."""
    fragment = "#".join(url_part(piece, link, text) if link.url else piece for piece in pieces)
    start, end = link.target_start, link.target_end
    if link.form.style == "card" and (subpath := _subpaths(text).get(link.start)):
        start, end = subpath.start + 1, subpath.end - 1
    if link.form.style == "text" and link.form.quoting == "plain":  # the whole value may need quotes now
        return Edit(source, start, end, in_scalar(f"{link.path}#{fragment}", "plain"))
    mark = text.find("#", start, end)
    return Edit(source, start if mark < 0 else mark, end, escaped("#" + fragment, link.form.quoting))


def position_of(vault: Vault, path: str, heading: Heading) -> int:
    return bisect_left(vault.note(path).headings, heading.start, key=attrgetter("start"))


# The headings that a dead link to an anchor on a site may have meant.


def generator_for(vault: Vault, source: str, link: Link) -> Reader | None:
    readers = showing(chosen_readers(vault, source), link)
    return next((reader for reader in readers if isinstance(reader, Generator)), None)


@memoized
def _by_letters(vault: Vault, path: str) -> tuple[dict[str, list[int]], NearNames]:
    headings = enumerate(vault.part(outline, path).headings)
    positions = grouped(
        (key, position)
        for position, (text, _, _) in headings
        for key in dict.fromkeys(map(letters_of, title_and_id(text)))
        if key
    )
    return positions, NearNames(positions)


def headings_meant(vault: Vault, path: str, link: Link) -> tuple[list[int], bool]:
    """The likely headings' positions, and whether the link differs only in case and punctuation."""
    wanted = letters_of(address_in(link).fragment)
    positions, near = _by_letters(vault, path)
    keys = [wanted] if wanted in positions else near.nearest(wanted)
    return sorted({position for key in keys for position in positions[key]}), wanted in positions
