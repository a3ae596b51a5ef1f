"""Links to dates that have no note, and the notes that need no link."""

import json

import pytest

DAILY = ".obsidian/daily-notes.json"
PERIODIC = ".obsidian/plugins/periodic-notes/data.json"
CORE = ".obsidian/core-plugins.json"


@pytest.mark.parametrize(
    ("file", "settings", "allowed", "reported"),
    [
        (
            DAILY,
            {},
            ["2024-02-29", "2026-03-01#Log", "2026-03-01.md"],
            ["2026-02-29", "2026-13-01", "2026-W09"],
        ),
        (DAILY, {"folder": "Log/Days/"}, ["Log/Days/2026-03-01", "Days/2026-03-01"], ["Plans/2026-03-01"]),
        (DAILY, {"format": "DD.MM.YY"}, ["01.03.26"], ["2026-03-01", "01x03x26"]),
        (
            DAILY,
            {"format": "YYYY/MMMM/YYYY-MM-DD ddd"},
            ["2026-03-01 Sun", "2026/March/2026-03-01 Sun"],
            ["2026"],
        ),
        (DAILY, {"format": "YYYY/[W]ww/MM-DD ddd"}, ["03-01 Sun"], ["02-30 Sun"]),
        (DAILY, {"format": "LL"}, ["March 1, 2026"], ["LL"]),
        (DAILY, {"format": "yyyy-MM-DD HHmm"}, ["2026-03-01 0930"], ["2026-03-01"]),
        (DAILY, {"format": "YYYY/MM/DD"}, ["2026/03/01"], ["01"]),
        (DAILY, {"format": "[Day] MMMM Do, YYYY"}, ["Day March 1st, 2026"], ["Day Budget 1st, 2026"]),
        (
            DAILY,
            {"format": "dddd, Do MMMM YYYY"},
            [
                "Sonntag, 1. März 2026",
                "lundi, 1er juin 2026",
                "segunda-feira, 2º março 2026",
                "thứ hai, 2 tháng 3 2026",
            ],
            ["Sonntag, 32. März 2026", "Sonntag, 1. 2026", "Next big day, 1. März 2026"],
        ),
        (DAILY, {"format": "YYYY-MM-DD ddd"}, ["2026-03-01 dim.", "2026-03-01 रवि"], ["2026-02-30 So."]),
        (DAILY, {"format": "YYYY年MMMDo"}, ["2026年3月1日"], ["2026年"]),
        (DAILY, {"format": "dd-" * 30}, [], ["a-" * 59 + "!"]),
        (DAILY, {"format": "[(YYYY", "folder": 3}, [], ["2026-03-01"]),
        (PERIODIC, {"weekly": {"enabled": True}, "monthly": {}}, ["2026-W09"], ["2026-W60", "2026-03"]),
        (PERIODIC, {"calendarSets": [{"quarter": {"enabled": True}}, 1]}, ["2026-Q1"], ["2026-Q5"]),
        (".obsidian/plugins/calendar/data.json", {"showWeeklyNote": True}, ["2026-W09"], ["2026-03-01"]),
        (CORE, ["daily-notes"], ["2026-03-01"], []),
        (CORE, {"daily-notes": False}, [], ["2026-03-01"]),
    ],
)
def test_only_dates_in_the_owners_format_need_no_note(box, file, settings, allowed, reported):
    box.write({file: json.dumps(settings), "A.md": "".join(f"[[{name}]]\n" for name in reported + allowed)})
    assert [line for _, line, _ in box.findings("A.md")] == list(range(1, len(reported) + 1))


def test_a_day_that_is_deleted_or_elsewhere_is_still_missed(box):
    box.commit({DAILY: "{}", "A.md": "[[2026-03-01]]\n", "2026-03-01.md": "Rain.\n"})
    assert box.write({"B.md": "[[old/2026-03-01]]\n"}).findings() == [("B.md", 1, "broken-link")]
    assert box.stage({"B.md": None, "2026-03-01.md": None}).findings("--staged") == [
        ("A.md", 1, "broken-link")
    ]


def orphans(box):
    return [path for path, *_ in box.findings("--select", "orphan-note")]


def test_daily_notes_are_no_orphans_but_their_neighbours_are(box):
    box.write(
        {DAILY: '{"folder": "Days"}', "Days/2026-03-01.md": "", "Days/Idea.md": "", "x/2026-03-02.md": ""}
    )
    assert orphans(box) == ["Days/Idea.md", "x/2026-03-02.md"]


def test_the_root_has_orphans_if_the_notes_are_kept_there(box):
    box.write({"Home.md": "[[A]] [[C]]", "A.md": "", "B.md": "", "CLAUDE.md": ""})
    assert orphans(box) == ["B.md"]
    assert orphans(box.write({"x/C.md": ""})) == []
    assert len(orphans(box.write({f"{number}.md": "" for number in range(20)}))) == 21
