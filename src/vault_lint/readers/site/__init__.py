"""A link on a site that Zola, Docusaurus, Astro or VitePress builds.

Themes and plugins change what these do. So a link works if any of their usual ways to follow it finds a
target, and only a link that is certainly broken is reported.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from vault_lint.model.counting import grouped
from vault_lint.model.note import ANY_ANCHOR, MISSING, SERVED, UNKNOWN, Link, Outcome, Syntax, is_attachment
from vault_lint.model.paths import (
    final_slash,
    folder_of,
    folders_up,
    is_within,
    join,
    name_of,
    relative,
)
from vault_lint.model.text import regex, without_marks
from vault_lint.readers.base import Project, first_file, folder_with, new_paths, not_found, reader_in
from vault_lint.readers.generator import (
    FEW_PAGES,
    GIT_IGNORED,
    Generator,
    address_in,
    comparable,
    ids_of,
    is_blank,
    is_redirected,
    letters_of,
    page_with_alias,
    styled_like,
    title_and_id,
)
from vault_lint.readers.github import numbered, shown_text, slug_of_text
from vault_lint.readers.site.pages import (
    PAGE_ENDING,
    addresses_meant,
    addresses_of,
    alias_addresses,
    file_at,
    including_pages,
    is_draft,
    is_index,
    name_key,
    names_in_menus,
    pages_named,
    starts_of,
)
from vault_lint.readers.site.settings import SiteSettings, load_settings
from vault_lint.vault.anchors import outline
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.recording import compared
from vault_lint.vault.repository import find, is_unlisted, tracked_outcome
from vault_lint.vault.vault import Vault

_PARTIAL = regex(r"(?:^|/)_(?:includes/|partials/|(?!index)[^/]*$)")


def open_reader(project: Project) -> "Site | None":
    settings = load_settings(project)
    return Site(project, settings) if settings else None


class Site(Generator):
    name = "site"
    is_exact = False
    syntax = ("generated", "generated.ATTRIBUTES", "templates")

    def __init__(self, project: Project, settings: SiteSettings) -> None:
        super().__init__(project, *(root.folder for root in settings.roots))
        self.settings = settings
        self.host = settings.host
        self.static_folders = tuple(folder.path for folder in settings.static)
        self.title = settings.kind.title
        self.lax_syntax = settings.kind.lax_syntax

    def owns(self, path: str) -> bool:
        return path.endswith(self.settings.kind.pages) and self.settings.is_page(path)

    def needs_name(self, path: str) -> bool:
        """A file such as `[slug].md` makes a page for each slug."""
        site = self.settings
        return site.kind.bundles and bool(re.search(r"\[[\w.]+\]", site.folder.inner(path) or ""))

    def syntax_of(self, path: str) -> Syntax:
        return (*self.syntax, "templates.MDX") if path.endswith(".mdx") else self.syntax

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.url.startswith("//"):
            return UNKNOWN
        path, fragment = address_in(link)
        pages = self._showing_pages(vault, source, link)
        if not path:
            return self._arrive(vault, source, source, fragment) if pages == [source] else Outcome(source)
        if file := next(filter(None, (self._find(vault, page, path) for page in pages)), None):
            return self._arrive(vault, source, file, fragment)
        if pages != [source] and (file := self._find(vault, source, path)):
            return Outcome(None, meant=file)  # VitePress 2 can start at the included file
        return self._missing(vault, pages[0], link, path)

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        return _spellings(vault, self.settings, self._showing_pages(vault, source, link)[0], link, to, was)

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        """Sidebars name a page by its id or its route. Components name a static file by its address."""
        yield from super().lost_names(vault, old)
        site, moves = self.settings, new_paths(vault)
        for page in [old] if site.is_page(old) else (path for path in moves if is_within(path, old)):
            now = moves.get(page, "")
            names = names_in_menus(vault, site, page, now) - names_in_menus(vault, site, now, now)
            for name in filter(None, names):
                yield from [name] if "/" in name else (f"/{name}", f"'{name}'", f'"{name}"')
        for folder in self.settings.static:
            inner = folder.inner(old)
            if inner and is_attachment(inner) and not file_at(vault, self.settings, inner):
                yield "/" + inner

    def losses(self, before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
        """What a theme, a plugin or the config needs is not known."""
        folders = (*self.content, *self.settings.static)
        gone = before.listed.files.keys() - after.listed.files.keys()
        if self.config_file and any(folder.holds(path) for path in gone for folder in folders):
            yield (
                self.config_file,
                f"is for a site that could not be verified; build it with {self.title} to be sure",
            )

    def excluding_rule(self, vault: Vault, path: str) -> str:
        site, config = self.settings, self.config_file
        if not site.is_page(path):
            is_served = site.kind.bundles or any(top.holds(path) for top in (*self.content, *site.static))
            return "" if is_served else f"the folders of pages and static files in {config}"
        if (root := site.root_of(path)) is None:
            return f"the folders of pages in {config}"
        inner = root.folder.steps_to(path)
        if site.excluded.match(inner):
            return f'"{site.excluded.pattern_for(inner)}" in {site.kind.exclude_key} of {config}'
        if site.kind.hides_underscores and "/_" in f"/{inner}":
            return f'the "_" at the start of a name in {path}'
        # A section that is a draft takes all its pages with it.
        sections = folders_up(folder_of(path)) if "_index" in site.kind.index_names else ()
        pages = (join(folder, "_index.md") for folder in sections)
        draft = next((page for page in pages if vault.is_document(page) and vault.part(is_draft, page)), "")
        return draft and f"draft in {draft}"

    def heading_ids(self, headings: list[str]) -> list[list[str]]:
        """The id that each heading sets, or else its slug as most generators make it."""
        return [numbered(own or slug_of_text(title.strip()) for title, own in map(title_and_id, headings))]

    def loosely(self, anchor: str) -> str:
        """Generators differ on case, punctuation and accents."""
        return letters_of(without_marks(anchor, "NFKD"))

    def _showing_pages(self, vault: Vault, source: str, link: Link) -> list[str]:
        """The pages from which the link starts: those that include its file, or else that file."""
        if not self.settings.kind.includes_text or link.form.style == "include":
            return [source]
        return including_pages(vault, tuple(self.settings.prefixes.items()), source) or [source]

    def _places(self, vault: Vault, source: str, path: str) -> Iterator[str]:
        """The source files that a link's path may stand for."""
        site = self.settings
        if prefix := site.prefix_of(path):
            yield site.prefixes[prefix].join(path.removeprefix(prefix))
            return
        root = site.root_of(source)
        if not path.startswith("/"):
            yield folder_with(vault, source).join(path)
        if not path.startswith(("./", "../")):
            folders = dict.fromkeys((*([root.folder] if root else ()), *self.content, site.folder))
            yield from (folder.join(path.lstrip("/")) for folder in folders)
        elif root and "i18n/" in root.folder.path:  # an untranslated page is taken from the original
            inner = join(folder_of(root.folder.steps_to(source)), path)
            yield from (folder.join(inner) for folder in self.content)

    def _find(self, vault: Vault, source: str, path: str) -> str | None:
        """The file that the path reaches: as a source file or as an address."""
        site, is_source = self.settings, bool(PAGE_ENDING.search(path))
        addresses = [] if site.prefix_of(path) else addresses_meant(vault, site, source, path)
        served = (file_at(vault, site, address) for address in addresses)
        if path.startswith("/") and not is_source and (file := next(filter(None, served), None)):
            return file
        if file := first_file(vault, self._places(vault, source, path)):
            return file
        if not is_source and not is_attachment(path):
            served = (self._page_at(vault, route) or file_at(vault, site, route) for route in addresses)
        places = partial(alias_addresses, vault, site)
        aliased = () if is_source else (page_with_alias(vault, address, places) for address in addresses)
        return next(filter(None, chain(served, aliased)), None)

    def _page_at(self, vault: Vault, address: str) -> str | None:
        site, wanted = self.settings, comparable(address)
        is_mount = any(wanted == comparable(mount) for root in site.roots for mount in root.mounts)
        found = []
        for name in (name_of(wanted), "index", "readme") if is_mount else (name_of(wanted),):
            if len(pages := pages_named(vault, name)) > FEW_PAGES:
                found += _by_address(vault, f"{self.folder.path}/{name_key(name)}").get(wanted, [])
            else:
                found += [
                    page for page in pages if wanted in map(comparable, addresses_of(vault, site, page))
                ]
        # If several roots share an address, the outermost is that of the main language.
        return min(found, key=lambda page: (name_key(name_of(page)) == "readme", len(page)), default=None)

    def _arrive(self, vault: Vault, source: str, file: str, fragment: str) -> Outcome:
        site = self.settings
        # A partial's anchors are those of the pages that include it.
        is_unchecked = not fragment or not site.is_page(file) or (file == source and _PARTIAL.search(file))
        if is_unchecked or self._may_have_anchor(vault, file, fragment):
            return tracked_outcome(vault, file)
        ids = ids_of(vault, self, file)[0]
        if site.kind.transliterates and fragment.isascii() and not self.loosely("".join(ids)).isascii():
            return not_found(file, unless=f"{self.title} makes that id from a non-ASCII heading")
        return not_found(file)

    def _may_have_anchor(self, vault: Vault, page: str, fragment: str) -> bool:
        places = vault.part(outline, page)
        return (
            places.is_unknown
            or not {fragment, ANY_ANCHOR}.isdisjoint(places.anchors)
            or self.heading_named(vault, page, fragment) is not None
            or fragment in ("top", "_top")
            or fragment.startswith("fn")  # a footnote
            or self.loosely(fragment) in (self.loosely(shown_text(text)) for _, text in places.html_headings)
            or vault.part(is_blank, page)
        )

    def _missing(self, vault: Vault, source: str, link: Link, path: str) -> Outcome:
        """The outcome of a link for which `_find` has found no file."""
        site, places = self.settings, list(self._places(vault, source, path))
        addresses = addresses_meant(vault, site, source, path) if link.url else []
        folders = (site.folder, *site.static)
        if any(is_redirected(vault, address, site.base, folders, self.config_file) for address in addresses):
            return SERVED
        if any(find(vault, place) is not None for place in places):
            return UNKNOWN  # a folder may have a page of its own
        if any(is_unlisted(vault, folder.path) for folder in site.static):
            return UNKNOWN
        is_source = bool(PAGE_ENDING.search(path))
        if not (is_source or is_attachment(path) or site.prefix_of(path)):
            return MISSING if self._needs_file(vault, path, places) else UNKNOWN
        # The address of a post can have any depth, so any number of "../" steps may be right.
        without_steps = re.sub(r"^(?:\.\./)+", "", path)
        if not is_source and without_steps != path and file_at(vault, site, without_steps):
            return UNKNOWN
        if is_git_ignored(vault, places[0]):
            return not_found(unless=GIT_IGNORED)
        if site.is_partly_read and not path.startswith(("./", "../")):
            return not_found(unless=f"{self.config_file} says where it is")
        is_alias = site.kind.has_custom_prefixes and site.prefix_of(path)
        if site.is_extended or is_alias or (site.lacks_theme and path.startswith("/")):
            return not_found(unless="a theme, a plugin or a setting supplies it")
        return MISSING

    def _needs_file(self, vault: Vault, route: str, places: list[str]) -> bool:
        """Whether a route without a file is broken. Often a layout, list or redirect makes its page."""
        site, root = self.settings, self.content[0]
        if (
            not site.kind.has_only_file_routes
            or site.is_extended
            or (site.is_partly_read and route.startswith("/"))
            or "." in name_of(route).removesuffix(".html")
        ):
            return False
        # A file such as `[name].md` may make the page.
        tops = {(root.inner(place) or "").partition("/")[0] for place in places}
        return not any("[" in path for top in tops for path in vault.paths_in(root.join(top)))


