"""A link as MkDocs reads it: an exact path to a source file, or else an address on the built site."""

from collections.abc import Iterator

from vault_lint.model.note import MISSING, SERVED, UNKNOWN, UNSURE, Link, Outcome, Syntax, kind_of
from vault_lint.model.paths import folder_of, is_within, join, name_of, relative
from vault_lint.model.text import regex
from vault_lint.readers.base import Project, not_found
from vault_lint.readers.generator import GIT_IGNORED, Generator, address_in, styled_like
from vault_lint.readers.mkdocs.pages import (
    address_of,
    file_in_docs,
    has_anchor,
    heading_ids,
    positions_of,
    snippet_file,
    sources_of,
    why_unpublished,
)
from vault_lint.readers.mkdocs.settings import ALWAYS_EXCLUDED, MkDocsSettings, load_settings
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.names import names_of
from vault_lint.vault.repository import exact_file, is_unlisted, tracked_outcome
from vault_lint.vault.vault import Vault

_GENERATED = regex(
    r"(?:.*/)?favicon\.\w+|sitemap\.xml(?:\.gz)?|(?:404|search)\.html|search/search_index\.json"
)


def open_reader(project: Project) -> "MkDocs":
    return MkDocs(project, load_settings(project))


def _is_there(vault: Vault, path: str) -> bool:
    return vault.exists(path) or vault.is_folder(path)


