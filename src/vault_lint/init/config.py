"""A `.vault-lint.toml` that fits the vault, and the schemas that it names."""

import json
import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import encrypted_files
from vault_lint.init import habits
from vault_lint.init.drafts import Setup, quoted, quoted_list, toml_value, with_lines
from vault_lint.init.habits import Exclusion, anchored, is_excluded
from vault_lint.init.inference import MIN_NOTES, groups, kept_conventions
from vault_lint.model.paths import fold, join
from vault_lint.model.text import counted, text_start
from vault_lint.vault.reader import Readers
from vault_lint.workspace.discovery import absolute
from vault_lint.workspace.workspace import Workspace, path_from, shown_path

_REPORT_NOTE = "Vault problems"
_OPENING_COMMENTS = re.compile(r"\ufeff?(?:(?:#[^\r\n]*\r?\n)+(?=\r?\n|\Z))?")
_OPENING = "# Settings of vault-lint. All are optional; `vault-lint rule` lists the rules.\n"
_SCHEMA_FOLDER = ".schemas"


def draft_config(setup: Setup, workspace: Workspace, *, infer_schemas: bool) -> None:
    vault = workspace.vault
    profile = f" (profile {workspace.shown_profile})" if workspace.shown_profile else ""
    place = shown_path(workspace.root) + profile
    setup.found.append(
        f"Found {counted(len(vault.notes), 'note')} in {'this folder' if place == '.' else place}."
    )
    templates = [path for path in vault.documents if vault.obsidian.is_template(path)]
    if templates:
        more = counted(len(templates), "more file")
        setup.found.append(f"Obsidian's settings name {more} as templates, which will not be checked.")
    for name, text in workspace.profile.settings_to_copy(workspace.options.notify).items():
        setup.found.append(f"The settings in ~/{name} will be copied, so that hooks and CI have them too.")
        setup.create(workspace.root / name, text)
    if workspace.profile.name == "okf":
        setup.found.append(
            "OKF allows broken links, so they are warnings and do not stop a commit. "
            "To make them stop it, add --strict to the hook's arguments."
        )
    if titles := vault.readers.titles:
        names = " and ".join(titles)
        setup.found.append(f"Links will be checked as {names} {'read' if len(titles) > 1 else 'reads'} them.")
    path = absolute(workspace.options.config or workspace.root / vault.config.folder / CONFIG_NAME)
    if os.path.lexists(path):
        _draft_backups(setup, workspace, path)
        _add_to_config(setup, path, _draft_schemas(setup, workspace, path, []) if infer_schemas else "")
        return
    missing = habits.missing_links(workspace)
    excluded = habits.exclusions(vault, missing)
    unwritten = habits.unwritten_names(
        vault, [fault for fault in missing if not is_excluded(fault.path, excluded)]
    )
    settings = _fitted_settings(setup, workspace, excluded, unwritten)
    entries = _draft_schemas(setup, workspace, path, excluded) if infer_schemas else ""
    setup.create(path, _OPENING + settings + entries + _suggested_conventions(setup, workspace, excluded))
    _draft_backups(setup, workspace, path)


def _fitted_settings(
    setup: Setup, workspace: Workspace, excluded: list[Exclusion], unwritten: set[str]
) -> str:
    profile = workspace.profile.name
    # With profile = "okf", files beside a bundle that declares no version would count as concepts.
    is_worth_naming = workspace.options.profile or profile not in ("obsidian", "okf")
    text = f"\nprofile = {quoted(profile)}\n" if is_worth_naming else ""
    text += _readers_entry(workspace.vault.readers)
    allowed, unwritten = habits.date_patterns(workspace.vault, unwritten)
    if allowed:
        setup.found.append("Notes link to dates that have no note. Such links will not be reported.")
    if any(exclusion.holds == habits.PASTED for exclusion in excluded):
        allowed += habits.PROJECT_FILES
        setup.found.append("A page from the web may link to its project's files, such as CONTRIBUTING.md.")
    if allowed:
        text += f"\n# Links to these need no file.\nallow-missing = {quoted_list(allowed)}\n"
    if evidence := habits.linking_ahead(workspace, unwritten):
        setup.found.append(f"{evidence} {habits.UNWRITTEN_LINKS_PASS}")
        text += (
            "\n# Linking to a note before writing it is fine. Likely typos and deleted notes still fail.\n"
        )
        text += 'unwritten-links = "warning"\n'
    for exclusion in excluded:
        place = shown_path(workspace.root / exclusion.path)
        size = f" ({counted(exclusion.notes, 'note')})" if exclusion.is_folder else ""
        setup.found.append(f"{place}{size} looks like {exclusion.holds}, so it will not be checked.")
    if excluded:
        rows = "".join(f"    {quoted(exclusion.pattern)},  # {exclusion.holds}\n" for exclusion in excluded)
        text += f"\n# Not checked, though other notes can still link to them.\nexclude = [\n{rows}]\n"
    return text


def _readers_entry(readers: Readers) -> str:
    """Return the config entry for the readers, commented out if it would make the check stricter."""
    names = sorted({reader.name for reader in readers.others})
    if readers.obsidian:
        names.insert(0, "obsidian")
    if not names:
        return ""
    if len(names) == 1:
        return f"\n# The program in which links must work.\nreader = {quoted(names[0])}\n"
    return (
        "\n# A link that fails in only one of these is a warning. To make it an error:\n"
        f"# reader = {quoted_list(names)}\n"
    )


