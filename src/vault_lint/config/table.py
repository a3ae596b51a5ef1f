"""Typed access to a TOML table, with errors that give the line."""

import re
from collections.abc import Collection, Iterable
from typing import Any, NoReturn, TypeVar

from vault_lint.common.hints import did_you_mean
from vault_lint.config.patterns import Globs
from vault_lint.model.errors import VaultLintError

Choice = TypeVar("Choice", bound=str)


def _with_slashes(pattern: str) -> str:
    """`Archive\\**` is a Windows path. In a pattern that has a `/`, a backslash is gitignore's escape."""
    return pattern if "/" in pattern else re.sub(r"\\(?=[\w.*]|\Z)", "/", pattern)


class ConfigTable:
    def __init__(
        self, values: dict[str, Any], text: str, file: str, steps: tuple[str | int, ...] = ()
    ) -> None:
        self.values = values
        self._text = text
        self._file = file
        self._steps = steps

    def fail(self, key: str, message: str) -> NoReturn:
        """Raise an error at the key's line, or at the table's line if it has no such key."""
        from vault_lint.config.toml_lines import line_of

        line = line_of(self._text, (*self._steps, key) if key in self.values else self._steps)
        raise VaultLintError(f"{self._file}:{line}: {message}")

    def allow(self, keys: Collection[str]) -> None:
        """Raise an error if the table has any other key."""
        for key in self.values:
            if key not in keys:
                hint = did_you_mean(key, keys) or f"; known: {', '.join(keys)}"
                self.fail(key, f'unknown key "{key}"{hint}')

    def require(self, key: str) -> None:
        if key not in self.values:
            self.fail("", f'this [[{self._steps[0]}]] entry needs "{key}"')

    def text(self, key: str) -> str | None:
        value = self.values.get(key)
        if value is not None and not isinstance(value, str):
            self.fail(key, f'"{key}" must be a string')
        return value

    def days(self, key: str) -> int | None:
        value = self.values.get(key)
        if value is not None and (type(value) is not int or value < 0):
            self.fail(key, f'"{key}" must be a whole number of days, such as 90')
        return value

    def switch(self, key: str) -> bool | None:
        value = self.values.get(key)
        if value is not None and not isinstance(value, bool):
            self.fail(key, f'"{key}" must be true or false')
        return value

    def choice(self, key: str, choices: Iterable[Choice]) -> Choice | None:
        if key not in self.values:
            return None
        chosen = next((choice for choice in choices if self.values[key] == choice), None)
        if chosen is None:
            self.fail(key, f'"{key}" is {self.values[key]!r}; allowed: {", ".join(choices)}')
        return chosen

    def texts(self, key: str, default: tuple[str, ...] = ()) -> tuple[str, ...]:
        """The value as a tuple. It may be written as a list of strings or as one string."""
        value = self.values.get(key, list(default))
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self.fail(key, f'"{key}" must be a string or a list of strings')
        return tuple(items)

    def globs(self, key: str, kind: type[Globs] = Globs, *, ignore_case: bool = False) -> Globs:
        try:
            return kind(map(_with_slashes, self.texts(key)), self._file, ignore_case=ignore_case)
        except ValueError as error:
            self.fail(key, f'"{key}" has an invalid pattern: {error}')

    def table(self, key: str) -> "ConfigTable":
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.fail(key, f'"{key}" must be a table')
        return ConfigTable(value, self._text, self._file, (*self._steps, key))

    def tables(self, key: str) -> list["ConfigTable"]:
        value = self.values.get(key, [])
        if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
            self.fail(key, f'"{key}" must be a list of tables: write [[{key}]]')
        return [
            ConfigTable(item, self._text, self._file, (*self._steps, key, at))
            for at, item in enumerate(value)
        ]
