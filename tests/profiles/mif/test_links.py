import pytest

from memories import BUNDLE, concept, edges, graded, memory, mirror, uid

QUIET = ("--ignore", "missing-backreference")


def resolved(box, *args):
    links = box.run("links", "--format", "json", *args).json["links"]
    return [(link["style"], link["resolved"]) for link in links]


@pytest.mark.parametrize("name", ["b", uid(2), "urn:mif:b", f"urn:mif:{uid(2)}", "M2", "x/b.memory.md"])
def test_a_memory_is_reached_by_each_of_its_names(box, name):
    box.write(
        {
            "a.memory.md": memory(1, edges(("uses", name)), f"[[{name}|it]] [it]({name})\n"),
            "x/b.memory.md": memory(2),
        }
    )
    assert resolved(box) == [(style, "x/b.memory.md") for style in ("relationship", "wiki", "markdown")]
    assert graded(box, *QUIET) == []


def test_an_old_file_name_has_its_slug_after_the_uuid(box):
    box.write({"a.memory.md": memory(1, body="[[cache]]\n"), f"{uid(2)}-cache.memory.md": memory(2)})
    assert resolved(box) == [("wiki", f"{uid(2)}-cache.memory.md")]


def test_entities_code_and_outside_addresses_are_no_links(box):
    more = edges(
        ("uses", "urn:mif:entity:technology:redis"), ("uses", "https://example.org"), ("uses", "tool:redis")
    )
    body = "@[[Redis]] @[[Redis|Technology]] [[technology:redis]] `[[x]]` `[x](urn:mif:x)`\n"
    assert resolved(box.write({"a.memory.md": memory(1, more, body)})) == []


def test_dead_names_are_errors_with_advice(box):
    box.write(
        {
            "a.memory.md": memory(
                1, edges(("uses", "Price_Cache")), "[[price-cahce]] [[urn:mif:x]] [[price-cache#No]]\n"
            ),
            "price-cache.memory.md": memory(2),
        }
    )
    found = box.report()
    assert [one["rule"] for one in found] == [
        "broken-relationship",
        "broken-link",
        "broken-link",
        "broken-heading",
    ]
    assert all(one["message"].endswith('did you mean "price-cache"?') for one in found[:2])


@pytest.mark.parametrize(
    "item",
    [
        "{type: derived_from, target: b}",
        "{type: DerivedFrom, target: ' b '}",
        "{type: superseded-by, target: '[[b]]'}",
        "{relationshipType: UsedBy, target: {'@id': 'urn:mif:b'}}",
    ],
)
def test_every_spelling_of_an_edge(box, item):
    box.write({"a.memory.md": memory(1, f"relationships: [{item}]\n"), "b.memory.md": memory(2)})
    assert resolved(box) == [("relationship", "b.memory.md")]
    assert graded(box) == [("a.memory.md", 6, "missing-backreference", "warning")]


def test_body_edges_of_mif_0_1(box):
    body = "[[b|supersedes]] [[b|a label]]\n\n## Relationships\n\n"
    body += "- contradicts [[b]]\n- admires [[b]]\n\n## Other\n\n- see [[b]]\n"
    box.write({"a.memory.md": memory(1, body=body), "b.memory.md": memory(2, created="2026-02-01")})
    assert box.findings() == [
        ("a.memory.md", 8, "temporal-order"),
        ("a.memory.md", 13, "unknown-relationship"),
    ]


def test_markdown_links_in_a_bundle_are_exact_paths(box):
    body = "[a](/s/b.md#frost-dates) [b](b.md#Frost%20dates) [c](/s/) [d](../index.md)\n"
    body += "[e](/b.md)\n[f](c.md)\n![g](/g.png)\n"
    files = {
        **BUNDLE,
        "s/a.md": memory(1, body=body),
        "s/b.md": memory(2, body="## Frost dates\n"),
        "t/c.md": memory(3),
        "index.md": "",
    }
    box.commit({f"kb/{path}": text for path, text in files.items()})
    assert [finding[1:] for finding in graded(box)] == [
        (9, "broken-link", "warning"),
        (10, "broken-link", "warning"),
        (11, "missing-attachment", "warning"),
    ]


