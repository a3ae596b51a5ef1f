"""`rename link`: find the links to a name, and point them at another file or heading."""

from vault_lint.engine.hints import as_run
from vault_lint.engine.workspace import Workspace, path_from
from vault_lint.links.heading_links import named_headings
from vault_lint.links.headings import heading_key
from vault_lint.links.names import names_of
from vault_lint.links.repository import locate
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Link, kind_of
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.refactor.retarget import Use, all_links, heading_chain, retarget
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft


def _key(path: str) -> str:
    return fold(without_md(path.strip().removeprefix("/")))


def _files_named(vault: Vault, name: str) -> list[str]:
    if vault.is_file(name):
        return [name]
    key, namesakes = _key(name), names_of(vault).candidates(name)
    exact = [path for path in namesakes if "/" in name and _key(path) == key]
    return exact or [path for path in namesakes if f"/{_key(path)}".endswith(f"/{key}")]


def _links_to_name(vault: Vault, name: str) -> list[Use]:
    """Return the links that reach the one file with this name, and the dead links that use the name.

    Where several files have the name, only links written exactly so count. `name#heading`
    narrows them to one heading or block.
    """
    name, _, fragment = name.partition("#")
    key, files = _key(name), _files_named(vault, name)

    def is_named(source: str, link: Link, reached: str | None) -> bool:
        is_unsure = link.form.role == "folder" or link.form.doubtful or reached
        if link.form.is_path and is_unsure and reached not in files:
            return False  # it names a folder, or only looks like a path
        if reached and len(files) == 1:
            return reached == files[0] and bool(link.path or fragment)
        if not link.path or _key(link.path) == key:
            return bool(link.path)
        # A dead link may name the file from its own folder, or with a folder that is wrong.
        written = locate(vault, link.path, source) if "/" in name else name_of(link.path)
        return not reached and not files[1:] and _key(written) == key

    return [
        use
        for use, outcome in all_links(vault)
        if is_named(*use, reached := outcome.path or outcome.meant)
        and (not fragment or _names_fragment(vault, use.link, reached, fragment))
    ]


def _names_fragment(vault: Vault, link: Link, reached: str | None, fragment: str) -> bool:
    if heading_key(link.fragment) == heading_key(fragment):
        return link.fragment.startswith("^") == fragment.startswith("^")
    if not reached or kind_of(reached) != "note":
        return False
    wanted = heading_chain(vault, reached, fragment)
    return bool(wanted) and named_headings(vault, reached, link)[-1:] == wanted[-1:]


def rename_link(draft: Draft, workspace: Workspace, name: str, target: str, fragment: str = "") -> None:
    """Point the links to `name` at `target`. Raises VaultLintError if there are none, or if one fails."""
    if not name.partition("#")[0].strip():
        raise VaultLintError('name the links as they are written, such as "Kiln" or "Kiln#Heat"')
    vault, is_found = draft.current(workspace).vault, False
    files = [workspace.root / path for path in _files_named(vault, name.partition("#")[0])]
    for root in list(draft.stage.workspaces):
        other = draft.stage.workspaces[root]
        uses = _links_to_name(other.vault, name) if root == workspace.root else []
        if root != workspace.root and len(files) == 1:
            # A vault around this one can link to its files, but its dead links are its own.
            path, (_, mark, old_fragment) = path_from(root, files[0]), name.partition("#")
            uses = [
                use
                for use, outcome in all_links(other.vault)
                if outcome.path == path
                and (not mark or _names_fragment(other.vault, use.link, path, old_fragment))
            ]
        if uses:
            is_found, path = True, path_from(root, workspace.root / target)
            retarget(draft, other, uses, path, fragment if fragment or "#" in name else None)
    if not is_found:
        listing = as_run("vault-lint links", workspace)
        raise VaultLintError(f'no link points to "{name}"; `{listing}` lists all links')
