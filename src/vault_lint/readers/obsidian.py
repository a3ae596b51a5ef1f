"""A link as Obsidian reads it: by a file's name or the end of its path, and by a heading's text."""

from collections.abc import Iterator

from vault_lint.config.settings import CONFIG_NAME
from vault_lint.model.note import MISSING, Link, Outcome, kind_of
from vault_lint.model.paths import fold, folder_of, is_hidden, join, name_of, nfc, relative, without_md
from vault_lint.vault.anchors import as_fragment, fragment_pieces, fragments_of, is_block_fragment, outline
from vault_lint.vault.names import NameIndex, names_of
from vault_lint.vault.reader import Viewer
from vault_lint.vault.recording import memoized
from vault_lint.vault.repository import relative_paths, tracked_outcome, written_path
from vault_lint.vault.vault import Vault


def arrive(vault: Vault, path: str, fragment: str) -> Outcome:
    """The outcome of a link that reaches this file."""
    if fragment and kind_of(path) == "note" and not fragments_of(vault, path).has(fragment):
        return Outcome(path, "block" if is_block_fragment(fragment) else "heading")
    return tracked_outcome(vault, path)


def in_obsidian(vault: Vault, source: str, target: str) -> Outcome:
    if not target or target[0] == "#":
        return arrive(vault, source, target[1:])
    if target[0] == "/":
        return _from_folder(vault, "", target)
    return _from_anywhere(vault, target) or _from_folder(vault, folder_of(source), target)


@memoized
def _from_anywhere(vault: Vault, target: str) -> Outcome | None:
    """The outcome if it is the same from every folder, as for most links; else None."""
    path, _, fragment = target.partition("#")
    candidates = names_of(vault).candidates(path)
    if len(candidates) == 1 and ("/" not in path or candidates[0] in (path, path + ".md")):
        return arrive(vault, candidates[0], fragment)
    return None if candidates or vault.nested or vault.outer else MISSING


@memoized
def _nested_names(vault: Vault) -> NameIndex:
    return NameIndex(
        path for folder in vault.nested for path in vault.paths_in(folder) if not is_hidden(path)
    )


@memoized
def _outer_names(vault: Vault) -> NameIndex:
    """The files of the vault around this one, by their paths in it."""
    paths = (_in_outer(vault, path) for path in vault.paths_in(""))
    return NameIndex(path for path in paths if not is_hidden(path))


def _in_outer(vault: Vault, path: str) -> str:
    return relative(join(vault.prefix, path), join(vault.prefix, vault.outer))


def _from_outer(vault: Vault, path: str) -> str:
    return relative(join(join(vault.prefix, vault.outer), path), vault.prefix)


def _last_resort(vault: Vault, folder: str, path: str) -> str | None:
    """Obsidian does not know that a folder is a vault of its own, so links cross in both directions."""
    if match := _nested_names(vault).resolve(path, folder):
        return match.path
    match = _outer_names(vault).resolve(path, _in_outer(vault, folder)) if vault.outer else None
    return match and _from_outer(vault, match.path)


@memoized
def linked_from_neighbours(vault: Vault) -> set[str]:
    """The files that notes reach from an unsealed vault inside this one, or from the vault around it."""
    opened = (folder for folder in vault.nested if not vault.exists(join(folder, CONFIG_NAME)))
    inner = [path for folder in opened for path in vault.paths_in(folder) if not is_hidden(path)]
    around = (path for path in vault.paths_in("") if path.startswith("../")) if vault.outer else ()
    outer = [path for path in around if not is_hidden(_in_outer(vault, path))]
    vault.load(sources := [path for path in (*inner, *outer) if kind_of(path)])
    found = set()
    for source in sources:
        folder = folder_of(source)
        for path in {link.path for link in vault.note(source).links} - {""}:
            if source.startswith("../"):
                match = _outer_names(vault).resolve(path, _in_outer(vault, folder))
                found.add(match and _from_outer(vault, match.path))
            elif not _nested_names(vault).resolve(path, folder):
                found.add((match := names_of(vault).resolve(path, folder)) and match.path)
    return set(filter(None, found))


@memoized
def _from_folder(vault: Vault, folder: str, target: str) -> Outcome:
    path, _, fragment = target.partition("#")
    match = names_of(vault).resolve(path, folder)
    if match is None:
        file = _last_resort(vault, folder, path)
        return arrive(vault, file, fragment) if file else MISSING
    outcome = arrive(vault, match.path, fragment)
    if match.rivals and not outcome.trouble:
        others = (rival for rival in match.rivals if rival != match.path and not vault.is_excluded(rival))
        if rival := next(others, None):
            return Outcome(match.path, "ambiguous", "", rival)
    return outcome


def _like(old: str, to: str, was: str | None, near: str, dotted: str) -> Iterator[str]:
    if old.startswith(("./", "../")):
        yield from [dotted] if old.startswith("./") or "/" not in near else [dotted, near]
    elif old.startswith("/"):
        yield "/" + to
    elif "/" not in old:
        yield name_of(to)
    elif was and fold(without_md(old)) != fold(without_md(was)):
        yield "/".join(to.split("/")[-old.count("/") - 1 :])
    else:
        yield to


class Obsidian(Viewer):
    name, title = "obsidian", "Obsidian"

    def shows(self, link: Link) -> bool:
        # These are links in Logseq or Dendron alone.
        return link.form.style not in ("tag", "mention", "block") and not link.form.is_for_generator

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        return in_obsidian(vault, source, link.target)

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, (near, dotted) = written_path(link), relative_paths(vault, source, to)
        if vault.outer and to.startswith("../"):
            to, was = _in_outer(vault, to), was and _in_outer(vault, was)
        paths = [*_like(old, to, was, near, dotted)]
        paths += [near, dotted] if vault.obsidian.link_format == "relative" else []
        paths += [to, dotted, "/" + to]
        names = paths if link.url else list(map(nfc, paths))
        if not old.lower().endswith(".md"):
            yield from map(without_md, names)
        yield from names

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        """The heading for each piece of the fragment; none unless every piece names one."""
        if not link.fragment or kind_of(path) != "note":
            return []
        fragments, pieces = fragments_of(vault, path), fragment_pieces(link.fragment)
        if len(pieces) == 1 and fragments.has_block_or_footnote(pieces[0]):
            return []
        found = fragments.headings_along(link.fragment)
        return found if len(found) == len(pieces) else []

    def anchor(self, vault: Vault, path: str, position: int) -> str | None:
        return as_fragment(vault.part(outline, path).headings[position][0])


OBSIDIAN = Obsidian()
