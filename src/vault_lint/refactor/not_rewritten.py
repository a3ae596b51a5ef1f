"""Tell the user about references that a move, rename, deletion or undo could not rewrite."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path

from vault_lint.files.snapshot import Moved
from vault_lint.links.mentions import Mention, find_mentions
from vault_lint.links.resolving import HOSTS
from vault_lint.model.counting import grouped
from vault_lint.model.note import Link, is_attachment
from vault_lint.model.paths import folder_of, folders_up, is_within, relative
from vault_lint.readers.unknown import unverified
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault
from vault_lint.workspace.hints import as_run
from vault_lint.workspace.opening import open_workspaces
from vault_lint.workspace.workspace import Options, Workspace, path_from, shown_path
from vault_lint.write.draft import Draft, from_top
from vault_lint.write.journal import Journal
from vault_lint.write.verify import paired_documents

_MAX_LINES = 8


def notify_of_leftovers(
    before: Workspace,
    after: Workspace,
    paths: Collection[str] = (),
    words: Iterable[str] = (),
    keep: Callable[[Mention], bool] | None = None,
) -> None:
    """Give a notice for each file that may still name the old paths or words after the change."""
    for path, warning in _other_warnings(before.vault, after.vault):
        before.options.notify(f"{shown_path(before.root / path)} {warning}")
    folders = _folders_left(before.vault, after.vault, paths)
    mentions = filter(keep, find_mentions(after.vault, paths, words, folders))
    for path, (first, *others) in grouped((mention.path, mention) for mention in mentions).items():
        where = _on_lines(sorted({mention.line for mention in (first, *others)}))
        what = "shows the old folder" if first.about in folders else "still mentions"
        before.options.notify(f'{shown_path(before.root / path)} {what} "{first.text}" {where}')


def _folders_left(before: Vault, after: Vault, paths: Collection[str]) -> set[str]:
    """Return the folders that attachments among the paths, or in them, are no longer in."""
    moves = {old: new for new, old in after.snapshot.origins.items()}
    files = (file for path in paths for file in (path, *before.paths_in(path)) if is_attachment(file))
    left = {
        folder
        for file in files
        for folder in folders_up(folder_of(file))
        if not is_within(moves.get(file, ""), folder)
    }
    return {folder for folder in left if not any(above in paths for above in folders_up(folder))}


def _on_lines(lines: list[int]) -> str:
    shown = [str(line) for line in lines[:_MAX_LINES]]
    if len(lines) > _MAX_LINES:
        shown.append(f"{len(lines) - _MAX_LINES:,} more")
    return f"on lines {', '.join(shown[:-1])} and {shown[-1]}" if lines[1:] else f"on line {lines[0]}"


def _other_warnings(before: Vault, after: Vault) -> Iterator[tuple[str, str]]:
    """Yield a path and a warning for each problem that a text search cannot find."""
    for reader in after.readers.others:
        yield from reader.losses(before, after)
    yield from unverified(before, after) if before.readers.grounds else ()
    snapshot = before.snapshot
    unread = [path for path in before.referrers if before.note(path).opaque]
    for path in (*unread, *snapshot.unreadable_folders):
        yield path, "cannot be read, so its links were not updated"
    gone = snapshot.files.keys() - after.snapshot.files.keys()
    for path, why in snapshot.target_only.items():
        file = snapshot.root / path
        is_symlink = why == "linked" and file.is_symlink()
        if is_symlink and path_from(snapshot.root, Path(os.path.realpath(file))) in gone:
            yield path, "is a symlink to a moved file, and was not updated"
    for path in after.documents:
        for where in (host.where for host in HOSTS if _loses_an_anchor(host, before, after, path)):
            yield path, f"has a link that no longer works {where}, which needs another anchor than Obsidian"


def _loses_an_anchor(reader: Reader, before: Vault, after: Vault, path: str) -> bool:
    if path not in before.snapshot.files or before.note(path) is after.note(path):
        return False
    was, now = (
        sum(bool(reader.headings(vault, end.path, link)) for link, end in vault.outcomes(path) if end.path)
        for vault in (before, after)
    )
    return now < was


# An undo restores bytes and rewrites nothing, so it breaks what has come to rely on the write.


def notify_of_undo(options: Options, top: Path, journal: Journal) -> None:
    """Give a notice for each link or text that undoing the write leaves wrong. Call this before the undo."""
    paths = () if options.vault else (top,)
    try:
        opened = open_workspaces(options._replace(paths=paths, leave_no_trace=True, notify=lambda _: None))
        for workspace in Draft(*opened).workspaces.values():
            _notify_of_undo_in(workspace._replace(options=options), journal)
    except Exception as error:  # neither a broken config nor a bug may block the undo
        options.notify(f"links that were added since the write were not checked: {error}")


def _notify_of_undo_in(before: Workspace, journal: Journal) -> None:
    vault, back = before.vault, journal.chain.backwards()

    def in_vault(path: str) -> str:
        return relative(path, vault.prefix)

    before.checker.run()
    created = [in_vault(file.path) for file in journal.created]
    after = before.fork(dict.fromkeys(created))
    files = after.vault.snapshot.files if journal.moves else ()
    origins = ((path, in_vault(back.end(from_top(before, path)))) for path in files)
    moves = {path: origin for path, origin in origins if origin != path}
    texts = {in_vault(file.path): file.before for file in journal.edited}
    texts |= {in_vault(file.path): b"" for file in journal.deleted}  # only their names can draw a link
    after = after.fork({origin: Moved(path) for path, origin in moves.items()}).fork(texts)
    lines = set()
    for source, _ in paired_documents(before.checker, after.checker, {}):
        for link, target in _parted_links(vault, after.vault, source, moves) if source not in texts else ():
            lines.add((source, line := vault.lines(source).position(link.start)[0]))
            place, shown = (shown_path(before.root / path) for path in (source, target))
            before.options.notify(f'{place}:{line}: the undo breaks the link "{link.target}" to {shown}')
    if lines:
        before.options.notify(f"`{as_run('vault-lint rename link', before)}` points links at another target")
    if gone := [*(in_vault(journal.chain.end(old)) for old, _ in journal.moves), *created]:
        notify_of_leftovers(before, after, gone, keep=lambda found: (found.path, found.line) not in lines)


def _parted_links(
    before: Vault, after: Vault, source: str, moves: Mapping[str, str]
) -> Iterator[tuple[Link, str]]:
    """Yield each link that works before and leads elsewhere after, with the place of its target then."""
    for link, end in before.all_outcomes(source):
        if end.path and end.works:
            now, target = after.follow(source, link), moves.get(end.path, end.path)
            if now.path != target or not now.works:
                yield link, target
