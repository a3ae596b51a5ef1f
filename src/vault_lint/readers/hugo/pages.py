"""What Hugo builds: the tree of content that the mounts make, and the address of each page and file."""

import datetime
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from vault_lint.model.counting import grouped
from vault_lint.model.paths import folder_of, folders_up, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import Project, first_file, folder_with
from vault_lint.readers.built_pages import (
    PAGE_ENDINGS,
    addresses_of,
    as_address,
    dates_in,
    files_named,
    frontmatter_of,
    pages_like,
    without_accents,
)
from vault_lint.readers.built_site import BuiltSite
from vault_lint.readers.hugo.settings import HugoSettings, Mount
from vault_lint.vault.recording import compared, memoized
from vault_lint.vault.vault import Vault

CONTENT_ENDING = regex(r"(?i)\.(?:md|markdown|mdown|html?|adoc|asciidoc|ad|org|rst|pdc|pandoc)$")
_PLACEHOLDER = regex(r":(\w+)(?:\[([^\]]*+)\])?")
_DATE_PARTS = {
    "year": "{0.year}",
    "month": "{0.month:02}",
    "day": "{0.day:02}",
    "monthname": "{0:%B}",
    "weekday": "{0:%w}",
    "weekdayname": "{0:%A}",
    "2006": "{0.year:04}",
    "06": "{0:%y}",
    "01": "{0.month:02}",
    "1": "{0.month}",
    "02": "{0.day:02}",
    "2": "{0.day}",
    "Jan": "{0:%b}",
    "January": "{0:%B}",
}


class Place(NamedTuple):
    """Where a file stands in the tree of content."""

    mount: Mount
    folder: str
    name: str  # for a content file, without its language and ending
    language: str
    is_content: bool

    @property
    def is_index(self) -> bool:
        return self.is_content and self.name in ("index", "_index")

    @property
    def is_section(self) -> bool:
        return self.is_index and (self.name == "_index" or not self.folder)

    @property
    def is_leaf(self) -> bool:
        """Whether it is the page of a leaf bundle."""
        return self.is_index and not self.is_section

    @property
    def path(self) -> str:
        """The page's logical path."""
        return self.folder if self.is_index else join(self.folder, self.name)


def without_ending(path: str, site: HugoSettings) -> str:
    """The path without its ending, and without a language before that."""
    stem = path.rpartition(".")[0]
    rest, dot, language = stem.rpartition(".")
    return rest if dot and language.lower() in site.languages else stem


def sources(mounts: Sequence[Mount], inner: str) -> Iterator[str]:
    """The files that the mounts would put at this path."""
    return (
        mount.source.join(relative(inner, mount.target)) for mount in mounts if is_within(inner, mount.target)
    )


def targets(mounts: Sequence[Mount], path: str) -> list[str]:
    """Where the mounts put the file."""
    return [join(mount.target, inner) for mount in mounts if (inner := mount.source.inner(path)) is not None]


def locate(site: HugoSettings, path: str) -> Place | None:
    for mount in (*site.content, *site.theme_content):
        if (inner := mount.source.inner(path)) is not None:
            inner = join(mount.target, inner)
            name, language = name_of(inner), mount.language
            if is_content := bool(CONTENT_ENDING.search(name)):
                stem, name = name.rpartition(".")[0], without_ending(name, site)
                language = stem[len(name) + 1 :].lower() or language
            language = language if language in site.languages else next(iter(site.languages))
            return Place(mount, folder_of(inner), name, language, is_content)
    return None


