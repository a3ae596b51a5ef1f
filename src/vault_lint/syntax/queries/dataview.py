"""The sources, links, tags and fields in a Dataview query. Bases share its `Expression`."""

import re
from collections.abc import Callable, Container
from functools import partial
from typing import Literal, NamedTuple

from vault_lint.model.note import Form, Link, Place, Quoting, Role, Style, Symbol, SymbolSyntax
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.targets import TAG, TAG_NAME, wiki_target

_ESCAPE = regex(r"""\\(["'\\])""")
_WIKILINK = regex(r"!?\[\[([^\[\]\n]++)\]\]")
_COMPARED: dict[str, Role] = {"folder": "folder", "path": "file"}
_EQUALITY = ("=", "==", "!=")
_JOINS = ("+", ".", "[", "-", "*")  # beside one of these, a string is only part of a value
EMOJI = r"\u200d\u231a-\u23ff\u2600-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff"  # they count as letters
# A string that is never closed takes the rest, since nothing after it can be read with confidence.
_TOKEN = regex(
    r"""(?P<string>"(?>[^"\\]++|\\.)*+")|(?P<unclosed>".*+)"""
    r"|(?P<comment>//[^\n]*+|<%(?>[^%<]++|%(?!>)|<(?!%))*+%>)|(?P<link>!?\[\[[^\[\]\n]++\]\])"
    rf"|(?P<tag>#{TAG_NAME})|(?P<name>(?![\d-])[\w{EMOJI}-]++)|\d[\w:-]*+|[!<>]=|\S",
    re.DOTALL,
)
_CLAUSES = frozenset(("from", "where", "sort", "group", "flatten", "limit"))
_RESERVED = _CLAUSES.union(
    ("without", "as", "and", "or", "true", "false", "null", "file", "this", "row", "rows")
)
_ALSO_FIELDS = ("sort", "by", "asc", "desc", "ascending", "descending")  # keywords only after a value
_BEFORE_VALUE = ("where", "sort", "by", "flatten", "and", "or", *",([=!<>+-*/", "!=")
_PAGES = ("this", "row", "rows", "frontmatter")  # what has a note's properties as its members
_FILE_LINKS = ("link", "inlinks", "outlinks")  # a link has the properties of its note
# In a TASK query these are the task's own, whatever properties its note has.
_TASK_FIELDS = frozenset(
    """status checked completed fullyCompleted text visual line lineCount path section tags outlinks link
    children task annotated parent blockId due completion created start scheduled""".split()  # noqa: SIM905
)
_DATE_WORDS = frozenset(("today", "now", "tomorrow", "yesterday", "sow", "eow", "som", "eom", "soy", "eoy"))


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


_NOTHING = Token("", "", 0, 0)


