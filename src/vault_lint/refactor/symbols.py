"""`rename tag` and `rename property`."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.links.mentions import Mention, Region
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Note, Symbol, Tag, kind_of
from vault_lint.model.paths import is_within, join, nfc
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import line_start
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.rules.safety import routes_of
from vault_lint.rules.tags import by_tag
from vault_lint.syntax.frontmatter import find_toml_block
from vault_lint.syntax.queries.dataview import EMOJI, is_keyword
from vault_lint.syntax.quoted import renamed_symbol
from vault_lint.syntax.targets import TAG_NAME
from vault_lint.syntax.yaml.tree import Node, plain_value, same_value
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, shown_path
from vault_lint.write.draft import Draft
from vault_lint.write.planning import require_fixes

# An inline field or query of Dataview's, and Templater's code.
_INLINE_QUERY = re.compile(r"\w::|`\$?=|<%")
# In a query: a column's label, a field of the file, a function, and keywords.
_NO_PROPERTY = re.compile(
    r'(?i)\bas ++(?:"[^"]*+"|[\w-]++)|\bfile\.\w++|\b\w++\(|\bwithout ++id\b|\bgroup ++by\b'
)
_PLAIN_KEY = re.compile(r"\w[\w ./-]*+")
_BARE_TOML_KEY = re.compile(r"[A-Za-z0-9_-]++")
_DASH = re.compile(r"[ \t]*+- ++")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:\r\n?|\n)")


def _symbol_edits(vault: Vault, path: str, names: Iterable[tuple[Symbol, str]]) -> Iterator[Edit]:
    """Return the edits that rename the symbols. One that cannot take its new name is left as it is."""
    edits = (renamed_symbol(path, vault.text(path), symbol, name, is_keyword(name)) for symbol, name in names)
    return filter(None, edits)


def _require_renamed(
    draft: Draft, workspace: Workspace, fixes: Sequence[Fix], is_as_intended: Callable[[Note, Note], bool]
) -> None:
    """Make one fix per file, or raise VaultLintError. `is_as_intended` gets the old and new note."""
    if not fixes:
        return
    before, refusal = draft.current(workspace).vault, f"cannot {fixes[0].title}"
    require_fixes(draft, workspace, fixes, refusal)
    after, reasons = draft.current(workspace).vault, []
    for path in (fix.edits[0].path for fix in fixes):
        old, new = before.note(path), after.note(path)
        is_whole = len(new.problems) <= len(old.problems) and len(new.symbols) == len(old.symbols)
        if not (is_whole and is_as_intended(old, new)):
            why = new.problems[-1].message if new.problems[len(old.problems) :] else "edit it by hand first"
            reasons.append(f"{shown_path(workspace.root / path)}: the edit would change its meaning: {why}")
    refuse_if(reasons, refusal)


def _is_outside_prose(vault: Vault, mention: Mention) -> bool:
    """Return whether the word is in a schema, a plugin's code or a property's value, and so may be a name."""
    path, config = mention.path, vault.config
    own = {join(config.folder, name) for name in (CONFIG_NAME, *(entry.schema for entry in config.schemas))}
    if path in own or is_within(path, f"{vault.obsidian.folder}/plugins"):
        return True
    if not vault.is_document(path):
        return False
    if kind_of(path) == "base":
        return mention.text == mention.about  # in another case, it is mostly a column's title
    note, line, kind = vault.note(path), vault.lines(path).span(mention.line), mention.region.kind
    return (
        kind in ("plugin", "inline")
        or (kind == "property" and mention.is_value)
        or (note.has_broken_frontmatter and line.start < note.body_start)
        or bool(_INLINE_QUERY.search(vault.text(path), *line))
    )


# `rename property`: a top-level key of the frontmatter, in notes, bases, queries and Obsidian's types.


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


def _as_field(name: str) -> str:
    """Return the second name that Dataview gives a property: "Due date" is also due-date."""
    return re.sub(rf"[^\w{EMOJI}-]", "", "-".join(_key(name).split()))


def _symbols_to_rename(vault: Vault, path: str, old: str, new: str) -> list[tuple[Symbol, str]]:
    """Return the uses in bases, Dataview's queries and settings, each with its new name."""
    symbols = [symbol for symbol in vault.note(path).symbols if symbol.kind == "property"]
    found = []
    for symbol in symbols:
        if _key(symbol.name) == _key(old):
            found.append((symbol, new))
        elif symbol.syntax == "field" and symbol.name == _as_field(old):
            found.append((symbol, _as_field(new) or new))
    found = [(symbol, name) for symbol, name in found if symbol.name != name]
    if found and kind_of(path) == "settings":
        renamed = {symbol for symbol, _ in found}
        has_type = any(_key(symbol.name) == _key(new) for symbol in symbols if symbol not in renamed)
        return [] if has_type else found[:1]
    return found


