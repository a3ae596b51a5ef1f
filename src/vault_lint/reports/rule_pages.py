"""Rules' manual pages, for the terminal and for docs/rules.md."""

import inspect
import re
import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from vault_lint.profiles import all_profiles, all_rules
from vault_lint.reports.terminal import to_json
from vault_lint.rules.core import CORE_RULES
from vault_lint.rules.rule import Rule

_LANGUAGES = {
    "md": "markdown",
    "canvas": "json",
    "base": "yaml",
    "json": "json",
    "toml": "toml",
    "yaml": "yaml",
}


class Manual(NamedTuple):
    prose: str
    examples: dict[str, dict[str, str]]  # "Given", "Bad" or "Good", then each file's text by its path


def _pairs(parts: list[str]) -> list[tuple[str, str]]:
    return list(zip(parts[::2], parts[1::2], strict=True))


def manual_of(rule: Rule) -> Manual:
    prose, *sections = re.split(
        r"^(Given|Bad|Good):\n", inspect.cleandoc(rule.manual) + "\n", flags=re.MULTILINE
    )
    examples = {}
    for title, body in _pairs(sections):
        files = re.split(r"^==> (.+) <==\n", textwrap.dedent(body), flags=re.MULTILINE)[1:]
        examples[title] = {
            path: text.rstrip("\n") + "\n" if text.strip() else "" for path, text in _pairs(files)
        }
    return Manual(prose.strip(), examples)


def _rule_groups() -> dict[str, list[Rule]]:
    """Return the core rules, then those that each profile adds."""
    groups = {"core": list(CORE_RULES)}
    for name, profile in all_profiles().items():
        listed = {rule.name for rules in groups.values() for rule in rules}
        if added := [rule for rule in profile.rules if rule.name not in listed]:
            groups[name] = added
    return groups


def render_rule_list() -> str:
    width = max(map(len, all_rules()))
    sections = (
        f"{_title(group)}:\n"
        + "".join(f"  {rule.name:<{width}}  {rule.default:<7}  {rule.summary}\n" for rule in rules)
        for group, rules in _rule_groups().items()
    )
    return "\n".join(sections)


def _title(group: str) -> str:
    return "Core rules" if group == "core" else f"Profile {group}"


def render_rule(rule: Rule) -> str:
    manual = manual_of(rule)
    lines = [f"{rule.name} (default: {rule.default})", "", manual.prose]
    for title, files in manual.examples.items():
        lines += ["", f"{title}:"]
        for path, text in files.items():
            lines += [f"  {path}", *(f"    | {line}" for line in text.splitlines())]
    return "\n".join(lines) + "\n"


def _rule_markdown(rule: Rule) -> Iterable[str]:
    manual = manual_of(rule)
    yield from (f"### {rule.name}", manual.prose)
    for title, files in manual.examples.items():
        for index, (path, text) in enumerate(files.items()):
            yield f"{'and' if index else f'**{title}**'} `{path}`"
            if text:
                yield f"````{_LANGUAGES.get(path.rpartition('.')[2], 'text')}\n{text}````"


def render_rules_json(only: Rule | None = None) -> str:
    entries = [
        {"name": rule.name, "default": rule.default, "group": group, "description": manual_of(rule).prose}
        for group, rules in _rule_groups().items()
        for rule in rules
        if only is None or rule.name == only.name
    ]
    return to_json({"version": 1, "rules": entries})


def _row(rule: Rule) -> str:
    summary = rule.summary.replace("|", "\\|")
    return f"| [{rule.name}](#{rule.name}) | {rule.default} | {summary} |"


def render_rules_markdown(only: Rule | None = None) -> str:
    if only:
        return "\n\n".join(_rule_markdown(only)) + "\n"
    blocks = ["# Rules", "<!-- Generated from the rules' docstrings by `make docs`. -->"]
    for group, rules in _rule_groups().items():
        blocks += [
            f"## {_title(group)}",
            "\n".join(["| Rule | Default | Finds |", "|---|---|---|", *map(_row, rules)]),
        ]
        blocks += [block for rule in rules for block in _rule_markdown(rule)]
    return "\n\n".join(blocks) + "\n"
