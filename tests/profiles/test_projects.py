"""Every figure here was counted from the files, by the formulas in docs/profiles/projects.md."""

import datetime

import pytest

TODAY = datetime.date(2026, 4, 1)
INDEX = {"_system/_master-index.md": "# Index\n"}


def entry(kind="lesson", age=0, body="", **more):
    keys = {"id": "x", "type": kind, "project": "shop", "status": "active"}
    keys |= {"created": TODAY - datetime.timedelta(age), "confidence": "high", "tags": [], "related": []}
    keys |= {"source-session": "s-1", **{key.replace("_", "-"): value for key, value in more.items()}}
    lines = "".join(f"{key}: {value}\n" for key, value in keys.items() if value is not None)
    return f"---\n{lines}---\n# Title\n{body}\n"


def nonzero(counts):
    return {name: number for name, number in counts.items() if number}


def test_the_example(example, status):
    example("projects")
    report = status()
    sections = report["sections"]
    # 76 days is critical, 40 stale; one dead link, one isolated lesson, and no idea.
    assert (report["profile"], report["score"], report["band"]) == (
        "projects",
        100 - 5 - 2 - 3 - 2 - 1,
        "Good",
    )
    assert [sections["overview"][key] for key in ("entries", "projects", "global_entries")] == [9, 2, 2]
    assert nonzero(sections["overview"]["files_by_area"]) == {
        "projects": 9,
        "_system": 2,
        "_global": 2,
        "_proposals": 3,
    }
    assert {key: nonzero(counts) for key, counts in sections["entries"].items()} == {
        "by_type": {"decision": 2, "lesson": 2, "todo": 2, "pattern": 1, "component": 1, "architecture": 1},
        "by_project": {"shop": 5, "_global": 2, "blog": 2},
        "by_confidence": {"high": 4, "medium": 3, "low": 1, "unknown": 1},
        "by_age": {"Fresh": 2, "Recent": 2, "Aging": 3, "Old": 2},  # 2 6 | 7 23 | 30 40 76 | 121 182
        "by_status": {"active": 8, "superseded": 1},
        "by_stage": {"backlog": 1, "done": 1},
    }
    assert [(row["path"], row["days"], row["since"]) for row in sections["staleness"]["stalest"]] == [
        ("projects/shop/queue-order-emails.md", 76, "created"),
        ("projects/blog/resize-images.md", 40, "created"),
    ]
    links, proposals = sections["links"], sections["proposals"]
    assert links["broken_links"] == [{"path": "projects/shop/rotate-signing-key.md", "target": "key-runbook"}]
    assert links["isolated_entries"] == ["_global/lessons/pin-tool-versions.md"]
    assert (links["with_outgoing"], links["with_incoming"]) == (
        {"count": 5, "percent": 56},
        {"count": 8, "percent": 89},
    )
    assert links["mean_links"] == 0.7
    assert (proposals["pending"], proposals["oldest"][0]["days"]) == (2, 20)
    assert proposals["incomplete"] == [{"path": "_proposals/drop-guest-checkout.md", "lacks": "confidence"}]
    assert [action["text"].split()[0] for action in report["actions"]] == [
        "Validate",
        "Review",
        "Process",
        "Repair",
        "Link",
    ]


def test_one_project(example, status):
    box = example("projects")
    report = status("--project", "blog")
    # One stale todo, and four of the five types absent.
    assert (report["score"], report["sections"]["overview"]["entries"]) == (94, 2)
    assert report["sections"]["proposals"]["by_project"] == {"blog": 1}
    assert report["actions"][-1]["text"] == "The vault is in excellent condition"
    refused = box.run("status", "--project", "blogg")
    assert (refused.code, 'did you mean "blog"' in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("flags", "bands"),
    [((), [1, 2, 2, 1]), (("--stale-days", "60"), [0, 1, 1, 4]), (("--stale-days", "11"), [5, 1, 0, 0])],
)
def test_staleness_bands_at_their_edges(box, status, flags, bands):
    box.write({**INDEX, **{f"projects/shop/e{age}.md": entry(age=age) for age in (22, 23, 30, 31, 60, 61)}})
    staleness = status(*flags)["sections"]["staleness"]
    assert [staleness[band] for band in ("critical", "stale", "approaching", "fresh")] == bands


