"""The knowledge bases in a vault, their pages, and the form that their links must have."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from vault_lint.model.groups import grouped
from vault_lint.model.note import Callout, Link, Note, kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, is_within, join, name_of, without_md
from vault_lint.profiles.memory_mason.captures import Capture, find_captures
from vault_lint.profiles.memory_mason.index import Entry, bare, index_entries
from vault_lint.profiles.memory_mason.state import State
from vault_lint.rules.link_messages import is_attachment
from vault_lint.vault.vault import Vault

LinkForm = Literal["full", "short", "unprefixed", "foreign"]

ARTICLE_FOLDERS = ("atlas", "concepts", "synthesis")
LAYOUT_FOLDERS = (*ARTICLE_FOLDERS, "sessions", "_raw", "_meta")
_LAYOUT_PATH = re.compile(rf"(?:(.*?)/)??((?:{'|'.join(LAYOUT_FOLDERS)})/.*)")


def likely_folders(vault: Vault) -> list[str]:
    """Where the layout shows without a state file: a telling folder beside another of its own."""
    held: dict[str, set[str]] = {}
    for path in vault.files:
        if found := _LAYOUT_PATH.fullmatch(path):
            held.setdefault(found[1] or "", set()).add(found[2].partition("/")[0])
    telling = {"concepts", "_raw", "_meta"}
    return sorted(folder for folder, names in held.items() if len(names) > 1 and names & telling)


def page_of(link: Link) -> str:
    """The page that a wikilink names, or "" for any other link."""
    path = link.target.partition("#")[0]
    if link.form.style != "wiki" or link.form.place == "comment":
        return ""
    return "" if is_attachment(path) or kind_of(path) in ("base", "canvas") else path


def callouts(note: Note, kind: str) -> list[Callout]:
    """The compiler's template escapes the brackets, so that spelling counts too."""
    return [one for one in note.callouts if one.type == kind and one.flaw in ("", "escaped", "no-space")]


