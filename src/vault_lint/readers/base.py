"""What the readers share, other than Obsidian and GitHub: a project's folders and config, and anchors."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

from vault_lint.config.reading import Language, SettingsError, read_settings
from vault_lint.files.snapshot import Snapshot
from vault_lint.model.note import UNSURE, Link, Note, Outcome, kind_of
from vault_lint.model.paths import folder_of, is_within, join, relative
from vault_lint.model.text import decode, regex, with_lf, without_bom
from vault_lint.readers.github import positions_by_anchor
from vault_lint.vault.anchors import outline
from vault_lint.vault.reader import Reader
from vault_lint.vault.recording import Part, memoized, probe
from vault_lint.vault.repository import exact_file
from vault_lint.vault.vault import Vault

_Kind = TypeVar("_Kind", bound="ProjectReader")
_WIKILINK = regex(r"\[\[([^\[\]|]*+)(?:\|([^\[\]]*+))?\]\]")
_BLOCK_ID = regex(r"(?<!\s)\s*+\^[\w-]++$")


class Folder(NamedTuple):
    """A folder inside or outside the vault. A `path` is relative to the vault, and `inner` to this folder."""

    path: str  # starts with ".." if the folder is outside the vault
    prefix: str  # the vault's folder, relative to the top of the repository

    def inner(self, path: str) -> str | None:
        """The path relative to this folder, or None if it lies elsewhere."""
        folder = self.path
        if folder.startswith("..") or path.startswith(".."):
            path, folder = join(self.prefix, path), join(self.prefix, folder)
        return path[len(folder) :].lstrip("/") if is_within(path, folder) else None

    def holds(self, path: str) -> bool:
        return self.inner(path) is not None

    def steps_to(self, path: str) -> str:
        """The path relative to this folder, with `../` steps if it lies elsewhere."""
        return relative(join(self.prefix, path), join(self.prefix, self.path))

    def join(self, inner: str) -> str:
        """The vault's path for one that is relative to this folder."""
        if not self.prefix:
            return join(self.path, inner)
        return relative(join(join(self.prefix, self.path), inner), self.prefix)

    def subfolder(self, inner: str) -> "Folder":
        return Folder(self.join(inner), self.prefix)


class Project(NamedTuple):
    """What a reader's module is given to make its reader from."""

    snapshot: Snapshot
    folder: Folder
    marker: str | None  # the file that marks it; None if our config names the reader and no file does
    notify: Callable[[str, str], None]  # takes a file and what is wrong with it

    def read_text(self, path: str | None) -> str:
        """A settings file's text, with LF line ends. It is empty if the file is absent or unreadable."""
        text = decode(self._read(path, "its defaults apply") or b"")
        return with_lf(without_bom(text))

    def lacks_folder(self, setting: str, folder: Folder, consequence: str) -> bool:
        """Whether a setting names a folder that is not there. If so, a notice gives the consequence."""
        snapshot, path = self.snapshot, folder.path
        unlisted = (*snapshot.deferred, *snapshot.unreadable_folders, *snapshot.outside_links)
        is_above = not path.strip("./")
        if is_above or snapshot.files.below(path) or any(is_within(path, other) for other in unlisted):
            return False
        self.notify(self.marker or "", f'has {setting} "{path}", where there are no files; {consequence}')
        return True

    def read_yaml(self, path: str | None, consequence: str) -> dict[str, Any] | None:
        return self.read_values(path, "YAML", consequence)

    def read_values(self, path: str | None, language: Language, consequence: str) -> dict[str, Any] | None:
        """A settings file's values. If it is unreadable, returns None, and a notice gives the consequence."""
        if (data := self._read(path, consequence)) is None:
            return None
        try:
            return as_dict(read_settings(data, language).value)
        except SettingsError as error:
            self.notify(path or "", f"cannot be read ({error.line_and_cause}); {consequence}")
            return None

    def _read(self, path: str | None, consequence: str) -> bytes | None:
        try:
            return (path and self.snapshot.read_setting(path)) or b""
        except OSError as error:
            self.notify(path or "", f"cannot be read ({error.strerror or error}); {consequence}")
            return None


def as_dict(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def as_strings(value: Any) -> list[str]:
    """A setting that may be one name or a list of them."""
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if type(item) in (str, int) and item != ""]


def without_braces(glob: str) -> list[str]:
    """A glob for each choice in the first `{a,b}`."""
    choice = re.search(r"\{([^{}]*+)\}", glob)
    return [glob.replace(choice[0], part, 1) for part in choice[1].split(",")] if choice else [glob]


def base_path(url: str) -> str:
    """The path in a site's URL, without outer slashes."""
    try:
        return urlsplit(url).path.strip("/")
    except ValueError:
        return ""


def host_of(url: str) -> str:
    """The URL's host in lower case, without "www.". It is empty if the URL has none."""
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


