import pytest

from vault_lint.vault.names import NameIndex


@pytest.mark.parametrize(
    ("files", "source_folder", "link", "reached"),
    [
        (["a/Note.md"], "", "NOTE.MD", "a/Note.md"),
        (["Gemu\u0308se.md"], "", "Gemüse", "Gemu\u0308se.md"),
        (["a\xa0b.md"], "", "a b", "a\xa0b.md"),
        (["Note.md", "a/Note.md"], "a", "Note", "Note.md"),
        (["a/Note.md", "bb/Note.md"], "bb", "Note", "bb/Note.md"),
        (["long/Note.md", "s/Note.md"], "", "Note", "s/Note.md"),
        (["a/Note.md", "N2/Note.md"], "N", "Note", "N2/Note.md"),
        (["ab/Note.md"], "", "b/Note", "ab/Note.md"),
        (["a/Note.md"], "", "wrong/Note", None),
        (["x/Note.md"], "", "./Note", "x/Note.md"),
        (["a/Note.md", "Note.md"], "a", "./Note", "a/Note.md"),
        (["Note.md"], "a", "../../../Note", "Note.md"),
        (["Note.md"], "", "a/../Note", None),
        (["a/Note.md"], "", "/Note", None),
        (["a/Note.md"], "b", "/a/Note", "a/Note.md"),
        (["a.png.md"], "", "a.png", "a.png.md"),
        (["a.png.md", "x/a.png"], "", "a.png", "x/a.png"),
        (["LICENSE"], "", "LICENSE", None),
        (["Map.canvas"], "", "Map", None),
    ],
)
def test_which_file_a_path_reaches(files, source_folder, link, reached):
    match = NameIndex(files).resolve(link, source_folder)
    assert (match and match.path) == reached


TARGET = "# Top\n## C# tips: a/b\n## snake_case\n# Other\n### Deep\n\ntext ^Id-1\n\n[^n]: note\n"


@pytest.mark.parametrize(
    ("fragment", "rule"),
    [
        ("c TIPS a b", None),
        ("C# tips", "broken-heading"),
        ("snake case", "broken-heading"),
        ("Top#Deep", None),
        ("Deep#Top", "broken-heading"),
        ("", None),
        ("^id-1", None),
        ("^id-2", "broken-block"),
        ("[^n]", None),
    ],
)
def test_fragments(box, fragment, rule):
    box.write({"T.md": TARGET, "A.md": f"[[T#{fragment}]]"})
    assert box.findings() == ([("A.md", 1, rule)] if rule else [])


@pytest.mark.parametrize(
    ("destination", "obsidian", "github", "both"),
    [
        ("../b/B.md", None, None, None),
        ("../b/B.md#plain", None, None, None),
        ("B.md", None, "error", "error"),
        ("../b/b.md", None, "error", "error"),
        ("../b/B.md#Frost%20dates", None, "error", "error"),
        ("../b/B.md#frost-dates", "warning", None, "error"),
        ("../b/B.md#frost-dates-1", "warning", None, "error"),
        ("../b/B.md#own", "warning", None, "error"),
        ("../b/", "warning", None, "error"),
        ("/LICENSE", "warning", None, "error"),
        ("../b/a%26b.md", "warning", None, "error"),
        ("../b/B.md?plain=1", "warning", None, "error"),
        ("../../../issues", "warning", None, "error"),
        ("../b/B.html", "warning", "error", "error"),
    ],
)
def test_readers(box, destination, obsidian, github, both):
    target = '## Plain\n## Frost dates\n## Frost *dates*\n<a id="own"></a>\n'
    box.write({"a/A.md": f"[x]({destination})", "b/B.md": target, "b/a&b.md": "", "LICENSE": ""})
    for reader, severity in (("obsidian", obsidian), ("github", github), ("both", both)):
        box.write({".vault-lint.toml": f'reader = "{reader}"'})
        expected = [("unportable-link", severity)] if severity else []
        assert [(found["rule"], found["severity"]) for found in box.report()] == expected, reader


def test_a_site_route_is_silent_beside_a_generator(box):
    box.write({"docs/guide.md": "[a](../adr/) [b](gone/)", "docs/adr/index.mdx": "", "hugo.toml": ""})
    assert box.findings() == [("docs/guide.md", 1, "broken-link")]


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("[[Greenhuose]]", 'did you mean "Greenhouse"?'),
        ("[[green-house]]", 'did you mean "Greenhouse"?'),
        ("[[Glasshouse]]", 'that is an alias of "Greenhouse"'),
        ("[[Under glass]]", 'that is the title of "Greenhouse"'),
        ("[[old/Greenhouse]]", "a file of that name is at yard/Greenhouse.md"),
        ("[[Binned]]", "it is in .trash"),
        ("[[Map]]", 'did you mean "Map.canvas"?'),
        ("[[Greenhouse#Heeting]]", 'did you mean "Heating"?'),
        ("[[Greenhouse#Quoted]]", "inside a list, quote or callout"),
        ("[[Greenhouse#^spaced]]", "a space follows it"),
        ("[[Greenhouse#^early]]", "does not end a paragraph"),
        ("[x](www.example.org)", "start it with https://"),
    ],
)
def test_a_message_says_what_to_do(box, link, words):
    text = "---\naliases: Glasshouse\ntitle: Under glass\n---\n"
    text += "## Heating\n> ## Quoted\n\na ^spaced \n\nb ^early\nc\n"
    box.write({"A.md": link, "yard/Greenhouse.md": text, ".trash/Binned.md": "", "Map.canvas": "{}"})
    [finding] = box.report()
    assert words in finding["message"]


def test_another_date_is_no_typo(box):
    box.write({"A.md": "[[2024-01-03]]", "2024-01-02.md": "x"})
    assert box.report()[0]["message"] == 'no note is named "2024-01-03"'


def test_an_excluded_namesake_is_no_rival(box):
    box.write({"A.md": "[[Plan]]", "a/Plan.md": "", "Archive/Plan.md": ""})
    assert box.findings() == [("A.md", 1, "ambiguous-link")]
    assert box.write({".vault-lint.toml": 'exclude = ["Archive/"]'}).findings() == []


def test_a_greek_name_may_end_in_a_capital_sigma(box):
    name = "οδός".upper()
    assert box.write({f"{name}.md": "", "A.md": f"[[{name}]] [[{name.lower()}]]"}).findings() == []


def test_a_card_may_show_a_file_with_a_hash_in_its_path(box):
    box.write({"C#.md": "", "Map.canvas": '{"nodes": [{"type": "file", "file": "C#.md"}]}'})
    assert box.findings() == [("C#.md", 1, "bad-filename")]


def test_allow_missing_sees_where_a_relative_path_leads(box):
    links = "[a](../Daily/x.md) [[/Daily/y]]\n[b](./Daily/x.md)"
    box.write({".vault-lint.toml": 'allow-missing = ["Daily/*"]', "a/A.md": links})
    assert box.findings() == [("a/A.md", 2, "broken-link")]


def test_a_file_without_an_extension_is_not_offered_under_its_own_name(box):
    out = box.write({".obsidian/app.json": "{}", "LICENSE": "", "Home.md": "[[LICENSE]]"}).run().out
    assert "LICENSE has no extension" in out
