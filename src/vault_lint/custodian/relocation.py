"""Move memories as `mv` would, and rewrite their old paths where memories' text mentions them."""

import os
import re
from collections.abc import Iterator
from copy import copy
from pathlib import Path

from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import home_folder, is_within, join, name_of, nfc
from vault_lint.model.plan import Edit, Fix, Move, Plan
from vault_lint.model.text import Span, counted
from vault_lint.profiles.mif.edges import typed_edges
from vault_lint.profiles.mif.layout import memories
from vault_lint.profiles.mif.settings import ONTOLOGY, relations_of, store_of
from vault_lint.profiles.okf.layout import is_reserved
from vault_lint.rules.safety import routes_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, path_from
from vault_lint.write.draft import Draft, from_top
from vault_lint.write.exposure import check_exposures
from vault_lint.write.planning import add_plan

_BEFORE = r"(?<![\w./\\~@%+-])"
_AFTER = r"(?![\w@%+-]|\.\w)(?P<rest>(?>/[\w.@%+-]*+)*+)"
_UNTOUCHED_KEYS = ("id", "namespace")


def _relocatable(workspace: Workspace) -> list[str]:
    vault = workspace.vault
    return list(memories(vault)) if workspace.profile.name == "mif" else vault.documents


def as_move(workspaces: list[Workspace], typed_old: str, typed_new: str) -> tuple[Workspace, Move]:
    """The vault that holds OLD, and the move within it.

    The typed paths start at the current folder, or at the store if that folder is outside it.
    """
    here, store = Path.cwd().resolve(), workspaces[0].root
    is_outside = not here.is_relative_to(store) and not os.path.lexists(os.path.expanduser(typed_old))
    start = store if is_outside else here
    old, new = start / os.path.expanduser(typed_old), start / os.path.expanduser(typed_new)
    if not os.path.lexists(old):
        raise VaultLintError(f"{typed_old}: there is no such file or folder")
    holding = [workspace for workspace in workspaces if old.resolve().is_relative_to(workspace.root)]
    owner = max(holding or workspaces, key=lambda workspace: len(workspace.root.parts))
    move = Move(*(path_from(owner.root, path.parent.resolve() / path.name) for path in (old, new)))
    if old.is_file() and (new.is_dir() or typed_new.endswith(("/", os.sep))):
        move = move._replace(new=join(move.new, name_of(move.old)))
    return owner, move


def add_relocation(draft: Draft, workspace: Workspace, move: Move) -> list[str]:
    """Add the moves to the draft, merging with what NEW holds. Returns the files below OLD that stay."""
    vault = workspace.vault
    below = [path for path in vault.snapshot.files if is_within(nfc(path), nfc(move.old))]
    moving = set(below).intersection(_relocatable(workspace))
    if not move.old:
        problem = "OLD is the store itself, which you can move like any folder"
        raise VaultLintError(f"{problem}; nothing was changed")
    if not moving:
        raise VaultLintError(f"{move.old} holds no memory of this store; nothing was changed")
    depth = move.old.count("/") + 1
    places = {path: join(move.new, "/".join(path.split("/")[depth:])) for path in below}
    moving.update(path for path in _companions(vault, places) if places[path] not in vault.snapshot.files)
    start = copy(draft)
    add_plan(draft, workspace, Plan(moves=tuple(Move(path, places[path]) for path in sorted(moving))))
    check_exposures(start, draft, {from_top(workspace, move.old)})
    staying = sorted(set(below).difference(moving))
    fixes = list(_mention_fixes(draft.current(workspace), move, set(staying)))
    while fixes:  # each is for a different file, so a deferred fix stays valid
        fixes = add_plan(draft, workspace, Plan(tuple(fixes)))
    return staying


def _companions(vault: Vault, places: dict[str, str]) -> list[str]:
    """The other files to move: a bundle's index and log, and ontologies that the memories need."""
    is_bundle = store_of(vault).is_bundle
    would_lose_types = any(
        relations_of(vault, old).find(edge.type) and not relations_of(vault, new).find(edge.type)
        for old, new in places.items()
        for edge in typed_edges(vault, old)
    )
    return [
        path
        for path in places
        if (is_bundle and is_reserved(path)) or (would_lose_types and name_of(path) == ONTOLOGY)
    ]


def _spellings(root: Path, move: Move) -> dict[str, str]:
    """Each way to write the old path, with the new path written the same way."""
    old, new = (Path(os.path.normpath(root / path)) for path in move)
    found = {old.as_posix(): new.as_posix()}
    home = home_folder()
    if old.is_relative_to(home) and new.is_relative_to(home):
        for prefix in ("~", "$HOME", "${HOME}"):
            found[f"{prefix}/{path_from(home, old)}"] = f"{prefix}/{path_from(home, new)}"
    return found | {prefix + move.old: prefix + (move.new or ".") for prefix in ("", "/", "./")}


def _mention_fixes(workspace: Workspace, move: Move, staying: set[str]) -> Iterator[Fix]:
    vault, spellings = workspace.vault, _spellings(workspace.root, move)
    pattern = re.compile(f"{_BEFORE}(?P<old>{'|'.join(map(re.escape, spellings))}){_AFTER}")
    for path in _relocatable(workspace):
        mentions = [
            found
            for found in pattern.finditer(vault.text(path))
            # A lone word, such as "app", is prose.
            if "/" in found[0] or found[0].endswith(".md")
            if move.old + found["rest"].rstrip(".") not in staying
        ]
        kept = _kept_spans(vault, path) if mentions else []
        edits = tuple(
            Edit(path, *found.span("old"), spellings[found["old"]])
            for found in mentions
            if not any(start < found.end("old") and found.start() < end for start, end in kept)
        )
        if edits:
            title = f"rewrite {counted(len(edits), 'mention')} of {move.old}"
            yield Fix("relocate", title, edits, routes=tuple(routes_of(vault, edits)))


def _kept_spans(vault: Vault, path: str) -> list[Span]:
    """The spans not to rewrite: links, which the move updates, and the id and namespace."""
    root = vault.frontmatter(path)
    nodes = [root.children[key] for key in _UNTOUCHED_KEYS if root and key in root.children]
    targets = [Span(link.target_start, link.target_end) for link in vault.links(path)]
    return targets + [Span(node.start, node.end) for node in nodes]
