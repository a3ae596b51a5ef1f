"""Between our offsets in code points and the protocol's positions, in the encoding that the client chose."""

from bisect import bisect_right

from lsprotocol import types

from vault_lint.model.text import Lines, Span, encode


class Positions:
    def __init__(self, encoding: str) -> None:
        self._encoding = encoding

    def _units(self, text: str) -> int:
        if text.isascii() or self._encoding == "utf-32":
            return len(text)
        if self._encoding == "utf-8":
            return len(encode(text))
        return len(text.encode("utf-16-le", "surrogatepass")) // 2

    def position(self, lines: Lines, offset: int) -> types.Position:
        line, column = lines.position(offset)
        return types.Position(line - 1, self._units(lines.text[max(offset - column + 1, 0) : offset]))

    def range(self, lines: Lines, span: tuple[int, int]) -> types.Range:
        return types.Range(self.position(lines, span[0]), self.position(lines, span[1]))

    def offset(self, lines: Lines, position: types.Position) -> int:
        """Return a position's offset. One past the end of its line, or of the text, means that end."""
        if position.line >= lines.position(len(lines.text))[0]:
            return len(lines.text)
        start, end = lines.span(position.line + 1)
        offsets = range(start, min(end, start + position.character) + 1)
        fitting = bisect_right(offsets, position.character, key=lambda at: self._units(lines.text[start:at]))
        return offsets[fitting - 1]

    def span(self, lines: Lines, within: types.Range) -> Span:
        return Span(self.offset(lines, within.start), self.offset(lines, within.end))
