"""What a repository holds cannot steer where output goes, or what a CI runner does with it."""

import os
import re
import subprocess
import sys

import pytest

from sandbox import posix_only
from vault_lint.cli import cli

NOTES = {"Hen house.md": "x\n", "A.md": "[[hen-house]]\n"}
ARGUMENTS = {"mv": ["A.md", "B.md"]}
WITH_OUTPUT = [
    name
    for name in cli.list_commands(None)
    if any("--output" in param.opts for param in cli.get_command(None, name).params)
]
RUNNER = {"GITHUB_ACTIONS": "true"}


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "outside").mkdir()
    (folder / "report").write_text("precious")
    return folder


@posix_only
@pytest.mark.parametrize("command", WITH_OUTPUT)
@pytest.mark.parametrize("output", ["report", "out/report", "out/new", "dangling", "mine", "out/../new"])
def test_output_follows_no_committed_symlink(box, outside, command, output):
    for name, target in {"report": outside / "report", "out": outside, "dangling": outside / "new"}.items():
        (box.root / name).symlink_to(target)
    box.commit(NOTES)
    (box.root / "mine").symlink_to("report")
    before = box.tree()
    outcome = box.run(command, *ARGUMENTS.get(command, ()), "--output", output)
    assert (outcome.code, "is a symlink" in outcome.err) == (2, True)
    assert (os.listdir(outside), (outside / "report").read_text()) == (["report"], "precious")
    assert box.tree() == before


@posix_only
def test_output_follows_no_symlink_of_a_vault_outside_git(box, outside):
    (box.write({**NOTES, ".obsidian/app.json": "{}", "sub/B.md": ""}).root / "out").symlink_to(outside)
    assert box.run("check", "-o", "out/report").code == 2
    assert box.run("check", "-o", "../out/report", cwd="sub").code == 2
    assert (outside / "report").read_text() == "precious"


@posix_only
def test_output_follows_symlinks_of_the_users_own(box, outside, tmp_path):
    box.commit({**NOTES, ".gitignore": "build\n"})
    for link in (box.root / "build", box.root / "mine", tmp_path / "elsewhere"):
        link.symlink_to(outside)
        assert box.run("check", "-o", link / link.name).code == 1
        assert "hen-house" in (outside / link.name).read_text()


@pytest.mark.parametrize("command", [["fix"], ["mv", "Hen house.md", "Coop.md"]])
@pytest.mark.parametrize("text", ["::error::x", "a ##[error]x", "a\r::error::x", "\xa0::error::x"])
def test_a_runner_takes_no_command_from_a_diff(box, command, text):
    box.commit({**NOTES, "A.md": f"{text}\n[[hen-house]] [[Hen house]]\n"})
    plain = box.run(*command, "--dry-run", env={"GITHUB_ACTIONS": ""}).out
    guarded = box.run(*command, "--dry-run", env=RUNNER).out
    assert text in plain
    assert re.fullmatch(r"::stop-commands::(\w{32})\n(.*)::\1::\n", guarded, re.DOTALL)[2] == plain
    subprocess.run(["git", "apply"], input=guarded.encode(), cwd=box.root, check=True)
    assert box.read("A.md").startswith(text) and box.git("status", "--porcelain")


def test_a_diff_that_is_harmless_or_saved_has_nothing_added(box, tmp_path):
    box.commit({**NOTES, "A.md": "due:: today\n[[hen-house]]\n"})
    assert box.run("fix", "--dry-run", env=RUNNER).out.startswith("diff --git")
    box.write({"A.md": "::error::x\n[[hen-house]]\n"})
    with (tmp_path / "patch").open("wb") as file:
        command = [sys.executable, "-m", "vault_lint", "fix", "--dry-run"]
        subprocess.run(command, cwd=box.root, env=os.environ | RUNNER, stdout=file)
    assert (tmp_path / "patch").read_bytes().decode() == box.run(
        "fix", "--dry-run", env={"GITHUB_ACTIONS": ""}
    ).out


def test_a_dry_run_as_json_holds_no_command(box):
    box.commit({**NOTES, "##[error]B.md": "[[hen-house]]"})
    outcome = box.run("fix", "--dry-run", "--format", "json", env=RUNNER)
    assert ("[error]B.md" in outcome.out, "##[" in outcome.out + outcome.err) == (True, False)
