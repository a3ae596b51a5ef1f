"""Fixes for links to a heading or block that does not exist."""

import re
from urllib.parse import unquote

from vault_lint.links.headings import (
    fragment_edit,
    fragment_for,
    generator_for,
    headings_meant,
    pieces_for,
    position_of,
)
from vault_lint.links.history import moved_block, moved_section, notes_with_block, retitled_heading
from vault_lint.links.resolving import chosen_readers, showing, strict_reader
from vault_lint.links.spelling import respell_portably, with_target
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.note import Heading, Link, kind_of
from vault_lint.model.paths import fold, heading_key
from vault_lint.model.plan import Edit, Fix, apply_edits
from vault_lint.model.text import encode, line_start, regex
from vault_lint.model.typos import Likeness, bare_heading_key, likeness, loose_heading_key
from vault_lint.readers.github import GITHUB, slugs
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.rules.link_advice import nearest_headings, places_in, written_ids
from vault_lint.rules.safety import link_fix
from vault_lint.syntax.parse import parse
from vault_lint.vault.anchors import as_fragment, fragment_pieces, fragments_of, is_block_fragment
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_GENERATED_ID = r"(?=.*\d)[a-z\d]{6,}"
_LINE_END = regex(r"\r?\n")
_MOST_PARSED = 5_000_000  # characters, for all the ids of one note: each repair is parsed on trial
# A line's end before a blank line, a list item, a heading, a fence or the end of the text.
_BLOCK_END = regex(r"\r?\n(?=[ \t>]*+(?:[\r\n]|\Z|(?:[-*+]|\d+[.)]|#+)[ \t]|```|~~~|\$\$))")


def _heading_for(vault: Vault, target: str, piece: str) -> tuple[Heading, Safety] | None:
    if retitled := retitled_heading(vault, target, piece):
        return retitled, "safe"
    near = {loose_heading_key(text) for text in nearest_headings(vault, target, piece)}
    found = [heading for key in near for heading in places_in(vault, target).by_loose_key[key]]
    if len({heading_key(heading.text) for heading in found}) != 1:
        return None
    written, first = unquote(piece), found[0]  # of equal headings, a link reaches the first
    if near == {loose_heading_key(written)}:
        return first, "unsafe" if found[1:] else "safe"
    is_renumbered = bare_heading_key(written) == bare_heading_key(first.text)
    is_likely = is_renumbered or likeness(written, as_fragment(first.text)) >= Likeness.LIKELY
    return (first, "unsafe") if is_likely else None


def _anchor_repair(vault: Vault, source: str, link: Link, target: str) -> tuple[Edit, str, Safety] | None:
    """Repair an anchor on a site, where a heading may have a custom id, or be in a list or an admonition."""
    places, is_evident = headings_meant(vault, target, link)
    if not (is_evident and len(places) == 1 and generator_for(vault, source, link)):
        return None
    heading = vault.note(target).headings[places[0]]
    anchor = fragment_for(vault, target, link, places[0], showing(chosen_readers(vault, source), link))
    if not anchor or (target == source and heading.start <= link.start < heading.end):
        return None
    # A slug may run the numbers of "1.10" together, but "11-0" is another version.
    typed, meant = (re.findall(r"\d+", text) for text in (unquote(link.fragment), heading.text))
    safety: Safety = "unsafe" if len(typed) == len(meant) and typed != meant else "safe"
    return fragment_edit(source, link, vault.text(source), [anchor]), heading.text, safety


def fragment_repair(
    vault: Vault, source: str, link: Link, target: str, *, keeps_path: bool = False
) -> tuple[Edit, str, Safety] | None:
    """The edit, the heading's text and the edit's safety. `keeps_path` says that the path stays as it is."""
    fragment, fragments = link.fragment, fragments_of(vault, target)
    if is_block_fragment(fragment):
        return None
    if vault.readers.others and (on_site := _anchor_repair(vault, source, link, target)):
        return on_site
    headings: list[Heading] = []
    safety: Safety = "safe"
    for piece in fragment_pieces(fragment):
        if existing := fragments.headings_along(piece):
            headings += [vault.note(target).headings[position] for position in existing]
        elif found := _heading_for(vault, target, piece):
            headings.append(found[0])
            safety = "unsafe" if found[1] == "unsafe" else safety
        else:
            return None
    pieces = pieces_for(link, headings)
    if not pieces or not fragments.has("#".join(pieces)):
        return None
    if target == source and any(heading.start <= link.start < heading.end for heading in headings):
        return None  # the heading would change with the link
    looks_like_slug = fragment == fold(fragment) and "-" in fragment and " " not in fragment
    place = position_of(vault, target, headings[-1])
    if (readers := showing(chosen_readers(vault, source), link)) != [OBSIDIAN]:
        # A site's wikilinks are often written in an unmarked Obsidian vault, where a slug would not work.
        editors = [OBSIDIAN] if link.form.style == "wiki" else []
        anchor = (
            fragment_for(vault, target, link, place, [*readers, *editors])
            or fragment_for(vault, target, link, place, readers)
            or readers[-1].anchor(vault, target, place)
        )
        if not anchor:
            return None
        pieces = [anchor]
    elif GITHUB.shows(link) and (looks_like_slug or strict_reader(vault, link)):
        is_followed = not keeps_path or GITHUB.resolve(vault, source, link).path == target
        if is_followed:
            pieces = [slugs(vault, target)[place]]
    return fragment_edit(source, link, vault.text(source), pieces), headings[-1].text, safety


