import re

import pytest

from memories import BUNDLE, concept, edges, memory, uid

BACK = ("fix", "--select", "missing-backreference")
NEW_ID = re.compile(r"id: ([0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12})\n")


def fixed(box, *args):
    """The files that a command changes. A second run must change nothing."""
    before = box.tree()
    outcome = box.run(*args)
    assert outcome.code in (0, 1), outcome.err
    after = box.tree()
    box.run(*args)
    assert box.tree() == after
    return {path: data.decode() for path, data in after.items() if before.get(path) != data}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Text.\n", "Text.\n\n## Relationships\n\n- uses [M2](/b.md)\n"),
        ("Text.", "Text.\n\n## Relationships\n\n- uses [M2](/b.md)\n"),
        ("## relationships\nProse.\n", "## relationships\n\n- uses [M2](/b.md)\n\nProse.\n"),
        ("## Relationships\n\n## Next\n", "## Relationships\n\n- uses [M2](/b.md)\n\n## Next\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_mirror_is_added_in_the_notes_own_line_ends(box, body, expected, newline):
    before, after = (
        "\ufeff" + memory(1, edges(("uses", "/b.md")), text).replace("\n", newline)
        for text in (body, expected)
    )
    assert fixed(box.write({**BUNDLE, "a.md": before, "b.md": memory(2)}), "fix") == {"a.md": after}


def test_mirrors_join_the_list_whatever_their_targets(box):
    more = edges(("uses", "/b.md"), ("part-of", "/my (c).md"), ("uses", "urn:mif:b"), ("uses", uid(2)))
    body = "## Relationships\n\n* uses [B](/b.md)\n  since May\n{}\nEnd.\n"
    box.write(
        {
            **BUNDLE,
            "a.md": memory(1, more, body.format("")),
            "b.md": memory(2),
            "my (c).md": memory(3, title="A [c]"),
        }
    )
    lines = f"* part-of [A \\[c\\]](/my%20%28c%29.md)\n* uses [M2](urn:mif:b)\n* uses [M2]({uid(2)})\n"
    assert fixed(box, "fix") == {"a.md": memory(1, more, body.format(lines))}
    assert box.findings("--ignore", "missing-backreference") == []


def test_no_mirror_is_written_into_an_open_code_block(box):
    box.write({**BUNDLE, "a.md": memory(1, edges(("uses", "/b.md")), "```\n"), "b.md": memory(2)})
    assert fixed(box, "fix") == {}


@pytest.mark.parametrize(
    ("forward", "inverse"),
    [
        (f"type: supersedes, target: {uid(2)}", f"type: superseded_by\n    target: {uid(1)}"),
        (f"type: PartOf, target: 'urn:mif:{uid(2)}'", f"type: Contains\n    target: urn:mif:{uid(1)}"),
        ("type: Uses, target: b", "type: UsedBy\n    target: a"),
        ("type: relates-to, target: /b.memory.md", "type: relates-to\n    target: /a.memory.md"),
        (
            f"relationshipType: Uses, target: {{'@id': {uid(2)}}}",
            f'relationshipType: UsedBy\n    target:\n      "@id": {uid(1)}',
        ),
    ],
)
def test_an_inverse_takes_the_forward_edges_style_and_only_on_request(box, forward, inverse):
    box.write({"a.memory.md": memory(1, f"relationships: [{{{forward}}}]\n"), "b.memory.md": memory(2)})
    assert fixed(box, "fix", "--unsafe-fixes") == {}
    assert fixed(box, *BACK) == {"b.memory.md": memory(2, f"relationships:\n  - {inverse}\n")}


def test_a_hub_gains_all_its_inverses_with_their_mirrors(box):
    spokes = {f"s/{n}.md": concept(n, ("uses", "/hub.md")) for n in range(10, 40)}
    changes = fixed(box.write({**BUNDLE, **spokes, "hub.md": memory(1)}), *BACK)
    assert list(changes) == ["hub.md"]
    assert changes["hub.md"].count("- used-by [M") == 30
    assert box.findings() == []


def test_placeholder_ids_become_distinct_uuids_as_the_dry_run_showed(box):
    box.write({f"{name}.memory.md": memory(1, id="${UUID}") for name in "ab"})
    shown = NEW_ID.findall(box.run("fix", "--dry-run").out)
    written = [NEW_ID.search(text)[1] for text in fixed(box, "fix").values()]
    assert sorted(written) == sorted(set(shown)) != []


def referring(name):
    more = edges(("uses", f"'{name}'")) + f"provenance: {{source_ref: 'urn:mif:{name}'}}\n"
    return memory(2, more, f"[[{name}|it]] [[urn:mif:{name}]] [it](urn:mif:{name}) `[[if]]`\n")


def test_an_id_is_lowered_with_every_reference(box):
    box.write({"a.memory.md": memory(1, id=uid(1).upper()), "b.memory.md": referring(uid(1).upper())})
    assert fixed(box, "fix") == {"a.memory.md": memory(1), "b.memory.md": referring(uid(1))}


def test_an_invalid_id_is_replaced_only_unsafely_and_with_its_references(box):
    box.write({"a.memory.md": memory(1, id="if"), "b.memory.md": referring("if")})
    assert fixed(box, "fix") == {}
    changes = fixed(box, "fix", "--unsafe-fixes")
    assert changes["b.memory.md"] == referring(NEW_ID.search(changes["a.memory.md"])[1])


def test_a_slug_id_stays_in_a_bundle(box):
    assert fixed(box.write({**BUNDLE, "a.md": memory(1, id="a-slug")}), "fix", "--unsafe-fixes") == {}


@pytest.mark.parametrize(
    ("created", "expected"),
    [
        ("last week", "2025-05-06T07:08:09Z"),
        ("01/02/2026", "2025-05-06T07:08:09Z"),
        ("3 March 2026", "2026-03-03T00:00:00Z"),
    ],
)
def test_a_bad_date_is_respelt_or_comes_from_the_first_commit(box, monkeypatch, created, expected):
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2025-05-06T07:08:09Z")
    box.commit({"old.memory.md": memory(1, created=created)})
    monkeypatch.delenv("GIT_AUTHOR_DATE")
    box.commit({"old.memory.md": None, "a.memory.md": memory(1, created=created)})
    assert fixed(box, "fix") == {}
    assert fixed(box, "fix", "--unsafe-fixes") == {"a.memory.md": memory(1, created=expected)}


def test_a_bad_date_has_no_fix_without_history(box):
    assert fixed(box.write({"a.memory.md": memory(1, created="soon")}), "fix", "--unsafe-fixes") == {}


@pytest.mark.parametrize(("third_title", "gains"), [("Queue depth", ["a", "b"]), ("Price cache", [])])
def test_an_orphan_is_related_to_its_one_best_match(box, third_title, gains):
    titles = {"a": "Price cache", "b": "Price cache", "c": third_title}
    box.write({f"{name}.memory.md": memory(ord(name), title=title) for name, title in titles.items()})
    assert fixed(box, "fix", "--select", "orphan-memory") == {}
    changes = fixed(box, "fix", "--select", "orphan-memory", "--unsafe-fixes")
    assert changes == {
        f"{name}.memory.md": memory(ord(name), edges(("relates_to", uid(ord(other)))), title="Price cache")
        for name, other in zip(gains, reversed(gains), strict=True)
    }


def linking(slug):
    more = edges(("uses", slug), ("part_of", f"urn:mif:{slug}"), ("implements", uid(2)))
    return memory(1, more, f"[[{slug}|it]] [[{uid(2)}]] [it](urn:mif:{slug})\n")


def test_mv_keeps_each_kind_of_name(box):
    box.commit({"a.memory.md": linking("b"), "b.memory.md": memory(2)})
    assert box.run("mv", "b.memory.md", "x/c.memory.md").code == 0
    assert box.read("a.memory.md") == linking("c")


def test_fix_follows_a_rename_made_by_hand(box):
    box.commit({"a.memory.md": linking("b"), "b.memory.md": memory(2)})
    box.commit({"b.memory.md": None, "c.memory.md": memory(2)})
    assert fixed(box, "fix") == {"a.memory.md": linking("c")}


@pytest.mark.parametrize("marker", [{"kb/.mif/config.yaml": ""}, {}])
@pytest.mark.parametrize(("old", "new"), [("/s/b.md", "/t/c.md"), ("b.md", "../t/c.md")])
def test_mv_rewrites_an_edge_with_its_mirror(box, marker, old, new):
    box.commit({**marker, "kb/s/a.md": concept(1, ("uses", old)), "kb/s/b.md": memory(2)})
    assert box.run("mv", "kb/s/b.md", "kb/t/c.md").code == 0
    assert box.read("kb/s/a.md") == concept(1, ("uses", new))


def test_mv_in_an_okf_bundle(box):
    box.commit({"kb/a.md": "---\ntype: A\n---\n[b](/b.md#top)\n", "kb/b.md": "---\ntype: B\n---\n"})
    assert box.run("mv", "--vault", "kb", "--profile", "okf", "kb/b.md", "kb/x/b c.md").code == 0
    assert box.read("kb/a.md").endswith("[b](/x/b%20c.md#top)\n")


def test_fix_follows_a_rename_in_an_edge_and_its_mirror(box):
    box.commit(
        {"kb/.mif/config.yaml": "", "kb/a.md": concept(1, ("uses", "/s/b.md")), "kb/s/b.md": memory(2)}
    )
    box.commit({"kb/s/b.md": None, "kb/t/c.md": memory(2)})
    assert fixed(box, "fix") == {"kb/a.md": concept(1, ("uses", "/t/c.md"))}


def test_only_a_mirror_that_reads_back_is_added(box):
    more = edges(("3d-model-of", "/b.md"), ("a+b", "/b.md"))
    box.write({**BUNDLE, "a.md": memory(1, more), "b.md": memory(2)})
    assert fixed(box, "fix") == {
        "a.md": memory(1, more, "Text.\n\n## Relationships\n\n- 3d-model-of [M2](/b.md)\n")
    }


@pytest.mark.parametrize("marker", [BUNDLE, {}])
@pytest.mark.parametrize(("target", "flag"), [("/gone.md", "--unlink"), ("t/b.md", "--unsafe-fixes")])
def test_no_fix_parts_a_mirror_from_its_edge(box, marker, target, flag):
    before = box.write({**marker, "s/a.md": concept(1, ("uses", target)), "t/b.md": memory(2)}).tree()
    assert "unmirrored-relationship" in box.run("fix", flag).out
    assert box.tree() == before


def test_an_edge_and_its_mirror_get_the_same_escapes(box):
    box.commit({**BUNDLE, "a b.md": concept(1, ("uses", "/b.md")), "b.md": memory(2)})
    assert box.run("mv", "b.md", "c d.md").code == 0
    assert box.read("a b.md") == concept(1, ("uses", "/c%20d.md"))
    assert fixed(box, "fix", "--select", "missing-backreference")["c d.md"].count("/a%20b.md") == 2


def test_a_path_from_the_stores_root_stays_one(box):
    box.commit({"x/a.memory.md": memory(1, edges(("uses", "y/b.memory.md"))), "y/b.memory.md": memory(2)})
    assert box.run("mv", "y", "z").code == 0
    assert box.read("x/a.memory.md") == memory(1, edges(("uses", "z/b.memory.md")))


@pytest.mark.parametrize("marker", [BUNDLE, {}])
@pytest.mark.parametrize("flags", [(), ("--select", "broken-relationship")])
def test_an_edge_without_a_mirror_follows_a_rename(box, marker, flags):
    box.commit({**marker, "a.md": memory(1, edges(("uses", "/b.md"))), "b.md": memory(2)})
    box.commit({"b.md": None, "c.md": memory(2)})
    assert "dropped" not in box.run("fix", *flags).out
    assert (box.read("a.md").count("/c.md"), "b.md" in box.read("a.md")) == (1 if flags else 2, False)


@pytest.mark.parametrize("flags", [(), ("--unsafe-fixes",)])
@pytest.mark.parametrize(("own", "written"), [(str.upper, str.lower), (str.lower, str.upper)])
def test_a_reference_in_the_other_case_stays_an_id(box, own, written, flags):
    right = {
        "a.memory.md": memory(10),
        "b.memory.md": memory(2, edges(("uses", uid(10))), f"[[{uid(10)}]]\n"),
    }
    box.write({"a.memory.md": memory(10, id=own(uid(10)))})
    box.write({"b.memory.md": right["b.memory.md"].replace(uid(10), written(uid(10)))})
    assert box.run("fix", *flags).code == 0
    assert {path: box.read(path) for path in right} == right


@pytest.mark.parametrize("slug", ["404", "true", "1e3"])
def test_a_slug_that_yaml_would_take_for_another_type_is_quoted(box, slug):
    box.write({"a.memory.md": memory(1, edges(("uses", "b"))), "b.memory.md": memory(2)})
    assert box.run("mv", "b.memory.md", f"{slug}.memory.md").code == 0
    assert box.read("a.memory.md") == memory(1, edges(("uses", f'"{slug}"')))


def test_an_inverse_names_no_private_memory(box):
    uses = edges(("uses", "hub"))
    files = {"a.memory.md": memory(1, uses), "secret.memory.md": memory(2, uses + "publish: false\n")}
    box.commit(
        {**files, "hub.memory.md": memory(3), "own.memory.md": memory(4, uses), ".gitignore": "own*\n"}
    )
    assert re.findall("target: (.*)", fixed(box, *BACK)["hub.memory.md"]) == ["a"]
