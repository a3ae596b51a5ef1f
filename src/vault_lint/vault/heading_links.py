"""Which headings a link names, and how to make it name others."""

import re
from collections.abc import Sequence

from vault_lint.model.headings import heading_key
from vault_lint.model.note import Heading, Link, kind_of
from vault_lint.model.plan import Edit
from vault_lint.vault.fragments import fragment_pieces
from vault_lint.vault.github import slugs, split_url
from vault_lint.vault.spelling import escaped, is_on_github, url_part
from vault_lint.vault.vault import Vault

_NOT_IN_FRAGMENT = re.compile(r"[#|^:\\\[\]]|%%")


def in_obsidian(vault: Vault, path: str, link: Link) -> list[Heading]:
    """The heading of `path` that each piece of the link's fragment names; none unless all do."""
    fragment = link.target.partition("#")[2]
    if not fragment or kind_of(path) != "note":
        return []
    found = vault.resolver.fragments(path).headings_along(fragment)
    return found if len(found) == len(fragment_pieces(fragment)) else []


def on_github(vault: Vault, path: str, link: Link) -> list[Heading]:
    anchor = split_url(link.url)[1] if is_on_github(link) and kind_of(path) == "note" else ""
    heading = slugs(vault.note(path)).get(anchor) if anchor else None
    return [heading] if heading else []


def named_headings(vault: Vault, path: str, link: Link) -> list[int]:
    """Their places among the note's headings, in the vault's reader or else in the other."""
    readers = (on_github, in_obsidian) if vault.config.reader == "github" else (in_obsidian, on_github)
    found = readers[0](vault, path, link) or readers[1](vault, path, link)
    return [vault.note(path).headings.index(heading) for heading in found]


def as_fragment(title: str) -> str:
    return " ".join(_NOT_IN_FRAGMENT.sub(" ", title).split())


def slug_of(vault: Vault, path: str, heading: Heading) -> str:
    return next(anchor for anchor, other in slugs(vault.note(path)).items() if other == heading)


def pieces_for(link: Link, headings: Sequence[Heading]) -> list[str]:
    """A fragment for a chain of headings. Each piece of the link that still fits stays as it is."""
    old = fragment_pieces(link.target.partition("#")[2])
    kept = {heading_key(piece): piece for piece in old}
    pieces = [as_fragment(heading.text) for heading in headings]
    if is_on_github(link) and old == [_as_slug(piece) for piece in old]:
        pieces = [_as_slug(piece) or piece for piece in pieces]
    return [kept.get(heading_key(one.text), piece) for one, piece in zip(headings, pieces, strict=True)]


def _as_slug(piece: str) -> str:
    """GitHub's anchor for a single word, which Obsidian reads too; else ""."""
    return piece.lower() if re.fullmatch(r"[\w-]+", piece) else ""


def fragment_edit(source: str, link: Link, text: str, pieces: Sequence[str]) -> Edit:
    """Replace the fragment of a link that has one."""
    fragment = "#".join(url_part(piece, link, text) if link.url else piece for piece in pieces)
    start, end = link.target_start, link.target_end
    if link.form.style == "card":
        from vault_lint.syntax.canvas import string_spans

        spans = string_spans(text)
        node = next(steps[:2] for steps, span in spans.items() if span.start == link.start)
        if subpath := spans.get((*node, "subpath")):
            start, end = subpath.start + 1, subpath.end - 1
    mark = text.find("#", start, end)
    return Edit(source, start if mark < 0 else mark, end, escaped("#" + fragment, link.form.quoting))
