"""Look for costs that grow faster than the job: each command on each shape of vault, at two sizes.

Prints the CPU seconds at both sizes, less start-up, and marks a run that grew twice as much as its vault.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

GROWTH = 10
GIT = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.org")


def title(number):
    rng = random.Random(number)
    return " ".join("".join(rng.choices("etaoinshrdlucm", k=rng.randint(4, 8))) for _ in range(3))


def lines(size, line):
    return "".join(line(number, title(number)) + "\n" for number in range(size))


def notes(size, path, text):
    return {path(number, title(number)): text(number, title(number)) for number in range(size)}


def memory(number, targets):
    edges = "".join(f"  - type: relates_to\n    target: m{target}\n" for target in targets)
    fields = f"id: 0b6f1c52-7a3e-4d19-9c40-{number:012}\ntype: semantic\ncreated: 2026-03-01T00:00:00Z"
    return f"---\n{fields}\nrelationships:\n{edges}---\nText.\n"


def headings(size):
    return lines(size, lambda n, name: f"## {name}\n\ntext ^b{n}\n")


# Each has Hub.md, which is what the commands move, delete, and merge into a copy of itself.
SHAPES = {
    "links in one note": lambda size: {"Hub.md": "", "a.md": "[[Hub]] [x](Hub.md)\n" * size},
    "links from many notes": lambda size: {
        "Hub.md": "",
        **notes(size, lambda n, name: f"{name}.md", lambda *_: "[[Hub]]"),
    },
    "links to many notes": lambda size: {
        "Hub.md": lines(size, lambda n, name: f"[x](<n/{name}.md>)"),
        **notes(size, lambda n, name: f"n/{name}.md", lambda *_: "Text."),
    },
    "links in frontmatter": lambda size: {
        "Hub.md": "",
        "a.md": "---\nup:\n" + '- "[[hub_]]"\n- "[[Hub]]"\n' * size + "---\n",
    },
    "headings": lambda size: {
        "Hub.md": headings(size),
        "a.md": lines(size, lambda n, name: f"[[Hub#{name}]] [[Hub#^b{n}]]"),
    },
    "misspelt headings": lambda size: {
        "Hub.md": headings(size),
        "a.md": lines(size, lambda n, name: f"[[Hub#{name}x]] [[Hub#^c{n}]]"),
    },
    "a table of contents": lambda size: {
        "Hub.md": lines(size, lambda n, name: f"[x](#{name.replace(' ', '-')})") + headings(size)
    },
    "broken links in one note": lambda size: {"Hub.md": lines(size, lambda n, name: f"[[{name}]] [[Hub_]]")},
    "misspelt links": lambda size: {
        "Hub.md": "",
        **notes(
            size,
            lambda n, name: f"{name}.md",
            lambda n, _: f"[[{title(n + 1).replace(' ', '_')}]] [[{title(n + 2)}x]]",
        ),
    },
    "namesakes": lambda size: {
        "Hub.md": "[[index]]\n" * size,
        **notes(
            size,
            lambda n, _: f"d{n}/index.md",
            lambda n, _: f"[[index]] [[gone/index]] [[d{n // 2}/index]] [[Hub]]",
        ),
    },
    "one alias for many": lambda size: {
        "Hub.md": "",
        **notes(size, lambda n, name: f"{name}.md", lambda *_: "---\naliases: [Same]\n---\n[[Same]] #t"),
    },
    "a hub of memories": lambda size: {
        "Hub.md": "",
        "m0.memory.md": memory(0, range(1, size // 2)),
        **notes(size, lambda n, _: f"m{n + 1}.memory.md", lambda n, _: memory(n + 1, [0])),
    },
}
COMMANDS = {
    "check": ("check", "--verbose"),
    "links": ("links",),
    "status": ("status",),
    "fix": ("fix", "--dry-run", "--unsafe-fixes", "--unlink"),
    "mv": ("mv", "--dry-run", "Hub.md", "moved/Centre.md"),
    "mv --regex": ("mv", "--dry-run", "--regex", "^", "moved/"),
    "merge": ("merge", "--dry-run", "Hub.md", "Into.md"),
    "rm --unused": ("rm", "--dry-run", "--unused"),
    "gate": ("check", "--staged"),  # last, since Hub.md is deleted for it
}


def cpu_seconds(root, arguments):
    before = sum(os.times()[2:4])
    done = subprocess.run(
        [sys.executable, "-m", "vault_lint", *arguments, "--no-cache"], cwd=root, capture_output=True
    )
    if done.returncode > 1:
        sys.exit(done.stderr.decode())
    return sum(os.times()[2:4]) - before


def measure(files, commands):
    with tempfile.TemporaryDirectory() as root:
        for path, text in (files | {"Into.md": files["Hub.md"], "spare.png": ""}).items():
            Path(root, path).parent.mkdir(parents=True, exist_ok=True)
            Path(root, path).write_text(text, "utf-8")
        for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "notes")):
            subprocess.run([*GIT, *step], cwd=root, check=True)
        seconds = {}
        for name in commands:
            if name == "gate":
                subprocess.run([*GIT, "rm", "-q", "Hub.md"], cwd=root, check=True)
            seconds[name] = cpu_seconds(root, COMMANDS[name])
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="of the smaller vault")
    parser.add_argument("--shape", default="", help="only the shapes with this in their name")
    options = parser.parse_args()
    start_up = measure({"Hub.md": "[[Gone]]"}, COMMANDS)
    for shape, files in SHAPES.items():
        if options.shape in shape:
            small, large = (measure(files(size), COMMANDS) for size in (options.size, options.size * GROWTH))
            cells = []
            for name in COMMANDS:
                before, after = (max(seconds[name] - start_up[name], 0.1) for seconds in (small, large))
                cells.append(f"{name} {before:.2f} to {after:.2f}" + " (!)" * (after > 2 * GROWTH * before))
            print(f"{shape}: {', '.join(cells)}", flush=True)


if __name__ == "__main__":
    main()
