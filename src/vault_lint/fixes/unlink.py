"""Turn a link that stays broken into the text that a reader sees."""

import re

from vault_lint.fixes.links import link_fix
from vault_lint.model.finding import Fault
from vault_lint.model.plan import Edit, Fix
from vault_lint.syntax.yaml_splice import line_start
from vault_lint.vault.fragments import fragment_pieces
from vault_lint.vault.vault import Vault

UNLINKED_RULES = ("broken-link", "missing-attachment")
# At the start of a line, these would begin a heading, a list or a quote.
_BLOCK_MARK = re.compile(r"\d+(?=[.)](?:\s|$))|(?=(?:#{1,6}|[-+*])(?:\s|$)|>|```|~~~|[-=]+$)")
_ONLY_MARKS = re.compile(r"(?:[\s>\ufeff]|[-+*] |\d+[.)] )*+")


def unlink(vault: Vault, fault: Fault) -> Fix | None:
    source, link = fault.path, fault.link
    if link is None or link.form.embed or link.form.cited or link.form.style not in ("wiki", "markdown"):
        return None
    text, start, end = vault.text(source), link.start, link.end
    if link.form.style == "markdown":
        first, last = start + 1, text.rindex("](", start, link.target_start)
    else:
        pipe = text.find("|", link.target_end, end)
        first, last = (pipe + 1, end - 2) if pipe >= 0 else (end, end)
    label = text[first:last]
    if not label.strip():
        label = " > ".join(
            piece.strip() for piece in fragment_pieces(text[link.target_start : link.target_end])
        )
    elif link.form.style == "wiki":
        label = label.strip()
    if (
        not link.form.quoting
        and _ONLY_MARKS.fullmatch(text, line_start(text, start), start)
        and (mark := _BLOCK_MARK.match(label))
    ):
        label = f"{mark[0]}\\{label[mark.end() :]}"
    return link_fix(vault, fault, f'unlink "{link.target}"', [Edit(source, start, end, label)], "unsafe")
