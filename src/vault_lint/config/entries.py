"""The `[[schemas]]`, `[[overrides]]` and `[[sections]]` entries of `.vault-lint.toml`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from vault_lint.config.patterns import Globs
from vault_lint.model.diagnostic import Level


class Selector(NamedTuple):
    """Chooses notes by path and by property. If `files` or `where` is empty, every note passes it."""

    files: Globs
    where: Mapping[str, Any]

    def chooses(self, pattern_path: str, properties: Mapping[str, Any]) -> bool:
        if self.files and not self.files.match(pattern_path):
            return False
        return all(_has(properties.get(key), wanted) for key, wanted in self.where.items())


def _has(value: Any, wanted: Any) -> bool:
    """Whether the value is the wanted one. A list on either side means "any of"."""
    values = value if isinstance(value, list) else [value]
    choices = wanted if isinstance(wanted, list) else [wanted]
    return any(
        item == choice and isinstance(item, bool) == isinstance(choice, bool)
        for item in values
        for choice in choices
    )


class SchemaEntry(NamedTuple):
    selector: Selector
    schema: str  # relative to the config file


class Override(NamedTuple):
    files: Globs
    rules: Mapping[str, Level]


class SectionEntry(NamedTuple):
    selector: Selector
    headings: tuple[str, ...]
