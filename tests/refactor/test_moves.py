"""`mv`: which links are rewritten and how, and which moves are refused."""

import json
import os

import pytest

from sandbox import posix_only

KILN = "# Kiln\n\n## Heat\n\nVery hot. ^max\n"


def canvas(*nodes):
    return json.dumps({"nodes": [{"id": str(number), **node} for number, node in enumerate(nodes)]})


def move(box, *args, **where):
    outcome = box.run("mv", *args, **where)
    assert outcome.code == 0, outcome.err
    return outcome


@pytest.mark.parametrize(
    ("new", "before", "after"),
    [
        ("b/Oven.md", "[[Kiln]] ![[kiln#^max|x]] [[Kiln.md]]", "[[Oven]] ![[Oven#^max|x]] [[Oven.md]]"),
        (
            "b/Kiln.md",
            "[[Kiln]] [[a/Kiln]] [[/a/Kiln]] [[./a/Kiln]]",
            "[[Kiln]] [[b/Kiln]] [[/b/Kiln]] [[./b/Kiln]]",
        ),
        (
            "b/Oven.md",
            "%% [[Kiln]] %% `[[Kiln]]` <!-- [[Kiln]] -->",
            "%% [[Oven]] %% `[[Kiln]]` <!-- [[Kiln]] -->",
        ),
        (
            "b/Kiln.md",
            "[k](Kiln.md) [k](a/Kiln) [k](./a/Kiln.md 't')",
            "[k](Kiln.md) [k](b/Kiln) [k](./b/Kiln.md 't')",
        ),
        (
            "b/Kiln.md",
            "[k](/a/Kiln.md#heat) [k](a/Kiln.md?plain=1)",
            "[k](/b/Kiln.md#heat) [k](b/Kiln.md?plain=1)",
        ),
        (
            "b c/50% (x).md",
            "[k](a/Kiln.md) [k](<a/Kiln.md>)",
            "[k](b%20c/50%25%20(x).md) [k](<b c/50%25 (x).md>)",
        ),
        ("a/x).md", "[k](a/Kiln.md)", "[k](a/x%29.md)"),
        ("a/Töpfe & Co.md", "[k](a/Kiln.md)", "[k](a/Töpfe%20&%20Co.md)"),
        ("a/It's.md", "<a href='a/Kiln.md'>k</a>", "<a href='a/It%27s.md'>k</a>"),
        (
            "a/It's.md",
            "---\nx: '[[Kiln]]' # c\ny: [\"[[Kiln|k]]\"]\n---",
            "---\nx: '[[It''s]]' # c\ny: [\"[[It's|k]]\"]\n---",
        ),
        ("a/Oven.md", "---\nx: &k ['[[Kiln]]']\ny: *k\n---", "---\nx: &k ['[[Oven]]']\ny: *k\n---"),
        (
            "a/Oven.md",
            "\ufeff---\r\nx: '[[Kiln]]'\r\n---\r\n[[Kiln]]\r",
            "\ufeff---\r\nx: '[[Oven]]'\r\n---\r\n[[Oven]]\r",
        ),
        ("a/Oven.md", "[[Kiln#Gone]] [[Nowhere]]", "[[Oven#Gone]] [[Nowhere]]"),
        ("a/Oven.md", "## See [[Kiln]]\n[[#See Kiln]]", "## See [[Oven]]\n[[#See Oven]]"),
        ("b/Oven.md", "[route](a/kiln/)", "[route](b/Oven/)"),
    ],
)
def test_a_link_keeps_its_style(box, new, before, after):
    box.write({"a/Kiln.md": KILN, "Home.md": before + "\n"})
    move(box, "a/Kiln.md", new)
    assert box.tree() == {new: KILN.encode(), "Home.md": f"{after}\n".encode()}
    assert not (box.root / "a").exists() or new.startswith("a/")


def test_where_the_readers_disagree_the_vaults_wins(box):
    box.write({".obsidian/app.json": "{}"})
    box.write({"Plan.md": "", "a/Plan.md": "", "a/Home.md": "[p](Plan.md)\n"})
    move(box, "Plan.md", "Scheme.md")
    assert box.read("a/Home.md") == "[p](../Scheme.md)\n"


def test_canvases_excluded_and_ignored_notes_follow(box):
    card = {"type": "file", "file": "Kiln.md", "subpath": "#Heat"}
    board = canvas(card, {"type": "text", "text": 'é "x"\n[[Kiln]]'})
    settings = {".vault-lint.toml": 'exclude = ["old/"]\n', ".gitignore": "private/\nnode_modules/\n"}
    linking = dict.fromkeys(("old/A.md", "private/B.md", "node_modules/C.md"), "[[Kiln]]\n")
    box.commit({"Kiln.md": KILN, "Board.canvas": board, **settings, **linking})
    move(box, "Kiln.md", "gear/Oven.md")
    assert box.read("Board.canvas") == board.replace("Kiln.md", "gear/Oven.md").replace("Kiln", "Oven")
    assert [box.read(path) for path in linking] == ["[[Oven]]\n", "[[Oven]]\n", "[[Kiln]]\n"]


