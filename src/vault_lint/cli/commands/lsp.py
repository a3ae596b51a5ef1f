from importlib.util import find_spec

import click

from vault_lint.cli.options import vault_options
from vault_lint.model.errors import VaultLintError
from vault_lint.workspace.opening import follow_profile, starting_points
from vault_lint.workspace.workspace import Options


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
@vault_options()
def lsp(options: Options, verbose: bool) -> int:
    """Run the language server, for editors.

    The editor starts it, and talks to it on stdin and stdout. It needs vault-lint to be installed with
    the `lsp` extra.
    """
    if find_spec("pygls") is None:
        raise VaultLintError(
            'the language server needs the "lsp" extra. Install vault-lint again with it: '
            '`pip install ".[lsp]"` in a clone, or `pip install "vault-lint[lsp] @ git+URL"` with '
            "the repository's URL. With pipx, use `pipx install --force` in the same way"
        )
    from vault_lint.lsp.server import serve

    starting_points(options)  # so that a wrong flag is reported before the server starts
    return serve(follow_profile(options), verbose=verbose)
