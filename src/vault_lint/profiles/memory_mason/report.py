"""Memory Mason's status report, with the headings and line shapes of its `mms` command."""

from collections import Counter
from pathlib import Path
from typing import Any

from vault_lint.model.counting import ratio
from vault_lint.model.dates import moment_or_none
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join, name_of
from vault_lint.model.sections import (
    Cell,
    Column,
    Datum,
    Figure,
    Figures,
    Items,
    Parts,
    Remark,
    Section,
    Table,
    Verbatim,
    count_figure,
)
from vault_lint.model.text import counted, regex
from vault_lint.profiles.memory_mason.layout import (
    ARTICLE_FOLDERS,
    LARGE_BYTES,
    VERY_LARGE_BYTES,
    Capture,
    IndexRow,
    KnowledgeBase,
    State,
    callouts,
    index_entries,
    is_before,
    knowledge_bases,
)
from vault_lint.profiles.memory_mason.rules_state import unreadable_values
from vault_lint.profiles.memory_mason.settings import NOT_FOUND
from vault_lint.profiles.settings_files import mapping, string, whole_number
from vault_lint.profiles.survey import ProfileStatus, StatusInput, chores, counts_by

_MATURITIES = ("seedling", "growing", "evergreen")
_AREAS = {"concepts": "concepts", "synthesis": "synthesis", "MOCs": "atlas", "sessions": "sessions"}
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
    chosen, private = _chosen(survey), survey.private_files()
    # Most sections draw on the state or the manifest.
    bases = [base for base in chosen if private.isdisjoint((base.state.file.path, base.state.manifest.path))]
    if left_out := len(chosen) - len(bases):
        survey.notify(f"left out {counted(left_out, 'knowledge base')} more private than the output file")
    if not bases:
        return ProfileStatus()
    sections, markdown, waiting = [], [], 0
    for number, base in enumerate(bases):
        captures = [capture for capture in base.captures if private.isdisjoint(capture.chunks)]
        for section in _sections(base, captures, survey):
            # The first keeps the plain keys, so that a script does not break when a project is added.
            sections.append(section._replace(key=f"{section.key}:{base.folder}") if number else section)
            markdown.append(_in_mms_layout(section, base))
        waiting += len(_uncompiled(base, captures))
        for problem in _damage(base):  # it distorts the figures, and /mms has no line for it
            survey.notify(f"{base.path('_meta')}/{problem}")
    actions = chores(("Compile", waiting, "raw capture", "/mmc"))
    folder = bases[0].folder if len(chosen) == 1 else ""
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
    found = ", ".join(base.folder for base in bases)
    raise VaultLintError(f'no subfolder is named "{project}"; found: {found}')


def _sections(base: KnowledgeBase, captures: list[Capture], survey: StatusInput) -> list[Section]:
    private, no_bases = survey.private_files(), Verbatim("none (run /mmc to generate)")
    base_names = [name_of(path) for path in base.base_files if path not in private]
    entries = [] if base.index in private else index_entries(base.vault.text(base.index))
    return [
        Section.of("knowledge_base", "Knowledge Base Status", _summary(base, captures, survey)),
        Section.of("token_economics", "Token Economics", _tokens(base)),
        Section.of("knowledge_graph", "Knowledge Graph", _graph(base)),
        Section.of("maturity", "Maturity", _maturity(base)),
        Section("bases", "Bases", [Items("files", "", base_names, None, no_bases)]),
        Section.of("recent_index", Verbatim("Recent Index (first 5 entries)"), _index(entries[:_INDEX_ROWS])),
        Section.of("health", "Health", _health(_uncompiled(base, captures))),
        Section.of("raw_captures", "Raw Capture Sizes", _sizes(captures)),
    ]


def _uncompiled(base: KnowledgeBase, captures: list[Capture]) -> list[str]:
    ingested = base.state.ingested
    return [capture.day for capture in captures if capture.day not in ingested]


