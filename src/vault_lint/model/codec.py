"""A note's facts as JSON, for the parse cache and for worker processes."""

import json
from functools import cache
from itertools import repeat
from typing import Any, get_args

from vault_lint.model.note import (
    BlockId,
    Callout,
    Form,
    Heading,
    Link,
    NearLink,
    Note,
    Place,
    Problem,
    Quoting,
    Style,
    Suppression,
    Tag,
)

_FLAG = (False, True)
_FORM_FIELDS: tuple[tuple[Any, ...], ...] = (
    get_args(Style),
    get_args(Place),
    _FLAG,
    _FLAG,
    get_args(Quoting),
    _FLAG,
    _FLAG,
)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode
_new: Any = tuple.__new__  # twice as quick as a named tuple's own constructor


@cache
def _form_code(form: Form) -> str:
    return "".join(str(choices.index(value)) for choices, value in zip(_FORM_FIELDS, form, strict=True))


@cache
def _form(code: str) -> Form:
    return Form(*(choices[int(digit)] for choices, digit in zip(_FORM_FIELDS, code, strict=True)))


def dump_note(note: Note) -> str:
    links = [(*link[:5], _form_code(link.form), link.url) for link in note.links]
    return _to_json((links, *note[1:]))


def _rows(row_type: type, rows: list[list[Any]]) -> tuple[Any, ...]:
    return tuple(map(_new, repeat(row_type), rows))


def _links(rows: list[list[Any]]) -> tuple[Link, ...]:
    for row in rows:
        row[5] = _form(row[5])
    return _rows(Link, rows)


def load_links(dumped: str) -> tuple[Link, ...]:
    """They come first, so the rest need not be decoded."""
    return _links(_from_json(dumped, 1)[0])


def load_note(dumped: str) -> Note:
    links, headings, blocks, tags, callouts, near, suppressions, problems, footnotes, anchors, *rest = (
        _from_json(dumped)[0]
    )
    note: Note = _new(
        Note,
        (
            _links(links),
            _rows(Heading, headings),
            _rows(BlockId, blocks) if blocks else (),
            _rows(Tag, tags) if tags else (),
            _rows(Callout, callouts) if callouts else (),
            _rows(NearLink, near) if near else (),
            _rows(Suppression, suppressions) if suppressions else (),
            _rows(Problem, problems) if problems else (),
            tuple(footnotes),
            tuple(anchors),
            *rest,
        ),
    )
    return note
