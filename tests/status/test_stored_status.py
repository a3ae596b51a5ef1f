"""`status` works from the cache, and says what it would say without."""

import pytest

from changing_vaults import SCENARIOS, SEEDS, TODAY, remove_empty_folders, walk
from vault_lint.files import snapshot, stamps

FILES = {
    ".obsidian/app.json": "{}",
    "A.md": "Some text.\n\n[[Gone]]\n",
    "B.md": "Not a plot.gif\n",
    "pictures/plot.png": "",
    "pictures/kiln.png": "",
    "build.py": "pass\n",
}


def agreed(box):
    cached, fresh = (box.run("status", "--format", "json", *TODAY, *flag) for flag in ((), ("--no-cache",)))
    assert cached == fresh
    return fresh.json["sections"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("name", "every"), [("obsidian", 7), ("opt-in", 1)])
def test_cached_equals_uncached_as_a_vault_changes(box, name, every, seed):
    agreed(box.commit(SCENARIOS[name].files))
    for number, step in enumerate(walk(SCENARIOS[name], seed)):
        remove_empty_folders(box.write(step.change), step.change)
        if number % every == 0:
            agreed(box)


@pytest.mark.parametrize("between", [(), ("check",), ("check", "--select", "unused-attachment")])
def test_a_mention_counts_from_the_edit_that_makes_it_to_the_one_that_removes_it(box, between):
    box.commit(FILES)
    for change, unused in (
        ({}, "kiln plot"),
        ({"B.md": "Not a plot.png\n"}, "kiln"),
        ({"B.md": FILES["B.md"]}, "kiln plot"),
        ({"build.py": "open('kiln.png')\n"}, "plot"),
        ({"build.py": None, "C.MD": "See kiln.png\n"}, "plot"),
        ({"C.MD": None, "pictures/plot.gif": ""}, "kiln plot"),  # B.md is unchanged, and names the new file
        ({".gitignore": "Own.md\n", "Own.md": "See plot.png\n"}, "kiln"),
        ({"Own.md": "Nothing.\n"}, "kiln plot"),
        ({"Own.md": "```gallery\npath: pictures\n```\n"}, ""),
    ):
        box.write(change)
        if between:
            box.run(*between)
        assert agreed(box)["links"]["unused_attachments"] == [
            f"pictures/{name}.png" for name in unused.split()
        ]


def test_only_the_edited_note_is_read_again(box, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLING_NANOSECONDS", 0)
    box.commit(FILES | {"C.md": "Clay.\n"}).run("status")
    read, read_file = [], snapshot.read_file
    monkeypatch.setattr(snapshot, "read_file", lambda path: read.append(path) or read_file(path))
    links = box.write({"C.md": "Wet clay.\n"}).run("status", "--format", "json").json["sections"]["links"]
    assert (links["broken"][0]["line"], len(links["unused_attachments"])) == (3, 2)
    assert {path.rpartition("/")[2] for path in read if path.endswith(".md")} == {"C.md"}
