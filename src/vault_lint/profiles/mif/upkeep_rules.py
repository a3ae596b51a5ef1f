"""Rules about ageing memories. Those that depend on the date are off, so that today's pass is tomorrow's."""

from collections.abc import Iterator
from contextlib import suppress

from vault_lint.model.finding import Fault, Route
from vault_lint.model.note import Note
from vault_lint.model.text import counted
from vault_lint.profiles.mif.compression import compression_candidates
from vault_lint.profiles.mif.decay import DecayError, decayed
from vault_lint.profiles.mif.memory import checked_memories, memories
from vault_lint.rules.rule import file_rule, vault_rule
from vault_lint.vault.vault import Vault


@file_rule("warning")
def invalid_decay(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A memory that names a decay model, and lacks a usable half-life, date or strength.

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
    if path in vault.derived(memories):
        try:
            decayed(note, vault.now)
        except DecayError as error:
            yield Fault(path, Route(error.steps), f"this memory cannot decay: {error}", str(error.steps[-1]))


@file_rule("off")
def outdated_strength(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    with suppress(DecayError):
        if path in vault.derived(memories) and (found := decayed(note, vault.now)) and found.is_outdated:
            since = counted(int(found.days), "day")
            message = f"the strength {found.stored} is {found.strength} now, {since} after the last access"
            yield Fault(path, Route(found.steps), message)


@vault_rule("off")
def compression_candidate(vault: Vault) -> Iterator[Fault]:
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
    for path, lines, age, strength in vault.derived(compression_candidates):
        facts = [counted(lines, "line")]
        facts += [] if age is None else [f"{counted(age, 'day')} old"]
        facts += [] if strength is None else [f"strength {strength}"]
        yield Fault(path, None, f"{', '.join(facts)}, and no summary; add one")


@vault_rule("off")
def orphan_memory(vault: Vault) -> Iterator[Fault]:
    """A memory that no link or relationship leads to.

    Unlike `orphan-note`, it passes over ordinary notes, and counts memories in the store's root.
    With `--unsafe-fixes`, an orphan and its best match get mutual `relates-to` edges.

    Given:
        ==> cache.memory.md <==

    Bad:
        ==> Home.md <==
        We cache prices.

    Good:
        ==> Home.md <==
        We [[cache]] prices.
    """
    for path in checked_memories(vault):
        if path not in vault.graph.incoming:
            yield Fault(path, None, "no link or relationship leads to this memory; relate it to another")
