import re
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt

from sandbox import posix_only
from vault_lint.reports import ci as sarif

CI_FORMATS = ("github", "sarif", "gitlab", "markdown")


@pytest.fixture
def faulty(box):
    """A vault in a subfolder, with a warning and an info finding ahead of its error."""
    return box.commit(
        {
            "notes/.obsidian/app.json": "{}",
            "notes/A.md": "[[unclosed\n\n%% [[Hidden]] %%\n",
            "notes/Z, 100%.md": "# Z\n\n🌱 [[Gone]]\n",
        }
    )


def annotations(output):
    """Each workflow command as the runner reads it: level, properties and message."""
    return [
        (
            level,
            {key: unquote(value) for key, value in re.findall(r"(\w+)=([^,]*)", listed)},
            unquote(message),
        )
        for level, listed, message in re.findall(r"^::(\w+) (.*?)::(.*)$", output, re.MULTILINE)
    ]


def test_annotations_have_repository_paths_and_errors_come_first(faulty):
    outcome = faulty.run("check", "--format", "github", cwd="notes")
    (level, properties, message), warning = annotations(outcome.out)
    assert (outcome.code, level, warning[0]) == (1, "error", "warning")
    assert properties == {
        "title": "vault-lint (broken-link)",
        "file": "notes/Z, 100%.md",
        "line": "3",
        "endLine": "3",
        "col": "3",
        "endColumn": "11",
    }
    assert message.startswith('notes/Z, 100%.md:3:3: no note is named "Gone"')


@posix_only
def test_names_and_note_text_cannot_add_a_workflow_command(box):
    name = "a\n::stop-commands::x\r.md"
    box.commit({name: "[[b%0A \x1b[2J]] [x](<c ##[error]d.md>)\n"})
    output = box.run("check", "--format", "github").out
    commands = [line for line in re.split("[\r\n]", output) if line.lstrip().startswith("::")]
    assert len(commands) == len(box.report()) > 1
    assert {properties["file"] for _, properties, _ in annotations(output)} == {name}
    assert "b%250A" in output
    assert "##[" not in output
    assert "\x1b" not in output


def test_an_annotation_stays_within_the_message_limit(box):
    box.write({"A.md": f"[[{'x' * 900}]]\n", "s.json": str({"required": ["k" * 9000]}).replace("'", '"')})
    box.write({".vault-lint.toml": '[[schemas]]\nschema = "s.json"\n'})
    lengths = [len(message) for *_, message in annotations(box.run("check", "--format", "github").out)]
    assert max(lengths) == 4096


def test_the_job_summary_is_added_to_what_the_step_wrote(faulty, tmp_path):
    summary = tmp_path / "summary.md"
    summary.write_bytes(b"Earlier.")
    faulty.run("check", "--format", "github", cwd="notes", env={"GITHUB_STEP_SUMMARY": str(summary)})
    text = summary.read_text("utf-8")
    assert text.startswith("Earlier.\n## vault-lint\n")
    assert "| notes/Z, 100%.md:3:3 | error | broken-link |" in text


@pytest.mark.parametrize("room", [0, 20, 330, 2000])
def test_the_job_summary_keeps_to_its_limit_and_counts_the_rest(box, tmp_path, room):
    box.commit({"A.md": "[[unclosed\n\n" + "".join(f"[[Göne {number}]]\n" for number in range(19))})
    box.write({"B.md": "".join(f"[a](göne{number}.md)\n" for number in range(30))})
    summary, taken = tmp_path / "summary.md", 1024 * 1024 - room
    summary.write_bytes(b"x" * taken)
    outcome = box.run("check", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(summary)})
    added = summary.read_bytes()[taken:]
    assert len(annotations(outcome.out)) == 50
    assert len(added) <= room
    if room == 2000:
        listed = re.findall(r"^\| \w\.md:\d+:\d+ \| (\w+)", added.decode(), re.MULTILINE)
        assert set(listed) == {"error"}
        assert f"{50 - len(listed)} more findings did not fit" in added.decode()


