"""What each cook really did next, and how well a belief foresaw it."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from mentalize.kitchen.game import Replay
from mentalize.kitchen.goals import WAIT

NO_LABEL = -1
FLOOR = 1e-4  # the least probability that the log loss counts with


def next_steps(played: Replay) -> Int[np.ndarray, "step cook"]:
    """The step of each cook's next effective interaction; the game's length if there is none."""
    steps = len(played.used)
    own = np.where(played.effective, np.arange(steps)[:, None], steps)
    return np.minimum.accumulate(own[::-1])[::-1]


def hindsight_labels(played: Replay) -> Int[np.ndarray, "step cook"]:
    """The station of each cook's next effective interaction, at that step or later."""
    used = np.pad(played.used, ((0, 1), (0, 0)), constant_values=NO_LABEL)
    return np.take_along_axis(used, next_steps(played), axis=0)


class Tally(NamedTuple):
    """Sums over labelled cook-steps. Add those of several games with `plus`."""

    labelled: int = 0
    hits: float = 0.0
    loss: float = 0.0

    def plus(self, other: "Tally") -> "Tally":
        return Tally(self.labelled + other.labelled, self.hits + other.hits, self.loss + other.loss)

    @property
    def accuracy(self) -> float | None:
        return self.hits / self.labelled if self.labelled else None

    @property
    def log_loss(self) -> float | None:
        return self.loss / self.labelled if self.labelled else None


def score_beliefs(p: Float[np.ndarray, "*step station"], labels: Int[np.ndarray, "*step"]) -> Tally:
    """Leave out `wait` and scale the rest to 1. A tie among k stations counts 1/k.

    A belief with nothing on any station is wrong, and its loss is that of the floor.
    """
    labelled = labels != NO_LABEL
    cells = p[labelled][:, :WAIT].astype(np.float64)
    true = cells[np.arange(len(cells)), labels[labelled]]
    top = cells.max(axis=-1)
    hits = ((true == top) & (top > 0)) / np.maximum((cells == top[:, None]).sum(axis=-1), 1)
    share = true / np.where(top > 0, cells.sum(axis=-1), 1)
    return Tally(len(cells), float(hits.sum()), float(-np.log(np.maximum(share, FLOOR)).sum()))
