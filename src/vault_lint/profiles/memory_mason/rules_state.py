"""Memory Mason's rules about the files in `_meta/`."""

from collections.abc import Iterable, Iterator

from vault_lint.model.dates import moment_or_none
from vault_lint.model.finding import Fault, Route
from vault_lint.model.note import Note
from vault_lint.profiles.json_files import JsonFile, damage_fault, key_span, string
from vault_lint.profiles.memory_mason.dialect import base_of, knowledge_bases
from vault_lint.profiles.memory_mason.state import Misfit, is_before, passed_over
from vault_lint.rules.rule import file_rule, vault_rule
from vault_lint.vault.vault import Vault


def _damage(vault: Vault, file: JsonFile, misfits: Iterable[Misfit]) -> Iterator[Fault]:
    if not file.exists or not vault.is_checked(file.path):
        return
    if file.damage:
        yield damage_fault(vault, file)
        return
    for kind, found in (("", misfits), ("value", passed_over(file))):
        for misfit in found:
            span = key_span(vault, file.path, *misfit.keys)
            yield Fault(file.path, span, misfit.message, ".".join(misfit.keys), kind=kind)


@vault_rule("error", milder={"value": "warning"})
def invalid_state(vault: Vault) -> Iterator[Fault]:
    """A Memory Mason `state.json` that is not JSON, or has the wrong shape.

    A counter or a time that cannot be read is only a warning.

    Given:
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_meta/state.json <==
        {"ingested": []}

    Good:
        ==> kb/_meta/state.json <==
        {"ingested": {}}
    """
    for base in knowledge_bases(vault):
        yield from _damage(vault, base.state.file, base.state.state_misfits())


@vault_rule("error", milder={"value": "warning"})
def invalid_manifest(vault: Vault) -> Iterator[Fault]:
    """A Memory Mason `manifest.json` that is not JSON, or has the wrong shape.

    It needs a `sources` object. In each source, `hash` and `compiled_at` are strings, and the page
    lists are lists of strings. A time that cannot be read is only a warning.

    Given:
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_meta/manifest.json <==
        {"sources": {},}

    Good:
        ==> kb/_meta/manifest.json <==
        {"sources": {}}
    """
    for base in knowledge_bases(vault):
        yield from _damage(vault, base.state.manifest, base.state.manifest_misfits())


@vault_rule("info")
def missing_manifest(vault: Vault) -> Iterator[Fault]:
    """A Memory Mason knowledge base without `_meta/manifest.json`.

    Given:
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_meta/state.json <==
        {}

    Good:
        ==> kb/_meta/manifest.json <==
        {"sources": {}}
    """
    for base in knowledge_bases(vault):
        if not base.state.manifest.exists:
            yield Fault(base.state.manifest.path, None, "the manifest is missing; run /mmc to write it")


@vault_rule("warning")
def manifest_drift(vault: Vault) -> Iterator[Fault]:
    """A day whose hash differs between Memory Mason's manifest and its state.

    Given:
        ==> kb/concepts/retries.md <==
        ==> kb/_meta/manifest.json <==
        {"sources": {"2026-03-02": {"hash": "9c1e44b07a52d3f8"}}}

    Bad:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {"hash": "07a52d3f89c1e44b"}}}

    Good:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {"hash": "9c1e44b07a52d3f8"}}}
    """
    for base in knowledge_bases(vault):
        state, path = base.state, base.state.manifest.path
        for day, source in state.sources.items() if vault.is_checked(path) else ():
            ours, theirs = string(source.get("hash")), string(state.ingested.get(day, {}).get("hash"))
            if ours and theirs and ours != theirs:
                message = f"the hash of {day} is {ours} here and {theirs} in state.json; run /mmc"
                yield Fault(path, key_span(vault, path, "sources", day, "hash"), message, day)


@vault_rule("error")
def manifest_page_missing(vault: Vault) -> Iterator[Fault]:
    """A page that Memory Mason's manifest lists and that does not exist.

    Given:
        ==> kb/_meta/manifest.json <==
        {"sources": {"2026-03-02": {"pages_created": ["concepts/retries.md"]}}}

    Bad:
        ==> kb/concepts/retry.md <==

    Good:
        ==> kb/concepts/retries.md <==
    """
    for base in knowledge_bases(vault):
        state, path = base.state, base.state.manifest.path
        for day in state.sources if vault.is_checked(path) else ():
            for key, page in state.listed_pages(day):
                if not base.holds(page):
                    message = f'{key} of {day} lists "{page}", which does not exist; correct or remove it'
                    span = key_span(vault, path, "sources", day, key, item=page)
                    yield Fault(path, span, message, f"{day} {page}")


@vault_rule("info")
def missing_context(vault: Vault) -> Iterator[Fault]:
    """A Memory Mason knowledge base without `_meta/context.md`, which each session starts from.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/context.md <==

    Good:
        ==> kb/_meta/context.md <==
    """
    for base in knowledge_bases(vault):
        if base.context not in vault.snapshot.files:
            yield Fault(base.context, None, "the session context is missing; run /mmc to write it")


@file_rule("warning")
def invalid_context(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A Memory Mason `context.md` without `type: meta`, its title, or a time in `updated`.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_meta/context.md <==
        Working on retries.

    Good:
        ==> kb/_meta/context.md <==
        ---
        type: meta
        title: Session Context
        updated: 2026-03-02T18:05:00Z
        ---
    """
    base = base_of(vault, path, "_meta")
    if not base or path != base.context or note.has_unknown_properties:
        return
    fields = {
        "type: meta": note.get("type") == "meta",
        'title: "Session Context"': note.get("title") == "Session Context",
        "a time in updated": moment_or_none(note.get("updated")),
    }
    if lacking := [field for field, is_there in fields.items() if not is_there]:
        yield Fault(path, None, f"the session context lacks {' and '.join(lacking)}")


@file_rule("warning")
def stale_context(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A Memory Mason `context.md` that was updated before `last_compile` in `state.json`.

    Given:
        ==> kb/_meta/state.json <==
        {"last_compile": "2026-03-02T18:05:00Z"}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_meta/context.md <==
        ---
        updated: 2026-03-01T09:00:00Z
        ---

    Good:
        ==> kb/_meta/context.md <==
        ---
        updated: 2026-03-02T18:05:00Z
        ---
    """
    if (base := base_of(vault, path, "_meta")) and path == base.context:
        compiled = base.state.file.values.get("last_compile")
        if is_before(note.get("updated"), compiled):
            message = f"the session context is older than the last compile ({compiled}); run /mmc"
            yield Fault(path, Route(("updated",)), message)
