"""The OKF section of `status`: bundles, trust tiers and the concepts' status."""

from collections import Counter

from vault_lint.model.counting import ranked
from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, join
from vault_lint.model.sections import Breakdown, Column, Figure, Figures, Section, Table, count_figure
from vault_lint.profiles.detection import OKF_INDEX, okf_versions
from vault_lint.profiles.okf.layout import bundle_roots
from vault_lint.profiles.survey import ProfileStatus, StatusInput

_TIERS = UNVERIFIED, CONFIRMED, REVIEWED = "unverified", "machine-confirmed", "human-reviewed"
_STATUSES = ("draft", "stable", "deprecated")
_COLUMNS = (
    Column("index", "Index", "path"),
    Column("version", "Version"),
    Column("concepts", "Concepts", "number"),
)


def _trust_tier(note: Note) -> str:
    written = note.get("verified")
    events = written if isinstance(written, list) else [written]
    actors = [str(event["by"]) for event in events if isinstance(event, dict) and event.get("by")]
    if any(actor.startswith("human:") for actor in actors):
        return REVIEWED
    return CONFIRMED if actors else UNVERIFIED


def _status(note: Note) -> str:
    written = note.get("status") or "stable"
    return written if written in _STATUSES else "other"


def report(survey: StatusInput, paths: list[str]) -> ProfileStatus:
    """`paths` are the concepts."""
    vault = survey.vault
    notes = [vault.note(path) for path in paths]
    tiers, statuses = Counter(dict.fromkeys(_TIERS, 0)), Counter(dict.fromkeys(_STATUSES, 0))
    tiers.update(map(_trust_tier, notes))
    statuses.update(map(_status, notes))
    sizes = Counter(root for path in paths for root in bundle_roots(vault, folder_of(path))[:1])
    bundles = [
        (join(root, OKF_INDEX), next(iter(vault.lookup(okf_versions, root)), None), size)
        for root, size in ranked(sizes).items()
    ]
    expired = sum(clock.budget_source == "expiry" for clock in survey.schedule.due)
    figures = [
        Figure("concepts", "Concepts", len(paths)),
        count_figure("stale", "Past stale_after", expired, "warning"),
    ]
    blocks = (
        Figures(figures),
        Breakdown("trust", "By trust tier", tiers, {CONFIRMED: "info", REVIEWED: "good"}),
        Breakdown("statuses", "By status", statuses, {"deprecated": "warning"}),
        Table("bundles", "Bundles", _COLUMNS, bundles),
    )
    return ProfileStatus([Section("okf", "Concepts", blocks)], repeated={"contents": ("by_status",)})
