"""Rules about the typed edges between memories."""

from collections.abc import Iterator

from vault_lint.model.dates import moment_or_none
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.hints import did_you_mean
from vault_lint.model.paths import fold
from vault_lint.model.plan import Fix
from vault_lint.model.text import Span, counted
from vault_lint.profiles.mif.edges import kebab, type_key
from vault_lint.profiles.mif.fixes import mirror_line, mirrors, with_mirror_lines
from vault_lint.profiles.mif.graph import reached, relations_of, typed_edges, unmirrored
from vault_lint.profiles.mif.layout import flavour, is_path
from vault_lint.profiles.mif.settings import store_of, store_problems
from vault_lint.rules.links import fix_missing_file
from vault_lint.rules.property_values import rewriting
from vault_lint.rules.rule import Context, rule
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_POINTING_TO_OLDER = ("derived-from", "supersedes", "cites")


def _advise(vault: Vault, diagnostic: Diagnostic) -> str:
    from vault_lint.rules.link_advice import advise_on_name

    return advise_on_name(vault, diagnostic.link.target) if diagnostic.link else ""


def _is_lenient(vault: Vault, path: str) -> bool:
    return flavour(vault, path) == "1.x" and not store_of(vault).is_declared


@rule("error")
def unknown_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A relationship whose type is not built in, and is declared in no ontology or `.mif/config.yaml`.

    Casing does not matter. This is a warning in MIF 1.x without a `.mif/` folder, for a `prefix:type`
    whose prefix the store does not declare, and while a file of declarations is damaged.

    Given:
        ==> outage.memory.md <==
        ---
        relationships: [{type: caused_by, target: deploy}]
        ---

    Bad:
        ==> ontology.yaml <==
        relationships: {}

    Good:
        ==> ontology.yaml <==
        relationships:
          caused_by: {description: What led to it}
    """
    vault, path = ctx.vault, ctx.path
    for edge in typed_edges(vault, path):
        relations = relations_of(vault, path)
        if relations.find(edge.type):
            continue
        prefix = edge.type.rpartition(":")[0]
        is_foreign = bool(prefix) and not relations.has_prefix(prefix)
        is_doubtful = is_foreign or _is_lenient(vault, path) or bool(store_problems(vault))
        place = ".mif/config.yaml" if flavour(vault, path) == "1.x" else "ontology.yaml"
        hint = did_you_mean(kebab(edge.type), (relation.name for relation in relations.by_key.values()))
        message = f'"{edge.type}" is not a known relationship type{hint or f"; declare it in {place}"}'
        yield Diagnostic(
            path, edge.type_at, message, type_key(edge.type), kind="warning" if is_doubtful else ""
        )


@rule("error", advice=_advise, fix=fix_missing_file)
def broken_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A frontmatter relationship whose target is not a memory's id, slug, `urn:mif:` name or path.

    Given:
        ==> deploy.memory.md <==

    Bad:
        ==> outage.memory.md <==
        ---
        relationships: [{type: relates_to, target: release}]
        ---

    Good:
        ==> outage.memory.md <==
        ---
        relationships: [{type: relates_to, target: deploy}]
        ---
    """
    for link, outcome in ctx.outcomes:
        if link.form.style == "relationship" and outcome.trouble == "missing":
            message = f'no memory {"is at" if is_path(link.target) else "has the id or slug"} "{link.target}"'
            at = Span(link.start, link.end)
            yield Diagnostic(ctx.path, at, message, fold(link.target), link=link, trouble="missing")


def _add_mirrors(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Only an edge without its line has a fix. For a line without its edge, either could be the mistake."""
    return _with_mirrors(vault, diagnostic.path) if isinstance(diagnostic.at, Route) else None


@memoized
def _with_mirrors(vault: Vault, path: str) -> Fix | None:
    """Add the missing mirror lines. A dead edge gets none, since that would add a dead link."""
    follow = vault.dialect.follow
    edges = [
        edge
        for edge in unmirrored(vault, path)[0]
        if not edge.link or follow(path, edge.link).trouble != "missing"
    ]
    lines = [mirror_line(vault, edge.type, edge.target, reached(vault, path, edge)) for edge in edges]
    lines = [line for line, edge in zip(lines, edges, strict=True) if mirrors(line, edge)]
    if not lines:
        return None
    title = f'add {counted(len(lines), "line")} under "## Relationships"'
    fix = rewriting(vault, title, {path: with_mirror_lines(vault.text(path), lines)})
    return fix._replace(names=tuple(filter(None, (reached(vault, path, edge) for edge in edges))))


@rule("error", fix=_add_mirrors)
def unmirrored_relationship(ctx: Context) -> Iterator[Diagnostic]:
    """A MIF 1.x relationship that is in the frontmatter or under `## Relationships`, but not in both.

    The line in the body is what OKF readers see. `vault-lint fix` adds a missing one. Without a
    `.mif/` folder this is a warning.

    Given:
        ==> .mif/config.yaml <==
        mif_version: "1.0.0"

    Bad:
        ==> api.md <==
        ---
        type: semantic
        relationships: [{type: uses, target: /cache.md}]
        ---

    Good:
        ==> api.md <==
        ---
        type: semantic
        relationships: [{type: uses, target: /cache.md}]
        ---
        ## Relationships

        - uses [Cache](/cache.md)
    """
    path = ctx.path
    if flavour(ctx.vault, path) != "1.x":
        return
    kind = "warning" if _is_lenient(ctx.vault, path) else ""
    listed, lines = unmirrored(ctx.vault, path)
    # The identity omits the target, so repairing a dead edge does not make the finding new.
    for edge in listed:
        message = f'"## Relationships" lacks the line "- {kebab(edge.type)} […]({edge.target})"'
        yield Diagnostic(path, edge.at, message, type_key(edge.type), kind=kind)
    for edge in lines:
        message = "the frontmatter lacks this edge; add it to relationships, or remove the line"
        yield Diagnostic(path, edge.at, message, f"{type_key(edge.type)} line", kind=kind)


@rule("warning")
def temporal_order(ctx: Context) -> Iterator[Diagnostic]:
    """A memory that derives from, supersedes or cites one that was created after it.

    A time without a zone is UTC. If either has no time, the dates are compared.

    Given:
        ==> new.memory.md <==
        ---
        created: 2026-03-01
        relationships: [{type: supersedes, target: old}]
        ---

    Bad:
        ==> old.memory.md <==
        ---
        created: 2026-04-01
        ---

    Good:
        ==> old.memory.md <==
        ---
        created: 2026-02-01
        ---
    """
    edges = [edge for edge in typed_edges(ctx.vault, ctx.path) if kebab(edge.type) in _POINTING_TO_OLDER]
    own = moment_or_none(ctx.note.get("created")) if edges else None
    for edge in edges:
        target = reached(ctx.vault, ctx.path, edge)
        other = moment_or_none(ctx.vault.note(target).get("created")) if target else None
        if own and other and (other.at > own.at if own.has_time and other.has_time else other.day > own.day):
            message = f'"{edge.type}" points forward in time: {target} was created later, on {other.day}'
            yield Diagnostic(ctx.path, edge.at, message, type_key(edge.type), target)