def test_an_unwritable_job_summary_leaves_the_verdict(faulty, tmp_path):
    outcome = faulty.run("check", "--format", "github", env={"GITHUB_STEP_SUMMARY": str(tmp_path)})
    assert outcome.code == 1
    assert "job summary" in outcome.err


def test_sarif_describes_each_result_and_its_rule(faulty):
    document = faulty.run("check", "--format", "sarif", cwd="notes").json
    (run,) = document["runs"]
    error, warning = run["results"]
    assert (document["version"], run["columnKind"]) == ("2.1.0", "unicodeCodePoints")
    assert (error["level"], warning["level"]) == ("error", "warning")
    assert error["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "notes/Z%2C%20100%25.md", "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": 3, "startColumn": 3, "endLine": 3, "endColumn": 11},
    }
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]


def test_sarif_messages_hold_no_placeholder_or_link(box):
    box.write({"A.md": "[[a {0}]]\n", "s.yaml": "required: ['[a](b)']\n"})
    box.write({".vault-lint.toml": '[[schemas]]\nschema = "s.yaml"\n'})
    results = box.run("check", "--format", "sarif").json["runs"][0]["results"]
    texts = " ".join(result["message"]["text"] for result in results)
    assert "a {{0}}" in texts
    assert r"\[a\](b)" in texts


def test_sarif_past_the_limit_keeps_errors_and_says_so(faulty, monkeypatch):
    monkeypatch.setattr(sarif, "MAX_RESULTS", 1)
    (run,) = faulty.run("check", "--format", "sarif").json["runs"]
    assert [result["level"] for result in run["results"]] == ["error"]
    assert "1 finding" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_gitlab_entries(faulty):
    warning, error = faulty.run("check", "--format", "gitlab", cwd="notes").json
    assert (warning["severity"], error["severity"], error["check_name"]) == ("minor", "major", "broken-link")
    assert error["location"] == {"path": "notes/Z, 100%.md", "lines": {"begin": 3, "end": 3}}
    assert "Gone" in error["description"]


def test_gitlab_fingerprints_are_unique_and_outlive_an_edit(box):
    def fingerprints(text):
        entries = box.write({"A.md": text}).run("check", "--format", "gitlab").json
        return {entry["fingerprint"] for entry in entries}

    before = fingerprints("[[Gone]] [[Gone]] [[Lost]]\n")
    assert len(before) == 3
    assert fingerprints("New line.\n\n[[Lost]]\n[[Gone]]\n[[Gone]]\n") == before


def test_markdown_keeps_note_text_as_text(box):
    box.write({"_a_ `b`.md": "[x](<c|d \\<img src=x\\> *e*.md>)\n"})
    html = MarkdownIt("commonmark").enable("table").render(box.run("check", "--format", "markdown").out)
    assert "<td>_a_ `b`.md:1:1</td>" in html
    assert "c|d &lt;img src=x&gt; *e*" in html


def test_markdown_shows_our_commands_as_code(faulty):
    assert "`vault-lint check --write-baseline`" in faulty.run("check", "--hook", "--format", "markdown").out


@pytest.mark.parametrize("name", CI_FORMATS)
def test_info_findings_never_show(faulty, name):
    assert "commented-link" in {rule for *_, rule in faulty.findings()}
    assert "commented-link" not in faulty.run("check", "--format", name, "--verbose").out


@pytest.mark.parametrize("name", CI_FORMATS)
def test_the_gate_writes_only_new_findings_to_the_output_file(faulty, name):
    faulty.stage({"notes/New.md": "[[Fresh]]\n"})
    outcome = faulty.run("check", "--staged", "--format", name, "--output", "out")
    assert (outcome.code, outcome.out) == (1, "")
    assert "Fresh" in faulty.read("out")
    assert "Gone" not in faulty.read("out")


def test_a_clean_vault_gives_empty_reports(box):
    box.commit({"A.md": "Fine.\n"})
    outcomes = {name: box.run("check", "--format", name) for name in CI_FORMATS}
    assert {outcome.code for outcome in outcomes.values()} == {0}
    assert annotations(outcomes["github"].out) == []
    assert outcomes["sarif"].json["runs"][0]["results"] == []
    assert outcomes["gitlab"].json == []
    assert "0 errors" in outcomes["markdown"].out
