"""A settings file that was typed or pasted wrongly gets its line and its cause."""

import pytest

ENTRY = '[[schemas]]\nfiles = "{}"\nschema = "{}"\n'
JSON_ERRORS = [
    ('{\n"a": 1,\n\n}', 2, "remove the comma"),
    ('{"a": [1,]}', 1, "remove the comma"),
    ('{\n// why\n"a": 1}', 2, "no comments"),
    ("{\n“a”: 1}", 2, "curly quotes"),
    ("{'a': 1}", 1, "double quotes"),
    ('{"a":\xa01}', 1, "no-break"),
    ('{"a": "C:\\notes\\old"}', 1, "backslash"),
    ("```json\n{}\n```", 1, "Markdown fence"),
    ('{\n<<<<<<< HEAD\n"a": 1', 2, "merge conflict"),
    ('{"a": [1', 1, "cut short"),
    ('{"it\'s // “fine”": 1 "b": 2}', 1, "Expecting ','"),
]


@pytest.mark.parametrize(("text", "line", "cause"), JSON_ERRORS)
def test_json(box, text, line, cause):
    box.write({"A.md": "", ".obsidian/app.json": text, ".mnemo/config.json": text})
    outcome = box.run("--format", "json")
    [finding] = outcome.json["findings"]
    assert (finding["line"], cause in finding["message"]) == (line, True)
    assert (f"line {line}: " in outcome.err, cause in outcome.err) == (True, True)
    outcome = box.write({".vault-lint.toml": ENTRY.format("*", "s.json"), "s.json": text}).run()
    assert outcome.code == 2
    assert (f"s.json:{line}: " in outcome.err, cause in outcome.err.splitlines()[-1]) == (True, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reader = “both”", "curly quotes"),
        ('reader =\xa0"both"', "no-break"),
        ("reader: both", "no colon"),
        ("reader = both", "put text in quotes"),
        ("exclude = [Old]", "put text in quotes"),
        ('exclude = ["Old\\**"]', "write paths with /"),
        ('vault = "My\\Users"', "write paths with /"),
        ("<<<<<<< HEAD", "merge conflict"),
        ('exclude = ["Old"', "Unclosed array"),
    ],
)
def test_toml(box, text, cause):
    outcome = box.write({"A.md": "", ".vault-lint.toml": f"# settings\n{text}\n"}).run()
    assert (outcome.code, ".vault-lint.toml:2: " in outcome.err, cause in outcome.err) == (2, True, True)


@pytest.mark.parametrize(
    ("name", "text", "code", "words"),
    [
        ("s.json", "", 2, "the file is empty"),
        ("s.json", '{"maximum": NaN}', 2, "NaN is not a JSON number"),
        ("s.json", '{"type": "Object"}', 2, "'Object' is not one of ['array'"),
        ("s.yaml", "type:\xa0object\nrequired: [a]\n", 2, "no-break space"),
        ("s.yaml", "# later\n", 0, "s.yaml is empty"),
        ("s.yaml", "stage: {enum: [open]}\n", 0, 'put it under "properties"'),
    ],
)
def test_schemas(box, name, text, code, words):
    outcome = box.write({"A.md": "", ".vault-lint.toml": ENTRY.format("*", name), name: text}).run()
    assert (outcome.code, words in outcome.err) == (code, True)


@pytest.mark.parametrize("pattern", ["Old\\**", "Old\\*.md", "Old\\A.md", ".\\Old\\", "/Ol\\d/"])
def test_a_pattern_may_be_a_windows_path(box, pattern):
    assert (
        box.write({"Old/A.md": "[[Gone]]", ".vault-lint.toml": f"exclude = ['{pattern}']"}).findings() == []
    )


@pytest.mark.parametrize(
    ("pattern", "is_idle"), [("jobs/**", True), ("*.{md,txt}", True), ("Jobs/**", False), ("Dig.md", False)]
)
def test_a_schema_for_no_note_gets_a_notice(box, pattern, is_idle):
    files = {"Jobs/Dig.md": "", "inner/.obsidian/app.json": "{}", "inner/A.md": "", "s.json": "{}"}
    outcome = box.write({**files, ".vault-lint.toml": ENTRY.format(pattern, "s.json")}).run()
    assert (outcome.code, f'applies to no note: nothing matches "{pattern}"' in outcome.err) == (0, is_idle)


@pytest.mark.parametrize(
    ("data", "words"), [(b"\0GITCRYPT\0\x93", "git-crypt"), (b"version https://git-lfs.github.com/", "LFS")]
)
@pytest.mark.parametrize(
    ("name", "code"),
    [
        *((".vault-lint.toml", 2), ("s.yaml", 2), (".obsidian/app.json", 0)),
        *((".mnemo/config.json", 0), ("_meta/state.json", 0), ("_meta/manifest.json", 0)),
    ],
)
def test_a_sealed_file_is_named_and_is_no_error(box, name, code, data, words):
    files = {"concepts/A.md": "", ".vault-lint.toml": ENTRY.format("*", "s.yaml"), "s.yaml": "{}"}
    outcome = box.write({**files, name: data}).run()
    assert (outcome.code, words in outcome.out + outcome.err) == (code, True)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_settings_in_any_unicode_encoding(box, encoding, line_end):
    settings = {
        ".vault-lint.toml": ENTRY.format("Café.md", "s.yaml"),
        "s.yaml": "type: object\nrequired: [größe]\n",
        ".obsidian/app.json": '{\n"userIgnoreFilters": ["Été/"]}',
    }
    box.write({"Café.md": "---\na: 1\n---\n", "Été/A.md": "[[Gone]]", **settings})
    clean = box.report()
    assert "größe" in str(clean)
    box.write({name: text.replace("\n", line_end).encode(encoding) for name, text in settings.items()})
    assert box.report() == clean


@pytest.mark.parametrize(
    "text",
    [
        'exclude = ["profile.md"]\n\n\nprofile = "nope" # here',
        'exclude = [ # profile = [\n\'\'\'\nprofile = 1\n\'\'\', """\\"""\n[""""]\n\'profile\' = 1 # here',
        'exclude = ["a"]\n"\\u0072eader" = [ # here\n1,\n]',
        '[review.types]\ndays = 1\n[review]\ndays = "x" # here',
        'review.days = 1\nreview.types.days = "x" # here',
        'overrides = [\n{files = "a", rules = {}},\n{files = 1, rules = {}}, # here\n]',
        '[[schemas]]\nschema = "a"\n[[ "schemas" ]] # here\nfiles = "b"\n[[schemas]]\nschema = "c"',
        '[[overrides]]\nfiles = "a"\nrules.broken-link = "off"\n[rules]\nbroken-link = "x" # here',
    ],
)
def test_a_config_error_has_the_line_of_its_key(box, text):
    line = text.partition("# here")[0].count("\n") + 1
    assert f".vault-lint.toml:{line}: " in box.write({"A.md": "", ".vault-lint.toml": text}).run().err
