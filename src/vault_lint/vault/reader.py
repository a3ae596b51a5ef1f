"""What each reader offers, and which readers count for a file. readers/ has a module for each."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from vault_lint.model.note import SHARED, Link, Outcome, Syntax

if TYPE_CHECKING:
    from vault_lint.vault.vault import Vault


class Reader(ABC):
    """A program that shows notes. It is part of the settings, so each attribute needs a stable `repr`."""

    name: str  # as in the config
    title: str
    config_file: str | None = None  # that marks its project
    syntax: Syntax = ()  # what it adds to Obsidian's Markdown
    lax_syntax: Syntax = ("frontmatter.LAX",)  # added too, if Obsidian is not a reader
    sole_syntax: Syntax = ()  # added too, if it is the file's only reader
    linking_configs: tuple[str, ...] = ()  # its config files that hold links, in the vault or above it
    host = ""  # of the site that it builds, if its config names one
    static_folders: tuple[str, ...] = ()  # in which its templates look for a file that a property names
    allows_repeated_keys = False  # in frontmatter, where the last value then wins
    is_lenient = False  # whether link problems are only warnings
    splits_tags = False  # whether `tags: a, b` is two tags
    allows_fixes = True  # whether links and names may be repaired
    needs_portable_links = False  # whether, if it counts, a link that only another reader follows is an error
    is_exact = True  # whether we know its anchors well enough for a safe fix
    is_host = False  # whether it shows every repository, so that a move keeps its links even if not listed

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)!r})"

    @property
    def where(self) -> str:
        """Its title in a message, as in "in Foam"."""
        return f"on {self.title}" if self.is_host else f"in {self.title}"

    def covers(self, path: str) -> bool:
        """Whether it reads the links of this file."""
        return True

    def owns(self, path: str) -> bool:
        """Whether this file is not a note, but holds links that it follows."""
        return path in self.linking_configs

    def needs_name(self, path: str) -> bool:
        """Whether the file's unusual name has a meaning in this reader, and so is allowed."""
        return False

    def is_template(self, path: str) -> bool:
        """Whether it makes new pages from this file, which is not valid until it is filled in."""
        return False

    def lists(self, path: str) -> bool:
        """Whether it makes a list that leads to this page, which then needs no link."""
        return False

    def routes_in(self, vault: "Vault", source: str, link: Link) -> Iterable[str]:
        """What the link may name in the terms of `former_routes`, the likeliest first."""
        return ()

    def former_routes(self, vault: "Vault", old: str) -> Iterable[str]:
        """The names, other than its path, by which links reached a file that is gone."""
        return (name.strip("/") for name in self.lost_names(vault, old))

    def syntax_of(self, path: str) -> Syntax:
        """How it parses a file that it covers."""
        return self.syntax

    def reads(self, link: Link) -> bool:
        """Whether the link comes from its own parse of the text, and it shows that."""
        parser = link.form.parser
        return (not parser or (parser[1:] == self.name) == (parser[0] == "+")) and self.shows(link)

    @abstractmethod
    def shows(self, link: Link) -> bool:
        """Whether this is a link in this reader. The methods below are called only for such links."""

    @abstractmethod
    def resolve(self, vault: "Vault", source: str, link: Link) -> Outcome:
        """Where the link leads from the file `source`."""

    @abstractmethod
    def spell(self, vault: "Vault", source: str, link: Link, to: str, was: str | None) -> Iterable[str]:
        """Link paths that may reach `to`, the most like the link first. `was` is the file it reached."""

    @abstractmethod
    def headings(self, vault: "Vault", path: str, link: Link) -> list[int]:
        """The positions, among the headings of the note `path`, of those that the link's fragment names."""

    @abstractmethod
    def anchor(self, vault: "Vault", path: str, position: int) -> str | None:
        """The fragment that names the note's heading at this position, if one does."""

    @abstractmethod
    def lost_names(self, vault: "Vault", old: str) -> Iterable[str]:
        """The names, other than its path, that menus and templates may use for a moved page or folder."""

    @abstractmethod
    def losses(self, before: "Vault", after: "Vault") -> Iterable[tuple[str, str]]:
        """A path and a warning for each thing that it needs and a write removes. It reads `after`."""

    @abstractmethod
    def excluding_rule(self, vault: "Vault", path: str) -> str:
        """The setting that keeps the file off the site that it builds, or "" if none does."""

    @abstractmethod
    def refuses_move(self, vault: "Vault", old: str, new: str) -> str:
        """Why this file or folder cannot be moved without harm, or ""."""