def test_only_the_rename_is_staged_and_unstaged_edits_move_along(box):
    box.commit({"Kiln.md": KILN, "Home.md": "[[Kiln]] [[Draft]]\n"})
    box.write({"Kiln.md": KILN + "More.\n", "Draft.md": "New.\n"})
    move(box, "Kiln.md", "Draft.md", "gear/")
    move(box, "gear/Kiln.md", "gear/Oven.md")
    assert box.git("status", "--short").splitlines() == [
        " M Home.md",
        "RM Kiln.md -> gear/Oven.md",
        "?? gear/Draft.md",
    ]


def test_a_folder_moves_whole(box):
    box.commit(
        {"a/b/Kiln.md": "[h](../../Home.md)\n", "a/b/.keep": "", "a/b/Gone.md": "", "Home.md": "[f](a/b/)\n"}
    )
    box.write({"a/b/Gone.md": None, "a/b/new.png": "x"})
    (box.root / "a/b/empty").mkdir()
    before, status = box.tree(), box.git("status", "--short")
    move(box, "a/b", "c")
    assert sorted(os.listdir(box.root / "c")) == [".keep", "Kiln.md", "empty", "new.png"]
    assert (box.read("Home.md"), box.read("c/Kiln.md")) == ("[f](c/)\n", "[h](../Home.md)\n")
    assert not (box.root / "a").exists()
    assert box.run("undo").code == 0
    assert (box.tree(), box.git("status", "--short")) == (before, status)


@pytest.mark.parametrize(
    ("old", "new", "path"), [("a/kiln.md", "a/Kiln.md", "a/Kiln.md"), ("a", "A", "A/kiln.md")]
)
def test_only_the_case_changes(box, old, new, path):
    box.commit({"a/kiln.md": KILN, "Home.md": "[[kiln]] [k](a/kiln.md)\n"})
    move(box, old, new)
    assert box.tree() == {path: KILN.encode(), "Home.md": f"[[kiln]] [k]({path})\n".encode()}
    assert path in box.git("ls-files").split()
    assert box.run("undo").code == 0
    assert box.git("status", "--short") == ""


def test_paths_are_taken_from_the_current_folder(box):
    box.commit(
        {
            "notes/.obsidian/app.json": "{}",
            "notes/a/Kiln.md": KILN,
            "notes/Home.md": "[k](/notes/a/Kiln.md)\n",
        }
    )
    assert "Moved Kiln.md to ../Kiln.md" in move(box, "Kiln.md", "..", cwd="notes/a").out
    assert box.read("notes/Home.md") == "[k](/notes/Kiln.md)\n"
    assert "outside the vault" in box.run("mv", "notes/Kiln.md", "Kiln.md").err


@pytest.mark.parametrize("cwd", [".", "inner"])
def test_links_between_nested_vaults_stay_right(box, cwd):
    markers = {".obsidian/app.json": "{}", "inner/.obsidian/app.json": "{}"}
    box.commit(
        {
            **markers,
            "inner/Kiln.md": KILN,
            "inner/A.md": "[[Kiln]] [h](../Home.md)\n",
            "Home.md": "[[Kiln#Heat]]\n",
        }
    )
    inner = "inner/" * (cwd == ".")
    move(box, f"{inner}Kiln.md", f"{inner}Oven.md", cwd=cwd)
    move(box, f"{inner}Oven.md#Heat", f"{inner}Oven.md#Fire", cwd=cwd)
    move(box, "Home.md", "Start.md")
    assert (box.read("Start.md"), box.read("inner/A.md")) == (
        "[[Oven#Fire]]\n",
        "[[Oven]] [h](../Start.md)\n",
    )


def test_the_baseline_follows(box):
    box.commit({"a/Kiln.md": "[[Nowhere]]\n", "Home.md": "[[Kiln#Gone]]\n"})
    box.run("check", "--write-baseline")
    move(box, "a", "b")
    assert box.findings() == []
    assert box.run("undo").code == 0
    assert box.findings() == []


