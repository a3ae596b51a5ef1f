"""Invalid frontmatter: what each mistake is called, and what `fix` makes of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Sandbox
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml.repair import repair_yaml

SAFE = [
    ("a: Kilns: a primer  # why", 'a: "Kilns: a primer"  # why', "contains ': '"),
    ("a: Fix: bug #12", 'a: "Fix: bug #12"', "contains ': '"),
    ("a: Note:", 'a: "Note:"', "ends with ':'"),
    ("a: x: y\n  goes on", 'a: "x: y\n  goes on"', "contains ': '"),
    ("a:\n- title: A: b", 'a:\n- title: "A: b"', "contains ': '"),
    ("a: &x 1\nb: *x\nc: d: e", 'a: &x 1\nb: *x\nc: "d: e"', "contains ': '"),
    ("a: |\n  b: c: d\ne: @f", 'a: |\n  b: c: d\ne: "@f"', "start with '@'"),
    ("a:\n- *b*\n- %c\n- `d`", 'a:\n- "*b*"\n- "%c"\n- "`d`"', "start with '*'"),
    ("a: > said", 'a: "> said"', "start with '>'"),
    ("@type: x", '"@type": x', "a key cannot start"),
    ("a: [WIP] Kilns", 'a: "[WIP] Kilns"', "follows the closing ']'"),
    ("a: [#b, c, 1]", 'a: ["#b", c, 1]', "start with '#'"),
    ("a: [[B]], [[C]]", 'a: ["[[B]]", "[[C]]"]', "several links"),
    (r'a: "C:\new\dir"', r"a: 'C:\new\dir'", "backslash"),
    (r'a: "C:\new\"', r"a: 'C:\new\'", "backslash"),
    (r"a: 'it\'s'", "a: 'it''s'", "inside the quotes"),
    ('a: "say "hi"" # why', r'a: "say \"hi\"" # why', "inside the quotes"),
    ('a: "Kilns" reviewed', "a: '\"Kilns\" reviewed'", "follows the closing quote"),
    ("a:\n-b\n-c", "a:\n- b\n- c", "after its dash"),
    ("a:\n  -5\nb:c", "a:\n  -5\nb: c", "after its colon"),
    ("a:\n\t- b\n    - c", "a:\n    - b\n    - c", "a tab indents"),
    ("a: |\n\tb\n\t\tc", "a: |\n  b\n  \tc", "a tab indents"),
    ("a:\n\t\nb: 1", "a:\n\nb: 1", "contains a tab"),
    ("a:\n\xa0\xa0- b\nc: 1\nc: 1", "a:\n  - b\nc: 1", "no-break space"),
    ("a: [b]\n\xa0\nc: 1\nc: 1", "a: [b]\n \nc: 1", "no-break space"),
    ('a: "Fire,\ncool"', 'a: "Fire,\n  cool"', "continues"),
    ("a: Fire slowly,\nthen cool", "a: Fire slowly,\n  then cool", "continues"),
    ("a: [b,\nc]", "a: [b,\n  c]", "continues"),
    ("a: >\n  b\nc\nd: 1", "a: >\n  b\n  c\nd: 1", "continues"),
    ("a: [b]\nc: 1\na:\n- b # why", "a: [b]\nc: 1\n# why", "appears twice"),
]
UNSAFE = [
    "a: b: c #draft",
    'a: "B" and "C"',
    'a: "b"#draft',
    "a: - b",
    r'a: "b\\c\d"',
    "a: My note\nauthor Ada King",
]
NO_FIX = [
    ("a: 1\na: 2", "appears twice"),
    ("a: 1\na: true", "appears twice"),
    ("a: b: c\nd: 1\nd: 2", "contains ': '"),
    ('a: "open\nb: "c"', "never closed"),
    ("a: [b, c\nd: 1", "never closed"),
    ('a: "b", "c"', "need brackets"),
    ("a: b\n  c: d", "indented differently"),
    ("a:\n  - b\n - c", "indented differently"),
    ("a: []\u2028", "follows the closing"),
    ("a: b\n- c", "has a value already"),
    ("a:\n  b:\n\tc: 1", "a tab indents"),
    ("a:\n- Kilns: a primer: part 2", "this item contains"),
    ("a: My long note\nrating 5", "needs a colon"),
    ("a: My long note\n\nThe body, after a block that was not closed.", "needs a colon"),
    ("a: <% b: c %>", "contains ': '"),
]


def note(block, line_end="\n"):
    return f"---\n{block}\n---\nText.\n".replace("\n", line_end)


def write_all(box, blocks, **how):
    return box.write({f"{number:02}.md": note(block, **how) for number, block in enumerate(blocks)})


def texts(box):
    return [data.decode() for _, data in sorted(box.tree().items())]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_safe_repairs(box, line_end):
    write_all(box, [row[0] for row in SAFE], line_end=line_end)
    for found, (block, _, words) in zip(box.report(), SAFE, strict=True):
        assert (found["fix"], words in found["message"]) == ("safe", True), (block, found["message"])
    box.run("fix")
    assert texts(box) == [note(row[1], line_end) for row in SAFE]


def test_a_guess_is_made_only_on_request(box):
    write_all(box, UNSAFE).run("fix")
    assert texts(box) == list(map(note, UNSAFE))
    assert box.run("fix", "--unsafe-fixes").code == 0


def test_two_readings_have_no_fix(box):
    write_all(box, [row[0] for row in NO_FIX])
    for found, (block, words) in zip(box.report(), NO_FIX, strict=True):
        assert (found["fix"], words in found["message"]) == (None, True), (block, found["message"])


@pytest.mark.parametrize("above", ["\n", " \n\n", "\u200b"])
def test_blank_space_above_goes_and_the_bom_stays(box, above):
    box.write({"A.md": f"\ufeff{above}" + note("a: b: c\nup: [[B]]"), "B.md": "# Title\n" + note("a: 1")})
    box.run("fix")
    assert texts(box) == ["\ufeff" + note('a: "b: c"\nup: "[[B]]"'), "# Title\n" + note("a: 1")]


SCHEMA = {
    ".vault-lint.toml": '[[schemas]]\nschema = "s.json"',
    "s.json": json.dumps(
        {"required": ["id", "title"], "properties": {"title": {"maxLength": 3}, "n": {"maximum": 1}}}
    ),
}
HIDING = "title: Kilns: a primer\nup: '[[It's gone]]'\nn: 2"


@pytest.mark.parametrize("above", ["", "\n"])
def test_what_a_repair_uncovers_neither_stops_it_nor_the_commit(box, above):
    box.commit({**SCHEMA, "A.md": above + note(HIDING)}).run("fix")
    assert sorted(rule for *_, rule in box.findings()) == ["broken-link", *["schema-violation"] * 3]
    assert box.stage({}).findings("--staged") == []


@pytest.mark.parametrize(
    ("repaired", "blamed"),
    [
        ("title: 'Kilns: a primer'\nn: 2", []),
        ("title: 'Kilns: a primer'\nn: 3", ["n is 3"]),
        ("n: 2", ["missing property 'title'"]),
        ("title: 'Kilns: a primer'\nn: 2\nup: '[[New]]'", ['"New"']),
    ],
)
@pytest.mark.parametrize("unclosed", ["", "\nz: [1"])
def test_a_repairing_commit_answers_for_what_else_it_changes(box, repaired, blamed, unclosed):
    box.commit({**SCHEMA, "A.md": note(HIDING + unclosed)}).stage({"A.md": note(repaired)})
    found = box.report("--staged")
    assert len(found) == len(blamed)
    assert all(words in one["message"] for one, words in zip(found, blamed, strict=True))


words = st.sampled_from(["kiln", "Glaze", "é", "陶", "2nd", "a/b", "x-y", "(hot)"])
phrases = st.lists(words, min_size=1, max_size=3).map(" ".join)
names = st.lists(st.sampled_from(["clay", "kiln", "a/b", "glaçure"]), min_size=1, max_size=3, unique=True)


@st.composite
def mistyped_values(draw):
    """A value, and how someone might type it on one line."""
    one, other, sign = draw(phrases), draw(phrases), draw(st.sampled_from("@*%`"))
    return draw(
        st.sampled_from(
            [
                (one, one),
                (f"{one}: {other}", f"{one}: {other}"),
                (f"{sign}{one}", f"{sign}{one}"),
                (f"[{one}] {other}", f"[{one}] {other}"),
                (rf"C:\dir\new {one}", rf'"C:\dir\new {one}"'),
                (f'{one} "{other}"', f'"{one} "{other}""'),
                (f"it's {one}", f"'it's {one}'"),
            ]
        )
    )


@st.composite
def mistyped_entries(draw, key):
    """A key's value, and its lines."""
    value, typed = draw(mistyped_values())
    items, one, other = draw(names), draw(phrases), draw(phrases)
    indent = draw(st.sampled_from(["", "  ", "\t"]))
    return draw(
        st.sampled_from(
            [
                (value, f"{key}: {typed}"),
                (value, f"{key}: {typed} # why"),
                (value, f"{key}: {typed}\n{key}: {typed}"),
                ({"in": value}, f"{key}:\n{indent or ' '}in: {typed}"),
                ([{"in": value, "n": 1}], f"{key}:\n{indent}- in: {typed}\n{indent}  n: 1"),
                ([*items, "z"], f"{key}:" + "".join(f"\n{indent}-{item}" for item in [*items, "z"])),
                (
                    [*items, f"@{one}"],
                    f"{key}:" + "".join(f"\n{indent}- {item}" for item in [*items, f"@{one}"]),
                ),
                (f"{one} {other}", f'{key}: "{one}\n{other}"'),
                (f"so {one}, {other}", f"{key}: so {one},\n{other}"),
            ]
        )
    )


