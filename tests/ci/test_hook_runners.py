"""The set-ups of docs/ci.md, installed by the real runners and run by real git."""

import re
import shutil
import subprocess

import pytest

from sandbox import PROJECT, posix_only

PAGE = (PROJECT / "docs/ci.md").read_text("utf-8")
SECTIONS = PAGE.split("\n## Other hook runners\n")[1].split("\n## ")[0].split("\n### ")[1:]


def shell(box, command):
    done = subprocess.run(command, shell=True, cwd=box.root, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@posix_only
@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.partition("\n")[0])
def test_commits_and_merges_are_gated(box, section):
    install = re.search(r"In each clone, run `(.*?)`", section)[1]
    if not shutil.which(program := install.split()[0]):
        pytest.skip(f"{program} is not installed")
    files = dict.fromkeys(
        re.findall(r"\sas\s`(.*?)`", section), re.search(r"(?s)```\w+\n(.*?)```", section)[1]
    )
    box.commit({**files, "Kiln.md": "Hot.\n", "Glaze.md": "Wet.\n", "Hub.md": "[[Kiln]] [[Long gone]]\n"})
    for branch, change in {"linking": {"A.md": "[[Glaze]]\n"}, "faulty": {"B.md": "[[Theirs]]\n"}}.items():
        box.git("switch", "-qc", branch, "main")
        box.commit(change)
    box.git("switch", "-q", "main")
    assert shell(box, install)[0] == 0

    code, said = shell(box, "git add -A && git rm -q Kiln.md && git commit -m delete")
    assert code and "Kiln.md is deleted in this commit" in said and "Long gone" not in said, said
    for command in ("checkout HEAD Kiln.md", "rm Glaze.md", "commit -m unused", "merge --no-edit faulty"):
        code, said = shell(box, f"git {command}")
        assert code == 0, said
    for command in ("merge --no-edit linking", "commit --no-edit"):
        code, said = shell(box, f"git {command}")
        assert code and "A.md:1:1" in said and "Theirs" not in said, said
