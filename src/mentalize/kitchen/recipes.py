"""The three rule sets, written as what one interaction does, and tabulated for the step."""

from collections import Counter
from functools import cache
from itertools import product
from typing import NamedTuple

import jax
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from mentalize.errors import InputError
from mentalize.kitchen.blueprint import COOK_TIME, Blueprint, Order
from mentalize.kitchen.things import (
    CODES,
    DISH,
    FOODS,
    GOAL_NAMES,
    ITEMS,
    NOTHING,
    POT_SIZE,
    SALADS,
    SOUP_FOODS,
    SOUPS,
    Form,
    Item,
    Tile,
    raw,
)

DISPENSED = {Tile.ONIONS: raw("onion"), Tile.TOMATOES: raw("tomato"), Tile.DISHES: DISH}
USUAL_ORDERS: dict[str, tuple[tuple[str, ...], ...]] = {
    "salad": (("lettuce", "tomato"),),
    "soup": (("onion",) * POT_SIZE,),
    "orders": SOUPS,
}
# A salad's sub-goals. `State.todo` counts how many of each are still to be met.
MILESTONES = (
    *(("chop", (food,)) for food in FOODS),
    *(("plate", foods) for foods in SALADS),
    *(("deliver", foods) for foods in SALADS),
)
NO_MILESTONE = len(MILESTONES)


class Effect(NamedTuple):
    """An interaction's outcome, as a row of `Recipes.effects`."""

    held: Int[Array, "..."]
    item: Int[Array, "..."]
    timer: Int[Array, "..."]  # the cooking time that it starts
    milestone: Int[Array, "..."]

    def changes(self, held: Int[Array, "..."], item: Int[Array, "..."]) -> Bool[Array, "..."]:
        """Whether it leaves anything other than it was."""
        return (self.held != held) | (self.item != item)


class Recipes(NamedTuple):
    effects: Int[Array, "tile held item 4"]
    goal_names: Int[Array, "tile held item"]  # positions in GOAL_NAMES
    values: Float[Array, "ticket item"]  # of serving; one row if all orders are wanted at once
    todo: Int[Array, " milestone"]  # at the start; empty under the soup rules


def orders_of(blueprint: Blueprint) -> tuple[Order, ...]:
    """The blueprint's orders, checked, or else its rules' usual ones."""
    possible = SALADS if blueprint.rules == "salad" else USUAL_ORDERS[blueprint.rules]
    seen = set()
    for number, order in enumerate(blueprint.orders):
        foods = "+".join(order.ingredients)
        if order.ingredients not in possible:
            raise InputError(f"the {blueprint.rules} rules cannot make {foods}", f"order {number}")
        if order.ingredients in seen and blueprint.rules != "salad":
            raise InputError(f"{foods} is ordered twice; list it once", f"order {number}")
        seen.add(order.ingredients)
    return blueprint.orders or tuple(
        Order.model_validate({"ingredients": foods}) for foods in USUAL_ORDERS[blueprint.rules]
    )


def _on_counter(held: Item, item: Item) -> tuple[Item, Item]:
    return (item, held) if NOTHING in (held, item) else (held, item)


def _soup_interaction(tile: Tile, held: Item, item: Item, starts_itself: bool) -> tuple[Item, Item]:
    if tile == Tile.COUNTER:
        return _on_counter(held, item)
    if tile in DISPENSED and held == NOTHING:
        return DISPENSED[tile], item
    if tile == Tile.SERVING and held.form == Form.SOUP:
        return NOTHING, item
    if tile == Tile.POT:
        has_room = item.form in (Form.NOTHING, Form.MIX) and len(item.foods) < POT_SIZE
        if held.form == Form.RAW and held.foods[0] in SOUP_FOODS and has_room:
            foods = tuple(sorted(item.foods + held.foods))
            starts = starts_itself and len(foods) == POT_SIZE
            return NOTHING, Item(Form.SOUP if starts else Form.MIX, foods)
        if held == NOTHING and item.form == Form.MIX and not starts_itself:
            return held, Item(Form.SOUP, item.foods)
        if held == DISH and item.form == Form.SOUP:
            return item, NOTHING
    return held, item


