"""What a write keeps of the text that it removes: the only copy always, and what git encrypts never plain."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from vault_lint.files.repo import Repo
from vault_lint.files.snapshot import Snapshot
from vault_lint.model.errors import VaultLintError
from vault_lint.model.paths import join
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
        with journals.scratch() as copy:
            index.check_out(repo, path, index.blob_of(entries[path]), copy)
            # A filter can also drop part of a file, which git then does not have.
            places[path] = GIT if disk.have_same_bytes(copy, repo.top / path) else TRASH
    return places


def keep_staged_versions(repo: Repo, journal: Journal, journals: Journals) -> None:
    """Copy to the trash each version of a deleted file that is in the index alone."""
    paths = [file.path for file in journal.deleted if file.kept == TRASH and file.path in journal.entries]
    statuses = index.statuses(repo) if paths else {}
    for path in paths:
        letters = statuses.get(path, "  ")
        if letters[0] != " " and (letters[1] != " " or path in journal.flags):
            with journals.scratch() as copy:
                index.check_out(repo, path, journal.staged_blob(path), copy)
                journals.keep(copy, journal, TRASH, join(STAGED, path))


@contextmanager
def _storing(repo: Repo) -> Iterator[Repo]:
    """Yield the repository, with a temporary store for new objects if its own is read-only."""
    if not repo.is_read_only:
        yield repo
        return
    objects = repo.top / (repo.ask("rev-parse", "--git-path", "objects") or "")
    with tempfile.TemporaryDirectory() as folder:
        stores = {"GIT_OBJECT_DIRECTORY": folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(objects)}
        yield Repo(repo.top, repo.git_dir, repo.environment | stores)


def _decrypted(repo: Repo, path: str, blob: str) -> bytes:
    return repo.run("cat-file", "--filters", f"--path={path}", blob)


def encrypt(repo: Repo | None, journal: Journal) -> Journal:
    """Return the journal with each encrypted note's old text as git would store it."""
    places = {file.path: journal.chain.places(file.path) for file in journal.edited}
    encrypted = encrypted_paths(repo, (place for group in places.values() for place in group))
    if not repo or not encrypted:
        return journal

    def sealed(file: Written) -> Written:
        place = next((place for place in places.get(file.path, ()) if place in encrypted), None)
        if place is None or file.before is None:
            return file
        with _storing(repo) as store:
            blob = index.store(store, place, file.before)
            if _decrypted(store, place, blob) != file.before:  # it loses text, so it is no cipher
                return file
            return file._replace(before=store.run("cat-file", "blob", blob), encrypted=digest(file.before))

    # The title of a rename quotes a heading, a tag or a property. File names are not encrypted.
    names = ", ".join(first_few([*places], 3))
    title = journal.title if journal.moves or journal.deleted else f"Edit {names}"
    return replace(journal, title=title, files=list(map(sealed, journal.files)))


def decrypt(snapshot: Snapshot, journal: Journal) -> Journal:
    """The reverse of `encrypt`. Raises VaultLintError while the repository is locked."""

    def opened(file: Written) -> Written:
        if not file.encrypted:
            return file
        if snapshot.repo:
            with _storing(snapshot.repo) as store:
                blob = index.store(store, None, file.before or b"")
                for place in journal.chain.places(file.path):
                    if digest(text := _decrypted(store, place, blob)) == file.encrypted:
                        return file._replace(before=text, encrypted=None)
        name = shown_path(snapshot.top / file.path)
        raise VaultLintError(f"the old text of {name} is encrypted; unlock the repository, then undo again")

    return replace(journal, files=list(map(opened, journal.files)))


def secure_old_journal(repo: Repo | None, journals: Journals) -> None:
    """Prepare a last journal of version 1 or 2 for the history, which forgets it in the end.

    It has deleted files inside it, and they go to the trash. If it has encrypted notes, it is dropped.
    """
    journal = journals.read_if_valid(journals.last)
    if journal is None or journal.time:
        return
    encrypted = encrypted_paths(repo, filter(None, journal.paths()))
    for path, data in ((file.path, file.before or b"") for file in journal.deleted):
        is_in_git = repo and path in encrypted and index.store(repo, path, data) == journal.staged_blob(path)
        if not is_in_git and not os.path.lexists(journals.kept(journal, TRASH, path)):
            with journals.scratch() as copy:
                disk.write_new(copy, data, mode=disk.PRIVATE)
                journals.keep(copy, journal, TRASH, path)
    if encrypted:
        journals.discard(journals.last)
