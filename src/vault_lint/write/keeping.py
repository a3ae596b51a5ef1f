"""What a write keeps of the text that it removes: the only copy always, and what git encrypts never plain."""

import filecmp
import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot, read_file
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import folder_of, join
from vault_lint.model.text import first_few
from vault_lint.workspace.workspace import shown_path
from vault_lint.write import disk, index
from vault_lint.write.journal import GIT, HISTORY, TRASH, Journal, Journals, Written, digest

STAGED = ".staged"  # the folder, in a write's trash, for versions that only git's index had


def encrypted_paths(repo: Repo | None, paths: Iterable[str]) -> set[str]:
    """Return the paths that git may encrypt: those with any filter but LFS."""
    inside = [path for path in paths if not path.startswith(("/", "../"))]
    filters = repo.filters(inside) if repo and inside else {}
    return {path for path, name in filters.items() if name != "lfs"}


def where_to_keep(repo: Repo | None, paths: Sequence[str], journals: Journals) -> dict[str, str]:
    """Return where each file goes when it is deleted."""
    places = dict.fromkeys(paths, TRASH)
    if not repo or not paths:
        return places
    # Status does not look at a file that is marked assume-unchanged or skip-worktree.
    entries, unsure = index.read_entries(repo), {*index.statuses(repo), *index.read_flags(repo)}
    committed = [path for path in paths if path in entries and path not in unsure]
    places |= dict.fromkeys(committed, HISTORY)
    for path in encrypted_paths(repo, committed):
        copy = _scratch(journals)
        try:
            index.check_out(repo, path, index.blob_of(entries[path]), copy)
            # A filter can also drop part of a file, which git then does not have.
            places[path] = GIT if filecmp.cmp(copy, repo.top / path, shallow=False) else TRASH
        finally:
            disk.remove(copy)
    return places


def _scratch(journals: Journals) -> Path:
    filecmp.clear_cache()
    disk.remove(scratch := journals.folder / "copy.tmp")
    return scratch


def keep_staged_versions(repo: Repo, journal: Journal, journals: Journals) -> None:
    """Copy to the trash each version of a deleted file that is in the index alone."""
    paths = [file.path for file in journal.deleted if file.kept == TRASH and file.path in journal.entries]
    statuses = index.statuses(repo) if paths else {}
    for path in paths:
        letters = statuses.get(path, "  ")
        if letters[0] != " " and (letters[1] != " " or path in journal.flags):
            index.check_out(repo, path, index.blob_of(journal.entries[path]), copy := _scratch(journals))
            journals.keep(copy, journal, TRASH, join(STAGED, path))


def _decrypted(repo: Repo, path: str, blob: str) -> bytes:
    return repo.run("cat-file", "--filters", f"--path={path}", blob)


def encrypt(repo: Repo | None, journal: Journal) -> Journal:
    """Return the journal with each encrypted note's old text as git would store it."""
    places = {file.path: journal.chain.places(file.path) for file in journal.files if file.before is not None}
    encrypted = encrypted_paths(repo, (place for group in places.values() for place in group))
    if not repo or not encrypted:
        return journal

    def sealed(file: Written) -> Written:
        place = next((place for place in places.get(file.path, ()) if place in encrypted), None)
        if place is None or file.before is None:
            return file
        blob = index.store(repo, place, file.before)
        if _decrypted(repo, place, blob) != file.before:  # it loses text, so it is no cipher
            return file
        return file._replace(before=repo.run("cat-file", "blob", blob), encrypted=digest(file.before))

    # The title of a rename quotes a heading, a tag or a property. File names are not encrypted.
    title = (
        journal.title if journal.moves or journal.deleted else "Edit " + ", ".join(first_few([*places], 3))
    )
    return replace(journal, title=title, files=list(map(sealed, journal.files)))


def decrypt(snapshot: Snapshot, journal: Journal) -> Journal:
    """The reverse of `encrypt`. Raises VaultLintError while the repository is locked."""

    def opened(file: Written) -> Written:
        if not file.encrypted:
            return file
        if repo := snapshot.repo:
            blob = index.store(repo, None, file.before or b"")
            for place in journal.chain.places(file.path):
                if digest(text := _decrypted(repo, place, blob)) == file.encrypted:
                    return file._replace(before=text, encrypted=None)
        name = shown_path(snapshot.top / file.path)
        raise VaultLintError(f"the old text of {name} is encrypted; unlock the repository, then undo again")

    return replace(journal, files=list(map(opened, journal.files)))


def secure_old_journal(repo: Repo | None, journals: Journals) -> None:
    """Prepare a last journal of version 1 or 2 for the history, which forgets it in the end.

    It has deleted files inside it, and they go to the trash. If it has encrypted notes, it is dropped.
    """
    try:
        journal = journals.read(journals.last)
    except VaultLintError:
        return
    if journal.time:
        return
    encrypted = encrypted_paths(repo, filter(None, journal.paths()))
    for path, data in ((file.path, file.before or b"") for file in journal.deleted):
        blob = index.blob_of(journal.entries.get(path, []))
        is_in_git = repo and path in encrypted and index.store(repo, path, data) == blob
        if not is_in_git and not os.path.lexists(journals.kept(journal, TRASH, path)):
            disk.write_new(copy := _scratch(journals), data, mode=disk.PRIVATE)
            journals.keep(copy, journal, TRASH, path)
    if encrypted:
        journals.discard(journals.last)


def clear_scratch_files(top: Path, journal: Journal, journals: Journals) -> list[str]:
    """Clear away what a stopped write or undo left beside its files. Return what went to the trash.

    A file that was set aside gets its name back. One with unknown text may be an editor's save.
    """
    known = {
        file.path: {file.after, digest(file.before or b"")} for file in (*journal.files, *journal.created)
    }
    trashed = []
    for path in (*known, *(file.path for file in journal.deleted)):
        for place in journal.chain.places(path):
            scratch = top / journal.scratch(path, place)
            if disk.first_symlink(top, folder_of(place)):
                continue
            if os.path.lexists(disk.aside(scratch)) and not os.path.lexists(top / place):
                disk.rename(disk.aside(scratch), top / place)
            if path not in known:
                disk.remove(scratch)  # part of a copy
            for file in (scratch, disk.aside(scratch)):
                if file.is_symlink() or not file.is_file():
                    continue
                # If an editor took the name while the file was aside, it may have only appended.
                beside = file if file == scratch else top / place
                if path in known and _is_known(file, known[path]) and _is_known(beside, known[path]):
                    disk.remove(file)
                else:
                    trashed.append(shown_path(journals.keep(file, journal, TRASH, place)))
    return trashed


def _is_known(file: Path, digests: set[str]) -> bool:
    return file.is_file() and not file.is_symlink() and digest(read_file(str(file))) in digests
