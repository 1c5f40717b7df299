"""The default choice of message: imagine her to the end, with a speaker who may yet speak later."""


import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from mentalize.assistants.messages import weigh_messages
from mentalize.assistants.speakers.imagined import Imagined, Plan, imagine, play_out
from mentalize.assistants.speakers.speaker import Knowledge
from mentalize.partners.listener import available
from mentalize.partners.setting import SILENT, Setting


class Rollouts(eqx.Module):
    """`people` are imagined at each step, and the `shortlist` of messages gets follow-ups."""

    people: int = eqx.field(static=True, default=48)
    shortlist: int = eqx.field(static=True, default=3)
    promise: float = 0.5
    margin: float = 0.0

    def __call__(
        self, setting: Setting, knowledge: Knowledge, key: PRNGKeyArray
    ) -> Float[Array, " remark"]:
        state = knowledge.sight.state
        people, weights = imagine(setting, knowledge.memory, state, self.people, key)
        costs = jnp.where(available(setting, state), setting.remarks.cost, jnp.inf)
        messages = jnp.arange(len(costs))

        def last_word(person: Imagined, message: Int[Array, ""]) -> Float[Array, ""]:
            plan = Plan(message, jnp.array(SILENT), jnp.array(SILENT), jnp.array(False))
            return play_out(setting, person, plan, state)[0]

        values = weigh_messages(people, weights, messages, costs, last_word)
        short = 1 + jax.lax.top_k(values[1:], min(self.shortlist, len(values) - 1))[1]
        options = jnp.append(SILENT, short)
        usable = jnp.where(jnp.isfinite(costs[short]), short, SILENT)

        def with_follow_ups(person: Imagined, message: Int[Array, ""]) -> Array:
            returns, first_action = jax.vmap(lambda plan: play_out(setting, person, plan, state))(
                _follow_ups(message, usable)
            )
            return jax.nn.one_hot(first_action, len(setting.mdp), axis=0) * returns

        def look_further() -> Array:
            further = weigh_messages(people, weights, options, costs[options], with_follow_ups)
            return values.at[options].set(further).at[SILENT].add(self.margin)

        promising = (values[1:] + self.promise * setting.remarks.cost[1:] > values[SILENT]).any()
        return jax.lax.cond(promising, look_further, lambda: values)


def _follow_ups(message: Int[Array, ""], short: Int[Array, " short"]) -> Plan:
    """Nothing more; one message at the next step; or one, or two, each when she next deviates."""
    quiet = jnp.full_like(short, SILENT)
    second = jnp.concatenate([quiet[:1], short, short, short[:2]])
    third = jnp.concatenate([quiet[:1], quiet, quiet, short[:2][::-1]])
    at_once = (np.arange(len(second)) >= 1) & (np.arange(len(second)) <= len(short))
    return Plan(jnp.full_like(second, message), second, third, jnp.asarray(at_once))
