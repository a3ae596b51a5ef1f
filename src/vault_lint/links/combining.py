"""Combine the outcomes of a link in several readers into one."""

from collections.abc import Sequence

from vault_lint.links.readers.obsidian import OBSIDIAN
from vault_lint.model.note import SERVED, UNSURE, Link, Outcome
from vault_lint.vault.reader import Reader
from vault_lint.vault.vault import Vault

IN_ONE_READER = "reader"  # the `detail` of an unportable link that one of the vault's readers cannot follow


def showing(readers: Sequence[Reader], link: Link) -> list[Reader]:
    """The readers that show the link. If none does, Obsidian, since plugins add wikilinks to generators."""
    return [reader for reader in readers if reader.reads(link)] or [OBSIDIAN]


def combined(vault: Vault, source: str, link: Link, readers: Sequence[Reader]) -> Outcome:
    outcomes = {reader: reader.resolve(vault, source, link) for reader in showing(readers, link)}
    working = {reader: end for reader, end in outcomes.items() if end.works}
    failed = {reader: end for reader, end in outcomes.items() if not end.works}
    file = next((end.path for end in working.values() if end.path and vault.exists(end.path)), None)
    if not failed:
        if not file and all(end.path is not None or end == SERVED for end in working.values()):
            return SERVED  # such as a folder's page
        noteworthy = (end for end in working.values() if end.path == file and (end.trouble or end.meant))
        return next(noteworthy, Outcome(file))
    if working:
        reader, end = min(failed.items(), key=lambda pair: pair[1].detail == UNSURE)
        detail, negation = (UNSURE, "perhaps not") if end.detail == UNSURE else (IN_ONE_READER, "not")
        where = f"in {next(iter(working)).title} but {negation} in {reader.title}"
        return Outcome(file, "unportable", detail, file, f'"{link.target}" works {where}: {_why(link, end)}')
    if link.form.cited and OBSIDIAN not in readers:
        return Outcome(None)  # to a generator, [[1]](https://…) is a Markdown link
    # If each reader must work, one certain failure is an error. Otherwise all failures must be certain.
    each_must_work = vault.readers.are_listed
    reader, end = min(
        failed.items(), key=lambda pair: ((pair[1].detail == UNSURE) == each_must_work, not pair[1].path)
    )
    if end.reason and end.detail != UNSURE:
        return end._replace(reason=f'"{link.target}" does not work in {reader.title}: {end.reason}')
    return end


def _why(link: Link, end: Outcome) -> str:
    """Why the link fails in one reader. The reason for an unsure miss is a clause that starts "unless"."""
    is_clause = end.detail == UNSURE and end.trouble != "unportable"
    if end.reason and not is_clause:
        return end.reason
    if end.trouble in ("heading", "block"):
        why = f'{end.path} has no {end.trouble} "{link.fragment}" there'
    else:
        why = f'nothing is at "{link.path}" there'
    return f"{why}, {end.reason}" if end.reason else why
