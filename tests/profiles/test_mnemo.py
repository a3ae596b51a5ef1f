"""Every figure here was counted from the files, by the rules in docs/profiles/mnemo.md."""

import json
import sys

import pytest

from sandbox import Sandbox

CONFIG = ".mnemo/config.json"
STOCK = {
    name.lower(): {"prefix": f"{name} — ", "tag": name.lower()}
    for name in ("Atom", "Molecule", "Source", "Session", "MOC")
}
PARA = {
    name: {"prefix": f"{name.title()} - ", "tag": name} for name in ("project", "resource", "session", "moc")
}
PARA_ROLES = {
    "fact": "resource",
    "insight": "resource",
    "source": "resource",
    "session": "session",
    "moc": "moc",
}
JUDGE = """
import json, pathlib, sys
pathlib.Path(__file__ + ".sent").write_bytes(sys.stdin.buffer.read())
print(json.dumps([{"path": "Atom — A.md", "verdict": "still-valid", "reason": "clay is still clay"}]))
"""


def config(**more):
    return json.dumps({"vault": "Studio", "links_section": "## Links", "taxonomy": STOCK, **more})


def note(body="## Links\n", **keys):
    keys = {"type": "atom", "tags": "[atom]", "date": "2026-03-30", **keys}
    return (
        "---\n"
        + "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
        + "---\n"
        + body
    )


def test_the_example(example, status):
    box = example("mnemo")
    sections, dip = status()["sections"], "Atom — Dip at 1.45 gravity.md"
    taxonomy, structure = sections["taxonomy"], sections["structure"]
    assert [(row["type"], row["notes"], row["roles"]) for row in taxonomy["types"][:2]] == [
        ("atom", 3, ["fact"]),
        ("molecule", 1, ["insight"]),
    ]
    assert (taxonomy["total"], taxonomy["other"], taxonomy["routing"]) == (8, 1, "configured")
    assert structure["orphans"] == structure["missing_links_section"] == structure["bad_file_names"] == [dip]
    # "Test tiles" is linked three times, from two notes.
    assert [(row["target"], row["notes"]) for row in sections["unresolved"]["top"]] == [
        ("Orton cone chart", 5),
        ("Test tiles", 2),
    ]
    assert (sections["tags"]["total"], sections["tags"]["used_once"][0]) == (
        8,
        {"tag": "kilns", "twin": "kiln"},
    )
    assert sections["hubs"]["top"] == [{"path": "MOC — Firing.md", "backlinks": 4}]
    # 50 days less 30, 31 less a ttl of 14, and 71 since the review less 60.
    candidates = sections["staleness"]["candidates"]
    assert [(row["overdue"], row["anchor_source"]) for row in candidates] == [
        (20, "date"),
        (17, "date"),
        (11, "reviewed"),
    ]
    assert [gap["suggestion"] for gap in sections["research_gaps"]["gaps"]] == [
        "MOC — Glaze",
        "Source — Orton cone chart",
    ]
    assert sections.keys().isdisjoint(
        {"handoff", "claude_mem", "cross_runtime", "autocompact", "memory_index"}
    )
    assert [one["rule"] for one in box.report() if one["severity"] != "info"] == [
        "bad-filename",
        "missing-section",
    ]


def test_a_gap_closes_when_its_note_exists(example, status):
    example("mnemo").write({"MOC — glaze.md": "", "Source — Orton cone chart.md": ""})
    assert status()["sections"]["research_gaps"]["gaps"] == []


@pytest.mark.parametrize(("plain", "profile"), [(1, "mnemo"), (2, "obsidian")])
def test_over_half_the_notes_must_bear_a_stock_prefix(box, status, plain, profile):
    box.write({"Atom — A.md": "", "in/MOC — B.md": "", **{f"atom — {at}.md": "" for at in range(plain)}})
    assert status()["profile"] == profile


def test_the_config_is_the_vaults_then_with_the_flag_the_homes_then_the_stock_one(box, home):
    def asked(*flags):
        [found] = box.report("--select", "missing-section", *flags)
        return found["message"].split('"')[1]

    box.commit({"Atom — A.md": note("")})
    Sandbox(home).write({CONFIG: config(links_section="## Связи")})
    assert [asked(), asked("--profile", "mnemo"), asked("--profile", "mnemo", "--hook")] == [
        "## Links",
        "## Связи",
        "## Links",
    ]
    box.write({".vault-lint.toml": 'profile = "mnemo"'})
    assert asked() == "## Links"
    box.write({CONFIG: config(links_section="## See")})
    assert asked("--profile", "mnemo") == "## See"


