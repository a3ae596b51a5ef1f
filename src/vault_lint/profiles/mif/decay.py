"""A memory's strength at a given time, and the rules about aging memories.

Decay overwrites the strength, so the strength that it started from is kept under
`extensions.vault-lint`. Every run computes from that, and so runs never compound.
"""

import datetime
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from vault_lint.model.dates import DateError, moment_or_none, read_duration, read_moment
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Note
from vault_lint.model.plan import Fix, Steps
from vault_lint.model.text import Lines, counted
from vault_lint.profiles.mif.layout import checked_memories, flavour
from vault_lint.profiles.settings_files import dig
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import Context, Value, rule
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.vault import Vault

STATE: Steps = ("extensions", "vault-lint", "decay")
_STATE_VERSION = 1
_DECAY = ("temporal", "decay")
_LONG_LINES = 100
_OLD_DAYS = 30
WEAK_STRENGTH = 0.3
# Whether a memory can decay does not depend on the time.
_ANY_TIME = datetime.datetime.fromtimestamp(0, datetime.UTC)


def _spellings(snake: str, *holders: Steps) -> tuple[Steps, ...]:
    first, *rest = snake.split("_")
    keys = dict.fromkeys((first + "".join(word.title() for word in rest), snake))
    return tuple((*holder, key) for holder in holders for key in keys)


_MODEL = ((*_DECAY, "model"), *_spellings("decay_model", ("temporal",), ()))
_HALF_LIFE = _spellings("half_life", _DECAY, ("temporal",), ())
_TTL = _spellings("ttl", ("temporal",), _DECAY, ())
_STRENGTH = (*_spellings("current_strength", _DECAY, ()), *_spellings("strength", _DECAY, ()))
_ACCESSES = (
    *_spellings("last_accessed", ("temporal",), _DECAY, ()),
    *_spellings("last_reinforced", _DECAY, ("temporal",), ()),
)
_CREATION = (("created",), *_spellings("recorded_at", ("temporal",)))


class DecayError(ValueError):
    """The memory asks for decay, and a field that decay needs is missing or unusable."""

    def __init__(self, steps: Steps, message: str) -> None:
        super().__init__(message)
        self.steps = steps


class Decayed(NamedTuple):
    steps: Steps  # where the strength is, or belongs
    stored: float
    strength: float  # to four places; a whole number is an int, which is written without ".0"
    days: float  # since the last access
    state: dict[str, Any]  # to keep at STATE

    @property
    def is_outdated(self) -> bool:
        return self.strength != round(self.stored, 4)


def _first(note: Note, places: tuple[Steps, ...]) -> Steps | None:
    return next((steps for steps in places if dig(note.properties, *steps) is not None), None)


