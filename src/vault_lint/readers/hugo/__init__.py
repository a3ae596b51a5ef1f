"""A link as Hugo builds it: a `ref` to a content file, or else an address.

Version 0.123 changed how a `ref` is looked up. Both ways are followed, and a move writes what both find.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vault_lint.model.note import CONDITIONAL, SERVED, UNKNOWN, Link, Outcome
from vault_lint.model.paths import final_slash, folder_of, folders_up, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import Project, first_file, folder_with
from vault_lint.readers.built_site import (
    MARKDOWN_ENDING,
    BuiltSite,
    addresses_of,
    as_address,
    files_named,
    frontmatter_of,
    pages_like,
    works_only,
)
from vault_lint.readers.generator import address_in, styled_like
from vault_lint.readers.hugo.permalinks import expand_permalink
from vault_lint.readers.hugo.settings import (
    CONTENT_ENDING,
    HugoSettings,
    Mount,
    Place,
    anchorized,
    load_settings,
    locate,
    sources,
    without_ending,
)
from vault_lint.vault.recording import compared, memoized
from vault_lint.vault.vault import Vault

_ARCHETYPE = regex(r"(?:themes/[^/]++/)?archetypes/")


def open_reader(project: Project) -> "Hugo | None":
    settings = load_settings(project)
    return Hugo(project, settings) if settings else None


class Hugo(BuiltSite):
    title = "Hugo"
    page_syntax = ("generated", "generated.ATTRIBUTES", "templates.HUGO")
    html_syntax = ("templates.HUGO_HTML",)
    lax_syntax = ("lax_frontmatter.AFTER_BLANK_LINES", "lax_frontmatter.JSON")

    def __init__(self, project: Project, settings: HugoSettings) -> None:
        super().__init__(project, settings.layout, *dict.fromkeys(mount.source for mount in settings.content))
        self.settings = settings
        self.static_folders += tuple(mount.source.path for mount in settings.assets if not mount.target)

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        """On a multilingual site, Hugo's own hook leads an address to the page in the link's language."""
        outcome, (path, fragment) = super().resolve(vault, source, link), address_in(link)
        if not (
            len(self.settings.languages) > 1 and outcome.path and path and self._hook_for(link) == "link"
        ):
            return outcome
        here, there = _place(vault, self, source), _place(vault, self, outcome.path)
        is_foreign = here and there and here.language != there.language
        if not (page := "".join(self._look_up(vault, source, here, path)[:1]) if here and is_foreign else ""):
            return outcome
        translated = self.arrive(vault, source, Outcome(page, detail=CONDITIONAL, meant=page), fragment)
        return outcome if outcome.works and not translated.works else translated

    def losses(self, before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
        """No rewrite suits both the versions that lead an address to a translation and those that don't."""

        def only_translated(vault: Vault, path: str) -> int:
            ends = vault.outcomes(path)
            links = (link for link, end in ends if link.url and end.detail == CONDITIONAL)
            return sum(BuiltSite.resolve(self, vault, path, link).detail == CONDITIONAL for link in links)

        for path in filter(self.covers, after.documents) if len(self.settings.languages) > 1 else ():
            old = after.snapshot.origins.get(path, path)
            now = only_translated(after, path)
            if now and before.is_document(old) and now > only_translated(before, old):
                yield path, "has a link to the old address, which no longer works in Hugo before 0.123"

    def is_template(self, path: str) -> bool:
        return "archetypes/" in path and bool(_ARCHETYPE.match(self.folder.inner(path) or ""))

    def lists(self, path: str) -> bool:
        return True

    def excluding_rule(self, vault: Vault, path: str) -> str:
        return _excluding_rule(vault, self, path)

    def addresses(self, vault: Vault, path: str) -> list[str]:
        site = self.settings
        found = [
            join(mount.target, inner or "")
            for mount in site.static
            if (inner := mount.source.inner(path)) is not None
        ]
        if (place := _place(vault, self, path)) is None:
            return found
        bundle = _bundle_of(vault, self, path)
        if place.is_content:
            return (
                found
                if bundle
                else self._page_addresses(vault, place, frontmatter_of(vault, path) or {}) + found
            )
        inner = join(place.folder, place.name)
        owners = bundle or _nearest_section(vault, self, place.mount, place.folder)
        for owner in owners:
            if at := _place(vault, self, owner):
                pages = addresses_of(vault, self, owner) or self._page_addresses(vault, at, {})
                found += [
                    join(re.sub(r"(?:(?:^|/)index)?\.html$", "", page), relative(inner, at.folder))
                    for page in pages
                ]
        if not bundle:
            prefix, (top, _, rest) = site.languages[place.language].prefix, inner.partition("/")
            if rest and not any(folder_of(owner) != place.mount.source.path for owner in owners):
                found = [
                    prefix + join(self.settings.urlized(top), rest),
                    *found,
                ]  # a folder at the top is a section
            if not any(folder_of(owner) == folder_of(path) for owner in owners):
                found += [prefix + inner, inner]
        return found

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        """A menu's `pageRef` and a template's `GetPage` name a page by its path, whatever its address."""
        yield from super().lost_names(vault, old)
        place = locate(self.settings, old)
        if place and place.is_content and not self._look_up(vault, None, place, f"/{place.path}.md"):
            yield "/" + place.path

    def routes_in(self, vault: Vault, source: str, link: Link) -> Iterable[str]:
        if link.url or (here := _place(vault, self, source)) is None:
            return super().routes_in(vault, source, link)
        language, ref = link.form.tag.partition(":")[2].lower() or here.language, link.path.rstrip("/")
        ref = without_ending(ref, self.settings) if CONTENT_ENDING.search(ref) else ref
        ref = re.sub(r"/_?index$", "", ref)
        paths = [join(start, ref) for start in ("/" + here.folder, "/" + folder_of(here.path), "/")]
        return [f"{language}:{_key(path)}" for path in (*paths, ref)]

    def former_routes(self, vault: Vault, old: str) -> Iterator[str]:
        """A `ref` names a page of one language, by its path or by its name alone."""
        yield from super().former_routes(vault, old)
        if (place := locate(self.settings, old)) and place.is_content:
            yield from (f"{place.language}:{_key(path)}" for path in ("/" + place.path, name_of(place.path)))

    def former_addresses(self, vault: Vault, path: str, values: dict[str, Any]) -> Iterator[str]:
        site = self.settings
        yield from (join(mount.target, inner) for mount in site.static if (inner := mount.source.inner(path)))
        if (place := locate(site, path)) and place.is_content:
            yield from self._page_addresses(vault, place, values)
        elif place:
            yield site.languages[place.language].prefix + (
                place.path if "." in place.name else self.settings.urlized(place.path)
            )

    def copied_to(self, vault: Vault, address: str) -> Iterator[str]:
        site = self.settings
        yield from sources(site.static, address)
        for mount in (mount for mount in site.content if mount.target):  # its name is not that of its page
            yield mount.source.path
            yield from (
                file
                for stem in ("_index", "index")
                for file in _indexes(vault, self, mount, mount.target, stem)
            )
        for prefix in {"", *(language.prefix for language in site.languages.values())}:
            if address.startswith(prefix):
                mounts = [
                    mount
                    for mount in (*site.content, *site.theme_content)
                    if self._prefix(mount) in (prefix, None)
                ]
                yield from sources(mounts, address[len(prefix) :])
        if "." in name_of(address) and not address.endswith(".html"):  # a resource lies below its page
            for above in [*folders_up(folder_of(address)), ""]:
                for page in pages_like(vault, self, above):
                    if (
                        (place := _place(vault, self, page))
                        and place.is_index
                        and above
                        in (at.removesuffix(".html").rstrip("/") for at in addresses_of(vault, self, page))
                    ):
                        yield folder_with(vault, page).join(relative(address, above))

    def alias_addresses(self, vault: Vault, page: str, alias: str) -> list[str]:
        place, own = _place(vault, self, page), addresses_of(vault, self, page)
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
        route = re.sub(r"(?:(?:^|/)index)?\.html$", "", address).rstrip("/")
        if paged := re.fullmatch(rf"(.*?)/?\b{re.escape(self.settings.pager)}/\d+", route):
            return self.generates(vault, paged[1]) or bool(self._file_at(vault, "", paged[1]))
        for name, language in self.settings.languages.items():
            if route in ("", name):
                return True
            inner = route.removeprefix(language.prefix)
            if route.startswith(language.prefix) and (
                any(is_within(inner, top) for top in language.lists) or _has_section(vault, self, name, inner)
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

    def follow_tag(self, vault: Vault, source: str, link: Link) -> Outcome:
        place, site = _place(vault, self, source), self.settings
        if place is None or not place.is_content:
            return UNKNOWN
        place = place._replace(language=link.form.tag.partition(":")[2].lower() or place.language)
        new, old = (self._look_up(vault, source, place, link.path, is_old=is_old) for is_old in (False, True))
        if len(new) == 1:
            if not new[0]:
                return SERVED
            if len(old) == 1 and old[0] not in ("", new[0]):
                return works_only(
                    new[0], f'"{link.path}" reaches {new[0]}, but {old[0]} in Hugo before 0.123'
                )
            return Outcome(new[0]) if old == new else Outcome(new[0], detail=CONDITIONAL, meant=new[0])
        if len(old) == 1 and old[0]:
            return works_only(
                old[0], f'"{link.path}" reaches {old[0]} only in Hugo before 0.123; give its path'
            )
        if len(new) > 1:
            return Outcome(None, "missing", reason=f"it could mean {new[0]} or {new[1]}; add the folder")
        if old == [""] or not self.sees_all_pages(vault):
            return UNKNOWN
        unless = site.layout.unless or ("the site's own shortcode finds it" if "ref" in site.hooks else "")
        if not unless and len(hidden := self._look_up(vault, None, place, link.path)) == 1 and hidden[0]:
            return self.unpublished(hidden[0], self.excluding_rule(vault, hidden[0]))
        inner = CONTENT_ENDING.sub("", link.path.strip("/")) + ".md"
        return self.missing(
            vault, [folder_with(vault, source).join(inner), *sources([place.mount], inner)], unless
        )

    def follow_rewritten(self, vault: Vault, source: str, link: Link, path: str) -> Outcome | None:
        """A render hook, like the `figure` shortcode, looks for a page, a resource or an asset."""
        site, place = self.settings, _place(vault, self, source)
        if place is None or link.form.follows_base:
            return None
        if not (
            self._hook_for(link) in site.hooks
            or link.form.tag
            or (site.resolves_links and link.form.style != "html")
        ):
            return None
        found = [] if link.form.embed else self._look_up(vault, source, place, path)
        if not found or found[1:]:
            is_own = place.is_index or site.layout.lacks_theme or self._hook_for(link) in site.hooks
            near = [folder_with(vault, source).join(path)] if is_own and path[0] != "/" else []
            near += sources(site.content, join(place.folder, path)) if near else ()
            others = sources(site.assets, as_address(path))
            if self._hook_for(link) in site.hooks or site.layout.lacks_theme:
                others = sources((*site.assets, *site.static, *site.content), as_address(path))
            file = first_file(vault, [*near, *others])
            # Hugo's own hooks find a page only as `ref` does.
            is_page = file and CONTENT_ENDING.search(file) and not (site.hooks or site.layout.lacks_theme)
            found = [file] if file and not is_page and not self.is_hidden_from(vault, source, file) else []
        if not found or not found[0]:
            return SERVED if found else None
        return (
            Outcome(found[0])
            if MARKDOWN_ENDING.search(path)
            else Outcome(found[0], detail=CONDITIONAL, meant=found[0])
        )

    def source_paths(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, near = address_in(link).path, folder_with(vault, source).steps_to(to)
        place, here = _place(vault, self, to), _place(vault, self, source)
        if not (place and here and place.is_content):
            inners = ((mount, mount.source.inner(to)) for mount in self.settings.assets)
            yield from (
                "/" * old.startswith("/") + join(mount.target, inner) for mount, inner in inners if inner
            )
            yield styled_like(old, near)
            return
        whole, name = place.path, name_of(place.path)
        if CONTENT_ENDING.search(old):
            has_language = old.rsplit(".", 2)[-2].lower() in self.settings.languages and old.count(".") > 1
            file = (
                name_of(to)
                if has_language or (link.url and place.language != here.language)
                else f"{place.name}.{to.rpartition('.')[2]}"
            )
            whole, name = join(place.folder, file), "" if place.is_index else file
        near = styled_like(old, relative(whole, here.folder))
        slash = final_slash(old) if whole else ""
        if not old.startswith("/"):
            earlier = was and locate(self.settings, was)
            is_from_top = (
                earlier
                and "/" in old.rstrip("/")
                and _key(CONTENT_ENDING.sub("", old)).startswith(_key(earlier.path))
            )
            if "/" not in old and name and not link.url:
                yield name
            if is_from_top and whole:
                yield whole + slash
            yield near
        yield "/" + whole + slash
        yield "/" + whole
        yield "/" + join(place.folder, name_of(to))

    def slugs(self, heading: str, title: str) -> tuple[str, str]:
        """Older versions make the anchor from the heading's markup."""
        title = title if "`" in heading else re.sub(r"-{2,3}", "\u2013", title)
        return anchorized(title, self.settings.id_style), anchorized(heading, self.settings.id_style)

    def doubt(self, vault: Vault, source: str, link: Link, address: str) -> str:
        if self._hook_for(link) in self.settings.hooks:
            return "the site's own template resolves it"
        may_be_theirs = self.layout.lacks_theme and link.url.startswith("/")
        return self.layout.unless or ("a theme or a module supplies it" if may_be_theirs else "")

    def best_of(self, source: str, files: Sequence[str]) -> str:
        """Languages share addresses if each has a host of its own."""
        places = [locate(self.settings, path) for path in (source, *files)] if files[1:] else [None]
        language, *others = (place and place.language for place in places)
        return files[others.index(language) if language in others else 0]

    def _hook_for(self, link: Link) -> str:
        return link.form.tag or ("" if link.form.style == "html" else "image" if link.form.embed else "link")

    def _prefix(self, mount: Mount) -> str | None:
        language = self.settings.languages.get(mount.language)
        return language.prefix if language else None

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
            urls = [as_address(url if "." in name_of(url) else url + "/")]
            return [
                *urls,
                *(self.settings.urlized(url, is_old=True) for url in urls if " " in url or place.is_section),
            ]
        if pattern := language.permalinks.get((place.is_section, section.lower() or "/")):
            routes = [self.settings.urlized(self._expanded(vault, pattern, place, values), is_old=True)]
        else:
            slug = "" if place.is_section else str(values.get("slug", ""))
            route = f"{folder_of(place.path)}/{slug}" if slug else place.path
            routes = [self.settings.urlized(route, is_old=is_old) for is_old in (False, True)]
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
        inner = next((at.folder for file in nearest if (at := _place(vault, self, file))), "")
        sections = (inner or above.partition("/")[0]).split("/")
        return expand_permalink(self.settings, pattern, name_of(place.path), sections, values)

    def _look_up(
        self, vault: Vault, source: str | None, here: Place, ref: str, *, is_old: bool = False
    ) -> list[str]:
        """The pages that a `ref` may mean, with "" for one that has no file. Without `source`, drafts too."""
        name = name_of(ref.rstrip("/"))
        has_ending = "." in name.strip(".")
        bare = without_ending(ref.rstrip("/"), self.settings) if has_ending else ref
        index = name_of(bare) if name_of(bare) in ("index", "_index") else ""
        bare = bare.removesuffix(index)

        def fits(page: str, place: Place) -> bool:
            if source is not None and self.is_hidden_from(vault, source, page):
                return False
            if not is_old:
                return True
            if ref.endswith("/") and not place.is_section and ref.startswith("/"):
                return False
            if index and (index != place.name or (place.is_section and not has_ending)):
                return False
            has_language = has_ending and name.lower().count(".") > place.name.count(".") + 1
            is_spelled = not (" " in place.path and "-" in ref and " " not in ref)
            return is_spelled and (not has_language or name.lower().rsplit(".", 2)[1] == here.language)

        def at(path: str) -> list[str]:
            path = join("/", path.lstrip("/")).lstrip("/")
            pages = _pages_named(vault, self, here.language, _key(name_of(path)))
            found = [page for page, place in pages if _key(place.path) == _key(path) and fits(page, place)]
            lists = self.settings.languages.get(here.language)
            is_list = lists and any(is_within(_key(path), top) for top in lists.lists if top)
            return found[:1] or (
                [""] if not path or is_list or _has_section(vault, self, here.language, path) else []
            )

        # The neighbours of a leaf bundle are those of its folder.
        is_leaf = here.is_index and not here.is_section
        goes_up = ref.startswith("..") and (is_old or has_ending)
        start = (
            "" if ref.startswith("/") else folder_of(here.folder) if is_leaf and not goes_up else here.folder
        )
        is_astray = is_leaf and not (is_old or start) and join("", ref).startswith("../") and ref.strip("./")
        found = [] if is_astray else at(f"{start}/{bare}")
        if not (found or is_old) and has_ending and source:  # then it tries the file of exactly that name
            found = [
                page for page in at(f"{here.folder}/{bare}") if page == folder_with(vault, source).join(ref)
            ]
        if found := found or ([] if ref.startswith(".") else at(bare)):
            return found
        if is_old:  # it drops the section from a path, and takes a lone name that is left
            above = folder_of(join("/" + start, bare.strip("/")).lstrip("/"))
            is_by_name = not ref.startswith(".") and (
                "/" not in ref or (at(above) and _is_section(vault, self, at(above)[0]))
            )
        else:
            is_by_name = "/" not in ref and not ref.startswith(".")
        wanted = _key(name_of(bare.rstrip("/")))
        pages = _pages_named(vault, self, here.language, wanted) if is_by_name and wanted else []
        return list(
            {_key(place.path): page for page, place in reversed(pages) if fits(page, place)}.values()
        )[::-1]


def _key(path: str) -> str:
    return path.lower().replace(" ", "-")


@memoized
def _place(vault: Vault, hugo: Hugo, path: str) -> Place | None:
    return locate(hugo.settings, path)


def _is_section(vault: Vault, hugo: Hugo, page: str) -> bool:
    place = _place(vault, hugo, page) if page else None
    return place is None or place.is_section


@memoized
def _indexes(vault: Vault, hugo: Hugo, mount: Mount, folder: str, stem: str) -> list[str]:
    """The folder's `index` or `_index` in each language."""
    languages = ["", *(f".{name}" for name in hugo.settings.languages if not mount.language)]
    names = (
        join(folder, stem + language + end) for language in languages for end in (".md", ".markdown", ".html")
    )
    return [path for name in names for path in sources([mount], name) if vault.exists(path)]


def _nearest_section(vault: Vault, hugo: Hugo, mount: Mount, folder: str) -> list[str]:
    found = (_indexes(vault, hugo, mount, above, "_index") for above in (*folders_up(folder), ""))
    return next(filter(None, found), [])


def _bundle_of(vault: Vault, hugo: Hugo, path: str) -> list[str]:
    """The pages of the leaf bundle of which the file is a resource."""
    place = _place(vault, hugo, path)
    for folder in reversed(list(folders_up(place.folder))) if place else ():
        if place and (pages := _indexes(vault, hugo, place.mount, folder, "index")):
            return [] if path in pages else pages
    return []


@memoized
def _pages_named(vault: Vault, hugo: Hugo, language: str, name: str) -> list[tuple[str, Place]]:
    """The language's pages whose logical path ends in this name, drafts included."""
    mounted = [
        mount.source.path
        for mount in hugo.settings.content
        if mount.target and vault.exists(mount.source.path)
    ]
    files = dict.fromkeys((*files_named(vault, name), *mounted))
    for mount in hugo.settings.content:  # the folder of a mount has another name in the tree
        if _key(name_of(mount.target)) == name:
            files |= dict.fromkeys(
                file
                for stem in ("_index", "index")
                for file in _indexes(vault, hugo, mount, mount.target, stem)
            )
    places = ((file, _place(vault, hugo, file)) for file in files)
    return [
        (file, place)
        for file, place in places
        if place
        and place.is_content
        and place.language == language
        and _key(name_of(place.path)) == name
        and not _bundle_of(vault, hugo, file)
    ]


@memoized
def _has_section(vault: Vault, hugo: Hugo, language: str, name: str) -> bool:
    """Whether this is a folder at the top with pages below it, which gets a list without any `_index`."""
    return "/" not in name and _key(name) in _top_folders(vault, hugo, language)


@compared
def _content_folders(vault: Vault, folder: str) -> list[tuple[str, str]]:
    """For the content files below a folder: their first folder, and the last part of their names' stems."""
    inners = (relative(path, folder) for path in vault.paths_in(folder) if CONTENT_ENDING.search(path))
    pages = (inner for inner in inners if "/" in inner and not re.fullmatch(r"[^/]*+/_?index\.[^/]*+", inner))
    return sorted(
        {(inner.partition("/")[0], "".join(name_of(inner).split(".")[1:-1][-1:])) for inner in pages}
    )


@memoized
def _top_folders(vault: Vault, hugo: Hugo, language: str) -> set[str]:
    site, found = hugo.settings, set()
    for mount in (*site.content, *site.theme_content):
        usual = mount.language or next(iter(site.languages))
        if mount.target:
            found.add(_key(mount.target.partition("/")[0]))
            continue
        for top, suffix in (
            _content_folders(vault, mount.source.path) if mount.language in ("", language) else ()
        ):
            is_own = (suffix if suffix in site.languages else usual) == language
            if is_own and not _indexes(vault, hugo, mount, top, "index"):
                found.add(_key(top))
    return found


@memoized
def _excluding_rule(vault: Vault, hugo: Hugo, path: str) -> str:
    site, place = hugo.settings, _place(vault, hugo, path)
    if place is None:
        return ""
    if any(pattern.search("/" + hugo.folder.steps_to(path)) for pattern in site.ignored):
        return f"ignoreFiles in {hugo.config_file}"
    if place.is_content and place.language in site.disabled_languages:
        return f"the disabled language in {hugo.config_file}"
    if site.builds_drafts:
        return ""
    if bundle := _bundle_of(vault, hugo, path):
        rules = [_excluding_rule(vault, hugo, page) for page in bundle]
        return rules[0] if all(rules) else ""
    if not place.is_content:
        return ""
    if "draft" in (values := frontmatter_of(vault, path) or {}):
        return f"draft: true in {path}" if str(values["draft"]).lower() == "true" else ""
    for folder in (*folders_up(place.folder), ""):
        for index in _indexes(vault, hugo, place.mount, folder, "_index"):
            cascade, above = (frontmatter_of(vault, index) or {}).get("cascade"), _place(vault, hugo, index)
            is_for_all = isinstance(cascade, dict) and cascade.keys().isdisjoint(("target", "_target"))
            if is_for_all and cascade and "draft" in cascade and above and above.language == place.language:
                return f"cascade in {index}" if cascade["draft"] is True else ""
    return ""
