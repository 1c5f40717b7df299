"""A scenario: a model, what is true, what she believes, and what the speaker expects of her."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from jaxtyping import Bool, Float
from pydantic import BaseModel, ConfigDict, Field
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from mentalize.errors import InputError, located, unknown
from mentalize.pomdp.maze import ORIGIN, POSE, Maze
from mentalize.pomdp.model import Model, Tables

MAX_STEPS = 10_000
# Episodes are capped, because a short-sighted walker can put off a choice for ever.
FEWEST_STEPS_ALLOWED = 60
RESERVED_NAMES = ("silent", "all", "warning", "advice")

Cost = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
Chance = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Rationality = Annotated[float, Field(ge=0, le=1e3, allow_inf_nan=False)]


class Options(BaseModel):
    """All that a scenario says besides its model. docs/telling.md explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    truth: dict[str, Any] = {}
    believes: dict[str, Any] = {}
    expects: dict[str, Any] = {}
    known: list[str] = []
    script: list[str] = []
    message_cost: Cost = 1.5
    message_costs: dict[str, Cost] = {}
    reliability: Chance | dict[str, Chance] = 1.0
    rationality: Rationality = 5.0
    assumed_rationality: Rationality = 5.0
    depth: int = Field(default=2, ge=1, le=4)
    assumed_depth: int = Field(default=2, ge=1, le=4)
    max_steps: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    first_look: bool | None = None
    reasoning_listener: bool = False
    white_lies: bool = False


@dataclass(frozen=True)
class Scenario:
    """Checked options, with their names turned into arrays. Make one with `make_scenario`.

    `believes` and `expects` are all zero for an aspect that the options leave out.
    """

    model: Model
    options: Options
    maze: Maze | None
    # Where the things that she acts on lie, as targets for `track`.
    places: Mapping[str, tuple[float, ...]]
    start: Float[np.ndarray, " state"]
    believes: Float[np.ndarray, " value"]
    expects: Float[np.ndarray, " value"]
    # Whether `expects` gives Dirichlet counts, or only lists the values that she might consider.
    counted: Bool[np.ndarray, " aspect"]
    steps_to_end: Float[np.ndarray, " state"]
    max_steps: int

    def changed(self, **options: Any) -> "Scenario":
        """The same scenario with other options."""
        return make_scenario(self.model, self.maze, self.places, **dict(self.options) | options)


def make_scenario(
    model: Model,
    maze: Maze | None = None,
    places: Mapping[str, tuple[float, ...]] | None = None,
    **given: Any,
) -> Scenario:
    """A scenario from a model and the fields of `Options`. `maze` is only for drawing."""
    options = Options(**given)
    _check_names(model, options)
    steps = steps_to_end(model.tables)
    ending = np.isfinite(steps)
    return Scenario(
        model=model,
        options=options,
        maze=maze,
        places=places or {},
        start=_start(model, options.truth, ending),
        believes=_amounts(model, "believes", options.believes),
        expects=_amounts(model, "expects", options.expects),
        counted=np.array([isinstance(options.expects.get(a), Mapping) for a in model.aspects]),
        steps_to_end=steps,
        max_steps=options.max_steps or min(ample_steps(steps), MAX_STEPS),
    )


def value_name(value: object) -> str:
    """A value as users write it, as its name: [1, 0, "E"] is "1,0,E", and true is "true"."""
    parts = value if isinstance(value, list | tuple) else [value]
    return ",".join(map(_part_name, parts))


def _part_name(part: object) -> str:
    if isinstance(part, float) and part.is_integer():
        return str(int(part))
    return str(part).lower() if isinstance(part, bool) else str(part)


def position(kind: str, value: object, names: Sequence[str]) -> int:
    """Where a value is among `names`. Letter case and spaces count only if they must."""
    name = value_name(value)
    if name in names:
        return names.index(name)
    plain = ["".join(text.lower().split()) for text in (name, *names)]
    if plain[0] not in plain[1:] and kind == "pose" and re.fullmatch(POSE, plain[0]):
        raise InputError(f"pose {name[:60]!r} is in a wall or off the map; {ORIGIN}")
    if plain[1:].count(plain[0]) != 1:
        raise unknown(kind, name, names)
    return plain.index(plain[0], 1) - 1


