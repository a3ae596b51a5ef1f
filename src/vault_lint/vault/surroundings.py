"""What a vault can tell besides its files: its settings files, odd folders, git's state and the date."""

import datetime
import os

from vault_lint.files.snapshot import Snapshot
from vault_lint.vault.recording import Recorder, probe


class Surroundings(Recorder):
    def __init__(self, snapshot: Snapshot, now: datetime.datetime) -> None:
        super().__init__()
        self.unrecorded_snapshot, self.unrecorded_now = snapshot, now

    @property
    def snapshot(self) -> Snapshot:
        """A check that reads this runs every time, so prefer the vault's methods."""
        self.read_everything()
        return self.unrecorded_snapshot

    @probe
    def read_setting(self, path: str) -> bytes | None:
        """A config, schema or state file, or None. It may be one that git does not track. Raises OSError."""
        return self.unrecorded_snapshot.read_setting(path)

    @probe
    def _bytes_of(self, path: str) -> bytes:
        self.unrecorded_snapshot.settings_read.add(path)
        try:
            return self.unrecorded_snapshot.read(path)
        except OSError:
            return b""

    @probe
    def unlisted_folders(self) -> list[str]:
        """The folders whose contents are unknown, such as a submodule that is not checked out."""
        return sorted(self.unrecorded_snapshot.deferred)

    @probe
    def partly_listed(self) -> tuple[str, ...]:
        """The symlinked folders that hold more files than are listed."""
        return self.unrecorded_snapshot.partly_listed

    @probe
    def empty_folders(self) -> list[str]:
        return sorted(self.unrecorded_snapshot.empty_folders)

    @probe
    def unreadable_folders(self) -> dict[str, str]:
        """Each with the reason."""
        return dict(sorted(self.unrecorded_snapshot.unreadable_folders.items()))

    @probe
    def history(self) -> object:
        """Read this before asking git about the past. It changes with HEAD and with the index."""
        repo = self.unrecorded_snapshot.repo
        if repo is None:
            return None
        files = (
            repo.top / repo.environment.get("GIT_INDEX_FILE", repo.git_dir / "index"),
            repo.git_dir / "shallow",
        )
        statuses = [os.stat(file) for file in files if file.exists()]
        return repo.commit_id("HEAD"), [(one.st_size, one.st_mtime_ns, one.st_ino) for one in statuses]

    @probe
    def is_from_git(self) -> bool:
        return self.unrecorded_snapshot.is_from_git

    @probe
    def today(self) -> datetime.date:
        return self.unrecorded_now.date()

    @probe
    def now(self) -> datetime.datetime:
        """The time in UTC. A check that reads this runs every time, unless --today is given."""
        return self.unrecorded_now
