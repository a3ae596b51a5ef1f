"""The figures of Memory Mason's status report, as plain data."""

from collections import Counter
from typing import Any, Literal, NamedTuple

from vault_lint.common.dates import moment_or_none
from vault_lint.profiles.memory_mason.dialect import written_form
from vault_lint.profiles.memory_mason.layout import KnowledgeBase, callouts
from vault_lint.profiles.memory_mason.state import is_before
from vault_lint.profiles.values import mapping, string, whole_number

MATURITIES = ("seedling", "growing", "evergreen")


class LastCapture(NamedTuple):
    source: str
    captured_at: str
    raw_tokens: int
    stored_tokens: int
    savings_tokens: int
    savings_percent: int


class Tokens(NamedTuple):
    captures: int = 0
    raw: int = 0
    stored: int = 0
    saved: int = 0
    saved_percent: int = 0
    last: LastCapture | None = None


class GraphFigures(NamedTuple):
    concepts: int
    links: int
    isolated: int
    contradictions: int
    gaps: int
    forms: Counter[str]


class SessionContext(NamedTuple):
    state: Literal["missing", "fresh", "stale"]
    updated: str | None


def _whole(value: Any) -> int:
    return whole_number(value) or 0


def tokens(base: KnowledgeBase) -> Tokens:
    metrics = mapping(base.state.file.values.get("capture_metrics"))
    count = _whole(metrics.get("capture_count"))
    if count <= 0:
        return Tokens()
    names = ("raw_tokens", "stored_tokens", "savings_tokens", "savings_percent")
    last = mapping(metrics.get("last_capture"))
    source, time = string(last.get("source")), string(last.get("captured_at"))
    latest = (
        LastCapture(source, time, *(_whole(last.get(name)) for name in names)) if source and time else None
    )
    raw, stored, saved, percent = (_whole(metrics.get(f"total_{name}")) for name in names)
    return Tokens(count, raw, stored, saved, percent, latest)


def graph(base: KnowledgeBase) -> GraphFigures:
    concepts = base.pages("concepts")
    notes = list(map(base.vault.note, concepts))
    counts = [len(base.body_links(path)) for path in concepts]
    return GraphFigures(
        len(concepts),
        sum(counts),
        counts.count(0),
        sum(len(callouts(note, "contradiction")) for note in notes),
        sum(len(callouts(note, "gap")) for note in notes),
        Counter(written_form(base, link) for path in base.linking_pages for link in base.vault.links(path)),
    )


def maturity(base: KnowledgeBase) -> dict[str, int]:
    """The number of concepts with each status. A superseded one also counts under its status."""
    counts = dict.fromkeys((*MATURITIES, "superseded"), 0)
    for note in map(base.vault.note, base.pages("concepts")):
        counts[note.get("status") if note.get("status") in MATURITIES else "seedling"] += 1
        counts["superseded"] += bool(note.get("superseded_by"))
    return counts


def context(base: KnowledgeBase) -> SessionContext:
    if not base.vault.exists(base.context):
        return SessionContext("missing", None)
    updated, compiled = base.vault.note(base.context).get("updated"), base.state.last_compiled
    if moment_or_none(updated) is None:
        return SessionContext("stale", None)
    return SessionContext("stale" if is_before(updated, compiled) else "fresh", str(updated))


def uncompiled(base: KnowledgeBase) -> list[str]:
    return [capture.day for capture in base.captures if capture.day not in base.state.ingested]


def stale_references(base: KnowledgeBase) -> list[str]:
    paths = (string(source.get("source_path")) for source in base.state.sources.values())
    return [path for path in paths if path and not base.has_path(path)]


def total_cost(base: KnowledgeBase) -> float:
    cost: Any = base.state.file.values.get("total_cost_usd")
    return float(cost) if type(cost) in (int, float) and abs(cost) < 1e15 else 0.0  # and so not NaN
