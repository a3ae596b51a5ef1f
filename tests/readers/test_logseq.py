import pytest

ID = "64a1f0c2-0000-4000-8000-00000000000"
GRAPH = {
    "logseq/config.edn": "{;; :file/name-format :legacy\n :file/name-format :triple-lowbar\n"
    ' :default-home {:page "Home"}}',
    "pages/Home.md": "- Hello\n",
    "pages/Kiln.md": f"alias:: Oven\n\n- Hot\n  id:: {ID}1\n",
    "pages/gear___Wheel.md": "- Round\n",
    "pages/gear.md": "- Things\n",
    "pages/x.md": "title:: Glaze\n\n- Wet\n",
    "journals/2026_03_01.md": "- Sowed\n",
    "assets/my pic.png": "",
}


def test_only_blocks_and_assets_can_be_missing(box):
    lines = [
        f"- [[No file]] #nor #[[two words]] [a]([[Nothing]]) [b](Page) [[C#]] [[open (({ID}1))",
        f"\t- {{{{embed (({ID}2))}}}} [c]((({ID}3))) `(({ID}4))`",
        "- ![](../assets/my pic.png){:height 3} ![](/assets/my%20pic.png) ![](assets/my pic.png)",
        f"- #+BEGIN_SRC\n  (({ID}4))\n  #+END_SRC\n- ```\n  (({ID}4))\n  ```",
        f"- [d]((({ID}4)))",
        "- ![](../assets/gone.png)",
    ]
    others = {"pages/o.org": f"* A\n:PROPERTIES:\n:id: {ID}2\n:END:\n", "whiteboards/w.edn": f'#uuid "{ID}3"'}
    backup = {"logseq/bak/pages/a.md": f"- (({ID}5))\n  id:: {ID}4\n"}
    box.write(GRAPH | others | backup | {"pages/a.md": "\r\n".join(lines)})
    assert [(one["line"], one["rule"], one["severity"]) for one in box.report()] == [
        (10, "broken-block", "warning"),
        (11, "missing-attachment", "warning"),
    ]


def test_a_page_is_reached_by_title_alias_namespace_or_date(box):
    box.write(GRAPH | {"pages/a.md": "- [[glaze]] [[x]] #oven [[Gear/Wheel]] [[Mar 1st, 2026]] #home\n"})
    orphans = [path for path, _, rule in box.findings("--select", "orphan-note") if rule == "orphan-note"]
    assert orphans == ["pages/a.md", "pages/gear.md"]


def test_a_rename_rewrites_every_kind_of_reference(box):
    text = "tags:: clay, kiln\n\n## Log\n"
    text += "\t- [[kiln]] #Kiln. [a]([[Kiln]]) {{embed [[Kiln]]}} [[Oven]] `[[Kiln]]`\n"
    box.commit(GRAPH | {"pages/a.md": text})
    assert box.run("mv", "pages/Kiln.md", "pages/big___Hot box.md").code == 0
    new = "[[big/Hot box]]"
    assert box.read("pages/a.md") == (
        f"tags:: clay, {new}\n\n## Log\n"
        f"\t- {new} #{new}. [a]({new}) {{{{embed {new}}}}} [[Oven]] `[[Kiln]]`\n"
    )


def test_a_page_with_a_title_keeps_its_name_and_an_asset_is_followed(box):
    box.commit(GRAPH | {"pages/a.md": "- [[Glaze]] ![](../assets/my pic.png)\n"})
    assert box.run("mv", "pages/x.md", "pages/y.md").code == 0
    assert box.run("mv", "assets/my pic.png", "assets/pot.png").code == 0
    assert box.read("pages/a.md") == "- [[Glaze]] ![](../assets/pot.png)\n"


@pytest.mark.parametrize(
    ("old", "new", "other", "reason"),
    [
        ("pages/gear.md", "pages/kit.md", "- x", '"gear/wheel" is in its namespace'),
        ("pages/Kiln.md", "pages/k.md", "- [[Kiln/door]]", "is in its namespace"),
        ("pages/Kiln.md", "pages/glaze.md", "- x", "merges the two"),
        ("pages/Kiln.md", "pages/k.md", "- x\n  kiln:: big", "has a property of this name"),
        ("pages/Home.md", "pages/Start.md", "- x", "logseq/config.edn names the page"),
        ("journals/2026_03_01.md", "journals/day.md", "- x", "does not rename journals"),
        ("assets/my pic.png", "pic.png", "- x", "assets folder only"),
    ],
)
def test_what_only_the_app_can_rename_is_refused(box, old, new, other, reason):
    before = box.commit(GRAPH | {"pages/a.md": other}).tree()
    outcome = box.run("mv", old, new)
    assert (outcome.code, reason in outcome.err, box.tree()) == (2, True, before), outcome.err


def test_each_reader_gets_its_own_parse(box):
    home = "See [[Kiln|the kiln]] and [[Kiln#^hot]].\n\n\t\t- [[Kiln]], which to Obsidian is code\n"
    box.write({".obsidian/app.json": "{}", "logseq/config.edn": "{}", "pages/Home.md": home})
    assert box.write({"pages/Kiln.md": "Hot. ^hot\n"}).findings() == []
    assert box.run("mv", "pages/Kiln.md", "pages/Oven.md").code == 0
    assert box.read("pages/Home.md") == home.replace("Kiln", "Oven")
