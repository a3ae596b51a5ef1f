"""The template tags and components in the pages of site generators."""

import re
from collections.abc import Callable, Iterator

from vault_lint.model.note import Form, Link
from vault_lint.model.paths import nfc
from vault_lint.model.text import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.extensions.generated import allow_any_anchor_if, in_prose, path_link
from vault_lint.syntax.facts import Facts, Spans, blanked, form, unreported
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.targets import decode_destination, is_internal

_FRONTMATTER = regex(r"(?s)\W?\s*+(---|\+\+\+)[ \t]*+(?=\n).*?\n(?:\1|\.\.\.)")
_FRAGMENT = r"""(?P<fragment>\#[^\s"'<>(){}\[\]]++)?"""
_HUGO_TAG = regex(
    r"""\{\{[<%]\s*+(?P<name>ref|relref|figure)\s(?P<arguments>(?>"[^"\n]*+"|`[^`]*+`|[^"`{}<>%]|%(?!\}))*+)"""
    rf"[>%]\}}\}}{_FRAGMENT}"
)
_ARGUMENT = regex(
    r"""(?:(?P<key>\w++)\s*+=\s*+)?(?:"(?P<double>[^"]*+)"|`(?P<raw>[^`]*+)`|(?P<bare>[^\s"`]++))"""
)
_LINK_TAG = regex(
    r"\{%-?\s*+(?P<name>link|post_url)\s++(?P<path>[^\s{}%](?>\s*+(?!-?%\})[^\s{}])*+)\s*+-?%\}" + _FRAGMENT
)
_FILTERED_URL = regex(
    r"""\{\{-?\s*+(?P<quote>["'])(?P<path>[^"'\n{}:]++)(?P=quote)\s*+\|\s*+"""
    rf"""(?:relative_url|absolute_url|prepend:\s*+site\.baseurl)\s*+-?\}}\}}{_FRAGMENT}(?![^\s"')>?])"""
)
_BASE = regex(
    r"""(?P<opening>\]\(\s*+|["'])?(?>\{\{-?\s*+site\.(?:baseurl|url|github\.url)\s*+-?\}\}){1,2}+"""
)
# What follows the base, by what opens the address.
_REST = {
    "]": regex(r"""(?>[^\s(){}"]|\([^(){}\n]*+\)|[ ](?![ "')]))++(?=[\s)])"""),
    '"': regex(r"""[^"{}\n]++(?=")"""),
    "'": regex(r"""[^'{}\n]++(?=')"""),
    "": regex(r"""[^\s"'<>(){}]++(?!\{)"""),
}
_IMPORT = regex(r"""^import [^\n"']*+["'](?P<path>(?:\.\.?|@site)/[^\n"']+\.\w++)["']""", re.MULTILINE)
# VitePress's included pages and code snippets.
_INCLUDE = regex(
    r"(?:<!--\s*+@include:|^<<<)[ \t]*+(?P<path>(?>(?!-->)[^\s#{\[<])++)(?![^\s#{\[-])", re.MULTILINE
)
_NOT_PROSE = regex(r"\{(?:%-?|\{[<%])\s*+(end|/)?(highlight|comment|raw)\b[^{}]*+\}++")
_SHORTCODE = regex(
    r"\{\{<\s*+(?P<closing>/)?\s*+(?P<name>[\w/-]++)|\{%-?\s*+(?:(?P<end>end)\s*+-?%\}|\w++\()"
)
_ANY_TAG = regex(r"\{\{(?![<%]/\*)|\{%(?!-?\s*+(?:end)?(?:raw|highlight|comment)\b)")
_HTML_COMMENT = regex(r"<!--(?>[^<-]++|<(?!!--)|-(?!->))*+-->")
# A tag, a component, or an included file.
_MORE_CONTENT = regex(r"\{\{|\{%|<[A-Z]|<!--\s*@include|^:::?[\w-]++\{", re.MULTILINE)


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


def _drop_template_code(text: str, facts: Facts) -> None:
    code = _shortcodes(text)
    # A tag without spaces has been parsed as the destination of the link around it.
    links = (link for link in facts.links if not link.url.startswith(("{{", "{%")))
    facts.links = [link for link in links if link.form.style != "wiki" or link.start not in code]
    facts.near_links = [near for near in facts.near_links if not ("{%" in near.target or near.start in code)]


