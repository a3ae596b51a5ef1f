"""What block parsing yields: the source ranges that hold content, and the line patterns that open them."""

import re
from typing import Literal, NamedTuple

from vault_lint.model.note import Link
from vault_lint.model.text import regex

LeafKind = Literal[
    "paragraph",
    "heading",
    "underlined",  # a heading whose range includes its underline
    "callout",  # the first line of a quote, where it starts like a callout
    "row",
    "comment",
    "html",
    "definition",
    "footnote",  # the label alone
    "code",  # a fence, or a math block
    "indented",  # code
    "too-deep",
]
IN_LIST_ITEM = -1
ATX_HEADING = r"\#{1,6}(?:[ \t][^\n]*+)?(?![^\n])"
FENCE_OPENING = r"(?:`{3,}+(?![^`\n]*+`)|~{3,}+)"
DELIMITER_ROW = r"\|?(?>[ \t]*+:?-++:?[ \t]*+\|)*+(?:[ \t]*+:?-++:?)?[ \t]*+"
LIST_MARKER = r"(?:[-*+]|[0-9]{1,9}[.)])"
# The label, the destination and the title may each wrap; a new line starts with its quotes' markers.
# What could be a link of its own on a later line is left to be one.
DEFINITION = regex(
    r"""\[(?P<label>(?![\^\s]*\])(?!\^)(?>[^\[\]\\]|\\.){1,999}+)\]:
    [ \t]*+(?>\n[ \t>]*+(?!!?\[))?+(?!!?\[\[)
    (?:<(?P<angled>[^<>\n]*+)>|(?P<bare>[^\s<]\S*+))
    (?:[ \t]++(?:"[^\n]*"|'[^\n]*'|\([^\n]*\))
      |(?>[ \t]*+\n[ \t>]*+|[ \t]++)
       (?:"(?>[^"\\\[]|\\.)*+"|'(?>[^'\\\[]|\\.)*+'|\((?>[^()\\\[]|\\.)*+\))
    )?[ \t]*+(?![^\n])""",
    re.VERBOSE,
)
LABEL = regex(r"\[((?>[^\[\]\\]|\\.){1,999}+)\]")  # it ties a definition to its uses
_USED_LABEL = regex(LABEL.pattern + "(?!:)")


class Leaf(NamedTuple):
    """A range of the source. After its first line it includes the markers of enclosing quotes."""

    kind: LeafKind
    start: int
    end: int
    # Whose block id it would carry: the offset at which its top-level block ends, or IN_LIST_ITEM.
    owner: int
    nested: bool = False


def label_key(label: str) -> str:
    return " ".join(re.sub(r"\n[ \t>]*+", " ", label).casefold().split())


def used_labels(text: str) -> set[str]:
    return set(map(label_key, _USED_LABEL.findall(text)))


def definitions(text: str, leaves: list[Leaf]) -> dict[str, str]:
    """Each label's destination as it is written. The first definition counts."""
    defining = (leaf for leaf in reversed(leaves) if leaf.kind == "definition")
    found = (DEFINITION.match(text, leaf.start, leaf.end) for leaf in defining)
    return {label_key(match["label"]): match["angled"] or match["bare"] or "" for match in found if match}


def label_of_wikilink(text: str, link: Link) -> str:
    """To CommonMark, `[[leek]]` is the reference `[leek]` in brackets."""
    return label_key(text[link.start + link.form.embed + 2 : link.end - 2])
