"""What each mind costs: live, in a batch, and to fit."""

import time

import equinox as eqx
import jax
import numpy as np
from harness import report, seconds

import mentalize as mz
from mentalize.cli.runtime import use_cores

MINDS = {
    "tracker": "counter_circuit",
    "inverse-planning": "counter_circuit",
    "irl": "counter_circuit",
    "delegation": "open",
    "tomnet": "advanced",
    "ranker": "counter_circuit",
    "default": "counter_circuit",
}
STEPS, LANES = 100, 64


def time_mind(name: str, kitchen_name: str) -> list[str]:
    kitchen = mz.load_kitchen(kitchen_name)
    mind, state, views = mz.load_mind(name, kitchen), kitchen.start(), []
    for actions in np.random.default_rng(0).integers(6, size=(STEPS, kitchen.cooks)):
        views.append(kitchen.view(state, 0))
        state = kitchen.step(state, actions)[0]
    first = mind.init(views[0])

    def live() -> None:
        belief = first
        for view in views[1:]:
            belief = mind.update(belief, view)
            mind.goals(belief).p.block_until_ready()

    @eqx.filter_jit
    def step(mind, beliefs, views):
        beliefs = jax.vmap(mind.update)(beliefs, views)
        return beliefs, jax.vmap(mind.goals)(beliefs)

    start = time.perf_counter()
    live()
    compiling = time.perf_counter() - start
    batch = jax.tree.map(
        lambda leaf: np.repeat(np.asarray(leaf)[None], LANES, 0), (first, views[1])
    )
    batch = jax.device_put(batch)
    batched = seconds(lambda: jax.block_until_ready(step(mind, *batch)), 20) / LANES
    each = seconds(live) / (STEPS - 1)
    figures = f"{each * 1e3:.2f} ms", f"{batched * 1e6:.0f} µs", f"{compiling:.1f} s"
    return [f"`{name}`", f"`{kitchen_name}`", *figures]


def main() -> None:
    use_cores(all_of_them=False)
    report(
        "Minds for goals",
        "One `update` and one `goals` for two cooks, on one core: called from Python a step at a "
        f"time, and for each game in a batch of {LANES}. The last column is the first {STEPS} live "
        "steps, with compiling.",
        ["Mind", "Kitchen", "Live", "In a batch", "First steps"],
        [time_mind(name, kitchen) for name, kitchen in MINDS.items()],
    )


if __name__ == "__main__":
    main()
