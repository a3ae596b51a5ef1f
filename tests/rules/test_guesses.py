"""What is taken for a typo, and the repairs that need no guess."""

import pytest

from sandbox import posix_only
from vault_lint.model.typos import Likeness, likeness

SIBLINGS = """
    Vitamin A/Vitamin D, Chapter 12/Chapter 13, Chapter ２/Chapter ３, Henry VII/Henry VIII,
    Notes on C++/Notes on C, Security+/Security, Blood type A-/Blood type A, Zone -5/Zone 5, Plan B/Plan,
    Cat food/Rat food, Stone wall/Stone ball, Typical soils/Atypical soils, Microclimates/Macroclimates,
    Hypertension/Hypotension, Encryption/Decryption, Unsorted seeds/Sorted seeds,
    Sodium nitrate/Sodium nitrite, Employer duties/Employee duties, DHCP/DSCP, LDAPS/LDAP,
    https setup/http setup, UDP Spoofing/IP Spoofing, Bed of roses/Bed roses,
    机器学习方法/机器学习算法, 北京大学/南京大学, かきの木/かぎの木,
    日本語入門/日本語入門書, 中国历史/国中历史, Rootkit/Bootkit
"""
TYPOS = """
    Greenhuose/Greenhouse, Greenhose/Greenhouse, Greenhoose/Greenhouse, reenhouse/Greenhouse, Klin/Kiln,
    Acomodation/Accommodation, Crème brulee/Crème brûlée, Tomatoes/Tomato, Berry/Berries,
    Care of teh soil/Care of the soil, Compost heap./Compost heap, Теплитца/Теплица,
    Raised Beds/raised-bed, APIs/API
"""


def pairs(text):
    return [pair.strip().split("/") for pair in text.split(",")]


def test_siblings_and_typos_are_told_apart():
    assert [pair for pair in pairs(SIBLINGS) if likeness(*pair) or likeness(*pair[::-1])] == []
    assert [pair for pair in pairs(TYPOS) if likeness(*pair) < Likeness.LIKELY] == []


def test_a_sibling_gets_no_fix_and_stays_an_unwritten_link(box):
    names = pairs(SIBLINGS)
    box.write({f"{meant}.md": "Text.\n" for _, meant in names})
    box.write({"Home.md": "".join(f"[[{name}]]\n" for name, _ in names)})
    found = box.write({".vault-lint.toml": 'unwritten-links = "warning"'}).report()
    assert [(one["severity"], one["fix"]) for one in found] == [("warning", None)] * len(names)


def marks(box, files):
    found = box.write({".vault-lint.toml": 'unwritten-links = "warning"', **files}).report()
    return [(one["severity"], one["fix"], "did you mean" in one["message"]) for one in found]


def test_a_short_name_gets_only_a_hint(box):
    assert marks(box, {"Leek.md": "", "A.md": "[[Leak]]"}) == [("warning", None, True)]


def test_a_name_that_several_notes_spell_alike_needs_a_clearer_slip(box):
    assert marks(box, {"Planet.md": "", "A.md": "[[Plant]]"}) == [("error", "unsafe", True)]
    assert marks(box, {"B.md": "[[Plant]]", "C.md": "[[plant]]"}) == [("warning", None, True)] * 3
    assert marks(box, {f"{name}.md": "[[Plnaet]]" for name in "ABC"}) == [("error", "unsafe", True)] * 3


def test_a_word_from_another_name_is_spelt_right(box):
    files = {"Planet care.md": "", "Plant pots.md": "", "A.md": "[[Plant care]]"}
    assert marks(box, files) == [("warning", None, True)]


def test_a_sibling_heading_gets_no_fix(box):
    box.write({"A.md": "## Vitamin D\n## Step 11\n[[#Vitamin A]] [[#Step 1]]\n"})
    assert [one["fix"] for one in box.report()] == [None, None]


FILES = {
    "Tom's shed.md": "",
    "“Old” barn.md": "",
    "hen-house.md": "## Roof\n",
    "Kiln.md": "",
    "Töpfe.md": "",
    "_res/May/a b.png": "",
    "_res/June/a b.png": "",
}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('[[Tom’s shed]] [["Old" barn]]', "[[Tom's shed]] [[“Old” barn]]"),
        (
            r"![[_res\May\a b.png|20]] ![[.\_res\June/a b.png]]",
            "![[_res/May/a b.png|20]] ![[./_res/June/a b.png]]",
        ),
        (r"![](.\_res\May\a%20b.png)", "![](./_res/May/a%20b.png)"),
        ("[[T%C3%B6pfe]] ![[May/a%20b.png]]", "[[Töpfe]] ![[_res/May/a b.png]]"),
        ("![](_res/May/a%2520b.png)", "![](_res/May/a%20b.png)"),
        ("[[Hen House#Roof]] [[Hen House|it]]", "[[hen-house#Roof|Hen House]] [[hen-house|it]]"),
        ("![[Hen House]] [[hen_house]]", "![[hen-house]] [[hen-house]]"),
        ("| a |\n|---|\n| [[Hen House]] |", "| a |\n|---|\n| [[hen-house\\|Hen House]] |"),
        (
            "[[Kiln]］ a\n\n[[Kiln】】 b\n\n[[Kiln}} c",
            "[[Kiln]] a\n\n[[Kiln]] b\n\n[[Kiln]] c",
        ),
        ("![[a%20b.png]]", "![[a%20b.png]]"),
    ],
)
def test_safe_repairs(box, before, after):
    box.write({**FILES, "Home.md": before}).run("fix")
    assert box.read("Home.md") == after


