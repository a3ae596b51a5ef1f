"""An attachment that `.gitignore` keeps out of every clone is no error there."""

import pytest

APP = ".obsidian/app.json"


def rules(box, *args):
    return [rule for _, _, rule in box.findings(*args)]


@pytest.mark.parametrize(
    ("files", "link", "named"),
    [
        ({".gitignore": "\ufeff# pictures\r\n[\r\n*.png\r\n"}, "![[plot.png]]", '"*.png" (.gitignore:3)'),
        ({".gitignore": "*\n!*/\n!*.md\n!.gitignore\n"}, "![](../x/plot.png)", '"*" (.gitignore:1)'),
        ({"a/.gitignore": "/img/\n"}, "![](img/plot.png)", '"/img/" (a/.gitignore:1)'),
        ({".gitignore": "files/\n", APP: '{"attachmentFolderPath": "files"}'}, "![[plot.png]]", '"files/"'),
        ({".gitignore": "a/f/\n", APP: '{"attachmentFolderPath": "./f"}'}, "![[plot.png]]", '"a/f/"'),
        ({".gitignore": "attachments/\n"}, "![[plot.png]]", '"attachments/"'),
        ({".gitignore": "*.png\n!plot.png\n"}, "![[plot.png]]", None),
        ({".gitignore": "*.png\n", "a/.gitignore": "!*.png\n"}, "![](./plot.png)", None),
        ({".gitignore": "*.pdf\nbuild/\n"}, "![[plot.png]]", None),
    ],
)
def test_the_rule_is_named(box, files, link, named):
    [found] = box.commit({**files, "a/Beds.md": link}).report()
    assert found["rule"] == ("untracked-target" if named else "missing-attachment")
    assert (named or "") in found["message"]


def test_a_rule_above_the_vault(box):
    box.commit({".gitignore": "/notes/*.png\n", f"notes/{APP}": "{}", "notes/Beds.md": "![[plot.png]]"})
    assert rules(box) == ["untracked-target"]


def test_the_cache_follows_the_rules_and_the_files_that_they_cover(box):
    box.commit({".gitignore": "*.png\n*.pdf\n", "Beds.md": "![[plot.png]] [[plan.pdf]]"})
    assert rules(box) == ["untracked-target", "untracked-target"]
    assert rules(box.write({"far/other.png": ""})) == ["missing-attachment", "untracked-target"]
    assert rules(box.write({"far/other.png": None, ".gitignore": "*.png\n"}))[1] == "missing-attachment"


def test_the_gate_reads_the_staged_rules(box):
    box.commit({".gitignore": "", "Beds.md": ""}).stage({"Beds.md": "![[plot.png]]"})
    assert rules(box.write({".gitignore": "*.png\n"}), "--staged") == ["missing-attachment"]


def test_outside_git_nothing_is_ignored(box):
    assert rules(box.write({".gitignore": "*.png\n", "Beds.md": "![[plot.png]]"})) == ["missing-attachment"]
