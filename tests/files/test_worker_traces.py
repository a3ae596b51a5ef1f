"""Worker processes leave nothing behind, in the temp folder or in the environment of later commands."""

import multiprocessing
import os
import sys

import pytest

from installs import attempt

SCRIPT = """\
import multiprocessing, os, vault_lint.cli
if __name__ == "__main__":
    os.sched_getaffinity = lambda pid: {{0, 1}}
    multiprocessing.set_start_method({method!r})
    vault_lint.cli.main()
"""
JUDGE = "import os, sys; print('safe path:', os.environ.get('PYTHONSAFEPATH'), file=sys.stderr)"


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_workers_leave_no_trace(box, tmp_path, method):
    box.write({f"{number}.md": "---\ndate: 2001-01-01\n---\n" for number in range(900)})
    (temp := tmp_path / "temp").mkdir()
    (script := tmp_path / "main.py").write_text(SCRIPT.format(method=method))
    env = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    arguments = ("review", "--stale-days", "1", "--judge", f'"{sys.executable}" -c "{JUDGE}"')
    outcome = attempt(sys.executable, script, *arguments, cwd=box.root, env=env | {"TMPDIR": str(temp)})
    assert "safe path: None" in outcome.err
    assert os.listdir(temp) == []
