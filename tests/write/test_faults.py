"""Fail or kill a write at each of its steps in turn. Nothing may be lost."""

import errno
import gc
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from filelock import FileLock

import faults
from faults import state
from sandbox import Sandbox, posix_only

FILES = {
    "Home.md": "[[Kiln]]\r\n[p](a/p.png)",
    "Log.md": "[[Kiln]]\n",
    "a/Kiln.md": "[p](./p.png)\n",
    "a/p.png": "x",
}
MOVE = ("fix", "--no-cache", "--move", "a/Kiln.md", "b/c/Oven.md", "--move", "a/p.png", "a/P.png")


@pytest.fixture(params=["in git", "outside git", "without an exchange of names"])
def vault(request, box, monkeypatch):
    if request.param == "without an exchange of names":  # as on Windows
        monkeypatch.setattr(faults.disk, "_libc", lambda: None)
    return box.commit(FILES) if request.param == "in git" else box.write(FILES)


def each_step(box, strike, command=MOVE):
    """The outcome of a run that is struck at its first step, then of one struck at its second, and so on."""
    for step in itertools.count(1):
        with faults.striking(step, strike) as reached:
            outcome = box.run(*command)
        if len(reached) < step:
            assert (step > 8, outcome.code) == (True, 0)
            return
        yield outcome


def disk_is_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("strike", "code"),
    [(disk_is_full, 2), (lambda: signal.raise_signal(signal.SIGINT), 130)],
    ids=["full", "ctrl-c"],
)
def test_a_failure_rolls_everything_back(vault, ctrl_c, strike, code):
    before, codes = state(vault), []
    for outcome in each_step(vault, strike):
        codes.append(outcome.code)
        if outcome.code == 0:  # the step was one that may fail, or the write was complete
            assert vault.run("undo").code == 0
        assert state(vault) == before
        assert not list(vault.root.glob(".*/**/unfinished-write.*"))
    assert {*codes} <= {0, code}
    assert codes.count(code) > 6


def kill_at(box, step, *command):
    done = subprocess.run(
        [sys.executable, faults.__file__, str(step), *command], cwd=box.root, capture_output=True
    )
    assert done.returncode in (0, faults.KILLED), done.stderr
    return done.returncode == faults.KILLED


def crash_images(box, tmp_path, command):
    """What a kill at each step would leave on disk, and no process with it."""
    images = []

    def keep_image():
        copy = tmp_path / f"{command[0]}-{len(images)}"
        images.append(Sandbox(shutil.copytree(box.root, copy, ignore=shutil.ignore_patterns("hooks"))))

    with faults.striking(None, keep_image):
        assert box.run(*command).code == 0
    return images


@posix_only
def test_undo_restores_a_write_or_an_undo_that_died_at_any_step(vault, tmp_path):
    before, interrupted = state(vault), 0
    images = crash_images(vault, tmp_path, MOVE)
    for image in (*images, *crash_images(vault, tmp_path, ("undo",))):
        outcome = image.run("undo")
        interrupted += "interrupted" in outcome.out
        assert outcome.code == 0 or "nothing to undo" in outcome.err
        assert state(image) == before
    assert interrupted > 15


@posix_only
@pytest.mark.parametrize(
    "command",
    [
        ("merge", "a/Kiln.md", "Log.md"),
        ("mv", "--regex", "^a/", "b/c/"),
        ("mv", "--regex", "[.]md$", " 2.md"),
        ("mv", "a", "b"),
        ("rm", "--unused"),
        ("rename", "property", "due", "end"),
    ],
    ids=["merge", "regex", "many renames", "folder note", "unused", "property"],
)
def test_undo_restores_a_chore_that_died_at_any_step(box, tmp_path, monkeypatch, command):
    monkeypatch.setattr("vault_lint.write.index._MOST_GIT_MOVES", 3)
    notes = {"a/a.md": "---\ndue: 1\n---\n", "Due.md": "`= [[a]].due`", "spare.png": "x"}
    box.commit({**FILES, **notes, ".obsidian/community-plugins.json": '["folder-notes"]'})
    before = state(box.write({"a/Kiln.md": "Not in git yet.\n", "new.png": "y"}))
    images = crash_images(box, tmp_path, (*command, "--no-cache"))
    assert (len(images) > 5, state(box) != before) == (True, True)
    for image in (*images, *crash_images(box, tmp_path, ("undo",))):
        outcome = image.run("undo")
        assert outcome.code == 0 or "nothing to undo" in outcome.err
        assert state(image) == before


def test_after_a_real_kill_every_command_says_so_and_none_writes(vault):
    before = state(vault)
    assert kill_at(vault, 14, *MOVE)
    half_done = state(vault)
    assert half_done != before
    for command in (["check"], ["links"], ["status"], ["fix", "--dry-run"]):
        assert "a write was interrupted" in vault.run(*command, "--no-cache").err
    for command in (["fix"], ["mv", "Log.md", "Diary.md"], ["check", "--write-baseline"], ["init"]):
        outcome = vault.run(*command)
        assert (outcome.code, "vault-lint undo" in outcome.err, vault.tree()) == (2, True, half_done[0])
    gc.collect()  # the runs above still have the cache open, and Windows deletes no open file
    for cache in vault.root.glob(".*/**/cache"):
        shutil.rmtree(cache)
    assert "Rolled back" in vault.run("undo").out
    assert state(vault) == before


