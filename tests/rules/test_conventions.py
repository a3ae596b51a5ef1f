"""`[[conventions]]`. The manual's recipes are tests too, and show each key's plain case."""

from unicodedata import normalize

import pytest

CONFIG = ".vault-lint.toml"
RULE = "convention-violation"


def entry(*lines):
    return "".join(f"{line}\n" for line in ("[[conventions]]", *lines))


def front(*lines):
    return "".join(f"{line}\n" for line in ("---", *lines, "---"))


def places(box, *args):
    return [(path, line) for path, line, rule in box.findings(*args) if rule == RULE]


LISTED = entry('files = "pages/**"', 'listed-in = "index.md"')
PAGES = {
    "pages/kiln.md": front("title: The kiln", "description: Hot"),
    "pages/wet slip.md": front("title: Slip", "description: Clay [[and]] water"),
}


@pytest.mark.parametrize(
    ("old", "added"),
    [
        ("* [[kiln]]\n", "* [[wet slip]]\n"),
        ("- [[pages/kiln|The kiln]]\r\n", "- [[pages/wet slip|Slip]]\r\n"),
        ("- [kiln](pages/kiln.md)\n", "- [wet slip](pages/wet%20slip.md)\n"),
        (
            "- [The kiln](./pages/kiln.md) - Hot\n",
            "- [Slip](./pages/wet%20slip.md) - Clay \\[\\[and\\]\\] water\n",
        ),
        ("1. **[[kiln]]**\n   more\n", "2. **[[wet slip]]**\n"),
        ("- [x] [[kiln]]\n", "- [ ] [[wet slip]]\n"),
        ("| A | B |\n|---|---|\n| [[kiln\\|The kiln]] | hot |\n", "| [[wet slip\\|Slip]] | |\n"),
        ("See [[kiln]].\n", "\n- [[wet slip]] - Clay \\[\\[and\\]\\] water\n"),
    ],
)
def test_a_note_is_listed_like_its_neighbours(box, old, added):
    box.write({CONFIG: LISTED, "index.md": old, **PAGES})
    assert box.run("fix").code == 0
    assert box.read("index.md") == old + added


def test_each_note_goes_beside_those_of_its_folder_and_type(box):
    notes = {f"pages/{name}.md": front(f"type: {name[0]}") for name in ("a1", "a2", "a3", "b1", "b2")}
    box.write(
        {
            CONFIG: LISTED,
            "index.md": "# A\n- [[a1]]\n# B\n- [[b1]]\n# End\n- [[Home]]",
            "Home.md": "",
            **notes,
        }
    )
    assert box.run("fix").code == 0
    assert (
        box.read("index.md")
        == "# A\n- [[a1]]\n- [[a2]]\n- [[a3]]\n# B\n- [[b1]]\n- [[b2]]\n# End\n- [[Home]]"
    )


def test_more_notes_than_fix_has_rounds_are_listed(box):
    box.write({CONFIG: LISTED, "index.md": "", **{f"pages/{n}.md": "x" for n in range(1100)}})
    assert box.run("fix").code == 0 and box.read("index.md").count("\n") == 1100


@pytest.mark.parametrize(
    "files",
    [
        {"index.md": "```\nnever closed\n"},
        {"index.md": front("publish: true")},
        {"index.md": "", CONFIG: 'exclude = ["index.md"]\n' + LISTED},
        {},
    ],
)
def test_an_index_that_cannot_take_the_line_stays(box, files):
    before = box.commit({CONFIG: LISTED, "pages/kiln.md": "Hot.\n", **files}).tree()
    assert box.run("fix").code == 1 and box.tree() == before


def test_fix_staged_lists_only_the_new_note(box):
    box.commit({CONFIG: LISTED, "index.md": "- [[a]]\n", "pages/a.md": "", "pages/old.md": ""})
    box.stage({"pages/new.md": "New.\n"}).run("fix", "--staged")
    assert box.read("index.md") == "- [[a]]\n- [[new]]\n"


