import pytest


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("status -o out.HTML", "<!doctype html>"),
        ("status -o out.md", "# Vault health"),
        ("status -o out.txt", "╭"),
        ("status --format text -o out.json", "╭"),
        ("status -o out.json --format text", "╭"),
        ("check -o out.sarif", "{"),
        ("links -o out.json", "{"),
        ("links -o out.html", "A.md:1:1"),
    ],
)
def test_the_extension_chooses_the_format_unless_the_flag_does(box, line, start):
    words = line.split()
    assert box.write({"A.md": "[[A]]"}).run(*words).code == 0
    assert box.read(words[words.index("-o") + 1]).startswith(start)


def test_an_empty_list_of_links_is_explained(box):
    box.write({"Leek.md": "Sow in March."})
    assert box.run("links", "--to", "Leek") == (0, "", "vault-lint: found no links to Leek\n")
    assert 'did you mean "Leek"?' in box.run("links", "--to", "Leak").err


def test_an_extension_whose_format_the_command_lacks_gets_a_notice(box):
    box.write({"A.md": "Text."})
    assert "no html format, so r.html is written as text" in box.run("check", "-o", "r.html").err
    assert "no sarif format" in box.run("status", "-o", "r.sarif").err
    assert (
        box.run("check", "-o", "r.html", "--format", "text").err == box.run("check", "-o", "r.txt").err == ""
    )
