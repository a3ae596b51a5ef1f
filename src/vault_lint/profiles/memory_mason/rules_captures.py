"""Memory Mason's rules about raw captures, which are measured and compared, and never linted."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.text import counted
from vault_lint.profiles.memory_mason.layout import (
    LARGE_BYTES,
    VERY_LARGE_BYTES,
    Capture,
    KnowledgeBase,
    knowledge_bases,
)
from vault_lint.profiles.values import string, whole_number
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
