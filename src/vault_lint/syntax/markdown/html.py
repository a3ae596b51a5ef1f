"""Links and anchors in HTML tags, and the comments that suppress findings."""

import re

from vault_lint.model.note import Place, Suppression
from vault_lint.model.text import regex, text_start
from vault_lint.syntax.facts import Facts, form
from vault_lint.syntax.targets import unescape

_DIRECTIVE = regex(
    r"(?:%%|<!--)\s*+vault-lint:\s*+(?:ignore(?P<file>-file)?\s*+\[(?P<rules>[^\]\n]*+)\]|ignore|disable)"
)
_NO_CONTENT = regex(r"[ \t>]*+")
_NEXT_LINE = regex(
    r"[\s>]*+(?>(?:%%|<!--)[ \t]*+vault-lint:[^\n]*(?:%%|-->)[ \t]*+\n[\s>]*+){0,8}+(?P<line>[^\n]*+)"
)

_VALUE = r"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s"'=<>`]++))"""
_ATTRIBUTE = regex(rf"\s++(?P<name>[a-zA-Z_:][\w:.-]*+)(?:\s*+=\s*+{_VALUE})?")
TAG = regex(
    r"""<(?P<closing>/)?(?P<tag>[a-zA-Z][a-zA-Z0-9-]*+)
    (?P<attributes>(?>\s++[a-zA-Z_:][\w:.-]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++))?){0,64}+)\s*+/?>""",
    re.VERBOSE,
)
# Readers show only these. The address of a stylesheet or a script is not a link.
_LINK_ATTRIBUTE = {
    "a": "href",
    **dict.fromkeys(("img", "video", "audio", "source", "iframe", "embed"), "src"),
}
# These name a file too, and are references.
_FILE_ATTRIBUTES = {
    ("video", "poster"),
    ("object", "data"),
    ("track", "src"),
    ("img", "srcset"),
    ("source", "srcset"),
}
# An address, which may hold commas but not end in one, and then its width or density.
_CANDIDATE = regex(r"([^\s,](?>,*+[^\s,])*+)(?:\s[^,]*+)?")
_RAW_TEXT_END = {name: regex(f"</{name}", re.IGNORECASE) for name in ("script", "style", "textarea", "code")}
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")


def read_suppression(text: str, start: int, end: int, facts: Facts) -> None:
    """Record the comment at `text[start:end]` if it is a directive."""
    directive = _DIRECTIVE.match(text, start, end)
    if not directive:
        return
    line_start = text.rfind("\n", 0, start) + 1
    line_end = text.find("\n", end)
    covered = line_start, line_end if line_end >= 0 else len(text)
    starts_line = _NO_CONTENT.fullmatch(text, line_start or text_start(text), start)
    if starts_line and _NO_CONTENT.fullmatch(text, end, covered[1]):
        following = _NEXT_LINE.match(text, end)
        assert following
        covered = following.span("line")
    rules = ",".join((directive["rules"] or "").replace(",", " ").split())
    facts.suppressions.append(Suppression(rules, start, end, *covered, bool(directive["file"])))


def read_tag(tag: re.Match[str], place: Place, in_table: bool, facts: Facts) -> None:
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        name, quoting = attribute["name"].lower(), attribute.lastgroup
        if quoting is None or quoting == "name":
            continue
        if name in ("id", "name"):
            facts.anchors.append(attribute[quoting])
        elif name == _LINK_ATTRIBUTE.get(tag["tag"].lower()):
            if name == "src" and attribute[quoting].startswith("#"):
                continue  # it loads nothing, and does not link to a heading
            how = form("html", place, name == "src", in_table)
            facts.add_url(unescape(attribute[quoting]).strip(), tag.span(), attribute.span(quoting), how)
        elif (tag["tag"].lower(), name) in _FILE_ATTRIBUTES:
            spans = [attribute.span(quoting)]
            if name == "srcset":
                spans = [candidate.span(1) for candidate in _CANDIDATE.finditer(tag.string, *spans[0])]
            how = form("html", place, True, in_table, doubtful=place == "comment", role="link")
            for start, end in spans:
                if not (url := unescape(tag.string[start:end]).strip()).startswith("#"):
                    facts.add_url(url, (start, end), (start, end), how)


def _read_heading(text: str, start: int, end: int, facts: Facts) -> None:
    if closer := re.compile(r"</?[hH][1-6]\b").search(text, start, end):
        facts.html_headings.append((len(facts.headings), text[start : closer.start()]))


def scan_html_block(text: str, position: int, end: int, facts: Facts) -> None:
    while (position := text.find("<", position, end)) >= 0:
        if text.startswith("<!--", position):
            closer = text.find("-->", position + 2, end)
            if closer < 0:
                return
            read_suppression(text, position, closer + 3, facts)
            position = closer + 3
        elif tag := TAG.match(text, position, end):
            read_tag(tag, "body", False, facts)
            position = tag.end()
            if not tag["closing"] and tag["tag"].lower() in _HEADINGS:
                _read_heading(text, position, end, facts)
            if not tag["closing"] and (raw_text_end := _RAW_TEXT_END.get(tag["tag"].lower())):
                closed = raw_text_end.search(text, position, end)
                position = closed.start() if closed else end
        else:
            position += 1
