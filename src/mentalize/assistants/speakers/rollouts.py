"""The default choice of message: imagine her to the end, with a speaker who may yet speak later."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from mentalize.assistants.messages import weigh_messages
from mentalize.assistants.speakers.imagined import (
    LONGEST_ROLLOUT,
    Going,
    Imagined,
    Plan,
    imagine,
    play_out,
)
from mentalize.assistants.speakers.speaker import Knowledge
from mentalize.partners.listener import available
from mentalize.partners.setting import SILENT, Setting

SHORTLIST = 3
# While the best message and silence differ by under this share of a message's cost, more people
# are imagined.
CLOSE_CALL = 0.2
MOST_ROUNDS = 3


class Rollouts(eqx.Module):
    """Each message is first played out as the last word. Silence and the best one then get
    follow-ups, if any message earns back at least the share `promise` of its cost.

    Unless she has just deviated, silence is credited with `patience` times the cheapest message's
    cost. Rollouts miss some of what waiting teaches, and flatter the best of several noisy values.
    """

    people: int = eqx.field(static=True, default=32)
    promise: Float[Array, ""] | float = eqx.field(default=0.9, converter=jnp.float32)
    patience: Float[Array, ""] | float = eqx.field(default=0.3, converter=jnp.float32)

    def __call__(
        self, setting: Setting, knowledge: Knowledge, key: PRNGKeyArray
    ) -> Float[Array, " remark"]:
        close = CLOSE_CALL * setting.remarks.cost[1:].min()

        def undecided(tally: tuple[Array, Array]) -> Array:
            rounds, total = tally
            lead = jnp.abs(total[1:].max() - total[SILENT])
            return (rounds < MOST_ROUNDS) & (lead <= close * rounds)

        def another(tally: tuple[Array, Array]) -> tuple[Array, Array]:
            rounds, total = tally
            return rounds + 1, total + self._round(
                setting, knowledge, jax.random.fold_in(key, rounds)
            )

        start = jnp.array(0), jnp.zeros_like(setting.remarks.cost)
        rounds, total = jax.lax.while_loop(undecided, another, start)
        return total / rounds

    def _round(
        self, setting: Setting, knowledge: Knowledge, key: PRNGKeyArray
    ) -> Float[Array, " remark"]:
        state = knowledge.sight.state
        people, weights = imagine(setting, knowledge.memory, state, self.people, key)
        costs = jnp.where(available(setting, state), setting.remarks.cost, jnp.inf)
        messages = jnp.arange(len(costs))

        def last_word(person: Imagined, message: Int[Array, ""]) -> Going:
            return play_out(setting, person, Plan(message, *jnp.zeros(3, int)), state)

        ends = jax.vmap(jax.vmap(last_word, (None, 0)), (0, None))(people, messages)
        values = weigh_messages(ends.total, weights, messages, costs, lambda own, said: own[said])

        def look_further() -> Array:
            short = 1 + jax.lax.top_k(values[1:], min(SHORTLIST, len(values) - 1))[1]
            options = jnp.append(SILENT, short[0])
            usable = jnp.where(jnp.isfinite(costs[short]), short, SILENT)
            # The step before which a message would come just in time for those who need one most.
            need = weights * (ends.total.max(1) - ends.total[:, SILENT])
            when = (
                1 + jnp.bincount(ends.trouble[:, SILENT], need, length=LONGEST_ROLLOUT)[1:].argmax()
            )

            def with_follow_ups(person: Imagined, message: Int[Array, ""]) -> Array:
                plans = _follow_ups(message, usable, when)
                end = jax.vmap(lambda plan: play_out(setting, person, plan, state))(plans)
                return jax.nn.one_hot(end.first_action, len(setting.mdp), axis=0) * end.total

            further = weigh_messages(people, weights, options, costs[options], with_follow_ups)
            return values.at[options].set(further)

        promising = (values + (1 - self.promise) * setting.remarks.cost)[1:].max() > values[SILENT]
        values = jax.lax.cond(promising, look_further, lambda: values)
        credit = self.patience * setting.remarks.cost[1:].min() * (1 - knowledge.deviated)
        return values.at[SILENT].add(credit)


def _follow_ups(message: Int[Array, ""], short: Int[Array, " short"], when: Int[Array, ""]) -> Plan:
    """Nothing more; one message at step `when`; one when she deviates; or two, one each time."""
    best, runner_up = short[0], short[min(1, len(short) - 1)]
    later = [
        (SILENT, SILENT, 0),
        *((one, SILENT, when) for one in short[:2]),
        *((one, SILENT, 0) for one in short),
        (best, runner_up, 0),
    ]
    return Plan(jnp.full(len(later), message), *jnp.array(later).T)
