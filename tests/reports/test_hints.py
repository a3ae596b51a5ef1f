"""A command that is printed as a hint works when pasted, from where the user stands."""

import re
import shlex

import pytest

from sandbox import Sandbox, posix_only

pytestmark = posix_only
NOTES = {
    "Leek.md": "---\ndate: 2020-01-01\n---\n## Sowing\n",
    "Plan.md": "[[Leek#sowing!]] [[Leek.md ]] [x](Red onion.md)\n",
}


def pasted(box, outcome, name, **where):
    [command] = re.findall(rf"`vault-lint ({name}[^`]*)`", outcome.out)
    return box.run(*shlex.split(command.replace("NOTE", "Leek")), **where)


@pytest.fixture
def vault(box):
    """A repository that the current folder is outside of."""
    return Sandbox(box.root / "my notes").commit({**NOTES, "Red onion.md": "Text.\n"})


@pytest.mark.parametrize("naming", [("--vault", "../my notes"), ("../my notes/Plan.md",)])
def test_fix_and_undo_from_outside(box, vault, naming):
    (box.root / "elsewhere").mkdir()
    before = vault.tree()
    fixed = pasted(box, box.run("check", *naming, cwd="elsewhere"), "fix", cwd="elsewhere")
    assert vault.tree() != before
    assert pasted(box, fixed, "undo", cwd="elsewhere").code == 0
    assert vault.tree() == before


def test_a_stamp_from_outside(box, vault):
    stamped = pasted(box, box.run("review", "--vault", "my notes", "--format", "markdown"), "review")
    assert "reviewed:" in vault.read("Leek.md")
    assert box.run(*shlex.split(re.findall("vault-lint (undo.*) reverts", stamped.out)[0])).code == 0


def test_a_fix_on_request_keeps_its_rule(box):
    box.commit({"index.md": "---\nokf_version: 0.2\n---\n", "a.md": "---\ntype: A\n---\n"})
    pasted(box, box.run("check", "--select", "outdated-index"), "fix")
    assert "(a.md)" in box.read("index.md")


@pytest.mark.parametrize("flags", [("--strict",), ("--strict", "--select", "empty-note")])
def test_a_strict_hook_says_why_it_failed_and_advises_a_check_that_fails_too(box, flags):
    box.commit({".vault-lint.toml": 'unwritten-links = "warning"\n'}).stage({"A.md": "[[Pond]]", "B.md": ""})
    hook = box.run("check", "--hook", *flags, env={"GIT_INDEX_FILE": ".git/index"})
    assert (hook.code, pasted(box, hook, "check --staged").code) == (1, 1)
    assert "because it runs with --strict" in hook.out and "unwritten-links" not in hook.out


@pytest.mark.parametrize("how", ["commit", "write"])
def test_undo_from_a_subfolder_needs_no_flag(box, how):
    before = getattr(box, how)({".vault-lint.toml": "", "Crops/Leek.md": "Text."}).tree()
    moved = box.run("mv", "Leek.md", "Onion.md", cwd="Crops")
    assert "Moved 1 file. `vault-lint undo` reverts this." in moved.out
    assert pasted(box, moved, "undo", cwd="Crops").code == 0 and box.tree() == before
