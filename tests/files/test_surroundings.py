"""The shell, the git and the environment that a run meets."""

import os
import shutil

import pytest

from sandbox import posix_only
from vault_lint.model import shell

GONE = "[[Gone]]\n"


@pytest.fixture
def windows_shell(monkeypatch):
    monkeypatch.setattr(shell, "sys", type("sys", (), {"platform": "win32"}))


def test_wildcards_are_expanded_on_windows(box, windows_shell):
    box.write({"A.md": GONE, "[x]/B.md": GONE, "x/C.md": GONE, ".obsidian/app.json": "{}"})
    assert box.findings("*.md") == [("A.md", 1, "broken-link")]
    assert box.findings("--select", "broken-link", "[x]/?.md") == [("[x]/B.md", 1, "broken-link")]
    assert "*.canvas: there is no such file" in box.run("check", "*.canvas").err
    assert box.run("mv", "*/*.md", "new/").code == 0
    assert {"new/B.md", "new/C.md"} <= box.tree().keys()


@posix_only
def test_other_shells_have_expanded_what_they_meant_to(box):
    assert box.write({"A.md": GONE}).run("check", "*.md").code == 2


@pytest.mark.parametrize(
    ("argument", "quoted"),
    [
        ("notes\\Kiln.md", "notes\\Kiln.md"),
        ("Bob's kiln.md", '"Bob\'s kiln.md"'),
        ("R&D.md", '"R&D.md"'),
        ("my notes\\", '"my notes\\\\"'),
        ('a "b"', '"a ""b"""'),
    ],
)
def test_suggested_commands_suit_cmd(windows_shell, argument, quoted):
    assert shell.quote(argument) == quoted


def test_a_path_that_selects_nothing_is_said(box):
    files = {".vault-lint.toml": 'exclude = ["old/"]\n', ".gitignore": "B.md\n", "pics/a.png": ""}
    box.commit({**files, "old/A.md": GONE, "B.md": GONE, ".hid/C.md": GONE, "ok/deep/D.md": "Text.\n"})
    for path in ("old", "old/A.md", "B.md", ".hid", ".hid/C.md", "pics"):
        assert f"vault-lint: {path} " in box.run("check", path).err
    for path in (".", "ok", "ok/deep/D.md", "pics/a.png"):
        assert box.run("check", path).err == ""
    assert "New.md is not among" in box.write({"New.md": GONE}).run("check", "--staged", "New.md").err


def test_only_node_modules_itself_is_passed_over(box):
    folders = ("about node_modules", "node_modules", "site/node_modules", "node_modules.old")
    box.commit({f"{folder}/N.md": "[[Kiln]]\n" for folder in folders})
    checked = ["about node_modules/N.md", "node_modules.old/N.md"]
    assert [path for path, _, _ in box.findings("--select", "broken-link")] == checked
    assert box.commit({"Kiln.md": "Hot.\n"}).run("mv", "Kiln.md", "Oven.md").code == 0
    assert sorted(path for path, text in box.tree().items() if text == b"[[Oven]]\n") == checked


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_pathspec_variables_change_nothing(box, kind):
    env = {f"GIT_{kind}_PATHSPECS": "1"}
    box.commit({"v/.obsidian/app.json": "{}", "v/A.md": "Text.\n", "v/Home.md": "[[A]]\n"})
    assert box.run("mv", "--commit", "v/A.md", "v/B.md", env=env)[::2] == (0, "")
    assert box.git("status", "--short") == ""
    assert box.write({"v/B.md": GONE}).findings("--since", "HEAD", env=env) == [("v/B.md", 1, "broken-link")]


def test_a_touched_file_is_unchanged_whatever_git_is_set_to(box):
    box.commit({"A.md": "Text.\n"}).git("config", "diff.autoRefreshIndex", "false")
    os.utime(box.root / "A.md", (1e9, 1e9))
    assert "0 files" in box.run("check", "--since", "HEAD").out


@posix_only
def test_an_old_git_is_named(box, tmp_path):
    box.commit({"A.md": GONE})
    git = tmp_path / "git"
    script = 'for last; do :; done; [ "$last" = version ] && exec echo git version 2.25.1'
    git.write_text(f'#!/bin/sh\n{script}\nexec "{shutil.which("git")}" "$@"\n')
    git.chmod(0o755)
    env = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    for args, code in (([], 1), (["--since", "HEAD"], 2)):
        outcome = box.run("check", *args, env=env)
        assert outcome.code == code
        assert "git 2.25 is too old to read history; install 2.30 or later" in outcome.err
