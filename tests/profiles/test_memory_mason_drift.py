"""A language model writes the index and the state files, so their form drifts."""

import json

import pytest

STATE, MANIFEST = "kb/_meta/state.json", "kb/_meta/manifest.json"
BASE = {STATE: "{}", "kb/concepts/a.md": "", "kb/sessions/s.md": ""}
LINK = "[[kb/sessions/s]]"


@pytest.mark.parametrize(
    "index",
    [
        f"Type | Article | Summary\n---|---|---\nsession | {LINK} | Kilns\n\nProse | with a bar\n",
        f"| Summary | **Article** | **Type** |\n|:-|:-|:-|\n| Kilns | {LINK} | session |\n",
        f"| Kind | Page | About |\n|-|-|-|\n\n| session | {LINK} | Kilns |\n",
        f"```\n| a | b |\n```\n<!--\n| c | d |\n-->\n| session | {LINK} | Kilns |\n",
    ],
)
def test_forms_of_the_index(box, status, index):
    box.write({**BASE, "kb/index.md": index})
    entry = {"type": "session", "article": LINK, "summary": "Kilns", "updated": ""}
    assert status()["sections"]["recent_index"]["entries"] == [entry]
    assert box.findings("--select", "missing-index-session-row") == []


def test_a_counter_or_time_that_is_passed_over_is_named(box, status):
    state = {"ingested": {"d": {"compiled_at": "03/04/2026"}}, "capture_metrics": {"capture_count": "4"}}
    box.write({**BASE, STATE: json.dumps(state)})
    assert [found["severity"] for found in box.report("--select", "invalid-state")] == ["warning"] * 2
    counter, time = status()["sections"]["knowledge_base"]["damaged_files"]
    assert ("capture_count must be a whole" in counter, "compiled_at must be a time" in time) == (True, True)


def test_the_manifest_gives_the_time_that_the_state_lacks(box, status):
    source = {"hash": "1f", "compiled_at": "2026-03-02T18:05:00Z"}
    box.write({**BASE, STATE: '{"ingested": {"d": {}}}', MANIFEST: json.dumps({"sources": {"d": source}})})
    summary = status()["sections"]["knowledge_base"]
    assert (summary["last_compiled"], summary["sources"]) == (source["compiled_at"], [{"day": "d", **source}])


def test_the_tools_own_pages_are_no_orphans(box, status):
    box.write(
        {**BASE, "kb/_meta/context.md": "", "kb/_meta/folds/1.md": "", "kb/atlas/workflow-coaching.md": ""}
    )
    assert status()["sections"]["links"]["orphans"] == ["kb/concepts/a.md", "kb/sessions/s.md"]
