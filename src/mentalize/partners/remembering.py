"""Any partner or assistant under a field of view: it is shown the kitchen that it believes in."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Int, PRNGKeyArray

from mentalize.kitchen.goals import WAIT
from mentalize.kitchen.state import View
from mentalize.kitchen.things import Action
from mentalize.kitchen.world import Kitchen
from mentalize.partners.recollection import (
    Attention,
    Recollection,
    go_and_look,
    hear,
    knowing_nothing,
    remember,
    usual_attention,
)


class Memory(NamedTuple):
    recollection: Recollection
    own: Any  # the agent's


class _Remembers:
    kitchen: Kitchen
    agent: Any
    lapses: bool  # whether it misses and forgets things, as the kitchen says that partners do
    looks: bool  # whether it goes to look when it is unsure

    @property
    def one_game_at_a_time(self) -> bool:
        return getattr(self.agent, "one_game_at_a_time", False)

    def init(self, view: View, key: PRNGKeyArray) -> Memory:
        blank = knowing_nothing(self.kitchen, view)
        return Memory(blank, self.agent.init(view._replace(state=blank.state), key))

    def recall(self, before: Recollection, view: View, key: PRNGKeyArray) -> Recollection:
        """What it believes when `act` is given this view and key."""
        return _recall(self.kitchen, before, view, self.lapses, key)

    def act(self, memory: Memory, view: View, *rest: Any) -> tuple[Memory, Any]:
        """`rest` is a partner's key, or an assistant's goals and key."""
        recollection = self.recall(memory.recollection, view, rest[-1])
        own, choice = self.agent.act(memory.own, view._replace(state=recollection.state), *rest)
        if self.looks:
            goes, action = detour(self.kitchen, recollection, view.cook, choice)
            choice = choice._replace(
                action=jnp.where(goes, action, choice.action),
                goal=jnp.where(goes, WAIT, choice.goal),
            )
        return Memory(recollection, own), choice


class Remembering(_Remembers, eqx.Module):
    kitchen: Kitchen
    agent: Any
    lapses: bool = eqx.field(static=True)
    looks: bool = eqx.field(static=True)


@dataclass(frozen=True)
class PlainRemembering(_Remembers):
    """For an agent in plain Python, which must not be traced."""

    kitchen: Kitchen
    agent: Any
    lapses: bool
    looks: bool


def remembering(agent: Any, kitchen: Kitchen, *, lapses: bool = True, looks: bool = True) -> Any:
    """`agent`, acting on what it has seen and been told. Without a field of view, itself."""
    if kitchen.sight is None:
        return agent
    kind = Remembering if isinstance(agent, eqx.Module) else PlainRemembering
    return kind(kitchen.bare(), agent, lapses, looks)


@eqx.filter_jit
def _recall(
    kitchen: Kitchen, before: Recollection, view: View, lapses: bool, key: PRNGKeyArray
) -> Recollection:
    attention = usual_attention(kitchen, view.cook) if lapses else Attention()
    # The agent splits the same key, and splitting is folding in 0, 1, 2 and so on.
    luck = jax.random.uniform(jax.random.fold_in(key, 2**16), (kitchen.stations,))
    now = remember(kitchen, before, view, attention, luck)
    return now if view.heard is None else hear(now, view.heard)


@jax.jit
def detour(
    kitchen: Kitchen, recollection: Recollection, cook: Int[Array, ""], choice: Any
) -> tuple[Bool[Array, ""], Int[Array, ""]]:
    is_busy = (choice.goal != WAIT) | (choice.action != Action.WAIT)
    return go_and_look(kitchen, recollection, cook, is_busy)
