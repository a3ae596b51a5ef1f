"""A check that finds nothing does not import what fixes, advice, writes and other vaults need."""

import re

ONLY_FOR_FINDINGS = {
    "vault_lint.links.history",
    "vault_lint.links.spelling",
    "vault_lint.links.suggestions",
    "vault_lint.rules.link_advice",
}
# Each stands for a module or a package. The clean gate below has a cache, and a note with plain frontmatter.
NOT_IN_A_CLEAN_GATE = (
    *("click.shell_completion", "filelock", "jinja2", "jsonschema", "markdown_it", "pathspec"),
    *("prompt_toolkit", "pygls", "rapidfuzz", "regex", "ruamel.yaml"),
    *("asyncio", "hashlib", "logging", "multiprocessing", "shutil", "sqlite3", "tempfile", "tomllib"),
    *ONLY_FOR_FINDINGS,
    *(
        f"vault_lint.{name}"
        for name in (
            *("_api", "agents", "custodian", "init", "lsp", "refactor", "review", "status", "write"),
            *("cli.output_file", "config.load", "gate.weakening", "git.history", "git.successors"),
            *("links.mentions", "links.paths", "readers.base", "reports.ci", "reports.markdown"),
            *("profiles.memory_mason", "profiles.mif", "profiles.mnemo", "profiles.okf", "profiles.projects"),
            *("rules.anchor_fixes", "rules.link_fixes", "schema.load", "schema.validate"),
            *("syntax.canvas", "syntax.extensions", "syntax.queries", "syntax.yaml.splice"),
        )
    ),
)


def imported(box, *args):
    listing = box.spawn("check", *args, env={"PYTHONVERBOSE": "1"}).err
    return set(re.findall(r"(?m)^import '([\w.]+)'", listing))


def test_fixes_and_advice_are_imported_only_for_a_finding(box):
    box.commit({"Leek.md": "#allium\n"}).stage({"Beds.md": "[[Leek]]\n"})
    assert ONLY_FOR_FINDINGS.isdisjoint(imported(box) | imported(box, "--staged"))
    assert imported(box.write({"Beds.md": "[[Leak]]\n"})) >= ONLY_FOR_FINDINGS


def test_a_clean_gate_loads_only_what_it_needs(box):
    box.commit({".obsidian/app.json": "{}", ".gitignore": "*.tmp\n", "Leek.md": "## Sowing\n", "a.tmp": ""})
    box.spawn("check", "--staged")
    box.stage({"Beds.md": "---\ntags: [north]\n---\n# Beds\n\n- [[Leek#Sowing]] #allium\n"})
    loaded = imported(box, "--staged")
    assert "vault_lint.syntax.parse" in loaded
    assert loaded.isdisjoint(NOT_IN_A_CLEAN_GATE), loaded.intersection(NOT_IN_A_CLEAN_GATE)
