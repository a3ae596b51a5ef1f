"""`fix --staged` and `fix --since` repair only what that gate reports."""

import pytest

VAULT = {".obsidian/app.json": "{}", "raku-kiln.md": "Text.\n", "Old.md": "[[Raku Kiln]]\n"}
FIXED = "[[raku-kiln|Raku Kiln]]"


@pytest.mark.parametrize("flags", [["--staged"], ["--since", "HEAD"]])
def test_old_findings_stay_and_nothing_is_staged(box, flags):
    box.commit(VAULT).stage({"Old.md": "New: [[Raku Kiln]]\n[[Raku Kiln]]\n"})
    index = box.git("ls-files", "--stage")
    assert f"`vault-lint fix {' '.join(flags)}`" in box.run("check", *flags).out
    assert box.run("fix", *flags, "--dry-run").code == 1
    assert box.run("fix", *flags).code == 0
    assert box.read("Old.md") == f"New: {FIXED}\n[[Raku Kiln]]\n"
    assert box.git("ls-files", "--stage") == index
    assert box.run("fix", *flags).code == 0


def test_unstaged_findings_are_neither_fixed_nor_counted(box):
    box.commit(VAULT).stage({"New.md": "Staged [[Raku Kiln]]\n"})
    box.write({"New.md": "Later [[Raku Kiln]] [[Ghost]]\nStaged [[Raku Kiln]]\n"})
    assert box.run("fix", "--staged").code == 0
    assert box.read("New.md") == f"Later [[Raku Kiln]] [[Ghost]]\nStaged {FIXED}\n"


def test_what_it_cannot_fix_is_listed_and_fails(box):
    box.commit(VAULT).stage({"New.md": "[[Raku Kiln]]\n[[Nowhere at all]]\n"})
    outcome = box.run("fix", "--staged")
    assert (outcome.code, "New.md:2" in outcome.out, "Old.md" in outcome.out) == (1, True, False)
    assert box.run("fix", "--staged", "--unlink").code == 0
    assert box.read("New.md") == f"{FIXED}\nNowhere at all\n"


def test_it_follows_a_rename_into_a_template(box):
    templates = {".obsidian/templates.json": '{"folder": "T"}', "T/Day.md": "[[Kiln]] [[Ghost]]\n"}
    box.commit({**VAULT, **templates, "Kiln.md": "A small kiln for raku.\n"}).git("mv", "Kiln.md", "Oven.md")
    assert box.run("fix", "--staged").code == 0
    assert "[[Oven" in box.read("T/Day.md")


@pytest.mark.parametrize("command", [["mv", "Kiln.md", "Oven.md"], ["rm", "Kiln.md", "--unlink"]])
def test_a_write_and_then_fix_say_that_the_edits_need_staging(box, command):
    box.commit({**VAULT, "Kiln.md": "A small kiln for raku.\n", "Home.md": "[[Kiln]]\n"})
    assert "`git add`" in box.run(*command).out
    assert box.run("check", "--staged").code == 1
    assert "on disk but not staged" in box.run("fix", "--staged").out
    box.git("add", "--all")
    assert "`git add`" not in box.run("fix", "--staged").out
    assert "`git add`" not in box.run("mv", "Home.md", "Start.md").out