class ProjectReader(Reader):
    """A reader of the notes in some folders of one project."""

    def __init__(self, project: Project, *content: Folder) -> None:
        self.folder, self.config_file = project.folder, project.marker
        self.content = content  # the folders whose notes it shows

    def covers(self, path: str) -> bool:
        return any(folder.holds(path) for folder in self.content) or self.owns(path)

    def shows(self, link: Link) -> bool:
        return link.form.place != "canvas" and not link.form.is_for_generator

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        """A whole project may move, but its config and its pages must stay together."""
        config, moved = self.config_file, Folder(old, vault.prefix)
        if config is None or (old == config and folder_of(old) == folder_of(new)):
            return ""
        for path, _ in self.content:
            if vault.is_folder(path) and moved.holds(config) != moved.holds(path):
                return f"{self.title} would not find its pages in {path or '.'} from {config}"
        return ""


def reader_in(vault: Vault, folder: str, kind: type[_Kind]) -> _Kind:
    """The reader of the project in a folder. It is for a `@compared` function, which takes only one text."""
    readers = (reader for reader in vault.readers.others if isinstance(reader, kind))
    return next(reader for reader in readers if reader.folder.path == folder)


def folder_with(vault: Vault, path: str) -> Folder:
    """The folder that the file is in."""
    return Folder(folder_of(path), vault.prefix)


@probe
def origins(vault: Vault) -> dict[str, str]:
    """The old path of each file that a plan moves."""
    return dict(vault.listed.origins)


@memoized
def new_paths(vault: Vault) -> dict[str, str]:
    """Where a plan puts each file that it moves."""
    return {old: new for new, old in origins(vault).items()}


def first_file(vault: Vault, paths: Iterable[str]) -> str | None:
    """The first of the paths at which there is a file."""
    return next(filter(None, (exact_file(vault, path) for path in paths)), None)


def first_file_in_any_case(vault: Vault, paths: Iterable[str]) -> str | None:
    """Like `first_file`, but a file whose name differs in case matches too."""
    for path in paths:
        if found := vault.paths_like(path):
            return path if path in found else found[0]
    return None


def not_found(page: str | None = None, *, unless: str = "") -> Outcome:
    """The outcome for a missing file, or for an anchor that is missing from `page`.

    `unless` says what may still supply it, which makes the finding a warning.
    """
    outcome = Outcome(page, "heading" if page else "missing")
    return outcome._replace(detail=UNSURE, reason=f"unless {unless}") if unless else outcome


class SlugReader(ProjectReader):
    """A reader that has wikilinks, and gives headings GitHub's slugs."""

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return next((slug for slug, place in heading_slugs(vault, path).items() if place == position), None)


def _with_labels(heading: str) -> str:
    return _WIKILINK.sub(lambda link: link[2] or link[1].rpartition("/")[2], heading)


# Readers differ on which side of a wikilink shows, whether "--" becomes a dash and whether a block id counts.
_OTHER_READINGS: tuple[Callable[[str], str], ...] = (
    lambda heading: _BLOCK_ID.sub("", _WIKILINK.sub(r"\1", heading)),
    lambda heading: _with_labels(heading).replace("--", "\u2014"),
)


@memoized
def heading_slugs(vault: Vault, path: str) -> dict[str, int | None]:
    """Each heading's position by its anchor. The usual anchors come first."""
    if kind_of(path) != "note":
        return {}
    places = vault.part(outline, path)
    found = positions_by_anchor(places, _with_labels)
    if any(sign in text for text, _, _ in places.headings for sign in ("[[", "--", "^")):
        for reading in _OTHER_READINGS:
            for anchor, position in positions_by_anchor(places, reading).items():
                found.setdefault(anchor, position)
    return found


def positions_of(vault: Vault, path: str, anchor: str) -> list[int]:
    """The position of the heading with this anchor, as a list that may be empty."""
    position = heading_slugs(vault, path).get(anchor) if anchor else None
    return [] if position is None else [position]


@Part
def _embeds(note: Note) -> list[Link]:
    """The note's embeds, without their offsets, which most edits change."""
    embeds = (link for link in note.links if link.form.embed and link.form.style == "wiki")
    return [Link(link.path, 0, 0, 0, 0, link.form) for link in embeds]


def with_embedded(
    vault: Vault, path: str, follow: Callable[[str, Link], Iterable[str | None]]
) -> Iterator[str]:
    """The note, then those that it embeds, at any depth. Their headings are on its page too."""
    notes, seen = [path], {path}
    for note in notes:
        yield note
        for other in (other for embed in vault.part(_embeds, note) for other in follow(note, embed)):
            if other and other not in seen and kind_of(other) == "note" and vault.is_document(other):
                seen.add(other)
                notes.append(other)