def test_a_folders_own_index_and_a_commented_line(box):
    index = "[[one]] %% [[one]] [[two]] %%\n"
    box.write(
        {CONFIG: entry('listed-in = "./index.md"'), "a/index.md": index, "a/one.md": "", "a/two.md": ""}
    )
    assert places(box) == [("a/two.md", 1)]


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("wiki", "[Big kiln](a/Big%20kiln.md)", "[[Big kiln]]"),
        ("wiki", "[x](a/Big%20kiln.md#heat-up)", "[[Big kiln#Heat up|x]]"),
        ("wiki", "[x](a/Twin.md)", "[[a/Twin|x]]"),
        ("wiki", "![](a/pot.png)", "![[pot.png]]"),
        ("wiki", "# Top\n[x](#Top)", "# Top\n[[#Top|x]]"),
        ("wiki", "| a |\n|---|\n| [x](a/pot.png) |", "| a |\n|---|\n| [[pot.png\\|x]] |"),
        ("wiki", "[x](a/Big%20kilm.md)", None),
        ("wiki", '[x](a/pot.png "Title")', None),
        ("wiki", "[*x*](a/pot.png)", None),
        ("wiki", "[x][1]\n\n[1]: a/pot.png", None),
        ("wiki", "[x](a\\pot.png)", "[[pot.png|x]]"),
        ("markdown", "[[Big kiln]]", "[Big kiln](a/Big%20kiln.md)"),
        ("markdown", "[[Big kiln#Heat up|*x*]]", "[\\*x\\*](a/Big%20kiln.md#Heat%20up)"),
        ("markdown", "![[pot.png|100]]", "![100](a/pot.png)"),
    ],
)
def test_links_are_converted_if_they_mean_the_same(box, style, old, new):
    files = {"a/Big kiln.md": "## Heat up\n", "a/Twin.md": "", "b/Twin.md": "", "a/pot.png": "image"}
    box.write({CONFIG: entry(f'link-style = "{style}"'), "Home.md": old, **files})
    box.write({".obsidian/app.json": "{}"} if style == "markdown" else {})
    assert box.run("fix").code == (0 if new else 1)
    assert box.read("Home.md") == (new or old)


@pytest.mark.parametrize("more", ['reader = "github"\n', entry('link-style = "markdown"')])
def test_a_link_is_not_converted_against_a_reader_or_another_entry(box, more):
    box.write({CONFIG: more + entry('link-style = "wiki"'), "Home.md": "[x](a.md)\n", "a.md": ""})
    assert box.run("fix").code == 1 and box.read("Home.md") == "[x](a.md)\n"


@pytest.mark.parametrize(
    ("key", "text", "count"),
    [
        ("words", "---\na: b c\n---\none two\n", 2),
        ("words", "陶芸は楽しい。 kiln窯", 8),
        ("lines", "\ufeffa\r\nb", 2),
        ("lines", "a\n\n", 2),
        ("bytes", "é\n", 3),
    ],
)
def test_sizes(box, key, text, count):
    for least, expected in ((count, []), (count + 1, [("a.md", 1)])):
        box.write({CONFIG: entry(f"{key} = {{ min = {least}, max = {least} }}"), "a.md": text})
        assert places(box) == expected


def test_a_finding_is_its_key_and_not_its_figure(box):
    config = entry("words = { max = 6 }") + entry("words = { min = 2, max = 3 }", 'level = "warning"')
    box.commit({CONFIG: config, "a.md": "w " * 4})
    for words, severities in ((6, []), (7, ["error"]), (1, ["warning"])):
        box.stage({"a.md": "w " * words})
        assert [found["severity"] for found in box.report("--staged")] == severities


def test_forbidden_text_is_found_outside_code(box):
    text = "\ufeffTODO\r\n`TODO`\r\n\r\n```\r\nTODO\r\n```\r\n\r\n    TODO\r\n\r\n\\`é TODO\r\n"
    box.write({CONFIG: entry("forbid = ['TODO$']"), "a.md": text})
    assert [(found["line"], found["column"]) for found in box.report()] == [(1, 1), (10, 5)]


