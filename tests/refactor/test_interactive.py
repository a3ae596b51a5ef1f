"""`fix --interactive`, driven through a pseudo-terminal, and the short report of plain `fix`."""

import os
import re
import select
import subprocess
import sys

import pytest

from sandbox import posix_only
from vault_lint.refactor.allowing import Allowances, _with_allowances

MENU, WRITE = "Finish here", "Write nothing"
VAULT = {
    "A.md": "[[Furnace|it]] [[Pond#Fish]] [[Shed]] [[Kiln#Gone]]\n![[gone*.png]] [[hen_house]]\n",
    "B.md": "[f](Furnace.md) [[Furnace]] [[Pond]]\n",
    "gear/Kiln.md": "## Heat\n",
    "Hen house.md": "Hens.\n",
    ".vault-lint.toml": "# Mine.\r\n[rules]\r\norphan-note = 'off'\r\n",
}


def drive(box, *steps, flags=()):
    """Each step is the text to wait for and the keys to press then. Returns the exit code and the screen."""
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "vault_lint", "fix", "--interactive", *flags]
    env = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "NO_COLOR": "1"}
    process = subprocess.Popen(command, cwd=box.root, env=env, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    screen = b""

    def read():
        assert select.select([ours], [], [], 30)[0], screen.decode()
        try:
            return os.read(ours, 1 << 16)
        except OSError:
            return b""

    try:
        for awaited, keys in steps:
            seen = len(screen)
            while awaited.encode() not in screen[seen:]:
                more = read()
                assert more, screen.decode()
                screen += more
            os.write(ours, keys.encode())
        screen += b"".join(iter(read, b""))
        return process.wait(), re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", screen.decode())
    finally:
        process.kill()
        process.wait()
        os.close(ours)


@posix_only
def test_every_kind_of_decision_ends_in_one_write_that_undo_takes_back(box):
    before = box.commit(VAULT).tree()
    code, screen = drive(
        box,
        ('"Furnace"', "/"),
        ("Esc goes back", "kil\r"),
        ('"Pond"', "c"),
        ("Create:", "\r"),
        ('"Shed"', "s"),
        ('"gone*.png"', "b"),
        ('"Shed"', "u"),
        ('"gone*.png"', "a"),
        ('"Gone"', "1"),
        (WRITE, "y"),
    )
    assert (code, "5 decisions." in screen, screen.count("+++ b/A.md")) == (0, True, 1)
    assert box.read("A.md") == "[[Kiln|it]] [[Pond#Fish]] Shed [[Kiln#Heat]]\n![[gone*.png]] [[Hen house]]\n"
    assert box.read("B.md") == "[f](gear/Kiln.md) [[Kiln]] [[Pond]]\n"
    assert box.read("Pond.md") == "# Pond\n\n## Fish\n"
    assert 'allow-missing = ["gone[*].png"]\r\n' in box.read(".vault-lint.toml")
    assert box.findings() == []
    assert (box.run("undo").code, box.tree()) == (0, before)


@posix_only
def test_ctrl_c_writes_nothing(box):
    before = box.commit(VAULT).tree()
    code, _ = drive(box, ('"Furnace"', "u"), ('"Pond"', "\x03"))
    assert (code, box.tree()) == (130, before)


@posix_only
def test_the_answers_are_kept_if_they_cannot_be_committed(box):
    box.commit({"A.md": "Old.\n"}).write({"A.md": "[[Two]] and more\n"})
    code, screen = drive(box, (MENU, "u"), ("without committing", "\r"), flags=["--commit"])
    assert (code, box.read("A.md")) == (0, "Two and more\n")
    assert "would include your uncommitted changes to A.md" in screen
    assert box.git("show", "HEAD:A.md").strip() == "Old."


@posix_only
def test_a_new_config_can_be_committed_and_a_refused_decision_is_asked_again(box):
    box.commit({"A.md": "[[One]] [[Two]]\n"})
    steps = ((MENU, "c"), ("Create:", "\x15../out\r"), ("outside the vault", "w"), (WRITE, "\r"))
    assert drive(box, *steps, flags=["--commit"])[0] == 0
    assert box.git("show", "HEAD:.vault-lint.toml") == 'unwritten-links = "warning"\n'


@posix_only
def test_a_capital_answers_for_all_causes_of_a_rule(box):
    text = "[[Greenhuose]] [[Wheelbarow]] [[One]] [[Two]] ![[a.png]] ![[b.png]] [[#Up]] [[#Down]]\n"
    box.commit({"A.md": text, "Greenhouse.md": "", "Wheelbarrow.md": ""})
    code, screen = drive(box, (MENU, "F"), ('"One"', "A"), ('"a.png"', "S"), ('"Up"', "A"), (WRITE, "y"))
    assert (code, "4 decisions." in screen) == (1, True)
    assert box.read("A.md").startswith("[[Greenhouse]] [[Wheelbarrow]] [[One]]")
    left = [(found["rule"], found["severity"]) for found in box.report()]
    assert left == [("missing-attachment", "error")] * 2 + [("broken-heading", "warning")] * 2


def test_without_a_terminal_it_is_refused(box):
    before = box.write(VAULT).tree()
    outcome = box.run("fix", "--interactive")
    assert (outcome.code, "needs a terminal" in outcome.err, box.tree()) == (2, True, before)


def test_nothing_else_loads_the_prompt_library(box):
    imports = box.write(VAULT).spawn("fix", env={"PYTHONPROFILEIMPORTTIME": "1"}).err
    assert "vault_lint.refactor.fix" in imports
    assert "prompt_toolkit" not in imports and "tomlkit" not in imports


@pytest.mark.parametrize(
    "config",
    [
        "",
        '\ufeffallow-missing = "Old" # one\n',
        'allow-missing = [\n  "Old", # why\n]\n[[overrides]]\nfiles = "x"\nrules = {}\n',
        'overrides = [{files = "x", rules = {}}]\n[rules]\n',
    ],
)
def test_allowances_fit_any_layout_of_the_config(box, config):
    allowances = Allowances(lowered=(("broken-heading", ("a [1].md",)),)).with_pattern("New")
    text = _with_allowances(config, allowances)
    box.write({".vault-lint.toml": text, "a [1].md": "[[New]] [[#No]]\n", "B.md": "[[#No]]\n"})
    found = box.report("--ignore", "bad-filename")
    assert [(one["path"], one["severity"]) for one in found] == [("B.md", "error"), ("a [1].md", "warning")]
    assert all(kept in text for kept in re.findall(r'\ufeff|"Old"|# \w+', config))


def test_plain_fix_counts_what_is_left_and_json_lists_it(box):
    out = box.write(VAULT).run("fix").out
    assert "fixed[broken-link]" in out and "error[" not in out
    assert (
        "Not fixed: 8 findings with 5 causes (6 broken-link, 1 broken-heading, 1 missing-attachment)." in out
    )
    assert box.run("fix", "--verbose").out.count("error[") == 8
    assert len(box.run("fix", "--format", "json").json["findings"]) == 8
