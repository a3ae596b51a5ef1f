"""A link as Logseq reads it. A reference creates its page, so only blocks and files can be missing."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from vault_lint.common.regex import regex
from vault_lint.links.readers import logseq_pages as pages
from vault_lint.links.readers.base import ProjectReader, first_file_in_any_case, folder_with
from vault_lint.links.readers.github import GITHUB
from vault_lint.links.readers.logseq_pages import is_in_graph, page_key
from vault_lint.links.readers.logseq_settings import LogseqSettings, load_settings
from vault_lint.links.readers.project import Project
from vault_lint.links.repository import tracked_outcome, written_path
from vault_lint.model.note import MISSING, SERVED, UNKNOWN, Link, Note, Outcome, kind_of
from vault_lint.model.paths import is_hidden, is_within, nfc
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault

_ASSET = regex(r"[./]*+(assets/.*)")
_BARE_TAG = regex(r"[\w/-]++")


def open_reader(project: Project) -> "Logseq":
    return Logseq(project, load_settings(project))


class Logseq(ProjectReader):
    name = "logseq"
    title = "Logseq"
    syntax = ("logseq",)
    splits_tags = True
    is_lenient = True
    allows_fixes = False

    def __init__(self, project: Project, settings: LogseqSettings) -> None:
        super().__init__(project, settings.folder)
        self.settings = settings

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.form.style == "block":
            outcome = self._block(vault, link.target[2:-2])
        elif link.url and ("." in link.url or link.url[0] in "#/"):
            outcome = self._file(vault, source, link)
        else:
            name = link.target[2:-2] if link.form.style == "tag" and link.target[:2] == "[[" else link.target
            page = pages.page_named(vault, self.settings, name)
            outcome = Outcome(page) if page else SERVED
        return UNKNOWN if pages.is_backup(source) else outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        if link.url and "." in link.url:
            inside, old = self.settings.folder.inner(to) or "", _ASSET.fullmatch(written_path(link))
            yield from [old[0][: old.start(1)] + inside] if old and _ASSET.match(inside) else []
            yield from GITHUB.spell(vault, source, link, to, was)
        elif link.form.style != "block" and kind_of(to) == "note":
            name = pages.name_of_page(vault, self.settings, to)
            yield f"[[{name}]]" if link.form.style == "tag" and not _BARE_TAG.fullmatch(name) else name

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        graph = self.settings
        if is_within(old, assets := graph.folder.join("assets")) and not is_within(new, assets):
            return "Logseq shows files from its assets folder only"
        if kind_of(old) != "note" or not is_in_graph(graph, old) or not vault.is_document(old):
            return super().refuses_move(vault, old, new)
        if is_hidden(new) or not is_in_graph(graph, new):
            return ""
        name, new_name = (pages.name_of_page(vault, graph, old, at) for at in (old, new))
        key = page_key(name)
        if key == page_key(new_name):
            return ""
        if pages.journal_name(graph, name):
            return "a journal's name is its date, and Logseq does not rename journals"
        if other := pages.page_named(vault, graph, new_name, aliases=False):
            return (
                f'{other} is the page "{new_name}" already; rename the page in Logseq, which merges the two'
            )
        if why := self._other_use_of_name(vault, key):
            return f'{why}, which Logseq would change too; rename "{name}" there'
        return ""

    def _block(self, vault: Vault, name: str) -> Outcome:
        for page in vault.lookup(_by_block_id, name):
            if is_in_graph(self.settings, page):
                return Outcome(page)
        folder = self.settings.folder.path
        if folder.startswith("..") or vault.lookup(_by_block_id, "") or name in _other_ids(vault, folder):
            return UNKNOWN
        return Outcome(None, "block", reason="no block has this id")

    def _file(self, vault: Vault, source: str, link: Link) -> Outcome:
        """An asset's path starts at the graph's folder, whatever dots and slashes come first."""
        path = link.url.partition("#")[0]
        asset = _ASSET.fullmatch(path)
        start, path = (self.settings.folder, asset[1]) if asset else (folder_with(vault, source), path)
        if path and (file := first_file_in_any_case(vault, map(start.join, (path, nfc(unquote(path)))))):
            return tracked_outcome(vault, file)
        # Anything else may be a path on the author's disk, a folder's alias, or the name of a page.
        return MISSING if asset or (kind_of(path) == "note" and path[0] not in "/@~") else UNKNOWN

    def _other_use_of_name(self, vault: Vault, key: str) -> str:
        """A use of the name that Logseq would rename, other than a reference in a Markdown page, or ""."""
        name = re.escape(key)
        for path in (one for one in vault.reading(vault.documents) if is_in_graph(self.settings, one)):
            own = page_key(pages.name_of_page(vault, self.settings, path))
            names = [own, *(page_key(link.target) for link in vault.links(path) if not link.url)]
            if child := next((one for one in names if one.startswith(key + "/")), None):
                return f'the page "{child}" is in its namespace'
            if f"[[{key}]]" in own:
                return f"the name of {path} contains this page's name"
            if re.search(rf"(?im)^[ \t-]*+{name}::", vault.text(path)):
                return f"{path} has a property of this name"
        for path, text in _other_files(vault, self.settings.folder.path).items():
            if re.search(
                rf'\[\[{name}\]\]|#{name}(?![\w/-])|(?::page|:pageid|:favorites[^\]]*?)\s*"{name}"', text
            ):
                return f"{path} names the page"
        return ""


@note_index
def _by_block_id(path: str, note: Note) -> Iterator[tuple[str, str]]:
    """Lists a page under its block ids. One that cannot be read may hold any id, and is listed under ""."""
    return ((name, path) for name in ([""] if note.opaque else {block.name for block in note.blocks}))


@memoized
def _other_files(vault: Vault, folder: str) -> dict[str, str]:
    """The text, in lower case, of Org pages, whiteboards and the config. None of them is parsed."""
    paths = (path for path in vault.paths_in(folder) if path.endswith((".org", ".edn", ".markdown")))
    return {path: vault.text(path).lower() for path in paths if not pages.is_backup(path)}


@memoized
def _other_ids(vault: Vault, folder: str) -> set[str]:
    found = (
        re.findall(r"""(?:id::?|:id|#uuid)\s++"?([0-9a-f-]{36})""", text)
        for text in _other_files(vault, folder).values()
    )
    return {one for some in found for one in some}
