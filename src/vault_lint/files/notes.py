"""The parsed notes of one snapshot. A file is parsed when first needed, and again once it changes."""

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from vault_lint.files.cache import CacheTable
from vault_lint.files.repo import MissingObjectError, blob_id
from vault_lint.files.snapshot import Snapshot
from vault_lint.files.workers import process_count, share_out
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Form, Link, Note, Problem, Syntax, kind_of
from vault_lint.model.text import Lines, Span

if TYPE_CHECKING:
    from vault_lint.syntax.yaml.tree import Node

Progress = Callable[[int, int], None]
SyntaxOf = Callable[[str], Syntax]
_UNREAD = ""  # in place of the id of a file that could not be read
_NOT_DUMPED = b""
_new: Any = tuple.__new__  # twice as quick as a named tuple's own constructor
_FORM = Link._fields.index("form")
_REFERENCES = Note._fields.index("references")
# The fields of a note that hold named tuples, by position.
_ROW_TYPES = {
    position: row_type
    for position, field_type in enumerate(Note.__annotations__.values())
    for row_type in get_args(field_type)[:1]
    if hasattr(row_type, "_fields") and row_type is not Link
}
# Links share their few forms, and marshal then writes each form once.
_plain_form = cache(tuple)
_form = cache(Form._make)


# Notes and diagnostics as plain tuples, for the cache and for worker processes


def _plain_link(link: Link) -> list[Any]:
    row: list[Any] = list(link)
    row[_FORM] = _plain_form(link.form)
    return row


def _link(row: list[Any]) -> Link:
    row = row.copy()
    row[_FORM] = _form(row[_FORM])
    link: Link = _new(Link, row)
    return link


def dump_note(note: Note) -> bytes:
    fields: list[Any] = list(note)
    fields[0] = list(map(_plain_link, note.links))
    if note.references:
        fields[_REFERENCES] = list(map(_plain_link, note.references))
    for position in _ROW_TYPES:
        if fields[position]:
            fields[position] = list(map(tuple, fields[position]))
    return marshal.dumps(fields)


def load_note(dumped: bytes) -> Note:
    fields = marshal.loads(dumped)
    fields[0] = tuple(map(_link, fields[0]))
    if fields[_REFERENCES]:
        fields[_REFERENCES] = tuple(map(_link, fields[_REFERENCES]))
    for position, row_type in _ROW_TYPES.items():
        if fields[position]:
            fields[position] = tuple(map(_new, repeat(row_type), fields[position]))
    note: Note = _new(Note, fields)
    return note


def pack_diagnostic(diagnostic: Diagnostic, rule: str) -> tuple[Any, ...]:
    path, at, message, subject, about, kind, link, trouble, _, severity, _ = diagnostic
    place, plain = at and tuple(at), link and _plain_link(link)
    return path, place, message, subject, about, kind, plain, trouble, rule, severity


def unpack_diagnostic(row: tuple[Any, ...], severity: str = "") -> Diagnostic:
    path, at, message, subject, about, kind, link, trouble, rule, own_severity = row
    severity = severity or own_severity
    at = at and _new(Span if type(at[0]) is int else Route, at)
    diagnostic: Diagnostic = _new(
        Diagnostic,
        (path, at, message, subject, about, kind, link and _link(link), trouble, rule, severity, None),
    )
    return diagnostic


# Parsing


class RunOptions(NamedTuple):
    """How a run may go about its work. None of this changes a result."""

    cache: bool = False
    parallel: bool = False
    progress: Progress | None = None

    def processes(self, files: int) -> int:
        return process_count(files) if self.parallel and files > 1 else 1


def _parse(
    snapshot: Snapshot, syntax_of: SyntaxOf, paths: Sequence[str], *, dump: bool
) -> Iterator[tuple[str, Note | bytes]]:
    if not paths:
        return
    from vault_lint.syntax.parse import parse

    for path, data in snapshot.read_ahead(paths):
        content_id = _UNREAD
        try:
            data = snapshot.read(path) if data is None else data
        except MissingObjectError as error:
            note = Note(problems=(Problem("sealed", f"{error}, so they are not checked"),))
        except OSError as error:
            note = Note(
                problems=(Problem("unreadable", f"the file cannot be read: {error.strerror or error}"),)
            )
        else:
            content_id = snapshot.files[path] or blob_id(data)
            note = parse(data, kind_of(path) or "note", syntax_of(path))
        yield content_id, dump_note(note) if dump else note


