import json

import pytest

CONFIG = '[[schemas]]\nschema = ".schemas/s.json"\n'


def check(box, schema, properties, **more):
    files = {
        ".vault-lint.toml": CONFIG,
        ".schemas/s.json": json.dumps(schema),
        "A.md": f"---\n{properties}\n---\n",
    }
    return box.write({**files, **more})


def key(schema):
    return {"properties": {"a": schema}}


BY_KIND = [
    {"properties": {"kind": {"const": "book"}}, "required": ["isbn"]},
    {"properties": {"kind": {"const": "film"}}, "required": ["year", "cast"]},
]


@pytest.mark.parametrize(
    ("schema", "properties", "expected"),
    [
        (key({"items": {"multipleOf": 0.01}}), "a: [0.07, 3, 1.1e-1]", []),
        (key({"multipleOf": 0.1}), "a: 0.35", [(2, "a is 0.35; it must be a multiple of 0.1")]),
        (key({"multipleOf": 0.5}), "a: .nan", [(2, "a is NaN; it must be a multiple of 0.5")]),
        (key({"enum": ["open", "done"]}), "a: banana", [(2, "a is 'banana'; allowed: open, done")]),
        (
            key({"type": "string", "minLength": 9}),
            "a: 7",
            [(2, "a is 7; it must be text, so put it in quotes")],
        ),
        (key({"type": "string"}), "a:\nb: 1", [(2, "a is empty; it must be text")]),
        (key({"minItems": 1}), "a: []", [(2, "a is not valid; it must not be empty")]),
        (key({"maxItems": 1}), "a: [b, c]", [(2, "a is not valid; it must have at most 1 item")]),
        (key({"items": {"maximum": 5}}), "a:\n- 1\n- 9", [(4, "a[2] is 9; it must be at most 5")]),
        (
            key({"pattern": r"^\p{Lu}", "title": "capitalised"}),
            "a: x",
            [(2, "a is 'x'; it must be capitalised")],
        ),
        (key({"required": ["b"]}), "z: 1\na: {c: 1}", [(3, "a lacks 'b'")]),
        ({"required": ["a", "b"]}, "z: 1", [(1, "missing property 'a'"), (1, "missing property 'b'")]),
        (
            {"properties": {"title": {}}, "additionalProperties": False},
            "titel: x\n7: y",
            [
                (2, 'titel is not allowed here; did you mean "title"?'),
                (3, "7 is not allowed here; remove it"),
            ],
        ),
        (
            key({"anyOf": [{"type": "string"}, {"type": "null"}]}),
            "a: [1]",
            [(2, "a is a list; allowed: text, empty")],
        ),
        (
            key({"anyOf": [{"type": "string"}, {"items": {"type": "string"}}]}),
            "a:\n- x\n- {}",
            [(4, "a[2] is a mapping; it must be text")],
        ),
        ({"oneOf": BY_KIND}, "kind: film", [(1, "missing property 'cast'"), (1, "missing property 'year'")]),
        (
            {"anyOf": [{"required": ["a"]}, {"required": ["b"]}]},
            "z: 1",
            [(1, "the frontmatter needs 'a' or 'b'")],
        ),
        (
            {
                "$schema": "http://json-schema.org/draft-04/schema#",
                **key({"minimum": 1, "exclusiveMinimum": True}),
            },
            "a: 1",
            [(2, "a is 1; it must be above 1")],
        ),
    ],
)
def test_messages_and_lines(box, schema, properties, expected):
    assert [
        (found["line"], found["message"]) for found in check(box, schema, properties).report()
    ] == expected


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date", "2024-02-29", "2023-02-29"),
        ("date-time", "2024-02-29T08:00:00Z", "2024-02-29 08:00"),
        ("time", "08:00:00+01:00", "8 am"),
        ("duration", "P14DT3H", "14d"),
        ("email", "a.b@example.org", "a b@example"),
        ("hostname", "example.org", "-x.org"),
        ("uri", "https://example.org/a", "example.org"),
        ("iri", "https://example.org/é", "é é"),
        ("uuid", "0b6f1c52-7a3e-4d19-9c40-000000000001", "0b6f1c52"),
        ("ipv4", "192.0.2.1", "192.0.2"),
    ],
)
def test_formats_are_checked(box, name, good, bad):
    check(box, {"additionalProperties": {"format": name}}, f"a: {good}\nb: {bad}")
    assert box.findings() == [("A.md", 3, "schema-violation")]


