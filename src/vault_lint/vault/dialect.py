"""The base class of profiles: what the layers below them ask about links and notes.

links/resolving.py has the plain reading of links, and profiles/profile.py the rest of a profile.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar, NamedTuple

from vault_lint.config.settings import Convention
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.note import Link, Note, Outcome
from vault_lint.model.paths import folder_of
from vault_lint.model.plan import Fix


class Suggestion(NamedTuple):
    """What a broken link probably meant."""

    # spacing, folder, encoding, alias, title, heading, several (of those), separators, extension, hidden,
    # typo, or similar, which is worth only a hint
    kind: str
    paths: tuple[str, ...]  # equally good candidates; with more than one, none is the obvious choice
    names: tuple[str, ...] = ()  # what links call them, where that is not the name of the file


class ReviewPolicy(NamedTuple):
    """A profile's way of reviewing. What `[review]` in the config sets wins over it.

    A key with dots, such as `temporal.ttl`, reaches into mappings.
    """

    clock: tuple[str, ...] = ("reviewed", "last-validated", "date", "created")  # the first with a date counts
    # A note without a date here has no clock, and a date before this one is disregarded.
    birth_key: str | None = None
    use_last_commit: bool = True  # for a note in which no key has a date
    ttl_keys: tuple[str, ...] = ("ttl",)
    expiry_key: str | None = None  # holds the moment from which a note is due, whatever its budget
    ttl_units: bool = True  # whether `2w` and `P14D` count, besides a number of days
    type_days: Mapping[str, int] = {}  # by the `type` property, exactly
    default_days: int | None = None  # None leaves a fallback that costs no points in the score
    covers: Callable[[str, Note], bool] = lambda path, note: True
    stamp_key: str = "reviewed"
    max_candidates: int = 15  # how many notes a judge is sent
    model: str | None = None  # passed on to the judge
    auto_stamp: bool = True  # whether notes judged still valid are stamped


class Dialect(ABC):
    """How links resolve in one state of a vault. It must not cache reads, which would go unrecorded."""

    name: ClassVar[str] = "obsidian"  # that of its profile
    links_ahead = False  # whether it is usual to link to a note before writing it
    has_unchecked_references = False
    resolve_by: tuple[str, ...] = ()  # the properties that name a note, besides the config's

    @property
    def identity(self) -> object:
        """What tells it from other dialects, with any settings that come from outside the vault."""
        return type(self).__name__

    def supplies(self, *methods: str) -> bool:
        """Whether the profile has its own version of any of these methods."""
        return any(getattr(type(self), name) is not getattr(Dialect, name) for name in methods)

    @abstractmethod
    def follow(self, source: str, link: Link) -> Outcome: ...

    def links(self, path: str, note: Note) -> Sequence[Link]:
        return note.links

    def references(self, path: str, note: Note) -> Sequence[Link]:
        """The note's references. The vault drops any that overlaps one of `links`."""
        return note.references

    def unchecked_references(self, path: str, note: Note) -> Sequence[Link]:
        """More references, which a move rewrites. No rule sees them, so a check does not look for them."""
        return ()

    def state_files(self) -> Sequence[str]:
        """A toolkit's own files that are not documents and have `unchecked_references`."""
        return ()

    def path_bases(self, source: str, link: Link) -> Sequence[str]:
        """The folders from which a plain path is tried, in order."""
        return ("",) if link.target.startswith("/") else (folder_of(source), "")

    @abstractmethod
    def follow_path(self, source: str, link: Link) -> Outcome:
        """Where a reference that is a path leads. It may reach a folder."""

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        """The profile's own ways to make a link reach `target`, best first; the readers' are tried after.

        Asked of the vault as a move would leave it, about a link that no longer reaches its file. Each
        is the text for `target_start` to `target_end`, fragment included, before YAML's escapes. The
        first that `follow` leads to `target` is written.
        """
        return ()

    def file_names(self, link_path: str) -> Iterable[str]:
        """How Obsidian would name the file that a dead link stands for, to look for its rename."""
        return (link_path,)

    def suggestion(self, link_path: str) -> Suggestion | None:
        """What a dead link probably meant among the profile's own names. Files' names are searched after."""
        return None

    def skips(self, path: str) -> bool:
        """Whether the file is left unchecked, like an excluded one."""
        return False

    @abstractmethod
    def is_entry_point(self, path: str) -> bool:
        """Whether people reach the note without a link, so that it is never an orphan."""

    def name_problem(self, path: str) -> str:
        """What `bad-filename` should report about a path that Obsidian accepts, or ""."""
        return ""

    def schema_name(self, path: str, note: Note) -> str | None:
        """The bundled schema that `fix` may bring the note's properties in line with."""
        return None

    def schema_violations(self, path: str, note: Note) -> Iterable[Diagnostic]:
        """What the profile's own schemas reject. Asked only of notes whose frontmatter could be read."""
        return ()

    def review_policy(self) -> ReviewPolicy:
        """Which notes fall due for a re-read and when, for `review`, `stale-note` and `status`."""
        return ReviewPolicy()

    def index_differences(self, path: str) -> Iterable[tuple[Diagnostic, Fix | None]]:
        """If the note is a folder's index, where it disagrees with the notes, for `outdated-index`."""
        return ()

    def conventions(self) -> Sequence[Convention]:
        """What `convention-violation` asks of notes, besides the config's entries."""
        return ()

    def required_sections(self, path: str, note: Note) -> Sequence[str]:
        """The headings that `missing-section` asks of a note: "## Links", or "Links" for any level."""
        return ()