class MkDocs(Generator):
    name = "mkdocs"
    title = "MkDocs"
    sole_syntax = ("python_markdown.LAX_DESTINATIONS",)
    allows_repeated_keys = True

    def __init__(self, project: Project, settings: MkDocsSettings) -> None:
        super().__init__(project, settings.docs)
        self.settings = settings
        self.host = settings.host
        self.static_folders = (settings.docs.path,)
        self.linking_configs = settings.files

    def syntax_of(self, path: str) -> Syntax:
        return ("mkdocs_config",) if self.owns(path) else self.settings.syntax

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        site, (path, fragment) = self.settings, address_in(link)
        if link.form.style == "include":
            if file := snippet_file(vault, site, path):
                return Outcome(file)
            return MISSING if site.checks_snippets else not_found(unless="the build makes it")
        if link.url.startswith("//"):
            return UNKNOWN
        if not path:
            return self._arrive(vault, source, fragment)
        page, is_absolute = self._page_of(source, link), path.startswith("/")
        inner = join("" if is_absolute else folder_of(page), path.lstrip("/"))
        if link.form.style == "path" and not self._is_for_this_vault(vault, inner):
            return Outcome(None, meant=file_in_docs(vault, site, [inner]))
        is_rewritten = link.form.style != "html" and (site.takes_absolute_paths or not is_absolute)
        if is_rewritten and (file := file_in_docs(vault, site, [inner])):
            return self._arrive_if_published(vault, source, file, fragment)
        if (outcome := self._as_address(vault, source, link)) is None:
            return self._missing(vault, source, link, inner)
        if outcome.path and outcome.works and is_rewritten and "." in name_of(path).strip("."):
            reason = f'MkDocs warns about "{path}", which works only as an address; link to {outcome.path}'
            return Outcome(outcome.path, "unportable", UNSURE, outcome.path, reason)
        return outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        site, old = self.settings, address_in(link).path
        if link.form.style == "include":
            yield from (styled_like(old, folder.steps_to(to)) for folder in site.snippet_folders)
            return
        if not (inner := site.docs.inner(to) or (site.theme and site.theme.inner(to))):
            return
        page, is_absolute = self._page_of(source, link), old.startswith("/")
        is_route = kind_of(to) == "note" and kind_of(old) != "note"
        if not is_route and link.form.style != "html":
            yield "/" + inner if is_absolute else styled_like(old, relative(inner, folder_of(page)))
        address = address_of(site, inner)
        if address.endswith("/") and old.endswith("index.html"):
            address += "index.html"
        elif name_of(address) == "index.html" and is_route and not old.endswith(".html"):
            address = folder_of(address)
        slash = "/" if old.endswith("/") and not address.endswith(".html") else ""
        if is_absolute:
            yield ("/" + join(site.base, address)).rstrip("/") + slash or "/"
        steps = relative(join("", address), folder_of(address_of(site, page)))
        yield styled_like(old, steps).rstrip("/") + slash

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        return positions_of(vault, self.settings.slugs, path, address_in(link).fragment)

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return heading_ids(vault, self.settings.slugs, path)[position]

    def excluding_rule(self, vault: Vault, path: str) -> str:
        site, config = self.settings, self.config_file
        if (inner := site.docs.inner(path)) is None:
            return f"docs_dir in {config}"
        if not site.excluded.match(inner):
            return ""
        pattern = site.excluded.pattern_for(inner)
        return f'"{pattern}" in exclude_docs or draft_docs of {config}' + (
            ", where it is the default" if pattern in ALWAYS_EXCLUDED else ""
        )

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        if reason := super().refuses_move(vault, old, new):
            return reason
        moved = [path for path in self.settings.needed if is_within(path, old) and _is_there(vault, path)]
        if not moved or is_within(self.config_file or "", old):
            return ""
        rewritten = {end.path for file in self.linking_configs for _, end in vault.follow_references(file)}
        if path := next((path for path in moved if path not in rewritten), ""):
            return (
                f"{self.config_file} names {path} in a way that cannot be rewritten; write it as a plain path"
            )
        return ""

    def losses(self, before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
        site, config = self.settings, self.config_file
        homes = sources_of(site, "")
        home = file_in_docs(before, site, homes)
        is_redirected = not set(homes).isdisjoint(site.redirects)
        if home and not is_redirected and not file_in_docs(after, site, homes):
            yield home, "was the site's home page, and MkDocs now has none"
        for path in site.needed:
            if config and _is_there(before, path) and not _is_there(after, path):
                yield config, f"names {path}, which is gone; MkDocs needs it"

    def _page_of(self, source: str, link: Link) -> str:
        """The page from which the link starts, relative to the docs folder. For the config, it is ""."""
        return "" if link.form.style == "path" else self.settings.docs.inner(source) or ""

    def _is_for_this_vault(self, vault: Vault, inner: str) -> bool:
        """Several vaults can share a config. Each checks and moves only the entries for its own files."""
        place = self.settings.docs.join("" if inner.startswith("../") else inner)
        return not any(is_within(place, folder) for folder in ("..", *vault.nested))

    def _as_address(self, vault: Vault, source: str, link: Link) -> Outcome | None:
        """Where a browser would follow the link, or None if nothing is there."""
        site, (path, fragment) = self.settings, address_in(link)
        start = folder_of(address_of(site, self._page_of(source, link)))
        whole = join("/" + join(site.base, start), path).lstrip("/")
        if not is_within(whole, site.base):
            return None
        address = whole[len(site.base) :].lstrip("/")
        sources = sources_of(site, address)
        if file := file_in_docs(vault, site, sources):
            return self._arrive_if_published(vault, source, file, fragment)
        if site.theme and (file := exact_file(vault, site.theme.join(address))):
            return Outcome(file)
        is_generated = _GENERATED.fullmatch(address) or not set(sources).isdisjoint(site.redirects)
        return SERVED if is_generated else None

    def _arrive_if_published(self, vault: Vault, source: str, file: str, fragment: str) -> Outcome:
        why = why_unpublished(vault, self.settings, file)
        if why and not why_unpublished(vault, self.settings, source):
            return Outcome(None, "missing", "", file, f"{file} is not published: {why}")
        return self._arrive(vault, file, fragment)

    def _arrive(self, vault: Vault, file: str, fragment: str) -> Outcome:
        is_there = has_anchor(vault, self.settings, file, fragment)
        if is_there:
            return tracked_outcome(vault, file)
        adder = self.settings.adds_ids or ("something that the page includes" if is_there is None else "")
        return not_found(file, unless=adder and f"{adder} adds it")

    def _missing(self, vault: Vault, source: str, link: Link, inner: str) -> Outcome:
        """The outcome of a link that reaches nothing in the docs folder."""
        site, (path, fragment) = self.settings, address_in(link)
        place = site.docs.join(inner)
        if is_unlisted(vault, place) or (link.form.style == "path" and vault.is_folder(place)):
            return SERVED  # plugins accept a folder in `nav`
        if site.finds_by_name and (match := names_of(vault).resolve(path, folder_of(source))):
            return self._arrive(vault, match.path, fragment)
        if is_git_ignored(vault, place):
            return not_found(unless=GIT_IGNORED)
        if site.adds_pages:
            return not_found(unless=f"{site.adds_pages} adds it")
        leaves_site = path.startswith("/") or (inner.startswith("../") and bool(site.base))
        if leaves_site and kind_of(path) != "note" and (site.base or "." not in name_of(path)):
            return not_found(unless="something else on the site's host serves it")
        if not vault.exists(place):
            return MISSING
        if inner.startswith("../"):
            why = f"{place} is outside the docs folder; use its full URL"
        elif link.form.style == "html":
            why = f"HTML is not rewritten, so this path starts at the page's address and misses {place}"
        else:
            why = "an absolute path is not rewritten; write the relative one"
        return Outcome(None, "missing", "", place, why)
