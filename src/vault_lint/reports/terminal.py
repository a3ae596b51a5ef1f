"""Text and JSON for a terminal or a log, in which note text and file names can do no harm."""

import json
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from vault_lint.model.text import regex

UNICODE_CONTROLS = "\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069"  # with line and direction overrides
_UNSAFE = regex(f"[\0-\x1f{UNICODE_CONTROLS}\ud800-\udfff]")  # the last are stray bytes
# What JSON lets through and a terminal or a CI runner would act on, and stray bytes.
_UNSAFE_IN_JSON = regex(f"[{UNICODE_CONTROLS}\ud800-\udfff]|#(?=#\\[)")
_STYLES = {
    "error": "1;31",
    "warning": "1;33",
    "info": "1;36",
    "good": "1;32",
    "bold": "1",
    "dim": "2",
    "accent": "36",
}


def _escaped(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"


def printable(text: str) -> str:
    """Return one line that holds no terminal escape, and nothing that a CI runner reads as a command."""
    text = (text if text.isprintable() else _UNSAFE.sub(_escaped, text)).replace("##[", "##\\[")
    return text.replace("::", "\\::", 1) if text.lstrip().startswith("::") else text


def printable_lines(lines: Iterable[str]) -> str:
    return "".join(printable(line) + "\n" for line in lines)


def to_json(document: Any) -> str:
    text = json.dumps(document, ensure_ascii=False)
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if colour and text else text


def text_width(text: str) -> int:
    """Return how many columns the text takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(sign) else 1 + (unicodedata.east_asian_width(sign) in "WF")
        for sign in text
    )
