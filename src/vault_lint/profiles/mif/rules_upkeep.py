"""Rules about aging memories. Those that depend on the date are off, so a passing check keeps passing."""

import datetime
from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.plan import Fix
from vault_lint.model.text import counted
from vault_lint.profiles.mif.decay import STATE, DecayError, as_candidate, decayed, decayed_or_none
from vault_lint.profiles.mif.layout import flavour
from vault_lint.profiles.values import dig
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import Context, rule
from vault_lint.syntax.yaml.splice import set_value
from vault_lint.vault.vault import Vault

# Whether a memory can decay does not depend on the time.
_ANY_TIME = datetime.datetime.fromtimestamp(0, datetime.UTC)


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
    if flavour(ctx.vault, ctx.path) and (candidate := as_candidate(ctx.vault, ctx.path)):
        path, lines, age, strength = candidate
        facts = [counted(lines, "line")]
        facts += [] if age is None else [f"{counted(age, 'day')} old"]
        facts += [] if strength is None else [f"strength {strength}"]
        yield Diagnostic(path, None, f"{', '.join(facts)}, and no summary; add one")
