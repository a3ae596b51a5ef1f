"""One left-to-right scan of a text range for links and tags, stepping over code, math and HTML comments.

markdown-it-py's inline tokens have no positions, hence a scanner of our own. It stays linear by
remembering each closer that it has failed to find.
"""

import re

from vault_lint.model.note import Link, NearLink, Place, Symbol, Tag
from vault_lint.model.text import regex
from vault_lint.syntax.facts import Facts, form, new_tuple, unreported
from vault_lint.syntax.markdown.html import TAG, read_suppression, read_tag
from vault_lint.syntax.targets import DESTINATION, TAG_NAME, destination_in, wiki_target

_WEB_LINK = r"""\[[^\[\]\\`$<%\#\n]*+\]\(https?:[^\s()\\]*+(?:\ "[^"\\\n]*+")?\)"""
# After a space, with nothing to trim or unescape, and nothing that could claim its brackets.
_PLAIN_WIKILINK = (
    r"""\[\[(?<!\S\[\[)(?P<plain>[!-)+-Z^-{}~][\ -)+-Z^-{}~]*+(?<!\ ))(?:\|[^\[\]\n]*+)?\]\](?!\()"""
)
# Not an embed, with a label that holds no markup and a path with nothing to decode.
_PLAIN_LINK = r"""\[(?<!!\[)[^\[\]\\`$<%\#^\n]*+\]\((?P<path>[a-zA-Z0-9_./-][a-zA-Z0-9_./\#^-]*+)\)"""
# Every alternative opens with a literal, which lets the regex engine skip ahead to the next one.
_TOKENS = rf"""{_PLAIN_WIKILINK}
      | \[\[(?P<wiki>(?>[^\[\]\n]++|\[(?!\[)|\](?!\]))++)\]\]
      | {_WEB_LINK}
      | {_PLAIN_LINK}
      | \[(?P<open>)
      | \](?P<close>)
      | \\[!-/:-@\[-`{{-~]
      | `(?P<code>`*+)
      | \$(?P<math>\$?)
      | %%(?P<comment>)
      | <(?P<angle>)(?=[!/a-zA-Z])
      | \#(?P<tag>{TAG_NAME})"""
_TOKEN = regex(_TOKENS, re.VERBOSE)
_TOKEN_ON_SITE = regex(_TOKENS.replace(f"| {_WEB_LINK}", ""), re.VERBOSE)  # it steps over no web link
_OTHER_THAN_WEB_LINK = regex(r"\[(?![^\[\]\\`$<%\n]*+\]\(https?:)")
_TAG_LIKE = regex(r"#(?<![\w/]#)\S")
_HTML_WITH_MORE_THAN_CLASS = regex(r'<[a-zA-Z][a-zA-Z0-9-]*+\s(?!class="[\w -]*+">)')
_BACKTICKS = regex(r"`+")
_MATH_CLOSER = regex(r"\$(?<=[^ \t\\]\$)(?![0-9])")
_AUTOLINK = regex(r"<[a-zA-Z][a-zA-Z0-9+.-]{1,31}:[^\s<>]*+>")
_SPACED_DESTINATION = regex(r"\(((?>[^()\n:<]|\([^()\n:]*+\))++)\)")
_TITLE = regex(r' "[^"]*+"$')
_UNCLOSED_NAME = regex(r"\[\[(\w[^\[\]\n]{0,200}+)\]?")
# Not a regular expression in prose, as [^a-z] and [^aeiou]+ are.
_FOOTNOTE_MARK = regex(r"\[\^(?![^\]]{0,9}(?:a-z|A-Z|0-9))(\w[\w.:-]{0,99}+)\](?![+{]|\*(?!\*|\W))")
_BARE_PIPE = regex(r"(?<!\\)\|")
_VOID_TAGS = frozenset(("br", "hr", "img", "input", "wbr", "source", "embed"))


def _may_hold_facts(text: str) -> object:
    """Whether the text needs a scan. Most does not, and `in` is much faster than one pattern."""
    return (
        ("[" in text and ("[[" in text or _OTHER_THAN_WEB_LINK.search(text)))
        or ("#" in text and _TAG_LIKE.search(text))
        or ("<" in text and _HTML_WITH_MORE_THAN_CLASS.search(text))
        or "vault-lint:" in text
        or ("`" in text and ("`=" in text or "` =" in text))
    )


