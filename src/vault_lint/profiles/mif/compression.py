"""Memories that are long, and old or weak enough to be worth a summary."""

from typing import NamedTuple

from vault_lint.common.dates import moment_or_none
from vault_lint.model.text import Lines
from vault_lint.profiles.mif.decay import decayed_or_none, stored_strength
from vault_lint.profiles.mif.layout import checked_memories
from vault_lint.vault.vault import Vault

LONG_LINES = 100
OLD_DAYS = 30
WEAK_STRENGTH = 0.3


class Candidate(NamedTuple):
    path: str
    lines: int  # of the body, without leading and trailing blank lines
    age_days: int | None
    strength: float | None  # today's, whether or not decay has been run


def as_candidate(vault: Vault, path: str) -> Candidate | None:
    note = vault.note(path)
    if str(note.get("summary") or "").strip():
        return None
    created, today = moment_or_none(note.get("created")), decayed_or_none(note, vault.now())
    strength = today.strength if today else stored_strength(note)
    age = (vault.now() - created.at).total_seconds() / 86400 if created else None
    if (age is not None and age > OLD_DAYS) or (strength is not None and strength < WEAK_STRENGTH):
        body = vault.text(path)[note.body_start :].strip()
        if (lines := Lines(body).position(len(body))[0]) > LONG_LINES:
            return Candidate(path, lines, None if age is None else int(age), strength)
    return None


def compression_candidates(vault: Vault) -> list[Candidate]:
    """All the candidates, longest first."""
    found = filter(None, (as_candidate(vault, path) for path in checked_memories(vault)))
    return sorted(found, key=lambda candidate: (-candidate.lines, candidate.path))