def steps_to_end(tables: Tables) -> Float[np.ndarray, " state"]:
    """The fewest steps in which the episode can end; infinite where it cannot."""
    real = np.asarray(tables.chance) > 0
    edges = np.asarray(tables.target)[real], np.asarray(tables.source)[real]
    backwards = csr_array((np.ones(real.sum()), edges), shape=(len(tables.start),) * 2)
    ends = np.flatnonzero(np.asarray(tables.terminal))
    return dijkstra(backwards, indices=ends, unweighted=True, min_only=True)


def ample_steps(steps: Float[np.ndarray, " state"]) -> int:
    """Enough for the longest way to the end, four times over."""
    return max(FEWEST_STEPS_ALLOWED, 4 * int(steps[np.isfinite(steps)].max(initial=0)))


def _check_names(model: Model, options: Options) -> None:
    for name in set(RESERVED_NAMES) & set(model.aspects):
        raise InputError(f"{name!r} is the name of a message; rename this aspect", f"key {name!r}")
    for key in ("truth", "believes", "expects", "known", "message_costs", "reliability"):
        named = getattr(options, key)
        for aspect in named if isinstance(named, dict | list) else ():
            with located(f"key '{key}.{aspect}'"):
                if aspect not in model.aspects:
                    raise unknown("aspect", aspect, model.aspects)
                if aspect in options.known and key in ("believes", "expects"):
                    raise InputError(f"{aspect!r} is listed as known; leave it out of one")
    with located("key 'script'"):
        for action in options.script:
            position("action", action, model.actions)


def _start(
    model: Model, truth: Mapping[str, Any], ending: Bool[np.ndarray, " state"]
) -> Float[np.ndarray, " state"]:
    """The model's start belief, given the truth and that the episode can end."""
    allowed = np.ones(model.states, dtype=bool)
    for values, (aspect, names) in zip(model.tables.values, model.aspects.items(), strict=True):
        if aspect in truth:
            with located(f"key 'truth.{aspect}'"):
                allowed &= np.asarray(values) == position(aspect, truth[aspect], names)
    if not allowed.any():
        raise InputError("no state has all of these values", "key 'truth'")
    allowed &= ~np.asarray(model.tables.terminal)
    if not allowed.any():
        raise InputError("the episode would be over before it starts", "key 'truth'")
    usual = np.asarray(model.tables.start, dtype=float) * allowed
    start = usual if usual.any() else allowed.astype(float)
    if ending.any():
        start = start * ending
    if not start.any():
        place = "key 'truth'" if truth else ""
        raise InputError("the goal is unreachable: no path leads to it from the start", place)
    return start / start.sum()


def _amounts(model: Model, key: str, given: Mapping[str, Any]) -> Float[np.ndarray, " value"]:
    """For each aspect: one value, a list of values (1 for each), or a table of amounts."""
    parts = []
    for aspect, names in model.aspects.items():
        amounts = np.zeros(len(names))
        if aspect in given:
            with located(f"key '{key}.{aspect}'"):
                for value, amount in _listed(given[aspect], names):
                    if isinstance(amount, bool) or not isinstance(amount, int | float):
                        raise InputError(f"{value_name(value)!r} needs a number")
                    if not 0 <= amount <= 1e6:
                        raise InputError(f"{value_name(value)!r} needs a number from 0 to 1e6")
                    amounts[position(aspect, value, names)] += amount
                if amounts.sum() < 1e-6:
                    raise InputError("give at least one value, with a number above 0")
                chances = key == "believes" and isinstance(given[aspect], Mapping)
                if chances and abs(amounts.sum() - 1) > 0.011:
                    raise InputError(f"these chances sum to {amounts.sum():.6g}, not 1")
        parts.append(amounts)
    return np.concatenate(parts)


def _listed(given: Any, names: Sequence[str]) -> list[tuple[Any, Any]]:
    if isinstance(given, Mapping):
        return list(given.items())
    # A pose is itself written as a list, [1, 0, "N"], and its name has as many commas.
    several = isinstance(given, list | tuple) and (
        "," not in names[0] or any(isinstance(v, list | tuple) or "," in str(v) for v in given)
    )
    return [(value, 1) for value in (given if several else [given])]
