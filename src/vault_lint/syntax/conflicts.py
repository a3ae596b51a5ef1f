"""Merge conflict markers outside code."""

import re
from bisect import bisect_right

from vault_lint.common.regex import regex
from vault_lint.model.note import Problem
from vault_lint.syntax.leaves import Leaf

_MARKER = regex(r"^\ufeff?(<{7}(?: [^\n]*)?|={7}|>{7} \S[^\n]*)$", re.MULTILINE)


def find_conflicts(text: str, leaves: list[Leaf]) -> list[Problem]:
    """One problem per conflict, at the first of its markers that is left."""
    if "<<<<<<<" not in text and ">>>>>>>" not in text:
        return []
    code = [leaf for leaf in leaves if leaf.kind in ("code", "indented")]
    code_starts = [leaf.start for leaf in code]
    problems = []
    previous = ">"
    is_open = False
    for marker in _MARKER.finditer(text):
        start, sign = marker.start(1), marker[1][0]
        index = bisect_right(code_starts, start)
        if index and start < code[index - 1].end:
            continue
        # Alone, ======= underlines a heading and >>>>>>> is a deep quote.
        if (sign == "<" and len(marker[1]) > 8) or (sign == ">" and previous == "=" and not is_open):
            message = "a merge conflict is unresolved; keep one side and remove the markers"
            problems.append(Problem("conflict", message, start, marker.end()))
            is_open = True
        is_open = is_open and sign != ">"
        previous = sign
    return problems
