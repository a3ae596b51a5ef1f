"""The entry in the config of pre-commit or prek."""

import os
import re
import textwrap
from pathlib import Path
from typing import Any

import tomlkit

from vault_lint.files.repo import Repo
from vault_lint.init.drafts import Setup, existing_text, quoted, toml_value, with_lines
from vault_lint.init.origin import Origin
from vault_lint.model.text import Lines
from vault_lint.syntax.yaml import parse_yaml_file
from vault_lint.syntax.yaml.tree import Node, YamlError

_PREK_CONFIG = "prek.toml"
# Where prek looks if there is neither prek.toml nor a YAML config, in its order.
_MANIFESTS = (
    ("pyproject.toml", "tool.prek."),
    ("Cargo.toml", "package.metadata.prek."),
    ("Cargo.toml", "workspace.metadata.prek."),
)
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
    prek = _prek_config(top, has_yaml=path is not None)
    added = []
    if prek:
        file, key = prek
        added.append(_add_entry(setup, file, entry, origin, key))
        setup.hook_manager = "prek"
    if path:  # beside prek.toml too, for those who use pre-commit
        added.append(_add_entry(setup, path, entry, origin))
    elif not prek:
        setup.create(top / _NAMES[0], _OPENING + textwrap.indent(entry, "  "))
    if added and not any(added):
        return
    if origin is None:
        setup.left.append("The hook runs the vault-lint on PATH, so everyone who commits has to install it.")
    elif not origin.is_remote:
        setup.left.append(f"The hook is installed from {origin.url}, so it works on this computer only.")


def _prek_config(top: Path, *, has_yaml: bool) -> tuple[Path, str] | None:
    """Return the TOML file that prek reads here, and the key of its list of repositories."""
    if os.path.lexists(top / _PREK_CONFIG):
        return top / _PREK_CONFIG, "repos"
    for name, table in () if has_yaml else _MANIFESTS:
        if toml_value(existing_text(top / name) or "", table[:-1]) is not None:
            return top / name, table + "repos"
    return None


def _toml_entry(key: str, entry: dict[str, Any]) -> str:
    document: Any = [entry]
    for name in reversed(key.split(".")):
        document = {name: document}
    return tomlkit.dumps(document)


def _with_toml_entry(text: str, key: str, entry: dict[str, Any]) -> str | None:
    """Return the text with the entry appended, or None if that fails, as after `repos = [...]`."""
    gap = "\n" if text.strip() else ""
    extended = with_lines(text, len(text), gap + _toml_entry(key, entry))
    repos = toml_value(extended, key)
    return extended if isinstance(repos, list) and repos[-1] == entry else None


def _add_entry(setup: Setup, path: Path, entry: str, origin: Origin | None, toml_key: str = "") -> bool:
    """Add the entry, which is YAML, to a YAML or TOML file. Return False if the file has the hook already."""
    text = existing_text(path)
    if text is not None and _has_hook(toml_value(text, toml_key) if toml_key else _value(text)):
        setup.keep(path, "has the hook already")
        if origin and origin.is_remote and origin.url not in text:
            setup.left.append(
                f"That hook is not installed from {origin.url}; change its repo and rev to use it."
            )
        return False
    if toml_key:
        value = _value(entry)[0]
        setup.add(path, _toml_entry(toml_key, value), lambda text: _with_toml_entry(text, toml_key, value))
    else:
        setup.add(path, entry, lambda text: _with_entry(text, entry))
    return True


def git_hook(repo: Repo) -> str:
    """Return the text of this clone's pre-commit script, or ""."""
    script = repo.ask("rev-parse", "--git-path", "hooks/pre-commit")
    return (script and existing_text((repo.top / script).resolve())) or ""


def _parsed(text: str) -> Node | None:
    try:
        return parse_yaml_file(text)
    except YamlError:
        return None


def _value(text: str) -> Any:
    root = _parsed(text)
    return root.value if root else None


def _has_hook(value: Any) -> bool:
    if isinstance(value, dict):
        return value.get("id") in ("vault-lint", "vault-lint-all") or _has_hook(list(value.values()))
    return isinstance(value, list) and any(map(_has_hook, value))


def _with_entry(text: str, entry: str) -> str | None:
    """Return the text with the entry at the end of `repos`, if that provably changes nothing else."""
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
    """Return the offset of the setting after `repos`, or of the comments and blank lines above it."""
    later = [node.key.start for node in root.children.values() if node.key and node.key.start > repos.start]
    if not later:
        return len(text)
    lines = Lines(text)
    line = lines.position(min(later))[0]
    while line > 1 and lines.line(line - 1).rstrip()[:1] in ("", "#"):
        line -= 1
    return lines.span(line).start
