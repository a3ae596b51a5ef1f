"""Rules about notes that are overdue for review or lack a required section."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Heading
from vault_lint.model.paths import fold
from vault_lint.model.text import counted
from vault_lint.rules.rule import Context, rule
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.rules.schedule import BadDate


@rule("off")
def stale_note(ctx: Context) -> Iterator[Diagnostic]:
    """A note that is overdue for review.

    A note is overdue when its age exceeds its budget, the number of days that it stays fresh. The age
    counts from `reviewed`, `last-validated`, `date` or `created`, or else from the last commit. The budget
    is the note's `ttl`, or else the days for its type in `[review.types]`, or else `review.days`.
    A profile may use other keys: an OKF concept is due from its `stale_after`.

    A date that could be read two ways, such as 03/04/2026, is reported too. The rule is off by default,
    because a check that passes today should pass tomorrow.

    Bad:
        ==> Prices.md <==
        ---
        date: 2026-01-01
        ttl: 90
        ---

    Good:
        ==> Prices.md <==
        ---
        date: 2026-01-01
        ttl: 90
        reviewed: 2026-05-20
        ---
    """
    from vault_lint.rules.schedule import LAST_COMMIT, Clocks, steps_to

    path, note, clocks = ctx.path, ctx.note, Clocks(ctx.vault)
    if not ctx.is_note or not clocks.covers(path, note):
        return
    bad_dates: list[BadDate] = []
    clock = clocks.read(path, note, bad_dates)
    if unclear := next((bad for bad in bad_dates if bad.is_ambiguous), None):
        message = f"{unclear.key}: {unclear.problem}"
        yield Diagnostic(path, Route(steps_to(note, unclear.key)), message, "date")
    elif clock is None or clock.overdue <= 0:
        return
    elif clock.budget_source == "expiry" and (key := clocks.policy.expiry_key):
        message = f"this note is past its {key} date, {note.get(key)}; re-read it, then set a later date"
        yield Diagnostic(path, Route(steps_to(note, key)), message)
    else:
        at = None if clock.source == LAST_COMMIT else Route(steps_to(note, clock.source))
        late = counted(clock.overdue, "day")
        skipped = "".join(f"; {bad.key}: {bad.problem}" for bad in bad_dates)
        yield Diagnostic(
            path,
            at,
            f"{late} past its {clock.budget}-day budget ({clock.source}: {clock.since}){skipped}; "
            "re-read it, then stamp it with review --stamp",
        )


def _words(text: str) -> str:
    return " ".join(fold(text).split())


def _section_diagnostic(path: str, wanted: str, headings: list[Heading]) -> Diagnostic | None:
    marks = re.match(r"\s*(#{1,6})\s", wanted)
    words = _words(wanted[marks.end() :] if marks else wanted)
    levels = [heading.level for heading in headings if _words(heading.text) == words]
    if levels and (marks is None or len(marks[1]) in levels):
        return None
    advice = f"its heading is at level {levels[0]}" if levels else "add it"
    return Diagnostic(path, None, f'this note has no "{wanted.strip()}" section; {advice}', words)


def _lacks_sections(vault: Vault) -> str:
    has_sections = vault.config.sections or vault.dialect.supplies("required_sections")
    return "" if has_sections else "add a [[sections]] entry"


@rule("off", lacks=_lacks_sections)
def missing_section(ctx: Context) -> Iterator[Diagnostic]:
    """A note without a heading that the config or the profile requires.

    Any `[[sections]]` entry in the config turns the rule on, as a warning. `"## Links"` requires the
    heading at that level, and `"Links"` accepts any level. Case does not matter. A heading in code, a
    comment, a list or a quote does not count.

    Given:
        ==> .vault-lint.toml <==
        [[sections]]
        files = "crops/**"
        require = ["## Sowing"]

    Bad:
        ==> crops/Leek.md <==
        Sow in March.

    Good:
        ==> crops/Leek.md <==
        ## Sowing
        In March.
    """
    path, note = ctx.path, ctx.note
    if not ctx.is_note or note.opaque:
        return
    required = list(ctx.vault.dialect.required_sections(path, note))
    for entry in ctx.vault.config.sections:
        if entry.selector.chooses(ctx.vault.pattern_path(path), note.properties or {}):
            required += entry.headings
    headings = [heading for heading in note.headings if heading.top_level]
    missing = (_section_diagnostic(path, wanted, headings) for wanted in required)
    yield from {diagnostic.subject: diagnostic for diagnostic in missing if diagnostic}.values()