def test_other_errors_are_reported_and_do_not_refuse(box):
    config = 'exclude = ["old/"]\n[[schemas]]\nfiles = "new/**"\nschema = ".s.json"\n'
    box.write({".vault-lint.toml": config, ".s.json": '{"required": ["id"]}', "old/A.md": "[[Nowhere]]\n"})
    out = move(box, "old/A.md", "new/").out
    assert "error[schema-violation]" in out
    assert "error[broken-link]" in out


def test_a_name_with_a_hash_gets_its_links_back(box):
    box.write({"Bed #2.md": "Leeks.\n", "Home.md": "[[Bed #2|two]] [b](Bed%20%232.md)\n"})
    move(box, "Bed #2.md", "Bed 2.md")
    assert box.read("Home.md") == "[[Bed 2|two]] [b](Bed%202.md)\n"


def test_what_cannot_be_followed_is_mentioned(box):
    box.write({"Kiln.md": KILN, "Wide.md": "[[Kiln]]\n".encode("utf-16"), "A.md": "---\nup: [[Kiln]]\n---\n"})
    notices = move(box, "Kiln.md", "Oven.md").err
    assert "Wide.md cannot be read" in notices
    assert 'A.md still mentions "Kiln" on line 2' in notices


def test_a_heading_is_renamed_with_its_links(box):
    links = "[[Kiln#Kiln#heat|x]] [[Kiln#Top heat#Care]] [s](Kiln.md#top-heat) [[Other#Top heat]]\n"
    board = canvas({"type": "file", "file": "Kiln.md", "subpath": "#Top heat"})
    note = "# Kiln\n## Heat\n## Top heat ##\n### Care\n"
    box.write({"Kiln.md": note, "Other.md": "# Top heat\n", "Home.md": links, "B.canvas": board})
    move(box, "Kiln.md#Top heat", "Kiln.md#Step 1: fire")
    assert box.read("Kiln.md") == note.replace("Top heat", "Step 1: fire")
    assert box.read("B.canvas") == board.replace("Top heat", "Step 1 fire")
    assert box.read("Home.md") == (
        "[[Kiln#Kiln#heat|x]] [[Kiln#Step 1 fire#Care]] [s](Kiln.md#step-1-fire) [[Other#Top heat]]\n"
    )


@pytest.mark.parametrize(
    ("args", "reason"),
    [
        (["Kiln.md", "Home.md"], "exists"),
        (["Kiln.md", "home.md"], "exists"),
        (["Kiln.md", "a/Kiln.md", "b/"], "exists"),
        (["Kiln.md", "Home.md/Kiln.md"], "is a file"),
        (["Kiln.md", "Kiln.md"], "there already"),
        (["Kiln.md", "../Kiln.md"], "outside the vault"),
        (["Kiln.md", ".trash/"], "outside the vault"),
        (["Kiln.md", ".git/Kiln.md"], "outside the vault"),
        (["Kiln.md", "inner/"], "another vault"),
        (["inner", "elsewhere"], "another vault"),
        (["Kiln.md", "Kiln #2.md"], "cannot be written with the name"),
        (["Kiln.md", "Ki|ln.md"], "cannot be written with the name"),
        (["Kiln.md", "Oven"], "no extension"),
        (["Kiln.md", "Home.md", "Oven.md"], "into a folder"),
        (["Nothing.md", "Oven.md"], "no such file"),
        (["a", "a/b"], "inside itself"),
        (["a", "a/Kiln.md", "b/"], "already moves it"),
        (["Kiln.md", "Kiln.txt"], "no longer reach"),
        (["Kiln.md#Cold", "Kiln.md#Hot"], "no heading"),
        (["Kiln.md#Heat", "Kiln.md#Kiln"], "already"),
        (["Kiln.md#Heat", "Home.md#Heat"], "to another note"),
        (["Kiln.md#Heat", "Kiln.md#??"], "a link cannot point to"),
    ],
)
def test_a_refused_move_changes_nothing(box, args, reason):
    box.write({".obsidian/app.json": "{}", "inner/.obsidian/app.json": "{}", "inner/A.md": ""})
    box.write({"Kiln.md": KILN, "a/Kiln.md": "", "Home.md": "[[Kiln#Heat]]\n"})
    before, outcome = box.tree(), box.run("mv", *args)
    assert (outcome.code, box.tree()) == (2, before)
    assert reason in outcome.err


@posix_only
@pytest.mark.parametrize(
    "args", [("Kiln.md", "door/"), ("door/Far.md", "Near.md"), ("Alias.md", "B.md"), ("a", "b")]
)
def test_nothing_goes_through_a_symlink(box, tmp_path, args):
    (tmp_path / "far").mkdir()
    (tmp_path / "far/Far.md").write_text("[[Kiln]]\n")
    box.write({"Kiln.md": KILN, "a/A.md": ""})
    (box.root / "door").symlink_to(tmp_path / "far")
    for name in ("Alias.md", "a/Alias.md"):
        (box.root / name).symlink_to(tmp_path / "far/Far.md")
    outcome = box.run("mv", *args)
    assert (outcome.code, "symlink" in outcome.err) == (2, True)
    move(box, "Kiln.md", "Oven.md")
    assert {file.name: file.read_text() for file in (tmp_path / "far").iterdir()} == {"Far.md": "[[Kiln]]\n"}


