"""A hand's path from noisy, uneven samples: its position, velocity and course.

Every average here is over seconds or over distance, never over a number of samples, so that the
sample rate matters little. `size` is the scene's own unit of length.
"""

from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, Float

Scalar = Float[Array, ""]
Vector = Float[Array, " 3"]

TINY = 1e-30
SHORTEST_STEP = 1e-6  # seconds; repeated timestamps count as this far apart
JITTER_SECONDS = 3.0
# Jitter of a hundredth of the scene is smoothed over 50 ms, and never over more than 100 ms.
SMOOTHING_SECONDS = 5.0
LONGEST_SMOOTHING = 0.1
# The path ignores movements of less than this many jitters.
SLACK = 1.5
VELOCITY_SECONDS = 0.004
RECENT_SECONDS = 0.1
STILL = 0.001  # scenes a second
COURSE_LENGTH = 3.0  # scenes


class Jitter(NamedTuple):
    """Sensor noise makes successive steps point against each other, which a hand seldom does."""

    last_step: Vector
    weight: Scalar
    reversals: Scalar
    opposition: Scalar

    @property
    def size(self) -> Scalar:
        """About the noise's root mean square, and near 0 for a clean path with some sharp turns."""
        weight = jnp.maximum(self.weight, TINY)
        return jnp.sqrt(self.opposition / weight) * self.reversals / weight


class Hand(NamedTuple):
    measured: Vector
    jitter: Jitter
    smoothed: Vector
    at: Vector
    velocity: Vector
    heading: Vector  # a pause leaves it as it is
    recent_velocity: Vector
    course: Vector  # where the last stretch of path has led


def length(vectors: Float[Array, "*batch 3"]) -> Float[Array, "*batch"]:
    return jnp.sqrt(jnp.square(vectors).sum(axis=-1))


def unit(vectors: Float[Array, "*batch 3"]) -> Float[Array, "*batch 3"]:
    size = length(vectors)[..., None]
    return jnp.where(size > 0, vectors / jnp.maximum(size, TINY), 0)


def relax(old: Array, new: Array | float, spans: Array) -> Array:
    """An exponential average, after `spans` of its time constant."""
    return old - (new - old) * jnp.expm1(-spans)


def resting(at: Vector) -> Hand:
    still, nothing = jnp.zeros_like(at), jnp.zeros_like(at[0])
    return Hand(at, Jitter(still, nothing, nothing, nothing), at, at, still, still, still, still)


def move(hand: Hand, measured: Vector, seconds: Scalar, size: Scalar) -> Hand:
    seconds = jnp.maximum(seconds, SHORTEST_STEP)
    jitter = _note_step(hand.jitter, measured - hand.measured, seconds)
    smoothing = jnp.clip(SMOOTHING_SECONDS * jitter.size / size, TINY, LONGEST_SMOOTHING)
    smoothed = relax(hand.smoothed, measured, seconds / smoothing)
    # `at` is dragged along as if on a string, so that a hand at rest has no heading.
    pull = smoothed - hand.at
    step = unit(pull) * jnp.maximum(length(pull) - SLACK * jitter.size, 0)
    at = jnp.where(jitter.size > 0, hand.at + step, smoothed)
    velocity = relax(hand.velocity, step / seconds, seconds / VELOCITY_SECONDS)
    return Hand(
        measured=measured,
        jitter=jitter,
        smoothed=smoothed,
        at=at,
        velocity=velocity,
        heading=jnp.where(length(velocity) > STILL * size, unit(velocity), hand.heading),
        recent_velocity=relax(hand.recent_velocity, step / seconds, seconds / RECENT_SECONDS),
        course=hand.course * jnp.exp(-length(step) / size / COURSE_LENGTH) + step,
    )


def _note_step(jitter: Jitter, step: Vector, seconds: Scalar) -> Jitter:
    opposition = jnp.maximum(-(step * jitter.last_step).sum(), 0)
    # Graded, so that rounding cannot decide whether a right angle counts.
    reversal = jnp.clip(-10 * (unit(step) * unit(jitter.last_step)).sum(), 0, 1)
    spans = seconds / JITTER_SECONDS
    return Jitter(
        # A sensor that repeats its last frame has not seen the hand stop.
        last_step=jnp.where(length(step) > 0, step, jitter.last_step),
        weight=relax(jitter.weight, 1.0, spans),
        reversals=relax(jitter.reversals, reversal, spans),
        opposition=relax(jitter.opposition, opposition, spans),
    )
