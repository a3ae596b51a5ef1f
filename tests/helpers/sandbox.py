"""Build a vault in a scratch folder and run the command line on it."""

import contextlib
import io
import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

from vault_lint.cli import run

PROJECT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX file names, modes or signals")


@cache
def _validator(name):
    schema = json.loads((PROJECT / f"schemas/{name}.schema.json").read_text("utf-8"))
    draft = jsonschema.validators.validator_for(schema)
    draft.check_schema(schema)
    return draft(schema)


def conforms(document, name):
    """The document, once it is seen to fit schemas/<name>.schema.json."""
    _validator(name).validate(document)
    return document


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Sandbox:
    def __init__(self, root):
        root.mkdir(parents=True, exist_ok=True)
        self.root = root.resolve()

    def write(self, files):
        """Each path's text or bytes, exactly as given; None deletes."""
        for name, content in files.items():
            path = self.root / name
            if content is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode("utf-8", "surrogateescape")

    def tree(self):
        """The bytes of every file but git's and our own state."""
        files = {path.relative_to(self.root): path for path in self.root.rglob("*") if path.is_file()}
        private = {".git", ".vault-lint-cache"}
        return {
            name.as_posix(): path.read_bytes() for name, path in files.items() if not private & {*name.parts}
        }

    def git(self, *args):
        command = ["git", "-c", "maintenance.auto=false", *args]  # saves a process for each commit
        done = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def stage(self, files):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.write(files).git("add", "-A")
        return self

    def commit(self, files, message="notes"):
        self.stage(files).git("commit", "-q", "--allow-empty", "-m", message)
        return self

    def run(self, *args, cwd=".", env=None):
        """Run vault-lint in this process."""
        out, err = (
            io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", newline="\n") for _ in range(2)
        )
        with (
            pytest.MonkeyPatch.context() as patch,
            contextlib.redirect_stdout(out),
            contextlib.redirect_stderr(err),
        ):
            patch.chdir(self.root / cwd)
            for name, value in (env or {}).items():
                patch.setenv(name, value)
            code = run([str(arg) for arg in args])
        outcome = Outcome(
            code, *(stream.detach().getvalue().decode("utf-8", "surrogateescape") for stream in (out, err))
        )
        assert code != 3, self.spawn(*args, "--verbose", cwd=cwd, env=env).err
        return outcome

    def spawn(self, *args, cwd=".", env=None):
        """Run vault-lint as a process of its own."""
        done = subprocess.run(
            [sys.executable, "-m", "vault_lint", *map(str, args)],
            cwd=self.root / cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def report(self, *args, **where):
        """The findings of `check`, as JSON."""
        outcome = self.run("check", *args, "--format", "json", **where)
        assert outcome.code in (0, 1), outcome.err
        return outcome.json["findings"]

    def findings(self, *args, **where):
        """The findings of `check`, as (path, line, rule)."""
        return [(found["path"], found["line"], found["rule"]) for found in self.report(*args, **where)]
