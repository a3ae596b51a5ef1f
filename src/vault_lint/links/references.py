"""Make a reference reach a file or folder, in the way in which it is written."""

import json
from collections.abc import Mapping

from vault_lint.links.paths import from_root, path_spellings, places
from vault_lint.model.note import Link, Outcome
from vault_lint.model.paths import nfc
from vault_lint.model.plan import Edit, moved_path
from vault_lint.syntax.symbols import in_query
from vault_lint.syntax.yaml_tree import YamlError, parse_yaml
from vault_lint.vault.vault import Vault


def is_in_query(link: Link) -> bool:
    """Whether it is one part of an expression, so that it needs that language's escapes."""
    return link.form.place in ("query", "base")


def unquoted(link: Link) -> Link:
    """The reference as a plain link, for code that knows only links. Pass its edits through `requoted`."""
    return link._replace(form=link.form._replace(quoting="", quote="")) if is_in_query(link) else link


def requoted(link: Link, edit: Edit | None) -> Edit | None:
    if edit is None or not is_in_query(link):
        return edit
    text = in_query(edit.text, link.form.quote, link.form.quoting)
    return None if text is None else edit._replace(text=text)


def _is_plain(path: str) -> bool:
    """Whether YAML reads it back without quotes, in a flow list too."""
    if path.replace("/", "").replace(".", "").replace("-", "").isalnum() and path[-3:].lstrip(".").isalpha():
        return True
    try:
        node = parse_yaml(f"[{path}]")
    except YamlError:
        return False
    return node is not None and node.value == [path]


def _path_edit(source: str, link: Link, path: str) -> Edit | None:
    how = link.form
    if how.quoting == "plain" and not is_in_query(link):
        text: str | None = path if _is_plain(path) else json.dumps(path, ensure_ascii=False)
    else:
        text = in_query(path, how.quote, how.quoting)
    return None if text is None else Edit(source, link.target_start, link.target_end, text)


def respell_path(vault: Vault, source: str, link: Link, target: str, base: int = 0) -> Edit | None:
    """The edit that makes a path reference reach `target` from `source`; None if nothing spells that."""
    for path in path_spellings(vault, source, link, target, base):
        if vault.follow(source, link._replace(target=path)).path == target:
            return _path_edit(source, link, path)
    return None


def destination(link: Link, outcome: Outcome, moves: Mapping[str, str]) -> str | None:
    """What a path reference must reach after the moves, if anything."""
    if outcome.path:
        return moved_path(outcome.path, moves)
    # Git lists no empty or ignored folder, which goes along with the folder above it all the same.
    path = from_root(link)
    return moved if link.form.role == "folder" and (moved := moved_path(path, moves)) != path else None


def _bases_reaching(vault: Vault, source: str, link: Link, target: str) -> list[int]:
    """The positions of the bases from which a plain path spells `target`."""
    if link.form.role != "path":
        return []
    count, tried = len(vault.dialect.path_bases(source, link)), places(vault, source, link)
    return [number % count for number, path in enumerate(tried) if nfc(path) == nfc(target)]


def still_reaches(before: Vault, after: Vault, old: str, new: str, link: Link, target: str) -> bool:
    """Whether the reference reaches its target from the same base folder as before the move.

    The program that reads a plain path may try no other.
    """
    if after.follow(new, link).path != target:
        return False
    bases = _bases_reaching(before, old, link, before.follow(old, link).path or "")
    return not bases or not set(bases).isdisjoint(_bases_reaching(after, new, link, target))


def moved_path_edit(before: Vault, after: Vault, old: str, new: str, link: Link, target: str) -> Edit | None:
    """The edit for a path reference in the file `old`, which is `new` after the moves."""
    was = before.follow(old, link).path
    if was is None:
        return _path_edit(new, link, next(path_spellings(after, new, link, target)))
    by_name = len(before.dialect.path_bases(old, link))
    return respell_path(
        after, new, link, target, min(_bases_reaching(before, old, link, was), default=by_name)
    )
