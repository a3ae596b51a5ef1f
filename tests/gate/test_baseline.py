import pytest

NAME = ".vault-lint-baseline.json"


@pytest.fixture
def accepted(box):
    box.commit({"B.md": "[[Ghost]] [[Ghost]] %% [[Hidden]] %%\n", "A.md": "[[B#No]]\n"}).run(
        "--write-baseline"
    )
    return box


def test_it_is_sorted_a_line_per_finding_and_without_info(accepted):
    assert accepted.read(NAME) == (
        '{\n  "version": 1,\n  "findings": [\n'
        '    {"path": "A.md", "rule": "broken-heading", "about": "B.md", "subject": "#no"},\n'
        '    {"path": "B.md", "rule": "broken-link", "subject": "ghost", "count": 2}\n'
        "  ]\n}\n"
    )


def test_it_survives_edits_and_accepts_no_more(accepted):
    accepted.write({"B.md": "Intro\n\n[[Ghost]]\n[[ghost]]\n"})
    assert "3 findings in the baseline" in accepted.run().out
    assert accepted.write({"B.md": "[[Ghost]]\n" * 3}).findings() == [("B.md", 3, "broken-link")]
    assert len(accepted.findings("--all")) == 4


def test_the_gate_does_not_count_an_old_fault_twice(accepted):
    assert accepted.commit({}).stage({"B.md": "[[Ghost]]\n" * 3}).findings("--staged") == [
        ("B.md", 3, "broken-link")
    ]


def test_the_gate_accepts_what_is_baselined_in_the_same_commit(accepted):
    accepted.write({"C.md": "[[New]]"}).run("--write-baseline")
    assert accepted.stage({}).findings("--staged") == [(".vault-lint-baseline.json", 1, "weakened-check")]


def test_a_narrowed_run_rewrites_only_its_part(accepted):
    accepted.write({"A.md": "mended"}).run("check", "A.md", "--write-baseline")
    assert ("A.md" in accepted.read(NAME), "B.md" in accepted.read(NAME)) == (False, True)


@pytest.mark.parametrize(
    "text", ["<<<<<<< HEAD", '{"version": 2, "findings": []}', '{"version": 1, "findings": [3]}']
)
def test_a_damaged_baseline_is_named_and_can_be_rewritten(accepted, text):
    outcome = accepted.write({NAME: text}).run()
    assert (outcome.code, NAME in outcome.err) == (2, True)
    assert accepted.run("--write-baseline").code == accepted.run().code == 0


@pytest.mark.parametrize("new", ["crops/B.md", "Renamed.md"])
def test_it_follows_a_note_that_git_has_moved(accepted, new):
    text = accepted.read("B.md")
    accepted.commit({}).commit({"B.md": None, new: text, "A.md": f"[[{new}#No]]"})
    assert accepted.findings("--ignore", "commented-link") == []
    assert accepted.write({new: text + "[[Ghost]]"}).findings("--select", "broken-link") == [
        (new, 2, "broken-link")
    ]
