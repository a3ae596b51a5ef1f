"""Notices about anything that would make a result misleading."""

import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from vault_lint.config.obsidian import LOADED_FILES
from vault_lint.config.patterns import Globs
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.model.counting import grouped
from vault_lint.model.errors import MAX_SYMLINKED_FILES
from vault_lint.model.note import kind_of
from vault_lint.model.paths import (
    MARKERS,
    fold,
    folder_of,
    folders_holding,
    folders_up,
    is_hidden,
    is_within,
    name_of,
)
from vault_lint.model.shell import quote
from vault_lint.model.typos import NearNames
from vault_lint.rules.schemas import configured_schemas
from vault_lint.vault.vault import Vault
from vault_lint.workspace.results import Result
from vault_lint.workspace.workspace import Workspace, shown_path

_FEWEST_LINKS = 4
_SAMPLE = 200


def notices(workspace: Workspace) -> Iterator[str]:
    vault, root = workspace.vault, shown_path(workspace.root)
    if not (vault.nested or any(map(kind_of, vault.documents)) or any(map(kind_of, vault.files))):
        yield f"found no notes in {root}; name the vault's folder with --vault"
    if app := vault.readers.unchosen_app:
        yield f"{root} is a {app} vault, which links differently, so link errors are warnings"
    for link in vault.partly_listed():
        yield (
            f"{shown_path(vault.root / link)} leads to over {MAX_SYMLINKED_FILES:,} files, and the rest are "
            "not listed, so links to missing files are warnings"
        )
    yield from _invalid_settings(vault)
    for _, schema in configured_schemas(vault):
        yield from schema.notices
    # A nested vault shares the config, and most of its entries are about other folders.
    if not vault.config.pattern_prefix:
        yield from _entries_without_effect(vault)
    yield from _rules_without_effect(workspace)
    yield from workspace.profile.notices(in_hook=workspace.options.in_hook)
    yield from _empty_selections(workspace)


def _rules_without_effect(workspace: Workspace) -> Iterator[str]:
    """A notice for each rule that the user has turned on, and that has nothing to work with."""
    vault, profile, config = workspace.vault, workspace.profile, workspace.vault.config
    names = list(workspace.options.select)
    if not (config.pattern_prefix or vault.nested):  # or else the rule may be meant for another vault
        tables = (config.rules, *(entry.rules for entry in config.overrides))
        names += [name for table in tables for name, level in table.items() if level != "off"]
    for name in dict.fromkeys(names):
        if (rule := workspace.checker.levels.rules.get(name)) is None:
            yield f"the rule {name} belongs to another profile than {profile.name}; see --profile"
        elif rule.lacks and (lack := rule.lacks(vault)):
            yield f"the rule {name} is on, and checks nothing: {lack}"


def _skipped_by_obsidian(vault: Vault, path: str) -> str:
    """Return which of Obsidian's settings excludes the path, or "". A folder's path ends with a slash."""
    if fold(path) in vault.obsidian.template_folders:
        return "is Obsidian's template folder"
    if fold(path) in vault.obsidian.template_files:
        return "is a template in Obsidian's settings"
    if vault.obsidian.is_template(path):
        return "is in Obsidian's template folder"
    return 'matches "Excluded files" in Obsidian\'s settings' if vault.obsidian.is_ignored(path) else ""


def _empty_selections(workspace: Workspace) -> Iterator[str]:
    """A notice for each path on the command line that exists and selects nothing to check."""
    vault, root = workspace.vault, workspace.root
    folders: set[str] | None = None
    for path in filter(None, workspace.scope):
        if any(is_within(path, nested) or is_within(nested, path) for nested in vault.nested):
            continue  # the other vault checks it
        if path in vault.snapshot.files:
            if (is_hidden(path) and path not in vault.settings_files) or not vault.is_checked(path):
                cause = _skipped_by_obsidian(vault, path) or "is excluded, git-ignored or hidden"
                yield f"{shown_path(root / path)} {cause}: not checked"
        elif os.path.isdir(root / path):
            if folders is None:
                folders = folders_holding(filter(vault.is_checked, filter(kind_of, vault.files)))
            if path not in folders:
                cause = _skipped_by_obsidian(vault, path + "/")
                why = f"{cause}: not checked" if cause else "holds no note that is checked"
                yield f"{shown_path(root / path)} {why}"
        elif os.path.lexists(root / path):
            yield f"{shown_path(root / path)} is not among the files that this run sees: not checked"


def _invalid_settings(vault: Vault) -> Iterator[str]:
    """Notices about Obsidian's files that are read only for paths. The others are reported on loading."""
    for path in vault.settings_files:
        if kind_of(path) and not path.endswith(LOADED_FILES):
            try:
                read_settings(vault.snapshot.read(path), "JSON", empty={})
            except (OSError, SettingsError) as error:
                cause = error.line_and_cause if isinstance(error, SettingsError) else error.strerror
                yield f"{shown_path(vault.root / path)} cannot be read ({cause}); its paths are not checked"


