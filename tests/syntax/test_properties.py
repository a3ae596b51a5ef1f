"""Each fast path gives what the plain one does."""

import json

from hypothesis import given, settings

from invariants import check_parse
from strategies import flat_yaml, markdown, notes, yaml_text
from vault_lint.model.codec import dump_note, load_note
from vault_lint.syntax.flat_yaml import read_flat
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml_tree import YamlError, parse_yaml


@settings(max_examples=1500)
@given(markdown)
def test_the_region_shortcut_equals_a_whole_parse(text):
    assert parse(text.encode()) == parse(text.encode(), shortcuts=False)


@settings(max_examples=1000)
@given(flat_yaml)
def test_the_flat_yaml_shortcut_equals_the_library(text):
    data = f"---\n{text}---\n".encode()
    assert dump_note(parse(data)) == dump_note(parse(data, shortcuts=False))


def test_frontmatter_as_obsidian_writes_it_takes_the_shortcut():
    source = 'title: A b\nn: 2\nempty:\ntags: [a, b/c]\nup:\n  - "[[Home]]"\n  -\nurl: https://x.org/#y\n'
    assert read_flat(source, 0).properties == parse_yaml(source).value


def yaml_outcome(text, use_c):
    try:
        root = parse_yaml(text, use_c=use_c)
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
