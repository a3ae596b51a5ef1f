"""`rename property`: a top-level key of the frontmatter, in notes, bases and Obsidian's types."""

import json
import re
from functools import partial
from typing import Any

from vault_lint.common.hints import did_you_mean
from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.links.mentions import Mention
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.note import Note, Symbol, kind_of
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Edit, Fix
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.refactor.symbols import is_outside_prose, query_fences, require_renamed, symbol_edits
from vault_lint.syntax.frontmatter import find_toml_block
from vault_lint.syntax.yaml_tree import Node, plain_value, same_value
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft

_PLAIN_KEY = re.compile(r"\w[\w ./-]*+")
_BARE_TOML_KEY = re.compile(r"[A-Za-z0-9_-]++")


def _key(name: object) -> str:
    """Return the name in the form in which Obsidian compares properties, which ignores case."""
    return nfc(str(name)).lower()


def _key_edit(path: str, text: str, key: Node, new: str) -> Edit:
    """Return the edit that renames a key. It keeps its quotes, and gains some if it needs them."""
    is_toml = find_toml_block(text) is not None
    is_plain = (
        _BARE_TOML_KEY.fullmatch(new) if is_toml else _PLAIN_KEY.fullmatch(new) and plain_value(new) == new
    )
    if key.style == "plain" and is_plain:
        return Edit(path, key.start, key.end, new)
    is_single = key.style == "single" and "'" not in new
    return Edit(path, key.start, key.end, f"'{new}'" if is_single else json.dumps(new, ensure_ascii=False))


def _symbols_to_rename(vault: Vault, path: str, old: str, new: str) -> list[Symbol]:
    """Return the uses in bases and settings. Dataview's stay, as they also match inline fields."""
    symbols = [one for one in vault.note(path).symbols if one.kind == "property" and one.syntax != "field"]
    found = [one for one in symbols if _key(one.name) == _key(old) and one.name != new]
    if found and kind_of(path) == "settings":
        has_type = any(_key(one.name) == _key(new) for one in symbols if one not in found)
        return [] if has_type else found[:1]
    fences = query_fences(vault, path) if found else ()
    others = [span for language, span in fences if language != "base"]
    return [one for one in found if not any(start <= one.start < end for start, end in others)]


def rename_property(draft: Draft, workspace: Workspace, old: str, new: str) -> None:
    """Add the rename to the draft, or raise VaultLintError, as when a note has both keys."""
    old, new, workspace = old.strip(), new.strip(), draft.current(workspace)
    if not old or not new or not new.isprintable():
        raise VaultLintError("a property's name must be one line of text")
    vault, title = workspace.vault, f'rename the property "{old}" to "{new}"'
    vault.load(vault.referrers)
    fixes, clashes = [], []
    known: set[str] = set()
    for path in vault.referrers:
        keys = list(vault.note(path).properties or ())
        known.update(map(_key, keys))
        symbols = _symbols_to_rename(vault, path, old, new)
        edits = list(symbol_edits(vault, path, ((one, new) for one in symbols)))
        found = [key for key in keys if _key(key) == _key(old)]
        both = [key for key in keys if _key(key) in (_key(old), _key(new))]
        if found and both[1:]:
            clashes.append(f'{shown_path(workspace.root / path)} has both "{both[0]}" and "{both[1]}"')
        elif found and found != [new] and (root := vault.frontmatter(path)):
            key = root.children[found[0]].key
            edits += [_key_edit(path, vault.text(path), key, new)] if key else []
        if edits:
            routes = tuple((path, (key,)) for key in (*found, new))
            fixes.append(Fix("rename", title, tuple(sorted(edits)), "safe", routes))
    refuse_if(clashes, f"cannot {title}")
    if not fixes and _key(old) not in known:
        raise VaultLintError(f'no note has the property "{old}"{did_you_mean(_key(old), known)}')

    def is_as_intended(before: Note, after: Note) -> bool:
        pairs: dict[str, Any] = before.properties or {}
        wanted = {new if _key(key) == _key(old) else key: value for key, value in pairs.items()}
        return same_value(wanted, after.properties or {})

    require_renamed(draft, workspace, fixes, is_as_intended)
    if _key(old) != _key(new):
        after = draft.current(workspace)
        # Dataview also knows "Due date" as due-date.
        words = {old, "-".join(old.lower().split())} - {new}
        notify_of_leftovers(workspace, after, (), words, partial(_is_left_over, after.vault))


def _is_left_over(vault: Vault, mention: Mention) -> bool:
    own_settings = (
        f"{vault.obsidian.folder}/{name}" for name in ("types.json", "bookmarks.json", "graph.json")
    )
    return mention.path in own_settings or is_outside_prose(vault, mention)
