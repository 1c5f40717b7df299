"""`mentalize reproduce`: one subcommand for each published result."""

import typer

from mentalize.cli import blind_spots, communication, food_trucks, learners, learning, subgoals

app = typer.Typer(help="Make a paper's tables and figures again.", no_args_is_help=True)
app.command()(subgoals.goals)
app.command()(communication.communication)
app.command()(blind_spots.blind_spots)
app.command()(food_trucks.food_trucks)
app.command()(learning.learning)
app.command()(learners.learners)
