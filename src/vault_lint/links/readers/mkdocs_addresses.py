"""Which files MkDocs publishes, and at which addresses.

Addresses, and paths called `inner`, are relative to the docs folder.
"""

from collections.abc import Iterable

from vault_lint.links.readers.base import first_file
from vault_lint.links.readers.mkdocs_settings import MkDocsSettings
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of
from vault_lint.vault.vault import Vault

_INDEXES = ("index.md", "README.md")


def file_in_docs(vault: Vault, site: MkDocsSettings, inners: Iterable[str]) -> str | None:
    """The first of these files that the docs folder has."""
    return first_file(vault, (site.docs.join(inner) for inner in inners if not inner.startswith("../")))


def address_of(site: MkDocsSettings, inner: str) -> str:
    """The file's address on the site. A folder's address ends with a slash, except at the root."""
    if kind_of(inner) != "note":
        return inner
    page = join(folder_of(inner), "index") if name_of(inner) in _INDEXES else inner[:-3]
    if not site.has_folder_addresses:
        return page + ".html"
    return page.removesuffix("index") if name_of(page) == "index" else page + "/"


def sources_of(site: MkDocsSettings, address: str) -> list[str]:
    """The files that would be served at the address, if they existed."""
    folder = folder_of(address) if name_of(address) == "index.html" else address
    pages = [join(folder, index) for index in (*_INDEXES, "index.html")]
    stem = folder if site.has_folder_addresses else address.removesuffix(".html")
    if stem and not (site.has_folder_addresses and name_of(stem) + ".md" in _INDEXES):
        pages.append(stem + ".md")
    return pages if kind_of(address) == "note" else [address, *pages]


def why_unpublished(vault: Vault, site: MkDocsSettings, path: str) -> str:
    """Why the build leaves a file out, or "" if it does not."""
    inner = site.docs.inner(path) or ""
    if name_of(inner) == "README.md" and file_in_docs(vault, site, [join(folder_of(inner), "index.md")]):
        return "the index.md beside it takes its place"
    return "it is excluded from the site" if site.excluded.match(inner) else ""