def test_which_entries_go_stale(box, status):
    box.write(
        {
            **INDEX,
            "projects/shop/validated.md": entry(age=200, last_validated="2026-03-31"),
            "projects/shop/modified.md": entry(age=200, last_modified="2026-03-31"),
            "projects/shop/no-status.md": entry(age=100, status=None),
            "projects/shop/archived.md": entry(age=200, status="archived"),
            "projects/shop/ambiguous.md": entry(created="03/04/2025"),
            "_proposals/old.md": entry(age=200),
        }
    )
    staleness = status()["sections"]["staleness"]
    assert [row["path"] for row in staleness["stalest"]] == [
        "projects/shop/modified.md",
        "projects/shop/no-status.md",
    ]
    assert (staleness["fresh"], staleness["undated"]) == (1, 1)


def test_the_score_stops_at_0_and_proposals_count_beyond_10(box, status):
    box.write({**INDEX, **{f"_proposals/p{number}.md": entry() for number in range(13)}})
    assert status()["score"] == 100 - 3 - 5
    box.write({"projects/shop/a.md": entry(body="[[gone]] " * 40)})
    assert (status()["score"], status()["band"]) == (0, "Critical")


def test_indexes_templates_and_diagrams_are_no_entries(box, status):
    others = ("_project-index.md", "templates/todo.md", "diagrams/a.md", "b.excalidraw.md", "c.design.md")
    box.write(
        {
            **INDEX,
            **{f"projects/shop/{name}": "Text.\n" for name in others},
            "projects/templates/a.md": entry(),
        }
    )
    assert status()["sections"]["entries"]["by_project"] == {"templates": 1}
    assert box.findings("--select", "schema-violation") == []


def test_parse_failures_and_empty_directories(box, status):
    box.write({**INDEX, "projects/shop/a.md": "---\ntype: [\n---\n", "projects/shop/b.md": entry(kind="[a]")})
    for folder in ("projects/new/a/b", "_global/ideas", "projects/shop/_archived", "_proposals"):
        (box.root / folder).mkdir(parents=True)
    sections = status()["sections"]
    assert sections["overview"]["unparsed"] == ["projects/shop/a.md"]
    assert sections["entries"]["by_type"]["unknown"] == 2
    assert sections["links"]["empty_directories"] == ["_global/ideas", "projects/new"]


def test_the_dashboard_needs_the_master_index(box):
    outcome = box.write({"projects/shop/a.md": entry()}).run("status", "--profile", "projects")
    assert (outcome.code, "_system/_master-index.md" in outcome.err) == (2, True)


def test_the_schema_takes_all_eight_types_and_empty_extras(box):
    kinds = ("decision", "lesson", "idea", "todo", "pattern", "component", "workflow", "architecture")
    files = {f"projects/shop/{kind}.md": entry(kind, stage='""', scope="", validated='""') for kind in kinds}
    assert box.write({**INDEX, **files}).findings("--select", "schema-violation") == []


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (entry("todo", stage="soon"), 11),
        (entry("chore"), 3),
        (entry(id=None), 1),
        (entry(created="March"), 6),
    ],
)
def test_the_gate_stops_an_entry_that_the_schema_rejects(example, text, line):
    box = example("projects").stage({"projects/shop/new.md": text + "[[mail-worker]]\n"})
    assert box.findings("--staged", "--ignore", "unreferenced-entry") == [
        ("projects/shop/new.md", line, "schema-violation")
    ]
    assert box.run("check", "--staged").code == 1


def test_the_gate_sees_an_entry_isolated_from_afar(example):
    box = example("projects")
    box.stage({"projects/blog/resize-images.md": None, "projects/blog/_project-index.md": "# blog\n"})
    assert box.findings("--staged") == [("projects/blog/static-build.md", 1, "isolated-entry")]


def test_review_stamps_last_validated(example):
    box, path = example("projects"), "projects/blog/resize-images.md"
    assert box.run("review", "--stamp", path, "--today", TODAY).code == 0
    assert "last-validated: 2026-04-01\n" in box.read(path)
    assert box.findings("--select", "stale-note", "--today", TODAY) == [
        ("projects/shop/queue-order-emails.md", 6, "stale-note")
    ]


def test_an_ambiguous_date_is_listed_with_its_cause(box, status):
    entry = "---\ncreated: 2026-03-30\nlast-validated: 03/04/2026\n---\n"
    box.write({"_system/_master-index.md": "", "projects/shop/a.md": entry})
    [bad] = status()["sections"]["staleness"]["bad_dates"]
    assert (bad["key"], "could be 4 March or 3 April" in bad["problem"]) == ("last-validated", True)


def test_system_files_and_proposals_are_no_orphans(box):
    box.write(dict.fromkeys(("_system/_master-index.md", "_proposals/a.md", "_global/ideas/b.md"), ""))
    assert box.findings("--select", "orphan-note") == [("_global/ideas/b.md", 1, "orphan-note")]
