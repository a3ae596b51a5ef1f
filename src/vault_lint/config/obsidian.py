"""The settings of Obsidian that affect checks. A damaged file gets a notice, and is never a finding."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from vault_lint.config.patterns import GuardedRegex
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.paths import fold

if TYPE_CHECKING:
    from vault_lint.config.dated_notes import DatedNotes

_TEMPLATER = "plugins/templater-obsidian/data.json"
# The settings files that name single templates, each with a pattern for the keys that do, at any depth.
_TEMPLATE_KEYS = {
    "daily-notes.json": "template",
    "note-composer.json": "template",
    "zk-prefixer.json": "template",
    _TEMPLATER: "template|startup_templates|enabled_templates_hotkeys",
    "plugins/calendar/data.json": "weeklyNoteTemplate",
    "plugins/obsidian-book-search-plugin/data.json": "templateFile",
    "plugins/obsidian-kanban/data.json": "new-note-template",
    "plugins/obsidian-media-db-plugin/data.json": r"(?!.*FileName)\w+Template",
    "plugins/obsidian-zotero-desktop-connector/data.json": r"templatePath|\w+TemplatePath",
    "plugins/periodic-notes/data.json": "template|templatePath",
    "plugins/quickadd/data.json": "template|templatePath",
}
LOADED_FILES = (
    "app.json",
    "templates.json",
    "types.json",
    "core-plugins.json",
    "publish.json",
    *_TEMPLATE_KEYS,
)


class ObsidianSettings(NamedTuple):
    template_folders: tuple[str, ...] = ()  # folded, each with a final slash
    ignored_prefixes: tuple[str, ...] = ()  # folded
    ignored_patterns: tuple[GuardedRegex, ...] = ()
    link_format: str = "shortest"  # shortest, relative or absolute
    property_types: Mapping[str, str] = {}  # by lower-cased name
    attachment_folder: str = ""  # where new ones go; with "./", from the note's folder
    folder: str = ".obsidian"  # that of the settings files
    new_note_folder: str = ""  # "./" is that of the note with the link
    template_files: tuple[str, ...] = ()  # folded
    dated_notes: tuple["DatedNotes", ...] = ()  # daily notes, weekly notes and so on
    # The folders that Obsidian Publish excludes (False) and then those that it includes; folded.
    publish_folders: tuple[tuple[str, bool], ...] = ()

    def publishes(self, path: str) -> bool | None:
        """Whether Obsidian Publish includes or excludes the file's folder; None if it does neither."""
        return next((is_in for folder, is_in in self.publish_folders if fold(path).startswith(folder)), None)

    def is_template(self, path: str) -> bool:
        if self.template_files and fold(path) in self.template_files:
            return True
        return bool(self.template_folders) and fold(path).startswith(self.template_folders)

    def is_ignored(self, path: str) -> bool:
        if self.ignored_prefixes and fold(path).startswith(self.ignored_prefixes):
            return True
        return bool(self.ignored_patterns) and any(pattern.search(path) for pattern in self.ignored_patterns)


def load_obsidian_settings(
    folder: str, read: Callable[[str], bytes | None], notify: Callable[[str, str], None]
) -> ObsidianSettings:
    """`read` gives None for an absent file; `notify` takes a file and what is wrong with it."""
    present = set()

    def load(name: str) -> dict[str, Any]:
        file = f"{folder}/{name}"
        try:
            if (data := read(file)) is not None:
                present.add(name)
            settings = read_settings(data or b"", "JSON", empty={}).value
            if isinstance(settings, dict):
                return settings
            if name == "core-plugins.json":  # older versions of Obsidian list those that are on
                return dict.fromkeys(_texts(settings), True)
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
    plugins = {name: load(name) for name in _TEMPLATE_KEYS}
    templates = _texts([load("templates.json").get("folder"), plugins[_TEMPLATER].get("templates_folder")])
    files = {
        fold(path.strip("/")).removesuffix(".md") + ".md"
        for name, settings in plugins.items()
        for path in _texts_under(_TEMPLATE_KEYS[name], settings)
    }
    new_note_folders = {"current": "./", "folder": _text(app.get("newFileFolderPath")).strip("/")}
    has_daily = load("core-plugins.json").get("daily-notes", "daily-notes.json" in present)
    types, publish = load("types.json").get("types"), load("publish.json")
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
        template_files=tuple(sorted(files)),
        dated_notes=_dated_notes(plugins, bool(has_daily)),
        publish_folders=tuple(
            (fold(name.strip("/")) + "/", key == "included")
            for key in ("excluded", "included")
            for name in _texts(publish.get(key))
        ),
    )


def _dated_notes(plugins: Mapping[str, dict[str, Any]], has_daily: bool) -> tuple["DatedNotes", ...]:
    daily = plugins["daily-notes.json"]
    periodic, calendar = (plugins[f"plugins/{name}/data.json"] for name in ("periodic-notes", "calendar"))
    if not (has_daily or periodic or calendar):
        return ()
    from vault_lint.config.dated_notes import dated_notes

    return tuple(dated_notes(daily if has_daily else None, periodic, calendar))


def _texts_under(keys: str, settings: dict[str, Any]) -> Iterator[str]:
    """The texts, at any depth, whose key or whose list's key matches the pattern."""
    waiting = list(settings.items())
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif isinstance(value, list):
            waiting += [(key, item) for item in value]
        elif (text := _text(value)) and re.fullmatch(keys, key):
            yield text


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _texts(value: Any) -> list[str]:
    return list(filter(None, map(_text, value))) if isinstance(value, list) else []
