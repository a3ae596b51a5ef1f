"""No write destroys the only copy of a file, and the last writes can be undone one by one."""

import base64
import errno
import json
import os
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import pytest

from sandbox import conforms
from vault_lint.write import disk
from vault_lint.write.journal import HISTORY_LENGTH

COMMITTED = {
    ".gitignore": "*.pdf\n",
    "Home.md": "Hi.\n",
    "Old/Hull.md": "Planks.\n",
    "Old/Mast.md": "Tall.\n",
}
ONLY_COPIES = {"Old/Hull.md": b"Planks.\nTar.\n", "Old/survey.pdf": b"ignored", "Old/New.md": b"untracked"}
STORED = Path(__file__).parent.parent / "compatibility/stored"
LONG_AGO = 10**18


def trash(box):
    """The bytes of each file in the trash, by its path in its write's folder."""
    return {
        file.relative_to(folder).as_posix(): file.read_bytes()
        for folder in box.root.glob(".*/**/trash/*")
        for file in folder.rglob("*")
        if file.is_file()
    }


def rename_often(box, times):
    for number in range(times):
        assert box.run("mv", f"Home{number or ''}.md", f"Home{number + 1}.md").code == 0


def test_what_git_cannot_give_back_outlasts_the_history(box):
    outcome = box.commit(COMMITTED).write(ONLY_COPIES).run("rm", "Old")
    assert "3 files that git cannot give back: .git/vault-lint/trash/" in outcome.out
    rename_often(box, HISTORY_LENGTH + 1)
    assert trash(box) == ONLY_COPIES
    assert len(box.run("undo", "--list").out.splitlines()) == HISTORY_LENGTH
    assert not list(box.root.glob(".git/**/Mast.md"))


def test_without_git_everything_goes_to_the_trash(box):
    plan = conforms(box.write(COMMITTED).run("rm", "Old", "--format", "json").json, "plan")
    assert (box.read(f"{plan['trash']}/Old/Mast.md"), len(trash(box))) == ("Tall.\n", 2)


def test_edits_that_status_hides_and_versions_that_are_only_staged(box):
    box.commit(COMMITTED).stage({"Old/Hull.md": "Staged.\n"})
    box.git("update-index", "--assume-unchanged", "Old/Mast.md")
    box.write({"Old/Hull.md": "On disk.\n", "Old/Mast.md": "Hidden.\n"}).run("rm", "Old")
    kept = {"Old/Hull.md": b"On disk.\n", ".staged/Old/Hull.md": b"Staged.\n", "Old/Mast.md": b"Hidden.\n"}
    assert trash(box) == kept
    box.git("prune", "--expire=now")
    assert (box.run("undo").code, box.git("show", ":Old/Hull.md")) == (0, "Staged.\n")


@pytest.mark.parametrize("is_other_disk", [False, True])
def test_a_large_file_is_not_loaded_and_comes_back_exactly(box, monkeypatch, is_other_disk):
    film, size, rename = box.commit(COMMITTED).root / "film.mp4", 65 << 20, disk.rename

    def within_one_disk(old, new):
        if (".git" in old.parts) != (".git" in new.parts):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(old, new)

    if is_other_disk:
        monkeypatch.setattr(disk, "rename", within_one_disk)
    with film.open("wb") as file:
        file.truncate(size)
    film.chmod(0o640)
    os.utime(film, ns=(LONG_AGO, LONG_AGO))
    mode = film.stat().st_mode
    tracemalloc.start()
    codes = [box.run("rm", "film.mp4", *flags).code for flags in (["--dry-run"], [])]
    was_gone = not film.exists()
    codes.append(box.run("undo").code)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (codes, was_gone, peak < size / 2, trash(box)) == ([0, 0, 0], True, True, {})
    assert (film.stat().st_size, film.stat().st_mode, film.stat().st_mtime_ns) == (size, mode, LONG_AGO)


@pytest.mark.parametrize("name", ["Old/survey.pdf", "Old/New.md"])
def test_a_commit_cannot_delete_what_git_does_not_track(box, name):
    before = box.commit(COMMITTED).write({name: "x"}).tree()
    outcome = box.run("rm", "Old", "--commit")
    assert (outcome.code, name in outcome.err, box.tree()) == (2, True, before)


def test_a_write_whose_trash_was_emptied_can_be_forgotten(box):
    box.commit(COMMITTED).write(ONLY_COPIES).run("mv", "Home.md", "Start.md")
    box.run("rm", "Old")
    shutil.rmtree(box.root / ".git/vault-lint/trash")
    before, outcome = box.tree(), box.run("undo")
    assert (outcome.code, "no longer has Old/Hull.md" in outcome.err, box.tree()) == (2, True, before)
    assert (box.run("undo", "--forget").code, box.tree()) == (0, before)
    assert (box.run("undo").code, box.read("Home.md")) == (0, "Hi.\n")