class Notes:
    def __init__(
        self,
        snapshot: Snapshot,
        rows: CacheTable[tuple[str, bytes]],
        run_options: RunOptions,
        syntax_of: SyntaxOf,
    ) -> None:
        self._syntax_of = syntax_of
        self._snapshot = snapshot
        self._rows = rows  # each parsed file's content id, and its note dumped
        self._run_options = run_options
        self.decoded: dict[str, Note] = {}
        self.unread: set[str] = set()

    def content_id(self, path: str) -> str | None:
        """The blob id of the bytes that were parsed; None if the file has not been parsed."""
        row = self._rows.get(path)
        return row and row[0]

    def has(self, path: str) -> bool:
        """Whether the file has been parsed."""
        return path in self.decoded or self._rows.get(path) is not None

    def content_ids(self) -> dict[str, str]:
        """The blob id of every file that has been parsed."""
        return {path: row[0] for path, row in self._rows.rows().items()}

    def was_parsed_from(self, path: str, data: bytes) -> bool:
        return self.content_id(path) == (self._snapshot.files[path] or blob_id(data))

    def get(self, path: str) -> Note:
        """The parsed file. Raises KeyError if there is no such file."""
        if path not in self.decoded:
            self.load([path])
            if path not in self.decoded:
                self.decoded[path] = load_note((self._rows.get(path) or ("", b""))[1])
        return self.decoded[path]

    def load(self, paths: Iterable[str]) -> None:
        """Parse the files that have not been parsed yet. Many at once are quicker than one by one."""
        missing = [path for path in paths if not self.has(path)]
        if not missing:
            return
        for path in missing:
            if path not in self._snapshot.files:
                raise KeyError(path)
        total, progress = len(missing), self._run_options.progress
        processes = self._run_options.processes(total)
        here, there = (partial(_parse, self._snapshot, self._syntax_of, dump=dump) for dump in (False, True))
        rows = {}
        for done, (path, (content_id, note)) in enumerate(share_out(missing, processes, here, there), 1):
            if isinstance(note, Note):
                self.decoded[path], note = note, _NOT_DUMPED
            rows[path] = content_id, note
            if content_id == _UNREAD:
                self.unread.add(path)
            if progress and (done % 100 == 0 or done == total):
                # The workers keep pace with this process, whose share comes first.
                progress(total if done == total else min(done * processes, total - 1), total)
        self._rows.update(rows)

    def following(self, snapshot: Snapshot, suspects: Iterable[str]) -> tuple["Notes", set[str]]:
        """The notes of another snapshot, and those of the `suspects` that may have other contents there."""
        later = Notes(snapshot, self._rows.copy(), self._run_options, self._syntax_of)
        later.decoded = self.decoded.copy()
        suspects = set(suspects)
        parsed = {path: row[0] for path in suspects if (row := self._rows.get(path))}
        # A note that has only moved need not be parsed again.
        by_content = {
            (content_id, self._parser(path)): path for path, content_id in parsed.items() if content_id
        }
        changed = set(suspects)
        for path in suspects if parsed else ():
            later._rows.put(path, None)
            later.decoded.pop(path, None)
            source = by_content.get((content_id := later._id_of(path, path in parsed), self._parser(path)))
            if source is not None:
                later._rows.put(path, self._rows.get(source))
                if source in self.decoded:
                    later.decoded[path] = self.decoded[source]
                if parsed.get(path) == content_id:
                    changed.remove(path)
        if not changed:
            later._rows = self._rows.copy()
        later.unread = self.unread - suspects
        return later, changed

    def _parser(self, path: str) -> object:
        return kind_of(path), self._syntax_of(path)

    def _id_of(self, path: str, was_parsed: bool) -> str:
        """The blob id of the file as it is now. Attachments are not read."""
        snapshot = self._snapshot
        if (was_parsed or kind_of(path)) and snapshot.target_only.get(path) != "linked":
            with suppress(OSError):
                return snapshot.files.get(path) or blob_id(snapshot.read(path))
        return _UNREAD

    def to_store(self) -> CacheTable[tuple[str, bytes]]:
        rows = ((path, self._rows.get(path), note) for path, note in self.decoded.items())
        self._rows.update({path: (row[0], dump_note(note)) for path, row, note in rows if row and not row[1]})
        return self._rows


class Source:
    """A file's text, with its lines and its frontmatter tree, each worked out on first use."""

    def __init__(self, text: str, is_as_parsed: bool, syntax: Syntax = ()) -> None:
        self._syntax = syntax
        self.text = text
        self.is_as_parsed = is_as_parsed  # False if the file was saved again during the run

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    def for_frontmatter(self) -> tuple[str, bool]:
        """The text with its frontmatter between plain `---` lines, and whether to parse that strictly."""
        if not self._syntax:
            return self.text, True
        from vault_lint.syntax.extensions import with_frontmatter_prepared

        return with_frontmatter_prepared(self.text, self._syntax)

    @cached_property
    def frontmatter(self) -> "Node | None":
        from vault_lint.syntax.frontmatter import parse_frontmatter

        text, strict = self.for_frontmatter()
        return parse_frontmatter(text, strict=strict)
