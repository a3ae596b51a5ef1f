"""Plans that create and delete files: the write, its reports, its commit, its rollback and its undo."""

import errno
import itertools
import os
import shutil
import subprocess

import pytest

import faults
from faults import state
from plans import deliver, drafted, relinking
from sandbox import Sandbox, conforms, posix_only
from vault_lint.model.errors import VaultLintError
from vault_lint.model.plan import Create, Delete, Edit, Fix, Move, Plan
from vault_lint.reports.plans import done_lines, plan_json, render_diff, summary_lines
from vault_lint.write.transaction import write

PHOTO = bytes(range(256)) * 300
FILES = {
    "Home.md": "[[Old]] [[Kiln]] [[Later]]\n",
    "a/Kiln.md": "Hot.\n",
    "a/sub/Old.md": b"Caf\xe9\r\n[[Empty]]",
    "Empty.md": "",
    "pics/é 1.png": PHOTO,
}
AFTER = {
    "Home.md": b"[[New]] [[Kiln]] [[Later]]\n",
    "b/Kiln.md": b"Hot.\n",
    "b/x/New.md": b"Fresh.\n",
    "Later.md": b"",
}


def everything(box):
    return (
        Plan(moves=(Move("a/Kiln.md", "b/Kiln.md"),)),
        Plan(
            (relinking(box, "Home.md", "[[Old]]", "[[New]]"),),
            creates=(Create("b/x/New.md", "Fresh.\n"), Create("Later.md", "")),
            deletes=(Delete("a/sub/Old.md"), Delete("Empty.md"), Delete("pics/é 1.png")),
        ),
    )


@pytest.fixture(params=["tracked", "untracked", "outside git"])
def vault(request, box):
    if request.param == "untracked":
        box.commit({})
    return box.commit(FILES) if request.param == "tracked" else box.write(FILES)


def test_a_write_and_its_undo(vault):
    before = state(vault)
    report = deliver(vault, *everything(vault))
    assert state(vault)[:2] == (AFTER, ["b", "b/x"])
    assert {"Created b/x/New.md", "Deleted pics/é 1.png"} <= set(done_lines(report))
    assert "1 file moved, 2 files created, 3 files deleted" in next(summary_lines(report))
    if before[2]:
        assert vault.git("ls-files").split() == ["Home.md", "b/Kiln.md"]
    assert (vault.run("undo").code, state(vault)) == (0, before)


def test_files_come_and_go_in_a_folder_that_moves(vault):
    before = state(vault.write({"a/sub/Spare.md": "", "a/only/x.png": "x"}))
    deliver(
        vault,
        Plan(deletes=(Delete("a/only/x.png"),)),
        Plan(moves=(Move("a", "b"),)),
        Plan(creates=(Create("b/new/New.md", "Fresh.\n"),)),
    )
    assert state(vault)[1] == ["b", "b/new", "b/sub", "pics"]
    assert (vault.run("undo").code, state(vault)) == (0, before)


@posix_only
def test_a_deleted_file_comes_back_with_its_mode_time_and_staged_version(box):
    box.commit({"x.sh": "1\n", "y.png": "y"}).stage({"x.sh": "2\n"}).write({"x.sh": "3\n"})
    box.git("update-index", "--assume-unchanged", "y.png")
    (box.root / "x.sh").chmod(0o550)
    os.utime(box.root / "x.sh", (10**9, 10**9))
    listing = box.git("ls-files", "-v", "--stage")
    deliver(box, Plan(deletes=(Delete("x.sh"), Delete("y.png"))))
    assert (box.tree(), box.git("ls-files"), box.run("undo").code) == ({}, "", 0)
    status = (box.root / "x.sh").stat()
    assert (box.read("x.sh"), status.st_mode & 0o777, status.st_mtime) == ("3\n", 0o550, 10**9)
    assert box.git("ls-files", "-v", "--stage") == listing


def test_a_staged_version_that_git_has_pruned_is_not_named_in_the_index(box):
    deliver(box.commit({}).stage({"x.png": "x"}), Plan(deletes=(Delete("x.png"),)))
    box.git("prune", "--expire=now")
    assert (box.run("undo").code, box.git("show", ":x.png")) == (0, "x")


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_the_diff_and_the_json_do_what_the_write_would(box, object_format):
    box.git("init", "-q", f"--object-format={object_format}")
    before = box.commit(FILES).tree()
    report = deliver(box, *everything(box), dry_run=True)
    plan = conforms(plan_json(report, None), "plan")
    assert plan["creates"] == [{"path": "Later.md", "text": ""}, {"path": "b/x/New.md", "text": "Fresh.\n"}]
    assert [one["path"] for one in plan["deletes"]] == ["Empty.md", "a/sub/Old.md", "pics/é 1.png"]
    assert ({edit["path"] for edit in plan["edits"]}, box.tree()) == ({"Home.md"}, before)
    diff = render_diff(report.patch, blobs=report.blobs)
    subprocess.run(["git", "apply"], input=diff, cwd=box.root, check=True)
    assert (box.tree(), b"\0" in diff) == (AFTER, False)


