"""`fix`: what counts as evidence, and what each repair writes."""

import pytest

from sandbox import posix_only

NOTES = {
    "veg/Aubergine.md": "---\naliases: [Eggplant, Twice]\ntitle: Purple fruit\n---\n"
    "## Sowing time\n## Care\n",
    ".obsidian/app.json": "{}",
    "Hen house.md": "---\naliases: [Twice]\n---\n",
    "Greenhouse.md": "",
    "100%.md": "",
    "Q&A.md": "",
    "east/Rota.md": "",
    "west/Rota.md": "",
}
TABLE = "| a |\n|---|\n| {} |"


def fixed(box, text, *flags, config=""):
    """Also holds `check` to its marks, and `fix` to changing nothing the second time."""
    box.write({**NOTES, "Home.md": text + "\n", ".vault-lint.toml": config})
    marks = {found["fix"] for found in box.report()}
    assert box.run("fix", *flags).code in (0, 1)
    result = box.read("Home.md").removesuffix("\n")
    if "--unlink" not in flags:
        assert (result != text) == bool(marks & ({"safe", "unsafe"} if flags else {"safe"}))
    assert "Nothing to change" in box.run("fix", *flags).out
    return result


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Purple fruit#Care]] ![[Eggplant]]", "[[Aubergine#Care|Purple fruit]] ![[Aubergine]]"),
        ("---\nsee: '[[Eggplant]]'\n---", "---\nsee: '[[Aubergine|Eggplant]]'\n---"),
        ("[[hen_house]] [h](hen-house.md)", "[[Hen house]] [h](Hen%20house.md)"),
        ("[e](Eggplant.md) [p](Purple%20fruit.md)", "[e](veg/Aubergine.md) [p](veg/Aubergine.md)"),
        ("[s](Aubergine.md#sowing-time)", "[s](Aubergine.md#Sowing%20time)"),
        ("[[Aubergine #Care]]", "[[Aubergine#Care]]"),
        ("[[Eggplant#sowing-time]]", "[[Aubergine#Sowing time|Eggplant]]"),
        ("[h](Hen house.md) [p](100%.md)", "[h](Hen%20house.md) [p](100%25.md)"),
        (TABLE.format("[[Greenhouse|it]]"), TABLE.format("[[Greenhouse\\|it]]")),
        ("---\nsee: [[Greenhouse]] # c\n---", '---\nsee: "[[Greenhouse]]" # c\n---'),
        ("[[Greenhouse] is warm\n\n[[Hen house", "[[Greenhouse]] is warm\n\n[[Hen house]]"),
        (
            "[w](www.example.org) [m](me@example.org)",
            "[w](https://www.example.org) [m](mailto:me@example.org)",
        ),
        ("[q](Q%26A.md)", "[q](Q&A.md)"),
        ("[[1]](https://example.org)", "[\\[1\\]](https://example.org)"),
        ("> [!note]Hi\n\n> ![tip] Hi\n\n> [!todo Hi", "> [!note] Hi\n\n> [!tip] Hi\n\n> [!todo] Hi"),
    ],
)
def test_safe_fixes(box, before, after):
    assert fixed(box, before) == after


def test_a_link_gets_the_spelling_that_works_in_both_readers(box):
    before = "[a](Aubergine.md#Care) [g](greenhouse) [s](veg/Aubergine.md#Sowing%20time)"
    after = "[a](veg/Aubergine.md#Care) [g](Greenhouse.md) [s](veg/Aubergine.md#Sowing%20time)"
    assert fixed(box, before, config='reader = "both"') == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[[Greenhuose|it]]", "[[Greenhouse|it]]"),
        ("[[fruit/Aubergine]]", "[[veg/Aubergine]]"),
        ("[[old/hen-house]]", "[[Hen house]]"),
        ("[[Aubergine#Sowing tmie]]", "[[Aubergine#Sowing time]]"),
        ("[[Rota]] [r](Rota.md)", "[[east/Rota]] [r](east/Rota.md)"),
    ],
)
def test_a_guess_needs_consent(box, before, after):
    assert fixed(box, before) == before
    assert "--unsafe-fixes would make" in box.run("fix").out
    assert fixed(box, before, "--unsafe-fixes") == after


