"""Follow and spell a reference that is a path, and not a link in any reader."""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from vault_lint.model.note import MISSING, UNKNOWN, Link, Outcome
from vault_lint.model.paths import (
    final_slash,
    fold,
    folder_of,
    folders_holding,
    is_within,
    join,
    name_of,
    nfc,
    relative,
    without_md,
)
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.ignore_rules import is_git_ignored
from vault_lint.vault.names import names_of
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import is_unlisted
from vault_lint.vault.vault import Vault

_EXTENSION = r"\.[0-9]?[a-zA-Z][a-zA-Z0-9]*"


def _without_fragment(link: Link) -> Link:
    """In a plain path, a `#` right after the file's extension starts a fragment, as in `run.py#L4`."""
    path, mark, _ = link.target.partition("#")
    has_fragment = mark and link.form.role == "path" and re.search(rf"{_EXTENSION}\Z", path)
    return link._replace(target=path) if has_fragment else link


def from_root(link: Link) -> str:
    return _without_fragment(link).target.strip().strip("/")


def _lacks_extension(link: Link) -> bool:
    """Whether the path has no extension. Only profiles have such paths, for a note or a folder."""
    return not re.search(rf"{_EXTENSION}\Z", _without_fragment(link).target)


def _project_folder(vault: Vault, config: str) -> str:
    """Where a config's paths start, from the top of the repository. An inherited one follows its heir."""
    main = next((reader.linking_configs[0] for reader in vault.readers.others if reader.owns(config)), config)
    return folder_of(join(vault.prefix, main))


def _follow_in_project(vault: Vault, source: str, path: str) -> Outcome:
    # Several vaults can share a config. Each moves only the entries for its own files.
    others = (*vault.nested, "..") if source.startswith("../") else vault.nested
    is_own = not any(is_within(path, folder) for folder in others)
    return Outcome(path) if is_own and (vault.exists(path) or vault.is_folder(path)) else UNKNOWN


def places(vault: Vault, source: str, link: Link) -> list[str]:
    """The paths in the vault that the reference may stand for, in the order in which they are tried."""
    role, path = link.form.role, from_root(link)
    if role == "project":
        return [relative(join(_project_folder(vault, source), path), vault.prefix)]
    if role == "path":
        spellings = dict.fromkeys((path, unquote(path), path + ".md" if _lacks_extension(link) else path))
        return [join(base, form) for form in spellings for base in vault.dialect.path_bases(source, link)]
    return [path] if role == "folder" else [path, path + ".md"]


def follow_path(vault: Vault, source: str, link: Link) -> Outcome:
    link = _without_fragment(link)
    role, tried = link.form.role, places(vault, source, link)
    if role == "project":
        return _follow_in_project(vault, source, tried[0])
    # Dataview and bookmarks mind the case. Nobody has verified that the others do.
    same = nfc if role in ("source", "path") else fold
    folder = _folder_like(vault, tried[0]) if role in ("folder", "source") else None
    if folder and same(folder) == same(tried[0]):
        return Outcome(folder)
    for path in tried if role != "folder" else ():
        if vault.exists(path):
            return Outcome(path)
        if found := next((other for other in vault.paths_like(path) if same(other) == same(path)), None):
            return Outcome(found)
    if role == "path" and _lacks_extension(link) and (folder := next(filter(vault.is_folder, tried), None)):
        return Outcome(folder)
    if role == "path" and "/" not in link.target:
        # Plugins look a bare name up as Obsidian does. "Node.js" is not the note of that name, though.
        match = names_of(vault).resolve(link.target, folder_of(source))
        if match and not match.rivals and nfc(name_of(match.path)) == link.target:
            return Outcome(match.path)
    is_allowed = link.form.doubtful or is_placeholder(link.target)
    return UNKNOWN if is_allowed or any(may_be_absent(vault, path) for path in tried) else MISSING


def _folder_like(vault: Vault, path: str) -> str | None:
    if vault.is_folder(path):
        return path
    return vault.narrowed_to(path, folders_by_folded_path, vault).get(fold(path))


@memoized
def folders_by_folded_path(vault: Vault) -> dict[str, str]:
    return {fold(folder): folder for folder in sorted(folders_holding(vault.paths_in("")))}


def may_be_absent(vault: Vault, path: str) -> bool:
    """Whether the path is allowed to be missing, or is one that git would not list."""
    if is_unlisted(vault, path) or any(is_within(folder, path) for folder in vault.empty_folders()):
        return True
    allowed = vault.config.allow_missing
    if allowed and any(map(allowed.match, (path, path + "/", without_md(path)))):
        return True
    return is_git_ignored(vault, path)


def path_spellings(vault: Vault, source: str, link: Link, target: str, base: int = 0) -> Iterator[str]:
    """Ways to write the path of `target`, the most like the reference first.

    `base` is the position, among a plain path's bases, of the one that it was written from.
    """
    old, target = _without_fragment(link).target, nfc(target)
    if link.form.role == "project":
        path = relative(join(vault.prefix, target), _project_folder(vault, source)) or "."
        start = "./" if old.startswith("./") and path[0] != "." else ""
        yield start + path + final_slash(old)
        return
    if link.form.role != "path":
        short = target if old.lower().endswith(".md") else without_md(target)
        for path in (short, target):
            yield ("/" + path if old.startswith("/") else path) + final_slash(old)
        return
    bases = list(map(nfc, vault.dialect.path_bases(source, link)))
    paths = [relative(target, folder) for folder in (*bases[base : base + 1], *bases)]
    if old.startswith(("/", "./")):
        start = old[: old.index("/") + 1]
        paths = [path if path.startswith("../") else start + path for path in paths]
    elif "/" not in old and base >= len(bases):
        paths.insert(0, name_of(target))
    if _lacks_extension(link):
        paths = [without_md(path) + final_slash(old) for path in paths] + paths
    for path in paths:
        spellings = [quote(path, errors="surrogateescape"), path] if unquote(old) != old else [path]
        yield from (spelling + link.target[len(old) :] for spelling in spellings)
