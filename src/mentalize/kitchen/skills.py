"""High-level actions (the kitchen paper, III-D): each is a short chain of interactions.

`aim` gives a skill's next station and `routes.steer` the move towards it. Both are worked out
afresh at every step.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Int

from mentalize.kitchen.goals import WAIT, distances, would_act
from mentalize.kitchen.jobs import cheapest, job_costs
from mentalize.kitchen.paths import FAR
from mentalize.kitchen.recipes import DISPENSED, orders_of
from mentalize.kitchen.routes import steer
from mentalize.kitchen.rules import look
from mentalize.kitchen.state import State
from mentalize.kitchen.things import DISH, EMPTY, ITEMS, NOTHING, Action, Form, Item, Tile, raw
from mentalize.kitchen.world import Kitchen

IsItem = Callable[[Item], bool]


class Leg(NamedTuple):
    """One interaction: with such a thing in hand, at such a station."""

    held: IsItem
    station: Callable[[Tile, Item], bool]
    is_last: bool = False


class Skills(NamedTuple):
    legs: Int[Array, "skill held tile item"]  # 0: not part of it, 1: on the way, 2: its last
    passes: Bool[Array, " skill"]  # it ends on a counter that another cook reaches


class Aim(NamedTuple):
    goal: Int[Array, " skill"]  # WAIT if the skill cannot be used now, and for `wait` itself
    is_last: Bool[Array, " skill"]  # an interaction there completes it


def _empty(item: Item) -> bool:
    return item == NOTHING


def _is_plate(item: Item) -> bool:
    return item.form == Form.PLATE


def _is_soup(item: Item) -> bool:
    return item.form == Form.SOUP


def _take(thing: IsItem, is_last: bool = False) -> Leg:
    def offers(tile: Tile, item: Item) -> bool:
        chops = tile == Tile.BOARD and item.form == Form.RAW
        return tile != Tile.POT and not chops and thing(DISPENSED.get(tile, item))

    return Leg(_empty, offers, is_last)


def _put_down(thing: IsItem) -> Leg:
    return Leg(thing, lambda tile, item: tile == Tile.COUNTER and item == NOTHING, True)


def _carry(thing: IsItem, to: Tile, is_last: bool = True) -> list[Leg]:
    return [_take(thing), Leg(thing, lambda tile, _: tile == to, is_last)]


def _food_skills(food: str) -> dict[str, list[Leg]]:
    is_raw, is_chopped = raw(food).__eq__, Item(Form.CHOPPED, (food,)).__eq__
    chop = Leg(_empty, lambda tile, item: tile == Tile.BOARD and is_raw(item), True)

    def is_food(item: Item) -> bool:
        return is_raw(item) or is_chopped(item)

    return {
        f"chop {food}": [*_carry(is_raw, Tile.BOARD, is_last=False), chop],
        f"plate {food}": [
            _take(is_chopped),
            Leg(is_chopped, lambda _, item: _is_plate(item), True),
            Leg(_is_plate, lambda _, item: is_chopped(item), True),
        ],
        f"pass {food}": [_take(is_food), _put_down(is_food)],
    }


def _salad_skills(foods: tuple[str, ...]) -> dict[str, list[Leg]]:
    def is_served(item: Item) -> bool:
        return _is_plate(item) and bool(item.foods)

    gather = Leg(_is_plate, lambda _, item: item.form == Form.CHOPPED or is_served(item), True)
    return {name: legs for food in foods for name, legs in _food_skills(food).items()} | {
        "take plate": [_take(_is_plate, is_last=True)],
        "gather": [_take(_is_plate), gather],
        "pass plate": [_take(_is_plate), _put_down(_is_plate)],
        "deliver": _carry(is_served, Tile.SERVING),
    }


def _soup_skills(foods: tuple[str, ...]) -> dict[str, list[Leg]]:
    things = {food: raw(food).__eq__ for food in foods} | {"dish": DISH.__eq__, "soup": _is_soup}
    skills = {f"add {food}": _carry(things[food], Tile.POT) for food in foods}
    skills |= {f"pass {name}": [_take(thing), _put_down(thing)] for name, thing in things.items()}
    return skills | {
        "take dish": [_take(things["dish"], is_last=True)],
        "take soup": _carry(things["dish"], Tile.POT),
        "serve": _carry(_is_soup, Tile.SERVING),
    }


@cache
def _tabulate(rules: str, foods: tuple[str, ...]) -> tuple[tuple[str, ...], Skills]:
    skills = {"wait": [], "put down": [_put_down(lambda item: item != NOTHING)]}
    skills |= _salad_skills(foods) if rules == "salad" else _soup_skills(foods)
    if rules == "orders":
        skills["start pot"] = [Leg(_empty, lambda tile, _: tile == Tile.POT, True)]
    legs = np.zeros((len(skills), len(ITEMS), len(Tile), len(ITEMS)), np.int8)
    for number, chain in enumerate(skills.values()):
        for leg in chain:
            stations = np.reshape([leg.station(*at) for at in product(Tile, ITEMS)], legs.shape[2:])
            legs[number, [*map(leg.held, ITEMS)]] |= stations.astype(np.int8) << leg.is_last
    return tuple(skills), Skills(jnp.array(legs), jnp.array([n.startswith("pass") for n in skills]))


def skills_of(kitchen: Kitchen) -> tuple[tuple[str, ...], Skills]:
    """The names and the table of a kitchen's skills: twelve in the paper's. `wait` is first."""
    blueprint = kitchen.blueprint
    foods = sorted({food for order in orders_of(blueprint) for food in order.ingredients})
    return _tabulate(blueprint.rules, tuple(foods))


def aim(kitchen: Kitchen, skills: Skills, state: State, cook: Int[Array, ""]) -> Aim:
    """The nearest station at which each skill goes on."""
    walks = distances(kitchen, state)
    walk, held = walks[cook], state.held[cook]
    mine = walk < FAR
    theirs = jnp.any((walks < FAR) & (jnp.arange(kitchen.cooks) != cook)[:, None], axis=0)
    is_counter = kitchen.tiles == Tile.COUNTER
    is_free = is_counter & (state.items == EMPTY) & mine
    numbers = jnp.arange(len(skills.passes))[:, None]
    legs = look(skills.legs, numbers, held, kitchen.tiles, state.items)
    legs = jnp.where(would_act(kitchen, state)[cook], legs, 0)

    # Passing takes from where nobody else reaches, and puts where somebody does.
    is_apart = jnp.any(theirs & ~mine)
    passing = jnp.where(held == EMPTY, ~(theirs & is_counter & is_apart), theirs)
    direct = (legs > 0) & mine & (passing | ~skills.passes[:, None])
    hands_over = (held != EMPTY) & jnp.any((legs > 0) & theirs & ~mine, axis=1) & ~skills.passes
    could_start = jnp.any(
        (look(skills.legs, numbers, EMPTY, kitchen.tiles, state.items) > 0) & mine, axis=1
    )
    is_relevant = jnp.any(skills.legs[:, held] > 0, axis=(1, 2))
    frees_hands = (held != EMPTY) & ~is_relevant & could_start

    has_direct = direct.any(axis=1)
    indirect = is_free & ((hands_over[:, None] & theirs) | frees_hands[:, None])
    targets = jnp.where(has_direct[:, None], direct, indirect)
    # The chop comes before fetching another of the same food.
    goal = jnp.argmin(jnp.where(targets, walk - FAR * (legs > 1), 2 * FAR), axis=1)
    is_last = jnp.where(has_direct, look(legs, numbers[:, 0], goal) > 1, hands_over)
    return Aim(jnp.where(targets.any(axis=1), goal, WAIT), is_last)


def move_towards(
    kitchen: Kitchen, state: State, cook: Int[Array, ""], goal: Int[Array, ""]
) -> Int[Array, ""]:
    """A cook's next action towards `goal`, among others who take their cheapest jobs."""
    goals = cheapest(job_costs(kitchen, state)).at[cook].set(goal)
    return steer(kitchen, state, goals, stalled=state.actions == Action.WAIT)[cook]
