"""Write a new name or path into a query, with the escapes that its place needs."""

import json

from vault_lint.common.regex import regex
from vault_lint.model.note import Quoting, Symbol
from vault_lint.model.plan import Edit
from vault_lint.syntax.quoted import escaped

_ENDS_PLAIN_YAML = regex(r": |:$| #|\n")


def in_query(text: str, quote: str, quoting: Quoting) -> str | None:
    """`text` as part of a query's string, which may itself be part of a YAML or JSON string."""
    if quote:
        text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return None if quoting == "plain" and _ENDS_PLAIN_YAML.search(text) else escaped(text, quoting)


def renamed_symbol(path: str, text: str, symbol: Symbol, name: str) -> Edit | None:
    """The edit to `text` that gives the symbol a new name; None if the name cannot be written there."""
    start, syntax, quote = symbol.start, symbol.syntax, ""
    if syntax in ('"', "'"):
        quote = syntax
    elif syntax != "text" and not (name.replace("-", "_") if syntax == "field" else name).isidentifier():
        name = f"[{json.dumps(name, ensure_ascii=False)}]"
        if text.endswith(".", 0, start):
            start -= 1
        else:
            name = ("row" if syntax == "field" else "note") + name
    written = in_query(name, quote, symbol.quoting)
    return None if written is None else Edit(path, start, symbol.end, written)
