"""The files that `init` will write. They are written all or none, and existing text is kept."""

import contextlib
import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.snapshot import read_file
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import line_end, text_start, without_bom
from vault_lint.workspace.workspace import shown_path
from vault_lint.write.disk import create_file, remove, write_file


class FileDraft(NamedTuple):
    data: bytes
    old: bytes | None = None  # what the file holds now, which `data` includes


@dataclass
class Setup:
    found: list[str] = field(default_factory=list)  # sentences about the vault
    drafts: dict[Path, FileDraft] = field(default_factory=dict)
    left: list[str] = field(default_factory=list)  # what is not written, and why; may span lines
    steps: list[str] = field(default_factory=list)  # further things for the user to do
    hook_manager: str = "pre-commit"  # or prek

    def create(self, path: Path, text: str) -> None:
        self.drafts[path] = FileDraft(text.encode("utf-8", "backslashreplace"))

    def text_of(self, path: Path) -> str | None:
        """Return the file's drafted text, or else what `existing_text` gives."""
        return self.drafts[path].data.decode() if path in self.drafts else existing_text(path)

    def add(self, path: Path, addition: str, extend: Callable[[str], str | None]) -> None:
        """Add to an existing or drafted file, or else tell the user to.

        `extend` gets its text, and returns that with the addition, or None if it cannot safely be added.
        """
        if (text := self.text_of(path)) is None or (extended := extend(text)) is None:
            lines = "".join(f"\n    {line}".rstrip(" ") for line in addition.strip("\n").split("\n"))
            self.left.append(f"Could not safely add to {shown_path(path)}. Add this yourself:{lines}")
        else:
            draft = self.drafts.get(path) or FileDraft(b"", text.encode())
            self.drafts[path] = draft._replace(data=extended.encode())

    def keep(self, path: Path, why: str = "") -> None:
        self.left.append(f"Kept {shown_path(path)}{why and ', which ' + why}.")


def quoted(text: str) -> str:
    """Return a string that TOML and YAML both read back as `text`."""
    literal = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", literal)


def quoted_list(texts: Iterable[str]) -> str:
    return f"[{', '.join(map(quoted, texts))}]"


def existing_text(path: Path) -> str | None:
    """Return a file's exact text, or None if it is not UTF-8 or is reached through a symlink."""
    try:
        return read_file(str(path)).decode() if Path(os.path.realpath(path)) == path else None
    except (OSError, UnicodeDecodeError):
        return None


def toml_value(text: str, key: str) -> Any:
    """Return the value of a dotted key, or None if there is none, or if the text is not TOML."""
    try:
        value: Any = tomllib.loads(without_bom(text))
    except (ValueError, RecursionError):
        return None
    for step in key.split("."):
        value = value.get(step) if isinstance(value, dict) else None
    return value


def with_lines(text: str, offset: int, addition: str) -> str:
    """Insert whole lines, with the line ends that the text has."""
    if offset > text_start(text) and text[offset - 1] not in "\r\n":
        addition = "\n" + addition
    return text[:offset] + addition.replace("\n", line_end(text)) + text[offset:]


def write_drafts(drafts: Mapping[Path, FileDraft]) -> None:
    for folder in (path.parent for path in drafts):
        if folder.resolve() != folder:
            raise VaultLintError(f"{shown_path(folder)} is reached through a symlink, so nothing was written")
    with contextlib.ExitStack() as undo:
        for path, (data, old) in drafts.items():
            try:
                _write(path, data, old, undo)
            except OSError as error:
                raise VaultLintError(
                    f"{shown_path(path)}: cannot be written: {error.strerror}; nothing was changed"
                ) from None
        undo.pop_all()


def _write(path: Path, data: bytes, old: bytes | None, undo: contextlib.ExitStack) -> None:
    if old is not None:
        write_file(path, data, old=old)
        undo.callback(write_file, path, old, old=data)
        return
    for folder in reversed(path.parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(folder.rmdir)
    create_file(path, data)
    undo.callback(remove, path)
