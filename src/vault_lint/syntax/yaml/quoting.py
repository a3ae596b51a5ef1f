"""What the writer meant by a value that is not valid YAML, and how YAML spells that."""

import re
from typing import Any, NamedTuple

from vault_lint.model.diagnostic import Safety
from vault_lint.model.text import regex
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.tree import GLUED_COMMENT, YamlError

# "#12" and "#draft" are text: reading them as comments would cut the value short.
_COMMENT = regex(r"(?<![ \t])[ \t]++#(?=[ \t#]|\Z)")
_MAYBE_COMMENT = regex(r"[ \t]#\D")
QUOTED = regex(r""""(?>[^"\\]++|\\.)*+"|'(?>[^']++|'')*+'""")
_ESCAPE = (
    r"""\\(?:[0abtnvfre "/\\N_LP\t]|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})"""
)
_ESCAPE_OR_SIGN = regex(rf'(?P<escape>{_ESCAPE})|[\\"]')
_LINK = r"\[\[[^\[\]]++\]\]"
_LINKS = regex(rf"{_LINK}(?>[ \t,]*+{_LINK})++,?")
_ITEM = regex(
    rf"[ \t]*+(?P<item>(?:{QUOTED.pattern}|{_LINK})(?=[ \t]*+(?:,|\Z))|[^,\[\]{{}}]++)[ \t]*+(?:,|\Z)"
)
_PAIRS = {"[": "]", "{": "}"}


class Reading(NamedTuple):
    message: str  # the mistake, and what to do
    text: str | None = None  # in place of the value and its comment; None if the meaning is unclear
    value: Any = None  # what that text must mean
    safety: Safety = "safe"


def quoted(text: str) -> str:
    """The text in the kind of quotes that needs fewer escapes."""
    if '"' in text or "\\" in text:
        return "'" + text.replace("'", "''") + "'"
    return f'"{text}"'


def is_valid_value(written: str) -> bool:
    """Whether the text is valid YAML after a key."""
    if re.fullmatch(r"\w[^:]*+", written):
        return True
    try:
        parse_yaml(f"key: {written}\n", strict=True)
    except YamlError:
        return False
    return True


def _split_comment(written: str, start: int = 0) -> tuple[str, str]:
    comment = _COMMENT.search(written, start)
    value = written[: comment.start()] if comment else written.rstrip(" \t")
    return value, written[len(value) :]


def read_invalid_value(written: str) -> Reading:
    """Name the mistake in a value, and repair it if possible. `written` runs to the end of the line."""
    if written[0] in "\"'":
        return _in_quotes(written)
    value, comment = _split_comment(written)
    reading = _in_brackets(value) if value[0] in _PAIRS else _unquoted(value)
    return reading if reading.text is None else reading._replace(text=reading.text + comment)


def _as_typed(message: str, value: str, *, is_sure: bool = True) -> Reading:
    is_sure = is_sure and not _MAYBE_COMMENT.search(value)
    return Reading(message, quoted(value), value, "safe" if is_sure else "unsafe")


def _unquoted(value: str) -> Reading:
    if re.match(r"-[ \t]", value):
        message = "a list cannot start on the line of its key; start a new line, or put the value in quotes"
        return _as_typed(message, value, is_sure=False)
    if re.match(r"[|>][-+0-9]*+#", value):
        return Reading(GLUED_COMMENT)
    if re.match(r"[|>][-+]", value):
        return Reading(f"text follows {value[:2]!r} on its line; start it on the next line")
    if re.match(r"[@`%*&!|>,\]}]|[-?:](?:[ \t]|\Z)", value):
        message = f"a value cannot start with {value[0]!r}; put it in quotes"
        return _as_typed(
            message, value, is_sure=not re.match(r"!!\w|[&*][\w-]++\Z", value) or value[0] == "*"
        )
    cause = "contains ': '" if re.search(r":[ \t]", value) else "ends with ':'"
    return _as_typed(f"the value {cause}, which YAML reads as another key; put the value in quotes", value)


def _in_brackets(value: str) -> Reading:
    if _LINKS.fullmatch(value):
        links = re.findall(_LINK, value)
        message = 'several links need a list, with each in quotes, as in ["[[A]]", "[[B]]"]'
        return Reading(message, f"[{', '.join(map(quoted, links))}]", links)
    opening, closing = value[0], _PAIRS[value[0]]
    depth = 0
    for sign in re.finditer(re.escape(opening) + "|" + re.escape(closing), value):
        depth += 1 if sign[0] == opening else -1
        if not depth:
            rest = value[sign.end() :]
            break
    else:
        return Reading(f"this {opening!r} is never closed")
    if not rest:
        if re.fullmatch(_LINK, value):
            return _as_typed("a link needs quotes around it", value)
        if opening == "{":
            return Reading("this is not a valid {key: value} mapping; put it in quotes")
        return _list(value)
    if rest[0] == "#":
        return Reading(GLUED_COMMENT)
    message = f"text follows the closing {closing!r}; put the whole value in quotes"
    # No repair for more items, stray punctuation, or text that Obsidian would read as one long link.
    if (
        rest.lstrip().startswith(",")
        or not re.search(r"\w", rest)
        or (value.startswith("[[") and value.endswith("]]"))
    ):
        return Reading(f"text follows the closing {closing!r}; remove it, or put the whole value in quotes")
    return _as_typed(message, value, is_sure="," not in value.removesuffix(rest))  # or a list and one more


