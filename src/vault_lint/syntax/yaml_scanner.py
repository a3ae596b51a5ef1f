"""ruamel.yaml's pure scanner, corrected where it follows YAML 1.1 and Obsidian's parser follows 1.2."""

import re
from typing import Any

from ruamel.yaml import tokens
from ruamel.yaml.scanner import Scanner, ScannerError

from vault_lint.common.regex import regex
from vault_lint.model.text import indent_of
from vault_lint.syntax.yaml_tree import TAB_INDENTS

_BLANK = "\0 \t\r\n"
_FLOW_ENDS = _BLANK + ",[]{}"
_WORD = regex(r"(?>[^\0 \t\r\n:]++|:(?![\0 \t\r\n]))*+")
_WORD_IN_FLOW = regex(r"(?>[^\0 \t\r\n:,\[\]{}]++|:(?![\0 \t\r\n,\[\]{}]))*+")
_GAP = regex(r"[ \t\r\n]*+")
_GAP_AND_COMMENTS = regex(r"(?>[ \t\r\n]++|#[^\0\r\n]*+)*+")
_LINE_END = regex(r"\r\n?|\n")
_DOCUMENT_MARK = regex(r"(?:---|\.\.\.)[\0 \t\r\n]")
_TAG_IN_FLOW = regex(r"!(?P<second>!?)(?P<name>[\w-]*+)(?=[,\]}])")


class Yaml12Scanner(Scanner):
    _last: Any = None  # the token before the one that is being scanned

    def _ahead(self, pattern: re.Pattern[str]) -> str:
        """The reader holds all of a text that is given as a string, with a NUL after it."""
        found = pattern.match(self.reader.buffer, self.reader.pointer)
        return found[0] if found else ""

    def _error(self, problem: str) -> ScannerError:
        return ScannerError(None, None, problem, self.reader.get_mark())

    def fetch_more_tokens(self) -> None:
        super().fetch_more_tokens()
        self._last = self.tokens[-1]

    def stale_possible_simple_keys(self) -> None:
        """Between braces, a key may take several lines."""
        for level, key in self.possible_simple_keys.items():
            if self.flow_context[level - 1 : level] == ["{"]:
                key.line = self.reader.line
        super().stale_possible_simple_keys()

    def scan_to_next_token(self) -> None:
        """A tab may separate, but only spaces indent."""
        gap = self._ahead(_GAP_AND_COMMENTS)
        starts_line = not self.reader.column or "\n" in gap or "\r" in gap
        self.reader.forward(len(gap))
        if self.flow_level or self.reader.peek() == "\0":
            return
        lead = _LINE_END.split(gap)[-1]
        if "\t" not in lead:
            self.allow_simple_key |= starts_line
        elif starts_line and indent_of(lead) <= self.indent:
            raise self._error(TAB_INDENTS)
        else:
            self.allow_simple_key = False

    def _stands_alone(self) -> bool:
        return self.reader.peek(1) in (_FLOW_ENDS if self.flow_level else _BLANK)

    def check_key(self) -> bool:
        return self._stands_alone()

    def check_value(self) -> bool:
        """After JSON's kind of key, the colon needs no space."""
        is_json = isinstance(self._last, tokens.FlowSequenceEndToken | tokens.FlowMappingEndToken) or (
            isinstance(self._last, tokens.ScalarToken) and not self._last.plain
        )
        return self._stands_alone() or (bool(self.flow_level) and is_json)

    def check_plain(self) -> bool:
        first = self.reader.peek()
        return not self._stands_alone() if first in "-?:" else first not in _FLOW_ENDS + "#&*!|>'\"%@`"

    def scan_plain(self) -> Any:
        reader, pieces, joint = self.reader, [], ""
        start = end = reader.get_mark()
        while word := self._ahead(_WORD_IN_FLOW if self.flow_level else _WORD):
            pieces += [joint, word]
            reader.forward(len(word))
            end = reader.get_mark()
            gap = self._ahead(_GAP)
            *above, lead = _LINE_END.split(gap)
            after = reader.pointer + len(gap)
            if (
                not gap
                or reader.buffer[after] in "#\0"
                or (above and indent_of(lead) <= self.indent and not self.flow_level)
            ):
                break
            if above and not lead and _DOCUMENT_MARK.match(reader.buffer, after):
                break
            joint = ("\n" * (len(above) - 1) or " ") if above else gap
            reader.forward(len(gap))
        return tokens.ScalarToken("".join(pieces), True, start, end)

    def scan_tag(self) -> Any:
        """In brackets, a comma or a bracket ends a tag."""
        found = _TAG_IN_FLOW.match(self.reader.buffer, self.reader.pointer) if self.flow_level else None
        if not found or not found["name"]:
            return super().scan_tag()
        start = self.reader.get_mark()
        self.reader.forward(len(found[0]))
        return tokens.TagToken(("!" + found["second"], found["name"]), start, self.reader.get_mark())

    def scan_block_scalar_indentation(self) -> Any:
        """Blank lines before the text may be shorter than its indentation, but not longer."""
        reader, breaks, widest = self.reader, [], 0
        end = reader.get_mark()
        while reader.peek() in " \r\n":
            if reader.peek() == " ":
                reader.forward()
                widest = max(widest, reader.column)
            else:
                breaks.append(self.scan_line_break())
                end = reader.get_mark()
        if reader.peek() == "\t" and not reader.column:
            raise self._error(TAB_INDENTS)
        if self.indent < reader.column < widest and reader.peek() != "\0":
            raise self._error("a blank line above this one has more spaces than this one; empty it")
        return breaks, widest, end
