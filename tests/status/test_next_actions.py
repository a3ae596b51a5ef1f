"""`status` leads to the commands that repair the vault."""

import shlex


def report(box, *flags):
    return box.run("status", "--format", "json", *flags).json


def commands(box, *flags):
    return [action["command"] for action in report(box, *flags)["actions"]]


def test_fix_comes_first_while_it_repairs_anything(box):
    box.write({"Hen house.md": "Hens.", "A.md": "[[hen-house]] " + "".join(f"[[No {n}]]" for n in range(10))})
    assert commands(box)[:2] == ["vault-lint fix", "vault-lint fix --interactive"]
    box.run("fix")
    assert "vault-lint fix" not in commands(box)


def test_a_likely_twin_comes_with_the_command_that_merges_it(box):
    box.write({"A.md": "#allium #vitamin-a", "B.md": "#allium #vitamin-a", "C.md": "#alium #vitamin-d"})
    assert report(box)["sections"]["tags"]["merges"] == ["vault-lint rename tag alium allium"]
    assert box.run(*shlex.split(commands(box, "--today", "2026-03-01")[0])[1:]).code == 0
    assert box.read("C.md") == "#allium #vitamin-d"


def test_only_a_budget_that_someone_set_urges_a_re_read(box):
    box.write({"A.md": "---\ncreated: 2020-01-01\n---\nOld."})
    assert not any("review" in command for command in commands(box))
    assert commands(box.write({".vault-lint.toml": "[review]\ndays = 30\n"})) == ["vault-lint review"]


def test_a_note_without_a_date_is_as_old_as_its_last_commit(box):
    box.commit({"A.md": "Text.", "B.md": "---\ncreated: 2999-12-30\n---\n"}).write({"New.md": "Text."})
    ages = report(box, "--today", "2999-12-31")["sections"]["contents"]["by_age"]
    assert {age for age, count in ages.items() if count == 1} == {"0-6 days", "A year or more", "No date"}
