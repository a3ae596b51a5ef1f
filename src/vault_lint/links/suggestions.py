"""What a broken link probably meant."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote

from vault_lint.model.counting import grouped
from vault_lint.model.note import Link, Note, is_attachment
from vault_lint.model.paths import fold, is_hidden, name_of, nfc, without_md
from vault_lint.model.typos import Likeness, NearNames, likeness, undecorated, visible, without_separators
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.dialect import Suggestion
from vault_lint.vault.names import by_name, by_other_name, names_of
from vault_lint.vault.recording import memoized, note_index
from vault_lint.vault.vault import Vault

_SEVERAL_NOTES = 3
_MOST_HASHES = 4
MANY_UNWRITTEN = 20


def _known_as(vault: Vault, kind: str, link_path: str) -> Sequence[str]:
    key = f"{kind}:{fold(link_path)}"
    return vault.lookup(by_other_name, key) or vault.lookup(by_other_name, key.removesuffix(".md"))


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


@memoized
def _by_loose_name(vault: Vault) -> dict[str, list[str]]:
    """The folded names of files, by what is left of them without separators."""
    names = vault.keys_of(by_name)
    loose = without_separators("/".join(map(without_md, names))).split("/")  # one pass is quicker
    return grouped(zip(loose, names, strict=False))


@memoized
def _by_undecorated_name(vault: Vault) -> dict[str, list[str]]:
    """Like `_by_loose_name`, for the names that may have emoji or invisible characters."""
    names = (name for name in vault.keys_of(by_name) if not name.isascii())
    return grouped((without_separators(undecorated(without_md(name))), name) for name in names)


@memoized
def _by_stem(vault: Vault) -> dict[str, list[str]]:
    """The folded names of files other than notes, by what is left of them without the extension."""
    return grouped((_stem(name), name) for name in vault.keys_of(by_name) if name[-3:] != ".md")


@memoized
def _hidden(vault: Vault) -> dict[str, list[str]]:
    return grouped((fold(without_md(name_of(path))), path) for path in vault.paths_in("") if is_hidden(path))


@memoized
def _near_names(vault: Vault) -> NearNames:
    return NearNames(map(without_md, vault.keys_of(by_name)))


@memoized
def _words_in_names(vault: Vault) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", " ".join(vault.keys_of(by_name))))


@note_index
def _by_linked_name(path: str, note: Note) -> list[tuple[str, str]]:
    return [(name, path) for name in {fold(without_md(name_of(link.path))) for link in note.links}]


def _misspelling(vault: Vault, written: str, meant: str) -> Likeness:
    found = likeness(written, meant)
    if found != Likeness.LIKELY:
        return found
    if len(vault.lookup(_by_linked_name, fold(written))) >= _SEVERAL_NOTES:
        return Likeness.POSSIBLE  # the same typo is seldom made in several notes
    return likeness(written, meant, _words_in_names(vault))


def _near(vault: Vault, written: str) -> tuple[str, list[str]]:
    """The files with the nearest name, as "typo" if that is likely and else as "similar"."""
    candidates = names_of(vault).candidates

    def grade(_: str, near: str) -> Likeness:
        # Capitals tell an acronym, so the name is taken from the file and not from the index.
        names = (without_md(name_of(path)) for path in candidates(near)[:1])
        return min((_misspelling(vault, written, name) for name in names), default=Likeness.SIBLING)

    names = _near_names(vault).nearest(fold(written), grade)
    is_likely = bool(names) and grade("", names[0]) >= Likeness.LIKELY
    return "typo" if is_likely else "similar", [path for near in names for path in candidates(near)]


def as_paths(link_path: str) -> list[str]:
    """What a path that was written for Windows or for a browser stands for."""
    slashed = link_path.replace("\\", "/")
    return [path for path in dict.fromkeys((slashed, nfc(unquote(slashed)))) if path != link_path]


def _is_either_or(vault: Vault, link_path: str) -> bool:
    """Whether the slash is that of "TCP/IP" or "Read / Write", and no folder's."""
    first, slash, rest = link_path.partition("/")
    if not (first and slash) or "." in link_path or vault.is_folder(first):
        return False
    is_name = bool(re.search(r"\b[A-Z]{3}", first) or names_of(vault).candidates(first))
    is_folder = any(f"/{fold(first)}/" in "/" + fold(path) for path in names_of(vault).candidates(rest))
    return first.endswith(" ") or (is_name and not is_folder)


