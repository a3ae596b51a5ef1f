"""The labels that tie a reference definition to its uses."""

import re

from vault_lint.common.regex import regex
from vault_lint.model.note import Link

LABEL = regex(r"\[((?>[^\[\]\\]|\\.){1,999}+)\]")


def label_key(label: str) -> str:
    return " ".join(re.sub(r"\n[ \t>]*+", " ", label).casefold().split())


def label_of_wikilink(text: str, link: Link) -> str:
    """To CommonMark, `[[leek]]` is the reference `[leek]` in brackets."""
    return label_key(text[link.start + link.form.embed + 2 : link.end - 2])
