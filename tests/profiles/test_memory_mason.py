"""Every figure here was counted from the files, by the rules in docs/profiles/memory-mason.md."""

import hashlib
import json

import pytest

STATE, MANIFEST, A = "kb/_meta/state.json", "kb/_meta/manifest.json", "kb/concepts/a.md"
HEAD = "---\ntitle: T\ntype: concept\n---\n"
BASE = {STATE: "{}", A: HEAD, "kb/concepts/b.md": HEAD}


def errors(box, *args, **where):
    found = box.report(*args, **where)
    return [(one["path"], one["line"], one["rule"]) for one in found if one["severity"] == "error"]


def test_the_examples_markdown_has_the_shapes_of_mms(box, example):
    lines = example("memory-mason").run("status", "--format", "markdown").out.splitlines()
    assert [line[3:] for line in lines if line.startswith("## ")] == [
        *("Knowledge Base Status", "Token Economics", "Knowledge Graph", "Maturity", "Bases"),
        *("Recent Index (first 5 entries)", "Health", "Raw Capture Sizes"),
    ]
    wanted = [
        f"**Vault:** {box.root.as_posix()}/ai-knowledge",
        "**Articles:** 4 concepts, 0 synthesis, 2 MOCs, 1 sessions",
        "**Raw captures:** 3 total, 1 uncompiled",
        "**Last compiled:** 2026-03-03T18:10:00Z",
        "**Manifest:** present (2 sources)",
        "**Context:** fresh (2026-03-03T18:10:00Z)",
        "- Savings: 18% (14 tokens)",
        "- Last capture: session-end (2026-03-04T09:30:00)",
        "- Last capture savings: 30% (20 -> 14 tokens)",
        "- Avg wikilinks per concept: 1.5",  # 2 + 3 + 0 + 1 links in 4 concepts
        "- Isolated concepts (0 links): 1",
        "- Short-form wikilinks: 1",
        "- Missing subfolder prefix: 1",
        "- Cross-project refs: 0",
        *("- Seedling: 2", "- Growing: 1", "- Evergreen: 1", "- Superseded: 1"),
        "| moc | [[ai-knowledge/atlas/http]] | Calling HTTP services | 2026-03-03 |",
        "1 raw captures need compilation",
        "**Total _raw/:** 0.00 MB",
    ]
    assert [line for line in lines if line in wanted] == wanted
    assert lines[-1] == wanted[-1]
    assert not any(line.startswith("| session") for line in lines)


def test_the_examples_findings_and_their_fixes(example):
    box = example("memory-mason")
    serious = sorted(one["rule"] for one in box.report() if one["severity"] != "info")
    assert serious == [
        "missing-subfolder-prefix",
        "orphan-source",
        "short-form-link",
        "unresolved-contradiction",
    ]
    before = box.tree()
    assert box.run("fix").code == 0
    assert box.tree() == {
        path: data.replace(b"[[jitter", b"[[concepts/jitter").replace(
            b"[[concepts/", b"[[ai-knowledge/concepts/"
        )
        for path, data in before.items()
    }


def test_an_empty_knowledge_base(box):
    text = box.write(BASE).run("status", "--format", "markdown").out
    for line in (
        "**Last compiled:** never",
        "**Context:** missing (never)",
        "- Last capture: never (never)",
        "healthy",
    ):
        assert line in text.splitlines()
    assert "none (run /mmc to generate)" in text


def test_json_adds_cost_sources_and_stale_references(box, status):
    early, late = "2026-03-02T23:00:00+09:00", "2026-03-02T15:00:00Z"
    sources = {
        "d1": {"source_path": "_raw/d1/", "hash": "aa", "compiled_at": early},
        "d2": {"source_path": "_raw/d2/", "hash": "bb", "compiled_at": late},
        "d3": {"source_path": "../../../etc"},
    }
    box.write({**BASE, STATE: '{"total_cost_usd": 1.25}', MANIFEST: json.dumps({"sources": sources})})
    box.write({"kb/_raw/d1/001.md": "x"})
    summary = status()["sections"]["knowledge_base"]
    assert (summary["total_cost_usd"], summary["last_compiled"]) == (1.25, late)
    assert summary["sources"][0] == {"day": "d1", "hash": "aa", "compiled_at": early}
    assert summary["stale_manifest_references"] == ["_raw/d2/", "../../../etc"]


def test_sizes_count_chunks_alone_and_thresholds_are_strict(box, status):
    sizes = {"a": 512_000, "b": 512_001, "c": 2_097_152, "d": 2_097_153}
    for day, size in sizes.items():
        folder = f"kb/_raw/{day}"
        box.write({f"{folder}/001.md": "[[", f"{folder}/101500-ab12-001.md": "x" * (size - 2)})
        box.write(
            {f"{folder}/index.md": "[[gone]]", f"{folder}/meta.json": "{", f"{folder}/_meta/001.md": "x"}
        )
    box.write({**BASE, "kb/_raw/2026-01-01.md": "The oldest layout."})
    rows = status()["sections"]["raw_captures"]["captures"]
    assert [(row["bytes"], row["status"]) for row in rows] == list(
        zip(sizes.values(), ("ok", "large", "large", "very-large"), strict=True)
    )
    assert [path for path, _, _ in box.findings("--select", "large-daily-folder")] == [
        "kb/_raw/b",
        "kb/_raw/c",
    ]
    assert errors(box) == errors(box.stage({}), "--staged") == [("kb/_raw/d", 1, "oversized-daily-folder")]
    assert box.run("status", "--format", "markdown").out.splitlines()[-1].startswith("Tip:")


