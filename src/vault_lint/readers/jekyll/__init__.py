"""A link as Jekyll builds it: a `link` or `post_url` tag that names a source file, or else an address."""

import datetime
import re
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from vault_lint.model.note import SERVED, UNKNOWN, Link, Outcome, is_attachment
from vault_lint.model.paths import folder_of, folders_up, is_within, join, name_of
from vault_lint.model.text import regex
from vault_lint.readers.base import Project, folder_with
from vault_lint.readers.built_pages import (
    MARKDOWN_ENDING,
    PAGE_ENDING,
    PAGE_ENDINGS,
    UNREAD_CONFIG,
    as_address,
    dates_in,
    files_named,
    frontmatter_of,
)
from vault_lint.readers.built_site import BuiltSite, works_only
from vault_lint.readers.generator import address_in, rooted_like, styled_like
from vault_lint.readers.github import GITHUB, slug_of_text
from vault_lint.readers.jekyll.settings import JekyllSettings, load_settings
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import exact_file
from vault_lint.vault.vault import Vault

_DATED = regex(r"(\d{2,4}-\d\d?-\d\d?)-(.*)")
_DATE_PARTS = {
    "year": "{0:%Y}",
    "short_year": "{0:%y}",
    "month": "{0:%m}",
    "i_month": "{0.month}",
    "short_month": "{0:%b}",
    "long_month": "{0:%B}",
    "day": "{0:%d}",
    "i_day": "{0.day}",
    "y_day": "{0:%j}",
    "w_year": "{0:%G}",
    "week": "{0:%V}",
    "w_day": "{0:%u}",
    "short_day": "{0:%a}",
    "long_day": "{0:%A}",
}
# GitHub Pages makes no page of these, at the top, unless they have frontmatter.
_ABOUT_THE_REPOSITORY = regex(
    r"(?i)(?:readme|licen[cs]e|copying|code_of_conduct|contributing|\w+_template)\.\w+"
)
_ONLY_ON_PAGES = '"{}" works only with the plugin jekyll-{}, which GitHub Pages adds and the Gemfile lacks'


class _Place(NamedTuple):
    inner: str  # the path from the source folder
    kind: str  # "pages", "drafts", a collection's label, or "" for what is only part of pages
    above: str = ""  # the folders above `_posts`, which are categories
    below: str = ""  # the path in its collection


def open_reader(project: Project) -> "Jekyll | None":
    settings = load_settings(project)
    return Jekyll(project, settings) if settings else None


