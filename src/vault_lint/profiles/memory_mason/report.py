"""Memory Mason's status report, with the headings and line shapes of its `mms` command."""

from collections import Counter
from pathlib import Path
from typing import Any, Literal, NamedTuple

from vault_lint.model.counting import ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join, name_of
from vault_lint.model.sections import (
    Action,
    Block,
    Cell,
    Column,
    Datum,
    Figure,
    Figures,
    Items,
    Remark,
    Section,
    Table,
    Verbatim,
    count_figure,
)
from vault_lint.model.text import counted, regex
from vault_lint.profiles.memory_mason.layout import (
    LARGE_BYTES,
    VERY_LARGE_BYTES,
    IndexRow,
    KnowledgeBase,
    callouts,
    knowledge_bases,
    written_form,
)
from vault_lint.profiles.memory_mason.settings import NOT_FOUND
from vault_lint.profiles.memory_mason.state import is_before, unreadable_values
from vault_lint.profiles.survey import ProfileStatus, StatusInput
from vault_lint.profiles.values import mapping, string, whole_number

_MATURITIES = ("seedling", "growing", "evergreen")


_INDEX_ROWS = 5
# A link without other markup in it is not escaped, so it stays a link.
_PLAIN_LINK = regex(r"\[\[[^\W_](?>[^\W_]|[/ -])*+\]\]")
_OPEN_CALLOUTS = "vault-lint check --select open-callout"
_INSTEAD = {_OPEN_CALLOUTS: f"{_OPEN_CALLOUTS},unresolved-contradiction,knowledge-gap"}
_SAVINGS = Verbatim(
    "Token savings are tracked even with `minimize` off, the default. Turn it on to save more."
)
_MEGABYTE = 1024 * 1024


def report(survey: StatusInput) -> ProfileStatus:
    bases = _chosen(survey)
    sections, markdown = [], []
    for number, base in enumerate(bases):
        for section in _sections(base, survey.root):
            # The first keeps the plain keys, so that a script does not break when a project is added.
            sections.append(section._replace(key=f"{section.key}:{base.folder}") if number else section)
            markdown.append(_in_mms_layout(section, base))
    waiting = sum(len(uncompiled(base)) for base in bases)
    actions = [Action(f"Compile {counted(waiting, 'raw capture')}", "/mmc")] if waiting else []
    folder = bases[0].folder if len(bases) == 1 else ""
    for base in bases:
        for problem in _damage(base):  # it distorts the figures, and /mms has no line for it
            survey.notify(f"{base.path('_meta')}/{problem}")
    return ProfileStatus(sections, actions=actions, instead=_INSTEAD, markdown=markdown, folder=folder)


def _in_mms_layout(section: Section, base: KnowledgeBase) -> Section:
    """The section as /mms prints it: with the vault's whole path, a bullet on savings, and no added lists."""
    first = section.blocks[0]
    if isinstance(first, Figures) and section.key == "knowledge_base":
        vault = first.items[0]._replace(text=(base.vault.root / base.folder).as_posix())
        return section._replace(blocks=[first._replace(items=[vault, *first.items[1:]])])
    if isinstance(first, Figures) and section.key == "token_economics":
        return section._replace(blocks=[Figures([*first.items, Figure("note", "Note", None, _SAVINGS)])])
    return section


def _chosen(survey: StatusInput) -> list[KnowledgeBase]:
    """The knowledge base that --project names or that holds the current folder, else all."""
    bases, project = knowledge_bases(survey.vault), survey.request.project
    if not bases:
        raise VaultLintError(NOT_FOUND)
    if project is None:
        root, here = survey.vault.root, Path.cwd().resolve()
        return [base for base in bases if base.folder and here.is_relative_to(root / base.folder)] or bases
    if named := [base for base in bases if base.folder == project.strip("/")]:
        return named
    raise VaultLintError(
        f'no subfolder is named "{project}"; found: {", ".join(base.folder for base in bases)}'
    )


def _sections(base: KnowledgeBase, root: str) -> list[Section]:
    maturity = [count_figure(name, name.title(), number) for name, number in _maturity_figures(base).items()]
    no_bases = Verbatim("none (run /mmc to generate)")
    return [
        Section("knowledge_base", "Knowledge Base Status", _summary(base, root)),
        Section("token_economics", "Token Economics", _tokens(base)),
        Section("knowledge_graph", "Knowledge Graph", _graph(base)),
        Section("maturity", "Maturity", [Figures(maturity)]),
        Section("bases", "Bases", [Items("files", "", list(map(name_of, base.base_files)), None, no_bases)]),
        Section("recent_index", Verbatim("Recent Index (first 5 entries)"), _index(base)),
        Section("health", "Health", _health(base)),
        Section("raw_captures", "Raw Capture Sizes", _sizes(base)),
    ]


