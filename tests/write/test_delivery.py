"""Dry runs, JSON, `--commit` and `undo`."""

import json
import subprocess

import jsonschema
import pytest

from sandbox import PROJECT, Sandbox, posix_only
from vault_lint.cli import writing
from vault_lint.write.transaction import write

FILES = {"Home.md": "[[Kiln]]\n", "Kiln.md": "---\naliases: [Furnace]\n---\n", "Other.md": "Text.\n"}
AWKWARD = {
    **FILES,
    "a b/é [1].md": b"\xef\xbb\xbfCaf\xe9\r\n[[Furnace]] \x1b[31m\r\nlone\r[[Kiln]]",
    "a b/p.png": b"\0\1",
}
CHANGE = ("fix", "--move", "Kiln.md", "gear/Oven.md", "--move", "a b", "c d")


@pytest.mark.parametrize("how", [Sandbox.commit, Sandbox.write])
def test_a_dry_run_writes_nothing_and_its_diff_does_what_the_run_would(box, tmp_path, how):
    before, twin = how(box, AWKWARD).tree(), how(Sandbox(tmp_path / "twin"), AWKWARD)
    outcome = box.run(*CHANGE, "--dry-run")
    assert (outcome.code, box.tree(), (box.root / ".vault-lint-cache").exists()) == (1, before, False)
    subprocess.run(
        ["git", "apply"], input=outcome.out.encode("utf-8", "surrogateescape"), cwd=box.root, check=True
    )
    assert twin.run(*CHANGE).code == 1  # the stray byte stays, and is an error
    assert box.tree() == twin.tree() != before


def test_the_json_plan_fits_its_schema_and_does_what_the_run_does(box):
    files = box.commit({**AWKWARD, "Typo.md": "[[Ohter]]\n"}).tree()
    plan = box.run(*CHANGE, "--dry-run", "--format", "json").json
    jsonschema.validate(plan, json.loads((PROJECT / "schemas/plan.schema.json").read_text("utf-8")))
    assert ([fix["rule"] for fix in plan["fixes"]], plan["withheld"]) == (
        ["broken-link"],
        {"--unsafe-fixes": 2},
    )
    for edit in reversed(plan["edits"]):
        data = files[edit["path"]]
        files[edit["path"]] = (
            data[: edit["start"]] + edit["text"].encode("utf-8", "surrogateescape") + data[edit["end"] :]
        )
    for move in plan["moves"]:
        files[move["new"]] = files.pop(move["old"])
    assert box.run(*CHANGE, "--format", "json").json == {**plan, "dry_run": False}
    assert box.tree() == files


@posix_only
def test_modes_stay(box):
    box.write({"Home.md": "[[Kiln]]\n", "a/Kiln.md": ""})
    (box.root / "Home.md").chmod(0o751)
    (box.root / "a").chmod(0o750)
    for command in (["mv", "a/Kiln.md", "Oven.md"], ["undo"]):
        assert box.run(*command).code == 0
        assert (box.root / "Home.md").stat().st_mode & 0o777 == 0o751
    assert (box.root / "a").stat().st_mode & 0o777 == 0o750


def test_a_commit_holds_just_the_runs_changes(box):
    box.commit({**FILES, ".gitignore": "private.md\n", "private.md": "[[Kiln]]\n"})
    box.stage({"Other.md": "Staged.\n"}).write({"New.md": "Untracked.\n"})
    assert "Committed as" in box.run("mv", "Kiln.md", "Oven.md", "--commit").out
    shown = box.git("show", "--name-status", "--format=%s").splitlines()
    assert shown == ["Move Kiln.md to Oven.md", "", "M\tHome.md", "R100\tKiln.md\tOven.md"]
    assert box.git("status", "--short").splitlines() == ["M  Other.md", "?? New.md"]
    head = box.git("rev-parse", "HEAD")
    assert box.run("undo").code == 0
    assert (box.git("rev-parse", "HEAD"), box.read("Home.md")) == (head, FILES["Home.md"])
    assert box.git("diff") == ""


@pytest.mark.parametrize("how", [Sandbox.stage, Sandbox.write])
@pytest.mark.parametrize("path", ["Home.md", "Kiln.md", "New.md"])
def test_a_commit_is_refused_over_the_users_own_edits(box, how, path):
    before = how(box.commit(FILES), {path: "Mine. [[Kiln]]\n"}).tree()
    outcome = box.run("mv", "Kiln.md", "Oven.md", "--commit")
    assert (outcome.code, path in outcome.err, box.tree()) == (2, True, before)


FLAGS = pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])


@FLAGS
def test_a_note_that_git_does_not_look_at_is_committed_and_keeps_its_flag(box, flag):
    box.commit({**FILES, "Kiln.md": "[[Kiln]]\n"}).git("update-index", flag, "Home.md", "Kiln.md")
    before = box.git("ls-files", "-v", "--stage")
    assert box.run("mv", "Kiln.md", "Oven.md", "--commit").code == 0
    assert box.git("show", "HEAD:Home.md", "HEAD:Oven.md") == "[[Oven]]\n" * 2
    assert [line[0] == "H" for line in box.git("ls-files", "-v").splitlines()] == [False, True, False]
    assert (box.run("undo").code, box.git("ls-files", "-v", "--stage")) == (0, before)


@FLAGS
def test_a_commit_is_refused_over_edits_that_git_does_not_look_at(box, flag):
    box.commit(FILES).git("update-index", flag, "Home.md")
    before = box.write({"Home.md": "[[Kiln]] My password.\n"}).tree()
    outcome = box.run("mv", "Kiln.md", "Oven.md", "--commit")
    assert (outcome.code, "Home.md" in outcome.err, box.tree()) == (2, True, before)