class Jekyll(BuiltSite):
    title = "Jekyll"
    page_syntax = ("generated", "generated.ATTRIBUTES", "templates.JEKYLL")
    html_syntax = ("generated", "templates.JEKYLL_HTML")
    sole_syntax = ("mkdocs.LAX_DESTINATIONS",)
    allows_repeated_keys = True

    def __init__(self, project: Project, settings: JekyllSettings) -> None:
        super().__init__(project, settings.layout, settings.source)
        self.settings = settings

    def owns(self, path: str) -> bool:
        return super().owns(path) and "/_site/" not in "/" + path

    def lists(self, path: str) -> bool:
        return "/_posts/" in "/" + path

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.form.tag not in ("", "host") and not self._runs_liquid(vault, source):
            return UNKNOWN
        outcome = super().resolve(vault, source, link)
        file, path = outcome.path, address_in(link).path
        if outcome.trouble and not link.form.tag and self._is_for_repository(vault, source):
            on_host = GITHUB.resolve(vault, source, link)
            if on_host.works:
                return on_host if on_host.path and vault.exists(on_host.path) else SERVED
        is_address = link.url and path and not MARKDOWN_ENDING.search(path)
        if file and is_address and outcome.works and self._is_bare(vault, file):
            plugin = "readme-index" if name_of(file) == "README.md" else "optional-front-matter"
            if plugin not in self.settings.plugins:
                return works_only(file, _ONLY_ON_PAGES.format(path, plugin))
        return outcome

    def excluding_rule(self, vault: Vault, path: str) -> str:
        return _excluding_rule(vault, self, path)

    def addresses(self, vault: Vault, path: str) -> list[str]:
        site, place = self.settings, _locate(self.settings, path)
        if place is None or not place.kind:
            return []
        own = frontmatter_of(vault, path) if PAGE_ENDING.search(path) else None
        is_post = place.kind in ("posts", "drafts") and PAGE_ENDING.search(path)
        if own is not None or is_post:
            return _page_addresses(site, place, own or {})
        if place.kind != "pages":
            pattern = site.collections.get(place.kind, "") if place.kind not in ("posts", "drafts") else ""
            stem, dot, ending = place.below.rpartition(".")
            words = {
                "collection": place.kind,
                "path": stem or ending,
                "output_ext": "",
                "name": name_of(stem),
                "title": "",
            }
            return [_filled(pattern, words).rstrip("/") + (dot + ending if dot else "")] if pattern else []
        if not MARKDOWN_ENDING.search(path):
            return [place.inner, re.sub(r"\.s[ac]ss$", ".css", place.inner)]
        # GitHub Pages makes pages of Markdown without frontmatter, and of a README a folder's index.
        pages = [] if _ABOUT_THE_REPOSITORY.fullmatch(place.inner) else _page_addresses(site, place, {})
        indexes = (folder_with(vault, path).join("index" + ending) for ending in PAGE_ENDINGS)
        if name_of(path) == "README.md" and not any(map(vault.exists, indexes)):
            pages = [as_address(folder_of(place.inner) + "/")]
        return [*pages, place.inner]

    def former_addresses(self, vault: Vault, path: str, values: dict[str, Any]) -> list[str]:
        place = _locate(self.settings, path)
        if place is None or not place.kind:
            return []
        if not PAGE_ENDING.search(path):
            return [place.inner.removeprefix("_")]
        return _page_addresses(self.settings, place, values)

    def copied_to(self, vault: Vault, address: str) -> Iterator[str]:
        site = self.settings
        yield site.source.join(address)
        if address.endswith(".css"):
            yield from (site.source.join(address[:-3] + ending) for ending in ("scss", "sass"))
        for label, pattern in site.collections.items():
            start = _filled(pattern.partition(":path")[0], {"collection": label})
            if ":path" in pattern and address.startswith(start):
                yield site.source.join(join(site.collections_folder, f"_{label}/{address[len(start) :]}"))
            elif ":name" in pattern and is_attachment(address):
                name = name_of(address).partition(".")[0] + "."
                files = vault.paths_in(site.source.join(join(site.collections_folder, "_" + label)))
                yield from (file for file in files if name_of(file).startswith(name))

    def alias_addresses(self, vault: Vault, page: str, alias: str) -> list[str]:
        return [as_address(alias)] if self.covers(page) else []

    def generates(self, vault: Vault, address: str) -> bool:
        pager = re.escape(self.settings.pager).replace(":num", r"\d+")
        return bool(pager and re.fullmatch(rf"{pager}(?:/|/index\.html|\.html)?", address))

    def follow_tag(self, vault: Vault, source: str, link: Link) -> Outcome:
        site, path = self.settings, link.path
        if link.form.tag == "post_url":
            files, places = self._posts_named(vault, path), []
            if not files and not self.sees_all_pages(vault):
                return UNKNOWN
        else:
            places = [
                site.source.join(join(top, path.removeprefix("/"))) for top in ("", site.collections_folder)
            ]
            found = filter(None, (exact_file(vault, place) for place in places))
            files = [file for file in found if path in self._names_of(vault, file)]
        if file := next((file for file in files if not self.is_hidden_from(vault, source, file)), None):
            return Outcome(file)
        if files:
            return self.unpublished(files[0], self.excluding_rule(vault, files[0]))
        place, unless = _locate(site, source), self.doubt(vault, source, link, path.lstrip("/"))
        if place and not place.kind:
            unless = unless or "no page includes this file"
        outcome = self.missing(vault, places[:1], unless)
        meant = next(filter(vault.exists, (folder_with(vault, source).join(path), *places)), None)
        if meant and not outcome.reason and outcome.trouble and (names := self._names_of(vault, meant)):
            return outcome._replace(
                meant=meant, reason=f'the tag needs the exact path from the source folder, "{names[0]}"'
            )
        return outcome

    def follow_rewritten(self, vault: Vault, source: str, link: Link, path: str) -> Outcome | None:
        """The plugin jekyll-relative-links turns the path of a source file into its address."""
        if link.form.tag:
            return None
        start = self.settings.source if path.startswith("/") else folder_with(vault, source)
        place = start.join(path.lstrip("/"))
        file = exact_file(vault, place)
        if self._is_for_repository(vault, source):
            return Outcome(file) if file else SERVED if vault.is_folder(place) else None
        if file is None or link.form.style == "html" or self.is_hidden_from(vault, source, file):
            return None
        addresses = self.addresses(vault, file)
        if not addresses or (path.startswith("/") and not MARKDOWN_ENDING.search(path)):
            return None
        if "relative-links" in self.settings.plugins:
            return Outcome(file)
        is_copied = self._address_of_link(vault, source, link, path) in addresses
        return None if is_copied else works_only(file, _ONLY_ON_PAGES.format(path, "relative-links"))

    def source_paths(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, place = address_in(link).path, _locate(self.settings, to)
        if link.url and place and old.startswith("/"):
            yield "/" + place.inner
        elif link.url:
            yield styled_like(old, folder_with(vault, source).steps_to(to))
        elif link.form.tag != "post_url":
            names = self._names_of(vault, to)  # one with a leading slash comes last
            yield from reversed(names) if old.startswith("/") else names
        elif place and place.kind == "posts":
            # Each name is tried in turn, and the shorter one may be another post's too.
            name = place.below.rpartition(".")[0]
            yield rooted_like(old, join(place.above, name))
            yield name_of(name)

    def slugs(self, heading: str, title: str) -> tuple[str, str]:
        """Kramdown turns runs of hyphens into dashes first. Older versions keep the markup's letters."""
        return slug_of_text(title if "`" in heading else re.sub(r"-{2,3}", "", title)), slug_of_text(title)

    def doubt(self, vault: Vault, source: str, link: Link, address: str) -> str:
        if self.layout.lacks_theme and is_within(address, "assets"):
            return "the theme supplies it"
        if self.excluding_rule(vault, source) and link.form.tag:
            return "this file stays unpublished"
        # Plugins add pages at addresses, but hardly ever a source file.
        names_source = not link.url or MARKDOWN_ENDING.search(address)
        return "" if names_source and self.layout.unless != UNREAD_CONFIG else self.layout.unless

    def _is_bare(self, vault: Vault, path: str) -> bool:
        """Whether it is Markdown without frontmatter, which Jekyll itself only copies."""
        place = _locate(self.settings, path)
        return (
            bool(place and place.kind == "pages" and MARKDOWN_ENDING.search(path))
            and frontmatter_of(vault, path) is None
        )

    def _is_for_repository(self, vault: Vault, path: str) -> bool:
        """Whether the file is more likely read where it lies than on the site, as a README is."""
        return self._is_bare(vault, path) or bool(self.excluding_rule(vault, path))

    def _runs_liquid(self, vault: Vault, path: str) -> bool:
        place, own = _locate(self.settings, path), frontmatter_of(vault, path)
        if place is None or self.excluding_rule(vault, path).startswith("exclude"):
            return False
        if own is None and place.kind not in ("", "posts", "drafts"):
            is_optional = self._is_bare(vault, path) and "optional-front-matter" in self.settings.plugins
            return is_optional and self.addresses(vault, path) != [place.inner]
        return _with_defaults(self.settings, place, own or {}).get("render_with_liquid") is not False

    def _names_of(self, vault: Vault, path: str) -> list[str]:
        """The paths by which a `link` tag finds the file."""
        place = _locate(self.settings, path)
        if place is None or not place.kind:
            return []
        if place.kind != "pages":
            return [place.inner.removeprefix(self.settings.collections_folder + "/")]
        is_copied = not PAGE_ENDING.search(path) or frontmatter_of(vault, path) is None
        return [place.inner, "/" + place.inner] if is_copied else [place.inner]

    def _posts_named(self, vault: Vault, name: str) -> list[str]:
        """The posts with this path, or else with this day and slug, which Jekyll still accepts."""
        folder, _, stem = name.removeprefix("/").rpartition("/")
        if not (dated := _DATED.match(stem)):
            return []
        places = ((file, _locate(self.settings, file)) for file in files_named(vault, stem))
        posts = [(file, place) for file, place in places if place and place.kind == "posts"]
        wanted = [("", join(folder, stem)), (folder, stem)]
        if exact := [
            file for file, place in posts if (place.above, place.below.rpartition(".")[0]) in wanted
        ]:
            return exact
        day = dates_in(dated[1])
        return [
            file
            for file, place in posts
            if (own := _with_name(place, frontmatter_of(vault, file) or {}))["slug"] == dated[2]
            and day
            and day[0] in dates_in(own.get("date"), self.settings.time_zone)
        ]


def _matches(path: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path, pattern) or path.startswith(pattern) for pattern in patterns)