def test_an_edit_after_the_kill_is_kept_and_the_rest_is_restored(box):
    assert kill_at(box.commit(FILES), 11, *MOVE)
    outcome = box.write({"Home.md": "Mine.\n"}).run("undo")
    assert (outcome.code, "Home.md" in outcome.err) == (0, True)
    assert (box.git("status", "--short"), box.read("Home.md")) == (" M Home.md\n", "Mine.\n")
    assert ("journal is kept" in outcome.err, box.run("check").err) == (True, "")
    assert box.write({"Home.md": "[[Oven]]\r\n[p](a/P.png)"}).run("undo").code == 0
    assert box.git("status", "--short") == ""


@pytest.mark.parametrize("old", ["a/Kiln.md", "a/p.png"])
def test_a_rollback_that_meets_the_old_name_says_so_and_can_be_run_again(vault, old):
    before = state(vault)
    assert vault.run("mv", "a/Kiln.md", "a/p.png", "b/").code == 0
    journal = next(vault.root.glob(".*/**/last-write.json"))
    journal.rename(journal.with_name("unfinished-write.json"))
    blocked = state(vault.write({old: ""}))
    outcome = vault.run("undo")
    assert (outcome.code, f"b{old[1:]} cannot go back to {old}" in outcome.err) == (2, True)
    assert state(vault) == blocked
    assert (vault.write({old: None}).run("undo").code, state(vault)) == (0, before)


def test_a_failed_write_names_the_file_that_it_cannot_restore(box, monkeypatch):
    def meddle_and_fail(*_):
        box.write({"Log.md": box.read("Log.md") + "Mine.\n"})
        disk_is_full()

    before = state(box.commit(FILES))
    with monkeypatch.context() as patch:
        patch.setattr(faults.index, "git_mv", meddle_and_fail)
        outcome = box.run(*MOVE)
    assert (outcome.code, "except in Log.md" in outcome.err, "nothing was" in outcome.err) == (2, True, False)
    assert (box.git("status", "--short"), box.read("Log.md")) == (" M Log.md\n", "[[Oven]]\nMine.\n")
    assert (box.write({"Log.md": "[[Oven]]\n"}).run("undo").code, state(box)) == (0, before)


def test_a_file_that_takes_the_new_name_during_the_write_stays_there(vault):
    before = vault.tree()
    with faults.striking(6, lambda: vault.write({"b/c/Oven.md": "Mine.\n"})):
        outcome = vault.run(*MOVE)
    assert (outcome.code, "nothing was changed" in outcome.err) == (2, True)
    assert vault.tree() == {**before, "b/c/Oven.md": b"Mine.\n"}


def test_a_read_only_file(vault):
    before = state(vault)
    (vault.root / "Log.md").chmod(0o444)
    outcome = vault.run(*MOVE)
    assert (outcome.code, "Log.md is read-only" in outcome.err, state(vault)) == (2, True, before)


def test_the_index_is_locked_before_or_during_the_write(box):
    before, lock = state(box.commit(FILES)), box.root / ".git/index.lock"
    lock.touch()
    outcome = box.run(*MOVE)
    assert (outcome.code, "index.lock" in outcome.err, state(box)) == (2, True, before)
    lock.unlink()
    for outcome in each_step(box, lock.touch):
        lock.unlink()
        if outcome.code == 0 or "Rolling back failed" in outcome.err:
            assert box.run("undo").code == 0
        assert state(box) == before


def test_a_second_writer_is_turned_away_and_a_reader_is_not_alarmed(box):
    before, seen = state(box.commit(FILES)), []

    def others():
        seen.extend([box.spawn("mv", "Log.md", "Diary.md"), box.spawn("check")])

    with faults.striking(6, others):
        assert box.run(*MOVE).code == 0
    assert (seen[0].code, "another vault-lint" in seen[0].err, seen[1].err) == (2, True, "")
    with FileLock(box.root / ".git/vault-lint/write.lock"):
        assert "another vault-lint" in box.spawn("undo").err
    assert (box.run("undo").code, state(box)) == (0, before)


@pytest.mark.parametrize("path", ["../victim.md", ".git/config", "a/../../victim.md"])
def test_a_journal_that_came_with_the_vault_cannot_write_outside_it(box, path):
    box.write({**FILES, "../victim.md": "Mine.\n"}).run(*MOVE)
    file = box.root / ".vault-lint-cache/last-write.json"
    journal = json.loads(file.read_text())
    file.write_text(json.dumps({**journal, "files": [], "moves": [["Stolen.md", path]]}))
    outcome = box.run("undo")
    assert (outcome.code, "the journal names" in outcome.err, box.read("../victim.md")) == (
        2,
        True,
        "Mine.\n",
    )


@pytest.mark.parametrize(
    "damage", ["", "[]", '{"version": 2}', '{"version": 4}', '{"version": 1, "token": "a", "files": [1]}']
)
def test_a_damaged_journal_is_named(box, damage):
    outcome = box.write({**FILES, ".vault-lint-cache/unfinished-write.json": damage}).run("undo")
    assert (outcome.code, "unfinished-write.json" in outcome.err) == (2, True)