@posix_only
def test_a_commit_has_a_rename_that_changes_only_case(box, monkeypatch):
    """A hard link stands in for a disk on which the old name still reaches the file."""

    def write_then_link(*args):
        write(*args)
        (box.root / "Kiln.md").hardlink_to(box.root / "kiln.md")

    box.commit(FILES).git("config", "core.ignorecase", "true")
    if not (box.root / "kiln.md").exists():
        monkeypatch.setattr(writing, "write", write_then_link)
    assert "Committed as" in box.run("mv", "Kiln.md", "kiln.md", "--commit").out
    assert box.git("ls-tree", "--name-only", "HEAD").split() == ["Home.md", "Other.md", "kiln.md"]


def test_what_a_hook_stages_is_committed_and_not_left_reversed(box):
    hook = "#!/bin/sh\necho Tidied. >> Home.md\necho x > Index.md\ngit add Home.md Index.md\n"
    box.commit(FILES).stage({"Other.md": "Staged.\n"}).write({".git/hooks/pre-commit": hook})
    (box.root / ".git/hooks/pre-commit").chmod(0o755)
    assert box.run("mv", "Kiln.md", "Oven.md", "--commit").code == 0
    assert box.git("show", "HEAD:Home.md", "HEAD:Index.md") == "[[Oven]]\nTidied.\nx\n"
    assert box.git("status", "--short") == "M  Other.md\n"


def test_a_commit_needs_git(box):
    before = box.write(FILES).tree()
    assert (box.run("mv", "Kiln.md", "Oven.md", "--commit").code, box.tree()) == (2, before)


def test_a_rejected_commit_keeps_the_edits(box):
    box.commit(FILES).write({".git/hooks/pre-commit": "#!/bin/sh\necho not today\nexit 1\n"})
    (box.root / ".git/hooks/pre-commit").chmod(0o755)
    outcome = box.run("mv", "Kiln.md", "Oven.md", "--commit")
    assert (outcome.code, "not today" in outcome.err, box.read("Home.md")) == (1, True, "[[Oven]]\n")
    assert box.git("status", "--short") == " M Home.md\nR  Kiln.md -> Oven.md\n"
    assert (box.run("undo").code, box.git("status", "--short")) == (0, "")


@pytest.mark.parametrize(
    "later", [{"Home.md": "Mine.\n"}, {"Oven.md": "Mine.\n"}, {"Kiln.md": "Mine.\n"}, {"Oven.md": None}]
)
def test_undo_does_not_overwrite_later_changes(box, later):
    box.commit(FILES).run("mv", "Kiln.md", "Oven.md")
    before, outcome = box.write(later).tree(), box.run("undo")
    assert (outcome.code, next(iter(later)) in outcome.err, box.tree()) == (2, True, before)


def test_undo_takes_back_one_write_from_anywhere_in_the_vault(box):
    assert "nothing to undo" in box.commit({**FILES, "a/A.md": ""}).run("undo").err
    box.run("mv", "Kiln.md", "Oven.md")
    box.run("fix")  # changes nothing, so it is no write
    box.stage({"Other.md": "Later.\n"})
    assert box.run("undo", cwd="a").out == 'Undid "Move Kiln.md to Oven.md".\n'
    assert box.git("status", "--short") == "M  Other.md\n"
    assert box.run("undo").code == 2


def test_what_was_added_to_git_since_stays_tracked(box):
    box.commit({"a/Kiln.md": "Hot.\n"}).write({"a/Draft.md": "", "Home.md": "[[a/Kiln]]\n"})
    box.run("mv", "a", "b")
    assert box.commit({}).run("undo").code == 0
    assert box.git("ls-files").split() == sorted(box.tree()) == ["Home.md", "a/Draft.md", "a/Kiln.md"]


def test_a_commit_does_not_link_to_a_file_that_it_leaves_out(box):
    box.commit({".gitignore": "private/\n", "private/Kiln.md": "Hot.\n", "Home.md": "[[Kiln]]\n"})
    assert "private/Kiln.md" in box.run("mv", "private/Kiln.md", "Oven.md", "--commit").err
    assert "Committed as" in box.run("mv", "private/Kiln.md", "private/Oven.md", "--commit").out


def test_undo_leaves_an_announced_file_unstaged(box):
    box.commit({"Home.md": "[[Kiln]]\n"}).stage({"a/Empty.md": ""}).write({"a/Kiln [1].md": "Hot.\n"})
    box.git("add", "--intent-to-add", "--all")
    status = box.git("status", "--short")
    assert [box.run(*command).code for command in (["mv", "a", "b"], ["undo"])] == [0, 0]
    assert box.git("status", "--short") == status


@pytest.mark.parametrize("output", ["Home.md", "Kiln.md", "Oven.md"])
def test_the_report_is_not_written_over_a_file_of_the_run(box, output):
    before = box.write(FILES).tree()
    assert (box.run("mv", "Kiln.md", "Oven.md", "--output", output).code, box.tree()) == (2, before)


def test_a_commit_message_names_no_ignored_note(box):
    box.commit({".gitignore": "private/\n", "private/Divorce.md": "#soon\n", "Home.md": "#soon\n"})
    assert box.run("rename", "tag", "soon", "later", "--commit").code == 0
    message = box.git("log", "-1", "--format=%B")
    assert ("Home.md" in message, "Divorce" in message) == (True, False)
