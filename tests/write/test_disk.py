"""Replacing one file: its metadata stays, and a file that is briefly in use is waited for."""

import errno
import os
import subprocess
import sys
import threading
import time

import pytest

from sandbox import posix_only
from vault_lint.write import disk

FILES = {"Home.md": "[[Kiln]] [[Gone#x]]\n", "Kiln.md": "Hot.\n"}
BASELINE = ".vault-lint-baseline.json"
REWRITES = [
    ("Home.md", [["mv", "Kiln.md", "Oven.md"], ["undo"]]),
    (BASELINE, [["check", "--write-baseline"]]),
    (".pre-commit-config.yaml", [["init"]]),
]


def tag(file, value=None):
    """Read an extended attribute or a named stream, having set it if there is a `value`."""
    if sys.platform == "win32":
        with open(f"{file}:colour", "w+b" if value else "rb") as stream:
            return stream.write(value) if value else stream.read()
    if sys.platform == "darwin":
        words = ["-w", "colour", value] if value else ["-p", "colour"]
        return subprocess.run(["xattr", *words, file], capture_output=True, check=True).stdout.strip()
    return os.setxattr(file, "user.colour", value) if value else os.getxattr(file, "user.colour")


@pytest.mark.parametrize(("name", "commands"), REWRITES)
def test_attributes_and_creation_time_stay(box, name, commands):
    save = box.commit if commands == [["init"]] else box.write
    save({**FILES, BASELINE: '{"version": 1, "findings": []}', ".pre-commit-config.yaml": "repos:\n"})
    file = box.root / name
    try:
        tag(file, b"red")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    file.chmod(0o640)
    mode, created = file.stat().st_mode, disk.creation_time(file.stat())
    os.utime(file, (time.time() + 60,) * 2)
    is_stored = disk.creation_time(file.stat()) == created  # Wine gives the modification time for it
    for command in commands:
        data = file.read_bytes()
        assert (box.run(*command).code, file.read_bytes() != data) == (0, True)
        assert (tag(file), file.stat().st_mode) == (b"red", mode)
        assert not is_stored or disk.creation_time(file.stat()) == created


@posix_only
def test_the_creation_time_is_set_through_an_early_modification_time(box, monkeypatch):
    """Where Python reports a creation time, it follows the earliest modification time that a file has had."""
    times, utime = [], os.utime
    monkeypatch.setattr(disk, "creation_time", lambda status: 10**18)
    monkeypatch.setattr(os, "utime", lambda file, **how: (utime(file, **how), times.append(os.stat(file))))
    disk.write_file(box.write(FILES).root / "Home.md", b"New.\n")
    assert min(status.st_mtime_ns for status in times) == 10**18
    assert (box.root / "Home.md").stat().st_mtime > time.time() - 600


@posix_only
def test_a_new_file_follows_the_umask_and_the_journal_is_private(box):
    box.write(FILES).run("check", "--write-baseline")
    box.run("mv", "Kiln.md", "Oven.md")
    assert (box.root / BASELINE).stat().st_mode == (box.root / "Oven.md").stat().st_mode
    assert (box.root / ".vault-lint-cache/last-write.json").stat().st_mode & 0o777 == 0o600


def in_use(monkeypatch, call, name, times, meanwhile=lambda: None):
    """Make a system call fail on one file as it does on Windows while another program has the file open."""
    real, attempts = getattr(os, call), []

    def refuse(*paths):
        if name in map(os.path.basename, paths) and len(attempts) < times:
            attempts.append(meanwhile())
            error = PermissionError(errno.EACCES, "The file is being used by another process", str(paths[0]))
            error.winerror = 32
            raise error
        return real(*paths)

    monkeypatch.setattr(os, call, refuse)
    monkeypatch.setattr(disk, "_libc", lambda: None)
    monkeypatch.setattr(disk, "RETRY_PAUSES", (0, 0, 0))


@pytest.mark.parametrize(("call", "name"), [("rename", "Home.md"), ("rename", "Kiln.md")])
@pytest.mark.parametrize("times", [3, 4])
def test_a_file_in_use_is_waited_for_and_then_given_up(box, monkeypatch, call, name, times):
    before = box.write(FILES).tree()
    in_use(monkeypatch, call, name, times)
    outcome = box.run("mv", "Kiln.md", "Oven.md")
    if times == 3:
        assert (outcome.code, sorted(box.tree())) == (0, ["Home.md", "Oven.md"])
    else:
        assert (outcome.code, "has it open" in outcome.err, box.tree()) == (2, True, before)


def test_what_is_saved_during_the_wait_is_kept(box, monkeypatch):
    in_use(monkeypatch, "rename", "Home.md", 1, lambda: box.write({"Home.md": "Mine.\n"}))
    assert (box.write(FILES).run("mv", "Kiln.md", "Oven.md").code, box.read("Home.md")) == (2, "Mine.\n")


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_really_open_for_a_moment(box, name):
    with open(box.write(FILES).root / name, "rb") as held:
        threading.Timer(0.1, held.close).start()
        disk.write_file(box.root / "Home.md", b"New.\n")
        disk.rename(box.root / "Kiln.md", box.root / "Oven.md")
    assert box.tree() == {"Home.md": b"New.\n", "Oven.md": b"Hot.\n"}
