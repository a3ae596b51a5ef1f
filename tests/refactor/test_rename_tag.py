"""`rename tag`: where tags stand, merging, and what is left over."""

import json

import pytest

from sandbox import conforms


def front(yaml):
    return f"---\n{yaml}\n---\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("#veg #Veg/Root #vegan #a/veg `#veg` a#veg", "#crop #crop/Root #vegan #a/veg `#veg` a#veg"),
        ("\ufeff%% #veg %%\r\n- #veg, x\r\n", "\ufeff%% #crop %%\r\n- #crop, x\r\n"),
        ("## Beds #veg\n[[#Beds veg]]", "## Beds #crop\n[[#Beds crop]]"),
        (front("Tags: veg # mine\nkind: veg"), front("Tags: crop # mine\nkind: veg")),
        (front("tags:\n  - '#veg'\n  - \"veg/a\""), front("tags:\n  - '#crop'\n  - \"crop/a\"")),
        (front('tags: ["v\\x65g"]'), front('tags: ["crop"]')),
        (front("a: &x veg\ntags: [*x]"), front('a: &x veg\ntags: ["crop"]')),
        ('+++\ntags = ["veg", "crop"]\n+++\n', '+++\ntags = ["crop"]\n+++\n'),
        ("```dataview\nLIST FROM #veg/root\n```", "```dataview\nLIST FROM #crop/root\n```"),
        ("```query\ntag:#veg\n```", "```query\ntag:#crop\n```"),
        # Merging
        (front("tags: [veg, a, Crop]"), front("tags: [a, Crop]")),
        (front("tags: [crop, veg, VEG] # c"), front("tags: [crop] # c")),
        (front("tags: [veg, Veg, a]"), front("tags: [crop, a]")),
        (front("tags:\n- veg\n- crop\nb: 1"), front("tags:\n- crop\nb: 1")),
        (front("tags:\n  - crop\n  - veg # why"), front("tags:\n  - crop\n  # why")),
        (front("tags: [crop, # why\n  veg]"), front("tags: [crop, # why\n  crop]")),
    ],
)
def test_notes(box, before, after):
    box.write({"A.md": before})
    outcome = box.run("rename", "tag", "#veg", "crop")
    assert (outcome.code, box.read("A.md")) == (0, after), outcome.err
    assert (box.run("undo").code, box.read("A.md")) == (0, before)


@pytest.mark.parametrize(
    ("new", "after"),
    [("true", '["true", true/a]'), ("veg/old", "[veg/old, veg/old/a]"), ("Veg", "[Veg, Veg/a]")],
)
def test_new_names(box, new, after):
    box.write({"A.md": front("tags: [veg, veg/a]") + "#veg"})
    assert box.run("rename", "tag", "veg", new)[::2] == (0, "")
    assert box.read("A.md") == front(f"tags: {after}") + f"#{new}"


@pytest.mark.parametrize("ignored", ["", ".obsidian/\n"])
def test_canvases_bases_templates_and_settings(box, ignored):
    def files(tag):
        return {
            ".gitignore": ignored,
            ".obsidian/templates.json": '{"folder": "T"}',
            ".obsidian/graph.json": json.dumps({"colorGroups": [{"query": f'path:"a b" -tag:#{tag}/x'}]}),
            ".obsidian/bookmarks.json": json.dumps({"items": [{"type": "search", "query": f"tag:{tag}"}]}),
            "T/New.md": f"#{tag}\n",
            "B.base": f'filters: file.hasTag("{tag}")\n',
            "C.canvas": json.dumps({"nodes": [{"type": "text", "text": f"a\n#{tag}"}]}),
        }

    box.commit(files("gemüse"))
    conforms(box.run("rename", "tag", "gemüse", "crop", "--format", "json").json, "plan")
    assert box.tree() == {path: text.encode() for path, text in files("crop").items()}


def test_what_cannot_be_rewritten_is_listed(box):
    box.write(
        {
            "A.md": "#veg\n\nA veg patch.\n",
            "Script.md": '```dataviewjs\ndv.pages("#veg")\n```\n',
            "B.base": 'filters: file.tags.join(",") == "veg"\n',
            "Joined.md": front("tags: veg, fruit"),
            "Template.md": front("tags: [veg]\nday: <% a: [ %>"),
        }
    )
    notices = box.run("rename", "tag", "veg", "crop").err
    assert [name for name in box.tree() if name in notices] == [name for name in box.tree() if name != "A.md"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("vge", "crop", "no note has the tag #vge"),
        ("veg", "a b", "not a valid tag"),
        ("veg", "2026", "not a valid tag"),
    ],
)
def test_refusals(box, old, new, message):
    outcome = box.write({"A.md": "#veg"}).run("rename", "tag", old, new)
    assert (outcome.code, box.read("A.md")) == (2, "#veg")
    assert message in outcome.err
