"""The options of every command that plays games."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from mentalize.kitchen.world import Kitchen

MAX_GAMES = 1_000_000

KitchenName = Annotated[
    str, typer.Argument(help="A built-in kitchen, or a .toml, .layout or gym-cooking file.")
]
AssistantName = Annotated[
    str, typer.Option(help="planner, scripted, a folder that `train` wrote, or module:name.")
]
PartnerName = Annotated[
    str | None,
    typer.Option(
        help="scripted, varied, clone, random, idle or module:name.",
        show_default="the kitchen's own, or scripted",
    ),
]
Seat = Annotated[int, typer.Option(min=0, max=3, help="Which cook the assistant is.")]
GameCount = Annotated[int, typer.Option("--games", min=1, max=MAX_GAMES, help="How many games.")]
Steps = Annotated[
    int | None, typer.Option(min=1, help="The length of a game.", show_default="the kitchen's own")
]


def open_kitchen(name: str, rules: str | None, cooks: int | None, steps: int | None) -> "Kitchen":
    from mentalize.formats.kitchens import load_kitchen
    from mentalize.formats.records import validate
    from mentalize.kitchen.blueprint import Blueprint

    kitchen = load_kitchen(name, rules=rules, cooks=cooks)
    if steps is None:
        return kitchen
    return load_kitchen(validate(Blueprint, dict(kitchen.blueprint) | {"steps": steps}))
