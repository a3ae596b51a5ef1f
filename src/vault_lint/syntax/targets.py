"""From the source text of a link or a tag to its target, by Obsidian's steps."""

import re
from urllib.parse import unquote

from vault_lint.model.paths import nfc
from vault_lint.model.text import regex

TAG_NAME = r"[^\s!-,.:-@\[-^`{-~\u2000-\u200c\u200e-\u206f\u2e00-\u2e7f]++"
TAG = regex(rf"#?({TAG_NAME})")  # as a property or a query gives it
_PARENTHESES = r"\((?>[^\s()]|\((?>[^\s()]|\([^\s()]*+\))*+\))*+\)"
# What follows a Markdown link's closing bracket.
DESTINATION = regex(
    rf"""\(\s*+(?:<(?P<angled>(?>[^<>\n\\]|\\.)*+)>|(?P<bare>(?!<)(?>[^ \t\n()\\]++|\\\S?|{_PARENTHESES})*+))
    (?:\s++(?:"(?>[^"\\]|\\.)*+"|'(?>[^'\\]|\\.)*+'|\([^()]*+\)))?\s*+\)""",
    re.VERBOSE,
)
_ESCAPE = regex(r"\\([!-/:-@\[-`{-~])|&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|\w{2,32});")
_STRAY_PERCENT = regex(r"%(?![0-9a-fA-F]{2})")
# JavaScript's decodeURI leaves the escapes of # $ & + , / : ; = ? @ alone.
_RESERVED_ESCAPE = regex(r"%(?=2[346BCF]|3[ABDF]|40)", re.IGNORECASE)


def _tidy(target: str) -> str:
    return target.strip() if target.isascii() else nfc(target.replace("\xa0", " ").strip())


def wiki_target(inner: str) -> tuple[str, int, int]:
    """The target of `[[inner]]`, and where it stands in `inner`."""
    written = inner.lstrip()
    start = len(inner) - len(written)
    pipe = written.find("|")
    written = (written[:pipe] if pipe > 0 else written).rstrip().removesuffix("\\").rstrip()
    return _tidy(written), start, start + len(written)


def unescape(text: str) -> str:
    """Undo HTML entities. Their table is slow to import, and few links hold one."""
    if "&" not in text:
        return text
    import html

    return html.unescape(text)


def unescape_destination(written: str) -> str:
    """Undo Markdown's backslash escapes and entities."""
    return _ESCAPE.sub(lambda escape: escape[1] or unescape(escape[0]), written)


def destination_in(found: re.Match[str]) -> tuple[str, tuple[int, int]]:
    """The URL in a match of `DESTINATION` or a definition, without escapes and entities, and its span."""
    group = "bare" if found["angled"] is None else "angled"
    return unescape_destination(found[group]), found.span(group)


def is_placeholder(target: str) -> bool:
    return "{{" in target or "<%" in target or "${" in target


def is_internal(url: str) -> bool:
    return url not in ("", "#") and (":" not in url or url.startswith(("./", "../")))


def has_no_scheme(url: str) -> bool:
    """Whether its first colon comes too late to end a scheme, as in `a.md#fn:1`."""
    return bool(re.match(r"(?!//)[^:/?#]*+[/?#].*:", url))


def decode_destination(url: str) -> str | None:
    """The target that Obsidian looks up, or None where a malformed escape makes it give up."""
    if "%" not in url:
        return _tidy(url)
    if _STRAY_PERCENT.search(url):
        return None
    try:
        return _tidy(unquote(_RESERVED_ESCAPE.sub("%25", url), errors="strict"))
    except UnicodeError:
        return None
