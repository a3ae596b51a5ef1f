"""Rules about a memory's names and fields that no schema can state."""

import re
from collections.abc import Iterator
from typing import Any

from vault_lint.model.finding import Fault, Route
from vault_lint.model.groups import grouped
from vault_lint.model.note import Note
from vault_lint.model.paths import folder_of, join
from vault_lint.model.text import Span
from vault_lint.profiles.mif import MEMORY_TYPES
from vault_lint.profiles.mif.edges import section
from vault_lint.profiles.mif.memory import (
    PLACEHOLDER,
    UUID,
    id_of,
    memories,
    namespace_of,
    plain_segments,
    project_of,
    slug_of,
    texts_in,
)
from vault_lint.profiles.mif.settings import StoreSettings
from vault_lint.rules.rule import file_rule, vault_rule
from vault_lint.vault.vault import Vault

_CITED = re.compile(r"(?<![^\r\n])[-*+] ++\[(?P<title>[^\[\]\r\n]*+)\]\(<?(?P<url>https?://[^\s<>]*)>?\)")


def _sharing(vault: Vault, keys: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each checked memory whose key another has too, with the others in words."""
    groups = grouped((key, path) for path, key in keys.items() if not vault.is_excluded(path))
    for paths in groups.values():
        for path in filter(vault.is_checked, paths) if len(paths) > 1 else ():
            more = f" and {len(paths) - 2:,} more" if len(paths) > 2 else ""
            yield path, paths[paths[0] == path] + more


@vault_rule("error")
def duplicate_id(vault: Vault) -> Iterator[Fault]:
    """Memories that have the same id, so that a reference to it could mean either.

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
    written = ((path, id_of(vault.note(path))) for path in vault.derived(memories))
    ids = {path: name.lower() if UUID.fullmatch(name) else name for path, name in written if name}
    for path, others in _sharing(vault, ids):
        yield Fault(path, Route(("id",)), f"this is also the id of {others}; give each its own", ids[path])


@vault_rule("warning")
def slug_collision(vault: Vault) -> Iterator[Fault]:
    """`*.memory.md` files of one name in one project, so that a link by slug could mean either.

    Given:
        ==> shop/_semantic/decisions/cache.memory.md <==

    Bad:
        ==> shop/_episodic/incidents/cache.memory.md <==

    Good:
        ==> shop/_episodic/incidents/cache-outage.memory.md <==
    """
    slugs = {
        path: (project_of(path, vault.note(path)), slug_of(path))
        for path, flavour in vault.derived(memories).items()
        if flavour == "mnemonic"
    }
    for path, others in _sharing(vault, slugs):
        yield Fault(
            path, None, f'"{slug_of(path)}" is also the slug of {others}; rename one with `vault-lint mv`'
        )


@file_rule("warning")
def namespace_mismatch(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    segments = namespace_of(note) if path in vault.derived(memories) else []
    if not segments:
        return
    at, namespace, kind = Route(("namespace",)), note.get("namespace"), note.get("type")
    if set(segments).isdisjoint(plain_segments(join(vault.snapshot.prefix, folder_of(path)))):
        yield Fault(
            path,
            at,
            f'no part of "{namespace}" is a folder above this memory; move it or change this',
            "folder",
        )
    elif segments[0] in MEMORY_TYPES and kind in MEMORY_TYPES and kind != segments[0]:
        yield Fault(path, at, f'"{namespace}" is for {segments[0]} memories, and this one is {kind}', "type")


@file_rule("warning")
def unfilled_placeholder(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    for steps, text in texts_in(note.properties) if path in vault.derived(memories) else ():
        if steps[0] not in ("id", "created") and (found := PLACEHOLDER.search(text)):
            message = f'"{found[0][:60]}" is a placeholder; fill it in'
            yield Fault(path, Route(steps), message, "/".join(map(str, steps)))


@file_rule("warning")
def unlisted_citation(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    if (
        path not in vault.derived(memories)
        or note.has_broken_frontmatter
        or not section(note, "citations", 0)
    ):
        return
    text = vault.text(path)
    listed = {
        value for steps, value in texts_in(note.get("citations")) if steps[1:] in (("url",), ("title",))
    }
    found = section(note, "citations", len(text))
    for item in _CITED.finditer(text, *found[1]) if found else ():
        if listed.isdisjoint(item.group("url", "title")):
            message = "the frontmatter lacks this citation; add it to citations"
            yield Fault(path, Span(item.start("title") - 1, item.end()), message, item["url"])


@vault_rule("warning")
def invalid_store_config(vault: Vault) -> list[Fault]:
    """A `.mif/config.yaml` or an ontology file that cannot be read, so that its types are unknown.

    Bad:
        ==> .mif/config.yaml <==
        conformance_level: high

    Good:
        ==> .mif/config.yaml <==
        conformance_level: 2
    """
    settings = vault.derived(StoreSettings)
    for folder in set(map(folder_of, vault.derived(memories))):
        settings.relations(folder)  # an ontology is read when first needed
    return [fault for fault in settings.faults.values() if not fault.path.startswith("../")]
