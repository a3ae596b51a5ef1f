"""The files that Obsidian's plugins find by name: a folder's note, and a drawing's exported pictures."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from vault_lint.config.reading import SettingsError, read_settings
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, folder_of, is_within, join, name_of, nfc
from vault_lint.model.plan import moved_path
from vault_lint.vault.anchors import outline
from vault_lint.vault.names import names_of
from vault_lint.vault.vault import Vault

_EXPORTS = ("svg", "dark.svg", "light.svg", "png", "dark.png", "light.png", "excalidraw")
_FOLDER_NAME = "{{folder_name}}"


class Companion(NamedTuple):
    old: str
    new: str  # where the plugin will look for it
    role: str  # as in "the note of its folder"
    is_sure: bool  # whether the plugin would move it


class _Plugin(NamedTuple):
    settings: dict[str, Any]
    is_sure: bool  # whether it is known to be on, with these settings


class _FolderNotes(NamedTuple):
    """One plugin's way to keep a folder's note."""

    is_outside: bool  # beside the folder, and not in it
    follows_rename: bool
    follows_move: bool
    name: str = _FOLDER_NAME
    endings: tuple[str, ...] = ("md",)


def companions(vault: Vault, moves: Mapping[str, str]) -> Iterator[Companion]:
    """Yield the files that the moves would part from their folder or drawing."""
    notes = list(_folder_notes(vault, moves))  # which may be drawings
    following = {note.old: note.new for note in notes if note.is_sure}
    for found in (*notes, *_exports(vault, {**following, **moves})):
        if found.old not in moves and moved_path(found.old, moves) != found.new:
            yield found


def _read(vault: Vault, name: str) -> Any:
    """Return a settings file's value: None if it is absent, and False if it is damaged."""
    try:
        data = vault.read_setting(f"{vault.obsidian.folder}/{name}")
        return None if data is None else read_settings(data, "JSON").value
    except (OSError, SettingsError):
        return False


def _plugin(vault: Vault, name: str) -> _Plugin | None:
    """Return None if the plugin is off, or if there is no sign of it."""
    enabled, data = _read(vault, "community-plugins.json"), _read(vault, f"plugins/{name}/data.json")
    if name not in enabled if isinstance(enabled, list) else data is None:
        return None
    is_sure = isinstance(enabled, list) and isinstance(data, dict | None)
    return _Plugin(data if isinstance(data, dict) else {}, is_sure)


def _exports(vault: Vault, moves: Mapping[str, str]) -> Iterator[Companion]:
    plugin = _plugin(vault, "obsidian-excalidraw-plugin")
    is_sure = bool(plugin and plugin.is_sure and plugin.settings.get("keepInSync"))
    for old, new in moves.items():
        is_note = kind_of(old) == "note" and vault.exists(old)
        if old.endswith(".excalidraw") or (is_note and vault.part(outline, old).is_drawing):
            for ending in _EXPORTS:
                wanted, now = (f"{path.rpartition('.')[0]}.{ending}" for path in (old, new))
                if was := _listed(vault, wanted):
                    yield Companion(was, now, "an export of its drawing", is_sure)


def _folder_notes(vault: Vault, moves: Mapping[str, str]) -> Iterator[Companion]:
    for old, new in moves.items():
        found = {}
        for style, is_sure in _styles(vault, old) if vault.is_folder(old) else ():
            if name_of(old) != name_of(new):
                is_sure = is_sure and style.follows_rename
            if style.is_outside and folder_of(old) != folder_of(new):
                is_sure = is_sure and style.follows_move
            for ending in style.endings:
                if was := _listed(vault, _note_of(old, style, ending)):
                    now = _note_of(new, style, ending)
                    found[was] = Companion(was, now, "the note of its folder", is_sure)
                    break
        yield from found.values()


def _listed(vault: Vault, path: str) -> str | None:
    """Return the file at the path, in whichever Unicode form its name has."""
    return next((file for file in names_of(vault).named(fold(name_of(path))) if nfc(file) == nfc(path)), None)


def _note_of(folder: str, style: _FolderNotes, ending: str) -> str:
    name = style.name.replace(_FOLDER_NAME, name_of(folder), 1)
    return join(folder_of(folder) if style.is_outside else folder, f"{name}.{ending}")


def _styles(vault: Vault, folder: str) -> Iterator[tuple[_FolderNotes, bool]]:
    """Yield the style of each plugin for folder notes, and whether it surely applies to the folder."""
    if plugin := _plugin(vault, "folder-notes"):
        get = plugin.settings.get
        place, types = get("storageLocation", "insideFolder"), get("supportedFileTypes")
        others = map(str, types) if isinstance(types, list) else ("md", "canvas", "base")
        style = _FolderNotes(
            place == "parentFolder",
            bool(get("syncFolderName", True)),
            bool(get("syncMove", True)),
            str(get("folderNoteName") or _FOLDER_NAME),
            (str(get("folderNoteType", "md")).lstrip("."), *others),
        )
        is_excepted = place == "vaultFolder" or _may_exclude(get("excludeFolders"), folder)
        yield style, plugin.is_sure and not is_excepted
    # These two also have a style with one name for every folder's note, which needs no renaming.
    if plugin := _plugin(vault, "folder-note-plugin"):
        place = plugin.settings.get("folderNoteType")
        follows = bool(plugin.settings.get("folderNoteAutoRename", True))
        if place != "index":
            yield _FolderNotes(place == "outside", follows, follows), plugin.is_sure
    if plugin := _plugin(vault, "folder-note-core") or _plugin(vault, "alx-folder-note"):
        place, follows = plugin.settings.get("folderNotePref"), bool(plugin.settings.get("autoRename", True))
        if place != 0:  # 0 is the one name, 1 inside the folder, and 2 beside it
            yield _FolderNotes(place == 2, follows, follows), plugin.is_sure


def _may_exclude(entries: Any, folder: str) -> bool:
    """Return whether one of the plugin's exceptions may cover the folder. Its patterns are not evaluated."""
    return isinstance(entries, list) and any(
        not isinstance(entry, dict) or is_within(folder, str(entry.get("path") or "")) for entry in entries
    )