def test_each_undo_takes_back_one_write_with_its_times(box):
    box.commit({**COMMITTED, "Home.md": "[[Hull]] [[Mast]]\n"}).write(ONLY_COPIES)
    for name in box.tree():
        os.utime(box.root / name, ns=(LONG_AGO, LONG_AGO))
    trees = []
    for command in (
        ["mv", "Old/Hull.md", "Keel.md"],
        ["rm", "Old", "--unlink"],
        ["mv", "Home.md", "home.md"],
    ):
        trees.append(box.tree())
        assert box.run(*command).code == 0
    listed, before = box.run("undo", "--list").out.splitlines(), box.tree()
    assert ["home.md" in listed[0], "Delete Old" in listed[1], "Keel.md" in listed[2]] == [True] * 3
    assert box.run("undo", "--dry-run").out.startswith("Would move home.md back to Home.md\nWould undo")
    assert box.tree() == before
    for tree in reversed(trees):
        assert (box.run("undo").code, box.tree()) == (0, tree)
    assert {(box.root / name).stat().st_mtime_ns for name in box.tree()} == {LONG_AGO}
    assert (box.run("undo").code, box.run("undo", "--list").out, trash(box)) == (2, "", {})


def test_a_journal_of_version_2_joins_the_history_and_its_files_the_trash(box):
    before = box.commit({"Home.md": "", "Beds.md": "[[Leek]] é\r\n", "old/Leek.md": "Leek\n"}).tree()
    box.write({"Beds.md": "Leek é\r\n"}).git("rm", "-q", "old/Leek.md")
    box.write({".git/vault-lint/last-write.json": (STORED / "0.2/journal-of-rm.json").read_bytes()})
    rename_often(box, 1)
    scan = trash(box)["old/scan.png"]
    assert (box.run("undo").code, box.run("undo").code) == (0, 0)
    assert box.tree() == {**before, "old/scan.png": scan}


def test_a_stored_history_of_version_3_is_undone(box):
    """It is of `rm old --unlink`, with an untracked scan, and then of `mv Beds.md Plots.md`."""
    before = box.commit({"Beds.md": "[[Leek]] é\n", "old/Leek.md": "Leek\n"}).tree()
    box.git("rm", "-q", "old/Leek.md")
    box.write({"Beds.md": "Leek é\n"}).git("mv", "Beds.md", "Plots.md")
    shutil.copytree(STORED / "0.3/state", box.root / ".git/vault-lint")
    assert (box.run("undo").code, box.run("undo").code) == (0, 0)
    assert (box.tree(), box.git("status", "--short")) == (
        {**before, "old/scan.png": b"x"},
        "?? old/scan.png\n",
    )


@pytest.fixture
def crypt(box, tmp_path):
    if not shutil.which("git-crypt"):
        pytest.skip("needs git-crypt")
    box.commit({".gitattributes": "Secret/** filter=git-crypt\n"}).git("crypt", "init")
    box.git("crypt", "export-key", str(tmp_path / "key"))
    return box.commit(
        {
            "Kiln.md": "Hot.\n",
            "Secret/Keys.md": "# saggar\n\nsaggar [[Kiln]]\n",
            "Secret/Gone.md": "saggar\n",
            "Secret/scan.png": "saggar",
        }
    )


def leaks(box):
    """The files of the journal, the history and the trash that have the secret, plain or in base64."""
    found = []
    for file in (box.root / ".git/vault-lint").rglob("*"):
        if file.is_file() and "cache" not in file.parts[-2:]:
            texts = [file.read_bytes()]
            if file.suffix == ".json":
                texts += [base64.b64decode(note["before"] or "") for note in json.loads(texts[0])["files"]]
            found += [file.name for text in texts if b"saggar" in text]
    return found


def test_a_locked_repository_leaves_no_text_in_the_history(crypt, tmp_path):
    before = crypt.tree()
    assert crypt.run("rm", "Secret/Gone.md", "Secret/scan.png", "--commit").code == 0
    assert crypt.run("mv", "Secret/Keys.md#saggar", "Secret/Keys.md#Box", "--commit").code == 0
    assert crypt.run("mv", "Kiln.md", "Oven.md", "--commit").code == 0
    crypt.git("crypt", "lock")
    outcome = crypt.run("undo")
    assert (leaks(crypt), outcome.code, "unlock" in outcome.err) == ([], 2, True)
    subprocess.run(["git-crypt", "unlock", tmp_path / "key"], cwd=crypt.root, check=True)
    assert ([crypt.run("undo").code for _ in range(3)], crypt.tree()) == ([0, 0, 0], before)


def test_the_only_copy_of_an_encrypted_note_is_kept_and_the_summary_says_that_it_is_plain(crypt):
    outcome = crypt.write({"Secret/Gone.md": "Mine.\n"}).run("rm", "Secret/Gone.md")
    assert (trash(crypt), "not encrypted" in outcome.out) == ({"Secret/Gone.md": b"Mine.\n"}, True)


def test_a_damaged_journal_is_one_line_of_the_list(box):
    box.commit({"A.md": "Text.\n"})
    for old, new in ("AB", "BC", "CD"):
        box.run("mv", f"{old}.md", f"{new}.md")
    listed = box.write({".git/vault-lint/history/2.json": "{"}).run("undo", "--list")
    first, second, third = listed.out.splitlines()
    assert ("C.md to D.md" in first, "cannot be used" in second, "A.md to B.md" in third) == (True,) * 3
    assert (listed.code, "history/2.json" in listed.err) == (0, True)
