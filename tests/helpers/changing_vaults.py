"""A small vault of each kind, and edits that change what its other files are told.

Each edit changes one thing about one file, and most notes hold one link. So when a dependency is
forgotten, no other link has the note checked again and hides the loss. When a rule comes to read
something new, add a note that depends on it and an edit that changes it.
"""

import contextlib
import hashlib
import json
import os
import random
import sys
from typing import NamedTuple

import changing_references
from memories import BUNDLE, concept, edges, memory, uid

CONFIG = ".vault-lint.toml"
# More walks try the edits in more orders and combinations.
SEEDS = range(int(os.environ.get("WALKS", "1")))
TODAY = "--today", "2026-06-01"


class Swap(NamedTuple):
    """Replace some text of a file."""

    path: str
    old: str
    new: str

    def change(self, files):
        return {self.path: files[self.path].replace(self.old, self.new, 1)}

    def inverse(self, files):
        return Put(self.path, files[self.path])


class Put(NamedTuple):
    """Write a file, or delete it."""

    path: str
    text: str | None = None

    def change(self, files):
        return {self.path: self.text}

    def inverse(self, files):
        return Put(self.path, files.get(self.path))


class Move(NamedTuple):
    path: str
    to: str

    def change(self, files):
        return {self.path: None, self.to: files[self.path]}

    def inverse(self, files):
        return Move(self.to, self.path)


class Scenario(NamedTuple):
    files: dict[str, str]
    edits: list[Swap | Put | Move]


class Step(NamedTuple):
    edit: Swap | Put | Move
    change: dict[str, str | None]  # what to write
    is_alone: bool  # no other edit is in force