def test_a_note_that_a_sparse_checkout_leaves_out_refuses_the_move(box):
    box.commit({"Kiln.md": KILN, "far/A.md": "[[Kiln]]\n"}).git("sparse-checkout", "set", "near")
    outcome = box.run("mv", "Kiln.md", "Oven.md")
    assert (outcome.code, "sparse" in outcome.err, list(box.tree())) == (2, True, ["Kiln.md"])


def test_files_under_another_root_move_and_come_back(box, tmp_path):
    box.commit({"Home.md": "[[Kiln]]\n"}).write({"../far/Kiln.md": KILN})
    move(box, "../far/Kiln.md", "../far/gear/Oven.md", "--root", "../far")
    assert (box.read("Home.md"), box.read("../far/gear/Oven.md")) == ("[[Oven]]\n", KILN)
    assert box.run("undo").code == 0
    assert os.listdir(tmp_path / "far") == ["Kiln.md"]


def test_a_name_that_ends_in_a_bracket_gets_its_links_back(box):
    box.write({"Bed [2].md": "Leeks.\n", "Home.md": "[[Bed [2]]] [[Bed [2]|two]]\n"})
    move(box, "Bed [2].md", "Bed 2.md")
    assert box.read("Home.md") == "[[Bed 2]] [[Bed 2|two]]\n"


def test_an_anchor_of_one_word_stays_in_lower_case(box):
    box.write({"Kiln.md": "## Heat\n", "Home.md": "[a](Kiln.md#heat) [b](Kiln.md#Heat) [[Kiln#heat]]\n"})
    assert move(box, "Kiln.md#Heat", "Kiln.md#Warmth").err == ""
    assert box.read("Home.md") == "[a](Kiln.md#warmth) [b](Kiln.md#Warmth) [[Kiln#Warmth]]\n"
    assert "Home.md has a link that no longer works on GitHub" in move(box, "Kiln.md#Warmth", "#Top heat").err


def test_what_a_move_strands_outside_links_is_mentioned(box):
    unread = {
        "Bad.md": '---\nup: "[[Kiln#Heat]]"\nopen: [\n---\n',
        "Cut.canvas": '{"nodes": [{"type": "file", "file": "Kiln.md"}',
        "View.base": "filters: file.name == 'Kiln'\n",
    }
    box.write({**unread, "Kiln.md": KILN, "Other.base": 'filters: file.hasLink("Bad")\n', "s.json": "{}"})
    box.write({".vault-lint.toml": '[[schemas]]\nfiles = "*"\nschema = "s.json"\n'})
    assert [line.split()[1] for line in move(box, "Kiln.md", "Oven.md").err.splitlines()] == list(unread)
    assert '.vault-lint.toml still mentions "s.json" on line 3' in move(box, "s.json", "t.json").err


@posix_only
def test_what_a_move_strands_beyond_the_vault_is_mentioned(box):
    box.write({"v/.obsidian/app.json": "{}", "v/Kiln.md": KILN, "README.md": "[k](v/Kiln.md) [n](v/No.md)\n"})
    (box.root / "v/Twin.md").symlink_to("Kiln.md")
    notices = box.commit({}).run("mv", "v/Kiln.md", "v/Oven.md").err.splitlines()
    assert [line.split()[1] for line in notices] == ["v/Twin.md", "README.md"]
    box.commit({".obsidian/app.json": "{}", "README.md": "[k](v/Oven.md)\n"})
    assert box.run("mv", "v/Oven.md", "v/Stove.md").err == ""
    assert box.read("README.md") == "[k](v/Stove.md)\n"


def test_a_note_can_be_named_without_its_extension_unless_a_folder_has_the_name(box):
    box.write({"Kiln.md": "", "Crops.md": "", "Crops/Leek.md": ""})
    assert box.run("mv", "Kiln", "Crops", "old/").code == 0
    assert sorted(box.tree()) == ["Crops.md", "old/Crops/Leek.md", "old/Kiln.md"]


@pytest.mark.parametrize("args", [[], ["Kiln.md", "Oven.md"]])
def test_rename_points_to_mv(box, args):
    outcome = box.run("rename", *args)
    assert outcome.code == 2 and "`vault-lint mv`" in outcome.err
