"""Tests of one value, which the quick validator and the full one share: patterns, formats and types."""

import datetime
import math
import re
from collections.abc import Callable
from functools import cache, partial
from typing import Any
from urllib.parse import quote

from vault_lint.config.patterns import GuardedRegex
from vault_lint.model.errors import VaultLintError

# JSON Schema's patterns, which are ECMA-262's, translated for the `regex` module.
#
# regress implements ECMA-262 itself, but a match there cannot be given a time limit. Syntax that only Python
# has, such as `(?i)` or `\Z`, passes through and keeps its meaning.

_WORD = "A-Za-z0-9_"
_SPACE = r"\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"
# Each as the inside of a character class.
_CLASSES = {
    "d": "0-9",
    "D": r"\x00-/:-\U0010ffff",
    "w": _WORD,
    "W": r"\x00-/:-@\x5b-\x5e`\x7b-\U0010ffff",
    "s": _SPACE,
    "S": r"\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e\u2030-\u205e"
    r"\u2060-\u2fff\u3001-\ufefe\uff00-\U0010ffff",
}
_ESCAPE = (
    r"\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}|u\{[0-9a-fA-F]{1,6}\}|c[A-Za-z]"
    r"|[pPN]\{[^{}]*+\}|k<[^<>]++>|[1-9][0-9]*+|.)"
)
_POSIX_CLASS = r"\[:[a-z]++:\]"
_TOKEN = rf"{_ESCAPE}|\[(?>{_POSIX_CLASS}|\\.|[^\]\\])*+\]|\(\?<[^=!<>]++>|\{{[0-9,]++\}}|."
_BOUNDARIES = {r"\b": r"(?a:\b)", r"\B": r"(?a:\B)"}
_PYTHON_ONLY = r"\(\?(?![:=!<]|[ims]*+-?[ims]*+:)|[*+?}]\+"


def translate(pattern: str) -> str:
    # Under a flag, the engine's own "." and "$" are right.
    flags = "".join(re.findall(r"\(\?([a-z]++)[-:)]", pattern))
    fixed = {**_BOUNDARIES, "{": r"\{", "[]": "(?!)", "[^]": "(?s:.)"}
    if "s" not in flags:
        fixed["."] = r"[^\n\r\u2028\u2029]"
    if "m" not in flags:
        fixed["$"] = r"\Z"
    return re.sub(_TOKEN, lambda token: fixed.get(token[0]) or _token(token[0]), pattern, flags=re.DOTALL)


def _token(token: str) -> str:
    if token[0] == "[" and len(token) > 1:
        return _class(token[1:-1])
    if token.startswith("(?<"):
        return token.replace("$", "_S")
    if token[0] != "\\":
        return token
    if token[1:] in _CLASSES:
        return f"[{_CLASSES[token[1:]]}]"
    if (token[1:].isdecimal() and token[1] != "0") or token.startswith(r"\k<"):
        group = token[1:].removeprefix("k").strip("<>").replace("$", "_S")
        return rf"(?({group})\g<{group}>)"  # a group that took no part matches nothing, and does not fail
    return _character(token)


def _character(escape: str) -> str:
    if escape.startswith(r"\u{"):
        return rf"\U{int(escape[3:-1], 16):08x}"
    if escape.startswith(r"\u") and len(escape) == 12:  # a surrogate pair
        return rf"\U{ord(bytes.fromhex(escape[2:6] + escape[8:]).decode('utf-16-be')):08x}"
    return rf"\x{ord(escape[2]) % 32:02x}" if escape.startswith(r"\c") and len(escape) == 3 else escape


def _class(inner: str) -> str:
    items = re.findall(rf"{_POSIX_CLASS}|{_ESCAPE}|.", inner, re.DOTALL)
    is_set = [item[0] == "\\" and item[1:] in _CLASSES for item in items]
    pieces = []
    for place, item in enumerate(items):
        if is_set[place]:
            pieces.append(_CLASSES[item[1:]])
        elif item in "[(){" or (item == "-" and any(is_set[max(place - 1, 0) : place + 2])):
            pieces.append("\\" + item)
        else:
            pieces.append(_character(item))
    return f"[{''.join(pieces)}]"


def _is_ecma_pattern(pattern: str) -> bool:
    tokens = re.findall(_TOKEN, pattern, re.DOTALL)
    if any(re.fullmatch(r"\\[aeg-jlmoqyzAC-OQRT-VX-Z]", token) for token in tokens):
        return False
    if re.search(_PYTHON_ONLY, "".join("x" if token[0] in "\\[" else token for token in tokens)):
        return False
    try:
        GuardedRegex(translate(pattern), "")
    except ValueError:
        return False
    return True


# Checks for `format`. jsonschema accepts any value if it lacks a library for the format.
#
# Libraries are imported, and patterns compiled, only when a value needs them: together they take longer
# than the rest of a commit's check.