def test_an_unmarked_bundle_may_lie_in_a_folder(box):
    box.commit({"kb/s/a.md": concept(1, ("uses", "/s/b.md")), "kb/s/b.md": memory(2)})
    assert graded(box, *QUIET) == []


@pytest.mark.parametrize(("marker", "severity"), [(BUNDLE, "error"), ({}, "warning")])
def test_mirrors_and_unknown_types_count_in_full_only_in_a_declared_bundle(box, marker, severity):
    text = memory(1, edges(("admires", "/b.md")), mirror(("uses", "/b.md")))
    assert [finding[1:] for finding in graded(box.write({**marker, "a.md": text, "b.md": memory(2)}))] == [
        (7, "unmirrored-relationship", severity),
        (7, "unknown-relationship", severity),
        (15, "unmirrored-relationship", severity),
    ]


def test_prefixed_types_urns_and_addresses_can_be_mirrored(box):
    config = "relationship_types:\n  - {name: FundedBy, namespace: lab, inverse: Funds}\n"
    a = concept(1, ("lab:funded-by", f"urn:mif:{uid(2)}"), ("cites", "https://example.org/a_(b)"))
    box.write({".mif/config.yaml": config, "a.md": a, "b.md": memory(2)})
    [found] = box.report()
    assert found["message"] == 'b.md has no "lab:funds" edge back to this memory'


@pytest.mark.parametrize(
    ("file", "is_known"),
    [
        ("ontology.yaml", True),
        ("org/shop/ontology.yaml", True),
        (".mif/ontologies/ops/ops.ontology.yaml", True),
        (".claude/mnemonic/ontology.yaml", True),
        ("org/other/ontology.yaml", False),
    ],
)
def test_where_ontologies_apply(box, file, is_known):
    box.commit(
        {
            file: "relationships:\n  caused_by: {}\n",
            "org/shop/a.memory.md": memory(1, edges(("CausedBy", "a"))),
        }
    )
    assert box.findings() == ([] if is_known else [("org/shop/a.memory.md", 7, "unknown-relationship")])


