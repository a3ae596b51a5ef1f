"""OKF bundles: finding them, their optional fields, and their indexes."""

import pytest

from sandbox import conforms

ROOT = '---\nokf_version: "0.2"\n---\n'
MADE = "generated: {by: potter/1, at: 2026-03-01T00:00:00Z}\n"
INDEXES = "--select", "outdated-index"


def concept(more="", body="Text.\n", kind="Tool"):
    return f"---\ntype: {kind}\n{more}---\n{body}"


def graded(box, *args, **where):
    return [(one["path"], one["rule"], one["severity"]) for one in box.report(*args, **where)]


def bundle(folder):
    return {
        f"{folder}/index.md": ROOT,
        f"{folder}/guides/firing.md": concept(body="[Kiln](/tools/kiln.md)\n"),
        f"{folder}/tools/kiln.md": concept(),
    }


def test_each_bundle_is_its_own_root_beside_ordinary_files(box):
    box.commit({**bundle("a"), **bundle("deep/b"), "notes/Plain.md": "[x](gone.md)\n", "tools/kiln.md": "."})
    assert graded(box) == [("notes/Plain.md", "broken-link", "error")]
    box.write({"a/tools/kiln.md": None, "a/bare.md": "No type.\n"})
    assert graded(box, "a") == [
        ("a/bare.md", "schema-violation", "error"),
        ("a/guides/firing.md", "broken-link", "warning"),
    ]


def test_a_move_keeps_links_starting_at_the_bundle(box):
    box.commit({**bundle("a"), **bundle("b"), "README.md": "[k](a/tools/kiln.md)\n"})
    assert box.run("mv", "a/tools/kiln.md", "a/kiln.md").code == 0
    assert "(/kiln.md)" in box.read("a/guides/firing.md") and "(a/kiln.md)" in box.read("README.md")
    assert "(/tools/kiln.md)" in box.read("b/guides/firing.md")


@pytest.mark.parametrize("version", ['"0.2"', "0.2", "0.3"])
def test_the_gate_and_a_range_go_by_what_git_has(box, version):
    box.commit({"README.md": "Hello.\n"}).stage({**bundle("a"), "a/index.md": ROOT.replace('"0.2"', version)})
    box.write({"a/index.md": "On disk alone.\n"})
    assert box.findings("--staged") == []
    assert box.findings() != []
    box.git("commit", "-qm", "bundle")
    pushed = {"PRE_COMMIT_FROM_REF": "HEAD~1", "PRE_COMMIT_TO_REF": "HEAD"}
    assert box.findings("--hook", env=pushed) == []


def test_a_bundle_without_a_version_is_known_by_its_concepts(box):
    files = {**bundle("a"), "a/index.md": "# Folders\n\n* [tools](tools/index.md)\n", "a/bare.md": "Text.\n"}
    box.commit({**files, "a/tools/index.md": "# Tool\n\n* [Kiln](kiln.md)\n", "Plain.md": "Text.\n"})
    assert "plain Markdown" in box.run().out
    box.write({"a/tools/kiln.md": concept(MADE)})
    assert graded(box) == [("a/bare.md", "schema-violation", "warning")]
    started = box.run("init")
    assert started.code == 0 and "add --strict to the hook" in started.out
    assert graded(box) == [("a/bare.md", "schema-violation", "warning")]


def test_a_bundle_in_a_mif_store_keeps_its_root(box):
    from memories import memory

    box.commit({**bundle("a"), "memories/x.memory.md": memory(1)})
    assert "profile mif" in box.run().out
    assert box.findings("a") == []


@pytest.mark.parametrize(
    "field",
    [
        "status: done",
        "generated: {at: 2026-03-01T00:00:00Z}",
        "verified: {by: ann}",
        "verified: [{by: 'human:ann', at: '2026-03-01T09:00:00'}]",
        "stale_after: soon",
        "sources: [{id: a}]",
    ],
)
def test_optional_fields_only_warn(box, field):
    good = (
        MADE + "verified: {by: 'human:ann', at: 2026-03-01T09:00:00+01:00}\nstale_after: 2027-01-01\nown: 1\n"
    )
    box.write({"index.md": ROOT, "bad.md": concept(field + "\n"), "good.md": concept(good)})
    assert graded(box) == [("bad.md", "schema-violation", "warning")]


@pytest.mark.parametrize(
    ("moment", "last_fresh", "first_stale"),
    [
        ("2027-05-01", "2027-04-30", "2027-05-01"),
        ("2027-05-01T00:00:00Z", "2027-04-30", "2027-05-01"),
        ("2027-05-01T12:00:00Z", "2027-05-01", "2027-05-02"),
        ("2026-02-01", "2026-01-31", "2026-02-01"),
    ],
)
def test_a_concept_is_due_from_its_stale_after(box, moment, last_fresh, first_stale):
    expiring = f"{MADE}stale_after: {moment}\n"
    box.write(
        {"index.md": ROOT, "a.md": concept(expiring), "old.md": concept(expiring + "status: deprecated\n")}
    )
    for today, due in ((last_fresh, []), (first_stale, ["a.md"])):
        review = conforms(box.run("review", "--today", today, "--format", "json").json, "review")
        assert [one["path"] for one in review["due"]] == due
        assert [one[0] for one in box.findings("--select", "stale-note", "--today", today)] == due
    assert "--stamp" not in box.run("review", "--today", first_stale).out


