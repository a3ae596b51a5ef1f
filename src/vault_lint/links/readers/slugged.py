"""What Quartz, Dendron and Foam share: the anchors of headings."""

from collections.abc import Callable, Iterable, Iterator

from vault_lint.common.regex import regex
from vault_lint.links.fragments import outline
from vault_lint.links.readers.base import ProjectReader
from vault_lint.links.readers.github import positions_by_anchor
from vault_lint.model.note import Link, Note, kind_of
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault

_WIKILINK = regex(r"\[\[([^\[\]|]*+)(?:\|([^\[\]]*+))?\]\]")
_BLOCK_ID = regex(r"(?<!\s)\s*+\^[\w-]++$")


class SlugReader(ProjectReader):
    """A reader that has wikilinks, and gives headings GitHub's slugs."""

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return next((slug for slug, place in heading_slugs(vault, path).items() if place == position), None)


def _with_labels(heading: str) -> str:
    return _WIKILINK.sub(lambda link: link[2] or link[1].rpartition("/")[2], heading)


# Readers differ on which side of a wikilink shows, whether "--" becomes a dash and whether a block id counts.
_OTHER_READINGS: tuple[Callable[[str], str], ...] = (
    lambda heading: _BLOCK_ID.sub("", _WIKILINK.sub(r"\1", heading)),
    lambda heading: _with_labels(heading).replace("--", "\u2014"),
)


@memoized
def heading_slugs(vault: Vault, path: str) -> dict[str, int | None]:
    """Each heading's position by its anchor. The usual anchors come first."""
    if kind_of(path) != "note":
        return {}
    places = vault.part(outline, path)
    found = positions_by_anchor(places, _with_labels)
    if any(sign in text for text, _, _ in places.headings for sign in ("[[", "--", "^")):
        for reading in _OTHER_READINGS:
            for anchor, position in positions_by_anchor(places, reading).items():
                found.setdefault(anchor, position)
    return found


def positions_of(vault: Vault, path: str, anchor: str) -> list[int]:
    """The position of the heading with this anchor, as a list that may be empty."""
    position = heading_slugs(vault, path).get(anchor) if anchor else None
    return [] if position is None else [position]


@Part
def _embeds(note: Note) -> list[Link]:
    """The note's embeds, without their offsets, which most edits change."""
    embeds = (link for link in note.links if link.form.embed and link.form.style == "wiki")
    return [Link(link.path, 0, 0, 0, 0, link.form) for link in embeds]


def with_embedded(
    vault: Vault, path: str, follow: Callable[[str, Link], Iterable[str | None]]
) -> Iterator[str]:
    """The note, then those that it embeds, at any depth. Their headings are on its page too."""
    notes, seen = [path], {path}
    for note in notes:
        yield note
        for other in (other for embed in vault.part(_embeds, note) for other in follow(note, embed)):
            if other and other not in seen and kind_of(other) == "note" and vault.is_document(other):
                seen.add(other)
                notes.append(other)