def _link_to_new_note(
    vault: Vault, diagnostic: Diagnostic, link: Link, path: str, *, keeps_fragment: bool = True
) -> Fix | None:
    """Point the link at the note at `path`, to which its heading or block has moved."""
    source = diagnostic.path
    if link.form.style == "card" or link.form.quoting == "plain":
        return None
    text = vault.text(source)
    mark = text.find("#", link.target_start, link.target_end)
    if mark < 0:
        return None
    # A link within a note has no path whose style could be kept.
    like = link if link.path else with_target(link, "x.md" if link.url else "x")
    edit = respell_portably(vault, source, like, text, path)
    if edit is None:
        return None
    if not keeps_fragment:
        edit = edit._replace(end=link.target_end)
    title = f'link "#{link.fragment}" to {path}, where it has moved'
    return link_fix(vault, diagnostic, title, [edit], to=path)


def link_to_meant_heading(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link, target = diagnostic.path, diagnostic.link, diagnostic.about
    if link is None or target is None:
        return None
    moved = moved_section(vault, target, link.fragment)
    fix = moved and _link_to_new_note(vault, diagnostic, link, moved.path, keeps_fragment=moved.has_heading)
    if fix:
        return fix
    if not (found := fragment_repair(vault, source, link, target, keeps_path=True)):
        return None
    edit, heading, safety = found
    title = f'link "#{link.fragment}" to the heading "{heading}"'
    return link_fix(vault, diagnostic, title, [edit], safety, to=target)


def repair_block_link(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    link, target = diagnostic.link, diagnostic.about
    if link is None or target is None or kind_of(target) != "note":
        return None
    if moved := moved_block(vault, target, link.fragment):
        return _link_to_new_note(vault, diagnostic, link, moved)
    name = link.fragment.strip("#^").lower()
    if name in written_ids(vault, target):
        return _repair_misplaced_id(vault, diagnostic, link, target, name)
    holders = notes_with_block(vault, name)
    if len(holders) != 1 or not re.fullmatch(_GENERATED_ID, name):
        return None  # two notes may well have a block named ^summary
    fix = _link_to_new_note(vault, diagnostic, link, holders[0])
    return fix and fix._replace(safety="unsafe")


def _repair_misplaced_id(
    vault: Vault, diagnostic: Diagnostic, link: Link, path: str, name: str
) -> Fix | None:
    """Make the id count, or link to the one that its block has."""
    text, places, end = vault.text(path), places_in(vault, path), written_ids(vault, path)[name].end
    dead = places.blocks[name].dead if name in places.blocks else ""
    is_last_line = dead == "trailing-space" or re.match(r"#+ |\|", text[line_start(text, end) : end])
    after = (_LINE_END if is_last_line else _BLOCK_END).search(text, end)
    block_end = after.start() if after else len(text)
    later = [block for block in vault.note(path).blocks if not block.dead and block.start >= end]
    if later and (dead == "overridden" or later[0].end <= block_end):
        edit = fragment_edit(diagnostic.path, link, vault.text(diagnostic.path), ["^" + later[0].name])
        title = f'link "#^{name}" to "^{later[0].name}", the id that its block has'
        return link_fix(vault, diagnostic, title, [edit], "unsafe", to=path)
    if not vault.is_checked(path) or not (repair := _id_repair(vault, path, name, block_end)):
        return None
    safety: Safety = "safe" if dead == "trailing-space" else "unsafe"
    return link_fix(vault, diagnostic, f'{repair[0]} "^{name}" in {path}', repair[1], safety, to=None)


@memoized
def _id_repair(vault: Vault, path: str, name: str, block_end: int) -> tuple[str, list[Edit]] | None:
    """The start of a title, and the edits after which the id counts and no other has stopped counting."""
    text, (start, end) = vault.text(path), written_ids(vault, path)[name]
    before, rest = text[line_start(text, start) : start], text[end:block_end]
    places = places_in(vault, path)
    misplaced = len(written_ids(vault, path)) - len(places.live_ids)
    if before.count("`") % 2 or before.count("$") % 2 or misplaced * len(text) > _MOST_PARSED:
        return None
    if not rest.strip():
        title = "put a space before" if before[-1:].strip() else "remove the space after"
        edits = [Edit(path, start, block_end, (" " if before[-1:].strip() else "") + text[start:end])]
    elif not before and (line_end := re.match(r"\r?\n", rest)):
        title, edits = "put a blank line after", [Edit(path, end, end, line_end[0])]
    elif before.strip(" \t>"):
        gap, last = len(before) - len(before.rstrip()), end + len(rest.rstrip())
        title = "move to the end of its block the id"
        edits = [Edit(path, start - gap, end, ""), Edit(path, last, block_end, " " + text[start:end])]
    else:
        return None
    live = {block.name.lower() for block in parse(encode(apply_edits(text, edits))).blocks if not block.dead}
    return (title, edits) if live == {name, *places.live_ids} else None
