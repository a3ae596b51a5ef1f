"""The commits that the agent did not write, and whose text git has brought in during a conversation."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from vault_lint.agents.record import Record
from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.gate.change import Change
from vault_lint.git.changes import merged_commits
from vault_lint.git.history import FileChange, ReflogEntry, commits_changing, reflog
from vault_lint.model.paths import join, relative

_MOST_VISITED = 4
_MOST_COPIED = 16
_MOST_PATHS = 200


def stashes(repo: Repo) -> list[str]:
    return [entry.commit for entry in reflog(repo, "refs/stash")]


def start_record(repo: Repo, head: str, listing: str) -> Record:
    log = reflog(repo, "HEAD")
    tips = [] if log else sorted({head, *(repo.ask("rev-parse", "--branches", "--tags") or "").split()})
    return Record(listing, commit=head, reflog=len(log), stashes=stashes(repo), tips=tips)


class Others:
    def __init__(self, repo: Repo, record: Record, head: str) -> None:
        self._repo, self._record = repo, record
        log = reflog(repo, "HEAD")
        if record.reflog and len(log) >= record.reflog:
            self._trail = log[: len(log) - record.reflog]
        else:
            self._trail = self._trail_without_reflog(head)
        self._own = {entry.commit for entry in self._trail if entry.is_made_here}

    def _trail_without_reflog(self, head: str) -> list[ReflogEntry]:
        """A commit counts as the agent's if no branch had it at the start, and no remote has it now."""
        repo, record = self._repo, self._record
        known = "".join(f"^{tip}\n" for tip in (record.commit, *record.tips)).encode()
        command = ("rev-list", "--parents", "--ignore-missing", "--stdin", head, "--not", "--remotes")
        rows = map(str.split, repo.run(*command, stdin=known).decode().splitlines())
        if made := [ReflogEntry(commit, parents, True) for commit, *parents in rows]:
            return made
        is_reset = head != record.commit or not set(stashes(repo)) <= set(record.stashes)
        return [ReflogEntry(head, [], False)] if is_reset else []

    def visited(self) -> list[str]:
        """The latest commits that have been checked out or merged, and those found to be copied from."""
        commits = [*merged_commits(self._repo)]
        for entry in self._trail:
            parents = entry.parents if entry.is_made_here else ()
            commits += [entry.commit, *(parent for parent in parents if parent != self._record.commit)]
        others = [commit for commit in dict.fromkeys(commits) if commit not in self._own]
        return [*others[:_MOST_VISITED], *self._record.copied]

    def copied(self, change: Change, paths: Iterable[str]) -> list[str]:
        """The commits, on other branches or stashed, whose edits have appeared in these changed files.

        A squash, a cherry-pick, `checkout BRANCH -- FILE` and `stash apply` leave no other trace. What the
        start's own history has does not count: to bring back a fault that was repaired is to break it again.
        """
        record, prefix = self._record, change.after.vault.prefix
        wanted = {join(prefix, path) for path in sorted(change.changed.intersection(paths))[:_MOST_PATHS]}
        found: dict[str, None] = {}
        for entry, tip in (
            commits_changing(self._repo, wanted, record.commit, record.stashes) if wanted else ()
        ):
            is_whole = all(relative(path, prefix) in change.changed for *_, path in entry.changes)
            # Anyone can delete a file, so that alone shows nothing.
            edits = (edit for edit in entry.changes if edit[-1] in wanted and (is_whole or edit[0] != "D"))
            if entry.id not in self._own and any(self._has_appeared(change, edit) for edit in edits):
                found |= dict.fromkeys(self._with_tip(entry.id, tip))
            if len(found) >= _MOST_COPIED:
                break
        new = [commit for commit in found if commit not in record.copied]
        record.copied = [*new, *record.copied][:_MOST_COPIED]  # the agent may go on to rewrite those lines
        return new

    def _with_tip(self, commit: str, ref: str) -> Iterator[str]:
        """A later commit of the branch may be the one that broke the link."""
        if (tip := self._repo.commit_id(ref)) and tip not in self._own:
            yield tip
        yield commit

    def _has_appeared(self, change: Change, edit: FileChange) -> bool:
        """Whether the conversation has added and removed most of the lines that the edit does."""
        status, old_blob, new_blob, _, path = edit
        path = relative(path, change.after.vault.prefix)
        before, after = change.before.vault.snapshot, change.after.vault.snapshot
        if status == "D":
            return path not in after.files
        old, new = (set(b"".join(self._repo.blobs([blob])).splitlines()) for blob in (old_blob, new_blob))
        then, now = _lines(before, path), _lines(after, path)
        added, removed = new - old - then - {b""}, ((old - new) & then) - {b""}
        if b"<<<<<<<" in {line[:7] for line in now}:
            removed = set()  # a conflict keeps both sides
        return 2 * (len(added & now) + len(removed - now)) > len(added) + len(removed)


def _lines(snapshot: Snapshot, path: str) -> set[bytes]:
    with suppress(OSError):
        return set(snapshot.read(path).splitlines())
    return set()
