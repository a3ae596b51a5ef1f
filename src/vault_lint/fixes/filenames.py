"""A name that links can spell and Windows can check out, for a file that has none."""

import re

from vault_lint.model.finding import Fault
from vault_lint.model.paths import fold, folder_of, folders_holding, folders_up, join, name_of
from vault_lint.model.plan import Fix, Move
from vault_lint.rules.filenames import UNLINKABLE_CHARACTER, WINDOWS_CHARACTER, name_flaw
from vault_lint.vault.vault import Vault

_BAD = re.compile(f"{UNLINKABLE_CHARACTER.pattern}|{WINDOWS_CHARACTER.pattern}")
_BETWEEN_WORDS = re.compile(rf"(?<=\w)(?:{_BAD.pattern})+(?=\w)")
_STAND_INS = str.maketrans("[]", "()")


def _linkable(name: str, is_file: bool) -> str:
    """ "" if nothing is left of it."""
    stem, dot, extension = name.rpartition(".") if is_file and "." in name.strip(". ") else (name, "", "")
    stem = " ".join(_BAD.sub(" ", _BETWEEN_WORDS.sub("-", stem.translate(_STAND_INS))).split()).strip(". ")
    ending = (dot + _BAD.sub("", extension)).rstrip(". ")
    if name_flaw(stem):  # a device's name
        stem = "_" + stem
    return stem and stem + ending


def _taken(vault: Vault) -> set[str]:
    files = vault.snapshot.files
    return set(map(fold, [*files, *folders_holding(files)]))


def bad_filename(vault: Vault, fault: Fault) -> Fix | None:
    """The file's own name comes last, as a folder takes its files along."""
    old = next((place for place in reversed([*folders_up(fault.path)]) if name_flaw(name_of(place))), None)
    name = old and _linkable(name_of(old), old == fault.path)
    if (
        not old
        or not name
        or name_flaw(name)
        or fold(new := join(folder_of(old), name)) in vault.derived(_taken)
    ):
        return None
    return Fix("", f'rename "{name_of(old)}" to "{name}"', (), "unsafe", moves=(Move(old, new),))
