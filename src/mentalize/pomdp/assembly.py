"""Assembly work as a POMDP: steps that need parts, and a few facts that decide which part.

Each step takes two actions. She reaches for a part, which can still be undone, and then takes
one. The state is the step, whether her hand is on its way, and the facts; never where parts lie.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mentalize.pomdp.build import Entries, build_model, check_size
from mentalize.pomdp.model import Model

# Going for no part, as `track` calls it: she waits.
NO_PART = "none"
DONE = "done"
HAND = ("free", "reaching")
ACTION_COST = 1.0


class Job(NamedTuple):
    """A step. `needs` has a part for each value of `fact`, or one part if there is no fact."""

    name: str
    fact: str | None
    needs: Sequence[str]
    mistake_cost: float


def assembly_model(
    parts: Sequence[str],
    facts: Mapping[str, Sequence[str]],
    jobs: Sequence[Job],
    detour_cost: float,
) -> Model:
    """A wrong reach costs a detour. A wrong part is built in unnoticed, and costs its rework."""
    actions = [*parts, NO_PART]
    aspects = {"step": [*(job.name for job in jobs), DONE], "hand": HAND, **facts}
    sizes = [len(values) for values in aspects.values()]
    check_size(math.prod(sizes), len(actions), 1)
    step, reaching, *fact_values = np.indices(sizes).reshape(len(sizes), -1)
    values = dict(zip(facts, fact_values, strict=True))

    needed = np.zeros_like(step)
    penalty = np.full(len(step), detour_cost)
    for number, job in enumerate(jobs):
        here = step == number
        options = np.array([actions.index(part) for part in job.needs])
        needed[here] = options[values[job.fact][here] if job.fact else 0]
        penalty[here & (reaching == 1)] = job.mistake_cost

    action = np.arange(len(actions))[:, None]
    following = np.minimum(step + reaching, len(jobs)), 1 - reaching, *fact_values
    first = (step == 0) & (reaching == 0)
    return build_model(
        actions=actions,
        aspects=aspects,
        observations=["nothing"],
        transitions=Entries(
            action, np.arange(len(step)), np.ravel_multi_index(following, sizes), 1
        ),
        sensing=1,
        reward=-ACTION_COST - penalty * (action != needed),
        start=first / first.sum(),
        terminal=step == len(jobs),
    )
