"""Advice for a broken reference, and a fix if git's history shows that its target was renamed."""

from vault_lint.links.headings import fragment_edit
from vault_lint.links.history import former_files, renamed_view, successor
from vault_lint.links.paths import folders_by_folded_path, from_root, places
from vault_lint.links.spelling import requoted, respell_path, unquoted
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.hints import either
from vault_lint.model.note import Link
from vault_lint.model.paths import fold, heading_key, is_hidden, name_of
from vault_lint.model.plan import Fix
from vault_lint.model.typos import NearNames
from vault_lint.rules.anchor_fixes import link_to_meant_heading
from vault_lint.rules.link_advice import advise_on_link, advise_on_name, offering
from vault_lint.rules.link_fixes import link_to_meant_file
from vault_lint.rules.safety import link_fix
from vault_lint.vault.anchors import as_fragment, view_names
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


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


def _renamed_folder(vault: Vault, folder: str) -> tuple[str, Safety] | None:
    """The folder that a missing folder's files have moved to, if they all moved to the same one."""
    destinations = []
    for old in former_files(vault, folder):
        if new := successor(vault, old):
            depth = old[len(folder) :].count("/")
            destinations.append("/".join(new.split("/")[:-depth]))
    if len(set(destinations)) != 1 or not (renamed := destinations[0]):
        return None
    # An inbox that is emptied into a larger folder has not become that folder.
    return renamed, "safe" if 2 * len(destinations) > len(vault.paths_in(renamed)) else "unsafe"


def _fix_path(vault: Vault, diagnostic: Diagnostic, link: Link) -> Fix | None:
    tried, role = places(vault, diagnostic.path, link), link.form.role
    found = _renamed_folder(vault, tried[0]) if role in ("folder", "source") else None
    base = 0
    for number, path in enumerate(tried if role != "folder" else ()):
        if not found and path in former_files(vault, path) and (new := successor(vault, path)):
            found, base = (new, "safe"), number
    if not found or not (edit := respell_path(vault, diagnostic.path, link, found[0], base)):
        return None
    title = f'change "{link.target}" to {found[0]}, its new name'
    return link_fix(vault, diagnostic, title, [edit], found[1], to=found[0])


def _fix_view(vault: Vault, diagnostic: Diagnostic, link: Link) -> Fix | None:
    source, name = diagnostic.path, renamed_view(vault, diagnostic.about or "", link.fragment)
    if not name or not as_fragment(name):
        return None
    edit = requoted(link, fragment_edit(source, unquoted(link), vault.text(source), [as_fragment(name)]))
    title = f'show the view "{name}", its new name'
    return link_fix(vault, diagnostic, title, [edit], to=diagnostic.about) if edit else None


def fix_reference(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    link = diagnostic.link
    if link is None:
        return None
    if diagnostic.kind == "view":
        return _fix_view(vault, diagnostic, link)
    if link.form.is_path:
        return _fix_path(vault, diagnostic, link)
    trouble = vault.follow(diagnostic.path, link).trouble
    fixer = {"missing": link_to_meant_file, "heading": link_to_meant_heading}.get(trouble)
    if not fixer or not (fix := fixer(vault, diagnostic._replace(link=unquoted(link)))):
        return None
    edits = tuple(filter(None, (requoted(link, edit) for edit in fix.edits)))
    return fix._replace(edits=edits) if len(edits) == len(fix.edits) else None
