"""mnemo's health report, in its order. Every ranking is by the number of notes, then by name."""

from collections import Counter

from vault_lint.links.graph import is_orphan
from vault_lint.model import shell
from vault_lint.model.counting import ranked
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, join, name_of, without_md
from vault_lint.model.sections import (
    Breakdown,
    Cell,
    Column,
    Datum,
    Figure,
    Items,
    Parts,
    Remark,
    Section,
    Table,
    command_remark,
    count_figure,
)
from vault_lint.model.text import encode
from vault_lint.model.typos import without_separators
from vault_lint.profiles.mnemo.agents import AgentSections
from vault_lint.profiles.mnemo.handoff import triage
from vault_lint.profiles.mnemo.rules import good_name
from vault_lint.profiles.mnemo.settings import MnemoSettings, settings_of, title_of
from vault_lint.profiles.survey import (
    NOTE,
    TYPE,
    ProfileStatus,
    StatusInput,
    bad_dates_table,
    chores,
    dropped_tags_table,
    merges_list,
)
from vault_lint.rules.tags import rare_tags, tag_uses
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault

_TOP_UNRESOLVED = 10
_GAP_NOTES = 5
_NOTES, _TAG = Column("notes", "Notes", "number"), Column("tag", "Tag")
_TOP_TAGS, _TOP_HUBS, _CANDIDATES, _RESOLVABLE_ITEMS = 15, 5, 30, 25
_HOW_TO_RESOLVE = (
    "A link resolves only to a note with exactly its name. Write that note, and link it to its hub."
)
_MIGRATION = (
    "This handoff has the legacy format. To migrate it, run these in order in mnemo's plugin folder. "
    "Each only shows its changes until you add --apply."
)
# The general sections would list these again.
_REPEATED = {"graph": ("hubs",), "links": ("orphans", "orphan_count", "isolated", "wanted")}


def _is_under(tag: str, parent: str) -> bool:
    """Whether the tag is the parent or nested in it. As in Obsidian, `atom/clay` is also `atom`."""
    return bool(parent) and (fold(tag) + "/").startswith(fold(parent) + "/")


def _unwritten_notes(vault: Vault) -> dict[str, int]:
    """The missing notes, by how many notes link to them. Each has the first spelling that is met."""
    spellings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for path in vault.notes:
        missing = (
            without_md(link.path)
            for link, outcome in vault.outcomes(path)
            if outcome.trouble == "missing" and link.form.place != "comment"
        )
        counts.update({spellings.setdefault(fold(name), name) for name in missing if not is_attachment(name)})
    return ranked(counts)


def report(survey: StatusInput) -> ProfileStatus:
    vault, settings = survey.vault, settings_of(survey.vault)
    vault.load(vault.checked)
    notes, unwritten, agents = set(vault.notes), _unwritten_notes(vault), AgentSections(survey, settings)
    tagged = {tag: notes.intersection(uses) for tag, uses in tag_uses(vault).items()}
    tags = ranked({tag: len(paths) for tag, paths in tagged.items() if paths})
    unsectioned, misnamed = (
        sorted({seen.path for seen in survey.diagnostics if seen.rule == rule})
        for rule in ("missing-section", "bad-filename")
    )
    sections = [
        Section.of("claude_mem", "claude-mem", agents.claude_mem()),
        Section.of("cross_runtime", "Cross-runtime recall", agents.cross_runtime()),
        Section.of("taxonomy", "Notes by type", _taxonomy(vault, settings, tagged)),
        Section.of("structure", "Structure", _structure(vault, unsectioned, misnamed)),
        Section.of("unresolved", "Unresolved links", _unresolved(survey, settings, unwritten)),
        Section.of("tags", "Tags", _tags(survey, tags)),
        Section.of("hubs", "Top hubs", _hubs(vault, settings)),
        Section.of("staleness", "Review candidates", _candidates(survey)),
        Section.of("content_lint", "Content lint", _content_lint(survey, settings)),
        Section.of("handoff", "Handoff", _handoff(survey, settings)),
        Section.of("research_gaps", "Research gaps", _gaps(vault, settings, tags, unwritten)),
        Section.of("autocompact", "Autocompact window", agents.autocompact()),
        Section.of("memory_index", "Memory index", agents.memory_index()),
        Section.of("agent_settings", "Ignored settings", agents.damage()),
    ]
    add_section = f'Add "{settings.links_section}" to'
    actions = chores(
        (add_section, len(unsectioned), "note", "vault-lint check --select missing-section"),
        ("Rename", len(misnamed), "file", "vault-lint fix --unsafe-fixes --select bad-filename"),
    )
    return ProfileStatus([part for part in sections if part.blocks], actions=actions, repeated=_REPEATED)


