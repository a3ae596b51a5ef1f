"""One vault in one snapshot. Paths are relative to its folder. Every method records what it reads."""

import datetime
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from vault_lint.config.obsidian import ObsidianSettings
from vault_lint.config.settings import Config
from vault_lint.files.cache import CacheTable, CacheTables
from vault_lint.files.notes import Notes, RunOptions, Source
from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.walk import TargetOnly
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Route
from vault_lint.model.note import SETTINGS_FILES, Link, Note, Outcome, Problem
from vault_lint.model.text import Lines, Span, decode
from vault_lint.vault.dialect import Dialect
from vault_lint.vault.listing import Listing
from vault_lint.vault.reader import Readers
from vault_lint.vault.recording import (
    ALWAYS,
    LISTING,
    Index,
    Part,
    Probes,
    backlinks_key,
    content_key,
    entry_key,
    memoized,
    needed,
    presence_key,
    probe,
)
from vault_lint.vault.results import LINK_COUNTS, REFERENCE, build_backlinks

if TYPE_CHECKING:
    from vault_lint.syntax.yaml.tree import Node

Value = TypeVar("Value")
NO_NOTE = Note()
_BEHIND_SYMLINK = Note(problems=(Problem("sealed", "a symlink is not followed"),))
_KEPT_SOURCES = 8


class Settings(NamedTuple):
    """What a check may use without recording it. If their `repr` changes, every file is checked again."""

    config: Config
    obsidian: ObsidianSettings
    nested: tuple[str, ...] = ()  # the folders of vaults inside this one
    extra_roots: tuple[str, ...] = ()  # folders outside it whose files count as its own
    readers: Readers = Readers()
    outer: str = ""  # the folder of the vault around this one, such as "..", unless a config seals this one
    left_out: frozenset[str] = frozenset()  # files that count as excluded, being too private for a report


