"""A move that rewrites most of a note is a deletion and an addition to git, and still a rename to us."""

import pytest

NAMES = [f"K {number}" for number in range(9)]
STYLES = {
    "markdown": lambda name: f"[k]({name.replace(' ', '%20')}.md)",
    "angled": lambda name: f"[k](<{name}.md>)",
    "wikilink": lambda name: f"[[./{name}|k]]",
    "definition": lambda name: f"[{name[-1]}]: {name.replace(' ', '%20')}.md",
    "html": lambda name: f'<a href="{name.replace(" ", "%20")}.md">k</a>',
}
NEW = "Bob's (new) shelves and benches/further down/Contents.md"


def start(box, style="markdown", folder="a rather long name for a folder"):
    index = "".join(STYLES[style](name) + "\n" for name in NAMES) + "\n[[Ghost]]\n"
    notes = {f"{folder}/{name}.md": f"{name}\n" for name in NAMES}
    box.commit({**notes, f"{folder}/Index.md": index, ".obsidian/app.json": "{}"})
    return f"{folder}/Index.md"


def is_split_by_git(box):
    return "D\t" in box.git("diff", "--cached", "--name-status", "-M", "HEAD")


@pytest.mark.parametrize("style", STYLES)
def test_old_faults_stay_old_through_our_own_move(box, style):
    assert box.run("mv", start(box, style), NEW).code == 0
    assert box.findings("--since", "HEAD") == []
    assert is_split_by_git(box.stage({}))
    assert box.findings("--staged") == []
    box.commit({NEW: box.read(NEW) + "[[Phantom]]\n"})
    assert box.findings("--since", "HEAD^") == [(NEW, 12, "broken-link")]


def test_links_to_itself_and_to_other_renamed_notes_may_change_too(box):
    text = "# A\n[[{0}#A]]\n[[{0}#A|again]]\n[[{1}]]\n[[{1}|again]]\n[[Ghost]]\n"
    box.commit({"Index.md": text.format("Index", "Kiln"), "Kiln.md": "Hot.\n"})
    box.stage({"Index.md": None, "Kiln.md": None, "Bread oven.md": "Hot.\n"})
    assert is_split_by_git(
        box.stage({"Table of contents.md": text.format("Table of contents", "Bread oven")})
    )
    assert box.findings("--staged") == []


def test_another_note_with_the_same_fault_is_no_rename(box):
    box.commit({"Index.md": "[[Kiln]]\n[[Kiln|hot]]\n[[Ghost]]\n", "Kiln.md": "Hot.\n", "Pot.md": "Round.\n"})
    box.stage({"Index.md": None, "Other.md": "[[Pot]]\n[[Pot|round]]\nOr [[Ghost]]\n"})
    assert box.findings("--staged") == [("Other.md", 3, "broken-link")]


def test_of_two_equal_candidates_one_is_a_copy(box):
    box.run("mv", start(box), NEW)
    twin = NEW.replace("Contents", "Copy")
    box.stage({twin: box.read(NEW)})
    assert [path in (NEW, twin) for path, _, _ in box.findings("--staged")] == [True]


@pytest.mark.parametrize("record", ["write", "stage", "commit"])
def test_fix_follows_such_a_rename(box, record):
    box.run("mv", start(box), NEW)
    box.git("reset", "-q")
    getattr(box, record)({"Home.md": "[[Index]]\n"})
    box.run("fix")
    assert box.read("Home.md") == "[[Contents]]\n"


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_an_attachment_renamed_on_disk_is_known_by_its_bytes(box, object_format):
    box.git("init", "-q", "-b", "main", f"--object-format={object_format}")
    box.commit({"A.md": "![[kiln.png]]\n", "kiln.png": "picture"})
    box.write({"kiln.png": None, "oven.png": "picture"})
    assert "kiln.png is renamed to oven.png" in box.run("check", "--since", "HEAD").out