def walk(scenario, seed):
    """Make each edit and take it back; then make some on top of each other, and take those back."""
    rng, files = random.Random(seed), dict(scenario.files)
    edits = rng.sample(scenario.edits, len(scenario.edits))
    piles = [[edit] for edit in edits] + [rng.sample(edits, 4) for _ in range(len(edits) // 8)]

    def step(edit, is_alone):
        change = edit.change(files)
        files.update(change)
        for path in change:
            if files[path] is None:
                del files[path]
        return Step(edit, change, is_alone)

    for pile in piles:
        inverses = []
        for edit in {edit.path: edit for edit in pile}.values():
            inverses.append(edit.inverse(files))
            yield step(edit, len(pile) == 1)
        for edit in rng.sample(inverses, len(inverses)):
            yield step(edit, len(pile) == 1)


def remove_empty_folders(box, change):
    """As git does. A folder can be a link's target, or a day of captures."""
    for path in change:
        with contextlib.suppress(OSError):
            os.removedirs((box.root / path).parent)


def linkers(folder, *links):
    return {f"{folder}/{number}.md": f"{link}\n" for number, link in enumerate(links)}


def config(*lines):
    return {CONFIG: "".join(f"{line}\n" for line in ("# settings", *lines))}


def setting(line):
    return Swap(CONFIG, "# settings", line)


def turned_on(*rules):
    return [f'rules.{rule} = "warning"' for rule in rules]


KILN, DIARY = "a/Kiln.md", "private/Diary.md"
KILN_TEXT = """---
aliases: [Oven]
title: Furnace
tags: [fire]
---
# Top

## Heat

Hot.[^note] ^id

<a id="spot"></a>

[^note]: Very.
"""
CANVAS = {"nodes": [{"id": "1", "type": "file", "file": KILN, "subpath": "#Heat"}], "edges": []}

DAYS = Scenario(
    {
        **config(*turned_on("orphan-note")),
        ".obsidian/daily-notes.json": '{"folder": "Days"}',
        "Days/2026-03-01.md": "[[Days/2026-03-02]]\n",
        "Days/2026-03-04.md": "[[2026-03-01]]\n",
        "A.md": "[[B#^4f2a9c]]\n",
        "B.md": "Hot. ^4f2a9c\n",
        "C.md": "Cold.\n",
    },
    [
        Put(".obsidian/daily-notes.json"),
        Put(".obsidian/core-plugins.json", '{"daily-notes": false}'),
        Put("Days/2026-03-01.md"),
        Put("old/2026-03-02.md", "Rain.\n"),
        Put("deep/D.md", "Deep.\n"),
        Swap("B.md", "4f2a9c", "4f2a9c "),
    ],
)

OBSIDIAN = Scenario(
    {
        **config('schemas = [{ files = "Job.md", schema = ".schemas/job.json" }]'),
        ".obsidian/app.json": "{}",
        ".obsidian/types.json": '{"types": {"size": "text"}}',
        ".schemas/job.json": '{"properties": {"size": {"$ref": "size.json"}}}',
        ".schemas/size.json": '{"enum": ["big"]}',
        ".obsidian/snippets/own.css": '.callout[data-callout="recipe"] {}',
        ".gitignore": "private/\n",
        DIARY: "# Monday\n",
        KILN: KILN_TEXT,
        "a/plot.png": "image",
        "Sketch.md": "---\nexcalidraw-plugin: parsed\n---\nShapes.\n",
        "Job.md": "---\nsize: big\n---\n> [!recipe] Bread\n",
        "Board.canvas": json.dumps(CANVAS),
        **linkers(
            "n",
            "[[Kiln]]",
            "[[a/kiln]]",
            "[[Kiln#Heat]]",
            "[[Kiln#Top#Heat]]",
            "[[Kiln#Heal]]",
            "![[Kiln#^id]]",
            "[[Kiln#[^note]]]",
            "[x](../a/Kiln.md#spot)",
            '---\nup: "[[Kiln#Heat]]"\n---',
            "%% [[Kiln#^id]] %%",
            "[[Kiln#Heat]] %% vault-lint: ignore[broken-heading] %%",
            "[[Oven]]",
            "[[Furnace]]",
            "[[Glaze]]",
            "[[Glaze#Matte]]",
            "![[plot.png]]",
            "![[Sketch#^group=1]]",
            "[[Diary#Monday]]",
            "Later.",
        ),
    },
    [
        Swap(KILN, "## Heat", "## Heal"),
        Swap(KILN, "## Heat", "#  Heat"),
        Swap(KILN, "## Heat", "> ## Heat"),
        Swap(KILN, "^id", "^it"),
        Swap(KILN, "^id", "^id "),
        Swap(KILN, "[^note]:", "[^nota]:"),
        Swap(KILN, '"spot"', '"spit"'),
        Swap(KILN, "Oven", "Over"),
        Swap(KILN, "Furnace", "Firebox"),
        Swap(KILN, "[fire]", "[fire"),
        Put(KILN),
        Move(KILN, "b/Kiln.md"),
        Move(KILN, "a/Stove.md"),
        Put("c/Kiln.md", "A namesake.\n"),
        Put("Kiln.md", "A nearer one.\n"),
        Put("Glaze.md", "# Gloss\n"),
        Put("Glazes.md", "A near name.\n"),
        Put("Range.md", "---\naliases: [Oven]\n---\n"),
        Put("Bad #1.md", "A bad name.\n"),
        Move("a/plot.png", "a/plot.jpg"),
        Swap("Sketch.md", "-plugin", "-plugon"),
        Swap("n/18.md", "Later.", "[[Diary]] [[Gone]]"),
        Swap("n/13.md", "[[Glaze]]", "Above.\n\n[[Glaze]] [[Glaze]]"),
        Swap(".gitignore", "private/", "privata/"),
        Swap(".obsidian/types.json", '"text"', '"date"'),
        Swap(".obsidian/app.json", "{}", '{"userIgnoreFilters": ["n/"]}'),
        Swap(".obsidian/snippets/own.css", "recipe", "recipo"),
        Swap(".schemas/size.json", "big", "bog"),
        setting('exclude = ["n/1*"]'),
        setting('allow-missing = ["Gl*"]'),
        setting('unwritten-links = "info"'),
    ],
)

GITHUB = Scenario(
    {
        **config('reader = "github"'),
        KILN: KILN_TEXT,
        "LICENSE": "Free.\n",
        ".github/ci.yml": "on: push\n",
        "b/page.mdx": "A page.\n",
        **linkers(
            "n",
            "[x](../a/Kiln.md#heat)",
            "[x](../a/Kiln.md#heat-1)",
            "[x](../a/Kiln.md#spot)",
            "[x](Kiln.md)",
            "[x](../a/Kiln.html)",
            "[x](../b/page/)",
            "[x](../b)",
            "[x](../LICENSE)",
            "[x](/.github/ci.yml)",
        ),
    },
    [
        Swap(KILN, "## Heat", "## Heal"),
        Swap(KILN, "# Top", "# Heat"),
        Swap(KILN, '"spot"', '"spit"'),
        Move(KILN, "n/Kiln.md"),
        Put("b/page.mdx"),
        Put("LICENSE"),
        Put(".github/ci.yml"),
        Put("mkdocs.yml", "site_name: Kilns\n"),
        Swap(CONFIG, '"github"', '"both"'),
        Swap(CONFIG, '"github"', '"obsidian"'),
    ],
)

OPT_IN = Scenario(
    {
        **config(*turned_on("orphan-note", "unused-attachment", "rare-tag", "empty-note", "stale-note")),
        KILN: KILN_TEXT,
        "a/Clay.md": "---\nreviewed: 2026-05-01\n---\nWet.\n",
        "a/plot.png": "image",
        "a/map.png": "map",
        "Board.canvas": json.dumps({"nodes": [{"id": "1", "type": "file", "file": "a/map.png"}]}),
        **linkers("n", "[[Kiln]]", "![[plot.png]]", "#fire", '---\nup: "[[Clay]]"\n---'),
    },
    [
        Swap("n/0.md", "Kiln", "Clay"),
        Swap("n/2.md", "fire", "fira"),
        Swap("n/3.md", '"[[Clay]]"', '"[[Clay]]'),
        Swap("Board.canvas", "map", "mop"),
        Put("n/1.md"),
        Put("n/Kiln.md", ""),
        Put("plot.png", "a nearer image"),
        Move("n/0.md", "0.md"),
        setting("review.days = 10"),
        setting('sections = [{ files = "a/*", require = ["Heat"] }]'),
    ],
)

MIF = Scenario(
    {
        **BUNDLE,
        **config(),
        "kiln.md": memory(1, "aliases: [Oven]\n" + edges(("derives", uid(2))), "## Heat\n", title="Furnace"),
        "by-id.md": concept(2, ("derived-from", f"urn:mif:{uid(1)}")),
        "by-path.md": concept(3, ("cites", "/kiln.md")),
        "by-slug.md": memory(4, edges(("cites", "kiln"))),
        "by-title.md": memory(5, body="[[Furnace]]\n"),
        "by-alias.md": memory(6, body="[[Oven]]\n"),
        "by-heading.md": memory(7, body=f"[[{uid(1)}#Heat]]\n"),
        "own-type.md": concept(8, ("funded-by", "/by-slug.md")),
        ".mif/ontologies/lab.ontology.yaml": "relationships:\n  funded-by: {}\n",
    },
    [
        Swap("kiln.md", uid(1), uid(9)),
        Swap("kiln.md", "Furnace", "Firebox"),
        Swap("kiln.md", "Oven", "Over"),
        Swap("kiln.md", "Heat", "Heal"),
        Swap("kiln.md", "2026-01", "2026-02"),
        Swap("kiln.md", "derives", "created"),
        Swap("kiln.md", "[Oven]", "[Oven"),
        Put("kiln.md"),
        Move("kiln.md", "a/stove.md"),
        Put("a/twin.md", memory(1, title="Twin")),
        Swap("by-slug.md", uid(4), uid(1)),
        Swap("by-slug.md", "type: semantic\n", "type: semantic\nnamespace: other\n"),
        Swap(".mif/ontologies/lab.ontology.yaml", "funded", "fended"),
        Swap(".mif/config.yaml", "\n", "\nconformance_level: 2\n"),
        setting(*turned_on("orphan-memory")),
    ],
)

SLUG = "shop/_semantic/kiln.memory.md"
MNEMONIC = Scenario(
    {
        **config(*turned_on("orphan-memory")),
        SLUG: memory(1, "tags: [fire]\n" + edges(("used_by", uid(2))), title="Furnace"),
        "shop/_semantic/by-id.memory.md": memory(2, edges(("uses", uid(1)))),
        "shop/_semantic/by-slug.memory.md": memory(3, "tags: [fire]\n", "[[kiln]]\n"),
        "shop/_semantic/by-label.memory.md": memory(4, body="[[Furnace|supersedes]]\n"),
        "shop/_semantic/own-type.memory.md": memory(5, edges(("caused_by", uid(4)))),
        "shop/_semantic/old.memory.md": memory(6, id="old"),
        "shop/_semantic/old.memory.json": "{}",
        "shop/ontology.yaml": "relationships:\n  caused_by: {}\n",
        "Plain.md": f"[[{uid(1)}]]\n",
    },
    [
        Swap(SLUG, uid(1), uid(9)),
        Swap(SLUG, "Furnace", "Firebox"),
        Swap(SLUG, "2026-01", "2026-02"),
        Swap(SLUG, "used_by", "derives"),
        Swap(SLUG, "fire", "fira"),
        Move(SLUG, "shop/_semantic/stove.memory.md"),
        Put(SLUG),
        Put("shop/_episodic/kiln.memory.md", memory(7)),
        Put("shop/_semantic/old.memory.json"),
        Swap("shop/ontology.yaml", "caused", "coused"),
        Move("shop/ontology.yaml", "blog/ontology.yaml"),
    ],
)

OKF = Scenario(
    {
        **config('profile = "okf"'),
        "tables/orders.md": "---\ntype: table\ntitle: Sales\n---\n## Keys\n",
        "index.md": "[x](tables/orders.md)\n",
        "a/rooted.md": "---\ntype: view\n---\n[x](/tables/orders.md#Keys)\n",
        "a/titled.md": "---\ntype: view\n---\n[[Sales]]\n",
        "a/ahead.md": "---\ntype: view\n---\n[x](/tables/items.md)\n",
    },
    [
        Swap("tables/orders.md", "Keys", "Kegs"),
        Swap("tables/orders.md", "Sales", "Sails"),
        Swap("tables/orders.md", "type:", "typo:"),
        Move("tables/orders.md", "orders.md"),
        Put("a/tables/items.md", "---\ntype: table\n---\n"),
        Swap(CONFIG, '"okf"', '"obsidian"'),
    ],
)


BUNDLES = Scenario(
    {
        **config('[rules]\noutdated-index = "warning"'),
        "kb/index.md": '---\nokf_version: "0.2"\n---\n* [Kiln](kiln.md) - Fires.\n',
        "kb/kiln.md": "---\ntype: tool\ntitle: Kiln\ndescription: Fires.\n---\n",
        "kb/a/rooted.md": "---\ntype: view\n---\n[x](/kiln.md)\n",
        "kb/a/sourced.md": "---\ntype: view\nresource: /wheel.md\n---\n",
        "kb/a/bare.md": "Text.\n",
        "old/index.md": "# Tools\n* [rib](rib.md)\n",
        "old/rib.md": "---\ntype: tool\ngenerated: {by: a/1}\n---\n",
        "old/a/rooted.md": "---\ntype: view\n---\n[x](/rib.md)\n",
    },
    [
        Swap("kb/index.md", "okf_version", "version"),
        Swap("kb/kiln.md", "Fires", "Heats"),
        Put("kb/wheel.md", "---\ntype: tool\n---\n"),
        Swap("old/rib.md", "generated", "made"),
        Swap("old/index.md", "(rib", "(rub"),
    ],
)


def page(kind, body, more=""):
    return f"---\ntitle: A page\ntype: {kind}\nstatus: growing\ntags: [http]\n{more}---\n{body}\n"


STATE, MANIFEST, JITTER = "kb/_meta/state.json", "kb/_meta/manifest.json", "kb/concepts/jitter.md"
CHUNK = "kb/_raw/2026-03-02/101500-a1b2c3d4-001.md"
HASH = hashlib.sha256(b"User: Why?\n").hexdigest()[:16]
COMPILED = {"hash": HASH, "compiled_at": "2026-03-02T18:00:00Z"}
MEMORY_MASON = Scenario(
    {
        **config(),
        ".obsidian/app.json": "{}",
        STATE: json.dumps(
            {
                "ingested": {"2026-03-02": {**COMPILED, "chunk_count": 1}},
                "last_compile": "2026-03-03T00:00:00Z",
            }
        ),
        MANIFEST: json.dumps(
            {"sources": {"2026-03-02": {**COMPILED, "pages_created": ["concepts/jitter.md"]}}}
        ),
        "kb/_meta/context.md": "---\ntype: meta\ntitle: Session Context\nupdated: 2026-03-04T00:00Z\n---\n",
        CHUNK: "User: Why?\n",
        "kb/_raw/2026-03-02/meta.json": '{"schemaVersion": 2}',
        "kb/index.md": "| Type | Article |\n|---|---|\n| session | [[kb/sessions/2026-03-02-a1b2c3d4]] |\n",
        "kb/sessions/2026-03-02-a1b2c3d4.md": page("session", "Text.", "session_id: a1b2c3d4\n"),
        "kb/atlas/bases/seedlings.base": "views: []\n",
        "kb/atlas/http.md": page("moc", "[[kb/concepts/jitter]] [[kb/concepts/full]] [[kb/concepts/short]]"),
        JITTER: page("concept", "## Delay\n\n[[kb/concepts/full]]"),
        "kb/concepts/full.md": page("concept", "[[kb/concepts/jitter#Delay]]"),
        "kb/concepts/short.md": page("concept", "[[jitter]]"),
        "kb/concepts/unprefixed.md": page("concept", "[[concepts/jitter]]"),
        "kb/concepts/replaced.md": page("concept", "Text.", 'superseded_by: "[[kb/concepts/jitter]]"\n'),
        "kb/concepts/abroad.md": page("concept", "[[other/concepts/budget]]"),
    },
    [
        Swap(JITTER, "Delay", "Decay"),
        Swap(JITTER, "concepts/full", "concepts/fall"),
        Put(JITTER),
        Move(JITTER, "kb/synthesis/jitter.md"),
        Put("kb/concepts/full.md"),
        Put("kb/atlas/jitter.md", page("moc", "A namesake.")),
        Swap("kb/atlas/http.md", "concepts/short", "concepts/shirt"),
        Swap("kb/index.md", "| session", "| concept"),
        Put("kb/sessions/2026-03-02-a1b2c3d4.md"),
        Put("kb/atlas/bases/seedlings.base"),
        Put("kb/_raw/2026-03-02/101600-a1b2c3d4-002.md", "User: How?\n"),
        Put("kb/_raw/2026-03-05/001.md", "User: When?\n"),
        Swap(CHUNK, "Why?", "How?"),
        Swap(CHUNK, "Why?", "Why? " * 110_000),
        Swap("kb/_raw/2026-03-02/meta.json", "2", "1"),
        Swap(STATE, HASH, HASH[::-1]),
        Swap(STATE, "03-03T", "03-05T"),
        Swap(STATE, "{", "["),
        Swap(MANIFEST, "jitter", "jotter"),
        Put(MANIFEST),
        Put("kb/_meta/context.md"),
    ],
)

MNEMO_CONFIG, ATOM = ".mnemo/config.json", "Atom — Glaze.md"
TAXONOMY = {
    name.lower(): {"prefix": f"{name} — ", "tag": name.lower()}
    for name in ("Atom", "Molecule", "Source", "Session", "MOC")
}
MNEMO = Scenario(
    {
        **config(*turned_on("orphan-note", "missing-section", "stale-note")),
        MNEMO_CONFIG: json.dumps(
            {
                "vault": "Studio",
                "taxonomy": TAXONOMY,
                "links_section": "## Links",
                "review": {"staleDays": {"default": 90}},
                "memory": {"indexWarnKB": 22},
            }
        ),
        ATOM: "---\ntype: atom\ntags: [atom]\ndate: 2026-05-01\n---\n## Links\n\n[[MOC — Firing]]\n",
        "MOC — Firing.md": "---\ntype: moc\ntags: [moc]\n---\n## Links\n\n[[Atom — Glaze#Links]]\n",
        "Source — Manual.md": "---\ntype: source\ntags: [source]\n---\n## Links\n\n[[Cone chart]]\n",
        "MEMORY.md": "A line to remember, and a few more words. " * 60,
    },
    [
        Swap(ATOM, "## Links", "## Lanks"),
        Swap(ATOM, "Firing", "Filing"),
        Move(ATOM, "Atom — Glaze 1.4.md"),
        Put("Cone chart.md", "Cones.\n"),
        Swap(MNEMO_CONFIG, "## Links", "## Lanks"),
        Swap(MNEMO_CONFIG, '"Atom ', '"At.m '),
        Swap(MNEMO_CONFIG, "90", "10"),
        Swap(MNEMO_CONFIG, "22", " 1"),
        Put(MNEMO_CONFIG),
    ],
)


def entry(body, more="confidence: high\n"):
    return f"---\ntype: decision\nproject: shop\nstatus: active\ncreated: 2026-05-01\n{more}---\n{body}\n"


QUEUE = "projects/shop/queue.md"
PROJECTS = Scenario(
    {
        **config(),
        "_system/_master-index.md": "[[projects/shop/_project-index]]\n",
        "projects/shop/_project-index.md": "[[queue]] [[listed]]\n",
        "projects/shop/listed.md": entry("Text."),
        QUEUE: entry("## Why\n\n[[worker]]"),
        "projects/shop/worker.md": entry("Text."),
        "projects/shop/retry.md": entry("[[queue#Why]]"),
        "_proposals/drop.md": entry("[[retry]]"),
        "projects/shop/tied.md": "---\nid: one\nrelated: [two]\n---\n",
        "projects/shop/named.md": "---\nid: two\n---\n",
    },
    [
        Swap(QUEUE, "Why", "How"),
        Swap(QUEUE, "worker", "walker"),
        Swap("projects/shop/_project-index.md", "listed", "worker"),
        Swap("_proposals/drop.md", "confidence", "confidance"),
        Put("_proposals/drop.md"),
        Swap("projects/shop/named.md", "two", "one"),
        Put("projects/blog/worker.md", entry("A namesake.")),
        Move(QUEUE, "projects/shop/_archived/queue.md"),
        Put("_system/_master-index.md"),
    ],
)

# In these, one note decides how the others are read.
LAST_MEMORY = Scenario(
    {**BUNDLE, "a.memory.md": memory(1), "Plain.md": "Text.\n"},
    [Put("a.memory.md"), Move("a.memory.md", "a.md")],
)
FIRST_CONCEPT = Scenario(
    {
        STATE: "{}",
        JITTER: page("concept", "Text."),
        "other/_meta/state.json": "{}",
        "other/atlas/http.md": page("moc", "Text."),
    },
    [Put("other/concepts/budget.md", page("concept", "Text.")), Put(JITTER)],
)
DETECTED = Scenario(
    {"a.md": memory(1), "b.md": "Text.\n", "c.md": memory(3, body=f"[[{uid(1)}]]\n")},
    [Put("d.md", "Text.\n"), Swap("a.md", "semantic", "romantic")],
)

QUARTZ = Scenario(
    {
        "quartz.config.ts": 'CrawlLinks({ markdownLinkResolution: "shortest" }), RemoveDrafts()',
        "content/a.md": "[[Kiln]]\n",
        "content/b.md": "[[gear/]]\n",
        "content/c.md": "[[Oven]]\n",
        "content/d.md": "[[tags/hot]]\n",
        "content/e.md": "[[Log#Heat]]\n",
        "content/Log.md": "![[gear/Kiln]]\n",
        "content/gear/Kiln.md": "---\ndraft: false\nalias: Oven\n---\n## Heat\n#hot\n",
    },
    [
        Swap("content/gear/Kiln.md", "false", "true"),
        Swap("content/gear/Kiln.md", "Oven", "Stove"),
        Swap("content/gear/Kiln.md", "#hot", "#cold"),
        Swap("content/gear/Kiln.md", "Heat", "Cold"),
        Swap("content/Log.md", "!", ""),
        Swap("quartz.config.ts", "shortest", "absolute"),
        Put("content/old/Kiln.md", "Text.\n"),
    ],
)
APPS = Scenario(
    {
        "l/logseq/config.edn": "{}",
        "l/pages/a.md": f"- (({uid(1)}))\n",
        "l/pages/b.md": f"- Hot\n  id:: {uid(1)}\n",
        "l/pages/c.md": f"- (({uid(2)}))\n",
        "l/pages/d.org": f":id: {uid(2)}\n",
        "d/dendron.yml": "vaults: [{fsPath: .}]\n",
        "d/a.md": "[[it|gear]]\n",
        "d/gear.kiln.md": "Text.\n",
        "f/.vscode/extensions.json": '["foam.foam-vscode"]',
        "f/a.md": "[[crops]]\n",
        "f/crops/index.md": "Text.\n",
    },
    [
        Swap("l/pages/b.md", "id::", "was::"),
        Swap("l/pages/d.org", ":id:", ":was:"),
        Move("d/gear.kiln.md", "d/kiln.md"),
        Move("f/crops/index.md", "f/crops/all.md"),
        Swap("f/.vscode/extensions.json", "foam.", "other."),
    ],
)

COLLISIONS = Scenario(
    {
        "a/Kiln.md": "One.\n",
        "a/kiln.md": "%% vault-lint: ignore-file[name-collision] %%\n",
        "b/Clay.md": "Three.\n",
    },
    [Put("a/KILN.md", "Four.\n"), Put("a/Kiln.md"), Put("B/Glaze.md", "Five.\n")],
)
GUESSES = Scenario(
    {
        CONFIG: 'unwritten-links = "warning"\n',
        ".gitignore": "*.png\n",
        "Pictures.md": "![[plot.png]]\n",
        "Planet care.md": "Text.\n",
        "One.md": "[[Plant care]]\n",
        "Two.md": "[[Plant care]]\n",
        "Three.md": "Text.\n",
        "Hash.md": "[[Bed #2]]\n",
    },
    [
        Swap(".gitignore", "png", "jpg"),
        Swap("Three.md", "Text.", "[[Plant care]]"),
        Put("Plant pots.md", "Text.\n"),
        Put("Bed #2.md", "Text.\n"),
    ],
)

NAV_ABOVE = Scenario(
    {
        ".vault-lint.toml": 'vault = "docs"\n',
        "mkdocs.yml": "INHERIT: base.yml\nsite_name: Kilns\n",
        "base.yml": "nav: [kiln.md, clay.md]\n",
        "docs/kiln.md": "[x](wet clay.md)\n",
        "docs/wet clay.md": "Clay.\n",
    },
    [
        Swap("base.yml", "kiln.md", "kilm.md"),
        Swap("mkdocs.yml", "INHERIT: base.yml", "nav: [oven.md]"),
        Move("docs/kiln.md", "docs/oven.md"),
        Move("docs/wet clay.md", "docs/clay.md"),
        Put("mkdocs.yml"),
    ],
)

SITES = Scenario(
    {
        "mkdocs.yml": "site_name: Kilns\nmarkdown_extensions: [pymdownx.snippets]\nnav: [kiln.md]\n",
        ".gitignore": "docs/built.md\n",
        "PART.md": "## Heat\n",
        "docs/piece.md": '--8<-- "GONE.md"\n',
        "docs/kiln.md": '--8<-- "PART.md"\n',
        **linkers(
            "docs", "[x](kiln.md#heat)", "[x](../kiln/)", "!!! tip\n\n    [x](gone.md)", "[x](built.md)"
        ),
        "web/docusaurus.config.js": "export default {};\n",
        "web/docs/clay.mdx": "---\nslug: wet\n---\n## Cone\n\n![x](/plot.png)\n",
        "web/static/plot.png": "image",
        **linkers("web/docs", "[x](/docs/wet#cone)", "[x](/docs/dry#cone-6)"),
    },
    [
        Swap("mkdocs.yml", "[pymdownx", "[admonition, pymdownx"),
        Swap("mkdocs.yml", "kiln.md", "kilm.md"),
        Swap(".gitignore", "built", "build"),
        Swap("PART.md", "Heat", "Heal"),
        Move("docs/kiln.md", "docs/oven.md"),
        Move("docs/piece.md", "piece.md"),
        Swap("web/docs/clay.mdx", "wet", "dry"),
        Swap("web/docs/clay.mdx", "Cone", "Cane"),
        Put("web/static/plot.png"),
        Put("web/docusaurus.config.js"),
    ],
)

PLAIN = Scenario(
    {
        "LICENSE": "Terms.",
        "README.md": "## Top heat\n",
        "docs/README.md": "## Top heat\n",
        **linkers("docs", "[x](README.md#top-heat)", "[x](../LICENSE)"),
        "book/book.toml": "[book]\n",
        "book/src/kiln.md": "## Heat {#own}\n\n{{#include parts/tip.md}}\n",
        "book/src/clay.md": "## Cone {#own}\n",
        "book/src/parts/tip.md": "[x](clay.md)\n",
        **linkers("book/src", "[x](kiln.html)", "[x](clay.md#own)"),
        "web/.vitepress/config.js": "export default {};\n",
        "web/a/page.md": "<!--@include: ../part.md-->\n",
        "web/a/beds.md": "Beds.\n",
        "web/part.md": "[x](./beds)\n",
    },
    [
        Swap("README.md", "## Top heat", "## Top heat\n\n[[clay]]"),
        Put("docs/README.md"),
        Put("book/book.toml"),
        Swap("book/src/kiln.md", "#include", "#exclude"),
        Swap("book/src/clay.md", "#own", "#other"),
        Swap("web/a/page.md", "@include", "@exclude"),
    ],
)

CONVENTIONS = Scenario(
    {
        **config(
            '[[conventions]]\nfiles = "listed/**"\nlisted-in = "index.md"',
            '[[conventions]]\nfiles = ["own/**", "lacking/**"]\nlisted-in = "./index.md"\nlevel = "warning"',
            '[[conventions]]\nfiles = "sized/**"\nwords = { min = 2 }',
            '[[conventions]]\nfiles = "sized/**"\nlines = { max = 2 }\nbytes = { max = 12 }',
            '[[conventions]]\nfiles = "in/**"\nlinks-in = { min = 1, max = 1, except = "index.md" }',
            '[[conventions]]\nfiles = "out/**"\nlinks-out = { min = 1 }\nno-links-to = "private/**"',
            '[[conventions]]\nfiles = "typed/**"\npath = "typed/{type}s/*.md"\nname = "^[a-z]+$"',
            '[[conventions]]\nwhere = { type = "job" }\nunique = "id"\ntargets = { owner = "people/**" }',
            '[[conventions]]\nfiles = "styled/**"\nlink-style = "wiki"\nforbid = "TODO"',
        ),
        "index.md": "- [[kiln]]\n- [[glaze]]\n- [[pot]]\n",
        "listed/kiln.md": "Hot.\n",
        "listed/glaze.md": "Wet.\n",
        "own/index.md": "- [x](wheel.md)\n",
        "own/wheel.md": "Round.\n",
        "lacking/index.md": "- [x](a.md)\n",
        "lacking/a.md": "Listed.\n",
        "lacking/b.md": "Not listed.\n",
        "sized/a.md": "Two words\n",
        "in/pot.md": "Pot.\n",
        "shelf.md": "[[pot]] [[cup]]\n",
        "cup.md": "Cup.\n",
        "out/a.md": "[[costs]]\n",
        "costs.md": "Dear.\n",
        "typed/tools/rib.md": "---\ntype: tool\n---\n",
        "jobs/a.md": '---\ntype: job\nid: 1\nowner: "[[potter]]"\n---\n',
        "jobs/b.md": "---\ntype: job\nid: 2\n---\n",
        "jobs/c.md": "---\ntype: idea\nid: 1\n---\n",
        "people/potter.md": "Pots.\n",
        "styled/a.md": "[[cup]] `TODO`\n",
    },
    [
        Swap("index.md", "- [[kiln]]\n", ""),
        Swap("index.md", "[[glaze]]", "%% [[glaze]] %%"),
        Put("listed/slip.md", "New.\n"),
        Put("own/index.md"),
        Put("lacking/index.md"),
        Swap("lacking/index.md", "- [x](a.md)\n", ""),
        Swap("sized/a.md", "Two words", "Two-words"),
        Swap("sized/a.md", "\n", "\n\n\n\n"),
        Swap("shelf.md", "[[pot]]", "%% [[pot]] %%"),
        Swap("cup.md", "Cup.", "[[pot]]"),
        Move("costs.md", "private/costs.md"),
        Put("costs.md"),
        Swap("typed/tools/rib.md", "tool", "clay"),
        Move("typed/tools/rib.md", "typed/tools/Rib 2.md"),
        Swap("jobs/b.md", "id: 2", "id: 1"),
        Swap("jobs/c.md", "idea", "job"),
        Move("people/potter.md", "potter.md"),
        Swap("styled/a.md", "[[cup]]", "[cup](../cup.md)"),
        Swap("styled/a.md", "`TODO`", "TODO"),
    ],
)

OTHER_NAMES = Scenario(
    {
        **config('resolve-by = ["title", "aliases"]', 'link-properties = ["related"]'),
        "k1.md": "---\ntitle: Big kiln\naliases: [Oven]\n---\n## Heat\n",
        "k2.md": "---\ntitle: Wheel\n---\n",
        "raw/talk.md": "Talk.\n",
        "plain.md": "---\nrelated: [raw/talk.md, wedging]\nother: gone\n---\n",
        **linkers("from", "[[Big kiln]]", "[[oven#Heat]]", "[[Rib]]"),
    },
    [
        Swap("k1.md", "Big kiln", "Small kiln"),
        Swap("k1.md", "Oven", "Stove"),
        Swap("k1.md", "Heat", "Cold"),
        Swap("k2.md", "Wheel", "Big kiln"),
        Swap("k2.md", "Wheel", "Wedging"),
        Put("Rib.md", "Rib.\n"),
        Put("raw/talk.md"),
    ],
)

CLAUDE_MEMORY = Scenario(
    {
        **config('profile = "claude-memory"'),
        "MEMORY.md": "- [Kiln](a.md) - hot\n- [Glaze](b.md) - wet\n",
        "a.md": "---\nname: kiln-order\ndescription: Hot\n---\n",
        "b.md": "---\nname: glaze\ndescription: Wet\n---\n[[kiln-order]]\n",
    },
    [
        Swap("a.md", "kiln-order", "firing"),
        Swap("MEMORY.md", "- [Kiln](a.md) - hot\n", ""),
        Swap("MEMORY.md", "wet\n", "wet" + "\n" * 200),
        Put("MEMORY.md"),
    ],
)

HUGO_AND_JEKYLL = Scenario(
    {
        "web/hugo.toml": "[permalinks]\npost = '/:year/:slug/'\n",
        "web/layouts/baseof.html": '<main id="main">',
        "web/content/post/a.md": "---\ntitle: Clay\ndate: 2020-01-02\naliases: [/old/]\n---\n## Cone\n",
        "web/content/b/kiln.md": "---\ndraft: false\n---\n## Heat\n",
        "web/content/c/pot.md": "Text.\n",
        **linkers(
            "web/content",
            "[x](/2020/clay/#cone)",
            "[x](/old/)",
            '[x]({{< ref "kiln#main" >}})',
            "[x](/c/)",
            "[x](/b/kiln/)",
        ),
        "blog/_config.yml": "title: Kilns\n",
        "blog/_posts/2020-01-02-glaze.md": "---\ncategory: a\n---\nText.\n",
        "blog/about.html": "---\npermalink: /us/\n---\n{% post_url 2020-01-02-glaze %}\n",
        **linkers("blog", "[x]({{ site.baseurl }}/a/2020/01/02/glaze.html)", "[x](/us/)"),
    },
    [
        Swap("web/hugo.toml", ":year", ":month"),
        Swap("web/layouts/baseof.html", '"main"', '"body"'),
        Swap("web/content/post/a.md", "Clay", "Loam"),
        Swap("web/content/post/a.md", "/old/", "/new/"),
        Swap("web/content/b/kiln.md", "false", "true"),
        Move("web/content/c/pot.md", "web/content/d/kiln.md"),
        Put("web/content/b/index.md", "Text.\n"),
        Swap("blog/_posts/2020-01-02-glaze.md", "category: a", "category: b"),
        Swap("blog/about.html", "/us/", "/we/"),
        Put("blog/_config.yml"),
    ],
)

SCENARIOS = {
    "hugo-and-jekyll": HUGO_AND_JEKYLL,
    "days": DAYS,
    "plain": PLAIN,
    "conventions": CONVENTIONS,
    "other-names": OTHER_NAMES,
    "claude-memory": CLAUDE_MEMORY,
    "sites": SITES,
    "nav-above": NAV_ABOVE,
    "guesses": GUESSES,
    "obsidian": OBSIDIAN,
    "github": GITHUB,
    "opt-in": OPT_IN,
    "references": Scenario(*changing_references.scenario(Swap, Put, Move)),
    "mif": MIF,
    "mnemonic": MNEMONIC,
    "okf": OKF,
    "okf-bundles": BUNDLES,
    "memory-mason": MEMORY_MASON,
    "mnemo": MNEMO,
    "projects": PROJECTS,
    "mif-last-memory": LAST_MEMORY,
    "memory-mason-first-concept": FIRST_CONCEPT,
    "detected": DETECTED,
    "quartz": QUARTZ,
    "apps": APPS,
}
if sys.platform == "linux":  # elsewhere the disk takes these names for one
    SCENARIOS["collisions"] = COLLISIONS
