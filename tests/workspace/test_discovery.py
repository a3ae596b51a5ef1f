import pytest

from sandbox import Sandbox

GONE = "[[Gone]]"


@pytest.fixture(params=["git", "plain"])
def place(request, box):
    return box.commit if request.param == "git" else box.write


def paths(box, *args, **where):
    return [path for path, _, _ in box.findings(*args, **where)]


def test_the_vault_is_found_above_and_paths_start_here(box, place):
    place({".obsidian/app.json": "{}", "A.md": GONE, "sub/B.md": "[[A]] " + GONE})
    assert paths(box, cwd="sub") == ["../A.md", "B.md"]
    assert paths(box, ".", cwd="sub") == ["B.md"]


def test_several_vaults_below_do_not_share_names(box, place):
    place(
        {
            "README.md": GONE,
            "a/.obsidian/app.json": "{}",
            "a/A.md": "[[B]]",
            "b/.vault-lint.toml": "",
            "b/B.md": "[[A]]",
        }
    )
    assert paths(box) == ["a/A.md", "b/B.md"]
    assert paths(box, "--vault", "b") == ["b/B.md"]


def test_a_config_names_the_vault_and_is_found_from_inside_it(box, place):
    config = 'vault = "notes"\nexclude = ["Old/"]'
    place(
        {
            ".vault-lint.toml": config,
            "README.md": GONE,
            "notes/.obsidian/app.json": "{}",
            "notes/A.md": GONE,
            "notes/Old/B.md": GONE,
        }
    )
    assert paths(box) == ["notes/A.md"]
    assert paths(box, cwd="notes") == ["A.md"]


def test_a_nested_vault_is_its_own_and_a_last_resort(box, place):
    place(
        {
            ".obsidian/app.json": "{}",
            "Outer.md": "[[Inner]]",
            "demo/.obsidian/app.json": "{}",
            "demo/Inner.md": "[[Outer]]\n[[Gone]]",
        }
    )
    assert box.findings() == [("demo/Inner.md", 2, "broken-link")]
    assert (
        box.findings(cwd="demo")
        == box.findings("--vault", ".", cwd="demo")
        == [("Inner.md", 2, "broken-link")]
    )
    assert paths(box.write({"demo/.vault-lint.toml": ""})) == ["demo/Inner.md"] * 2
    box.write({"demo/.vault-lint.toml": None})
    assert paths(box.write({".vault-lint.toml": 'exclude = ["demo/"]'})) == []


def test_a_config_above_several_vaults_does_not_join_them(box, place):
    vaults = {"a/.obsidian/app.json": "{}", "a/A.md": "[[B]]", "b/.obsidian/app.json": "{}", "b/B.md": "x"}
    place({".vault-lint.toml": "", **vaults})
    assert paths(box) == ["a/A.md"]


@pytest.mark.parametrize("cwd", [".", "In"])
def test_moves_follow_links_into_and_out_of_a_folder_once_opened(box, place, cwd):
    markers = {".obsidian/app.json": "{}", "In/.obsidian/app.json": "{}"}
    place(
        {**markers, "Home.md": "[[Kiln]]", "In/Kiln.md": "[[Glaze]] [[Terms/Glaze]]", "Terms/Glaze.md": "x"}
    )
    assert box.run("mv", box.root / "In/Kiln.md", box.root / "In/Oven.md", cwd=cwd).code == 0
    assert box.run("mv", box.root / "Terms/Glaze.md", box.root / "Terms/Slip.md", cwd=cwd).code == 0
    assert (box.read("Home.md"), box.read("In/Oven.md")) == ("[[Oven]]", "[[Slip]] [[Terms/Slip]]")


def test_a_note_that_is_linked_across_that_boundary_is_no_orphan(box, place):
    markers = {".obsidian/app.json": "{}", "In/.obsidian/app.json": "{}"}
    notes = dict.fromkeys(("T/Glaze.md", "T/Kiln.md", "In/T/Kiln.md", "In/T/Clay.md", "In/T/Lone.md"), "x")
    place({**markers, **notes, "Home.md": "[[Clay]]", "In/Home.md": "[[Glaze]] [[Kiln]]"})
    assert paths(box, "--select", "orphan-note") == ["In/T/Lone.md", "T/Kiln.md"]


def test_an_ignored_marker_still_marks(box):
    box.commit(
        {".gitignore": ".obsidian/", "README.md": GONE, "notes/.obsidian/app.json": "{}", "notes/A.md": GONE}
    )
    assert paths(box) == paths(box, "--staged", "--all") == ["notes/A.md"]


def test_an_ignored_folder_is_outside_git(box):
    box.commit({".gitignore": "private/", "A.md": "x"}).write(
        {"private/B.md": "[[A]] [[C]]", "private/C.md": "x"}
    )
    assert box.findings("private") == [("private/B.md", 1, "broken-link")]


def test_a_named_file_outside_git_resolves_against_the_current_folder(box):
    assert paths(box.write({"a/A.md": "[[B]]", "b/B.md": GONE}), "a/A.md") == []


def test_a_config_elsewhere_brings_its_schemas(box, tmp_path):
    Sandbox(tmp_path / "policy").write(
        {"lint.toml": '[[schemas]]\nschema = "s.yaml"', "s.yaml": "required: [title]"}
    )
    assert box.commit({"A.md": "x"}).findings("--config", "../policy/lint.toml") == [
        ("A.md", 1, "schema-violation")
    ]


def test_a_top_whose_notes_are_all_in_a_nested_vault_gets_no_notice(box):
    box.write({".vault-lint.toml": "", "docs/.vault-lint.toml": "", "docs/Kiln.md": ""})
    assert box.run().err == ""


def test_finding_no_note_is_said_aloud(box):
    outcome = box.run()
    assert (outcome.code, "found no notes" in outcome.err) == (0, True)


def test_a_missing_path_or_command_is_exit_2(box):
    assert box.run("check", "gone.md").code == 2
    assert 'did you mean "check"' in box.run("chekc").err


@pytest.mark.parametrize(
    ("files", "profile"),
    [
        ({"muscle.memory.md": "Practice.\n"}, "obsidian"),
        ({"muscle.memory.md": "---\nid: k3j2\ntitle: Memory\n---\n"}, "obsidian"),
        ({"muscle.memory.md": "---\ntype: procedural\n---\n"}, "obsidian"),
        ({"muscle.memory.md": "---\nid: k3j2\ntype: procedural\n---\n", "A.md": "", "B.md": ""}, "mif"),
        ({"_meta/manifest.json": '{"version": 3}', "concepts/A.md": ""}, "obsidian"),
        ({"_meta/manifest.json": '{"sources": {}}', "concepts/A.md": ""}, "memory-mason"),
        ({"Session — One.md": "", "Session — Two.md": ""}, "obsidian"),
        ({"Session — One.md": "", "Atom — Slip.md": ""}, "mnemo"),
    ],
)
def test_a_likely_name_alone_chooses_no_profile(box, files, profile):
    assert box.write(files).run("status", "--format", "json").json["profile"] == profile
