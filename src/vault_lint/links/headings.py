"""How Obsidian compares headings."""

from functools import lru_cache

from vault_lint.common.regex import regex
from vault_lint.model.paths import nfc

_PUNCTUATION = regex(r"""[!"#$%&()*+,.:;<=>?@^`{|}~/\[\]\\]""")
_NOT_IN_FRAGMENT = regex(r"[#|^:\\\[\]]|%%")


def as_fragment(title: str) -> str:
    return " ".join(_NOT_IN_FRAGMENT.sub(" ", title).split())


@lru_cache(maxsize=1 << 14)
def heading_key(text: str) -> str:
    """The form in which a heading and a link to it are compared."""
    return " ".join(_PUNCTUATION.sub(" ", nfc(text)).split()).lower()