class HugoPages(BuiltSite):
    """The part of the reader that knows the built site, and no link."""

    def __init__(self, project: Project, settings: HugoSettings) -> None:
        super().__init__(project, settings.layout, *dict.fromkeys(mount.source for mount in settings.content))
        self.settings = settings
        self.static_folders += tuple(mount.source.path for mount in settings.assets if not mount.target)

    def excluding_rule(self, vault: Vault, path: str) -> str:
        return _excluding_rule(vault, self, path)

    def addresses(self, vault: Vault, path: str) -> list[str]:
        copies = targets(self.settings.static, path)
        if (place := place_of(vault, self, path)) is None:
            return copies
        bundle = bundle_of(vault, self, path)
        if not place.is_content:
            return self._resource_addresses(vault, path, place, bundle, copies)
        return (
            copies
            if bundle
            else self._page_addresses(vault, place, frontmatter_of(vault, path) or {}) + copies
        )

    def former_addresses(self, vault: Vault, path: str, values: dict[str, Any]) -> Iterator[str]:
        site = self.settings
        yield from (join(mount.target, inner) for mount in site.static if (inner := mount.source.inner(path)))
        if (place := locate(site, path)) and place.is_content:
            yield from self._page_addresses(vault, place, values)
        elif place:
            route = place.path if "." in place.name else site.urlized(place.path)
            yield site.languages[place.language].prefix + route

    def copied_to(self, vault: Vault, address: str) -> Iterator[str]:
        site = self.settings
        yield from sources(site.static, address)
        for mount in site.content:
            if mount.target:  # its name is not that of its page
                yield from (mount.source.path, *_own_pages(vault, self, mount))
        for mount in (*site.content, *site.theme_content):
            if own := site.languages.get(mount.language):
                prefixes = [own.prefix]
            else:
                prefixes = ["", *(language.prefix for language in site.languages.values() if language.prefix)]
            for prefix in filter(address.startswith, prefixes):
                yield from sources([mount], address.removeprefix(prefix))
        if "." in name_of(address) and not address.endswith(".html"):  # a resource lies below its page
            for above in (*folders_up(folder_of(address)), ""):
                for page in self._indexes_at(vault, above):
                    yield folder_with(vault, page).join(relative(address, above))

    def alias_addresses(self, vault: Vault, page: str, alias: str) -> list[str]:
        place, own = place_of(vault, self, page), addresses_of(vault, self, page)
        if not (place and own):
            return []
        if self.settings.has_ugly_urls is True and not alias.endswith(".html"):
            alias = alias.rstrip("/") + ".html"
        alias += "" if alias.endswith(".html") else "/"
        # Versions differ on whether an absolute one gets the language's prefix.
        prefix = self.settings.languages[place.language].prefix
        starts = ("", prefix) if alias.startswith("/") else (folder_of(own[0].rstrip("/")),)
        return [as_address(f"{start}/{alias}") for start in starts]

    def generates(self, vault: Vault, address: str) -> bool:
        route = _without_html(address).rstrip("/")
        if paged := re.fullmatch(rf"(.*?)/?\b{re.escape(self.settings.pager)}/\d+", route):
            return self.generates(vault, paged[1]) or bool(self._file_at(vault, "", paged[1]))
        for name, language in self.settings.languages.items():
            if route in ("", name):
                return True
            inner = route.removeprefix(language.prefix)
            if route.startswith(language.prefix) and (
                any(is_within(inner, top) for top in language.lists) or has_section(vault, self, name, inner)
            ):
                return True
        # A template can publish any asset, and a page has a file for each of its output formats.
        if first_file(vault, sources(self.settings.assets, address)):
            return True
        return (
            self.settings.has_more_outputs
            and name_of(address).startswith("index.")
            and not address.endswith(".html")
            and bool(self._file_at(vault, "", folder_of(address)))
        )

    def slugs(self, heading: str, title: str) -> tuple[str, str]:
        """Older versions make the anchor from the heading's markup."""
        title = title if "`" in heading else re.sub(r"-{2,3}", "\u2013", title)
        return _anchorized(title, self.settings.id_style), _anchorized(heading, self.settings.id_style)

    def best_of(self, source: str, files: Sequence[str]) -> str:
        """Languages share addresses if each has a host of its own."""
        places = [locate(self.settings, path) for path in (source, *files)] if files[1:] else [None]
        language, *others = (place and place.language for place in places)
        return files[others.index(language) if language in others else 0]

    def _indexes_at(self, vault: Vault, route: str) -> Iterator[str]:
        """The pages of bundles and sections whose address, without its ending, is this one."""
        for page in pages_like(vault, self, route):
            place = place_of(vault, self, page)
            addresses = addresses_of(vault, self, page) if place and place.is_index else ()
            if route in (address.removesuffix(".html").rstrip("/") for address in addresses):
                yield page

    def _resource_addresses(
        self, vault: Vault, path: str, place: Place, bundle: list[str], copies: list[str]
    ) -> list[str]:
        """A file among the content is served below the page of its bundle, or else of its section."""
        found, inner = list(copies), join(place.folder, place.name)
        owners = bundle or _nearest_section(vault, self, place.mount, place.folder)
        for owner in owners:
            if at := place_of(vault, self, owner):
                pages = addresses_of(vault, self, owner) or self._page_addresses(vault, at, {})
                found += [join(_without_html(page), relative(inner, at.folder)) for page in pages]
        if bundle:
            return found
        prefix, (top, _, rest) = self.settings.languages[place.language].prefix, inner.partition("/")
        if rest and all(folder_of(owner) == place.mount.source.path for owner in owners):
            found.insert(0, prefix + join(self.settings.urlized(top), rest))  # a top folder is a section
        if folder_of(path) not in map(folder_of, owners):
            found += [prefix + inner, inner]
        return found

    def _page_addresses(self, vault: Vault, place: Place, values: dict[str, Any]) -> list[str]:
        site = self.settings
        language = site.languages[place.language]
        build = values.get("build", values.get("_build"))
        is_rendered = not isinstance(build, dict) or build.get("render", True) in (True, "always")
        if values.get("headless") is True or not is_rendered:
            return []
        if site.takes_dates_from_names and (
            dated := re.match(r"(\d{4}-\d\d-\d\d)[-_ ]*(.*)", name_of(place.path))
        ):
            values = {"date": dated[1], "slug": dated[2]} | values
        section = place.path.partition("/")[0] if "/" in place.path or place.is_section else ""
        if url := str(values.get("url", "")):
            url = self._expanded(vault, url, place, values)
            url = ("" if url.startswith("/") else language.prefix) + url
            url = as_address(url if "." in name_of(url) else url + "/")
            return [url, site.urlized(url, is_old=True)] if " " in url or place.is_section else [url]
        if pattern := language.permalinks.get((place.is_section, section.lower() or "/")):
            routes = [site.urlized(self._expanded(vault, pattern, place, values), is_old=True)]
        else:
            slug = "" if place.is_section else str(values.get("slug", ""))
            route = f"{folder_of(place.path)}/{slug}" if slug else place.path
            routes = [site.urlized(route, is_old=is_old) for is_old in (False, True)]
        ugly = site.has_ugly_urls
        is_ugly = bool(place.path) and (ugly.get(section.lower()) if isinstance(ugly, dict) else ugly)
        endings = ("/", ".html") if is_ugly and place.is_section else (".html",) if is_ugly else ("/",)
        return [
            as_address(language.prefix + (route if route.endswith(".html") else route.rstrip("/") + ending))
            for route in routes
            for ending in endings
        ]

    def _expanded(self, vault: Vault, pattern: str, place: Place, values: dict[str, Any]) -> str:
        """A permalink pattern with the page's values in place of its placeholders."""
        if ":" not in pattern:
            return pattern
        above = place.path if place.is_section else folder_of(place.path)
        nearest = _nearest_section(vault, self, place.mount, above) if ":sections" in pattern else []
        inner = next((at.folder for file in nearest if (at := place_of(vault, self, file))), "")
        sections = (inner or above.partition("/")[0]).split("/")
        return _expand_permalink(self.settings, pattern, name_of(place.path), sections, values)