@pytest.mark.parametrize(
    "text",
    [
        "[[Twice]] [[old/Rota]] [[old/Greenhuose]] [[Eggplant#Nothing]]",
        "[s](veg/Aubergine.md#sowing-time) [f](veg/)",
        "## [[#Sowing time|x]]",
        "[n](No such note.md) [[Greenhouse is warm\n\n> ![note](Greenhouse.md)",
        "[[Eggplant]] %% vault-lint: ignore[broken-link] %%\n\n%% [[Eggplant]] %% `[[Eggplant]]`",
    ],
)
def test_without_one_clear_answer_nothing_is_fixed(box, text):
    assert fixed(box, text, "--unsafe-fixes") == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "[[No#part]] [the *plan*](no.md) [[no.pdf]] [[Eggplant]]",
            "No > part the *plan* no.pdf [[Aubergine|Eggplant]]",
        ),
        (TABLE.format("[[No\\|it]]"), TABLE.format("it")),
        ("[[1. Intro]]\n\n- [[No|# one]]", "1\\. Intro\n\n- \\# one"),
        ("---\nsee: '[[No]]'\n---", "---\nsee: 'No'\n---"),
        ("[[<id>]] [[__init__]] [[a_b_c]] [[No|#one]]", r"\<id> \_\_init\_\_ a_b_c \#one"),
        ("[[No|a *b*]] [<b>c</b>](no.md)", "a *b* <b>c</b>"),
        ("[![i](Greenhouse.md)](no.md)", "![i](Greenhouse.md)"),
        ("![[No]] [[Daily/1]] [[Aubergine#No]] [r][1]\n\n[1]: no.md", None),
        ("[[No]] %% vault-lint: ignore[broken-link] %%", None),
    ],
)
def test_unlink(box, before, after):
    assert fixed(box, before, "--unlink", config='allow-missing = ["Daily/*"]') == (after or before)


def test_paths_rules_and_exclusions_narrow_what_is_fixed(box):
    text = "[[Eggplant]]\n\n> [!note]Hi\n"
    box.write(
        {
            **NOTES,
            ".vault-lint.toml": 'exclude = ["a/old/"]',
            "a/A.md": text,
            "a/old/B.md": text,
            "C.md": text,
        }
    )
    box.run("fix", "a", "--select", "malformed-callout")
    assert [box.read(path) for path in ("a/A.md", "a/old/B.md", "C.md")] == [
        text.replace("]H", "] H"),
        text,
        text,
    ]


@posix_only
def test_bad_names_are_moved_with_their_links(box):
    box.commit({"a: b/Bed #2.md": "Leeks.\n", "x?.md": "", "x.md": "", "Home.md": "[[Bed #2]]\n"})
    assert "--unsafe-fixes would make 1 more fix." in box.run("fix").out
    box.run("fix", "--unsafe-fixes")
    assert box.git("ls-files").splitlines() == ["Home.md", "a b/Bed 2.md", "x.md", "x?.md"]
    assert box.read("Home.md") == "[[Bed 2]]\n"
    assert box.run("undo").code == 0
    assert box.git("status", "--short") == ""


def test_a_dropped_fix_is_made_once_another_has_cleared_its_way(box):
    box.write({"Bed #2.md": "Leeks.\n", "Home.md": "> [!note][[Bed #2]]\n"})
    assert "dropped" not in box.run("fix", "--unsafe-fixes").out
    assert box.read("Home.md") == "> [!note] [[Bed 2]]\n"


def test_a_fix_that_stays_dropped_is_reported_once(box):
    box.write({**NOTES, "Home.md": "[[1]](no.md) [[Eggplant]] [[No]]\n"})
    assert box.run("fix", "--unlink").out.count("dropped") == 1


def test_repairs_and_moves_are_one_write(box):
    box.commit({**NOTES, "Home.md": "[[Eggplant]] [h](Hen house.md)\n"})
    before = box.tree()
    assert (
        box.run("fix", "--move", "veg/Aubergine.md", "Brinjal.md", "--move", "Hen house.md", "yard/").code
        == 0
    )
    assert box.read("Home.md") == "[[Brinjal|Eggplant]] [h](yard/Hen%20house.md)\n"
    assert box.run("undo").code == 0
    assert box.tree() == before
    assert (box.run("fix", "--move", "Home.md", "Greenhouse.md").code, box.tree()) == (2, before)


def test_another_apps_links_are_left_alone(box):
    box.write({"dendron.yml": ""})
    assert fixed(box, "[[Eggplant]] [[No]]", "--unlink") == "[[Eggplant]] [[No]]"
