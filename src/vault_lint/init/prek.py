"""The hook's entry in prek's TOML configs."""

import os
from pathlib import Path
from typing import Any

import tomlkit

from vault_lint.init.drafts import existing_text, toml_value, with_lines

_PREK_CONFIG = "prek.toml"
# Where prek looks if there is neither prek.toml nor a YAML config, in its order.
_MANIFESTS = (
    ("pyproject.toml", "tool.prek."),
    ("Cargo.toml", "package.metadata.prek."),
    ("Cargo.toml", "workspace.metadata.prek."),
)


def prek_config(top: Path, *, has_yaml: bool) -> tuple[Path, str] | None:
    """Return the TOML file that prek reads here, and the key of its list of repositories."""
    if os.path.lexists(top / _PREK_CONFIG):
        return top / _PREK_CONFIG, "repos"
    for name, table in () if has_yaml else _MANIFESTS:
        if toml_value(existing_text(top / name) or "", table[:-1]) is not None:
            return top / name, table + "repos"
    return None


def toml_entry(key: str, entry: dict[str, Any]) -> str:
    document: Any = [entry]
    for name in reversed(key.split(".")):
        document = {name: document}
    return tomlkit.dumps(document)


def with_toml_entry(text: str, key: str, entry: dict[str, Any]) -> str | None:
    """Return the text with the entry appended, or None if that fails, as after `repos = [...]`."""
    extended = with_lines(text, len(text), "\n" * bool(text.strip()) + toml_entry(key, entry))
    repos = toml_value(extended, key)
    return extended if isinstance(repos, list) and repos[-1] == entry else None