_LABEL = r"(?!-)[^\W_](?>[^\W_]|-){0,62}+(?<!-)"
_HOST = rf"(?=.{{1,253}}\Z){_LABEL}(?>\.{_LABEL})*+"
_POINTER = r"(?>/(?>[^~/]|~[01])*+)*+"
# RFC 5321, section 4.1.2
_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]++"
_LOCAL_PART = rf'{_ATOM}(?>\.{_ATOM})*+|"(?>[ !#-\[\]-~]|\\[ -~])*+"'
_MAILBOX = rf"(?:{_LOCAL_PART})@(?:{_HOST}|\[(?P<six>(?i:IPv6):)?(?P<address>[^\]]++)\])"
# RFC 3339, section 5.6 and appendix A
_TIME = r"([01]\d|2[0-3]):([0-5]\d):([0-5]\d|60)(?:\.\d++)?(?:Z|([+-])([01]\d|2[0-3]):([0-5]\d))"
_HOURS = r"T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)"
_DURATION = rf"P(?:(?:\d+D|\d+M(?:\d+D)?|\d+Y(?:\d+M(?:\d+D)?)?)(?:{_HOURS})?|{_HOURS}|\d+W)"
# RFC 6570, section 2
_NAME_PART = r"(?>[A-Za-z0-9_]|%[0-9A-Fa-f]{2})++"
_VARIABLE = rf"{_NAME_PART}(?>\.{_NAME_PART})*+(?::[1-9][0-9]{{0,3}}|\*)?"
_TEMPLATE = rf"(?>[^{{}}\0-\x20\x7f]|\{{[+#./;?&=,!@|]?{_VARIABLE}(?>,{_VARIABLE})*+\}})*+"


def _matches(pattern: str, flags: int = 0) -> Callable[[str], object]:
    return partial(re.fullmatch, pattern, flags=flags)


def _is_date(text: str) -> object:
    try:
        return re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text) and datetime.date.fromisoformat(text)
    except ValueError:
        return False


def _is_time(text: str) -> bool:
    """Whether it is an RFC 3339 time. A leap second is valid only at the end of a UTC day."""
    found = re.fullmatch(_TIME, text, re.ASCII | re.IGNORECASE)
    if not found or found[3] != "60":
        return bool(found)
    offset = (int(found[5] or 0) * 60 + int(found[6] or 0)) * (-1 if found[4] == "-" else 1)
    return (int(found[1]) * 60 + int(found[2]) - offset) % (24 * 60) == 24 * 60 - 1


def _is_date_time(text: str) -> object:
    return _is_date(text[:10]) and text[10:11] in ("T", "t") and _is_time(text[11:])


def _is_email(text: str) -> object:
    found = re.fullmatch(_MAILBOX, text, re.ASCII)
    if not found or not found["address"]:
        return found
    return _satisfies_jsonschema("ipv6" if found["six"] else "ipv4", found["address"])


def _is_uri(rule: str, text: str) -> object:
    from rfc3986_validator import validate_rfc3986

    # The library is lax about IPv6 addresses and a last line break, and strict about the case of "[v1.x]".
    host = re.search(r"\[([^\[\]]*+)\]", text)
    has_bad_host = host and host[1][:1] not in ("v", "V") and not _satisfies_jsonschema("ipv6", host[1])
    if "\n" in text or has_bad_host:
        return False
    return validate_rfc3986(text.replace("[V", "[v"), rule)


def _satisfies_jsonschema(name: str, text: str) -> object:
    from jsonschema import FormatChecker

    return FormatChecker([name]).conforms(text, name)


def _is_iri(rule: str, text: str) -> object:
    return _is_uri(rule, re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], errors="replace"), text))


_CHECKS: dict[str, Callable[[str], object]] = {
    **{name: partial(_satisfies_jsonschema, name) for name in ("ipv4", "ipv6")},
    "regex": _is_ecma_pattern,
    "date": _is_date,
    "date-time": _is_date_time,
    "time": _is_time,
    "duration": _matches(_DURATION, re.ASCII),
    "email": _is_email,
    "idn-email": lambda text: _is_email(re.sub(r"[^\0-\x7f]", "a", text)),
    "hostname": _matches(_HOST, re.ASCII),
    "idn-hostname": _matches(_HOST),
    "uri": partial(_is_uri, "URI"),
    "uri-reference": partial(_is_uri, "URI_reference"),
    "iri": partial(_is_iri, "URI"),
    "iri-reference": partial(_is_iri, "URI_reference"),
    "uri-template": _matches(_TEMPLATE),
    "json-pointer": _matches(_POINTER),
    "relative-json-pointer": _matches(rf"(?:0|[1-9][0-9]*+)(?:#|{_POINTER})"),
    "uuid": _matches(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE),
}


def has_format(text: str, name: str) -> bool:
    """Whether the text has the format. An unknown format accepts any text."""
    return name not in _CHECKS or bool(_CHECKS[name](text))


# The keywords `pattern`, `patternProperties` and `multipleOf`.


@cache
def pattern_matcher(pattern: str, schema_name: str) -> Callable[[str], bool]:
    origin = f'{schema_name}: the pattern "{pattern}"'
    try:
        return GuardedRegex(translate(pattern), origin).search
    except ValueError as error:
        raise VaultLintError(f"{origin} is not a valid regular expression: {error}") from None


def declared_keys(mapping: dict[str, Any], schema: dict[str, Any], schema_name: str) -> set[str]:
    """The keys that the schema's own `properties` and `patternProperties` cover."""
    keys: set[str] = mapping.keys() & schema.get("properties", ())
    for pattern in schema.get("patternProperties", ()):
        keys.update(filter(pattern_matcher(pattern, schema_name), mapping.keys() - keys))
    return keys


def is_multiple(value: float, step: float) -> bool:
    """Whether `value` is a multiple of `step` in decimal. In binary, 0.3 is not a multiple of 0.1."""
    from fractions import Fraction

    is_finite = isinstance(value, int) or math.isfinite(value)
    return is_finite and not Fraction(str(value)) % Fraction(str(step))
