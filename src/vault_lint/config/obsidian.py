"""The settings of Obsidian that affect checks. A damaged file gets a notice, and is never a finding."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from vault_lint.config.patterns import GuardedRegex
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.paths import fold

_TEMPLATER = "plugins/templater-obsidian/data.json"
LOADED_FILES = ("app.json", "templates.json", "types.json", _TEMPLATER)


class ObsidianSettings(NamedTuple):
    template_folders: tuple[str, ...] = ()  # folded, each with a final slash
    ignored_prefixes: tuple[str, ...] = ()  # folded
    ignored_patterns: tuple[GuardedRegex, ...] = ()
    link_format: str = "shortest"  # shortest, relative or absolute
    property_types: Mapping[str, str] = {}  # by lower-cased name
    attachment_folder: str = ""  # where new ones go; with "./", from the note's folder
    folder: str = ".obsidian"  # that of the settings files
    new_note_folder: str = ""  # "./" is that of the note with the link

    def is_template(self, path: str) -> bool:
        return bool(self.template_folders) and fold(path).startswith(self.template_folders)

    def is_ignored(self, path: str) -> bool:
        if self.ignored_prefixes and fold(path).startswith(self.ignored_prefixes):
            return True
        return bool(self.ignored_patterns) and any(pattern.search(path) for pattern in self.ignored_patterns)


def load_obsidian_settings(
    folder: str, read: Callable[[str], bytes | None], notify: Callable[[str, str], None]
) -> ObsidianSettings:
    """`read` gives None for an absent file; `notify` takes a file and what is wrong with it."""

    def load(name: str) -> dict[str, Any]:
        file = f"{folder}/{name}"
        try:
            settings = read_settings(read(file) or b"", "JSON", empty={}).value
            if isinstance(settings, dict):
                return settings
            notify(file, "is not a JSON object; Obsidian's defaults apply")
        except (OSError, SettingsError) as error:
            cause = error.line_and_cause if isinstance(error, SettingsError) else error
            notify(file, f"cannot be read ({cause}); Obsidian's defaults apply")
        return {}

    app = load("app.json")
    prefixes, patterns = [], []
    for text in _texts(app.get("userIgnoreFilters")):
        if len(text) > 2 and text[0] == text[-1] == "/":
            try:
                patterns.append(
                    GuardedRegex(text[1:-1], f"{folder}/app.json: the filter {text}", ignore_case=True)
                )
            except ValueError as error:
                notify(f"{folder}/app.json", f"has an invalid filter {text}, which is ignored: {error}")
        else:
            prefixes.append(fold(text))
    templates = _texts([load("templates.json").get("folder"), load(_TEMPLATER).get("templates_folder")])
    new_note_folders = {"current": "./", "folder": _text(app.get("newFileFolderPath")).strip("/")}
    types = load("types.json").get("types")
    return ObsidianSettings(
        template_folders=tuple(fold(name.strip("/")) + "/" for name in templates if name.strip("/")),
        ignored_prefixes=tuple(prefixes),
        ignored_patterns=tuple(patterns),
        link_format=str(app.get("newLinkFormat", "shortest")),
        property_types={name.lower(): str(kind) for name, kind in types.items()}
        if isinstance(types, dict)
        else {},
        attachment_folder=_text(app.get("attachmentFolderPath")),
        folder=folder,
        new_note_folder=new_note_folders.get(str(app.get("newFileLocation")), ""),
    )


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _texts(value: Any) -> list[str]:
    return list(filter(None, map(_text, value))) if isinstance(value, list) else []
