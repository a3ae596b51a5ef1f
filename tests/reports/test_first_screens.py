"""What a person sees of a vault with many findings, and at the end of a write."""

import re
import subprocess
import sys

import pytest

from sandbox import posix_only
from transcript import in_terminal


@pytest.fixture
def messy(box, monkeypatch):
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("NO_COLOR", "1")
    head = "---\ndate: 2020-01-01\ntype: t{0}\nstatus: s{0}\n---\n"
    text = head + "[[Shed]] [[Gone {0} " + "far " * 30 + "away]] #tag{0}\n\n> [!todo] x\n"
    return box.write({f"f{number}/Bed {number}.md": text.format(number) for number in range(40)})


@posix_only
def test_many_findings_fit_one_screen(messy):
    outcome = in_terminal(messy, [], 80)
    lines = outcome.out.splitlines()
    assert outcome.code == 1 and len(lines) < 50 and max(map(len, lines)) <= 80
    assert '"Shed"' in lines[0] and "40 places in 40 files: f0/Bed 0.md:6" in lines[1]
    assert "`vault-lint init`" in outcome.out and "`vault-lint check --format text`" in lines[-1]
    assert "init" not in in_terminal(messy.write({".vault-lint.toml": ""}), [], 80).out


@posix_only
def test_whoever_asks_for_the_list_gets_it(messy, monkeypatch):
    def listed(*args):
        return in_terminal(messy, ["check", *args], 80).out.count("error[")

    messy.stage({})
    assert [listed("--format", "text"), listed("--verbose"), listed("--staged")] == [80] * 3
    assert listed(*(f"f{number}/Bed {number}.md" for number in range(20))) == 40
    assert messy.run("check").out.count("error[") == 80
    monkeypatch.setenv("CI", "true")
    assert listed() == 80


def test_status_fits_80_lines_and_starts_with_what_to_do(messy):
    brief, whole = messy.run("status").out, messy.run("status", "--verbose").out
    assert len(brief.splitlines()) <= 80 < len(whole.splitlines())
    assert brief.index("Next actions") < brief.index("Overview") and "--verbose" in brief.splitlines()[-1]
    assert "Top tags" in whole


@pytest.mark.parametrize("flags", [(), ("--verbose",), ("--format", "markdown"), ("--format", "html")])
def test_no_note_is_overdue_without_a_schedule(messy, flags):
    assert not re.search("Overdue|Staleness", messy.run("status", *flags).out)
    assert "Overdue notes" in messy.run("status", "--stale-days", "30", *flags).out


@pytest.mark.parametrize("command", [("mv",), ("fix", "--move")])
def test_a_write_ends_with_what_it_could_not_rewrite(box, command):
    box.commit({"Kiln.md": "", "A.md": "[[Kiln]]\n", "B.md": '```dataviewjs\ndv.page("Kiln.md")\n```\n'})
    args = [sys.executable, "-m", "vault_lint", *command, "Kiln.md", "Oven.md"]
    done = subprocess.run(args, cwd=box.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert "B.md still mentions" in done.stdout.splitlines()[-1]
