"""The paper's choice of message: a tree of depth 2 over eq. 7, with MDP values at its leaves."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, PRNGKeyArray

from mentalize.assistants.messages import weigh_messages
from mentalize.assistants.speakers.speaker import Knowledge
from mentalize.partners.listener import available, hear_remark
from mentalize.partners.setting import Remark, Setting
from mentalize.partners.walker import action_values, pick, policy
from mentalize.pomdp.model import observe, successor


class Luck(NamedTuple):
    """One sample's draws: what she hears, where her action leads, what she sees, and hears next."""

    hearing: Float[Array, ""]
    moving: Float[Array, ""]
    looking: Float[Array, ""]
    hearing_later: Float[Array, ""]


def two_step_values(
    setting: Setting, knowledge: Knowledge, key: PRNGKeyArray
) -> Float[Array, " remark"]:
    """Both messages and both of her actions are enumerated. The rest is drawn once a sample."""
    tables, memory, state = setting.tables, knowledge.memory, knowledge.sight.state
    actions, _, observations = tables.sensing.shape
    costs = jnp.where(available(setting, state), setting.remarks.cost, jnp.inf)
    tree, trees_ahead = setting.tree[memory.states], setting.tree[memory.ahead]

    def choice(tree: Array, belief: Array, likelihood: Array) -> Float[Array, " action"]:
        return policy(action_values(tree, observe(belief, likelihood)), setting.assumed_rationality)

    def outcome(sample: tuple[Array, Luck], remark: Remark) -> Float[Array, "sign remark"]:
        belief, luck = sample
        heard = hear_remark(setting, remark, state, luck.hearing, memory.states)

        def after(action: Array, ahead: Array, moves: Array, tree: Array) -> Array:
            there = successor(tables, state, action, luck.moving)
            observation = pick(tables.sensing[action, there], luck.looking)
            looks = (tables.sensing[action, ahead].T * ~tables.terminal[ahead])[observation]
            looked = observe(observe(belief, heard) @ moves + 1e-30, looks)

            def second(later: Remark) -> Float[Array, ""]:
                told = hear_remark(setting, later, there, luck.hearing_later, ahead)
                return choice(tree, looked, told) @ setting.mdp[:, there] - later.cost

            leaves = jax.vmap(second)(setting.remarks)
            returns = tables.reward[action, state] + tables.discount * leaves
            return jax.nn.one_hot(observation, observations)[:, None] * returns

        returns = jax.vmap(after)(jnp.arange(actions), memory.ahead, memory.moves, trees_ahead)
        weighted = choice(tree, belief, heard)[:, None, None] * returns
        return weighted.reshape(actions * observations, -1)

    count = len(memory.beliefs)
    # Samples are exchangeable, so evenly spaced draws serve for what she sees, with less noise.
    luck = Luck(*jax.random.uniform(key, (len(Luck._fields), count)))
    luck = luck._replace(looking=(jnp.arange(count) + luck.looking) / count)
    return weigh_messages((memory.beliefs, luck), jnp.ones(count), setting.remarks, costs, outcome)
