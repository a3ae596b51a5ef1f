"""Spell a link on a generated site in its old style: as a source file's path, or as an address."""

import re
from collections.abc import Iterator

from vault_lint.links.readers.base import folder_with
from vault_lint.links.readers.generator import address_in, styled_like
from vault_lint.links.readers.site_addresses import PAGE_ENDING, addresses_of, is_index, starts_of
from vault_lint.links.readers.site_settings import SiteSettings
from vault_lint.model.note import Link
from vault_lint.model.paths import folder_of, is_within, join, relative
from vault_lint.vault.vault import Vault


def spellings(
    vault: Vault, site: SiteSettings, source: str, link: Link, to: str, was: str | None
) -> Iterator[str]:
    """Link paths that may reach `to`, those most like the link first."""
    old = address_in(link).path
    near = styled_like(old, folder_with(vault, source).steps_to(to))
    if prefix := site.prefix_of(old):
        if (inner := site.prefixes[prefix].inner(to)) is not None:
            yield prefix + inner
    elif link.form.style == "path" or PAGE_ENDING.search(old):
        yield from _source_paths(site, old, near, to, was)
        return
    elif site.is_page(to) and site.root_of(to):
        yield from _page_addresses(vault, site, source, old, to)
        return
    addresses = _file_addresses(site, to)
    is_bundled = link.form.style != "html" and site.kind.bundles
    if not old.startswith("/") and (is_bundled or not addresses):
        yield near
    yield from _as_links(vault, site, source, old, addresses)
    yield near


def _source_paths(site: SiteSettings, old: str, near: str, to: str, was: str | None) -> list[str]:
    """Paths to the file `to`. `near` is the one from the folder of the page with the link."""
    folders = [*(root.folder for root in site.roots), site.folder]
    from_roots = [inner for folder in folders if (inner := folder.inner(to)) is not None]
    paths, has_ending = [near], PAGE_ENDING.search(old)
    if old.startswith("/"):
        paths = ["/" + inner for inner in from_roots] + paths
    elif was and "/" in old and old in (folder.inner(was) for folder in folders):
        paths = from_roots + paths
    elif was and site.kind.posts_folder and not has_ending:
        paths = [to.rpartition(site.kind.posts_folder + "/")[2], *paths]
    if not has_ending and site.is_page(to):
        return [re.sub(r"/_?index$", "", PAGE_ENDING.sub("", path.rstrip("/"))) for path in paths]
    return paths


def _page_addresses(vault: Vault, site: SiteSettings, source: str, old: str, to: str) -> Iterator[str]:
    ending = ""
    if old.endswith(".html"):
        ending = "/index.html" if is_index(site, to) or old.endswith("/index.html") else ".html"
    elif not site.has_folder_addresses:  # then only the address of an index ends in a slash
        old = old.rstrip("/") + ("/" if is_index(site, to) else "" if old.strip("/") else "/.")
    addresses = [(one.removesuffix(".html") + ending).lstrip("/") for one in addresses_of(vault, site, to)]
    return _as_links(vault, site, source, old, addresses)


def _file_addresses(site: SiteSettings, file: str) -> list[str]:
    static = [inner for folder in site.static if (inner := folder.inner(file)) is not None]
    if static or (root := site.root_of(file)) is None:
        return static
    return [join(mount, root.folder.steps_to(file)) for mount in root.mounts]


def _as_links(vault: Vault, site: SiteSettings, source: str, old: str, addresses: list[str]) -> Iterator[str]:
    """The addresses as links on the page `source`. If `old` is relative, a relative one comes first."""
    if not old.startswith("/") and (starts := starts_of(vault, site, source)) and addresses:
        # Nothing lies below a page that is not an index, so such a link was read from the page's folder.
        is_from_folder = not is_index(site, source) and not old.startswith("../")
        start = folder_of(addresses_of(vault, site, source)[0]) if is_from_folder else starts[0]
        yield styled_like(old, relative(addresses[0], start))
    base = site.base if is_within(old.lstrip("/"), site.base) else ""
    old_mount = old.lstrip("/").removeprefix(base).lstrip("/").partition("/")[0]
    for address in sorted(addresses, key=lambda one: (one.partition("/")[0] != old_mount, len(one))):
        yield ("/" + join(base, address)).rstrip("/") + "/" * old.endswith("/") or "/"
