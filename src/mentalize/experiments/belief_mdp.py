"""The Belief MDP (the kitchen paper, III-B): maps and a belief in, skills out."""

from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray

from mentalize.assistants.learned.double_dqn import Outcome
from mentalize.assistants.learned.features import Observation
from mentalize.assistants.learned.skilled import Doing, Skilled
from mentalize.experiments.crew import Crew, Shift
from mentalize.kitchen.rules import is_finished, look
from mentalize.kitchen.state import State
from mentalize.kitchen.things import Tile

ERRANDS_A_SOUP = 6.0  # three foods, a start or a dish, the ladling and the serving


class Situation(NamedTuple):
    shift: Shift
    doing: list[Doing]  # one for each learner


class BeliefMDP(eqx.Module):
    """A `double_dqn.Problem`. A step is one step of the kitchen."""

    crew: Crew
    cook: Skilled
    # With the learner's discount here, progress is rewarded too, which leaves the best policy as
    # it is (Ng, Harada and Russell 1999).
    shaping_discount: float | None = eqx.field(static=True, default=None)

    def reset(self, key: PRNGKeyArray) -> Situation:
        shift = self.crew.reset(key)
        views = self.crew.views(shift)[: self.crew.learners]
        return Situation(shift, [self.cook.init(view) for view in views])

    def observe(
        self, now: Situation, key: PRNGKeyArray
    ) -> tuple[Situation, Observation, Bool[Array, " learner"]]:
        shift = self.crew.prepare(now.shift, key)
        looks = [*map(self.cook.look, now.doing, self.crew.views(shift), self.crew.goals(shift))]
        seen, due = jax.tree.map(lambda *each: jnp.stack(each), *(rest for _, *rest in looks))
        return Situation(shift, [doing for doing, _, _ in looks]), seen, due

    def step(
        self, now: Situation, skills: Int[Array, " learner"], key: PRNGKeyArray
    ) -> tuple[Situation, Outcome]:
        keys = jax.random.split(key, len(now.doing))
        moves = [*map(self.cook.carry_out, now.doing, self.crew.views(now.shift), skills, keys)]
        shift, score, done = self.crew.step(now.shift, [choice for _, choice in moves])
        reward, finished = score, is_finished(shift.state)
        if self.shaping_discount is not None and not self.crew.kitchen.is_salad:
            reward += self.shaping_discount * self._potential(shift.state)
            reward -= self._potential(now.shift.state)
        outcome = Outcome(reward, score, terminated=finished, truncated=done & ~finished)
        return Situation(shift, [doing for doing, _ in moves]), outcome

    def _potential(self, state: State) -> Float[Array, ""]:
        """The share of their value that the soups in pots and hands have earned so far."""
        kitchen, ticket = self.crew.kitchen, state.tickets[0]
        in_pots = look(kitchen.pots.worth, ticket, state.items) * (kitchen.tiles == Tile.POT)
        is_wanted = look(kitchen.recipes.values, ticket, state.held) > 0
        ladled = (look(kitchen.pots.worth, ticket, state.held) + 1) * is_wanted
        return kitchen.recipes.values.max() * (in_pots.sum() + ladled.sum()) / ERRANDS_A_SOUP
