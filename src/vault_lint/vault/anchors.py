"""Whether a `#fragment` leads somewhere in a note, as Obsidian navigates."""

from bisect import bisect_right
from functools import cached_property
from typing import NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import heading_key
from vault_lint.model.text import regex
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault

_NOT_IN_FRAGMENT = regex(r"[#|^:\\\[\]]|%%")


def as_fragment(title: str) -> str:
    return " ".join(_NOT_IN_FRAGMENT.sub(" ", title).split())


class Outline(NamedTuple):
    """All that a link can depend on in the note that it reaches. Without offsets, it outlives most edits."""

    headings: list[tuple[str, int, bool]]  # each one's text and level, and whether it is at the top level
    blocks: set[str]
    footnotes: tuple[str, ...]
    anchors: tuple[str, ...]
    is_unknown: bool
    is_drawing: bool
    html_headings: tuple[tuple[int, str], ...]


@Part
def outline(note: Note) -> Outline:
    return Outline(
        [(heading.text, heading.level, heading.top_level) for heading in note.headings],
        {block.name.lower() for block in note.blocks if not block.dead},
        note.footnotes,
        note.anchors,
        note.opaque,
        note.get("excalidraw-plugin") is not None,
        note.html_headings,
    )


def fragment_pieces(fragment: str) -> list[str]:
    return [piece for piece in fragment.split("#") if piece.strip()]


def is_block_fragment(fragment: str) -> bool:
    pieces = fragment_pieces(fragment)
    return len(pieces) == 1 and pieces[0].startswith("^")


class Fragments:
    """The places in one note that a link can lead to."""

    def __init__(self, places: Outline) -> None:
        self._outline = places
        self._keys = {heading_key(text) for text, _, is_top in places.headings if is_top}

    @cached_property
    def _positions(self) -> dict[tuple[str, int], list[int]]:
        return grouped(
            ((heading_key(text), level), position)
            for position, (text, level, is_top) in enumerate(self._outline.headings)
            if is_top
        )

    def _next(self, key: str, after: int) -> int | None:
        """The first heading with this key that is later and deeper than the one at `after`."""
        found = []
        for level in range(self._outline.headings[after][1] + 1 if after >= 0 else 1, 7):
            positions = self._positions.get((key, level), [])
            found += positions[(first := bisect_right(positions, after)) : first + 1]
        return min(found, default=None)

    def headings_along(self, fragment: str) -> list[int]:
        """The position of the heading that each piece of `A#B` matches, up to a piece that matches none."""
        found: list[int] = []
        for piece in fragment_pieces(fragment):
            if (position := self._next(heading_key(piece), found[-1] if found else -1)) is None:
                break
            found.append(position)
        return found

    def has(self, fragment: str) -> bool:
        pieces, places = fragment_pieces(fragment), self._outline
        if not pieces or places.is_unknown:
            return True
        if len(pieces) > 1:
            return len(self.headings_along(fragment)) == len(pieces)
        return self.has_block_or_footnote(pieces[0]) or heading_key(pieces[0]) in self._keys

    def has_block_or_footnote(self, piece: str) -> bool:
        """Whether the piece names a block or a footnote. Obsidian tries these before headings."""
        places = self._outline
        # Excalidraw's plugin, not the block index, interprets #^group=… and element ids.
        if piece.startswith("^"):
            return piece[1:].lower() in places.blocks or places.is_drawing
        return piece.startswith("[^") and piece[2:].removesuffix("]").lower() in places.footnotes


@memoized
def fragments_of(vault: Vault, path: str) -> Fragments:
    return Fragments(vault.part(outline, path))


@Part
def view_names(note: Note) -> list[str] | None:
    """The names of a base's views, or None if it cannot be read."""
    return None if note.problems else [symbol.name for symbol in note.symbols if symbol.kind == "view"]
