"""The entry in `.pre-commit-config.yaml`."""

import os
import re
import textwrap
from pathlib import Path
from typing import Any

from vault_lint.model.text import Lines
from vault_lint.onboarding.drafts import Draft, Setup, existing_text, quoted, with_lines
from vault_lint.onboarding.origin import Origin
from vault_lint.sources.git import Repo
from vault_lint.syntax.yaml_tree import Node, YamlError, parse_yaml

_NAMES = (".pre-commit-config.yaml", ".pre-commit-config.yml")  # prek reads the second too
_OPENING = "default_install_hook_types: [pre-commit, pre-merge-commit]\nrepos:\n"
_FROM_REPOSITORY = """\
- repo: {url}
  rev: {revision}
  hooks:
    - id: vault-lint
"""
_FROM_PATH = """\
- repo: local
  hooks:
    - id: vault-lint
      name: vault-lint
      entry: vault-lint check --hook
      language: system
      always_run: true
      pass_filenames: false
      stages: [pre-commit, pre-merge-commit, pre-push, manual]
"""


def draft_hook(setup: Setup, top: Path, origin: Origin | None) -> None:
    entry = _FROM_PATH
    if origin:
        entry = _FROM_REPOSITORY.format(url=quoted(origin.url), revision=quoted(origin.revision))
    path = next((top / name for name in _NAMES if os.path.lexists(top / name)), None)
    if path is None:
        setup.create(top / _NAMES[0], _OPENING + textwrap.indent(entry, "  "))
    elif (text := existing_text(path)) is not None and _has_hook(text):
        setup.keep(path, "has the hook already")
        if origin and origin.is_remote and origin.url not in text:
            setup.left.append(
                f"That hook is not installed from {origin.url}; change its repo and rev to use it."
            )
        return
    elif text is not None and (extended := _with_entry(text, entry)):
        setup.drafts.append(Draft(path, extended.encode(), text.encode()))
    else:
        setup.leave_to_user(path, entry)
    if origin is None:
        setup.left.append("The hook runs the vault-lint on PATH, so everyone who commits has to install it.")
    elif not origin.is_remote:
        setup.left.append(f"The hook is installed from {origin.url}, so it works on this computer only.")


def is_hook_on(repo: Repo) -> bool:
    """Whether `pre-commit install` or `prek install` has been run in this clone."""
    script = repo.ask("rev-parse", "--git-path", "hooks/pre-commit")
    return bool(script) and "hook-impl" in (existing_text(repo.top / str(script)) or "")


def _parsed(text: str) -> Node | None:
    body = text.removeprefix("\ufeff")
    try:
        return parse_yaml(body, len(text) - len(body))
    except YamlError:
        return None


def _value(text: str) -> Any:
    root = _parsed(text)
    return root.value if root else None


def _has_hook(text: str) -> bool:
    root = _parsed(text)
    ids = (node.value.get("id") for node in (root.walk() if root else ()) if isinstance(node.value, dict))
    return any(name in ("vault-lint", "vault-lint-all") for name in ids)


def _with_entry(text: str, entry: str) -> str | None:
    """The text with the entry at the end of `repos`, if that provably changes nothing else."""
    root = _parsed(text)
    repos = root.children.get("repos") if root else None
    if root is None or repos is None:
        extended = with_lines(text, len(text), "repos:\n" + textwrap.indent(entry, "  "))
    else:
        first_item = re.compile(r"[\r\n]( *)-\s").search(text, repos.key.end if repos.key else 0)
        indented = textwrap.indent(entry, first_item[1] if first_item and repos.children else "  ")
        extended = with_lines(text, _end_of(repos, root, text), indented)
    before = root.value if root else {}
    if not isinstance(before, dict) or not isinstance(before.get("repos") or [], list):
        return None
    wanted = {**before, "repos": [*(before.get("repos") or []), *_value(entry)]}
    return extended if _value(extended) == wanted else None


def _end_of(repos: Node, root: Node, text: str) -> int:
    """Where the next setting starts, or the comments and blank lines that lead up to it."""
    later = [node.key.start for node in root.children.values() if node.key and node.key.start > repos.start]
    if not later:
        return len(text)
    lines = Lines(text)
    line = lines.position(min(later))[0]
    while line > 1 and lines.line(line - 1).rstrip()[:1] in ("", "#"):
        line -= 1
    return lines.span(line).start