def _is_included(site: JekyllSettings, inner: str) -> bool:
    return _matches(inner, site.included) or _matches(name_of(inner), site.included)


def _locate(site: JekyllSettings, path: str) -> _Place | None:
    if (inner := site.source.inner(path)) is None:
        return None
    parts = inner.split("/")
    first = len(site.collections_folder.split("/")) if site.collections_folder else 0
    for depth, part in enumerate(parts):
        if not part.startswith(("_", ".", "#")) and not part.endswith("~"):
            continue
        below, is_in_reach = "/".join(parts[depth + 1 :]), is_within(inner, site.collections_folder)
        if below and is_in_reach and part in ("_posts", "_drafts"):
            is_post = part == "_drafts" or _DATED.match(parts[-1])
            return _Place(inner, part[1:] if is_post else "", "/".join(parts[first:depth]), below)
        if below and is_in_reach and depth == first and part[1:] in site.collections:
            return _Place(inner, part[1:], "", below)
        if not _is_included(site, "/".join(parts[: depth + 1])) and inner not in site.included:
            return _Place(inner, "")
    return _Place(inner, "pages")


def _with_defaults(site: JekyllSettings, place: _Place, own: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    paths = {place.inner, place.inner.removeprefix(site.collections_folder + "/")}
    for scope, kind, more in site.defaults:
        applies = any(
            path.startswith(scope) or fnmatchcase(path, scope) or fnmatchcase(path, scope + "/*")
            for path in paths
        )
        if applies and kind in ("", place.kind):
            values |= more
    return values | own


def _with_name(place: _Place, values: dict[str, Any]) -> dict[str, Any]:
    """The document's values, with the date and the slug in its name where it sets none."""
    stem = name_of(place.inner).rpartition(".")[0]
    dated = _DATED.match(stem)
    return ({"date": dated[1], "slug": dated[2]} if dated else {"slug": stem}) | values


def _slugified(text: object, kept: str = "") -> str:
    signs = (
        sign
        if sign in kept or unicodedata.category(sign) in ("Nd", "Mn", "Mc", "Me") or sign.isalpha()
        else " "
        for sign in str(text)
    )
    return "-".join("".join(signs).split())


def _filled(pattern: str, words: dict[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        # In ":month_:day", the underscore is a separator.
        name = found[1] if found[1] in words else found[1].removesuffix("_")
        return words[name] + found[1][len(name) :] if name in words else found[0]

    return as_address(re.sub(r":([a-z_]+)", value, pattern))


def _categories(place: _Place, values: dict[str, Any]) -> list[str]:
    several, single = values.get("categories", []), values.get("category", [])
    names = [*place.above.split("/"), *(several if isinstance(several, list) else str(several).split())]
    names += single if isinstance(single, list) else [single]
    return list(dict.fromkeys(str(name).lower() for name in names if name))


def _page_addresses(site: JekyllSettings, place: _Place, own: dict[str, Any]) -> list[str]:
    values = _with_defaults(site, place, own)
    stem, _, ending = name_of(place.inner).rpartition(".")
    words = {"output_ext": ".htm" if ending == "htm" else ".html"}
    if place.kind == "pages":
        usual = "/:path/" if stem == "index" else "/:path/:basename" + site.page_ending
        words |= {"path": folder_of(place.inner), "basename": stem}
        return [_filled(str(values.get("permalink") or usual), words)]
    label = "posts" if place.kind == "drafts" else place.kind
    if not site.collections[label]:
        return []
    values, categories = _with_name(place, values), _categories(place, values)
    words |= {
        "collection": label,
        "path": place.below.rpartition(".")[0],
        "name": _slugified(stem).lower(),
        "title": _slugified(values["slug"], "._~!$&'()+,;=@"),
        "slug": _slugified(values["slug"]).lower(),
        "categories": "/".join(categories),
        "slugified_categories": "/".join(map(_slugified, categories)),
    }
    pattern = str(values.get("permalink") or site.collections[label])
    # An undated draft gets the day of the build, which nothing can link to.
    days = dates_in(values.get("date"), site.time_zone) or [datetime.date(2000, 1, 1)]
    used = {name: part for name, part in _DATE_PARTS.items() if ":" + name in pattern}
    return [_filled(pattern, words | {name: part.format(day) for name, part in used.items()}) for day in days]


@memoized
def _excluding_rule(vault: Vault, jekyll: Jekyll, path: str) -> str:
    site, place = jekyll.settings, _locate(jekyll.settings, path)
    if place is None:
        return ""
    steps = list(folders_up(place.inner))
    if any(_matches(step, site.excluded) for step in steps) and not any(
        _is_included(site, step) for step in steps
    ):
        return f"exclude in {jekyll.config_file}"
    if place.kind == "drafts" and not site.builds_drafts:
        return f"show_drafts in {jekyll.config_file}"
    own = frontmatter_of(vault, path) if PAGE_ENDING.search(path) else None
    is_hidden = own is not None and _with_defaults(site, place, own).get("published") is False
    return f"published: false in {path}" if is_hidden and not site.builds_unpublished else ""
