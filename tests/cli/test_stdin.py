"""`check --stdin-filename`."""

import pytest

from conversations import VAULT, run_with_stdin


def found(box, data, name, *args, **where):
    outcome = run_with_stdin(box, data, "check", "--stdin-filename", name, "--format", "json", *args, **where)
    return [(one["path"], one["line"], one["rule"]) for one in outcome.json["findings"]]


@pytest.mark.parametrize("in_git", [True, False])
def test_stdin_stands_in_for_the_file_and_is_not_remembered(box, in_git):
    before = (box.commit if in_git else box.write)(VAULT).tree()
    text = "\ufeff# New\r\n[[Hub]] [[#New]]\r\n[[#Heat]]\r\n".encode()
    assert found(box, text, "Kiln.md") == [("Kiln.md", 3, "broken-heading")]
    assert found(box, b"Fine.\n", box.root / "Hub.md", "-", cwd="..") == []
    assert (box.tree(), box.findings()) == (before, [("Hub.md", 2, "broken-link")])


def test_the_file_need_not_exist_and_may_be_in_a_nested_vault(box):
    box.commit({**VAULT, "in/.obsidian/app.json": "{}", "in/Own.md": "Text.\n"})
    assert found(box, b"[[Own]]\n[[Gone]]\n[[A]]\n", "in/new/A.md") == [("in/new/A.md", 2, "broken-link")]


def test_exclusions_and_the_baseline_hold(box):
    box.write({**VAULT, ".vault-lint.toml": 'exclude = ["Old/"]\n'}).run("check", "--write-baseline")
    assert found(box, b"[[Gone]]\n", "Old/A.md") == found(box, b"[[Old ghost]]\n", "Hub.md") == []
    assert found(box, b"[[Old ghost]]\n", "Hub.md", "--all") == [("Hub.md", 1, "broken-link")]


@pytest.mark.parametrize("other", ["--staged", "--hook", "--write-baseline", "Hub.md"])
def test_it_goes_with_no_other_choice_of_files(box, other):
    outcome = run_with_stdin(box.commit(VAULT), b"", "check", "--stdin-filename", "Kiln.md", other)
    assert outcome.code == 2 and "checks one file" in outcome.err
