"""One conversation: what it has broken in each vault, and what the model has not been told yet."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from vault_lint.agents.contracts import Moment
from vault_lint.agents.record import Record, Records, VaultFiles, open_records
from vault_lint.files.repo import Repo, blob_id
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.state import state_folder
from vault_lint.gate.change import Change, compare_change, unaccepted
from vault_lint.gate.comparison import Comparison
from vault_lint.gate.gate import weakenings
from vault_lint.git.changes import merged_commits, working_changes
from vault_lint.git.history import FileChange, ReflogEntry, commits_changing, reflog
from vault_lint.git.trees import working_tree
from vault_lint.model.diagnostic import Diagnostic, identity, subtract, tally
from vault_lint.model.note import Link, is_attachment
from vault_lint.model.paths import join, relative
from vault_lint.workspace.discovery import top_outside_git, usable_repository
from vault_lint.workspace.severity import is_unwritten
from vault_lint.workspace.tree import Tree
from vault_lint.workspace.workspace import Options, Workspace

_Lost = Mapping[tuple[str, Link | None], str]
_MOST_VISITED = 4
_MOST_COPIED = 16
_MOST_PATHS = 200


class NewProblem(NamedTuple):
    diagnostic: Diagnostic
    former: str | None  # the file that its link used to reach, if that is moved or deleted
    moved_to: str | None
    edited: str | None  # the other file concerned, if the conversation has changed it
    added: str | None  # or has added it
    since: str  # the revision that the conversation started from, or "" without one


def new_problems(
    vaults: list[Path], conversation: str, moment: Moment, options: Options
) -> Iterator[tuple[Workspace, list[NewProblem]]]:
    """Check the vaults, and yield those with problems that the model should hear of now."""
    tops: dict[Path, tuple[Repo | None, list[Path]]] = {}
    for vault in vaults:
        repo = usable_repository(vault)
        top = repo.top if repo else top_outside_git(vault, options.vault is not None)
        tops.setdefault(top, (repo, []))[1].append(vault)
    for top, (repo, folders) in tops.items():
        # The files are listed under the lock too, or a slow call would set the record back.
        with open_records(state_folder(Snapshot(top, top, repo), create=True)) as records:
            tree = Tree(working_tree(top, repo), options)
            for workspace in tree.workspaces(folders):
                name = f"{conversation} {workspace.vault.prefix}"
                if problems := _Event(records, name, tree, workspace).problems(moment):
                    yield workspace, problems


class _Digests:
    """Counts findings by a digest of their identity, under the paths that their files had at the start."""

    def __init__(self, old_paths: Mapping[str, str]) -> None:
        self._old_paths = old_paths

    def _digest(self, diagnostic: Diagnostic) -> str:
        return blob_id(ascii(tuple(identity(diagnostic, self._old_paths))).encode())[:16]

    def count(self, diagnostics: Iterable[Diagnostic]) -> Counter[str]:
        return Counter(map(self._digest, diagnostics))

    def beyond(self, diagnostics: Iterable[Diagnostic], known: Counter[str]) -> list[Diagnostic]:
        return subtract(diagnostics, known, self._digest)


class _Event:
    """One call of the hook in one vault."""

    def __init__(self, records: Records, name: str, tree: Tree, workspace: Workspace) -> None:
        workspace.checker.run()
        self._records, self._name, self._tree, self._workspace = records, name, tree, workspace
        self._files, self._repo = VaultFiles(tree, workspace.vault), tree.snapshot.repo

    @cached_property
    def _head(self) -> str:
        return (self._repo and self._repo.commit_id("HEAD")) or ""

    def problems(self, moment: Moment) -> list[NewProblem]:
        record, problems = self._records.load(self._name), []
        if record and record.commit and self._repo and not self._repo.commit_id(record.commit):
            record = None  # git has pruned it, and the earlier text with it
        if record is None and moment in ("tool", "stop") and self._head:
            record = self._new_record("")  # the hooks were installed in mid-conversation
        if record is None or (moment == "prompt" and not (record.told or record.waiting)):
            record = self._new_record(self._records.keep_files(self._files))
        elif moment == "prompt":  # what broke between two turns is someone else's
            record.turn = self._records.keep_files(self._files)
        elif moment == "start":  # it is resumed or compacted, and still responsible for what it broke
            return []
        else:
            last, record.last = record.last, self._files.digest()
            if moment == "tool" and last == record.last:
                return []
            problems = self._to_tell(record, is_stopping=moment == "stop")
        self._records.save(self._name, record)
        return problems

    def _new_record(self, listing: str) -> Record:
        self._records.expire()
        repo, head = self._repo, self._head
        if not (repo and head):
            return Record(listing)
        log = reflog(repo, "HEAD")
        tips = [] if log else sorted({head, *(repo.ask("rev-parse", "--branches", "--tags") or "").split()})
        return Record(listing, commit=head, reflog=len(log), stashes=_stashes(repo), tips=tips)

    def _change_since(self, listing: str, commit: str) -> Change | None:
        """The change from a stored listing, or else from a commit; None if there is none."""
        diff = self._records.changes_since(listing, commit, self._files) if listing else None
        if diff is None and self._repo and commit:
            diff = working_changes(self._repo, self._tree.snapshot, commit)
        return Change(self._workspace, self._tree, diff) if diff and diff.changed else None

    def _to_tell(self, record: Record, *, is_stopping: bool) -> list[NewProblem]:
        """Return the problems to report now, and mark them as reported in the record."""
        if (change := self._change_since(record.start, record.commit)) is None:
            record.told, record.waiting, record.held = {}, {}, {}
            return []
        comparison = compare_change([change], tasks=_tasks_to_compare(change))
        lost = comparison.lost_targets()
        digests = _Digests(change.old_paths)
        new = self._own(record, change, _serious([change], comparison), digests, lost)
        # What is repaired and then broken again is reported again.
        present = digests.count(new)
        told, waiting, held = (Counter(some) & present for some in (record.told, record.waiting, record.held))
        if is_stopping:
            errors = [found for found in new if found.severity == "error"]
            counts = digests.count(errors)
            telling = errors if counts - held else []
            held, told, waiting = counts, told | counts, waiting - counts
        else:
            unseen = digests.beyond(new, told + waiting)
            telling = [found for found in unseen if not _can_wait(change, found, lost)]
            counts = digests.count(telling)
            told, waiting = told + counts, waiting + digests.count(unseen) - counts
        record.told, record.waiting, record.held = dict(told), dict(waiting), dict(held)
        if not telling:
            return []
        since = "HEAD" if record.commit and record.commit == self._head else record.commit[:12]
        return [_problem(change, found, lost.get((found.path, found.link)), since) for found in telling]

    def _own(
        self, record: Record, change: Change, new: list[Diagnostic], digests: _Digests, lost: _Lost
    ) -> list[Diagnostic]:
        """Drop the findings that came with states of the vault that the agent did not write."""
        known = Counter(record.told) + Counter(record.waiting)
        if not digests.beyond(new, known):
            return new
        changes = [change]

        def beside(own: list[Diagnostic], states: list[tuple[str, str]]) -> list[Diagnostic]:
            others = [other for state in states if (other := self._change_since(*state))]
            if len(others) < len(states):
                return []  # the vault is just as others left it
            changes.extend(others)
            return _serious(changes, compare_change(changes)) if others else own

        own = beside(new, [(record.turn, record.commit)] if record.turn else [])
        if self._repo and record.commit and self._head and digests.beyond(own, known):
            commits = _Others(self._repo, record, self._head)
            own = beside(own, [("", commit) for commit in commits.visited()])
            if unknown := digests.beyond(own, known):
                paths = _files_behind(change, unknown, lost)
                own = beside(own, [("", commit) for commit in commits.copied(change, paths)])
        # What it has been told of stays its own, even if a pull brings that back.
        shared = subtract(new, tally(own))
        return own + subtract(shared, tally(digests.beyond(shared, known - digests.count(own))))


def _tasks_to_compare(change: Change) -> set[str] | None:
    if not change.changed_settings():
        return None
    from vault_lint.gate.weakening import tasks_to_compare

    return tasks_to_compare(change)


def lacks_note(diagnostic: Diagnostic) -> bool:
    """Return whether it is about a link to a note that is not there."""
    link = diagnostic.link
    is_to_note = link is not None and not link.form.role and not is_attachment(link.path)
    return is_to_note and diagnostic.trouble == "missing"


def _files_behind(change: Change, new: list[Diagnostic], lost: _Lost) -> set[str]:
    """Return the changed files that may have caused the findings."""
    causes = [change.changed & {found.path, found.about, lost.get((found.path, found.link))} for found in new]
    return set().union(*causes) if all(causes) else change.changed


def _can_wait(change: Change, found: Diagnostic, lost: Collection[tuple[str, Link | None]]) -> bool:
    """Return whether it is a new link to a note that the agent may be about to write."""
    is_new = found.path in change.changed and (found.path, found.link) not in lost
    return is_new and lacks_note(found) and is_unwritten(change.after.vault, found._replace(kind="unwritten"))


def _serious(changes: list[Change], comparison: Comparison) -> list[Diagnostic]:
    new = [*unaccepted(changes[0], comparison), *weakenings(changes, comparison)]
    return [found for found in new if found.severity != "info"]


def _problem(change: Change, diagnostic: Diagnostic, lost: str | None, since: str) -> NewProblem:
    former = lost if lost in change.added_or_deleted else None
    about, edited, added = diagnostic.about, None, None
    if about != diagnostic.path and about in change.changed:
        if about in change.added_or_deleted and about not in change.old_paths:
            added = about
        else:
            edited = about
    return NewProblem(diagnostic, former, change.renames.get(former or ""), edited, added, since)


# The commits that the agent did not write, and whose text git has brought in during the conversation.


def _stashes(repo: Repo) -> list[str]:
    return [entry.commit for entry in reflog(repo, "refs/stash")]


class _Others:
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
        is_reset = head != record.commit or not set(_stashes(repo)) <= set(record.stashes)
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
