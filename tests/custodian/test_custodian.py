import json
import re
import shlex
import shutil

import pytest
from jsonschema import validate

from memories import BUNDLE, concept, edges, memory, uid
from sandbox import PROJECT, Sandbox, conforms

DECAYING = "strength: 0.8\nhalf_life: P10D\nlast_accessed: 2026-03-01\ndecay_model: exponential\n"
TODAY = ("--today", "2026-03-11")
STORE = {
    "a.memory.md": memory(1, edges(("uses", "b"), ("admires", "b")) + DECAYING, "[[b]] [[zzz]]\n"),
    "b.memory.md": memory(2, "relationships: [text]\n", id="PLACEHOLDER_UUID"),
    "plain.md": "[[nowhere]]\n",
}


def report(box, *args, **where):
    outcome = box.run("custodian", *args, "--json", *TODAY, **where)
    validate(outcome.json, json.loads((PROJECT / "schemas/custodian.schema.json").read_text("utf-8")))
    return outcome.code, outcome.json


def brief(found):
    return sorted(
        (one["category"], one["severity"], one["file_path"][0], one["line"]) for one in found["findings"]
    )


EXPECTED = {
    "validate-memories": [("frontmatter", "error", "b", 2)],
    "validate-links": [("links", "error", "a", 17)],
    "validate-relationships": [("relationships", "error", "a", 9), ("relationships", "error", "b", 6)],
    "ensure-bidirectional": [("bidirectional", "warning", "a", 7), ("bidirectional", "warning", "a", 9)],
    "summarize": [],
}
EXPECTED["audit"] = sorted(
    [found for name, findings in EXPECTED.items() if name.startswith("validate") for found in findings]
    + [("decay", "warning", "a", 11), ("orphans", "warning", "a", 1)]
)


@pytest.mark.parametrize("operation", EXPECTED)
def test_each_subcommand_reports_its_own_findings_and_leaves_no_trace(box, operation):
    before = box.write(STORE).tree()
    code, found = report(box, operation)
    assert brief(found) == EXPECTED[operation]
    assert code == any(severity == "error" for _, severity, _, _ in EXPECTED[operation])
    assert box.tree() == before
    assert not (box.root / ".vault-lint-cache").exists()


def test_the_markdown_report(box):
    box.write({"my_a.memory.md": memory(1, body="[[<b>]]\n")})
    assert box.run("custodian").out.split("\n\n")[:4] == [
        "# Custodian Report: audit\n**Dry run**: True",
        "## Summary\n- Findings: 3\n- Errors: 1\n- Warnings: 1\n- Fixed: 0",
        "## Totals\n- [audit]: Scanning 1 memories across 1 roots",
        '## Errors\n- [links]  `my_a.memory.md`: no note is named "\\<b\\>" (line 8)',
    ]
    assert "**Dry run**: False" in (fixed := box.run("custodian", "validate-links", "--fix").out)
    assert "(FIXED)" in fixed and "). `vault-lint undo` reverts" in fixed


def test_validate_links_covers_edges_and_never_unlinks_them(box):
    before = box.commit({"a.memory.md": memory(1, edges(("uses", "nowhere")))}).tree()
    for flags in ((), ("--fix",)):
        code, found = report(box, "validate-links", *flags)
        assert (code, found["summary"]["by_category"], box.tree()) == (1, {"relationships": 1}, before)


@pytest.mark.parametrize("title", ["", "title:\n", 'title: ""\n'])
def test_validate_memories_alone_fails_a_memory_without_a_title(box, title):
    box.write({"a.memory.md": memory(1).replace("title: M1\n", title)})
    assert report(box, "validate-memories")[0] == 1
    assert box.run("check").code == 0


def test_summarize_goes_by_todays_strength(box):
    fading = DECAYING.replace("P10D", "P2D")
    box.write({"a.memory.md": memory(1, fading, "Line.\n" * 101, created="2026-03-01T00:00:00Z")})
    assert [one["strength"] for one in report(box, "summarize")[1]["candidates"]] == [0.025]


@pytest.mark.parametrize("args", [("relocate", "gone", "new"), ("relocate",), ("audit", "--vault", "gone")])
def test_a_refusal_is_json_too(box, args):
    code, refusal = report(box.write(STORE), *args)
    assert (code, refusal["summary"]["errors"], refusal["operation"]) == (2, 1, args[0])


@pytest.mark.parametrize(
    "args",
    [("audti", "--json"), ("--format", "json", "--fxi"), ("--format=json", "--today", "soon")],
)
def test_arguments_that_cannot_be_parsed_are_refused_in_json_too(box, args):
    outcome = box.run("custodian", *args)
    [finding] = conforms(outcome.json, "custodian")["findings"]
    assert (outcome.code, finding["severity"], finding["category"]) == (2, "error", "usage")
    assert finding["message"] in outcome.err


