"""The facts of one file while they are being collected, and the tools for collecting them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from vault_lint.model.note import (
    BlockId,
    Callout,
    Form,
    Heading,
    Link,
    NearLink,
    Problem,
    Suppression,
    Symbol,
    Tag,
)
from vault_lint.syntax.targets import decode_destination, has_no_scheme, is_internal

# Links share their forms: there are few, and a large vault has a million links.
form = cache(Form)
new_tuple: Any = tuple.__new__  # makes a named tuple from all its fields, faster than its constructor
_WITH_SPANS = ("headings", "blocks", "tags", "callouts", "near_links", "suppressions", "problems", "symbols")


def with_form(link: Link, **changes: Any) -> Link:
    return link._replace(form=link.form._replace(**changes))


def unreported(link: Link) -> Link:
    """The link, marked so that moves follow it and no rule reports it."""
    return with_form(link, doubtful=True)


class Spans:
    """The offsets that lie in any of some spans, which are in order and do not overlap."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._edges = [edge for span in spans for edge in span]

    @classmethod
    def of(cls, matches: Iterable[re.Match[str]]) -> "Spans":
        return cls(match.span() for match in matches)

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with spaces in place of the spans, which may overlap. Line ends stay."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            start = max(start, position)
            pieces += [text[position:start], re.sub(r"[^\r\n]", " ", text[start:end])]
            position = end
    return "".join(pieces) + text[position:]


class Facts:
    def __init__(self) -> None:
        self.links: list[Link] = []
        self.headings: list[Heading] = []
        self.blocks: list[BlockId] = []
        self.tags: list[Tag] = []
        self.callouts: list[Callout] = []
        self.near_links: list[NearLink] = []
        self.suppressions: list[Suppression] = []
        self.problems: list[Problem] = []
        self.footnotes: list[str] = []
        self.anchors: list[str] = []
        self.html_headings: list[tuple[int, str]] = []
        self.references: list[Link] = []
        self.symbols: list[Symbol] = []
        self.depth = 0  # how many admonitions the text stands in
        self.page_names: list[str] = []
        self.allows_colons = False  # whether `a.md#fn:1` is a link; Obsidian takes it for a web address
        self.own_site: re.Pattern[str] | None = None  # matches the start of a full address on the note's site

    def add_url(self, url: str, whole: tuple[int, int], written: tuple[int, int], how: Form) -> None:
        """Record a Markdown or HTML destination, if it leads into the vault."""
        site = self.own_site and self.own_site.match(url)
        if site and written[1] - written[0] == len(url):
            # The host may serve more than this site, so a miss is not reported.
            url, written = url[site.end() :], (written[0] + site.end(), written[1])
            how = how._replace(doubtful=True, parser="+site", tag="host")
        elif self.allows_colons and not is_internal(url) and has_no_scheme(url):
            how = how._replace(doubtful=True)  # such ids come from footnotes and plugins
        elif not is_internal(url) or (how.style != "markdown" and url.startswith("//")):
            return
        target = decode_destination(url)
        if target is None and how.style == "markdown" and not how.embed:
            self.near_links.append(NearLink("percent", url, *whole, how.place == "comment"))
        else:
            found = self.references if how.role else self.links
            found.append(Link(url if target is None else target, *whole, *written, how, url))

    def move(self, offset: Callable[[int], int]) -> None:
        """Translate every offset, from the text that was parsed to the text that holds it."""
        for links in (self.links, self.references):
            links[:] = [
                link._replace(
                    start=offset(link.start),
                    end=offset(link.end),
                    target_start=offset(link.target_start),
                    target_end=offset(link.target_end),
                )
                for link in links
            ]
        self.suppressions = [
            row._replace(covers_start=offset(row.covers_start), covers_end=offset(row.covers_end))
            for row in self.suppressions
        ]
        for name in _WITH_SPANS:
            rows = getattr(self, name)
            rows[:] = [row._replace(start=offset(row.start), end=offset(row.end)) for row in rows]
