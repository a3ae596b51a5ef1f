"""Text as saved: lossless decoding, and offsets as lines and columns."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from io import StringIO
from itertools import accumulate
from typing import Any, AnyStr, Literal, NamedTuple, cast

BOM = "\ufeff"
UTF16_BOMS = (b"\xff\xfe", b"\xfe\xff")
LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    """Code-point offsets into `decode(data)`; the end is exclusive."""

    start: int
    end: int


def decode(data: bytes) -> str:
    """Keep the BOM, line ends and stray bytes, so that `encode` gives back the same bytes."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def without_marks(text: str, form: Literal["NFD", "NFKD"] = "NFD") -> str:
    """The text, decomposed, without its accents and other combining marks."""
    return "".join(sign for sign in unicodedata.normalize(form, text) if not unicodedata.combining(sign))


def text_start(text: str) -> int:
    """Where a file's text starts. Offsets count a BOM, which is no part of the first line."""
    return int(text.startswith(BOM))


def without_bom(text: str) -> str:
    return text[text_start(text) :]


def bom_as_space(text: str) -> str:
    """The text for a JSON parser, with its offsets unchanged."""
    return without_bom(text).rjust(len(text))


class Lines:
    """Turns offsets into 1-based lines and columns. A BOM takes no column."""

    def __init__(self, text: str) -> None:
        self.text = text
        lines = StringIO(text + " ", newline="").readlines()  # `splitlines` splits at more than line ends
        self._starts = [text_start(text), *accumulate(map(len, lines[:-1]))]

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) or 1
        return line, max(offset - self._starts[line - 1], 0) + 1

    def span(self, line: int) -> Span:
        """The line without its line end."""
        start = self._starts[min(line, len(self._starts)) - 1]
        end = LINE_END.search(self.text, start)
        return Span(start, end.start() if end else len(self.text))

    def line(self, line: int) -> str:
        starts = self._starts
        if line < len(starts):
            return self.text[starts[line - 1] : starts[line]].rstrip("\r\n")
        return self.text[starts[-1] :]


def line_end(text: str) -> str:
    """The first line end in the text, or a line feed if it has none."""
    found = LINE_END.search(text)
    return found[0] if found else "\n"


def with_lf(text: str) -> str:
    """The text with a line feed for every line end."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_start(text: str, offset: int) -> int:
    return max(text.rfind("\n", 0, offset), text.rfind("\r", 0, offset)) + 1


def indent_of(line: str) -> int:
    """The number of spaces that start the line."""
    return len(line) - len(line.lstrip(" "))


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(2, "note")` is "2 notes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(items: Sequence[str], most: int = 10) -> list[str]:
    return [*items[:most], f"and {len(items) - most:,} more"] if len(items) > most else list(items)


class LazyPattern:
    """A pattern that is compiled on first use. A run uses few of them, and each takes about 0.3 ms."""

    def __init__(self, source: str | bytes, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # later calls go straight to the compiled pattern
        return value


def regex(source: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Use this in place of `re.compile` at the top of a module. Call its methods; `re.sub` cannot take it."""
    return cast("re.Pattern[AnyStr]", LazyPattern(source, flags))
