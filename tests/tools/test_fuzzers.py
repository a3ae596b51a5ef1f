"""The fuzzers need atheris, so no test runs them. What they import must still exist."""

import ast
import pkgutil

import pytest

from sandbox import PROJECT


@pytest.mark.parametrize("name", ["parsers", "planner"])
def test_a_fuzzer_imports_only_what_exists(name):
    wanted = []
    for node in ast.walk(ast.parse((PROJECT / f"fuzz/{name}.py").read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            wanted += [module + alias.name for alias in node.names if alias.name != "atheris"]
    assert any(name.startswith("vault_lint.") for name in wanted)
    for name in wanted:
        pkgutil.resolve_name(name)
