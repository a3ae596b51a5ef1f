"""What is stored of a conversation: the vault as it was found, and what the model has been told."""

import json
import sqlite3
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from vault_lint.files.repo import EMPTY_BLOBS, GitError, blob_id
from vault_lint.files.snapshot import ON_DISK
from vault_lint.files.state import encrypted_files
from vault_lint.files.table import changed_keys
from vault_lint.gate.baseline import BASELINE_NAME
from vault_lint.git.changes import Diff
from vault_lint.git.renames import Files, find_renames
from vault_lint.git.trees import list_index, read_index
from vault_lint.model.note import kind_of
from vault_lint.model.paths import join, relative
from vault_lint.vault.vault import Vault
from vault_lint.workspace.tree import Tree

KEPT_SECONDS = 7 * 24 * 3600
KEPT_RECORDS = 50
_FILE_NAME = "records-3.sqlite"  # another format gets another name
_OPENING = (
    "PRAGMA synchronous = OFF",
    "PRAGMA secure_delete = ON",
    "BEGIN IMMEDIATE",
    "CREATE TABLE IF NOT EXISTS records (name TEXT PRIMARY KEY, started REAL, data TEXT)",
    "CREATE TABLE IF NOT EXISTS blobs (id TEXT PRIMARY KEY, used REAL, data BLOB)",
)
_SIZE = "size "  # starts an attachment's id


@dataclass
class Record:
    """One conversation in one vault. Findings are counted by digest, so that no note is quoted."""

    start: str = ""  # the id of a listing: the vault before the agent's first unrepaired problem
    turn: str = ""  # that of the vault as a later turn found it
    commit: str = ""  # HEAD at the start. It stands in for a missing listing
    reflog: int = 0  # how many entries HEAD's log had then
    stashes: list[str] = field(default_factory=list)
    tips: list[str] = field(default_factory=list)  # of the branches then, if there was no log
    copied: list[str] = field(default_factory=list)  # other people's commits whose edits have appeared
    started: float = field(default_factory=time.time)
    last: str = ""  # a digest of the files at the last event
    told: dict[str, int] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)  # links to notes that may yet be written
    held: dict[str, int] = field(default_factory=dict)  # those that have blocked a stop


def _is_blob(file_id: str) -> bool:
    return bool(file_id) and not file_id.startswith(_SIZE)


class VaultFiles:
    """The files that a checked vault sees now. `ids` has the blob id of each that was read, or else ""."""

    def __init__(self, tree: Tree, vault: Vault) -> None:
        self.tree, self.vault = tree, vault
        parsed = vault.content_ids()
        self.ids = {path: parsed.get(path, "") for path in vault.snapshot.files}
        outer = (relative(path, vault.prefix) for path in tree.snapshot.settings_read)
        for path in self.ids.keys() & {*outer, *vault.snapshot.settings_read, BASELINE_NAME}:
            self.ids[path] = self.read_id(path)

    def read_id(self, path: str) -> str:
        try:
            return self.ids[path] or blob_id(self.vault.snapshot.read(path))
        except OSError:
            return ""

    def sizes(self, paths: Iterable[str]) -> dict[str, str]:
        """An id for each attachment among the paths. Its size is enough to follow it through a move."""
        attachments = (path for path in paths if not kind_of(path) and not self.vault.target_only(path))
        return {
            path: f"{_SIZE}{size}" for path, size in self.vault.snapshot.sizes(attachments).items() if size
        }

    def ids_for_renames(self, paths: Collection[str]) -> dict[str, str]:
        return self.sizes(paths) | {path: self.ids[path] for path in paths if self.ids[path]}

    def digest(self) -> str:
        return blob_id(ascii((self.ids, self.vault.snapshot.target_only)).encode())


