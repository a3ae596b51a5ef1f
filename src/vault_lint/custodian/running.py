"""What the custodian does: find the store, then report findings, fix them, or relocate memories."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from vault_lint.custodian.relocation import add_relocation, as_move
from vault_lint.files.repo import GitError
from vault_lint.model import shell
from vault_lint.model.diagnostic import SEVERITIES, Diagnostic, Severity, subtract, tally
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import home_folder, is_marked
from vault_lint.model.plan import moved_path
from vault_lint.profiles.mif.decay import Candidate, compression_candidates
from vault_lint.profiles.mif.layout import flavour, memories
from vault_lint.profiles.mif.settings import store_of, store_problems
from vault_lint.profiles.okf import bundle_profile
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.profiles.settings_files import settings_outside
from vault_lint.refactor.fix import FixOptions, repair
from vault_lint.vault.vault import Vault
from vault_lint.workspace.discovery import repository_at
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.results import locate, path_shower
from vault_lint.workspace.workspace import Options, Workspace, shown_path
from vault_lint.write.draft import Draft

_PROFILES = ("mif", "okf")
_CONFIG = "~/.config/mnemonic/config.json"
_DEFAULT_STORE = "~/.claude/mnemonic"
_DEFAULT_ORG = "default"

# The rules of each category of the custodian's report.
_RULES = {
    "frontmatter": (
        *("schema-violation", "invalid-frontmatter", "misplaced-frontmatter", "unreadable-file"),
        *("merge-conflict", "namespace-mismatch", "unfilled-placeholder", "unlisted-citation"),
    ),
    "collisions": ("duplicate-id", "slug-collision"),
    "links": (
        *("broken-link", "missing-attachment", "broken-heading", "broken-block"),
        *("ambiguous-link", "malformed-link"),
    ),
    "relationships": (
        *("unknown-relationship", "broken-relationship", "unmirrored-relationship", "temporal-order"),
        "invalid-store-config",
    ),
    "bidirectional": ("missing-backreference",),
    "decay": ("outdated-strength", "invalid-decay"),
    "orphans": ("orphan-memory",),
    "summarize": ("compression-candidate",),
}
_CATEGORIES = {rule: category for category, rules in _RULES.items() for rule in rules}


# The store is the vault around the current folder, else the one that mnemonic's config names.


def open_store(options: Options) -> list[Workspace]:
    """Open the store's vaults. Each has the profile `mif`, unless it is an OKF bundle."""
    if options.profile not in (None, *_PROFILES):
        raise VaultLintError(
            f"the custodian works on MIF stores and OKF bundles, not {options.profile} vaults"
        )
    is_named = bool(options.vault or options.config or options.profile or options.paths)
    if not is_named and not _is_in_vault(options):
        store = _configured_store()
        options.notify(f"there is no vault here; using mnemonic's store, {store}")
        options = options._replace(vault=store, paths=_own_roots(store))
    opened = open_workspaces(options)
    stores = [workspace for workspace in opened if workspace.profile.name in _PROFILES]
    stores = stores or open_workspaces(options._replace(profile="mif"))
    if not any(store.profile.name == "okf" or memories(store.vault) for store in stores):
        options.notify("found no memories here; name the store with --vault")
    return stores


def _is_in_vault(options: Options) -> bool:
    """Whether the current folder has memories or is in a marked vault. A project's README is not enough."""
    here = Path.cwd().resolve()
    if home_folder().is_relative_to(here):
        return is_marked(here)  # too much to search
    return any(
        workspace.profile.name in _PROFILES
        or (here.is_relative_to(workspace.root) and is_marked(workspace.root))
        for workspace in open_workspaces(options._replace(leave_no_trace=True))
    )


def _configured_store() -> Path:
    file = settings_outside(Path(os.path.expanduser(_CONFIG)))
    if file.damage:
        raise VaultLintError(f"{file.path}:{file.line}: this file {file.damage}")
    named = file.values.get("memory_store_path") or _DEFAULT_STORE
    if not isinstance(named, str):
        raise VaultLintError(f'{file.path}: memory_store_path must be a string, such as "{_DEFAULT_STORE}"')
    if not os.path.isdir(store := os.path.expanduser(named)):
        raise VaultLintError(
            f"there is no memory store in {shown_path(Path.cwd().resolve())} or at {store}; "
            f"name it with --vault, or set memory_store_path in {_CONFIG}"
        )
    return Path(store).resolve()


