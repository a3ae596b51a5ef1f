"""The ids on a page of a generated site."""

import unicodedata

from vault_lint.links.fragments import outline
from vault_lint.links.readers.generator import letters_of, title_and_id
from vault_lint.links.readers.github import numbered, slug
from vault_lint.links.shown_text import shown_text
from vault_lint.model.note import ANY_ANCHOR, Note
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault


@Part
def _is_blank(note: Note) -> bool:
    return note.blank


@memoized
def heading_ids(vault: Vault, path: str) -> list[str]:
    """The id that each heading sets, or else its slug as most generators make it."""
    headings = [title_and_id(text) for text, _, _ in vault.part(outline, path).headings]
    return numbered(own or slug(title.strip().replace("\\", "")) for title, own in headings)


def _loosely(anchor: str) -> str:
    """The anchor without case, punctuation and accents, on which generators differ."""
    decomposed = unicodedata.normalize("NFKD", anchor)
    return letters_of("".join(sign for sign in decomposed if not unicodedata.combining(sign)))


@memoized
def _positions(vault: Vault, path: str) -> dict[str, int]:
    anchors = list(enumerate(heading_ids(vault, path)))
    loose = {_loosely(anchor): position for position, anchor in reversed(anchors)}
    return loose | {anchor: position for position, anchor in anchors}


def positions_of(vault: Vault, path: str, fragment: str) -> list[int]:
    """The position of the heading that the fragment names, as a list that may be empty."""
    positions = _positions(vault, path)
    position = positions.get(fragment, positions.get(_loosely(fragment))) if fragment else None
    return [] if position is None else [position]


def may_have_anchor(vault: Vault, path: str, fragment: str) -> bool:
    places = vault.part(outline, path)
    if places.is_unknown or not {fragment, ANY_ANCHOR}.isdisjoint(places.anchors):
        return True
    if fragment in ("top", "_top") or positions_of(vault, path, fragment):
        return True
    in_html = (_loosely(shown_text(text)) for _, text in places.html_headings)
    # Footnotes have ids that start with "fn", and a blank page gets all its content from a layout.
    return _loosely(fragment) in in_html or fragment.startswith("fn") or vault.part(_is_blank, path)


def has_non_ascii_headings(vault: Vault, path: str) -> bool:
    """Whether a heading has letters that a generator may spell out in ASCII."""
    return not all(_loosely(anchor).isascii() for anchor in heading_ids(vault, path))
