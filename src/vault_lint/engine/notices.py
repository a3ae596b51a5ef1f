"""Notices about anything that would make a result misleading."""

import os
from collections.abc import Iterator

from vault_lint.common.limits import MAX_SYMLINKED_FILES
from vault_lint.config.obsidian import LOADED_FILES
from vault_lint.config.patterns import Globs
from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.engine.selection import empty_selections
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folder_of, folders_holding, name_of
from vault_lint.rules.schema import configured_schemas
from vault_lint.vault.vault import Vault


def notices(workspace: Workspace) -> Iterator[str]:
    vault, root = workspace.vault, shown_path(workspace.root)
    if not any(map(kind_of, vault.files)):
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
    yield from workspace.profile.notices(vault, in_hook=workspace.options.in_hook)
    yield from empty_selections(workspace)
    for name in workspace.options.select:
        if name not in workspace.checker.levels.rules:
            yield f"the rule {name} belongs to another profile than {workspace.profile.name}; see --profile"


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
    for selector, schema in configured_schemas(vault):
        if selector.files and not selector.files.match_any(paths):
            yield _matches_nothing(schema.name, selector.files)
    entries = [("a [[sections]] entry", entry.selector.files) for entry in config.sections]
    entries += [("an [[overrides]] entry", entry.files) for entry in config.overrides]
    for name, files in entries:
        # An inbox is often empty, so only what looks like a typo is worth a notice on every commit.
        if files and not files.match_any(paths) and (hint := _folder_meant(vault, files)):
            yield _matches_nothing(name, files) + hint


def _matches_nothing(name: str, files: Globs) -> str:
    patterns = ", ".join(f'"{pattern}"' for pattern in files.patterns)
    return (
        f"{name} applies to no note: nothing matches {patterns}; "
        "patterns start at the vault's folder, and case matters"
    )


def _folder_meant(vault: Vault, files: Globs) -> str:
    """A hint at a folder whose name is like one that the patterns start with and that does not exist."""
    folders = folders_holding(vault.files)
    by_name = {fold(name_of(folder)): folder for folder in sorted(folders, reverse=True)}
    for wanted in map(folder_of, files.starts):
        if not os.path.isdir(vault.root / wanted):
            from vault_lint.links.near_names import NearNames

            name = fold(name_of(wanted))
            for near in [name] if name in by_name else NearNames(by_name).nearest(name):
                return f'; did you mean the folder "{by_name[near]}"?'
    return ""
