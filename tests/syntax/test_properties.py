"""Each fast path gives what the plain one does."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invariants import check_parse
from strategies import flat_yaml, markdown, notes, plain_markdown, yaml_text
from vault_lint.files.notes import dump_note, load_note
from vault_lint.model.errors import MAX_YAML_DEPTH
from vault_lint.syntax.markdown import inline
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml import parse_yaml
from vault_lint.syntax.yaml.flat import read_flat
from vault_lint.syntax.yaml.tree import YamlError


@settings(max_examples=2500)
@given(markdown | plain_markdown)
def test_the_region_shortcut_equals_a_whole_parse(text):
    assert parse(text.encode()) == parse(text.encode(), shortcuts=False)


INLINE_PIECES = [
    *"[]()!\\ \n#^*`$|a\u00e9",
    *(
        "[a](b.md)",
        "[](#h)",
        "[^1](b)",
        "](b#^c)",
        "[a](#)",
        "[a](b%20c)",
        "[a](https://x.org/#y)",
        "[[A]]",
        "[[A|b]]",
    ),
    *(
        "%%",
        " #tag",
        "<b>",
        "</b>",
        '<i class="c">',
        '<a id="x">',
        "%% vault-lint: ignore[x] %%",
        "|\n|-|\n|",
    ),
]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(INLINE_PIECES), max_size=6).map("".join))
def test_the_inline_shortcuts_equal_the_general_scan(text):
    general = inline._TOKEN.pattern
    for shortcut in (inline._PLAIN_WIKILINK, inline._PLAIN_LINK):
        general = general.replace(shortcut, "(?!)")
    quickly = parse(text.encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inline, "_TOKEN", re.compile(general, re.VERBOSE))
        patch.setattr(inline, "_may_hold_facts", bool)
        assert parse(text.encode()) == quickly


def test_an_ordinary_note_imports_neither_library():
    note = (
        "---\nby:\n  - name: A\n---\n# T\n\n> [!note] A\n> b\n>\n> c\n\n| a |\n|---|\n| [[B]] |\n\n---\n\n"
        "1. a\n\t- [ ] b\n2. c\n\n```\nd\n```\n"
    )
    script = (
        f"import sys; from vault_lint.syntax.parse import parse; note = parse({note.encode()})\n"
        "print(note.links[0].target, *sys.modules.keys() & {'markdown_it', 'ruamel.yaml'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["B"]


@settings(max_examples=2000)
@given(flat_yaml)
def test_the_flat_yaml_shortcut_equals_the_library(text):
    data = f"---\n{text}---\n".encode()
    assert repr(parse(data)) == repr(parse(data, shortcuts=False))  # unlike ==, it tells true from 1


def test_frontmatter_as_obsidian_writes_it_takes_the_shortcut():
    source = 'title: A b\nn: 2\nempty:\ntags: [a, b/c]\nup:\n  - "[[Home]]"\n  -\nurl: https://x.org/#y\n'
    assert read_flat(source, 0).properties == parse_yaml(source).value


def test_nested_frontmatter_takes_the_shortcut():
    source = (
        "summary: A line\n  that wraps # and a comment\n"
        "made: { by: human:ada, at: 2026-03-01T08:00:00Z }\n"
        "sources:\n- id: 1\n  'title': 'It''s: long\n    too'\n  pages:\n    - 7\n\n"
        "- id: 2\nlast:\n  a:\n    b: []\n"
    )
    assert read_flat(source, 0).properties == parse_yaml(source).value


def test_nesting_past_the_limit_is_left_to_the_library():
    for depth in range(MAX_YAML_DEPTH - 4, MAX_YAML_DEPTH + 2):
        lines = "".join(f"{' ' * level}a:\n" for level in range(depth))
        data = f"---\n{lines}{' ' * depth}- b: [c]\n---\n".encode()
        assert parse(data) == parse(data, shortcuts=False)


def yaml_outcome(text, use_c):
    try:
        root = parse_yaml(text, strict=True, use_c=use_c)
    except YamlError:
        return "error"
    # The two parsers put an empty value at different places, so nothing uses its span.
    return root and [
        (node.value, node.style, node.end > node.start and (node.start, node.end)) for node in root.walk()
    ]


@settings(max_examples=500)
@given(yaml_text)
def test_the_c_and_pure_yaml_parsers_agree(text):
    assert yaml_outcome(text, True) == yaml_outcome(text, False)


@settings(max_examples=300)
@given(notes)
def test_facts_survive_the_cache(text):
    note = parse(text.encode())
    assert load_note(dump_note(note)) == note


def spelled(text):
    note = parse(text.encode())
    rows = (*note.links, *note.headings, *note.blocks, *note.tags, *note.callouts, *note.near_links)
    return note.properties, [
        text[row.start : row.end].replace("\r\n", "\n").replace("\r", "\n") for row in rows
    ]


@settings(max_examples=300)
@given(notes)
def test_line_ends_and_a_bom_change_nothing(text):
    assert (
        spelled(text) == spelled("\ufeff" + text.replace("\n", "\r\n")) == spelled(text.replace("\n", "\r"))
    )


@settings(max_examples=500)
@given(notes)
def test_every_span_slices_back_to_its_source(text):
    check_parse(text.encode(), "note")
    check_parse(json.dumps({"nodes": [{"type": "text", "text": text}]}).encode(), "canvas")
