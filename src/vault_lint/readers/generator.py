"""What the readers `mkdocs` and `site` share."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from vault_lint.model.note import Link
from vault_lint.model.paths import FOLDER_PAGES, final_slash, folder_of, name_of, nfc
from vault_lint.model.text import regex
from vault_lint.readers.base import ProjectReader
from vault_lint.readers.github import shown_text
from vault_lint.readers.routes import PAGE_ENDINGS
from vault_lint.vault.vault import Vault

GIT_IGNORED = "the build makes it: git ignores that path"  # follows "unless"
_TRAILING_ID = regex(r"\{(?:/\*|:)?([^{}]*+)\}$|<!--\s*+(#[^\s<>]++)\s*+-->$")
_ID = regex(r"""(?<!\S)(?:\#|id=["']?)([^\s"'*]++)""")


class Generator(ProjectReader):
    """A site generator that has no wikilinks of its own."""

    splits_tags = True

    def shows(self, link: Link) -> bool:
        return link.form.is_for_generator or (bool(link.url) and not link.form.quoting)

    def lost_names(self, vault: Vault, old: str) -> Iterator[str]:
        for folder in self.content:
            route, is_page = re.subn(r"\.mdx?$", "", folder.inner(old) or "")
            if is_page and name_of(route) + ".md" in FOLDER_PAGES:
                route = folder_of(route) or route
            if route and not any(vault.exists(folder.join(route) + end) for end in PAGE_ENDINGS):
                yield route if "/" in route else "/" + route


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


def styled_like(old: str, path: str) -> str:
    """A relative path, with a leading "./" and a final slash if `old` has them."""
    path = path or "."
    if old.startswith("./") and not path.startswith("../") and path not in (".", ".."):
        path = "./" + path
    return path + final_slash(old)
