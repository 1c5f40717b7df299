"""`mentalize reproduce`: one subcommand for each published result."""

import typer

app = typer.Typer(help="Make a paper's tables and figures again.", no_args_is_help=True)
