"""The command line. Commands import JAX inside their functions, so that `--help` is quick."""

import sys

import typer

from mentalize.cli import (
    compare,
    demo,
    evaluate,
    fit,
    generate,
    infer,
    replay,
    reproduce,
    run,
    serve,
    solve,
    tell,
    track,
    train,
)
from mentalize.cli.runtime import keep_compiled_code
from mentalize.errors import InputError

app = typer.Typer(
    help="Watch a partner, work out what they want and believe, then act, tell them or stay quiet.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


app.callback()(keep_compiled_code)
app.command()(demo.demo)
app.command()(replay.replay)
app.command()(infer.infer)
app.command()(fit.fit)
app.command()(evaluate.evaluate)
app.command()(run.run)
app.command()(compare.compare)
app.command()(generate.generate)
app.command()(train.train)
app.command()(train.sweep)
app.command()(tell.tell)
app.command()(solve.solve)
app.command()(track.track)
app.command()(serve.serve)
app.command()(serve.export)
app.add_typer(reproduce.app, name="reproduce")


def main() -> None:
    try:
        app()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
