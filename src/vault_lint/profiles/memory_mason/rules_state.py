"""Memory Mason's rules about `_meta/`, and about raw captures, which are measured and never linted."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from vault_lint.model.dates import moment_or_none
from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, counted
from vault_lint.profiles.memory_mason.layout import (
    LARGE_BYTES,
    PAGE_LISTS,
    VERY_LARGE_BYTES,
    Capture,
    KnowledgeBase,
    base_of,
    is_before,
    knowledge_bases,
    renamed_page,
)
from vault_lint.profiles.settings_files import (
    BadValue,
    SettingsFile,
    damage_diagnostic,
    dig,
    is_text_list,
    key_span,
    mapping,
    must_be,
    string,
    value_diagnostic,
    whole_number,
)
from vault_lint.rules.rule import WHOLE_VAULT, Context, rule
from vault_lint.vault.vault import Vault


def _captures(vault: Vault) -> Iterator[tuple[KnowledgeBase, Capture]]:
    """The captures to check. Those that git ignores are not part of a commit, so they are skipped."""
    for base in knowledge_bases(vault):
        for capture in base.captures:
            is_ignored = any(map(vault.target_only, capture.chunks))
            if not is_ignored and not vault.config.exclude.match(vault.pattern_path(capture.folder + "/")):
                yield base, capture


@rule("warning", WHOLE_VAULT)
def orphan_source(ctx: Context) -> Iterator[Diagnostic]:
    """A day of Memory Mason captures that has not been compiled.

    Given:
        ==> kb/concepts/retries.md <==
        ==> kb/_raw/2026-03-02/001.md <==

    Bad:
        ==> kb/_meta/state.json <==
        {"ingested": {}}

    Good:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {}}}
    """
    for base, capture in _captures(ctx.vault):
        if capture.day not in base.state.ingested and not base.state.file.damage:
            yield Diagnostic(capture.folder, None, "this capture has not been compiled; run /mmc")


def _staleness(vault: Vault, capture: Capture, record: dict[str, Any]) -> Diagnostic | None:
    count, recorded = whole_number(record.get("chunk_count")), string(record.get("hash"))
    if count not in (None, len(capture.chunks), len(capture.compiled_chunks)):
        message = f"this capture has {counted(len(capture.chunks), 'chunk')} but was compiled from {count}"
        return Diagnostic(capture.folder, None, f"{message}; run /mmc", "count")
    # A mismatch cannot fail the gate, so the gate does not read every capture from git.
    if recorded and not vault.is_from_git():
        with suppress(OSError):
            if not capture.has_hash(vault, recorded):
                message = "this capture's hash differs from the recorded one; if it has changed, run /mmc"
                return Diagnostic(capture.folder, None, message, "hash", kind="hash")
    return None


@rule("warning", WHOLE_VAULT, milder={"hash": "info"})
def stale_article(ctx: Context) -> Iterator[Diagnostic]:
    """A day of Memory Mason captures that has changed since it was compiled.

    A different number of chunks proves a change. A different hash does not, since a language model
    wrote the recorded one: it is never more than info, so it fails no run, even with `--strict`.

    Given:
        ==> kb/concepts/retries.md <==
        ==> kb/_raw/2026-03-02/001.md <==
        ==> kb/_raw/2026-03-02/002.md <==

    Bad:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {"chunk_count": 1}}}

    Good:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {"chunk_count": 2}}}
    """
    for base, capture in _captures(ctx.vault):
        if diagnostic := _staleness(ctx.vault, capture, base.state.ingested.get(capture.day, {})):
            yield diagnostic


@rule("warning", WHOLE_VAULT)
def large_daily_folder(ctx: Context) -> Iterator[Diagnostic]:
    """A day of Memory Mason captures whose chunks hold over 512,000 bytes.

    Above 2 MB it is an `oversized-daily-folder` instead.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_raw/2026-03-02/001.md <==
        (90000 lines of text)

    Good:
        ==> kb/_raw/2026-03-02/001.md <==
        (80000 lines of text)
    """
    for _, capture in _captures(ctx.vault):
        if LARGE_BYTES < capture.size <= VERY_LARGE_BYTES:
            message = f"this capture holds {capture.size:,} bytes, over {LARGE_BYTES:,}; compile it soon"
            yield Diagnostic(capture.folder, None, message)


@rule("error", WHOLE_VAULT)
def oversized_daily_folder(ctx: Context) -> Iterator[Diagnostic]:
    """A day of Memory Mason captures whose chunks hold over 2 MB (2,097,152 bytes).

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/_raw/2026-03-02/001.md <==
        (400000 lines of text)

    Good:
        ==> kb/_raw/2026-03-02/001.md <==
        (300000 lines of text)
    """
    for _, capture in _captures(ctx.vault):
        if capture.size > VERY_LARGE_BYTES:
            message = f"this capture holds {capture.size:,} bytes, over 2 MB; trim it or split it"
            yield Diagnostic(capture.folder, None, message)


@rule("warning", WHOLE_VAULT)
def missing_session_note(ctx: Context) -> Iterator[Diagnostic]:
    """A compiled Memory Mason session that has no note in `sessions/`.

    Given:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {}}}
        ==> kb/concepts/retries.md <==
        ==> kb/_raw/2026-03-02/meta.json <==
        {"schemaVersion": 2}
        ==> kb/_raw/2026-03-02/091500-a1b2c3d4-001.md <==

    Bad:
        ==> kb/sessions/2026-03-02-daily.md <==

    Good:
        ==> kb/sessions/2026-03-02-a1b2c3d4.md <==
    """
    for base, capture in _captures(ctx.vault):
        for session in capture.sessions if capture.day in base.state.ingested else ():
            if not base.has_path(page := f"sessions/{capture.day}-{session}.md"):
                message = f"the session {session} has no note at {base.path(page)}; run /mmc"
                yield Diagnostic(capture.folder, None, message, session)


def _state_problems(values: dict[str, Any]) -> Iterator[BadValue]:
    """The values of the wrong type in `state.json`. Any key may be absent or null."""
    for key in ("ingested", "capture_metrics"):
        if not isinstance(values.get(key), dict | None):
            yield must_be((key,), "an object")
    if not isinstance(values.get("last_compile"), str | None):
        yield must_be(("last_compile",), "a string")
    for day, record in mapping(values.get("ingested")).items():
        if not isinstance(record, dict):
            yield must_be(("ingested", day), "an object")
        for key in ("hash", "compiled_at"):
            if not isinstance(dig(record, key), str | None):
                yield must_be(("ingested", day, key), "a string")


def _manifest_problems(values: dict[str, Any]) -> Iterator[BadValue]:
    if not isinstance(values.get("sources"), dict):
        yield must_be(("sources",), "an object")
    for day, record in mapping(values.get("sources")).items():
        if not isinstance(record, dict):
            yield must_be(("sources", day), "an object")
            continue
        for key in ("hash", "compiled_at"):
            if not isinstance(record.get(key), str):
                yield must_be(("sources", day, key), "a string")
        for key in PAGE_LISTS:
            if not is_text_list(record.get(key, [])):
                yield must_be(("sources", day, key), "a list of strings")


def unreadable_values(file: SettingsFile) -> Iterator[BadValue]:
    """The counters and times in either file that cannot be read."""
    keys: tuple[str, ...]
    for keys in (("capture_metrics",), ("capture_metrics", "last_capture")):
        for key, value in mapping(dig(file.values, *keys)).items():
            if key.endswith(("_count", "_tokens", "_percent")) and value and whole_number(value) is None:
                yield must_be((*keys, key), "a whole number, or it counts as 0")
    days = ((key, day) for key in ("ingested", "sources") for day in mapping(file.values.get(key)))
    for keys in (("last_compile",), *((*day, "compiled_at") for day in days)):
        if (stamp := string(dig(file.values, *keys))) and moment_or_none(stamp) is None:
            yield must_be(keys, "a time such as 2026-03-02T18:05:00Z, or it is ignored")


def _damage(vault: Vault, file: SettingsFile, problems: Iterable[BadValue]) -> Iterator[Diagnostic]:
    if not file.exists or not vault.is_checked(file.path):
        return
    if file.damage:
        yield damage_diagnostic(vault, file)
        return
    for kind, found in (("", problems), ("value", unreadable_values(file))):
        yield from (value_diagnostic(vault, file.path, bad, kind) for bad in found)


@rule("error", WHOLE_VAULT, milder={"value": "warning"})
def invalid_state(ctx: Context) -> Iterator[Diagnostic]:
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
    for base in knowledge_bases(ctx.vault):
        yield from _damage(ctx.vault, base.state.file, _state_problems(base.state.file.values))


@rule("error", WHOLE_VAULT, milder={"value": "warning"})
def invalid_manifest(ctx: Context) -> Iterator[Diagnostic]:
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
    for base in knowledge_bases(ctx.vault):
        yield from _damage(ctx.vault, base.state.manifest, _manifest_problems(base.state.manifest.values))


@rule("info", WHOLE_VAULT)
def missing_manifest(ctx: Context) -> Iterator[Diagnostic]:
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
    for base in knowledge_bases(ctx.vault):
        if not base.state.manifest.exists:
            yield Diagnostic(base.state.manifest.path, None, "the manifest is missing; run /mmc to write it")


@rule("warning", WHOLE_VAULT)
def manifest_drift(ctx: Context) -> Iterator[Diagnostic]:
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
    for base in knowledge_bases(ctx.vault):
        state, path = base.state, base.state.manifest.path
        for day, source in state.sources.items() if ctx.vault.is_checked(path) else ():
            ours, theirs = string(source.get("hash")), string(state.ingested.get(day, {}).get("hash"))
            if ours and theirs and ours != theirs:
                message = f"the hash of {day} is {ours} here and {theirs} in state.json; run /mmc"
                yield Diagnostic(path, key_span(ctx.vault, path, "sources", day, "hash"), message, day)


def _renamed_in_manifest(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    base, text = base_of(vault, diagnostic.path), vault.text(diagnostic.path)
    if base is None or not isinstance(diagnostic.at, Span) or not text.startswith('"', diagnostic.at.start):
        return None
    page = json.loads(text[diagnostic.at.start : diagnostic.at.end])
    if not diagnostic.subject.endswith(" " + page):
        return None  # only the list was found in the text, not the page
    meant = renamed_page(base, diagnostic.path, "/" + base.path(page))
    if meant is None:
        return None
    new = json.dumps(base.inner(meant), ensure_ascii=False)
    edit = Edit(diagnostic.path, *diagnostic.at, new)
    return Fix("", f'change "{page}" to {new}, its new name', (edit,), names=(meant,))


@rule("error", WHOLE_VAULT, fix=_renamed_in_manifest)
def manifest_page_missing(ctx: Context) -> Iterator[Diagnostic]:
    """A page that Memory Mason's manifest lists and that does not exist.

    Given:
        ==> kb/_meta/manifest.json <==
        {"sources": {"2026-03-02": {"pages_created": ["concepts/retries.md"]}}}

    Bad:
        ==> kb/concepts/retry.md <==

    Good:
        ==> kb/concepts/retries.md <==
    """
    for base in knowledge_bases(ctx.vault):
        state, path = base.state, base.state.manifest.path
        for day in state.sources if ctx.vault.is_checked(path) else ():
            for key, page in state.listed_pages(day):
                if not base.has_path(page):
                    message = f'{key} of {day} lists "{page}", which does not exist; correct or remove it'
                    span = key_span(ctx.vault, path, "sources", day, key, item=page)
                    yield Diagnostic(path, span, message, f"{day} {page}")


@rule("info", WHOLE_VAULT)
def missing_context(ctx: Context) -> Iterator[Diagnostic]:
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
    for base in knowledge_bases(ctx.vault):
        if not ctx.vault.exists(base.context):
            yield Diagnostic(base.context, None, "the session context is missing; run /mmc to write it")


@rule("warning")
def invalid_context(ctx: Context) -> Iterator[Diagnostic]:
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
    note = ctx.note
    base = base_of(ctx.vault, ctx.path, "_meta")
    if not base or ctx.path != base.context or note.has_unknown_properties:
        return
    fields = {
        "type: meta": note.get("type") == "meta",
        'title: "Session Context"': note.get("title") == "Session Context",
        "a time in updated": moment_or_none(note.get("updated")),
    }
    if lacking := [field for field, is_there in fields.items() if not is_there]:
        yield Diagnostic(ctx.path, None, f"the session context lacks {' and '.join(lacking)}")


@rule("warning")
def stale_context(ctx: Context) -> Iterator[Diagnostic]:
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
    if (base := base_of(ctx.vault, ctx.path, "_meta")) and ctx.path == base.context:
        compiled = base.state.file.values.get("last_compile")
        if is_before(ctx.note.get("updated"), compiled):
            message = f"the session context is older than the last compile ({compiled}); run /mmc"
            yield Diagnostic(ctx.path, Route(("updated",)), message)
