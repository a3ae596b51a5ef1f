"""Markdown text with any line ends. The parsers below see only LF."""

import re
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

from vault_lint.syntax.body import BodyReader
from vault_lint.syntax.conflicts import find_conflicts
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.frontmatter import read_frontmatter
from vault_lint.syntax.leaves import Leaf
from vault_lint.syntax.regions import find_leaves

LeafFinder = Callable[[str, int], list[Leaf]]


def read_markdown(
    saved: str, facts: Facts, *, with_frontmatter: bool = True, leaves_of: LeafFinder = find_leaves
) -> tuple[dict[str, Any] | None, int]:
    """Collect the facts of `saved`. Returns its properties and where its body starts."""
    text = saved.replace("\r\n", "\n").replace("\r", "\n") if "\r" in saved else saved
    properties, body_start = read_frontmatter(text, facts) if with_frontmatter else (None, 0)
    leaves = leaves_of(text, body_start)
    BodyReader(text, facts).read(leaves)
    facts.problems.extend(find_conflicts(text, leaves))
    if len(text) == len(saved):
        return properties, body_start
    shortened = [crlf.start() - before for before, crlf in enumerate(re.finditer("\r\n", saved))]

    def in_saved(offset: int) -> int:
        return offset + bisect_left(shortened, offset)

    facts.move(in_saved)
    return properties, in_saved(body_start)
