"""Writes where the notes can be changed and `.git` cannot, as in Codex's sandbox."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from conversations import Chat
from sandbox import Outcome, posix_only

pytestmark = posix_only
VAULT = {".vault-lint.toml": "", "Hub.md": "[[Kiln]]\n", "Kiln.md": "Hot.\n", "Spare.md": "Spare.\n"}
STATE = ".vault-lint-cache"


def sandboxed(box, *args, stdin=""):
    """Run vault-lint with a read-only `.git`. Modes do not bind root, so root mounts it."""
    command = shlex.join([sys.executable, "-m", "vault_lint", *args])
    if os.geteuid():
        shell = ["sh", "-c", f"chmod -R a-w .git; {command}; code=$?; chmod -R u+w .git; exit $code"]
    else:
        mount = "mount --bind .git .git && mount -o remount,bind,ro .git"
        if not shutil.which("unshare") or subprocess.call(["unshare", "-m", "sh", "-c", mount], cwd=box.root):
            pytest.skip("root cannot mount a folder read-only here")
        shell = ["unshare", "-m", "sh", "-c", f"{mount} && {command}"]
    done = subprocess.run(shell, cwd=box.root, input=stdin, capture_output=True, text=True)
    return Outcome(done.returncode, done.stdout, done.stderr)


def status(box):
    return box.git("status", "--short").splitlines()


@pytest.mark.parametrize("undo", ["inside", "outside", "after staging"])
def test_a_move_stages_nothing_and_can_be_undone(box, undo):
    before = box.commit(VAULT).tree()
    moved = sandboxed(box, "mv", "Kiln.md", "Tools/Oven.md")
    assert (moved.code, "Nothing was staged" in moved.out) == (0, True)
    assert status(box) == [" M Hub.md", " D Kiln.md", "?? Tools/"]
    assert (box.root / STATE).stat().st_mode & 0o777 == 0o700
    if undo == "after staging":
        box.git("add", "-A")
    assert (sandboxed(box, "undo") if undo == "inside" else box.run("undo")).code == 0
    assert (box.tree(), status(box)) == (before, [])


def test_writes_inside_and_outside_are_undone_in_order(box):
    before = box.commit(VAULT).write({"Draft.md": "The only copy.\n"}).tree()
    box.run("mv", "Kiln.md", "Oven.md")
    refused = sandboxed(box, "undo")
    assert (refused.code, "read-only" in refused.err) == (2, True)
    summary = sandboxed(box, "rm", "Draft.md", "Spare.md").out
    assert f"{STATE}/trash" in summary and "`git clean -x` would delete it" in summary
    assert not any(STATE in line for line in status(box))
    box.run("mv", "Oven.md", "Stove.md")
    listed = box.run("undo", "--list").out.splitlines()
    assert ["Stove" in listed[0], "Oven" in listed[1], "Kiln" in listed[2]] == [True, False, True]
    assert [box.run("undo").code for _ in range(4)] == [0, 0, 0, 2]
    assert (box.tree(), status(box)) == (before, ["?? Draft.md"])


def test_an_interrupted_write_is_seen_outside(box):
    before = box.commit(VAULT).tree()
    sandboxed(box, "mv", "Kiln.md", "Oven.md")
    (box.root / STATE / "last-write.json").rename(box.root / STATE / "unfinished-write.json")
    assert box.run("mv", "Spare.md", "Other.md").code == 2
    assert "Rolled back" in box.run("undo").out
    assert box.tree() == before


def test_a_commit_is_refused_and_a_dry_run_leaves_no_folder(box):
    before = box.commit(VAULT).tree()
    assert sandboxed(box, "mv", "Kiln.md", "Oven.md", "--dry-run").code == 0
    assert not (box.root / STATE).exists()
    refused = sandboxed(box, "mv", "Kiln.md", "Oven.md", "--commit")
    assert (refused.code, "read-only" in refused.err, box.tree()) == (2, True, before)


def test_the_journal_keeps_encrypted_text_encrypted(box):
    box.commit({})
    for step in ("clean", "smudge"):
        box.git("config", f"filter.cipher.{step}", "tr a-z n-za-m")
    before = (
        box.commit({**VAULT, ".gitattributes": "Hub.md filter=cipher\n"})
        .write({"Hub.md": "a [[Kiln]]\n"})
        .tree()
    )
    assert sandboxed(box, "mv", "Kiln.md", "Oven.md").code == 0
    files = json.loads(box.read(f"{STATE}/last-write.json"))["files"]
    assert [file["path"] for file in files if file["encrypted"]] == ["Hub.md"]
    assert (sandboxed(box, "undo").code, box.tree()) == (0, before)


def test_a_committed_state_folder_is_neither_read_nor_written(box):
    sandboxed(box.commit(VAULT), "mv", "Kiln.md", "Oven.md")
    box.git("add", "--force", f"{STATE}/last-write.json")
    assert "nothing to undo" in box.run("undo").err
    refused = sandboxed(box, "mv", "Oven.md", "Stove.md")
    assert (refused.code, "git tracks files in" in refused.err) == (2, True)


def test_the_hook_keeps_its_record_and_the_cache(box):
    chat = Chat(box.commit(VAULT).write({"Old.md": "![[old.png]]\n"}))
    assert sandboxed(box, "agent-hook", "claude", stdin=chat.event("start").decode()) == (0, "", "")
    box.write({"Kiln.md": None})
    told = sandboxed(box, "agent-hook", "claude", stdin=chat.event("stop").decode()).out
    assert "Hub.md:1" in told and "Old.md" not in told
    assert any((box.root / STATE / "cache").iterdir())
