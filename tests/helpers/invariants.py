"""What must hold for any bytes. The seeded tests and the fuzzers share these checks."""

import json
from itertools import pairwise

from vault_lint.files.notes import dump_note, load_note
from vault_lint.model.text import decode
from vault_lint.syntax.parse import parse
from vault_lint.syntax.targets import wiki_target


def check_parse(data, kind):
    """Parsing returns, its facts survive the cache, and every span slices back to its source."""
    note, text = parse(data, kind), decode(data)
    assert repr(load_note(dump_note(note))) == repr(note)  # as text, since NaN equals nothing
    assert repr(parse(data, kind, shortcuts=False)) == repr(note)
    rows = (*note.headings, *note.blocks, *note.tags, *note.callouts, *note.near_links, *note.problems)
    assert all(0 <= row.start <= row.end <= len(text) for row in (*note.links, *note.suppressions, *rows))
    for link in note.links:
        _check_link(link, text)
    _check_reference_spans(text, note)
    assert all(text[heading.start : heading.end] == heading.text for heading in note.headings)
    assert all(text[block.start : block.end] == "^" + block.name for block in note.blocks)
    if kind == "note":
        assert all(
            text[tag.start : tag.end] == "#" + tag.name for tag in note.tags if tag.start >= note.body_start
        )


def _check_link(link, text):
    assert link.start <= link.target_start <= link.target_end <= link.end
    whole, style = text[link.start : link.end], link.form.style
    if link.form.quoting == "json" and style != "card":
        whole = json.loads(f'"{whole}"')
    elif link.form.quoting == "double" and "\\" in text:
        return  # any character may be spelt as an escape
    if style == "wiki":
        assert whole.removeprefix("!").startswith("[[") and whole.endswith("]]")
        if link.form.quoting in ("", "json"):
            assert wiki_target(whole.removeprefix("!")[2:-2])[0] == link.target
    elif style == "markdown":
        assert whole.removeprefix("!").startswith("[") and whole.endswith(")")
    else:
        assert whole[0] == {"reference": "[", "html": "<", "card": '"'}[style]


def _check_reference_spans(text, note):
    """Each stands in the text, apart from all others, so that edits to them cannot collide."""
    for one in note.references:
        assert 0 <= one.start <= one.target_start <= one.target_end <= one.end <= len(text), one
        written = text[one.target_start : one.target_end]
        assert written == one.target or not (written.isascii() and written.isalnum()), one
    spans = [(one.target_start, one.target_end) for one in note.references]
    spans = sorted((*spans, *((one.start, one.end) for one in note.symbols if one.kind != "footnote")))
    assert all(one[1] <= other[0] for one, other in pairwise(spans)), spans
    for one in note.symbols:
        written = text[one.start : one.end]
        assert written == one.name or not written.isalnum(), one
