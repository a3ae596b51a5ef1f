"""`rm`: no link is left broken, and undo brings everything back."""

import json

import pytest

from sandbox import conforms

PHOTO = bytes(range(256))
FILES = {
    ".obsidian/app.json": "{}",
    "old/Oven.md": "## Heat\n[[#Heat]]\n",
    "Kiln.md": "## Heat\n",
    "p.png": PHOTO,
}


def test_tracked_files_leave_the_index_and_undo_brings_back_untracked_ones_too(box):
    box.commit(FILES).write({"old/new.png": PHOTO, "old/B.md": "[[Oven]] ![[new.png]]", "old/.keep": ""})
    before, status = box.tree(), box.git("status", "--porcelain")
    outcome = box.run("rm", "old", "--format", "json")
    deleted = [one["path"] for one in conforms(outcome.json, "plan")["deletes"]]
    assert deleted == ["old/B.md", "old/Oven.md", "old/new.png"] == sorted(before.keys() - box.tree().keys())
    assert "old/.keep" in outcome.err
    assert "D  old/Oven.md" in box.git("status", "--porcelain")
    assert (box.run("undo").code, box.tree(), box.git("status", "--porcelain")) == (0, before, status)


@pytest.mark.parametrize(
    ("to", "after"),
    [
        ("Kiln.md", "[[Kiln#Heat|it]] [x](Kiln.md) %% [[Kiln]] %%"),
        ("Kiln#Heat", "[[Kiln#Heat|it]] [x](Kiln.md#Heat) %% [[Kiln#Heat]] %%"),
    ],
)
def test_to(box, to, after):
    box.write({**FILES, "A.md": "[[Oven#Heat|it]] [x](old/Oven.md) %% [[Oven]] %%"})
    assert box.run("rm", "old/Oven", "--to", to).code == 0
    assert (box.read("A.md"), (box.root / "old").exists(), box.findings()) == (after, False, [])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Oven]], [[Oven#Heat|it]], [the *oven*](old/Oven.md) [[Kiln]]", "Oven, it, the *oven* [[Kiln]]"),
        ("![[p.png]] ![[p.png|300]] ![[p.png|A pot|30x20]] ![A pot](p.png)", "p.png p.png A pot A pot"),
        ("[![pot](p.png)](old/Oven.md) [![pot](p.png)](Kiln.md)", "pot [pot](Kiln.md)"),
        ("| a |\n|---|\n| ![[p.png\\|30]] |", "| a |\n|---|\n| p.png |"),
        ('---\nsee: "[[Oven]]" # c\n---\n', '---\nsee: "Oven" # c\n---\n'),
    ],
)
def test_unlink(box, before, after):
    outcome = box.write({**FILES, "A.md": before}).run("rm", "old/Oven.md", "p.png", "--unlink")
    assert (outcome.code, box.read("A.md")) == (0, after), outcome.err


def test_references_follow_or_are_listed(box):
    def files(path):
        return {
            ".obsidian/bookmarks.json": json.dumps({"items": [{"type": "file", "path": path + ".md"}]}),
            "Q.md": f'```dataview\nLIST FROM "{path}"\n```\n',
        }

    box.write({**FILES, **files("old/Oven")})
    assert "Q.md:2" in box.run("rm", "old/Oven.md").err
    outcome = box.run("rm", "old/Oven.md", "--unlink", "--dry-run")
    assert outcome.code == 0 and "Q.md" in outcome.err and "bookmarks.json" in outcome.err
    assert box.run("rm", "old/Oven.md", "--to", "Kiln.md").code == 0
    assert {path: box.read(path) for path in files("")} == files("Kiln")


def test_a_link_from_the_vault_around_counts(box):
    box.commit({**FILES, "old/.obsidian/app.json": "{}", "A.md": "[x](old/Oven.md)", "old/New.md": "Text."})
    assert "A.md:1" in box.run("rm", "Oven.md", cwd="old").err
    assert box.run("rm", "Oven.md", "--to", "New.md", cwd="old").code == 0
    assert box.read("A.md") == "[x](old/New.md)"


