"""A link as Hugo builds it: a `ref` to a content file, or else an address.

Version 0.123 changed how a `ref` is looked up. Both ways are followed, and a move writes what both find.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from vault_lint.model.note import CONDITIONAL, SERVED, UNKNOWN, Link, Outcome
from vault_lint.model.paths import final_slash, folder_of, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import Project, first_file, folder_with
from vault_lint.readers.built_pages import MARKDOWN_ENDING, as_address
from vault_lint.readers.built_site import BuiltSite, works_only
from vault_lint.readers.generator import address_in, rooted_like, styled_like
from vault_lint.readers.hugo.pages import (
    CONTENT_ENDING,
    HugoPages,
    Place,
    bundle_of,
    has_section,
    key_of,
    locate,
    pages_named,
    place_of,
    sources,
    without_ending,
)
from vault_lint.readers.hugo.settings import load_settings
from vault_lint.vault.vault import Vault

_ARCHETYPE = regex(r"(?:themes/[^/]++/)?archetypes/")


def open_reader(project: Project) -> "Hugo | None":
    settings = load_settings(project)
    return Hugo(project, settings) if settings else None


class Hugo(HugoPages):
    title = "Hugo"
    page_syntax = ("generated", "generated.ATTRIBUTES", "templates.HUGO")
    html_syntax = ("templates.HUGO_HTML",)
    lax_syntax = ("frontmatter.AFTER_BLANK_LINES", "frontmatter.JSON")

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        """On a multilingual site, Hugo's own hook leads an address to the page in the link's language."""
        outcome, (path, fragment) = super().resolve(vault, source, link), address_in(link)
        if len(self.settings.languages) == 1 or not (outcome.path and path) or _hook_for(link) != "link":
            return outcome
        here, there = place_of(vault, self, source), place_of(vault, self, outcome.path)
        if not (here and there) or here.language == there.language:
            return outcome
        if not (page := next(iter(_Ref(vault, self, source, here, path).pages()), "")):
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

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        """A menu's `pageRef` and a template's `GetPage` name a page by its path, whatever its address."""
        yield from super().lost_names(vault, old)
        place = locate(self.settings, old)
        if place and place.is_content and not _Ref(vault, self, None, place, f"/{place.path}.md").pages():
            yield "/" + place.path

    def routes_in(self, vault: Vault, source: str, link: Link) -> Iterable[str]:
        if link.url or (here := place_of(vault, self, source)) is None:
            return super().routes_in(vault, source, link)
        language, ref = link.form.tag.partition(":")[2].lower() or here.language, link.path.rstrip("/")
        ref = without_ending(ref, self.settings) if CONTENT_ENDING.search(ref) else ref
        ref = re.sub(r"/_?index$", "", ref)
        paths = [join(start, ref) for start in ("/" + here.folder, "/" + folder_of(here.path), "/")]
        return [f"{language}:{key_of(path)}" for path in (*paths, ref)]

    def former_routes(self, vault: Vault, old: str) -> Iterator[str]:
        """A `ref` names a page of one language, by its path or by its name alone."""
        yield from super().former_routes(vault, old)
        if (place := locate(self.settings, old)) and place.is_content:
            yield from (
                f"{place.language}:{key_of(path)}" for path in ("/" + place.path, name_of(place.path))
            )

    def follow_tag(self, vault: Vault, source: str, link: Link) -> Outcome:
        place, site = place_of(vault, self, source), self.settings
        if place is None or not place.is_content:
            return UNKNOWN
        place = place._replace(language=link.form.tag.partition(":")[2].lower() or place.language)
        ref = _Ref(vault, self, source, place, link.path)
        new, old = ref.pages(), ref.pages_in_old_versions()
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
        hidden = [] if unless else _Ref(vault, self, None, place, link.path).pages()
        if len(hidden) == 1 and hidden[0]:
            return self.unpublished(hidden[0], self.excluding_rule(vault, hidden[0]))
        inner = CONTENT_ENDING.sub("", link.path.strip("/")) + ".md"
        return self.missing(
            vault, [folder_with(vault, source).join(inner), *sources([place.mount], inner)], unless
        )

    def follow_rewritten(self, vault: Vault, source: str, link: Link, path: str) -> Outcome | None:
        """A render hook, like the `figure` shortcode, looks for a page, a resource or an asset."""
        site, place = self.settings, place_of(vault, self, source)
        if place is None or link.form.follows_base:
            return None
        has_hook = _hook_for(link) in site.hooks
        if not (has_hook or link.form.tag or (site.resolves_links and link.form.style != "html")):
            return None
        pages = [] if link.form.embed else _Ref(vault, self, source, place, path).pages()
        if pages == [""]:
            return SERVED
        file = pages[0] if len(pages) == 1 else self._resource(vault, source, place, path, has_hook=has_hook)
        if file is None:
            return None
        return (
            Outcome(file) if MARKDOWN_ENDING.search(path) else Outcome(file, detail=CONDITIONAL, meant=file)
        )

    def source_paths(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, near = address_in(link).path, folder_with(vault, source).steps_to(to)
        place, here = place_of(vault, self, to), place_of(vault, self, source)
        if not (place and here and place.is_content):
            inners = ((mount, mount.source.inner(to)) for mount in self.settings.assets)
            yield from (rooted_like(old, join(mount.target, inner)) for mount, inner in inners if inner)
            yield styled_like(old, near)
            return
        whole, name = place.path, name_of(place.path)
        if CONTENT_ENDING.search(old):
            has_language = old.rsplit(".", 2)[-2].lower() in self.settings.languages and old.count(".") > 1
            keeps_language = has_language or (link.url and place.language != here.language)
            file = name_of(to) if keeps_language else f"{place.name}.{to.rpartition('.')[2]}"
            whole, name = join(place.folder, file), "" if place.is_index else file
        near = styled_like(old, relative(whole, here.folder))
        slash = final_slash(old) if whole else ""
        if not old.startswith("/"):
            earlier = was and locate(self.settings, was)
            is_from_top = (
                earlier
                and "/" in old.rstrip("/")
                and key_of(CONTENT_ENDING.sub("", old)).startswith(key_of(earlier.path))
            )
            if "/" not in old and name and not link.url:
                yield name
            if is_from_top and whole:
                yield whole + slash
            yield near
        yield "/" + whole + slash
        yield "/" + whole
        yield "/" + join(place.folder, name_of(to))

    def doubt(self, vault: Vault, source: str, link: Link, address: str) -> str:
        if _hook_for(link) in self.settings.hooks:
            return "the site's own template resolves it"
        may_be_theirs = self.layout.lacks_theme and link.url.startswith("/")
        return self.layout.unless or ("a theme or a module supplies it" if may_be_theirs else "")

    def _resource(self, vault: Vault, source: str, here: Place, path: str, *, has_hook: bool) -> str | None:
        """The file that a hook finds for a path that is no `ref`. The site's own may look anywhere."""
        site, places = self.settings, []
        is_unknown = has_hook or site.layout.lacks_theme
        if (here.is_index or is_unknown) and not path.startswith("/"):
            places += [folder_with(vault, source).join(path), *sources(site.content, join(here.folder, path))]
        places += sources(
            (*site.assets, *site.static, *site.content) if is_unknown else site.assets, as_address(path)
        )
        file = first_file(vault, places)
        if file is None or self.is_hidden_from(vault, source, file):
            return None
        # Hugo's own hooks find a page only as `ref` does.
        return None if CONTENT_ENDING.search(file) and not (site.hooks or site.layout.lacks_theme) else file


