"""How a person chooses in a POMDP: a short look ahead, then a softmax (Buehler and Weisswange)."""

import math
from functools import partial
from itertools import accumulate

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int

from mentalize.errors import InputError
from mentalize.pomdp.build import MAX_TABLE_ENTRIES
from mentalize.pomdp.model import Tables, expect

Tree = Float[Array, "state *actions_then_observations"]


@partial(jax.jit, static_argnames="depth")
def plan_tree(tables: Tables, mdp: Float[Array, "action state"], depth: int) -> Tree:
    """Her search tree, with MDP values at its leaves, worked out once for every state.

    Each branch, a sequence of actions and observations, has a value that is linear in her belief.
    So searching from any belief is one product with this table and then `back_up`. Its axes are
    the state, the actions from last to first, and the observations from first to last.
    """
    actions, states, observations = tables.sensing.shape
    branches = actions**depth * observations ** (depth - 1)
    if states * branches > MAX_TABLE_ENTRIES:
        raise InputError(
            f"looking {depth} steps ahead takes {states * branches:,} numbers in this model, "
            f"and the limit is {MAX_TABLE_ENTRIES:,}"
        )
    tree = mdp.T
    for level in range(1, depth):
        rest = tree.reshape(states, -1)

        def branch(index: Int[Array, ""], rest: Array = rest, level: int = level) -> Array:
            action, observation = jnp.divmod(index, observations)
            later = expect(tables, tables.sensing[action, :, observation, None] * rest, action)
            # The reward is shared among the sequences of observations, which `back_up` adds.
            return tables.reward[action, :, None] / observations**level + tables.discount * later

        grown = jax.lax.map(branch, jnp.arange(actions * observations))
        grown = grown.reshape(actions, observations, *tree.shape)
        tree = jnp.moveaxis(grown, (0, 1), (level + 1, level + 2))
    return tree


def back_up(branches: Float[Array, "*actions_then_observations"]) -> Float[Array, " action"]:
    """Action values from branch values: the best later action, added up over observations."""
    while branches.ndim > 1:
        branches = branches.max(0).sum(-1)
    return branches


def action_values(tree: Tree, belief: Float[Array, " state"]) -> Float[Array, " action"]:
    """Q(b, a), eq. 2. The tree may be cut down to the states that the belief is about."""
    flat = tree.reshape(len(tree), math.prod(tree.shape[1:]))
    return back_up((belief @ flat).reshape(tree.shape[1:]))


def policy(values: Float[Array, " action"], rationality: Array) -> Float[Array, " action"]:
    """The chance of each action, eq. 4."""
    return jax.nn.softmax(rationality * values)


def pick(chances: Float[Array, " option"], luck: Float[Array, ""]) -> Int[Array, ""]:
    """An option drawn with `luck`, which is uniform in [0, 1). Chances need not sum to 1."""
    # On a CPU, a running sum of a few numbers is much faster written out.
    few = len(chances) <= 8
    below = jnp.stack(list(accumulate(chances))) if few else jnp.cumsum(chances)
    return jnp.sum(below[:-1] <= luck * below[-1])
