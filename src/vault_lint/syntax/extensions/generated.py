"""What the Markdown of every site generator has in common, and the ids that a page sets for itself."""

import re
from collections.abc import Iterator

from vault_lint.model.note import ANY_ANCHOR, Link, Style
from vault_lint.model.text import regex, text_start
from vault_lint.syntax.extensions import Extension
from vault_lint.syntax.facts import Facts, Spans, form, unreported
from vault_lint.syntax.markdown.leaves import DEFINITION, Leaf, definitions, label_key, used_labels

_FRONTMATTER_END = regex(r"^(---|\.\.\.)[ \t]*+\r?$", re.MULTILINE)
_CODE_SPAN = regex(r"(?<!`)(`{1,3}+)[^\n]{1,400}?(?<!`)\1(?!`)")
_ATTRIBUTES = regex(r"\{:?[^{}\n]{1,300}+\}")
_ID = regex(r"""(?<![^\s{:])(?:\#|id=["']?)([^\s"'}]++)""")


def in_prose(pattern: re.Pattern[str], text: str, leaves: list[Leaf]) -> Iterator[re.Match[str]]:
    """The matches that end outside code."""
    if not (matches := list(pattern.finditer(text))):
        return
    code = Spans((leaf.start, leaf.end) for leaf in leaves if leaf.kind == "code")
    inline = Spans.of(_CODE_SPAN.finditer(text))
    yield from (match for match in matches if not (match.end() - 1 in code or match.end() - 1 in inline))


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
        facts.links = [link for link in facts.links if link.url or link.target.lower().strip("_") != "toc"]
        defined = definitions(text, leaves)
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
        facts.anchors += [name for found in lists for name in _ID.findall(found[0])]
        spans = Spans.of(lists)
        facts.tags = [tag for tag in facts.tags if tag.start not in spans]


class _OwnSite(Extension):
    """Full addresses on the page's own site are links."""

    def __init__(self, site: str) -> None:
        self._start = re.compile(rf"(?i:https?:)?//(?i:(?:www\.)?{re.escape(site)})(?=/)")

    def prepare(self, text: str, body_start: int, facts: Facts) -> str:
        facts.own_site = self._start
        return text


def extension_for(site: str) -> Extension:
    """`site` is a host, with any base after it."""
    return _OwnSite(site)


EXTENSION, ATTRIBUTES = _Generated(), _Attributes()
