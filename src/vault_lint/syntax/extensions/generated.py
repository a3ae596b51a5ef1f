"""What the Markdown of every site generator has in common, and the ids that a page sets for itself."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from vault_lint.model.note import ANY_ANCHOR, Link, Style
from vault_lint.model.text import regex, text_start
from vault_lint.syntax.extensions import Extension, unreported
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.markdown.body import used_labels
from vault_lint.syntax.markdown.leaves import DEFINITION, Leaf, label_key

_FRONTMATTER_END = regex(r"^(---|\.\.\.)[ \t]*+\r?$", re.MULTILINE)
_CODE_SPAN = regex(r"(?<!`)(`{1,3}+)[^\n]{1,400}?(?<!`)\1(?!`)")
_ATTRIBUTES = regex(r"\{:?[^{}\n]{1,300}+\}")
_ID = regex(r"""(?<![^\s{:])(?:\#|id=["']?)([^\s"'}]++)""")


def is_in_span(edges: list[int], offset: int) -> bool:
    """Whether the offset is inside one of some spans, whose starts and ends `edges` lists in order."""
    return bisect_right(edges, offset) % 2 == 1


def in_prose(pattern: re.Pattern[str], text: str, leaves: list[Leaf]) -> Iterator[re.Match[str]]:
    """The matches that end outside code."""
    if not (matches := list(pattern.finditer(text))):
        return
    code = [edge for leaf in leaves if leaf.kind == "code" for edge in (leaf.start, leaf.end)]
    spans = [edge for span in _CODE_SPAN.finditer(text) for edge in span.span()]
    for match in matches:
        if not any(is_in_span(edges, match.end() - 1) for edges in (code, spans)):
            yield match


def path_link(found: re.Match[str], style: Style, *, doubtful: bool = False) -> Link:
    """The link for a match whose group "path" names a file and needs no decoding."""
    how = form(style, "body", style == "include", doubtful=doubtful)
    return Link(found["path"], *found.span(), *found.span("path"), how)


def allow_any_anchor_if(pattern: re.Pattern[str], text: str, leaves: list[Leaf], facts: Facts) -> None:
    """If the pattern matches outside code, the built page may have ids that we cannot see."""
    if next(in_prose(pattern, text, leaves), None):
        facts.anchors.append(ANY_ANCHOR)


class _Generated(Extension):
    def prepare_frontmatter(self, text: str) -> str:
        """MkDocs and Jekyll let three dots close the frontmatter."""
        has_opening = text.startswith(("---\n", "---\r\n"), text_start(text))
        closer = _FRONTMATTER_END.search(text, 4) if has_opening else None
        if closer is None or closer[1] == "---":
            return text
        return f"{text[: closer.start()]}---{text[closer.start() + 3 :]}"

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        facts.allows_colons = True
        return text

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        # [[toc]] and [[_TOC_]] insert a table of contents.
        facts.links = [one for one in facts.links if one.url or one.target.lower().strip("_") != "toc"]
        defined = {
            label_key(one["label"])
            for leaf in leaves
            if leaf.kind == "definition" and (one := DEFINITION.match(text, leaf.start))
        }
        has_definitions = any(link.form.style == "reference" for link in facts.links)
        used = used_labels(text) if has_definitions else set()
        for place, link in enumerate(facts.links):
            # If its name has a definition, [[name]] is a Markdown link in brackets.
            is_bracketed = link.form.style == "wiki" and label_key(link.target) in defined
            # The page shows no link for a definition that nothing uses.
            definition = link.form.style == "reference" and DEFINITION.match(text, link.start)
            if is_bracketed or (definition and label_key(definition["label"]) not in used):
                facts.links[place] = unreported(link)


class _Attributes(Extension):
    """`{ #id }` and `{: #id }`, after a heading or anything else."""

    def finish(self, text: str, leaves: list[Leaf], facts: Facts) -> None:
        lists = list(in_prose(_ATTRIBUTES, text, leaves))
        facts.anchors += [name for one in lists for name in _ID.findall(one[0])]
        edges = [edge for one in lists for edge in one.span()]
        facts.tags = [tag for tag in facts.tags if not is_in_span(edges, tag.start)]


EXTENSION, ATTRIBUTES = _Generated(), _Attributes()
