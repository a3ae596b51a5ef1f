"""`mv`: turn the OLD and NEW of a command line into moves."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from pathlib import Path

from vault_lint.git.path_spelling import as_git_will_list, as_listed
from vault_lint.links.headings import headings_meant
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.note import Form, Heading, Link
from vault_lint.model.paths import (
    fold,
    folder_of,
    folders_holding,
    folders_up,
    heading_key,
    is_hidden,
    is_in_package,
    is_within,
    join,
    name_of,
    nfc,
    without_md,
)
from vault_lint.model.plan import Edit, Fix, Move, Plan, moved_path
from vault_lint.refactor.arguments import (
    Request,
    absolute_path,
    find_in_vault,
    listed_path,
    owning_vault,
    split_heading,
    with_extension,
)
from vault_lint.refactor.companions import companions
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.vault.anchors import as_fragment, fragment_pieces, fragments_of
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, path_from, shown_path
from vault_lint.write.bounds import refused_moves
from vault_lint.write.draft import Draft, from_top
from vault_lint.write.exposure import check_exposures
from vault_lint.write.planning import add_plan, require_fixes

_OWN_ID = r"(?<! ) ++\{[^{}#]*+#[^{}]*+\}$"


def into_folder(olds: Sequence[str], new: str) -> list[Request]:
    if len(olds) > 1 and not os.path.isdir(new) and not new.endswith(("/", os.sep)):
        raise VaultLintError(f'several files can only go into a folder; write "{new}/"')
    return [(old if os.path.lexists(old) else with_extension(old), new) for old in olds]


def add_requests(
    draft: Draft, requests: Sequence[Request], *, force: bool = False, with_companions: bool = True
) -> None:
    """Add the moves to the draft, or raise VaultLintError. Each OLD names a file as it is on disk.

    `force` allows moves that change which files are ignored, published or filtered.
    """
    moves: dict[Path, list[Move]] = {}
    headings: dict[Path, list[str]] = {}
    earlier = draft.workspaces
    for old, new in requests:
        if heading := split_heading(old):
            _add_heading_request(draft, *heading, new)
            note, fragment = heading
            names = dict.fromkeys((without_md(Path(note).name), Path(note).name))
            root = owning_vault(draft, absolute_path(note)).root
            headings.setdefault(root, []).extend(f"{name}#{fragment}" for name in names)
        else:
            workspace = owning_vault(draft, absolute_path(old))
            moves.setdefault(workspace.root, []).append(_move(workspace, old, new))
    for root, group in moves.items():
        workspace = draft.original[root]
        named = {from_top(workspace, old) for old, _ in group}
        group += _add_moves(draft, workspace, group, named, force, with_companions)
    for root, before in earlier.items():
        olds = [move.old for move in moves.get(root, ())]
        notify_of_leftovers(before, draft.workspaces[root], olds, headings.get(root, ()))


def _add_moves(
    draft: Draft,
    workspace: Workspace,
    moves: Sequence[Move],
    named: Collection[str],
    force: bool,
    with_companions: bool = True,
    steps: Mapping[str, str] | None = None,
) -> list[Move]:
    """Add the moves, and return those of the files that follow them.

    `named` is as for `check_exposures`. `steps` are the same moves, with folders in place of their files.
    """
    start, before = copy(draft), draft.current(workspace).vault
    add_plan(draft, workspace, Plan(moves=tuple(dict.fromkeys(moves))))
    following, steps = [], steps or dict(moves)
    found = {Move(moved_path(file.old, steps), file.new): file for file in companions(before, steps)}
    stuck = {why.path for why in refused_moves(draft, draft.current(workspace), [*found])} if found else ()
    for move, (old, _, role, is_sure) in found.items():
        if is_sure and with_companions and move.old not in stuck:
            following.append((old, move))
        else:
            place, wanted = (shown_path(workspace.root / path) for path in move)
            workspace.options.notify(f"{place} may be {role}; to stay so, it must become {wanted}")
    add_plan(draft, workspace, Plan(moves=tuple(move for _, move in following)))
    check_exposures(start, draft, named, force)
    return [Move(old, move.new) for old, move in following]


def add_pattern(
    draft: Draft, workspace: Workspace, pattern: str, replacement: str, force: bool = False
) -> None:
    """Move each file whose path in the vault matches, as `re.sub` says, or raise VaultLintError."""
    vault = workspace.vault
    own = (path for path in vault.snapshot.files if vault.target_only(path) in (None, "ignored"))
    paths = sorted(path for path in own if not is_hidden(path) and not is_in_package(path))
    try:
        expression = re.compile(nfc(pattern))
        renamed = {
            path: expression.sub(replacement, nfc(path)) for path in paths if expression.search(nfc(path))
        }
    except (re.error, IndexError, OverflowError, RecursionError) as error:
        raise VaultLintError(f"the pattern or its replacement is not valid: {error}") from None
    if not renamed:
        raise VaultLintError(f'no path in the vault matches "{pattern}"; paths start at its root')
    moves = [Move(old, _with_listed_folder(old, new)) for old, new in renamed.items() if new != nfc(old)]
    refuse_if(_pattern_faults(moves), "cannot move the files")
    steps = _as_folders(vault, dict(moves))
    # A folder that is emptied into another one has not been renamed.
    uses = Counter(steps.values())
    is_renamed = all(uses[new] == 1 and not vault.is_folder(new) for new in uses)
    following = _add_moves(draft, workspace, moves, (), force, steps=steps if is_renamed else None)
    notify_of_leftovers(workspace, draft.current(workspace), {*steps, *dict(following)})


def _as_folders(vault: Vault, moves: Mapping[str, str]) -> dict[str, str]:
    """Return the moves, with a folder in place of its files if they all went to one other folder."""

    def has_moved(folder: str) -> bool:
        inside = (path for path in vault.paths_in(folder) if not is_hidden(path))
        places = {moves.get(path, path).removesuffix(path[len(folder) :]) for path in inside}
        return len(places) == 1 and folder not in places and places.isdisjoint(files)

    files = set(moves.values())
    whole = set(filter(has_moved, folders_holding(moves)))
    tops = ((next((top for top in reversed([*folders_up(old)]) if top in whole), old), old) for old in moves)
    return {top: moves[old].removesuffix(old[len(top) :]) for top, old in tops}


def _with_listed_folder(old: str, new: str) -> str:
    """Return `new`, with the folders that it shares with `old` in their Unicode form."""
    kept = next((folder for folder in folders_up(folder_of(old)) if is_within(new, nfc(folder))), "")
    return kept + new[len(nfc(kept)) :]


def _pattern_faults(moves: Sequence[Move]) -> Iterator[str]:
    first: dict[str, str] = {}
    for old, new in moves:
        if (other := first.setdefault(fold(new), old)) != old:
            yield f"{other} and {old} would both become {new}"
        elif "" in new.split("/") or "\0" in new:
            yield f'{old} would become "{new}", which is not a path in the vault'
        elif "." in name_of(old) and "." not in name_of(new):
            yield f'{old} would become "{new}", which has no extension'


def _move(workspace: Workspace, typed_old: str, typed_new: str) -> Move:
    source, destination = absolute_path(typed_old), absolute_path(typed_new)
    snapshot, old = workspace.vault.snapshot, listed_path(workspace, source)
    named = as_listed(snapshot, destination.parent) / destination.name
    new = as_git_will_list(snapshot.repo, path_from(workspace.root, named))
    is_case_change = fold(old) == fold(new) and old != new
    if typed_new.endswith(("/", os.sep)) or (destination.is_dir() and not is_case_change and old != new):
        if destination.is_dir():
            new = path_from(workspace.root, as_listed(snapshot, destination))
        return Move(old, join(new, name_of(old)))
    if source.is_file() and source.suffix and "." not in destination.name:
        raise VaultLintError(
            f'"{typed_new}" has no extension; add "{source.suffix}", or "/" if it is a folder'
        )
    return Move(old, new)


def _add_heading_request(draft: Draft, note: str, fragment: str, typed_new: str) -> None:
    workspace, path = find_in_vault(draft, note)
    vault = workspace.vault
    other, title = split_heading(typed_new) or (note, typed_new[1:] if typed_new.startswith("#") else "")
    if workspace.vault_path(Path(other)) != workspace.vault_path(Path(note)) or not title.strip():
        raise VaultLintError(
            f'a heading cannot be moved to another note; to rename it, write "{note}#New heading"'
        )
    if path not in vault.snapshot.files:
        raise VaultLintError(f"{note} is not in the vault")
    headings = [heading for heading in vault.note(path).headings if heading.top_level]
    chain = [vault.note(path).headings[place] for place in fragments_of(vault, path).headings_along(fragment)]
    found = [heading for heading in headings if heading.text == fragment] or (
        chain[-1:] if len(chain) == len(fragment_pieces(fragment)) else []
    )
    if not found and vault.readers.covering(path):
        # On a site it may be named by its anchor, or be inside an admonition.
        places, is_evident = headings_meant(vault, path, Link("#" + fragment, 0, 0, 0, 0, Form("wiki")))
        found = [vault.note(path).headings[place] for place in places if is_evident]
    if not found:
        raise VaultLintError(f'{note} has no heading "{fragment}"')
    heading, title = found[0], title.strip()
    if heading.text != fragment and len(chain) > 1:
        title = title.removeprefix(fragment.rpartition("#")[0] + "#")
    rename_heading(draft, workspace, path, heading, title)


def rename_heading(draft: Draft, workspace: Workspace, path: str, heading: Heading, title: str) -> None:
    """Rename the heading, or raise VaultLintError if the links to it cannot be updated."""
    note = shown_path(workspace.root / path)
    headings = [other for other in workspace.vault.note(path).headings if other.top_level]
    if not title.isprintable() or not heading_key(as_fragment(title)):
        raise VaultLintError(f"a link cannot point to the heading {title!r}; nothing was changed")
    is_new_key = heading_key(title) != heading_key(heading.text)
    if is_new_key and any(heading_key(other.text) == heading_key(title) for other in headings):
        raise VaultLintError(f'{note} has a heading "{title}" already; nothing was changed')
    end = heading.end
    own_id = re.search(_OWN_ID, heading.text)
    if own_id and "{" not in title and workspace.vault.readers.covering(path):
        end = heading.start + own_id.start()  # the id stays, and so do the links to it
    action = f'rename the heading "{heading.text}" to "{title}"'
    require_fixes(
        draft, workspace, [Fix("mv", action, (Edit(path, heading.start, end, title),))], f"cannot {action}"
    )


def title_of(requests: Sequence[Request]) -> str:
    old, new = requests[0]
    others = f", and {len(requests) - 1} more" if len(requests) > 1 else ""
    return f"{'Rename' if split_heading(old) else 'Move'} {old} to {new}{others}"
