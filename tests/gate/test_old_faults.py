"""Changes that give an old fault a new look, and new faults that look like old ones."""

import shutil

import pytest

from sandbox import Sandbox

FILLER = "".join(f"Line {number} of the note.\n" for number in range(40))
SCHEMA = {
    ".vault-lint.toml": '[[schemas]]\nschema = "s.json"',
    "s.json": '{"properties": {"tags": {"items": {"enum": ["clay"]}}}}',
}


def blamed(box, *args):
    return [(path, rule) for path, _, rule in box.findings(*args or ["--staged"])]


@pytest.mark.parametrize(("link", "count"), [("../x.md", 0), ("../../x.md", 0), ("../../y.md", 1)])
def test_a_broken_link_in_a_moved_note(box, link, count):
    box.commit({"a/N.md": FILLER + "[x](../x.md)"})
    assert len(blamed(box.stage({"a/N.md": None, "a/b/N.md": f"{FILLER}[x]({link})"}))) == count


def test_in_a_note_that_stays_another_broken_path_is_new(box):
    assert blamed(box.commit({"N.md": "[[a/x]]"}).stage({"N.md": "[[b/x]]"})) == [("N.md", "broken-link")]


@pytest.mark.parametrize(
    ("old", "new", "values"),
    [
        ("mud", "clay, mud", []),
        ("mud, sand", "clay, mud, sand", []),
        ("mud", "sand", []),
        ("mud, clay", "clay, sand", ["sand"]),
        ("mud", "sand, mud", ["sand"]),
        ("mud", "mud, mud", ["mud"]),
    ],
)
def test_a_rejected_item_may_move_in_its_list(box, old, new, values):
    box.commit({**SCHEMA, "A.md": f"---\ntags: [{old}]\n---\n"}).stage({"A.md": f"---\ntags: [{new}]\n---\n"})
    assert [found["message"].split("'")[1] for found in box.report("--staged")] == values


@pytest.mark.parametrize(
    "moves",
    [
        {"old/a/index.md": "new/a/index.md", "old/b/index.md": "new/b/index.md"},
        {"my note.md": "a/My Note.md"},
    ],
)
def test_rewritten_notes_are_paired_by_the_ends_of_their_paths(box, moves):
    box.commit({old: f"One [[Ghost {n}]]" for n, old in enumerate(moves)})
    box.write(dict.fromkeys(moves)).stage({new: f"Two [[Ghost {n}]]" for n, new in enumerate(moves.values())})
    assert blamed(box) == []


@pytest.mark.parametrize("marker", [".obsidian/app.json", ".vault-lint.toml"])
@pytest.mark.parametrize(("old", "new"), [("notes", "vault"), ("notes", "."), (".", "docs")])
def test_a_vault_moves_with_ignored_files_or_in_with_others(box, marker, old, new):
    box.commit(
        {
            ".gitignore": "*.private.md",
            f"{old}/{marker}": "",
            f"{old}/A.md": "[[Ghost]] [[/B#No]]",
            f"{old}/B.md": "Text",
            f"{old}/Diary.private.md": "",
            "docs/README.md": "[[Lost]]" if old == "." else "",
        }
    )
    (box.root / new).mkdir(exist_ok=True)
    for name in (marker.partition("/")[0], "A.md", "B.md", "Diary.private.md"):
        shutil.move(box.root / old / name, box.root / new / name)
    assert blamed(box.stage({})) == []
    assert [rule for _, rule in blamed(box.stage({f"{new}/B.md": None}))] == ["broken-link"]


