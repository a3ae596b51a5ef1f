import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from vault_lint.reports.markdown import escape, table
from vault_lint.reports.terminal import printable

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_[]()<>|~&#!$^%=-+.: \n\t1aé", "<b>", "&amp;", "[[a]]", "http://a.b", "1. ", "---"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)


def rendered_texts(markdown):
    """The text of each inline run, which must hold no markup."""
    runs = [token.children for token in RENDERER.parse(markdown) if token.type == "inline"]
    assert all(child.type == "text" for run in runs for child in run)
    return ["".join(child.content for child in run) for run in runs]


@given(texts)
def test_prose_renders_as_the_text(text):
    assert RENDERER.parse(escape(text))[0].type == "paragraph_open"
    assert rendered_texts(escape(text)) == [printable(text).strip()]


@given(texts)
def test_a_cell_renders_as_the_text(text):
    lines = table(["A", "B"], [[text, "end"]])
    assert rendered_texts("\n".join(lines)) == ["A", "B", printable(text).strip(), "end"]


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("%%hidden%%", r"\%\%hidden\%\%"),
        ("a ==b==", r"a \=\=b\=\="),
        ("#tag $x$ ^id", r"\#tag \$x\$ \^id"),
        ("https://www.example.org", r"https\://www\.example.org"),
        ("Notes/my_note (2).md: 50% = half", "Notes/my_note (2).md: 50% = half"),
    ],
)
def test_extensions_are_escaped_and_plain_text_is_left(text, escaped):
    assert escape(text) == escaped
