"""Rules about properties that a schema rejects or that do not fit Obsidian's types, and their fixes."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from vault_lint.config.settings import Selector
from vault_lint.model.dates import (
    AmbiguousDateError,
    DateError,
    ImpossibleDateError,
    has_iso_form,
    iso_spelling,
    moment_or_none,
    read_moment,
)
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Note
from vault_lint.model.plan import Fix, Steps
from vault_lint.rules.property_values import (
    as_typed,
    glued_items,
    has_toml,
    key_fix,
    node_at,
    rewriting,
    space_dashes,
    value_fix,
)
from vault_lint.rules.rule import Context, rule
from vault_lint.schema import bundled_schema
from vault_lint.schema.values import respellings, shown
from vault_lint.syntax.targets import is_placeholder
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.schema.repair import Repairs
    from vault_lint.schema.validate import Schema


@memoized
def configured_schemas(vault: Vault) -> list[tuple[Selector, "Schema"]]:
    """The schemas that the config lists. Raises VaultLintError, naming the file, if one is broken."""
    if not vault.config.schemas:
        return []
    from vault_lint.schema.load import SchemaLoader

    loader, folder = SchemaLoader(vault.read_setting), vault.config.folder
    load = cache(loader.load)  # entries that name one file get one schema
    return [(selector, load(name, folder, source)) for selector, name, source in vault.config.schemas]


def _chosen_schemas(vault: Vault, path: str, note: Note) -> list["Schema"]:
    place, properties = vault.pattern_path(path), note.properties or {}
    chosen = (schema for selector, schema in configured_schemas(vault) if selector.chooses(place, properties))
    return list(dict.fromkeys(chosen))


def schemas_for(vault: Vault, path: str, note: Note) -> list["Schema"]:
    """The schemas from the config and the profile that apply to a note."""
    chosen, name = _chosen_schemas(vault, path, note), vault.dialect.schema_name(path, note)
    return [*chosen, bundled_schema(name)] if name else chosen


@memoized
def _repairs(vault: Vault, path: str) -> "Repairs":
    from vault_lint.schema.repair import find_repairs

    def typed_at(steps: Steps) -> Any:
        node = node_at(vault, path, steps)
        return node and as_typed(vault, path, node)

    note = vault.note(path)
    return find_repairs(schemas_for(vault, path, note), note.properties or {}, typed_at)


def _satisfy(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.syntax.yaml.splice import inline, set_value

    path, at = diagnostic.path, diagnostic.at
    if not isinstance(at, Route) or has_toml(vault, path):
        return None
    repairs = _repairs(vault, path)
    if rename := repairs.renames.get(diagnostic.subject):
        return key_fix(vault, path, *rename, "unsafe")
    if addition := repairs.additions.get(diagnostic.subject):
        steps, value = addition
        texts = {path: set_value(vault.text(path), steps, value)}
        return rewriting(vault, f"add {steps[-1]}: {inline(value)}", texts, steps, safety="unsafe")
    if new := repairs.values.get(at.steps):
        return value_fix(vault, path, at.steps, *new)
    return space_dashes(vault, path, at.steps) if diagnostic.subject.endswith(" type") else None


def _lacks_schemas(vault: Vault) -> str:
    if vault.config.schemas or vault.dialect.supplies("schema_name"):
        return ""
    return "add a [[schemas]] entry, or run `vault-lint init --infer-schemas`"


@rule("error", fix=_satisfy, lacks=_lacks_schemas)
def schema_violation(ctx: Context) -> Iterator[Diagnostic]:
    """Frontmatter that does not match a JSON Schema from the config or the profile.

    A note without frontmatter is checked as `{}`.

    Given:
        ==> .vault-lint.toml <==
        [[schemas]]
        files = "Jobs/**"
        schema = ".schemas/job.yaml"
        ==> .schemas/job.yaml <==
        properties:
          stage: {enum: [open, done]}

    Bad:
        ==> Jobs/Dig.md <==
        ---
        stage: banana
        ---

    Good:
        ==> Jobs/Dig.md <==
        ---
        stage: open
        ---
    """
    path = ctx.path
    if not ctx.is_note or ctx.note.has_unknown_properties:
        return
    for schema in _chosen_schemas(ctx.vault, path, ctx.note) if ctx.vault.config.schemas else ():
        yield from schema.violations(path, ctx.note.properties or {})
    yield from ctx.vault.dialect.schema_violations(path, ctx.note)


# The types that Obsidian gives properties.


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
        return f"; {error}" if isinstance(error, AmbiguousDateError | ImpossibleDateError) else ""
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
