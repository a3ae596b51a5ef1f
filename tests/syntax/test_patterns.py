"""Before Python 3.11.5, and so in Debian 12, `(?:…)*+` keeps what a failed last round consumed.

`(?>…)*+` means the same, and works there.
"""

import pkgutil
import re
from importlib import import_module
from re import _constants, _parser

import vault_lint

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
        if isinstance(value, re.Pattern)
    }
    assert len(patterns) > 50
    assert [name for name, one in patterns.items() if is_unsafe(_parser.parse(one.pattern, one.flags))] == []
