"""Rules about what one file holds: text that cannot be read or is invalid, block ids, and callouts."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Callout, ProblemKind
from vault_lint.model.paths import is_hidden, nfc
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span, regex
from vault_lint.rules.rule import Context, rule
from vault_lint.vault.recording import memoized
from vault_lint.vault.vault import Vault

_BUILT_IN_TYPES = frozenset(
    """note abstract summary tldr info todo tip hint important success check done question help faq
    warning caution attention failure fail missing danger error bug example quote cite""".split()  # noqa: SIM905
)
_STYLED_TYPE = regex(r"""data-callout\s*[~|*^]?=\s*["']?([\w-]+)""")
_LINK_TAIL = regex(r"\(|\[(?!\[)")
_DEFINITION = regex(r"(?m)^ *+\[([\w-]++)\]:")
_MESSAGES = {
    "no-space": 'this is a plain quote, since no space follows "[!{type}]"; add one',
    "swapped": 'this is a plain quote; a callout starts with "[!{type}]"',
    "unclosed": 'this is a plain quote, since "[!{type}" is not closed; add "]"',
}


def parse_problems(ctx: Context, *kinds: ProblemKind) -> list[Diagnostic]:
    """The problems of these kinds that the parser found.

    The first kind is the most serious. The others get a subject, so that an old one cannot hide a new
    problem of the first kind.
    """
    if not ctx.note.problems:
        return []
    return [
        Diagnostic(
            ctx.path,
            Span(problem.start, problem.end),
            problem.message,
            "" if problem.kind == kinds[0] else problem.kind,
            kind=problem.kind,
        )
        for problem in ctx.note.problems
        if problem.kind in kinds
    ]


@rule("error", ("documents", "vault"), milder={"sealed": "warning", "deep-fence": "warning"})
def unreadable_file(ctx: Context) -> list[Diagnostic]:
    """A file that cannot be read in full.

    The file is UTF-16 or binary, has bytes that are not UTF-8, is over a limit, or cannot be opened.
    If only some bytes are invalid, the rest of the note is still checked. A Git LFS pointer or a file
    that git-crypt has encrypted is only a warning, because the note itself may be fine.

    Bad:
        ==> Big.md <==
        version https://git-lfs.github.com/spec/v1

    Good:
        ==> Big.md <==
        The real text.
    """
    if ctx.path:
        return parse_problems(ctx, "unreadable", "sealed", "partly-read", "deep-fence")
    return [
        Diagnostic(folder, None, f"this folder cannot be listed: {reason}")
        for folder, reason in ctx.vault.unreadable_folders().items()
        if not is_hidden(folder) and not ctx.vault.is_excluded(folder + "/")
    ]


@rule("error")
def invalid_canvas(ctx: Context) -> list[Diagnostic]:
    """A canvas that is not valid JSON, has the wrong shape, or has an edge to a missing card.

    Bad:
        ==> Plot.canvas <==
        {"nodes": [], "edges": [],}

    Good:
        ==> Plot.canvas <==
        {"nodes": [], "edges": []}
    """
    return parse_problems(ctx, "canvas", "loose-edge")


@rule("error")
def invalid_base(ctx: Context) -> list[Diagnostic]:
    """A base that is not a valid YAML mapping, or whose `views` is not a list.

    Bad:
        ==> Seeds.base <==
        views: [

    Good:
        ==> Seeds.base <==
        views: []
    """
    return parse_problems(ctx, "base")


@rule("error")
def merge_conflict(ctx: Context) -> list[Diagnostic]:
    """Git's conflict markers outside a code block.

    Sync plugins can commit them without anyone noticing.

    Bad:
        ==> Log.md <==
        <<<<<<< HEAD
        Sown on Monday.
        =======
        Sown on Tuesday.
        >>>>>>> origin/main

    Good:
        ==> Log.md <==
        Sown on Monday.
    """
    return parse_problems(ctx, "conflict")


