"""Read values of unknown shape in frontmatter and settings, and turn those that are paths into references."""

from collections.abc import Iterator, Sequence
from typing import Any

from vault_lint.model.note import Form, Link, Note
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Steps
from vault_lint.vault.vault import Vault

Field = tuple[Steps, str]


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def whole_number(value: Any) -> int | None:
    """The value as an int, or None. JSON does not tell 4.0 from 4."""
    return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None


def dig(value: Any, *keys: str | int) -> Any:
    """The value at these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def is_text_list(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def texts_in(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    """Every string in a value, with the keys and indices that lead to it."""
    if isinstance(value, str):
        yield steps, value
    elif isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts_in(inner, (*steps, step))


def one_line(value: object) -> str:
    """A string or a number as one line of text; "" for anything else."""
    return " ".join(str(value).split()) if type(value) in (str, int, float) else ""


# Turn the properties that a profile knows to hold paths into references.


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
    from vault_lint.syntax.properties import path_reference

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
    dead = [field for field in fields if vault.follow(path, Link(nfc(field[1]), 0, 0, 0, 0, how)).is_dead]
    if not dead:
        return note.references
    added = {link.target_start: link for link in as_references(vault, path, dead, doubtful=False)}
    return [*(link for link in note.references if link.target_start not in added), *added.values()]
