"""Dates, times and durations in common formats. An ambiguous day and month is an error."""

import datetime
import re
import unicodedata
from typing import Any, NamedTuple

_LONGEST = 80
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?"
_TIME = (
    r"(?:(?:t|_|,? at |,? (?:- )?|-)(?P<hour>\d{1,2})(?:[:.h-]?(?P<minute>\d\d)|(?= ?[ap]\.?m))"
    r"(?:[:.-]?(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:(?P<utc>z|utc|gmt)|(?P<zone_name>[a-z]{2,3}t))?"
    r"(?:(?P<sign>[+-])(?P<zone_hours>\d\d?):?(?P<zone_minutes>\d\d)?)?)?"
)
_SPELLINGS = (
    r"(?P<year>\d{4})(?:[-/._ ]|\. |[年년] ?)(?P<month>\d{1,2}|[a-z]{3,9})"
    r"(?:[-/._ ]|\. |[月월] ?)(?P<day>\d{1,2})[日일.]?",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    _DAY + r"(?: of |[ /-])?(?P<month>[a-z]{3,9})\.?,?[ /-]?(?P<year>\d{4})",
    r"(?P<month>[a-z]{3,9})\.?[ /-]" + _DAY + r"(?:, ?|[ /-])(?P<year>\d{4})",
    r"(?P<first>\d{1,2})(?:[-/.]|\. )(?P<other>\d{1,2})(?:[-/.]|\. )(?P<year>\d{4})",
)
# Not 10-12 or 9:00-10:30, which may be ranges, nor 1999, which may be a year.
_SURE_TIME = r"(?!.*[^t:\d]\d\d?:\d\d ?-\d\d?:\d\d\Z)(?:.*\d(?::\d| ?[ap]\.?m).*|\d{8}t\d+z?)"
_ISO_DATE = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])"
_ISO_TIME = r"[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?"
_ISO_DURATION = "P(?=.)(?:{0}Y)?(?:{0}M)?(?:{0}W)?(?:{0}D)?(?:T(?=.)(?:{0}H)?(?:{0}M)?(?:{0}S)?)?"
_DAYS_PER_PART = (365, 30, 7, 1, 1 / 24, 1 / 1440, 1 / 86400)


class DateError(ValueError):
    """The message quotes the value and says what is wrong with it."""


class AmbiguousDateError(DateError):
    """The day and the month could be either way round."""


class ImpossibleDateError(DateError):
    """It has the form of a date, and is not in the calendar."""


class Moment(NamedTuple):
    at: datetime.datetime  # in UTC; a time without a zone is UTC, and a date alone is its midnight
    day: datetime.date  # as written, whatever the zone
    has_time: bool


def read_moment(value: Any) -> Moment:
    """A frontmatter or JSON value as a moment. Raises DateError."""
    while isinstance(value, list) and len(value) == 1:  # an unquoted [[2026-03-02]]
        value = value[0]
    written = str(value)
    try:
        if isinstance(value, str | int | float) and len(written) <= _LONGEST and (moment := _read(written)):
            return moment
    except DateError:
        raise
    except (ValueError, OverflowError):
        raise ImpossibleDateError(f'"{written}" is not in the calendar') from None
    raise DateError(f'"{written[:_LONGEST]}" is not a date; write it as YYYY-MM-DD')


def moment_or_none(value: Any) -> Moment | None:
    try:
        return None if value is None else read_moment(value)
    except DateError:
        return None


def has_iso_form(text: str) -> bool:
    """Whether it has the form YYYY-MM-DD, with or without a time. The date need not exist."""
    return bool(re.fullmatch(f"{_ISO_DATE}(?:{_ISO_TIME})?", text))


def starts_with_iso_date(value: Any) -> bool:
    """Whether it is a valid date or time that starts with YYYY-MM-DD."""
    return isinstance(value, str) and bool(re.match(_ISO_DATE, value) and moment_or_none(value))


def iso_spelling(written: str) -> str | None:
    """The same date, time and zone in ISO 8601. None if that would drop or add anything, or is a guess."""
    if not moment_or_none(written) or re.search(r"[(\[<>]", written):
        return None
    parts = _parts(_tidied(written))
    if parts is None or parts["zone_name"] or not (at := _as_written(parts, written)):
        return None
    weekday = re.search(rf"\b{_WEEKDAY}", written.lower())
    if weekday and "montuewedthufrisatsun".index(weekday[0][:3]) != 3 * at.weekday():
        return None
    if parts["hour"] is None:
        return at.date().isoformat()
    if not re.fullmatch(_SURE_TIME, _tidied(written)):
        return None
    time = f"{at:%H:%M}" + (f":{parts['second']}" if parts["second"] else "")
    time += f".{parts['fraction']}" if parts["fraction"] else ""
    zone = at.isoformat()[-6:] if parts["sign"] else "Z" if parts["utc"] else ""
    return f"{at.date().isoformat()}T{time}{zone}"


