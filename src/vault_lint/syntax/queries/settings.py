"""The paths and names in the settings of Obsidian and its plugins. No key has two meanings among them."""

import json
import re
from typing import Any

from vault_lint.model.note import Link, Role, Symbol
from vault_lint.model.paths import nfc
from vault_lint.model.text import bom_as_space, regex
from vault_lint.syntax.canvas import string_spans
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.queries import TAG_PATTERNS
from vault_lint.syntax.quoted import offsets_in_source

_STRING_AND_COLON = regex(r'"((?>[^"\\]++|\\.)*+)"(\s*+:\s*+)?')
_TEMPLATE_KEY = regex(r"(?i)(?!.*(?:name|path)template).*template(?:path|file)?|captureTo")
_FOLDER_KEY = regex(r"(?i).*folder(?:path)?s?|coverImagePath")
_DEPTHS = range(1, 64)
# By the keys that lead to a string, without the indices of lists.
_ROLES: dict[tuple[str, ...], Role] = {
    ("attachmentFolderPath",): "folder",
    ("newFileFolderPath",): "folder",
    ("userIgnoreFilters",): "source",
    ("openBehavior",): "file",
    ("folder",): "folder",
    ("template",): "file",
    ("templates_folder",): "folder",
    ("user_scripts_folder",): "folder",
    ("folder_templates", "folder"): "folder",
    ("folder_templates", "template"): "file",
    ("file_templates", "template"): "file",
    ("startup_templates",): "file",
    ("enabled_templates_hotkeys",): "file",
    ("enabled_templates_hotkeys", "template"): "file",
    ("ignore_folders_on_creation", "folder"): "folder",
}


def _role(keys: tuple[str, ...]) -> Role:
    is_bookmark = keys[-1:] == ("path",) and set(keys[:-1]) == {"items"}
    return "source" if is_bookmark else _ROLES.get(keys, "")


def _likely_role(keys: tuple[str, ...]) -> Role:
    """Other plugins nest their settings and change their layout, so only the last key tells."""
    if keys[0] == "types":  # the names of properties
        return ""
    return (
        "file" if _TEMPLATE_KEY.fullmatch(keys[-1]) else "folder" if _FOLDER_KEY.fullmatch(keys[-1]) else ""
    )


def _is_in_use(settings: dict[str, Any], key: str | int) -> bool:
    """Whether the setting must name something. Obsidian keeps the values of settings that are off."""
    if key == "newFileFolderPath":
        return settings.get("newFileLocation") == "folder"
    if key in ("folder_templates", "file_templates"):
        return settings.get(f"enable_{key}") is not False
    return key != "userIgnoreFilters"


def _read_search(source: str, start: int, end: int, facts: Facts) -> None:
    """The tags in a bookmarked search, or in the graph's filter and groups."""
    query = json.loads(source[start:end])
    offset = offsets_in_source(query, source, start, end, "json")
    for tag in re.finditer(TAG_PATTERNS["query"], query):
        facts.symbols.append(Symbol("tag", tag[1], offset(tag.start(1)), offset(tag.end(1)), "text", "json"))


def _read_types(source: str, facts: Facts) -> None:
    """The properties that have a type."""
    keys = {key.end(): key for key in _STRING_AND_COLON.finditer(source) if key[2]}  # by their values' starts
    for steps, (start, _) in string_spans(source, range(2, 3)).items():
        if steps[0] == "types" and (key := keys.get(start)):
            facts.symbols.append(Symbol("property", str(steps[1]), key.start(1), key.end(1), "text", "json"))


def bookmarked_places(text: str) -> dict[int, Link]:
    """Each bookmark's heading or block as a link, by the start of the bookmark's path. `text` is JSON."""
    spans, how = string_spans(text, _DEPTHS), form("wiki", "settings", quoting="json")
    return {
        path.start: Link(json.loads(text[start:end]), start, end, start + 1, end - 1, how)
        for steps, (start, end) in spans.items()
        if steps[-1] == "subpath" and (path := spans.get((*steps[:-1], "path")))
    }


def read_settings_paths(text: str, facts: Facts) -> None:
    source = bom_as_space(text)
    try:
        settings = json.loads(source)
    except (ValueError, RecursionError):
        return
    if not isinstance(settings, dict):
        return
    if isinstance(settings.get("types"), dict):
        _read_types(source, facts)
    for steps, (start, end) in string_spans(source, _DEPTHS).items():
        if steps[-1] in ("query", "search") and steps[0] in ("items", "colorGroups", "search"):
            _read_search(source, start, end, facts)
        keys = tuple(step for step in steps if isinstance(step, str))
        if not (role := _role(keys) or _likely_role(keys)):
            continue
        value, first = json.loads(source[start:end]), start + 1
        if steps[0] == "openBehavior":  # "daily", "new", or "file:" and a path
            if not source.startswith("file:", first):
                continue
            value, first = value.removeprefix("file:"), first + len("file:")
        # "/" is the root, and "./" the folder of whichever note is open.
        if value.strip("/ ") and value.partition("/")[0] != ".":
            how = form("text", "settings", quoting="json", role=role)
            how = how if _role(keys) and _is_in_use(settings, steps[0]) else how._replace(doubtful=True)
            facts.references.append(Link(nfc(value), start, end, first, end - 1, how))
