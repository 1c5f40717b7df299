"""An evaluation as files for a paper: tables, figures, and what others need to compare with it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from jaxtyping import Float
from matplotlib import rc_context
from matplotlib.figure import Figure

from mentalize.experiments.evaluation import Evaluation
from mentalize.experiments.intervals import Interval
from mentalize.experiments.marks import HORIZON, Marks
from mentalize.files import replacing, write_text
from mentalize.formats.tables import write_table
from mentalize.kitchen.game import Game
from mentalize.kitchen.paths import FAR
from mentalize.kitchen.things import GOAL_NAMES

FEWEST_IN_A_BIN = 20  # a point of the calibration figure
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
} | {letter: f"\\{letter}" for letter in "&%$#_{}"}
PLAIN_TEXT: Any = {"text.parse_math": False, "pdf.fonttype": 42}  # journals refuse Type 3 fonts


def write_evaluation(folder: Path, evaluation: Evaluation, by: str) -> None:
    write_table(
        folder / "scores.csv", pl.DataFrame(_score_rows(evaluation, by), infer_schema_length=None)
    )
    write_table(folder / "participants.csv", _participants(evaluation, by))
    write_text(folder / "scores.tex", _latex(evaluation, by))
    games = evaluation.games
    folds = {"game": list(games), "name": [game.name for game in games.values()]}
    folds |= {"team": evaluation.teams.tolist(), "fold": evaluation.folds.tolist()}
    write_table(folder / "folds.csv", pl.DataFrame(folds))
    write_table(folder / "labels.csv", _labels(evaluation))
    write_table(folder / "candidates.csv", (_candidates(*pair) for pair in games.items()))
    totals = {result.mind: Marks.total(result.marks) for result in evaluation.results}
    plot_curves(totals, folder / "calibration.pdf", _calibration)
    plot_curves(totals, folder / "steps_left.pdf", _steps_left)
    plot_confusions(
        {mind: marks.confusion for mind, marks in totals.items()}, folder / "confusion.pdf"
    )


def _score_rows(evaluation: Evaluation, by: str) -> list[dict[str, Any]]:
    groups = [(None, None), *evaluation.groups(by).items()]
    return [
        {"mind": result.mind, "group": group} | evaluation.scores(result, among).flat()
        for result in evaluation.results
        for group, among in groups
    ]


def _participants(evaluation: Evaluation, by: str) -> pl.DataFrame:
    """A row for each mind, player and group. Where games name no players, a seat is one."""
    sums: dict[tuple, np.ndarray] = defaultdict(lambda: np.zeros(4))
    for result in evaluation.results:
        games = zip(evaluation.games.items(), evaluation.teams, result.marks, strict=True)
        for (number, game), team, marks in games:
            for cook, row in enumerate(marks.cooks):
                player = game.players[cook] if game.players else f"game {number}, cook {cook}"
                sums[result.mind, player, int(team), str(game.key(by))] += [1, *row]
    rows = [
        (*key, int(games), int(labelled), *(x / labelled if labelled else None for x in totals))
        for key, (games, labelled, *totals) in sums.items()
    ]
    columns = ["mind", "player", "team", "group", "games", "labelled", "accuracy", "log_loss"]
    return pl.DataFrame(rows, columns, orient="row", infer_schema_length=None)


def _labels(evaluation: Evaluation) -> Iterator[pl.DataFrame]:
    for (number, game), truth in zip(evaluation.games.items(), evaluation.truths, strict=True):
        step, cook = np.nonzero(truth.counts)
        x, y = np.asarray(game.kitchen.station_xy)[truth.station[step, cook]].T
        names = np.array(GOAL_NAMES)[truth.name(truth.station)[step, cook]]
        columns = {"game": np.full(len(step), number), "step": step, "cook": cook, "goal": names}
        frame = pl.DataFrame(columns | {"x": x, "y": y, "steps_left": truth.steps_left[step, cook]})
        yield frame.with_columns(pl.when(pl.col("x") >= 0).then(pl.col("x", "y")))


def _candidates(number: int, game: Game) -> pl.DataFrame:
    """The stations that each cook can walk to."""
    kitchen = game.kitchen
    walks = np.asarray(kitchen.paths.to_station)[-1, np.asarray(kitchen.start().floor)]
    cook, station = np.nonzero(walks < FAR)
    x, y = np.asarray(kitchen.station_xy)[station].T
    tiles = [kitchen.floorplan.tiles[n].name.lower() for n in station]
    return pl.DataFrame({"game": number, "cook": cook, "x": x, "y": y, "tile": tiles})


def _latex(evaluation: Evaluation, by: str) -> str:
    def text(words: str) -> str:
        return "{" + re.sub(r"\s+", " ", words).translate(str.maketrans(LATEX)) + "}"

    def figure(value: Interval | float | None) -> str:
        return "--" if value is None else f"{value:.3f}"

    lines = [r"% Needs \usepackage{booktabs}.", r"\begin{tabular}{llccc}", r"\toprule"]
    lines.append(rf"{text(by)} & mind & accuracy [95\%] & log loss [95\%] & ECE \\")
    groups = evaluation.groups(by)
    for group, among in [*groups.items(), *[("all", None)] * (len(groups) > 1)]:
        lines.append(r"\midrule")
        for result in evaluation.results:
            scores = evaluation.scores(result, among)
            mind = text(result.mind) + r"$^\dagger$" * (result.trained_on > 0)
            figures = map(figure, (scores.accuracy, scores.log_loss, scores.calibration_error))
            first = text(group) if result is evaluation.results[0] else ""
            lines.append(" & ".join([first, mind, *figures]) + r" \\")
    lines.append(r"\bottomrule")
    if any(result.trained_on for result in evaluation.results):
        lines.append(r"\multicolumn{5}{l}{$^\dagger$Fitted on some or all of these games.} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])


def _calibration(axes: Any, marks: Marks) -> tuple[np.ndarray, np.ndarray]:
    axes.plot([0, 1], [0, 1], c="0.7", lw=1, zorder=0)
    axes.set(xlabel="probability of the likeliest goal", ylabel="how often it was right")
    labelled, hits, confidence = marks.calibration[marks.calibration[:, 0] >= FEWEST_IN_A_BIN].T
    return confidence / labelled, hits / labelled


def _steps_left(axes: Any, marks: Marks) -> tuple[np.ndarray, np.ndarray]:
    axes.set(xlabel="steps left before the interaction", ylabel="accuracy", ylim=(0, 1.02))
    ticks = range(0, HORIZON + 1, 5)
    axes.set_xticks(ticks, [f"{tick}{'+' * (tick == HORIZON)}" for tick in ticks])
    steps = np.flatnonzero(marks.horizon[:, 0])
    return steps, marks.horizon[steps, 1] / marks.horizon[steps, 0]


@rc_context(PLAIN_TEXT)
def plot_curves(totals: Mapping[str, Marks], path: Path, curve: Any) -> None:
    figure = Figure(figsize=(4.4, 3.4), layout="constrained")
    axes = figure.subplots()
    lines = [axes.plot(*curve(axes, marks), marker="o", ms=3)[0] for marks in totals.values()]
    axes.legend(lines, list(totals), frameon=False, fontsize=8)
    axes.spines[["top", "right"]].set_visible(False)
    with replacing(path) as draft:
        figure.savefig(draft)


@rc_context(PLAIN_TEXT)
def plot_confusions(counts: Mapping[str, Float[np.ndarray, "true predicted"]], path: Path) -> None:
    """As in the kitchen paper, the true goals run along the columns."""
    stacked = np.stack(list(counts.values()))
    used = np.flatnonzero(stacked.any(axis=(0, 1)) | stacked.any(axis=(0, 2)))
    names: Sequence[str] = [GOAL_NAMES[code] for code in used]
    columns = min(len(counts), 3)
    rows, side = -(-len(counts) // columns), 1.8 + 0.45 * len(names)
    figure = Figure(figsize=(side * columns, side * rows), layout="constrained")
    for number, (title, table) in enumerate(counts.items(), 1):
        axes = figure.add_subplot(rows, columns, number)
        shown = table[np.ix_(used, used)].T
        shares = shown / np.maximum(shown.sum(axis=0), 1)
        if len(used):
            axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for (y, x), count in np.ndenumerate(shown):
            colour = "white" if shares[y, x] > 0.5 else "black"
            axes.text(x, y, f"{count:.0f}", ha="center", va="center", fontsize=7, color=colour)
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
        axes.set_yticks(range(len(names)), names)
        axes.set(title=title, xlabel="true goal", ylabel="predicted goal")
    with replacing(path) as draft:
        figure.savefig(draft, dpi=130)