@rule("warning")
def duplicate_block_id(ctx: Context) -> Iterator[Diagnostic]:
    """A block id that a note uses twice, so that links can reach only one of the blocks.

    Bad:
        ==> Rules.md <==
        - Shut the gate. ^gate
        - Oil the gate. ^gate

    Good:
        ==> Rules.md <==
        - Shut the gate. ^gate
        - Oil the gate. ^oil
    """
    seen = set()
    for block in ctx.note.blocks:
        name = block.name.lower()
        if block.dead:
            continue
        if name in seen:
            message = f'"^{block.name}" is already the id of an earlier block; give this block another id'
            yield Diagnostic(ctx.path, Span(block.start, block.end), message, name)
        seen.add(name)


# Callouts


@memoized
def _known_types(vault: Vault) -> frozenset[str]:
    sheets = (vault.text(path) for path in vault.paths_in(vault.obsidian.folder) if path.endswith(".css"))
    styled = (name for sheet in sheets for name in _STYLED_TYPE.findall(sheet.lower()))
    return _BUILT_IN_TYPES.union(styled, vault.config.custom_callouts, vault.config.open_callouts)


@memoized
def _defined_labels(vault: Vault, path: str) -> frozenset[str]:
    return frozenset(_DEFINITION.findall(vault.text(path).lower()))


def _at_callout(ctx: Context, callout: Callout, message: str) -> Diagnostic:
    return Diagnostic(ctx.path, Span(callout.start, callout.end), message, callout.type, kind=callout.mistake)


def _repair_marker(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    at, text = diagnostic.at, vault.text(diagnostic.path)
    assert isinstance(at, Span)
    written, following = text[at.start : at.end], text[at.end : at.end + 1]
    listed = (*_BUILT_IN_TYPES, *vault.config.custom_callouts, *vault.config.open_callouts)
    if _LINK_TAIL.match(text, at.end) or diagnostic.subject in _defined_labels(vault, diagnostic.path):
        return None  # it may be a link or an image
    if diagnostic.kind == "no-space":
        marker = written
    elif diagnostic.kind == "swapped":
        marker = f"[!{written[2:]}"
    elif diagnostic.kind == "unclosed" and not following.strip() and diagnostic.subject in listed:
        marker = written + "]"
    else:
        return None
    gap = " " if following.strip() and (diagnostic.kind == "no-space" or following not in "+-") else ""
    title = f'write the callout as "{marker}{gap}"'
    return Fix("", title, (Edit(diagnostic.path, at.start, at.end, marker + gap),))


@rule("warning", fix=_repair_marker)
def malformed_callout(ctx: Context) -> Iterator[Diagnostic]:
    """A callout with a mistyped `[!type]`, which Obsidian shows as a plain quote.

    Bad:
        ==> Log.md <==
        > [!warning]Late frost

    Good:
        ==> Log.md <==
        > [!warning] Late frost
    """
    for callout in ctx.note.callouts:
        is_image = callout.mistake == "swapped" and callout.type not in _known_types(ctx.vault)
        if callout.mistake in _MESSAGES and not is_image:
            yield _at_callout(ctx, callout, _MESSAGES[callout.mistake].format(type=callout.type))


@rule("info")
def unknown_callout(ctx: Context) -> Iterator[Diagnostic]:
    """A callout of a type that Obsidian does not know, which it shows in the style of `[!note]`.

    A type is not reported if a CSS snippet or theme styles it, or if `callouts.custom` lists it.

    Bad:
        ==> Log.md <==
        > [!warnign] Late frost

    Good:
        ==> Log.md <==
        > [!warning] Late frost
    """
    for callout in ctx.note.callouts:
        if not callout.mistake and nfc(callout.type) not in (known := _known_types(ctx.vault)):
            hint = did_you_mean(callout.type, sorted(known)) or "; list it in callouts.custom if it is yours"
            yield _at_callout(ctx, callout, f'"{callout.type}" is not a known callout type{hint}')


@rule("info")
def open_callout(ctx: Context) -> Iterator[Diagnostic]:
    """A callout that marks unfinished work: `contradiction`, `gap`, or the types in `callouts.open`.

    Bad:
        ==> Leek.md <==
        > [!gap] How deep?

    Good:
        ==> Leek.md <==
        > [!tip] Plant 15 cm deep.
    """
    for callout in ctx.note.callouts:
        if not callout.mistake and nfc(callout.type) in ctx.vault.config.open_callouts:
            problem = f'this "{callout.type}" callout marks unfinished work'
            yield _at_callout(ctx, callout, f"{problem}; resolve it and remove the callout")
