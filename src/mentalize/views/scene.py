"""A kitchen as the drawing code in `static/` takes it."""

from typing import Any

import jax

from mentalize.kitchen.blueprint import COOK_TIME
from mentalize.kitchen.recipes import MILESTONES, orders_of
from mentalize.kitchen.state import State
from mentalize.kitchen.things import GOAL_NAMES, ITEMS, Tile
from mentalize.kitchen.world import Kitchen

# What the codes in a state stand for.
VOCABULARY = {
    "items": [
        {"form": item.form.name.lower(), "foods": item.foods, "name": item.name} for item in ITEMS
    ],
    "goals": GOAL_NAMES,
    "milestones": MILESTONES,
}


def scene(kitchen: Kitchen) -> dict[str, Any]:
    """All that stays the same during a game. It holds no start and no ticket."""
    blueprint, plan = kitchen.blueprint, kitchen.floorplan
    return {
        "name": blueprint.name,
        "rules": blueprint.rules,
        "width": blueprint.width,
        "height": blueprint.height,
        "cooks": kitchen.cooks,
        "walls": [cell for cell, letter in blueprint.letters() if letter == "#"],
        "floors": list(plan.floors),
        "stations": [
            {"at": cell, "tile": Tile(tile).name.lower()}
            for cell, tile in zip(plan.stations, plan.tiles, strict=True)
        ],
        "orders": [order.model_dump() for order in orders_of(blueprint)],
        "usualTime": COOK_TIME,
        "hasTickets": blueprint.tickets is not None,
        "readsTicket": kitchen.reads_ticket.tolist(),
    }


def frame(kitchen: Kitchen, state: State) -> dict[str, Any]:
    """A state, or a cook's view of one. Tickets that are still to come are left out."""
    real = len(kitchen.floorplan.stations)
    lists = {name: getattr(state, name).tolist() for name in ("floor", "facing", "held", "todo")}
    stations = {name: getattr(state, name)[:real].tolist() for name in ("items", "timers")}
    return lists | stations | {"ticket": int(state.tickets[0])}


def preview(kitchen: Kitchen) -> dict[str, Any]:
    """A kitchen and its first start, to choose it by."""
    about = {"steps": kitchen.blueprint.steps, "hasSight": kitchen.sight is not None}
    first = frame(kitchen, jax.device_get(kitchen.start()))
    return {"scene": scene(kitchen) | about, "frame": first}