def _own_roots(store: Path) -> tuple[Path, ...]:
    """The folders of the repository's organisation and of `default`; () stands for the whole store."""
    url = None
    with suppress(GitError):
        repo = repository_at(Path.cwd().resolve())
        url = repo.ask("config", "--get", "remote.origin.url") if repo else None
    org = re.split("[/:]", (url or "").rstrip("/"))[-2:-1]
    if not org or org[0] not in os.listdir(store):
        return ()
    return tuple(store / name for name in dict.fromkeys((org[0], _DEFAULT_ORG)) if (store / name).is_dir())


# The operations


def _category_of(diagnostic: Diagnostic) -> str:
    if diagnostic.violated_key == "relationships":
        return "relationships"
    return _CATEGORIES.get(diagnostic.rule, "frontmatter")


def _is_in_store(workspace: Workspace, path: str) -> bool:
    """Whether the file is a memory, a concept or one of the store's own, and not an ordinary note."""
    vault = workspace.vault
    is_okf = workspace.profile.name == "okf"
    if is_okf and (kind_of(path) != "note" or bundle_profile(vault).is_in_bundle(path)):
        return True
    if flavour(vault, path) or any(problem.path == path for problem in store_problems(vault)):
        return True
    # A file that cannot be read may be a memory.
    is_unread = path in vault.unreadable_folders() or vault.note(path).has_unknown_properties
    return store_of(vault).is_bundle and (is_unread or is_reserved(path))


class Preset(NamedTuple):
    """Which rules an operation runs, and how it reports their findings."""

    categories: tuple[str, ...]
    always_fixes: bool = False  # even without --fix
    unlinks: bool = False  # a link that cannot be repaired becomes plain text
    blocking_rules: tuple[str, ...] = ()  # of other categories; they prevent its fix, and are warnings here
    extra_rules: tuple[str, ...] = ()  # of other categories, reported as they are
    needs_title: bool = False  # a memory without one is an error

    @property
    def rules(self) -> tuple[str, ...]:
        own = [rule for category in self.categories for rule in _RULES[category]]
        if "relationships" in self.categories:
            own.append("schema-violation")  # it finds malformed edges
        return tuple(dict.fromkeys((*own, *self.blocking_rules, *self.extra_rules)))

    def writes(self, *, fix: bool) -> bool:
        return self.always_fixes or (fix and "summarize" not in self.categories)

    def narrowed(self, workspace: Workspace) -> Workspace:
        """The vault with only these rules selected, except those that its config turns off."""
        levels = workspace.vault.config.rules
        off = tuple(rule for rule in self.rules if levels.get(rule) == "off")
        return workspace.selecting(self.rules, off)

    def covers(self, workspace: Workspace, diagnostic: Diagnostic) -> bool:
        """Whether this operation reports the finding."""
        is_added = diagnostic.rule in self.blocking_rules + self.extra_rules
        is_wanted = is_added or _category_of(diagnostic) in self.categories
        return is_wanted and _is_in_store(workspace, diagnostic.path)

    def grade(self, vault: Vault, diagnostic: Diagnostic) -> tuple[Severity, str]:
        """The finding's severity and category in this operation's report."""
        if diagnostic.rule in self.blocking_rules:
            return "warning", self.categories[0]
        category = _category_of(diagnostic)
        is_title = self.needs_title and diagnostic.violated_key == "title"
        if is_title and not str(vault.note(diagnostic.path).get("title") or "").strip():
            return "error", category
        return ("info" if category == "summarize" else diagnostic.severity), category


PRESETS = {
    "audit": Preset(("frontmatter", "collisions", "links", "relationships", "decay", "orphans")),
    "validate-memories": Preset(("frontmatter", "collisions"), needs_title=True),
    "validate-links": Preset(("links",), unlinks=True, extra_rules=("broken-relationship",)),
    "validate-relationships": Preset(("relationships",)),
    "ensure-bidirectional": Preset(("bidirectional",), blocking_rules=("unknown-relationship",)),
    "decay": Preset(("decay",), always_fixes=True),
    "summarize": Preset(("summarize",)),
}


