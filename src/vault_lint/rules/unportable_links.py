"""The fix for a link that works in only one reader: a spelling that works in all of them."""

from vault_lint.links.combining import showing
from vault_lint.links.heading_links import fragment_edit, fragment_for, named_headings
from vault_lint.links.resolving import readers_of
from vault_lint.links.spelling import Reach, path_end, respell, with_target
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link
from vault_lint.model.plan import Edit, Fix
from vault_lint.rules.link_diagnostics import link_fix
from vault_lint.syntax.targets import unescape_destination
from vault_lint.vault.vault import Vault


def make_portable(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link, target = diagnostic.path, diagnostic.link, diagnostic.about
    if link is None or link.form.quoting:
        return None
    text = vault.text(source)
    if diagnostic.kind == "citation" and not link.form.embed:
        edit = Edit(source, link.start + 1, link.end - 1, f"\\[{text[link.start + 2 : link.end - 2]}\\]")
        return link_fix(vault, diagnostic, "escape the inner brackets", [edit], to=None)
    if diagnostic.kind == "no-scheme" and link.url.startswith("//"):
        edit = Edit(source, link.target_start, link.target_start, "https:")
        return link_fix(vault, diagnostic, "start it with https:", [edit], to=None)
    if target is None or not vault.exists(target):
        return None
    edit_of_path = respell(vault, source, link, text, Reach(target, everywhere=True))
    path = edit_of_path.text if edit_of_path else text[link.target_start : path_end(link, text)]
    if (link.url or link.target).startswith("#"):
        path = ""
    for ending in _endings(vault, source, link, text, target):
        if _works_in_all(vault, source, with_target(link, unescape_destination(path + ending)), target):
            edit = Edit(source, link.target_start, link.target_end, path + ending)
            title = f'write "{path}{ending}", which works in both readers'
            return link_fix(vault, diagnostic, title, [edit], to=target)
    return None


def _endings(vault: Vault, source: str, link: Link, text: str, target: str) -> list[str]:
    """The fragment as it is written, and in a spelling that all the readers accept."""
    endings = [text[path_end(link, text) : link.target_end]]
    readers = showing(readers_of(vault, source), link)
    for place in named_headings(vault, target, link, source)[-1:]:
        # A slug is more likely to work in all readers, so Obsidian's spelling is tried last.
        ordered = sorted(readers, key=lambda reader: reader.name == "obsidian")
        if piece := fragment_for(vault, target, link, place, ordered):
            endings.append(fragment_edit(source, link, text, [piece]).text)
    return endings


def _works_in_all(vault: Vault, source: str, link: Link, target: str) -> bool:
    outcomes = (reader.resolve(vault, source, link) for reader in showing(readers_of(vault, source), link))
    return all(outcome.path == target and outcome.trouble in ("", "untracked") for outcome in outcomes)
