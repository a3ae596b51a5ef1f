"""Work grows no faster than the job. These tests count calls, not seconds."""

import cProfile
import json
import pstats
import random

import pytest

from sandbox import Sandbox
from vault_lint.model import hints, typos


def assert_linear(box, make, *args, size=40):
    """Run the command on `make(vault, count)`, and on four times as much."""

    def calls(count):
        vault = Sandbox(box.root / str(count))
        make(vault, count)
        with cProfile.Profile() as profile:
            outcome = vault.run(*args, "--no-cache")
        assert outcome.code in (0, 1) and outcome.out, outcome.err
        return pstats.Stats(profile).total_calls

    calls(2)  # for the imports
    fixed = calls(3)
    assert calls(4 * size + 3) - fixed < 4.4 * (calls(size + 3) - fixed)


def title(number):
    rng = random.Random(number)
    return "Notes on the " + " ".join("".join(rng.choices("etaoinshr", k=8)) for _ in range(3))


@pytest.mark.parametrize("heading", ["## Part {}", "## Chapter {}", ""])
def test_links_to_the_headings_and_blocks_of_one_note(box, heading):
    """The headings stay, are retitled, or go with their blocks."""

    def make(vault, count):
        def note(template):
            return "".join(f"{template.format(n)}\n\nText {n}. ^b{n}\n\n" for n in range(count) if template)

        links = "".join(
            f"[[B#Part {n}]] [[B#Part {n}x]] [x](B.md#part-{n}) [[B#^b{n}]]\n" for n in range(count)
        )
        vault.commit({"A.md": links, "B.md": note("## Part {}")}).write({"B.md": note(heading)})

    assert_linear(box, make, "check", "--verbose")


@pytest.mark.parametrize(
    "args",
    [
        ("mv", "Kiln.md", "Oven.md"),
        ("mv", "Kiln.md", "Oven.md", "--format", "json"),
        ("mv", "Kiln.md#Heat", "Kiln.md#Fire"),
    ],
)
def test_the_cards_of_one_canvas(box, args):
    def make(vault, count):
        kinds = [
            {"type": "text", "text": "[[Kiln#Heat]]"},
            {"type": "file", "file": "Kiln.md", "subpath": "#Heat"},
        ]
        cards = [{"id": str(n), **kinds[n % 2]} for n in range(count)]
        vault.write({"Kiln.md": "## Heat\n", "Board.canvas": json.dumps({"nodes": cards}, indent=1)})

    assert_linear(box, make, *args, "--dry-run", size=100)


def test_inverse_edges_to_one_memory(box):
    def make(vault, count):
        edge = "---\nrelationships:\n  - type: relates_to\n    target: hub\n---\n"
        vault.write(
            {f"m{n}.memory.md": edge for n in range(count)} | {"hub.memory.md": "---\ntitle: Hub\n---\n"}
        )

    assert_linear(box, make, "custodian", "ensure-bidirectional", "--fix", "--dry-run", "--vault", ".")


def test_orphan_memories_that_share_a_tag(box):
    def make(vault, count):
        text = "---\ntitle: word{}\ntags: [clay]\n---\n"
        vault.write({f"m{n}.memory.md": text.format(n // 2) for n in range(count)})

    assert_linear(box, make, "check", "--profile", "mif", "--select", "orphan-memory", size=100)


def test_queries_that_each_miss_their_folder(box):
    def make(vault, count):
        query = '```dataview\nLIST FROM "projects/p{}x"\n```\n'
        vault.write({f"projects/p{n}/a.md": query.format(n) for n in range(count)})

    assert_linear(box, make, "check", "--verbose")


def test_a_move_of_many_namesakes_that_text_mentions(box):
    def make(vault, count):
        vault.write({f"d{n}/page.md": f"Run it on `d{n // 2}/page.md`.\n" for n in range(count)})

    move = "mv", "--dry-run", "--regex", "page", "leaf"
    assert_linear(box, make, *move)
    box.write({f"many/d{n}/page.md": "" for n in range(30)})
    box.write({"many/run.sh": "cat d7/page.md\ncat x/page.md\ncat ./d21/page.md\n"})
    assert "on lines 1 and 3" in box.run(*move, cwd="many").err


def test_the_cache_for_notes_that_share_a_value_or_lack_a_line_in_one_index(box):
    def size(count):
        files = {f"n/{n}.md": "---\nid: same\n---\n" for n in range(count)}
        files["index.md"] = "".join(f"- [[{n}]]\n" for n in range(count // 2))
        files[".vault-lint.toml"] = '[[conventions]]\nfiles = "n/*"\nlisted-in = "index.md"\nunique = "id"'
        vault = Sandbox(box.root / str(count)).commit(files)
        assert len(vault.report()) == count + count // 2
        return sum(file.stat().st_size for file in vault.root.rglob("cache/vault-*"))

    assert size(200) < 4.4 * size(50)


def test_misspelt_headings_that_all_start_alike(box, monkeypatch):
    """The comparisons happen in compiled code, so they are counted on their way in."""
    compared = []

    def counting(word, known, *args, **options):
        compared.append(len(known))
        return hints.near_spellings(word, known, *args, **options)

    def comparisons(count):
        compared.clear()
        links = "".join(f"[[B#{title(n)}x]]\n" for n in range(count))
        box.write({"A.md": links, "B.md": "".join(f"## {title(n)}\n" for n in range(count))})
        advice = [found["message"].partition("did you mean ")[2] for found in box.report("--no-cache")]
        assert advice == [f'"{title(n)}"?' for n in range(count)]
        return sum(compared)

    monkeypatch.setattr(typos, "near_spellings", counting)
    monkeypatch.setattr(typos, "_COST_OF_PIECES", 10)
    assert comparisons(200) < 6 * comparisons(50)


def test_the_index_of_pieces_finds_what_a_full_search_finds(monkeypatch):
    rng = random.Random(1)
    names = ["".join(rng.choices("aab c1", k=rng.randint(4, 24))) for _ in range(60)]

    def misspelt(name):
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(name))
            pair = name[at : at + 2]
            name = name[:at] + rng.choice([pair[::-1], pair[1:], "x" + pair, "x" + pair[1:]]) + name[at + 2 :]
        return name

    names += [misspelt(name) for name in names * 8]
    written = [misspelt(name) for name in names if len(name) > 3]

    def answers(cost):
        monkeypatch.setattr(typos, "_COST_OF_PIECES", cost)
        near = typos.NearNames(names)
        return [near.nearest(name, lambda *_: typos.Likeness.LIKELY) for name in written]

    assert answers(0) == answers(10**9)
    assert any(answers(0))


def test_one_fix_for_many_findings(box):
    def make(vault, count):
        concepts = {f"c{n}.md": f"---\ntype: Kind {n}\n---\n" for n in range(count)}
        vault.write({"index.md": '---\nokf_version: "0.1"\n---\n', **concepts})

    assert_linear(box, make, "check", "--select", "outdated-index", size=60)


def test_a_shared_fix_that_cannot_be_made(box):
    def make(vault, count):
        head = "---\nid: 0b6f1c52-7a3e-4d19-9c40-{:012}\ntype: semantic\ncreated: 2026-03-01T00:00:00Z\n"
        edges = "".join(f"  - {{type: relates-to, target: /m{n}.md}}\n" for n in range(count))
        vault.write({f"m{n}.md": head.format(n) + "---\n" for n in range(count)})
        vault.write({"hub.md": f"{head.format(count)}relationships:\n{edges}---\n```\nNot closed\n"})

    assert_linear(box, make, "check", "--profile", "mif", "--select", "unmirrored-relationship")