@pytest.mark.parametrize(
    ("link", "rule"),
    [
        ("[[kb/concepts/b|B]]", None),
        ("[[kb/_raw/gone/001]]", None),
        ("![[plot.png]] [[#Top]] `[[b]]`\n# Top", None),
        ("[[kb/concepts/gone]]", "broken-link"),
        ("[[b]]", "short-form-link"),
        ("[[gone]]", "short-form-link"),
        ("[[twin]]", "ambiguous-short-form-link"),
        ("[[concepts/b]]", "missing-subfolder-prefix"),
        ("[[_raw/gone/001]]", "missing-subfolder-prefix"),
        ("[[kb2/concepts/z]]", "cross-project-link"),
    ],
)
def test_a_link_gets_one_finding_at_most(box, link, rule):
    box.write({**BASE, A: HEAD + link, "plot.png": "", "kb/atlas/twin.md": "", "kb/synthesis/twin.md": ""})
    found = [
        name for path, line, name in box.findings() if (path, line) == (A, 5) and name != "missing-backlink"
    ]
    assert found == ([rule] if rule else [])


def test_a_rule_that_is_off_leaves_its_broken_links_to_the_core(box):
    box.write({**BASE, A: HEAD + "[[b]] [[gone]]", ".vault-lint.toml": '[rules]\nshort-form-link = "off"'})
    assert errors(box) == [(A, 5, "broken-link")]


def test_superseded_by_is_reported_once(box):
    box.write({**BASE, A: '---\nstatus: evergreen\nsuperseded_by: "[[kb/concepts/gone]]"\n---\n'})
    assert errors(box) == [(A, 2, "superseded-evergreen"), (A, 3, "broken-superseded-by")]


def test_an_escaped_callout_counts(box, status):
    box.write({**BASE, A: HEAD + "> \\[!contradiction\\] One\n\n> \\[!gap\\] Two\n"})
    graph = status()["sections"]["knowledge_graph"]
    assert (graph["contradictions"], graph["gaps"]) == (1, 1)
    assert errors(box) == [(A, 5, "contradiction-flag-missing")]


def test_fixes_keep_fragments_labels_and_line_ends_and_never_guess(box):
    text = "\ufeff[[b#Top|B]]\r\n![[concepts/b]]\r\n\r\n| x |\r\n|---|\r\n| [[b\\|B]] |\r\n"
    text += "\r\n[[twin]] [[gone]] [[c]]\r\n"
    box.commit(
        {**BASE, A: text, "kb/concepts/b.md": "# Top", "kb/atlas/twin.md": "", "kb/concepts/twin.md": ""}
    )
    box.commit({"c.md": "Obsidian takes [[c]] here.", "kb/concepts/c.md": ""}).run("fix")
    fixed = text.replace("[[b", "[[kb/concepts/b").replace("[[concepts", "[[kb/concepts")
    assert box.read(A) == fixed
    box.run("fix", "--unsafe-fixes", "--ignore", "schema-violation")
    assert box.read(A) == fixed.replace("[[c]]", "[[kb/concepts/c]]")


def test_a_move_keeps_links_full(box):
    box.commit({**BASE, A: HEAD + "[[kb/concepts/b|B]]"})
    assert box.run("mv", "kb/concepts/b.md", "kb/concepts/new.md").code == 0
    assert box.read(A) == HEAD + "[[kb/concepts/new|B]]"


@pytest.mark.parametrize(
    ("folder", "prefix"), [("", "kb/"), ("", ""), ("vault/kb/", "kb/"), ("team/kb/", "team/kb/")]
)
def test_the_repository_may_start_above_or_below_obsidians_root(box, folder, prefix):
    box.commit({folder + path[3:]: text for path, text in BASE.items()})
    box.write({f"{folder}concepts/a.md": f"{HEAD}[[{prefix}concepts/b]]\n[[{prefix}concepts/gone]]\n[[b]]"})
    assert [found[1:] for found in errors(box)] == [(6, "broken-link"), (7, "short-form-link")]


def test_a_hash_mismatch_fails_no_run(box):
    chunks = {"kb/_raw/d/002.md": "two", "kb/_raw/d/001.md": "one", "kb/_raw/d/090000-zz-001.md": "three"}
    digest = hashlib.sha256(b"one\n\ntwo\n\nthree").hexdigest()[:16]
    state = json.dumps({"ingested": {"d": {"hash": digest}}})
    box.write({**BASE, **chunks, "kb/_raw/d/meta.json": '{"schemaVersion": 2}', STATE: state})
    assert box.findings("--select", "stale-article") == []
    box.write({"kb/_raw/d/001.md": "changed", ".vault-lint.toml": '[rules]\nstale-article = "error"'})
    assert box.findings("--select", "stale-article") == [("kb/_raw/d", 1, "stale-article")]
    assert box.run("check", "--select", "stale-article", "--strict").code == 0


