"""The settings of Obsidian that affect checks. A damaged file gets a notice, and is never a finding."""

import datetime
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from vault_lint.config.patterns import GuardedRegex
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.paths import fold, is_within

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

# Obsidian names months and weekdays in its owner's language, which the vault's settings do not give.
# So any word will do, as in "märz", "janv.", "3月", "segunda-feira", "thứ hai" and "thg 03".
_LETTERS = r"[a-z\x80-\U0010ffff]++"
_ANY_NAME = (
    rf"(?:(?=[a-z]*+[^\0-\x7f]){_LETTERS} )?[0-9]{{0,2}}{_LETTERS}(?:[-']{_LETTERS}| ?[0-9]{{1,2}})?\.?"
)
_ANY_ORDINAL = rf"(?:[.-]?{_LETTERS}|\.)?"  # as in "1er", "1." and "1-го"
_ENGLISH_ORDINALS = ("st", "nd", "rd", "th")
_ENGLISH_NAMES = """january february march april may june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday"""
_NAMED = ("MMM", "MMMM", "dd", "ddd", "dddd")
_TOKEN = r"\[[^\]]*\]|\\.|[YygG]{4}|[YgG]{2}|[MDwWQ]o|M{1,4}|D{1,4}|d{1,4}|ww?|WW?|HH|hh|mm|ss|."
_YEARS = ("YYYY", "yyyy", "Y", "YY", "gggg", "gg", "GGGG", "GG")
_NUMBERS = {  # with a leading zero, and without
    "M": ("0[1-9]|1[0-2]", "[1-9]|1[0-2]"),
    "D": ("0[1-9]|[12][0-9]|3[01]", "[1-9]|[12][0-9]|3[01]"),
    **dict.fromkeys("wW", ("0[1-9]|[1-4][0-9]|5[0-3]", "[1-9]|[1-4][0-9]|5[0-3]")),
    "Q": ("[1-4]", "[1-4]"),
}
# The two keys under which Periodic Notes has kept each period, and its default format.
_PERIODS = {
    ("daily", "day"): "YYYY-MM-DD",
    ("weekly", "week"): "gggg-[W]ww",
    ("monthly", "month"): "YYYY-MM",
    ("quarterly", "quarter"): "YYYY-[Q]Q",
    ("yearly", "year"): "YYYY",
}
_LONG_DATES = {"LL": "MMMM D, YYYY", "ll": "MMM D, YYYY"}  # in English
_LONGEST_FORMAT = 100
_MOST_NAMES = 5  # in a format; each multiplies the ways in which it can match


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
        dated_notes=tuple(_dated_notes(plugins, bool(has_daily))),
        publish_folders=tuple(
            (fold(name.strip("/")) + "/", key == "included")
            for key in ("excluded", "included")
            for name in _texts(publish.get(key))
        ),
    )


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


# The names of daily, weekly and other dated notes, which Obsidian's plugins give in Moment.js formats.


class DatedNotes(NamedTuple):
    folder: str  # folded
    format: str  # it may have folders of its own, as "YYYY/MM/YYYY-MM-DD" does

    def has(self, path: str, *, in_any_folder: bool = False) -> bool:
        """Whether the path, with or without ".md", is that of a real date's note."""
        path = fold(path).removesuffix(".md")
        pattern, tokens = _pattern(self.format)
        if not (found := pattern.search(path)):
            return False
        if not (in_any_folder or is_within(path, self.folder)):
            return False
        parts = dict(zip(tokens, found.groups(), strict=True))
        month, day = (parts.get(letter * 2) or parts.get(letter) or "1" for letter in "MD")
        first = datetime.date(int(parts.get("YYYY", "2000")), int(month), 1)
        return (first + datetime.timedelta(int(day) - 1)).month == first.month and _is_one_language(parts)


def _is_one_language(parts: Mapping[str, str]) -> bool:
    """Whether the names are English if an ordinal is. "Budget 1st, 2026" is a date in no language."""
    is_english = any(token[1:] == "o" and text.endswith(_ENGLISH_ORDINALS) for token, text in parts.items())
    names = (text for token, text in parts.items() if token in _NAMED)
    return not is_english or all(re.search(rf"\b{re.escape(name)}", _ENGLISH_NAMES) for name in names)


def _expression(token: str) -> str:
    if token in _YEARS:
        return "[0-9]{2}" if len(token) == 2 else "[12][0-9]{3}"
    if token in _NAMED:
        return _ANY_NAME
    if token in ("DDD", "DDDD", "d", "e", "E", "HH", "hh", "mm", "ss"):
        return "[0-9]{1,3}"
    if numbers := _NUMBERS.get(token[0]):
        return f"(?:{numbers[1]}){_ANY_ORDINAL}" if token[1:] == "o" else numbers[len(token) == 1]
    return re.escape(fold(token[1:-1] if token[0] == "[" and token[1:] else token[-1]))


@cache
def _pattern(date_format: str) -> tuple[re.Pattern[str], list[str]]:
    """A pattern for the end of a path, from its last part that tells a date. Each token has a group."""
    tokens = re.findall(_TOKEN, date_format)
    year = max((at for at, token in enumerate(tokens) if token in _YEARS), default=0)
    if {"M", "D"} <= {token[0] for token in re.findall(_TOKEN, date_format.rpartition("/")[2])}:
        year = len(tokens)
    tokens = tokens[max((at + 1 for at in range(year) if tokens[at] == "/"), default=0) :]
    return re.compile("(?:^|/)" + "".join(f"({_expression(token)})" for token in tokens) + r"\Z"), tokens


def _is_usable(date_format: str) -> bool:
    names = sum(token in _NAMED for token in re.findall(_TOKEN, date_format))
    return 0 < len(date_format) <= _LONGEST_FORMAT and names <= _MOST_NAMES


def _dated_notes(plugins: Mapping[str, dict[str, Any]], has_daily: bool) -> Iterator[DatedNotes]:
    """What the settings of Daily notes, Periodic Notes and Calendar name."""
    daily = plugins["daily-notes.json"]
    periodic, calendar = (plugins[f"plugins/{name}/data.json"] for name in ("periodic-notes", "calendar"))
    found = [(daily.get("folder"), daily.get("format") or "YYYY-MM-DD")] if has_daily else []
    sets = periodic.get("calendarSets")
    for periods in (periodic, *(sets if isinstance(sets, list) else ())):
        for keys, default in _PERIODS.items() if isinstance(periods, dict) else ():
            found += [
                (period.get("folder"), period.get("format") or default)
                for period in map(periods.get, keys)
                if isinstance(period, dict) and period.get("enabled")
            ]
    if calendar.get("showWeeklyNote") or calendar.get("weeklyNoteFormat"):
        found.append((calendar.get("weeklyNoteFolder"), calendar.get("weeklyNoteFormat") or "gggg-[W]ww"))
    for folder, date_format in found:
        if _is_usable(_text(date_format)):
            written = _text(date_format).removesuffix(".md")
            yield DatedNotes(fold(_text(folder).strip("/")), _LONG_DATES.get(written, written))
