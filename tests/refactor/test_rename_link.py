"""`rename link`: which links it takes, how it spells them, and what it refuses."""

import json
import os

import pytest

from sandbox import conforms

KILN = {".obsidian/app.json": "{}", "gear/Kiln.md": "## Top heat\n\nHot. ^max\n"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Furnace]] ![[furnace|it]] [[Furnaces]]", "[[Kiln]] ![[Kiln|it]] [[Furnaces]]"),
        ("[it](Furnace.md) [it](<old/Furnace.md> 't')", "[it](gear/Kiln.md) [it](<gear/Kiln.md> 't')"),
        ("[[Furnace#Top heat]] [[Furnace#^max]]", "[[Kiln#Top heat]] [[Kiln#^max]]"),
        ("[[Furnace#Top-heat]]", "[[Kiln#Top heat]]"),
        ("%% [[Furnace]] %% `[[Furnace]]`", "%% [[Kiln]] %% `[[Furnace]]`"),
        ("\ufeff---\r\nsee: '[[Furnace]]' # c\r\n---\r\n", "\ufeff---\r\nsee: '[[Kiln]]' # c\r\n---\r\n"),
        ("## See [[Furnace]]\n[[#See Furnace]]", "## See [[Kiln]]\n[[#See Kiln]]"),
    ],
)
def test_dead_links_keep_their_style(box, before, after):
    box.write({**KILN, "A.md": before})
    assert box.run("rename", "link", "Furnace", "gear/Kiln.md").code == 0
    assert box.read("A.md") == after
    assert (box.run("undo").code, box.read("A.md")) == (0, before)


def test_every_spelling_of_a_note_follows_and_the_note_stays(box):
    box.write({**KILN, "old/Oven.md": "## B\n[[#B]]", "A.md": "[[Oven]] [[old/oven]] [x](./old/Oven.md)"})
    assert box.run("rename", "link", "[[Oven]]", "gear/Kiln").code == 0
    assert box.read("A.md") == "[[Kiln]] [[gear/Kiln]] [x](./gear/Kiln.md)"
    assert box.read("old/Oven.md") == "## B\n[[#B]]"


def test_a_name_that_several_notes_have_takes_only_links_written_so(box):
    box.write({**KILN, "east/Rota.md": "", "west/Rota.md": "", "A.md": "[[Rota]] [[east/Rota]]"})
    assert box.run("rename", "link", "Rota", "west/Rota.md").code == 0
    assert box.read("A.md") == "[[west/Rota]] [[east/Rota]]"


@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        (
            "Oven#Low heat",
            "gear/Kiln.md#top heat",
            "[[Kiln#Top heat|a]] [[Oven]] [b](gear/Kiln.md#Top%20heat)",
        ),
        ("Oven#Low heat", "gear/Kiln.md", "[[Kiln|a]] [[Oven]] [b](gear/Kiln.md)"),
        ("Oven#Low heat", "Oven.md#B", "[[Oven#B|a]] [[Oven]] [b](Oven.md#B)"),
        ("Oven", "gear/Kiln.md#^max", "[[Kiln#^max|a]] [[Kiln#^max]] [b](gear/Kiln.md#^max)"),
    ],
)
def test_headings(box, old, new, after):
    links = "[[Oven#Low heat|a]] [[Oven]] [b](Oven.md#low-heat)"
    box.write({**KILN, "Oven.md": "## Low heat\n## B\n", "A.md": links})
    assert box.run("rename", "link", old, new).code == 0
    assert box.read("A.md") == after


def test_a_canvas_card_gains_a_subpath(box):
    box.write({**KILN, "B.canvas": json.dumps({"nodes": [{"type": "file", "file": "Furnace.md"}]})})
    assert box.run("rename", "link", "Furnace", "gear/Kiln.md#Top heat").code == 0
    [card] = json.loads(box.read("B.canvas"))["nodes"]
    assert (card["file"], card["subpath"]) == ("gear/Kiln.md", "#Top heat")


def test_a_dead_link_keeps_a_heading_that_the_note_lacks_and_that_is_reported(box):
    box.write({**KILN, "A.md": "[[Furnace#Fuel]]"})
    plan = conforms(box.run("rename", "link", "Furnace", "gear/Kiln.md", "--format", "json").json, "plan")
    assert (box.read("A.md"), [one["rule"] for one in plan["findings"]]) == (
        "[[Kiln#Fuel]]",
        ["broken-heading"],
    )


def test_the_vault_around_follows(box):
    inner = {"in/.obsidian/app.json": "{}", "in/Oven.md": "", "in/Kiln.md": "", "in/A.md": "[[Oven]]"}
    box.commit({".obsidian/app.json": "{}", "Out.md": "[x](in/Oven.md)", **inner})
    assert box.run("rename", "link", "Oven", "in/Kiln.md").code == 0
    assert (box.read("Out.md"), box.read("in/A.md")) == ("[x](in/Kiln.md)", "[[Kiln]]")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Oven", "gear/Kiln.md", 'A.md:2: the new target has no "#Low"'),
        ("Stove", "gear/Kiln.md", 'no link points to "Stove"'),
        ("Oven", "Kiln.md", "did you mean gear/Kiln.md?"),
        ("Oven", "gear", "is a folder"),
        ("Oven", "gear/Kiln.md#Gone", 'has no heading "Gone"'),
        ("Oven", "a|b.md", "cannot be written with"),
        ("#Low", "gear/Kiln.md", "name the links"),
    ],
)
def test_refusals_change_nothing(box, old, new, message):
    if "|" in new and os.name == "nt":
        pytest.skip("Windows has no such name")
    box.write({**KILN, "Oven.md": "## Low\n", "A.md": "[[Oven]]\n[[Oven#Low]]"})
    before = box.write({new: ""} if "|" in new else {}).tree()
    outcome = box.run("rename", "link", old, new)
    assert (outcome.code, box.tree()) == (2, before)
    assert message in outcome.err


def test_a_dry_run_and_a_commit(box):
    before = box.commit({**KILN, "A.md": "[[Furnace]]\n"}).tree()
    assert "+[[Kiln]]" in box.run("rename", "link", "Furnace", "gear/Kiln.md", "--dry-run").out
    assert box.tree() == before
    assert box.run("rename", "link", "Furnace", "gear/Kiln.md", "--commit").code == 0
    assert box.git("log", "-1", "--format=%s").strip() == "Link Furnace to gear/Kiln.md"
    assert box.git("status", "--porcelain") == ""
