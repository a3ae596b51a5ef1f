"""The knowledge bases in a vault: their state, captures, index and pages, and the form of their links."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from vault_lint.links.graph import linked_files, links_to
from vault_lint.links.history import renamed_file
from vault_lint.model.dates import moment_or_none
from vault_lint.model.note import Callout, Link, Note, is_attachment, kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, is_within, join, name_of, without_md
from vault_lint.model.text import regex, without_bom
from vault_lint.profiles.settings_files import mapping, settings_in, string
from vault_lint.rules.index_lines import loaded_lines, split_lines
from vault_lint.rules.rule import Context
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import memoized, note_index, probe
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.profiles.memory_mason import MemoryMason

LARGE_BYTES = 512_000
VERY_LARGE_BYTES = 2 * 1024 * 1024
_CHUNK = regex(r"(?:(?P<time>[0-9]{6})-(?P<session>[a-z0-9]{1,9})-)?(?P<number>[0-9]{3,9})\.md")
_CELL = regex(r"(?=.)((?>\[\[[^\[\]]*+\]\]|\\.|[^|])*+)\|?")
ARTICLE_FOLDERS = ("atlas", "concepts", "synthesis")
PAGE_LISTS = ("pages_created", "pages_updated")  # in each of the manifest's sources
_LAYOUT_FOLDERS = (*ARTICLE_FOLDERS, "sessions", "_raw", "_meta")
_LAYOUT_PATH = regex(rf"(?:(.*?)/)??((?:{'|'.join(_LAYOUT_FOLDERS)})/.*)")

LinkForm = Literal["full", "short", "unprefixed", "foreign"]


# `_meta/state.json` and `_meta/manifest.json`. An invalid value is reported, and treated as absent.


def is_before(stamp: Any, other: Any) -> bool:
    """Whether both are times and the first is earlier. A date alone is compared by the day."""
    first, second = moment_or_none(stamp), moment_or_none(other)
    if first is None or second is None:
        return False
    return first.at < second.at if first.has_time else first.day < second.day


def _records(value: Any) -> dict[str, dict[str, Any]]:
    return {day: mapping(record) for day, record in mapping(value).items()}


def _newest(records: Iterable[dict[str, Any]]) -> str | None:
    """The latest `compiled_at`, compared as instants because the zones may differ."""
    stamps = (string(record.get("compiled_at")) for record in records)
    dated = [(moment.at, stamp) for stamp in stamps if (moment := moment_or_none(stamp))]
    return max(dated)[1] if dated else None


class State:
    def __init__(self, vault: Vault, folder: str) -> None:
        self.file = settings_in(vault, f"{folder}/state.json")
        self.manifest = settings_in(vault, f"{folder}/manifest.json")
        self.ingested = _records(self.file.values.get("ingested"))
        self.sources = _records(self.manifest.values.get("sources"))

    @cached_property
    def last_compiled(self) -> str | None:
        return _newest(self.ingested.values()) or _newest(self.sources.values())

    def listed_pages(self, day: str) -> Iterator[tuple[str, str]]:
        """The key and path of each page that the manifest lists for a day."""
        for key in PAGE_LISTS:
            pages = self.sources[day].get(key)
            if isinstance(pages, list):
                yield from ((key, page) for page in pages if isinstance(page, str))


@memoized
def _state_in(vault: Vault, folder: str) -> State:
    return State(vault, folder)


# The raw captures: one folder of chunks a day. They are measured, and never parsed.


class Capture:
    def __init__(self, vault: Vault, folder: str, sizes: Mapping[str, int]) -> None:
        """`sizes` has each file in the folder, by its path from there."""
        self.folder = folder
        self.day = name_of(folder)
        chunks = filter(None, map(_CHUNK.fullmatch, sizes))
        self._chunks = sorted(
            chunks, key=lambda chunk: (chunk["time"] or "", chunk["session"], int(chunk["number"]))
        )
        self.chunks = [f"{folder}/{chunk[0]}" for chunk in self._chunks]
        self.size = sum(sizes[chunk[0]] for chunk in self._chunks)
        ids = sorted({chunk["session"] for chunk in self._chunks if chunk["session"]})
        is_current = ids and settings_in(vault, f"{folder}/meta.json").values.get("schemaVersion") == 2
        # The ids in the chunks' names, if `meta.json` says that the day is kept by session.
        self.sessions = ids if is_current else []

    @property
    def compiled_chunks(self) -> list[str]:
        """The chunks that the compiler reads, in its order."""
        named = zip(self.chunks, self._chunks, strict=True)
        return [path for path, chunk in named if self.sessions or not chunk["session"]]

    def has_hash(self, vault: Vault, recorded: str) -> bool:
        """Whether the chunks have this hash. Memory Mason defines it loosely, so variants are tried.

        Raises OSError.
        """
        saved = [vault.raw_bytes(path) for path in self.compiled_chunks]
        for chunks in (saved, [chunk.replace(b"\r\n", b"\n") for chunk in saved]):
            trimmed = [chunk.rstrip(b"\n") for chunk in chunks]
            for pieces in (chunks, [*trimmed[:-1], *chunks[-1:]], trimmed):
                if hashlib.sha256(b"\n\n".join(pieces)).hexdigest()[:16] == recorded.lower()[:16]:
                    return True
        return False


@memoized
def _find_captures(vault: Vault, raw: str) -> list[Capture]:
    """A capture for each folder directly in `raw`, sorted by name."""
    start, files = raw + "/", vault.files_in(raw)
    sizes = dict.fromkeys(files, 0) | vault.sizes(list(filter(kind_of, files)))
    sizes.update({folder + "/": 0 for folder in vault.empty_folders() if folder.startswith(start)})
    days: dict[str, dict[str, int]] = {}
    for path, size in sizes.items():
        day, slash, name = path.removeprefix(start).partition("/")
        if slash and not day.startswith("."):
            days.setdefault(day, {})[name] = size
    return [Capture(vault, f"{raw}/{day}", days[day]) for day in sorted(days)]


# The table in `index.md`. A language model writes it, so its format varies.


class IndexRow(NamedTuple):
    type: str
    article: str
    summary: str
    updated: str


def bare(cell: str) -> str:
    return cell.strip("*_` ").lower()


def index_entries(text: str) -> list[IndexRow]:
    """The table's rows. Columns are matched by header where possible, and outer bars are optional."""
    entries: list[IndexRow] = []
    columns, last_row, in_table = list(IndexRow._fields), None, False
    for written, is_code in loaded_lines(split_lines(text)):
        line = "" if is_code else without_bom(written).strip()
        cells = [cell.strip().replace("\\|", "|") for cell in _CELL.findall(line.removeprefix("|"))]
        in_table = line.startswith("|") or (in_table and len(cells) > 1)
        names = list(map(bare, cells))
        if "|" in line and not line.strip("|-: \t"):
            if "-" in line and entries and entries[-1] is last_row:
                entries.pop()  # a header in other words
            in_table = True
        elif "type" in names and "article" in names:
            columns = names
        elif in_table:
            by_name = dict(zip(columns, cells, strict=False))
            entries.append(last_row := IndexRow(*(by_name.get(name, "") for name in IndexRow._fields)))
            continue
        last_row = None
    return entries


