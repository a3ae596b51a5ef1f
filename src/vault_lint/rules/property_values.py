"""What the fixes of properties share: edits to one value or key, or to a note's whole text."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from vault_lint.model.diagnostic import Safety
from vault_lint.model.plan import Edit, Fix, Steps, edit_between
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.syntax.yaml.tree import Node


def node_at(vault: Vault, path: str, steps: Steps) -> "Node | None":
    """The YAML node at a route. None if there is none, or if the frontmatter is not YAML."""
    root = None if has_toml(vault, path) else vault.frontmatter(path)
    return root.find(steps) if root else None


def has_toml(vault: Vault, path: str) -> bool:
    from vault_lint.syntax.frontmatter import starts_with_toml

    return starts_with_toml(vault.text(path))


def as_typed(vault: Vault, path: str, node: "Node") -> Any:
    """The node's value, or for a number or a boolean, the text that was typed."""
    return vault.text(path)[node.start : node.end] if isinstance(node.value, int | float) else node.value


def value_fix(vault: Vault, path: str, steps: Steps, value: Any, safety: Safety = "safe") -> Fix | None:
    from vault_lint.syntax.yaml.splice import scalar_text

    node, holder = node_at(vault, path, steps), node_at(vault, path, steps[:-1])
    if node is None or holder is None:
        return None
    written = scalar_text(vault.text(path), node, value, in_flow=holder.style == "flow")
    edit = Edit(path, node.start, node.end, written)
    name = next(step for step in reversed(steps) if isinstance(step, str))
    return Fix("", f"write {name} as {written}", (edit,), safety, ((path, steps),))


def key_fix(vault: Vault, path: str, steps: Steps, name: str, safety: Safety) -> Fix | None:
    """Give the key at `steps` another name."""
    from vault_lint.syntax.yaml.splice import scalar_text

    node = node_at(vault, path, steps)
    if node is None or node.key is None:
        return None
    edit = Edit(
        path, node.key.start, node.key.end, scalar_text(vault.text(path), node.key, name, in_flow=True)
    )
    routes = ((path, steps), (path, (*steps[:-1], name)))
    return Fix("", f"rename {steps[-1]} to {name}", (edit,), safety, routes)


def glued_items(vault: Vault, path: str, steps: Steps) -> list[int]:
    """The offsets of the dashes, if the value is a list that lacks the spaces after its dashes."""
    node = node_at(vault, path, steps)
    if node is None or node.key is None or node.style != "plain" or not isinstance(node.value, str):
        return []
    lines = list(re.compile(r"[\r\n]( *+)(?=\S)").finditer(vault.text(path), node.key.end, node.end))
    lines = [line for line in lines if line.end() >= node.start]
    is_list = all(
        line[1] == lines[0][1] and re.match("-[^-]", line.string[line.end() : line.end() + 2])
        for line in lines
    )
    return [line.end() for line in lines] if lines and is_list and lines[0].end() == node.start else []


def space_dashes(vault: Vault, path: str, steps: Steps) -> Fix | None:
    """Make a list of the text. That is a guess, since the dashes of `-5` and `-v` belong to the values."""
    text, dashes = vault.text(path), glued_items(vault, path, steps)
    edits = tuple(Edit(path, at + 1, at + 1, " ") for at in dashes if not text[at + 1].isspace())
    if not edits:
        return None
    return Fix("", f"put a space after each dash of {steps[-1]}", edits, "unsafe", ((path, steps),))


def rewriting(
    vault: Vault, title: str, texts: Mapping[str, str], *routes: Steps, safety: Safety = "safe"
) -> Fix:
    """A fix that replaces each note's text. `routes` are the properties that it may change."""
    edits = tuple(edit_between(path, vault.text(path), text) for path, text in texts.items())
    return Fix("", title, edits, safety, tuple((path, steps) for path in texts for steps in routes))