def _damage(base: KnowledgeBase) -> list[str]:
    files = base.state.file, base.state.manifest
    return [f"{name_of(file.path)} {file.damage}" for file in files if file.damage] + [
        f"{name_of(file.path)}: {problem.message}" for file in files for problem in unreadable_values(file)
    ]


def _tally(key: str, label: str, counts: dict[str, int]) -> Figure:
    text = ", ".join(f"{number} {name}" for name, number in counts.items())
    return Figure(key, label, {name.lower(): number for name, number in counts.items()}, text)


def _manifest(state: State) -> Figure:
    is_there, count = state.manifest.is_read, len(state.sources)
    presence = "present" if is_there else "missing"
    value, text = {"state": presence, "sources": count}, f"{presence} ({count} sources)"
    return Figure("manifest", "Manifest", value, text, "" if is_there else "warning")


def _context(base: KnowledgeBase) -> Figure:
    is_there = base.vault.exists(base.context)
    written = base.vault.note(base.context).get("updated") if is_there else None
    updated = str(written) if moment_or_none(written) else None
    is_fresh = updated and not is_before(written, base.state.last_compiled)
    state = "fresh" if is_fresh else "stale" if is_there else "missing"
    value, text = {"state": state, "updated": updated}, f"{state} ({updated or 'never'})"
    return Figure("context", "Context", value, text, "" if is_fresh else "warning")


def _source(state: State, day: str) -> dict[str, str | None]:
    record = state.sources.get(day, {}) | state.ingested.get(day, {})
    return {"day": day} | {key: string(record.get(key)) or None for key in ("hash", "compiled_at")}


def _summary(base: KnowledgeBase, captures: list[Capture], survey: StatusInput) -> Parts:
    state, days = base.state, {"total": len(captures), "uncompiled": len(_uncompiled(base, captures))}
    lines = [
        Figure("vault", "Vault", join(survey.root, base.folder) or "."),
        _tally("articles", "Articles", {label: len(base.pages(area)) for label, area in _AREAS.items()}),
        _tally("raw_captures", "Raw captures", days),
        Figure("last_compiled", "Last compiled", state.last_compiled, state.last_compiled or "never"),
        _manifest(state),
    ]
    if base.context not in survey.private_files():
        lines.append(_context(base))
    yield Figures(lines, bold=True)
    paths = (string(source.get("source_path")) for source in state.sources.values())
    stale = [path for path in paths if path and not base.has_path(path)]
    yield Items("stale_manifest_references", "Stale manifest references", stale)
    yield Items("damaged_files", "Damaged files", _damage(base))
    yield Datum("sources", [_source(state, day) for day in sorted({*state.sources, *state.ingested})])
    cost: Any = state.file.values.get("total_cost_usd")
    is_number = type(cost) in (int, float) and abs(cost) < 1e15  # and so not NaN
    yield Datum("total_cost_usd", float(cost) if is_number else 0.0)


def _token_counts(values: dict[str, Any], prefix: str = "") -> list[int]:
    """The raw, stored and saved tokens, and the saving in per cent."""
    keys = ("raw_tokens", "stored_tokens", "savings_tokens", "savings_percent")
    return [whole_number(values.get(prefix + key)) or 0 for key in keys]


def _tokens(base: KnowledgeBase) -> Parts:
    metrics = mapping(base.state.file.values.get("capture_metrics"))
    count = max(whole_number(metrics.get("capture_count")) or 0, 0)
    metrics = metrics if count else {}
    raw, stored, saved, percent = _token_counts(metrics, "total_")
    yield Figure("captures", "Captures tracked", count)
    yield Figure("raw_tokens", "Raw tokens", raw)
    yield Figure("stored_tokens", "Stored tokens", stored)
    text: str = Verbatim(f"{percent}% ({saved} tokens)")
    yield Figure("savings", "Savings", {"percent": percent, "tokens": saved}, text)

    last = mapping(metrics.get("last_capture"))
    source, time = string(last.get("source")), string(last.get("captured_at"))
    capture = {"source": source, "captured_at": time} if source and time else None
    text = f"{source} ({time})" if capture else "never (never)"
    yield Figure("last_capture", "Last capture", capture, text)
    raw, stored, _, percent = _token_counts(last if capture else {})
    savings = {"percent": percent, "raw": raw, "stored": stored}
    text = Verbatim(f"{percent}% ({raw} -> {stored} tokens)")
    yield Figure("last_capture_savings", "Last capture savings", savings, text)
    yield Remark(_SAVINGS)


