"""Choose a vault's readers: those that its config lists, or else those whose marker files it has."""

import re
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from itertools import chain

from vault_lint.files.snapshot import Snapshot
from vault_lint.model.paths import (
    folder_of,
    folders_up,
    is_hidden,
    is_in_package,
    is_within,
    join,
    name_of,
    relative,
)
from vault_lint.model.text import decode, regex, with_lf, without_bom
from vault_lint.readers.github import GITHUB
from vault_lint.readers.obsidian import OBSIDIAN
from vault_lint.vault.reader import Ground, GroundKind, Reader, Readers

Notify = Callable[[str, str], None]  # takes a file and what is wrong with it


def _files(stem: str, endings: str = "js mjs cjs ts mts") -> tuple[str, ...]:
    return tuple(f"{stem}.{ending}" for ending in endings.split())


GENERAL_READERS = (OBSIDIAN, GITHUB)  # they read any folder, and need no project
# The configs of each generator that the reader `site` stands for.
COMMON_NAMES = _files("config", "toml yaml")  # other tools use these too
SITE_MARKERS = {
    "Docusaurus": _files("docusaurus.config"),
    "Astro": _files("astro.config"),
    "VitePress": (*_files(".vitepress/config"), *_files(".vitepress/config/index")),
    "Hugo": (
        *_files("hugo", "toml yaml yml json"),
        *_files("config/_default/hugo", "toml yaml yml json"),
        *_files("config/_default/config", "toml yaml yml json"),
        *COMMON_NAMES,
    ),
    "Zola": ("zola.toml", "config.toml"),
    "Jekyll": _files("_config", "yml yaml"),
}
# The paths that mark a project of each reader. A final slash stands for any file in that folder.
# If a folder has several markers of one reader, the first counts.
MARKERS = {
    "mkdocs": _files("mkdocs", "yml yaml"),
    "site": tuple(sorted(chain(*SITE_MARKERS.values()), key=COMMON_NAMES.__contains__)),
    "quartz": _files("quartz.config", "yaml ts default.yaml"),
    "foam": (".foam/", ".vscode/foam.json", ".vscode/extensions.json"),
    "logseq": ("logseq/config.edn",),
    "dendron": ("dendron.yml",),
}
# Apps whose links differ so much from Obsidian's that it matters even if the config lists other readers.
_APPS = {"logseq": "Logseq", "dendron": "Dendron"}
# The files that mark the project of a generator that is not a reader, each with what it must hold.
_GROUND_MARKERS: dict[str, tuple[GroundKind, str]] = {
    "book.toml": ("book", ""),
    ".gitbook.yaml": ("book", ""),
    "SUMMARY.md": ("book", r"(?m)^[ \t]*+[*-] \[[^\[\]\n]*+\]\([^()\n]*\.md"),
    "conf.py": ("sphinx", r"myst[_-](?:parser|nb)"),
    "myst.yml": ("sphinx", ""),
    "_toc.yml": ("sphinx", ""),
    "_Sidebar.md": ("wiki", ""),
    "_Footer.md": ("wiki", ""),
}
_GROUND_FILES = tuple(_GROUND_MARKERS)
_IGNORES_OBSIDIAN = regex(r"(?m)^[^#\n]*\.obsidian")
_READER_OF = {marker: name for name, markers in MARKERS.items() for marker in markers}
_FILE_MARKERS = tuple(marker for marker in _READER_OF if marker[-1] != "/")
_FOLDER_MARKERS = tuple(marker for marker in _READER_OF if marker[-1] == "/")


def choose_readers(
    snapshot: Snapshot, listed: tuple[str, ...], has_obsidian: bool, notify: Notify
) -> Readers:
    settings = [path for path in snapshot.files.unusual if path[-3:] != ".md"]
    projects = _projects(snapshot, settings)
    others = [
        reader
        for (name, folder), marker in projects.items()
        if (name in listed or not listed) and (reader := _open(name, snapshot, folder, marker, notify))
    ]
    for name in listed:
        if name not in (reader.name for reader in (*GENERAL_READERS, *others)):
            others += filter(None, [_open(name, snapshot, "", None, notify)])
    app = next((_APPS[name] for name, folder in projects if name in _APPS and not folder), "")
    counting = listed or (("obsidian",) if has_obsidian and others else ())
    return Readers(
        general=tuple(reader for reader in GENERAL_READERS if reader.name in counting),
        others=tuple(others),
        are_listed=bool(listed),
        unchosen_app="" if others else app,
        site_folders=tuple(
            join(snapshot.prefix, folder)
            for (name, folder), marker in projects.items()
            if name in ("mkdocs", "site") and name_of(marker) not in COMMON_NAMES
        ),
        # In a vault, a note may be called SUMMARY.md.
        grounds=_grounds(
            snapshot, settings if has_obsidian else [*settings, *_ground_notes(snapshot)], notify
        ),
        has_obsidian_sign=has_obsidian or "obsidian" in listed or _ignores_obsidian(snapshot, notify),
    )


