"""A heading as its reader sees it, from which sites make its anchor."""

import re

from vault_lint.common.regex import regex

_MARKUP = regex(
    r"(?<!`)(?P<ticks>`++)(?P<code>.+?)(?<!`)(?P=ticks)(?!`)|\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|<(?P<address>[a-zA-Z][\w+.-]++:[^\s<>]*+|[^\s<>@]++@[^\s<>]++)>"
    r"|<!--.*?-->|</?[a-zA-Z][^<>]*+>"
    r"|!\[[^\[\]]*+\](?:\([^()]*+\)|\[[^\[\]]*+\])|\](?:\((?>[^()]|\([^()]*+\))*+\)|\[[^\[\]]*+\])"
    r"|(?<!\w)(?P<marks>_{1,3})(?P<stressed>[^\s_](?>[^_]|(?<=\w)_(?=[^\W_]))*+)(?P=marks)(?!\w)"
    r"|(?P<entity>&#?\w{1,32};)"
)
_LONGEST = 2000


def _shown(part: re.Match[str]) -> str:
    from html import unescape

    if code := part["code"]:
        return code[1:-1] if code[0] == code[-1] == " " and code.strip() else code
    if part["stressed"]:
        return shown_text(part["stressed"])
    return part["escaped"] or part["address"] or unescape(part["entity"] or "")


def shown_text(heading: str) -> str:
    """The heading without markup. Brackets and asterisks may remain, as every slug drops them."""
    return _MARKUP.sub(_shown, heading[:_LONGEST])