def _read(written: str) -> Moment | None:
    if len(written) == 10 and written[4] == written[7] == "-" and written.replace("-", "").isdigit():
        return _moment(datetime.datetime.fromisoformat(written), has_time=False)
    text = _tidied(written)
    if re.fullmatch(r"1\d{9}(\d{3}|\.\d+)?", text):  # Unix time, in seconds or milliseconds
        return _moment(datetime.datetime.fromtimestamp(int(text[:10]), datetime.UTC), has_time=True)
    if re.fullmatch(r"\d{4}-w\d\d-\d", text):  # a day of an ISO week
        return _moment(datetime.datetime.fromisoformat(text.upper()), has_time=False)
    parts = _parts(text)
    if parts is None or not (at := _as_written(parts, written)):
        return None
    if parts["zone_name"]:  # CST alone names three zones, so only the day is known
        return _moment(datetime.datetime(at.year, at.month, at.day), has_time=False)
    return _moment(at, has_time=parts["hour"] is not None)


def _parts(text: str) -> dict[str, Any] | None:
    for spelling in _SPELLINGS:
        if found := re.fullmatch(rf"(?:{_WEEKDAY},? )?{spelling}(?:,? \(?{_WEEKDAY}\)?)?{_TIME}", text):
            return found.groupdict()
    return None


def _tidied(written: str) -> str:
    """The date in lower case, without what surrounds it, and with the time last."""
    text = re.sub("[\u200b-\u200f\u202a-\u202e\ufeff]", "", unicodedata.normalize("NFKC", written))
    text = " ".join(text.lower().split()).strip("\"'“”‘’<>")
    if text.startswith("[[") and text.endswith("]]"):  # a link to a daily note
        text = text[2:-2].partition("|")[0].rpartition("/")[2]
    text = re.sub("[\u2010-\u2015\u2212]", "-", text)
    text = re.sub(r" ?(\([^()\d]*\)|\[[a-z_/]+\])\Z", "", text)  # a remark, or the name of the zone
    text = re.sub(r"\A(\d{8})(\d{4}|\d{6})\Z", r"\1t\2", text)  # a Zettelkasten id
    return re.sub(r"( \d\d:\d\d:\d\d(?: [a-z]{3,4})?)( \d{4})\b", r"\2\1", text)  # from `date` or git


def _moment(at: datetime.datetime, *, has_time: bool) -> Moment:
    in_utc = at.astimezone(datetime.UTC) if at.tzinfo else at.replace(tzinfo=datetime.UTC)
    return Moment(in_utc, at.date(), has_time)


def _as_written(parts: dict[str, Any], written: str) -> datetime.datetime | None:
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["other"])))
        if 0 < month < day <= 12:
            raise AmbiguousDateError(
                f'"{written}" could be {day} {_MONTHS[month - 1].title()} or '
                f"{month} {_MONTHS[day - 1].title()}; write it as YYYY-MM-DD"
            )
    elif parts["month"].isdigit():
        month, day = int(parts["month"]), int(parts["day"])
    elif named := [name for name in _MONTHS if name.startswith(parts["month"])]:
        month, day = _MONTHS.index(named[0]) + 1, int(parts["day"])
    else:
        return None
    hour, minute, second, zone_hours, zone_minutes = (
        int(parts[name] or 0) for name in ("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    offset = datetime.timedelta(hours=zone_hours, minutes=zone_minutes) * (-1 if parts["sign"] == "-" else 1)
    microsecond = int((parts["fraction"] or "").ljust(6, "0")[:6])
    second -= second == 60  # a leap second
    return datetime.datetime(
        int(parts["year"]), month, day, hour, minute, second, microsecond, datetime.timezone(offset)
    )


def read_duration(value: Any) -> float:
    """An ISO 8601 duration such as P2W or P1DT12H, in days. A year is 365, a month 30. Raises DateError."""
    pattern = _ISO_DURATION.format(r"(\d{1,9}(?:[.,]\d{1,9})?)")
    found = re.fullmatch(pattern, value.strip().upper()) if isinstance(value, str) else None
    if not found:
        raise DateError(f'"{str(value)[:_LONGEST]}" is not an ISO 8601 duration, such as P30D, P2W or PT12H')
    parts = zip(found.groups(), _DAYS_PER_PART, strict=True)
    return sum(float(number.replace(",", ".")) * days for number, days in parts if number)
