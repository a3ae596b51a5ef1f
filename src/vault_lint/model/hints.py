"""Hints for messages: what a misspelt name meant, and what a parser tripped over."""

import json
import re
from collections.abc import Callable, Iterable, Sequence

from vault_lint.model.text import regex

_LEAST_SIMILARITY = 70  # per cent
_IN_ANY_FORMAT = (
    (r"^(<{7}|={7}|>{7})( |$)", "it holds a merge conflict; resolve it"),
    (r"^\s*(```|~~~)", "a Markdown fence was saved with it; remove the fence"),
)
# These are fine inside a string, so they are looked for in the rest of the line.
_LOOKALIKES = (
    (r"[“”„‘’]", "it has curly quotes; type straight ones"),
    (r"[^\S \t]|[\u200b\ufeff]", "it has a no-break or invisible space; type an ordinary one"),
)
_IN_JSON = ((r"//|/\*|#", "JSON takes no comments"), ("'", "JSON takes only double quotes"))
_IN_TOML = (
    (r"^\s*[\w-]+\s*:", 'TOML takes key = "value", with no colon'),
    (r"^[^=]*=[\s\[]*+(?!true|false)[^\W\d]", "put text in quotes"),
)
_STRING = regex(r'"(?>[^"\\]|\\.)*+"')
_BACKSLASH = "a backslash starts an escape; write paths with /"
_LONGEST_LINE = 2000


# Fuzzy matching, for suggestions. rapidfuzz is slow to import, so it is imported on first use.


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A clause to end a message with, or "" if nothing is close."""
    from rapidfuzz.fuzz import ratio

    score, closest = max(((ratio(word, other), other) for other in known), default=(0, ""))
    return f'; did you mean "{closest}"?' if score >= _LEAST_SIMILARITY else ""


def near_spellings(word: str, known: Sequence[str], max_typos: int, limit: int | None = 16) -> dict[str, int]:
    """The nearest few words, each with its number of typos. Swapping two letters is one typo."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extract(word, known, scorer=OSA.distance, limit=None, score_cutoff=max_typos)
    return {near: typos for typos, near in sorted({(int(typos), near) for near, typos, _ in found})[:limit]}


def most_similar(text: str, known: Sequence[str], count: int) -> list[str]:
    """Similar texts for a person to choose from. Words may be missing, added or in another order."""
    from rapidfuzz import fuzz, process, utils

    def scores(scorer: Callable[..., float], least: int) -> list[tuple[str, float, int]]:
        return process.extract(
            text, known, scorer=scorer, processor=utils.default_process, limit=50, score_cutoff=least
        )

    found = {other for other, _, _ in scores(fuzz.ratio, 75) + scores(fuzz.token_set_ratio, 90)}
    return sorted(found, key=lambda other: (-fuzz.ratio(text.lower(), other.lower()), other))[:count]


def either(items: list[str]) -> str:
    """Return the items as "A, B or C". Of more than four, only the first three are named."""
    shown = items if len(items) <= 4 else [*items[:3], f"one of {len(items) - 3} others"]
    return " or ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


# Parse errors in plain words. Parsers say only what they expected, not what the writer should change.


def _cause(text: str, line: int, mistakes: tuple[tuple[str, str], ...]) -> str:
    written = "".join(text.split("\n")[line - 1 : line])[:_LONGEST_LINE]
    bare = _STRING.sub('""', written)
    known = (*_IN_ANY_FORMAT, *_LOOKALIKES, *mistakes)
    return next((cause for pattern, cause in known if re.search(pattern, bare)), "")


def explain_json_error(error: json.JSONDecodeError) -> tuple[int, str]:
    """The line, and what is wrong there."""
    before, here = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 1]
    if not error.doc.strip():
        return 1, "the file is empty"
    # Python 3.13 points at the comma, and earlier ones at the bracket.
    if "trailing comma" in error.msg:
        return error.lineno, "remove the comma after the last item"
    if here in ("]", "}") and before.endswith(","):
        return before.count("\n") + 1, "remove the comma after the last item"
    if not here or error.msg.startswith("Unterminated"):
        return error.lineno, "the file is cut short"
    if "escape" in error.msg:
        return error.lineno, _BACKSLASH
    return error.lineno, _cause(error.doc, error.lineno, _IN_JSON) or error.msg


def explain_toml_error(text: str, error: ValueError) -> tuple[int, str]:
    """The line, and what is wrong there."""
    message, _, place = str(error).partition(" (at ")
    found = re.match(r"line (\d+)", place)
    line = int(found[1]) if found else text.rstrip("\n").count("\n") + 1
    if re.search(r"Unescaped '\\'|hex value", message):
        return line, _BACKSLASH
    return line, _cause(text, line, _IN_TOML) or message


def explain_yaml_error(text: str, line: int, message: str) -> str:
    """A no-break space after a colon shows only on the next line, where the parser first fails."""
    lines = text.split("\n")[max(line - 2, 0) : line]
    if any(re.search(r"(^[ -]*|:)[^\S \t]", written[:_LONGEST_LINE]) for written in lines):
        return "it has a no-break space here or on the line before; type an ordinary one"
    causes = (cause for pattern, cause in _IN_ANY_FORMAT if lines and re.search(pattern, lines[-1]))
    return next(causes, message)
