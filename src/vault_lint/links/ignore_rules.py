"""Which missing files `.gitignore` keeps out of every clone.

Git is not asked: the rules must be those of the commit under check, and no other machine's own.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vault_lint.config.patterns import Exclusions
from vault_lint.model.paths import folder_of, folders_up, is_hidden, is_within, join, nfc, relative
from vault_lint.model.text import BOM, decode
from vault_lint.vault.recording import memoized, probe
from vault_lint.vault.vault import Vault

_USUAL_FOLDERS = ("attachments", "Attachments", "_attachments", "assets", "Assets", "images", "media")


class IgnoreRule(NamedTuple):
    folder: str  # that of its file, from the top of the repository
    line: int
    pattern: str

    def __str__(self) -> str:
        return f'"{self.pattern}" ({join(self.folder, ".gitignore")}:{self.line})'


@probe
def _is_in_git(vault: Vault) -> bool:
    return vault.unrecorded_snapshot.repo is not None


@memoized
def _rules_in(vault: Vault, folder: str) -> list[tuple[str, IgnoreRule]]:
    """Each rule with some text that a matching path must contain, so that most are never compiled."""
    file = relative(join(folder, ".gitignore"), vault.prefix)
    if not vault.exists(file) or vault.target_only(file):
        return []
    try:
        lines = decode(vault.read_setting(file) or b"").removeprefix(BOM).split("\n")
    except OSError:
        return []
    return [
        (max(re.split(r"\[.*\]|[*?/\\!]", pattern), key=len), IgnoreRule(folder, number, pattern))
        for number, line in enumerate(lines, 1)
        if (pattern := nfc(line.rstrip())) and not pattern.startswith(("#", "./"))
    ]


@lru_cache(maxsize=256)
def _compiled(*patterns: str) -> Exclusions | None:
    try:
        return Exclusions(patterns, ".gitignore")
    except ValueError:
        return None  # git skips a pattern that it cannot read


def _matches(path: str, *patterns: str) -> bool:
    return bool((compiled := _compiled(*patterns)) and compiled.match(path))


def _covering_rule(vault: Vault, path: str) -> IgnoreRule | None:
    """The rule that ignores a path from the top of the repository. A folder's path ends with a slash.

    The nearest .gitignore with a matching rule decides.
    """
    for folder in (*folders_up(folder_of(path.removesuffix("/"))), ""):
        inner = nfc(relative(path, folder))
        rules = [rule for text, rule in _rules_in(vault, folder) if text in inner and _compiled(rule.pattern)]
        fitting = [rule for rule in rules if _matches(inner, rule.pattern.removeprefix("!"))]
        if fitting:
            is_ignored = _matches(inner, *(rule.pattern for rule in fitting))
            return next(rule for rule in reversed(fitting) if rule.pattern[0] != "!") if is_ignored else None
    return None


def is_git_ignored(vault: Vault, path: str) -> bool:
    """Whether a .gitignore covers a file or folder at this path in the vault."""
    from_top = join(vault.prefix, path)
    is_in_repository = from_top.partition("/")[0] not in ("", "..")
    return is_in_repository and any(_covering_rule(vault, from_top + slash) for slash in ("", "/"))


@memoized
def _covers_a_file(vault: Vault, rule: IgnoreRule) -> bool:
    here = relative(rule.folder, vault.prefix) if is_within(rule.folder, vault.prefix) else ""
    ignored = (path for path in vault.paths_in(here) if vault.listing.target_only.get(path) == "ignored")
    paths = (join(vault.prefix, path) for path in ignored if not is_hidden(path))
    return any(_matches(relative(path, rule.folder), rule.pattern) for path in paths)


def _places(vault: Vault, folder: str, link_path: str) -> Iterator[str]:
    """Where in the vault the file could be."""
    if link_path.startswith("/"):
        yield link_path.lstrip("/")
        return
    yield join(folder, link_path)
    if not link_path.startswith(("./", "../")):
        yield link_path
    if "/" not in link_path:
        chosen = vault.obsidian.attachment_folder
        for attachments in [chosen] if chosen else _USUAL_FOLDERS:
            yield join(
                folder if attachments.startswith("./") else "", f"{attachments}/{link_path}".lstrip("/")
            )


@memoized
def rule_keeping_out(vault: Vault, folder: str, link_path: str) -> IgnoreRule | None:
    """The rule that would cover what a note in `folder` links to, if no file that it covers is here."""
    if not _is_in_git(vault):
        return None
    places = (join(vault.prefix, place) for place in _places(vault, folder, link_path))
    rules = [
        rule for place in places if not place.startswith("../") and (rule := _covering_rule(vault, place))
    ]
    return rules[0] if rules and not any(_covers_a_file(vault, rule) for rule in rules) else None
