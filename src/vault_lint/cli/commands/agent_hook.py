import json
import sys
from pathlib import Path

import click

from vault_lint.agents.contracts import AGENTS
from vault_lint.agents.hook import answer
from vault_lint.cli.console import Notices


class _NeverFailing(click.Command):
    """To an agent, the exit code of a usage error means "block"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            Notices()(" ".join(error.format_message().split()) + " See `vault-lint agent-hook --help`.")
            ctx.exit(0)


@click.command("agent-hook", cls=_NeverFailing)
@click.argument("agent", type=click.Choice(list(AGENTS)))
@click.option(
    "--vault",
    "vaults",
    multiple=True,
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The vault's folder, from the project's. Repeatable. "
    "Default: found from the agent's folder, and from the file that it wrote.",
)
def agent_hook(agent: str, vaults: tuple[Path, ...]) -> int:
    """Tell a coding agent what its edits broke.

    Set it up with `vault-lint init --agent NAME`. The agent then runs this command, with an event on
    stdin. It never changes notes.

    Always exits with 0.
    """
    event = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    if (reply := answer(AGENTS[agent], event, vaults, Notices())) is not None:
        print(json.dumps(reply))
    return 0
