"""A checked model from dense arrays or from sparse entries."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from mentalize.errors import InputError
from mentalize.pomdp.model import Model, Tables

MAX_STATES = 200_000
MAX_TABLE_ENTRIES = 50_000_000
# Published files round their probabilities, some to four places.
ROW_TOLERANCE = 1e-3

Names = Mapping[str, Sequence[str]]


class Entries(NamedTuple):
    """The transitions that exist, as four arrays of one length. Repeated entries add up."""

    action: ArrayLike
    source: ArrayLike
    target: ArrayLike
    chance: ArrayLike


def check_size(states: int, actions: int, observations: int) -> None:
    """Refuse a model that is too large, before any of it is made."""
    if states > MAX_STATES:
        raise InputError(f"too many states: {states:,}, and the limit is {MAX_STATES:,}")
    if (size := states * actions * observations) > MAX_TABLE_ENTRIES:
        raise InputError(
            f"states x actions x observations is {size:,}, and the limit is {MAX_TABLE_ENTRIES:,}"
        )


def build_model(
    *,
    actions: Sequence[str],
    aspects: Names,
    observations: Sequence[str] | Names,
    transitions: ArrayLike | Entries,
    sensing: ArrayLike,
    reward: ArrayLike,
    start: ArrayLike | None = None,
    terminal: ArrayLike | None = None,
    discount: float = 1.0,
) -> Model:
    """A model whose states are the combinations of `aspects`, the last aspect fastest.

    `transitions` is [action, state, next state] or `Entries`. `sensing` is [action, next state,
    observation] and `reward` [action, state]; both may leave out the action. `observations` is a
    list of names, or named senses that combine as aspects do. `start` is uniform by default.
    An episode ends in a `terminal` state, whose own transitions and rewards are ignored.
    """
    senses = observations if isinstance(observations, Mapping) else {"observation": observations}
    actions = _distinct("actions", actions)
    named_aspects = _named("aspect", aspects)
    named_senses = _named("sense", senses)
    sizes = tuple(len(names) for names in named_aspects.values())
    states = math.prod(sizes)
    shape = (len(actions), states, math.prod(len(names) for names in named_senses.values()))
    check_size(states, shape[0], shape[2])
    if not 0 <= discount <= 1:
        raise InputError(f"the discount is {discount}; give one from 0 to 1")

    ends = _shaped("terminal", False if terminal is None else terminal, (states,)) > 0
    first_belief = _shaped("start", 1 / states if start is None else start, (states,))
    chances = _shaped("sensing", sensing, shape)
    matrix = _transition_matrix(transitions, len(actions), ends)

    def row(action: int, state: int) -> str:
        values = zip(named_aspects.items(), np.unravel_index(state, sizes), strict=True)
        where = ", ".join(f"{aspect} {names[value]}" for (aspect, names), value in values)
        return f"action {actions[action]!r} in {where}"

    for what, table in ("transitions", matrix), ("observations", chances.reshape(-1, shape[2])):
        if table.min() < 0:
            raise InputError(f"the {what} have a negative chance")
        totals = table.sum(axis=1)
        for bad in np.flatnonzero(~(abs(totals - 1) <= ROW_TOLERANCE))[:1]:
            where = row(*divmod(int(bad), states))
            raise InputError(f"the {what} of {where} sum to {totals[bad]:.6g}, not 1")
    if first_belief.min() < 0 or abs(first_belief.sum() - 1) > ROW_TOLERANCE:
        raise InputError(f"start must be chances that sum to 1, not {first_belief.sum():.6g}")

    tables = Tables(
        **_listed(matrix, states),
        sensing=jax.device_put(chances / chances.sum(-1, keepdims=True)),
        reward=jax.device_put(np.where(ends, 0.0, _shaped("reward", reward, shape[:2]))),
        start=jax.device_put(first_belief / first_belief.sum()),
        terminal=jax.device_put(ends),
        discount=jax.device_put(np.float64(discount)),
        values=jax.device_put(np.indices(sizes, dtype=np.int32).reshape(len(sizes), -1)),
        sizes=sizes,
        branching=int(np.diff(matrix.indptr).max()),
    )
    return Model(tables, actions, named_aspects, named_senses)


def with_aspects(model: Model, aspects: Names, values: ArrayLike | None = None) -> Model:
    """The same model with other aspects.

    `values` is [aspect, state], an index into each aspect's names. Without it the states are the
    combinations of the aspects, the last aspect fastest.
    """
    named = _named("aspect", aspects)
    sizes = tuple(len(names) for names in named.values())
    if values is None:
        if math.prod(sizes) != model.states:
            raise InputError(
                f"the aspects have {math.prod(sizes):,} combinations "
                f"and the model has {model.states:,} states"
            )
        values = np.indices(sizes).reshape(len(sizes), -1)
    table = _shaped("values", values, (len(sizes), model.states)).astype(np.int32)
    if table.min() < 0 or (table.max(1) >= sizes).any():
        raise InputError("values must index each aspect's names")
    _, first, kind = np.unique(table, axis=1, return_index=True, return_inverse=True)
    for twin in np.flatnonzero(first[kind] != np.arange(model.states))[:1]:
        one, other = ("/".join(model.describe(s).values()) for s in (first[kind[twin]], twin))
        raise InputError(f"states {one!r} and {other!r} agree in every aspect; add an aspect")
    tables = replace(model.tables, values=jax.device_put(table), sizes=sizes)
    return replace(model, tables=tables, aspects=named)


def _distinct(what: str, names: Sequence[str]) -> tuple[str, ...]:
    texts = tuple(str(name) for name in names)
    if not texts:
        raise InputError(f"there are no {what}; give at least one")
    name, count = Counter(texts).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name!r} comes twice among the {what}")
    return texts


def _named(kind: str, groups: Names) -> dict[str, tuple[str, ...]]:
    _distinct(f"{kind}s", list(groups))
    return {key: _distinct(f"values of {kind} {key!r}", names) for key, names in groups.items()}


def _shaped(what: str, array: ArrayLike, shape: tuple[int, ...]) -> NDArray[np.float64]:
    try:
        numbers = np.broadcast_to(np.asarray(array, dtype=float), shape)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be numbers of shape {list(shape)}") from None
    if not (abs(numbers) < 1e30).all():
        raise InputError(f"{what} has a number that is not finite")
    return numbers


def _transition_matrix(
    transitions: ArrayLike | Entries, actions: int, terminal: NDArray[np.bool_]
) -> csr_array:
    """One row for each action and state. Terminal states lead to themselves."""
    states = len(terminal)
    if not isinstance(transitions, Entries):
        dense = _shaped("transitions", transitions, (actions, states, states))
        action, source, target = dense.nonzero()
        transitions = Entries(action, source, target, dense[action, source, target])
    try:
        action, source, target, chance = (
            part.ravel() for part in np.broadcast_arrays(*transitions)
        )
        np.ravel_multi_index((action, source, target), (actions, states, states))
    except (TypeError, ValueError):
        raise InputError("entries need arrays of one length, with indices in range") from None
    kept = ~terminal[source] & (chance != 0)
    resting = np.flatnonzero(np.tile(terminal, actions))
    rows = np.concatenate([(action * states + source)[kept], resting])
    columns = np.concatenate([target[kept], resting % states])
    chances = np.concatenate([chance[kept], np.ones(len(resting))])
    return csr_array((chances, (rows, columns)), shape=(actions * states, states))


def _listed(matrix: csr_array, states: int) -> dict[str, jax.Array]:
    """The matrix in the layout of `Tables`, with each row scaled to sum to 1."""
    row = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    action, source = np.divmod(row, states)
    chance = matrix.data / matrix.sum(axis=1)[row]
    offsets = matrix.indptr[::states]
    place = np.arange(len(row)) - offsets[action]

    def padded(column: NDArray, dtype: type) -> jax.Array:
        table: NDArray = np.zeros((len(offsets) - 1, place.max() + 1), dtype)
        table[action, place] = column
        return jax.device_put(table)

    bounds = np.column_stack([matrix.indptr[:-1].reshape(-1, states), offsets[1:]])
    return {
        "source": padded(source, np.int32),
        "target": padded(matrix.indices, np.int32),
        "chance": padded(chance, float),
        # Every earlier row adds exactly 1.
        "cumulative": padded(np.cumsum(chance) - row, float),
        "first": jax.device_put((bounds - offsets[:-1, None]).astype(np.int32)),
    }
