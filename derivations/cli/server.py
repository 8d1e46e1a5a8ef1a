"""`derivations server`: the language server."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # VS Code may pass it.
def server() -> None:
    """Check in an editor, as a language server.

    It speaks on standard input and output, and the editor starts it.

    \b
    Example:
      derivations server
    """
    from derivations.server.protocol import serve

    serve()
