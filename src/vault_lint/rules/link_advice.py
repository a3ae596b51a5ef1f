"""What to tell the author of a link or a reference whose target is not there."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from vault_lint.links.headings import generator_for, headings_meant
from vault_lint.links.history import moved_block, moved_section, notes_with_block
from vault_lint.links.paths import folders_by_folded_path, from_root
from vault_lint.links.resolving import is_plain_markdown
from vault_lint.links.suggestions import cut_at_hash, suggest
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.hints import either
from vault_lint.model.note import UNSURE, BlockId, Note
from vault_lint.model.paths import fold, heading_key, is_hidden, name_of, without_md
from vault_lint.model.text import Span
from vault_lint.model.typos import NearNames, bare_heading_key, loose_heading_key, with_spaces
from vault_lint.readers.github import GITHUB
from vault_lint.vault.anchors import fragment_pieces, fragments_of, view_names
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_LOOSE_ID = r"(?<!\[)(?<!#)\^([\w-]++)"  # not a footnote, and not a link
_MOST_HOLDERS = 3
_WHY_DEAD = {
    "trailing-space": "a space follows it; remove the space",
    "overridden": "a later id names the same block; link to that one",
}


_ADVICE = {
    "spacing": "; remove the space at the end of the name",
    "folder": "; a file of that name is at {paths}",
    "alias": "; that is an alias of {names}, and Obsidian does not resolve aliases",
    "encoding": "; Obsidian does not decode this; the file is {paths}",
    "invisible": "; {names} differs from that by an invisible character",
    "title": "; that is the title of {names}",
    "heading": "; that is the first heading of {names}",
    "hidden": "; it is in {hidden}, outside the vault",
}


def offering(names: Iterable[str]) -> str:
    """A clause that asks whether one of the names was meant; "" if there are none."""
    quoted = [f'"{name}"' for name in names]
    return f"; did you mean {either(quoted)}?" if quoted else ""


@memoized
def advise_on_name(vault: Vault, link_path: str) -> str:
    found = suggest(vault, link_path)
    if found is None:
        name, caret, block = link_path.partition("^")
        is_block = caret and names_of(vault).candidates(name)
        return f'; a block is linked as "{name}#^{block}"' if is_block else ""
    file_names = dict.fromkeys(without_md(name_of(path)) for path in found.paths)
    names = [f'"{name}"' for name in found.names or file_names]
    template = _ADVICE.get(found.kind, "; did you mean {names}?")
    if all("." not in name_of(path) for path in found.paths):
        template = "; {paths} has no extension, so Obsidian cannot open it"
    hidden = next((part for part in found.paths[0].split("/") if part.startswith(".")), "")
    hidden = found.paths[0] if hidden == ".." else hidden
    return template.format(names=either(names), paths=either(list(found.paths)), hidden=hidden)


class Places:
    """One note's headings and blocks, indexed once for all the links that miss them."""

    def __init__(self, note: Note) -> None:
        linkable = [heading for heading in note.headings if heading.top_level]
        headings = [(heading_key(heading.text), heading.text) for heading in linkable]
        self.keys = grouped(headings)
        self.nested_keys = {heading_key(heading.text) for heading in note.headings if not heading.top_level}
        self.by_loose_key = grouped((loose_heading_key(heading.text), heading) for heading in linkable)
        self.by_bare_key = grouped((bare_heading_key(heading.text), heading) for heading in linkable)
        self.blocks: dict[str, BlockId] = {block.name.lower(): block for block in note.blocks}
        self.live_ids = {block.name.lower() for block in note.blocks if not block.dead}
        self.by_words = {with_spaces(key): text for key, text in reversed(headings)}
        self.near_keys = NearNames(self.keys)
        self.near_headings = NearNames(self.by_words)
        self.near_blocks = NearNames(self.live_ids)


@memoized
def places_in(vault: Vault, path: str) -> Places:
    return Places(vault.note(path))


@memoized
def written_ids(vault: Vault, path: str) -> dict[str, Span]:
    """Where each block id is, with its caret, and whatever else is written like one."""
    text = vault.text(path)
    found = [*re.finditer(_LOOSE_ID, text)]
    spaced = [mark for mark in found if text[mark.start() - 1].isspace()]
    spans = {mark[1].lower(): Span(*mark.span()) for mark in reversed(spaced + found)}
    for name, block in places_in(vault, path).blocks.items():
        spans[name] = Span(block.end - len(name) - 1, block.end)
    return spans


@memoized
def nearest_headings(vault: Vault, path: str, fragment: str) -> list[str]:
    """The texts of the headings that the first unmatched piece of a fragment most likely meant."""
    piece = fragment_pieces(fragment)[len(fragments_of(vault, path).headings_along(fragment)) :][:1]
    written, places = unquote("".join(piece)), places_in(vault, path)
    if (alike := places.by_loose_key.get(loose_heading_key(written))) and alike[0].text:
        return [alike[0].text]
    if (key := bare_heading_key(written)) and (alike := places.by_bare_key.get(key)):
        return list(dict.fromkeys(heading.text for heading in alike))
    return [places.by_words[key] for key in places.near_headings.nearest(with_spaces(heading_key(written)))]


