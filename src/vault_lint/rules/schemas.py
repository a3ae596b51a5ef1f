"""The rule about frontmatter that a schema rejects, and its fix."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from vault_lint.config.settings import Selector
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import Note
from vault_lint.model.plan import Fix, Steps
from vault_lint.rules.property_values import (
    as_typed,
    has_toml,
    key_fix,
    node_at,
    rewriting,
    space_dashes,
    value_fix,
)
from vault_lint.rules.rule import Context, rule
from vault_lint.schema import bundled_schema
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
