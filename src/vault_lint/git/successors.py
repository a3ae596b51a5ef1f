"""Where a file went: through commits, the index, and what has happened on disk since.

Git pairs files by similarity, and so pairs two empty notes, or two made from one template. A pairing
counts here only if the file's distinctive lines carry over. Paths are relative to the top folder.
"""

import re
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice

from vault_lint.files.snapshot import Snapshot
from vault_lint.git.history import History, Removal
from vault_lint.git.renames import Files, LineSet, comparable_lines, find_renames, weight
from vault_lint.model.counting import grouped
from vault_lint.model.note import kind_of
from vault_lint.model.paths import folder_of, join, name_of, relative
from vault_lint.model.text import regex

_SAMPLE = 20  # notes from which a folder's boilerplate is learned
_FRONTMATTER = regex(rb"\A(?:\xef\xbb\xbf)?---\r?\n.*?\n---", re.DOTALL)


def _extension(path: str) -> str:
    return name_of(path).rpartition(".")[2].lower()


class Renames:
    def __init__(self, snapshot: Snapshot, history: History) -> None:
        self._snapshot = snapshot
        self._history = history
        self._prefix = snapshot.prefix
        self._successors: dict[str, str | None] = {}
        self._pairs: dict[int, dict[str, str]] = {}
        self._lines: dict[str, LineSet] = {}

    @cached_property
    def removed(self) -> list[str]:
        """Every path that has existed and does not now."""
        return [path for path in {*self._by_old, *self._missing_on_disk} if path not in self._present]

    @property
    def arrivals(self) -> set[str]:
        """Every path that may have a predecessor."""
        return {*self._by_new, *self._added_in, *self._added}

    def successor(self, old: str) -> str | None:
        """The file that `old` is today, if all evidence agrees on one."""
        if old not in self._successors:
            # The last removal may not be in git yet.
            ends = {self._follow(place) for place in self._by_old.get(old, ())}
            if old in self._missing_on_disk:
                ends.add(self._on_disk(old))
            self._successors[old] = ends.pop() if len(ends) == 1 else None
        return self._successors[old]

    def predecessors(self, path: str) -> list[str]:
        """The paths that a file has had, latest first."""
        found = [path]
        if path in self._added:
            moved = (*self._renamed_on_disk.items(), *self._planned.items())
            found += dict.fromkeys(old for old, new in moved if new == path)
        for known in found:
            rewritten = (step for commit in self._added_in.get(known, ()) for step in self._by_commit[commit])
            olds = [step.old for step in rewritten if self._with_new_path(step).new == known]
            found += [old for old in dict.fromkeys((*self._by_new.get(known, ()), *olds)) if old not in found]
        return [old for old in found[1:] if old not in self._present and self.successor(old) == path]

    def _follow(self, place: int) -> str | None:
        steps = []
        while True:
            step = self._with_new_path(self._history.removals[place])
            if not step.new:
                end = self._on_disk(step.old) if place >= self._history.staged_from else None
                break
            steps.append(step)
            later = next((other for other in self._by_old.get(step.new, ()) if other > place), None)
            if later is None:
                end = step.new if step.new in self._present else self._on_disk(step.new)
                break
            place = later
        return end if end and all(self._is_more_than_chance(step, end) for step in steps) else None

    def _with_new_path(self, step: Removal) -> Removal:
        """What git reports as a deletion may be a rename that rewrote the note's links."""
        if step.new or step.commit < 0:
            return step
        added = self._history.additions[step.commit]
        if step.commit not in self._pairs:
            removals = self._by_commit[step.commit]
            deleted = {other.old: other.old_blob for other in removals if not other.new}
            known = {other.old: other.new for other in removals if other.new}
            self._pairs[step.commit] = self._find_renames(deleted, added, known)
        new = self._pairs[step.commit].get(step.old)
        return step._replace(new=new, new_blob=added[new]) if new else step

    def _is_more_than_chance(self, step: Removal, end: str) -> bool:
        if name_of(step.old) == name_of(step.new):
            return not step.has_twin or not self._has_copy_of_same_name(step)
        if step.has_twin or _extension(step.old) != _extension(step.new):
            return False
        return self._carries_over(
            self._read(step.old, step.old_blob), self._read(step.new, step.new_blob), end
        )

    def _has_copy_of_same_name(self, step: Removal) -> bool:
        """Whether git could have paired it with an identical file of that name in another folder."""
        if name_of(folder_of(step.old)) == name_of(folder_of(step.new)):
            return False
        return self._twins[name_of(step.old), step.old_blob] > 1

    def _carries_over(self, old: bytes, new: bytes, end: str) -> bool:
        if kind_of(end) is None:
            return bool(old) and old == new
        boilerplate = self._boilerplate(end)
        body = comparable_lines(_FRONTMATTER.sub(b"", old)) - boilerplate
        if prose := {line for line in body if not line.startswith(b"#")}:
            return 3 * weight(prose & comparable_lines(new)) >= weight(prose)
        return comparable_lines(old) == comparable_lines(new) and any(
            re.search(rb"[\w\x80-\xff]", line) for line in comparable_lines(old) - boilerplate
        )

    def _boilerplate(self, path: str) -> set[bytes]:
        """The lines of templates, and those that several notes beside this one have."""
        beside = (other for other in self._notes_by_folder.get(folder_of(path), ()) if other != path)
        counts = Counter(line for other in islice(beside, _SAMPLE) for line in self._content(other))
        in_templates = (line for other in self._templates if other != path for line in self._content(other))
        return {line for line, count in counts.items() if count > 1}.union(in_templates)

    def _on_disk(self, old: str) -> str | None:
        """Pair a file that is gone with a new one, where each is the other's one best match."""
        if planned := self._planned.get(old):
            return planned
        if (new := self._renamed_on_disk.get(old)) is None or name_of(old) == name_of(new):
            return new
        earlier = self._read(old, self._missing_on_disk[old])
        return new if self._carries_over(earlier, self._read(new), new) else None

    @cached_property
    def _renamed_on_disk(self) -> dict[str, str]:
        return self._find_renames(self._missing_on_disk, self._added, {})

    def _find_renames(
        self, deleted: dict[str, str], added: dict[str, str], known: dict[str, str]
    ) -> dict[str, str]:
        olds = Files(deleted, lambda path: self._read(path, deleted[path]))
        news = Files(added, lambda path: self._read(path, added[path]))
        return find_renames(olds, news, known, guess=False)

    def _content(self, path: str) -> LineSet:
        if path not in self._lines:
            self._lines[path] = comparable_lines(self._read(path))
        return self._lines[path]

    def _read(self, path: str, blob: str = "") -> bytes:
        snapshot = self._snapshot
        with suppress(OSError):
            if blob and snapshot.repo:
                return snapshot.repo.blob(blob)
            return snapshot.read(relative(path, self._prefix))
        return b""

    @cached_property
    def _present(self) -> set[str]:
        files = self._snapshot.files
        return {join(self._prefix, path) for path in files} if self._prefix else set(files)

    @cached_property
    def _planned(self) -> dict[str, str]:
        return {
            join(self._prefix, old): join(self._prefix, new) for new, old in self._snapshot.origins.items()
        }

    @cached_property
    def _missing_on_disk(self) -> dict[str, str]:
        """The tracked files that are missing on disk, with their blobs."""
        history = self._history
        deleted = {
            step.old: step.old_blob for step in history.removals[history.staged_from :] if not step.new
        }
        return {
            path: blob for path, blob in {**deleted, **history.blobs}.items() if path not in self._present
        }

    @cached_property
    def _added(self) -> dict[str, str]:
        if not self._missing_on_disk:
            return {}
        unread = {join(self._prefix, path) for path in self._snapshot.target_only}
        new = (self._present - self._history.blobs.keys()) | self._present.intersection(
            self._history.staged_additions
        )
        return dict.fromkeys(sorted(new - unread), "")

    @cached_property
    def _by_old(self) -> dict[str, list[int]]:
        return grouped((step.old, place) for place, step in enumerate(self._history.removals))

    @cached_property
    def _by_new(self) -> dict[str, list[str]]:
        return grouped((step.new, step.old) for step in reversed(self._history.removals))

    @cached_property
    def _by_commit(self) -> dict[int, list[Removal]]:
        return grouped((step.commit, step) for step in self._history.removals if step.commit >= 0)

    @cached_property
    def _added_in(self) -> dict[str, list[int]]:
        return grouped(
            (path, commit) for commit, added in enumerate(self._history.additions) for path in added
        )

    @cached_property
    def _twins(self) -> Counter[tuple[str, str]]:
        return Counter((name_of(step.old), step.old_blob) for step in self._history.removals if step.has_twin)

    @cached_property
    def _notes_by_folder(self) -> dict[str, list[str]]:
        return grouped((folder_of(path), path) for path in sorted(self._present) if path.endswith(".md"))

    @cached_property
    def _templates(self) -> list[str]:
        folders = (
            folder for folder in self._notes_by_folder if name_of(folder).lower().endswith("templates")
        )
        return [path for folder in folders for path in self._notes_by_folder[folder][:_SAMPLE]]