def test_a_value_in_a_path_is_text_and_must_be_there(box):
    notes = {"a[1]/ok.md": front("type: [b, 'a[1]']"), "a1/star.md": front("type: '*'"), "a1/none.md": ""}
    box.write({CONFIG: entry('path = "{type}/*.md"'), **notes})
    assert places(box) == [("a1/none.md", 1), ("a1/star.md", 1)]


def test_only_chosen_notes_share_a_value_and_only_the_newcomer_is_new(box):
    notes = {"a.md": front("aliases: [x, y, y]"), "b.md": front("aliases:", "  - z", "  - x")}
    others = {"old/c.md": front("aliases: y"), "d.md": front("aliases: Y"), "e.md": front("aliases:")}
    box.commit({CONFIG: entry('files = "/*.md"', 'unique = "aliases"'), **notes, **others})
    assert places(box) == [("a.md", 2), ("b.md", 4)]
    assert places(box.stage({"f.md": front("aliases: x")}), "--staged") == [("f.md", 2)]


def test_suppressions_overrides_and_the_baseline_work(box):
    config = entry("words = { max = 0 }", 'level = "info"')
    config += f'[[overrides]]\nfiles = "b.md"\nrules = {{ {RULE} = "error" }}\n'
    box.commit({CONFIG: config, "a.md": "w", "b.md": "w", "c.md": f"%% vault-lint: ignore-file[{RULE}] %%\n"})
    assert [(found["path"], found["severity"]) for found in box.report()] == [
        ("a.md", "info"),
        ("b.md", "error"),
    ]
    box.run("check", "--write-baseline")
    assert box.write({"b.md": "w w"}).run("check").code == 0


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('listed_in = "index.md"', '"listed-in"'),
        ('listed-in = "index"', "path of a note"),
        ("words = 5", "must be a table"),
        ("words = { maxi = 5 }", '"max"'),
        ("lines = {}", 'needs "min" or "max"'),
        ("lines = { min = 3, max = 2 }", "swap"),
        ("links-in = { min = -1 }", "whole number"),
        ('name = "*.md"', "invalid regular expression"),
        ('forbid = ["x*"]', "empty text"),
        ('path = "{a,b}/*.md"', "list of patterns"),
        ('no-links-to = ["!"]', "invalid pattern"),
        ('link-style = "wikilink"', "allowed: wiki"),
        ('resolve-by = ["title"]', "move it above"),
    ],
)
def test_a_bad_entry_stops_the_run_at_its_line(box, line, said):
    outcome = box.write({CONFIG: entry('why = "Because."', line), "a.md": ""}).run("check")
    assert outcome.code == 2 and f"{CONFIG}:3: " in outcome.err and said in outcome.err


def test_a_schema_in_place_may_refer_to_a_file_and_is_named_by_its_line(box):
    box.write(
        {CONFIG: '[[schemas]]\nschema = { "$ref" = "s.json" }\n', "s.json": '{"required": ["a"]}', "a.md": ""}
    )
    assert box.findings() == [("a.md", 1, "schema-violation")]
    outcome = box.write({CONFIG: '[[schemas]]\nschema = { required = "a" }\n'}).run("check")
    assert outcome.code == 2 and f"{CONFIG}:2: not a valid schema" in outcome.err


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ('[rules]\noutdated-index = "error"\n', "listed-in"),
        ('[rules]\nmissing-section = "error"\n', "[[sections]]"),
        ('[rules]\nsparse-article = "error"\n', "another profile"),
        (entry('files = "Decisions/**"', 'name = "x"'), 'add "!Decisions/" to `exclude`'),
        ('exclude = ["Pages/"]\n' + entry('files = "Pages/**"', 'name = "x"'), '"Pages/" in `exclude`'),
        (entry('files = "pages/**"', 'name = "x"'), 'the folder "Pages"'),
        (entry('no-links-to = "Pagse/**"'), 'the folder "Pages"'),
    ],
)
def test_nothing_is_inert_in_silence(box, config, said):
    hidden = {".obsidian/app.json": '{"userIgnoreFilters": ["Decisions/"]}', "Decisions/a.md": ""}
    outcome = box.write({CONFIG: config, "Pages/a.md": "", **hidden}).run("check")
    assert outcome.code == 0 and said in outcome.err


