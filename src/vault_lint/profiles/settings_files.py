"""The JSON and YAML files that agents' toolkits keep, and their values, which may have any shape.

A damaged file is reported, and raises nothing.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.files.snapshot import read_file
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.text import Span
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault


class SettingsFile(NamedTuple):
    path: str
    exists: bool
    values: dict[str, Any]  # empty if the file is absent or damaged
    damage: str = ""  # completes "this file ..."
    line: int = 1  # of the damage
    is_placeholder: bool = False  # left by git-crypt or LFS, so the real file may be valid

    @property
    def is_read(self) -> bool:
        return self.exists and not self.damage


class BadValue(NamedTuple):
    """A value in a settings file that is missing or cannot be used."""

    keys: tuple[str, ...]
    message: str


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def whole_number(value: Any) -> int | None:
    """The value as an int, or None. JSON does not tell 4.0 from 4."""
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def dig(value: Any, *keys: str | int) -> Any:
    """The value at these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def read_outside(file: Path) -> bytes | None:
    """The bytes of a file outside the vault, or None if there is none. Raises OSError."""
    return read_file(str(file.resolve())) if file.is_file() else None


def _load(path: str, read: Callable[[], bytes | None]) -> SettingsFile:
    is_json = path.endswith(".json")
    try:
        data = read()
        if data is None:
            return SettingsFile(path, False, {})
        values = read_settings(data, "JSON" if is_json else "YAML").value
    except SettingsError as error:
        damage = f"is not checked: {error.cause}" if error.is_placeholder else str(error)
        return SettingsFile(path, True, {}, damage, error.line or 1, error.is_placeholder)
    except (OSError, ValueError) as error:
        return SettingsFile(path, True, {}, f"cannot be read: {getattr(error, 'strerror', None) or error}")
    if isinstance(values, dict) or (values is None and not is_json):
        return SettingsFile(path, True, values or {})
    wanted = "a JSON object" if is_json else "a YAML mapping; write 'key: value' lines"
    return SettingsFile(path, True, {}, f"is not {wanted}")


@memoized
def settings_in(vault: Vault, path: str) -> SettingsFile:
    return _load(path, lambda: vault.read_setting(path))


def settings_outside(file: Path) -> SettingsFile:
    return _load(str(file), lambda: read_outside(file))


def key_span(vault: Vault, path: str, *keys: str, item: str | None = None) -> Span | None:
    """The span of the last of these nested keys, or of an item in its list.

    Parsed values have no positions, so this searches the text for one key after the other.
    """
    text = vault.text(path)
    span = None
    steps = [(key, ":") for key in keys] + ([] if item is None else [(item, r"[,\]]")])
    for name, follower in steps:
        written = re.escape(json.dumps(name, ensure_ascii=False) if path.endswith(".json") else name)
        if found := re.compile(rf"{written}(?=\s*+{follower})").search(text, span.end if span else 0):
            span = Span(*found.span())
    return span


def damage_diagnostic(vault: Vault, file: SettingsFile) -> Diagnostic:
    """The finding for a damaged file. For a placeholder its kind is "value", which makes it a warning."""
    span, kind = vault.lines(file.path).span(file.line), "value" if file.is_placeholder else ""
    return Diagnostic(file.path, span, f"this file {file.damage}", kind=kind)


def value_diagnostic(vault: Vault, path: str, bad: BadValue, kind: str = "") -> Diagnostic:
    return Diagnostic(path, key_span(vault, path, *bad.keys), bad.message, ".".join(bad.keys), kind=kind)


def must_be(keys: tuple[str, ...], wanted: str) -> BadValue:
    return BadValue(keys, f"{'.'.join(keys)} must be {wanted}")
