"""What the parsers take for a reference or a symbol, and where."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invariants import check_parse
from strategies import QUERY_PIECES
from vault_lint.files.notes import dump_note, load_note
from vault_lint.model.note import kind_of
from vault_lint.model.plan import apply_edits
from vault_lint.syntax.parse import parse
from vault_lint.syntax.quoted import renamed_symbol


def references(text, kind="note"):
    """Each one's role, with "?" if it is doubtful, and its text in the source."""
    note = parse(text.encode(), kind)
    assert note == parse(text.encode(), kind, shortcuts=False) == load_note(dump_note(note))
    return [
        f"{one.form.role}{'?' * one.form.doubtful} {text[one.target_start : one.target_end]}"
        for one in note.references
    ]


def symbols(text, wanted, kind="note"):
    found = [one for one in parse(text.encode(), kind).symbols if one.kind == wanted]
    assert [text[one.start : one.end] for one in found] == [one.name for one in found]
    return [one.name for one in found]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('file.inFolder("A/B") && title.contains("A")', ["folder A/B"]),
        ("""file.folder == 'A' || "B/c.md" != file.path""", ["folder A", "file B/c.md"]),
        ('file.path.startsWith("A/") && file.path.contains("B")', ["folder? A/"]),
        ('file.hasLink("A#H") && x.contains(link("[[B|b]]", "C"))', ["link A#H", "link B"]),
        ('if(file("A.md"), image("b.png"), image("https://x.org/c.png"))', ["link A.md", "link b.png"]),
        ('file.inFolder("A/" + year) || file.folder == "B" + x || link(x + "C")', []),
        ("""name.replace(/"/g, "").contains('link("A")') && link("B")""", ["link B"]),
        ('file.inFolder("/") || file.inFolder("") || file.inFolder("A', []),
    ],
)
@pytest.mark.parametrize("written", ["{}", "|\n    {}", ">-\n    {}"])
def test_bases(expression, expected, written):
    assert references(f"formulas:\n  x: {written.format(expression)}\n", "base") == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ('LIST FROM "A" AND -"B/c" OR #t WHERE kind = "A"', ["source A", "source B/c"]),
        ('table x as "from" from outgoing([[A|a]]) or [[]]\nsort y', ["link A"]),
        ('TABLE link("A"), "[[B]]" FROM csv("d.csv") // [[C]]', ["link A", "path d.csv"]),
        ('LIST WHERE file.folder = "A" AND mail.from = "B" AND from = "C"', ["folder A"]),
        ('LIST FROM "<% tp.file.folder("x") %>"', ["source? <% tp.file.folder(", "source? ) %>"]),
        ('LIST FROM "" WHERE x = "never closed [[A]]', []),
    ],
)
@pytest.mark.parametrize("around", ["", "> ", "  "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_dataview(query, expected, around, line_end):
    lines = ["- item", *(around + line for line in ("```dataview", *query.split("\n"), "```")), ""]
    assert references(line_end.join(lines)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Due `= [[A]].due` or `=link("B")`, not `[[C]]`, `=> [[D]]` or `$= [[E]]`', ["link A", "link B"]),
        ('> ```base\n> filters:\n>   and:\n>     - file.inFolder("A")\n> ```', ["folder A"]),
        ('```base\nfilters: [file.inFolder("A")\n```', []),
        (
            '````ad-note\ntitle: [[A]]\n![b](b.png) `[[C]]`\n```dataview\nLIST FROM "D"\n```\n````',
            ["link A", "link b.png", "source D"],
        ),
        ('````md\n```dataview\nLIST FROM "A"\n```\n````\n\n```dataviewjs\nfrom "B"\n```', []),
        ('Text.\n\n    ```dataview\n    LIST FROM "A"\n    ```\n', []),
        ("```dataview", []),
        ('<video poster="a.jpg"><object data=b.pdf><div data="c.pdf">', ["link a.jpg", "link b.pdf"]),
        (
            '<img srcset="a,1.png 1x,b.png 2x, https://x.org/c.png 3x, d.png">',
            ["link a,1.png", "link b.png", "link d.png"],
        ),
        ('---\nbanner: "![[a.png|9]]"\nup: "[[B]]"\nx: "![](c.png)"\n---\n', ["link a.png", "link c.png"]),
        (
            "---\nx:\n  - y: img/a b.jpg\n    z: [b.pdf, 1.25, v1.2, https://x.org/c.png]\n---\n",
            ["path? img/a b.jpg", "path? b.pdf"],
        ),
        ("---\ntitle: a.md\naliases:\n- b.md\ncover: a.md\n---\n", ["path? a.md"]),
    ],
)
def test_notes(text, expected):
    assert references(text) == expected


def test_settings():
    bookmarks = {"items": [{"type": "group", "title": "A", "items": [{"type": "file", "path": "A/b.md"}]}]}
    assert references("\ufeff" + json.dumps(bookmarks), "settings") == ["source A/b.md"]
    app = {"attachmentFolderPath": "./img", "newFileFolderPath": "In", "newFileLocation": "root"}
    assert references(json.dumps(app), "settings") == ["folder? In"]
    assert references('{"folder": "A",', "settings") == references('["A"]', "settings") == []
    paths = (
        ".obsidian/app.json",
        "v/.config/templates.json",
        "app.json",
        "../app.json",
        ".obsidian/myapp.json",
    )
    assert list(map(kind_of, paths)) == ["settings", "settings", None, None, None]


BASE = """\
filters:
  and:
    - file.hasTag("a", "#b/c") && tags.contains('d') && price > note.cost + note["in stock"]
    - 'file.hasProperty("due") && list(x).filter(value > 1) && formula.y && this.file.name'
properties:
  note.price: {displayName: price}
views:
  - name: All
    order: [file.name, price, formula.y]
    groupBy: {property: kind, direction: ASC}
    image: note.cover
  - name: 2024
"""


def test_symbols():
    assert symbols(BASE, "tag", "base") == ["a", "b/c", "d"]
    assert symbols(BASE, "view", "base") == ["All", "2024"]
    expected = ["tags", "price", "cost", "in stock", "due", "x", "price", "price", "kind", "cover"]
    assert symbols(BASE, "property", "base") == expected
    fences = (
        '```dataview\nTABLE WITHOUT ID due AS x FROM #a WHERE contains(file.tags, "#b")'
        " AND this.y < date(today)\n```\n"
        "```tasks\ntags include #c\n```\n```query\ntag:#d -tag:e\n```\n```ad-tip\n#f\n```\n"
    )
    assert symbols(fences, "tag") == list("abcdef")
    assert symbols(fences, "property") == ["due", "y"]


def test_a_symbol_is_renamed_in_the_syntax_of_its_place():
    text = """filters: 'a > note.a + note["a"]'\nviews:\n  - order: [a]\n"""
    edits = [renamed_symbol("", text, one, "Al's") for one in parse(text.encode(), "base").symbols]
    assert apply_edits(text, edits) == (
        """filters: 'note["Al''s"] > note["Al''s"] + note["Al''s"]'\nviews:\n  - order: [Al's]\n"""
    )


def test_footnote_marks():
    text = "A[^1], *b[^two]*, **c[^3]**. Not `[^4]`, \\[^5], [^6](x.md),"
    text += " [^a-z], [^abc]+ or %%[^7]%%.\n\n[^1]: Yes[^8].\n"
    assert symbols(text, "footnote") == ["1", "two", "3", "8"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(QUERY_PIECES), max_size=25).map("".join), st.sampled_from(["note", "base"]))
def test_any_text_gives_spans_that_are_in_order(text, kind):
    check_parse(text.encode(), kind)
