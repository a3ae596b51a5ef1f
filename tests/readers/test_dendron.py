import pytest

WORKSPACE = {
    "dendron.yml": "workspace:\n  vaults:\n    - {fsPath: main}\n"
    "    - {fsPath: b, name: shed, selfContained: true}\n",
    "main/root.md": "x\n",
    "main/gear.kiln.md": "## Firing log\n\nHot ^a_1\n\n## Care ^b\n\n![[gear.wheel]]\n",
    "main/tags.clay.md": "x\n",
    "main/user.sam.md": "x\n",
    "main/assets/a.png": "",
    "b/notes/gear.wheel.md": "## Speed\n",
}


def test_targets_and_headings_are_checked(box):
    live = [
        "[[the kiln | Gear.Kiln#firing-log]] [[gear.kiln#care]] [[gear.kiln#^a_1]] [[gear.kiln#speed]]",
        "[[dendron://shed/gear.wheel]] [[gear.wheel]] [[gear]] [[assets/a.png]] ![](/assets/a.png) #new @al",
        "![[gear.*]] ![[gear.kiln#firing-log,1:#*]] ![[gear.kiln#^begin:#care]] [[gear.kiln]](really)",
    ]
    gone = {
        "[[gear.kiln|the kiln]]": "broken-link",
        "[[kiln]]": "broken-link",
        "[[dendron://main/gear.wheel]]": "broken-link",
        "[[dendron://other/gear.wheel]]": "broken-link",
        "![[crops.*]]": "broken-link",
        "![[gear.kiln#care:#end]]": "broken-heading",
        "![[gear.kiln#speed]]": "broken-heading",
        "[[gear.kiln#^c]]": "broken-block",
        "![](/assets/b.png)": "missing-attachment",
    }
    box.write(WORKSPACE | {"main/a.md": "\n".join([*live, *gone])})
    assert [(one["line"], one["rule"], one["severity"]) for one in box.report()] == [
        (line, rule, "warning") for line, rule in enumerate(gone.values(), len(live) + 1)
    ]


@pytest.mark.parametrize(
    ("old", "new", "before", "after"),
    [
        (
            "main/gear.kiln.md",
            "main/gear.oven.md",
            "[[gear.kiln|gear.kiln]] ![[gear.kiln#care:#*]]\r\n[[a|dendron://main/gear.kiln#^b]]",
            "[[gear.kiln|gear.oven]] ![[gear.oven#care:#*]]\r\n[[a|dendron://main/gear.oven#^b]]",
        ),
        (
            "main/gear.kiln.md",
            "b/notes/gear.kiln.md",
            "[[gear.kiln]] [[dendron://main/gear.kiln]]",
            "[[gear.kiln]] [[dendron://shed/gear.kiln]]",
        ),
        (
            "main/tags.clay.md",
            "main/tags.mud.md",
            "---\ntags: [clay]\n---\n#clay.",
            "---\ntags: [mud]\n---\n#mud.",
        ),
        ("main/user.sam.md", "main/user.al.md", "@sam `@sam`", "@al `@sam`"),
        ("main/assets/a.png", "main/assets/b.png", "![](/assets/a.png)", "![](/assets/b.png)"),
        (
            "main/gear.kiln.md#Firing log",
            "#Heat log",
            "![[gear.kiln#firing-log,1:#*]]",
            "![[gear.kiln#heat-log,1:#*]]",
        ),
    ],
)
def test_a_move_rewrites_what_dendron_would(box, old, new, before, after):
    box.commit(WORKSPACE | {"main/a.md": before})
    outcome = box.run("mv", old, new)
    assert (outcome.code, box.read("main/a.md")) == (0, after), outcome.err


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("main/gear.kiln.md", "main/gear/kiln.md", "use a dotted name"),
        ("main/root.md", "main/top.md", "needs its root.md"),
        ("b", "c", "dendron.yml names this folder"),
        ("main/tags.clay.md", "main/clay.md", "cannot be written with the name"),
        ("main/gear.kiln.md#Firing log", "#Heat log", "firing-log:#care"),
    ],
)
def test_a_move_that_dendron_could_not_follow_is_refused(box, old, new, reason):
    before = box.commit(WORKSPACE | {"main/a.md": "#clay ![[gear.kiln#firing-log:#care]]"}).tree()
    outcome = box.run("mv", old, new)
    assert (outcome.code, reason in outcome.err, box.tree()) == (2, True, before), outcome.err


def test_a_vault_that_is_kept_elsewhere_may_have_the_note(box):
    [found] = box.write({"dendron.yml": WORKSPACE["dendron.yml"], "main/a.md": "[[no]]"}).report()
    assert "kept elsewhere" in found["message"]


def test_a_damaged_config_is_a_notice(box):
    outcome = box.write(WORKSPACE | {"dendron.yml": "a: [", "main/gear.kiln.md": "[[a|root]]"}).run(
        "--strict"
    )
    assert (outcome.code, "dendron.yml" in outcome.err) == (0, True)
