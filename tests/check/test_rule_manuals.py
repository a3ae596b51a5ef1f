import re

import pytest

from sandbox import PROJECT
from vault_lint.profiles import all_rules
from vault_lint.rules.manual import manual_of


def in_full(text):
    """An example too long to print says "(101 lines of text)"."""
    return re.sub(r"\((\d+) lines of text\)\n", lambda found: "Text.\n" * int(found[1]), text)


def rules_found(box, name, files):
    try:
        box.write({path: in_full(text) for path, text in files.items()})
    except OSError:
        pytest.skip("this file system refuses the example's file names")
    if box.tree().keys() != files.keys():
        pytest.skip("this file system folds the example's file names")
    return {rule for _, _, rule in box.stage({}).findings("--select", name, "--today", "2026-06-01")}


@pytest.mark.parametrize("name", all_rules())
@pytest.mark.parametrize("verdict", ["Bad", "Good"])
def test_a_rules_examples_are_true(box, name, verdict):
    examples = manual_of(all_rules()[name]).examples
    found = rules_found(box, name, {**examples.get("Given", {}), **examples[verdict]})
    assert found == ({name} if verdict == "Bad" else set())


def test_the_rules_page_is_current(box):
    page = (PROJECT / "docs/rules.md").read_text("utf-8")
    assert box.run("rule", "--format", "markdown").out == page, "run `make docs`"


def test_rule_explains_one_rule_and_corrects_a_name(box):
    assert "[[Leak]]" in box.run("rule", "broken-link").out
    assert all(name in box.run("rule").out for name in all_rules())
    misspelt = box.run("rule", "broken-lnik")
    assert (misspelt.code, 'did you mean "broken-link"' in misspelt.err) == (2, True)
