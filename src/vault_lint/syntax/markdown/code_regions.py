"""Which parts of a note are not prose. Patterns find them, since the text may have its links blanked out."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import Literal, NamedTuple

from vault_lint.model.text import regex

# A fence in one of these languages is shown as code. Any other may be a plugin's, which can name anything.
_LANGUAGES = frozenset(
    """bash bat c c# c++ clojure cmd conf console cpp cs csharp css dart diff dockerfile elixir go graphql
    haskell html http ini java javascript js json jsonc jsx kotlin latex lisp log lua makefile markdown
    math md mermaid nix perl php plaintext powershell ps1 py python r rb ruby rust scala scss sh shell
    sql swift tex text toml ts tsx txt typescript vim xml yaml yml zig zsh""".split()  # noqa: SIM905
)
_REGION = regex(
    r"""(?ms)\A\ufeff?---\n(?P<properties>.*?)^---
      | (?P<comment>^%%[^\n]*+\n)?^[ \t>]*+(?P<marker>`{3,}+|~{3,}+)[ \t]*+(?P<language>[^\s`]*+)[^\n`]*+\n
        .*?(?:^[ \t>]*+(?P=marker)|\Z)
      | `[^`\n]++`""",
    re.VERBOSE,
)
_PROPERTY = regex(r"""(?m)^["']?([^\s:"'#-][^\n:"']*+)["']?:.*+(?>\n[ \t-].*+)*+""")
_NAMING_KEYS = ("title", "alias", "aliases", "cssclass", "cssclasses")  # they give the note's own names


class Region(NamedTuple):
    """A fence is a "plugin"'s or "code". "inline" is inline code, or a fence without a language."""

    kind: Literal["prose", "property", "tags", "plugin", "inline", "code"]
    key: str = ""  # a property's, or a fence's language


PROSE = Region("prose")


class Regions:
    """The regions of a text with LF line ends."""

    def __init__(self, text: str) -> None:
        self._spans = list(_spans(text))

    def at(self, offset: int) -> Region:
        place = bisect_right(self._spans, offset, key=itemgetter(0)) - 1
        return self._spans[place][2] if place >= 0 and offset < self._spans[place][1] else PROSE


def _spans(text: str) -> Iterator[tuple[int, int, Region]]:
    for found in _REGION.finditer(text):
        language = (found["language"] or "").lower()
        if found["properties"] is not None:
            for entry in _PROPERTY.finditer(text, *found.span("properties")):
                if (key := entry[1].strip().lower()) not in _NAMING_KEYS:
                    yield *entry.span(), Region("tags" if key in ("tag", "tags") else "property", key)
        elif found["comment"] or (language and language not in _LANGUAGES):  # a board hides its settings
            yield *found.span(), Region("plugin", language)
        else:
            yield *found.span(), Region("code" if language else "inline", language)
