"""Notes by the values of their properties, for `resolve-by` and for values that must be unique."""

from collections.abc import Iterator
from typing import Any

from vault_lint.model.note import UNKNOWN, Link, Note, Outcome, rest_of_key
from vault_lint.model.paths import fold, nfc
from vault_lint.model.plan import Steps
from vault_lint.readers.obsidian import arrive
from vault_lint.vault.recording import memoized, note_indexes
from vault_lint.vault.vault import Vault


def values_at(value: Any, key: str, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    """The value of a property as text, or each item if it is a list. Dots in the key reach into mappings."""
    if isinstance(value, list):
        for number, item in enumerate(value):
            yield from values_at(item, key, (*steps, number))
    elif isinstance(value, dict):
        for name, inner in value.items() if key else ():
            if (rest := rest_of_key(key, name)) is not None:
                yield from values_at(inner, rest, (*steps, name))
    elif not key and value is not None and (text := str(value).strip()):
        yield steps, text.lower() if isinstance(value, bool) else nfc(text)


@note_indexes
def by_value(key: str, path: str, note: Note) -> list[tuple[str, tuple[str, str]]]:
    """Under each folded value of the property, the notes that have it, each with its own spelling."""
    return [(fold(text), (path, text)) for text in {text for _, text in values_at(note.properties, key)}]


@memoized
def _named(vault: Vault, name: str) -> list[str]:
    """The notes that have this name in the first property that gives it. Excluded ones come last."""
    for key in (*vault.config.resolve_by, *vault.dialect.resolve_by):
        if paths := dict.fromkeys(path for path, _ in vault.lookup(by_value(key), fold(name))):
            return list(filter(vault.is_checked, paths)) or list(paths)[:1]
    return []


def by_other_name(vault: Vault, source: str, link: Link) -> Outcome | None:
    """Where a link leads that no file's name fits: to the note with that title, or along a plain path."""
    if link.url or link.form.style not in ("wiki", "text"):
        return None
    # The "#" may be part of the name, as in "C# in depth".
    for name, fragment in dict.fromkeys(((link.target, ""), (link.path, link.fragment))):
        if paths := _named(vault, name.strip()):
            outcome = arrive(vault, paths[0], fragment)
            if len(paths) == 1 or outcome.trouble:
                return outcome
            reason = f'"{name}" names both {paths[0]} and {paths[1]}; link to the file that is meant'
            return Outcome(paths[0], "ambiguous", "", paths[1], reason)
    if link.form.style != "text":
        return None
    # Unlike a wikilink, a path may lead to a folder, into a dot-folder or out of the vault.
    outcome = vault.follow(source, link._replace(form=link.form._replace(role="path")))
    return outcome if outcome.path or outcome == UNKNOWN else None