@st.composite
def mistyped_notes(draw):
    entries = {key: draw(mistyped_entries(key)) for key in "abc"}
    tags = draw(names)
    spellings = [
        "tags: " + " ".join(f"#{tag}" for tag in tags),
        "tags:" + "".join(f"\n  - #{tag}" for tag in tags),
    ]
    entries["tags"] = (
        [*tags],
        draw(st.sampled_from([*spellings, f"tag: [{', '.join(tags)}]", f"tags: {', '.join(tags)},"])),
    )
    block = "\n".join(typed for _, typed in draw(st.permutations(list(entries.values()))))
    line_end = draw(st.sampled_from(["\n", "\r\n"]))
    text = draw(st.sampled_from(["", line_end])) + note(block + "\n# kept\nlast: 1", line_end)
    return {key: value for key, (value, _) in entries.items()} | {"last": 1}, text, line_end


@settings(max_examples=10)
@given(st.lists(mistyped_notes(), min_size=8, max_size=8))
def test_fix_gives_back_the_values(tmp_path_factory, notes):
    box = Sandbox(tmp_path_factory.mktemp("vault"))
    box.write({f"{number}.md": text for number, (_, text, _) in enumerate(notes)}).run("fix")
    for fixed, (properties, text, line_end) in zip(texts(box), notes, strict=True):
        assert parse(fixed.encode()).properties == properties, text
        assert fixed.endswith("# kept\nlast: 1\n---\nText.\n".replace("\n", line_end))
        assert (fixed.count("# why"), fixed.count("\n")) == (text.count("# why"), fixed.count(line_end))


PIECES = [*"ab \t\n\n\"'[]{}#@*&!|>-,\\\xa0", ": ", "a: ", "\nb: ", "\n  ", "- ", " #"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_repair_parses_and_keeps_every_letter(typed):
    source = f"k: {typed}\n"
    if parse(f"---\n{source}---\n".encode()).has_broken_frontmatter and (repair := repair_yaml(source)):
        assert parse(f"---\n{repair.source}---\n".encode()).properties == repair.properties
        assert {*filter(str.isalpha, source)} == {*filter(str.isalpha, repair.source)}
