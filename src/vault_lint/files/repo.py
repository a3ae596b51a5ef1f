"""A git repository, through the `git` binary."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vault_lint.model.errors import MAX_FILE_BYTES, VaultLintError

if TYPE_CHECKING:
    import hashlib

# protocol.allow keeps a partial clone from fetching what it lacks: we make no network request.
_GIT = ("git", "--literal-pathspecs", "-c", "protocol.allow=never")
# A folder of committed files can pose as a bare repository, whose config names commands for git to run.
_NO_EMBEDDED_REPOSITORY = ("-c", "safe.bareRepository=explicit")
# Each would change what our paths mean to git. Editors and scripts export them.
_PATHSPEC_VARIABLES = tuple(f"GIT_{kind}_PATHSPECS" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE"))
_OLDEST_GIT = (2, 30)  # for `rev-parse --end-of-options`
EMPTY_BLOBS = (  # in SHA-1 and SHA-256
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
)
BLOBS_PER_REQUEST = 60  # their ids fit the smallest pipe, so that asking never waits on git's answers


class GitError(VaultLintError):
    pass


class MissingObjectError(OSError):
    """A partial clone does not hold the blob."""


def split_paths(output: bytes) -> list[str]:
    """The fields of a `-z` listing."""
    return os.fsdecode(output).split("\0")[:-1]


def blob_id(data: bytes, width: int = 40) -> str:
    """Git's id for these bytes, in a repository whose ids have this length."""
    return _blob_hash(len(data), width, data).hexdigest()


def file_blob_id(file: Path, width: int) -> str:
    """Like `blob_id`, for a file of any size."""
    with file.open("rb") as opened:
        hashed = _blob_hash(file.stat().st_size, width)
        while chunk := opened.read(1 << 18):
            hashed.update(chunk)
        return hashed.hexdigest()


def _blob_hash(size: int, width: int, data: bytes = b"") -> "hashlib._Hash":
    import hashlib  # the gate takes its ids from git

    algorithm = hashlib.sha256 if width == 64 else hashlib.sha1
    return algorithm(b"blob %d\0%b" % (size, data), usedforsecurity=False)


