"""A link as Dendron reads it: by a note's whole dotted name, in any of the workspace's vaults."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial

from vault_lint.model.note import MISSING, SERVED, UNKNOWN, Link, Outcome, kind_of
from vault_lint.model.paths import fold, folder_of, is_within, name_of, without_md
from vault_lint.readers.base import (
    Folder,
    Project,
    SlugReader,
    as_dict,
    as_list,
    folder_with,
    heading_slugs,
    not_found,
    positions_of,
    with_embedded,
)
from vault_lint.readers.github import GITHUB, slug_of_text
from vault_lint.vault.anchors import outline
from vault_lint.vault.reader import Viewer
from vault_lint.vault.recording import path_index
from vault_lint.vault.repository import split_url, tracked_outcome, written_path
from vault_lint.vault.vault import Vault

_SCHEME = "dendron://"
_HIERARCHIES = {"tag": "tags.", "mention": "user."}


def open_reader(project: Project) -> "Dendron":
    return Dendron(project, _vaults(project))


def _vaults(project: Project) -> dict[str, Folder]:
    """The vaults that `dendron.yml` lists, by name."""
    home = project.folder
    config = project.read_yaml(project.marker, "each folder with a root.md is read as a vault") or {}
    workspace = as_dict(config.get("workspace", config))  # version 1 has the vaults at the top
    vaults = {}
    for entry in (item for item in as_list(workspace.get("vaults")) if isinstance(item, dict)):
        path = str(entry.get("fsPath", ".")).replace("\\", "/")
        above = f"seeds/{entry['seed']}" if entry.get("seed") else str(entry.get("workspace") or ".")
        name = str(entry.get("seed") or entry.get("name") or name_of(path.rstrip("/")))
        vaults[name] = home.subfolder(f"{path}/notes" if entry.get("selfContained") else f"{above}/{path}")
    if not vaults:
        roots = sorted(folder_of(path) for path in project.snapshot.files if name_of(path) == "root.md")
        vaults = {name_of(path): home._replace(path=path) for path in roots or [home.path]}
    return vaults


class Dendron(SlugReader, Viewer):
    name = "dendron"
    title = "Dendron"
    syntax = ("apps.DENDRON",)
    is_lenient = True
    allows_fixes = False

    def __init__(self, project: Project, vaults: dict[str, Folder]) -> None:
        super().__init__(project, *vaults.values())
        self.vaults = vaults
        self.folders = tuple(folder.path for folder in self.content)

    def covers(self, path: str) -> bool:
        return folder_of(path) in self.folders

    def resolve(self, vault: Vault, source: str, link: Link) -> Outcome:
        if link.url and link.path:
            return self._file(vault, source, split_url(link.url)[0], link)
        name, folders = without_md(link.path.strip()), self.folders
        if hierarchy := _HIERARCHIES.get(link.form.style):
            note = next(self._notes(vault, source, hierarchy + name, folders), None)
            return Outcome(note) if note else SERVED  # a tag needs no note
        if name.startswith(_SCHEME):
            label, _, name = name.removeprefix(_SCHEME).partition("/")
            if label not in self.vaults:
                return Outcome(None, "missing", reason=f'dendron.yml lists no vault named "{label}"')
            folders = (self.vaults[label].path,)
        if note := next(self._notes(vault, source, name, folders), None) if name else source:
            return self._arrive(vault, note, link)
        # Dendron makes a stub for a name that has notes below it, and an embed may end in "*".
        if "://" in name or any(self._matching(vault, source, name if "*" in name else name + ".*", folders)):
            return UNKNOWN
        if (file := self._file(vault, source, name, link)).works:
            return file
        if any(folder.startswith("..") or not vault.is_folder(folder) for folder in folders if folder):
            return not_found(unless="it is in a Dendron vault that is kept elsewhere")
        return MISSING

    def spell(self, vault: Vault, source: str, link: Link, to: str, was: str | None) -> Iterator[str]:
        old, name = written_path(link), without_md(name_of(to))
        if hierarchy := _HIERARCHIES.get(link.form.style):
            yield name.removeprefix(hierarchy)
        elif link.url or kind_of(to) != "note":
            if (inside := folder_with(vault, source).inner(to)) is not None:
                yield "/" + inside if old.startswith("/") else inside
            yield from GITHUB.spell(vault, source, link, to, was)
        else:
            yield from [] if old.startswith(_SCHEME) else [name]
            labels = (label for label, folder in self.vaults.items() if folder.path == folder_of(to))
            yield from (f"{_SCHEME}{label}/{name}" for label in labels)

    def headings(self, vault: Vault, path: str, link: Link) -> list[int]:
        """A range between two headings names none, since rewriting one end would lose the other."""
        anchors = _anchors(link)
        return positions_of(vault, path, slug_of_text(anchors[0])) if len(anchors) == 1 else []

    def refuses_move(self, vault: Vault, old: str, new: str) -> str:
        has_config = is_within(self.config_file or "", old)
        if not has_config and any(is_within(folder, old) for folder in self.folders):
            return "dendron.yml names this folder; move the vault in Dendron"
        if not self.covers(old) or kind_of(old) != "note":
            return super().refuses_move(vault, old, new)
        if name_of(old) == "root.md":
            return "each Dendron vault needs its root.md"
        if not self.covers(new):
            return "Dendron reads only the notes directly in a vault's folder; use a dotted name instead"
        return ""

    def _notes(self, vault: Vault, source: str, key: str, folders: tuple[str, ...]) -> Iterator[str]:
        """The notes with this name, those in the vault of `source` first."""
        paths = [path for path in vault.lookup(_by_name, fold(key)) if folder_of(path) in folders]
        return iter(sorted(paths, key=lambda path: folder_of(path) != folder_of(source)))

    def _matching(self, vault: Vault, source: str, pattern: str, folders: tuple[str, ...]) -> Iterator[str]:
        parent = pattern.partition("*")[0].rpartition(".")[0]
        notes = self._notes(vault, source, parent + ".", folders)
        return (path for path in notes if fnmatchcase(fold(name_of(path)[:-3]), fold(pattern)))

    def _embedded(self, vault: Vault, source: str, embed: Link) -> Iterator[str]:
        name = name_of(without_md(embed.path.strip()))
        return (self._matching if name.endswith("*") else self._notes)(vault, source, name, self.folders)

    def _file(self, vault: Vault, source: str, path: str, link: Link) -> Outcome:
        """Follow a file's path. It starts at the Dendron vault or workspace, with or without a slash."""
        for start in (folder_with(vault, source), self.folder):
            place = start.join(path.lstrip("/"))
            if vault.exists(place):
                return tracked_outcome(vault, place)
            if link.url and vault.exists(place + ".md"):
                return Outcome(place + ".md")
        return GITHUB.resolve(vault, source, link) if link.url else MISSING

    def _arrive(self, vault: Vault, path: str, link: Link) -> Outcome:
        for anchor in (name for name in _anchors(link) if name not in ("", "*", "^begin", "^end")):
            # A link finds what the page shows, but an embed only what the note itself holds.
            notes = [path] if link.form.embed else with_embedded(vault, path, partial(self._embedded, vault))
            if not any(_has_anchor(vault, note, anchor) for note in notes):
                return Outcome(path, "block" if anchor.startswith("^") else "heading")
        return tracked_outcome(vault, path)


@path_index
def _by_name(path: str) -> list[str]:
    """Lists a note under its name, and under the name of each ancestor with a final dot."""
    parts = fold(name_of(path)).split(".")[:-1] if path.endswith(".md") else []
    ancestors = [".".join(parts[:depth]) + "." for depth in range(len(parts))]
    return [*ancestors, ".".join(parts)] if parts else []


def _anchors(link: Link) -> list[str]:
    """The anchors in the link's fragment. An embed's range has two, as in `start,1:#end`."""
    ends = link.fragment.split(":#") if link.form.embed else [link.fragment]
    return [(end.partition(",")[0] if link.form.embed else end).strip() for end in ends]


def _has_anchor(vault: Vault, path: str, anchor: str) -> bool:
    places = vault.part(outline, path)
    if anchor.startswith("^"):
        return places.is_unknown or anchor[1:].lower() in places.blocks
    return places.is_unknown or anchor in places.anchors or slug_of_text(anchor) in heading_slugs(vault, path)
