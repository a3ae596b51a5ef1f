"""What the readers of Hugo and Jekyll share: a link is followed as a browser does on the built site."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from vault_lint.model.note import (
    ANY_ANCHOR,
    CONDITIONAL,
    MISSING,
    SERVED,
    UNKNOWN,
    UNSURE,
    Link,
    Outcome,
    is_attachment,
)
from vault_lint.model.paths import final_slash, fold, folder_of, is_within, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import folder_with, new_paths, not_found
from vault_lint.readers.built_pages import (
    MARKDOWN_ENDING,
    PAGE_ENDING,
    UNREAD_CONFIG,
    BuiltPages,
    addresses_of,
    as_address,
    file_for,
    files_for,
    frontmatter_of,
    likely_at,
    near_files,
    without_accents,
)
from vault_lint.readers.generator import (
    GIT_IGNORED,
    address_in,
    ids_of,
    is_blank,
    is_redirected,
    letters_of,
    page_with_alias,
    rooted_like,
    styled_like,
    title_and_id,
)
from vault_lint.readers.github import GITHUB, numbered, shown_text, slug_of_text
from vault_lint.vault.anchors import outline
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import exact_file, is_unlisted, tracked_outcome
from vault_lint.vault.vault import Vault

# Templates and asset pipelines make such files, under names of their own.
_GENERATED = regex(r"\.(?:xml|json|css|m?js|txt|map|webmanifest|ics|atom|rss|xslt?|csv)$|(?:^|/)404\.html$")
_ID_IN_TEMPLATE = regex(r"""\b(?:id|name)=["']?([\w:.-]++)""")


def works_only(file: str, reason: str) -> Outcome:
    """The outcome of a link that reaches the file under a condition that we cannot check."""
    return Outcome(file, "unportable", UNSURE, file, reason)