@pytest.mark.parametrize(
    ("exclude", "checked"),
    [('"!D/"', ["D/a.md"]), ('"!D/T/"', ["D/T/b.md"]), ('"/*", "!/D/"', []), ('"!D/", "D/a.md"', [])],
)
def test_exclude_brings_back_what_obsidian_hides(box, exclude, checked):
    settings = {
        ".obsidian/app.json": '{"userIgnoreFilters": ["D/"]}',
        ".obsidian/templates.json": '{"folder": "D/T"}',
    }
    box.write({CONFIG: f"exclude = [{exclude}]\n", "D/a.md": "[[x]]", "D/T/b.md": "[[x]]", **settings})
    assert [path for path, _, _ in box.findings()] == checked


def test_the_gate_checks_only_the_notes_that_a_change_concerns(box):
    config = LISTED + entry('files = "pages/**"', "links-in = { min = 1 }", 'unique = "id"')
    pages = {f"pages/{n}.md": front(f"id: {n}") for n in range(40)}
    index = "".join(f"- [[{n}]]\n" for n in range(20))
    box.commit({CONFIG: config, "index.md": index, **pages}).run("check", "--staged")
    box.stage({"index.md": index + "- [[new]]\n", "pages/new.md": front("id: 7")})
    assert "Checked the 3 files" in box.run("check", "--staged").out


@pytest.mark.parametrize("pattern", ["(a|aa)+$", "a*a*a*a*a*c"])
def test_a_slow_pattern_stops_the_run(box, pattern):
    box.write({CONFIG: entry(f"forbid = '{pattern}'"), "a.md": "a" * 5000 + "bc\n"})
    outcome = box.run("check")
    assert outcome.code == 2 and "takes too long" in outcome.err


@pytest.mark.parametrize(("in_config", "in_note"), [("e\u0301", "\u00e9"), ("\u00e9", "e\u0301")])
def test_an_accent_counts_however_it_is_stored(box, in_config, in_note):
    config = entry(f'where = {{ type = "{in_config}" }}', f'name = "^{in_config}"')
    box.write({CONFIG: config, **dict.fromkeys((f"{in_note}.md", "other.md"), front(f"type: {in_note}"))})
    assert places(box) == [("other.md", 1)]


ACCENTED = """resolve-by = ["intitulé"]
link-properties = ["mère"]
[rules]
stale-note = "warning"
[review]
clock = ["Révisé"]
types = { "réunion" = 1 }
[callouts]
open = ["à-faire"]
[[conventions]]
where = { "état" = "prêt" }
unique = ["clé"]
targets = { "mère" = "People/**" }
forbid = ["café", "한글"]
"""


@pytest.mark.parametrize(("of_config", "of_notes"), [("NFC", "NFC"), ("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_count_alike_however_they_are_stored(box, of_config, of_notes):
    shared = "état: prêt", "clé: 1"
    notes = {
        "a.md": front(*shared, "mère: b") + "[[Bee]]\r\né `café` é café\n한 한글.\n> [!à-faire] x\n",
        "b.md": front(*shared, "intitulé: Bee", "type: réunion", "Révisé: 2026-01-01"),
    }
    box.write({CONFIG: normalize(of_config, ACCENTED)})
    box.write({path: normalize(of_notes, text) for path, text in notes.items()})

    def marked(finding):
        line = box.read(finding["path"]).splitlines()[finding["line"] - 1]
        return normalize("NFC", line[finding["column"] - 1 : finding["end_column"] - 1])

    found = box.run("check", "--format", "json", "--today", "2026-01-05").json["findings"]
    assert list(map(marked, found)) == ["1", "b", "café", "한글", "[!à-faire]", "1", "2026-01-01"]
    assert "unknown-callout" not in {finding["rule"] for finding in found}