class Viewer(Reader):
    """A reader that shows the files as they are. It builds no site, so it has no menus and hides nothing."""

    def lost_names(self, vault: "Vault", old: str) -> Iterable[str]:
        return ()

    def losses(self, before: "Vault", after: "Vault") -> Iterable[tuple[str, str]]:
        return ()

    def excluding_rule(self, vault: "Vault", path: str) -> str:
        return ""

    def refuses_move(self, vault: "Vault", old: str, new: str) -> str:
        return ""


GroundKind = Literal["book", "sphinx", "wiki"]  # a book is mdBook's or GitBook's


class Ground(NamedTuple):
    """A project of a generator that is not a reader. readers/unknown.py follows its links."""

    folder: str  # from the top of the repository
    kind: GroundKind


class Readers(NamedTuple):
    """The readers of one vault. A file that none of `others` covers is read by Obsidian, GitHub or both."""

    general: tuple[Reader, ...] = ()  # those of Obsidian and GitHub that are listed, or marked beside others
    others: tuple[Reader, ...] = ()  # those that have a project, the innermost first
    are_listed: bool = False  # by the config, so that each must work
    unchosen_app: str = ""  # an app that keeps the vault, though its links are read as Obsidian's
    site_folders: tuple[str, ...] = ()  # those with a generator's config, from the top of the repository
    grounds: tuple[Ground, ...] = ()  # the innermost first
    has_obsidian_sign: bool = True  # in its settings; its notes may give one too
    is_plain: bool | None = None  # if set, it takes the place of what the notes suggest
    link_properties: tuple[str, ...] = ()  # those in which the config says that plain names are links

    @property
    def parsing(self) -> str:
        """What decides how files are parsed. Notes that were parsed under another value are of no use."""
        return ascii((self.others, self.link_properties))

    @property
    def obsidian(self) -> bool:
        """Whether Obsidian is among `general`."""
        return any(reader.name == "obsidian" for reader in self.general)

    @property
    def need_portable_links(self) -> bool:
        return any(reader.needs_portable_links for reader in self.general)

    def covering(self, path: str) -> list[Reader]:
        """The readers in `others` that read the file. If several have one name, the innermost counts."""
        found: dict[str, Reader] = {}
        for reader in self.others:
            if reader.name not in found and reader.covers(path):
                found[reader.name] = reader
        return list(found.values())

    def static_folders(self, path: str) -> list[str]:
        return [folder for reader in self.covering(path) for folder in reader.static_folders]

    def owns(self, path: str) -> bool:
        return any(reader.owns(path) for reader in self.others)

    @property
    def outer_configs(self) -> list[str]:
        """The readers' config files that hold links and lie outside the vault, such as ../mkdocs.yml."""
        configs = {path for reader in self.others for path in reader.linking_configs}
        return sorted(path for path in configs if path.startswith("../"))

    def syntax_of(self, path: str) -> Syntax:
        plain = ("frontmatter:" + "\n".join(self.link_properties),) if self.link_properties else ()
        if not self.others:
            return plain
        covering = self.covering(path)
        lax = [] if self.obsidian else [name for reader in covering for name in reader.lax_syntax]
        own = [name for reader in covering for name in reader.syntax_of(path)]
        if len(covering) == 1 and not self.general:
            own += covering[0].sole_syntax
        elif own:
            own.append(SHARED)
        return tuple(dict.fromkeys([*lax, *own, *plain]))

    def is_lenient(self, path: str) -> bool:
        return bool(self.unchosen_app) or any(reader.is_lenient for reader in self.covering(path))

    def allow_fixes(self, path: str) -> bool:
        return not self.unchosen_app and all(reader.allows_fixes for reader in self.covering(path))

    @property
    def titles(self) -> list[str]:
        """The titles of the readers that count, or none if Obsidian is the only one."""
        titles = [reader.title for reader in self.general] + sorted({reader.title for reader in self.others})
        return [] if titles == ["Obsidian"] else titles
