"""The fix for text that was meant as a link but is not read as one."""

import json
import re

from vault_lint.common.regex import regex
from vault_lint.links.readers.obsidian import in_obsidian
from vault_lint.model.diagnostic import Diagnostic, Safety
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import Span
from vault_lint.rules.link_diagnostics import link_fix
from vault_lint.syntax.quoted import escaped
from vault_lint.syntax.targets import decode_destination, wiki_target
from vault_lint.vault.vault import Vault

_DESTINATION = regex(r"""\]\([ \t]*<?(?P<path>(?:(?!\]\().)+?)>?(?:[ \t]+(?:"[^"]*"|'[^']*'))?[ \t]*\)$""")
_NEEDS_ENCODING = regex(r" |%(?![0-9a-fA-F]{2})")
_SCHEMES = {"address": "https://", "email": "mailto:"}
# As todo.org, ASP.NET and Socket.io/Intro.md may.
_MAY_BE_FILE = regex(r"(?!www\.)(?:[\w-]+\.org|[^/@A-Z]*[A-Z][^@]*|[^@]*\.md)")
_STRAY_CLOSER = regex(r"[\]］】}]{2}|[］】]|\)\)")  # typed in place of "]]"
_LONGEST = 2000  # characters of one malformed link


def _works(vault: Vault, source: str, target: str | None) -> bool:
    outcome = in_obsidian(vault, source, target) if target else None
    return outcome is not None and outcome.works


def repair_link(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    """Repair the link only if it then works, which shows that the repair is what was meant."""
    source, at, kind = diagnostic.path, diagnostic.at, diagnostic.kind
    if diagnostic.link and kind in _SCHEMES:
        start = diagnostic.link.target_start
        edit = Edit(source, start, start, _SCHEMES[kind])
        safety: Safety = "unsafe" if _MAY_BE_FILE.fullmatch(diagnostic.link.path) else "safe"
        return link_fix(vault, diagnostic, f"start it with {_SCHEMES[kind]}", [edit], safety, to=None)
    if not isinstance(at, Span) or at.end - at.start > _LONGEST:
        return None
    text = vault.text(source)
    written = text[at.start : at.end]
    target: str | None
    if kind in ("space", "percent") and (found := _DESTINATION.search(written)):
        url = _NEEDS_ENCODING.sub(lambda sign: "%20" if sign[0] == " " else "%25", found["path"])
        repaired = written[: found.start("path")] + url + written[found.end("path") :]
        target, title = decode_destination(url), "encode the destination of"
    elif kind == "table-pipe":
        pipe = escaped("\\|", "json" if source.endswith(".canvas") else "")
        repaired = re.sub(r"(?<!\\)\|", lambda _: pipe, written)
        target, title = wiki_target(written.lstrip("!")[2:-2])[0], 'escape the "|" in'
    elif kind == "unquoted":
        repaired = json.dumps(written, ensure_ascii=False)
        target, title = wiki_target(written[2:-2])[0], "put quotes around"
    elif kind == "unclosed" and (inner := _unclosed_inner(text, at)):
        repaired = f"[[{inner}]]" + written[2 + len(inner) :].removeprefix("]")
        if stray := _STRAY_CLOSER.match(text[at.start + 2 + len(inner) : at.end + 2]):
            at, repaired = Span(at.start, at.start + 2 + len(inner) + stray.end()), f"[[{inner}]]"
        target, title = wiki_target(inner)[0], "close"
    else:
        return None
    if not _works(vault, source, target):
        return None
    return link_fix(
        vault,
        diagnostic,
        f'{title} the link to "{target}"',
        [Edit(source, at.start, at.end, repaired)],
        to=None,
    )


def _unclosed_inner(text: str, at: Span) -> str:
    """What the brackets should hold; "" if it is unclear where they close."""
    inner = text[at.start + 2 : at.end]
    if mistyped := re.match(r"[^|]+?(?=[］】]|}}|}\]|\)\)$)", inner):
        return mistyped[0]
    if inner.endswith("]"):
        return "" if text.startswith("(", at.end) else inner[:-1]
    # A label could end anywhere, and a link that is closed on a later line has its brackets.
    rest = text[at.end : at.end + _LONGEST].partition("[[")[0]
    return "" if "|" in inner or "]]" in rest or rest.startswith("[") else inner.rstrip()
