"""Checks for `format`. jsonschema accepts any value if it lacks a library for the format.

Libraries are imported, and patterns compiled, only when a value needs them: together they take longer
than the rest of a commit's check.
"""

import datetime
import re
from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from vault_lint.rules.schema.ecma_patterns import is_ecma_pattern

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
    if "\n" in text or (
        host and host[1][:1] not in ("v", "V") and not _satisfies_jsonschema("ipv6", host[1])
    ):
        return False
    return validate_rfc3986(text.replace("[V", "[v"), rule)


def _satisfies_jsonschema(name: str, text: str) -> object:
    from jsonschema import FormatChecker

    return FormatChecker([name]).conforms(text, name)


def _is_iri(rule: str, text: str) -> object:
    return _is_uri(rule, re.sub(r"[^\0-\x7f]+", lambda run: quote(run[0], errors="replace"), text))


_CHECKS: dict[str, Callable[[str], object]] = {
    **{name: partial(_satisfies_jsonschema, name) for name in ("ipv4", "ipv6")},
    "regex": is_ecma_pattern,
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
