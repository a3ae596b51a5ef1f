"""The examples on each rule's page, as `vault-lint rule NAME` prints them."""

import json
import re
import subprocess
import sys

import pytest

from sandbox import PROJECT
from stored import assert_section
from transcript import changes

LISTING = subprocess.check_output([sys.executable, "-m", "vault_lint", "rule", "--format", "json"])
RULES = [rule["name"] for rule in json.loads(LISTING)["rules"]]
MIF_RULES = [rule["name"] for rule in json.loads(LISTING)["rules"] if rule["group"] == "mif"]


def in_full(text):
    """An example too long to print says "(101 lines of text)"."""
    return re.sub(r"\((\d+) lines of text\)\n", lambda found: "Text.\n" * int(found[1]), text)


def stage_example(box, name, verdict):
    """Returns the flags that run the rule alone."""
    files, page = {}, box.run("rule", name).out
    for title in ("Given", verdict):
        section = page.partition(f"\n{title}:\n")[2].partition("\n\n")[0] + "\n"
        for path, text in re.findall(r"^  (\S.*)\n((?:    \|.*\n)*)", section, re.MULTILINE):
            files[path] = in_full(re.sub(r"^    \| ?", "", text, flags=re.MULTILINE))
        if name == "weakened-check" and title == "Given":
            box.commit(files)
    assert files
    try:
        box.write(files)
    except OSError:
        pytest.skip("this file system refuses the example's file names")
    if box.tree().keys() != files.keys():
        pytest.skip("this file system folds the example's file names")
    box.stage({})
    profile = ("--profile", "mif") if name in MIF_RULES else ()  # their examples are too short to detect
    if name == "weakened-check":
        return "--select", name, "--staged"
    return "--select", name, "--today", "2026-06-01", *profile


def shown(found):
    place = "{path}:{line}:{column}-{end_line}:{end_column}".format(**found)
    if "not valid JSON" in found["message"]:  # the column is Python's, and differs from 3.13 on
        place = "{path}:{line}".format(**found)
    mark = f" [{found['fix']} fix]" if found["fix"] else ""
    return f"{place}: {found['severity']}: {found['message']}{mark}\n"


@pytest.mark.parametrize("name", RULES)
def test_a_good_example_passes(box, name):
    assert box.report(*stage_example(box, name, "Good")) == []


@pytest.mark.parametrize("name", RULES)
def test_a_bad_example_is_reported_and_its_fix_settles(box, name):
    flags = stage_example(box, name, "Bad")
    findings, before = box.report(*flags), box.tree()
    assert {found["rule"] for found in findings} == {name}

    box.run("fix", "--unsafe-fixes", *flags)
    fixed = box.tree()
    assert (fixed != before) == any(found["fix"] for found in findings)
    if fixed != before:
        left = box.report(*flags)
        assert len(left) < len(findings) and not any(found["fix"] for found in left)
        box.run("fix", "--unsafe-fixes", *flags)
        assert box.tree() == fixed

    text = "".join([*map(shown, findings), *changes(before, fixed)])
    assert_section("rules.txt", name, text, RULES)


def test_the_rules_page_is_current(box):
    page = (PROJECT / "docs/rules.md").read_text("utf-8")
    assert box.run("rule", "--format", "markdown").out == page, "run `make docs`"


def test_rule_explains_one_rule_and_corrects_a_name(box):
    assert "[[Leak]]" in box.run("rule", "broken-link").out
    listing = box.run("rule").out
    assert all(name in listing for name in RULES)
    misspelt = box.run("rule", "broken-lnik")
    assert (misspelt.code, 'did you mean "broken-link"' in misspelt.err) == (2, True)
