"""Tags that are typed in frontmatter with their #, and that YAML therefore reads as a comment."""

import re
from collections.abc import Iterator

from vault_lint.common.regex import regex
from vault_lint.model.note import Problem
from vault_lint.syntax.inline import TAG_NAME

_TAGS = regex(
    r"""^["']?tags?["']?:(?P<rest>[ \t][^\n]*+)?(?P<below>(?>\n(?=[ #\n-])[^\n]*+)*+)""",
    re.MULTILINE | re.IGNORECASE,
)
_HASH_TAGS = rf"\#(?!\d++(?![^\s,])){TAG_NAME}(?>[ \t,]++\#?{TAG_NAME})*+,?(?=[ \t]*+$|[ \t]++\#[ \t])"
_AFTER_KEY = regex(rf"[ \t]++({_HASH_TAGS})")
_AFTER_DASH = regex(rf"^ *+-[ \t]++({_HASH_TAGS})", re.MULTILINE)
_BELOW_KEY = regex(rf"\n ++({_HASH_TAGS})[ \t]*+(?=\n*+\Z)", re.MULTILINE)
_CONTENT = regex(r"^ *+[^\s#]", re.MULTILINE)
_PROSE = regex(r"(?<!,)(?<![ \t])[ \t]++[^\s#]")


def commented_tags(source: str, offset: int) -> Iterator[Problem]:
    """The tags that valid YAML reads as comments. Several words, or a remark beside a value, are not tags."""
    for entry in _TAGS.finditer(source):
        rest = (entry["rest"] or "").strip()
        if rest[:1] not in ("", "#"):
            continue
        places = list(_AFTER_DASH.finditer(source, *entry.span("below")))
        if not _CONTENT.search(entry["below"]):
            alone = (
                _AFTER_KEY.match(source, *entry.span("rest"))
                if rest
                else _BELOW_KEY.match(source, *entry.span("below"))
            )
            places = [alone] if alone and not _PROSE.search(alone[1]) else []
        for place in places:
            message = "YAML reads an unquoted # as a comment, so this gives no tag; leave the # out"
            yield Problem("commented-tags", message, offset + place.start(1), offset + place.end(1))
