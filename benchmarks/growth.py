"""Look for costs that grow faster than the job: each command on each shape of vault, at two sizes.

Prints CPU time and peak memory at both sizes, less start-up, and marks what outgrew its vault by half.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple

GROWTH = 10
MOST_SECONDS = 180  # of CPU time, for one command
GIT = ("git", "-c", "user.name=bench", "-c", "user.email=bench@example.org", "-c", "gc.auto=0")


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


def canvas(size):
    kinds = ({"type": "text", "text": "[[Hub]] #t"}, {"type": "file", "file": "Hub.md"})
    return json.dumps({"nodes": [{"id": str(n), **kinds[n % 2]} for n in range(size)]}, indent=1)


def page(text):
    return f"---\ntitle: Page\n---\n{text}\n"


CONVENTIONS = """[[conventions]]
files = "n/**"
listed-in = "Hub.md"
links-in = { min = 1 }
links-out = { min = 1 }
unique = ["id"]
link-style = "wiki"
"""

# Each has a Hub.md, which is what the commands move, delete, and merge into a copy of itself.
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
    "a chain of memories": lambda size: {
        "Hub.md": "",
        **notes(size, lambda n, _: f"m{n}.memory.md", lambda n, _: memory(n, [n + 1])),
    },
    "an OKF index": lambda size: {
        "index.md": '---\nokf_version: "0.1"\n---\n' + lines(size // 2, lambda n, _: f"- [x](c{n}.md)"),
        "Hub.md": "---\ntype: Hub\n---\n",
        **notes(size, lambda n, _: f"c{n}.md", lambda n, name: f"---\ntype: T{n % 99}\ntitle: {name}\n---\n"),
    },
    "cards in one canvas": lambda size: {"Hub.md": "", "a.canvas": canvas(size)},
    "attachments": lambda size: {
        "Hub.md": lines(size // 2, lambda n, name: f"![[{name}.png]] `{title(n + size // 2)}.png`"),
        **notes(size + size // 2, lambda n, name: f"i/{name}.png", lambda *_: ""),
    },
    "conventions": lambda size: {
        ".vault-lint.toml": CONVENTIONS,
        "Hub.md": lines(size // 2, lambda n, name: f"- [[{name}]]"),
        **notes(size, lambda n, name: f"n/{name}.md", lambda n, _: f"---\nid: {n % 9}\n---\n[x](../Hub.md)"),
    },
    "properties and queries": lambda size: {
        "Hub.md": lines(
            size, lambda n, _: f"`= this.id` #t\n```dataview\nLIST id FROM #t WHERE id = {n}\n```"
        ),
        **notes(
            size, lambda n, name: f"{name}.md", lambda n, _: f"---\nid: {n}\ntags: [t]\n---\n`= [[Hub]].id`"
        ),
    },
    "folder notes and days": lambda size: {
        ".obsidian/community-plugins.json": '["folder-notes"]',
        ".obsidian/daily-notes.json": "{}",
        "Hub.md": lines(size, lambda n, _: f"[[d{n}]] [[{date(2000, 1, 1) + timedelta(n)}]]"),
        **notes(size, lambda n, _: f"d{n}/d{n}.md", lambda *_: "[[Hub]]"),
    },
    "a Hugo site": lambda size: {
        "hugo.toml": 'baseURL = "https://example.org/"',
        "content/Hub.md": page(lines(size, lambda n, _: f"[x](/posts/p{n}/)")),
        **notes(
            size,
            lambda n, _: f"content/posts/p{n}.md",
            lambda n, _: page(f'[x](/hub/) [x]({{{{< ref "p{n // 2}" >}}}}) [x](/posts/q{n}/)'),
        ),
    },
    "a Jekyll site": lambda size: {
        "_config.yml": "theme: minima",
        "Gemfile": 'gem "jekyll"',
        "Hub.md": page(lines(size, lambda n, _: f"[x]({{% post_url 2026-01-02-p{n} %}})")),
        **notes(
            size,
            lambda n, _: f"_posts/2026-01-02-p{n}.md",
            lambda n, _: page(f"[x]({{% link Hub.md %}}) [x](/2026/01/02/p{n // 2}.html) [x](/q{n}.html)"),
        ),
    },
}


def event(name):
    return json.dumps({"hook_event_name": name, "session_id": "one", "cwd": ".", "tool_name": "Bash"})


# They run in this order, with one cache. A tuple is the command's arguments and what it gets on stdin.
COMMANDS = {
    "check": "check --verbose",
    "links": "links",
    "status": "status",
    "review": "review",
    "fix": "fix --dry-run --unsafe-fixes --unlink",
    "custodian": "custodian ensure-bidirectional --fix --dry-run --vault .",
    "init": "init --dry-run --infer-schemas",
    "rename tag": "rename tag --dry-run t u",
    "rename key": "rename property --dry-run id key",
    "mv --regex": "mv --regex [.]md$ .new.md",
    "undo --regex": "undo",
    "merge": "merge --dry-run {hub} {into}",
    "rm --unused": "rm --dry-run --unused",
    "rm": "rm --dry-run --unlink {hub}",
    "mv": "mv {hub} {centre}",
    "undo": "undo",
    "agent starts": ("agent-hook claude --vault .", event("SessionStart")),
    "gate": "check --staged",  # Hub.md is deleted for this, and for the rest
    "agent hook": ("agent-hook claude --vault .", event("PostToolUse")),
    "fix --staged": "fix --staged --dry-run --unsafe-fixes --unlink",
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    code: int


def run(root, hub, command):
    line, given = command if isinstance(command, tuple) else (command, "")
    names = {"hub": hub, "into": hub.replace("Hub", "Into"), "centre": hub.replace("Hub", "moved/Centre")}
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [sys.executable, "-m", "vault_lint", *line.format(**names).split()],
            cwd=root,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS)),
        )
        with process.stdin as stdin:
            stdin.write(given.encode())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode == 3:
            errors.seek(0)
            sys.exit(errors.read().decode())
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode)


def write(root, shape, size):
    """Returns the path of Hub.md."""
    files = SHAPES[shape](size)
    marker = {} if "site" in shape or "OKF" in shape else {".obsidian/app.json": "{}"}
    hub = next(path for path in files if path.endswith("Hub.md"))
    for path, text in (marker | files | {hub.replace("Hub", "Into"): files[hub], "spare.png": ""}).items():
        Path(root, path).parent.mkdir(parents=True, exist_ok=True)
        Path(root, path).write_text(text, "utf-8")
    for step in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "notes")):
        subprocess.run([*GIT, *step], cwd=root, check=True)
    return hub


def measure(shape, size, commands):
    with tempfile.TemporaryDirectory() as root:
        # A child's peak memory starts from its parent's, so the files are made in another process.
        with ProcessPoolExecutor(1) as pool:
            hub = pool.submit(write, root, shape, size).result()
        costs = {}
        for name, command in COMMANDS.items():
            if name == "gate":
                subprocess.run([*GIT, "rm", "-q", "--ignore-unmatch", hub], cwd=root, check=True)
            if name in commands:
                costs[name] = run(root, hub, command)
        return costs


def growth(field, floor, start_up, small, large):
    before, after = (max(getattr(cost, field) - getattr(start_up, field), floor) for cost in (small, large))
    mark = " (!)" if after > 1.5 * GROWTH * before else ""
    return f"{before:7.2f} to {after:7.2f} {field}{mark:4}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=300, help="of the smaller vault")
    parser.add_argument("--shape", default="", help="only the shapes with this in their name")
    parser.add_argument("--command", action="append", choices=COMMANDS, help="only this one; repeatable")
    options = parser.parse_args()
    commands = options.command or COMMANDS
    for shape in (shape for shape in SHAPES if options.shape in shape):
        runs = [measure(shape, size, commands) for size in (3, options.size, options.size * GROWTH)]
        print(shape)
        for name, large in runs[-1].items():
            costs = [costs[name] for costs in runs]
            note = "stopped (!)" if large.code < 0 else "refused" if large.code == 2 else ""
            cells = growth("seconds", 0.1, *costs), growth("megabytes", 5, *costs), note
            print(f"  {name:13}", *cells, flush=True)


if __name__ == "__main__":
    main()
