"""Paths as text, always with `/` and with "" for the root folder; and the folders that mark a vault."""

import os
import posixpath
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from vault_lint.model.text import regex

MARKERS = (".vault-lint.toml", ".obsidian", ".mif")
_PUNCTUATION = regex(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""")

# The files that may stand for their folder: in any reader, and in those that do not know Hugo's `_index`.
FOLDER_PAGES = ("index.md", "_index.md", "README.md")
PLAIN_FOLDER_PAGES = tuple(name for name in FOLDER_PAGES if name[0] != "_")
FOLDER_PAGE_STEMS = tuple(name[:-3].lower() for name in FOLDER_PAGES)


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_up(path: str) -> Iterator[str]:
    """The path itself, then each folder above it, except the root."""
    while path:
        yield path
        path = folder_of(path)


def folders_holding(paths: Iterable[str]) -> set[str]:
    """Every folder above any of the paths, except the root."""
    return {above for folder in set(map(folder_of, paths)) for above in folders_up(folder)}


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def final_slash(path: str) -> str:
    return "/" if path.endswith("/") else ""


def without_md(path: str) -> str:
    return path[:-3] if path[-3:].lower() == ".md" else path


def join(folder: str, path: str) -> str:
    if folder and not path.startswith("/"):
        path = folder + path if folder.endswith("/") else f"{folder}/{path}"
    joined = posixpath.normpath(path)
    return "" if joined == "." else joined


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with `../` steps where needed."""
    if not folder:
        return path
    if path.startswith(folder + "/"):
        return path[len(folder) + 1 :]
    here, there = folder.split("/"), path.split("/") if path else []
    shared = 0
    while shared < min(len(here), len(there)) and here[shared] == there[shared]:
        shared += 1
    return "/".join([".."] * (len(here) - shared) + there[shared:])


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return not folder or path == folder or path.startswith(folder + "/")


def is_hidden(path: str) -> bool:
    """Whether a component starts with a dot, which puts the path outside the vault."""
    return path.startswith(".") or "/." in path


def is_in_package(path: str) -> bool:
    """Whether one of its folders is `node_modules`."""
    return "node_modules/" in path and "/node_modules/" in "/" + path


def nfc(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def fold(path: str) -> str:
    """The form in which Obsidian compares paths."""
    if path.isascii():
        return path.lower()
    lowered = unicodedata.normalize("NFC", path.replace("\xa0", " ").replace("\u202f", " ")).lower()
    # A capital sigma lowers one way at the end of a link, and another before ".md".
    return lowered.replace("\u03c2", "\u03c3")


@lru_cache(maxsize=1 << 17)
def heading_key(text: str) -> str:
    """The form in which a heading and a link to it are compared."""
    return " ".join(_PUNCTUATION.sub(" ", nfc(text)).split()).lower()


# What marks a folder as a vault. This imports almost nothing, so that an agent's hook can ask cheaply.


def is_marked(folder: Path) -> bool:
    return any(os.path.lexists(folder / marker) for marker in MARKERS)


def home_folder() -> Path:
    """The home folder, where searches for a vault stop. Unlike `Path.home`, this never raises."""
    return Path(os.path.realpath(os.path.expanduser("~")))


def folders_to_search(start: Path) -> Iterator[Path]:
    """The folder and those above it, up to the top of its repository. The home folder ends them sooner."""
    home = home_folder()
    for folder in (start, *start.parents):
        if folder == home != start:
            return
        yield folder
        if os.path.lexists(folder / ".git"):
            return


def is_only_opened(folder: Path) -> bool:
    """Whether Obsidian's folder is its only marker. It is then still part of any vault around it."""
    return [marker for marker in MARKERS if os.path.lexists(folder / marker)] == [".obsidian"]