def _graph(base: KnowledgeBase) -> Parts:
    vault, concepts = base.vault, base.pages("concepts")
    links = [len(base.body_links(path)) for path in concepts]
    mean = ratio(sum(links), len(concepts))
    contradictions, gaps = (
        sum(len(callouts(vault.note(path), kind)) for path in concepts) for kind in ("contradiction", "gap")
    )
    pages = [*base.pages(*ARTICLE_FOLDERS), *filter(vault.exists, [base.index])]
    forms = Counter(base.written_form(link) for path in pages for link in vault.links(path))
    yield Figure("mean_links_per_concept", "Avg wikilinks per concept", mean, f"{mean:.1f}")
    yield count_figure("isolated_concepts", "Isolated concepts (0 links)", links.count(0), "info")
    yield count_figure("contradictions", "Unresolved contradictions", contradictions, "warning")
    yield count_figure("gaps", "Knowledge gaps", gaps, "info")
    yield count_figure("short_form_links", "Short-form wikilinks", forms["short"], "error")
    yield count_figure("missing_prefix_links", "Missing subfolder prefix", forms["unprefixed"], "error")
    yield count_figure("cross_project_links", "Cross-project refs", forms["foreign"], "error")


def _maturity(base: KnowledgeBase) -> Parts:
    """The number of concepts with each status. A superseded one also counts under its status."""
    notes = [base.vault.note(path) for path in base.pages("concepts")]
    statuses = (note.get("status") if note.get("status") in _MATURITIES else "seedling" for note in notes)
    for status, count in counts_by(_MATURITIES, statuses).items():
        yield Figure(status, status.title(), count)
    yield Figure("superseded", "Superseded", sum(bool(note.get("superseded_by")) for note in notes))


def _index(entries: list[IndexRow]) -> Parts:
    rows = [[Verbatim(cell) if _PLAIN_LINK.fullmatch(cell) else cell for cell in entry] for entry in entries]
    columns = [Column(name, name.title()) for name in IndexRow._fields]
    yield Table("entries", "", columns, rows, None, "no entries")


def _health(days: list[str]) -> Parts:
    if days:
        yield Remark(f"{len(days)} raw captures need compilation", "warning")
    else:
        yield Remark("healthy", "good")
    yield Datum("uncompiled", days)


def _size_status(size: int) -> Cell:
    if size > VERY_LARGE_BYTES:
        return Cell("very-large", "⚠ VERY LARGE", "error")
    return Cell("large", "LARGE", "warning") if size > LARGE_BYTES else Cell("ok", "OK")


def _sizes(captures: list[Capture]) -> Parts:
    sizes = {capture.day: capture.size for capture in captures}
    columns = [Column("folder", "Folder"), Column("bytes", "Size", "number"), Column("status", "Status")]
    rows = [(day, Cell(size, f"{size / 1024:.1f} KB"), _size_status(size)) for day, size in sizes.items()]
    yield Table("captures", "", columns, rows, None)
    total = sum(sizes.values())
    is_over = total > VERY_LARGE_BYTES
    text = f"{total / _MEGABYTE:.2f} MB{' ⚠ over 2 MB' if is_over else ''}"
    figure = Figure("total_bytes", Verbatim("Total _raw/"), total, text, "warning" if is_over else "")
    yield Figures([figure], bold=True)
    yield Datum("total_is_large", is_over)
    if any(size > LARGE_BYTES for size in sizes.values()):
        yield Remark(Verbatim("Tip: Run /mmc on recent captures to keep the vault current."))