class BuiltSite(BuiltPages):
    name = "site"
    page_syntax: tuple[str, ...]  # for a Markdown page
    html_syntax: tuple[str, ...]

    def syntax_of(self, path: str) -> tuple[str, ...]:
        if path.endswith(".html"):
            return self.html_syntax
        own_site = [f"generated:{self.host}/{self.layout.url_base}".rstrip("/")] if self.host else []
        return (*self.page_syntax, *own_site)

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.url.startswith("//"):
            return UNKNOWN
        path, fragment = address_in(link)
        if not path:
            outcome = Outcome(source)
        elif link.url:
            outcome = self._follow_url(vault, source, link, path)
        else:
            outcome = self.follow_tag(vault, source, link)
        return self.arrive(vault, source, outcome, fragment)

    def arrive(self, vault: Vault, source: str, outcome: Outcome, fragment: str) -> Outcome:
        """The outcome of a link's path, with what is wrong with its fragment."""
        if outcome.path is None:
            return outcome
        if fragment and (missing := self._missing_anchor(vault, source, outcome.path, fragment)):
            # A move must still know under which condition the link reaches its page.
            return missing._replace(detail=missing.detail or outcome.detail, meant=outcome.meant)
        tracked = tracked_outcome(vault, outcome.path)
        return tracked if tracked.trouble and not outcome.meant else outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old = address_in(link).path
        if not link.url or (MARKDOWN_ENDING.search(old) and not link.form.tag):
            yield from self.source_paths(vault, source, link, to, was)
            return
        own, base = addresses_of(vault, self, source), self.layout.base
        for address in addresses_of(vault, self, to)[:1]:
            address = _ending_like(old, address) if PAGE_ENDING.search(to) else address
            if link.form.follows_base:
                yield rooted_like(old, address) or "/"
                return
            if len(set(map(folder_of, own))) == 1 and not old.startswith("/"):
                near = relative(address.rstrip("/"), folder_of(own[0]))
                yield styled_like(old.rstrip("/"), near) + final_slash(address or "/")
            if old.startswith("/") and not is_within(old[1:], base):
                yield "/" + address
            if own or old.startswith("/"):
                yield f"/{base}/{address}" if base else "/" + address
        if link.form.tag != "host":
            yield from self.source_paths(vault, source, link, to, was)

    def routes_in(self, vault: Vault, source: str, link: Link) -> Iterable[str]:
        address = link.url and self._address_of_link(vault, source, link, address_in(link).path)
        return [address.strip("/")] if address else []

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        """Menus, templates and styles name pages and files by their addresses."""
        now = new_paths(vault).get(old)
        for address in self.former_addresses(vault, old, (frontmatter_of(vault, now) if now else None) or {}):
            if address.strip("/") and not self._file_at(vault, "", address):
                for route in {address.rstrip("/"), address.removesuffix(".html").rstrip("/")}:
                    yield route if "/" in route and not is_attachment(route) else "/" + route

    def losses(self, before: Vault, after: Vault) -> Iterable[tuple[str, str]]:
        """What a theme needs is not known."""
        return ()

    def heading_ids(self, headings: list[str]) -> list[list[str]]:
        parts = [(text, *title_and_id(text)) for text in headings]
        slugs = [self.slugs(text, title.strip()) for text, title, own in parts if not own]
        versions = (iter(numbered(pair[version] for pair in slugs)) for version in range(2))
        return [[own or next(made) for _, _, own in parts] for made in versions]

    def loosely(self, anchor: str) -> str:
        return letters_of(without_accents(anchor)) if self.layout.has_other_ids else anchor

    # What each generator does in its own way

    @abstractmethod
    def former_addresses(self, vault: Vault, path: str, values: dict[str, Any]) -> Iterable[str]:
        """Where a file or folder at this path was served, if it had these properties."""

    @abstractmethod
    def alias_addresses(self, vault: Vault, page: str, alias: str) -> Iterable[str]:
        """The addresses from which the page's alias redirects."""

    @abstractmethod
    def generates(self, vault: Vault, address: str) -> bool:
        """Whether the build makes a page there that has no file, such as a list."""

    @abstractmethod
    def follow_tag(self, vault: Vault, source: str, link: Link) -> Outcome:
        """Where a template tag that names a source file leads, whatever its fragment."""

    @abstractmethod
    def follow_rewritten(self, vault: Vault, source: str, link: Link, path: str) -> Outcome | None:
        """Where a link leads that is no address, if the build may turn it into one."""

    @abstractmethod
    def source_paths(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterable[str]:
        """Like `spell`, for a link that names a source file."""

    @abstractmethod
    def slugs(self, heading: str, title: str) -> tuple[str, str]:
        """The anchor for a heading with this rendered title, in current versions and in older ones."""

    def doubt(self, vault: Vault, source: str, link: Link, address: str) -> str:
        """What may supply a target that is not at the address, as a clause after "unless"."""
        return self.layout.unless

    def best_of(self, source: str, files: Sequence[str]) -> str:
        """Which of the files at one address a link from `source` reaches."""
        return files[0]

    # Following links

    def is_hidden_from(self, vault: Vault, source: str, file: str) -> str:
        """Why the page `source` cannot link to the file. Drafts are built together, so they can."""
        rule = self.excluding_rule(vault, file)
        return rule if rule and not (source and self.excluding_rule(vault, source)) else ""

    def unpublished(self, file: str, rule: str) -> Outcome:
        return Outcome(None, "missing", meant=file, reason=f"{file} is not published, because of {rule}")

    def sees_all_pages(self, vault: Vault) -> bool:
        """Whether all the content is in this vault, so that we have read each page's properties."""
        return not any(
            path.startswith("..")
            or is_unlisted(vault, path)
            or any(is_within(inner, path) for inner in vault.nested)
            for path, _ in self.content
        )

    def missing(self, vault: Vault, places: Iterable[str], unless: str) -> Outcome:
        """The outcome for a target that would be at one of these paths."""
        places = list(places)
        if any(is_unlisted(vault, place) for place in places):
            return UNKNOWN
        is_built = any(is_git_ignored(vault, place) for place in places)
        return not_found(unless=GIT_IGNORED if is_built else unless)

    def _files_at(self, vault: Vault, address: str) -> list[str]:
        likely = likely_at(vault, self, address)
        return [file for end in files_for(address) for file, served in likely if end in served]

    def _file_at(self, vault: Vault, source: str, address: str) -> str | None:
        files = [
            file for file in self._files_at(vault, address) if not self.is_hidden_from(vault, source, file)
        ]
        return self.best_of(source, files) if files else None

    def _page_with_alias(
        self, vault: Vault, source: str, address: str, names: Sequence[str] = ()
    ) -> str | None:
        """The page that the address redirects to. With `names`, the redirect must be one of these files."""

        def places(page: str, alias: str) -> list[str]:
            found = (
                () if self.is_hidden_from(vault, source, page) else self.alias_addresses(vault, page, alias)
            )
            return [at for at in found if not names or at in names or file_for(at) in names]

        return page_with_alias(vault, address, places)

    def _address_of_link(self, vault: Vault, source: str, link: Link, path: str) -> str | None:
        """None if the link leaves the site, or starts from a page that has no address."""
        if link.form.follows_base:
            return as_address(path)
        if not path.startswith("/"):
            if not (own := addresses_of(vault, self, source)):
                return None
            path = f"{self.layout.base}/{folder_of(own[0])}/{path}"
        return self._in_site(path)

    def _in_site(self, path: str) -> str | None:
        """The address for a path from the host's root."""
        whole, base = as_address(path), self.layout.base
        return whole[len(base) :].lstrip("/") if is_within(whole, base) else None

    def _follow_url(self, vault: Vault, source: str, link: Link, path: str) -> Outcome:
        address = self._address_of_link(vault, source, link, path)
        names_source = MARKDOWN_ENDING.search(path)
        if names_source and (outcome := self.follow_rewritten(vault, source, link, path)):
            return outcome
        if address is not None:
            if file := self._file_at(vault, source, address):
                return Outcome(file)
            if aliased := self._page_with_alias(vault, source, address, files_for(address)):
                return Outcome(aliased)
        if not names_source and (outcome := self.follow_rewritten(vault, source, link, path)):
            return outcome
        if not (path.startswith("/") or link.form.follows_base):
            if not (own := addresses_of(vault, self, source)):
                return self._follow_from_part(vault, source, link, path)
            for other in own[1:]:  # where an older version serves the page
                there = self._in_site(f"{self.layout.base}/{folder_of(other)}/{path}")
                if there is not None and (file := self._file_at(vault, source, there)):
                    return Outcome(file, detail=CONDITIONAL, meant=file)
        return self._follow_to_no_file(vault, source, link, path, address)

    def _follow_to_no_file(
        self, vault: Vault, source: str, link: Link, path: str, address: str | None
    ) -> Outcome:
        """The outcome of a link to an address at which no file is published, or to none on the site."""
        names_source = MARKDOWN_ENDING.search(path)
        layout, place = self.layout, folder_with(vault, source).join(path)
        whole = as_address(path) if address is None else address
        if is_redirected(vault, whole, layout.base, (self.folder, *layout.static), self.config_file):
            return SERVED
        if address is None:
            if path.startswith("/") and (file := self._file_at(vault, source, whole)):
                return works_only(file, f'"{path}" works only if the site is not served under /{layout.base}')
            is_own = names_source or is_attachment(path)
            return not_found(unless=f"the host has it outside /{layout.base}") if is_own else UNKNOWN
        if self.generates(vault, address):
            return SERVED
        if hidden := self._files_at(vault, address):
            return self.unpublished(hidden[0], self.excluding_rule(vault, hidden[0]))
        if file := self._file_nearly_at(vault, source, address):
            if vault.exists(self.folder.join("netlify.toml")):
                return Outcome(file, detail=CONDITIONAL, meant=file)
            exact = "/" + as_address(f"{layout.base}/{[*addresses_of(vault, self, file), address][0]}")
            return works_only(file, f'"{path}" works only on some hosts; the address is {exact}')
        unless = self.doubt(vault, source, link, address)
        is_route = not (names_source or is_attachment(path))
        if _GENERATED.search(address) or (is_route and layout.unless):
            return UNKNOWN
        if not (self.sees_all_pages(vault) or (is_attachment(path) and path.startswith("/"))):
            unless = unless or "a page outside this vault has that address"
            if is_route:
                return UNKNOWN
        places = [*self.copied_to(vault, address), *([] if path.startswith("/") else [place])]
        outcome = self.missing(vault, places, unless)
        if outcome == MISSING and not path.startswith("/") and (file := exact_file(vault, place)):
            return outcome._replace(
                meant=file, reason=f"the link is left as written, and nothing is at /{address}"
            )
        return outcome

    def _file_nearly_at(self, vault: Vault, source: str, address: str) -> str | None:
        """Some hosts, such as Netlify, ignore case and take `a/` for `a.html`."""
        wanted, likely = set(near_files(address)), likely_at(vault, self, address)
        files = (file for file, served in likely if not wanted.isdisjoint(map(fold, served)))
        shown = (file for file in files if not self.is_hidden_from(vault, source, file))
        return next(shown, None) or self._page_with_alias(vault, source, address)

    def _follow_from_part(self, vault: Vault, source: str, link: Link, path: str) -> Outcome:
        """A file without an address is read in the repository, or is included in pages that we don't know."""
        if file := exact_file(vault, folder_with(vault, source).join(path)):
            return Outcome(file)
        if GITHUB.resolve(vault, source, link).path is not None:
            return SERVED
        is_file = MARKDOWN_ENDING.search(path) or is_attachment(path)
        return not_found(unless="it works from a page that includes this file") if is_file else UNKNOWN

    def _missing_anchor(self, vault: Vault, source: str, file: str, fragment: str) -> Outcome | None:
        if not (MARKDOWN_ENDING.search(file) and vault.is_document(file)):
            return None
        places = vault.part(outline, file)
        if (
            places.is_unknown
            or not {fragment, ANY_ANCHOR}.isdisjoint(places.anchors)
            or self.heading_named(vault, file, fragment) is not None
            or re.fullmatch(r"(?i)top|fn(?:ref\d*)?:.*|:~:.*", fragment)
            or (file == source and not addresses_of(vault, self, file))  # it is part of another page
            or vault.part(is_blank, file)
            or any(fragment in _ids_in(vault, folder.path) for folder in self.layout.templates)
        ):
            return None
        if any(slug_of_text(shown_text(text).strip()) == fragment for _, text in places.html_headings):
            return not_found(file, unless="a script gives its heading in HTML that id")
        if self.layout.unless == UNREAD_CONFIG or self.layout.has_other_ids:
            return not_found(file, unless="the site's way of making anchors gives that one")
        # No theme would add an id that differs from a heading's only in case and punctuation.
        is_slip = letters_of(fragment) in _letters_of_ids(vault, self, file)
        return not_found(file, unless="the theme adds it" if self.layout.lacks_theme and not is_slip else "")


def _ending_like(old: str, address: str) -> str:
    """A page's address, as short or as long as the link `old` had it."""
    if not name_of(address):
        if old.endswith("index.html"):
            return address + "index.html"
        return address if old.endswith(("/", ".html", ".")) else address.rstrip("/")
    return address if old.endswith(("/", ".html")) else address.removesuffix(".html")


@memoized
def _letters_of_ids(vault: Vault, site: BuiltSite, path: str) -> set[str]:
    return {letters_of(anchor) for ids in ids_of(vault, site, path) for anchor in ids if anchor}


@memoized
def _ids_in(vault: Vault, folder: str) -> set[str]:
    """The ids that the templates in a folder may add to any page."""
    templates = (path for path in vault.paths_in(folder) if path.endswith(".html"))
    return {name for path in templates for name in _ID_IN_TEMPLATE.findall(vault.text(path))}