def rename_property(draft: Draft, workspace: Workspace, old: str, new: str) -> None:
    """Add the rename to the draft, or raise VaultLintError, as when a note has both keys."""
    old, new, workspace = old.strip(), new.strip(), draft.current(workspace)
    if not old or not new or not new.isprintable():
        raise VaultLintError("a property's name must be one line of text")
    vault, title = workspace.vault, f'rename the property "{old}" to "{new}"'
    vault.load(vault.referrers)
    fixes, clashes = [], []
    known = {_key(key) for path in vault.referrers for key in vault.note(path).properties or ()}
    for path in vault.referrers:
        keys = list(vault.note(path).properties or ())
        # A name that no note has as a property means an inline field to Dataview, and those stay.
        uses = _symbols_to_rename(vault, path, old, new)
        symbols = (use for use in uses if _key(old) in known or use[0].syntax != "field")
        edits = list(_symbol_edits(vault, path, symbols))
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

    _require_renamed(draft, workspace, fixes, is_as_intended)
    if _key(old) != _key(new):
        after = draft.current(workspace)
        words = {old, _as_field(old)} - {new, _as_field(new), ""}
        notify_of_leftovers(workspace, after, (), words, partial(_may_be_property, after.vault))


def _may_be_property(vault: Vault, mention: Mention) -> bool:
    own_settings = (
        f"{vault.obsidian.folder}/{name}" for name in ("types.json", "bookmarks.json", "graph.json")
    )
    if mention.region == Region("plugin", "dataview"):
        return mention.text in _NO_PROPERTY.sub("", vault.lines(mention.path).line(mention.line))
    return mention.path in own_settings or _is_outside_prose(vault, mention)


# `rename tag`: in bodies, properties, canvases, queries and bases, with the tags nested under it.


def is_under(name: str, parent: str) -> bool:
    """Return whether a tag is `parent`, or is nested under it. Case does not count."""
    return f"{name.lower()}/".startswith(f"{parent.lower()}/")


def _checked_name(typed: str) -> str:
    name = typed.strip().removeprefix("#")
    if not re.fullmatch(TAG_NAME, name) or name.isdecimal() or name[-1] == "/":
        raise VaultLintError(
            f'"{typed}" is not a valid tag: a tag consists of letters, digits, "_", "-" and "/", '
            'and cannot be a number or end in "/"'
        )
    return name


def _tag_edit(vault: Vault, path: str, tag: Tag, name: str) -> Edit:
    text = vault.text(path)
    start = text.rfind(tag.name, tag.start, tag.end)
    end = start + len(tag.name)
    if kind_of(path) == "note" and tag.start < vault.note(path).body_start:
        is_bare = start == tag.start or text[start - 1] not in "#\"'"
        if start < 0 or text[tag.start] == "*":  # written with escapes, or as an alias
            return Edit(path, tag.start, tag.end, json.dumps(name, ensure_ascii=False))
        if is_bare and end == tag.end and (plain_value(name) != name or name[0] == "-"):
            return Edit(path, start, end, f'"{name}"')
    elif start < 0:  # a canvas with escapes
        return Edit(path, tag.start, tag.end, json.dumps("#" + name)[1:-1])
    return Edit(path, start, end, name)


def _removals(
    path: str, text: str, items: list[Node], repeats: set[int], in_flow: bool
) -> Iterator[tuple[int, Edit]]:
    """Yield the start of each repeated item, and the edit that removes it. Comments stay."""
    for place in sorted(repeats):
        item = items[place]
        if in_flow:
            is_leading = repeats.issuperset(range(place))
            other = items[place + 1] if is_leading else items[place - 1]
            gap = (item.end, other.start) if is_leading else (other.end, item.start)
            if text[slice(*gap)].strip() == ",":
                yield item.start, Edit(path, min(item.start, gap[0]), max(item.end, gap[1]), "")
        elif _DASH.fullmatch(text, start := line_start(text, item.start), item.start):
            if rest := _REST_OF_LINE.match(text, item.end):
                yield item.start, Edit(path, start, rest.end(), "")
            else:
                yield item.start, Edit(path, text.index("-", start), text.index("#", item.end), "")


