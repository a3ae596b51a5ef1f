import pytest

from vault_lint.model.text import Lines
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.tree import YamlError


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2024-02-30", "2024-02-30"),
        ("yes", "yes"),
        ("1:30", "1:30"),
        ("1_000", "1_000"),
        ("010", 10),
        ("0x10", 16),
        ("1e3", 1000.0),
        ("True", True),
        ("", None),
        ("#tag", None),
        ("'1'", "1"),
        ("!!str 1", "1"),
        ("[https://x.org/a]", ["https://x.org/a"]),
        ("\tafter a tab", "after a tab"),
        ("x\n\t", "x"),
        ("\n  - x\n \t\n\t# a comment\n  - y", ["x", "y"]),
        ("{{date}}", {"{date}": None}),
        ("{1: a}", {"1": "a"}),
    ],
)
def test_values_follow_yaml_1_2(written, value):
    assert parse(f"---\nkey: {written}\n---\n".encode()).properties == {"key": value}


BOMB = "a0: &a0 [x, x, x, x, x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 6}]\n" for n in range(12)
)


@pytest.mark.parametrize(
    ("block", "line", "words"),
    [
        ("a: 1\nb: 2\na: 3\n", 4, "appears twice"),
        ("a: 1\ntitle: a: b\n", 3, "put the value in quotes"),
        ("a:\n\t- x\n", 3, "a tab"),
        ("a: @x\n", 2, "cannot start with '@'"),
        ("a: 'open\nb: 1\n", 2, "never closed"),
        ("a: 1\nloose\nb: 2\n", 3, "needs a colon"),
        ("a: *bold*\n", 2, "cannot start with"),
        ("a: &a [*a]\n", 2, "no earlier anchor"),
        ("- a\n", 2, "a list"),
        ("a: " + "[" * 100 + "]" * 100 + "\n", 2, "limit"),
        (BOMB, 8, "limit"),
    ],
)
def test_faults_name_their_line_and_cause(block, line, words):
    text = f"---\n{block}---\n"
    note = parse(text.encode())
    [problem] = note.problems
    assert (note.properties, Lines(text).position(problem.start)[0]) == (None, line)
    assert words in problem.message


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("---\n---\n", []),
        ("---\n# only a comment\n---", []),
        ("---\n\nProse after a rule.\n", []),
        ("---\ntitle: x\n\nBody\n", ["frontmatter"]),
        ("\n---\ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("# Title\n\n---\ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("----\ntitle: x\n----\n", ["misplaced-frontmatter"]),
        ("\ufeff\ufeff---\ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("\u200b---\ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("<!-- draft -->\n---\ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("--- \ntitle: x\n---\n", ["misplaced-frontmatter"]),
        ("# Title\n\n---\n\nProse: here.\n\n---\n", []),
        ('---\nday: "<% tp.date.now("YYYY") %>"\n---\n', ["templated-frontmatter"]),
    ],
)
def test_where_the_block_stands(text, kinds):
    assert [problem.kind for problem in parse(text.encode()).problems] == kinds


@pytest.mark.parametrize("yaml", ["created:\xa0today", "a: 1\ncreated:\xa0today\nb: 2"])
def test_a_no_break_space_is_named(yaml):
    [problem] = parse(f"---\n{yaml}\n---\n".encode()).problems
    assert "no-break space" in problem.message


# Each verdict is that of npm's yaml 2.9.1.
VALID = [
    ("a:\n \tb\n", "b"),
    ("a: b\tc\n", "b\tc"),
    ("a: [\n  b,\n# why\n]\n", ["b"]),
    ('a: "b\n\n c"\n', "b\nc"),
    ("a: {b\n  : c}\n", {"b": "c"}),
    ("a: [?b, c:]\n", ["?b", {"c": None}]),
    ("a: |\t\n \n  b\n", "\nb\n"),
    ("a:\n- 'b\n c'\n", ["b c"]),
]
ONLY_ELSEWHERE = [
    "a: 'b\nc'\n",
    "a:\n  b: 'c\n  d'\n",
    "a: [b,\nc]\n",
    "a: [[\n b\n]]\n",
    "a: [b]#c\n",
    "a: >#b\n c\n",
]
INVALID = ["a: [-]\n", "a:\n-\t- b\n", "a: |\n   \n  b\n", "a: |\n  b\n\t\nc: 1\n", "a:\n\t\nb: 1\n"]


@pytest.mark.parametrize("use_c", [True, False])
def test_verdicts_are_those_of_obsidians_parser(use_c):
    for source, value in VALID:
        assert parse_yaml(source, strict=True, use_c=use_c).value == {"a": value}
    for source in (*ONLY_ELSEWHERE, *INVALID):
        with pytest.raises(YamlError):
            parse_yaml(source, strict=True, use_c=use_c)


def test_settings_may_be_laxer():
    assert all(parse_yaml(source).value for source in ONLY_ELSEWHERE)