def _salad_interaction(
    tile: Tile, held: Item, item: Item, salads: list[tuple[str, ...]]
) -> tuple[Item, Item]:
    if tile == Tile.SERVING and held.form == Form.PLATE and held.foods in salads:
        return NOTHING, item
    if tile not in (Tile.COUNTER, Tile.BOARD):
        return held, item
    if tile == Tile.BOARD and held == NOTHING and item.form == Form.RAW:
        return held, Item(Form.CHOPPED, item.foods)
    # Foods go together only on their way to an order, so no mistake is for ever.
    gathered = Item(Form.PLATE, tuple(sorted(held.foods + item.foods)))
    if any(Counter(gathered.foods) <= Counter(salad) for salad in salads):
        if (held.form, item.form) == (Form.PLATE, Form.CHOPPED):
            return gathered, NOTHING
        if (held.form, item.form) == (Form.CHOPPED, Form.PLATE):
            return NOTHING, gathered
        if held.form == item.form == Form.PLATE and held.foods and item.foods:
            return gathered, Item(Form.PLATE)
    return _on_counter(held, item)


def _milestone(tile: Tile, before: tuple[Item, Item], after: tuple[Item, Item]) -> int:
    if tile == Tile.SERVING and before != after:
        return MILESTONES.index(("deliver", before[0].foods))
    for made in after:
        if made not in before and made.foods:
            return MILESTONES.index(("chop" if made.form == Form.CHOPPED else "plate", made.foods))
    return NO_MILESTONE


def _soup_goal(tile: Tile, held: Item, item: Item) -> str:
    """Also names what cannot be done yet: one walks to a pot before its soup is ready."""
    if tile == Tile.SERVING:
        return "serve"
    if tile == Tile.POT:
        return {Form.NOTHING: "start pot", Form.RAW: "fill pot"}.get(held.form, "take soup")
    if tile == Tile.COUNTER and held != NOTHING:
        return "put down"
    name = f"take {DISPENSED.get(tile, item).short_name}"
    return name if name in GOAL_NAMES else "pick up"


def _salad_goal(tile: Tile, held: Item, item: Item, salads: list[tuple[str, ...]]) -> str:
    """The paper's sub-goal that moving or working on this thing serves."""
    thing = item if held == NOTHING else held
    if thing.form == Form.RAW:
        return f"chop {thing.foods[0]}"
    finished = thing.form == Form.PLATE and thing.foods in salads
    if tile == Tile.SERVING or finished:
        return "deliver"
    return "pick up" if thing == NOTHING else "plate"


@cache
def tabulate(rules: str, orders: tuple[Order, ...], one_at_a_time: bool) -> Recipes:
    dishes = [tuple(map(str, order.ingredients)) for order in orders]
    times = {Item(Form.SOUP, order.ingredients): order.time for order in orders}
    effects = np.zeros((len(Tile), len(ITEMS), len(ITEMS), len(Effect._fields)), np.int16)
    names = np.zeros(effects.shape[:3], np.int8)
    for tile, held, item in product(Tile, ITEMS, ITEMS):
        timer, milestone = 0, NO_MILESTONE
        if rules == "salad":
            after = _salad_interaction(tile, held, item, dishes)
            milestone = _milestone(tile, (held, item), after)
            name = _salad_goal(tile, held, item, dishes)
        else:
            after = _soup_interaction(tile, held, item, starts_itself=rules == "soup")
            if tile == Tile.POT and after[1].form == Form.SOUP != item.form:
                timer = times.get(after[1], COOK_TIME)
            name = _soup_goal(tile, held, item)
        effects[tile, CODES[held], CODES[item]] = CODES[after[0]], CODES[after[1]], timer, milestone
        names[tile, CODES[held], CODES[item]] = GOAL_NAMES.index(name if tile else "wait")

    values = np.zeros((len(orders) if one_at_a_time else 1, len(ITEMS)), np.float32)
    todo = np.zeros(len(MILESTONES) if rules == "salad" else 0, np.int8)
    for number, foods in enumerate(dishes):
        if rules == "salad":
            chops = [("chop", (food,)) for food in foods]
            for step in (*chops, ("plate", foods), ("deliver", foods)):
                todo[MILESTONES.index(step)] += 1
        else:
            values[number % len(values), CODES[Item(Form.SOUP, foods)]] = orders[number].value
    return Recipes(*jax.device_put((effects, names, values, todo)))
