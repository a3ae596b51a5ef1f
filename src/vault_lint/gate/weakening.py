"""Find the new findings that a change hides, through its own edits to the baseline or the config."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.repo import blob_id
from vault_lint.gate.baseline import BASELINE_NAME, read_baseline
from vault_lint.gate.change import Change, compare_change, unaccepted
from vault_lint.gate.comparison import Comparison
from vault_lint.model.diagnostic import HIDING, LEVELS, Diagnostic, subtract, tally
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import kind_of
from vault_lint.model.paths import join, name_of, relative
from vault_lint.model.text import counted, first_few
from vault_lint.rules.schemas import configured_schemas
from vault_lint.rules.suppressions import weakened_check
from vault_lint.workspace.results import locate
from vault_lint.workspace.workspace import Workspace

_MOST_LISTED = 10


def weakened(changes: Sequence[Change], comparison: Comparison, edited: set[str]) -> list[Diagnostic]:
    """A finding for the config, and one for the baseline, if it hides any. `edited` are the settings."""
    change, options = changes[0], changes[0].after.options
    is_wanted = weakened_check.name in (options.select or [weakened_check.name])
    before = change.before.vault
    had_notes = any(map(before.is_checked, (path for path in before.documents if kind_of(path) == "note")))
    if not is_wanted or weakened_check.name in options.ignore or not had_notes:
        return []  # a vault's first commit has no earlier check to weaken
    try:
        return list(_weakened(changes, comparison, _configs(change, edited)))
    except VaultLintError:  # the earlier config or baseline is broken, so it checked nothing
        return []


def tasks_to_compare(change: Change) -> set[str] | None:
    """The few checks that can have new findings after an edit to the config; None if any can.

    Such an edit affects every check, and an agent's hook compares after each tool. The vault under
    the earlier config is kept in the cache, so it has the earlier results of all the others.
    """
    try:
        configs = _configs(change, set(change.changed_settings()))
        strict = change.under_earlier(configs) if configs else None
    except VaultLintError:
        return None
    if strict is None or strict.after.root != change.after.root or change.is_rerooted:
        return None
    change.before.checker.twin = strict.before.checker
    affected = strict.after.checker.rechecked_since(strict.before.checker)
    return affected | change.after.checker.finding_more_than(strict.after.checker)


def _configs(change: Change, edited: set[str]) -> list[str]:
    """The edited files that are a config, and then those that were one of its schemas."""
    named = change.after.options.config
    own = change.after.vault_path(named) if named else None
    nested = tuple(f"{folder}/" for folder in change.after.vault.nested)  # each reports on its own config
    edited = {path for path in edited if not path.startswith(nested)}
    configs = sorted(path for path in edited if name_of(path) == CONFIG_NAME or path == own)
    if others := edited - {*configs, BASELINE_NAME}:
        vault = change.before.vault
        snapshot = replace(vault.snapshot, settings_read=set())
        configured_schemas(vault.at(snapshot, vault.settings))
        configs += sorted(others & snapshot.settings_read)
    return configs


def _weakened(changes: Sequence[Change], comparison: Comparison, configs: list[str]) -> Iterator[Diagnostic]:
    change, then, new_then = changes[0], changes[0], comparison
    if configs:
        strict = [parent.under_earlier(configs) for parent in changes]
        then, new_then = strict[0], compare_change(strict)
    would_be = unaccepted(then, new_then, read_baseline(then.before))
    unreported = _beyond(would_be, then, unaccepted(change, comparison), change)
    by_config = _beyond(unreported, then, comparison.new, change) if configs else []
    if by_config:
        yield from _finding(change, configs[0], then.after, by_config)
    yield from _finding(change, BASELINE_NAME, then.after, subtract(unreported, tally(by_config)))


def _beyond(
    found: list[Diagnostic], then: Change, reported: list[Diagnostic], now: Change
) -> list[Diagnostic]:
    """The errors and warnings that are not among those reported, or only at a milder level."""
    root, earlier_root = now.after.vault.prefix, then.after.vault.prefix
    paths = {path for each in reported for path in (each.path, each.about) if path}
    renames = {path: relative(join(root, path), earlier_root) for path in paths}
    hidden = []
    for level, enough in (("error", ["error"]), ("warning", ["error", "warning"])):
        kept = [each for each in reported if each.severity in enough]
        # Another reader can report the same link under another rule.
        links = {(renames[each.path], each.at) for each in kept if each.link}
        left = subtract((each for each in found if each.severity == level), tally(kept, renames))
        hidden += [each for each in left if (each.path, each.at) not in links]
    return hidden


def _finding(
    change: Change, path: str, workspace: Workspace, hidden: list[Diagnostic]
) -> Iterator[Diagnostic]:
    after = change.after
    if after.scope != ("",):
        hidden = [found for found in hidden if after.in_scope(found.path)]
    finding = Diagnostic(path, None, "", kind=HIDING, rule=weakened_check.name, advice="")
    # The stricter side decides, or the change could turn this rule off too.
    level = min((side.checker.levels.of(finding) for side in (after, change.before)), key=LEVELS.index)
    if not hidden or level == "off":
        return
    listed = [found._replace(advice="") for found in hidden[:_MOST_LISTED]]
    entries = [
        f"{found.path}:{found.line} {found.severity}[{found.rule}] {found.message}"
        for found in (located.finding for located in locate(workspace, listed))
    ]
    entries += [""] * (len(hidden) - len(listed))
    message = (
        f"this change to {name_of(path)} hides {counted(len(hidden), 'finding')} that it adds itself: "
        + " | ".join(first_few(entries, _MOST_LISTED))
    )
    subject = blob_id(ascii(sorted(tally(hidden).items())).encode())[:12]
    yield finding._replace(message=message, subject=subject, severity=level)
