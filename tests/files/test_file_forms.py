"""Files as people save them give the clean file's result, or a message that names the cause."""

import os
import subprocess
import sys
import unicodedata

import pytest

from sandbox import posix_only
from vault_lint.model.errors import MAX_FILE_BYTES, MAX_YAML_CHARACTERS
from vault_lint.workspace.opening import open_workspace
from vault_lint.workspace.results import locate
from vault_lint.workspace.workspace import Options

VAULT = {
    ".vault-lint.toml": '# réglages\n[[schemas]]\nfiles = "A.md"\nschema = ".schemas/a.yaml"\n',
    ".schemas/a.yaml": "$ref: b.json\n",
    ".schemas/b.json": '{\n"properties": {"stage": {"enum": ["prêt"]}}\n}\n',
    ".obsidian/types.json": '{\n"types": {"sown": "date"}\n}\n',
    "A.md": "---\nstage: x\nsown: soon\n---\n# Été\n\n"
    "| a |\n|---|\n| [[A#Été\\|x]] ^id |\n\n[[#^id]] [[Gone]]\n",
    "B.canvas": '{"nodes": [\n{"type": "file", "file": "Lost.md"}\n]}\n',
    "C.base": "views:\n  - type: table\n",
}
SETTINGS = [name for name in VAULT if name.startswith(".")]
FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_ordinary_forms_change_nothing(box, form):
    clean = box.write(VAULT).report()
    assert len(clean) == 4
    assert box.write({name: FORMS[form](text) for name, text in VAULT.items()}).report() == clean


def test_settings_may_be_utf_16(box):
    clean = box.write(VAULT).report()
    assert box.write({name: VAULT[name].encode("utf-16") for name in SETTINGS}).report() == clean


@pytest.mark.parametrize("name", [".vault-lint.toml", ".schemas/b.json"])
def test_latin_1_settings_are_named(box, name):
    outcome = box.write({**VAULT, name: VAULT[name].encode("latin-1")}).run()
    assert (outcome.code, name in outcome.err, "save the file as UTF-8" in outcome.err) == (2, True, True)


@pytest.mark.parametrize(
    ("data", "severity", "words"),
    [
        ("# Heat\n".encode("utf-16"), "error", "UTF-16"),
        ("# Heat\n".encode("utf-16-be"), "error", "UTF-16"),
        ("# Heat\n".encode("utf-32-le"), "error", "UTF-32"),
        (b"# Heat\ncaf\xe9", "error", "0xE9 is not valid UTF-8"),
        (b"\0GITCRYPT\0\x93\x11", "warning", "git-crypt"),
        (b"version https://git-lfs.github.com/spec/v1\n", "warning", "LFS"),
    ],
)
def test_an_unreadable_note_is_named_and_links_into_it_pass(box, data, severity, words):
    [finding] = box.write({"Kiln.md": data, "A.md": "[[Kiln#Heat]]"}).report()
    assert (finding["path"], finding["rule"], finding["severity"]) == ("Kiln.md", "unreadable-file", severity)
    assert words in finding["message"]


def test_decomposed_names_and_headings_and_no_break_spaces(box):
    name = unicodedata.normalize("NFD", "Été/Crème\xa0brûlée.md")
    box.write({name: unicodedata.normalize("NFD", "# Thé vert"), "A.md": "[[Été/Crème brûlée#Thé\xa0vert]]"})
    assert box.findings() == []
    assert (
        box.write({name: "[[Gone]]", "A.md": "", ".vault-lint.toml": 'exclude = ["Été/"]'}).findings() == []
    )


def test_templater_and_excalidraw_files(box):
    template = '---\nday: <% tp.date.now("YYYY: MM") %>\n---\n[[<% tp.file.title %>]]'
    template += " [x](<% url %>) [y](<%= url %>)\n"
    code = "<%*\nconst rows = [[1, 2], [3, 4]];\ntR += items[0](x);\n%>\n"
    drawing = (
        '---\nexcalidraw-plugin: parsed\n---\n%%\n## Drawing\n```json\n{"points": [[0,0],[1,1]]}\n```\n%%'
    )
    box.write({"T.md": template + code, "D.excalidraw.md": drawing, "A.md": "![[D.excalidraw#^area=x_1]]"})
    assert [(found["rule"], found["severity"]) for found in box.report()] == [
        ("invalid-frontmatter", "warning")
    ]


def test_past_a_limit_one_file_is_reported_and_the_rest_checked(box):
    box.write(
        {
            "Big.md": b"x" * (MAX_FILE_BYTES + 1),
            "Wide.md": f"---\na: {'x' * MAX_YAML_CHARACTERS}\n---\n[[Gone]]",
        }
    )
    assert box.findings() == [
        ("Big.md", 1, "unreadable-file"),
        ("Wide.md", 2, "invalid-frontmatter"),
        ("Wide.md", 4, "broken-link"),
    ]


def test_a_file_that_vanishes_mid_run(box):
    box.write({"A.md": "[[B#Heat]] [[Gone]]", "B.md": "x"})
    workspace = open_workspace(Options(vault=box.root, profile="obsidian"))
    box.write({"B.md": None})
    assert [found.finding.rule for found in locate(workspace, workspace.diagnostics())] == [
        "broken-link",
        "unreadable-file",
    ]


@posix_only
def test_symlinks_are_targets_and_loops_end(box, tmp_path):
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/Far.md").write_text("[[Never read]]")
    box.write({"A.md": "[[Far#Any]] [[Twin]] [[A]]\n[[Dangling]]"})
    links = {
        "far": tmp_path / "shared",
        "loop": ".",
        "up": "..",
        "self": "self",
        "Twin.md": "A.md",
        "Dangling.md": "gone",
    }
    for name, target in links.items():
        (box.root / name).symlink_to(target)
    os.mkfifo(box.root / "Pipe.md")
    assert box.findings() == [("A.md", 2, "broken-link")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_c_locale_and_names_that_are_not_utf_8(box):
    box.write(
        {"Été.md": "[[Crème]] [[Gône]]", "Crème.md": "x", os.fsdecode(b"caf\xe9.md"): "[[Lost]]"}
    ).commit({})
    for args in ((), ("--staged", "--all")):
        plain = box.spawn(*args)
        assert ("caf\\xe9.md:1:1" in plain.out, "2 errors" in plain.out) == (True, True)
        assert box.spawn(*args, env={"LC_ALL": "C"}) == plain
        assert box.spawn(*args, env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}) == plain


@posix_only
def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(box):
    box.write({"A.md": "[[Gone]]\n" * 5000})
    command = [sys.executable, "-m", "vault_lint"]
    with subprocess.Popen(command, cwd=box.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)


@pytest.mark.parametrize(
    ("env", "words"),
    [({"PATH": ""}, "git is not installed"), ({"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}, "safe.directory")],
)
def test_git_missing_or_refusing(box, env, words):
    box.commit({"A.md": "[[Gone]]"})
    whole, staged = box.spawn(env=env), box.spawn("--staged", env=env)
    assert (whole.code, words in whole.err, "A.md:1:1" in whole.out) == (1, True, True)
    assert (staged.code, words in staged.err) == (2, True)