def _taxonomy(vault: Vault, settings: MnemoSettings, tagged: dict[str, set[str]]) -> Parts:
    file = settings.file
    source = file.path if file.is_read else None
    yield Figure("date", "Date", vault.today().isoformat())
    yield Figure("config", "Config", source, source or "the default taxonomy")
    yield Figure("total", "Total notes", len(vault.notes))
    rows, others = [], set(vault.notes)
    for name, kind in settings.taxonomy.items():
        typed = {path for tag, paths in tagged.items() if _is_under(tag, kind.tag) for path in paths}
        roles = [role for role, target in settings.roles.items() if target == name]
        rows.append((name, len(typed), kind.prefix, kind.tag, Cell(roles, ", ".join(roles) or "none")))
        others -= typed
    columns = (TYPE, _NOTES, Column("prefix", "Prefix"), _TAG, Column("roles", "Roles"))
    yield Table("types", "", columns, rows, None)
    routes = ", ".join(f"{role} → {name}" for role, name in settings.roles.items())
    yield Figure("routing", "Routing", settings.routing, routes or "unavailable", "" if routes else "warning")
    yield Figure("other", "Other", len(others))
    problems = [f"{file.path} {file.damage}"] if file.damage else []
    problems += [problem.message for problem in (*settings.problems, *settings.taxonomy_problems)]
    yield Items("config_problems", "In the config", [*problems, *filter(None, [settings.role_advice])])


def _structure(vault: Vault, unsectioned: list[str], misnamed: list[str]) -> Parts:
    lists = (
        Items("orphans", "Orphans", [path for path in vault.notes if is_orphan(vault, path)], paths=True),
        Items("missing_links_section", "Missing links section", unsectioned, paths=True),
        Items("bad_file_names", "Bad file names", misnamed, paths=True, for_people=False),
    )
    for block in lists:
        yield count_figure(f"{block.key}_total", block.title, len(block.items), "warning")
    yield from lists
    renames = [(path, good_name(path) or None) for path in misnamed]
    yield Table("renames", "Bad file names", [NOTE, Column("name", "New name")], renames)


def _unresolved(survey: StatusInput, settings: MnemoSettings, unwritten: dict[str, int]) -> Parts:
    prefix, rows = settings.prefix_of_role("moc"), []
    for target, notes in unwritten.items():
        wanted = f"{target}.md"
        file = wanted.removesuffix(name_of(wanted)) + (good_name(wanted) or name_of(wanted))
        topic = without_md(name_of(file))
        hub = prefix + topic if prefix and not settings.is_prefixed(topic) else None
        rows.append((target, notes, file, hub))
    hubs = Column("hub", "Pointing to", minor=True)
    columns = (Column("target", "Target"), _NOTES, Column("note", "Write"), hubs)
    yield Table("top", "Most wanted", columns, rows, _TOP_UNRESOLVED)
    yield Figure("total", "Unwritten notes", len(rows))
    if rows:
        yield Remark(_HOW_TO_RESOLVE)
    for target, _, file, _ in rows[:_TOP_UNRESOLVED]:
        if file != f"{target}.md":
            names = map(shell.quote, (target, join(survey.root, file)))
            advice = "One of these names is not allowed for a file. After writing the note, run {}."
            yield command_remark(advice, " ".join((survey.hint("vault-lint rename link"), *names)))


def _tags(survey: StatusInput, tags: dict[str, int]) -> Parts:
    twins = rare_tags(survey.vault)
    once = {tag: twins.get(tag) for tag, notes in tags.items() if notes == 1}
    yield Figure("total", "Tags", len(tags))
    yield Figure("used_once_total", "Used once", len(once))
    yield Breakdown("top", "Top tags", tags, cap=_TOP_TAGS)
    rows = [(tag, Cell(twin, twin or "")) for tag, twin in once.items()]
    yield Table("used_once", "Used once", [_TAG, Column("twin", "Likely twin")], rows)
    yield merges_list(once, survey.hint)
    yield dropped_tags_table(survey.vault, survey.vault.notes)


def _hubs(vault: Vault, settings: MnemoSettings) -> Parts:
    prefix = settings.prefix_of_role("moc")
    paths = (path for path in vault.notes if prefix and title_of(path).startswith(prefix))
    rows = list(ranked({path: len(vault.backlinks(path)) for path in paths}).items())
    yield Table("top", "", [NOTE, Column("backlinks", "Backlinks", "number")], rows, _TOP_HUBS, "none")


