"""The addresses of a generated site's pages and files, and what is at an address.

An address has no outer slashes, and is relative to the path in the site's URL.
"""

import re
from collections.abc import Iterator, Sequence

from vault_lint.model.note import Note
from vault_lint.model.paths import FOLDER_PAGE_STEMS, fold, folder_of, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import Folder, first_file, folder_with, origins
from vault_lint.readers.site.settings import Root, SiteSettings
from vault_lint.vault.recording import Part, memoized, note_index
from vault_lint.vault.vault import Vault

PAGE_ENDING = regex(r"(?i)\.(?:mdx?|markdown)$")
_ADDRESS_KEYS = ("slug", "id", "url", "permalink", "path")


@Part
def _address_properties(note: Note) -> dict[str, str]:
    """The properties that can set the page's address."""
    return {key: value for key in _ADDRESS_KEYS if isinstance(value := note.get(key), str) and value}


def name_key(name: str) -> str:
    """The letters that a file's name shares with the last part of any address made from it."""
    stem = re.sub(r"(?i)(?:\.[a-z]{2}(?:-[a-z]+)?)?\.(?:mdx?|markdown|html)$", "", name)
    return re.sub(r"[\W\d_]", "", fold(stem))


@note_index
def _by_last_part(path: str, note: Note) -> Iterator[tuple[str, str]]:
    if PAGE_ENDING.search(path):
        names = {name_of(name.rstrip("/")) for name in (path, *_address_properties.of(note).values())}
        if name_key(name_of(path)) in FOLDER_PAGE_STEMS:
            names.add(name_of(folder_of(path)))
        names.add(PAGE_ENDING.sub("", name_of(path)))  # in node.js.md, "js" is not a language
        yield from ((key, path) for key in set(map(name_key, names)))


def pages_named(vault: Vault, name: str) -> Sequence[str]:
    """The pages whose path or address may end in this name."""
    return vault.lookup(_by_last_part, name_key(name))


def _has_folder_notes(site: SiteSettings, root: Root) -> bool:
    """Whether this is one of Docusaurus's docs folders, rather than its blog or its plain pages."""
    return site.kind.has_folder_notes and not root.folder.path.endswith(("blog", "src/pages"))


def is_index(site: SiteSettings, page: str) -> bool:
    """Whether the page is served at the address of its folder."""
    name, root = PAGE_ENDING.sub("", name_of(page)).lower(), site.root_of(page)
    if root and _has_folder_notes(site, root):
        return name in (*site.kind.index_names, name_of(folder_of(root.folder.steps_to(page))).lower())
    return name in site.kind.index_names


def _parts(site: SiteSettings, root: Root, page: str) -> list[str]:
    """The page's folders and name, as its address has them."""
    kind, path = site.kind, PAGE_ENDING.sub("", root.folder.inner(page) or "")
    if not root.folder.path.endswith("src/pages"):  # those are served under their own names
        path = path.replace(".", kind.dot)
    prefix = f"^(?:{kind.order_prefix})"
    return [
        re.sub(prefix, "", part) if kind.order_prefix and part != "_index" else part
        for part in path.split("/")
    ]


def _own(vault: Vault, page: str) -> dict[str, str]:
    return vault.part(_address_properties, page) if vault.is_document(page) else {}


def names_in_menus(vault: Vault, site: SiteSettings, page: str, now: str) -> set[str]:
    """The addresses and the id by which a sidebar may name the page. Its text is in the file `now`."""
    if (root := site.root_of(page)) is None or not site.is_page(page):
        return set()
    *folders, name = _parts(site, root, page)
    own_id = _own(vault, now).get("id", name) if "id" in site.kind.slug_keys else name
    addresses = addresses_of(vault, site._replace(roots=(Root(root.folder, ("",)),)), page, now)
    return {*addresses, "/".join((*folders, own_id))} if "id" in site.kind.slug_keys else set(addresses)


def addresses_of(vault: Vault, site: SiteSettings, page: str, now: str = "") -> list[str]:
    """The page's address under each mount of its folder. If it has moved, `now` is its new path."""
    if (root := site.root_of(page)) is None:
        return []
    kind, own, parts = site.kind, _own(vault, now or page), _parts(site, root, page)
    route = "/".join(parts[:-1] if is_index(site, page) else parts)
    route = route.lower().replace(" ", "-") if kind.has_lower_case else route
    if whole := next(filter(None, map(own.get, kind.address_keys)), None):
        route = whole.strip("/")
    elif _has_folder_notes(site, root) and is_index(site, page):
        slug = own.get("slug", "")  # it is added to the folder's address, and `id` does not count
        route = join("" if slug.startswith("/") else route, slug.strip("/"))
    elif last := next(filter(None, map(own.get, kind.slug_keys)), None):
        route = join("" if last[0] == "/" else folder_of(route), last.strip("/"))
    return [join(mount, route) for mount in root.mounts]


def starts_of(vault: Vault, site: SiteSettings, page: str) -> list[str]:
    """The addresses from which a relative link on the page may start, the likeliest first."""
    own = addresses_of(vault, site, page)
    above = [] if is_index(site, page) else list(map(folder_of, own))
    return own + above if site.has_folder_addresses else above + own


def addresses_meant(vault: Vault, site: SiteSettings, source: str, path: str) -> list[str]:
    """The addresses that a link's path may stand for."""
    if not path.startswith("/"):
        return [join("/" + start, path).lstrip("/") for start in starts_of(vault, site, source)]
    address, base = join("", path.lstrip("/")), site.base
    return [relative(address, base), address] if base and is_within(address, base) else [address]


def file_at(vault: Vault, site: SiteSettings, address: str) -> str | None:
    """The file that is served unchanged at the address, from a static folder or from among the pages."""
    places = [folder.join(address) for folder in site.static]
    for folder, mounts in site.roots:
        places += [folder.join(relative(address, mount)) for mount in mounts if is_within(address, mount)]
    return first_file(vault, (place + end for place in places for end in ("", ".html", "/index.html")))


def alias_addresses(vault: Vault, site: SiteSettings, page: str, alias: str) -> list[str]:
    starts = ["", *map(folder_of, addresses_of(vault, site, page))]  # an alias may be relative
    return [join(start, alias) for start in starts] if site.root_of(page) else []


@note_index
def _by_included_name(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str]]]:
    return ((name_of(link.path), (path, link.path)) for link in note.links if link.form.style == "include")


@memoized
def including_pages(vault: Vault, prefixes: tuple[tuple[str, Folder], ...], part: str) -> list[str]:
    """The outermost pages whose text includes this file. During a move, an include may have the old path."""
    was, files, pages = origins(vault), [part], []

    def target(page: str, path: str) -> str:
        prefix, folder = next(
            (pair for pair in prefixes if path.startswith(pair[0])), ("", folder_with(vault, page))
        )
        return folder.join(path.removeprefix(prefix))

    for file in files:
        old = was.get(file, file)
        around = {
            page: None
            for name in {name_of(file), name_of(old)}
            for page, path in vault.lookup(_by_included_name, name)
            if target(page, path) == file or target(was.get(page, page), path) == old
        }
        files += [page for page in around if page not in files]
        if not around and file != part:
            pages.append(file)
    return sorted(pages)


@Part
def is_draft(note: Note) -> bool:
    return note.get("draft") is True