def test_a_commit_has_them_and_undo_stages_the_reversal(box):
    before = state(box.commit(FILES))
    assert deliver(box, *everything(box), commit=True).commit
    assert box.git("ls-tree", "-r", "--name-only", "HEAD").split() == sorted(AFTER)
    assert box.git("status", "--short") == ""
    assert (box.run("undo").code, state(box)) == (0, before)


def test_a_first_commit_has_just_the_created_file(box):
    box.stage({"Home.md": "", ".gitignore": "Private.md\n"})
    deliver(box, Plan(creates=(Create("New.md", ""), Create("Private.md", ""))), commit=True)
    assert box.git("ls-tree", "--name-only", "HEAD") == "New.md\n"


def test_a_later_plan_can_edit_or_delete_a_created_file(box):
    creates = Plan(creates=(Create("A.md", "one\n"), Create("B.md", "")))
    edit = Fix("test", "edit", (Edit("A.md", 0, 3, "two"),))
    report = deliver(box.write({"Home.md": ""}), creates, Plan((edit,), deletes=(Delete("B.md"),)))
    assert (box.tree(), len(report.changes)) == ({"Home.md": b"", "A.md": b"two\n"}, 1)


@pytest.mark.parametrize(
    ("plans", "reason"),
    [
        ([Plan(creates=(Create("home.md", ""),))], "Home.md exists"),
        ([Plan(creates=(Create("N.md", ""), Create("n.md", "")))], "N.md exists"),
        ([Plan(creates=(Create("a", ""),))], "exists"),
        ([Plan(creates=(Create("Home.md/N.md", ""),))], "is a file"),
        ([Plan(creates=(Create("../N.md", ""),))], "outside the vault"),
        ([Plan(creates=(Create(".git/hooks/x", ""),))], "outside the vault"),
        ([Plan(creates=(Create("Kiln.md", ""),))], "no longer reach"),
        ([Plan(moves=(Move("a", "b"),)), Plan(creates=(Create("a/N.md", ""),))], "moves or deletes"),
        ([Plan(creates=(Create("a/N.md", ""),), moves=(Move("a", "b"),))], "this command creates"),
        ([Plan(deletes=(Delete("a/Kiln.md"),))], 'Home.md: the link to "Kiln"'),
        ([Plan(deletes=(Delete("a"),))], "is a folder"),
        ([Plan(deletes=(Delete("Gone.md"),))], "no such file"),
        ([Plan(deletes=(Delete(".git/config"),))], "outside the vault"),
        ([Plan(moves=(Move("pics", "p"),), deletes=(Delete("p/é 1.png"),))], "this command moves it"),
    ],
)
def test_what_is_refused(box, plans, reason):
    with pytest.raises(VaultLintError, match=reason):
        drafted(box.write(FILES), *plans)


@pytest.mark.parametrize("path", ["Later.md", "Empty.md"])
def test_neither_the_write_nor_its_undo_overwrites_what_came_meanwhile(box, path):
    draft, mine = drafted(box.commit(FILES), *everything(box)), {path: "Mine.\n"}
    before = state(box.write(mine))
    with pytest.raises(VaultLintError, match=r"exists|has changed since"):
        write(draft, "test")
    assert state(box) == before
    deliver(box.write({path: FILES.get(path)}), *everything(box))
    before, outcome = state(box.write(mine)), box.run("undo")
    assert (outcome.code, path in outcome.err, state(box)) == (2, True, before)


def test_a_failure_at_any_step_rolls_everything_back(vault):
    def disk_is_full():
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before, failures = state(vault), 0
    for step in itertools.count(1):
        draft = drafted(vault, *everything(vault))
        try:
            with faults.striking(step, disk_is_full) as reached:
                write(draft, "test")
        except VaultLintError:
            failures += 1
        else:
            assert vault.run("undo").code == 0
        assert state(vault) == before
        if len(reached) < step:
            break
    assert failures > 8


@posix_only
def test_undo_restores_a_write_or_an_undo_that_died_at_any_step(box, tmp_path):
    def keep_image():
        copy = tmp_path / str(len(images))
        images.append(Sandbox(shutil.copytree(box.root, copy, ignore=shutil.ignore_patterns("hooks"))))

    before, images = state(box.commit(FILES)), []
    draft = drafted(box, *everything(box))
    with faults.striking(None, keep_image):
        write(draft, "test")
    box.commit({})
    with faults.striking(None, keep_image):
        assert box.run("undo").code == 0
    for image in images:
        outcome = image.run("undo")
        assert outcome.code == 0 or "nothing to undo" in outcome.err
        assert state(image) == before
    assert len(images) > 30
