"""A link as Foam reads it: by the end of a path, unless a definition in the note says where it leads."""

from collections.abc import Iterator

from vault_lint.model.note import MISSING, UNKNOWN, Link, Outcome, kind_of
from vault_lint.model.paths import PLAIN_FOLDER_PAGES, fold, folder_of, join, name_of, without_md
from vault_lint.readers.base import (
    Folder,
    Project,
    SlugReader,
    first_file_in_any_case,
    folder_with,
    positions_of,
)
from vault_lint.readers.github import GITHUB, has_anchor, slug_of_text
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.vault.anchors import outline
from vault_lint.vault.names import names_of
from vault_lint.vault.reader import Viewer
from vault_lint.vault.recording import memoized, path_index
from vault_lint.vault.repository import split_url, tracked_outcome, written_path
from vault_lint.vault.vault import Vault

_INDEXES = tuple(map(fold, PLAIN_FOLDER_PAGES))


def open_reader(project: Project) -> "Foam | None":
    """VS Code's list of recommended extensions marks a workspace only if Foam is in it."""
    is_list = (project.marker or "").endswith("extensions.json")
    if is_list and "foam.foam-vscode" not in project.read_text(project.marker):
        return None
    return Foam(project, project.folder)


class Foam(SlugReader, Viewer):
    name = "foam"
    title = "Foam"
    syntax = ("apps.FOAM",)
    splits_tags = True

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        path = split_url(link.url)[0] if link.url else link.path.strip()
        if not path:
            return self._arrive(vault, source, link)
        if link.url.startswith("//"):
            return UNKNOWN
        if link.url or path.startswith(("/", "./", "../")):
            if file := self._at_path(vault, source, path):
                return self._arrive(vault, file, link)
            return GITHUB.resolve(vault, source, link) if link.url else MISSING
        files = _ending_in(vault, path.rstrip("/"), self.content[0])
        if len(files) > 1 and link.form.doubtful:
            defined = self._defined(vault, source)
            files = [file for file in files if file in defined] or files
        outcome = self._arrive(vault, files[0], link) if files else MISSING
        if len(files) > 1 and not outcome.trouble and name_of(files[0]) == name_of(files[1]):
            return Outcome(files[0], "ambiguous", "", files[1])
        return outcome

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old = written_path(link)
        has_extension = old.lower().endswith(".md")
        by_folder = fold(name_of(to)) in _INDEXES and fold(without_md(name_of(old))) + ".md" not in _INDEXES
        for target in (folder_of(to), to) if by_folder and "/" in to else (to,):
            paths = [*(GITHUB if link.url else OBSIDIAN).spell(vault, source, link, target, was)]
            whole = "/" + (self.content[0].inner(target) or "")
            paths.insert(0 if old.startswith("/") else len(paths), whole)
            yield from paths if has_extension else (*map(without_md, paths), *paths)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        """Foam's editor matches a heading's exact text, and its preview matches the slug."""
        headings = vault.part(outline, path).headings if kind_of(path) == "note" else []
        fragment = link.fragment.strip()
        exact = [position for position, (text, *_) in enumerate(headings) if text == fragment]
        return exact[:1] or positions_of(vault, path, slug_of_text(fragment))

    def _at_path(self, vault: Vault, source: str, path: str) -> str | None:
        start = self.content[0] if path.startswith("/") else folder_with(vault, source)
        place = start.join(path.lstrip("/"))
        indexes = (join(place, name) for name in _INDEXES)
        return first_file_in_any_case(vault, (place, place + ".md", *indexes))

    def _defined(self, vault: Vault, source: str) -> set[str | None]:
        """The files that the note's link definitions lead to."""
        definitions = (link for link in vault.note(source).links if link.form.style == "reference")
        return {self._at_path(vault, source, split_url(link.url)[0]) for link in definitions}

    def _arrive(self, vault: Vault, path: str, link: Link) -> Outcome:
        fragment = link.fragment.strip()
        if fragment and kind_of(path) == "note" and not (places := vault.part(outline, path)).is_unknown:
            if fragment.startswith("^"):
                if fragment[1:].lower() not in places.blocks:
                    return Outcome(path, "block")
            elif not self.headings(vault, path, link) and not has_anchor(vault, path, fragment.lower()):
                return Outcome(path, "heading")
        return tracked_outcome(vault, path)


@path_index
def _indexes_by_folder(path: str) -> list[str]:
    return [fold(name_of(folder_of(path)))] if fold(name_of(path)) in _INDEXES else []


@memoized
def _ending_in(vault: Vault, name: str, workspace: Folder) -> list[str]:
    """The files that match a wikilink's name, the best first. A folder's index is the last resort."""
    ending = "/" + fold(name)
    files = names_of(vault).candidates(name)
    found = [path for path in files if fold("/" + path).endswith((ending, ending + ".md"))] or [
        path
        for path in vault.lookup(_indexes_by_folder, name_of(ending))
        if fold("/" + folder_of(path)).endswith(ending)
    ]
    exact = name_of(name), name_of(name) + ".md"
    inside = filter(workspace.holds, found)
    return sorted(inside, key=lambda path: (name_of(path) not in exact, fold(path)))