def _entries_without_effect(vault: Vault) -> Iterator[str]:
    config, paths = vault.config, vault.snapshot.files
    for pattern, folder in (*config.exclude.idle_exceptions(), *config.review.exclude.idle_exceptions()):
        yield (
            f'"{pattern}" has no effect: as in git, nothing comes back from an excluded folder; '
            f'exclude what "{folder}" holds, not the folder, as in "{folder}/*"'
        )
    # Each with whether it must match. An inbox is often empty, so for most only a likely typo gets a notice.
    entries = [(schema.name, selector.files, True) for selector, schema in configured_schemas(vault)]
    entries += [("a [[conventions]] entry", entry.selector.files, True) for entry in config.conventions]
    entries += [("a [[sections]] entry", entry.selector.files, False) for entry in config.sections]
    for entry in config.overrides:
        if set(entry.rules.values()) != {"off"} or not entry.files.match_any(paths):
            entries.append(("an [[overrides]] entry", entry.files, False))
    for name, files, must_match in entries:
        if not files or _matches_checked(vault, files):
            continue
        if skipped := next(filter(files.match, filter(vault.is_document, paths)), None):
            yield _all_excluded(vault, name, skipped)
        elif not files.match_any(paths) and ((hint := _folder_meant(vault, files)) or must_match):
            yield _matches_nothing(name, files) + hint
    for convention in config.conventions:
        counts = filter(None, (convention.links_in, convention.links_out))
        for files in (
            convention.no_links_to,
            *convention.targets.values(),
            *(count.uncounted for count in counts),
        ):
            if hint := _folder_meant(vault, files):
                yield f'nothing matches "{", ".join(files.patterns)}" in a [[conventions]] entry{hint}'


def _matches_checked(vault: Vault, files: Globs) -> bool:
    """Whether the patterns match a file that is checked. The folders that they start with are tried first."""
    likely = (path for start in files.starts for path in vault.paths_in(folder_of(start)))
    return any(
        files.match(path) and (vault.is_checked(path) or path.startswith(vault.nested))
        for path in chain(likely, vault.snapshot.files)
    )


def _all_excluded(vault: Vault, name: str, path: str) -> str:
    if cause := _skipped_by_obsidian(vault, path):
        folder = folder_of(path) + "/"
        pattern = folder if _skipped_by_obsidian(vault, folder) else path
        why = f'{cause}; to check it, add "!{pattern}" to `exclude` in the config'
    elif vault.config.exclude.match(path):
        why = f'matches "{vault.config.exclude.pattern_for(path)}" in `exclude`; remove that or the entry'
    else:
        why = "is git-ignored, or skipped by the profile"
    shown = path if vault.target_only(path) is None else "each"
    return f"{name} applies to no note, since all that it matches are excluded: {shown} {why}"


def _matches_nothing(name: str, files: Globs) -> str:
    patterns = ", ".join(f'"{pattern}"' for pattern in files.patterns)
    return (
        f"{name} applies to no note: nothing matches {patterns}; "
        "patterns start at the vault's folder, and case matters"
    )


def _folder_meant(vault: Vault, files: Globs) -> str:
    """A hint at a folder whose name is like one that the patterns start with and that does not exist."""
    for wanted in map(folder_of, files.starts):
        if not os.path.isdir(vault.root / wanted) and wanted[:1] != "!":
            folders = sorted(folders_holding(vault.files), reverse=True)
            by_name = {fold(name_of(folder)): folder for folder in folders}
            name = fold(name_of(wanted))
            for near in [name] if name in by_name else NearNames(by_name).nearest(name):
                return f'; did you mean the folder "{by_name[near]}"?'
    return ""


def _side(path: str, rival: str) -> str:
    """The outermost folder that holds the path and not the other candidate, or ""."""
    return ["", *(above for above in folders_up(folder_of(path)) if not is_within(rival, above))][-1]


def several_vaults(result: Result) -> Iterator[str]:
    """A notice if what is checked as one vault is several, such as translations side by side.

    The sign is that most ambiguous links stay in their own folder, and also match a file in the next.
    """
    workspace, vault = result.workspace, result.workspace.vault
    ambiguous = [found for found in result.diagnostics if found.link_trouble == "ambiguous"]
    if len(ambiguous) < _FEWEST_LINKS or workspace.options.vault:
        return
    if any(os.path.lexists(workspace.root / marker) for marker in MARKERS if marker != CONFIG_NAME):
        return
    sample = ambiguous[:: len(ambiguous) // _SAMPLE + 1]
    sides: Counter[str] = Counter()
    for found in sample:
        end = vault.dialect.follow(found.path, found.link) if found.link else None
        if end and end.path and end.meant and (side := _side(end.path, end.meant)):
            sides[side] += is_within(found.path, side)
    for siblings in grouped((folder_of(side), side) for side in sorted(+sides)).values():
        if len(siblings) < 2 or 2 * sum(sides[side] for side in siblings) < len(sample):
            continue
        if 2 * sum(is_within(path, folder_of(siblings[0])) for path in vault.notes) >= len(vault.notes):
            first, second = (shown_path(workspace.root / side) for side in siblings[:2])
            yield (
                f"{first}, {second} and the folders beside them look like separate vaults; "
                f"check one at a time with `--vault {quote(first)}`, or put a .vault-lint.toml in each"
            )
            return