def _is_strength(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value <= 1


def stored_strength(note: Note) -> float | None:
    """The strength as written; None if the memory has none between 0 and 1."""
    value = dig(note.properties, *_first(note, _STRENGTH) or ())
    return value if _is_strength(value) else None


def decayed(note: Note, now: datetime.datetime) -> Decayed | None:
    """The memory's strength at this time; None if it does not decay. Raises DecayError."""
    model_at = _first(note, _MODEL)
    model = str(dig(note.properties, *model_at)).strip().lower() if model_at else ""
    if model_at is None or model in ("none", "false", ""):
        return None
    span, clock = _span(note, model, model_at), _clock(note, model_at)
    steps = _first(note, _STRENGTH)
    stored = dig(note.properties, *steps) if steps else 1
    if steps and not _is_strength(stored):
        raise DecayError(steps, f"{steps[-1]} is not a number from 0 to 1")
    start = _start(note, stored, clock)
    days = max((now - clock) / datetime.timedelta(days=1), 0)
    strength = round(start * _share_left(model, days / span), 4)
    strength = int(strength) if strength == int(strength) else strength
    since = clock.isoformat().replace("+00:00", "Z")
    state = {"version": _STATE_VERSION, "start": start, "since": since, "written": strength}
    home = (*_DECAY, "currentStrength") if model_at[0] == "temporal" else ("strength",)
    return Decayed(steps or home, stored, strength, days, state)


def decayed_or_none(note: Note, now: datetime.datetime) -> Decayed | None:
    """Like `decayed`, but None for a memory that cannot decay, which `invalid-decay` reports."""
    try:
        return decayed(note, now)
    except DecayError:
        return None


def _share_left(model: str, spans: float) -> float:
    if model == "linear":
        return max(1 - spans, 0)
    return float(spans < 1) if model == "step" else float(0.5**spans)


def _read(read: Callable[[Any], Value], note: Note, steps: Steps) -> Value:
    try:
        return read(dig(note.properties, *steps))
    except DateError as error:
        raise DecayError(steps, f"{steps[-1]} {error}") from None


def _span(note: Note, model: str, model_at: Steps) -> float:
    """The half-life in days. A linear or step model may have a time to live instead."""
    takes_ttl = model in ("linear", "step")
    steps = _first(note, _HALF_LIFE + _TTL if takes_ttl else _HALF_LIFE)
    if steps is None:
        raise DecayError(model_at, f"it has no half-life{' or ttl' if takes_ttl else ''}, such as P30D")
    if not (days := _read(read_duration, note, steps)):
        raise DecayError(steps, f"{steps[-1]} is zero")
    return days


def _clock(note: Note, model_at: Steps) -> datetime.datetime:
    """The latest access or reinforcement, else when the memory was made."""
    places = [steps for steps in _ACCESSES if dig(note.properties, *steps) is not None]
    if not places and (created := _first(note, _CREATION)):
        places = [created]
    if not places:
        raise DecayError(model_at, "it has no date of access or creation")
    return max(_read(read_moment, note, steps).at for steps in places)


def _start(note: Note, stored: float, clock: datetime.datetime) -> float:
    """The strength to decay from: the recorded one, or the stored one after a later access or an edit."""
    for depth in range(1, len(STATE) + 1):
        if not isinstance(dig(note.properties, *STATE[:depth]), dict | None):
            message = f"{STATE[depth - 1]} is not a mapping, so it cannot store the starting strength"
            raise DecayError(STATE[:depth], message)
    state = dig(note.properties, *STATE)
    if not state:
        return stored
    since = moment_or_none(state.get("since"))
    if state.get("version") != _STATE_VERSION or not since or not _is_strength(state.get("start")):
        message = "its record of decay is damaged or from a newer vault-lint; remove it to restart"
        raise DecayError(STATE, message)
    start: float = state["start"] if state.get("written") == stored and clock <= since.at else stored
    return start


# Memories that are long, and old or weak enough to be worth a summary.


class Candidate(NamedTuple):
    path: str
    lines: int  # of the body, without leading and trailing blank lines
    age_days: int | None
    strength: float | None  # today's, whether or not decay has been run


def _as_candidate(vault: Vault, path: str) -> Candidate | None:
    note = vault.note(path)
    if str(note.get("summary") or "").strip():
        return None
    created, today = moment_or_none(note.get("created")), decayed_or_none(note, vault.now())
    strength = today.strength if today else stored_strength(note)
    age = (vault.now() - created.at).total_seconds() / 86400 if created else None
    if (age is not None and age > _OLD_DAYS) or (strength is not None and strength < WEAK_STRENGTH):
        body = vault.text(path)[note.body_start :].strip()
        if (lines := Lines(body).position(len(body))[0]) > _LONG_LINES:
            return Candidate(path, lines, None if age is None else int(age), strength)
    return None


def compression_candidates(vault: Vault) -> list[Candidate]:
    """All the candidates, longest first."""
    found = filter(None, (_as_candidate(vault, path) for path in checked_memories(vault)))
    return sorted(found, key=lambda candidate: (-candidate.lines, candidate.path))


# The rules. Those that depend on the date are off, so a passing check keeps passing.


@rule("warning")
def invalid_decay(ctx: Context) -> Iterator[Diagnostic]:
    """A memory that names a decay model, but lacks a usable half-life, date or strength.

    Bad:
        ==> cache.memory.md <==
        ---
        created: 2026-03-01
        decay_model: exponential
        half_life: a month
        ---

    Good:
        ==> cache.memory.md <==
        ---
        created: 2026-03-01
        decay_model: exponential
        half_life: P30D
        ---
    """
    if flavour(ctx.vault, ctx.path):
        try:
            decayed(ctx.note, _ANY_TIME)
        except DecayError as error:
            message = f"this memory cannot decay: {error}"
            yield Diagnostic(ctx.path, Route(error.steps), message, str(error.steps[-1]))


def _update_strength(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    found = decayed(vault.note(diagnostic.path), vault.now())
    if found is None:
        return None
    text = set_value(vault.text(diagnostic.path), found.steps, found.strength)
    if kept := dig(vault.note(diagnostic.path).properties, *STATE):
        for key in (key for key, value in found.state.items() if kept.get(key) != value):
            text = set_value(text, (*STATE, key), found.state[key])
    else:
        text = set_value(text, STATE, found.state)
    title = f"{'lower' if found.strength < found.stored else 'set'} the strength to {found.strength}"
    return rewriting(vault, title, {diagnostic.path: text}, found.steps, STATE)


@rule("off", fix=_update_strength)
def outdated_strength(ctx: Context) -> Iterator[Diagnostic]:
    """A memory whose stored strength is not what its decay model gives today.

    `vault-lint custodian decay` brings it up to date.

    Bad:
        ==> cache.memory.md <==
        ---
        last_accessed: 2026-05-02
        decay_model: exponential
        half_life: P30D
        ---

    Good:
        ==> cache.memory.md <==
        ---
        last_accessed: 2026-06-01
        decay_model: exponential
        half_life: P30D
        ---
    """
    found = decayed_or_none(ctx.note, ctx.vault.now()) if flavour(ctx.vault, ctx.path) else None
    if found and found.is_outdated:
        since = f"{counted(int(found.days), 'day')} after the last access"
        message = f"the strength should be {found.strength}, not {found.stored}, {since}"
        yield Diagnostic(ctx.path, Route(found.steps), message)


@rule("off")
def compression_candidate(ctx: Context) -> Iterator[Diagnostic]:
    """A memory of over 100 lines with no `summary`, created over 30 days ago or with a strength under 0.3.

    `vault-lint custodian summarize` lists them. Writing the summary is left to you or your agent.

    Bad:
        ==> log.memory.md <==
        ---
        created: 2026-01-01
        ---
        (101 lines of text)

    Good:
        ==> log.memory.md <==
        ---
        created: 2026-01-01
        summary: How the cache was tuned.
        ---
        (101 lines of text)
    """
    if flavour(ctx.vault, ctx.path) and (candidate := _as_candidate(ctx.vault, ctx.path)):
        path, lines, age, strength = candidate
        facts = [counted(lines, "line")]
        facts += [] if age is None else [f"{counted(age, 'day')} old"]
        facts += [] if strength is None else [f"strength {strength}"]
        yield Diagnostic(path, None, f"{', '.join(facts)}, and no summary; add one")
