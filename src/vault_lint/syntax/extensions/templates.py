"""The template tags and components in the pages of Hugo, Jekyll and similar generators."""

import re

from vault_lint.model.text import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.extensions.generated import allow_any_anchor_if, in_prose, path_link
from vault_lint.syntax.facts import Facts, Spans, blanked, unreported
from vault_lint.syntax.markdown.leaves import Leaf

_REF = regex(r"""\{\{[<%]\s*+(?:rel)?ref\s++(?:path=)?(["`]?)(?P<path>[^\s"`<>%{}=]++)\1\s*+[>%]\}\}""")
_LINK = regex(r"""\{%-?\s*+(?:link|post_url)\s++(?P<path>[^\s"'{}%]++)\s*+-?%\}""")
_IMPORT = regex(r"""^import [^\n"']*+["'](?P<path>(?:\.\.?|@site)/[^\n"']+\.\w++)["']""", re.MULTILINE)
# VitePress's included pages and code snippets.
_INCLUDE = regex(
    r"(?:<!--\s*+@include:|^<<<)[ \t]*+(?P<path>(?>(?!-->)[^\s#{\[<])++)(?![^\s#{\[-])", re.MULTILINE
)
_NOT_PROSE = regex(r"\{(?:%-?|\{[<%])\s*+(end|/)?(highlight|comment|raw)\b[^{}]*+\}++")
_SHORTCODE = regex(
    r"\{\{<\s*+(?P<closing>/)?\s*+(?P<name>[\w/-]++)|\{%-?\s*+(?:(?P<end>end)\s*+-?%\}|\w++\()"
)
# A tag, a component, an included file, or a term that Hugo may give an id.
_MORE_CONTENT = regex(r"\{\{|\{%|<[A-Z]|<!--\s*@include|^: |^:::?[\w-]++\{", re.MULTILINE)


def _without(text: str, names: tuple[str, ...]) -> str:
    """The text with spaces from each opening tag with one of these names to its closing tag."""
    spans, opening = [], None
    for tag in _NOT_PROSE.finditer(text):
        if not tag[1] and tag[2] in names:
            opening = opening or tag
        elif opening and tag[1] and tag[2] == opening[2]:
            spans.append((opening.start(), tag.end()))
            opening = None
    return blanked(text, spans)


def _shortcodes(text: str) -> Spans:
    """The outermost shortcode pairs. Their bodies may be data, such as TOML's `[[tables]]`."""
    openings: dict[str, int] = {}
    spans: list[tuple[int, int]] = []
    for tag in _SHORTCODE.finditer(text):
        name = tag["name"] or ""
        if not (tag["closing"] or tag["end"]):
            openings[name] = tag.start()
        elif (start := openings.pop(name, None)) is not None:
            while spans and spans[-1][1] > start:
                start = min(start, spans.pop()[0])
            spans.append((start, tag.end()))
    return Spans(spans)


class _Templates(Extension):
    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        return _without(text, ("highlight", "comment"))

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        allow_any_anchor_if(_MORE_CONTENT, text, leaves, facts)
        live = _without(text, ("highlight", "comment", "raw"))
        code = _shortcodes(text)
        # A tag without spaces has been parsed as the destination of the link around it.
        links = (link for link in facts.links if not link.url.startswith(("{{", "{%")))
        facts.links = [link for link in links if link.form.style != "wiki" or link.start not in code]
        facts.near_links = [
            near for near in facts.near_links if not ("{%" in near.target or near.start in code)
        ]
        for pattern in (_REF, _LINK):
            facts.links += [path_link(tag, "path") for tag in in_prose(pattern, live, leaves)]
        for pattern in (_IMPORT, _INCLUDE):
            facts.links += [
                path_link(tag, "include", doubtful=True) for tag in in_prose(pattern, text, leaves)
            ]


class _Mdx(Extension):
    """In MDX, double brackets are likely to be JavaScript."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        facts.links = [unreported(link) if link.form.style == "wiki" else link for link in facts.links]


EXTENSION, MDX = _Templates(), _Mdx()