@memoized
def indexed_sessions(vault: Vault, index: str) -> set[str]:
    """The folded names in the index's `session` rows."""
    cells = (entry.article for entry in index_entries(vault.text(index)) if bare(entry.type) == "session")
    return {without_md(name.strip()) for cell in cells for name in re.split(r"[\[\]()/|#`*]", fold(cell))}


# A knowledge base and its pages


def likely_folders(vault: Vault) -> list[str]:
    """The knowledge bases without a state file: folders with two of the layout's, one being distinctive."""
    held: dict[str, set[str]] = {}
    for path in vault.files:
        if found := _LAYOUT_PATH.fullmatch(path):
            held.setdefault(found[1] or "", set()).add(found[2].partition("/")[0])
    distinctive = {"concepts", "_raw", "_meta"}
    return sorted(folder for folder, names in held.items() if len(names) > 1 and names & distinctive)


def page_of(link: Link) -> str:
    """The page that a wikilink names, or "" for any other link."""
    path = link.path
    if link.form.style != "wiki" or link.form.place == "comment":
        return ""
    return "" if is_attachment(path) or kind_of(path) in ("base", "canvas") else path


def callouts(note: Note, kind: str) -> list[Callout]:
    """The note's callouts of this type. The compiler's template escapes the brackets, so those count too."""
    mistakes = ("", "escaped", "no-space")
    return [callout for callout in note.callouts if callout.type == kind and callout.mistake in mistakes]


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
        return folder if folder in _LAYOUT_FOLDERS and kind_of(path) == "note" else ""

    def pages(self, *areas: str) -> list[str]:
        below = (path for area in areas for path in self.vault.files_in(self.path(area)))
        return [path for path in below if self.area(path) in areas]

    def needs_full_links(self, path: str) -> bool:
        return path == self.index or self.area(path) in ARTICLE_FOLDERS

    def is_article(self, path: str) -> bool:
        return path.startswith(self._start) and self.area(path) in ARTICLE_FOLDERS

    @property
    def base_files(self) -> list[str]:
        """The Obsidian bases in `atlas/bases/`."""
        folder = self.path("atlas/bases")
        below = filter(self.vault.is_file, self.vault.paths_in(folder))
        return [path for path in below if folder_of(path) == folder and kind_of(path) == "base"]

    @property
    def state(self) -> State:
        return _state_in(self.vault, self.path("_meta"))

    @property
    def captures(self) -> list[Capture]:
        return _find_captures(self.vault, self.path("_raw"))

    @property
    def prefix(self) -> str:
        """What a full link starts with: the subfolder as Obsidian sees it, with a final slash."""
        return self._start if self._is_configured else _prefix_of(self.vault, self.folder)

    def full_target(self, path: str) -> str:
        return self.prefix + without_md(self.inner(path))

    def form_of(self, page: str) -> LinkForm:
        if "/" not in page:
            return "short" if self.prefix or fold(without_md(page)) != "index" else "full"
        if fold(page.removeprefix("/")).startswith(fold(self.prefix)):
            return "full"
        return "unprefixed" if fold(page).partition("/")[0] in _LAYOUT_FOLDERS else "foreign"

    def written_form(self, link: Link) -> LinkForm:
        """The link's form. One outside the body counts as "full", since the convention does not cover it."""
        page = page_of(link)
        return self.form_of(page) if page and link.form.place == "body" else "full"

    def is_raw_link(self, link: Link) -> bool:
        return fold(link.target).startswith(fold(self.prefix) + "_raw/")

    def body_links(self, path: str) -> list[Link]:
        """A page's wikilinks to other pages, repeats included, except those to raw captures."""
        links = (link for link in self.vault.note(path).links if link.form.place == "body")
        return [link for link in links if page_of(link) and not self.is_raw_link(link)]

    def pages_named(self, page: str) -> list[str]:
        """The pages of this knowledge base that a link without the prefix can mean."""
        raw = self.path("_raw")
        found = [path for path in names_of(self.vault).candidates(page) if is_within(path, self.folder)]
        if page == name_of(page):
            return [path for path in found if not is_within(path, raw)]
        return [path for path in found if fold(without_md(self.inner(path))) == fold(without_md(page))]

    def articles_linked_from(self, path: str) -> dict[str, Link]:
        """The other articles that an article links to, each with the first such link."""
        reached = linked_files(path, self.vault.outcomes(path))
        return {target: link for target, link in reached.items() if self.is_article(target)}

    def links_to(self, source: str, target: str) -> bool:
        """Whether `source` is an article with a link to `target` outside comments."""
        return self.is_article(source) and links_to(self.vault, source, target)

    def has_path(self, inner: str) -> bool:
        """Whether a path from the manifest is a file or a folder here. Nothing on disk is touched."""
        return fold(self.path(inner.replace("\\", "/"))) in _folded_paths(self.vault, self.folder)

    def is_entry_point(self, path: str) -> bool:
        """Whether the page is one of the two maps that no page template links to."""
        return self.inner(path) in ("atlas/home.md", "atlas/workflow-coaching.md")