class Repo:
    def __init__(self, top: Path, git_dir: Path, environment: dict[str, str]) -> None:
        self.top = top
        self.git_dir = git_dir
        self.environment = environment
        self.version_warning = ""  # set if this git is older than we support
        self._reader: subprocess.Popen[bytes] | None = None
        self._reader_owner = 0

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_reader": None}

    def __del__(self) -> None:
        self.close()

    def start(self, *args: str, env: dict[str, str] | None = None) -> "subprocess.Popen[bytes]":
        """Begin a command, to overlap it with other work. Git always runs from the top folder."""
        return subprocess.Popen(
            [*_GIT, *args],
            cwd=self.top,
            env={**self.environment, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def finish(self, process: "subprocess.Popen[bytes]", stdin: bytes = b"") -> bytes:
        output, errors = process.communicate(stdin)
        if process.returncode:
            assert isinstance(process.args, list)
            reason = os.fsdecode(errors or output).strip().removeprefix("fatal: ")
            command = next(word for word in process.args[1:] if word[0] != "-" and "=" not in word)
            raise GitError("\n".join(filter(None, (f"git {command} failed: {reason}", self.version_warning))))
        return output

    def run(self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> bytes:
        return self.finish(self.start(*args, env=env), stdin)

    def ask(self, *args: str) -> str | None:
        """A command's trimmed output, or None if it fails."""
        try:
            return os.fsdecode(self.run(*args)).strip()
        except GitError:
            return None

    def commit_id(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def state(self) -> object:
        """A value that changes with HEAD, with the index, and with the depth of a shallow clone."""
        index = self.top / self.environment.get("GIT_INDEX_FILE", self.git_dir / "index")
        stats = [os.stat(file) for file in (index, self.git_dir / "shallow") if file.exists()]
        return self.commit_id("HEAD"), [(stat.st_size, stat.st_mtime_ns, stat.st_ino) for stat in stats]

    @property
    def is_read_only(self) -> bool:
        """Whether the git directory cannot be changed, as in an agent's sandbox."""
        return not os.access(self.git_dir, os.W_OK)

    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def ignores(self, paths: Iterable[str]) -> set[str]:
        """The paths among these that are untracked and ignored."""
        return set(self.ignore_rules(paths))

    def ignore_rules(self, paths: Iterable[str], *options: str) -> dict[str, str]:
        """The paths among these that are untracked and ignored, each with its rule. `options` are git's."""
        # check-ignore takes no pathspec magic, not even "literal"; "./" keeps a colon from being any.
        listing = b"".join(os.fsencode(f"./{path}") + b"\0" for path in paths)
        process = self.start(*options, "--no-literal-pathspecs", "check-ignore", "-z", "--verbose", "--stdin")
        fields, around = iter(split_paths(process.communicate(listing)[0])), f"{self.git_dir.parent}/"
        return {
            path[2:]: f'"{pattern}" ({file.removeprefix(around)}:{line})'
            for file, line, pattern, path in zip(fields, fields, fields, fields, strict=False)
            if not pattern.startswith("!")
        }

    def filters(self, paths: Iterable[str], *options: str) -> dict[str, str]:
        """The paths among these that have a filter attribute, such as git-crypt or lfs, with its name."""
        listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
        fields = split_paths(self.run(*options, "check-attr", "-z", "--stdin", "filter", stdin=listing))
        pairs = zip(fields[::3], fields[2::3], strict=True)
        return {path: name for path, name in pairs if name not in ("unspecified", "unset", "set")}

    def blob(self, name: str) -> bytes:
        """An object's bytes, cut just past the file size limit. `name` is an id or `commit:path`."""
        if "\n" in name:
            raise MissingObjectError(f"git cannot be asked for {name!r}")
        found = self.blobs([name])
        if not found:
            raise MissingObjectError("this clone does not hold the contents")
        return found[0]

    def blobs(self, names: Sequence[str]) -> list[bytes]:
        """The bytes of up to BLOBS_PER_REQUEST objects. It stops at a missing one, or past the size limit."""
        if self._reader is None or self._reader_owner != os.getpid():
            self._reader, self._reader_owner = self.start("cat-file", "--batch"), os.getpid()
        requests, answers = self._reader.stdin, self._reader.stdout
        assert requests and answers
        requests.write(os.fsencode("\n".join(names) + "\n"))
        requests.flush()
        found: list[bytes] = []
        total = 0
        while len(found) < len(names):
            size = answers.readline().rpartition(b" ")[2].strip()
            if size.isdigit():
                wanted = min(int(size), MAX_FILE_BYTES + 1)
                found.append(answers.read(wanted))
                if len(found[-1]) < wanted:  # half a note would be cached under the blob's id
                    self.close()
                    raise GitError("git cat-file stopped in the middle of a file")
                total += int(size)
            if not size.isdigit() or total > MAX_FILE_BYTES:
                self.close()
                break
            answers.read(1)
        return found

    def blob_sizes(self, ids: Iterable[str]) -> dict[str, int]:
        """Each blob's size. Blobs that the clone lacks are left out."""
        listing = self.run("cat-file", "--batch-check", stdin="".join(f"{blob}\n" for blob in ids).encode())
        rows = (line.split() for line in listing.decode().splitlines())
        return {row[0]: int(row[2]) for row in rows if row[1] == "blob"}

    def close(self) -> None:
        reader, self._reader = self._reader, None
        if reader and self._reader_owner == os.getpid():
            with suppress(OSError), reader:  # this closes the pipes, unless the collector has, and waits
                reader.kill()


@cache
def _version_warning(search_path: str | None) -> str:
    """The warning if the git on this PATH is too old, or else "". A process asks git only once."""
    output = subprocess.run([*_GIT, "version"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    found = re.search(r"(\d+)\.(\d+)", os.fsdecode(output))
    if not found or (int(found[1]), int(found[2])) >= _OLDEST_GIT:
        return ""
    return f"git {found[0]} is too old to read history; install {'.'.join(map(str, _OLDEST_GIT))} or later"


def find_repo(folder: Path) -> Repo | None:
    """The repository that holds `folder`. Raises GitError if there is one and git cannot serve it."""
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LANGUAGE": "C"}
    for name in _PATHSPEC_VARIABLES:
        environment.pop(name, None)
    has_marker = any(os.path.lexists(parent / ".git") for parent in (folder, *folder.parents))
    if not has_marker and "GIT_DIR" not in environment:
        return None
    if has_marker and "GIT_WORK_TREE" not in environment:
        # A hook in a linked worktree gets GIT_DIR, which makes git take any folder for the top.
        environment.pop("GIT_DIR", None)
    for name in ("GIT_DIR", "GIT_WORK_TREE"):
        if name in environment:
            environment[name] = os.path.abspath(environment[name])
    probe = Repo(folder, folder, environment)
    try:
        locating = probe.start(*_NO_EMBEDDED_REPOSITORY, "rev-parse", "--show-toplevel", "--absolute-git-dir")
        probe.version_warning = _version_warning(environment.get("PATH"))
        answer = probe.finish(locating)
    except FileNotFoundError:
        raise GitError("git is not installed, or not on PATH") from None
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    top, git_dir = (Path(line).resolve() for line in os.fsdecode(answer).splitlines()[:2])
    if os.path.lexists(".git") and not top.samefile("."):
        environment.pop("GIT_INDEX_FILE", None)  # it is the index of the repository that we stand in
    repo = Repo(top, git_dir, environment)
    repo.version_warning = probe.version_warning
    return repo