def _without_html(address: str) -> str:
    return re.sub(r"(?:(?:^|/)index)?\.html$", "", address)


def _anchorized(text: str, style: str) -> str:
    if style == "blackfriday":
        return "-".join(re.findall(r"[^\W_]+", text.lower())) or "heading"
    text = without_accents(text).encode("ascii", "ignore").decode() if style == "github-ascii" else text
    kept = (sign for sign in text.strip().lower() if sign.isalpha() or sign.isdecimal() or sign in "_- ")
    return "".join(kept).replace(" ", "-") or "heading"


def _expand_permalink(
    site: HugoSettings, pattern: str, name: str, sections: list[str], values: dict[str, Any]
) -> str:
    """The pattern for a page with this name, in these sections, with these properties."""
    date = [datetime.date.min, *dates_in(values.get("date", values.get("publishdate")))][-1]
    title, slug = str(values.get("title", "")), str(values.get("slug", ""))
    words = {
        "section": sections[0],
        "title": title,
        "slug": slug or title,
        "yearday": str(date.timetuple().tm_yday),
        **dict.fromkeys(("filename", "contentbasename"), name),
        **dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name),
    }

    def value(found: re.Match[str]) -> str:
        if found[1] in ("sections", "sectionslugs"):
            return "/".join(_sliced(sections, found[2] or ":"))
        if found[1] in _DATE_PARTS:
            return _DATE_PARTS[found[1]].format(date)
        return site.urlized(words[found[1]], is_old=True) if found[1] in words else found[0]

    return _PLACEHOLDER.sub(value, pattern)


def _sliced(sections: list[str], bounds: str) -> list[str]:
    """`:sections[1:]`, `:sections[last]` and so on."""
    low, colon, high = bounds.partition(":")
    start, stop = (
        -1 if bound == "last" else int(bound) if re.fullmatch(r"\d{1,3}", bound) else None
        for bound in (low, high)
    )
    return sections[start:stop] if colon else sections[start:][:1]


# The tree of content in a vault


def key_of(path: str) -> str:
    """The form in which Hugo compares logical paths."""
    return path.lower().replace(" ", "-")


@memoized
def place_of(vault: Vault, hugo: HugoPages, path: str) -> Place | None:
    return locate(hugo.settings, path)