def _merged(vault: Vault, path: str, names: dict[int, str]) -> Iterator[tuple[str, int, Edit]]:
    """Yield the key, start and removal of each item of `tags` that the new `names` would repeat."""
    note, text = vault.note(path), vault.text(path)
    if kind_of(path) != "note" or min(names, default=note.body_start) >= note.body_start:
        return
    root, old_names = vault.frontmatter(path), {tag.start: tag.name for tag in note.tags}
    for key, node in root.children.items() if root else ():
        if str(key).lower() != "tags" or not isinstance(node.value, list):
            continue
        items, repeats = list(node.children.values()), set()
        seen = {old_names.get(item.start, "").lower() for item in items if item.start not in names}
        for place, item in enumerate(items):
            if name := names.get(item.start, "").lower():
                if name in seen and text[item.start] != "&":
                    repeats.add(place)
                seen.add(name)
        for start, edit in _removals(path, text, items, repeats, node.style == "flow"):
            yield str(key), start, edit


def _fix_for(vault: Vault, path: str, title: str, renamed: Callable[[str], str]) -> Fix:
    tags = {tag.start: tag for tag in vault.note(path).tags if renamed(tag.name) != tag.name}
    names = {start: renamed(tag.name) for start, tag in tags.items()}
    edits = {start: _tag_edit(vault, path, tag, names[start]) for start, tag in tags.items()}
    routes = routes_of(vault, edits.values())
    for key, start, edit in _merged(vault, path, names) if tags else ():
        edits[start] = edit
        routes.append((path, (key,)))
    symbols = (
        symbol
        for symbol in vault.note(path).symbols
        if symbol.kind == "tag" and renamed(symbol.name) != symbol.name
    )
    in_queries = _symbol_edits(vault, path, ((symbol, renamed(symbol.name)) for symbol in symbols))
    in_order = tuple(sorted((*edits.values(), *in_queries)))
    return Fix("rename", title, in_order, "safe", tuple(dict.fromkeys(routes)))


def rename_tag(draft: Draft, workspace: Workspace, typed_old: str, typed_new: str) -> None:
    """Add the rename to the draft, or raise VaultLintError. If the new tag exists, the two merge."""
    old, new = typed_old.strip().removeprefix("#").rstrip("/"), _checked_name(typed_new)
    workspace = draft.current(workspace)
    vault, depth = workspace.vault, old.count("/") + 1

    def renamed(name: str) -> str:
        return "/".join([new, *name.split("/")[depth:]]) if is_under(name, old) else name

    def is_as_intended(before: Note, after: Note) -> bool:
        return {renamed(tag.name).lower() for tag in before.tags} == {tag.name.lower() for tag in after.tags}

    vault.load(vault.referrers)
    title = f"rename #{old} to #{new}"
    fixes = [fix for path in vault.referrers if (fix := _fix_for(vault, path, title, renamed)).edits]
    known = vault.keys_of(by_tag)
    if not fixes and not any(is_under(name, old) for name in known):
        raise VaultLintError(f"no note has the tag #{old}{did_you_mean(old.lower(), known)}")
    _require_renamed(draft, workspace, fixes, is_as_intended)
    if not is_under(new, old):  # or the search would find the new name
        after = draft.current(workspace)
        notify_of_leftovers(workspace, after, (), (f"#{old}", old), partial(_may_be_tag, after.vault))


def _may_be_tag(vault: Vault, mention: Mention) -> bool:
    """Return whether the mention may be the tag. Without its #, it is usually an ordinary word."""
    return (
        mention.about.startswith("#") or _is_outside_prose(vault, mention) or _is_unread_tag(vault, mention)
    )


def _is_unread_tag(vault: Vault, mention: Mention) -> bool:
    """Return whether it is under `tags`, in a string that is not one tag, as in `tags: a, b`."""
    if mention.region.kind != "tags":
        return False
    return any(not re.fullmatch(f"#?{TAG_NAME}", name) for name in vault.note(mention.path).names("tags"))