@pytest.mark.parametrize("body", ["### Links\n", "## Linkspam\n", "```\n## Links\n```\n"])
def test_only_the_heading_itself_is_the_links_section(box, body):
    box.write({CONFIG: config(), "Atom — A.md": note(body), "Plain.md": ""})
    assert box.findings("--select", "missing-section") == [("Atom — A.md", 1, "missing-section")]


def test_dots_count_in_note_names_alone(box):
    names = ("Atom — v1.2.md", "v1.2/Atom — A.md", "plot.v2.png", "Kiln.excalidraw.md")
    box.write({CONFIG: config(), **dict.fromkeys(names, "")})
    assert box.findings("--select", "bad-filename") == [(names[0], 1, "bad-filename")]
    assert box.findings("--select", "bad-filename", "--profile", "obsidian") == []


def test_a_renamed_drawing_keeps_its_double_extension(box, status):
    box.write(
        {CONFIG: config(), "Drawing 10.30.excalidraw.md": "", "Home.md": "![[Drawing 10.30.excalidraw]]"}
    )
    renames = status()["sections"]["structure"]["renames"]
    assert [row["name"] for row in renames] == ["Drawing 10-30.excalidraw.md"]
    box.run("fix", "--unsafe-fixes", "--select", "bad-filename")
    assert box.read("Home.md") == "![[Drawing 10-30.excalidraw]]"
    assert (box.root / "Drawing 10-30.excalidraw.md").exists()


@pytest.mark.parametrize(
    ("taxonomy", "roles", "routing", "severity"),
    [
        (STOCK, None, "legacy", "info"),
        (PARA, PARA_ROLES, "configured", None),
        (PARA, None, "unavailable", "warning"),
        (PARA, {**PARA_ROLES, "extra": "project"}, "unavailable", "warning"),
        (PARA, {**PARA_ROLES, "fact": "atom"}, "unavailable", "warning"),
        (PARA, {**PARA_ROLES, "moc": "project"}, "unavailable", "warning"),
        (STOCK, [], "unavailable", "warning"),
    ],
)
def test_roles(box, status, taxonomy, roles, routing, severity):
    box.write({CONFIG: config(taxonomy=taxonomy, taxonomy_roles=roles), "Moc - A.md": ""})
    sections = status()["sections"]
    assert (sections["taxonomy"]["routing"], len(sections["taxonomy"]["types"])) == (routing, len(taxonomy))
    assert len(sections["hubs"]["top"]) == (routing == "configured")
    assert [one["severity"] for one in box.report("--select", "invalid-taxonomy-roles")] == (
        [severity] if severity else []
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [("{", 1), ("[]", 1), ("{}", 0), (config(taxonomy={"atom": 3}, review=[], handoff={"maxKB": "big"}), 0)],
)
def test_a_damaged_config_is_a_finding(box, status, text, code):
    box.write({CONFIG: text, "Atom — A.md": note()})
    assert (box.run("check").code, box.run("check", "--strict").code) == (code, 1)
    assert status()["sections"]["taxonomy"]["config_problems"]


@pytest.mark.parametrize(
    ("keys", "stale_days", "overdue"),
    [
        ({}, None, 90 - 30),
        ({}, 80, 10),
        ({}, 80.0, 10),
        ({}, {"default": 1, "atom": "85"}, 5),
        ({}, {"default": 1, "atom": "soon"}, 89),
        ({"ttl": 90}, 1, None),
        ({"ttl": -1}, 1, 91),
        ({"ttl": "14d"}, 80, 10),
        ({"reviewed": "2026-02-01"}, None, 59 - 30),
        ({"reviewed": "2025-12-01"}, None, 60),
        ({"reviewed": "2026-01-02", "date": None}, None, None),
    ],
)
def test_review_candidates(box, status, keys, stale_days, overdue):
    box.write(
        {
            CONFIG: config(review={"staleDays": stale_days}),
            "Atom — A.md": note(**{"date": "2026-01-01", **keys}),
        }
    )
    assert [row["overdue"] for row in status()["sections"]["staleness"]["candidates"]] == (
        [overdue] if overdue else []
    )


