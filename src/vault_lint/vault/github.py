"""A Markdown link as GitHub reads it (an exact path and a slug), and as a site generator's route."""

import re
import unicodedata
from collections import Counter
from functools import cached_property
from html import unescape
from urllib.parse import unquote

from vault_lint.model.note import Heading, Note
from vault_lint.model.paths import fold, folder_of, folders_holding, is_within, join, name_of, nfc, relative
from vault_lint.sources.snapshot import Snapshot

_CODE_OR_MARKUP = re.compile(
    r"`([^`]*+)`|\\(.)|\]\([^()]*+\)|!\[[^\[\]]*+\]\([^()]*+\)|</?[a-zA-Z][^<>]*+>|(?<!\w)(_{1,3})([^_]++)\3(?!\w)"
)
_REPOSITORY_PAGE = re.compile(
    r"\.\./\.\./(?:issues|pulls?|wiki|releases|actions|discussions|tags|commits?|compare|graphs|labels"
    r"|milestones?|projects|security|tree|blob|raw|fork|stargazers|archive)(?:/|$)"
)
_SITE_CONFIG = re.compile(
    r"(?:astro|docusaurus)\.config\.\w+|hugo\.(?:toml|ya?ml|json)|_config\.ya?ml|mkdocs\.ya?ml"
)
_PAGE_ENDINGS = (".md", ".mdx", "/index.md", "/index.mdx", "/_index.md", "/readme.md")


def slug(heading: str) -> str:
    shown = unescape(_CODE_OR_MARKUP.sub(lambda part: part[1] or part[2] or part[4] or "", heading))
    kept = (sign for sign in nfc(shown).lower() if sign in " -_" or unicodedata.category(sign)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def slugs(note: Note) -> dict[str, Heading]:
    """Each heading by its anchor; repeats get -1, -2 and so on."""
    found: dict[str, Heading] = {}
    repeats: Counter[str] = Counter()
    for heading in note.headings:
        anchor = base = slug(heading.text)
        while anchor in found:
            repeats[base] += 1
            anchor = f"{base}-{repeats[base]}"
        found[anchor] = heading
    return found


def anchors(note: Note) -> set[str]:
    names = {"", "top", "readme", *slugs(note), *(name.lower() for name in note.anchors)}
    # Emoji in a heading leave invisible marks in its anchor, which people do not type.
    return names | {name.replace("\ufe0f", "") for name in names}


def split_url(url: str) -> tuple[str, str]:
    """The decoded path and fragment. A query means that the fragment is none of the note's."""
    address, _, fragment = url.partition("#")
    path, _, query = address.partition("?")
    return nfc(unquote(path)), "" if query else nfc(unquote(fragment)).lower().removeprefix("user-content-")


def is_site_config(path: str) -> bool:
    return bool(_SITE_CONFIG.fullmatch(name_of(path)))


class RepositoryPaths:
    """The repository as a web server sees it: exact, case-sensitive, dot-files and folders included."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._prefix = snapshot.prefix

    def locate(self, path: str, source: str) -> str:
        """Where a link path points, relative to the vault. `/` is the top of the repository."""
        if not path:
            return source
        base = "" if path.startswith("/") else join(self._prefix, folder_of(source))
        return relative(join(base, path.lstrip("/")), self._prefix)

    def find(self, path: str) -> str | None:
        """The file or folder at exactly this place."""
        if path in self._snapshot.files or path in self._folders:
            return path
        if self.is_unlisted(path) or _REPOSITORY_PAGE.match(join(self._prefix, path)):
            return path
        return None if path.isascii() else self._composed.get(path)

    def is_unlisted(self, path: str) -> bool:
        """Whether the path is in a folder, such as an absent submodule, whose contents are unknown."""
        return any(is_within(path, folder) for folder in self._snapshot.deferred)

    def find_route(self, path: str, source: str) -> str | None:
        """The page that a site generator would serve for the link path."""
        page_folder = source.rpartition(".")[0] + "/"  # pages are served as folders
        for base in (source, page_folder):
            route = fold(self.locate(path, base)).removesuffix(".html")
            for ending in _PAGE_ENDINGS:
                if page := self._pages.get((route + ending).removeprefix("/")):
                    return page
        return None

    def is_site(self, source: str) -> bool:
        """Whether a site generator's config stands in the note's folder or above it."""
        return any(is_within(join(self._prefix, source), folder) for folder in self._site_folders)

    @cached_property
    def _folders(self) -> set[str]:
        folders = {"", *folders_holding(self._snapshot.files)}
        return folders | {
            "/".join([".."] * (depth + 1)) for depth in range(len(self._prefix.split("/"))) if self._prefix
        }

    @cached_property
    def _composed(self) -> dict[str, str]:
        return {nfc(path): path for path in self._snapshot.files if not path.isascii()}

    @cached_property
    def _pages(self) -> dict[str, str]:
        return {fold(path): path for path in sorted(self._snapshot.files) if path.endswith((".md", ".mdx"))}

    @cached_property
    def _site_folders(self) -> set[str]:
        configs = (path for path in self._snapshot.files if not path.endswith(".md") and is_site_config(path))
        return {folder_of(join(self._prefix, path)) for path in configs}