@pytest.mark.parametrize(
    "draft", ["http://json-schema.org/draft-07/schema", "https://json-schema.org/draft/2019-09/schema"]
)
def test_a_reference_to_a_neighbouring_yaml_file(box, draft):
    schema = {
        "$schema": draft,
        "$id": "https://example.org/s.json",
        **key({"$ref": "more/my parts.yaml#/definitions/n"}),
    }
    check(box, schema, "a: x", **{".schemas/more/my parts.yaml": "definitions:\n  n: {type: integer}\n"})
    assert box.findings() == [("A.md", 2, "schema-violation")]


def test_unevaluated_properties_see_through_references_and_branches(box):
    branches = [{"properties": {"b": {"const": 1}}}, {"properties": {"c": {"const": 1}}}]
    schema = {"$ref": "#/$defs/x", "$defs": {"x": {"patternProperties": {"^x-": {}}}}, "anyOf": branches}
    check(box, {**schema, "unevaluatedProperties": False}, "x-a: 1\nb: 1\nc: 2\nd: 1")
    assert [line for _, line, _ in box.findings()] == [4, 5]


def test_a_misspelt_keyword_is_a_notice(box):
    outcome = check(box, {"requried": ["title"], "x-own": 1, "description": "x"}, "a: 1").run()
    assert (outcome.code, outcome.err.count("\n"), 'did you mean "required"' in outcome.err) == (0, 1, True)


def test_entries_choose_by_glob_and_property(box):
    config = '[[schemas]]\nfiles = "P/**"\nwhere = { type = "todo" }\nschema = "s.yml"\n'
    notes = {"P/a.md": "todo", "P/b.md": "[idea, todo]", "P/c.md": "idea", "d.md": "todo"}
    box.write({".vault-lint.toml": config, "s.yml": "required: [due]"})
    box.write({path: f"---\ntype: {kind}\n---\n" for path, kind in notes.items()})
    assert [path for path, _, _ in box.findings()] == ["P/a.md", "P/b.md"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"type": "text"}', "not a valid schema at type"),
        ('{\n"type": }', "s.json:2: the schema is not valid JSON"),
        ("[]", "a JSON object"),
        ('{"$schema": "draft-99"}', "names no draft"),
        ('{"properties": {"unused": {"$ref": "#/$defs/gone"}}}', "leads nowhere"),
        ('{"$ref": "https://example.invalid/s.json"}', "nothing is fetched"),
        ('{"$ref": "gone.json"}', "gone.json: there is no such schema"),
        ('{"$ref": "#"}', "endless loop"),
        ('{"properties": {"unused": {"pattern": "("}}}', "not a valid regular expression"),
    ],
)
def test_a_broken_schema_stops_the_run_and_is_named(box, text, words):
    outcome = check(box, {}, "a: 1", **{".schemas/s.json": text}).run()
    assert (outcome.code, outcome.out) == (2, "")
    assert ".schemas/" in outcome.err
    assert words in outcome.err


@pytest.mark.parametrize("reference", ["n.json", "/s/n.json", "s.json#/$defs/n"])
def test_a_schema_in_the_same_file_comes_before_a_neighbour(box, reference):
    parts = {"n": {"$id": "https://example.org/s/n.json", "type": "integer"}}
    properties = {"a": {"$ref": reference}, "b": {"$ref": "other.json"}}
    schema = {"$id": "https://example.org/s/s.json", "$defs": parts, "properties": properties}
    check(box, schema, "a: x\nb: x", **{".schemas/n.json": "{}", ".schemas/other.json": "false"})
    assert [line for _, line, _ in box.findings()] == [2, 3]
