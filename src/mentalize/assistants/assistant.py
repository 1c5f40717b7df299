"""What every assistant that cooks offers."""

from typing import Any, NamedTuple, Protocol

import equinox as eqx
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from mentalize.kitchen.goals import Goals
from mentalize.kitchen.state import View
from mentalize.partners.cook import Partner


class Decision(NamedTuple):
    """An action, with what lay behind it."""

    action: Int[Array, ""]
    goal: Int[Array, ""]  # the station that it is going for, or goals.WAIT
    options: Int[Array, " option"]  # the goals that it weighed
    values: Float[Array, " option"]  # -inf for an option that was not open


class Assistant(Protocol):
    """A partner who is also handed a mind's belief at every step."""

    def init(self, view: View, key: PRNGKeyArray) -> Any: ...

    def act(
        self, memory: Any, view: View, goals: Goals, key: PRNGKeyArray
    ) -> tuple[Any, Decision]: ...


class Unheeding(eqx.Module):
    """A partner in the assistant's seat. It has no use for the belief."""

    cook: Partner

    def init(self, view: View, key: PRNGKeyArray) -> Any:
        return self.cook.init(view, key)

    def act(self, memory: Any, view: View, goals: Goals, key: PRNGKeyArray) -> tuple[Any, Decision]:
        memory, (action, goal) = self.cook.act(memory, view, key)
        return memory, Decision(action, goal, goal[None], jnp.zeros(1))
