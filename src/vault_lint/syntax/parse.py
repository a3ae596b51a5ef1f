"""The entry to parsing: bytes and a kind in, a `Note` out."""

from operator import attrgetter

from vault_lint.model.errors import MAX_FILE_BYTES
from vault_lint.model.note import Kind, Note, Problem, Syntax
from vault_lint.model.text import UTF16_BOMS, decode, regex
from vault_lint.syntax.facts import Facts
from vault_lint.syntax.markdown.document import read_markdown

_STRAY_BYTE = regex("[\udc80-\udcff]")
_CONTENT = regex(r"\S")
_by_start = attrgetter("start")


def parse(data: bytes, kind: Kind = "note", syntax: Syntax = (), *, shortcuts: bool = True) -> Note:
    """Parse a file. Without `shortcuts` the libraries do all the work; tests check that both ways agree."""
    if obstacle := _obstacle(data):
        return Note(problems=(obstacle,))
    facts = Facts()
    stray = None
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = decode(data)
        stray = _STRAY_BYTE.search(text)
    properties, body_start = None, 0
    if kind == "note":
        properties, body_start = read_markdown(text, facts, syntax=syntax, shortcuts=shortcuts)
    elif kind == "canvas":
        from vault_lint.syntax.canvas import read_canvas

        read_canvas(text, facts)
    elif kind == "settings":
        from vault_lint.syntax.queries.settings import read_settings_paths

        read_settings_paths(text, facts)
    else:
        from vault_lint.syntax.queries.bases import read_base

        read_base(text, facts)
    if stray:
        message = f"the byte 0x{ord(stray[0]) & 0xFF:02X} is not valid UTF-8; save the file as UTF-8"
        facts.problems.append(Problem("partly-read", message, *stray.span()))
    return Note(
        tuple(sorted(facts.links, key=_by_start)),
        tuple(facts.headings),
        tuple(facts.blocks),
        tuple(facts.tags),
        tuple(facts.callouts),
        tuple(facts.near_links),
        tuple(facts.suppressions),
        tuple(facts.problems),
        tuple(facts.footnotes),
        tuple(facts.anchors),
        tuple(facts.page_names),
        properties,
        body_start,
        not _CONTENT.search(text, body_start),
        html_headings=tuple(facts.html_headings),
        references=tuple(sorted(facts.references, key=_by_start)) if facts.references else (),
        symbols=tuple(sorted(facts.symbols, key=_by_start)) if facts.symbols else (),
    )


def _obstacle(data: bytes) -> Problem | None:
    """Why nothing can be read from these bytes."""
    if len(data) > MAX_FILE_BYTES:
        return Problem(
            "unreadable", f"the file is over the limit of {MAX_FILE_BYTES >> 20} MiB; split or exclude it"
        )
    if data.startswith(b"version https://git-lfs") and len(data) < 1024:
        return Problem("sealed", "this is a Git LFS pointer, so the contents are not checked")
    if data.startswith(b"\0GITCRYPT\0"):
        return Problem("sealed", "git-crypt has encrypted this file, so the contents are not checked")
    head = data[:256]
    if head.startswith(UTF16_BOMS) or head.count(0) * 4 > len(head):
        is_wide = head.startswith(UTF16_BOMS) or 0 in (head[::2].count(0), head[1::2].count(0))
        found = "UTF-16" if is_wide else "binary data or UTF-32"
        return Problem("unreadable", f"the file is {found}, which Obsidian cannot read; save it as UTF-8")
    return None