def _notes_to_learn_from(workspace: Workspace, excluded: list[Exclusion]) -> list[str]:
    vault = workspace.vault
    paths = [path for path in vault.notes if not is_excluded(path, excluded)]
    secret = encrypted_files(vault.snapshot, paths)  # a schema would list their keys and values
    return [path for path in paths if path not in secret]


def _suggested_conventions(setup: Setup, workspace: Workspace, excluded: list[Exclusion]) -> str:
    """Return the conventions that the vault keeps, as comments. A profile has rules of its own for them."""
    if workspace.profile.name != "obsidian":
        return ""
    entries = list(kept_conventions(workspace.vault, _notes_to_learn_from(workspace, excluded)))
    if not entries:
        return ""
    setup.found.append("The config will suggest, as comments, the conventions that the notes already keep.")
    blocks = ("".join(f"# {line}\n" for line in ("[[conventions]]", *lines)) for lines in entries)
    return (
        "\n# Your notes keep these conventions today. To hold new ones to them, remove the # marks.\n\n"
        + "\n".join(blocks)
    )


def _draft_schemas(setup: Setup, workspace: Workspace, config: Path, excluded: list[Exclusion]) -> str:
    """Draft the schema files, and return their entries for the config."""
    entries = ""
    for group in groups(workspace.vault, _notes_to_learn_from(workspace, excluded)):
        file = _free_path(setup, workspace.root / _SCHEMA_FOLDER, group.name)
        setup.create(file, json.dumps(group.schema, indent=2, ensure_ascii=False) + "\n")
        entries += "\n[[schemas]]\n"
        if patterns := group.selector.files.patterns:
            entries += f"files = {quoted_list(patterns)}\n"
        if kind := group.selector.where.get("type"):
            entries += f"where = {{ type = {quoted(kind)} }}\n"
        entries += (schema := f"schema = {quoted(path_from(config.parent, file))}\n")
        if group.folders:
            entries += (
                "\n# Every note here has that type, so one without frontmatter fails too.\n[[schemas]]\n"
            )
            entries += f"files = {quoted_list(group.folders)}\n{schema}"
    if not entries:
        setup.left.append(
            f"Drafted no schema: that takes {MIN_NOTES} notes of one type or folder that have none yet."
        )
    return entries


def _free_path(setup: Setup, folder: Path, name: str) -> Path:
    stem = "-".join(re.findall(r"[^\W_]+", fold(name)))[:50] or "notes"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.schema.json" for number in count(1))
    return next(path for path in paths if path not in setup.drafts and not os.path.lexists(path))


def _add_to_config(setup: Setup, path: Path, entries: str) -> None:
    def extend(text: str) -> str | None:
        extended = with_lines(text, len(text), entries)
        return extended if toml_value(extended, "schemas") else None  # it cannot follow `schemas = [...]`

    if entries:
        setup.add(path, entries, extend)
    elif path not in setup.drafts:
        setup.keep(path)


# The settings for a vault that Obsidian Git backs up.


def _has_obsidian_git(snapshot: Snapshot) -> bool:
    for file in snapshot.root.glob(".*/community-plugins.json"):  # Obsidian's folder can have any dot-name
        with suppress(OSError, SettingsError):
            enabled = read_settings(
                snapshot.read_setting(f"{file.parent.name}/{file.name}") or b"", "JSON"
            ).value
            if isinstance(enabled, list) and "obsidian-git" in enabled:
                return True
    return False


def _draft_backups(setup: Setup, workspace: Workspace, config: Path) -> None:
    """Add the backup settings that the config lacks, unless it has `backups` already."""
    if not _has_obsidian_git(workspace.vault.snapshot):
        return
    text = setup.text_of(config) or ""
    if toml_value(text, "backups"):
        return
    addition = '\n# A hook that fails would stop Obsidian Git\'s backups.\nbackups = "pass"\n'
    setup.found.append(
        "Obsidian Git is enabled. It stops pushing when a hook fails, so its backups will always pass."
    )
    if not toml_value(text, "unwritten-links"):
        addition += '\n# A backup can come before a linked note is written.\nunwritten-links = "warning"\n'
        setup.found.append(
            f"A backup can come before a linked note is written. {habits.UNWRITTEN_LINKS_PASS}"
        )
    if not (note := toml_value(text, "report-note")):
        names = (f"{_REPORT_NOTE}{f' {number}' if number > 1 else ''}.md" for number in count(1))
        note = next(name for name in names if not os.path.lexists(workspace.root / name))
        addition += f"\n# The hook lists the findings here, for Obsidian.\nreport-note = {quoted(note)}\n"
    setup.found.append(f'The hook will list the findings in "{shown_path(workspace.root / note)}".')
    setup.add(config, addition, lambda text: _with_keys(text, addition))
    _ignore(setup, workspace, note)


def _with_keys(text: str, addition: str) -> str:
    """Add them after the opening comments. Later in the file, a key would belong to a table."""
    start = opening.end() if (opening := _OPENING_COMMENTS.match(text)) else 0
    # The blank line that starts the addition goes between it and the old text.
    return with_lines(text, start, addition if start > text_start(text) else addition[1:] + "\n")


def _ignore(setup: Setup, workspace: Workspace, note: str) -> None:
    repo, file = workspace.vault.snapshot.repo, workspace.root / ".gitignore"
    if repo and repo.ignores([join(workspace.vault.prefix, note)]):
        return
    addition = f"# vault-lint's report, which every commit rewrites.\n{anchored(note)}\n"
    if os.path.lexists(file):
        setup.add(file, addition, lambda text: with_lines(text, len(text), addition))
    else:
        setup.create(file, addition)