class KnowledgeBase:
    """One project's subfolder. Every path is relative to the vault."""

    def __init__(self, vault: Vault, folder: str, *, is_configured: bool = False) -> None:
        self.vault = vault
        self.folder = folder
        self._is_configured = is_configured
        self._start = folder and folder + "/"
        self.index = self.path("index.md")
        self.context = self.path("_meta/context.md")

    def path(self, inner: str) -> str:
        return join(self.folder, inner)

    def inner(self, path: str) -> str:
        return path[len(self._start) :]

    def area(self, path: str) -> str:
        """The folder of the layout that directly holds this Markdown file, or ""."""
        folder = folder_of(self.inner(path))
        return folder if folder in LAYOUT_FOLDERS and kind_of(path) == "note" else ""

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.vault.files if path.startswith(self._start)]

    @cached_property
    def _pages(self) -> dict[str, list[str]]:
        pages = grouped((self.area(path), path) for path in self.files)
        self.vault.load(path for area in ARTICLE_FOLDERS for path in pages.get(area, ()))
        return pages

    def pages(self, *areas: str) -> list[str]:
        return [path for area in areas for path in self._pages.get(area, ())]

    @cached_property
    def articles(self) -> list[str]:
        return self.pages(*ARTICLE_FOLDERS)

    @cached_property
    def linking_pages(self) -> list[str]:
        """Those whose links must be full paths."""
        return [*self.articles, *([self.index] if self.index in self.vault.snapshot.files else [])]

    def needs_full_links(self, path: str) -> bool:
        return path == self.index or self.area(path) in ARTICLE_FOLDERS

    @cached_property
    def bases(self) -> list[str]:
        folder = self.path("atlas/bases")
        return [path for path in self.files if folder_of(path) == folder and kind_of(path) == "base"]

    @cached_property
    def state(self) -> State:
        return State(self.vault, self.path("_meta"))

    @cached_property
    def captures(self) -> list[Capture]:
        return find_captures(self.vault, self.path("_raw"), self.files)

    @cached_property
    def prefix(self) -> str:
        """What a full link starts with: the subfolder as Obsidian sees it, with a final slash.

        A repository may start above or below Obsidian's root. Unless the config or `.obsidian/` says
        where that is, the links themselves show it.
        """
        snapshot = self.vault.snapshot
        if self._is_configured or any(path.startswith(".obsidian/") for path in snapshot.files):
            return self._start
        votes = Counter(self._prefixes_in_use())
        return (
            self._start if not votes or (self.folder and self._start in votes) else votes.most_common()[0][0]
        )

    def _prefixes_in_use(self) -> Iterator[str]:
        for path in self.linking_pages:
            for link in self.vault.note(path).links:
                found = _LAYOUT_PATH.fullmatch(without_md(page_of(link)))
                if found and self.path(found[2] + ".md") in self.vault.snapshot.files:
                    used = found[1] + "/" if found[1] else ""
                    shorter, longer = sorted(("/" + used, "/" + self._start), key=len)
                    if not self.folder or (used and longer.endswith(shorter)):
                        yield used

    def full_target(self, path: str) -> str:
        return self.prefix + without_md(self.inner(path))

    def form_of(self, page: str) -> LinkForm:
        if "/" not in page:
            return "short" if self.prefix or fold(without_md(page)) != "index" else "full"
        if fold(page.removeprefix("/")).startswith(fold(self.prefix)):
            return "full"
        return "unprefixed" if fold(page).partition("/")[0] in LAYOUT_FOLDERS else "foreign"

    def is_raw_link(self, link: Link) -> bool:
        return fold(link.target).startswith(fold(self.prefix) + "_raw/")

    def body_links(self, path: str) -> list[Link]:
        """A page's wikilinks to other pages, repeats included, less those to raw captures."""
        links = self.vault.note(path).links
        return [
            one for one in links if one.form.place == "body" and page_of(one) and not self.is_raw_link(one)
        ]

    def pages_named(self, page: str) -> list[str]:
        """The pages of this knowledge base that a link without the prefix can mean."""
        raw = self.path("_raw")
        found = [path for path in self.vault.names.candidates(page) if is_within(path, self.folder)]
        if page == name_of(page):
            return [path for path in found if not is_within(path, raw)]
        return [path for path in found if fold(without_md(self.inner(path))) == fold(without_md(page))]

    @cached_property
    def article_links(self) -> dict[str, dict[str, Link]]:
        """For each article, the other articles that it links to, each with the first such link."""
        reached: dict[str, dict[str, Link]] = {path: {} for path in self.articles}
        for path, targets in reached.items():
            for link, outcome in self.vault.outcomes(path):
                if outcome.path in reached and outcome.path != path and link.form.place != "comment":
                    targets.setdefault(outcome.path, link)
        return reached

    def holds(self, inner: str) -> bool:
        """Whether a path from the manifest is a file or a folder here. Nothing on disk is touched."""
        return fold(self.path(inner.replace("\\", "/"))) in self._held

    @cached_property
    def _held(self) -> set[str]:
        paths = [*self.files, *filter(None, self.vault.snapshot.empty_folders)]
        return set(map(fold, [*paths, *folders_holding(paths)]))

    @cached_property
    def index_entries(self) -> list[Entry]:
        return index_entries(self.vault.text(self.index))

    @cached_property
    def linked_articles(self) -> set[str]:
        return {target for targets in self.article_links.values() for target in targets}

    def is_entry_point(self, path: str) -> bool:
        """No page template links to these."""
        return self.inner(path) in ("atlas/home.md", "atlas/workflow-coaching.md")

    @cached_property
    def indexed_sessions(self) -> set[str]:
        """The folded names in the index's `session` rows."""
        cells = (entry.article for entry in self.index_entries if bare(entry.type) == "session")
        return {without_md(name.strip()) for cell in cells for name in re.split(r"[\[\]()/|#`*]", fold(cell))}