@compared
def _by_address(vault: Vault, folder_and_name: str) -> dict[str, list[str]]:
    """The pages of this name on the site in a folder. A link depends on this table, and not on each page."""
    folder, _, name = folder_and_name.rpartition("/")
    site, pages = reader_in(vault, folder, Site).settings, pages_named(vault, name)
    return grouped(
        (comparable(address), page) for page in pages for address in addresses_of(vault, site, page)
    )


# Spell a link in its old style: as a source file's path, or as an address.


def _spellings(
    vault: Vault, site: SiteSettings, source: str, link: Link, to: str, was: str | None
) -> Iterator[str]:
    """Link paths that may reach `to`, those most like the link first."""
    old = address_in(link).path
    near = styled_like(old, folder_with(vault, source).steps_to(to))
    if prefix := site.prefix_of(old):
        if (inner := site.prefixes[prefix].inner(to)) is not None:
            yield prefix + inner
    elif PAGE_ENDING.search(old):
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
    paths = [near]
    if old.startswith("/"):
        paths = ["/" + inner for inner in from_roots] + paths
    elif was and "/" in old and old in (folder.inner(was) for folder in folders):
        paths = from_roots + paths
    return paths


def _page_addresses(vault: Vault, site: SiteSettings, source: str, old: str, to: str) -> Iterator[str]:
    ending = ""
    if old.endswith(".html"):
        ending = "/index.html" if is_index(site, to) or old.endswith("/index.html") else ".html"
    elif not site.has_folder_addresses:  # then only the address of an index ends in a slash
        bare = old.rstrip("/")
        old = bare + "/" if is_index(site, to) else bare or "/."  # the dot keeps it absolute
    addresses = [
        (route.removesuffix(".html") + ending).lstrip("/") for route in addresses_of(vault, site, to)
    ]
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
    for address in sorted(addresses, key=lambda route: (route.partition("/")[0] != old_mount, len(route))):
        yield ("/" + join(base, address)).rstrip("/") + final_slash(old) or "/"
