"""Repairs for headings, names and block ids that are nearly right, and for tags that Obsidian drops."""

import pytest


def fixed(box, files, safety="unsafe"):
    assert {found["fix"] for found in box.write(files).report()} == {safety}
    box.run("fix", "--unsafe-fixes")
    assert safety is None or box.findings() == []
    return box


@pytest.mark.parametrize(
    ("written", "headings", "meant"),
    [
        ("2. Glaze", "# 3. Glaze", "3. Glaze"),
        ("Step 2 Glaze", "# Step 3: Glaze", "Step 3 Glaze"),
        ("二、釉薬", "# 三、釉薬", "三、釉薬"),
        ("2 1 Dipping", "# 3.1. Dipping", "3.1. Dipping"),
        ("Glaze", "# IV. Glaze", "IV. Glaze"),
        ("2) Glaze", "# Glaze", "Glaze"),
        ("2. Glaze#2.1 Dip", "# 3. Glaze\n## 3.1 Dip", "3. Glaze#3.1 Dip"),
        ("Glaze", "# 🎨 Glaze", "🎨 Glaze"),
        ("Cooling dwon", "# Cooling down\n## Cooling down", "Cooling down"),
        ("1. Summary", "# 2. Summary\n# 3. Summary", None),
        ("2025 Budget", "# 2026 Budget", None),
        ("3 March", "# 4 March", None),
        ("03-15 Standup", "# 03-16 Standup", None),
        ("Step 1", "# Step 2", None),
    ],
)
def test_headings(box, written, headings, meant):
    fixed(box, {"A.md": f"[[B#{written}]]", "B.md": headings}, meant and "unsafe")
    assert box.read("A.md") == f"[[B#{meant or written}]]"


@pytest.mark.parametrize(
    ("written", "names", "meant"),
    [
        ("Seeds", ["🌱 Seeds"], "🌱 Seeds"),
        ("🧑‍🌾 Seeds", ["Seeds"], "Seeds"),
        ("Seeds", ["Seeds⚗️"], "Seeds⚗️"),
        ("Se\u200beds", ["Seeds", "🌱 Seeds"], "Seeds"),
        ("Seeds", ["\u200eSeeds"], "\u200eSeeds"),
        ("Seeds", ["🌱 Seeds", "🌻 Seeds"], None),
        ("C", ["C♯"], None),
        ("🌱", ["🌻"], None),
    ],
)
def test_names(box, written, names, meant):
    fixed(box, {"A.md": f"[[{written}|x]]", **{f"{name}.md": "" for name in names}}, meant and "unsafe")
    assert box.read("A.md") == f"[[{meant or written}|x]]"


@pytest.mark.parametrize(
    ("before", "after", "safety"),
    [
        ("Dip. ^dip \r\n\r\nDry.", "Dip. ^dip\r\n\r\nDry.", "safe"),
        ("Dip. ^dip \n", "Dip. ^dip\n", "safe"),
        ("Dip. ^dip\nDry.\n\nFire.\n", "Dip.\nDry. ^dip\n\nFire.\n", "unsafe"),
        ("- Dip ^dip twice\n- Dry\n", "- Dip twice ^dip\n- Dry\n", "unsafe"),
        ("# Dip ^dip twice\nDry.\n", "# Dip twice ^dip\nDry.\n", "unsafe"),
        ("Dip.^dip\n", "Dip. ^dip\n", "unsafe"),
        ("> Dip.\n\n^dip\nDry.\n", "> Dip.\n\n^dip\n\nDry.\n", "unsafe"),
        ("`a ^dip b` c\n", None, None),
        ("```\na ^dip b\n```\n", None, None),
    ],
)
def test_a_misplaced_id_is_put_right(box, before, after, safety):
    fixed(box, {"A.md": "[[B#^dip]] ![[B#^dip]]", "B.md": before}, safety)
    assert box.read("B.md") == (after or before)


@pytest.mark.parametrize("text", ["Dip. ^old\n\n^new\n", "Dip. ^old\nDry. ^new\n"])
def test_a_link_goes_to_the_id_that_its_block_has(box, text):
    assert fixed(box, {"A.md": "[[B#^old]]", "B.md": text}).read("A.md") == "[[B#^new]]"


def test_an_id_in_another_note_is_named_and_a_generated_one_is_followed(box):
    box.write({"A.md": "[[B#^4f2a9c]] [[B#^summary]]", "B.md": "", "C.md": "One. ^4f2a9c\n\nTwo. ^summary\n"})
    assert [found["fix"] for found in box.report()] == ["unsafe", None]
    assert box.run("check").out.count("a block with that id is in C.md") == 2
    box.run("fix", "--unsafe-fixes")
    assert box.read("A.md") == "[[C#^4f2a9c]] [[B#^summary]]"


def test_each_dropped_tag_is_reported_with_its_reason(box):
    good = ["a/b", '"#x"', "y2026", "🌱", "", '"{{tag}} x"']
    bad = {"salt glaze": "a space", "2026": "a number", '"2026"': "a number", "c++": '"+"', "true": "quotes"}
    box.write({"A.md": "---\nTags:\n" + "".join(f"  - {tag}\n" for tag in [*bad, *good]) + "---\n"})
    found = box.report()
    assert [(each["line"], each["rule"]) for each in found] == [(line, "invalid-tag") for line in range(3, 8)]
    assert all(why in each["message"] for each, why in zip(found, bad.values(), strict=True))


def test_a_site_may_have_spaces_in_its_tags(box):
    box.write({"mkdocs.yml": "site_name: x\n", "docs/index.md": "---\ntags: [salt glaze]\n---\n"})
    assert box.findings() == []


def test_history_tells_renumbered_headings_of_one_title_apart(box):
    box.commit({"Guide.md": "# 1. Notes\nClay.\n# 2. Notes\nGlaze.\n", "A.md": "[[Guide#1. Notes]]"})
    box.write({"Guide.md": "# 1. Tools\nWire.\n# 2. Notes\nClay.\n# 3. Notes\nGlaze.\n"})
    assert (box.run("fix").code, box.read("A.md")) == (0, "[[Guide#2. Notes]]")


def test_a_link_in_the_note_that_a_block_left_follows_it_safely(box):
    box.commit({"Kiln.md": "Hot. ^heat\n\nSee [[#^heat]].\n", "Oven.md": "Warm.\n"})
    box.write({"Kiln.md": "See [[#^heat]].\n", "Oven.md": "Warm.\n\nHot. ^heat\n"})
    assert (box.run("fix").code, box.read("Kiln.md")) == (0, "See [[Oven#^heat]].\n")
