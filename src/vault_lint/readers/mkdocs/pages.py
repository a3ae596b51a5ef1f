"""What MkDocs builds: which files it publishes, their addresses, and the ids on each page.

Addresses, and paths called `inner`, are relative to the docs folder.
"""

import re
import unicodedata
from collections.abc import Iterable

from vault_lint.model.note import ANY_ANCHOR, Note, kind_of
from vault_lint.model.paths import PLAIN_FOLDER_PAGES, folder_of, join, name_of
from vault_lint.readers.base import first_file
from vault_lint.readers.generator import letters_of, title_and_id
from vault_lint.readers.github import shown_text
from vault_lint.readers.mkdocs.settings import MkDocsSettings, Slugs
from vault_lint.vault.anchors import outline
from vault_lint.vault.recording import Part, memoized
from vault_lint.vault.vault import Vault

_FOOTNOTE_MARK = r"\[\^[^\[\]]++\]"
# pymdownx turns these into pictures and symbols before the slug is made.
_EMOJI = r"(?<!\w):[a-z0-9_+-]++:"
_SYMBOL = r"\((?:tm|c|r)\)"


def file_in_docs(vault: Vault, site: MkDocsSettings, inners: Iterable[str]) -> str | None:
    """The first of these files that the docs folder has."""
    return first_file(vault, (site.docs.join(inner) for inner in inners if not inner.startswith("../")))


def address_of(site: MkDocsSettings, inner: str) -> str:
    """The file's address on the site. A folder's address ends with a slash, except at the root."""
    if kind_of(inner) != "note":
        return inner
    page = join(folder_of(inner), "index") if name_of(inner) in PLAIN_FOLDER_PAGES else inner[:-3]
    if not site.has_folder_addresses:
        return page + ".html"
    return page.removesuffix("index") if name_of(page) == "index" else page + "/"


def sources_of(site: MkDocsSettings, address: str) -> list[str]:
    """The files that would be served at the address, if they existed."""
    folder = folder_of(address) if name_of(address) == "index.html" else address
    pages = [join(folder, index) for index in (*PLAIN_FOLDER_PAGES, "index.html")]
    stem = folder if site.has_folder_addresses else address.removesuffix(".html")
    if stem and not (site.has_folder_addresses and name_of(stem) + ".md" in PLAIN_FOLDER_PAGES):
        pages.append(stem + ".md")
    return pages if kind_of(address) == "note" else [address, *pages]


def why_unpublished(vault: Vault, site: MkDocsSettings, path: str) -> str:
    """Why the build leaves a file out, or "" if it does not."""
    inner = site.docs.inner(path) or ""
    if name_of(inner) == "README.md" and file_in_docs(vault, site, [join(folder_of(inner), "index.md")]):
        return "the index.md beside it takes its place"
    return "it is excluded from the site" if site.excluded.match(inner) else ""


def _slug(title: str, how: Slugs) -> str:
    title = re.sub(_FOOTNOTE_MARK, "", title)
    title = re.sub(_EMOJI, "", title) if how.has_emoji else title
    if how.has_symbols:
        title = re.sub(_SYMBOL, lambda sign: "tm" if sign[0] == "(tm)" else "", title)
    if not how.is_custom:
        title = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.sub(r"[^\w\s-]", "", title).strip().lower()
    return re.sub(rf"[{re.escape(how.separator)}\s]+", lambda _: how.separator, words)


@memoized
def heading_ids(vault: Vault, how: Slugs, path: str) -> list[str]:
    """The id of each heading. Repeats get _1, _2 and so on, and never take an explicit id."""
    texts = (text for text, _, _ in vault.part(outline, path).headings)
    headings = [title_and_id(text) if how.has_attributes else (shown_text(text), "") for text in texts]
    taken = {"", *(own for _, own in headings)}
    counts: dict[str, int] = {}
    ids = []
    for title, own in headings:
        anchor = own or _slug(title, how)
        if not own and anchor in taken:
            numbered = re.fullmatch(r"(.*)_([0-9]{1,9})", anchor)
            base, count = (numbered[1], int(numbered[2])) if numbered else (anchor, counts.get(anchor, 0))
            while (anchor := f"{base}_{(count := count + 1)}") in taken:
                pass
            if not numbered:
                counts[base] = count
        taken.add(anchor)
        ids.append(anchor)
    return ids


def positions_of(vault: Vault, how: Slugs, path: str, fragment: str) -> list[int]:
    """The position of the heading that the fragment names, as a list that may be empty."""
    ids = heading_ids(vault, how, path) if kind_of(path) == "note" else []
    if how.is_custom and fragment not in ids:
        ids, fragment = list(map(letters_of, ids)), letters_of(fragment)
    return [ids.index(fragment)] if fragment and fragment in ids else []


@memoized
def _own_ids(vault: Vault, how: Slugs, path: str) -> set[str]:
    """All the ids that the file itself sets."""
    places = vault.part(outline, path)
    ids = {*heading_ids(vault, how, path), *places.anchors}
    return ids | {ANY_ANCHOR} if places.is_unknown else ids


@Part
def _snippets(note: Note) -> list[str]:
    return [link.path for link in note.links if link.form.style == "include"]


def snippet_file(vault: Vault, site: MkDocsSettings, path: str) -> str | None:
    return first_file(vault, (folder.join(path) for folder in site.snippet_folders))


def has_anchor(vault: Vault, site: MkDocsSettings, page: str, fragment: str) -> bool | None:
    """Whether the page or one of its snippets has the id. None means that what it includes may add it."""
    # The ids of themes and extensions start with two underscores.
    if fragment in ("", "top") or fragment.startswith("__") or kind_of(page) != "note":
        return True
    parts, is_unsure = [page], False
    for part in parts:
        ids = _own_ids(vault, site.slugs, part)
        if fragment in ids or positions_of(vault, site.slugs, part, fragment):
            return True
        included = dict.fromkeys(snippet_file(vault, site, path) for path in vault.part(_snippets, part))
        parts += [file for file in included if file and kind_of(file) == "note" and file not in parts]
        is_unsure = is_unsure or ANY_ANCHOR in ids or None in included
    # A snippet outside the docs is parsed without `{ #id }`, and repeats are numbered across the whole page.
    outside = (part for part in parts if not site.docs.holds(part))
    may_be_repeat = len(parts) > 1 and re.search(r"_\d+$", fragment)
    if is_unsure or may_be_repeat or any(f"#{fragment}" in vault.text(part) for part in outside):
        return None
    return False