@memoized
def _folded_paths(vault: Vault, folder: str) -> set[str]:
    paths = [*vault.files_in(folder), *filter(None, vault.empty_folders())]
    return set(map(fold, [*paths, *folders_holding(paths)]))


def _layout_links(note: Note) -> list[tuple[str, str]]:
    """For each link into the layout, its prefix and the page's path after it."""
    matches = (_LAYOUT_PATH.fullmatch(without_md(page_of(link))) for link in note.links)
    return [(found[1] + "/" if found[1] else "", found[2]) for found in matches if found]


@note_index
def _by_prefix(path: str, note: Note) -> list[tuple[str, str]]:
    """Possible articles and indexes, by their subfolder and each prefix that their links use."""
    above = folder_of(path)
    folders = [folder_of(above)] if name_of(above) in ARTICLE_FOLDERS and kind_of(path) == "note" else []
    if name_of(path) == "index.md":
        folders.append(above)
    return [(f"{folder}\0{used}", path) for folder in folders for used in dict(_layout_links(note))]


@probe
def _prefix_of(vault: Vault, folder: str) -> str:
    """The subfolder as Obsidian sees it.

    A repository may start above or below Obsidian's root. Without `.obsidian/`, the links show where.
    """
    start = folder and folder + "/"
    if vault.is_folder(".obsidian"):
        return start
    keys = (key.split("\0", 1) for key in vault.keys_of(_by_prefix))
    prefixes = [used for where, used in keys if where == folder]

    def is_possible(used: str) -> bool:
        shorter, longer = sorted(("/" + used, "/" + start), key=len)
        return not folder or bool(used and longer.endswith(shorter))

    def votes(used: str) -> Iterator[bool]:
        for source in vault.lookup(_by_prefix, f"{folder}\0{used}"):
            pages = (page for prefix, page in _layout_links(vault.note(source)) if prefix == used)
            yield from (vault.exists(f"{start}{page}.md") for page in pages)

    in_use = [used for used in prefixes if is_possible(used) and any(votes(used))]
    if not in_use or (folder and start in in_use):
        return start
    return max(in_use, key=lambda used: sum(votes(used))) if in_use[1:] else in_use[0]


