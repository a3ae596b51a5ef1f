import pytest

from sandbox import Sandbox, conforms
from vault_lint.files import notes

TODAY = ("--today", "2026-06-01")


def note(**properties):
    return (
        "---\n"
        + "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in properties.items())
        + "---\n"
    )


def review(box, *args):
    document = box.run("review", "--format", "json", *TODAY, *args).json
    return conforms(document, "review")


def due(box, *args):
    return [(one["path"], one["days_overdue"], one["source"]) for one in review(box, *args)["due"]]


def stale(box):
    return [(path, line) for path, line, _ in box.findings("--select", "stale-note", *TODAY)]


def commit_on(box, day, files):
    box.stage(files).git("commit", "-qm", "notes", f"--date={day}T12:00:00Z")


def test_the_clock_takes_the_first_key_and_the_rule_points_at_it(box):
    days = {
        "created": "2026-01-01",
        "date": "2026-02-01",
        "last_validated": "2026-03-01",
        "reviewed": "2026-04-01",
    }
    box.write({f"{size}.md": note(ttl=10, **dict(list(days.items())[:size])) for size in (1, 2, 3, 4)})
    assert due(box) == [
        ("1.md", 141, "created"),
        ("2.md", 110, "date"),
        ("3.md", 82, "last-validated"),
        ("4.md", 51, "reviewed"),
    ]
    assert stale(box) == [("1.md", 3), ("2.md", 4), ("3.md", 5), ("4.md", 6)]


def test_the_budget_is_ttl_then_type_then_default(box):
    box.write({".vault-lint.toml": "[review]\ndays = 20\n[review.types]\ncrop = 10\n"})
    box.write(
        {"A.md": note(date="2026-05-01", type="crop", ttl=5), "B.md": note(date="2026-05-01", type="crop")}
    )
    box.write({"C.md": note(date="2026-05-01", type="tool")})
    assert [days for _, days, _ in due(box)] == [26, 21, 11]
    assert [days for _, days, _ in due(box, "--stale-days", "30")] == [26, 21, 1]
    assert [days for _, days, _ in due(box, "--stale-days", "31")] == [26, 21]
    assert due(box, "B.md") == [("B.md", 21, "date")]


@pytest.mark.parametrize(
    ("ttl", "budget"), [("14", 14), ('"14"', 14), ("2w", 14), ("P2W", 14), ("3 months", 90), ("0", 0)]
)
def test_spellings_of_ttl(box, ttl, budget):
    assert review(box.write({"A.md": note(date="2025-01-01", ttl=ttl)}))["due"][0]["budget"] == budget


def test_files_and_dates_as_people_save_them(box):
    box.write({"A.md": "\ufeff---\r\nttl: 10\r\nCreated: May 1st, 2026\r\n---\r\n"})
    assert (due(box), stale(box)) == ([("A.md", 21, "created")], [("A.md", 3)])


@pytest.mark.parametrize(
    "text",
    [
        note(date="2026-05-30").encode("utf-16"),
        note(date="2026-05-30", a="["),
        "\n" + note(date="2026-05-30"),
    ],
)
def test_a_note_that_cannot_be_read_does_not_go_by_its_commit(box, text):
    commit_on(box, "2020-01-01", {"A.md": text})
    assert (due(box), stale(box)) == ([], [])
    assert "the dates in A.md cannot be read" in box.run("review").err


def test_a_date_that_cannot_be_read_is_named_and_not_guessed(box):
    box.write(
        {"A.md": note(ttl=1, date="03/04/2026"), "B.md": note(reviewed="soon", date="2025-01-01", ttl="long")}
    )
    box.write({"T.md": note(reviewed="", date='"{{date}}"', created="<% tp.date.now() %>")})
    assert due(box) == [("B.md", 336, "date")]
    assert [(one["path"], one["key"]) for one in review(box)["bad_dates"]] == [
        ("A.md", "date"),
        ("B.md", "reviewed"),
        ("B.md", "ttl"),
    ]
    first, second = box.report("--select", "stale-note", *TODAY)
    assert (first["line"], "4 March or 3 April" in first["message"]) == (3, True)
    assert '"soon" is not a date' in second["message"]


def test_an_undated_note_goes_by_its_last_commit(box):
    commit_on(
        box,
        "2025-01-01",
        {
            "v/.vault-lint.toml": "",
            "v/Old é.md": "",
            "v/Edited.md": "",
            "v/Dated.md": note(date="2026-05-01"),
        },
    )
    commit_on(box, "2025-06-01", {"v/Edited.md": "more"})
    box.write({"v/New.md": ""})
    assert due(box) == [("v/Old é.md", 336, "last commit"), ("v/Edited.md", 185, "last commit")]
    assert stale(box) == [("v/Edited.md", 1), ("v/Old é.md", 1)]