def test_without_json_a_refusal_prints_only_to_stderr(box):
    assert box.run("custodian", "audti")[:2] == (2, "")


def test_hints_work_from_outside_the_store(box, home):
    store = Sandbox(home / ".claude/mnemonic").commit({"old/a.memory.md": memory(1), "old/notes.txt": ""})
    moving, undoing = re.findall(r"`vault-lint ([^`]*)`", box.run("custodian", "relocate", "old", "new").out)
    assert box.run(*shlex.split(undoing)).code == box.run(*shlex.split(moving)).code == 0
    assert store.tree().keys() == {"old/a.memory.md", "new/notes.txt"}


def test_audit_fix_applies_decay_and_safe_fixes_and_fails_on_what_is_left(box):
    before = box.commit(STORE).tree()
    code, planned = report(box, "--fix", "--dry-run")
    assert (code, planned["dry_run"], box.tree()) == (1, True, before)
    code, done = report(box, "--fix")
    assert (code, done["summary"]) == (1, planned["summary"])
    assert [one["rule"] for one in done["findings"] if one["fixed"]] == [
        "schema-violation",
        "outdated-strength",
    ]
    assert "strength: 0.4\n" in box.read("a.memory.md")
    [dead] = [one["line"] for one in done["findings"] if one["category"] == "links"]
    assert box.read("a.memory.md").split("\n")[dead - 1] == "[[b]] [[zzz]]"
    box.run("undo")
    assert box.tree() == before


def test_a_subcommand_fixes_only_its_own_findings(box):
    before = box.write(STORE).tree()
    report(box, "validate-relationships", "--fix")
    assert box.tree() == before


def test_validate_links_repairs_or_unlinks_in_memories_alone(box):
    body = "[[Price_Cache|it]] [[zzz|gone]] @[[Redis]] `[[x]]`\n"
    box.write(
        {"a.memory.md": memory(1, body=body), "price-cache.memory.md": memory(2), "plain.md": "[[zzz]]\n"}
    )
    assert report(box, "validate-links", "--fix")[0] == 0
    assert box.read("a.memory.md") == memory(1, body="[[price-cache|it]] gone @[[Redis]] `[[x]]`\n")
    assert box.read("plain.md") == "[[zzz]]\n"


def test_a_rule_that_the_config_turns_off_stays_off(box):
    box.write({"a.memory.md": memory(1), ".vault-lint.toml": '[rules]\norphan-memory = "off"\n'})
    assert report(box)[1]["findings"] == []


def test_commit_takes_only_what_changed(box):
    box.commit({"a.memory.md": memory(1, DECAYING)}).stage({"other.txt": "mine"})
    assert report(box, "decay", "--commit")[0] == 0
    assert box.git("show", "--name-only", "--format=%s").split() == [
        *["custodian:", "decay", "(1", "fixes)"],
        "a.memory.md",
    ]
    assert box.git("status", "--porcelain") == "A  other.txt\n"


def test_summarize_and_status_list_long_memories_that_are_old_or_weak(box):
    long, new = "Line.\n" * 101, "2026-02-09T00:00:00Z"
    box.write(
        {
            "old.memory.md": memory(1, "namespace: x\n", long + "More.\n"),
            "weak.memory.md": memory(2, "strength: 0.29\n", long, created=new),
            "new.memory.md": memory(3, "strength: 0.3\n", long, created=new),
            "short.memory.md": memory(4, body="Line.\n" * 100),
            "summed.memory.md": memory(5, "summary: Lines.\n", long).replace("semantic", "episodic"),
        }
    )
    expected = [
        {"path": "old.memory.md", "lines": 102, "age_days": 69, "strength": None},
        {"path": "weak.memory.md", "lines": 101, "age_days": 30, "strength": 0.29},
    ]
    assert report(box, "summarize")[1]["candidates"] == expected
    assert "| weak.memory.md | 101 | 30 | 0.29 |" in box.run("custodian", "summarize", *TODAY).out
    section = box.run("status", "--format", "json", *TODAY).json["sections"]["mif"]
    assert section["compression_candidates"] == expected
    assert section["types"] == {"semantic": 4, "episodic": 1, "procedural": 0}
    assert section["namespaces"] == {"(none)": 4, "x": 1}
    assert list(section["strengths"].values()) == [0, 1, 1, 0, 3]


def mentioning(name, root):
    more = f"namespace: acme/app\nsource: acme/{name}/b.memory.md\n"
    body = f"See acme/{name}, `~/store/acme/{name}/b.memory.md` and {root.as_posix()}/acme/{name}/.\n"
    return memory(
        1, more, body + "Not acme/app-v2, acme/app.old, x/acme/app, the app or acme/app/notes.txt.\n"
    )