class Expression:
    """One query or formula. `offset` maps a position in `source` to the file."""

    def __init__(
        self,
        source: str,
        pattern: re.Pattern[str],
        offset: Callable[[int], int],
        facts: Facts,
        place: Place,
        quoting: Quoting = "",
    ) -> None:
        found = (match for match in pattern.finditer(source) if match.lastgroup != "comment")
        self.tokens = [Token(match.lastgroup or "", match[0], *match.span()) for match in found]
        self._offset, self._facts, self._quoting = offset, facts, quoting
        self._form = partial(form, place=place, quoting=quoting)

    def at(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING

    def follows(self, index: int, *texts: str) -> bool:
        """Whether these tokens come just before the one at `index`."""
        return all(self.at(index - back).text == text for back, text in enumerate(reversed(texts), 1))

    def is_argument(self, index: int) -> bool:
        """Whether the token is a whole argument, and not part of one that is computed."""
        return self.at(index - 1).text in ("(", ",") and self.at(index + 1).text in (")", ",")

    def compared_role(self, index: int) -> Role:
        """The role of a string that is compared with `file.folder` or `file.path`, on either side."""
        before, after = self.at(index - 1).text, self.at(index + 1).text
        if before in _EQUALITY and after not in _JOINS and self.follows(index - 2, "file", "."):
            return _COMPARED.get(self.at(index - 2).text, "")
        is_whole = before not in _JOINS and self.at(index + 5).text not in _JOINS
        if after in _EQUALITY and is_whole and self.follows(index + 4, "file", "."):
            return _COMPARED.get(self.at(index + 4).text, "")
        return ""

    def _add(self, target: str, whole: tuple[int, int], written: tuple[int, int], how: Form) -> None:
        start, end, first, last = map(self._offset, (*whole, *written))
        self._facts.references.append(Link(target, start, end, first, last, how))

    def add_path(self, string: Token, role: Role, *, doubtful: bool = False) -> None:
        if (value := _value(string)).strip("/ ") and "://" not in value:
            how = self._form("text", role=role, quote=string.text[0], doubtful=doubtful)
            self._add(nfc(value), (string.start, string.end), (string.start + 1, string.end - 1), how)

    def add_link(self, token: Token) -> None:
        """A wikilink, or a string that holds one or just its target."""
        quote = token.text[0] if token.kind == "string" else ""
        written, start = (token.text[1:-1], token.start + 1) if quote else (token.text, token.start)
        whole = start, start + len(written)
        style: Style = "text"
        if brackets := _WIKILINK.fullmatch(written):
            written, start, style = brackets[1], start + brackets.start(1), "wiki"
        target, first, last = wiki_target(written)
        target = _ESCAPE.sub(r"\1", target) if quote else target
        if target[:1] not in ("", "#") and ":" not in target.partition("#")[0]:
            self._add(
                target, whole, (start + first, start + last), self._form(style, role="link", quote=quote)
            )

    def add_symbol(
        self, kind: Literal["tag", "property"], token: Token, syntax: SymbolSyntax = "text"
    ) -> None:
        name, start, end = token.text, token.start, token.end
        if token.kind == "string":
            name, start, end, syntax = _value(token), start + 1, end - 1, '"' if name[0] == '"' else "'"
        if kind == "tag":
            if not (tag := TAG.fullmatch(name)):
                return
            name, start = tag[1], start + tag.start(1)
        if name:
            span = self._offset(start), self._offset(end)
            self._facts.symbols.append(Symbol(kind, name, *span, syntax, self._quoting))


def _value(string: Token) -> str:
    return _ESCAPE.sub(r"\1", string.text[1:-1])


def read_query(source: str, offset: Callable[[int], int], facts: Facts, *, inline: bool = False) -> None:
    query = Expression(source, _TOKEN, offset, facts, "query")
    _mark_fields(query)
    clause, shadowed, pages = "", _shadowed(query), _page_parameters(query)
    for index, token in enumerate(query.tokens):
        if token.kind == "link":
            query.add_link(token)
        elif token.kind == "tag":
            query.add_symbol("tag", token)
        elif token.kind == "string":
            _read_string(query, index, clause)
        elif clause == "from" and token.text in ("=", "!=", ","):
            clause = ""  # it was a field of that name
        elif token.kind in ("name", "field"):
            if _starts_clause(query, index):
                clause = token.text.lower()
            elif clause != "from" and index not in shadowed and _is_field(query, index, inline, pages):
                query.add_symbol("property", token, "field")


def is_keyword(name: str) -> bool:
    """Whether a field with this name must be written as `row["name"]`."""
    return name.lower() in _RESERVED or name.lower() in _ALSO_FIELDS


def _starts_clause(query: Expression, index: int) -> bool:
    token = query.at(index)
    return token.text.lower() in _CLAUSES and token.kind != "field" and not query.follows(index, ".")


def _mark_fields(query: Expression) -> None:
    """Tell a field named like a keyword from the keyword, as in `SORT desc DESC`."""
    for index, token in enumerate(query.tokens):
        if (name := token.text.lower()) not in _ALSO_FIELDS:
            continue
        earlier, before, after = (query.at(index + step).text.lower() for step in (-2, -1, 1))
        is_first = before in ("table", "list") or (earlier, before) == ("without", "id")
        is_value = before in _BEFORE_VALUE and query.at(index - 1).kind != "field"
        if is_value or (is_first and (name != "sort" or after in ("", ",", "as", *_CLAUSES))):
            query.tokens[index] = token._replace(kind="field")


def _shadowed(query: Expression) -> set[int]:
    """The tokens that name something other than a property: a task's field, an alias or a parameter."""
    tokens, clause, header_end = query.tokens, "", len(query.tokens)
    bound = {*_TASK_FIELDS} if query.at(0).text.lower() == "task" else set()
    parameters: list[set[str]] = [set()]  # for each bracket that is open
    of_group: set[str] = set()  # its `rows` do not have these
    found: set[int] = set()

    def is_bound(index: int) -> bool:
        name, owner = tokens[index].text, query.at(index - 2).text if query.follows(index, ".") else "row"
        return (name in bound and owner in ("row", "rows")) or (name in of_group and owner == "row")

    for index, token in enumerate(tokens):
        if _starts_clause(query, index):
            clause, header_end = token.text.lower(), min(header_end, index)
            of_group.update(["key"] if clause == "group" and query.at(index + 2).text != "key" else [])
        elif clause in ("flatten", "group") and query.at(index - 1).text.lower() == "as":
            (bound if clause == "flatten" else of_group).add(token.text.strip('"'))
        elif token.text in ("(", "[", "{"):
            parameters.append(parameters[-1])
        elif token.text in (")", "]", "}") and parameters[1:]:
            parameters.pop()
        elif token.text == ">" and query.follows(index, ")", "="):
            first = index - 3
            while query.at(first).kind == "name" or query.at(first).text == ",":
                first -= 1
            found.update(range(first, index))
            parameters[-1] = parameters[-1].union(name.text for name in tokens[first + 1 : index - 2])
        elif is_bound(index) or (token.text in parameters[-1] and not query.follows(index, ".")):
            found.add(index)
    # The columns are computed last, so they see every alias.
    return found.union(index for index in range(header_end) if is_bound(index))


def _is_page(query: Expression, end: int) -> bool:
    """Whether what ends at this token is surely a page, a link to one, or a list of those."""
    if query.at(end).text == "]" and query.follows(end - 1, "[") and query.at(end - 1).text.isdecimal():
        end -= 3
    token = query.at(end)
    if token.text == ")":
        return query.follows(end - 1, "link", "(")
    is_files_link = token.text in _FILE_LINKS and query.follows(end, "file", ".")
    return is_files_link or token.kind == "link" or token.text in _PAGES


def _page_parameters(query: Expression) -> set[str]:
    """The parameters that only stand for pages, as in `map(rows, (r) => r.crop)`."""
    places = [index for index in range(len(query.tokens)) if query.follows(index + 4, ")", "=", ">")]
    others = {query.at(index).text for index in places if not _is_page(query, index - 3)}
    return {query.at(index).text for index in places} - others


def _is_field(query: Expression, index: int, inline: bool, pages: Container[str]) -> bool:
    name, before = query.at(index).text.lower(), query.at(index - 1).text.lower()
    if query.at(index + 1).text in ("(", ":"):
        return False
    if before == ".":
        return name != "file" and (_is_page(query, index - 2) or query.at(index - 2).text in pages)
    if name in _ALSO_FIELDS:
        return not inline and query.at(index).kind == "field"
    # An inline expression has no row, and a query starts with its type.
    if inline or index == 0 or name in _RESERVED or before in ("as", "without"):
        return False
    return not before[:1].isdecimal() and not (name in _DATE_WORDS and query.follows(index, "date", "("))


def _read_string(query: Expression, index: int, clause: str) -> None:
    string = query.at(index)
    if clause == "from":
        query.add_path(string, "path" if query.follows(index, "csv", "(") else "source")
    elif role := query.compared_role(index):
        query.add_path(string, role)
    elif query.follows(index, "[") and _is_page(query, index - 2) and query.at(index + 1).text == "]":
        query.add_symbol("property", string)
    elif query.is_argument(index):
        if query.follows(index, "link", "("):
            query.add_link(string)
        elif any(query.follows(index, field, ",") for field in ("tags", "etags")):
            query.add_symbol("tag", string)
        elif any(query.follows(index, "startswith", "(", "file", ".", field, ",") for field in _COMPARED):
            query.add_path(string, "folder", doubtful=True)  # it may be part of a folder's name