def _summary(base: KnowledgeBase, root: str) -> list[Block]:
    state, context = base.state, _context_figures(base)
    areas = {"concepts": "concepts", "synthesis": "synthesis", "MOCs": "atlas", "sessions": "sessions"}
    articles = {label: len(base.pages(area)) for label, area in areas.items()}
    captures = {"total": len(base.captures), "uncompiled": len(uncompiled(base))}
    presence = "present" if state.manifest.exists and not state.manifest.damage else "missing"

    def tally(key: str, label: str, counts: dict[str, int]) -> Figure:
        text = ", ".join(f"{number} {name}" for name, number in counts.items())
        return Figure(key, label, {name.lower(): number for name, number in counts.items()}, text)

    lines = [
        Figure("vault", "Vault", join(root, base.folder) or "."),
        tally("articles", "Articles", articles),
        tally("raw_captures", "Raw captures", captures),
        Figure("last_compiled", "Last compiled", state.last_compiled, state.last_compiled or "never"),
        Figure(
            "manifest",
            "Manifest",
            {"state": presence, "sources": len(state.sources)},
            f"{presence} ({len(state.sources)} sources)",
            "" if presence == "present" else "warning",
        ),
        Figure(
            "context",
            "Context",
            context._asdict(),
            f"{context.state} ({context.updated or 'never'})",
            "" if context.state == "fresh" else "warning",
        ),
    ]
    records = {
        day: state.sources.get(day, {}) | state.ingested.get(day, {})
        for day in {*state.sources, *state.ingested}
    }
    sources = [
        {"day": day, **{key: string(records[day].get(key)) or None for key in ("hash", "compiled_at")}}
        for day in sorted(records)
    ]
    return [
        Figures(lines, bold=True),
        Items("stale_manifest_references", "Stale manifest references", _stale_references(base)),
        Items("damaged_files", "Damaged files", _damage(base)),
        Datum("sources", sources),
        Datum("total_cost_usd", _total_cost(base)),
    ]


def _damage(base: KnowledgeBase) -> list[str]:
    files = base.state.file, base.state.manifest
    return [f"{name_of(file.path)} {file.damage}" for file in files if file.damage] + [
        f"{name_of(file.path)}: {problem.message}" for file in files for problem in unreadable_values(file)
    ]


def _token_counts(values: dict[str, Any], prefix: str = "") -> list[int]:
    """The raw, stored and saved tokens, and the saving in per cent."""
    keys = ("raw_tokens", "stored_tokens", "savings_tokens", "savings_percent")
    return [whole_number(values.get(prefix + key)) or 0 for key in keys]


def _tokens(base: KnowledgeBase) -> list[Block]:
    metrics = mapping(base.state.file.values.get("capture_metrics"))
    count = max(whole_number(metrics.get("capture_count")) or 0, 0)
    metrics = metrics if count else {}
    last = mapping(metrics.get("last_capture"))
    source, time = string(last.get("source")), string(last.get("captured_at"))
    capture = {"source": source, "captured_at": time} if source and time else None
    raw, stored, saved, percent = _token_counts(metrics, "total_")
    last_raw, last_stored, _, last_percent = _token_counts(last if capture else {})
    savings = {"percent": percent, "tokens": saved}
    last_savings = {"percent": last_percent, "raw": last_raw, "stored": last_stored}
    last_text = Verbatim(f"{last_percent}% ({last_raw} -> {last_stored} tokens)")
    lines = [
        count_figure("captures", "Captures tracked", count),
        count_figure("raw_tokens", "Raw tokens", raw),
        count_figure("stored_tokens", "Stored tokens", stored),
        Figure("savings", "Savings", savings, Verbatim(f"{percent}% ({saved} tokens)")),
        Figure("last_capture", "Last capture", capture, f"{source} ({time})" if capture else "never (never)"),
        Figure("last_capture_savings", "Last capture savings", last_savings, last_text),
    ]
    return [Figures(lines), Remark(_SAVINGS)]


