"""The files that `init` will write. They are written all or none, and existing text is kept."""

import contextlib
import json
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.files.snapshot import read_file
from vault_lint.model.errors import VaultLintError
from vault_lint.model.text import line_end, text_start, without_bom
from vault_lint.workspace.workspace import shown_path
from vault_lint.write.disk import create_file, remove, write_file


class FileDraft(NamedTuple):
    path: Path
    data: bytes
    old: bytes | None = None  # what the file holds now, which `data` includes


@dataclass
class Setup:
    found: list[str] = field(default_factory=list)  # sentences about the vault
    drafts: list[FileDraft] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what is not written, and why; may span lines
    steps: list[str] = field(default_factory=list)  # further things for the user to do
    hook_manager: str = "pre-commit"  # or prek

    def create(self, path: Path, text: str) -> None:
        self.drafts.append(FileDraft(path, text.encode("utf-8", "backslashreplace")))

    def text_of(self, path: Path) -> str | None:
        """Return the file's drafted text, or else what `existing_text` gives."""
        drafted = (draft.data.decode() for draft in self.drafts if draft.path == path)
        return next(drafted, None) or existing_text(path)

    def extend(self, path: Path, text: str) -> None:
        """Replace the file's text with `text`, which must contain all that `text_of` gave."""
        for place, draft in enumerate(self.drafts):
            if draft.path == path:
                self.drafts[place] = draft._replace(data=text.encode())
                return
        self.drafts.append(FileDraft(path, text.encode(), read_file(str(path))))

    def keep(self, path: Path, why: str = "") -> None:
        self.left.append(f"Kept {shown_path(path)}{why and ', which ' + why}.")

    def leave_to_user(self, path: Path, addition: str) -> None:
        lines = "".join(f"\n    {line}".rstrip(" ") for line in addition.strip("\n").split("\n"))
        self.left.append(f"Could not safely add to {shown_path(path)}. Add this yourself:{lines}")


def quoted(text: str) -> str:
    """Return a string that TOML and YAML both read back as `text`."""
    literal = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda found: f"\\u{ord(found[0]):04x}", literal)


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


def write_drafts(drafts: list[FileDraft]) -> None:
    for draft in drafts:
        if draft.path.parent.resolve() != draft.path.parent:
            folder = shown_path(draft.path.parent)
            raise VaultLintError(f"{folder} is reached through a symlink, so nothing was written")
    with contextlib.ExitStack() as undo:
        for draft in drafts:
            try:
                _write(draft, undo)
            except OSError as error:
                raise VaultLintError(
                    f"{shown_path(draft.path)}: cannot be written: {error.strerror}; nothing was changed"
                ) from None
        undo.pop_all()


def _write(draft: FileDraft, undo: contextlib.ExitStack) -> None:
    if draft.old is not None:
        write_file(draft.path, draft.data, old=draft.old)
        undo.callback(write_file, draft.path, draft.old, old=draft.data)
        return
    for folder in reversed(draft.path.parents):
        if not folder.is_dir():
            folder.mkdir()
            undo.callback(folder.rmdir)
    create_file(draft.path, draft.data)
    undo.callback(remove, draft.path)
