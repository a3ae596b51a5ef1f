"""The MIF section of `status`: types, namespaces, strengths and compression candidates."""

from collections import Counter

from vault_lint.model.counting import ranked
from vault_lint.model.sections import Breakdown, Column, Figure, Section, Table, Tone, count_figure
from vault_lint.profiles.detection import MEMORY_TYPES
from vault_lint.profiles.mif.decay import (
    WEAK_STRENGTH,
    compression_candidates,
    decayed_or_none,
    stored_strength,
)
from vault_lint.profiles.mif.edges import typed_edges
from vault_lint.profiles.mif.layout import checked_memories, memory_type
from vault_lint.profiles.survey import ProfileStatus, StatusInput, chores, counts_by

# Each band's lowest strength. MIF suggests archiving a memory below 0.1.
_BANDS = {"0.7 to 1": 0.7, "0.3 to 0.7": WEAK_STRENGTH, "0.1 to 0.3": 0.1, "under 0.1": 0.0}
_TONES: dict[str, Tone] = {"0.1 to 0.3": "warning", "under 0.1": "error"}
_NONE = "(none)"
_CANDIDATE_COLUMNS = (
    Column("path", "Memory", "path"),
    Column("lines", "Lines", "number"),
    Column("age_days", "Age in days", "number"),
    Column("strength", "Strength", "number"),
)


def _band(strength: float | None) -> str:
    return _NONE if strength is None else next(name for name, floor in _BANDS.items() if strength >= floor)


def report(survey: StatusInput) -> ProfileStatus:
    vault = survey.vault
    paths = checked_memories(vault)
    notes = [vault.note(path) for path in paths]
    types = counts_by(MEMORY_TYPES, (memory_type(note) or "(invalid)" for note in notes))
    namespaces = ranked(Counter(str(note.get("namespace") or _NONE) for note in notes))
    strengths = counts_by((*_BANDS, _NONE), (_band(stored_strength(note)) for note in notes))
    decays = (decayed_or_none(note, vault.now()) for note in notes)
    outdated = sum(decay.is_outdated for decay in decays if decay)
    candidates = compression_candidates(vault)
    parts = (
        Figure("memories", "Memories", len(paths)),
        Figure("relationships", "Relationships", sum(len(typed_edges(vault, path)) for path in paths)),
        count_figure("outdated_strengths", "Outdated strengths", outdated, "warning"),
        Breakdown("types", "By type", types),
        Breakdown("namespaces", "By namespace", namespaces),
        Breakdown("strengths", "By stored strength", strengths, _TONES),
        Table("compression_candidates", "Compression candidates", _CANDIDATE_COLUMNS, candidates),
    )
    actions = chores(
        ("Update", outdated, "outdated strength", "vault-lint custodian decay"),
        ("Summarize", len(candidates), "long memory", "vault-lint custodian summarize"),
    )
    return ProfileStatus([Section.of("mif", "Memories", parts)], actions=actions)
