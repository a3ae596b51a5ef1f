"""Allow findings in the config, keeping its comments and layout."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import tomlkit

from vault_lint.config.load import load_config
from vault_lint.config.patterns import Globs
from vault_lint.config.settings import CONFIG_NAME, Config
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_within, join, without_md
from vault_lint.model.plan import Create, edit_between
from vault_lint.model.text import encode, text_start, without_bom
from vault_lint.vault.vault import Vault
from vault_lint.workspace.results import missing_path
from vault_lint.workspace.severity import is_unwritten
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Draft, from_top


def literal(path: str) -> str:
    """Return the pattern that matches this text."""
    pattern = re.sub(r"[*?]|^ | $|[\\\[]", lambda sign: "?" if sign[0] in "\\[" else f"[{sign[0]}]", path)
    return "\\" + pattern if pattern.startswith(("!", "#")) else pattern


class Allowances(NamedTuple):
    """What is to be added to one vault's config."""

    missing: Globs = Globs()  # for `allow-missing`
    unwritten: bool = False  # whether `unwritten-links` becomes "warning"
    lowered: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each rule, and the files in which it only warns

    def with_pattern(self, *patterns: str) -> "Allowances":
        if any("\\" in pattern[1:] for pattern in patterns):
            raise VaultLintError('write the pattern with "/", and without a backslash')
        try:
            return self._replace(missing=Globs((*self.missing.patterns, *patterns), "", ignore_case=True))
        except ValueError as error:
            raise VaultLintError(f"that is not a pattern: {error}") from None

    def cover(self, vault: Vault, diagnostic: Diagnostic) -> bool:
        if any(rule == diagnostic.rule and diagnostic.path in paths for rule, paths in self.lowered):
            return True
        if diagnostic.link is None or diagnostic.link_trouble != "missing":
            return False
        path = missing_path(diagnostic.path, diagnostic.link.path)
        if any(map(self.missing.match, (path, without_md(path), path + ".md"))):
            return True
        return self.unwritten and is_unwritten(vault, diagnostic)


def config_path(workspace: Workspace) -> str | None:
    """Return the config's path in the vault, or None if it is shared or must not be edited."""
    vault, named = workspace.vault, workspace.options.config
    path = join(vault.config.folder, named.name if named else CONFIG_NAME)
    if is_within(from_top(workspace, path), "..") or vault.config.pattern_prefix:
        return None
    if vault.exists(path):
        return None if vault.target_only(path) in ("linked", "foreign") else path
    return None if named or (workspace.root / path).is_symlink() else path


def _array(items: Iterable[str]) -> tomlkit.items.Array:
    array = tomlkit.array()
    array.extend(items)
    return array.multiline(len(array) > 2)


def _with_allowances(text: str, allowances: Allowances) -> str:
    is_crlf = "\r\n" in text and text.count("\n") == text.count("\r\n")
    body = without_bom(text).replace("\r\n", "\n") if is_crlf else without_bom(text)
    config = tomlkit.parse(body)
    if patterns := allowances.missing.patterns:
        known = config.get("allow-missing", [])
        if known and isinstance(known, list):
            known.extend(patterns)
        else:
            config["allow-missing"] = _array([known, *patterns] if known else patterns)
    if allowances.unwritten:
        config["unwritten-links"] = "warning"
    for rule, paths in allowances.lowered:
        overrides = config.setdefault("overrides", tomlkit.aot())
        rules = tomlkit.inline_table().append(rule, "warning")
        entry = tomlkit.table() if isinstance(overrides, tomlkit.items.AoT) else tomlkit.inline_table()
        if isinstance(entry, tomlkit.items.Table) and not overrides and len(config) > 1:
            entry.trivia.indent = "\n"
        overrides.append(
            entry.append("files", _array("/" + literal(path) for path in paths)).append("rules", rules)
        )
    body = config.as_string()
    return text[: text_start(text)] + (body.replace("\n", "\r\n") if is_crlf else body)


def edited_config(workspace: Workspace, path: str, allowances: Allowances) -> tuple[str, Config]:
    """Return the config's new text, and that text parsed. Raises VaultLintError."""
    vault, shown = workspace.vault, shown_path(workspace.root / path)
    try:
        text = _with_allowances(vault.text(path) if vault.exists(path) else "", allowances)
    except ValueError as error:
        raise VaultLintError(f"{shown} cannot be edited: {error}") from None
    return text, load_config(encode(text), shown, lambda rule: "")._replace(folder=vault.config.folder)


def add_allowances(draft: Draft, workspace: Workspace, allowances: Allowances) -> Workspace:
    """Edit the config, and return the workspace under it. The draft keeps checking with the old one."""
    workspace = draft.current(workspace)
    if not any(allowances) or (path := config_path(workspace)) is None:
        return workspace
    vault, (text, config) = workspace.vault, edited_config(workspace, path, allowances)
    if vault.exists(path):
        draft.adopt(draft.edited({workspace.root: [edit_between(path, vault.text(path), text)]}))
    else:
        draft.adopt(draft.created(workspace, [Create(path, text)]))
    checker = draft.current(workspace).checker
    settings = vault.settings._replace(config=config)
    return workspace._replace(checker=checker.at(checker.vault.snapshot, settings))
