"""The MIF section of `status`: types, namespaces, strengths and compression candidates."""

from collections import Counter

from vault_lint.model.sections import Action, Breakdown, Column, Figure, Figures, Section, Table, count_figure
from vault_lint.model.text import counted
from vault_lint.profiles.detection import MEMORY_TYPES
from vault_lint.profiles.mif.decay import (
    WEAK_STRENGTH,
    compression_candidates,
    decayed_or_none,
    stored_strength,
)
from vault_lint.profiles.mif.graph import typed_edges
from vault_lint.profiles.mif.layout import checked_memories, memory_type
from vault_lint.profiles.survey import ProfileStatus, StatusInput

# Each band's lowest strength. MIF suggests archiving a memory below 0.1.
_BANDS = {"0.7 to 1": 0.7, "0.3 to 0.7": WEAK_STRENGTH, "0.1 to 0.3": 0.1, "under 0.1": 0.0}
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
    types = Counter(dict.fromkeys(MEMORY_TYPES, 0))
    types.update(memory_type(note) or "(invalid)" for note in notes)
    namespaces = Counter(sorted(str(note.get("namespace") or _NONE) for note in notes))
    strengths = Counter(dict.fromkeys((*_BANDS, _NONE), 0))
    strengths.update(_band(stored_strength(note)) for note in notes)
    decays = (decayed_or_none(note, vault.now()) for note in notes)
    outdated = sum(decay.is_outdated for decay in decays if decay)
    candidates = compression_candidates(vault)
    figures = [
        Figure("memories", "Memories", len(paths)),
        Figure("relationships", "Relationships", sum(len(typed_edges(vault, path)) for path in paths)),
        count_figure("outdated_strengths", "Outdated strengths", outdated, "warning"),
    ]
    blocks = (
        Figures(figures),
        Breakdown("types", "By type", types),
        Breakdown("namespaces", "By namespace", dict(namespaces.most_common())),
        Breakdown(
            "strengths", "By stored strength", strengths, {"0.1 to 0.3": "warning", "under 0.1": "error"}
        ),
        Table("compression_candidates", "Compression candidates", _CANDIDATE_COLUMNS, candidates),
    )
    actions = []
    if outdated:
        actions.append(
            Action(f"Update {counted(outdated, 'outdated strength')}", "vault-lint custodian decay")
        )
    if candidates:
        text = f"Summarize {counted(len(candidates), 'long memory', 'long memories')}"
        actions.append(Action(text, "vault-lint custodian summarize"))
    return ProfileStatus([Section("mif", "Memories", blocks)], actions=actions)