class Vault:
    """Members with an underscore record nothing. Only this package may use them."""

    dialect: Dialect  # see `use`

    def __init__(
        self, snapshot: Snapshot, settings: Settings, now: datetime.datetime, run_options: RunOptions
    ) -> None:
        self.settings, self.run_options = settings, run_options
        self.config, self.obsidian, self.nested, self.extra_roots, self.readers, self.outer, _ = settings
        self.root, self.prefix = snapshot.root, snapshot.prefix
        self._snapshot, self._now = snapshot, now
        is_owned = self.readers.owns if self.readers.others else None
        self._listing = Listing(snapshot.files, snapshot.target_only, self.nested, self.extra_roots, is_owned)
        self._notes = Notes(snapshot, CacheTable(), run_options, self.readers.syntax_of)
        self._tables = CacheTables()  # the indexes that have been built, and the backlinks
        self._sources: dict[str, Source] = {}

        self.reads: set[str] = set()  # of the computation under way
        self.memos: dict[tuple[Any, ...], tuple[Any, tuple[str, ...]]] = {}
        self.last_readers: dict[tuple[Any, ...], set[str]] = {}  # the `reads` that has a large memo's keys
        # What an update must look at again: each index with the place where it is defined, and probes by key.
        self.indexes: dict[str, str] = {}
        self.probes: Probes = {}
        self.probed: dict[str, Any] = {}  # their values

    def at(self, snapshot: Snapshot, settings: Settings) -> "Vault":
        """A new vault for the same run, which knows nothing yet."""
        return Vault(snapshot, settings, self._now, self.run_options)

    def use(self, dialect: Dialect) -> None:
        """Set the dialect, and forget what was computed under the last.

        Detecting the profile needs a vault, so this cannot be done when the vault is made.
        """
        self.dialect = dialect
        self.memos, self.probes, self.probed = {}, {}, {}

    # Recording

    def record(self, compute: Callable[..., Value], *args: Any) -> tuple[Value, set[str]]:
        """The result, and the keys that were read for it."""
        outer, self.reads = self.reads, set()
        try:
            return compute(*args), needed(self.reads)
        finally:
            self.reads = outer

    def narrowed_to(self, path: str, compute: Callable[..., Value], *args: Any) -> Value:
        """The result, with one key in place of all that it reads of the list of files.

        Only the files at or below `path`, in any spelling, may matter to the caller.
        """
        value, reads = self.record(compute, *args)
        self.reads.add(presence_key(path))
        self.reads.update([key for key in reads if key[0] != LISTING])
        return value

    def read_everything(self) -> None:
        """Make the current computation stale after any change. Its other keys are then not kept."""
        self.reads.add(ALWAYS)

    @property
    def snapshot(self) -> Snapshot:
        """A check that reads this runs every time, so prefer the vault's methods."""
        self.read_everything()
        return self._snapshot

    @property
    def listed(self) -> Snapshot:
        """The snapshot, for a caller that looks at its paths and reads no file."""
        self.reads.add(presence_key(""))
        return self._snapshot

    # Settings files, odd folders, git and the date

    @probe
    def read_setting(self, path: str) -> bytes | None:
        """A config, schema or state file, or None. It may be one that git does not track. Raises OSError."""
        return self._snapshot.read_setting(path)

    @probe
    def _bytes_of(self, path: str) -> bytes:
        self._snapshot.settings_read.add(path)
        try:
            return self._snapshot.read(path)
        except OSError:
            return b""

    @probe
    def unlisted_folders(self) -> list[str]:
        """The folders whose contents are unknown, such as a submodule that is not checked out."""
        return sorted(self._snapshot.deferred)

    @probe
    def partly_listed(self) -> tuple[str, ...]:
        """The symlinked folders that hold more files than are listed."""
        return self._snapshot.partly_listed

    @probe
    def _outside_links(self) -> tuple[str, ...]:
        return self._snapshot.outside_links

    def is_outside(self, path: str) -> bool:
        """Whether the file is behind a symlink that leaves the repository. No message may name it."""
        return any(path.startswith(link + "/") for link in self._outside_links())

    @probe
    def empty_folders(self) -> list[str]:
        return sorted(self._snapshot.empty_folders)

    @probe
    def unreadable_folders(self) -> dict[str, str]:
        """Each with the reason."""
        return dict(sorted(self._snapshot.unreadable_folders.items()))

    @probe
    def git_state(self) -> object:
        """A value that changes with HEAD and with the index."""
        return self._snapshot.repo and self._snapshot.repo.state()

    def history(self) -> Repo | None:
        """The repository, for questions about its past. The caller depends on HEAD and the index."""
        self.git_state()
        return self._snapshot.repo

    def blob(self, blob_id: str) -> bytes | None:
        """The bytes that git has under an id, which never change, or None."""
        with suppress(OSError):
            return self._snapshot.repo.blob(blob_id) if self._snapshot.repo else None
        self.read_everything()  # a partial clone may fetch it later
        return None

    @probe
    def is_in_git(self) -> bool:
        return self._snapshot.repo is not None

    @probe
    def is_from_git(self) -> bool:
        return self._snapshot.is_from_git

    @probe
    def today(self) -> datetime.date:
        return self._now.date()

    @probe
    def now(self) -> datetime.datetime:
        """The time in UTC. A check that reads this runs every time, unless --today is given."""
        return self._now

    # Which files there are

    def exists(self, path: str) -> bool:
        """Whether the repository has a file at exactly this path, in the vault or not."""
        self.reads.add(presence_key(path))
        return path in self._listing.paths

    def is_folder(self, path: str) -> bool:
        """Whether the repository has a file below exactly this path."""
        self.reads.add(presence_key(path))
        return bool(self._listing.paths.below(path))

    def paths_in(self, folder: str) -> list[str]:
        """The repository's files below a folder, sorted, hidden ones included."""
        self.reads.add(presence_key(folder))
        return self._listing.paths_in(folder)

    def paths_containing(self, text: str) -> list[str]:
        """The repository's files whose path holds the text, sorted."""
        self.reads.add(presence_key(""))
        return self._listing.paths.containing(text)

    def files_in(self, folder: str) -> list[str]:
        """Those of `files` that lie below a folder."""
        return list(filter(self._listing.is_file, self.paths_in(folder)))

    def paths_like(self, path: str) -> Sequence[str]:
        """The repository's files at this path in any case or Unicode form, sorted."""
        self.reads.add(presence_key(path))
        return self._listing.paths_like(path)

    def target_only(self, path: str) -> TargetOnly | None:
        """Why a file is only a target of links, if it is."""
        self.reads.add(presence_key(path))
        return self._listing.target_only.get(path)

    def is_file(self, path: str) -> bool:
        """Whether the path is in `files`."""
        self.reads.add(presence_key(path))
        return self._listing.is_file(path)

    def is_document(self, path: str) -> bool:
        """Whether the path is in `documents`."""
        self.reads.add(presence_key(path))
        return self._listing.is_document(path)

    @property
    def files(self) -> list[str]:
        """Everything that Obsidian would show, sorted."""
        self.reads.add(presence_key(""))
        return self._listing.files

    @property
    def documents(self) -> list[str]:
        """The notes, canvases and bases whose links count: excluded and git-ignored ones too."""
        self.reads.add(presence_key(""))
        return self._listing.documents

    def documents_ending(self, ending: str) -> list[str]:
        """Those of `documents` whose paths end so. This is quickest if there are none."""
        self.reads.add(presence_key(""))
        return self._listing.documents_ending(ending)

    @property
    def settings_files(self) -> list[str]:
        """The settings that hold paths and are neither `files` nor `documents`. They are parsed too."""
        paths = [*(f"{self.obsidian.folder}/{name}" for name in SETTINGS_FILES), *self.readers.outer_configs]
        return [path for path in paths if self.exists(path) and self.target_only(path) in (None, "ignored")]

    @property
    def referrers(self) -> list[str]:
        """Every file whose links and references follow a move."""
        return [*self.settings_files, *self.dialect.state_files(), *self.documents]

    @property
    @memoized
    def checked(self) -> list[str]:
        """The documents that rules look at."""
        return [path for path in self.documents if self._listing.is_own(path) and not self.is_excluded(path)]

    @property
    @memoized
    def notes(self) -> list[str]:
        """The Markdown files among `checked`."""
        return [path for path in self.checked if path[-3:].lower() == ".md"]

    def is_parsed(self, path: str) -> bool:
        """Whether a file at this path is a note, canvas or base, or another in which a reader finds links."""
        return self._listing.is_parsed(path)

    def pattern_path(self, path: str) -> str:
        """The path as the config's patterns see it."""
        return self.config.pattern_prefix + path

    def is_excluded(self, path: str) -> bool:
        obsidian = self.obsidian
        if path in self.settings.left_out:
            return True
        if (obsidian.is_template(path) or obsidian.is_ignored(path)) and not self._is_brought_back(path):
            return True
        return self.dialect.skips(path) or self.config.exclude.match(self.config.pattern_prefix + path)

    def _is_brought_back(self, path: str) -> bool:
        """Whether a "!" in `exclude` overrules Obsidian. For a template, it must name only templates."""
        pattern = self.config.exclude.exception_for(self.pattern_path(path))
        named = pattern.removeprefix("./").lstrip("/").removeprefix(self.config.pattern_prefix)
        is_template = self.obsidian.is_template
        return bool(pattern) and (not is_template(path) or is_template(named) or is_template(named + "/"))

    def is_checked(self, path: str) -> bool:
        """Whether one of `files` or `settings_files` may get findings."""
        self.reads.add(presence_key(path))
        if self._listing.is_own(path):
            return not self.is_excluded(path)
        return path in self.readers.outer_configs and path not in self._listing.target_only

    def is_followed(self, path: str) -> bool:
        """Whether a change answers for breaking the document's links, as it does for a template's."""
        is_own = self.is_document(path) and self._listing.is_own(path)
        return is_own and not self.config.exclude.match(self.pattern_path(path))

    def is_checked_document(self, path: str) -> bool:
        """Whether the path is in `checked`."""
        return self.is_document(path) and self.is_checked(path)

    # What they say

    def load(self, paths: Iterable[str]) -> None:
        """Parse many documents at once, which is quicker than one by one."""
        target_only, is_parsed = self._listing.target_only, self._listing.is_parsed
        self._notes.load(path for path in paths if is_parsed(path) and target_only.get(path) != "linked")

    def load_checked(self, paths: Sequence[str]) -> Sequence[str]:
        """Parse the checked documents among the paths, and return all the paths."""
        self.load(path for path in paths if not self._notes.has(path) and self.is_checked_document(path))
        return paths

    def was_parsed_from(self, path: str, data: bytes) -> bool:
        """Whether the note's offsets point into these bytes."""
        self.reads.add(content_key(path))
        return self._notes.was_parsed_from(path, data)

    def content_ids(self) -> dict[str, str]:
        """The blob id of every file that has been parsed."""
        self.read_everything()
        return self._notes.content_ids()

    def kept(self, name: str) -> CacheTable[Any]:
        """A table that is cached with the vault. No update touches it, so the caller must verify each row."""
        self.read_everything()
        return self._tables[name]

    def note(self, path: str) -> Note:
        """The parsed file; an empty note for an attachment. Raises KeyError if there is no such document."""
        self.reads.add(content_key(path))
        return self._note(path)

    def _note(self, path: str) -> Note:
        if note := self._notes.decoded.get(path):
            return note
        if self._listing.target_only.get(path) == "linked":
            return _BEHIND_SYMLINK
        return self._notes.get(path) if self._listing.is_parsed(path) else NO_NOTE

    @memoized
    def part(self, part: Part[Value], path: str) -> Value:
        """A part of the note. The caller depends on that part alone."""
        self.indexes[part.name] = part.place
        self.reads.add(entry_key(part.name, path))
        return part.of(self._note(path))

    def _source(self, path: str, data: bytes | None = None) -> Source:
        if not self._listing.is_parsed(path):
            return self._other_source(path)
        self.reads.add(content_key(path))
        if (source := self._sources.get(path)) is None:
            snapshot = self._snapshot
            try:
                data = snapshot.read(path) if data is None else data
                self._notes.load([path])
                is_as_parsed = self._notes.was_parsed_from(path, data)
                source = Source(decode(data), is_as_parsed, self.readers.syntax_of(path))
            except OSError:
                source = Source("", False)
            if len(self._sources) == _KEPT_SOURCES:
                del self._sources[next(iter(self._sources))]
            self._sources[path] = source
        if not source.is_as_parsed:
            self.read_everything()
        return source

    @memoized
    def _other_source(self, path: str) -> Source:
        return Source(decode(self._bytes_of(path)), True)

    def text(self, path: str) -> str:
        """The text that the file's offsets point into; "" if it cannot be read."""
        return self._source(path).text

    def lines(self, path: str) -> Lines:
        return self._source(path).lines

    def text_for_frontmatter(self, path: str) -> str:
        """`text` with the same offsets, in which `find_block` finds the frontmatter that its readers find."""
        return self._source(path).for_frontmatter()[0]

    def frontmatter(self, path: str) -> "Node | None":
        """The note's properties with their spans. This parses again, so ask only where a span is needed."""
        return self._source(path).frontmatter

    def span_of(self, path: str, at: Span | Route | None) -> Span | None:
        """The span of a place in the file, or None for the whole file."""
        if not isinstance(at, Route):
            return at
        root = self.frontmatter(path) if at.steps else None
        return root.span_of(at) if root else None

    def reading(self, paths: Sequence[str]) -> Iterator[str]:
        """Yield the paths, with each document's text read ahead, which is much faster with git."""
        is_parsed = self._listing.is_parsed
        ahead = self._snapshot.read_ahead(list(filter(is_parsed, paths)))
        for path in paths:
            if is_parsed(path) and (data := next(ahead)[1]) is not None:
                self._source(path, data)
            yield path

    def sizes(self, documents: Sequence[str]) -> dict[str, int]:
        """Each document's size in bytes. This parses nothing."""
        self.reads.update(map(content_key, documents))
        return self._snapshot.sizes(documents)

    def raw_bytes(self, document: str) -> bytes:
        """The document's bytes. This parses nothing. Raises OSError."""
        self.reads.add(content_key(document))
        return self._snapshot.read(document)

    # Indexes

    def _table(self, index: Index[Value]) -> CacheTable[tuple[Value, ...]]:
        if index.name not in self._tables:
            self.indexes[index.name] = index.place
            paths = index.among(self._listing.documents if index.reads_notes else self._listing.files)
            if index.reads_notes:
                self.load(paths)
            note = self._note if index.reads_notes else lambda path: NO_NOTE
            groups = grouped(entry for path in paths for entry in index.entries(path, note(path)))
            self._tables[index.name].update({key: tuple(sorted(group)) for key, group in groups.items()})
        return self._tables[index.name]

    def lookup(self, index: Index[Value], key: str) -> Sequence[Value]:
        self.reads.add(entry_key(index.name, key))
        return self._table(index).get(key) or ()

    def keys_of(self, index: Index[Value]) -> list[str]:
        """The index's keys, sorted. The caller depends on which keys there are, not on their values."""
        self.reads.add(index.name)
        return sorted(self._table(index).rows())

    # Links

    def links(self, path: str) -> Sequence[Link]:
        return self.dialect.links(path, self.note(path))

    def follow_links(self, path: str) -> list[tuple[Link, Outcome]]:
        """Each of a document's links, with where it leads."""
        follow = self.dialect.follow
        return [(link, follow(path, link)) for link in self.links(path)]

    @memoized
    def outcomes(self, path: str) -> list[tuple[Link, Outcome]]:
        """The same as `follow_links`, but computed only once."""
        return self.follow_links(path)

    def references(self, path: str) -> Sequence[Link]:
        """What names a file or folder without being a link: in queries, bases, settings and properties."""
        if not (references := self.dialect.references(path, self.note(path))):
            return ()
        starts = sorted(link.target_start for link in self.links(path))
        return [
            reference
            for reference in references
            if bisect_left(starts, reference.target_start) == bisect_left(starts, reference.target_end)
        ]

    def follow(self, source: str, link: Link) -> Outcome:
        """Where a link or a reference leads."""
        return (self.dialect.follow_path if link.form.is_path else self.dialect.follow)(source, link)

    def follow_references(self, path: str) -> list[tuple[Link, Outcome]]:
        return [(reference, self.follow(path, reference)) for reference in self.references(path)]

    def follow_unchecked(self, path: str) -> list[tuple[Link, Outcome]]:
        """Each of the references that only a profile knows and no rule sees, with where it leads."""
        if not (more := self.dialect.unchecked_references(path, self.note(path))):
            return []
        known = {link.target_start for link in (*self.links(path), *self.references(path))}
        return [(link, self.follow(path, link)) for link in more if link.target_start not in known]

    def all_outcomes(self, path: str) -> list[tuple[Link, Outcome]]:
        """The file's links and references, each with where it leads."""
        links, references = self.outcomes(path), self.follow_references(path) + self.follow_unchecked(path)
        return sorted((*links, *references), key=lambda pair: pair[0].start) if references else links

    def backlinks(self, path: str) -> Sequence[str]:
        """The other documents that link to a file, sorted. Excluded ones count too."""
        self.reads.add(backlinks_key(path))
        return build_backlinks(self).get(path) or ()

    def referring_to(self, path: str) -> Sequence[str]:
        """The other documents with a reference to a file or folder, sorted."""
        return self.backlinks(REFERENCE + path)

    def link_counts(self) -> Mapping[str, int]:
        """How many links each document has, if any. This decodes no note."""
        self.read_everything()
        build_backlinks(self)
        return self._tables[LINK_COUNTS].rows()

    def all_backlinks(self) -> Mapping[str, Sequence[str]]:
        self.read_everything()
        return {
            path: sources for path, sources in build_backlinks(self).rows().items() if path[0] != REFERENCE
        }