def _hook_for(link: Link) -> str:
    """The name of the render hook or shortcode that gets the link, or "" for raw HTML."""
    return link.form.tag or ("" if link.form.style == "html" else "image" if link.form.embed else "link")


class _Ref:
    """The lookup of a `ref` on the page at `here`. Without `source`, it finds drafts too.

    It gives one page, or two if the `ref` is ambiguous, with "" for a page that has no file.
    """

    def __init__(self, vault: Vault, hugo: Hugo, source: str | None, here: Place, ref: str) -> None:
        self._vault, self._hugo, self._source, self._here, self._ref = vault, hugo, source, here, ref
        self._has_ending = "." in name_of(ref.rstrip("/")).strip(".")
        bare = without_ending(ref.rstrip("/"), hugo.settings) if self._has_ending else ref
        self._index = name_of(bare) if name_of(bare) in ("index", "_index") else ""
        self._bare = bare.removesuffix(self._index)

    def pages(self) -> list[str]:
        ref, here = self._ref, self._here
        start = self._start(goes_up=ref.startswith("..") and self._has_ending)
        leaves_content = not start and join("", ref).startswith("../") and ref.strip("./")
        found = [] if here.is_leaf and leaves_content else self._at(start)
        if not found and self._has_ending and self._source:  # then it tries the file of exactly that name
            file = folder_with(self._vault, self._source).join(ref)
            found = [page for page in self._at(here.folder) if page == file]
        if found or ref.startswith("."):
            return found
        return self._at("") or ([] if "/" in ref else self._by_name())

    def pages_in_old_versions(self) -> list[str]:
        ref, start = self._ref, self._start(goes_up=self._ref.startswith(".."))
        if (found := self._at(start, is_old=True)) or ref.startswith("."):
            return found
        if found := self._at("", is_old=True):
            return found
        if "/" in ref:  # it drops a section from the path, and takes a lone name that is left
            above = self._page_at(folder_of(join("/" + start, self._bare.strip("/"))), is_old=True)
            place = place_of(self._vault, self._hugo, above[0]) if above and above[0] else None
            if not above or (place and not place.is_section):
                return []
        return self._by_name(is_old=True)

    def _start(self, *, goes_up: bool) -> str:
        """The folder at which the path starts. The neighbours of a leaf bundle are those of its folder."""
        if self._ref.startswith("/"):
            return ""
        return folder_of(self._here.folder) if self._here.is_leaf and not goes_up else self._here.folder

    def _at(self, start: str, *, is_old: bool = False) -> list[str]:
        return self._page_at(f"{start}/{self._bare}", is_old=is_old)

    def _page_at(self, path: str, *, is_old: bool) -> list[str]:
        key, language = key_of(join("/", path.lstrip("/")).lstrip("/")), self._here.language
        pages = pages_named(self._vault, self._hugo, language, name_of(key)).get(key, ())
        if page := self._first_fit(pages, is_old):
            return [page]
        own = self._hugo.settings.languages.get(language)
        is_list = own and any(is_within(key, top) for top in own.lists if top)
        return [""] if not key or is_list or has_section(self._vault, self._hugo, language, key) else []

    def _by_name(self, *, is_old: bool = False) -> list[str]:
        name = key_of(name_of(self._bare.rstrip("/")))
        by_path = pages_named(self._vault, self._hugo, self._here.language, name) if name else {}
        return list(islice(filter(None, (self._first_fit(pages, is_old) for pages in by_path.values())), 2))

    def _first_fit(self, pages: Iterable[tuple[str, Place]], is_old: bool) -> str | None:
        vault, hugo, source = self._vault, self._hugo, self._source
        for page, place in pages:
            is_hidden = bundle_of(vault, hugo, page) or (source and hugo.is_hidden_from(vault, source, page))
            if not is_hidden and (not is_old or self._fits_old_versions(place)):
                return page
        return None

    def _fits_old_versions(self, place: Place) -> bool:
        """They take a final slash, an index's name, a hyphen and a language as they are written."""
        ref, name = self._ref, name_of(self._ref.rstrip("/")).lower()
        if ref.startswith("/") and ref.endswith("/") and not place.is_section:
            return False
        if self._index and (self._index != place.name or (place.is_section and not self._has_ending)):
            return False
        if " " in place.path and "-" in ref and " " not in ref:
            return False
        has_language = self._has_ending and name.count(".") > place.name.count(".") + 1
        return not has_language or name.rsplit(".", 2)[1] == self._here.language
