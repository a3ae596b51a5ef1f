"""The command line: arguments in, exit code out."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

import click

from vault_lint import __version__
from vault_lint.model.errors import VaultLintError
from vault_lint.reports.terminal import printable_lines

_COMMANDS_BY_JOB = {
    "Find and fix problems": ("check", "fix", "rule"),
    "Reorganize notes": ("mv", "rename", "merge", "rm", "undo"),
    "Inspect and maintain a vault": ("status", "links", "review", "custodian"),
    "Set up hooks, editors and agents": ("init", "lsp", "agent-hook"),
}
_COMMANDS = sorted(name for names in _COMMANDS_BY_JOB.values() for name in names)
# The other commands each have a module of their own name.
_SHARED_MODULES = {
    **dict.fromkeys(("mv", "rename", "merge", "rm"), "refactoring"),
    **dict.fromkeys(("status", "links", "review", "rule"), "inspecting"),
    **dict.fromkeys(("init", "lsp"), "setup"),
}
_EXIT_CODES = {
    "0": "Success.",
    "1": "Errors were found or remain, or git rejected the commit of --commit.",
    "2": "The command could not run, or refused to write.",
    "3": "A bug in vault-lint.",
    "130": "Interrupted.",
}


def _load(name: str) -> click.Command:
    name = name.replace("-", "_")
    module = import_module(f"{__name__}.commands.{_SHARED_MODULES.get(name, name)}")
    command: click.Command = getattr(module, name)
    return command


class _Commands(click.Group):
    """Imports only the command that is run, and runs `check` if none is named."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl(
                    [(name.ljust(width), _load(name).get_short_help_str(sys.maxsize)) for name in names]
                )
        with formatter.section("Exit codes"):
            formatter.write_dl(list(_EXIT_CODES.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # `check --fix` means `fix`: ruff's users type it, and a hook's `args: [--fix]` produces it.
        wants_fix = "--fix" in args[: args.index("--") if "--" in args else None]
        if args[:1] == ["check"] and wants_fix:
            args = args[1:]
        if args and args[0] in (*_COMMANDS, "--help", "-h", "--version"):
            return super().parse_args(ctx, args)
        if ctx.resilient_parsing and not args:
            return super().parse_args(ctx, args)  # the shell is completing the command's name
        if args and args[0].isalpha() and not os.path.lexists(args[0]):
            from vault_lint.model.hints import did_you_mean

            hint = did_you_mean(args[0], _COMMANDS) or "; `vault-lint --help` lists the commands"
            raise VaultLintError(f'"{args[0]}" is not a command, file or folder{hint}')
        if wants_fix:
            args.remove("--fix")
            return super().parse_args(ctx, ["fix", *args])
        if not ctx.resilient_parsing and not {*args}.isdisjoint(_COMMANDS):
            self._refuse_late_command(ctx, args)
        return super().parse_args(ctx, ["check", *args])

    def _refuse_late_command(self, ctx: click.Context, args: list[str]) -> None:
        """Refuse `vault-lint --vault notes status`, where `check` would take the command for a path."""
        check = _load("check")
        trial = check.make_context("check", [*args], ctx, resilient_parsing=True, ignore_unknown_options=True)
        for path in trial.params["paths"] or ():
            if str(path) in _COMMANDS and not os.path.lexists(path):
                raise VaultLintError(f"options follow the command; write `vault-lint {path}` first")


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(__version__, message="vault-lint %(version)s")
def cli() -> None:
    """Find and fix broken links and invalid frontmatter in a Markdown vault.

    With no command, runs `check`. To set up a vault, run `vault-lint init` in it.
    Options go after the command; `vault-lint COMMAND --help` lists them.
    """


def _print_error(message: str) -> None:
    print(printable_lines(f"vault-lint: {message}".split("\n")), end="", file=sys.stderr)


def _usage_message(error: click.UsageError) -> str:
    """Return the error's message. For --json, which only `custodian` has, click would suggest --since."""
    is_json = isinstance(error, click.NoSuchOption) and error.option_name == "--json"
    if is_json and error.ctx and any("--format" in param.opts for param in error.ctx.command.params):
        return "for JSON, write --format json."
    return error.format_message()


def run(args: Sequence[str], kept: list[object] | None = None) -> int:
    """Run a command. It may put large results in `kept`, so that no time goes into freeing them."""
    try:
        code = cli.main(list(args), "vault-lint", obj=kept, standalone_mode=False, windows_expand_args=False)
        sys.stdout.flush()
        return code if isinstance(code, int) else 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "vault-lint"
        _print_error(f"{_usage_message(error)}\nSee `{command} --help`.")
    except (VaultLintError, click.ClickException) as error:
        _print_error(str(error))
    except (click.Abort, KeyboardInterrupt):
        _print_error("interrupted")
        return 130
    except OSError as error:
        _print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if "--verbose" in args or "-v" in args:
            import traceback

            traceback.print_exc()
        _print_error(
            f"internal error: {error!r}\nThis is a bug. Please report it, with the output of --verbose."
        )
        return 3
    return 2


def main() -> None:
    if os.name == "posix" and sys.getfilesystemencoding() != "utf-8":
        # A vault's names are UTF-8 whatever the locale says. -P keeps its files from being imported.
        os.execv(sys.executable, [sys.executable, "-P", "-X", "utf8", "-m", "vault_lint", *sys.argv[1:]])
    # Windows would otherwise run a git.exe that lies in the vault.
    os.environ["NoDefaultCurrentDirectoryInExePath"] = "1"  # noqa: SIM112
    # A run builds many small objects and few cycles, so collecting them only costs time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    kept: list[object] = []
    code = run(sys.argv[1:], kept)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)  # shutting the interpreter down would add a tenth to a hook's time
