"""Schemas that describe a toolkit's habits. A note that departs from one still works, so it is a warning."""

from vault_lint.model.finding import Fault, Level
from vault_lint.model.note import Note
from vault_lint.rules.schema import bundled_schema

_CONVENTION = "convention"


def convention_faults(schema: str, path: str, note: Note) -> list[Fault]:
    faults = bundled_schema(schema).faults(path, note.properties or {})
    return [fault._replace(kind=_CONVENTION) for fault in faults]


def convention_ceiling(fault: Fault) -> Level | None:
    return "warning" if fault.kind == _CONVENTION else None
