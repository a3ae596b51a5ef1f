"""A safe fix changes no meaning, and no fix makes a private name public."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import Sandbox
from vault_lint.syntax.parse import parse

APP = {".obsidian/app.json": "{}"}
ALIASED = "---\naliases: [Plan B]\n---\n"


def note(block):
    return f"---\n{block}\n---\n"


def with_schema(properties):
    return {
        ".vault-lint.toml": '[[schemas]]\nschema = "s.json"',
        "s.json": json.dumps({"properties": properties}),
    }


def marks(box):
    """Each finding's fix mark, once it is seen that `fix` changes nothing."""
    before, found = box.tree(), box.report()
    box.run("fix")
    assert box.tree() == before
    return [finding["fix"] for finding in found]


@pytest.mark.parametrize(
    "block",
    [
        "lows:\n  - 3\n  -5\n  -12",
        "lows:\n- 3\n-.5 dB",
        "lows:\n  -5\n  -12",
        "flags:\n  -v\n  -x",
        "tags: salt glaze",
        'tags: "#salt glaze"',
        "tags: a2,4-D",
        "tag: salt glaze",
        "tag: salt glaze\ntags: [jug]",
        "alias: Leach, Bernard",
        r'path: "say "hi" in C:\temp"',
        r'name: "Caf\u00e9 \d"',
        "kinds: [jug, bowl] cup",
    ],
)
def test_a_second_reading_makes_it_a_guess(box, block):
    assert marks(box.write({"A.md": note(block)})) == ["unsafe"]


@pytest.mark.parametrize(
    ("typed", "allowed"),
    [("B-", "B"), ("done-", "done"), ("temp -5", "temp5"), ("m", "M"), ("mHz", "MHz"), ("re-sign", "resign")],
)
def test_signs_case_and_word_breaks_tell_values_apart(box, typed, allowed):
    box.write({**with_schema({"a": {"enum": [allowed]}}), "A.md": note(f"a: {typed}")})
    assert marks(box) in (["unsafe"], [None])


@pytest.mark.parametrize(
    "typed",
    ["<2026/03/14", "2026/03/14 10-12", "14 March 2026 9:00-10:30", "14.3.2026 - 2027", "Mon 14 March 2026"],
)
def test_a_bound_a_range_or_a_wrong_weekday_is_no_date(box, typed):
    box.write({".obsidian/types.json": '{"types": {"a": "datetime"}}', "A.md": note(f"a: {typed}")})
    assert marks(box) == [None]


@pytest.mark.parametrize(
    "text",
    [
        note('a: "{{date | format("YYYY")}}"'),
        note("a: {{ x | f('y') }}: \"z\""),
        note("a: {% if b %}c{% endif %}"),
        note("alias: [007]\naliases: [Bond]"),
        "| a |\n|---|\n| [[A|{{ b | upper }}]] |\n",
        "> ![tip]\n\n[tip]: https://example.org/tip.png\n",
    ],
)
def test_code_numbers_and_images_keep_their_bytes(box, text):
    box.write({"A.md": text}).run("fix", "--unsafe-fixes")
    assert box.read("A.md") == text


def test_quotes_may_go_around_template_code(box):
    box.write({"A.md": note("b: Jinja: {{ x }}")}).run("fix")
    assert box.read("A.md") == note('b: "Jinja: {{ x }}"')


WORDS = ["B", "b", "done", "Done", "salt", "glaze", "5", "12", "007", "1.10", "true", "é"]
SIGNS = ["", "", "", " ", "-", "-", "+", "_", ".", ",", ", ", " -", "/", "%", "!", "~", "'"]
values = st.lists(st.tuples(st.sampled_from(SIGNS), st.sampled_from(WORDS)), min_size=1, max_size=2).flatmap(
    lambda pairs: st.sampled_from(SIGNS).map(lambda end: ("".join(map("".join, pairs)) + end).strip())
)
KEYS = ["choice", "list", "text", "number", "many", "tags", "tag", "alias", "other"]
CHOICES = ["B", "done", "salt-glaze", "b5", "5", "12"]
RULES = {
    **with_schema(
        {
            "choice": {"enum": CHOICES},
            "list": {"type": "array"},
            "text": {"type": "string"},
            "number": {"type": "number"},
        }
    ),
    ".obsidian/types.json": '{"types": {"many": "multitext"}}',
}


@st.composite
def valid_blocks(draw):
    key, value, other = draw(st.sampled_from(KEYS)), draw(values), draw(values)
    block = key + draw(st.sampled_from([f": {value}", f': "{value}"', f":\n  -{value}\n  -{other}"]))
    return block if parse(note(block).encode()).properties else f'{key}: "{value}"'


def items_of(block):
    """The values as they are typed, without the quotes and brackets of YAML."""
    [(key, value)] = parse(note(block).encode()).properties.items()
    typed = block.partition(":")[2].strip()
    if isinstance(value, list) and not typed.startswith("["):
        return key, [str(item) for item in value]
    items = value if isinstance(value, list) else [value]
    return key, [item if isinstance(item, str) else typed.strip("[]") for item in items]