def _text(snapshot: Snapshot, path: str, notify: Notify) -> str:
    try:
        return with_lf(without_bom(decode(snapshot.read_setting(path) or b"")))
    except OSError as error:
        notify(path, f"cannot be read ({error.strerror or error}); it counts as empty")
        return ""


def _ignores_obsidian(snapshot: Snapshot, notify: Notify) -> bool:
    """Whether a rule keeps Obsidian's folder out of git, so that a clone lacks it."""
    folders = ("", *folders_up(snapshot.prefix))
    files = (relative(join(folder, ".gitignore"), snapshot.prefix) for folder in folders)
    return any(
        _IGNORES_OBSIDIAN.search(_text(snapshot, file, notify)) for file in files if file in snapshot.files
    )


def _ground_notes(snapshot: Snapshot) -> list[str]:
    return [path for name in _GROUND_FILES if name[-3:] == ".md" for path in snapshot.files.containing(name)]


def _grounds(snapshot: Snapshot, paths: Iterable[str], notify: Notify) -> tuple[Ground, ...]:
    """The projects of the generators that we only recognise."""
    found = {Ground("", "wiki")} if snapshot.top.name.endswith(".wiki") else set()
    for path in [path for path in paths if path.endswith(_GROUND_FILES)]:
        if name_of(path) not in _GROUND_MARKERS or is_in_package(path) or path in snapshot.target_only:
            continue
        kind, pattern = _GROUND_MARKERS[name_of(path)]
        text, folder = _text(snapshot, path, notify), folder_of(join(snapshot.prefix, path))
        if name_of(path) == "book.toml":
            named = re.search(r"""(?m)^[ \t]*+(?:book\.)?src\s*=\s*["'](.*?)["']""", text)
            folder = join(folder, named[1] if named else "src")
        if re.search(pattern, text):
            found.add(Ground(folder, kind))
    return tuple(sorted(found, key=lambda ground: (-len(ground.folder), ground)))


def _projects(snapshot: Snapshot, others: list[str]) -> dict[tuple[str, str], str]:
    """Each project's marker file, by its reader's name and its folder. The innermost come first."""
    likely = [path for path in others if path.endswith(_FILE_MARKERS)]
    likely += [path for marker in _FOLDER_MARKERS for path in others if marker in path]
    prefix, found = snapshot.prefix, []
    for path in likely:
        if is_in_package(path) or snapshot.target_only.get(path) == "foreign":
            continue
        if name_of(path) == "_config.yml" and join(folder_of(path), "_toc.yml") in snapshot.files:
            continue  # Jupyter Book's, not Jekyll's
        for rank, name, folder in _markers_in(join(prefix, path)):
            inner = relative(folder, prefix)
            if is_within(prefix, folder) or not is_hidden(inner):  # above the vault, or in it
                found.append((-len(folder), inner, rank, name, path))
    projects: dict[tuple[str, str], str] = {}
    for _, folder, _, name, path in sorted(found):
        projects.setdefault((name, folder), path)
    return projects


def _markers_in(path: str) -> Iterator[tuple[int, str, str]]:
    """For each marker that the path is or lies in: its rank, its reader's name and its project's folder."""
    for rank, (marker, name) in enumerate(_READER_OF.items()):
        folder, found, rest = f"/{path}".rpartition(f"/{marker}")
        if found and (marker[-1] == "/" or not rest):
            yield rank, name, folder[1:]


def _open(name: str, snapshot: Snapshot, folder: str, marker: str | None, notify: Notify) -> Reader | None:
    """The project's reader, or None if it reads nothing in the vault."""
    from vault_lint.readers.base import Folder, Project, ProjectReader

    project = Project(snapshot, Folder(folder, snapshot.prefix), marker, notify)
    inner = project.folder.steps_to(marker) if marker else ""
    modules = [title.lower() for title in ("Hugo", "Jekyll") if inner in SITE_MARKERS[title]]
    # Other programs have configs of the same names, so the reader of one generator may decline.
    opened = (
        import_module(f"vault_lint.readers.{module}").open_reader(project) for module in (*modules, name)
    )
    reader: ProjectReader | None = next(filter(None, opened), None)
    if reader and any(content.holds("") or not content.path.startswith("..") for content in reader.content):
        return reader
    return None
