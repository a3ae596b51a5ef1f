"""What still names an old path after a move, and what keeps an attachment in use."""

import pytest

LIKELY_FOR_FOLDER = [
    "dv.pages('\"My crops\"')",
    "cp My\\ crops/Leek.md out/",
    "cd $VAULT/My crops",
    "path includes my crops",
    "obsidian://open?vault=V&file=My%20crops%2FLeek",
    '{"in": "My crops\\/old"}',
]
UNLIKELY_FOR_FOLDER = [
    "My crops grow (My crops).",
    '<img alt="My crops" itemprop="My crops">',
    '"My crops 2" "All My crops" "My crops-old/a" "my crops"',
    "Old/My crops/Leek.md",
    "https://example.org/My%20crops/",
    "[My crops](https://example.org)",
]
LIKELY_FOR_NOTE = [
    'tp.file.find_tfile("Leek")',
    "import Leek from './My crops/Leek.md'",
    "open Leek.md first",
    "[[leek#Sowing]]",
    "obsidian://open?vault=V&file=Leek",
    'path:"My crops/Leek"',
]
UNLIKELY_FOR_NOTE = [
    "Leek soup",
    '"Leeks" "Leek.png" Wild-Leek.md',
    "Soups/Leek.md",
    "`Leek/onion`",
    '"Leek soup"',
]


def mentioning(box, lines, in_git, *move):
    files = {f"tools/{number}.txt": f"\r\n{line}\r\n" for number, line in enumerate(lines)}
    box.write({**files, "My crops/Leek.md": "", ".obsidian/workspace.json": '["My crops/Leek.md"]'})
    box.write(
        {"Home.md": '[[Leek|Leek]] [Leek](<My crops/Leek.md> "My crops")\n', "a.bin": "\0My crops/Leek.md"}
    )
    if in_git:
        box.commit({})
    notices = box.run("mv", *move).err.splitlines()
    assert all(notice.endswith("on line 2") for notice in notices), notices
    return {files[notice.split()[1]].strip() for notice in notices}


@pytest.mark.parametrize("in_git", [True, False])
def test_mentions_of_a_folder(box, in_git):
    lines = LIKELY_FOR_FOLDER + UNLIKELY_FOR_FOLDER
    assert mentioning(box, lines, in_git, "My crops", "Old/My crops") == set(LIKELY_FOR_FOLDER)


@pytest.mark.parametrize("in_git", [True, False])
def test_mentions_of_a_note(box, in_git):
    lines = LIKELY_FOR_NOTE + UNLIKELY_FOR_NOTE
    assert mentioning(box, lines, in_git, "My crops/Leek.md", "My crops/Onion.md") == set(LIKELY_FOR_NOTE)


def test_a_name_that_still_resolves_is_not_listed(box):
    found = mentioning(box, LIKELY_FOR_NOTE, False, "My crops/Leek.md", "Plants/")
    assert found == {line for line in LIKELY_FOR_NOTE if "My crops" in line}


def test_relative_paths_untracked_files_and_other_unicode_forms(box):
    box.commit({"site/img/Café.png": "", "site/Home.md": ""})
    box.write(
        {"site/page.mdx": "<Image src='./img/Cafe\u0301.png' />", "site/b.css": "url(img/Caf%C3%A9.png)"}
    )
    notices = box.run("mv", "site/img/Café.png", "site/").err.splitlines()
    assert [notice.split()[1] for notice in notices] == ["site/b.css", "site/page.mdx"]


def test_an_attachment_that_any_text_names_is_in_use(box):
    names = ("a b.png", "b.png", "c.png", "d.png", "spare.png", "one/twin.png", "two/twin.png")
    box.write({**dict.fromkeys(names, ""), ".obsidian/snippets/x.css": "url(a%20b.png) not-spare.png"})
    box.write({"A.md": '---\ncover: /img/c.png\n---\n<img srcset="d.png 2x"> ![[one/twin.png]] `b.png`\n'})

    def unused():
        return [path for path, _, _ in box.findings("--select", "unused-attachment")]

    assert unused() == ["spare.png", "two/twin.png"]
    box.write({"build.sh": "cp spare.png out/\n"})
    assert unused() == ["two/twin.png"]


