"""`rm`: delete files, and redirect or remove the links to them."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from vault_lint.links.graph import dependents
from vault_lint.links.mentions import Mention
from vault_lint.model.counting import grouped
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.errors import VaultLintError, refuse_if
from vault_lint.model.note import is_attachment
from vault_lint.model.paths import fold, folders_holding, is_hidden, is_within, name_of
from vault_lint.model.plan import Delete, Fix
from vault_lint.model.text import counted, first_few
from vault_lint.refactor.arguments import find_in_vault, find_target, owning_vault, with_extension
from vault_lint.refactor.fix import unlink
from vault_lint.refactor.not_rewritten import notify_of_leftovers
from vault_lint.refactor.retarget import Use, place_of, retarget
from vault_lint.vault.vault import Vault
from vault_lint.workspace.workspace import Workspace, listed_paths, path_from, shown_path
from vault_lint.write.bounds import why_outside
from vault_lint.write.draft import Draft
from vault_lint.write.planning import add_deletes, refuse_deletes, require_fixes

_SIZE = re.compile(r"\\?\|\s*+\d++(?:x\d++)?\s*+\]\]\Z")
_NO_TEXT = {
    "card": "a canvas card",
    "reference": "a link definition",
    "html": "an HTML link",
    "relationship": "a relationship",
    "include": "an include",
    "path": "a setting",
}


def _files_of(workspace: Workspace, path: str) -> list[str]:
    """Return the files to delete. For a folder, those that Obsidian shows in it."""
    vault = workspace.vault
    inside = vault.paths_in(path) if path and not vault.exists(path) else []
    shown = [file for file in inside if not is_hidden(file[len(path) :])]
    if shown and (hidden := {*inside} - {*shown}):
        workspace.options.notify(f"hidden files are not deleted: {listed_paths(workspace.root, hidden, 3)}")
    return shown or [path]


def _uses_of(workspace: Workspace, files: set[Path]) -> list[Use]:
    """Return the links to the files, except those inside the files themselves."""
    edges = dependents(workspace.vault, {path_from(workspace.root, file) for file in files})
    return list(dict.fromkeys(Use(source, link) for source, link, _ in edges))


def _unlinking(vault: Vault, use: Use) -> Fix | None:
    """Return the fix that turns a link or an embed into its label or its name."""
    source, link = use
    plain = link._replace(form=link.form._replace(embed=False, cited=False))
    if link.form.embed and link.form.style in ("wiki", "markdown"):
        plain = plain._replace(start=link.start + 1)
        if size := _SIZE.search(vault.text(source), link.target_end, link.end):
            has_label = "|" in vault.text(source)[link.target_end : size.start()]
            plain = plain._replace(end=size.start() + len("]]") if has_label else size.start())
    fix = unlink(vault, Diagnostic(source, None, "", link=plain))
    if fix is None:
        return None
    edits = tuple(edit._replace(start=link.start, end=link.end) for edit in fix.edits[:1])
    return fix._replace(rule="rm", edits=edits, safety="safe", retargets=((source, link.start),))


def _has_text(use: Use) -> bool:
    """Return whether it is shown as a link. A query or a setting has no text to leave in its place."""
    return not use.link.form.role or use.link.form.place == "admonition"


def _innermost(uses: Sequence[Use]) -> Iterator[Use]:
    """Yield the links that contain no other link. An image can be the label of a link."""
    for use, following in zip(uses, [*uses[1:], None], strict=True):
        if not following or following.source != use.source or following.link.start >= use.link.end:
            yield use


def _kind_of_link(vault: Vault, use: Use) -> str:
    how = use.link.form
    is_nav = how.style == "path" and not how.doubtful and vault.readers.owns(use.source)
    return "a nav entry" if is_nav else _NO_TEXT.get(how.style, "the link")


def _unlink_all(draft: Draft, workspace: Workspace, files: set[Path]) -> None:
    while uses := list(filter(_has_text, _uses_of(workspace := draft.current(workspace), files))):
        fixes = {use: _unlinking(workspace.vault, use) for use in _innermost(uses)}
        reasons = [
            f"{place_of(workspace, use)}: {_kind_of_link(workspace.vault, use)} "
            "cannot become text; remove it first, or use --to NOTE"
            for use, fix in fixes.items()
            if fix is None
        ]
        refuse_if(reasons, "cannot unlink")
        require_fixes(draft, workspace, list(filter(None, fixes.values())), "cannot unlink")


def _would_break(workspace: Workspace, files: set[Path]) -> list[Use]:
    """Return the links and references to the files, and the references to folders that go with them."""
    vault, paths = workspace.vault, {path_from(workspace.root, file) for file in files}
    emptied = {folder for folder in folders_holding(paths) if paths.issuperset(vault.paths_in(folder))}
    to_folders = (edge for edge in dependents(vault, emptied) if edge.source not in paths)
    # What only looks like a folder's path is listed afterwards.
    certain = (Use(source, link) for source, link, _ in to_folders if not link.form.doubtful)
    return [*_uses_of(workspace, files), *certain]


def _advice(uses: Sequence[tuple[Workspace, Use]]) -> str:
    """Return what to do about the links, naming only the flags that can work."""
    as_text = [(workspace, use) for workspace, use in uses if _has_text(use)]
    if stuck := [(workspace, use) for workspace, use in as_text if _unlinking(workspace.vault, use) is None]:
        places = (
            f"{_kind_of_link(workspace.vault, use)} at {place_of(workspace, use)}" for workspace, use in stuck
        )
        other = f"first remove {', '.join(first_few(list(dict.fromkeys(places)), 3))}"
    elif not as_text:
        other = "delete anyway with --unlink, which leaves them broken"
    elif len(as_text) < len(uses):
        other = "use --unlink, which turns links into text and leaves queries, settings and paths broken"
    else:
        other = "turn them into text with --unlink"
    has_folder = any(
        workspace.vault.is_folder(workspace.vault.follow(*use).path or "/") for workspace, use in uses
    )
    return f"{'Edit them' if has_folder else 'Point them elsewhere with --to NOTE'}, or {other}."


def _refuse_while_linked(draft: Draft, files: set[Path]) -> None:
    uses = [
        (workspace, use) for workspace in draft.workspaces.values() for use in _would_break(workspace, files)
    ]
    if places := [f'{place_of(workspace, use)}: "{use.link.target}"' for workspace, use in uses]:
        what = shown_path(next(iter(files))) if len(files) == 1 else "these files"
        lines = [f"{counted(len(places), 'link points', 'links point')} to {what}:", *first_few(places, 20)]
        raise VaultLintError("\n  ".join(lines) + f"\nNothing was changed. {_advice(uses)}")


def _other_than_unlinked(draft: Draft, root: Path) -> Callable[[Mention], bool]:
    """Return a filter for mentions that drops the text which unlinking has just put in place of a link."""
    unlinked = {(entry.file, entry.line, entry.fix.edits[0].text) for entry in draft.applied}
    return lambda mention: (root / mention.path, mention.line, mention.text) not in unlinked


def remove(draft: Draft, typed: Sequence[str], *, to: str | None = None, unlinks: bool = False) -> None:
    """Add the deletions to the draft, or raise VaultLintError. Paths are as on the command line."""
    for path in typed:
        if os.path.isdir(path) and with_extension(path) != path:
            raise VaultLintError(f'"{path}" is both a folder and a note; write "{path}/" or "{path}.md"')
    earlier, named = draft.workspaces, [find_in_vault(draft, with_extension(path)) for path in typed]
    deletes = grouped((owner.root, Delete(file)) for owner, path in named for file in _files_of(owner, path))
    for root, group in deletes.items():
        refuse_deletes(draft, earlier[root], group)
    files = {root / path for root, group in deletes.items() for (path,) in group}
    if to is not None:
        owner, path, fragment = find_target(draft, to)
        if owner.root / path in files:
            raise VaultLintError(f"--to names {to}, which would be deleted")
        for root, workspace in earlier.items():
            uses = _uses_of(draft.current(workspace), files)
            retarget(draft, workspace, uses, path_from(root, owner.root / path), fragment or None, "rm")
    elif unlinks:
        for workspace in earlier.values():
            _unlink_all(draft, workspace, files)
    else:
        _refuse_while_linked(draft, files)
    left = {root: _uses_of(workspace, files) for root, workspace in draft.workspaces.items()}
    may_break = {root: {(use.source, use.link.start) for use in uses} for root, uses in left.items()}
    add_deletes(draft, deletes, may_break)
    for root, before in earlier.items():
        after = draft.current(before)
        paths = [path for workspace, path in named if workspace.root == root]
        notify_of_leftovers(before, after, paths, keep=_other_than_unlinked(draft, root) if unlinks else None)
        for use in left[root]:
            if other := after.vault.follow(*use).path:  # the search skips links that resolve
                before.options.notify(f"{place_of(after, use)} now refers to {shown_path(root / other)}")


def remove_unused(draft: Draft, typed: Sequence[str] = ()) -> None:
    """Add the deletion of the attachments that `unused-attachment` reports, or raise VaultLintError.

    `typed` narrows that to some files and folders.
    """
    refuse_if((f"{path} does not exist" for path in typed if not os.path.lexists(path)), "cannot delete")
    places = {Path(path).resolve() for path in typed}
    files = {
        workspace.root / found.path
        for workspace in draft.named
        for found in workspace.selecting(("unused-attachment",)).diagnostics()
        if not why_outside(workspace.vault, found.path)
    }
    files = {file for file in files if not places or not places.isdisjoint((file, *file.parents))}
    for root, workspace in draft.workspaces.items():  # vaults around and inside may use them too
        vault = workspace.vault
        vault.load(vault.referrers)
        unread = [path for path in vault.referrers if files and vault.note(path).opaque]
        unread += vault.snapshot.unreadable_folders if files else ()
        refuse_if(
            (f"{shown_path(root / path)} cannot be read, and may use them" for path in unread),
            "cannot tell which attachments are unused",
        )
        files -= {Path(os.path.normpath(root / path)) for path in _maybe_used(vault, root, files)}
        symlinks = (path for path, why in vault.snapshot.target_only.items() if why == "linked")
        files -= {Path(os.path.realpath(root / path)) for path in symlinks}
    if not files:
        _explain_kept(draft, places)
    owners = ((owning_vault(draft, file).root, file) for file in sorted(files))
    add_deletes(draft, grouped((root, Delete(path_from(root, file))) for root, file in owners), {})


def _explain_kept(draft: Draft, places: set[Path]) -> None:
    """Say why nothing is unused in these files and folders, or else among the vaults' attachments."""
    for workspace in draft.named:
        vault, root = workspace.vault, workspace.root
        named = [path_from(root, place) for place in places]
        paths = [file for path in named for file in ([path] if vault.exists(path) else vault.paths_in(path))]
        paths = paths if places else list(filter(is_attachment, vault.files))
        own = (path for path in paths if not any(is_within(path, folder) for folder in vault.nested))
        for why, kept in grouped((_why_kept(vault, path), path) for path in own).items():
            workspace.options.notify(f"kept {why}: {listed_paths(root, kept, 3)}")


def _why_kept(vault: Vault, path: str) -> str:
    if why_outside(vault, path):
        return "what is outside the vault"
    if not is_attachment(path):
        return "what is no image, recording or document"
    if not vault.is_checked(path):
        return "what is excluded or git-ignored"
    return (
        "what is linked"
        if vault.backlinks(path)
        else "what a template, a query, other text or a program may use"
    )


def _maybe_used(vault: Vault, root: Path, files: set[Path]) -> set[str]:
    """Return the files that a link reaches, or may mean: it is ambiguous, or lacks only the extension."""
    paths = {path_from(root, file) for file in files}
    doubtful = {
        fold(name_of(link.path))
        for source in (vault.referrers if paths else ())
        for link, end in vault.all_outcomes(source)
        if end.trouble in ("ambiguous", "missing")
    }
    named = {path for path in paths if {(name := fold(name_of(path))), name.rpartition(".")[0]} & doubtful}
    return named.union(edge.target for edge in dependents(vault, paths))