def successor_link(note: Note) -> Link | None:
    """The wikilink in `superseded_by`."""
    written = str(note.get("superseded_by"))
    links = (link for link in note.links if link.form.place == "frontmatter")
    return next((link for link in links if any(f"[[{link.target}{end}" in written for end in "]|")), None)


def profile_of(vault: Vault) -> "MemoryMason":
    return cast("MemoryMason", vault.dialect)


def knowledge_bases(vault: Vault) -> list[KnowledgeBase]:
    return profile_of(vault).knowledge_bases


def base_of(vault: Vault, path: str, *areas: str) -> KnowledgeBase | None:
    """The knowledge base that holds this file; with `areas`, only if it is a page in one of those folders."""
    base = profile_of(vault).base_holding(path)
    return base if base and (not areas or base.area(path) in areas) else None


def base_of_page(ctx: Context, *areas: str) -> KnowledgeBase | None:
    """Like `base_of` for the file under check, but None if its contents cannot be read."""
    return None if ctx.note.opaque else base_of(ctx.vault, ctx.path, *areas)


def renamed_page(base: KnowledgeBase, source: str, link_path: str) -> str | None:
    """The page of this knowledge base to which git shows that a missing page was renamed."""
    path = renamed_file(base.vault, source, link_path)
    return path if path and base_of(base.vault, path) is base else None
