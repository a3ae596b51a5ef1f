"""Which missing files `.gitignore` keeps out of every clone.

Git is not asked: the rules must be those of the commit under check, and no other machine's own.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vault_lint.config.patterns import Exclusions
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, folders_up, is_hidden, is_within, join, nfc, relative
from vault_lint.model.text import decode, without_bom
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_USUAL_FOLDERS = ("attachments", "Attachments", "_attachments", "assets", "Assets", "images", "media")
_ANY_NAME = "\1"  # only a wildcard matches it


class IgnoreRule(NamedTuple):
    folder: str  # that of its file, from the top of the repository
    line: int
    pattern: str

    def __str__(self) -> str:
        return f'"{self.pattern}" ({join(self.folder, ".gitignore")}:{self.line})'


@memoized
def _rules_in(vault: Vault, folder: str) -> list[tuple[str, IgnoreRule]]:
    """Each rule with some text that a matching path must contain, so that most are never compiled."""
    file = relative(join(folder, ".gitignore"), vault.prefix)
    if not vault.exists(file) or vault.target_only(file):
        return []
    try:
        lines = without_bom(decode(vault.read_setting(file) or b"")).split("\n")
    except OSError:
        return []
    return [
        (max(re.split(r"\[.*\]|[*?/\\!]", pattern), key=len), IgnoreRule(folder, number, pattern))
        for number, line in enumerate(lines, 1)
        if (pattern := nfc(line.rstrip())) and not pattern.startswith(("#", "./"))
    ]


@lru_cache(maxsize=256)
def _compiled(pattern: str) -> Exclusions | None:
    try:
        return Exclusions([pattern], ".gitignore")
    except ValueError:
        return None  # git skips a pattern that it cannot read


def _matches(path: str, pattern: str) -> bool:
    return bool((compiled := _compiled(pattern)) and compiled.match(path))


def _covering_rule(vault: Vault, path: str) -> IgnoreRule | None:
    """The rule that ignores a file, given its path from the top of the repository.

    As in git, the nearest .gitignore's last match decides, and nothing inside an ignored folder can be
    brought back.
    """
    rules: list[IgnoreRule] = []  # those that may match, the one that decides last
    whole = nfc(path)
    for entry in reversed(list(folders_up(path))):
        rules += [rule for text, rule in _rules_in(vault, folder_of(entry)) if text in whole]
        for rule in reversed(rules):
            compiled = _compiled(rule.pattern.removeprefix("!"))
            if compiled and compiled.match_entry(nfc(relative(entry, rule.folder)), is_folder=entry != path):
                if rule.pattern[0] != "!":
                    return rule
                break
    return None


def is_git_ignored(vault: Vault, path: str) -> bool:
    """Whether a .gitignore covers a file at this path in the vault, or all that a folder there would hold."""
    from_top = join(vault.prefix, path)
    if from_top.partition("/")[0] in ("", ".."):
        return False
    files = [from_top] if kind_of(path) else [from_top, join(from_top, _ANY_NAME)]
    return any(_covering_rule(vault, file) for file in files)


@memoized
def _covers_a_file(vault: Vault, rule: IgnoreRule) -> bool:
    here = relative(rule.folder, vault.prefix) if is_within(rule.folder, vault.prefix) else ""
    ignored = (path for path in vault.paths_in(here) if vault._listing.target_only.get(path) == "ignored")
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
def ignore_rule_for(vault: Vault, folder: str, link_path: str) -> IgnoreRule | None:
    """The rule that ignores the missing target of a link from a note in `folder`.

    None if the rule covers a file that is here, since this clone then has such files.
    """
    if not vault.is_in_git():
        return None
    places = (join(vault.prefix, place) for place in _places(vault, folder, link_path))
    rules = [
        rule for place in places if not place.startswith("../") and (rule := _covering_rule(vault, place))
    ]
    return rules[0] if rules and not any(_covers_a_file(vault, rule) for rule in rules) else None