def test_the_latest_verification_starts_the_clock(box):
    events = "verified:\n- {by: a/1, at: 2026-05-01T00:00:00Z}\n- {by: a/1, at: 2026-04-01T00:00:00Z}\n"
    box.write({"index.md": ROOT, "a.md": concept(MADE + events)})
    [due] = box.run("review", "--today", "2028-01-01", "--format", "json").json["due"]
    assert (due["since"], due["source"]) == ("2026-05-01", "verified.at")


def test_status_counts_trust_tiers_and_statuses(box, status):
    box.write(
        {
            "kb/index.md": ROOT,
            "kb/a.md": concept("status: draft\nstale_after: 2026-01-01\n"),
            "kb/b.md": concept("verified: {by: 'process:nightly'}\n"),
            "kb/c.md": concept("verified: [{by: a/1}, {by: 'human:ann'}]\nstatus: deprecated\n"),
            "Plain.md": "Text.\n",
        }
    )
    assert conforms(status(), "status")["sections"]["okf"] == {
        "concepts": 3,
        "stale": 1,
        "trust": {"unverified": 1, "machine-confirmed": 1, "human-reviewed": 1},
        "statuses": {"draft": 1, "stable": 1, "deprecated": 1},
        "bundles": [{"index": "kb/index.md", "version": "0.2", "concepts": 3}],
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_index_gets_just_the_lines_that_it_needs(box, newline):
    index = (
        ROOT + "# Tool\n\nOur own words.\n\n- [Oven](kiln.md) - heats\n  things\n- [Rib](rib.md)\n\n# Guide"
    )
    box.commit(
        {
            "index.md": index.replace("\n", newline),
            "kiln.md": concept("title: Kiln\ndescription: Fires pots.\n"),
            "rib.md": concept("description: Smooths.\n"),
            "the wheel.md": concept("title: Wheel [big]\ndescription: 'Turns [[pots]] #1'\n"),
            "firing.md": concept(kind="Guide"),
            "clays/red.md": concept(),
            "pictures/a.png": "",
            "log.md": "# Log\n",
        }
    )
    assert box.run("fix").code == 0 and box.git("status", "--porcelain") == ""
    assert len(box.findings(*INDEXES)) == 6
    assert box.run("fix", *INDEXES).code == 0
    assert box.read("index.md") == (
        ROOT + "# Tool\n\nOur own words.\n\n- [Kiln](kiln.md) - Fires pots.\n- [Rib](rib.md) - Smooths.\n"
        "- [Wheel \\[big\\]](the%20wheel.md) - Turns \\[\\[pots\\]\\] \\#1\n\n"
        "# Guide\n\n- [firing](firing.md)\n\n# Subdirectories\n\n- [clays](clays/)"
    ).replace("\n", newline)
    assert box.findings(*INDEXES) == box.findings() == []


def test_removing_a_dead_entry_is_unsafe(box):
    box.commit({"index.md": ROOT + "* [Gone](gone.md) - was here\n* [a](a.md)\n", "a.md": concept()})
    box.run("fix", *INDEXES)
    assert "Gone" in box.read("index.md")
    box.run("fix", "--unsafe-fixes", *INDEXES)
    assert box.read("index.md") == ROOT + "* [a](a.md)\n"


def test_path_fields_follow_a_move_each_from_its_own_base(box):
    fields = (
        "resource: /code/run.py\ncomputation: ../code/run.py\nexecutor: {resource: code/run.py}\n"
        "attester:\n  resource: 'kb/code/run.py'\nsources:\n- resource: /code/\n- resource: all code/tests\n"
    )
    box.commit(
        {"kb/index.md": ROOT, "kb/sums/a.md": concept(fields), "kb/code/run.py": "", "code/run.py": ""}
    )
    assert box.findings() == []
    assert box.run("mv", "kb/code", "kb/lib").code == 0
    assert box.read("kb/sums/a.md") == concept(fields.replace("code/", "lib/").replace("all lib", "all code"))


@pytest.mark.parametrize(
    ("old", "new", "written", "rewritten"),
    [
        ("t/b.md", "u/c.md", "/t/b.md#schema", "/u/c.md#schema"),
        ("t/b.md", "u/c.md", "'./t/b.md#v1.x'", "'./u/c.md#v1.x'"),
        ("b.md", "c.md", "b.md#schema # why", "c.md#schema # why"),
        ("t/api.yaml", "u/api.yaml", "t/api.yaml#/paths/a", "u/api.yaml#/paths/a"),
        ("t/run.py", "t/a, b.py", "t/run.py#L4-L9", '"t/a, b.py#L4-L9"'),
        ("t/b c.md", "u/b c.md", "t/b%20c.md#top", "u/b%20c.md#top"),
        ("c#/run.cs", "code/run.cs", "c#/run.cs", "code/run.cs"),
    ],
)
def test_a_path_field_keeps_its_fragment_in_a_move(box, old, new, written, rewritten):
    box.commit({"index.md": ROOT, "a.md": concept(f"resource: {written}\n"), old: concept()})
    assert [one for one in box.findings() if one[0] == "a.md"] == []
    moved = box.run("mv", old, new)
    assert (moved.code, moved.err, box.read("a.md")) == (0, "", concept(f"resource: {rewritten}\n"))


def test_a_dead_path_field_with_a_fragment_is_reported_and_follows_a_rename(box):
    box.commit({"index.md": ROOT, "a.md": concept("resource: /b.md#top\n"), "b.md": concept()})
    box.stage({"b.md": None, "c.md": concept()})
    assert box.findings("--staged") == [("a.md", 3, "broken-reference")]
    box.run("fix")
    assert box.read("a.md") == concept("resource: /c.md#top\n")


def test_only_what_is_surely_a_path_is_reported_dead(box):
    others = ("https://x.org/a.md", "shop.orders", "/v1/orders", "x.org/a.html", "logs/*.txt", "all of it")
    sources = "sources:\n" + "".join(f"- resource: {one}\n" for one in ("/b.md", *others))
    box.commit({"index.md": ROOT, "a.md": concept(sources), "b.md": concept()}).stage({"b.md": None})
    assert box.findings("--staged") == box.findings() == [("a.md", 4, "broken-reference")]


def test_a_bundle_beside_a_marked_vault_is_checked(box):
    box.commit({**bundle("kb"), "notes/.obsidian/app.json": "{}", "notes/a.md": ".", "README.md": "[[gone]]"})
    box.stage({"kb/bare.md": "No type.\n"})
    assert box.findings() == box.findings("--staged") == [("kb/bare.md", 1, "schema-violation")]
    assert box.run("status", "--format", "json").json["vault"] == "notes"


def test_outside_git_a_bundle_is_found_from_inside(box):
    assert box.write(bundle("kb")).findings(cwd="kb/guides") == []


def test_a_footnote_mark_may_name_a_source(box):
    box.write(
        {"index.md": ROOT, "a.md": concept("sources: [{id: Log, resource: the log}]\n", "A[^Log] B[^b]\n")}
    )
    assert [severity for _, _, severity in graded(box)] == ["info", "warning"]


@pytest.mark.parametrize(
    ("label", "description", "written"),
    [
        ("a", "Keyed by `order_id`.", "Keyed by `order_id`."),
        ("a", "``a ` [[b]]`` or `<i>` [[c]]", r"``a ` [[b]]`` or `<i>` \[\[c\]\]"),
        ("a", "``<i>` [[b]]", r"\`\`\<i>\` \[\[b\]\]"),
        ("a", r"\`[[b]]`", r"\\`[[b]]`"),
        ("a", "`$= run()`", r"\`\$= run()\`"),
        ("a``", "`[[b]]`", r"\`\[\[b\]\]\`"),
    ],
)
def test_a_description_keeps_its_code_spans(box, label, description, written):
    entry = f"{ROOT}* [{label}](a.md) - "
    box.write({"index.md": entry + "Old.\n", "a.md": concept(f"description: '{description}'\n")})
    box.run("fix", *INDEXES)
    assert box.read("index.md") == f"{entry}{written}\n"
    assert box.findings(*INDEXES) == box.findings("index.md") == []


def test_a_title_keeps_its_code_spans(box):
    box.write({"index.md": ROOT + "# Tool\n", "a.md": concept("title: 'The `a](b.md)` key'\n")})
    box.run("fix", *INDEXES)
    assert "* [The `a](b.md)` key](a.md)" in box.read("index.md")
    assert box.findings(*INDEXES) == box.findings() == []


def test_status_shows_one_table_of_statuses(box):
    box.write({"index.md": ROOT, "a.md": concept("status: draft\n")})
    assert box.run("status").out.count("By status") == 1
    sections = box.run("status", "--format", "json").json["sections"]
    assert sections["okf"]["statuses"]["draft"] == sections["contents"]["by_status"]["draft"] == 1


def test_a_repositorys_own_files_are_no_concepts_and_an_index_has_no_frontmatter(box):
    files = dict.fromkeys(
        ["AGENTS.md", "CLAUDE.md", "LICENSE.md", "CONTRIBUTING.md", "agents/license.md"], "Text.\n"
    )
    root = '---\nokf_version: "0.2"\ntitle: All\n---\n'
    box.write({**files, "index.md": root, "agents/index.md": "---\ntitle: Agents\n---\n"})
    found = box.report("--select", "schema-violation")
    assert [(each["path"], each["line"], each["severity"]) for each in found] == [
        ("agents/index.md", 2, "warning"),
        ("agents/license.md", 1, "error"),
        ("index.md", 3, "warning"),
    ]
    box.run("fix", "--select", "outdated-index")
    assert "AGENTS" not in box.read("index.md")
