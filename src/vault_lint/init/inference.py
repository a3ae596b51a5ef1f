"""Draft schemas and conventions from what notes are like. Each note that a draft applies to passes it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from vault_lint.config.patterns import Globs
from vault_lint.config.settings import Selector
from vault_lint.init.drafts import quoted, quoted_list
from vault_lint.init.habits import anchored
from vault_lint.links.graph import is_index_note, links_to
from vault_lint.links.properties import values_at
from vault_lint.model.counting import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import fold, folder_of, is_within, join, name_of, without_md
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
_MIN_EXAMPLES = 5  # of a convention
_MAX_INDEXES = 5
_INDEX_NAMES = ("index.md", "_index.md", "readme.md", "home.md")
_UNIQUE_KEYS = ("id", "uid", "slug", "permalink", "title")
_SLUG = "^[a-z0-9]+(-[a-z0-9]+)*$"

Properties = dict[str, Any]


class NoteGroup(NamedTuple):
    name: str
    selector: Selector
    members: list[Properties]
    folders: tuple[str, ...] = ()  # patterns for the folders in which every note has the group's type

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
    homes = grouped(_folders_of_one_type(vault, notes))
    for kind in common:
        selector = Selector(_patterns(vault, "", "/**") if shares_config else Globs(), {"type": kind})
        yield _group(vault, kind, selector, notes)._replace(folders=tuple(homes.get(kind, ())))
    untyped = [
        path for path, properties in uncovered.items() if properties and properties.get("type") not in common
    ]
    for folder, count in sorted(Counter(map(_home, untyped)).items()):
        if count >= MIN_NOTES:
            yield _folder_group(vault, folder, notes)


def _folders_of_one_type(vault: Vault, notes: dict[str, Properties]) -> Iterator[tuple[str, str]]:
    """Yield each type with the patterns for the folders that hold no other note, apart from their indexes.

    The root is left out, since it is the place for a README.
    """
    for folder, paths in sorted(grouped((_home(path), path) for path in notes).items()):
        pages = [path for path in paths if not is_index_note(path)]
        kind = notes[pages[0]].get("type") if folder and len(pages) >= MIN_NOTES else None
        if isinstance(kind, str) and all(notes[path].get("type") == kind for path in pages):
            place = anchored(vault.pattern_path(folder))
            is_dated = any(folder_of(path) != folder for path in paths)
            patterns = [f"{place}/*.md", *([f"{place}/[0-9][0-9][0-9][0-9]*/**"] if is_dated else ())]
            others = (path for path in paths if notes[path].get("type") != kind)
            patterns += ["!" + anchored(vault.pattern_path(path)) for path in others]
            globs = Globs(patterns)
            taken = (path for path in vault.paths_in(folder) if path in notes)
            if all(
                notes[path].get("type") == kind for path in taken if globs.match(vault.pattern_path(path))
            ):
                yield from ((kind, pattern) for pattern in patterns)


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


# The conventions that a vault keeps already.


def kept_conventions(vault: Vault, paths: list[str]) -> Iterator[list[str]]:
    """Yield the lines of each `[[conventions]]` entry that these notes would all pass."""
    vault.load(paths)
    yield from islice(_kept_indexes(vault, paths), _MAX_INDEXES)
    notes = {path: vault.note(path) for path in paths}
    if len(notes) < _MIN_EXAMPLES:
        return
    kept = []
    types = {path: kind for path, note in notes.items() if isinstance(kind := note.get("type"), str)}
    if len(types) >= _MIN_EXAMPLES and len(set(types.values())) > 1:
        for plural in ("", "s"):
            if all(name_of(folder_of(path)) == kind + plural for path, kind in types.items()):
                chosen = f"where = {{ type = {quoted_list(sorted(set(types.values())))} }}"
                yield [chosen, f'path = "**/{{type}}{plural}/*.md"']
    if all(re.search(_SLUG, without_md(name_of(path))) for path in notes):
        kept.append(f"name = {quoted(_SLUG)}")
    if keys := [key for key in _UNIQUE_KEYS if _is_unique(key, notes.values())]:
        kept.append(f"unique = {quoted_list(keys)}")
    links = (link for note in notes.values() for link in note.links if link.form.place != "frontmatter")
    styles: Counter[str] = Counter(
        "markdown" if link.form.style == "reference" else link.form.style for link in links
    )
    for style, other in (("wiki", "markdown"), ("markdown", "wiki")):
        if styles[style] >= _MIN_EXAMPLES and not styles[other]:
            kept.append(f"link-style = {quoted(style)}")
    if kept:
        yield kept


def _is_unique(key: str, notes: Iterable[Note]) -> bool:
    values = [text for note in notes for _, text in values_at(note.properties, key)]
    return _MIN_EXAMPLES <= len(values) == len(set(values))


def _kept_indexes(vault: Vault, paths: list[str]) -> Iterator[list[str]]:
    """Yield an entry for each index that lists all the notes below it, or all in some of its folders."""
    own = set(paths)
    for index in sorted((path for path in paths if fold(name_of(path)) in _INDEX_NAMES), key=len):
        top = folder_of(index)
        below = [path for path in vault.paths_in(top) if path in own and path != index]
        # By the folder just below the index; "" for the notes beside it.
        parts = grouped((folder_of(path[len(top) :].lstrip("/")).partition("/")[0], path) for path in below)
        listed = [name for name, some in parts.items() if all(links_to(vault, index, path) for path in some)]
        if sum(len(parts[name]) for name in listed) < MIN_NOTES:
            continue
        place = vault.pattern_path(top).rstrip("/")
        if len(listed) == len(parts):
            files = [f"{anchored(place).rstrip('/')}/**"]
        else:
            files = [
                anchored(join(place, name)).rstrip("/") + ("/**" if name else "/*.md") for name in listed
            ]
        own.difference_update(path for name in listed for path in parts[name])
        yield [f"files = {quoted_list(files)}", f"listed-in = {quoted(vault.pattern_path(index))}"]
