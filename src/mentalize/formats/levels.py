"""gym-cooking's level files (Wu, Wang et al. 2021): a grid, orders and start cells."""

import re
from itertools import groupby

from mentalize.errors import InputError, unknown
from mentalize.formats.records import validate
from mentalize.kitchen.blueprint import Blueprint

TILES = {" ": " ", "-": "X", "/": "B", "*": "S", "t": "t", "l": "l", "o": "o", "p": "p"}
RECIPES = {
    "SimpleTomato": ("tomato",),
    "SimpleLettuce": ("lettuce",),
    "Salad": ("lettuce", "tomato"),
    "OnionSalad": ("lettuce", "onion", "tomato"),
}
STEPS = 100  # gym-cooking's limit
USUAL_COOKS = 2


def read_level(text: str, name: str, cooks: int | None = None) -> Blueprint:
    """The level with its first `cooks` start cells taken."""
    lines = [(f"line {number}", line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    parts = [list(part) for filled, part in groupby(lines, lambda line: bool(line[1])) if filled]
    if len(parts) != 3:
        raise InputError(
            "a gym-cooking level has a grid, orders and start cells, with an empty line between "
            f"them; this has {len(parts)} such part{'s' * (len(parts) != 1)}"
        )
    grid, orders, starts = parts
    cells = [_start(line, place) for place, line in starts]
    if cooks is not None and cooks > len(cells):
        raise InputError(f"it has start cells for {len(cells)} cooks, not for {cooks}")
    fields = {
        "name": name,
        "rules": "salad",
        "steps": STEPS,
        "grid": [_row(line, place) for place, line in grid],
        "orders": [{"ingredients": _recipe(line, place)} for place, line in orders],
        "cooks": [{"at": cell} for cell in cells[: cooks or USUAL_COOKS]],
    }
    return validate(Blueprint, fields)


def _row(line: str, place: str) -> str:
    for column, letter in enumerate(line, 1):
        if letter not in TILES:
            cause = f"unknown tile {letter!r}; a level has - / * t l o p, and space for floor"
            raise InputError(cause, place, f"column {column}")
    return "".join(TILES[letter] for letter in line)


def _recipe(line: str, place: str) -> tuple[str, ...]:
    for name, foods in RECIPES.items():
        if name.lower() == line.lower():
            return foods
    raise InputError(unknown("order", line, RECIPES).cause, place)


def _start(line: str, place: str) -> tuple[int, int]:
    found = re.fullmatch(r"([0-9]{1,4})[\s,]+([0-9]{1,4})", line)
    if not found:
        raise InputError(f"expected a start cell as `x y`, not {line[:60]!r}", place)
    return int(found[1]), int(found[2])