def test_moving_only_the_marker_moves_no_note(box):
    box.commit({".vault-lint.toml": 'vault = "notes"\n' + "# why\n" * 9, "notes/A.md": "[[Ghost]]"})
    assert blamed(box.stage({".vault-lint.toml": None, "notes/.vault-lint.toml": "# why\n" * 9})) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_since_follows_an_edited_note_to_its_untracked_name(box, line_end):
    box.commit({"A.md": FILLER + "[[Ghost]]\n"}).git("config", "core.autocrlf", "true")
    box.write({"A.md": None, "B.md": f"{FILLER}[[Ghost]]\n[[New]]\n".replace("\n", line_end), "Empty.md": ""})
    index = (box.root / ".git/index").read_bytes()
    assert box.findings("--since", "HEAD") == [("B.md", 42, "broken-link")]
    assert (box.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize(
    ("name", "mild", "grave"),
    [
        ("Map.canvas", '{"nodes": [], "edges": [{"fromNode": "gone"}]}', "{"),
        ("A.md", b"caf\xe9", "text".encode("utf-16")),
        ("A.md", "---\na: <% b: c %>\n---\n", "---\na: b: c\n---\n"),
    ],
)
def test_a_mild_old_fault_does_not_excuse_a_grave_one(box, name, mild, grave):
    assert box.commit({name: mild}).stage({name: grave}).run("--staged").code == 1


def test_each_branch_of_a_merge_may_bring_a_copy_of_a_fault(box):
    box.commit({"A.md": FILLER}).git("checkout", "-qb", "side")
    box.commit({"A.md": "Theirs [[Ghost]]\n" + FILLER}).git("checkout", "-q", "main")
    box.commit({"A.md": FILLER + "Ours [[Ghost]]\n"}).git("merge", "--no-commit", "side")
    assert blamed(box) == []
    box.stage({"A.md": "New [[Ghost]]\n" + box.read("A.md")})
    assert box.findings("--staged") == [("A.md", 1, "broken-link")]


def test_a_merge_breaks_a_link_that_worked_on_its_branch(box):
    box.commit({"A.md": FILLER + "[[Kiln]]\n", "Kiln.md": "Hot"}).git("checkout", "-qb", "side")
    box.commit({"A.md": "Theirs [[Kiln]]\n" + box.read("A.md")}).git("checkout", "-q", "main")
    box.commit({"Kiln.md": None}).git("merge", "--no-commit", "side")
    assert blamed(box) == [("A.md", "broken-link")]


def test_a_schema_that_failed_only_in_use_gives_way(box):
    box.commit({**SCHEMA, "s.json": '{"$ref": "#"}', "A.md": "[[Ghost]]"})
    assert blamed(box.stage({"s.json": "{}", "B.md": "[[New]]"})) == [("B.md", "broken-link")]


def test_the_faults_of_a_note_that_was_encrypted_count_as_old(box):
    box.commit({"A.md": b"\0GITCRYPT\0noise", "B.md": "[[A#No]]"}).write({"A.md": "[[Ghost]]"})
    outcome = box.run("--since", "HEAD")
    assert (outcome.code, "the earlier A.md is encrypted" in outcome.err) == (0, True)


@pytest.mark.parametrize("name", ["A.md", "Renamed.md"])
def test_a_partial_clone_is_exit_2_with_a_remedy_that_works(box, tmp_path, name):
    box.commit({"A.md": FILLER + "[[Ghost]]"}).write({"A.md": None}).commit({name: FILLER + "[[Ghost]] too"})
    box.git("config", "uploadpack.allowFilter", "true")
    box.git("clone", "-q", "--filter=blob:none", box.root.as_uri(), str(tmp_path / "clone"))
    clone = Sandbox(tmp_path / "clone")
    outcome = clone.run("--since", "HEAD~")
    assert outcome.code == 2
    clone.git(*outcome.err.split("`")[1].split()[1:])
    assert blamed(clone, "--since", "HEAD~") == []


@pytest.mark.parametrize(
    ("before", "change", "new"),
    [
        ({"N.md": "[[Kiln#Heat]]"}, {"Kiln.md": "A start."}, []),
        ({"N.md": "[[Kiln#Heat]]", "Kiln.md": "No heading."}, {"Kiln.md": None}, ["broken-link"]),
        (
            {"N.md": "[[Kiln#Heat]]"},
            {"Kiln.md": "A start.", "N.md": "[[Kiln#Heat]] " * 2},
            ["broken-heading"],
        ),
        ({"N.md": "%% [[Kiln]] %%"}, {"N.md": "[[Kiln]]"}, ["broken-link"]),
        ({"N.md": "[[K]]", "a/K.md": "a", "b/K.md": "b"}, {"a/K.md": None, "b/K.md": None}, ["broken-link"]),
    ],
)
def test_a_link_that_was_dead_is_not_broken_again(box, before, change, new):
    assert [rule for _, rule in blamed(box.commit(before).stage(change))] == new


@pytest.mark.parametrize(
    ("more", "change", "new"),
    [("", {}, []), ('see: "[[Lost]]"\n', {}, ["broken-link"]), ("", {"Kiln.md": None}, ["broken-link"])],
)
def test_repairing_yaml_uncovers_only_old_problems(box, more, change, new):
    block = '---\ntitle: {}\nup: "[[Ghost]]"\nby: "[[Kiln]]"\ntags: [mud]\n{}---\n'
    box.commit({**SCHEMA, "Kiln.md": "Hot.", "N.md": block.format("a: b", "")})
    assert [rule for _, rule in blamed(box.stage({"N.md": block.format('"a: b"', more), **change}))] == new


CANVAS = '{"nodes": [{"id": "a", "type": "text", "text": "%s", "x": 0, "y": 0, "width": 1, "height": 1}]}'
BASE = 'filters: file.inFolder("%s")\nviews:\n  - type: table\n    name: %s\n'


@pytest.mark.parametrize(
    ("path", "old", "new", "count"),
    [
        ("B.canvas", CANVAS[:-1] % "[[Ghost]]", CANVAS % "[[Ghost]]", 0),
        ("B.canvas", CANVAS[:-1] % "[[Ghost]]", CANVAS % "[[Ghost]] [[Ghost]]", 1),
        ("B.canvas", CANVAS[:-1] % "Ghost", CANVAS % "[[Ghost]]", 1),
        ("B.base", BASE % ("Gone", "a: b"), BASE % ("Gone", '"a: b"'), 0),
        ("B.base", BASE % ("Gone", "a: b"), BASE % ("Lost", '"a: b"'), 1),
        ("B.md", "[[Geißt]]".encode("utf-16"), "[[Geißt]]", 0),
        (
            "B.md",
            "---\ntitle: Ghost: a tale\n---\n",
            '---\ntitle: "Ghost: a tale"\nup: "[[Ghost]]"\n---\n',
            1,
        ),
    ],
)
def test_repairing_a_file_is_blamed_only_for_the_links_that_it_adds(box, path, old, new, count):
    assert len(blamed(box.commit({"A.md": "Text", path: old}).stage({path: new}))) == count


def test_repairing_a_file_is_blamed_only_for_the_headings_that_it_removes(box):
    box.commit({"A.md": "[[B#Cold]]\n[[B#Heat]]\n", "B.md": "# Heat\n".encode("utf-16")})
    assert box.stage({"B.md": "# Warmth\n"}).findings("--staged") == [("A.md", 2, "broken-heading")]


@pytest.mark.parametrize(
    ("old", "new", "count"),
    [
        ({"A.md": "```dataview\nLIST FROM [[Kiln#Heat]]\n```\n"}, {}, 0),
        ({"A.md": "%% [[Kiln#Heat]] %%"}, {}, 0),
        ({"A.md": "%% [[Kiln#Heat]] %%"}, {"A.md": "[[Kiln#Heat]]"}, 1),
        (
            {"A.md": FILLER + "[k](Kiln.md#heat)"},
            {"A.md": None, "a/A.md": FILLER + "[k](../Kiln.md#heat)"},
            0,
        ),
        ({"A.md": "[[Kiln#Heat]]", ".vault-lint.toml": '[rules]\nbroken-link = "off"'}, {}, 0),
        ({"A.md": "Text", ".vault-lint.toml": '[rules]\nbroken-link = "off"'}, {"A.md": "[[Kiln#Heat]]"}, 1),
    ],
)
def test_starting_a_note_leaves_any_dead_link_to_it_old(box, old, new, count):
    assert len(blamed(box.commit(old).stage({"Kiln.md": "Text", **new}))) == count


@pytest.mark.parametrize("link", ["[[backoff]]", "[[concepts/backoff]]", "[[backoff#Limits]]"])
def test_starting_a_page_leaves_a_profiles_finding_on_its_link_old(box, link):
    box.commit({"kb/_meta/state.json": "{}", "kb/concepts/retries.md": link})

    def blamed_errors():
        found = box.report("--staged", "--profile", "memory-mason")
        return [one for one in found if "retries" in one["path"] and one["severity"] == "error"]

    box.stage({"kb/concepts/backoff.md": "Text"})
    assert blamed_errors() == []
    box.commit({"kb/concepts/retries.md": link.replace("#Limits", "")}).stage(
        {"kb/concepts/backoff.md": None}
    )
    assert len(blamed_errors()) == 1


@pytest.mark.parametrize("character", ["\u2028", "\f", "\x85"])
def test_of_two_equal_faults_the_new_line_is_blamed_whatever_the_old_one_holds(box, character):
    old = f"Pasted{character}text [[Ghost]]\n"
    box.commit({"A.md": old}).stage({"A.md": "New [[Ghost]]\n" + old})
    assert box.findings("--staged") == [("A.md", 1, "broken-link")]
