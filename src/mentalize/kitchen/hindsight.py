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


def judge(
    p: Float[np.ndarray, "*step station"], labels: Int[np.ndarray, "*step"]
) -> tuple[Float[np.ndarray, "*step"], Float[np.ndarray, "*step"]]:
    """Whether each belief's likeliest station is the label, and the label's probability.

    `wait` is left out and the rest scaled to 1. A tie among k stations counts 1/k. A belief with
    nothing on any station is wrong.
    """
    cells = p[..., :WAIT]
    true = np.take_along_axis(cells, labels[..., None], axis=-1)[..., 0] * (labels != NO_LABEL)
    top = cells.max(axis=-1)
    ties = (cells == top[..., None]).sum(axis=-1)
    hits = ((true == top) & (top > 0)) / np.maximum(ties, 1)
    return hits, true / np.where(top > 0, cells.sum(axis=-1, dtype=np.float64), 1)


def score_beliefs(p: Float[np.ndarray, "*step station"], labels: Int[np.ndarray, "*step"]) -> Tally:
    labelled = labels != NO_LABEL
    hits, shares = judge(np.asarray(p), labels)
    losses = -np.log(np.maximum(shares[labelled], FLOOR))
    return Tally(int(labelled.sum()), float(hits.sum()), float(losses.sum()))