@pytest.mark.parametrize("text", ["a: [", "- list\n", "relationships: 3\n", b"\xff\x00\xe9"])
def test_a_damaged_ontology_is_a_finding_and_raises_no_false_error(box, text):
    box.write({"ontology.yaml": text, "a.memory.md": memory(1, edges(("caused_by", "a")))})
    assert [finding[2:] for finding in graded(box)] == [
        ("unknown-relationship", "warning"),
        ("invalid-store-config", "warning"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_ontology_as_windows_saves_it(box, encoding):
    ontology = "relationships:\r\n  caused_by: {}\r\n".encode(encoding)
    assert (
        box.write({"ontology.yaml": ontology, "a.memory.md": memory(1, edges(("caused_by", "a")))}).findings()
        == []
    )


@pytest.mark.parametrize(
    ("back", "is_enough"), [("SupersededBy", True), ("relates_to", True), ("uses", False)]
)
def test_what_answers_an_edge(box, back, is_enough):
    box.write(
        {
            "a.memory.md": memory(1, edges(("supersedes", uid(2)))),
            "b.memory.md": memory(2, edges((back, "urn:mif:a"))),
        }
    )
    assert (box.findings("a.memory.md") == []) == is_enough


@pytest.mark.parametrize(
    ("created", "is_late"),
    [
        ("2026-01-01T12:00:01Z", True),
        ("2026-01-01T13:00:00+02:00", False),
        ("2026-01-01T12:30:00", True),
        ("2026-01-01", False),
        ("2026-01-02", True),
    ],
)
def test_temporal_order(box, created, is_late):
    a = memory(1, edges(("derived_from", "b")), created="2026-01-01T12:00:00Z")
    box.write({"a.memory.md": a, "b.memory.md": memory(2, created=created)})
    assert bool(box.findings("--select", "temporal-order")) == is_late


def test_a_slug_belongs_to_its_project(box):
    box.write(
        {
            "org/shop/_semantic/a.memory.md": memory(1, body="[[cache]]\n"),
            "org/shop/_episodic/cache.memory.md": memory(2),
            "org/blog/_episodic/cache.memory.md": memory(3),
            "org/blog/_semantic/cache.memory.md": memory(4),
        }
    )
    assert resolved(box) == [("wiki", "org/shop/_episodic/cache.memory.md")]
    assert [(path[:8], rule) for path, _, rule in box.findings()] == [("org/blog", "slug-collision")] * 2


def test_ids_are_duplicates_in_any_case_but_placeholders_are_not(box):
    ids = {"a": uid(10), "b": uid(10).upper(), "c": "PLACEHOLDER_UUID", "d": "PLACEHOLDER_UUID"}
    box.write({f"{name}.memory.md": memory(0, id=value) for name, value in ids.items()})
    assert [path[0] for path, _, _ in box.findings("--select", "duplicate-id")] == ["a", "b"]


def test_a_namespace_implies_a_type(box):
    box.write({"episodic/a.memory.md": memory(1, "namespace: _episodic/incidents\n")})
    assert box.findings() == [("episodic/a.memory.md", 6, "namespace-mismatch")]


def test_edges_count_in_the_graph(box):
    box.write({"x/a.memory.md": memory(1, edges(("uses", uid(2)))), "x/b.memory.md": memory(2)})
    assert box.findings("--select", "orphan-note") == [("x/a.memory.md", 1, "orphan-note")]


@pytest.mark.parametrize("in_git", [False, True])
@pytest.mark.parametrize("root", ["../team", ".claude/mnemonic"])
def test_a_further_root_is_part_of_the_index_and_is_not_checked(box, in_git, root):
    box.write({"own/a.memory.md": memory(1, edges(("uses", uid(2))), "[[b]]\n")})
    box.write({f"own/{root}/b.memory.md": memory(2, body="[[gone]]\n")})
    if in_git:
        box.commit({})
    assert len(box.findings("--vault", ".", *QUIET, cwd="own")) == 2
    assert box.findings("--vault", ".", "--root", root, *QUIET, cwd="own") == []


@pytest.mark.parametrize("change", [None, memory(3)])
def test_the_gate_blames_a_commit_that_takes_an_id_away(box, change):
    box.commit(
        {"a.memory.md": memory(1, edges(("uses", uid(2)), ("uses", "long-gone"))), "b.memory.md": memory(2)}
    )
    [found] = box.stage({"b.memory.md": change}).report("--staged")
    assert (found["path"], found["line"], found["rule"]) == ("a.memory.md", 8, "broken-relationship")
    assert "b.memory.md is" in found["message"]


def test_the_gate_lets_a_rename_through_when_edges_go_by_id(box):
    box.commit({"a.memory.md": memory(1, edges(("uses", uid(2)))), "b.memory.md": memory(2)})
    assert box.stage({"b.memory.md": None, "c.memory.md": memory(2)}).findings("--staged") == []


def test_the_gate_checks_the_schemas_of_edited_memories_and_of_all_when_the_level_changes(box):
    box.commit(
        {**BUNDLE, "a.md": memory(1, created="soon"), "b.md": memory(2), "c.md": memory(3, created="soon")}
    )
    box.stage({"b.md": memory(2, created="later"), "c.md": None, "d.md": memory(3, created="soon")})
    assert box.findings("--staged") == [("b.md", 5, "schema-violation")]
    box.commit({}).stage({".mif/config.yaml": "conformance_level: 2\n"})
    assert [path for path, _, _ in box.findings("--staged")] == ["a.md", "b.md", "d.md"]


def test_a_sentence_under_relationships_is_no_unknown_edge(box):
    body = "## Relationships\n\n- See [[b]] for more\n- eats [[b]]\n"
    box.write({"a.memory.md": memory(1, "", body), "b.memory.md": memory(2)})
    assert box.findings() == [("a.memory.md", 11, "unknown-relationship")]


def test_a_bundle_link_takes_either_spelling_of_a_heading_and_no_other(box):
    links = "[a](/b.md#frost-dates)\n[b](/b.md#Frost%20dates)\n[c](/b.md#thaw)\n"
    box.write({"a.md": f"---\ntype: note\n---\n{links}", "b.md": "---\ntype: note\n---\n## Frost dates\n"})
    assert box.findings("--profile", "okf", "--select", "broken-heading") == [("a.md", 6, "broken-heading")]
