"""What 0.3 was the first to store must still open. Files in stored/ are never edited or written again."""

from pathlib import Path

from memories import graded

STORED = Path(__file__).with_name("stored") / "0.3"

WIKI = {
    "index.md": "- [[The big kiln]]\n",
    "pages/kiln.md": "---\ntitle: The big kiln\nrelated: [gone]\n---\nA [talk](../raw/talk.md), TODO.\n",
    "pages/Pot.md": "---\ntitle: Pot\nstage: open\n---\nRound.\n",
    "raw/talk.md": "Words.\n",
}


def wiki(box):
    return box.write({**WIKI, ".vault-lint.toml": (STORED / "config-of-wiki.toml").read_bytes()})


def test_the_new_keys_of_a_config_mean_the_same(box):
    assert sorted(graded(wiki(box))) == [
        *[("pages/Pot.md", 1, "convention-violation", "warning")] * 4,  # listed-in, words, links-out, name
        ("pages/kiln.md", 1, "schema-violation", "error"),
        ("pages/kiln.md", 3, "broken-link", "error"),
        *[("pages/kiln.md", 5, "convention-violation", "error")] * 3,  # link-style, no-links-to, forbid
    ]


def test_a_baseline_of_conventions_hides_what_it_did_and_no_more(box):
    wiki(box).write({".vault-lint-baseline.json": (STORED / "baseline-of-wiki.json").read_bytes()})
    assert box.findings() == []
    box.write({"pages/Pot.md": WIKI["pages/Pot.md"] + "TODO\n"})
    assert box.findings() == [("pages/Pot.md", 6, "convention-violation")]
