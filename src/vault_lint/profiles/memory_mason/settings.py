"""Memory Mason's own config, which says where the knowledge base is."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from vault_lint.config.reading import decode_any
from vault_lint.config.settings import CONFIG_NAME
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import is_hidden, join
from vault_lint.model.text import regex, without_bom
from vault_lint.profiles.detection import MASON_MARKERS
from vault_lint.profiles.settings_files import read_outside, settings_outside, string

_DEFAULT_SUBFOLDER = "ai-knowledge"
PLACES = ("./.env", "./memory-mason.json", "~/.memory-mason/.env", "~/.memory-mason/config.json")
NOT_FOUND = (
    "no Memory Mason knowledge base is here, and no vault path (MEMORY_MASON_VAULT_PATH or vaultPath) "
    f"is set in {', '.join(PLACES[:-1])} or {PLACES[-1]}"
)
_ENV_KEYS = ("MEMORY_MASON_VAULT_PATH", "MEMORY_MASON_SUBFOLDER")
_EXPORTED = regex(rb"(?m)^export +MEMORY_MASON_(VAULT_PATH|SUBFOLDER)=")
_JSON_KEYS = ("vaultPath", "subfolder")
# A quote that is never closed is an ordinary character.
_BEFORE_COMMENT = regex(r"""(?>"[^"]*+"|'[^']*+'|[^#])*+""")


class MasonSettings(NamedTuple):
    place: str  # one of PLACES
    vault: Path
    subfolder: str


def parse_env(data: bytes) -> dict[str, str]:
    """The values of Memory Mason's two keys. The file's other values are secrets, so they are not kept."""
    values = {}
    for line in re.split(r"[\r\n]", without_bom(decode_any(data))):
        key, equals, rest = line.partition("=")
        if equals and key.strip() in _ENV_KEYS and (written := _BEFORE_COMMENT.match(rest)):
            value = written[0].strip()
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            values[key.strip()] = value[1:-1] if is_quoted else value
    return values


def _read(file: Path, place: str, notify: Callable[[str], None]) -> list[str]:
    """The vault path and the subfolder, each "" if the file has none."""
    if file.suffix == ".json":
        loaded = settings_outside(file)
        if loaded.damage:
            notify(f"{place} {loaded.damage}; it is ignored")
        return [string(loaded.values.get(key)).strip() for key in _JSON_KEYS]
    try:
        values = parse_env(data := read_outside(file) or b"")
        if _EXPORTED.search(data):
            notify(f'{place}: Memory Mason ignores a line that starts with "export"; remove that word')
    except OSError as error:
        notify(f"{place} cannot be read: {error.strerror}; it is ignored")
        values = {}
    return [values.get(key, "").strip() for key in _ENV_KEYS]


def _first_settings(here: Path, notify: Callable[[str], None]) -> MasonSettings | None:
    """The vault of the first file that sets one, with its subfolder, or else the first one that is set."""

    @cache
    def read(place: str) -> list[str]:
        return _read(here / os.path.expanduser(place), place, notify)

    for place in PLACES:
        if not (vault := read(place)[0]):
            continue
        subfolder_place = next((other for other in (place, *PLACES) if read(other)[1]), place)
        written = read(subfolder_place)[1]
        subfolder = join("", (written or _DEFAULT_SUBFOLDER).replace("\\", "/").strip("/"))
        if is_hidden(subfolder) or "\0" in vault + subfolder:
            problem = f'the subfolder "{written}" is not a folder inside the vault'
            raise VaultLintError(f"{subfolder_place}: {problem}")
        return MasonSettings(place, Path(os.path.realpath(here / os.path.expanduser(vault))), subfolder)
    return None


def settings_for(named: Sequence[Path], notify: Callable[[str], None]) -> MasonSettings | None:
    """The settings from the config; None if the command line names something outside its vault."""
    settings = _first_settings(Path.cwd(), notify)
    if settings is None or not all(path.is_relative_to(settings.vault) for path in named):
        return None
    if not settings.vault.is_dir():
        raise VaultLintError(f"{settings.place}: the vault path {settings.vault} is not a folder")
    if not (settings.vault / settings.subfolder).is_dir():
        notify(f'{settings.place}: the vault has no subfolder "{settings.subfolder}" yet')
    return settings


def enclosing_layout(here: Path) -> Path | None:
    """The knowledge base around this folder, if neither git nor a marker shows where the vault starts."""
    folders = (here, *here.parents)
    if any(os.path.lexists(up / name) for up in folders for name in (".git", ".obsidian", CONFIG_NAME)):
        return None
    return next((up for up in folders for marker in MASON_MARKERS if os.path.isfile(f"{up}{marker}")), None)
