"""Turn the properties that a profile knows to hold paths into references."""

from collections.abc import Iterator, Sequence
from typing import Any

from vault_lint.model.note import Form, Link, Note
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.vault.vault import Vault

Field = tuple[Steps, str]


def strings_at(value: Any, keys: Sequence[str], steps: Steps = ()) -> Iterator[Field]:
    """The strings at nested keys, through any lists. URLs and links are left out."""
    if isinstance(value, list) and not (steps and isinstance(steps[-1], int)):
        for number, item in enumerate(value):
            yield from strings_at(item, keys, (*steps, number))
    elif isinstance(value, dict) and keys:
        yield from strings_at(value.get(keys[0]), keys[1:], (*steps, keys[0]))
    elif isinstance(value, str) and not keys and value.strip("./ ") and set(":[\n").isdisjoint(value):
        yield steps, value


def as_references(vault: Vault, path: str, fields: Sequence[Field], *, doubtful: bool) -> list[Link]:
    """The fields as links. Finding their spans parses the frontmatter again."""
    root = vault.frontmatter(path) if fields else None
    if root is None:
        return []
    from vault_lint.syntax.property_references import path_reference

    nodes = (root.find(steps) for steps, _ in fields)
    text = vault.text(path)
    return [
        path_reference(node, text, doubtful=doubtful)
        for node in nodes
        if node and isinstance(node.value, str) and node.style != "alias"
    ]


def with_dead_fields(vault: Vault, path: str, note: Note, fields: Sequence[Field]) -> Sequence[Link]:
    """The note's references, plus the fields that resolve to nothing.

    A check needs no other fields, so a note without a dead one is not parsed again.
    """
    how = Form("text", "frontmatter", role="path")
    dead = [one for one in fields if vault.follow(path, Link(nfc(one[1]), 0, 0, 0, 0, how)).is_dead]
    if not dead:
        return note.references
    added = {link.target_start: link for link in as_references(vault, path, dead, doubtful=False)}
    return [*(link for link in note.references if link.target_start not in added), *added.values()]
