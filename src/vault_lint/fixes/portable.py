"""Repairs for links that work in one reader alone, where one spelling works in both."""

from vault_lint.fixes.links import link_fix
from vault_lint.model.finding import Fault
from vault_lint.model.note import Link
from vault_lint.model.plan import Edit, Fix
from vault_lint.syntax.targets import unescape_destination
from vault_lint.vault import heading_links
from vault_lint.vault.spelling import Reach, path_end, respell, with_target
from vault_lint.vault.vault import Vault


def unportable_link(vault: Vault, fault: Fault) -> Fix | None:
    source, link, target = fault.path, fault.link, fault.about
    if link is None or link.form.quoting:
        return None
    text = vault.text(source)
    if fault.kind == "citation" and not link.form.embed:
        edit = Edit(source, link.start + 1, link.end - 1, f"\\[{text[link.start + 2 : link.end - 2]}\\]")
        return link_fix(vault, fault, "escape the inner brackets", [edit])
    if fault.kind == "no-scheme" and link.url.startswith("//"):
        edit = Edit(source, link.target_start, link.target_start, "https:")
        return link_fix(vault, fault, "start it with https:", [edit])
    if target is None or target not in vault.snapshot.files:
        return None
    edit_of_path = respell(vault, source, link, text, Reach(target, target))
    path = edit_of_path.text if edit_of_path else text[link.target_start : path_end(link, text)]
    if link.url.startswith("#"):
        path = ""
    for ending in _endings(vault, source, link, text, target):
        if _works_in_both(vault, source, with_target(link, unescape_destination(path + ending)), target):
            edit = Edit(source, link.target_start, link.target_end, path + ending)
            return link_fix(vault, fault, f'write "{path}{ending}", which works in both readers', [edit])
    return None


def _endings(vault: Vault, source: str, link: Link, text: str, target: str) -> list[str]:
    """The fragment as it is written, as its heading's slug, and as that heading's text."""
    endings = [text[path_end(link, text) : link.target_end]]
    for place in heading_links.named_headings(vault, target, link)[-1:]:
        heading = vault.note(target).headings[place]
        for piece in (heading_links.slug_of(vault, target, heading), heading_links.as_fragment(heading.text)):
            probe = with_target(link, "#" + piece)
            readers = heading_links.in_obsidian, heading_links.on_github
            if all(reader(vault, target, probe) == [heading] for reader in readers):
                endings.append(heading_links.fragment_edit(source, link, text, [piece]).text)
    return endings


def _works_in_both(vault: Vault, source: str, link: Link, target: str) -> bool:
    outcomes = vault.resolver.in_obsidian(source, link.target), vault.resolver.on_github(source, link.url)
    return all(outcome.path == target and outcome.trouble in ("", "untracked") for outcome in outcomes)
