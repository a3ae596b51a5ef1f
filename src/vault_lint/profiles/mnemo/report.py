"""mnemo's health report, in its order."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vault_lint.links.graph import graph_of, is_orphan
from vault_lint.model import shell
from vault_lint.model.counting import ranked
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, join, name_of, without_md
from vault_lint.model.sections import (
    Action,
    Block,
    Breakdown,
    Cell,
    Column,
    Datum,
    Figure,
    Figures,
    Items,
    Remark,
    Section,
    Table,
    command_remark,
    count_figure,
)
from vault_lint.model.text import counted, encode
from vault_lint.model.typos import without_separators
from vault_lint.profiles.mnemo.agents import AgentSections
from vault_lint.profiles.mnemo.handoff import triage
from vault_lint.profiles.mnemo.rules import good_name
from vault_lint.profiles.mnemo.settings import MnemoSettings, settings_of, title_of
from vault_lint.profiles.survey import (
    NOTE,
    ProfileStatus,
    StatusInput,
    bad_dates_table,
    dropped_tags_table,
    merges_list,
)
from vault_lint.rules.schedule import Schedule
from vault_lint.rules.tags import rare_tags, tag_uses
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault

_TOP_UNRESOLVED = 10
_GAP_NOTES = 5
_NOTES = Column("notes", "Notes", "number")
_TOP_TAGS, _TOP_HUBS, _CANDIDATES, _RESOLVABLE_ITEMS = 15, 5, 30, 25
_MIGRATION = (
    "This handoff has the legacy format. To migrate it, run these in order in mnemo's plugin folder. "
    "Each only shows its changes until you add --apply."
)
# The general sections would list these again.
_REPEATED = {"graph": ("hubs",), "links": ("orphans", "orphan_count", "isolated", "wanted")}


class Gap(NamedTuple):
    kind: str  # "topic" or "source"
    subject: str
    notes: int
    suggestion: str


def _is_under(tag: str, parent: str) -> bool:
    """Whether the tag is the parent or nested in it. As in Obsidian, `atom/clay` is also `atom`."""
    return bool(parent) and (fold(tag) + "/").startswith(fold(parent) + "/")


class Counts:
    """The counts of tags, types and links. Every ranking is by the number of notes, then by name."""

    def __init__(self, vault: Vault) -> None:
        vault.load(vault.checked)
        self._vault = vault
        self._settings = settings_of(vault)
        notes = set(vault.notes)
        self._tagged = {tag: notes.intersection(uses) for tag, uses in tag_uses(vault).items()}
        self.tags = ranked({tag: len(paths) for tag, paths in self._tagged.items() if paths})
        self.unresolved = self._unresolved()

    def _unresolved(self) -> dict[str, int]:
        spellings: dict[str, str] = {}
        counts: Counter[str] = Counter()
        for path in self._vault.notes:
            missing = (
                without_md(link.path)
                for link, outcome in self._vault.outcomes(path)
                if outcome.trouble == "missing" and link.form.place != "comment"
            )
            counts.update(
                {spellings.setdefault(fold(name), name) for name in missing if not is_attachment(name)}
            )
        return ranked(counts)

    def by_type(self) -> tuple[dict[str, int], int]:
        """The number of notes with each type's tag, and the number with none."""
        typed = {
            name: {path for tag, paths in self._tagged.items() if _is_under(tag, kind.tag) for path in paths}
            for name, kind in self._settings.taxonomy.items()
        }
        others = set(self._vault.notes).difference(*typed.values())
        return {name: len(paths) for name, paths in typed.items()}, len(others)

    def hubs(self) -> dict[str, int]:
        prefix, incoming = self._settings.prefix_of_role("moc"), graph_of(self._vault).incoming
        paths = (path for path in self._vault.notes if prefix and title_of(path).startswith(prefix))
        return ranked({path: len(incoming.get(path, ())) for path in paths})

    def hub_for(self, target: str) -> str | None:
        prefix = self._settings.prefix_of_role("moc")
        if self._settings.is_prefixed(target):
            return None  # the name has a type prefix already
        return prefix + name_of(target) if prefix else None

    def gaps(self) -> list[Gap]:
        hub, source = map(self._settings.prefix_of_role, ("moc", "source"))
        type_tags = [kind.tag for kind in self._settings.taxonomy.values()]
        candidates = [
            Gap("topic", "#" + tag, notes, hub + (tag[:1].upper() + tag[1:]).replace("/", " "))
            for tag, notes in self.tags.items()
            if hub and not any(_is_under(tag, parent) for parent in type_tags)
        ] + [
            Gap("source", target, notes, source + name_of(target).removeprefix(source))
            for target, notes in list(self.unresolved.items())[:_TOP_UNRESOLVED]
            if source
        ]
        titles = {without_separators(title_of(path)) for path in self._vault.documents}
        return [
            gap
            for gap in candidates
            if gap.notes >= _GAP_NOTES and without_separators(gap.suggestion) not in titles
        ]


