"""Before Python 3.11.5, and so in Debian 12, `(?:…)*+` keeps what a failed last round consumed.

`(?>…)*+` means the same, and works there.
"""

import ast
import pkgutil
import re
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from re import _constants, _parser

import pytest

import vault_lint
from vault_lint.model.text import LazyPattern

ONE_STEP = {
    _constants.LITERAL,
    _constants.NOT_LITERAL,
    _constants.ANY,
    _constants.IN,
    _constants.ATOMIC_GROUP,
}


def is_unsafe(part):
    if isinstance(part, tuple) and part and part[0] is _constants.POSSESSIVE_REPEAT:
        body = part[1][2]
        if len(body) != 1 or body[0][0] not in ONE_STEP:
            return True
    return isinstance(part, tuple | list | _parser.SubPattern) and any(map(is_unsafe, part))


def test_possessive_groups_are_atomic():
    assert is_unsafe(_parser.parse("x(?:y|(?:ab)*+)"))
    modules = (info.name for info in pkgutil.walk_packages(vault_lint.__path__, "vault_lint."))
    patterns = {
        f"{module}.{name}": value
        for module in modules
        if not module.endswith("__main__")
        for name, value in vars(import_module(module)).items()
        if isinstance(value, re.Pattern | LazyPattern)
    }
    assert len(patterns) > 50
    assert [name for name, one in patterns.items() if is_unsafe(_parser.parse(one.pattern, one.flags))] == []


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::DeprecationWarning")
def test_so_are_those_in_patterns_that_are_passed_as_text():
    unsafe = []
    for file in Path(vault_lint.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and ")" in node.value:
                with suppress(re.error):
                    unsafe += [f"{file.name}:{node.lineno}"] * is_unsafe(_parser.parse(node.value))
    assert unsafe == []
