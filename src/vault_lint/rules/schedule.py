"""When each note is due for review, according to the profile and the config."""

import datetime
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from vault_lint.git.history import last_changed
from vault_lint.model.dates import (
    AmbiguousDateError,
    DateError,
    Moment,
    moment_or_none,
    read_duration,
    read_moment,
)
from vault_lint.model.note import Note
from vault_lint.model.paths import nfc
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.dialect import ReviewPolicy
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import NO_NOTE, Vault

LAST_COMMIT = "last commit"
FALLBACK_DAYS = 180
_DEFAULT_KEYS = {"type", *ReviewPolicy().clock, *ReviewPolicy().ttl_keys}
_DAYS_PER_UNIT = {"d": 1, "w": 7, "m": 30, "y": 365}


class Clock(NamedTuple):
    """How long ago a note was last reviewed, and how many days it stays fresh."""

    path: str
    type: str  # "untyped" without one
    since: datetime.date
    source: str  # the key that gave the date, or LAST_COMMIT
    age: int  # in days, as is the budget
    budget: int
    budget_source: Literal["expiry", "ttl", "type", "default", "fallback"]

    @property
    def overdue(self) -> int:
        """The note is due when this is above 0."""
        return self.age - self.budget

    @property
    def band(self) -> int:
        """0 if fresh, 1 past three quarters of the budget, 2 past the budget, and 3 past twice the budget."""
        if self.age > self.budget:
            return 3 if self.age > 2 * self.budget else 2
        return int(4 * self.age > 3 * self.budget)


class BadDate(NamedTuple):
    path: str
    key: str
    problem: str
    is_ambiguous: bool = False


class Schedule(NamedTuple):
    """The notes that a policy covers, grouped by whether they have a date."""

    policy: ReviewPolicy
    clocks: list[Clock]  # most overdue first, then by path
    undated: list[str]
    bad_dates: list[BadDate]
    unreadable: list[str]  # these are in none of the other lists

    @property
    def due(self) -> list[Clock]:
        return [clock for clock in self.clocks if clock.overdue > 0]


def steps_to(note: Note, key: str) -> tuple[str, ...]:
    """The route to a key. Dots separate nested keys, and a property's name matches in any case."""
    properties = note.properties or {}
    if key in properties:
        return (key,)
    return next(
        ((name,) for name in properties if key in (nfc(name), nfc(name).lower())), tuple(key.split("."))
    )


def _value(note: Note, key: str) -> Any:
    value: Any = note.properties
    for step in steps_to(note, key):
        if isinstance(value, list):
            value = _latest([item.get(step) for item in value if isinstance(item, dict)])
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _latest(values: list[Any]) -> Any:
    """The latest of the dates in a list of events."""
    dated = [(moment.at, place) for place, value in enumerate(values) if (moment := moment_or_none(value))]
    return values[max(dated)[1]] if dated else next(filter(None, values), None)


def _is_unset(value: Any) -> bool:
    """Whether it is empty or a template's placeholder. YAML reads an unquoted `{{date}}` as a mapping."""
    return not value or isinstance(value, dict) or is_placeholder(str(value))


def _moment_at(path: str, note: Note, key: str, bad_dates: list[BadDate]) -> Moment | None:
    """The date at a key, if it has one. A value that cannot be read is added to `bad_dates`."""
    try:
        return None if _is_unset(value := _value(note, key)) else read_moment(value)
    except DateError as error:
        bad_dates.append(BadDate(path, key, str(error), isinstance(error, AmbiguousDateError)))
        return None


def _ttl_days(value: Any, *, units: bool) -> int | None:
    text = str(value).strip().lower()
    if re.fullmatch(r"[+-]?[0-9]{1,9}", text):
        return int(text)
    if not units:
        return None
    if found := re.fullmatch(r"([0-9]{1,9})\s*(d|days?|w|weeks?|mo|months?|y|years?)", text):
        return int(found[1]) * _DAYS_PER_UNIT[found[2][0]]
    try:
        return int(read_duration(text))
    except DateError:
        return None


def is_unreadable(note: Note) -> bool:
    """Whether its frontmatter cannot be read. It may have a date, so the last commit is not used."""
    if not note.problems:
        return False
    is_misplaced = any(problem.kind == "misplaced-frontmatter" for problem in note.problems)
    return note.has_unknown_properties or is_misplaced


@note_index
def _with_review_keys(path: str, note: Note) -> Iterator[tuple[str, bool]]:
    """The notes that have a property which the default policy reads, or whose properties are unknown."""
    if is_unreadable(note) or not _DEFAULT_KEYS.isdisjoint(map(str.lower, note.properties or ())):
        yield path, True


def created_on(note: Note) -> datetime.date | None:
    if not note.properties:
        return None
    moment = moment_or_none(_value(note, "created")) or moment_or_none(_value(note, "date"))
    return moment.day if moment else None


def _policy(vault: Vault, default_days: int | None) -> ReviewPolicy:
    policy, chosen = vault.dialect.review_policy(), vault.config.review
    if chosen.clock:
        policy = policy._replace(clock=chosen.clock, stamp_key=chosen.clock[0], birth_key=None)
    defaults = (default_days, chosen.days, policy.default_days)
    return policy._replace(
        type_days={**policy.type_days, **chosen.type_days},
        default_days=next((days for days in defaults if days is not None), None),
        auto_stamp=policy.auto_stamp if chosen.auto_stamp is None else chosen.auto_stamp,
    )


