"""`rename tag`: in bodies, properties, canvases, queries and bases, with the tags nested under it."""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from vault_lint.common.hints import did_you_mean
from vault_lint.engine.workspace import Workspace
from vault_lint.links.mentions import Mention
from vault_lint.links.properties import routes_of
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Note, Tag, kind_of
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import line_start
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.refactor.symbols import is_outside_prose, require_renamed, symbol_edits
from vault_lint.rules.tags import by_tag
from vault_lint.syntax.inline import TAG_NAME
from vault_lint.syntax.yaml_tree import Node, plain_value
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft

_DASH = re.compile(r"[ \t]*+- ++")
_REST_OF_LINE = re.compile(r"[ \t]*+(?:\r\n?|\n)")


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
    symbols = (one for one in vault.note(path).symbols if one.kind == "tag" and renamed(one.name) != one.name)
    in_queries = symbol_edits(vault, path, ((one, renamed(one.name)) for one in symbols))
    return Fix(
        "rename", title, tuple(sorted((*edits.values(), *in_queries))), "safe", tuple(dict.fromkeys(routes))
    )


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
    require_renamed(draft, workspace, fixes, is_as_intended)
    if not is_under(new, old):  # or the search would find the new name
        after = draft.current(workspace)
        notify_of_leftovers(workspace, after, (), (f"#{old}", old), partial(_is_left_over, after.vault))


def _is_left_over(vault: Vault, mention: Mention) -> bool:
    """Return whether the mention may be the tag. Without its #, it is usually an ordinary word."""
    return mention.about.startswith("#") or is_outside_prose(vault, mention) or _is_unread_tag(vault, mention)


def _is_unread_tag(vault: Vault, mention: Mention) -> bool:
    """Return whether it is under `tags`, in a string that is not one tag, as in `tags: a, b`."""
    if mention.region.kind != "tags":
        return False
    return any(not re.fullmatch(f"#?{TAG_NAME}", name) for name in vault.note(mention.path).names("tags"))