def test_a_label_does_not_keep_the_typo(box):
    box.write({**FILES, "Home.md": "[[Hen Huose]] [[Hen Houses]]"}).run("fix", "--unsafe-fixes")
    assert box.read("Home.md") == "[[hen-house|Hen House]] [[hen-house|Hen Houses]]"


def test_an_alias_and_another_notes_title_are_two_candidates(box):
    box.write({"A.md": "---\naliases: [Seeds]\n---\n", "B.md": "# Seeds\n", "Home.md": "[[Seeds]]"})
    [found] = box.report()
    assert (found["fix"], found["message"].endswith('did you mean "A" or "B"?')) == (None, True)


def test_an_ambiguous_link_is_never_pinned_to_an_excluded_copy(box):
    box.write({".vault-lint.toml": 'exclude = ["raw/"]', "Home.md": "[[Leek]] [[Kale]]"})
    box.write(
        dict.fromkeys(["raw/Leek.md", "wiki/Leek.md", "raw/Kale.md", "east/Kale.md", "west/Kale.md"], "")
    )
    assert [one["fix"] for one in box.report()] == ["unsafe", None]
    box.run("fix", "--unsafe-fixes")
    assert box.read("Home.md") == "[[wiki/Leek]] [[Kale]]"


FIRING, GLAZING = "## Firing\n\nHeat it slowly.\n\n", "## Glazing\n\nDip twice.\n\n### Ash\n\nSieve it.\n"
LINKS = "[[Kiln#Glazing|it]] [g](Kiln.md#Glazing)\n"


@pytest.mark.parametrize("save", ["write", "stage", "commit"])
def test_a_section_that_moved_whole_is_followed(box, save):
    box.commit({"Home.md": LINKS, "Kiln.md": "[[#Glazing]]\n" + FIRING + GLAZING, "Pots.md": "Clay.\n"})
    getattr(box, save)({"Kiln.md": "[[#Glazing]]\n" + FIRING, "Pots.md": "Clay.\n" + GLAZING})
    assert all("has moved to Pots.md" in one["message"] for one in box.report())
    assert box.run("fix").code == 0
    assert box.read("Home.md") == LINKS.replace("Kiln", "Pots")
    assert box.read("Kiln.md").startswith("[[Pots#Glazing]]")


def test_a_section_that_became_a_note_is_followed(box):
    box.commit({"Home.md": LINKS, "Kiln.md": FIRING + GLAZING})
    box.write({"Kiln.md": FIRING, "Glazing.md": GLAZING.partition("\n")[2]}).run("fix")
    assert box.read("Home.md") == "[[Glazing|it]] [g](Glazing.md)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Pots.md": GLAZING}, {}),
        ({}, {"Pots.md": GLAZING, "Jugs.md": GLAZING}),
        ({}, {"Pots.md": GLAZING.replace("Sieve", "Burn")}),
    ],
    ids=["there all along", "two places", "only a part"],
)
def test_a_section_that_did_not_move_is_not_followed(box, before, after):
    box.commit({"Home.md": LINKS, "Kiln.md": FIRING + GLAZING, **before}).commit({"Kiln.md": FIRING, **after})
    assert [one["fix"] for one in box.report()] == [None, None]


def test_a_hash_in_a_name_is_blamed(box):
    box.write({"Bed #2.md": "", "C# tips.md": "", "C.md": "", "Home.md": "[[Bed #2#Soil]] [[C# tips]]"})
    found = box.write({".vault-lint.toml": 'unwritten-links = "info"'}).report("Home.md")
    assert [(one["severity"], 'reads the "#"' in one["message"]) for one in found] == [("error", True)] * 2


@posix_only
def test_new_names_have_no_debris(box):
    names = ["Pump (why?).md", "Pump (?).md", '"Pump", it.md', 'A ("b").md', "Why? Because.md"]
    box.write(dict.fromkeys(names, "Text.")).run("fix", "--unsafe-fixes")
    assert set(box.tree()) == {"Pump (why).md", "Pump.md", "Pump, it.md", "A (b).md", "Why Because.md"}