def report(survey: StatusInput) -> ProfileStatus:
    vault = survey.vault
    settings, counts = settings_of(vault), Counts(vault)
    agents = AgentSections(survey, settings)
    unsectioned, misnamed = (
        sorted({seen.path for seen in survey.diagnostics if seen.rule == rule})
        for rule in ("missing-section", "bad-filename")
    )
    orphans = list(filter(partial(is_orphan, vault), vault.notes))
    hubs = Table(
        "top",
        "",
        [NOTE, Column("backlinks", "Backlinks", "number")],
        [*counts.hubs().items()],
        _TOP_HUBS,
        "none",
    )
    gap_columns = [
        Column("kind", "Gap"),
        Column("subject", "About"),
        _NOTES,
        Column("suggestion", "Suggested note"),
    ]
    sections = [
        *agents.claude_mem(),
        *agents.cross_runtime(),
        Section("taxonomy", "Notes by type", _taxonomy(vault, settings, counts)),
        Section("structure", "Structure", _structure(orphans, unsectioned, misnamed)),
        Section("unresolved", "Unresolved links", _unresolved(counts, survey)),
        Section("tags", "Tags", _tags(vault, counts, survey.hint)),
        Section("hubs", "Top hubs", [hubs]),
        Section("staleness", "Review candidates", _candidates(survey.schedule, survey.hint)),
        *_content_lint(survey, settings),
        *_handoff(vault, settings),
        Section("research_gaps", "Research gaps", [Table("gaps", "", gap_columns, counts.gaps())]),
        *agents.autocompact(),
        *agents.memory_index(),
        *agents.damage(),
    ]
    advice = f'Add "{settings.links_section}" to {counted(len(unsectioned), "note")}'
    actions = [Action(advice, "vault-lint check --select missing-section")] if unsectioned else []
    if misnamed:
        rename = "vault-lint fix --unsafe-fixes --select bad-filename"
        actions.append(Action(f"Rename {counted(len(misnamed), 'file')}", rename))
    return ProfileStatus(sections, actions=actions, repeated=_REPEATED)


def _taxonomy(vault: Vault, settings: MnemoSettings, counts: Counts) -> list[Block]:
    by_type, others = counts.by_type()
    rows = []
    for name, kind in settings.taxonomy.items():
        roles = [role for role, target in settings.roles.items() if target == name]
        rows.append((name, by_type[name], kind.prefix, kind.tag, Cell(roles, ", ".join(roles) or "none")))
    columns = [
        Column("type", "Type"),
        _NOTES,
        Column("prefix", "Prefix"),
        Column("tag", "Tag"),
        Column("roles", "Roles"),
    ]
    file = settings.file
    problems = [f"{file.path} {file.damage}"] if file.damage else []
    problems += [problem.message for problem in (*settings.problems, *settings.taxonomy_problems)]
    routes = ", ".join(f"{role} → {name}" for role, name in settings.roles.items())
    source = file.path if file.exists and not file.damage else None
    return [
        Figures(
            [
                Figure("date", "Date", vault.today().isoformat()),
                Figure("config", "Config", source, source or "the default taxonomy"),
                count_figure("total", "Total notes", len(vault.notes)),
            ]
        ),
        Table("types", "", columns, rows, None),
        Figures(
            [
                Figure(
                    "routing",
                    "Routing",
                    settings.routing,
                    routes or "unavailable",
                    "" if routes else "warning",
                ),
                count_figure("other", "Other", others),
            ]
        ),
        Items("config_problems", "In the config", [*problems, *filter(None, [settings.role_advice])]),
    ]


def _structure(orphans: list[str], unsectioned: list[str], misnamed: list[str]) -> list[Block]:
    renames = [(path, good_name(path) or None) for path in misnamed]
    lists = (
        ("orphans", "Orphans", orphans),
        ("missing_links_section", "Missing links section", unsectioned),
        ("bad_file_names", "Bad file names", misnamed),
    )
    return [
        Figures([count_figure(f"{key}_total", label, len(paths), "warning") for key, label, paths in lists]),
        *(
            Items(key, label, paths, paths=True, for_people=paths is not misnamed)
            for key, label, paths in lists
        ),
        Table("renames", "Bad file names", [NOTE, Column("name", "New name")], renames),
    ]


def _unresolved(counts: Counts, survey: StatusInput) -> list[Block]:
    columns = [
        Column("target", "Target"),
        _NOTES,
        Column("note", "Write"),
        Column("hub", "Pointing to", minor=True),
    ]
    rows, renames = [], []
    for target, notes in counts.unresolved.items():
        wanted = f"{target}.md"
        file = wanted.removesuffix(name_of(wanted)) + (good_name(wanted) or name_of(wanted))
        rows.append((target, notes, file, counts.hub_for(without_md(file))))
        if file != wanted and len(rows) <= _TOP_UNRESOLVED:
            names = map(shell.quote, (target, join(survey.root, file)))
            renames.append(" ".join((survey.hint("vault-lint rename link"), *names)))
    advice = "A link resolves only to a note with exactly its name. Write that note, and link it to its hub."
    rename = "One of these names is not allowed for a file. After writing the note, run {}."
    return [
        Table("top", "Most wanted", columns, rows, _TOP_UNRESOLVED),
        Figures([count_figure("total", "Unwritten notes", len(rows))]),
        *([Remark(advice)] if rows else []),
        *(command_remark(rename, command) for command in renames),
    ]


