"""Enough of a GitHub Actions runner to run the steps of action.yml, and of a workflow that uses it."""

import json
import os
import re
import shutil
import sys
from pathlib import Path

from ruamel.yaml import YAML

from installs import attempt
from sandbox import PROJECT, Outcome


def load_yaml(path):
    return YAML(typ="safe", pure=True).load(path)


def _bash():
    """On Windows, git's own: the first on PATH can be WSL's."""
    if os.name != "nt":
        return "bash"
    places = (folder / "bin" / "bash.exe" for folder in Path(shutil.which("git")).parents)
    return next(place for place in places if place.exists())


def _expanded(text, context):
    return re.sub(r"\$\{\{ *(\S+) *\}\}", lambda found: context[found[1]], str(text))


class Runner:
    def __init__(self, workspace, temp, event_name="workflow_dispatch", event=None, action=PROJECT):
        temp.mkdir(exist_ok=True)
        self.workspace, self.action = workspace, action
        self.summary, self._outputs = temp / "summary.md", temp / "outputs"
        (temp / "event.json").write_text(json.dumps(event or {}), "utf-8")
        self.env = {
            "GITHUB_ACTION_PATH": str(action),
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(temp / "event.json"),
            "GITHUB_OUTPUT": str(self._outputs),
            "GITHUB_SHA": attempt("git", "rev-parse", "HEAD", cwd=workspace).out.strip(),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_WORKSPACE": str(workspace),
            "RUNNER_OS": "Windows" if os.name == "nt" else "Linux",
            "RUNNER_TEMP": str(temp),
        }

    def run(self, step, context):
        """A `run` step. Its outputs are added to the context."""
        self._outputs.write_bytes(b"")
        own = {name: _expanded(value, context) for name, value in step.get("env", {}).items()}
        folder = self.workspace / _expanded(step.get("working-directory", "."), context)
        script = self._outputs.with_name("step.sh")
        script.write_bytes(step["run"].encode())
        outcome = attempt(_bash(), "-eo", "pipefail", script, cwd=folder, env=os.environ | self.env | own)
        for name, value in re.findall(r"(.+?)=(.*)", self._outputs.read_text("utf-8")):
            context[f"steps.{step['id']}.outputs.{name}"] = value
        return outcome

    def use_action(self, inputs=None, *, install=False, python=sys.executable):
        """Without `install`, the check step gets the Python that runs the tests."""
        action = load_yaml(self.action / "action.yml")
        assert set(inputs or ()) <= set(action["inputs"])
        values = {name: spec.get("default", "") for name, spec in action["inputs"].items()} | (inputs or {})
        context = {f"inputs.{name}": value for name, value in values.items()}
        context["steps.python.outputs.python-path"] = context["steps.install.outputs.python"] = python
        context["steps.install.outputs.libraries"] = os.environ.get("LD_LIBRARY_PATH", "")
        outcome = Outcome(0, "", "")
        for step in action["runs"]["steps"]:
            if outcome.code == 0 and "run" in step and (install or step["id"] != "install"):
                outcome = self.run(step, context)
        return outcome

    def run_job(self, job):
        """The steps after the checkout, to the first that fails the job."""
        context = {}
        for step in job["steps"][1:]:
            event = re.fullmatch(r"github.event_name == '(\w+)'", step["if"])[1] if "if" in step else None
            if event not in (None, self.env["GITHUB_EVENT_NAME"]):
                continue
            outcome = self.run(step, context) if "run" in step else self.use_action(step.get("with"))
            context[f"steps.{step.get('id')}.outcome"] = "failure" if outcome.code else "success"
            if outcome.code and not step.get("continue-on-error"):
                break
        return outcome
