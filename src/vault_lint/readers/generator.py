"""What the readers of site generators share: addresses in links, ids in headings, and redirects."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vault_lint.model.note import Link, Note, kind_of
from vault_lint.model.paths import FOLDER_PAGES, final_slash, fold, folder_of, folders_up, join, name_of, nfc
from vault_lint.model.text import regex
from vault_lint.readers.base import Folder, ProjectReader
from vault_lint.readers.github import shown_text
from vault_lint.readers.routes import PAGE_ENDINGS
from vault_lint.vault.anchors import outline
from vault_lint.vault.recording import Part, memoized, note_index
from vault_lint.vault.vault import Vault

GIT_IGNORED = "the build makes it: git ignores that path"  # follows "unless"
FEW_PAGES = 8  # with more of one name, links share a table of them, and do not each try them all
_TRAILING_ID = regex(r"\{(?:/\*|:)?([^{}]*+)\}$|<!--\s*+(#[^\s<>]++)\s*+-->$")
_ID = regex(r"""(?<!\S)(?:\#|id=["']?)([^\s"'*]++)""")
_ALIAS_KEYS = ("aliases", "redirect_from")
_HOST_FILES = ("_redirects", "netlify.toml", "vercel.json")
# The addresses that a redirect starts from: at the start of a line, after `from` or `source`, or as a key.
_REDIRECTS = regex(
    r"""(?m)^/\S*+(?=[ \t]++\S)"""
    r"""|\b(?:from|source)["']?\s*+[:=]\s*+(?:\[[^\[\]]*+|\S++)|["']/[^\s"']*+["']\s*+:"""
)


class Generator(ProjectReader):
    """A site generator that has no wikilinks of its own."""

    splits_tags = True

    def shows(self, link: Link) -> bool:
        return link.form.is_for_generator or (bool(link.url) and not link.form.quoting)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        position = self.heading_named(vault, path, address_in(link).fragment)
        return [] if position is None else [position]

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return ids_of(vault, self, path)[0][position] or None

    def routes_in(self, vault: Vault, source: str, link: Link) -> Iterable[str]:
        return [address_in(link).path.strip("/")] if link.path.startswith("/") else []

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        for folder in self.content:
            route, is_page = re.subn(r"\.mdx?$", "", folder.inner(old) or "")
            if is_page and name_of(route) + ".md" in FOLDER_PAGES:
                route = folder_of(route) or route
            if route and not any(vault.exists(folder.join(route) + end) for end in PAGE_ENDINGS):
                yield route if "/" in route else "/" + route

    @abstractmethod
    def heading_ids(self, headings: list[str]) -> list[list[str]]:
        """The id of each of a page's headings: in the current version, then in any older one that differs."""

    def loosely(self, anchor: str) -> str:
        """The anchor without what we cannot tell of the site's ids."""
        return anchor

    def heading_named(self, vault: Vault, path: str, fragment: str) -> int | None:
        """The position of the heading that the fragment names, exactly or else loosely."""
        if not fragment:
            return None
        positions = _positions(vault, self, path)
        return positions.get(fragment, positions.get(self.loosely(fragment)))


@memoized
def ids_of(vault: Vault, site: Generator, path: str) -> list[list[str]]:
    """The `heading_ids` of a file. Only a page has any."""
    is_page = kind_of(path) == "note" or (site.owns(path) and vault.is_document(path))
    return site.heading_ids([text for text, _, _ in vault.part(outline, path).headings] if is_page else [])


@memoized
def _positions(vault: Vault, site: Generator, path: str) -> dict[str, int]:
    last_first = [pair for ids in ids_of(vault, site, path) for pair in enumerate(ids)][::-1]
    loose = {site.loosely(anchor): position for position, anchor in last_first}
    return loose | {anchor: position for position, anchor in last_first}


@Part
def is_blank(note: Note) -> bool:
    """A layout gives such a page all its content."""
    return note.blank


class _Address(NamedTuple):
    path: str
    fragment: str


def address_in(link: Link) -> _Address:
    """The link's decoded path and fragment, without its query. Unlike `split_url`, this keeps their case."""
    if not link.url:
        return _Address(link.path, link.fragment)
    address, _, fragment = link.url.partition("#")
    return _Address(nfc(unquote(address.partition("?")[0])), nfc(unquote(fragment)))


def title_and_id(heading: str) -> tuple[str, str]:
    """The heading's rendered text, and the id that it sets as in `{#id}`, which may be empty."""
    if not (attributes := _TRAILING_ID.search(heading)):
        return shown_text(heading), ""
    found = _ID.search(attributes[2] or attributes[1])
    if not found and not re.match(r"\s*+\.\w|.*=", attributes[1]):
        return shown_text(heading), ""
    return shown_text(heading[: attributes.start()].rstrip("\\# \t")), found[1] if found else ""


def letters_of(anchor: str) -> str:
    """The anchor's letters and digits in lower case, which most slug functions agree on."""
    return "".join(filter(str.isalnum, anchor.casefold()))


def rooted_like(old: str, path: str) -> str:
    """The path, with a leading slash if `old` has one."""
    return "/" + path if old.startswith("/") else path


def styled_like(old: str, path: str) -> str:
    """A relative path, with a leading "./" and a final slash if `old` has them."""
    path = path or "."
    if old.startswith("./") and not path.startswith("../") and path not in (".", ".."):
        path = "./" + path
    return path + final_slash(old)


# Addresses that lead on to another.


def comparable(address: str) -> str:
    """The address without what servers and generators differ on: case, word separators and its ending."""
    bare = re.sub(r"(?:(?:^|/)index)?(?:\.html)?$", "", address.strip("/"), count=1)
    return re.sub(r"[\s_]", "-", fold(bare))


@note_index
def _by_alias(path: str, note: Note) -> Iterator[tuple[str, tuple[str, str]]]:
    aliases = (alias for key in _ALIAS_KEYS for alias in note.names(key))
    return ((name_of(comparable(alias)), (path, alias)) for alias in aliases)


def page_with_alias(vault: Vault, address: str, places: Callable[[str, str], Iterable[str]]) -> str | None:
    """The page whose frontmatter redirects this address to it. `places` has a page's alias as addresses."""
    wanted = comparable(address)
    aliases = vault.lookup(_by_alias, name_of(wanted))
    return next((page for page, alias in aliases if wanted in map(comparable, places(page, alias))), None)


@memoized
def _redirects(vault: Vault, folders: tuple[Folder, ...], config: str | None) -> tuple[set[str], set[str]]:
    """The addresses from which there is a redirect, and those of them that end in a wildcard."""
    files = filter(None, (config, *(folder.join(name) for folder in folders for name in _HOST_FILES)))
    entries = (
        entry for file in filter(vault.exists, files) for entry in _REDIRECTS.findall(vault.text(file))
    )
    starts = [start for entry in entries for start in re.findall(r"""(?<![\w:/])/[^\s"',]*+""", entry)]
    pieces = [re.split(r"[*:\[(]", start, maxsplit=1) for start in starts]
    return (
        {comparable(fixed) for fixed, *_ in pieces},
        {comparable(fixed) for fixed, *wildcard in pieces if wildcard},
    )


def is_redirected(
    vault: Vault, address: str, base: str, folders: tuple[Folder, ...], config: str | None
) -> bool:
    """Whether the config, or a host's file in one of the folders, has a redirect from the address."""
    starts, wildcards = _redirects(vault, folders, config)
    routes = (comparable(address), comparable(join(base, address))) if starts else ()
    # A wildcard at the root does not count: it serves a "not found" page.
    return any(route in starts or not wildcards.isdisjoint(folders_up(route)) for route in routes)
