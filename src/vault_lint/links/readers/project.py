"""The project that a reader's config file marks: its folders, and how its settings are read."""

from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.files.snapshot import Snapshot
from vault_lint.model.paths import is_within, join, relative
from vault_lint.model.text import BOM, decode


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
        return text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")

    def read_yaml(self, path: str | None, consequence: str) -> dict[str, Any] | None:
        """A settings file's values. If it is unreadable, returns None, and a notice gives the consequence."""
        if (data := self._read(path, consequence)) is None:
            return None
        try:
            return as_dict(read_settings(data, "YAML").value)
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
