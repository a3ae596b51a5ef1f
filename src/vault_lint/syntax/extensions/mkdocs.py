"""What MkDocs reads: Python-Markdown, those of its extensions that affect links, and paths in its config."""

import re
from collections.abc import Iterable, Iterator
from operator import attrgetter

from vault_lint.model.note import ANY_ANCHOR, Form, Heading, Link, NearLink
from vault_lint.model.text import regex
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.extensions.generated import allow_any_anchor_if, path_link
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.markdown.html import TAG, read_tag
from vault_lint.syntax.markdown.leaves import Leaf
from vault_lint.syntax.quoted import offsets_of
from vault_lint.syntax.targets import decode_destination
from vault_lint.syntax.yaml import parse_yaml_file
from vault_lint.syntax.yaml.tree import Node, YamlError

_TIGHT_HEADING = regex(r"^(#{1,6}+)([^\s#][^\n]*+)", re.MULTILINE)
# What extensions replace with text of their own: API docs, blocks, included files.
_DIRECTIVE = regex(r"^[ \t]*+(?:::: |/// |\{!)", re.MULTILINE)
_FENCE_ID = regex(r"^[ \t>]*+(?:`{3,}+|~{3,}+)[^{\n]*+\{(?:[^}\n]*?[ \t])?#([\w:.-]++)", re.MULTILINE)
_DESTINATION_OPENING = regex(r"\]\(\s*+<?")
_SINGLE_QUOTED_TITLE = regex(r"(?<! ) ++'[^']*+'$")
_MARKDOWN_TAG = regex(r"<[a-zA-Z][^<>\n]*?\smarkdown(?:=[^\s<>]++)?(?:\s[^<>\n]*+)?>")
_SNIPPET = regex(r"""^[ \t>]*+-++8<-++[ \t]++(["'])(?P<path>[^\n:"']++)(?::[\w:,-]*+)?\1""", re.MULTILINE)
_SNIPPET_FENCE = regex(r"^[ \t>]*+-++8<-++[ \t]*+$", re.MULTILINE)
_SNIPPET_LINE = regex(r"^[ \t>]*+(?P<path>[^\s;:][^\n:]*+)(?<!\s)(?::[\w:,-]*+)?$", re.MULTILINE)
_REMOTE_SNIPPET = regex(r"""^(?:[ \t]*+-++8<-++[ \t]++["'])https?:""", re.MULTILINE)
_TAB = r'===[!+]{0,2} ++(?=")'
# From the docs folder.
_ASSETS = ("extra_css", "extra_javascript", "extra_templates", "theme/logo", "theme/favicon")
# From the folder of the config. The last ones are options of extensions and plugins.
_PROJECT_PATHS = ("theme/custom_dir", "hooks", "watch")
_PROJECT_OPTIONS = (
    "pymdownx.snippets/base_path",
    "pymdownx.emoji/options/custom_icons",
    "gen-files/scripts",
    "macros/include_dir",
    "macros/include_yaml",
    "mkdocstrings/custom_templates",
    "mkdocstrings/handlers/python/paths",
)
_CONFIG_DIR = "$config_dir/"


class _Core(Extension):
    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        allow_any_anchor_if(_DIRECTIVE, text, leaves, facts)
        facts.anchors += _FENCE_ID.findall(text)
        # A heading needs no space after its "#".
        for leaf in (leaf for leaf in leaves if leaf.kind == "paragraph"):
            for found in _TIGHT_HEADING.finditer(text, leaf.start, leaf.end):
                title, start = found[2].rstrip("# \t"), found.start(2)
                facts.headings.append(Heading(title, len(found[1]), start, start + len(title), False))
        facts.headings.sort(key=attrgetter("start"))


class _LaxDestinations(Extension):
    """A destination may hold a space or a stray "%", as in `[a](old leek.md)`."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        links = {near: _as_link(text, near) for near in facts.near_links}
        facts.links += filter(None, links.values())
        facts.near_links = [near for near, link in links.items() if link is None]


def _as_link(text: str, near: NearLink) -> Link | None:
    if near.mistake not in ("space", "percent") or text.startswith("[^", near.start):
        return None
    url = _SINGLE_QUOTED_TITLE.sub("", near.target)
    # The label may hold another link, and the title may repeat the destination.
    openings = list(_DESTINATION_OPENING.finditer(text, near.start, near.end))
    start = next((mark.end() for mark in reversed(openings) if text.startswith(url, mark.end())), None)
    if start is None:
        return None
    how = form("markdown", "comment" if near.commented else "body", text[near.start] == "!")
    return Link(decode_destination(url) or url, near.start, near.end, start, start + len(url), how, url)


class _IndentedBody(Extension):
    """A block whose body is indented by four spaces. Its first line is rewritten to parse as a list item."""

    def __init__(self, opening: str) -> None:
        self._opening = regex(rf"^([ \t>]*+)({opening})", re.MULTILINE)

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        body = self._opening.sub(lambda found: found[1] + "-   ".ljust(len(found[2]), "x"), text[body_start:])
        return text[:body_start] + body


class _Tabs(_IndentedBody):
    """With a `slugify` of their own, tabs get ids from their titles."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        allow_any_anchor_if(self._opening, text, leaves, facts)