def test_conflict_copies(box):
    copies = [
        "Log_conflict-20260301-101500.md",
        "Log (SFConflict me 2026-03-01-10-15-00).md",
        "Log (Sam's conflicting copy 2026-03-01).md",
        "Log (# Edit conflict 2026-03-01 a1b2c3 #).md",
        "Log (copie en conflit de Sam 2026-03-01).md",
        "Log_MAC_Mar-01-101500-2026_Conflict.md",
        "Log (conflicted).md",
        "Log.md.conflict1",
        "Log-DESKTOP-A1B2C3D.md",
    ]
    others = ["Log.md", "War (conflict).md", "Merge conflict.md", "Setup-DESKTOP-A1B2C3D.md"]
    found = box.write(dict.fromkeys(copies + others, "")).findings("--select", "sync-conflict-copy")
    assert sorted(path for path, _, _ in found) == sorted(copies)


def test_an_ambiguous_link_is_not_pinned_against_the_evidence(box):
    box.write(dict.fromkeys(["art/Ink.md", "tools/ink.md", "art/Pen.md", "tools/Pen.md", "tools/Saw.md"], ""))
    box.write(
        {"A.md": "[[ink]]", "B.md": "[[Pen]] [[Saw]]", "C.md": "[[Ink]]", "D.md": "[[Pen]] [[tools/Pen]]"}
    )
    assert [one["fix"] for one in box.report()] == [None, None, "unsafe", "unsafe"]


def test_a_slash_that_means_or_is_no_folder(box):
    box.write(
        {"net/IP.md": "", "Read.md": "", "Write.md": "", "A.md": "[[TCP/IP]] [[Read/Write]] [[Old/IP]]"}
    )
    assert [one["fix"] for one in box.report()] == [None, None, "unsafe"]


BLOCK = "\nDip twice. ^dip\n"


@pytest.mark.parametrize("save", ["write", "stage", "commit"])
def test_a_block_that_moved_is_followed(box, save):
    links = "![[Kiln#^dip]] [[Kiln#^dip|it]] [d](Kiln.md#^dip)\n"
    box.commit({"Home.md": links, "Kiln.md": FIRING + BLOCK, "Pots.md": "Clay.\n"})
    getattr(box, save)({"Kiln.md": FIRING, "Pots.md": "Clay.\n" + BLOCK})
    assert ["has moved to Pots.md" in one["message"] for one in box.report()] == [True] * 3
    assert box.run("fix").code == 0
    assert box.read("Home.md") == links.replace("Kiln", "Pots")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Pots.md": BLOCK}, {}),
        ({}, {"Pots.md": BLOCK, "Jugs.md": BLOCK}),
        ({}, {"Pots.md": BLOCK.replace("twice", "once")}),
    ],
    ids=["there all along", "two places", "other text"],
)
def test_a_block_that_did_not_move_is_not_followed(box, before, after):
    box.commit({"Home.md": "[[Kiln#^dip]]\n", "Kiln.md": FIRING + BLOCK, **before})
    box.commit({"Kiln.md": FIRING, **after})
    assert [one["fix"] for one in box.report()] == [None]


@pytest.mark.parametrize(
    ("heading", "written"), [('"Raku" pots', "“Raku” pots"), ("“Raku” pots", '"Raku" pots')]
)
def test_curly_quotes_in_a_heading_are_a_safe_fix(box, heading, written):
    box.write({"Kiln.md": f"## {heading}\n", "Home.md": f"[[Kiln#{written}]]\n"})
    assert box.run("fix").code == 0
    assert box.read("Home.md") == f"[[Kiln#{heading}]]\n"


def test_a_third_bracket_is_removed_with_its_partner(box):
    box.write({"Greenhouse.md": "Glass.\n", "Home.md": "See [[[Greenhouse]]].\n"}).run(
        "fix", "--unsafe-fixes"
    )
    assert box.read("Home.md") == "See [[Greenhouse]].\n"


@pytest.mark.parametrize(
    ("more", "files", "fix"),
    [("", {}, None), ("[[net/Worm]]", {}, "unsafe"), ("", {"x/Zombie/Other.md": ""}, "unsafe")],
    ids=["only names", "a path too", "such a folder"],
)
def test_a_slash_is_not_a_folder_in_a_note_that_links_by_name(box, more, files, fix):
    notes = {f"net/{name}.md": "" for name in ("Bot", "Worm", "Spam", "Virus")}
    box.write({**notes, **files, "A.md": f"[[Worm]] [[Spam]] [[Virus]] [[Zombie/Bot]] {more}"})
    assert [one["fix"] for one in box.report("--select", "broken-link")] == [fix]
