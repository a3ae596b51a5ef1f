"""The names of daily, weekly and other dated notes, which Obsidian's plugins give in Moment.js formats."""

import datetime
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from vault_lint.model.paths import fold, is_within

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
_TOKEN = r"\[[^\]]*\]|\\.|[YgG]{4}|[YgG]{2}|[MDwWQ]o|M{1,4}|D{1,4}|d{1,4}|ww?|WW?|."
_YEARS = ("YYYY", "YY", "gggg", "gg", "GGGG", "GG")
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
_LONGEST_FORMAT = 100
_MOST_NAMES = 5  # in a format; each multiplies the ways in which it can match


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
        return "[12][0-9]{3}" if len(token) == 4 else "[0-9]{2}"
    if token in _NAMED:
        return _ANY_NAME
    if token in ("DDD", "DDDD", "d", "e", "E"):
        return "[0-9]{1,3}"
    if numbers := _NUMBERS.get(token[0]):
        return f"(?:{numbers[1]}){_ANY_ORDINAL}" if token[1:] == "o" else numbers[len(token) == 1]
    return re.escape(fold(token[1:-1] if token[0] == "[" and token[1:] else token[-1]))


@cache
def _pattern(date_format: str) -> tuple[re.Pattern[str], list[str]]:
    """A pattern for the end of a path, from its last part with a year. Each token has a group."""
    tokens = re.findall(_TOKEN, date_format)
    year = max((at for at, token in enumerate(tokens) if token in _YEARS), default=0)
    tokens = tokens[max((at + 1 for at in range(year) if tokens[at] == "/"), default=0) :]
    return re.compile("(?:^|/)" + "".join(f"({_expression(token)})" for token in tokens) + r"\Z"), tokens


def _is_usable(date_format: str) -> bool:
    names = sum(token in _NAMED for token in re.findall(_TOKEN, date_format))
    return 0 < len(date_format) <= _LONGEST_FORMAT and names <= _MOST_NAMES


def dated_notes(
    daily: Mapping[str, Any] | None, periodic: Mapping[str, Any], calendar: Mapping[str, Any]
) -> Iterator[DatedNotes]:
    """What the settings of three plugins name. `daily` is None if the core plugin is not in use."""
    found = [] if daily is None else [(daily.get("folder"), daily.get("format") or "YYYY-MM-DD")]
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
        if isinstance(date_format, str) and _is_usable(date_format.strip()):
            place = fold(folder.strip().strip("/")) if isinstance(folder, str) else ""
            yield DatedNotes(place, date_format.strip().removesuffix(".md"))
