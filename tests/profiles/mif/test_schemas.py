import json

import pytest
from jsonschema import Draft202012Validator

from memories import BUNDLE, graded, memory, uid
from sandbox import PROJECT


def violations(box, *args):
    return [(line, severity) for _, line, _, severity in graded(box, "--select", "schema-violation", *args)]


@pytest.mark.parametrize("name", ["mnemonic", "mif", "mif-level-2", "mif-level-3", "okf", "custodian"])
def test_a_schema_is_valid(name):
    Draft202012Validator.check_schema(
        json.loads((PROJECT / f"schemas/{name}.schema.json").read_text("utf-8"))
    )


@pytest.mark.parametrize(
    ("files", "profile"),
    [
        (BUNDLE, "mif"),
        ({"deep/a.memory.md": memory(1), "b.md": "", "c.md": ""}, "mif"),
        ({"a.md": memory(1), "b.md": memory(2), "c.md": ""}, "mif"),
        ({"a.md": memory(1), "c.md": ""}, "obsidian"),
        ({"a.md": "---\ntype: semantic\n---\n"}, "obsidian"),
        ({".claude/mnemonic/a.memory.md": memory(1), "b.md": ""}, "obsidian"),
        ({f"{n}.md": memory(n) if n % 5 > 1 else "" for n in range(450)}, "mif"),
    ],
)
def test_detection(box, files, profile):
    assert f"(profile {profile})" in box.write({**files, ".obsidian/app.json": "{}"}).run("check").out


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (memory(1), []),
        (memory(1, created="2026-01-01"), []),
        (memory(1, id="a-slug"), [(2, "error")]),
        (memory(1, id=uid(1).upper()), [(2, "error")]),
        (memory(1, id="${UUID}"), [(2, "error")]),
        (memory(1, created="2026-02-30"), [(5, "error")]),
        (memory(1, created="20260101"), [(5, "error")]),
        (memory(1).replace("title: M1\n", ""), [(1, "warning")]),
        (memory(1, body=""), [(1, "warning")]),
        (memory(1, "provenance:\n  source_type: dream\n  confidence: 1.5\n"), [(7, "warning"), (8, "error")]),
        (memory(1, "relationships:\n  - just text\n  - type: uses\n"), [(7, "error"), (8, "error")]),
        (memory(1, "relationships:\n  - {type: uses, target: a, strength: 2}\n"), [(7, "warning")]),
        (memory(1, "relationships:\n  - {relationshipType: Uses, target: {'@id': a}}\n"), []),
        (memory(1, "strength: -1\nanything: else\n"), [(6, "warning")]),
        ("No frontmatter.\n", [(1, "error")] * 2 + [(1, "warning"), (1, "error")]),
    ],
)
def test_a_memory_file(box, text, expected):
    box.write({"a.memory.md": text, "b.memory.md": memory(2)})
    assert sorted(violations(box)) == sorted(expected)


def test_a_json_sidecar_shows_mif_0_1_where_a_slug_is_an_id(box):
    assert violations(box.write({"a.memory.md": memory(1, id="a-slug"), "a.memory.json": "{}"})) == [
        (2, "info")
    ]


CITATION = "citations:\n  - '@type': Citation\n    citationType: {}\n"
CITATION += "    citationRole: source\n    title: T\n    url: {}\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (memory(1).replace("title: M1\n", ""), []),
        (memory(1, id="a-slug"), [(2, "info")]),
        (memory(1, id="two words"), [(2, "error")]),
        (memory(1, id="PLACEHOLDER_UUID"), [(2, "error")]),
        (memory(1, id=uid(1).upper()), [(2, "warning")]),
        (memory(1, created="2026-01-01"), [(5, "warning")]),
        (memory(1, created="soon"), [(5, "error")]),
        (memory(1).replace("semantic", "factual"), [(3, "error")]),
        (
            memory(1, "conceptType: semantic\n").replace("type: semantic", "type: adr"),
            [(3, "warning"), (6, "warning")],
        ),
        (memory(1, body=""), [(1, "error")]),
        (memory(1, "temporal:\n  last_accessed: 2026-01-01T00:00:00Z\n"), [(7, "error")]),
        (memory(1, "temporal:\n  decay: {currentStrength: 2}\n"), [(7, "error")]),
        (memory(1, "provenance: {sourceType: inferred}\n"), [(6, "error")]),
        (memory(1, CITATION.format("lab:notebook", "https://example.org")), []),
        (memory(1, CITATION.format("rumour", "nowhere")), [(8, "warning"), (11, "error")]),
        (memory(1, "entities:\n  - '@type': EntityReference\n    entity: {'@id': redis}\n"), [(8, "error")]),
        (memory(1, f"summary: {'x' * 501}\ncompressed_at: 2026-01-01T00:00:00Z\n"), [(6, "error")]),
        (memory(1, "status: draft\n"), [(6, "warning")]),
        ("No frontmatter.\n", [(1, "warning")]),
    ],
)
def test_a_concept(box, text, expected):
    assert (
        violations(box.write({**BUNDLE, "a.md": text, "index.md": "", "x/log.md": "", "README.md": ""}))
        == expected
    )


@pytest.mark.parametrize(("level", "missing"), [(1, 0), (2, 1), (3, 3)])
def test_the_conformance_level_asks_for_more(box, level, missing):
    box.write({".mif/config.yaml": f"conformance_level: {level}\n", "a.md": memory(1)})
    assert violations(box) == [(1, "warning")] * missing


def test_ordinary_notes_beside_memories_are_left_alone(box):
    ordinary = {"plain.md": "[[a]]\n", "book.md": "---\nid: 7\ntype: book\nnamespace: x\n---\n"}
    assert graded(box.write({"a.memory.md": memory(1), "b.md": memory(2), **ordinary})) == []


def test_a_users_schema_can_build_on_ours(box):
    box.write(
        {
            ".vault-lint.toml": '[[schemas]]\nfiles = "*.md"\nschema = "own.yaml"\n',
            "own.yaml": "$ref: urn:vault-lint:mif\nrequired: [owner]\n",
            "a.md": memory(1, "owner: me\nnamespace: a b\n"),
        }
    )
    assert violations(box, "--profile", "obsidian") == [(7, "error")]


def test_okf_needs_only_a_type(box):
    box.write(
        {
            "a.md": "---\ntype: Recipe\n---\n[x](/gone.md)\n",
            "b.md": "---\ntype: ' '\n---\n",
            "c.md": "",
            "log.md": "",
        }
    )
    assert graded(box, "--profile", "okf") == [
        ("a.md", 4, "broken-link", "warning"),
        ("b.md", 2, "schema-violation", "error"),
        ("c.md", 1, "schema-violation", "error"),
    ]


@pytest.mark.parametrize(("version", "severity"), [("1.3.0", "info"), ("1.4", "error"), ("1.10.0", "error")])
def test_an_id_must_be_a_uuid_from_1_4_on(box, version, severity):
    types = "relationship_types: [{name: BreedsWith, namespace: farm, properties: [{name: on, type: date}]}]"
    config = f'mif_version: "{version}"\nnamespaces: {{farm: "https://example.org/farm/"}}\n{types}\n'
    box.write({".mif/config.yaml": config, "a.md": memory(1, id="a-slug"), "all.corpus.json": "{}"})
    assert [(one["rule"], one["severity"]) for one in box.report()] == [("schema-violation", severity)]
