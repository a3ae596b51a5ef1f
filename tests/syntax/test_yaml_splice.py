import pytest

from vault_lint.model.errors import SpliceError
from vault_lint.syntax.frontmatter import parse_frontmatter
from vault_lint.syntax.yaml.splice import append_item, set_value

EDGE = {"type": "uses", "target": "/a b.md"}
LINE_ENDS = pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])


def note(yaml, end="\n"):
    return f"\ufeff---\n{yaml}---\nBody\n".replace("\n", end)


@LINE_ENDS
@pytest.mark.parametrize(
    ("before", "steps", "value", "after"),
    [
        ("a: 1 # why\nb: 2\n", ("a",), 0.5, "a: 0.5 # why\nb: 2\n"),
        ("a: 'x'\n", ("a",), "it's", "a: 'it''s'\n"),
        ('a: "x"\n', ("a",), "y", 'a: "y"\n'),
        ("a: x\n", ("a",), "[[y]]", 'a: "[[y]]"\n'),
        ("a:\nb: 2\n", ("a",), "2026-06-01", "a: 2026-06-01\nb: 2\n"),
        ("a: # later\n", ("a",), True, "a: true # later\n"),
        ("a: |\n  long\nb: 2\n", ("a",), "x", "a: x\nb: 2\n"),
        ("a: |\n  long\n", ("b",), "x", "a: |\n  long\nb: x\n"),
        ("a: 1 # why\n", ("b", "c"), 2, "a: 1 # why\nb:\n  c: 2\n"),
        ("a:\n    b: 1\nz: 0\n", ("a", "c"), 2, "a:\n    b: 1\n    c: 2\nz: 0\n"),
        ("a:\n  b:\nz: 0\n", ("a", "c"), 2, "a:\n  b:\n  c: 2\nz: 0\n"),
        ("a: null\nz: 0\n", ("a", "c"), 2, "a:\n  c: 2\nz: 0\n"),
        ("a: {b: 1}\n", ("a", "c", "d"), 2, "a: {b: 1, c: {d: 2}}\n"),
        ("a: {}\n", ("a", "c"), 2, "a: {c: 2}\n"),
        ("a:\n- b: 1\n- b: 2\n", ("a", 0, "c"), "x", "a:\n- b: 1\n  c: x\n- b: 2\n"),
        ("a:\n  - x\nz: 0\n", ("a",), "y", 'a: "y"\nz: 0\n'),
        ("# only this\n", ("a",), 1, "# only this\na: 1\n"),
        ("", ("a",), 1, "a: 1\n"),
    ],
)
def test_setting_a_value_keeps_the_rest(before, steps, value, after, end):
    assert set_value(note(before, end), steps, value) == note(after, end)


@LINE_ENDS
@pytest.mark.parametrize(
    ("before", "item", "after"),
    [
        ("a:\n- x # why\nz: 0\n", "w", "a:\n- x # why\n- w\nz: 0\n"),
        ("a:\n    -   'x'\n", "w", "a:\n    -   'x'\n    -   'w'\n"),
        ("a: [x, ]\n", "v,w", 'a: [x, "v,w", ]\n'),
        ("a: []\n", EDGE, "a: [{type: uses, target: /a b.md}]\n"),
        ("a:\n  - type: t\n", EDGE, "a:\n  - type: t\n  - type: uses\n    target: /a b.md\n"),
        ("a:\nz: 0\n", "w", "a:\n  - w\nz: 0\n"),
        ("z: 0\n", EDGE, "z: 0\na:\n  - type: uses\n    target: /a b.md\n"),
    ],
)
def test_appending_follows_the_list(before, item, after, end):
    assert append_item(note(before, end), ("a",), item) == note(after, end)


def test_the_block_is_made_if_absent():
    assert set_value("\ufeffBody\r\n", ("a",), 1) == "\ufeff---\r\na: 1\r\n---\r\nBody\r\n"


@pytest.mark.parametrize(
    "value", ["", "1", "true", "a: b", "a #b", " x", "x\ny", "*x", "- x", "é\u2028", "~"]
)
def test_any_string_reads_back(value):
    assert parse_frontmatter(set_value(note("a: x\n"), ("a",), value)).value == {"a": value}


@pytest.mark.parametrize("yaml", ["a: [\n", "a: text\n", "x: &x {b: 1}\na: *x\n", "a: &a {b: 1}\nx: *a\n"])
def test_what_cannot_be_changed_alone_is_refused(yaml):
    with pytest.raises(SpliceError):
        set_value(note(yaml), ("a", "b"), 2)