@memoized
def _indexes(vault: Vault, hugo: HugoPages, mount: Mount, folder: str, stem: str) -> list[str]:
    """The folder's `index` or `_index` in each language."""
    languages = ["", *(f".{name}" for name in hugo.settings.languages if not mount.language)]
    names = (join(folder, stem + language + end) for language in languages for end in PAGE_ENDINGS)
    return [path for name in names for path in sources([mount], name) if vault.exists(path)]


def _own_pages(vault: Vault, hugo: HugoPages, mount: Mount) -> list[str]:
    """The pages of a mount's own folder, which has another name in the tree."""
    return [file for stem in ("_index", "index") for file in _indexes(vault, hugo, mount, mount.target, stem)]


def _nearest_section(vault: Vault, hugo: HugoPages, mount: Mount, folder: str) -> list[str]:
    found = (_indexes(vault, hugo, mount, above, "_index") for above in (*folders_up(folder), ""))
    return next(filter(None, found), [])


def bundle_of(vault: Vault, hugo: HugoPages, path: str) -> list[str]:
    """The pages of the leaf bundle of which the file is a resource."""
    if (place := place_of(vault, hugo, path)) is None:
        return []
    for folder in reversed(list(folders_up(place.folder))):
        if pages := _indexes(vault, hugo, place.mount, folder, "index"):
            return [] if path in pages else pages
    return []


@memoized
def pages_named(
    vault: Vault, hugo: HugoPages, language: str, name: str
) -> dict[str, list[tuple[str, Place]]]:
    """The language's content files whose logical path ends in this name, by the key of that path."""
    files = list(files_named(vault, name))
    for mount in hugo.settings.content:
        if mount.target and vault.exists(mount.source.path):
            files.append(mount.source.path)
        if key_of(name_of(mount.target)) == name:
            files += _own_pages(vault, hugo, mount)
    return grouped(
        (key_of(place.path), (file, place))
        for file in dict.fromkeys(files)
        if (place := place_of(vault, hugo, file))
        and place.is_content
        and place.language == language
        and key_of(name_of(place.path)) == name
    )


def has_section(vault: Vault, hugo: HugoPages, language: str, name: str) -> bool:
    """Whether this is a folder at the top with pages below it, which gets a list without any `_index`."""
    return "/" not in name and key_of(name) in _top_folders(vault, hugo, language)


@compared
def _content_folders(vault: Vault, folder: str) -> list[tuple[str, str]]:
    """For the content files below a folder: their first folder, and the last part of their names' stems."""
    inners = (relative(path, folder) for path in vault.paths_in(folder) if CONTENT_ENDING.search(path))
    pages = (inner for inner in inners if "/" in inner and not re.fullmatch(r"[^/]*+/_?index\.[^/]*+", inner))
    return sorted(
        {(inner.partition("/")[0], "".join(name_of(inner).split(".")[1:-1][-1:])) for inner in pages}
    )


@memoized
def _top_folders(vault: Vault, hugo: HugoPages, language: str) -> set[str]:
    site, found = hugo.settings, set()
    for mount in (*site.content, *site.theme_content):
        usual = mount.language or next(iter(site.languages))
        if mount.target:
            found.add(key_of(mount.target.partition("/")[0]))
            continue
        for top, suffix in (
            _content_folders(vault, mount.source.path) if mount.language in ("", language) else ()
        ):
            is_own = (suffix if suffix in site.languages else usual) == language
            if is_own and not _indexes(vault, hugo, mount, top, "index"):
                found.add(key_of(top))
    return found


@memoized
def _excluding_rule(vault: Vault, hugo: HugoPages, path: str) -> str:
    site, place = hugo.settings, place_of(vault, hugo, path)
    if place is None:
        return ""
    if any(pattern.search("/" + hugo.folder.steps_to(path)) for pattern in site.ignored):
        return f"ignoreFiles in {hugo.config_file}"
    if place.is_content and place.language in site.disabled_languages:
        return f"the disabled language in {hugo.config_file}"
    if site.builds_drafts:
        return ""
    if bundle := bundle_of(vault, hugo, path):
        rules = [_excluding_rule(vault, hugo, page) for page in bundle]
        return rules[0] if all(rules) else ""
    if not place.is_content:
        return ""
    if "draft" in (values := frontmatter_of(vault, path) or {}):
        return f"draft: true in {path}" if str(values["draft"]).lower() == "true" else ""
    for folder in (*folders_up(place.folder), ""):
        for index in _indexes(vault, hugo, place.mount, folder, "_index"):
            cascade, above = (frontmatter_of(vault, index) or {}).get("cascade"), place_of(vault, hugo, index)
            is_for_all = isinstance(cascade, dict) and cascade.keys().isdisjoint(("target", "_target"))
            if is_for_all and cascade and "draft" in cascade and above and above.language == place.language:
                return f"cascade in {index}" if cascade["draft"] is True else ""
    return ""
