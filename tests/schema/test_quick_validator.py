"""The quick validator says what the jsonschema library would."""

import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from referencing.jsonschema import DRAFT202012

from vault_lint.model.errors import VaultLintError
from vault_lint.schema import bundled_schema
from vault_lint.schema.load import SchemaLoader

SCHEMAS = Path(__file__).parents[2] / "schemas"
DRAFTS = [
    *(f"http://json-schema.org/draft-0{number}/schema#" for number in (6, 7)),
    *(f"https://json-schema.org/draft/{date}/schema" for date in ("2019-09", "2020-12")),
]
SCALARS = [None, True, False, 0, 1, 1.0, 2, 0.3, "", "a", "ab", "2024-02-29"]
COLLECTIONS = [
    [],
    [1],
    [True],
    [1, 1.0],
    ["a", "a"],
    ["a", "b"],
    ["a", 2],
    {},
    {"a": 1},
    {"a": "a", "b": None},
]
VALUES = [*SCALARS, *COLLECTIONS, float("nan"), float("inf"), 10**200, {"ab": [1], "b": {"a": True}}]
BOUNDS = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
SIZES = [f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties")]
TYPES = ["string", "integer", "number", "boolean", "array", "object", "null", ["integer", "null"]]
ASSERTIONS = [
    *({keyword: 1} for keyword in (*BOUNDS, *SIZES)),
    *({"type": name} for name in TYPES),
    *({"const": value} for value in (1, True, "a", [1], None)),
    *(
        {"$ref": to}
        for to in ("#/definitions/n", "other.json", "other.json#/definitions/n", "#/definitions/a~1b")
    ),
    {"enum": [0, "ab", {"a": True}]},
    {"multipleOf": 0.1},
    {"pattern": "^a"},
    {"format": "date"},
    {"uniqueItems": True},
    {"uniqueItems": False},
    {"required": ["a"]},
    {"dependentRequired": {"a": ["b"]}},
    {"dependencies": {"a": ["b"]}},
    {"$id": "inner.json", "definitions": {"n": {"type": "null"}}, "allOf": [{"$ref": "#/definitions/n"}]},
]


def merged(parts):
    return {keyword: argument for part in parts for keyword, argument in part.items()}


def applicators(inner):
    single = ["not", "items", "additionalProperties", "propertyNames", "contains", "unevaluatedProperties"]
    several = ["allOf", "anyOf", "oneOf", "prefixItems"]
    keyword = st.one_of(
        st.builds(lambda key, part: {key: part}, st.sampled_from(single), inner),
        st.builds(lambda key, *parts: {key: list(parts)}, st.sampled_from(several), inner, inner),
        st.builds(
            lambda key, part: {key: {"a": part}}, st.sampled_from(["properties", "patternProperties"]), inner
        ),
        st.fixed_dictionaries({"if": inner}, optional={"then": inner, "else": inner}),
        st.sampled_from(ASSERTIONS),
    )
    return st.lists(keyword, min_size=1, max_size=2).map(merged)


def load(part, draft=DRAFTS[-1]):
    definitions = {"n": {"type": "number"}, "a/b": {"type": "string"}, "a~1b": {}}
    files = {
        "s.json": {"$schema": draft, "definitions": definitions, "properties": {"v": part}},
        "other.json": {"definitions": {"n": {"type": "array"}}, "not": {"$ref": "#/definitions/n"}},
    }
    snapshot = SimpleNamespace(
        read_setting=lambda name: json.dumps(files[name]).encode() if name in files else None
    )
    return SchemaLoader(snapshot.read_setting).load("s.json")


def verdicts(schema):
    """For each value, whether it passes quickly and whether it passes the library."""
    return [
        (value, schema._quick.passes({"v": value}), not schema.full().violations("A.md", {"v": value}))
        for value in VALUES
    ]


@pytest.mark.parametrize("draft", ["http://json-schema.org/draft-04/schema#", *DRAFTS])
def test_each_keyword_and_its_negation(draft):
    for assertion in ASSERTIONS:
        if "04" in draft and not assertion.keys().isdisjoint(("exclusiveMinimum", "exclusiveMaximum", "$id")):
            continue
        for part in (assertion, {"not": assertion}):
            assert [
                value for value, quick, full in verdicts(load(part, draft)) if quick and not full
            ] == [], part


@settings(max_examples=250)
@given(
    st.recursive(st.sampled_from([True, False, *ASSERTIONS]), applicators, max_leaves=5),
    st.sampled_from(DRAFTS),
)
def test_what_passes_quickly_passes_the_library(part, draft):
    for schema in (part, {"not": part}):
        try:
            found = verdicts(load(schema, draft))
        except VaultLintError:  # a reference beside an $id may lead nowhere
            return
        assert [value for value, quick, full in found if quick and not full] == []


@pytest.mark.parametrize("draft", DRAFTS)
def test_usual_keywords_need_no_library(draft):
    part = {
        "anyOf": [
            {"$ref": "other.json#/definitions/n"},
            {"type": "string", "pattern": "^a"},
            {"required": ["a"]},
        ],
        "additionalProperties": {"enum": [1, "a", None]},
    }
    assert all(quick == full for _, quick, full in verdicts(load(part, draft)))


def keywords_in(resource):
    own = set(resource.contents) if isinstance(resource.contents, dict) else set()
    return own.union(*map(keywords_in, resource.subresources()))


@pytest.mark.parametrize("file", sorted(SCHEMAS.iterdir()), ids=lambda file: file.name)
def test_bundled_schemas_use_only_keywords_that_it_knows(file):
    """It is not told their draft's keywords, so it would ignore any other."""
    document = json.loads(file.read_bytes())
    used = keywords_in(DRAFT202012.create_resource(document)) & Draft202012Validator.VALIDATORS.keys()
    assert document["$schema"] == DRAFTS[-1]
    assert used <= bundled_schema("okf")._quick._known_keywords().keys()


def test_a_note_that_passes_a_bundled_schema_does_not_import_the_library():
    properties = {
        "id": "0b6f1c52-7a3e-4d19-9c40-000000000001",
        "type": "semantic",
        "created": "2026-03-01T08:00:00Z",
        "namespace": "a/b",
        "relationships": [{"type": "supersedes", "target": "b.md"}],
    }
    script = (
        "import sys; from vault_lint.schema import bundled_schema\n"
        f"print(bundled_schema('mif-level-2').violations('A.md', {properties}), 'jsonschema' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[] False"
