"""Repairs for links that reach no file, no heading, or a file by luck."""

import re
from collections.abc import Iterable
from functools import partial

from vault_lint.model.finding import Fault, Safety
from vault_lint.model.headings import heading_key
from vault_lint.model.note import Heading, Link, kind_of
from vault_lint.model.paths import fold, folder_of, name_of, without_md
from vault_lint.model.plan import Edit, Fix
from vault_lint.rules.fragment_advice import nearest_headings
from vault_lint.vault import heading_links
from vault_lint.vault.fragments import fragment_pieces, is_block_fragment
from vault_lint.vault.leads import without_separators
from vault_lint.vault.past import Past
from vault_lint.vault.spelling import Reach, escaped, is_on_github, respell, routes_of
from vault_lint.vault.vault import Vault

_NEEDS_ESCAPES = re.compile(r"[^\w /.,&-]")
_SAFETY: dict[str, Safety] = {
    **dict.fromkeys(("alias", "title", "separators", "spacing"), "safe"),
    **dict.fromkeys(("folder", "typo"), "unsafe"),
}


def link_fix(vault: Vault, fault: Fault, title: str, edits: Iterable[Edit], safety: Safety = "safe") -> Fix:
    """A fix that is meant to change the fault's link, and any property that holds it."""
    edits = tuple(edits)
    retargets = ((fault.path, fault.link.start),) if fault.link else ()
    return Fix("", title, edits, safety, tuple(routes_of(vault, edits)), retargets)


def _evidence(vault: Vault, source: str, link: Link) -> tuple[str, str, Safety] | None:
    """The one file that a link was meant for, the kind of evidence, and how sure that is."""
    path = link.target.partition("#")[0]
    for name in vault.dialect.file_names(path):
        if renamed := vault.derived(Past).file(source, name):
            return renamed, "rename", "safe"
    lead = vault.leads.find(path)
    if lead is None or lead.kind not in _SAFETY or len(lead.paths) != 1:
        return None
    target, safety = lead.paths[0], _SAFETY[lead.kind]
    if vault.obsidian.is_template(target) or (target == source and lead.kind in ("title", "typo")):
        return None
    if lead.kind in ("separators", "spacing", "typo") and not _is_same_folder(path, target):
        # The folder is a guess too, and two guesses are one too many.
        return None if lead.kind == "typo" else (target, lead.kind, "unsafe")
    return target, lead.kind, safety


def _is_same_folder(link_path: str, target: str) -> bool:
    written = without_separators(folder_of(link_path).lstrip("./"))
    return not written or f"/{without_separators(folder_of(target))}".endswith("/" + written)


def missing_file(vault: Vault, fault: Fault) -> Fix | None:
    source, link = fault.path, fault.link
    if link is None:
        return None
    path = link.target.partition("#")[0]
    if "#" in link.target and (whole := vault.derived(Past).file(source, link.target)):
        edit = respell(vault, source, link, vault.text(source), _goal(link, whole), whole=True)
        return link_fix(vault, fault, f"link to {whole}, its new name", [edit]) if edit else None
    if not (found := _evidence(vault, source, link)):
        return None
    target, kind, safety = found
    text = vault.text(source)
    spell = partial(respell, vault, source, link, text)
    edit = spell(_goal(link, target)) or (spell(Reach(target)) if vault.config.reader == "obsidian" else None)
    if edit is None:
        return None
    edits = [edit]
    if not _has_fragment(vault, target, link):
        if not (heading := _fragment_repair(vault, source, link, target, is_on_github(link))):
            return None
        edits.append(heading[0])
        safety = "unsafe" if heading[2] == "unsafe" else safety
    if kind in ("alias", "title") and link.form.style == "wiki" and not link.form.embed:
        closer = link.end - 2
        if "|" not in text[link.target_end : closer]:
            label = ("\\|" if link.form.in_table else "|") + path
            edits.append(Edit(source, closer, closer, escaped(label, link.form.quoting)))
    why = {"rename": "its new name", "folder": "the only file of that name", "typo": "the nearest name"}
    reason = why.get(kind, f"which has that {kind}" if kind in ("alias", "title") else "as it is spelt")
    return link_fix(vault, fault, f'link "{path}" to {target}, {reason}', edits, safety)


