"""The placeholders in Hugo's permalink patterns, such as `/:year/:slug/`."""

import datetime
import re
from typing import Any

from vault_lint.model.text import regex
from vault_lint.readers.built_site import dates_in
from vault_lint.readers.hugo.settings import HugoSettings

_PLACEHOLDER = regex(r":(\w+)(?:\[([^\]]*+)\])?")
_DATE_PARTS = {
    "year": "{0.year}",
    "month": "{0.month:02}",
    "day": "{0.day:02}",
    "monthname": "{0:%B}",
    "weekday": "{0:%w}",
    "weekdayname": "{0:%A}",
    "2006": "{0.year:04}",
    "06": "{0:%y}",
    "01": "{0.month:02}",
    "1": "{0.month}",
    "02": "{0.day:02}",
    "2": "{0.day}",
    "Jan": "{0:%b}",
    "January": "{0:%B}",
}


def expand_permalink(
    site: HugoSettings, pattern: str, name: str, sections: list[str], values: dict[str, Any]
) -> str:
    """The pattern for a page with this name, in these sections, with these properties."""
    date = [datetime.date.min, *dates_in(values.get("date", values.get("publishdate")))][-1]
    title, slug = str(values.get("title", "")), str(values.get("slug", ""))
    words = {
        "section": sections[0],
        "title": title,
        "slug": slug or title,
        "yearday": str(date.timetuple().tm_yday),
        **dict.fromkeys(("filename", "contentbasename"), name),
        **dict.fromkeys(("slugorfilename", "slugorcontentbasename"), slug or name),
    }

    def value(found: re.Match[str]) -> str:
        if found[1] in ("sections", "sectionslugs"):
            return "/".join(_sliced(sections, found[2] or ":"))
        if found[1] in _DATE_PARTS:
            return _DATE_PARTS[found[1]].format(date)
        return site.urlized(words[found[1]], is_old=True) if found[1] in words else found[0]

    return _PLACEHOLDER.sub(value, pattern)


def _sliced(sections: list[str], bounds: str) -> list[str]:
    """`:sections[1:]`, `:sections[last]` and so on."""
    low, colon, high = (
        -1 if part == "last" else int(part) if re.fullmatch(r"\d{1,3}", part) else None if part != ":" else 0
        for part in bounds.partition(":")
    )
    return sections[low:high] if colon is not None else sections[low:][:1]
