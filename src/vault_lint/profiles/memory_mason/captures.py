"""The raw captures: one folder of chunks a day. They are measured, and never parsed."""

import hashlib
from collections.abc import Mapping

from vault_lint.common.regex import regex
from vault_lint.model.note import kind_of
from vault_lint.model.paths import name_of
from vault_lint.profiles.settings_files import settings_in
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

LARGE_BYTES = 512_000
VERY_LARGE_BYTES = 2 * 1024 * 1024
_CHUNK = regex(r"(?:(?P<time>[0-9]{6})-(?P<session>[a-z0-9]{1,9})-)?(?P<number>[0-9]{3,9})\.md")


class Capture:
    def __init__(self, vault: Vault, folder: str, sizes: Mapping[str, int]) -> None:
        """`sizes` has each file in the folder, by its path from there."""
        self.folder = folder
        self.day = name_of(folder)
        chunks = filter(None, map(_CHUNK.fullmatch, sizes))
        self._chunks = sorted(chunks, key=lambda one: (one["time"] or "", one["session"], int(one["number"])))
        self.chunks = [f"{folder}/{chunk[0]}" for chunk in self._chunks]
        self.size = sum(sizes[chunk[0]] for chunk in self._chunks)
        ids = sorted({chunk["session"] for chunk in self._chunks if chunk["session"]})
        is_current = ids and settings_in(vault, f"{folder}/meta.json").values.get("schemaVersion") == 2
        # The ids in the chunks' names, if `meta.json` says that the day is kept by session.
        self.sessions = ids if is_current else []

    @property
    def compiled_chunks(self) -> list[str]:
        """The chunks that the compiler reads, in its order."""
        named = zip(self.chunks, self._chunks, strict=True)
        return [path for path, chunk in named if self.sessions or not chunk["session"]]

    def has_hash(self, vault: Vault, recorded: str) -> bool:
        """Whether the chunks have this hash. Memory Mason defines it loosely, so variants are tried.

        Raises OSError.
        """
        saved = [vault.raw_bytes(path) for path in self.compiled_chunks]
        for chunks in (saved, [chunk.replace(b"\r\n", b"\n") for chunk in saved]):
            trimmed = [chunk.rstrip(b"\n") for chunk in chunks]
            for pieces in (chunks, [*trimmed[:-1], *chunks[-1:]], trimmed):
                if hashlib.sha256(b"\n\n".join(pieces)).hexdigest()[:16] == recorded.lower()[:16]:
                    return True
        return False


@memoized
def find_captures(vault: Vault, raw: str) -> list[Capture]:
    """A capture for each folder directly in `raw`, sorted by name."""
    start, files = raw + "/", list(filter(vault.listing.is_file, vault.paths_in(raw)))
    sizes = dict.fromkeys(files, 0) | vault.sizes(list(filter(kind_of, files)))
    sizes.update({folder + "/": 0 for folder in vault.empty_folders() if folder.startswith(start)})
    days: dict[str, dict[str, int]] = {}
    for path, size in sizes.items():
        day, slash, name = path.removeprefix(start).partition("/")
        if slash and not day.startswith("."):
            days.setdefault(day, {})[name] = size
    return [Capture(vault, f"{raw}/{day}", days[day]) for day in sorted(days)]
