"""Memory Mason's rules about what its pages and bases hold."""

from collections.abc import Iterator
from typing import Any

from vault_lint.model.finding import Fault, Route
from vault_lint.model.note import Note, kind_of
from vault_lint.model.paths import fold, name_of, without_md
from vault_lint.model.text import BOM, Span, counted
from vault_lint.profiles.memory_mason.dialect import base_of, checked_pages, dialect_of, knowledge_bases
from vault_lint.profiles.memory_mason.layout import ARTICLE_FOLDERS, callouts
from vault_lint.profiles.memory_mason.state import is_text_list
from vault_lint.rules.rule import file_rule, vault_rule
from vault_lint.vault.vault import Vault

_SPARSE_WORDS = 200
_STOCK_BASES = ("sessions-timeline", "decisions", "contradictions", "seedlings")


def _open_callouts(vault: Vault, path: str, note: Note, kind: str, advice: str) -> Iterator[Fault]:
    for callout in callouts(note, kind) if base_of(vault, path, "concepts") else ():
        yield Fault(path, Span(callout.start, callout.end), f"an open {kind}; {advice}")


@file_rule("info")
def sparse_article(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A Memory Mason article of under 200 words, frontmatter aside.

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
    if base_of(vault, path, *ARTICLE_FOLDERS) and not note.opaque:
        words = len(vault.text(path)[note.body_start :].split(None, _SPARSE_WORDS))
        if words < _SPARSE_WORDS:
            yield Fault(path, None, f"this article has {counted(words, 'word')}; expand it or merge it")


@file_rule("warning")
def unresolved_contradiction(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    return _open_callouts(vault, path, note, "contradiction", "settle it and remove the callout")


@file_rule("info")
def knowledge_gap(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    return _open_callouts(vault, path, note, "gap", "fill it and remove the callout")


@file_rule("error")
def superseded_evergreen(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    if note.get("superseded_by") and note.get("status") == "evergreen" and base_of(vault, path, "concepts"):
        yield Fault(path, Route(("status",)), "a superseded concept cannot be evergreen; lower its status")


def _is_flagged(note: Note) -> bool:
    return str(note.get("has_contradiction")).lower() == "true"


@file_rule("error")
def contradiction_flag_stale(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A Memory Mason concept with `has_contradiction: true` and no such callout.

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
    if _is_flagged(note) and not callouts(note, "contradiction") and base_of(vault, path, "concepts"):
        message = "has_contradiction is true, and there is no [!contradiction] callout; set it to false"
        yield Fault(path, Route(("has_contradiction",)), message)


@file_rule("error")
def contradiction_flag_missing(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    found = callouts(note, "contradiction")
    if found and not (_is_flagged(note) or note.has_broken_frontmatter) and base_of(vault, path, "concepts"):
        message = "this concept has a contradiction; set has_contradiction: true"
        yield Fault(path, Span(found[0].start, found[0].end), message)


@vault_rule("warning")
def missing_index_session_row(vault: Vault) -> Iterator[Fault]:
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
    for base, path in checked_pages(vault, "sessions"):
        is_unknown = base.index in vault.snapshot.files and vault.note(base.index).opaque
        if not is_unknown and fold(without_md(name_of(path))) not in base.indexed_sessions:
            yield Fault(path, None, f'{base.index} has no "session" row for this note; add one')


def _is_filter(value: Any) -> bool:
    if not isinstance(value, dict) or len(value) != 1:
        return False
    [(operator, items)] = value.items()
    is_block = operator in ("and", "or", "not") and isinstance(items, list)
    return is_block and all(isinstance(item, str) or _is_filter(item) for item in items)


@file_rule("info")
def invalid_base_yaml(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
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
    base = dialect_of(vault).holder(path) if kind_of(path) == "base" else None
    if not base or note.problems or path not in base.bases or not base.state.ingested:
        return
    from vault_lint.syntax.yaml_tree import parse_yaml

    text = vault.text(path)
    root = parse_yaml(text.removeprefix(BOM), int(text.startswith(BOM)))
    views = root.children.get("views") if root else None
    for owner in filter(None, (root, *(views.children.values() if views else ()))):
        filters, order = owner.children.get("filters"), owner.children.get("order")
        if filters and filters.key and not _is_filter(filters.value):
            message = "filters must be an and, or or not block of strings"
            yield Fault(path, Span(filters.key.start, filters.key.end), message, "filters")
        if order and order.key and not is_text_list(order.value):
            yield Fault(path, Span(order.key.start, order.key.end), "order must be a list of names", "order")


@vault_rule("info")
def missing_base(vault: Vault) -> Iterator[Fault]:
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
    for base in knowledge_bases(vault):
        for name in _STOCK_BASES if base.state.ingested else ():
            if (path := base.path(f"atlas/bases/{name}.base")) not in base.bases:
                yield Fault(path, None, "this base is missing; run /mmc to generate it")