@memoized
def _advise_on_heading(vault: Vault, path: str, fragment: str) -> str:
    pieces, places = fragment_pieces(fragment), places_in(vault, path)
    if not pieces:
        return ""
    last = heading_key(pieces[-1])
    if last in places.keys:
        if len(pieces) > 1 and fragments_of(vault, path).headings_along(fragment):
            return "; each heading in the chain must be later and deeper than the one before"
    elif last in places.nested_keys:
        return "; Obsidian cannot link to a heading inside a list, quote or callout"
    if moved := moved_section(vault, path, fragment):
        return f"; that section has moved to {moved.path}"
    near = nearest_headings(vault, path, fragment)
    near = near or [text for key in places.near_keys.containing(last) for text in places.keys[key]]
    if not near and last in places.live_ids:
        return f'; did you mean the block "^{last}"?'
    # A link cannot hold these signs, and matches the heading without them.
    linkable = [" ".join(re.sub(r"[#|^]|\[\[|\]\]", " ", text).split()) for text in near]
    return offering(linkable)


def _advise_on_block(vault: Vault, path: str, fragment: str) -> str:
    wanted, places = fragment.strip("#^").lower(), places_in(vault, path)
    if span := written_ids(vault, path).get(wanted):
        if wanted in places.blocks and places.blocks[wanted].dead:
            why = _WHY_DEAD[places.blocks[wanted].dead]
        elif "_" in wanted or not wanted.isascii():
            why = 'an id has only ASCII letters, digits and "-"; rename it there and here'
        elif vault.text(path)[span.start - 1 : span.start].strip():
            why = "no space comes before it; add one"
        else:
            why = "it does not end a paragraph or list item; move it to the end"
        return f"; the id on line {vault.lines(path).position(span.start)[0]} does not count, because {why}"
    if moved := moved_block(vault, path, fragment):
        return f"; that block has moved to {moved}"
    if 0 < len(holders := notes_with_block(vault, fragment)) <= _MOST_HOLDERS:
        return f"; a block with that id is in {either(holders)}"
    return offering(f"^{name}" for name in places.near_blocks.nearest(wanted)[:1])


def advise_on_link(vault: Vault, diagnostic: Diagnostic) -> str:
    link, reached = diagnostic.link, diagnostic.about
    if link is None:
        return ""
    outcome = vault.dialect.follow(diagnostic.path, link)
    if not outcome.is_dead or (outcome.reason and outcome.detail != UNSURE):
        return ""  # the reader has said why
    if outcome.trouble == "block":
        return _advise_on_block(vault, reached, link.fragment) if reached else ""
    if whole := cut_at_hash(vault, link):
        return f'; a link reads the "#" in {whole} as the start of a heading, so rename that file'
    if outcome.trouble == "missing":
        return advise_on_name(vault, link.path)
    if not reached:
        return ""
    if not (reader := generator_for(vault, diagnostic.path, link)):
        if not (link.url and is_plain_markdown(vault)):
            return _advise_on_heading(vault, reached, link.fragment)
        if moved := moved_section(vault, reached, link.fragment):
            return f"; that section has moved to {moved.path}"
    places = headings_meant(vault, reached, link)[0]
    return offering(f"#{(reader or GITHUB).anchor(vault, reached, place)}" for place in places)


@memoized
def _folder_keys(vault: Vault) -> tuple[dict[str, list[str]], NearNames]:
    keys = [key for key, folder in folders_by_folded_path(vault).items() if not is_hidden(folder)]
    return grouped((name_of(key), key) for key in keys), NearNames(keys)


def _near_folders(vault: Vault, path: str) -> list[str]:
    folders, (by_name, near) = folders_by_folded_path(vault), _folder_keys(vault)
    return [folders[key] for key in by_name.get(fold(name_of(path))) or near.nearest(fold(path))]


def advise_on_reference(vault: Vault, diagnostic: Diagnostic) -> str:
    link, near = diagnostic.link, []
    if link is None:
        return ""
    if diagnostic.kind == "view":
        names = {heading_key(name): name for name in vault.part(view_names, diagnostic.about or "") or ()}
        if not (near := [names[key] for key in NearNames(names).nearest(heading_key(link.fragment))]):
            return "; use " + either([f'"{name}"' for name in names.values()]) if names else ""
    elif not link.form.is_path:
        return advise_on_link(vault, diagnostic)
    elif link.form.role in ("folder", "source"):
        near = _near_folders(vault, from_root(link))
    if near:
        return offering(near)
    return "" if link.form.role == "folder" else advise_on_name(vault, from_root(link))
