"""An editor saves a note at each step of a write, and of its undo. The save is never lost."""

import itertools
import os
import sys

import pytest

import faults
from sandbox import Sandbox

FILES = {"Home.md": "[[Kiln]] [[Old]]\n", "a/Kiln.md": "Hot.\n", "Old.md": "Cold.\n"}
MINE = b"Mine.\n"
MOVE, DELETE = ("mv", "a/Kiln.md", "Oven.md"), ("rm", "Old.md", "--unlink")


def in_place(file):
    file.write_bytes(MINE)


def by_rename(file):
    file.with_suffix(".swp").write_bytes(MINE)
    os.replace(file.with_suffix(".swp"), file)


@pytest.mark.parametrize("can_exchange", [True, False])
@pytest.mark.parametrize("save", [in_place, by_rename])
@pytest.mark.parametrize(
    ("commands", "name"),
    [
        ([MOVE], "Home.md"),
        ([MOVE], "a/Kiln.md"),
        ([("mv", "a", "b")], "a/Kiln.md"),
        ([DELETE], "Old.md"),
        ([MOVE, ("undo",)], "Home.md"),
    ],
)
def test_a_save_at_any_step(tmp_path, monkeypatch, commands, name, save, can_exchange):
    if not can_exchange:
        monkeypatch.setattr(faults.disk, "_libc", lambda: None)
    refusals = 0
    for step in itertools.count(1):
        box = Sandbox(tmp_path / str(step)).write({**FILES, ".obsidian/app.json": "{}"})
        for command in commands[:-1]:
            box.run(*command)
        before, file = box.tree(), box.root / name
        with faults.striking(
            step, lambda file=file: (file.parent.mkdir(exist_ok=True), save(file))
        ) as reached:
            outcome = box.run(*commands[-1], *(["--no-cache"] if len(commands) == 1 else []))
        if len(reached) < step:
            break
        assert file.read_bytes() == MINE, (step, outcome)
        assert not list(box.root.rglob(".vault-lint-*.*"))
        if outcome.code:
            refusals += 1
            assert box.tree() == {**before, name: MINE}, (step, outcome)
    assert refusals


def test_an_undo_that_meets_a_save_leaves_the_index_as_it_was(box, monkeypatch):
    box.commit(FILES).run(*MOVE, "--commit")
    swap = faults.disk._swap

    def save_first(scratch, file):
        monkeypatch.setattr(faults.disk, "_swap", swap)
        by_rename(file)
        return swap(scratch, file)

    monkeypatch.setattr(faults.disk, "_swap", save_first)
    assert (box.run("undo").code, box.git("status", "--short")) == (2, " M Home.md\n")
    assert (box.root / "Home.md").read_bytes() == MINE
    box.git("checkout", "Home.md")
    assert (box.run("undo").code, box.read("Home.md")) == (0, FILES["Home.md"])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
@pytest.mark.parametrize(("command", "name"), [(MOVE, "Home.md"), (DELETE, "Old.md")])
def test_a_save_that_has_begun_and_written_nothing_yet(box, command, name):
    before = box.write(FILES).tree()
    with (box.root / name).open("ab") as editor:
        assert box.run(*command).code == 2
        editor.write(MINE)
    assert box.tree() == {**before, name: before[name] + MINE}
