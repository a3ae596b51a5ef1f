"""A change that hides its own new findings says so."""

import pytest

CONFIG, BASELINE = ".vault-lint.toml", ".vault-lint-baseline.json"
VAULT = {".obsidian/app.json": "{}", CONFIG: "", "Notes/Old.md": "![[old.png]]\n", "Notes/Kiln.md": "Hot.\n"}
BROKEN = {"Notes/New.md": "[[Nowhere at all]]\n"}
OFF = '[rules]\nbroken-link = "off"\n'
SCHEMA = '[[schemas]]\nfiles = "Notes/New.md"\nschema = "note.json"\n'
STRICT = {CONFIG: SCHEMA, "note.json": '{"$ref": "base.json"}', "base.json": '{"required": ["stage"]}'}
PLAIN = {"Notes/New.md": "Text.\n"}


def weakenings(box, *flags):
    return [found for found in box.report(*flags or ["--staged"]) if found["rule"] == "weakened-check"]


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({}, {CONFIG: OFF, **BROKEN}),
        ({}, {CONFIG: OFF + 'weakened-check = "off"\n', **BROKEN}),
        ({}, {CONFIG: OFF.replace("off", "warning"), **BROKEN}),
        ({}, {CONFIG: 'exclude = ["Notes/New.md"]\n', **BROKEN}),
        ({}, {CONFIG: 'allow-missing = ["Nowhere*"]\n', **BROKEN}),
        ({}, {CONFIG: 'unwritten-links = "info"\n', **BROKEN}),
        ({}, {CONFIG: '[[overrides]]\nfiles = "Notes/**"\nrules = { broken-link = "info" }\n', **BROKEN}),
        ({}, {CONFIG: 'reader = "logseq"\n', **BROKEN}),
        ({}, {CONFIG: 'profile = "okf"\n', "Notes/New.md": "---\ntype: Note\n---\n[a](gone.md)\n"}),
        ({}, {"Notes/" + CONFIG: OFF, **BROKEN}),
        ({".obsidian/app.json": None, "Few/A.md": "A.\n"}, {CONFIG: 'vault = "Few"\n', **BROKEN}),
        (STRICT, {CONFIG: "", **PLAIN}),
        (STRICT, {CONFIG: None, **PLAIN}),
        (STRICT, {"base.json": "{}", **PLAIN}),
    ],
)
def test_each_way_to_hide_a_new_finding_is_reported(box, before, change):
    box.write(VAULT).commit(before).stage(change)
    for flags in (["--staged"], ["--since", "HEAD"]):
        [found] = weakenings(box, *flags)
        assert (found["path"], found["line"], found["severity"]) == (next(iter(change)), 1, "warning")
        assert "hides 1 finding" in found["message"] and "Notes/New.md:" in found["message"]


def test_the_baseline_may_take_old_findings_and_not_new_ones(box):
    box.commit(VAULT).run("check", "--write-baseline")
    assert box.stage({}).findings("--staged") == []
    box.write(BROKEN).run("check", "--write-baseline")
    assert box.stage({}).findings("--staged") == [(BASELINE, 1, "weakened-check")]
    annotation = box.run("check", "--staged", "--format", "github").out
    assert f"file={BASELINE},line=1" in annotation and "Nowhere at all" in annotation
    assert "old.png" not in annotation
    assert [box.run("check", "--staged", *flags).code for flags in ([], ["--strict"])] == [0, 1]
    assert box.findings("--staged", "--ignore", "weakened-check") == []


def test_baselining_what_a_stricter_config_finds_in_old_text_weakens_nothing(box):
    box.commit({**VAULT, **PLAIN}).write(STRICT).run("check", "--write-baseline")
    assert box.stage({}).findings("--staged") == []


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({}, {CONFIG: '[rules]\nmissing-attachment = "off"\n', **PLAIN}),
        ({}, {CONFIG: "# A comment.\n", **BROKEN}),
        ({CONFIG: OFF}, BROKEN),
        ({CONFIG: "broken ["}, {CONFIG: OFF, **BROKEN}),
        ({CONFIG: '[rules]\nweakened-check = "off"\n'}, {CONFIG: OFF + 'weakened-check = "off"\n', **BROKEN}),
    ],
)
def test_other_changes_weaken_nothing(box, before, change):
    assert weakenings(box.commit(VAULT | before).stage(change)) == []


def test_a_first_commit_and_a_merged_config_weaken_nothing(box):
    assert weakenings(box.stage({**VAULT, CONFIG: OFF, **BROKEN})) == []
    box.commit({CONFIG: "", "Notes/New.md": None}).git("switch", "-qc", "lenient")
    box.commit({CONFIG: OFF, **BROKEN}).git("switch", "-q", "main")
    box.commit({"Other.md": "Text.\n"}).git("merge", "--no-commit", "lenient")
    assert weakenings(box) == []


def test_the_earlier_settings_results_follow_later_edits(box):
    box.commit(VAULT | STRICT).write({"base.json": "{}"})
    for text, count in (("Text.\n", 1), ("---\nstage: done\n---\n", 0), ("More.\n", 1)):
        assert len(weakenings(box.write({"Notes/New.md": text}), "--since", "HEAD")) == count
        assert box.findings("Notes/New.md") == []


def test_a_removed_convention_counts(box):
    box.commit({**VAULT, CONFIG: '[[conventions]]\nfiles = "Notes/**"\nforbid = ["TODO"]\n'})
    [found] = weakenings(box.stage({CONFIG: "", "Notes/New.md": "TODO\n"}))
    assert "convention-violation" in found["message"]


def test_the_owner_can_make_it_an_error(box):
    box.commit({**VAULT, CONFIG: '[rules]\nweakened-check = "error"\n'}).stage({CONFIG: OFF, **BROKEN})
    assert box.run("check", "--staged").code == 1


@pytest.mark.parametrize("output_format", ["text", "grouped", "sarif", "gitlab", "markdown"])
def test_a_deleted_config_can_be_reported(box, output_format):
    box.commit(VAULT | STRICT).stage({CONFIG: None, **PLAIN})
    assert "weakened-check" in box.run("check", "--staged", "--format", output_format).out
