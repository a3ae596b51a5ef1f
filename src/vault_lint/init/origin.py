"""Where vault-lint can be installed from, which is never guessed, and the workflow that installs it."""

import json
import os
import re
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from vault_lint.files.repo import GitError, Repo, find_repo
from vault_lint.init.drafts import Setup, existing_text, quoted
from vault_lint.model.errors import VaultLintError
from vault_lint.workspace.hints import with_flags
from vault_lint.workspace.workspace import Options

_GITHUB = re.compile(r"(?:\w+://)?(?:git@)?github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?", re.IGNORECASE)
_REMOTE = re.compile(r"(?!file:)[\w+]+://|[\w.@-]{2,}:(?!//)")
_REVISION = re.compile(r"\w[\w./+-]*")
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


class Origin(NamedTuple):
    url: str  # as git takes it
    revision: str

    @property
    def is_remote(self) -> bool:
        return bool(_REMOTE.match(self.url))

    @property
    def github_name(self) -> str | None:
        """Return `owner/repository`, or None if the URL is not on GitHub."""
        found = _GITHUB.fullmatch(self.url)
        return found[1] if found else None


def choose_origin(url: str | None, revision: str | None) -> Origin | None:
    """Return the origin that the flags give, completed from how this copy was installed, or None."""
    if url is not None and (not url or url.startswith("-") or "${{" in url or not url.isprintable()):
        raise VaultLintError(f'--repo "{url}" is not the URL or folder of a git repository')
    if revision is not None and not _REVISION.fullmatch(revision):
        raise VaultLintError(f'--rev "{revision}" is not a tag or commit')
    if url and not Origin(url, "").is_remote and not url.startswith("file:"):
        if not Path(url).is_dir():
            raise VaultLintError(f'--repo "{url}" is neither a URL nor a folder')
        url = Path(url).resolve().as_posix()
    installed = _installed_origin() or Origin("", "")
    origin = Origin(_without_secrets(url or installed.url), revision or installed.revision)
    if all(origin):
        return origin
    if any(origin):
        raise VaultLintError("this vault-lint was not installed from git, so give both --repo and --rev")
    return None


def _without_secrets(url: str) -> str:
    """Remove a token or password, which would end up in a commit. An SSH user name stays."""
    url = re.sub(r"\A(https?://)[^/]*@", r"\1", url.removeprefix("git+"), flags=re.IGNORECASE)
    return re.sub(r"\A(\w+://[^/:@]*):[^/]*@", r"\1@", url)


def _installed_origin() -> Origin | None:
    """Return the origin that pip or uv recorded for an install from a URL or a folder (PEP 610)."""
    try:
        record = json.loads(distribution("vault-lint").read_text("direct_url.json") or "{}")
        url, vcs = str(record["url"]), record.get("vcs_info", {})
        if vcs.get("vcs") == "git":
            asked, commit = str(vcs.get("requested_revision")), str(vcs["commit_id"])
            # A branch moves, and pre-commit would never follow it.
            return Origin(url, asked if re.fullmatch(r"v?\d+(\.\d+){2}", asked) else commit)
        return _origin_of_clone(Path(url2pathname(urlsplit(url).path))) if "dir_info" in record else None
    except (PackageNotFoundError, ValueError, LookupError, TypeError, AttributeError):
        return None


def _origin_of_clone(folder: Path) -> Origin | None:
    """Return the clone's remote if that has its commit, else the clone itself."""
    try:
        repo = find_repo(folder) if (folder / ".git").exists() else None
    except GitError:
        return None
    if repo is None or (commit := repo.commit_id("HEAD")) is None:
        return None
    remote = Origin(repo.ask("config", "--get", "remote.origin.url") or "", commit)
    is_pushed = repo.ask("for-each-ref", "--count=1", "--contains", commit, "refs/remotes/origin")
    return remote if remote.is_remote and is_pushed else Origin(repo.top.as_posix(), commit)


# The GitHub Actions workflow that runs the action.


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
