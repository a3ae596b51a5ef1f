"""A rule's docstring as a page: its prose and its examples."""

import inspect
import re
import textwrap
from typing import NamedTuple

from vault_lint.rules.rule import Rule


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
