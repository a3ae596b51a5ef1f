"""The GitHub Actions workflow that runs the action."""

import os

from vault_lint.engine.hints import with_flags
from vault_lint.engine.options import Options
from vault_lint.files.repo import Repo
from vault_lint.init.drafts import Setup, existing_text, quoted
from vault_lint.init.origin import Origin

_WORKFLOW = """\
name: vault-lint

on:
  pull_request:
  merge_group:
  push:
    branches: [{branch}]

permissions:
  contents: read

jobs:
  vault-lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
"""
_FROM_GITHUB = "      - uses: {name}@{revision}\n"
# `uses` works only with GitHub. The clone goes in a dot-folder, which is not part of the vault.
_FROM_ELSEWHERE = """\
      - name: Fetch the action
        env:
          URL: {url}
          REVISION: {revision}
        run: |
          git clone --quiet "$URL" .vault-lint-action
          git -C .vault-lint-action checkout --quiet "$REVISION"
      - uses: ./.vault-lint-action
"""


def draft_workflow(setup: Setup, repo: Repo, origin: Origin | None, options: Options) -> None:
    folder = repo.top / ".github" / "workflows"
    path = folder / "vault-lint.yml"
    using = [file for file in sorted(folder.glob("*.y*ml")) if "vault-lint" in (existing_text(file) or "")]
    if using:
        setup.keep(using[0], "already mentions vault-lint")
    elif os.path.lexists(path):
        setup.keep(path)
    elif origin is None or not origin.is_remote:
        why = f"a CI runner cannot reach {origin.url}" if origin else "this copy was not installed from git"
        command = with_flags("vault-lint init --repo URL --rev TAG", options)
        setup.left.append(f"Wrote no workflow: {why}. To get one, run `{command}`.")
    else:
        steps = _FROM_ELSEWHERE.format(url=quoted(origin.url), revision=quoted(origin.revision))
        if origin.github_name:
            steps = _FROM_GITHUB.format(name=origin.github_name, revision=origin.revision)
        setup.create(path, _WORKFLOW.format(branch=quoted(_default_branch(repo))) + steps)


def _default_branch(repo: Repo) -> str:
    if remote := repo.ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    usual = next((name for name in ("main", "master") if repo.commit_id(f"refs/heads/{name}")), None)
    return usual or repo.ask("symbolic-ref", "--quiet", "--short", "HEAD") or "main"
