"""Fixes of properties that are valid YAML: from a schema, from types.json, and for tags and retired keys."""

import json

import pytest

STAGES = {"enum": ["open", "in-progress", "v1", "cat", "car", "1-2"]}
PROPERTIES = {
    "stage": {"$ref": "#/$defs/stage"},
    "stages": {"type": "array", "items": STAGES},
    "either": {"anyOf": [STAGES, {"type": "null"}]},
    "twins": {"enum": ["a-b", "a_b"]},
    "list": {"type": "array"},
    "n": {"type": "number"},
    "flag": {"type": "boolean"},
    "text": {"type": "string"},
    "day": {"type": "string", "format": "date"},
    "at": {"format": "date-time"},
    "part": {
        "required": ["kind", "size"],
        "properties": {"kind": {"const": "x"}, "size": {"$ref": "#/$defs/size"}},
    },
    "small": {"maximum": 1, "maxLength": 1},
    "book": {"required": ["title"]},
}
SCHEMA = {
    "properties": PROPERTIES,
    "additionalProperties": False,
    "$defs": {"stage": STAGES, "size": {"default": 2}},
}
WITH_SCHEMA = {".vault-lint.toml": '[[schemas]]\nschema = "s.json"', "s.json": json.dumps(SCHEMA)}
TYPES = {"n": "number", "flag": "checkbox", "day": "date", "at": "datetime", "list": "multitext"}
WITH_TYPES = {".obsidian/types.json": json.dumps({"types": TYPES})}


def fixed(box, blocks, *flags):
    names = [f"{number}.md" for number in range(len(blocks))]
    box.write({name: f"---\n{block}\n---\n" for name, block in zip(names, blocks, strict=True)}).run(
        "fix", *flags
    )
    return {block: box.read(name)[4:-5] for name, block in zip(names, blocks, strict=True)}


def unchanged(*blocks):
    return {block: block for block in blocks}


def test_safe_fixes_from_a_schema(box):
    expected = {
        "stage: In Progress  # why": "stage: in-progress  # why",
        "stage: 'OPEN'": "stage: 'open'",
        "either: inProgress": "either: in-progress",
        "stages: [Open, v1, CAT]": "stages: [open, v1, cat]",
        "stages: Open": "stages: [open]",
        "list: clay": "list: [clay]",
        "list: 7": "list: [7]",
        'n: "1.50"\nflag: "true"': "n: 1.50\nflag: true",
        "text: 1.10": 'text: "1.10"',
        "text: 007": 'text: "007"',
        "day: 14 March 2026": "day: 2026-03-14",
        "day: 20260314": "day: 2026-03-14",
        "at: 2026/03/14 08:00:05 +0100": "at: 2026-03-14T08:00:05+01:00",
        **unchanged("stage: opne", "flag: yes", "stgae: open", "part: {}"),
    }
    assert fixed(box.write(WITH_SCHEMA), list(expected)) == expected


def test_guesses_from_a_schema(box):
    expected = {
        "stage: opne": "stage: open",
        "flag: yes": "flag: true",
        "list:\n  -a": "list:\n  - a",
        "stgae: open # why": "stage: open # why",
        "book:\n  titel: A": "book:\n  title: A",
        "part:\n  z: 1": "part:\n  z: 1\n  kind: x\n  size: 2",
        **unchanged(
            "stage: cab", "stage: v2", "stage: '12'", "twins: A B", "list: a, b", "stages: mud", 'n: "007"'
        ),
        **unchanged(
            "day: 3/4/2026", "day: 2026-03-14 08:00", "day: 2026/03/14 (or so)", "at: 2026-03-14 08:00:00"
        ),
        **unchanged("stage: open\nstgae: cat", "book: {}", "text:", "small: 2", "small: '0.5'"),
    }
    assert fixed(box.write(WITH_SCHEMA), list(expected), "--unsafe-fixes") == expected


def test_fixes_from_obsidians_types(box):
    expected = {
        'N: "3"': "N: 3",
        "flag: 'false'": "flag: false",
        "list: 2.50": 'list: ["2.50"]',
        "day: March 14th, 2026": "day: 2026-03-14",
        "at: 14.3.2026 8:00 pm": "at: 2026-03-14T20:00",
        **unchanged("day: 3/4/2026", "day: 2026-02-30", "n: many"),
    }
    assert fixed(box.write(WITH_TYPES), list(expected), "--unsafe-fixes") == expected
    ambiguous, impossible, _ = (found["message"] for found in box.report())
    assert ("could be 4 March or 3 April" in ambiguous, "not in the calendar" in impossible) == (True, True)


def test_tags_and_retired_keys(box):
    expected = {
        "tags: a, b # why": "tags: [a, b] # why",
        'Tags: "#a #b"': "Tags: [a, b]",
        "tags: #a, #b/c # why": "tags: [a, b/c] # why",
        "tags:\n  - z\n  - #a #true\nn: 1": 'tags:\n  - z\n  - a\n  - "true"\nn: 1',
        "tags:\n  -a\n  -b": "tags:\n  - a\n  - b",
        "aliases:\n  -The kiln": "aliases:\n  - The kiln",
        "tag: #a": "tags: [a]",
        "alias: The kiln, Oven\ncssclass: wide": "aliases: [The kiln, Oven]\ncssclasses: wide",
        "tag: [a, b]\ntags:\n  - b": "tags:\n  - b\n  - a",
        "aliases: A\nalias: B": "aliases:\n  - A\n  - B",
        **unchanged("tags: raised beds, clay", "tag: a # why\ntags: [b]"),
    }
    assert fixed(box, list(expected), "--unsafe-fixes") == expected
    assert [rule for *_, rule in box.findings()] == ["joined-tags", "retired-property"]


@pytest.mark.parametrize(
    "block",
    [
        "tags: # none yet",
        "tags: #fill this in",
        "tags: #old\n  - a",
        "n: #a",
        "tag: v1.2",
        "alias:",
        "flag:\n  -x",
    ],
)
def test_what_is_meant_is_not_reported(box, block):
    assert box.write({"A.md": f"---\n{block}\n---\n"}).findings() == []


@pytest.mark.parametrize(
    "files",
    [
        {".vault-lint.toml": 'reader = "github"'},
        {".vault-lint.toml": '[[schemas]]\nschema = "s.json"', "s.json": '{"properties": {"alias": {}}}'},
    ],
)
def test_a_key_is_retired_only_for_obsidian(box, files):
    assert box.write({**files, "docs/A.md": "---\nalias: B\n---\n"}).findings() == []


def test_toml_is_left_alone(box):
    text = '+++\nstage = "Open"\ntags = "a, b"\nalias = "B"\n[part]\n+++\n'
    box.write({**WITH_SCHEMA, "A.md": text})
    assert {found["fix"] for found in box.report()} == {None}
    box.run("fix", "--unsafe-fixes")
    assert box.read("A.md") == text
