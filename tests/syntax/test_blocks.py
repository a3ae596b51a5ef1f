import pytest

from vault_lint.model.errors import MAX_BLOCK_DEPTH
from vault_lint.syntax.parse import parse


def note(text):
    return parse(text.encode())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# One #\n##   C# *tips*  \n#no\n####### no", [("One", 1), ("C# *tips*", 2)]),
        ("One\n===\n\nTwo\n---", [("One", 1), ("Two", 2)]),
        ("several\nlines\n---\n\nspaced\n--- ", []),
        ("> # quoted\n\n- # listed\n\n%%\n# commented\n%%\n\n```\n# code\n```", []),
    ],
)
def test_headings_that_obsidian_indexes(text, expected):
    assert [(heading.text, heading.level) for heading in note(text).headings if heading.top_level] == expected


@pytest.mark.parametrize(
    ("text", "alive"),
    [
        ("a ^one\n\nb ^two \n\nc^three\n\nd ^under_score", ["one"]),
        ("a ^early\nb ^late", ["late"]),
        ("- a ^one\n\t\t\t- over-indented ^two\n- b ^three", ["one", "two", "three"]),
        ("> a ^one\n>\n> b ^two", ["two"]),
        ("> a ^one\n\n^two\n\nb ^three", ["two", "three"]),
        ("|a|\n|-|\n|b ^one|\n|c ^two |", ["two"]),
        ("```\nx\n```\n^code\n\n![[a.png]]^image\n\n# Title ^title", ["code", "image", "title"]),
    ],
)
def test_block_ids(text, alive):
    assert [block.name for block in note(text).blocks if not block.dead] == alive


def test_tags():
    text = "---\nTags: [a, '#b', two words, 3]\n---\n#c/d #2024 #y2024 (#no) a#no `#no` **x**#e #日本語, https://x.org/#no"
    assert [tag.name for tag in note(text).tags] == ["a", "b", "c/d", "y2024", "e", "日本語"]


def test_callouts():
    quotes = [
        "[!Note]- x",
        "[!my type|wide]",
        "[!tip]Title",
        "![info] x",
        "[![badge](b.png)](x)",
        "text\n> [!note]",
        "> [!gap]",
    ]
    found = note("\n\n".join(f"> {quote}" for quote in quotes)).callouts
    expected = [("note", ""), ("my-type", ""), ("tip", "no-space"), ("info", "swapped"), ("gap", "")]
    assert [(callout.type, callout.mistake) for callout in found] == expected


@pytest.mark.parametrize("marker", ["> ", "- ", "[^1]: "])
def test_nesting_past_the_limit_is_reported_and_hides_nothing(marker):
    deep = note(marker * (MAX_BLOCK_DEPTH + 5) + "[[Deep]]\n\n[[After]]")
    assert [link.target for link in deep.links] == ["Deep", "After"]
    assert [problem.kind for problem in deep.problems] == ["partly-read"]
    assert not note(marker * MAX_BLOCK_DEPTH + "[[Deep]]").problems


@pytest.mark.parametrize(
    ("text", "conflicts"),
    [
        ("<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n" * 2, 2),
        ("x\n=======\ny\n>>>>>>> b\n", 1),
        ("Title\n=======\n", 0),
        ("~~~\n<<<<<<< a\n=======\n>>>>>>> b\n~~~", 0),
    ],
)
def test_conflicts(text, conflicts):
    assert [problem.kind for problem in note(text).problems] == ["conflict"] * conflicts


@pytest.mark.parametrize(
    "unit", ["[", "[[a ", "[a](", "$a ", "` `` ``` ", ">", "<!-- ", "%% ", '<a b="', "> # h\nx\n", "[[a]]"]
)
def test_a_flood_of_openers_hides_nothing_after_it(unit):
    assert note("x " + unit * 5000 + "\n\n[[After]]").links[-1].target == "After"


def test_an_item_right_below_a_widely_spaced_one_is_no_code():
    assert [link.target for link in parse(b"-    first\n\t- [[Leek]]\n").links] == ["Leek"]
