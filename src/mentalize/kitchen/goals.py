"""A goal is the station of a cook's next interaction, with a name for what it serves."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mentalize.kitchen.rules import effect_of, faced, look
from mentalize.kitchen.state import State
from mentalize.kitchen.things import GOAL_NAMES
from mentalize.kitchen.world import Kitchen

WAIT = -1  # indexes the last station, which is padding in every kitchen and stands for `wait`


class Goals(NamedTuple):
    """A belief about each cook's goal. Each row of `p` sums to 1."""

    p: Float[Array, "cook station"]
    name: Int[Array, "cook station"]  # positions in things.GOAL_NAMES
    xy: Int[Array, "station 2"]  # -1 for `wait`
    ticket: Float[Array, " ticket"]  # which order is wanted, where that can be a secret

    @property
    def by_name(self) -> Float[Array, "cook name"]:
        """The belief about sub-goals, as the kitchen paper has it."""
        return jnp.einsum("...s,...sn->...n", self.p, jax.nn.one_hot(self.name, len(GOAL_NAMES)))

    def ranked(self, cook: int) -> list[tuple[str, tuple[int, int] | None, float]]:
        """One cook's goals as (name, cell, probability), likeliest first."""
        rows = zip(self.name[cook].tolist(), self.xy.tolist(), self.p[cook].tolist(), strict=True)
        goals = [(GOAL_NAMES[n], (x, y) if x >= 0 else None, p) for n, (x, y), p in rows if p > 0]
        return sorted(goals, key=lambda goal: -goal[2])


def goal_names(kitchen: Kitchen, state: State) -> Int[Array, "cook station"]:
    return look(kitchen.recipes.goal_names, kitchen.tiles, state.held[:, None], state.items)


def name_goals(
    kitchen: Kitchen,
    state: State,
    p: Float[Array, "cook station"],
    ticket: Float[Array, " ticket"] | None = None,
) -> Goals:
    """Wrap a mind's probabilities. By default a secret ticket is equally likely to be any."""
    if ticket is None:
        ticket = ticket_prior(kitchen, state)
    return Goals(p, goal_names(kitchen, state), kitchen.station_xy, ticket)


def ticket_prior(kitchen: Kitchen, state: State) -> Float[Array, " ticket"]:
    count = len(kitchen.recipes.values)
    return jnp.where(state.tickets[0] < 0, 1 / count, jnp.arange(count) == state.tickets[0])


def would_act(kitchen: Kitchen, state: State) -> Bool[Array, "cook station"]:
    """Where an interaction would change something, at once or when the pot's timer has run."""
    held = state.held[:, None]
    effect = effect_of(kitchen, kitchen.tiles, held, state.items)
    return (effect.held != held) | (effect.item != state.items)


def distances(
    kitchen: Kitchen, state: State, blocked: Int[Array, " cook"] | None = None
) -> Int[Array, "cook station"]:
    """Moves until each cook faces each station, keeping off a `blocked` floor cell if given."""
    table = kitchen.paths.to_station
    walk = look(table, len(table) - 1 if blocked is None else blocked, state.floor)
    is_faced = jnp.arange(kitchen.stations) == faced(kitchen, state)[:, None]
    return jnp.where(is_faced & (kitchen.tiles > 0), 0, walk)