class _MarkdownInHtml(Extension):
    """The body of `<div markdown>` is Markdown, so the tag is hidden from the parser."""

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        def hidden(found: re.Match[str]) -> str:
            if tag := TAG.match(text, found.start()):
                ids = Facts()
                read_tag(tag, "body", False, ids)
                if ids.links:
                    return found[0]
                facts.anchors += ids.anchors
            is_alone = text[found.end() : found.end() + 1] in "\n"
            return (" " if is_alone else "x") * len(found[0])

        return _MARKDOWN_TAG.sub(hidden, text) if "markdown" in text else text


class _Snippets(Extension):
    """Snippets are inserted before the page is parsed, so those in code count too."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        if "8<" not in text:
            return
        found = [snippet for snippet in _SNIPPET.finditer(text) if snippet["path"][0] != ";"]
        fences = list(_SNIPPET_FENCE.finditer(text))
        for opening, closing in zip(fences[::2], fences[1::2], strict=False):
            found += _SNIPPET_LINE.finditer(text, opening.end(), closing.start())
        facts.links += [path_link(snippet, "include") for snippet in found]
        if _REMOTE_SNIPPET.search(text):
            facts.anchors.append(ANY_ANCHOR)


# The files that mkdocs.yml names: pages in `nav`, redirects, assets, and what the build reads.


def _at(holders: Iterable[Node], *keys: str) -> list[Node]:
    return [node for holder in holders for key in keys if (node := holder.find(key.split("/")))]


def _links(holders: Iterable[Node], text: str, how: Form) -> Iterator[Link]:
    for node in (node for holder in holders for node in holder.walk()):
        value, style = node.value, node.style
        if not isinstance(value, str) or style in ("alias", "flow"):
            continue
        skipped = len(_CONFIG_DIR) if how.role and value.startswith(_CONFIG_DIR) else 0
        if text.startswith("!", node.start) and not skipped:
            continue
        # Skip web addresses, and the patterns and includes that plugins allow.
        path = value[skipped:]
        if path and path[0] not in "/!#" and not any(sign in path for sign in (":", "*", "...", "\n")):
            offset = offsets_of(node, text)
            span = offset(skipped), offset(len(value))
            yield Link(path, *span, *span, how._replace(quoting=style))


class _Config(Extension):
    is_markdown = False

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        try:
            root = parse_yaml_file(text)
        except YamlError:
            root = None  # loading the settings has reported it
        if root is None:
            return text
        options = [node for top in _at([root], "plugins", "markdown_extensions") for node in top.walk()]
        assets = _at([root], *_ASSETS) + _at(options, "redirects/redirect_maps")
        appended = _at(options, "pymdownx.snippets/auto_append")
        facts.links += _links(_at([root], "nav"), text, Form("path"))
        facts.links += _links(assets, text, Form("path", doubtful=True))
        facts.links += _links(appended, text, Form("include", doubtful=True))
        setting = Form("text", "settings", doubtful=True, role="project")
        paths = _at([root], *_PROJECT_PATHS) + _at(options, *_PROJECT_OPTIONS)
        facts.references += _links(paths, text, setting)
        facts.references += _links(_at([root], "INHERIT"), text, setting._replace(role="path"))
        return text


EXTENSION = _Core()
LAX_DESTINATIONS = _LaxDestinations()
ADMONITIONS = _IndentedBody(r"!!! ?\w")
DETAILS = _IndentedBody(r'\?\?\?\+? ?[\w"]')
TABS, TABS_WITH_IDS = _IndentedBody(_TAB), _Tabs(_TAB)
DEFINITIONS = _IndentedBody(r":   (?=\S)")
MARKDOWN_IN_HTML = _MarkdownInHtml()
SNIPPETS = _Snippets()
CONFIG = _Config()
