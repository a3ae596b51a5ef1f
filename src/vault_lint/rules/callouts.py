"""Rules about callouts."""

import re
from collections.abc import Iterator
from contextlib import suppress

from vault_lint.model.finding import Fault
from vault_lint.model.hints import did_you_mean
from vault_lint.model.note import Note
from vault_lint.model.text import Span, decode
from vault_lint.rules.rule import file_rule, having
from vault_lint.vault.vault import Vault

BUILT_IN_TYPES = frozenset(
    """note abstract summary tldr info todo tip hint important success check done question help faq
    warning caution attention failure fail missing danger error bug example quote cite""".split()  # noqa: SIM905
)
_STYLED_TYPE = re.compile(r"""data-callout\s*[~|*^]?=\s*["']?([\w-]+)""")
_FLAWS = {
    "no-space": 'this is a plain quote, since no space follows "[!{type}]"; add one',
    "swapped": 'this is a plain quote; a callout starts "[!{type}]"',
    "unclosed": 'this is a plain quote, since "[!{type}" is not closed; add "]"',
}


def _known_types(vault: Vault) -> frozenset[str]:
    styled: list[str] = []
    for path in vault.snapshot.files:
        if path.startswith(".obsidian/") and path.endswith(".css"):
            with suppress(OSError):
                styled += _STYLED_TYPE.findall(decode(vault.snapshot.read(path)).lower())
    return BUILT_IN_TYPES.union(styled, vault.config.custom_callouts, vault.config.open_callouts)


@file_rule("warning", among=having("callouts"))
def malformed_callout(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A quote that is meant as a callout and shows as a plain quote.

    Bad:
        ==> Log.md <==
        > [!warning]Late frost

    Good:
        ==> Log.md <==
        > [!warning] Late frost
    """
    for callout in note.callouts:
        if callout.flaw in _FLAWS and (
            callout.flaw != "swapped" or callout.type in vault.derived(_known_types)
        ):
            message = _FLAWS[callout.flaw].format(type=callout.type)
            yield Fault(path, Span(callout.start, callout.end), message, callout.type, kind=callout.flaw)


@file_rule("info", among=having("callouts"))
def unknown_callout(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A callout type that Obsidian does not know, and shows as a plain note.

    Types that a CSS snippet or theme styles are known, and so are those in `callouts.custom`.

    Bad:
        ==> Log.md <==
        > [!warnign] Late frost

    Good:
        ==> Log.md <==
        > [!warning] Late frost
    """
    for callout in note.callouts:
        if not callout.flaw and callout.type not in (known := vault.derived(_known_types)):
            hint = did_you_mean(callout.type, sorted(known)) or "; list it in callouts.custom if it is yours"
            yield Fault(
                path,
                Span(callout.start, callout.end),
                f'"{callout.type}" is no callout type{hint}',
                callout.type,
            )


@file_rule("info", among=having("callouts"))
def open_callout(vault: Vault, path: str, note: Note) -> Iterator[Fault]:
    """A callout that marks unfinished work: `contradiction`, `gap`, or the types in `callouts.open`.

    Bad:
        ==> Leek.md <==
        > [!gap] How deep?

    Good:
        ==> Leek.md <==
        > [!tip] Plant 15 cm deep.
    """
    for callout in note.callouts:
        if not callout.flaw and callout.type in vault.config.open_callouts:
            message = f"an open {callout.type}; settle it and remove the callout"
            yield Fault(path, Span(callout.start, callout.end), message, callout.type)
