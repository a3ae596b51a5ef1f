"""A Dataview query, in a fence or inline: its sources, links, tags and fields."""

import re
from collections.abc import Callable

from vault_lint.common.regex import regex
from vault_lint.syntax.expressions import STRING, Expression
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.inline import TAG_NAME

_TOKEN = regex(
    STRING.format('"')
    + r"|(?P<comment>//[^\n]*+|<%(?>[^%<]++|%(?!>)|<(?!%))*+%>)|(?P<link>!?\[\[[^\[\]\n]++\]\])"
    + rf"|(?P<tag>#{TAG_NAME})|(?P<name>[^\W\d][\w-]*+)|\d[\w:-]*+|[!<>]=|\S",
    re.DOTALL,
)
_CLAUSES = frozenset(("from", "where", "sort", "group", "flatten", "limit"))
_RESERVED = _CLAUSES.union(
    ("list", "table", "task", "calendar", "without", "by", "as", "and", "or", "true", "false", "null"),
    ("asc", "desc", "ascending", "descending", "file", "this", "row", "rows"),
)
_DATE_WORDS = frozenset(
    ("today", "now", "tomorrow", "yesterday", "sow", "eow", "som", "eom", "soy", "eoy"),
)


def read_query(source: str, offset: Callable[[int], int], facts: Facts) -> None:
    query = Expression(source, _TOKEN, offset, facts, "query")
    clause = ""
    for index, token in enumerate(query.tokens):
        if token.kind == "link":
            query.add_link(token)
        elif token.kind == "tag":
            query.add_symbol("tag", token)
        elif token.kind == "string":
            _read_string(query, index, clause)
        elif clause == "from" and token.text in ("=", "!=", ","):
            clause = ""  # it was a field of that name
        elif token.kind == "name":
            if token.text.lower() in _CLAUSES and not query.follows(index, "."):
                clause = token.text.lower()
            elif clause != "from" and _is_field(query, index):
                query.add_symbol("property", token, "field")


def _is_field(query: Expression, index: int) -> bool:
    name, before = query.at(index).text.lower(), query.at(index - 1).text.lower()
    if name in _RESERVED or query.at(index + 1).text == "(" or before in ("as", "without"):
        return False
    if before == ".":
        owner = query.at(index - 2)
        return owner.kind == "link" or owner.text in ("this", "row", "rows", "frontmatter")
    return not before[:1].isdecimal() and not (name in _DATE_WORDS and query.follows(index, "date", "("))


def _read_string(query: Expression, index: int, clause: str) -> None:
    string = query.at(index)
    if clause == "from":
        query.add_path(string, "path" if query.follows(index, "csv", "(") else "source")
    elif role := query.compared_role(index):
        query.add_path(string, role)
    elif query.follows(index, "row", "[") and query.at(index + 1).text == "]":
        query.add_symbol("property", string)
    elif query.is_argument(index):
        if query.follows(index, "link", "("):
            query.add_link(string)
        elif any(query.follows(index, field, ",") for field in ("tags", "etags")):
            query.add_symbol("tag", string)
        elif any(
            query.follows(index, "startswith", "(", "file", ".", one, ",") for one in ("folder", "path")
        ):
            query.add_path(string, "folder", doubtful=True)  # it may be part of a folder's name