def _graph(base: KnowledgeBase) -> list[Block]:
    vault, concepts = base.vault, base.pages("concepts")
    links = [len(base.body_links(path)) for path in concepts]
    mean = ratio(sum(links), len(concepts))
    contradictions, gaps = (
        sum(len(callouts(vault.note(path), kind)) for path in concepts) for kind in ("contradiction", "gap")
    )
    forms = Counter(written_form(base, link) for path in base.linking_pages for link in vault.links(path))
    lines = [
        Figure("mean_links_per_concept", "Avg wikilinks per concept", mean, f"{mean:.1f}"),
        count_figure("isolated_concepts", "Isolated concepts (0 links)", links.count(0), "info"),
        count_figure("contradictions", "Unresolved contradictions", contradictions, "warning"),
        count_figure("gaps", "Knowledge gaps", gaps, "info"),
        count_figure("short_form_links", "Short-form wikilinks", forms["short"], "error"),
        count_figure("missing_prefix_links", "Missing subfolder prefix", forms["unprefixed"], "error"),
        count_figure("cross_project_links", "Cross-project refs", forms["foreign"], "error"),
    ]
    return [Figures(lines)]


def _index(base: KnowledgeBase) -> list[Block]:
    entries = [] if base.index in base.vault.settings.left_out else base.index_entries[:_INDEX_ROWS]
    rows = [[Verbatim(cell) if _PLAIN_LINK.fullmatch(cell) else cell for cell in entry] for entry in entries]
    columns = [Column(name, name.title()) for name in IndexRow._fields]
    return [Table("entries", "", columns, rows, None, "no entries")]


def _health(base: KnowledgeBase) -> list[Block]:
    days = uncompiled(base)
    remark = (
        Remark(f"{len(days)} raw captures need compilation", "warning") if days else Remark("healthy", "good")
    )
    return [remark, Datum("uncompiled", days)]


def _size_status(size: int) -> Cell:
    if size > VERY_LARGE_BYTES:
        return Cell("very-large", "⚠ VERY LARGE", "error")
    return Cell("large", "LARGE", "warning") if size > LARGE_BYTES else Cell("ok", "OK")


def _sizes(base: KnowledgeBase) -> list[Block]:
    columns = [Column("folder", "Folder"), Column("bytes", "Size", "number"), Column("status", "Status")]
    rows = [
        (capture.day, Cell(capture.size, f"{capture.size / 1024:.1f} KB"), _size_status(capture.size))
        for capture in base.captures
    ]
    total = sum(capture.size for capture in base.captures)
    is_over = total > VERY_LARGE_BYTES
    text = f"{total / _MEGABYTE:.2f} MB{' ⚠ over 2 MB' if is_over else ''}"
    blocks: list[Block] = [
        Table("captures", "", columns, rows, None),
        Figures(
            [Figure("total_bytes", Verbatim("Total _raw/"), total, text, "warning" if is_over else "")], True
        ),
        Datum("total_is_large", is_over),
    ]
    if any(capture.size > LARGE_BYTES for capture in base.captures):
        blocks.append(Remark(Verbatim("Tip: Run /mmc on recent captures to keep the vault current.")))
    return blocks


class SessionContext(NamedTuple):
    state: Literal["missing", "fresh", "stale"]
    updated: str | None


def _maturity_figures(base: KnowledgeBase) -> dict[str, int]:
    """The number of concepts with each status. A superseded one also counts under its status."""
    counts = dict.fromkeys((*_MATURITIES, "superseded"), 0)
    for note in map(base.vault.note, base.pages("concepts")):
        counts[note.get("status") if note.get("status") in _MATURITIES else "seedling"] += 1
        counts["superseded"] += bool(note.get("superseded_by"))
    return counts


def _context_figures(base: KnowledgeBase) -> SessionContext:
    if not base.vault.exists(base.context):
        return SessionContext("missing", None)
    updated, compiled = base.vault.note(base.context).get("updated"), base.state.last_compiled
    if moment_or_none(updated) is None:
        return SessionContext("stale", None)
    return SessionContext("stale" if is_before(updated, compiled) else "fresh", str(updated))


def uncompiled(base: KnowledgeBase) -> list[str]:
    return [capture.day for capture in base.captures if capture.day not in base.state.ingested]


def _stale_references(base: KnowledgeBase) -> list[str]:
    paths = (string(source.get("source_path")) for source in base.state.sources.values())
    return [path for path in paths if path and not base.has_path(path)]


def _total_cost(base: KnowledgeBase) -> float:
    cost: Any = base.state.file.values.get("total_cost_usd")
    return float(cost) if type(cost) in (int, float) and abs(cost) < 1e15 else 0.0  # and so not NaN