def test_the_gate_lets_a_link_ahead_pass_and_stops_one_that_used_to_resolve(example):
    box = example("mnemo").stage({"Atom — New.md": note("## Links\n[[Wood ash]]\n")})
    assert box.run("check", "--staged", "--strict").code == 0
    assert box.stage({"Source — Kiln manual.md": None}).run("check", "--staged").code == 1


def test_the_gate_reads_each_sides_own_config(box):
    box.commit({CONFIG: config(), "Atom — A.md": note()})
    box.stage({CONFIG: config(links_section="## See")}).write({CONFIG: config()})
    assert box.findings("--staged") == [("Atom — A.md", 1, "missing-section")]


def test_a_handoff_is_triaged_only_when_oversized_and_legacy(box, status):
    blocks = "## 2026-01-01\n- [ ] merge PR 7\n".ljust(1023, "x") + "\n"
    box.write({CONFIG: config(handoff_note="Handoff", handoff={"maxKB": 1}), "Handoff.md": blocks})
    assert "handoff" not in status()["sections"]
    box.write({"Handoff.md": "- 2026-03-02 · shop · open 2\n" * 99})
    assert "handoff" not in status()["sections"]
    before = box.write({"Handoff.md": "#\n" + blocks}).tree()
    handoff = status()["sections"]["handoff"]
    assert handoff["ceiling"] == {
        "current_bytes": 1026,
        "freed_bytes": 1024,
        "freed_pct": 99.81,
        "floor_bytes": 2,
    }
    assert (handoff["keep_days"], handoff["resolvable_items"]) == (31, ["2026-01-01: merge PR 7"])
    assert "1,024 bytes (99.81%)" in box.run("status", "--today", "2026-04-01").out
    assert box.tree() == before


def test_an_unsafe_fix_writes_dashes_for_dots(box):
    box.commit({CONFIG: config(), "Atom — v1.2.md": note(), "Home.md": "[[Atom — v1.2]]"}).run("fix")
    assert "Atom — v1.2.md" in box.tree()
    box.run("fix", "--unsafe-fixes")
    assert (box.read("Atom — v1-2.md"), box.read("Home.md")) == (note(), "[[Atom — v1-2]]")


def test_the_judge_gets_the_configs_model_and_limit_and_may_not_stamp(box):
    lint = {"maxCandidates": 1, "model": "small", "autoStampReviewed": False}
    notes = {"Atom — A.md": note(date="2025-01-01"), "Atom — B.md": note(date="2025-06-01")}
    box.commit({CONFIG: config(review={"lint": lint}), **notes})
    judge = Sandbox(box.root.parent / "judge").write({"judge.py": JUDGE})
    command = f'"{sys.executable}" "{judge.root / "judge.py"}"'
    outcome = box.run("review", "--judge", command, "--today", "2026-04-01")
    sent = judge.read("judge.py.sent")
    assert (json.loads(sent)["model"], "A.md" in sent, "B.md" in sent) == ("small", True, False)
    assert (outcome.code, "clay is still clay" in outcome.out) == (0, True)
    assert box.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("target", "severity"), [("Atom — Slab", "info"), ("MOC — Go", "info"), ("Atom — Slipp", "error")]
)
def test_a_shared_prefix_makes_no_name_a_misspelling(box, target, severity):
    box.write({"Atom — Slip.md": f"[[{target}]]", "MOC — AI.md": ""})
    assert [found["severity"] for found in box.report("--select", "broken-link")] == [severity]


def test_a_link_to_a_renamed_note_is_an_error_whatever_its_prefix(box):
    text = "Clay and water, thin enough to pour.\n"
    box.commit({"Atom — Slab.md": text, "MOC — Clay.md": "[[Atom — Slab]]"})
    box.commit({"Atom — Slab.md": None, "Atom — Slip.md": text})
    assert [found["severity"] for found in box.report("--select", "broken-link")] == ["error"]


def test_a_switch_in_quotes_is_named(box):
    box.write({"A.md": "", CONFIG: '{"hooks": {"autocompactNudge": "true"}}'})
    assert "hooks.autocompactNudge must be true or false" in box.run().out
