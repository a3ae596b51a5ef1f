"""What the query languages of Bases and Dataview share: tokens, and strings that name something."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from vault_lint.common.regex import regex
from vault_lint.model.note import Link, Place, Quoting, Role, Style, Symbol, SymbolSyntax
from vault_lint.model.paths import nfc
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.inline import TAG_NAME
from vault_lint.syntax.targets import wiki_target

# A string that is never closed takes the rest, since nothing after it can be read with confidence.
STRING = r"""(?P<string>{0}(?>[^{0}\\]++|\\.)*+{0})|(?P<unclosed>{0}.*+)"""
_ESCAPE = regex(r"""\\(["'\\])""")
_WIKILINK = regex(r"!?\[\[([^\[\]\n]++)\]\]")
_TAG = regex(rf"#?({TAG_NAME})")
_COMPARED: dict[str, Role] = {"folder": "folder", "path": "file"}
_EQUALITY = ("=", "==", "!=")
_JOINS = ("+", ".", "[", "-", "*")  # beside one of these, a string is only part of a value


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
        found = (one for one in pattern.finditer(source) if one.lastgroup != "comment")
        self.tokens = [Token((one.lastgroup or "").rstrip("_"), one[0], *one.span()) for one in found]
        self._offset, self._facts, self._place, self._quoting = offset, facts, place, quoting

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

    def _add(self, target: str, whole: tuple[int, int], written: tuple[int, int], **how: object) -> None:
        spans = map(self._offset, (*whole, *written))
        how = {"place": self._place, "quoting": self._quoting, **how}
        self._facts.references.append(Link(target, *spans, form(**how)))  # type: ignore[call-arg,arg-type]

    def add_path(self, string: Token, role: Role, *, doubtful: bool = False) -> None:
        if (value := _value(string)).strip("/ ") and "://" not in value:
            span = string.start + 1, string.end - 1
            self._add(
                nfc(value), string[2:], span, style="text", role=role, quote=string.text[0], doubtful=doubtful
            )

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
            self._add(target, whole, (start + first, start + last), style=style, role="link", quote=quote)

    def add_symbol(
        self, kind: Literal["tag", "property"], token: Token, syntax: SymbolSyntax = "text"
    ) -> None:
        name, start, end = token.text, token.start, token.end
        if token.kind == "string":
            name, start, end, syntax = _value(token), start + 1, end - 1, '"' if name[0] == '"' else "'"
        if kind == "tag":
            if not (tag := _TAG.fullmatch(name)):
                return
            name, start = tag[1], start + tag.start(1)
        if name:
            span = self._offset(start), self._offset(end)
            self._facts.symbols.append(Symbol(kind, name, *span, syntax, self._quoting))


def _value(string: Token) -> str:
    return _ESCAPE.sub(r"\1", string.text[1:-1])