def scan_inline(
    text: str, start: int, end: int, facts: Facts, place: Place = "body", in_table: bool = False
) -> None:
    if facts.own_site and facts.own_site.search(text, start, end):
        token = _TOKEN_ON_SITE.search(text, start, end)
    else:
        token = _TOKEN.search(text, start, end) if _may_hold_facts(text[start:end]) else None
    if token:
        _Run(text, facts, start, end, place, in_table).scan(token)


class _Run:
    """The state of the scan within one paragraph, heading, cell or comment."""

    def __init__(self, text: str, facts: Facts, start: int, end: int, place: Place, in_table: bool) -> None:
        self.text = text
        self.facts = facts
        self.start = start
        self.end = end
        self.place = place
        self.in_table = in_table
        self.plain_from = start  # where the previous token ended
        self.brackets: list[int] = []
        self.open_tags: dict[str, int] = {}  # the number of links found when each opened
        self.doubted = 0  # links before this one are not doubted again, which keeps nesting linear
        self.missing_closers: set[str] = set()
        self.last_backticks: dict[int, int] | None = None

    def scan(self, first: re.Match[str]) -> None:
        text, end, search = self.text, self.end, first.re.search
        token: re.Match[str] | None = first
        while token:
            kind = token.lastgroup
            self.plain_from = position = _HANDLERS[kind](self, token) if kind else token.end()
            token = search(text, position, end)
        for opener in self.brackets:
            if self._unclosed(opener):
                break

    def _is_embed(self, bracket: int) -> bool:
        text = self.text
        return bracket > self.start and text[bracket - 1] == "!" and not text.endswith("\\!", 0, bracket)

    def _near(self, near: NearLink) -> None:
        self.facts.near_links.append(near._replace(commented=self.place == "comment"))

    def _unclosed(self, opener: int) -> bool:
        unclosed = _UNCLOSED_NAME.match(self.text, opener, self.end)
        if unclosed:
            self._near(NearLink("unclosed", unclosed[1].strip(), *unclosed.span()))
        return bool(unclosed)

    def plain(self, token: re.Match[str]) -> int:
        if self.in_table:
            return self.wiki(token)
        start, end = token.span()
        link = (token["plain"], start, end, start + 2, token.end("plain"), form("wiki", self.place), "")
        self.facts.links.append(new_tuple(Link, link))
        return end

    def path(self, token: re.Match[str]) -> int:
        path, how = token["path"], form("markdown", self.place, False, self.in_table)
        self.facts.links.append(new_tuple(Link, (path, *token.span(), *token.span("path"), how, path)))
        return token.end()

    def wiki(self, token: re.Match[str]) -> int:
        start, end = token.span()
        inner = token[0][2:-2]
        target, first, last = wiki_target(inner)
        if not target:
            return end
        embed = self._is_embed(start)
        if self.in_table and _BARE_PIPE.search(inner):
            self._near(NearLink("table-pipe", target, start - embed, end))
            return end
        cited = self.text.startswith("(", end) and bool(DESTINATION.match(self.text, end, self.end))
        how = form("wiki", self.place, embed, self.in_table, "", cited, self._is_doubtful(start, target))
        self.facts.links.append(Link(target, start - embed, end, start + 2 + first, start + 2 + last, how))
        return end

    def _is_doubtful(self, start: int, target: str) -> bool:
        """Whether Obsidian's parser may give the brackets to a reference, a bare URL or emphasis."""
        if start == self.start:
            return False
        text = self.text
        if "*" in target and target.count("*") % 2 and "*" in text[max(self.start, start - 300) : start]:
            return True
        if text[start - 1].isspace():
            return False
        if text[start - 1] == "]":
            return text[start - 2] != "]"
        return start > self.plain_from and "://" in text[self.plain_from : start].rsplit(None, 1)[-1]

    def open(self, token: re.Match[str]) -> int:
        self.brackets.append(token.start())
        return token.end()

    def close(self, token: re.Match[str]) -> int:
        text, after = self.text, token.end()
        if not self.brackets:
            return after
        opener = self.brackets.pop()
        if text[opener + 1] == "^":
            self._footnote_mark(opener, after)
        if not text.startswith("(", after, self.end):
            if text.startswith("]]", after - 2) and text.startswith("[[", opener) and not self.brackets:
                line_end = text.find("\n", opener, after)
                if line_end >= 0 and "]" not in text[opener:line_end]:
                    self._unclosed(opener)
            return after
        embed = self._is_embed(opener)
        if destination := DESTINATION.match(text, after, self.end):
            if text[opener + 1] == "^":
                return after  # a footnote mark before a remark in parentheses
            links = self.facts.links
            in_label = len(links)
            while (
                in_label > self.doubted and links[in_label - 1].start > opener and not links[in_label - 1].url
            ):
                in_label -= 1
            self._doubt_from(in_label)
            url, span = destination_in(destination)
            how = form("markdown", self.place, embed, self.in_table)
            self.facts.add_url(url, (opener - embed, destination.end()), span, how)
            return destination.end()
        if spaced := _SPACED_DESTINATION.match(text, after, self.end):
            path = _TITLE.sub("", spaced[1].strip()).rstrip()
            if " " in path:
                self._near(NearLink("space", path, opener - embed, spaced.end()))
        return after

    def _footnote_mark(self, start: int, end: int) -> None:
        text = self.text
        if self.place == "comment" or not (mark := _FOOTNOTE_MARK.match(text, start, self.end)):
            return
        is_link = text.startswith("(", end) and DESTINATION.match(text, end, self.end)
        is_definition = text.startswith(":", end) and (start == self.start or text[start - 1].isspace())
        if not is_link and not is_definition:
            self.facts.symbols.append(Symbol("footnote", mark[1], *mark.span(1)))

    def _inline_query(self, start: int, end: int) -> None:
        if self.place != "comment" and self.text[start : start + 1] not in "=>":
            from vault_lint.syntax.queries.dataview import read_query

            read_query(self.text[start:end], start.__add__, self.facts, inline=True)

    def code(self, token: re.Match[str]) -> int:
        length, after = len(token[0]), token.end()
        if self.last_backticks is not None and self.last_backticks.get(length, 0) <= after:
            return after
        runs = {}
        for run in _BACKTICKS.finditer(self.text, after, self.end):
            if len(run[0]) == length:
                if self.text.startswith(("=", " ="), after):
                    self._inline_query(self.text.index("=", after) + 1, run.start())
                return run.end()
            runs[len(run[0])] = run.end()
        self.last_backticks = runs
        return after

    def _skip_to(self, closer: str, search_from: int, otherwise: int) -> int:
        if closer not in self.missing_closers:
            found = self.text.find(closer, search_from, self.end)
            if found >= 0:
                return found + len(closer)
            self.missing_closers.add(closer)
        return otherwise

    def math(self, token: re.Match[str]) -> int:
        after = token.end()
        if token["math"]:
            return self._skip_to("$$", after, after)
        if "$" in self.missing_closers or self.text.startswith((" ", "\t"), after):
            return after
        if closer := _MATH_CLOSER.search(self.text, after + 1, self.end):
            return closer.end()
        self.missing_closers.add("$")
        return after

    def comment(self, token: re.Match[str]) -> int:
        start, after = token.span()
        closer = self.text.find("%%", after, self.end)
        if closer < 0 or self.place == "comment" or self.text.find("\n", after, closer) >= 0:
            return after
        read_suppression(self.text, start, closer + 2, self.facts)
        scan_inline(self.text, after, closer, self.facts, "comment", self.in_table)
        return closer + 2

    def angle(self, token: re.Match[str]) -> int:
        start, after = token.span()
        if self.text.startswith("<!--", start):
            end = self._skip_to("-->", start + 2, after)
            read_suppression(self.text, start, end, self.facts)
            return end
        if tag := TAG.match(self.text, start, self.end):
            self._html_tag(tag)
            return tag.end()
        autolink = _AUTOLINK.match(self.text, start, self.end)
        return autolink.end() if autolink else after

    def _html_tag(self, tag: re.Match[str]) -> None:
        name, links = tag["tag"].lower(), self.facts.links
        if not tag["closing"]:
            read_tag(tag, self.place, self.in_table, self.facts)
            if name not in _VOID_TAGS:
                self.open_tags[name] = len(links)
        elif name in self.open_tags:
            self._doubt_from(self.open_tags.pop(name))

    def _doubt_from(self, first: int) -> None:
        """Whether Obsidian indexes what stands between inline tags, or in a label, is unverified."""
        links = self.facts.links
        for index in range(max(first, self.doubted), len(links)):
            if links[index].form.style != "html":
                links[index] = unreported(links[index])
        if first < len(links):
            self.doubted = len(links)

    def tag(self, token: re.Match[str]) -> int:
        start, end = token.span()
        before = self.text[start - 1]
        if start != self.plain_from and not before.isspace() and before != "*":
            return start + 1
        if not token["tag"].isdecimal():
            self.facts.tags.append(new_tuple(Tag, (token["tag"], start, end)))
        return end


_HANDLERS = {name: getattr(_Run, name) for name in _TOKEN.groupindex}