def _goal(link: Link, target: str) -> Reach:
    return Reach(target, target if is_on_github(link) else None)


def _has_fragment(vault: Vault, target: str, link: Link) -> bool:
    fragment = link.target.partition("#")[2]
    if not fragment or kind_of(target) != "note" or vault.resolver.fragments(target).has(fragment):
        return True
    return bool(heading_links.on_github(vault, target, link))


def _heading_for(vault: Vault, target: str, piece: str) -> tuple[Heading, Safety] | None:
    if retitled := vault.derived(Past).heading(target, piece):
        return retitled, "safe"
    near = {without_separators(heading_key(text)) for text in nearest_headings(vault, target, piece)}
    headings = vault.note(target).headings if near else ()
    found = [one for one in headings if one.top_level and without_separators(heading_key(one.text)) in near]
    if len(found) != 1:
        return None
    return found[0], "safe" if near == {without_separators(heading_key(piece))} else "unsafe"


def _fragment_repair(
    vault: Vault, source: str, link: Link, target: str, for_github: bool
) -> tuple[Edit, str, Safety] | None:
    """The edit, the heading's text, and how sure that is. `for_github` is whether the path works there."""
    fragment, fragments = link.target.partition("#")[2], vault.resolver.fragments(target)
    if is_block_fragment(fragment):
        return None
    headings: list[Heading] = []
    safety: Safety = "safe"
    for piece in fragment_pieces(fragment):
        if existing := fragments.headings_along(piece):
            headings += existing
        elif found := _heading_for(vault, target, piece):
            headings.append(found[0])
            safety = "unsafe" if found[1] == "unsafe" else safety
        else:
            return None
    pieces = heading_links.pieces_for(link, headings)
    if not pieces or not fragments.has("#".join(pieces)):
        return None
    if target == source and any(one.start <= link.start < one.end for one in headings):
        return None  # the heading would change with the link
    looks_like_slug = fragment == fold(fragment) and "-" in fragment and " " not in fragment
    if for_github and (vault.config.reader != "obsidian" or looks_like_slug):
        pieces = [heading_links.slug_of(vault, target, headings[-1])]
    return heading_links.fragment_edit(source, link, vault.text(source), pieces), headings[-1].text, safety


def missing_heading(vault: Vault, fault: Fault) -> Fix | None:
    source, link, target = fault.path, fault.link, fault.about
    if link is None or target is None:
        return None
    for_github = is_on_github(link) and vault.resolver.on_github(source, link.url).path == target
    if not (found := _fragment_repair(vault, source, link, target, for_github)):
        return None
    edit, heading, safety = found
    title = f'link "#{link.target.partition("#")[2]}" to the heading "{heading}"'
    return link_fix(vault, fault, title, [edit], safety)


def can_disambiguate(vault: Vault, fault: Fault) -> Safety | None:
    """A whole path is never ambiguous, so only one that a link may be unable to spell needs a trial."""
    is_plain = fault.about is not None and not _NEEDS_ESCAPES.search(fault.about)
    return "unsafe" if is_plain or ambiguous(vault, fault) else None


def ambiguous(vault: Vault, fault: Fault) -> Fix | None:
    """The link keeps the file that it reaches today, which may not be the one that was meant."""
    source, link, target = fault.path, fault.link, fault.about
    if link is None or target is None:
        return None
    text = vault.text(source)
    edit = respell(vault, source, link, text, _goal(link, target))
    if edit is None or edit.text == text[edit.start : edit.end]:
        return None
    return link_fix(
        vault, fault, f'link "{without_md(name_of(target))}" to {target} by its path', [edit], "unsafe"
    )