class Records:
    """The records of one repository, with the text that git could not give back to them."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def load(self, name: str) -> Record | None:
        query = "SELECT data FROM records WHERE name = ? AND started > ?"
        row = self._database.execute(query, (ascii(name), time.time() - KEPT_SECONDS)).fetchone()
        return Record(**json.loads(row[0])) if row else None

    def save(self, name: str, record: Record) -> None:
        row = ascii(name), record.started, json.dumps(asdict(record))
        self._database.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", row)

    def expire(self) -> None:
        latest = "SELECT name FROM records WHERE started > ? ORDER BY started DESC LIMIT ?"
        oldest = time.time() - KEPT_SECONDS
        self._database.execute(f"DELETE FROM records WHERE name NOT IN ({latest})", (oldest, KEPT_RECORDS))
        self._database.execute("DELETE FROM blobs WHERE used < ?", (oldest,))

    def _read(self, blob: str) -> bytes | None:
        row = self._database.execute("SELECT data FROM blobs WHERE id = ?", (blob,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def _renew(self, blob: str) -> bool:
        """Keep the blob for longer, and return whether it is there."""
        query = "UPDATE blobs SET used = ? WHERE id = ?"
        return self._database.execute(query, (time.time(), blob)).rowcount > 0

    def _keep(self, data: bytes) -> str:
        if not self._renew(blob := blob_id(data)):
            self._database.execute(
                "INSERT INTO blobs VALUES (?, ?, ?)", (blob, time.time(), zlib.compress(data, 1))
            )
        return blob

    def keep_files(self, files: VaultFiles) -> str:
        """Store the vault as it is now, and return the id of its listing. Encrypted text is left out."""
        vault, ids = files.vault, files.ids.copy()
        snapshot, repo = vault.snapshot, vault.snapshot.repo
        in_git = set(read_index(repo, list_index(repo))[0].values()) if repo else set()
        unsaved = {path for path, blob in ids.items() if blob and blob not in in_git}
        for path in unsaved - encrypted_files(snapshot, unsaved):
            if not self._renew(ids[path]):
                with suppress(OSError):
                    ids[path] = self._keep(snapshot.read(path))
        ids |= files.sizes(path for path in vault.files if not ids[path])
        return self._keep(json.dumps([ids, snapshot.target_only]).encode())

    def changes_since(self, listing: str, commit: str, files: VaultFiles) -> Diff | None:
        """How the disk differs from a stored listing, which was made at `commit`. None if it has expired."""
        if (data := self._read(listing)) is None:
            return None
        ids, target_only = json.loads(data)
        now, prefix = files.tree.snapshot, files.vault.prefix
        deleted, added = ids.keys() - files.ids.keys(), files.ids.keys() - ids.keys()
        suspects = changed_keys(ids, files.ids) - deleted - added
        edited = {path for path in suspects if _is_blob(ids[path]) and ids[path] != files.read_id(path)}
        old_files: dict[str, str | None] = {}
        contents, old_target_only = {}, dict(now.target_only)
        for path in added:
            old_files[join(prefix, path)] = None
            old_target_only.pop(join(prefix, path), None)
        encrypted = encrypted_files(files.vault.snapshot, edited | deleted)
        for path in edited | deleted:
            place = join(prefix, path)
            text = self._read(ids[path]) if _is_blob(ids[path]) else b""
            if path in encrypted and now.repo:
                with suppress(GitError):
                    text = now.repo.run("cat-file", "--filters", f"{commit}:{place}")
            old_files[place] = ids[path] if text is None else ON_DISK
            if text is not None:
                contents[place] = text
            if path in target_only:
                old_target_only[place] = target_only[path]
        gone = {join(prefix, path): ids[path] or EMPTY_BLOBS[0] for path in sorted(deleted)}
        added_ids = dict.fromkeys(added, EMPTY_BLOBS[0]) | (files.ids_for_renames(added) if gone else {})
        come = {join(prefix, path): blob for path, blob in sorted(added_ids.items())}
        before = replace(
            now,
            files=now.files.changed(old_files),
            target_only=old_target_only,
            contents=contents,
            absent=frozenset(come),
            settings_read=set(),
        )
        changed = {*gone, *come, *(join(prefix, path) for path in edited)}
        return Diff(before, changed, find_renames(Files(gone, before.read), Files(come, now.read)), "")


@contextmanager
def open_records(state: Path) -> Iterator[Records]:
    """Lock the records and yield them. Agents run tools, and so hooks, in parallel."""
    file = state / "conversations" / _FILE_NAME
    if file.parent.is_symlink() or file.is_symlink():
        raise OSError(f"{file}, or its folder, is a symlink")
    file.parent.mkdir(exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=60, isolation_level=None)) as database:
            for statement in _OPENING:
                database.execute(statement)
            yield Records(database)
            database.execute("COMMIT")
    except sqlite3.Error as error:
        if error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            file.unlink()  # the next event starts afresh
        raise OSError(f"{file}: {error}") from None
