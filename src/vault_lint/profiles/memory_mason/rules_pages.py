"""Memory Mason's rules about what its pages and bases hold."""

from collections.abc import Iterator
from typing import Any

from vault_lint.model.diagnostic import Diagnostic, Route
from vault_lint.model.note import kind_of
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.model.text import Span, counted
from vault_lint.profiles.memory_mason.layout import (
    ARTICLE_FOLDERS,
    base_of,
    base_of_page,
    callouts,
    indexed_sessions,
    knowledge_bases,
)
from vault_lint.profiles.settings_files import is_text_list
from vault_lint.rules.rule import WHOLE_VAULT, Context, rule

_SPARSE_WORDS = 200
_DEFAULT_BASES = ("sessions-timeline", "decisions", "contradictions", "seedlings")


def _open_callouts(ctx: Context, kind: str, advice: str) -> Iterator[Diagnostic]:
    for callout in callouts(ctx.note, kind) if base_of_page(ctx, "concepts") else ():
        yield Diagnostic(ctx.path, Span(callout.start, callout.end), f"an open {kind}; {advice}")


@rule("info")
def sparse_article(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason article of under 200 words, not counting frontmatter.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        Retry three times.

    Good:
        ==> kb/sessions/2026-03-02-daily.md <==
        Retry three times.
    """
    if base_of_page(ctx, *ARTICLE_FOLDERS):
        words = len(ctx.text[ctx.note.body_start :].split(None, _SPARSE_WORDS))
        if words < _SPARSE_WORDS:
            message = f"this article has {counted(words, 'word')}; expand it or merge it"
            yield Diagnostic(ctx.path, None, message)


@rule("warning")
def unresolved_contradiction(ctx: Context) -> Iterator[Diagnostic]:
    """A `[!contradiction]` callout in a Memory Mason concept.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        > [!contradiction] Three retries, or five?

    Good:
        ==> kb/concepts/retries.md <==
        Retry three times.
    """
    return _open_callouts(ctx, "contradiction", "resolve it and remove the callout")


@rule("info")
def knowledge_gap(ctx: Context) -> Iterator[Diagnostic]:
    """A `[!gap]` callout in a Memory Mason concept.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        > [!gap] How often?

    Good:
        ==> kb/concepts/retries.md <==
        Retry three times.
    """
    return _open_callouts(ctx, "gap", "fill it and remove the callout")


@rule("error")
def superseded_evergreen(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason concept that is superseded and still `evergreen`.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/fixed-delay.md <==
        ---
        status: evergreen
        superseded_by: "[[kb/concepts/backoff]]"
        ---

    Good:
        ==> kb/concepts/fixed-delay.md <==
        ---
        status: growing
        superseded_by: "[[kb/concepts/backoff]]"
        ---
    """
    note = ctx.note
    if note.get("superseded_by") and note.get("status") == "evergreen" and base_of_page(ctx, "concepts"):
        message = "a superseded concept cannot be evergreen; lower its status"
        yield Diagnostic(ctx.path, Route(("status",)), message)


@rule("error")
def contradiction_flag_stale(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason concept with `has_contradiction: true` but no `[!contradiction]` callout.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        ---
        has_contradiction: true
        ---

    Good:
        ==> kb/concepts/retries.md <==
        ---
        has_contradiction: false
        ---
    """
    is_flagged = ctx.note.flag("has_contradiction")
    if is_flagged and not callouts(ctx.note, "contradiction") and base_of_page(ctx, "concepts"):
        message = "has_contradiction is true, but there is no [!contradiction] callout; set it to false"
        yield Diagnostic(ctx.path, Route(("has_contradiction",)), message)


@rule("error")
def contradiction_flag_missing(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason concept with a `[!contradiction]` callout and without `has_contradiction: true`.

    The contradictions base lists concepts by that flag, so it misses this one.

    Given:
        ==> kb/_meta/state.json <==
        {}

    Bad:
        ==> kb/concepts/retries.md <==
        > [!contradiction] Three retries, or five?

    Good:
        ==> kb/concepts/retries.md <==
        ---
        has_contradiction: true
        ---
        > [!contradiction] Three retries, or five?
    """
    note, found = ctx.note, callouts(ctx.note, "contradiction")
    is_unflagged = found and not note.flag("has_contradiction") and not note.has_broken_frontmatter
    if is_unflagged and base_of_page(ctx, "concepts"):
        message = "this concept has a contradiction; set has_contradiction: true"
        yield Diagnostic(ctx.path, Span(found[0].start, found[0].end), message)


@rule("warning")
def missing_index_session_row(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason session note without a `session` row in `index.md`.

    Given:
        ==> kb/_meta/state.json <==
        {}
        ==> kb/concepts/retries.md <==
        ==> kb/sessions/2026-03-02-a1b2c3d4.md <==

    Bad:
        ==> kb/index.md <==
        | Type | Article |
        |---|---|

    Good:
        ==> kb/index.md <==
        | Type | Article |
        |---|---|
        | session | [[kb/sessions/2026-03-02-a1b2c3d4]] |
    """
    if base := base_of_page(ctx, "sessions"):
        is_unknown = ctx.vault.exists(base.index) and ctx.vault.note(base.index).opaque
        name = fold(without_md(name_of(ctx.path)))
        if not is_unknown and name not in indexed_sessions(ctx.vault, base.index):
            yield Diagnostic(ctx.path, None, f'{base.index} has no "session" row for this note; add one')


def _is_filter(value: Any) -> bool:
    if not isinstance(value, dict) or len(value) != 1:
        return False
    [(operator, items)] = value.items()
    is_block = operator in ("and", "or", "not") and isinstance(items, list)
    return is_block and all(isinstance(item, str) or _is_filter(item) for item in items)


@rule("info")
def invalid_base_yaml(ctx: Context) -> Iterator[Diagnostic]:
    """A Memory Mason base whose `filters` or `order` has the wrong shape.

    `filters` is an `and`, `or` or `not` block of strings, and `order` is a flat list of names.
    A base that is not YAML at all is an `invalid-base`. Checked once anything has been compiled.

    Given:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {}}}
        ==> kb/concepts/retries.md <==

    Bad:
        ==> kb/atlas/bases/seedlings.base <==
        filters: [status == "seedling"]

    Good:
        ==> kb/atlas/bases/seedlings.base <==
        filters:
          and: [status == "seedling"]
    """
    path = ctx.path
    base = base_of(ctx.vault, path) if kind_of(path) == "base" else None
    if not base or ctx.note.problems or path not in base.base_files or not base.state.ingested:
        return
    from vault_lint.syntax.yaml import parse_yaml_file

    root = parse_yaml_file(ctx.text)
    views = root.children.get("views") if root else None
    for owner in filter(None, (root, *(views.children.values() if views else ()))):
        filters, order = owner.children.get("filters"), owner.children.get("order")
        if filters and filters.key and not _is_filter(filters.value):
            message = "filters must be an and, or or not block of strings"
            yield Diagnostic(path, Span(filters.key.start, filters.key.end), message, "filters")
        if order and order.key and not is_text_list(order.value):
            message = "order must be a list of names"
            yield Diagnostic(path, Span(order.key.start, order.key.end), message, "order")


@rule("info", WHOLE_VAULT)
def missing_base(ctx: Context) -> Iterator[Diagnostic]:
    """A compiled Memory Mason knowledge base that lacks one of its four Obsidian bases.

    Given:
        ==> kb/_meta/state.json <==
        {"ingested": {"2026-03-02": {}}}
        ==> kb/concepts/retries.md <==
        ==> kb/atlas/bases/sessions-timeline.base <==
        ==> kb/atlas/bases/decisions.base <==
        ==> kb/atlas/bases/contradictions.base <==

    Bad:
        ==> kb/atlas/bases/seedling.base <==

    Good:
        ==> kb/atlas/bases/seedlings.base <==
    """
    for base in knowledge_bases(ctx.vault):
        for name in _DEFAULT_BASES if base.state.ingested else ():
            if (path := base.path(f"atlas/bases/{name}.base")) not in base.base_files:
                yield Diagnostic(path, None, "this base is missing; run /mmc to generate it")