def _tags(vault: Vault, counts: Counts, hint: Callable[[str], str]) -> list[Block]:
    twins = rare_tags(vault)
    once = [
        (tag, Cell(twins.get(tag), twins.get(tag) or "")) for tag, notes in counts.tags.items() if notes == 1
    ]
    return [
        Figures(
            [
                count_figure("total", "Tags", len(counts.tags)),
                count_figure("used_once_total", "Used once", len(once)),
            ]
        ),
        Breakdown("top", "Top tags", counts.tags, cap=_TOP_TAGS),
        Table("used_once", "Used once", [Column("tag", "Tag"), Column("twin", "Likely twin")], once),
        merges_list({tag: twins.get(tag) for tag, _ in once}, hint),
        dropped_tags_table(vault, vault.notes),
    ]


def _candidates(schedule: Schedule, hint: Callable[[str], str]) -> list[Block]:
    policy, due = schedule.policy, schedule.due
    types = sorted({clock.type for clock in schedule.clocks})
    thresholds = {name: policy.type_days.get(name, policy.default_days) for name in types}
    columns = [
        Column("overdue", "Days overdue", "number"),
        Column("type", "Type"),
        Column("anchor", "Since"),
        Column("anchor_source", "From"),
        Column("budget", "Budget", "number"),
        NOTE,
    ]
    rows = [
        (clock.overdue, clock.type, clock.since.isoformat(), clock.source, clock.budget, clock.path)
        for clock in due
    ]
    advice = "If a note is still valid, set `reviewed:` to today with {}."
    return [
        Figures([count_figure("total", "Candidates", len(due), "warning")]),
        Datum("thresholds", {**thresholds, "default": policy.default_days}),
        Table("candidates", "", columns, rows, _CANDIDATES),
        bad_dates_table(schedule.bad_dates),
        *([command_remark(advice, hint("vault-lint review") + " --stamp NOTE")] if due else []),
    ]


def _content_lint(survey: StatusInput, settings: MnemoSettings) -> list[Section]:
    """Show the command for the content lint. It needs a language model, so the report does not run it."""
    if not settings.lints_content:
        return []
    judge = shell.quote(f"claude -p --model {shell.quote(settings.model)}")
    command = f"{survey.hint('vault-lint review')} --judge {judge}"
    advice = "The config enables the content lint. To send the most overdue notes to a model, run {}."
    return [
        Section("content_lint", "Content lint", [command_remark(advice, command), Datum("command", command)])
    ]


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


def _handoff(vault: Vault, settings: MnemoSettings) -> list[Section]:
    """The handoff section, for an oversized note in the legacy format only."""
    match = names_of(vault).resolve(settings.handoff_note, "") if settings.handoff_note else None
    text = vault.text(match.path) if match else ""
    if not match or len(encode(text)) <= settings.handoff_bytes:
        return []
    found = triage(text, vault.today(), settings.keep_days)
    if not found["blocks"]:
        return []
    ceiling, classes = found["ceiling"], found["classes"]
    texts = {
        "bytes": ("Size", f"{found['bytes'] / 1024:.1f} KB, over {settings.handoff_bytes // 1024} KB"),
        "blocks_total": ("Blocks", None),
        "open_total": ("Open items", None),
        "ceiling": (
            "Ceiling",
            f"{ceiling['freed_bytes']:,} bytes ({ceiling['freed_pct']:.2f}%) could be freed",
        ),
    }
    resolvable = [f"{item['block_date']}: {item['text']}" for item in found["items"] if item["resolvable"]]
    migration = _migration(vault, match.path)
    archive = fold(f"{settings.handoff_note} Archive")
    blocks: list[Block] = [
        Figures([Figure(key, label, found[key], shown) for key, (label, shown) in texts.items()]),
        Breakdown("blocks_by_class", "Blocks by class", {name: classes[name]["blocks"] for name in classes}),
        Items("resolvable_items", "Resolvable items", resolvable, _RESOLVABLE_ITEMS),
        Items(
            "archives",
            "Archives",
            [path for path in vault.notes if fold(title_of(path)).startswith(archive)],
            paths=True,
        ),
        *(Datum(key, value) for key, value in found.items() if key not in texts),
        Remark(_MIGRATION),
        *(command_remark(f"{step}: {{}}", command) for step, command in migration.items()),
        Datum("migration", list(migration.values())),
    ]
    return [Section("handoff", "Handoff", blocks)]
