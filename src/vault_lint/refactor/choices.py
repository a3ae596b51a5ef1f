"""The candidates that `fix --interactive` offers: the files and headings that a link may mean."""

from collections.abc import Sequence
from typing import NamedTuple

from vault_lint.links.history import notes_with_block
from vault_lint.links.suggestions import suggest
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.hints import most_similar
from vault_lint.model.note import Link, is_attachment, kind_of
from vault_lint.model.paths import folder_of, join, name_of, without_md
from vault_lint.rules.link_advice import nearest_headings
from vault_lint.rules.link_fixes import rivals
from vault_lint.vault.anchors import as_fragment
from vault_lint.vault.vault import Vault
from vault_lint.workspace.results import missing_path

_MAX_CANDIDATES, _MAX_SIMILAR = 9, 4
_WHY = {
    **dict.fromkeys(("alias", "title", "several"), "has that alias or title"),
    **dict.fromkeys(("spacing", "folder", "encoding", "separators", "invisible", "emoji"), "has that name"),
    "extension": "has another extension",
}


class Target(NamedTuple):
    path: str
    fragment: str | None = None  # None keeps each link's own, and "" drops it
    why: str = ""

    def __str__(self) -> str:
        return f"{self.path}#{self.fragment}" if self.fragment else self.path


def needs_target(diagnostic: Diagnostic) -> bool:
    """Return whether choosing a target for its link repairs the finding."""
    return diagnostic.is_broken_link or diagnostic.link_trouble == "ambiguous"


def _fragments_in(vault: Vault, path: str) -> list[str]:
    note = vault.note(path)
    headings = [as_fragment(heading.text) for heading in note.headings if heading.top_level]
    return [
        *dict.fromkeys(filter(None, headings)),
        *(f"^{block.name}" for block in note.blocks if not block.dead),
    ]


def all_targets(vault: Vault, diagnostic: Diagnostic) -> list[Target]:
    """Return what a search can find: files of the link's kind, and headings and blocks in its note."""
    link = diagnostic.link
    wants_note = not (link and diagnostic.trouble == "missing" and is_attachment(link.path))
    files = [
        path
        for path in vault.files
        if diagnostic.trouble == "ambiguous" or bool(kind_of(path)) == wants_note
        if not vault.is_outside(path)
    ]
    if diagnostic.trouble in ("heading", "block") and (note := diagnostic.about):
        return [
            *(Target(note, place) for place in _fragments_in(vault, note)),
            *(Target(path, "") for path in files),
        ]
    return [Target(path) for path in files]


def candidates(vault: Vault, diagnostic: Diagnostic, link: Link) -> list[Target]:
    """Return the targets that the link may mean, likeliest first."""
    if diagnostic.trouble == "ambiguous":
        reached = vault.dialect.follow(diagnostic.path, link).path
        paths = rivals(vault, diagnostic.path, link)
        found = [Target(path, None, "its current target" if path == reached else "") for path in paths]
    elif diagnostic.trouble in ("heading", "block") and (note := diagnostic.about):
        near = [*map(as_fragment, nearest_headings(vault, note, link.fragment))]
        places = _fragments_in(vault, note)
        near += most_similar(link.fragment, places, _MAX_SIMILAR)
        near += places if len(places) < _MAX_CANDIDATES else []
        holders = notes_with_block(vault, link.fragment) if diagnostic.trouble == "block" else []
        found = [Target(path, link.fragment, f"in {path}") for path in holders[:_MAX_SIMILAR]]
        found = [*found, *(Target(note, place) for place in dict.fromkeys(near))][: _MAX_CANDIDATES - 1]
        found += [Target(note, "", "the whole note")] if link.path else []
    else:
        found = _files_for(vault, diagnostic, link)
    return found[:_MAX_CANDIDATES]


def _files_for(vault: Vault, diagnostic: Diagnostic, link: Link) -> list[Target]:
    found = {}
    if (evidence := suggest(vault, link.path)) and evidence.kind != "hidden":
        found = {path: Target(path, None, _WHY.get(evidence.kind, "")) for path in evidence.paths}
    others = [path for path, *_ in all_targets(vault, diagnostic) if path != diagnostic.path]
    by_name = {without_md(name_of(path)): path for path in others}
    for name in most_similar(without_md(name_of(link.path)), [*by_name], _MAX_SIMILAR):
        found.setdefault(by_name[name], Target(by_name[name]))
    return [*found.values()]


def matching(targets: Sequence[Target], typed: str) -> list[Target]:
    """Return the targets that contain every typed word: matches in the name first, then the shortest."""
    words = typed.lower().split()
    texts = ((str(target).lower(), target) for target in targets)
    found = [(text, target) for text, target in texts if all(word in text for word in words)]

    def rank(pair: tuple[str, Target]) -> tuple[bool, bool, int]:
        name = (pair[1].fragment or name_of(pair[1].path)).lower()
        return pair[0] != typed.lower(), not all(word in name for word in words), len(name)

    return [target for _, target in (sorted(found, key=rank) if words else found)]


def new_note_path(vault: Vault, source: str, link: Link) -> str:
    """Return the path that the link gives, or else the one where Obsidian would create the note."""
    path = missing_path(source, link.path.strip())
    path += "" if kind_of(path) else ".md"
    if link.path.startswith(("/", "./", "../")):
        return path
    if link.url:
        return join(folder_of(source), path)
    folder = vault.obsidian.new_note_folder
    return path if "/" in path else join(folder_of(source) if folder == "./" else folder, path)