class CustodianFinding(NamedTuple):
    """One finding. Its fields are the keys of a finding in JSON."""

    severity: Severity
    category: str
    message: str
    file_path: str  # from the current folder
    line: int
    rule: str | None = None
    fixed: bool = False


class CustodianResult(NamedTuple):
    """What a run found, and which of it was fixed."""

    items: list[CustodianFinding]
    candidates: list[Candidate] | None = None  # only for `summarize`
    withheld: dict[str, int] | None = None  # the counts of fixes that need another flag

    @property
    def fixed(self) -> int:
        return sum(item.fixed for item in self.items)

    @property
    def has_errors_left(self) -> bool:
        return any(item.severity == "error" and not item.fixed for item in self.items)


def _in_order(items: Iterable[CustodianFinding]) -> list[CustodianFinding]:
    return sorted(
        items, key=lambda item: (SEVERITIES.index(item.severity), item.file_path, item.line, item.message)
    )


def _items(
    preset: Preset, workspace: Workspace, diagnostics: Iterable[Diagnostic], *, fixed: bool = False
) -> Iterator[CustodianFinding]:
    for finding, _, _, diagnostic, _ in locate(workspace, diagnostics):
        severity, category = preset.grade(workspace.vault, diagnostic)
        yield CustodianFinding(
            severity, category, finding.message, finding.path, finding.line, finding.rule, fixed
        )


def _found(preset: Preset, workspace: Workspace) -> list[Diagnostic]:
    return [diagnostic for diagnostic in workspace.diagnostics() if preset.covers(workspace, diagnostic)]


def inspect(preset: Preset, workspaces: Sequence[Workspace]) -> CustodianResult:
    """Report the preset's findings, and change nothing."""
    items = _in_order(item for store in workspaces for item in _items(preset, store, _found(preset, store)))
    if "summarize" not in preset.categories:
        return CustodianResult(items)
    listed = {item.file_path for item in items}
    candidates = (
        candidate._replace(path=path_shower(workspace)(candidate.path))
        for workspace in workspaces
        for candidate in compression_candidates(workspace.vault)
    )
    return CustodianResult(items, [candidate for candidate in candidates if candidate.path in listed])


def apply_fixes(
    preset: Preset, workspaces: Sequence[Workspace], draft: Draft, *, unsafe: bool, dry_run: bool
) -> CustodianResult:
    """Add the fixes to the draft. Except in a dry run, remaining findings have their new line numbers."""
    found = [_found(preset, workspace) for workspace in workspaces]
    withheld = repair(draft, workspaces, FixOptions(unsafe, preset.unlinks, preset.covers)).withheld
    items: list[CustodianFinding] = []
    for workspace, before in zip(workspaces, found, strict=True):
        current = draft.current(workspace)
        after = before if current is workspace else _found(preset, current)
        gone = subtract(before, tally(after))
        items += _items(preset, workspace, gone, fixed=True)
        if dry_run:
            items += _items(preset, workspace, subtract(before, tally(gone)))
        else:
            items += _items(preset, current, after)
    return CustodianResult(_in_order(items), withheld=withheld)


def relocate(workspaces: list[Workspace], draft: Draft, old: str, new: str) -> CustodianResult:
    """Add the moves and the rewritten references to the draft."""
    workspace, move = as_move(workspaces, old, new)
    show = path_shower(workspace)
    if move.old == move.new:
        message = "OLD and NEW are the same, so nothing was moved"
        return CustodianResult([CustodianFinding("warning", "relocate", message, show(move.old), 1)])
    staying = add_relocation(draft, workspace, move)
    items = []
    for path in staying:
        places = (shell.quote(show(place)) for place in (path, moved_path(path, {move.old: move.new})))
        command = " ".join((as_run("vault-lint mv", workspace), *places))
        advice = f"this is not a memory, so it stays; `{command}` moves it"
        items.append(CustodianFinding("warning", "relocate", advice, show(path), 1))
    for change in draft.changes:
        before, after = (shown_path(draft.snapshot.top / path) for path in (change.old, change.new))
        message = f"moved to {after}" if before != after else "its references were updated"
        items.append(CustodianFinding("info", "relocate", message, before, 1, fixed=True))
    for checked in draft.new_findings():
        serious = (diagnostic for diagnostic in checked.diagnostics if diagnostic.severity != "info")
        items += _items(PRESETS["audit"], checked.workspace, serious)
    return CustodianResult(_in_order(items))
