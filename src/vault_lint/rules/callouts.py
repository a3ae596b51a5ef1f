"""Rules about callouts."""

from collections.abc import Iterator

from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.hints import did_you_mean
from vault_lint.model.paths import nfc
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


@memoized
def _known_types(vault: Vault) -> frozenset[str]:
    sheets = (vault.text(path) for path in vault.paths_in(".obsidian") if path.endswith(".css"))
    styled = (name for sheet in sheets for name in _STYLED_TYPE.findall(sheet.lower()))
    return _BUILT_IN_TYPES.union(styled, vault.config.custom_callouts, vault.config.open_callouts)


@memoized
def _defined_labels(vault: Vault, path: str) -> frozenset[str]:
    return frozenset(_DEFINITION.findall(vault.text(path).lower()))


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
        if callout.mistake in _MESSAGES and (
            callout.mistake != "swapped" or callout.type in _known_types(ctx.vault)
        ):
            message = _MESSAGES[callout.mistake].format(type=callout.type)
            yield Diagnostic(
                ctx.path, Span(callout.start, callout.end), message, callout.type, kind=callout.mistake
            )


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
            message = f'"{callout.type}" is not a known callout type{hint}'
            yield Diagnostic(ctx.path, Span(callout.start, callout.end), message, callout.type)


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
            message = (
                f'this "{callout.type}" callout marks unfinished work; resolve it and remove the callout'
            )
            yield Diagnostic(ctx.path, Span(callout.start, callout.end), message, callout.type)
