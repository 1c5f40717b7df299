"""One state of a kitchen as pixels or as letters, with no display or browser."""

import numpy as np
from jaxtyping import UInt8
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from mentalize.kitchen.state import State
from mentalize.kitchen.things import (
    DIRECTIONS,
    EMPTY,
    ITEMS,
    TILE_LETTERS,
    WALL_LETTER,
    Form,
    Item,
    Tile,
)
from mentalize.kitchen.world import Kitchen

PIXELS = 48  # to a cell
FLOOR, WALL = "#f4efe6", "#4a4643"
TILE_COLOURS = {Tile.POT: "#8d99a6", Tile.SERVING: "#a5d6a7", Tile.BOARD: "#d9a66b"}
COUNTER = "#cbbba0"
FOOD_COLOURS = {"lettuce": "#43a047", "onion": "#f2c230", "tomato": "#e53935"}
COOK_COLOURS = ("#3b75c4", "#d86aa8", "#2a9d8f", "#8e6bbf")


def as_letters(kitchen: Kitchen, state: State) -> str:
    """The grid with the cooks as digits, and below it what they hold and what lies where."""
    plan, blueprint = kitchen.floorplan, kitchen.blueprint
    letters = {tile: letter for letter, tile in TILE_LETTERS.items()}
    cells = {cell: letters[tile] for cell, tile in zip(plan.stations, plan.tiles, strict=True)}
    notes = [f"step {state.time}"]
    for cook, floor in enumerate(state.floor):
        cells[list(plan.floors)[floor]] = str(cook + 1)
        facing = ("up", "down", "left", "right")[state.facing[cook]]
        notes.append(f"{cook + 1} faces {facing} and holds {ITEMS[state.held[cook]].name}")
    for cell, item, timer in zip(plan.stations, state.items, state.timers, strict=False):
        if item != EMPTY:
            notes.append(f"{list(cell)}: {ITEMS[item].name}" + f", {timer} to go" * bool(timer))
    rows = [
        "".join(
            cells.get((x, y), " " if letter.isdigit() else letter) for x, letter in enumerate(row)
        )
        for y, row in enumerate(blueprint.grid)
    ]
    return "\n".join(rows + notes) + "\n"


def as_pixels(kitchen: Kitchen, state: State) -> UInt8[np.ndarray, "height width 3"]:
    plan, blueprint = kitchen.floorplan, kitchen.blueprint
    figure = Figure((blueprint.width, blueprint.height), dpi=PIXELS, facecolor=COUNTER)
    axes = figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
    axes.set(xlim=(-0.5, blueprint.width - 0.5), ylim=(blueprint.height - 0.5, -0.5))
    tiles = dict(zip(plan.stations, plan.tiles, strict=True))
    for (x, y), letter in blueprint.letters():
        tile = tiles.get((x, y), Tile.NONE)
        colour = FLOOR if (x, y) in plan.floors else TILE_COLOURS.get(tile, COUNTER)
        colour = WALL if letter == WALL_LETTER else colour
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=colour, edgecolor="white"))
        if tile > Tile.COUNTER:
            axes.text(x, y + 0.42, tile.name.lower(), ha="center", size=12)
    for (x, y), item, timer in zip(plan.stations, state.items, state.timers, strict=False):
        _draw_item(axes, x, y - 0.08, ITEMS[item])
        if timer:
            axes.text(x + 0.45, y - 0.25, str(timer), ha="right", size=14)
    for cook, floor in enumerate(state.floor):
        (x, y), (dx, dy) = list(plan.floors)[floor], DIRECTIONS[state.facing[cook]]
        axes.add_patch(Circle((x, y), 0.33, color=COOK_COLOURS[cook]))
        axes.add_patch(Circle((x + 0.33 * dx, y + 0.33 * dy), 0.1, color=COOK_COLOURS[cook]))
        _draw_item(axes, x + 0.2 * dx, y + 0.2 * dy, ITEMS[state.held[cook]])
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()


def _draw_item(axes: Axes, x: float, y: float, item: Item) -> None:
    """Raw food is round and chopped food square. A plate or a dish is white, and a soup brown."""
    if item.form in (Form.PLATE, Form.DISH, Form.SOUP):
        colour = "#a9622b" if item.form == Form.SOUP else "white"
        axes.add_patch(Circle((x, y), 0.27, facecolor=colour, edgecolor="0.4"))
    size = 0.17 if item.form in (Form.RAW, Form.CHOPPED) else 0.08
    for place, food in enumerate(item.foods):
        middle = x + size * (2 * place + 1 - len(item.foods))
        square = Rectangle((middle - size, y - size), 2 * size, 2 * size)
        shape = square if item.form in (Form.CHOPPED, Form.PLATE) else Circle((middle, y), size)
        shape.set(facecolor=FOOD_COLOURS[food], edgecolor="0.3")
        axes.add_patch(shape)