@pytest.mark.parametrize(
    ("link", "is_listed"),
    [
        ("[`crops/Leek.md`](crops/Leek.md)", True),
        ("[see Leek.md](crops/Leek.md)", True),
        ("[[Leek|crops/Leek]]", True),
        ("[Leek](crops/Leek.md) [`Leek`](crops/Leek.md)", False),
        ("[Leek.md](soups/Leek.md)", False),
        ("[![a/b](soups/Leek.md)](crops/Leek.md)", False),
    ],
)
def test_a_label_that_spells_out_the_old_path(box, link, is_listed):
    box.write({"crops/Leek.md": "", "A.md": link} | ({"soups/Leek.md": ""} if "soups" in link else {}))
    outcome = box.run("mv", "crops/Leek.md", "Onion.md")
    assert (outcome.code, "A.md still mentions" in outcome.err) == (0, is_listed)


@pytest.mark.parametrize(
    "config",
    [
        {"mkdocs.yml": "site_url: https://www.shed.test/"},
        {"docusaurus.config.js": "url: 'https://shed.test',"},
    ],
)
def test_a_route_is_not_mentioned_by_an_address_on_another_host(box, config):
    lines = ["http://example.com/api/v1", "https://Shed.test/api/", "[a](https://example.com),go('/api')"]
    box.write({**config, "docs/api.md": "", "menu.txt": "\n".join(lines)})
    assert 'menu.txt still mentions "/api" on lines 2 and 3' in box.run("mv", "docs/api.md", "docs/b.md").err


GALLERY = "```img-gallery\npath: {}\ntype: vertical\n```\n"


@pytest.mark.parametrize(
    ("text", "is_shown"),
    [
        (GALLERY.format("Trips/Harbour"), True),
        (GALLERY.format("Harbour/"), True),
        (GALLERY.format("Trips"), True),
        ("---\ngallery: Harbour\n---\n", True),
        ("Pictures: `gallery: Harbour`\n", True),
        (GALLERY.format("Harbour/other.png"), False),
        ("```sh\nls Harbour\n```\nThe Harbour, in `Harbour`.\n", False),
        ("---\ntags: [Harbour]\nplace: Harbour\n---\n", False),
    ],
)
def test_a_picture_is_in_use_if_a_plugin_shows_its_folder(box, text, is_shown):
    box.write({"Trip.md": text, "Trips/Harbour/quay.png": "x"})
    assert bool(box.findings("--select", "unused-attachment")) != is_shown
    assert ("Trip.md shows" in box.run("rm", "Trips/Harbour/quay.png", "--dry-run").err) == is_shown


@pytest.mark.parametrize(
    ("command", "text"),
    [
        ("mv kiln.md oven.md", "---\nrelated: [glaze, kiln]\n---\n"),
        ("mv kiln.md oven.md", "---\nsee:\n  - kiln\n---\n"),
        ("mv kiln.md oven.md", "```button\naction: kiln\n```\n"),
        ("rename property firings uses", "So far: `INPUT[number:firings]`\n"),
        (
            "rename property firings uses",
            '%% kanban:settings\n```json\n{"metadata-keys":["firings"]}\n```\n%%\n',
        ),
        ("rename property firings uses", "---\nsort: firings\n---\n"),
        ("rename tag veg crop", "```tracker\nsearchTarget: veg\n```\n"),
        ("rename tag veg crop", "---\ntags:\n  - veg\n    - veg/root\n---\n"),
    ],
)
def test_names_that_plugins_and_properties_hold_are_listed(box, command, text):
    prose = "---\ntitle: kiln\n---\nA kiln, its firings and veg.\n```python\nx = [kiln, firings, veg]\n```\n"
    box.write({"kiln.md": "---\nfirings: 3\n---\n#veg\n", "Plugin.md": text, "Prose.md": prose})
    notices = box.run(*command.split(), "--dry-run").err
    assert ("Plugin.md still mentions" in notices, "Prose.md" in notices) == (True, False)
