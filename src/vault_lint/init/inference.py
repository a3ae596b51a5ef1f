"""Draft JSON Schemas from the frontmatter that notes have. Every note that a draft applies to passes it."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from vault_lint.config.patterns import Globs
from vault_lint.config.settings import Selector
from vault_lint.init.habits import anchored
from vault_lint.model.counting import grouped
from vault_lint.model.paths import folder_of, is_within, name_of
from vault_lint.schema.formats import has_format
from vault_lint.vault.vault import Vault

MIN_NOTES = 3  # fewer show no pattern
_MAX_CHOICES = 6
_MIN_USES_PER_CHOICE = 3
_CHOICE = re.compile(r"[^\W\d][\w -]{0,29}")
_NAMING_KEYS = ("title", "name", "author", "id")  # never an enum, even if they have few values so far
_DATED_FOLDERS = re.compile(r"(^|/)\d{4}[\d/ _QW-]*$")
_TYPES = {
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
    type(None): "null",
}

Properties = dict[str, Any]


class NoteGroup(NamedTuple):
    name: str
    selector: Selector
    members: list[Properties]

    @property
    def schema(self) -> dict[str, Any]:
        return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_infer(self.members)}


def groups(vault: Vault, paths: list[str]) -> Iterator[NoteGroup]:
    """Yield a group for each common `type`, then one for each folder of other notes with frontmatter."""
    vault.load(paths)
    notes = {
        path: note.properties or {} for path in paths if not (note := vault.note(path)).has_unknown_properties
    }
    uncovered = {
        path: properties
        for path, properties in notes.items()
        if not any(
            entry.selector.chooses(vault.pattern_path(path), properties) for entry in vault.config.schemas
        )
    }
    types = Counter(
        kind for properties in uncovered.values() if isinstance(kind := properties.get("type"), str)
    )
    common = sorted(
        kind for kind, count in types.items() if count >= MIN_NOTES and kind.isprintable() and kind
    )
    shares_config = bool(vault.nested or vault.config.pattern_prefix)
    for kind in common:
        selector = Selector(_patterns(vault, "", "/**") if shares_config else Globs(), {"type": kind})
        yield _group(vault, kind, selector, notes)
    untyped = [
        path for path, properties in uncovered.items() if properties and properties.get("type") not in common
    ]
    for folder, count in sorted(Counter(map(_home, untyped)).items()):
        if count >= MIN_NOTES:
            yield _folder_group(vault, folder, notes)


def _home(path: str) -> str:
    """Return a note's folder. `Daily/2026/01` counts as `Daily`, or each month would get a schema."""
    folder = folder_of(path)
    return _DATED_FOLDERS.sub("", folder) or folder


def _folder_group(vault: Vault, folder: str, notes: dict[str, Properties]) -> NoteGroup:
    inside = {path: properties for path, properties in notes.items() if is_within(path, folder)}
    is_dated = any(_home(path) == folder != folder_of(path) for path in inside)
    selector = Selector(_patterns(vault, folder, "/**" if is_dated else "/*.md"), {})
    return _group(vault, name_of(folder), selector, inside)


def _patterns(vault: Vault, folder: str, ending: str) -> Globs:
    """Return patterns for the folder that leave out nested vaults, whose notes were not read."""
    nested = [
        f"!{anchored(vault.pattern_path(inner))}/**" for inner in vault.nested if is_within(inner, folder)
    ]
    return Globs([anchored(vault.pattern_path(folder).rstrip("/")) + ending, *nested])


def _group(vault: Vault, name: str, selector: Selector, notes: dict[str, Properties]) -> NoteGroup:
    members = [
        properties
        for path, properties in notes.items()
        if selector.chooses(vault.pattern_path(path), properties)
    ]
    return NoteGroup(name, selector, members)


def _infer(values: list[Any], *, may_be_choice: bool = False) -> dict[str, Any]:
    """Return the schema of what these values have in common. It allows keys that none of them has."""
    present = [value for value in values if value is not None]
    if not present:
        return {}
    types = sorted({_TYPES[type(value)] for value in values})
    schema: dict[str, Any] = {"type": types[0] if len(types) == 1 else types}
    texts = [value for value in present if isinstance(value, str)]
    if mappings := [value for value in present if isinstance(value, dict)]:
        schema |= _infer_mapping(mappings)
    if items := _infer([item for value in present if isinstance(value, list) for item in value]):
        schema["items"] = items
    if name := _format_of(texts):
        schema["format"] = name
    elif may_be_choice and len(texts) == len(present) and _is_closed_set(texts):
        return {"enum": [*sorted(set(texts)), *([None] if "null" in types else [])]}
    return schema


def _infer_mapping(mappings: list[Properties]) -> dict[str, Any]:
    by_key = grouped(item for mapping in mappings for item in mapping.items())
    required = [key for key, values in by_key.items() if len(values) == len(mappings) >= MIN_NOTES]
    properties = {
        key: _infer(values, may_be_choice=key not in _NAMING_KEYS) for key, values in by_key.items()
    }
    return {**({"required": required} if required else {}), "properties": properties}


def _format_of(texts: list[str]) -> str | None:
    is_web = all(text.startswith(("http://", "https://")) for text in texts)
    names = ("uri",) if is_web else ("date", "date-time")
    return next((name for name in names if texts and all(has_format(text, name) for text in texts)), None)


def _is_closed_set(texts: list[str]) -> bool:
    choices = set(texts)
    is_small = 2 <= len(choices) <= min(_MAX_CHOICES, len(texts) // _MIN_USES_PER_CHOICE)
    return is_small and all(map(_CHOICE.fullmatch, choices))