@pytest.mark.parametrize(
    ("files", "args", "message"),
    [
        ({"A.md": "\n[[Oven]]", "b/Oven.md": ""}, ["b/Oven.md"], 'A.md:2: "Oven"'),
        ({}, ["Oven.md"], 'did you mean "old/Oven.md"?'),
        ({}, ["."], "not inside a vault"),
        ({}, [".obsidian/app.json"], "outside the vault"),
        ({}, ["old", "--to", "old/Oven.md"], "would be deleted"),
        ({}, ["p.png", "--to", "Kiln.md", "--unlink"], "cannot be used with"),
        ({"A.md": "[[Oven#Heat]]", "B.md": ""}, ["old", "--to", "B.md"], 'the new target has no "#Heat"'),
        (
            {"C.canvas": '{"nodes": [{"type": "file", "file": "p.png"}]}'},
            ["p.png", "--unlink"],
            "canvas card",
        ),
    ],
)
def test_refusals_change_nothing(box, files, args, message):
    before = box.write({**FILES, **files}).tree()
    outcome = box.run("rm", *args)
    assert (outcome.code, box.tree()) == (2, before)
    assert message in outcome.err


def test_a_name_that_is_a_folder_and_a_note_is_refused(box):
    before = box.write({"Crops.md": "", "Crops/Leek.md": ""}).tree()
    outcome = box.run("rm", "Crops")
    assert (outcome.code, box.tree()) == (2, before) and '"Crops/" or "Crops.md"' in outcome.err
    assert box.run("rm", "Crops/").code == 0 and list(box.tree()) == ["Crops.md"]


def test_the_text_that_unlinking_leaves_is_not_listed_as_a_mention(box):
    box.write({"Kyoto.md": "", "A.md": '---\nin: "[[Kyoto]]"\n---\n', "B.md": '---\nin: "Kyoto"\n---\n'})
    notices = box.run("rm", "Kyoto.md", "--unlink").err
    assert "B.md still mentions" in notices and "A.md" not in notices


def test_a_reference_counts_as_a_link(box):
    note = "---\ntype: Job\nexecutor:\n  resource: skills/run.md\nseen: skills/run.md\n---\n"
    files = {
        ".vault-lint.toml": 'profile = "okf"\n',
        "a.md": note,
        "skills/run.md": "---\ntype: Skill\n---\n",
    }
    before = box.write(files).tree()
    outcome = box.run("rm", "skills/run.md")
    assert (outcome.code, box.tree()) == (2, before)
    assert "2 links point" in outcome.err
    assert "a.md:4" in outcome.err
    assert box.run("rm", "skills/run.md", "--unlink").code == 0


def test_a_query_counts_when_its_folder_would_be_gone(box):
    box.write({"Crops/A.md": "", "Crops/B.md": "", "Q.md": '```dataview\nLIST FROM "Crops"\n```\n'})
    assert box.run("rm", "Crops/A.md").code == 0
    outcome = box.run("rm", "Crops")
    assert (outcome.code, "Q.md:2" in outcome.err, "--to" in outcome.err) == (2, True, False)
    assert box.run("rm", "Crops", "--unlink").code == 0


def test_unlink_is_not_advised_where_it_cannot_work(box):
    box.write({"mkdocs.yml": "nav: [a.md]\n", "docs/a.md": "", "docs/b.md": "[a](a.md)"})
    refusal = box.run("rm", "docs/a.md").err
    assert "first remove a nav entry at mkdocs.yml:1" in refusal
    assert "--unlink" not in refusal
    assert "a nav entry cannot become text; remove it first" in box.run("rm", "docs/a.md", "--unlink").err


@pytest.mark.parametrize("command", [["rm", "crops/Leek.md"], ["mv", "crops/Leek.md", "crops/Kale.md"]])
def test_a_path_from_the_vaults_folder_gets_the_right_one_as_a_hint(box, command):
    box.commit({"wiki/.obsidian/app.json": "{}", "wiki/crops/Leek.md": "Text.\n"})
    outcome = box.run(*command)
    assert (outcome.code, 'did you mean "wiki/crops/Leek.md"?' in outcome.err) == (2, True), outcome.err


def test_undo_needs_no_flag_above_the_vault(box):
    box.commit({"wiki/.obsidian/app.json": "{}", "wiki/Leek.md": "Text.\n"})
    assert "`vault-lint undo` reverts" in box.run("rm", "wiki/Leek.md").out
    assert (box.run("undo").code, box.read("wiki/Leek.md")) == (0, "Text.\n")


def test_a_link_from_outside_a_site_keeps_the_anchor_that_its_own_reader_follows(box):
    page = "# Kiln\n\n## Care\n\n## Care\n"
    files = {"docs/a.md": page, "docs/b.md": page, "README.md": "[x](docs/a.md#care-1)\n"}
    box.commit({"mkdocs.yml": "site_name: x\n", **files})
    assert (box.run("rm", "docs/a.md", "--to", "docs/b.md").code, box.read("README.md")) == (
        0,
        "[x](docs/b.md#care-1)\n",
    )
