"""Fitting the few constants of a filter, by gradient descent through the filter itself."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from mentalize.kitchen.goals import WAIT
from mentalize.kitchen.hindsight import FLOOR
from mentalize.kitchen.state import State
from mentalize.kitchen.world import Kitchen
from mentalize.minds.goals.mind import Mind
from mentalize.partners.lessons import Advance, Lesson

UPDATES = 400  # of one game each
LEARNING_RATE = 0.08
LONGEST = 2048  # steps of a game that are used; the gradient needs memory for each

Constants = TypeVar("Constants")
Make = Callable[[Kitchen, Any], Mind]


def fit_constants(
    make: Make,
    constants: Constants,
    lessons: Sequence[Lesson],
    seed: int = 0,
    effort: float = 1.0,
    advance: Advance = lambda share: None,
) -> Constants:
    """The `constants` with which `make(kitchen, constants)` has the least log loss."""
    updates = max(round(UPDATES * effort), 1)
    lengths = np.array([min(len(lesson.answers.station), LONGEST) for lesson in lessons])
    adam = optax.adam(optax.cosine_decay_schedule(LEARNING_RATE, updates))

    @jax.jit
    def descend(constants: Any, moments: Any, gradient: Any) -> tuple[Any, Any]:
        change, moments = adam.update(gradient, moments)
        return optax.apply_updates(constants, change), moments

    fitted = jax.tree.map(lambda value: np.asarray(value, np.float32), constants)
    moments = adam.init(fitted)
    random = np.random.default_rng(seed)
    for number in np.resize(random.permutation(len(lessons)), updates):
        lesson = _resized(lessons[number], lengths.max())
        fitted, moments = descend(fitted, moments, _gradient(make, fitted, lesson, lengths[number]))
        jax.block_until_ready(fitted)
        advance(1 / updates)
    return fitted


def _resized(lesson: Lesson, length: int) -> Lesson:
    """One length for all games, so that they share compiled code."""
    steps = np.minimum(np.arange(length), len(lesson.answers.station) - 1)
    states, answers = jax.tree.map(lambda rows: rows[steps], (lesson.states, lesson.answers))
    return lesson._replace(states=states, answers=answers)


@partial(jax.jit, static_argnums=0)
@partial(jax.grad, argnums=1)
def _gradient(make: Make, constants: Any, lesson: Lesson, length: Array) -> Float[Array, ""]:
    kitchen, answers = lesson.kitchen, lesson.answers
    mind = make(kitchen, constants)

    def step(belief: Any, state: State) -> tuple[Any, Array]:
        return mind.update(belief, kitchen.view(state, 0)), mind.goals(belief).p

    first = mind.init(kitchen.view(jax.tree.map(lambda rows: rows[0], lesson.states), 0))
    _, p = jax.lax.scan(step, first, jax.tree.map(lambda x: jnp.roll(x, -1, 0), lesson.states))
    chance = jnp.take_along_axis(p, answers.station[..., None], axis=-1)[..., 0]
    chance /= jnp.where(lesson.is_recorded, 1, p[..., :WAIT].sum(axis=-1) + 1e-9)
    counts = (lesson.is_recorded | (answers.station != WAIT)) & (jnp.arange(len(p)) < length)[
        :, None
    ]
    return -jnp.mean(jnp.log(chance + FLOOR) * counts)