def _tag_link(found: re.Match[str], span: tuple[int, int], how: Form, *, is_url: bool = False) -> Link:
    """The link whose path is at `span` in a tag. A fragment may follow the tag."""
    start, end = span
    written = found.string[start:end]
    if how.tag in ("link", "post_url"):
        written = written.replace("#", "%23")  # part of the name here
    if "#" not in written and (fragment := found.groupdict().get("fragment")):
        written, end = written + fragment, found.end()
    target = (is_url and decode_destination(written)) or nfc(written)
    return Link(target, found.start(), max(end, found.end()), start, end, how, written if is_url else "")


def _hugo_links(text: str, leaves: list[Leaf]) -> Iterator[Link]:
    """Hugo runs a shortcode in code too, so a `ref` there can stop the build. A figure there is text."""
    shown = {tag.start() for tag in in_prose(_HUGO_TAG, text, leaves)} if "figure" in text else set()
    for tag in _HUGO_TAG.finditer(text):
        found = list(_ARGUMENT.finditer(text, *tag.span("arguments")))
        values = {(value["key"] or "path").lower(): value for value in reversed(found)}
        for key in ("path",) if tag["name"] != "figure" else ("src", "link") if tag.start() in shown else ():
            if not (value := values.get(key)) or not (written := value[group := str(value.lastgroup)]):
                continue
            quote = {"double": '"', "raw": "`"}.get(group, "")
            if key == "path":
                language = values.get("lang")
                name = f"ref:{language[str(language.lastgroup)]}" if language else "ref"
                yield _tag_link(tag, value.span(group), form("path", quote=quote, tag=name))
            elif is_internal(written):
                how = form("path", embed=key == "src", quote=quote, tag="figure")
                link = _tag_link(tag, value.span(group), how, is_url=True)
                yield link if key == "src" else link._replace(start=value.start(), end=link.target_end)


def _jekyll_links(text: str, leaves: list[Leaf]) -> Iterator[Link]:
    """Liquid runs a tag in code too, so a `link` there can stop the build. An address there is text."""
    text = _without(text, ("comment", "raw"))
    for tag in _LINK_TAG.finditer(text):
        yield _tag_link(tag, tag.span("path"), form("path", tag=tag["name"]))
    text = _HTML_COMMENT.sub(lambda comment: " " * len(comment[0]), _without(text, ("highlight",)))
    is_html = not leaves  # it may be a layout that nothing uses
    for tag in in_prose(_FILTERED_URL, text, leaves):
        how = form("path", doubtful=is_html, quote=tag["quote"], tag="base")
        yield _tag_link(tag, tag.span("path"), how, is_url=True)
    for tag in in_prose(_BASE, text, leaves):
        opening = (tag["opening"] or "")[:1]
        if (rest := _REST[opening].match(text, tag.end())) and is_internal(rest[0].partition("#")[0]):
            is_definition = text.endswith(("]: ", "]:"), 0, tag.start())
            how = form("path", doubtful=is_html or not (opening or is_definition), tag="base")
            yield _tag_link(tag, rest.span(), how, is_url=True)._replace(
                start=tag.start() + len(tag["opening"] or "")
            )


class _Templates(Extension):
    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        allow_any_anchor_if(_MORE_CONTENT, text, leaves, facts)
        _drop_template_code(text, facts)
        for pattern in (_IMPORT, _INCLUDE):
            facts.links += [
                path_link(tag, "include", doubtful=True) for tag in in_prose(pattern, text, leaves)
            ]


class _Tags(Extension):
    """The links in one generator's tags. In an HTML page they are all that is read, with the frontmatter."""

    def __init__(self, links: Callable[[str, list[Leaf]], Iterator[Link]], *, is_html: bool = False) -> None:
        self._links, self._is_html = links, is_html

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        return text[:body_start] if self._is_html else _without(text, ("highlight", "comment"))

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        if "{{" not in text and "{%" not in text:
            return
        if frontmatter := _FRONTMATTER.match(text):
            text = " " * frontmatter.end() + text[frontmatter.end() :]
        _drop_template_code(text, facts)
        facts.near_links = [near for near in facts.near_links if "{{" not in near.target]
        links = list(self._links(text, leaves))
        facts.links += links
        # Any other tag may bring in headings.
        others = blanked(text, ((link.start, link.end) for link in links))
        allow_any_anchor_if(_ANY_TAG, others, leaves, facts)


class _Mdx(Extension):
    """In MDX, double brackets are likely to be JavaScript."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        facts.links = [unreported(link) if link.form.style == "wiki" else link for link in facts.links]


EXTENSION, MDX = _Templates(), _Mdx()
HUGO, HUGO_HTML = _Tags(_hugo_links), _Tags(_hugo_links, is_html=True)
JEKYLL, JEKYLL_HTML = _Tags(_jekyll_links), _Tags(_jekyll_links, is_html=True)