def test_relocate_moves_memories_and_rewrites_whole_segments(home):
    box = Sandbox(home / "store")
    stays = {"acme/app/notes.txt": "acme/app", "acme/web/c.memory.md": memory(3)}
    box.commit({"a.memory.md": mentioning("app", box.root), "acme/app/b.memory.md": memory(2), **stays})
    before = box.tree()
    assert report(box, "relocate", "acme/app", "acme/web", "--dry-run")[0] == 0
    assert box.tree() == before
    code, found = report(box, "relocate", "acme/app", "acme/web")
    after = {"a.memory.md": mentioning("web", box.root), "acme/web/b.memory.md": memory(2), **stays}
    assert box.tree() == {path: text.encode() for path, text in after.items()}
    assert (code, found["summary"]["fixed"], found["findings"][0]["file_path"]) == (
        0,
        2,
        "acme/app/notes.txt",
    )


def test_relocate_rewrites_edges_mirrors_and_further_roots(box):
    box.write({"own/.mif/config.yaml": "", "own/old/b.md": memory(2), "own/old/index.md": "[b](b.md)\n"})
    box.commit(
        {
            "own/a.md": concept(1, ("uses", "/old/b.md")),
            "team/c.md": memory(3, body="In old/b.md, the old way.\n"),
        }
    )
    assert report(box, "relocate", "old", "new/old", "--root", "../team", cwd="own")[0] == 0
    assert box.read("own/a.md") == concept(1, ("uses", "/new/old/b.md"))
    assert box.read("team/c.md") == memory(3, body="In new/old/b.md, the old way.\n")
    assert not (box.root / "own/old").exists()


@pytest.mark.parametrize(
    ("args", "code", "said"),
    [
        (("relocate", "x", "y"), 2, "overwritten"),
        (("relocate", "gone", "y"), 2, "no such file"),
        (("relocate", "x", "../outside"), 2, "outside the vault"),
        (("relocate", "x", "x"), 0, "are the same"),
        (("relocate", "x"), 2, "OLD and NEW"),
        (("audit", "x"), 2, "only relocate takes paths"),
        (("--unsafe-fixes",), 2, "needs --fix"),
    ],
)
def test_what_is_refused_changes_nothing(box, args, code, said):
    before = box.commit({**BUNDLE, "x/a.md": memory(1), "y/a.md": memory(2)}).tree()
    outcome = box.run("custodian", *args)
    assert (outcome.code, said in outcome.out + outcome.err, box.tree()) == (code, True, before)


def orphans(box):
    return [one["file_path"].rpartition("/")[2][0] for one in report(box)[1]["findings"]]


def test_outside_a_vault_the_store_is_mnemonics(box, home):
    box.commit({"README.md": "# A project\n"})
    assert "no memory store" in box.run("custodian").err
    Sandbox(home / ".claude/mnemonic").write({"default/z.memory.md": memory(9)})
    assert orphans(box) == ["z"]
    files = {f"{org}/{org}.memory.md": memory(len(org)) for org in ("acme", "default", "other")}
    store = Sandbox(home / "memories").commit(files)
    Sandbox(home).write(
        {".config/mnemonic/config.json": '{"memory_store_path": "~/memories"}'.encode("utf-16")}
    )
    assert orphans(box) == ["a", "d", "o"]
    box.git("remote", "add", "origin", "git@example.org:acme/shop.git")
    assert orphans(box) == ["a", "d"]
    assert report(box, "relocate", "other", "acme/old")[0] == 0
    assert uid(5) in store.read("acme/old/other.memory.md")


@pytest.mark.parametrize("text", ["{", "[]", '{"memory_store_path": 3}'])
def test_a_damaged_mnemonic_config_is_named(box, home, text):
    Sandbox(home).write({".config/mnemonic/config.json": text})
    outcome = box.run("custodian")
    assert (outcome.code, "config.json" in outcome.err) == (2, True)


def test_a_vault_without_memories_never_leads_to_the_home_folder(box, home):
    Sandbox(home / ".claude/mnemonic").write({"z.memory.md": memory(9)})
    outcome = box.write({".obsidian/app.json": "{}", "a.md": "[[gone]]\n"}).run("custodian", "--json")
    assert (outcome.json["findings"], "no memories" in outcome.err) == ([], True)


def test_the_example_store_is_clean_before_and_after_decay(box):
    shutil.copytree(PROJECT / "examples/mif", box.root, dirs_exist_ok=True)
    assert box.findings() == []
    assert report(box, "--fix")[1]["summary"]["by_category"] == {"decay": 5}
    assert box.findings() == report(box)[1]["findings"] == []


def test_relocate_takes_along_an_ontology_that_the_memories_need(box):
    shutil.copytree(PROJECT / "examples/mif", box.root, dirs_exist_ok=True)
    assert report(box, "relocate", "acme/shop", "acme/store")[1]["summary"]["warnings"] == 0
    assert (box.root / "acme/store/ontology.yaml").exists()
    assert box.findings() == []
