"""The rule about frontmatter that a schema rejects, and its fix."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import kind_of
from vault_lint.model.plan import Fix, Steps, edit_between
from vault_lint.rules.property_values import (
    as_typed,
    has_toml,
    key_fix,
    node_at,
    space_dashes,
    value_fix,
)
from vault_lint.rules.rule import rule
from vault_lint.rules.schema import configured_schemas, schemas_for
from vault_lint.vault.context import Context
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

if TYPE_CHECKING:
    from vault_lint.rules.schema.repair import Repairs


@memoized
def _repairs(vault: Vault, path: str) -> "Repairs":
    from vault_lint.rules.schema.repair import find_repairs

    def typed_at(steps: Steps) -> Any:
        node = node_at(vault, path, steps)
        return node and as_typed(vault, path, node)

    note = vault.note(path)
    return find_repairs(schemas_for(vault, path, note), note.properties or {}, typed_at)


def _satisfy(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    from vault_lint.syntax.yaml_splice import inline, set_value

    path, at = diagnostic.path, diagnostic.at
    if not isinstance(at, Route) or has_toml(vault, path):
        return None
    repairs = _repairs(vault, path)
    if rename := repairs.renames.get(diagnostic.subject):
        return key_fix(vault, path, *rename, "unsafe")
    if addition := repairs.additions.get(diagnostic.subject):
        steps, value = addition
        edit = edit_between(path, vault.text(path), set_value(vault.text(path), steps, value))
        return Fix("", f"add {steps[-1]}: {inline(value)}", (edit,), "unsafe", ((path, steps),))
    if new := repairs.values.get(at.steps):
        return value_fix(vault, path, at.steps, *new)
    return space_dashes(vault, path, at.steps) if diagnostic.subject.endswith(" type") else None


@rule("error", fix=_satisfy)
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
    if kind_of(path) != "note" or ctx.note.has_unknown_properties:
        return
    properties = ctx.note.properties or {}
    for selector, schema in configured_schemas(ctx.vault):
        if selector.chooses(ctx.vault.pattern_path(path), properties):
            yield from schema.violations(path, properties)
    yield from ctx.vault.dialect.schema_violations(path, ctx.note)
