"""Notes and diagnostics as plain tuples, for the cache and for worker processes."""

import marshal
from functools import cache
from itertools import repeat
from typing import Any, get_args

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Form, Link, Note
from vault_lint.model.text import Span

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
    path, at, message, subject, about, kind, link, trouble, *_ = diagnostic
    return path, at and tuple(at), message, subject, about, kind, link and _plain_link(link), trouble, rule


def unpack_diagnostic(row: tuple[Any, ...], severity: str = "error") -> Diagnostic:
    path, at, message, subject, about, kind, link, trouble, rule = row
    at = at and _new(Span if type(at[0]) is int else Route, at)
    diagnostic: Diagnostic = _new(
        Diagnostic,
        (path, at, message, subject, about, kind, link and _link(link), trouble, rule, severity, None),
    )
    return diagnostic
