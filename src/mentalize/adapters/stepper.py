"""One game, stepped from Python with as little overhead as JAX allows."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.xla_metadata import set_xla_metadata
from jaxtyping import Array, Int

# Such a step is better left to XLA's own kernels, and some of them cannot be merged at all.
HEAVY = ("convolution", "custom_call", "sort")
MOST_FLOPS = 500_000

Start = Callable[[Any], tuple[Any, Any]]
Step = Callable[[Any, Array], tuple[Any, Any]]


class Stepper:
    """`start(seed)` and `step(state, actions)` each give a state and what there is to see.

    JAX takes microseconds for each array that crosses to or from Python and for each kernel, and
    a step takes no more than that. So the state is kept as one array, and a step is one kernel.
    """

    def __init__(self, start: Start, step: Step, actors: int) -> None:
        self._like = jax.eval_shape(start, np.uint32(0))[0]

        def packed_start(seed: Array) -> tuple[Array, Any]:
            state, seen = start(seed)
            return _pack(state), seen

        def packed_step(words: Array, actions: Array) -> tuple[Array, Any]:
            state, seen = step(self.unpack(words), actions)
            return _pack(
                jax.tree.map(lambda new, old: new.astype(old.dtype), state, self._like)
            ), seen

        def one_kernel(words: Array, actions: Array) -> tuple[Array, Any]:
            result = jax.jit(packed_step)(words, actions)
            return set_xla_metadata(result, xla_cpu_small_call="true", inlineable="false")

        self.start = jax.jit(packed_start)
        example = jax.eval_shape(_pack, self._like), np.zeros(actors, np.int32)
        lowered = jax.jit(packed_step).lower(*example)
        if jax.default_backend() == "cpu" and _is_light(lowered):
            lowered = jax.jit(one_kernel).lower(*example)
        self.step = lowered.compile()

    def unpack(self, words: Int[Array, " word"]) -> Any:
        leaves, shape = jax.tree.flatten(self._like)
        parts = jnp.split(words, np.cumsum([leaf.size for leaf in leaves])[:-1])
        unpacked = (
            part.view(_word_type(leaf)).astype(leaf.dtype).reshape(leaf.shape)
            for part, leaf in zip(parts, leaves, strict=True)
        )
        return jax.tree.unflatten(shape, unpacked)


class PlainStepper:
    """For a mind or a partner in plain Python, which cannot be compiled."""

    def __init__(self, start: Start, step: Step, actors: int) -> None:
        self.start, self.step = start, step

    def unpack(self, state: Any) -> Any:
        return state


def _is_light(lowered: jax.stages.Lowered) -> bool:
    text, cost = lowered.as_text(), lowered.cost_analysis() or {}
    return cost.get("flops", 0) < MOST_FLOPS and not any(
        f"stablehlo.{name}" in text for name in HEAVY
    )


def _pack(state: Any) -> Int[Array, " word"]:
    leaves = jax.tree.leaves(state)
    return jnp.concatenate([leaf.ravel().astype(_word_type(leaf)).view("int32") for leaf in leaves])


def _word_type(leaf: Any) -> str:
    return "float32" if jnp.issubdtype(leaf.dtype, jnp.floating) else "int32"
