"""Means with 95% intervals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


class Interval(NamedTuple):
    """A mean and its bounds. One sample gives no bounds."""

    mean: float
    low: float | None
    high: float | None

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)

    def __format__(self, spec: str) -> str:
        if self.low is None or self.high is None:
            return f"{self.mean:{spec}}"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def mean_interval(samples: ArrayLike) -> Interval:
    """Student's 95% interval for the mean of independent samples."""
    values = np.asarray(samples, dtype=float)
    mean = float(values.mean())
    if len(values) < 2:
        return Interval(mean, None, None)
    half = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values)))
    return Interval(mean, mean - half, mean + half)


def paired_interval(samples: ArrayLike, baseline: ArrayLike) -> Interval:
    """The interval for `samples - baseline`, where both come from the same games in order."""
    return mean_interval(np.asarray(samples, dtype=float) - np.asarray(baseline, dtype=float))


def as_columns(row: Mapping[str, Any]) -> dict[str, Any]:
    """A row with each interval as three columns."""
    columns: dict[str, Any] = {}
    for key, value in row.items():
        if isinstance(value, tuple):
            columns |= zip((key, f"{key}_low", f"{key}_high"), value, strict=True)
        else:
            columns[key] = value
    return columns
