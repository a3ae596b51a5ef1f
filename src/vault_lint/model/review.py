"""When a note is due for a re-read."""

import datetime
from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from vault_lint.model.note import Note

LAST_COMMIT = "last commit"


class ReviewPolicy(NamedTuple):
    """A profile's way of reviewing. What `[review]` in the config sets wins over it.

    A key with dots, such as `temporal.ttl`, reaches into mappings.
    """

    clock: tuple[str, ...] = ("reviewed", "last-validated", "date", "created")  # the first with a date counts
    # A note without a date here has no clock, and a date before this one is disregarded.
    birth_key: str | None = None
    use_last_commit: bool = True  # for a note in which no key has a date
    ttl_keys: tuple[str, ...] = ("ttl",)
    ttl_units: bool = True  # whether `2w` and `P14D` count, besides a number of days
    type_days: Mapping[str, int] = {}  # by the `type` property, exactly
    default_days: int | None = None  # None leaves a fallback that costs no points in the score
    covers: Callable[[str, Note], bool] = lambda path, note: True
    stamp_key: str = "reviewed"
    max_candidates: int = 15  # how many notes a judge is sent
    model: str | None = None  # passed on to the judge
    auto_stamp: bool = True  # whether notes judged still valid are stamped


class Clock(NamedTuple):
    """How long ago one note was last looked at, and how long it may go."""

    path: str
    type: str  # "untyped" without one
    since: datetime.date
    source: str  # the key that gave the date, or LAST_COMMIT
    age: int  # in days, as is the budget
    budget: int
    budget_source: Literal["ttl", "type", "default", "fallback"]

    @property
    def overdue(self) -> int:
        """The note is due when this is above 0."""
        return self.age - self.budget

    @property
    def band(self) -> int:
        """From 0 to 3: how many it is past of three quarters of the budget, the budget, and twice that."""
        if self.age > self.budget:
            return 3 if self.age > 2 * self.budget else 2
        return int(4 * self.age > 3 * self.budget)


class BadDate(NamedTuple):
    path: str
    key: str
    problem: str
    is_ambiguous: bool = False


class Schedule(NamedTuple):
    """The notes that a policy covers."""

    policy: ReviewPolicy
    clocks: list[Clock]  # most overdue first, then by path
    undated: list[str]
    bad_dates: list[BadDate]

    @property
    def due(self) -> list[Clock]:
        return [clock for clock in self.clocks if clock.overdue > 0]
