"""Whether a `#fragment` leads somewhere in a note, as Obsidian navigates."""

from vault_lint.model.headings import heading_key
from vault_lint.model.note import Heading, Note


def fragment_pieces(fragment: str) -> list[str]:
    return [piece for piece in fragment.split("#") if piece.strip()]


def is_block_fragment(fragment: str) -> bool:
    pieces = fragment_pieces(fragment)
    return len(pieces) == 1 and pieces[0].startswith("^")


class Fragments:
    """The places in one note that a link can lead to."""

    __slots__ = ("_blocks", "_headings", "_note")

    def __init__(self, note: Note) -> None:
        self._note = note
        self._headings: dict[str, list[Heading]] = {}
        for heading in note.headings:
            if heading.top_level:
                self._headings.setdefault(heading_key(heading.text), []).append(heading)
        self._blocks: set[str] | None = None

    def _has_block(self, name: str) -> bool:
        if self._blocks is None:
            self._blocks = {block.name.lower() for block in self._note.blocks if not block.dead}
        # Excalidraw's plugin, not the block index, interprets #^group=… and element ids.
        return name.lower() in self._blocks or self._note.get("excalidraw-plugin") is not None

    def headings_along(self, fragment: str) -> list[Heading]:
        """The heading that each piece of `A#B` matches, up to the first piece that matches none."""
        found: list[Heading] = []
        for piece in fragment_pieces(fragment):
            for heading in self._headings.get(heading_key(piece), ()):
                if not found or (heading.start > found[-1].start and heading.level > found[-1].level):
                    found.append(heading)
                    break
            else:
                break
        return found

    def has(self, fragment: str) -> bool:
        pieces = fragment_pieces(fragment)
        if not pieces or self._note.opaque:
            return True
        if len(pieces) > 1:
            return len(self.headings_along(fragment)) == len(pieces)
        [piece] = pieces
        if piece.startswith("^") and self._has_block(piece[1:]):
            return True
        if piece.startswith("[^") and piece[2:].removesuffix("]").lower() in self._note.footnotes:
            return True
        return heading_key(piece) in self._headings