def test_remembered_commit_dates_follow_the_branch(box):
    def days():
        assert due(box) == due(box, "--no-cache")
        return {path: overdue + 180 for path, overdue, _ in due(box)}

    commit_on(box, "2024-06-01", {"A.md": "", "B.md": ""})
    assert days() == {"A.md": 730, "B.md": 730}
    commit_on(box, "2025-06-01", {"B.md": "more"})
    assert days() == {"A.md": 730, "B.md": 365}
    box.git("reset", "-q", "--hard", "HEAD~")
    assert days() == {"A.md": 730, "B.md": 730}
    [remembered] = box.root.glob(".git/vault-lint/cache/log-*")
    remembered.write_bytes(remembered.read_bytes()[:-3])
    assert days() == {"A.md": 730, "B.md": 730}


def test_a_shallow_clone_is_said_to_hide_age(box, tmp_path):
    box.commit({"A.md": ""}).commit({"B.md": ""}).git(
        "clone", "-q", "--depth=1", box.root.as_uri(), "../clone"
    )
    assert "shallow" in Sandbox(tmp_path / "clone").run("review").err
    assert box.run("review").err == ""


def test_the_config_chooses_keys_and_notes(box):
    box.write(
        {".vault-lint.toml": '[review]\ndays = 1\nclock = ["seen.on", "updated"]\nexclude = "Daily/"\n'}
    )
    box.write({"A.md": note(seen="{on: 2026-05-21}", updated="2020-01-01"), "B.md": note(date="2020-01-01")})
    box.write({"Daily/C.md": note(updated="2020-01-01")})
    assert (due(box), stale(box)) == ([("A.md", 10, "seen.on")], [("A.md", 2)])


def test_stale_note_is_off_by_default(box):
    assert box.write({"A.md": note(date="2020-01-01", ttl=1)}).findings() == []


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('[review]\ndays = "90"', ':2: "days" must be a whole number'),
        ("[review.types]\ncrop = -1", ':2: "crop" must be a whole number'),
        ("[review]\nauto-stamp = 0", ':2: "auto-stamp" must be true or false'),
        ('[review]\njudge = "rm -r ."', ':2: unknown key "judge"'),
        ('[[sections]]\nfiles = "*"', 'needs "require"'),
        ('[[sections]]\nrequire = "## "', ':2: "require" must list headings'),
    ],
)
def test_bad_config(box, config, message):
    outcome = box.write({".vault-lint.toml": config}).run("review")
    assert (outcome.code, message in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("text", "is_missing"),
    [
        *((text, False) for text in ("## Links", "## links ##", "Links\n---", "x\r\n## Links\r\n")),
        *((text, True) for text in ("### Links", "## Linkspam", "```\n## Links\n```", "> ## Links", "")),
        ("%%\n## Links\n%%", True),
    ],
)
def test_a_section_is_a_real_heading(box, text, is_missing):
    box.write({".vault-lint.toml": '[[sections]]\nrequire = "## Links"', "A.md": text})
    assert box.findings() == [("A.md", 1, "missing-section")] * is_missing


def test_section_entries_choose_their_notes(box):
    config = '[[sections]]\nfiles = "d/"\nrequire = ["Why"]\n'
    config += '[[sections]]\nwhere = {type = "adr"}\nrequire = ["why", "Cost"]\n'
    box.write(
        {
            ".vault-lint.toml": config,
            "d/A.md": "#### Why",
            "d/B.md": note(type="adr"),
            "C.md": "",
            "d/E.canvas": "{}",
        }
    )
    assert [(one["path"], one["severity"]) for one in box.report()] == [("d/B.md", "warning")] * 2
    assert box.write({".vault-lint.toml": config + '[rules]\nmissing-section = "off"'}).findings() == []


def test_a_warm_review_decodes_only_the_notes_with_a_date_and_follows_edits(box, monkeypatch):
    def due():
        found = box.run("review", "--today", "2030-01-01", "--format", "json").json["due"]
        return {one["path"]: one["source"] for one in found if one["source"] != "last commit"}

    plain = {f"{number}.md": "---\ntags: [a]\n---\n" for number in range(100)}
    box.commit(
        {**plain, ".vault-lint.toml": 'profile = "obsidian"\n', "a.md": "---\nDate: 2026-01-01\n---\n"}
    )
    assert due() == {"a.md": "date"}
    decoded, load_note = [], notes.load_note
    monkeypatch.setattr(notes, "load_note", lambda data: decoded.append(data) or load_note(data))
    assert (due(), len(decoded)) == ({"a.md": "date"}, 1)
    box.write({"a.md": "Text.\n", "7.md": "---\nreviewed: 2026-01-01\n---\n"})
    assert due() == {"7.md": "reviewed"}