def _searches(vault: Vault, link_path: str) -> Iterator[tuple[str, Sequence[str]]]:
    """Each kind of evidence with the files that it points to, the strongest first."""

    def named(names: Sequence[str]) -> list[str]:
        return [path for name in names for path in vault.lookup(by_name, name)]

    candidates = names_of(vault).candidates
    written = without_md(name_of(link_path.strip().replace("\\", "/").rstrip("/")))
    if link_path.endswith("/") or _is_either_or(vault, link_path):
        yield "similar", candidates(fold(written.strip()))
    yield "folder" if link_path == link_path.strip() else "spacing", candidates(fold(written))
    if "%" in written:
        written = without_md(name_of(unquote(written)))
        yield "encoding", candidates(fold(written))
    name = fold(written)
    loose_matches = named(_by_loose_name(vault).get(without_separators(name), []))
    titled, headed = (_known_as(vault, kind, link_path) for kind in ("title", "heading"))
    if aliased := _known_as(vault, "aliases", link_path):
        found = preferred(vault, [*aliased, *titled, *headed, *loose_matches])
        if set(found) <= set(aliased):
            yield "alias", found
        elif len(found) > 1:
            yield "several", found
        else:  # the note with that alias is excluded, and another fits
            yield "title" if found[0] in titled else "heading" if found[0] in headed else "separators", found
    yield "separators", loose_matches
    key = without_separators(undecorated(name))
    alike = [*_by_undecorated_name(vault).get(key, ()), *_by_loose_name(vault).get(key, ())]
    yield "invisible", named([other for other in alike if visible(without_md(other)) == visible(name)])
    found = preferred(vault, [*titled, *headed])
    yield "title", () if set(found).isdisjoint(titled) else found
    yield "emoji", named(alike) if key else ()
    yield "heading", found
    yield "extension", named(_by_stem(vault).get(name) or _by_stem(vault).get(_stem(name), []))
    yield "hidden", _hidden(vault).get(name, [])
    yield _near(vault, written)


def preferred(vault: Vault, paths: Iterable[str]) -> tuple[str, ...]:
    """The paths, sorted. Files outside the repository are left out, and excluded ones if there are others."""
    found = sorted(path for path in set(paths) if not vault.is_outside(path))
    if len(found) < 2:
        return tuple(found)
    return vault.narrowed_to("", tuple, filter(vault.is_checked, found)) or tuple(found)


def general_suggestion(vault: Vault, link_path: str) -> Suggestion | None:
    """What the names, titles and aliases of files suggest, whatever the profile."""
    found = (Suggestion(kind, preferred(vault, paths)) for kind, paths in _searches(vault, link_path))
    return next((suggestion for suggestion in found if suggestion.paths), None)


@memoized
def suggest(vault: Vault, link_path: str) -> Suggestion | None:
    """The best evidence for a link path that reaches no file."""
    return vault.dialect.suggestion(link_path) or general_suggestion(vault, link_path)


def cut_at_hash(vault: Vault, link: Link) -> str | None:
    """The file that the link spells out, if a "#" in its name were not taken for the start of a heading."""
    pieces = (unquote(link.target) if link.url else link.target).split("#")
    wholes = ("#".join(pieces[:count]) for count in range(min(len(pieces), _MOST_HASHES + 1), 1, -1))
    found = (path for whole in wholes for path in names_of(vault).candidates(whole) if "#" in path)
    return next(found, None)


@memoized
def links_ahead(vault: Vault) -> bool:
    """Whether the owner links to notes before writing them, by the config or by the look of the vault."""
    if vault.config.unwritten_links:
        return vault.config.unwritten_links != "error"
    known = {without_md(name) for name in vault.keys_of(by_name)}
    known.update(key.partition(":")[2] for key in vault.keys_of(by_other_name))
    missing = (name for name in vault.keys_of(_by_linked_name) if name and name not in known)
    return sum(not (is_attachment(name) or is_placeholder(name)) for name in missing) > MANY_UNWRITTEN
