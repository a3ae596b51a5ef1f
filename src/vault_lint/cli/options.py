"""The flags that commands share, so that their names and help agree."""

import datetime
from collections.abc import Callable, Sequence
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vault_lint.cli.console import Notices, ProgressLine
from vault_lint.config.settings import PROFILE_NAMES
from vault_lint.gate.modes import Mode, hook_mode
from vault_lint.model.errors import VaultLintError
from vault_lint.model.shell import expand_wildcards
from vault_lint.profiles import all_rules
from vault_lint.workspace.hints import with_flags
from vault_lint.workspace.workspace import Options, saving

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Command = Callable[..., int]
Decorator = Callable[[Command], Command]

ANY_PATH = click.Path(path_type=Path, readable=False)
TYPED_PATH = click.Path(readable=False)  # kept as text, since a final slash or a "#" matters
FOLDER = click.Path(path_type=Path, file_okay=False, readable=False)
_FILE = click.Path(path_type=Path, dir_okay=False, readable=False)
_VERBOSE_HELP = "Show info findings, full lists, and the traceback of a bug."
_FORMAT_OF = {".html": "html", ".htm": "html", ".json": "json", ".md": "markdown", ".sarif": "sarif"}


def complete_rule(ctx: click.Context, param: click.Parameter, typed: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    done, comma, last = typed.rpartition(",")
    return [
        CompletionItem(done + comma + name, help=rule.summary)
        for name, rule in all_rules().items()
        if name.startswith(last)
    ]


def _rules_option(flag: str, help_text: str) -> Decorator:
    return click.option(flag, multiple=True, metavar="RULES", shell_complete=complete_rule, help=help_text)


def _any_of(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} or {words[-1]}"


def _names(lists: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for names in lists for name in names.replace(",", " ").split())


def _checked_output(ctx: click.Context, param: click.Parameter, output: Path | None) -> Path | None:
    """Check --output before the command runs, so that no write is made and then left unreported."""
    if output and not ctx.resilient_parsing:
        from vault_lint.cli.output_file import refuse_untrusted_symlinks

        refuse_untrusted_symlinks(output)
    return output


paths_argument: Decorator = click.argument("paths", nargs=-1, type=ANY_PATH)
output_option: Decorator = click.option(
    "--output",
    "-o",
    type=_FILE,
    callback=_checked_output,
    help="Write the output to this file. Without --format, its extension sets the format.",
)

stale_days_option: Decorator = click.option(
    "--stale-days",
    type=click.IntRange(0),
    metavar="N",
    help="Notes are due for review after N days, unless their ttl or type sets another limit.",
)


def verbose_option(help_text: str = "Show the traceback of a bug.", *, is_read: bool = False) -> Decorator:
    """Every command has it, since `run` looks for it after a bug. Only some have more to show."""
    return click.option("--verbose", "-v", is_flag=True, expose_value=is_read, help=help_text)


def format_option(*formats: str) -> Decorator:
    def by_extension(ctx: click.Context, param: click.Parameter, chosen: str) -> str:
        """Return the format that --output implies. Click reads the given flags first, so it is known."""
        if ctx.get_parameter_source("output_format") != click.core.ParameterSource.DEFAULT:
            return chosen
        output = ctx.params.get("output")
        suggested = _FORMAT_OF.get(output.suffix.lower(), "") if isinstance(output, Path) else ""
        if suggested and suggested not in formats and not ctx.resilient_parsing:
            Notices()(
                f"this command has no {suggested} format, so {output} is written as {chosen}; "
                f"--format can be {_any_of(formats)}"
            )
        return suggested if suggested in formats else chosen

    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        metavar="FORMAT",
        callback=by_extension,
        help=f"The output format: {_any_of(formats)}. Default: {formats[0]}.",
    )


def profile_option(help_text: str) -> Decorator:
    return click.option("--profile", type=click.Choice(PROFILE_NAMES), metavar="NAME", help=help_text)


_RULE_FLAGS = (
    _rules_option("--select", "Run only these rules, separated by commas."),
    _rules_option("--ignore", "Skip these rules, separated by commas. `vault-lint rule` lists all rules."),
)
_VAULT_FLAGS: tuple[Decorator, ...] = (
    click.option(
        "--vault",
        type=FOLDER,
        metavar="DIR",
        help="The vault's folder. Default: found from the current folder, or from any paths given.",
    ),
    click.option("--config", type=_FILE, help="Use this config file instead of .vault-lint.toml."),
    profile_option(f"The kind of vault: {_any_of(PROFILE_NAMES)}. Default: detected."),
    click.option(
        "--root",
        "roots",
        type=FOLDER,
        multiple=True,
        metavar="DIR",
        help="Another folder whose notes can be linked to. Repeatable.",
    ),
    click.option(
        "--today", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="Use this as today's date."
    ),
    click.option("--no-cache", is_flag=True, help="Do not read or write the cache."),
)


def stacked(*decorators: Decorator) -> Decorator:
    """Return one decorator that does what these do, written one above the other."""
    return lambda command: reduce(lambda inner, decorate: decorate(inner), reversed(decorators), command)


def _with_options(command: Command) -> Command:
    """Hand the command the shared flags, and any `paths` and `output`, as `options`."""

    @wraps(command)
    def with_options(**given: Any) -> int:
        today: datetime.datetime | None = given.pop("today")
        options = Options(
            paths=tuple(map(Path, expand_wildcards(map(str, given.pop("paths", ()))))),
            vault=given.pop("vault"),
            config=given.pop("config"),
            profile=given.pop("profile"),
            roots=tuple(given.pop("roots")),
            select=_names(given.pop("select", ())),
            ignore=_names(given.pop("ignore", ())),
            today=today.date() if today else None,
            cache=not given.pop("no_cache"),
            output=given.pop("output", None),
            parallel=True,
            progress=ProgressLine(),
            notify=Notices(),
        )
        if options.output:
            from vault_lint.cli.output_file import refuse_to_overwrite, vault_folders

            refuse_to_overwrite(options.output, vault_folders(options))
        with saving(options) as options:
            try:
                return command(options=options, **given)
            except VaultLintError as error:
                undo = with_flags("vault-lint undo", options)
                error.args = (str(error).replace("`vault-lint undo`", f"`{undo}`"),)
                raise

    return with_options


vault_options = stacked(*_VAULT_FLAGS, verbose_option(_VERBOSE_HELP), _with_options)
# For a command that shows findings. It gets `verbose` too.
checking_options = stacked(
    *_RULE_FLAGS, *_VAULT_FLAGS, verbose_option(_VERBOSE_HELP, is_read=True), _with_options
)


def chosen_mode(staged: bool, since: str | None, hook: bool) -> Mode:
    """A user's own flag wins over --hook, which the hook's entry always has."""
    if staged and since is not None:
        raise click.UsageError("--staged and --since compare different things; give one.")
    if staged or since is not None:
        return Mode("staged") if since is None else Mode("since", since)
    return hook_mode() if hook else Mode()
