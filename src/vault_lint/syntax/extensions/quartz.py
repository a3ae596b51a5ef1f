"""Quartz's block ids, which may hold an underscore and need no space before them."""

from vault_lint.common.regex import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.leaves import Leaf

_BLOCK_ID = regex(r"(\^[A-Za-z0-9_-]++)\s*+")


class _Quartz(Extension):
    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        """Add each id to the anchors, with its caret. `facts.blocks` keeps what Obsidian sees."""
        for leaf in leaves:
            caret = text.rfind("^", leaf.start, leaf.end) if leaf.kind in ("paragraph", "callout") else -1
            if caret >= 0 and (found := _BLOCK_ID.fullmatch(text, caret, leaf.end)):
                facts.anchors.append(found[1])


EXTENSION = _Quartz()