@settings(max_examples=12)
@given(st.lists(valid_blocks(), min_size=60, max_size=60))
def test_valid_frontmatter_keeps_its_values(tmp_path_factory, blocks):
    box = Sandbox(tmp_path_factory.mktemp("vault"))
    box.write({**RULES, **{f"{number}.md": note(block) for number, block in enumerate(blocks)}}).run("fix")
    for number, block in enumerate(blocks):
        (key, before), (_, after) = items_of(block), items_of(box.read(f"{number}.md")[4:-5])
        if after != before and key in ("tags", "tag"):
            before = [tag.strip() for tag in before[0].split(",") if tag.strip()]
        if after != before and key == "choice":
            before = [re.sub(r"(?<=[a-z])[ _-]+(?=[a-z])", "-", before[0].lower())]
        assert after == before, block


@pytest.mark.parametrize(
    ("link", "files"),
    [
        ("[[salt]]", {"book - Salt.md": "# Salt\n"}),
        ("[[Plan B]]", {"Boat.md": ALIASED, ".vault-lint.toml": 'unwritten-links = "warning"'}),
        ("[[Plan B]]", {"Boat.md": note("title: Plan B"), ".vault-lint.toml": 'unwritten-links = "info"'}),
        ("[[re-sign]]", {"resign.md": ""}),
        ("[[_index]]", {"index.md": ""}),
        ("[list](todo.org)", {}),
    ],
)
def test_weak_evidence_for_a_link_is_a_guess(box, link, files):
    assert marks(box.write({**APP, **files, "A.md": link})) == ["unsafe"]


@pytest.mark.parametrize(("unwritten", "link"), [(20, "[[Boat|Plan B]]"), (21, "[[Plan B]]")])
def test_an_alias_is_a_guess_among_many_unwritten_notes(box, unwritten, link):
    wanted = "".join(f"[[Idea {number}]]\n" for number in range(unwritten))
    box.write({"Boat.md": ALIASED, "Wanted.md": wanted, "A.md": "[[Plan B]]"}).run("fix")
    assert box.read("A.md") == link


def test_a_heading_of_that_name_leaves_a_link_unwritten(box):
    box.write({".vault-lint.toml": 'unwritten-links = "warning"', "Book.md": "# Salt", "A.md": "[[salt]]"})
    assert box.run("check").code == 0


@pytest.mark.parametrize("flags", [(), ("--unsafe-fixes",), ("--unlink",)])
@pytest.mark.parametrize(
    "text", [note("alias: Plan B"), note("aliases: [Plan B]\na: b: c"), "\n" + note("title: Plan B")]
)
def test_no_link_follows_evidence_that_the_run_made(box, text, flags):
    box.write({"Boat.md": text, "A.md": "[[Plan B]]"}).run("fix", *flags)
    assert box.read("Boat.md") != text
    assert box.read("A.md") == "[[Plan B]]"


def test_a_wikilink_on_a_site_keeps_working_in_obsidian(box):
    files = {"quartz.config.ts": "", "content/B.md": "# Low fire\n", "content/A.md": "[[B# Low fire]]"}
    box.write(files).run("fix")
    assert box.read("content/A.md") == "[[B#Low fire]]"


IGNORING = {".gitignore": "Private/\n"}
PRIVATE = [
    (IGNORING, "Private/Offer.md", ALIASED, "[[Plan B]]"),
    (IGNORING, "Private/Offer.md", "", "[[Ofefr]]"),
    (IGNORING, "Private/Offer.md", "# Sign in May\n", "[[Offer#Sign in Mya]]"),
    ({}, "Offer.md", note("aliases: [Plan B]\npublish: false"), "[[Plan B]]"),
    ({}, "Offer.md", note("aliases: [Plan B]\nprivate: true"), "[[Plan B]]"),
    ({}, "Offer.md", note("aliases: [Plan B]\nshare: false"), "[[Plan B]]"),
    ({".obsidian/publish.json": '{"excluded": ["Private"]}'}, "Private/Offer.md", ALIASED, "[[Plan B]]"),
    ({"mkdocs.yml": "exclude_docs: Offer.md"}, "docs/Offer.md", "", "[b](old/Offer.md)"),
    ({"hugo.toml": "baseURL = '/'"}, "content/Offer.md", note("draft: true"), "[b](old/Offer.md)"),
    (
        {**APP, "quartz.config.ts": 'ignorePatterns: ["Private"]'},
        "content/Private/Offer.md",
        ALIASED,
        "[[Plan B]]",
    ),
]


@pytest.mark.parametrize(("files", "path", "text", "link"), PRIVATE)
def test_no_fix_names_a_private_note_in_a_public_one(box, files, path, text, link):
    source = re.sub(r"(Private/)?Offer", "A", path)
    box.commit({**files, path: text, source: link}).run("fix", "--unsafe-fixes")
    assert box.read(source) == link
    assert {finding["fix"] for finding in box.report()} == {None}


def test_a_rename_into_an_ignored_folder_is_not_followed(box):
    text = "The boatyard has a place for me from May.\n"
    box.commit({**IGNORING, "Idea.md": text, "A.md": "[[Idea]]"})
    box.write({"Idea.md": None, "Private/Offer.md": text}).run("fix", "--unsafe-fixes")
    assert box.read("A.md") == "[[Idea]]"


def test_an_unpublished_note_may_name_another(box):
    hidden = "publish: false"
    box.write({"Offer.md": note(f"aliases: [Plan B]\n{hidden}"), "A.md": note(hidden) + "[[Plan B]]"}).run(
        "fix"
    )
    assert box.read("A.md").endswith("[[Offer|Plan B]]")
