"""The OKF section of `status`: bundles, trust tiers and the concepts' status."""

from collections import Counter

from vault_lint.model.counting import ranked
from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, join
from vault_lint.model.sections import Breakdown, Column, Figure, Parts, Section, Table, count_figure
from vault_lint.profiles.detection import OKF_INDEX, okf_versions
from vault_lint.profiles.okf import bundle_profile
from vault_lint.profiles.okf.layout import bundle_roots
from vault_lint.profiles.survey import ProfileStatus, StatusInput, counts_by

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


def _concepts(survey: StatusInput) -> Parts:
    vault = survey.vault
    paths = list(filter(bundle_profile(vault).is_concept, vault.notes))
    notes = [vault.note(path) for path in paths]
    tiers, statuses = counts_by(_TIERS, map(_trust_tier, notes)), counts_by(_STATUSES, map(_status, notes))
    sizes = ranked(Counter(root for path in paths for root in bundle_roots(vault, folder_of(path))[:1]))
    bundles = [
        (join(root, OKF_INDEX), next(iter(vault.lookup(okf_versions, root)), None), size)
        for root, size in sizes.items()
    ]
    expired = sum(clock.budget_source == "expiry" for clock in survey.schedule.due)
    yield Figure("concepts", "Concepts", len(paths))
    yield count_figure("stale", "Past stale_after", expired, "warning")
    yield Breakdown("trust", "By trust tier", tiers, {CONFIRMED: "info", REVIEWED: "good"})
    yield Breakdown("statuses", "By status", statuses, {"deprecated": "warning"})
    yield Table("bundles", "Bundles", _COLUMNS, bundles)


def report(survey: StatusInput) -> ProfileStatus:
    section = Section.of("okf", "Concepts", _concepts(survey))
    return ProfileStatus([section], repeated={"contents": ("by_status",)})