def _gaps(vault: Vault, settings: MnemoSettings, tags: dict[str, int], unwritten: dict[str, int]) -> Parts:
    """Common tags that have no hub, and common unwritten notes that have no source note."""
    hub, source = settings.prefix_of_role("moc"), settings.prefix_of_role("source")
    gaps = [
        ("topic", "#" + tag, notes, hub + (tag[:1].upper() + tag[1:]).replace("/", " "))
        for tag, notes in tags.items()
        if hub
        and notes >= _GAP_NOTES
        and not any(_is_under(tag, kind.tag) for kind in settings.taxonomy.values())
    ]
    gaps += [
        ("source", target, notes, source + name_of(target).removeprefix(source))
        for target, notes in list(unwritten.items())[:_TOP_UNRESOLVED]
        if source and notes >= _GAP_NOTES
    ]
    titles = {without_separators(title_of(path)) for path in vault.documents}
    columns = [
        Column("kind", "Gap"),
        Column("subject", "About"),
        _NOTES,
        Column("suggestion", "Suggested note"),
    ]
    yield Table("gaps", "", columns, [gap for gap in gaps if without_separators(gap[-1]) not in titles])


def _candidates(survey: StatusInput) -> Parts:
    schedule, policy, due = survey.schedule, survey.schedule.policy, survey.schedule.due
    yield count_figure("total", "Candidates", len(due), "warning")
    types = sorted({clock.type for clock in schedule.clocks})
    thresholds = {name: policy.type_days.get(name, policy.default_days) for name in types}
    yield Datum("thresholds", {**thresholds, "default": policy.default_days})
    overdue, budget = Column("overdue", "Days overdue", "number"), Column("budget", "Budget", "number")
    columns = [overdue, TYPE, Column("anchor", "Since"), Column("anchor_source", "From"), budget, NOTE]
    rows = [
        (clock.overdue, clock.type, clock.since.isoformat(), clock.source, clock.budget, clock.path)
        for clock in due
    ]
    yield Table("candidates", "", columns, rows, _CANDIDATES)
    yield bad_dates_table(schedule.bad_dates)
    if due:
        advice = "If a note is still valid, set `reviewed:` to today with {}."
        yield command_remark(advice, survey.hint("vault-lint review") + " --stamp NOTE")


def _content_lint(survey: StatusInput, settings: MnemoSettings) -> Parts:
    """Show the command for the content lint. It needs a language model, so the report does not run it."""
    if settings.lints_content:
        judge = shell.quote(f"claude -p --model {shell.quote(settings.model)}")
        command = f"{survey.hint('vault-lint review')} --judge {judge}"
        advice = "The config enables the content lint. To send the most overdue notes to a model, run {}."
        yield command_remark(advice, command)
        yield Datum("command", command)


def _migration(vault: Vault, handoff: str) -> dict[str, str]:
    """Each step, with the command of mnemo's script for it."""
    note, archive = vault.root / handoff, vault.root / f"{without_md(handoff)} Archive.md"
    steps = {
        "Turn blocks into pointers": ("migrate-handoff-to-index", note),
        "Split the archive by month": ("split-handoff-archive", archive),
        "Relink the pointers": ("relink-orphan-pointers", note),
        "Copy open items back to session notes": ("backfill-tails-from-archive", vault.root),
    }
    return {
        step: f"python3 scripts/{name}.py {shell.quote(str(path))}" for step, (name, path) in steps.items()
    }


def _handoff(survey: StatusInput, settings: MnemoSettings) -> Parts:
    """The triage of the handoff note, if it is oversized and in the legacy format."""
    vault = survey.vault
    match = names_of(vault).resolve(settings.handoff_note, "") if settings.handoff_note else None
    text = vault.text(match.path) if match else ""
    if not match or len(encode(text)) <= settings.handoff_bytes:
        return
    found = triage(text, vault.today(), settings.keep_days)
    if not found["blocks"] or match.path in survey.private_files():
        return
    size, ceiling = found.pop("bytes"), found.pop("ceiling")
    yield Figure("bytes", "Size", size, f"{size / 1024:.1f} KB, over {settings.handoff_bytes // 1024} KB")
    yield Figure("blocks_total", "Blocks", found.pop("blocks_total"))
    yield Figure("open_total", "Open items", found.pop("open_total"))
    freed = f"{ceiling['freed_bytes']:,} bytes ({ceiling['freed_pct']:.2f}%) could be freed"
    yield Figure("ceiling", "Ceiling", ceiling, freed)
    by_class = {name: sums["blocks"] for name, sums in found["classes"].items()}
    yield Breakdown("blocks_by_class", "Blocks by class", by_class)
    resolvable = [f"{item['block_date']}: {item['text']}" for item in found["items"] if item["resolvable"]]
    yield Items("resolvable_items", "Resolvable items", resolvable, _RESOLVABLE_ITEMS)
    archive = fold(f"{settings.handoff_note} Archive")
    archives = [path for path in vault.notes if fold(title_of(path)).startswith(archive)]
    yield Items("archives", "Archives", archives, paths=True)
    yield from (Datum(key, value) for key, value in found.items())
    migration = _migration(vault, match.path)
    yield Remark(_MIGRATION)
    yield from (command_remark(f"{step}: {{}}", command) for step, command in migration.items())
    yield Datum("migration", list(migration.values()))
