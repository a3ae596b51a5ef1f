"""Repairs for text that is meant as a link or a callout, and is none."""

import json
import re

from vault_lint.fixes.links import link_fix
from vault_lint.model.finding import Fault
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span
from vault_lint.rules.callouts import BUILT_IN_TYPES
from vault_lint.syntax.targets import decode_destination, wiki_target
from vault_lint.vault.spelling import escaped
from vault_lint.vault.vault import Vault

_DESTINATION = re.compile(
    r"""\]\([ \t]*<?(?P<path>(?:(?!\]\().)+?)>?(?:[ \t]+(?:"[^"]*"|'[^']*'))?[ \t]*\)$"""
)
_NEEDS_ENCODING = re.compile(r" |%(?![0-9a-fA-F]{2})")
_SCHEMES = {"address": "https://", "email": "mailto:"}
_LONGEST = 2000  # characters of one near link


def _works(vault: Vault, source: str, target: str | None) -> bool:
    outcome = vault.resolver.in_obsidian(source, target) if target else None
    return outcome is not None and outcome.works


def malformed_link(vault: Vault, fault: Fault) -> Fix | None:
    """The intent is clear if the mended link works."""
    source, at, kind = fault.path, fault.at, fault.kind
    if fault.link and kind in _SCHEMES:
        start = fault.link.target_start
        return link_fix(
            vault, fault, f"start it with {_SCHEMES[kind]}", [Edit(source, start, start, _SCHEMES[kind])]
        )
    if not isinstance(at, Span) or at.end - at.start > _LONGEST:
        return None
    text = vault.text(source)
    written = text[at.start : at.end]
    target: str | None
    if kind in ("space", "percent") and (found := _DESTINATION.search(written)):
        url = _NEEDS_ENCODING.sub(lambda sign: "%20" if sign[0] == " " else "%25", found["path"])
        mended = written[: found.start("path")] + url + written[found.end("path") :]
        target, title = decode_destination(url), "encode the destination of"
    elif kind == "table-pipe":
        pipe = escaped("\\|", "json" if source.endswith(".canvas") else "")
        mended = re.sub(r"(?<!\\)\|", lambda _: pipe, written)
        target, title = wiki_target(written.lstrip("!")[2:-2])[0], 'escape the "|" in'
    elif kind == "unquoted":
        mended = json.dumps(written, ensure_ascii=False)
        target, title = wiki_target(written[2:-2])[0], "put quotes around"
    elif kind == "unclosed" and (inner := _unclosed_inner(text, at)):
        mended = f"[[{inner}]]" + written[2 + len(inner) :].removeprefix("]")
        target, title = wiki_target(inner)[0], "close"
    else:
        return None
    if not _works(vault, source, target):
        return None
    return link_fix(vault, fault, f'{title} the link to "{target}"', [Edit(source, at.start, at.end, mended)])


def _unclosed_inner(text: str, at: Span) -> str:
    """What the brackets should hold; "" if it is unclear where they close."""
    inner = text[at.start + 2 : at.end]
    if inner.endswith("]"):
        return "" if text.startswith("(", at.end) else inner[:-1]
    # A label could end anywhere, and a link that is closed on a later line has its brackets.
    rest = text[at.end : at.end + _LONGEST].partition("[[")[0]
    return "" if "|" in inner or "]]" in rest or rest.startswith("[") else inner.rstrip()


def malformed_callout(vault: Vault, fault: Fault) -> Fix | None:
    at, text = fault.at, vault.text(fault.path)
    assert isinstance(at, Span)
    written, following = text[at.start : at.end], text[at.end : at.end + 1]
    if fault.kind == "no-space":
        marker = written
    elif fault.kind == "swapped" and following not in ("(", "["):  # which would make it an image
        marker = f"[!{written[2:]}"
    elif (
        fault.kind == "unclosed"
        and not following.strip()
        and fault.subject in (*BUILT_IN_TYPES, *vault.config.custom_callouts, *vault.config.open_callouts)
    ):
        marker = written + "]"
    else:
        return None
    gap = " " if following.strip() and (fault.kind == "no-space" or following not in "+-") else ""
    return Fix(
        "", f'write the callout as "{marker}{gap}"', (Edit(fault.path, at.start, at.end, marker + gap),)
    )
