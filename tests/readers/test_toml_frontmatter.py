"""Frontmatter between +++ lines."""

import pytest

from vault_lint.model.errors import SpliceError
from vault_lint.syntax.frontmatter import parse_frontmatter
from vault_lint.syntax.parse import parse
from vault_lint.syntax.yaml.splice import set_value

PAGE = """+++
title = "Beds = [[Four]]"  # it's "ours"
date = 2026-03-01 08:00:00
tags = [ 'leek', # one
  "kale", ]
a."b.c" = { d = [1, { e = true }], f = '''
]''' }

[[resources]]
src = "north.png"
[[resources]]
src = "*.png"
[resources.params]
size = 3
+++

See [[Gone]].
"""


@pytest.mark.parametrize("text", [PAGE, "\ufeff" + PAGE.replace("\n", "\r\n"), PAGE.replace("\n", "\r")])
def test_values_and_their_places(text):
    note, root = parse(text.encode()), parse_frontmatter(text)
    assert (note.get("date"), note.problems) == ("2026-03-01T08:00:00", ())
    assert [link.target for link in note.links] == ["Gone"]
    assert [tag.name for tag in note.tags] == ["leek", "kale"]
    for steps, written in {
        ("date",): "2026-03-01 08:00:00",
        ("tags", 1): '"kale"',
        ("a", "b.c", "d", 1, "e"): "true",
        ("resources", 1, "src"): '"*.png"',
        ("resources", 1, "params", "size"): "3",
    }.items():
        node = root.find(steps)
        assert text[node.start : node.end] == written


def test_schemas_see_it(box):
    schema = '{"properties": {"resources": {"items": {"properties": {"src": {"pattern": "^n"}}}}}}'
    box.write({".vault-lint.toml": '[[schemas]]\nschema = ".s.json"', ".s.json": schema, "a.md": PAGE})
    assert box.findings() == [("a.md", 12, "schema-violation"), ("a.md", 17, "broken-link")]


def test_invalid_toml_is_named_with_its_line(box):
    [found] = box.write({"a.md": '+++\ntitle = "A"\ndraft = yes\n[[menu]]\n+++\n'}).report()
    assert (found["rule"], found["line"], "TOML" in found["message"]) == ("invalid-frontmatter", 3, True)


def test_prose_between_such_lines_stays_prose(box):
    assert box.write({"a.md": "+++\n[[Gone]]\n+++\n"}).findings() == [("a.md", 2, "broken-link")]


def test_no_write_touches_it(box):
    box.write({"a.md": PAGE}).run("fix", "--unlink", "--unsafe-fixes")
    assert box.read("a.md") == PAGE.replace("[[Gone]]", "Gone")
    with pytest.raises(SpliceError, match="TOML"):
        set_value(PAGE, ("reviewed",), "2026-03-01")
