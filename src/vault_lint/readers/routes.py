"""A link path as a site generator's route."""

import re
from collections.abc import Iterator

from vault_lint.model.note import MISSING, Link, Outcome
from vault_lint.model.paths import FOLDER_PAGE_STEMS, FOLDER_PAGES, is_within, join
from vault_lint.model.text import regex
from vault_lint.readers.github import GITHUB
from vault_lint.vault.reader import Ground, Viewer
from vault_lint.vault.repository import locate, split_url, written_path
from vault_lint.vault.vault import Vault

# What may follow a route in its page's path, the likeliest first.
PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx", *("/" + name for name in FOLDER_PAGES[1:]))
_PAGE_ENDING = regex(rf"(?i)(?:(?:^|/)(?:{'|'.join(FOLDER_PAGE_STEMS)}))?\.mdx?$")


def _pages(vault: Vault, path: str, source: str) -> Iterator[str]:
    page_folder = source.rpartition(".")[0] + "/"  # pages are served as folders
    for base in (source, page_folder):
        route = re.sub(r"(?i)(?:(?:^|/)index)?\.html$", "", locate(vault, path, base))
        for ending in PAGE_ENDINGS:
            yield from reversed(vault.paths_like((route + ending).removeprefix("/")))


def find_route(vault: Vault, path: str, source: str) -> str | None:
    """The page that a site generator would serve for the link path."""
    return next((page for page in _pages(vault, path, source) if page.endswith((".md", ".mdx"))), None)


class _AnySite(Viewer):
    """A stand-in for an unknown site generator, for a link that only a generator could follow."""

    name, title = "route", "a site"

    def shows(self, link: Link) -> bool:
        return GITHUB.shows(link)

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        page = find_route(vault, split_url(link.url)[0], source)
        return Outcome(page) if page else MISSING

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        route = _PAGE_ENDING.sub("", to)
        if written_path(link).endswith(".html"):
            route = route + ".html" if route == to.rpartition(".")[0] else join(route, "index.html")
        return GITHUB.spell(vault, source, link, route, was)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        """Nobody knows how it makes anchors."""
        return []

    def anchor(self, vault: Vault, path: str, position: int) -> None:
        return None


ANY_SITE = _AnySite()


def is_in_site(vault: Vault, source: str) -> bool:
    """Whether a site generator's config stands in the note's folder or above it."""
    return any(is_within(join(vault.prefix, source), folder) for folder in vault.readers.site_folders)


def ground_of(vault: Vault, source: str) -> Ground | None:
    """The project that the note is in, of a generator that is not a reader."""
    grounds = vault.readers.grounds
    return next((ground for ground in grounds if is_within(join(vault.prefix, source), ground.folder)), None)
