"""Learning curves."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from jaxtyping import Float
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mentalize.experiments.learning import PANELS, WINDOW, Level, Result
from mentalize.files import replacing

COLOURS = {"none": "#E69F00", "tracker": "#0072B2", "tomnet": "#009E73", "oracle": "#CC3311"}
BASELINE_STYLES = {"scripted": "--", "random-skills": ":"}
POINTS = 300  # of a curve


def plot_figure_6(
    results: Mapping[tuple[str, str], Result],
    baselines: Mapping[str, Mapping[str, Level]],
    path: Path,
) -> None:
    """A column for each panel, with the score above the steps."""
    figure = Figure(figsize=(3.3 * len(PANELS), 5.8), layout="constrained")
    grid = figure.subplots(2, len(PANELS), sharex=True, sharey="row")
    for (letter, panel), column in zip(PANELS.items(), grid.T, strict=True):
        for axes, measure in zip(column, Level._fields, strict=True):
            for mind, colour in COLOURS.items():
                if (letter, mind) in results:
                    _draw_runs(axes, getattr(results[letter, mind], measure), mind, colour)
            for name, levels in baselines.items():
                level = getattr(levels[panel.kitchen], measure)
                axes.axhline(level, c="0.3", lw=1, ls=BASELINE_STYLES[name], label=name)
        column[0].set_title(f"({letter}) {panel.title}", fontsize=11)
        column[1].set(xlabel="episodes", xscale="log")
    for axes, measure in zip(grid[:, 0], Level._fields, strict=True):
        axes.set_ylabel(f"{measure}, mean of {WINDOW} episodes")
    legend = grid[0, 0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=6, frameon=False)
    with replacing(path) as draft:
        figure.savefig(draft, dpi=100)


def _draw_runs(axes: Axes, runs: Float[np.ndarray, "seed episode"], name: str, colour: str) -> None:
    """The mean, and a standard deviation to either side."""
    episodes = runs.shape[1]
    at = np.unique(np.geomspace(min(WINDOW, episodes / 2 + 1), episodes, POINTS).astype(int))
    mean, spread = runs[:, at - 1].mean(axis=0), runs[:, at - 1].std(axis=0)
    axes.plot(at, mean, c=colour, lw=1.2, label=name)
    axes.fill_between(at, mean - spread, mean + spread, color=colour, alpha=0.15, lw=0)
