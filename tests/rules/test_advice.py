"""Messages that have to point at the right place, with advice that works when it is followed."""

import re

import pytest


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [("## C# tips", "C# tips"), ("## About [[A|it]]", "about-a-it"), ("Text. ^first", "first")],
)
def test_a_suggested_fragment_can_be_linked(box, heading, fragment):
    (finding,) = box.write({"N.md": heading + "\n", "A.md": f"[[N#{fragment}]]\n"}).report()
    suggested = re.search(r'did you mean .*"(.+)"\?', finding["message"])[1]
    assert box.write({"A.md": f"[[N#{suggested}]]\n"}).findings() == []


def test_a_bracket_at_the_very_end_of_yaml(box):
    (finding,) = box.write({"A.base": "views: ["}).report()
    assert "a bracket is never closed" in finding["message"]


def test_a_forbidden_property_is_named_at_its_line(box):
    config = {".vault-lint.toml": '[[schemas]]\nschema = "s.yaml"\n', "s.yaml": "properties: {old: false}\n"}
    (finding,) = box.write({**config, "A.md": "---\nnew: 1\nold: 2\n---\n"}).report()
    assert (finding["line"], finding["message"].startswith("old is 2")) == (3, True)


def test_a_setting_below_the_rules_table(box):
    outcome = box.write({".vault-lint.toml": '[rules]\nexclude = ["a"]\n', "A.md": ""}).run()
    assert (outcome.code, "move it above" in outcome.err) == (2, True)


def test_a_vault_setting_that_names_a_file(box):
    outcome = box.write({".vault-lint.toml": 'vault = "A.md"\n', "A.md": ""}).run()
    assert (outcome.code, "is not a folder" in outcome.err) == (2, True)


def test_an_id_with_an_underscore_is_told_so(box):
    [finding] = box.write({"A.md": "[[#^a_b]]\n\nText ^a_b\n"}).report()
    assert "line 3 does not count, because an id has only ASCII letters" in finding["message"]


def test_a_markdown_link_to_an_alias_gets_the_hint(box):
    box.write({"Leek.md": "---\naliases: [Porrum]\n---\n", "Beds.md": "[leeks](Porrum.md)\n"})
    assert 'an alias of "Leek"' in box.run().out


def test_a_spaced_destination_with_a_title_is_malformed(box):
    box.write({"Pear tree.md": "", "Beds.md": '[pears](Pear tree.md "Late ones")\n'})
    assert box.findings() == [("Beds.md", 1, "malformed-link")]
    box.run("fix")
    assert box.read("Beds.md") == '[pears](Pear%20tree.md "Late ones")\n'


def test_a_snippet_in_a_renamed_settings_folder_makes_a_callout_known(box):
    snippet = '.callout[data-callout="recipe"] {}'
    box.write({".work/core-plugins.json": "{}", ".work/snippets/own.css": snippet})
    box.write({"A.md": "> [!recipe] Slip\n\n> [!menu] Glaze\n"})
    assert box.findings("--select", "unknown-callout") == [("A.md", 3, "unknown-callout")]
