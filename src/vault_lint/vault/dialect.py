"""The protocol through which a profile changes what links mean."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from vault_lint.model.finding import Fault
from vault_lint.model.note import Link, Note

if TYPE_CHECKING:
    from vault_lint.model.review import ReviewPolicy
    from vault_lint.vault.leads import Lead
    from vault_lint.vault.vault import Vault

Trouble = Literal["", "missing", "heading", "block", "unportable", "malformed", "untracked", "ambiguous"]


class Outcome(NamedTuple):
    """Where a link leads. A link has one trouble at most."""

    path: str | None  # the file reached, whatever the fragment
    trouble: Trouble = ""
    detail: str = ""  # the variety of the trouble
    meant: str | None = None  # what another reader reaches, or the rival of an ambiguous link

    @property
    def works(self) -> bool:
        """Whether a click arrives, if only by luck or only on this computer."""
        return self.trouble in ("", "ambiguous", "untracked")


class Dialect:
    """Obsidian's reading. A profile subclasses it to add edges and names, or to drop links and notes."""

    # False if a link can depend on more than the names and headings of the files that it names.
    # The gate then compares whole vaults.
    resolves_by_name = True

    def __init__(self, vault: "Vault") -> None:
        self.vault = vault

    @property
    def is_plain(self) -> bool:
        """Whether no profile changes Obsidian's reading, so that shortcuts which assume it are safe."""
        return type(self) is Dialect

    def links(self, path: str, note: Note) -> Sequence[Link]:
        return note.links

    def follow(self, source: str, link: Link) -> Outcome:
        return self.vault.resolver.follow(source, link)

    def spellings(self, source: str, link: Link, target: str) -> Iterable[str]:
        """The profile's own ways to make a link reach `target`, best first; Obsidian's are tried after.

        Asked of the vault as a move would leave it, about a link that no longer reaches its file. Each
        is the text for `target_start` to `target_end`, fragment included, before YAML's escapes. The
        first that `follow` leads to `target` is written.
        """
        return ()

    def file_names(self, link_path: str) -> Iterable[str]:
        """How Obsidian would name the file that a dead link stands for, to look for its rename."""
        return (link_path,)

    def lead(self, link_path: str) -> "Lead | None":
        """What a dead link probably meant among the profile's own names. Files' names are searched after."""
        return None

    def skips(self, path: str) -> bool:
        """Whether the file is left unchecked, like an excluded one."""
        return False

    def is_entry_point(self, path: str) -> bool:
        """Whether people reach the note without a link, so that it is never an orphan."""
        return "/" not in path

    def name_flaw(self, path: str) -> str:
        """What `bad-filename` should hold against a path that Obsidian accepts, or ""."""
        return ""

    def schema_faults(self, path: str, note: Note) -> Iterable[Fault]:
        """What the profile's own schemas reject. Asked only of notes whose frontmatter could be read."""
        return ()

    def review_policy(self) -> "ReviewPolicy":
        """Which notes fall due for a re-read and when, for `review`, `stale-note` and `status`."""
        from vault_lint.model.review import ReviewPolicy

        return ReviewPolicy()

    def required_sections(self, path: str, note: Note) -> Sequence[str]:
        """The headings that `missing-section` asks of a note: "## Links", or "Links" for any level."""
        return ()
