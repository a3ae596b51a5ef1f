"""What the cursor is on, where that is defined, what refers to it, and how it is renamed."""

from collections.abc import Iterator
from typing import NamedTuple

from vault_lint.links.graph import dependents, edges_from
from vault_lint.links.headings import named_headings
from vault_lint.lsp.session import Document
from vault_lint.model.errors import VaultLintError
from vault_lint.model.note import Heading, Link, Tag, kind_of
from vault_lint.model.paths import folder_of, is_hidden, join, name_of, without_md
from vault_lint.model.text import Span
from vault_lint.refactor.move import add_requests, rename_heading
from vault_lint.refactor.symbols import is_under, rename_tag
from vault_lint.rules.tags import by_tag
from vault_lint.vault.vault import Vault
from vault_lint.write.draft import Draft

Place = tuple[str, Span]
_TOP = Span(0, 0)


class Subject(NamedTuple):
    """A tag, a heading, or else a whole file."""

    span: Span  # of what names it under the cursor
    path: str | None  # None for a tag, and for a link that reaches no file
    heading: Heading | None = None
    tag: Tag | None = None

    @property
    def name(self) -> str:
        if self.tag:
            return self.tag.name
        return self.heading.text if self.heading else without_md(name_of(self.path or ""))


def _link_at(vault: Vault, path: str, offset: int) -> tuple[Link, str | None] | None:
    """Return the innermost link at the offset (an image can be a label), and the file that it reaches."""
    around = [pair for pair in vault.all_outcomes(path) if pair[0].start <= offset <= pair[0].end]
    if not around:
        return None
    link, outcome = max(around, key=lambda pair: pair[0].start)
    reached = outcome.file
    return link, reached if reached and vault.exists(reached) else None


def _heading_named(vault: Vault, path: str, link: Link, source: str) -> Heading | None:
    places = named_headings(vault, path, link, source) if link.fragment else []
    return vault.note(path).headings[places[-1]] if places else None


def subject_at(document: Document, offset: int) -> Subject:
    vault, path = document.workspace.vault, document.path
    if found := _link_at(vault, path, offset):
        link, reached = found
        mark = vault.text(path).find("#", link.target_start, link.target_end)
        if mark >= 0 and (not link.path or mark < offset <= link.target_end):
            heading = _heading_named(vault, reached, link, path) if reached else None
            return Subject(Span(link.start, link.end), reached if heading else None, heading)
        return Subject(Span(link.start, link.end), reached)
    note = vault.note(path)
    for tag in note.tags:
        if tag.start <= offset <= tag.end:
            return Subject(Span(tag.start, tag.end), None, tag=tag)
    lines = vault.lines(path)
    start, end = lines.span(lines.position(offset)[0])
    for heading in note.headings:
        if start <= heading.end and heading.start <= end:
            return Subject(Span(min(heading.start, offset), max(heading.end, offset)), path, heading)
    return Subject(Span(offset, offset), path)


def definition(document: Document, offset: int) -> Place | None:
    """Return where the link leads. If its heading or block is missing, that is the top of the note."""
    vault = document.workspace.vault
    link, reached = _link_at(vault, document.path, offset) or (None, None)
    if link is None or reached is None:
        return None
    if kind_of(reached) != "note":
        return reached, _TOP
    if heading := _heading_named(vault, reached, link, document.path):
        return reached, Span(heading.start, heading.end)
    blocks = (
        block for block in vault.note(reached).blocks if "^" + block.name.lower() == link.fragment.lower()
    )
    return reached, next((Span(block.start, block.end) for block in blocks if not block.dead), _TOP)


def references(vault: Vault, subject: Subject, *, with_itself: bool) -> Iterator[Place]:
    if subject.tag:
        names = (name for name in vault.keys_of(by_tag) if is_under(name, subject.tag.name))
        for path in sorted({path for name in names for path in vault.lookup(by_tag, name)}):
            tags = (tag for tag in vault.note(path).tags if is_under(tag.name, subject.tag.name))
            yield from ((path, Span(tag.start, tag.end)) for tag in tags)
    if (target := subject.path) is None:
        return
    if with_itself and subject.heading:
        yield target, Span(subject.heading.start, subject.heading.end)
    own = (edge for edge in edges_from(vault, target) if edge.target == target) if subject.heading else ()
    for source, link, _ in sorted((*dependents(vault, {target}), *own), key=lambda edge: edge.source):
        if subject.heading is None or subject.heading == _heading_named(vault, target, link, source):
            yield source, Span(link.start, link.end)


def is_content(document: Document) -> bool:
    """Return whether it is a file that links can reach, or a folder with some."""
    vault, path = document.workspace.vault, document.path
    return vault.is_file(path) or (bool(path) and vault.is_folder(path) and not is_hidden(path))


def require_name(subject: Subject) -> None:
    if subject.path is None and subject.tag is None:
        raise VaultLintError("this link reaches no file or heading to rename")


def add_rename(draft: Draft, subject: Subject, name: str) -> None:
    """Draft the rename, or raise VaultLintError. A name with a slash is a path from the vault's folder."""
    require_name(subject)
    name = name.strip()
    if not name:
        raise VaultLintError("the new name is empty")
    if name == subject.name:
        return
    workspace = draft.named[0]
    if subject.tag:
        rename_tag(draft, workspace, subject.tag.name, name)
    elif subject.path and subject.heading:
        rename_heading(draft, workspace, subject.path, subject.heading, name)
    elif old := subject.path:
        new = join("", name.lstrip("/")) if "/" in name else join(folder_of(old), name)
        new = join(new, name_of(old)) if name.endswith("/") else new
        extension = "." + old.rpartition(".")[2] if "." in name_of(old) else ""
        is_complete = new.lower().endswith(extension.lower())
        new += "" if is_complete else extension
        add_requests(draft, [(str(workspace.root / old), str(workspace.root / new))])