def _list(value: str) -> Reading:
    """Repair a list on one line by quoting the items that need it."""
    unclear = Reading(
        "this is not a valid list; put a comma between items, and quotes around any with punctuation"
    )
    position, pieces, items, first = 1, ["["], [], None
    while position < len(value) - 1 and not value[position:-1].isspace():
        found = _ITEM.match(value, position, len(value) - 1)
        if not found or not (item := found["item"].rstrip(" \t")):
            return unclear
        if item[0] == "[" or (item[0] == "#" and " " not in item):
            reading = _as_typed(f"an item cannot start with {item[0]!r}; put it in quotes", item)
        elif _MAYBE_COMMENT.search(item):
            return unclear
        elif is_valid_value(item) and item[0] != "#":
            node = parse_yaml(f"- {item}")
            reading = Reading("", item, node and node.value[0])
        else:
            reading = read_invalid_value(item)
        if reading.text is None or reading.safety != "safe":
            return unclear
        first = first or reading.message
        start = found.start("item")
        pieces += [value[position:start], reading.text, value[start + len(item) : found.end()]]
        items.append(reading.value)
        position = found.end()
    return Reading(first, "".join(pieces) + value[position:], items) if first else unclear


def _in_quotes(written: str) -> Reading:
    quote, proper = written[0], QUOTED.match(written)
    rest = written[proper.end() :] if proper else ""
    if proper and rest.startswith("#") and is_valid_value(proper[0]) and quote not in rest:
        node = parse_yaml(proper[0])
        is_comment = rest[1:2] in ("", " ")
        return Reading(
            GLUED_COMMENT, f"{proper[0]} {rest}", node and node.value, "safe" if is_comment else "unsafe"
        )
    if proper and re.fullmatch(r"[ \t]*+|[ \t]++#.*", rest):
        value, comment = proper[0], rest
    else:
        closing = re.compile(rf"{quote}(?=[ \t]*+\Z|[ \t]++#)").search(written, 1)
        value, comment = _split_comment(written, closing.end() if closing else proper.end() if proper else 0)
    if len(value) > 1 and value[-1] == quote:
        reading = _between_quotes(value)
    elif not proper:
        reading = Reading(f"this {quote!r} is never closed")
    elif re.match(r"[ \t]*+[,.;\]}]*+\Z", value[proper.end() :]) or value[proper.end()].isalnum():
        reading = Reading("text follows the closing quote; remove it, or move it inside the quotes")
    else:
        reading = _as_typed("text follows the closing quote; put the whole value in other quotes", value)
    return reading if reading.text is None else reading._replace(text=reading.text + comment)


def _between_quotes(value: str) -> Reading:
    quote, inner = value[0], value[1:-1]
    if re.search(rf"{quote}[ \t]*+,[ \t]*+{quote}", inner):
        return Reading("several quoted values need brackets around them, to make a list")
    strays = list(
        re.finditer(r'(?<!\\)"' if quote == '"' else r"(?<![\w\\'])'(?!')|(?<![\\'])'(?![\w'])", inner)
    )
    stray = f"a {quote} inside the quotes ends them early; use the other kind of quotes around the value"
    if (
        strays
        and len(strays) % 2 == 0
        and re.match(r"\S.(?!\w)", inner[max(strays[0].start() - 1, 0) :])
        and strays[0].start()
    ):
        return _as_typed(stray, value, is_sure=False)  # as in "Kilns" and "Glazes"
    if quote == "'":
        text = re.sub(r"''|(?<=\w)\\'", "'", inner)
        return Reading(stray, "'" + text.replace("'", "''") + "'", text)
    signs = list(_ESCAPE_OR_SIGN.finditer(inner))
    # The \n of C:\new would become a line end.
    safety: Safety = "unsafe" if re.search(r"""\\[^"']""", inner) else "safe"
    if not any(sign[0] == "\\" for sign in signs):
        return _escaped(stray, inner, safety)
    message = "a backslash in double quotes starts an escape; use single quotes"
    if re.search(r"\w\\'", inner):
        return _escaped(
            "an apostrophe needs no backslash; remove it", re.sub(r"(?<=\w)\\'", "'", inner), safety
        )
    # Whoever wrote \", \\ or \u00e9 knows of escapes, and may mean the others too.
    if any(sign[0] in ('\\"', "\\\\") or sign[0][1:2] == "u" for sign in signs):
        return _escaped(message, inner, "unsafe")
    return Reading(message, quoted(inner), inner)


def _escaped(message: str, inner: str, safety: Safety) -> Reading:
    """Keep the valid escapes, and escape the other backslashes and quotes."""
    text = '"' + _ESCAPE_OR_SIGN.sub(lambda sign: sign["escape"] or "\\" + sign[0], inner) + '"'
    if "\\" not in inner:
        return Reading(message, text, inner, safety)
    node = parse_yaml(text)
    return Reading(message, text, node and node.value, safety)
