"""Turn a link that stays broken into the text that a reader sees."""

import re

from vault_lint.links.fragments import fragment_pieces
from vault_lint.model.diagnostic import Diagnostic
from vault_lint.model.plan import Edit, Fix
from vault_lint.model.text import line_start
from vault_lint.rules.link_diagnostics import link_fix
from vault_lint.vault.vault import Vault

UNLINKED_RULES = ("broken-link", "missing-attachment")
# At the start of a line, these would begin a heading, a list or a quote.
_BLOCK_MARK = re.compile(r"\d+(?=[.)](?:\s|$))|(?=(?:#{1,6}|[-+*])(?:\s|$)|>|```|~~~|[-=]+$)")
_ONLY_MARKS = re.compile(r"(?>[\s>\ufeff]|[-+*] |\d+[.)] )*+")
# Plain text inside a wikilink, and outside one an HTML tag, a tag or emphasis.
_INLINE_MARK = re.compile(r"(?<!\\)<(?=[A-Za-z/!?])|(?<!\S)#(?=[^\W\d])")
_EMPHASIS = re.compile(r"\*+\S[^*]*\*+|(?<!\w)_+\S.*?_+(?!\w)")


def _as_text(label: str, *, is_name: bool) -> str:
    """Escape markup. A label keeps its emphasis; a name such as `__init__` does not."""
    if is_name:
        label = _EMPHASIS.sub(lambda found: re.sub(r"[*_]", r"\\\g<0>", found[0]), label)
    return _INLINE_MARK.sub(r"\\\g<0>", label)


def unlink(vault: Vault, diagnostic: Diagnostic) -> Fix | None:
    source, link = diagnostic.path, diagnostic.link
    if link is None or link.form.embed or link.form.cited or link.form.style not in ("wiki", "markdown"):
        return None
    text, start, end = vault.text(source), link.start, link.end
    if link.form.style == "markdown":
        first, last = start + 1, text.rindex("](", start, link.target_start)
    else:
        pipe = text.find("|", link.target_end, end)
        first, last = (pipe + 1, end - 2) if pipe >= 0 else (end, end)
    label = text[first:last]
    if is_name := not label.strip():
        label = " > ".join(
            piece.strip() for piece in fragment_pieces(text[link.target_start : link.target_end])
        )
    elif link.form.style == "wiki":
        label = label.strip()
    if not link.form.quoting and (is_name or link.form.style == "wiki"):
        label = _as_text(label, is_name=is_name)
    if (
        not link.form.quoting
        and _ONLY_MARKS.fullmatch(text, line_start(text, start), start)
        and (mark := _BLOCK_MARK.match(label))
    ):
        label = f"{mark[0]}\\{label[mark.end() :]}"
    return link_fix(
        vault, diagnostic, f'unlink "{link.target}"', [Edit(source, start, end, label)], "unsafe", to=None
    )
