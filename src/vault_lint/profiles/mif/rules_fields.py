"""Rules about a memory's names and fields that a schema cannot express."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.paths import folder_of, join
from vault_lint.model.text import Span, regex
from vault_lint.profiles.detection import MEMORY_TYPES
from vault_lint.profiles.mif.edges import section
from vault_lint.profiles.mif.layout import (
    PLACEHOLDER,
    flavour,
    id_of,
    namespace_of,
    plain_segments,
    project_of,
    slug_of,
)
from vault_lint.profiles.mif.names import comparable_id, with_same_id, with_same_slug
from vault_lint.profiles.mif.settings import store_problems
from vault_lint.profiles.values import texts_in
from vault_lint.rules.rule import WHOLE_VAULT, Context, rule

_CITED = regex(r"(?<![^\r\n])[-*+] ++\[(?P<title>[^\[\]\r\n]*+)\]\(<?(?P<url>https?://[^\s<>]*)>?\)")


def _others(paths: list[str], path: str) -> str:
    return paths[paths[0] == path] + (f" and {len(paths) - 2:,} more" if len(paths) > 2 else "")


@rule("error")
def duplicate_id(ctx: Context) -> Iterator[Diagnostic]:
    """Memories that have the same id, so that a reference to it could mean either.

    In a project vault, entries or pending proposals that share an id are a warning.

    Given:
        ==> deploy.memory.md <==
        ---
        id: 6f1d0c9a-3b52-4e87-9a14-52c7d8e0b3f6
        ---

    Bad:
        ==> outage.memory.md <==
        ---
        id: 6f1d0c9a-3b52-4e87-9a14-52c7d8e0b3f6
        ---

    Good:
        ==> outage.memory.md <==
        ---
        id: c48e7b20-91ad-4f35-8c6b-07a3e5d19f42
        ---
    """
    identifier = id_of(ctx.note) if flavour(ctx.vault, ctx.path) else None
    if identifier and len(paths := with_same_id(ctx.vault, identifier)) > 1:
        message = f"this is also the id of {_others(paths, ctx.path)}; give each its own"
        yield Diagnostic(ctx.path, Route(("id",)), message, comparable_id(identifier))


@rule("warning")
def slug_collision(ctx: Context) -> Iterator[Diagnostic]:
    """`*.memory.md` files with the same name in one project, so that a link by slug could mean either.

    Given:
        ==> shop/_semantic/decisions/cache.memory.md <==

    Bad:
        ==> shop/_episodic/incidents/cache.memory.md <==

    Good:
        ==> shop/_episodic/incidents/cache-outage.memory.md <==
    """
    path, slug = ctx.path, slug_of(ctx.path)
    if flavour(ctx.vault, path) != "mnemonic":
        return
    if len(paths := with_same_slug(ctx.vault, slug, project_of(path, ctx.note))) > 1:
        message = f'"{slug}" is also the slug of {_others(paths, path)}; rename one with the mv command'
        yield Diagnostic(path, None, message)


@rule("warning")
def namespace_mismatch(ctx: Context) -> Iterator[Diagnostic]:
    """A memory whose `namespace` names none of its folders, or implies another `type`.

    Underscores do not count, so `_semantic` matches the folder `semantic`.

    Bad:
        ==> incidents/cache.memory.md <==
        ---
        namespace: _semantic/decisions
        ---

    Good:
        ==> decisions/cache.memory.md <==
        ---
        namespace: _semantic/decisions
        ---
    """
    path = ctx.path
    segments = namespace_of(ctx.note) if flavour(ctx.vault, path) else []
    if not segments:
        return
    at, namespace, kind = Route(("namespace",)), ctx.note.get("namespace"), ctx.note.get("type")
    if set(segments).isdisjoint(plain_segments(join(ctx.vault.prefix, folder_of(path)))):
        message = f'"{namespace}" names none of the folders above this memory; move it or correct that'
        yield Diagnostic(path, at, message, "folder")
    elif segments[0] in MEMORY_TYPES and kind in MEMORY_TYPES and kind != segments[0]:
        message = f'"{namespace}" is for {segments[0]} memories, but this one is {kind}'
        yield Diagnostic(path, at, message, "type")


@rule("warning")
def unfilled_placeholder(ctx: Context) -> Iterator[Diagnostic]:
    """A memory's frontmatter value that still holds a template's `${…}` or `PLACEHOLDER_DATE`.

    In `id` and `created`, a placeholder is a `schema-violation`.

    Bad:
        ==> cache.memory.md <==
        ---
        title: "${TITLE}"
        ---

    Good:
        ==> cache.memory.md <==
        ---
        title: Cache prices for an hour
        ---
    """
    for steps, text in texts_in(ctx.note.properties) if flavour(ctx.vault, ctx.path) else ():
        if steps[0] not in ("id", "created") and (found := PLACEHOLDER.search(text)):
            message = f'"{found[0][:60]}" is a placeholder; fill it in'
            yield Diagnostic(ctx.path, Route(steps), message, "/".join(map(str, steps)))


@rule("warning")
def unlisted_citation(ctx: Context) -> Iterator[Diagnostic]:
    """An item under a memory's `## Citations` that its frontmatter `citations` do not have.

    Bad:
        ==> cache.memory.md <==
        ## Citations
        - [HTTP Caching](https://example.org/caching)

    Good:
        ==> cache.memory.md <==
        ---
        citations: [{type: article, title: HTTP Caching, url: "https://example.org/caching"}]
        ---
        ## Citations
        - [HTTP Caching](https://example.org/caching)
    """
    note = ctx.note
    if not flavour(ctx.vault, ctx.path) or note.has_broken_frontmatter or not section(note, "citations", 0):
        return
    text = ctx.text
    listed = {
        value for steps, value in texts_in(note.get("citations")) if steps[1:] in (("url",), ("title",))
    }
    found = section(note, "citations", len(text))
    for item in _CITED.finditer(text, *found[1]) if found else ():
        if listed.isdisjoint(item.group("url", "title")):
            message = "the frontmatter lacks this citation; add it to citations"
            yield Diagnostic(ctx.path, Span(item.start("title") - 1, item.end()), message, item["url"])


@rule("warning", WHOLE_VAULT)
def invalid_store_config(ctx: Context) -> list[Diagnostic]:
    """A `.mif/config.yaml` or an ontology file that cannot be read, so that its types are unknown.

    Bad:
        ==> .mif/config.yaml <==
        conformance_level: high

    Good:
        ==> .mif/config.yaml <==
        conformance_level: 2
    """
    return [problem for problem in store_problems(ctx.vault) if not problem.path.startswith("../")]
