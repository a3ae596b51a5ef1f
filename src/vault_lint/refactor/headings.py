"""Rename a heading, and update the links to it."""

import re
from pathlib import Path

from vault_lint.engine.workspace import Workspace, shown_path
from vault_lint.links.fragments import fragment_pieces, fragments_of
from vault_lint.links.headings import as_fragment, heading_key
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Form, Heading, Link
from vault_lint.model.plan import Edit, Fix
from vault_lint.refactor.arguments import find_in_vault, split_heading
from vault_lint.write.draft import Draft

_OWN_ID = r"(?<! ) ++\{[^{}#]*+#[^{}]*+\}$"


def add_heading_request(draft: Draft, note: str, fragment: str, typed_new: str) -> None:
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
        from vault_lint.links.near_anchors import headings_meant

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
    draft.require(
        workspace, [Fix("mv", action, (Edit(path, heading.start, end, title),))], f"cannot {action}"
    )