@memoized
def last_commits(vault: Vault) -> dict[str, datetime.date]:
    return last_changed(vault.history(), vault.prefix, cache=vault.run_options.cache)


class Clocks:
    """Reads the clocks of notes. `default_days`, from the command line, overrides the config and profile."""

    def __init__(self, vault: Vault, default_days: int | None = None) -> None:
        self._vault = vault
        self._today = vault.today()
        self.policy = policy = _policy(vault, default_days)
        self._keys = {key.lower().partition(".")[0] for key in (*policy.clock, *policy.ttl_keys)}

    def covers(self, path: str, note: Note) -> bool:
        if is_unreadable(note) or not self.policy.covers(path, note):
            return False
        exclude = self._vault.config.review.exclude
        return not (exclude and exclude.match(self._vault.pattern_path(path)))

    def read(self, path: str, note: Note, bad_dates: list[BadDate]) -> Clock | None:
        """A note's clock, if it has one. Values that cannot be read are added to `bad_dates`."""
        # Most notes of a big vault have none of the keys.
        has_keys = not self._keys.isdisjoint(nfc(name).lower() for name in note.properties or ())
        start = self._written_start(path, note, bad_dates) if has_keys else None
        kind = note.get("type")
        kind = kind[0] if isinstance(kind, list) and len(kind) == 1 else kind
        kind = nfc(kind) if isinstance(kind, str) and kind else "untyped"
        if (key := self.policy.expiry_key) and (last := self._last_fresh_day(path, note, key, bad_dates)):
            since, source = start if start and start[0] <= last else (last, key)
            return Clock(path, kind, since, source, (self._today - since).days, (last - since).days, "expiry")
        if start is None and self.policy.use_last_commit and not self.policy.birth_key:
            day = last_commits(self._vault).get(path)
            start = (day, LAST_COMMIT) if day else None
        if start is None:
            return None
        begun = (path, kind, *start, (self._today - start[0]).days)
        if has_keys and (ttl := self._ttl(path, note, bad_dates)) is not None:
            return Clock(*begun, ttl, "ttl")
        if kind in self.policy.type_days:
            return Clock(*begun, self.policy.type_days[kind], "type")
        if self.policy.default_days is not None:
            return Clock(*begun, self.policy.default_days, "default")
        return Clock(*begun, FALLBACK_DAYS, "fallback")

    def schedule(self, paths: Iterable[str], notify: Callable[[str], None]) -> Schedule:
        paths, schedule = list(paths), Schedule(self.policy, [], [], [], [])
        to_read = self._worth_reading(paths)
        self._vault.load(to_read)
        for path in paths:
            note = self._vault.note(path) if path in to_read else NO_NOTE
            if is_unreadable(note):
                schedule.unreadable.append(path)
            elif self.covers(path, note):
                if clock := self.read(path, note, schedule.bad_dates):
                    schedule.clocks.append(clock)
                else:
                    schedule.undated.append(path)
        schedule.clocks.sort(key=lambda clock: (clock.budget - clock.age, clock.path))
        repo = self._vault.snapshot.repo
        if repo and any(clock.source == LAST_COMMIT for clock in schedule.clocks) and repo.is_shallow():
            notify("this clone is shallow, so notes without a date may be older than they seem")
        return schedule

    def _worth_reading(self, paths: list[str]) -> set[str]:
        """The notes whose properties can matter. The index knows them for the default policy."""
        vault = self._vault
        is_default = vault.dialect.review_policy() == ReviewPolicy() and not vault.config.review.clock
        # Building the index parses every note, which is wasted if only some are asked for.
        is_whole = len(paths) == len(vault.notes)
        return set(vault.keys_of(_with_review_keys) if is_default and is_whole else paths)

    def _written_start(
        self, path: str, note: Note, bad_dates: list[BadDate]
    ) -> tuple[datetime.date, str] | None:
        def day_at(key: str) -> datetime.date | None:
            moment = _moment_at(path, note, key, bad_dates)
            return moment.day if moment else None

        born = day_at(self.policy.birth_key) if self.policy.birth_key else datetime.date.min
        if born is None:
            return None
        days = ((day_at(key), key) for key in self.policy.clock)
        return next(((day, key) for day, key in days if day and day >= born), None)

    def _last_fresh_day(
        self, path: str, note: Note, key: str, bad_dates: list[BadDate]
    ) -> datetime.date | None:
        if not (expiry := _moment_at(path, note, key, bad_dates)):
            return None
        day = expiry.at.date()
        if day == datetime.date.min or (day == self._today and self._vault.now() < expiry.at):
            return day
        return day - datetime.timedelta(days=1)

    def _ttl(self, path: str, note: Note, bad_dates: list[BadDate]) -> int | None:
        for key in self.policy.ttl_keys:
            value = _value(note, key)
            if (days := _ttl_days(value, units=self.policy.ttl_units)) is not None:
                return days
            if not _is_unset(value):
                bad_dates.append(BadDate(path, key, f'"{str(value)[:80]}" is not a number of days'))
        return None
