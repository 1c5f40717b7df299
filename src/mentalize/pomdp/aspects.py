"""Beliefs one aspect at a time. The axis `value` lists every aspect's values, one after another."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int
from numpy.typing import ArrayLike

from mentalize.pomdp.model import Index, Model, Tables

# A belief of exactly zero could never be corrected, by her senses or by being told.
OPEN_MINDEDNESS = 0.001


def owners(tables: Tables) -> Int[np.ndarray, " value"]:
    """The aspect that each value belongs to."""
    return np.repeat(np.arange(len(tables.sizes)), tables.sizes)


def slots(tables: Tables, states: Int[Array, "*batch"] | int) -> Int[Array, "*batch aspect"]:
    """Where the values of these states lie on the `value` axis."""
    return tables.values.T[states] + np.cumsum((0, *tables.sizes[:-1]))


def holds(tables: Tables, state: Index) -> Bool[Array, " value"]:
    """Which values are true in a state."""
    return slots(tables, state)[owners(tables)] == np.arange(sum(tables.sizes))


def aspect_totals(tables: Tables, amounts: Float[Array, " value"]) -> Float[Array, " value"]:
    """For each value, the sum over all the values of its aspect."""
    return jax.ops.segment_sum(amounts, owners(tables), len(tables.sizes))[owners(tables)]


def normalised(tables: Tables, amounts: Float[Array, " value"]) -> Float[Array, " value"]:
    return amounts / aspect_totals(tables, amounts)


def marginals(tables: Tables, belief: Float[Array, " state"]) -> Float[Array, " value"]:
    every = slots(tables, jnp.arange(len(belief)))
    return jnp.zeros(sum(tables.sizes)).at[every].add(belief[:, None])


def open_minded(
    chances: Float[Array, "*batch"], sizes: Int[Array | np.ndarray, "*#batch"]
) -> Float[Array, "*batch"]:
    """Chances mixed with a little of the uniform distribution over `sizes` values."""
    return (1 - OPEN_MINDEDNESS) * chances + OPEN_MINDEDNESS / sizes


def joint(tables: Tables, chances: Float[Array, " value"]) -> Float[Array, " state"]:
    """The open-minded belief whose aspects are independent and have these chances."""
    logs = jnp.log(open_minded(chances, np.repeat(tables.sizes, tables.sizes)))
    return jax.nn.softmax(sum(logs[row] for row in slots(tables, jnp.arange(len(tables.start))).T))


def by_name(model: Model, chances: ArrayLike) -> dict[str, dict[str, float]]:
    """Numbers on the `value` axis, under the names of their aspects and values."""
    numbers = iter(np.asarray(chances).tolist())
    return {
        aspect: dict(zip(names, numbers, strict=False)) for aspect, names in model.aspects.items()
    }
