"""Parse a settings file in JSON, TOML or YAML: a config, the baseline or a schema."""

import json
import re
from typing import Any, Literal, NamedTuple

from vault_lint.model.hints import explain_json_error, explain_toml_error, explain_yaml_error

Language = Literal["JSON", "TOML", "YAML"]


class SettingsError(ValueError):
    """The message follows a file name, as in "is not valid JSON: …". `cause` is the part after ":"."""

    def __init__(
        self, cause: str, line: int = 0, language: str = "", *, is_placeholder: bool = False
    ) -> None:
        super().__init__(f"is not valid {language}: {cause}" if language else f"cannot be read: {cause}")
        self.cause = cause
        self.line = line  # 0 if the problem is with the whole file
        self.is_placeholder = is_placeholder  # of git-crypt or LFS, so the real file may be valid

    def place(self, file: str) -> str:
        return f"{file}:{self.line}" if self.line else file

    @property
    def line_and_cause(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


class SettingsFile(NamedTuple):
    value: Any
    text: str  # with LF line ends


def decode_any(data: bytes, errors: str = "replace") -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, without its BOM. Not for text that is written back."""
    return data.decode(json.detect_encoding(data), errors)


def read_settings(
    data: bytes, language: Language, *, empty: Any = None, allow_nan: bool = True
) -> SettingsFile:
    """Raises SettingsError. A blank YAML file has the value `empty`, as does blank JSON unless it is None."""
    if cause := _placeholder_cause(data):
        raise SettingsError(cause, is_placeholder=True)
    try:
        text = re.sub(r"\r\n?", "\n", decode_any(data, "strict"))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"line {line} is not valid UTF-8; save the file as UTF-8") from None
    try:
        if language == "TOML":
            return SettingsFile(_toml(text), text)
        return SettingsFile(_yaml(text, empty) if language == "YAML" else _json(text, empty, allow_nan), text)
    except SettingsError:
        raise
    except RecursionError:
        raise SettingsError("it nests too deeply") from None
    except ValueError as error:  # such as a number of 5,000 digits
        raise SettingsError(str(error)) from None


def _placeholder_cause(data: bytes) -> str:
    """Why the file holds a placeholder instead of its contents, or ""."""
    if data.startswith(b"\0GITCRYPT"):
        return "git-crypt has encrypted it; run `git-crypt unlock`"
    if data.startswith(b"version https://git-lfs"):
        return "it is a Git LFS pointer; run `git lfs pull`"
    return ""


def _refuse_constant(name: str) -> None:
    raise SettingsError(f"{name} is not a JSON number")


def _json(text: str, empty: Any, allow_nan: bool) -> Any:
    if empty is not None and not text.strip():
        return empty
    try:
        return json.loads(text, parse_constant=None if allow_nan else _refuse_constant)
    except json.JSONDecodeError as error:
        line, cause = explain_json_error(error)
        raise SettingsError(cause, line, "JSON") from None


def _toml(text: str) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        line, cause = explain_toml_error(text, error)
        raise SettingsError(cause, line, "TOML") from None


def _yaml(text: str, empty: Any) -> Any:
    from vault_lint.syntax.yaml import parse_yaml
    from vault_lint.syntax.yaml.tree import YamlError

    try:
        root = parse_yaml(text)
    except YamlError as error:
        line = text.count("\n", 0, error.span.start) + 1
        raise SettingsError(explain_yaml_error(text, line, error.message), line, "YAML") from None
    return root.value if root else empty
