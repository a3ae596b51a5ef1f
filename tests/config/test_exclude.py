"""`exclude` agrees with git on the same patterns."""

import itertools
import random

import pytest
from pathspec import GitIgnoreSpec

from vault_lint.config.patterns import Exclusions, Globs

FOLDERS = ["", "a/", "b/", "a/a/", "a/b/", "a/b/c/", "d.md/"]
FILES = [folder + name for folder in FOLDERS for name in ("n.md", "n.draft.md", "é x.md")]
PATTERNS = [
    *(
        "a",
        "a/",
        "/a",
        "/a/",
        "b/",
        "a/b",
        "a/b/",
        "a/*",
        "a/*/",
        "a/**",
        "a/**/",
        "a/b/**",
        "**/b",
        "**/b/*",
    ),
    *("*", "**", "*/", "/*", "/**", "*.md", "*.draft.md", "/n.md", "a/**/n.md", "a/b/n.md", "[ab]/", "?"),
    *("é x.md", "a/ ", "# a", "d.md/"),
]


def test_random_patterns(box):
    box.stage({}).write(dict.fromkeys(FILES, ""))
    chance = random.Random(1)
    for _ in range(400):
        patterns = [
            chance.choice(("", "", "!")) + one for one in chance.sample(PATTERNS, chance.randint(1, 4))
        ]
        box.write({".git/info/exclude": "\n".join(patterns) + "\n"})
        kept = box.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        exclusions = Exclusions(patterns)
        assert {path for path in FILES if not exclusions.match(path)} == set(kept), patterns


def test_a_negated_folder_brings_back_no_file_that_is_named(box):
    box.write({"Work/A.draft.md": "[[Gone]]", "Work/B.md": "[[Gone]]"})
    box.write({".vault-lint.toml": 'exclude = ["*.draft.md", "!Work/"]'})
    assert box.findings() == [("Work/B.md", 1, "broken-link")]


def test_an_exception_that_cannot_apply_gets_a_notice(box):
    box.write({"Old/Kept.md": "[[Gone]]", "A.md": ""})
    outcome = box.write({".vault-lint.toml": 'exclude = ["Old/", "!Old/Kept.md"]'}).run()
    assert (outcome.code, '"Old/*"' in outcome.err) == (0, True)
    outcome = box.write({".vault-lint.toml": 'exclude = ["Old/*", "!Old/Kept.md"]'}).run()
    assert (outcome.code, outcome.err) == (1, "")


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("daily-notes.json", '{"template": "meta/day"}'),
        ("zk-prefixer.json", '{"template": "/Meta/Day"}'),
        ("plugins/periodic-notes/data.json", '{"weekly": {"template": "Meta/Day.md"}}'),
        ("plugins/periodic-notes/data.json", '{"calendarSets": [{"day": {"templatePath": "Meta/Day.md"}}]}'),
        ("plugins/templater-obsidian/data.json", '{"startup_templates": ["Meta/Day.md"]}'),
        ("plugins/quickadd/data.json", '{"choices": [{"choices": [{"templatePath": "Meta/Day.md"}]}]}'),
        (
            "plugins/obsidian-zotero-desktop-connector/data.json",
            '{"exportFormats": [{"templatePath": "Meta/Day.md", "outputPathTemplate": "Meta/Days.md"}]}',
        ),
    ],
)
def test_a_file_that_a_plugin_names_as_its_template_is_one(box, file, settings):
    text = "---\nopened: {{date}}, {{time}}\n---\n"
    box.write({f".obsidian/{file}": settings, "Meta/Day.md": text, "Meta/Days.md": text})
    assert [found for found in box.findings() if found[0].endswith(".md")] == [
        ("Meta/Days.md", 2, "invalid-frontmatter")
    ]


def test_plain_globs_match_as_the_library_does():
    names = ("a", "b.md", "*", "**", "*.md", "a*", "a b")
    bodies = ["/".join(parts) for size in (1, 2, 3) for parts in itertools.product(names, repeat=size)]
    folders = ("", "a/", "c/", "a/a/", "c/a/", "a/c/a/", "a b/")
    paths = [folder + name for folder in folders for name in ("a", "ab", "b.md", "a/", "b.md/c", "bxmd")]
    for glob in (start + body + end for body in bodies for start in ("", "/") for end in ("", "/")):
        [pattern], ours = GitIgnoreSpec.from_lines([glob]).patterns, Globs([glob])
        assert list(filter(ours.match, paths)) == list(filter(pattern.regex.search, paths)), glob
