"""The rule about properties that do not fit the types that Obsidian gives them, and its fix."""

from collections.abc import Callable, Iterator
from typing import Any

from vault_lint.model.dates import (
    AmbiguousDateError,
    DateError,
    has_iso_form,
    iso_spelling,
    moment_or_none,
    read_moment,
)
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.plan import Fix
from vault_lint.rules.property_values import as_typed, glued_items, node_at, space_dashes, value_fix
from vault_lint.rules.rule import Context, rule
from vault_lint.schema.values import respellings, shown
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.vault import Vault


def _is_list(value: Any) -> bool:
    return isinstance(value, str | list)


def _is_moment(value: Any) -> bool:
    return isinstance(value, str) and has_iso_form(value) and moment_or_none(value) is not None


_PROPERTY_TYPES: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "text": ("text", lambda value: not isinstance(value, list | dict)),
    "number": ("a number", lambda value: type(value) in (int, float)),
    "checkbox": ("true or false", lambda value: isinstance(value, bool)),
    "date": ("a date such as 2026-03-01", _is_moment),
    "datetime": ("a date and time such as 2026-03-01T08:00", _is_moment),
    **dict.fromkeys(("multitext", "aliases", "tags"), ("a list", _is_list)),
}


def _respell(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    path, key = diagnostic.path, diagnostic.subject
    if diagnostic.kind == "dashes":
        return space_dashes(vault, path, (key,))
    node = node_at(vault, path, (key,))
    if node is None or isinstance(node.value, list | dict):
        return None
    fits, typed = _PROPERTY_TYPES[vault.obsidian.property_types[key.lower()]][1], as_typed(vault, path, node)
    if fits is _is_list:
        return value_fix(vault, path, (key,), [typed])
    return next((value_fix(vault, path, (key,), value) for value in respellings(typed) if fits(value)), None)


def _date_advice(value: Any) -> str:
    """The end of the message: why the date cannot be read, or how to write it as an ISO date."""
    try:
        read_moment(value)
    except DateError as error:
        return f"; {error}" if isinstance(error, AmbiguousDateError) or "calendar" in str(error) else ""
    return f"; write {spelling}" if (spelling := iso_spelling(str(value))) else ""


def _lacks_spaces(ctx: Context, key: str, value: Any) -> bool:
    """Whether it is meant as a list. One line alone, such as `-x`, may be meant as text."""
    if type(value) is not str or not value.startswith("-") or key == ctx.note.joined_tags:
        return False
    name = key.lower()
    is_list = (
        name in ("tags", "aliases", "cssclasses")
        or ctx.vault.obsidian.property_types.get(name) == "multitext"
    )
    return len(glued_items(ctx.vault, ctx.path, (key,))) >= (1 if is_list else 2)


@rule("warning", fix=_respell)
def property_type(ctx: Context) -> Iterator[Diagnostic]:
    """A property whose value does not have the type that `.obsidian/types.json` gives it.

    A date must exist in the calendar and be written as YYYY-MM-DD. Even in a vault without types, the
    rule reports `-item` lines with no space after the dash, which YAML reads as one string.

    Given:
        ==> .obsidian/types.json <==
        {"types": {"sown": "date"}}

    Bad:
        ==> Leek.md <==
        ---
        sown: last week
        ---

    Good:
        ==> Leek.md <==
        ---
        sown: 2026-03-01
        ---
    """
    types = ctx.vault.obsidian.property_types
    for key, value in (ctx.note.properties or {}).items():
        if _lacks_spaces(ctx, key, value):
            message = f"{key} is {shown(value)}, not a list; put a space after each dash"
            yield Diagnostic(ctx.path, Route((key,)), message, key, kind="dashes")
            continue
        expected = _PROPERTY_TYPES.get(types.get(key.lower(), "")) if types else None
        if expected is None or value in (None, "") or expected[1](value):
            continue
        # An unquoted [[link]] is a malformed link, and {{date}} is a placeholder.
        is_unquoted_link = isinstance(value, list) and len(value) == 1 and isinstance(value[0], list)
        is_unfilled = is_placeholder(value) if isinstance(value, str) else str(value).startswith("{'{")
        if not (is_unquoted_link or is_unfilled):
            advice = _date_advice(value) if expected[1] is _is_moment else ""
            message = f"{key} is {shown(value)}; this vault expects {expected[0]}{advice}"
            yield Diagnostic(ctx.path, Route((key,)), message, key)