@pytest.mark.parametrize(("words", "found"), [(199, 1), (200, 0)])
def test_an_article_is_sparse_under_200_words(box, words, found):
    assert (
        len(box.write({**BASE, A: HEAD + "word " * words}).findings(A, "--select", "sparse-article")) == found
    )


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", "null", b"\xff\x00", "[" * 100_000, '{"ingested": 3, "sources": {"d": []}}'],
    ids=range(7),
)
@pytest.mark.parametrize(("path", "rule"), [(STATE, "invalid-state"), (MANIFEST, "invalid-manifest")])
def test_a_damaged_state_file_is_a_finding(box, status, path, rule, text):
    assert errors(box.write({**BASE, path: text})) == [(path, 1, rule)]
    assert status()["sections"]["knowledge_base"]["articles"]["concepts"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_odd_counters_count_as_0_however_the_file_is_saved(box, status, encoding):
    metrics = {
        "capture_count": 2,
        "total_raw_tokens": "9",
        "total_savings_percent": -4,
        "last_capture": {"source": "x"},
    }
    box.write(
        {
            **BASE,
            STATE: json.dumps({"capture_metrics": metrics}, indent=1).replace("\n", "\r\n").encode(encoding),
        }
    )
    tokens = status()["sections"]["token_economics"]
    assert [
        tokens["captures"],
        tokens["raw_tokens"],
        tokens["savings"]["percent"],
        tokens["last_capture"],
    ] == [2, 0, -4, None]


def test_the_gate_reads_each_sides_own_manifest_and_pages(box):
    source = {"hash": "aa", "compiled_at": "2026-03-02", "pages_created": ["concepts/b.md"]}
    box.commit({**BASE, A: HEAD + "[[b]]", MANIFEST: json.dumps({"sources": {"d": source}})})
    assert errors(box.stage({A: HEAD + "Text.\n[[b]]"}), "--staged") == []
    box.stage({"kb/concepts/b.md": None}).write({MANIFEST: '{"sources": {}}'})
    assert errors(box, "--staged") == [(MANIFEST, 1, "manifest-page-missing"), (A, 6, "short-form-link")]


def test_a_page_that_departs_from_its_schema_is_a_warning_and_the_users_schema_an_error(box):
    box.write({**BASE, A: "---\ntitle: T\ntype: concept\nstatus: odd\n---\n"})
    assert [one["severity"] for one in box.report("--select", "schema-violation")] == ["warning"]
    box.write(
        {".vault-lint.toml": f'[[schemas]]\nfiles = "{A}"\nschema = "s.yaml"', "s.yaml": "required: [owner]"}
    )
    assert errors(box) == [(A, 1, "schema-violation")]


def test_several_projects_share_a_vault(box, status):
    box.commit({**BASE, "web/_meta/manifest.json": "{}", "web/concepts/z.md": "", "Diary.md": "[[a]]"})
    assert "Diary.md" not in {path for path, _, _ in box.findings()}
    sections = status()["sections"]
    assert [sections[key]["articles"]["concepts"] for key in ("knowledge_base", "knowledge_base:web")] == [
        2,
        1,
    ]
    for report in (status("--project", "web"), status(cwd="web/concepts")):
        assert report["sections"]["knowledge_base"]["articles"]["concepts"] == 1


def test_review_covers_concepts_that_still_stand(example):
    found = example("memory-mason").findings("--select", "stale-note", "--today", "2027-01-01")
    assert [path.rpartition("/")[2] for path, _, _ in found] == [
        "exponential-backoff.md",
        "jitter.md",
        "retry-budget.md",
    ]


@pytest.mark.parametrize("mover", ["git", "vault-lint"])
def test_fix_follows_a_rename_into_short_links_and_the_manifest(example, mover):
    box, old, new = example("memory-mason"), "concepts/jitter", "concepts/spread"
    manifest = box.read("ai-knowledge/_meta/manifest.json")
    (box.git if mover == "git" else box.run)("mv", f"ai-knowledge/{old}.md", f"ai-knowledge/{new}.md")
    assert box.run("fix").code == 0
    assert f"and [[ai-knowledge/{new}]]." in box.read("ai-knowledge/concepts/retry-budget.md")
    assert box.read("ai-knowledge/_meta/manifest.json") == manifest.replace(old, new)


def test_a_dead_link_in_the_wrong_form_is_not_counted_as_a_broken_link_too(box, status):
    box.commit({**BASE, A: HEAD + "[[gone]] [[kb/concepts/lost]]\n"})
    assert [rule for _, _, rule in errors(box)] == ["short-form-link", "broken-link"]
    assert [link["target"] for link in status()["sections"]["links"]["broken"]] == ["kb/concepts/lost"]
