"""The table that `infer` writes: one row for each game, step, cook and goal."""

import numpy as np
import polars as pl

from mentalize.kitchen.goals import WAIT, Goals
from mentalize.kitchen.things import GOAL_NAMES

NEGLIGIBLE = 1e-6
_NAMES = pl.Series("goal", GOAL_NAMES)


def belief_rows(game: int, beliefs: Goals) -> pl.DataFrame:
    """One game's rows, from beliefs with a first axis of steps. `wait` has no x and y."""
    p = np.asarray(beliefs.p)
    # Scores leave `wait` out, so a goal is negligible only beside the other stations.
    least = NEGLIGIBLE * p[..., :WAIT].sum(axis=-1, keepdims=True)
    step, cook, station = np.nonzero(p > least)
    x, y = np.asarray(beliefs.xy)[step, station].T
    columns = {
        "game": np.full(len(step), game, np.int32),
        "step": step.astype(np.int32),
        "cook": cook.astype(np.int32),
        "goal": _NAMES.gather(np.asarray(beliefs.name)[step, cook, station].astype(np.uint32)),
        "x": x,
        "y": y,
        "p": p[step, cook, station],
    }
    return pl.DataFrame(columns).with_columns(pl.when(pl.col("x") >= 0).then(pl.col("x", "y")))
