"""Commands from a cold start, the planner's decisions, and how both grow with the job."""

import tempfile
import time
from pathlib import Path

import numpy as np
from harness import command_cost, report

from mentalize.cli.runtime import keep_compiled_code, use_cores


def room(width, height):
    """An open soup kitchen with this much floor."""
    rows = [" " * width] * height
    rows[0], rows[-1] = "1" + rows[0][1:], rows[-1][:-1] + "2"
    sides = ["O", *"X" * (height - 2), "D"]
    middle = [side + row + "X" for side, row in zip(sides, rows, strict=True)]
    return ["P".center(width + 2, "X"), *middle, "S".center(width + 2, "X")]


def commands(folder):
    for name, grid in (("small", room(5, 4)), ("large", room(20, 10))):
        text = "\n".join(grid)
        (folder / f"{name}.toml").write_text(f'rules = "soup"\ngrid = """\n{text}\n"""\n')
    salads = ("run", "advanced", "--assistant", "scripted", "--mind", "none", "--games")
    jobs = {
        "`--help`": ("--help",),
        "`demo`": ("demo", "--out", folder / "demo.html"),
        "`run`, planner, 20 floor cells": ("run", folder / "small.toml"),
        "`run`, planner, 200 floor cells": ("run", folder / "large.toml"),
        "`run`, scripted, 1,000 salads": (*salads, 1_000),
        "`run`, scripted, 10,000 salads": (*salads, 10_000),
    }
    rows = []
    for number, (name, arguments) in enumerate(jobs.items()):
        cache = folder / f"cache-{min(number, 4)}"
        first, second = (command_cost(*arguments, cache=cache) for _ in range(2))
        is_cold = number <= 4
        rows.append((name, f"{first[0]:.2f}" * is_cold, f"{second[0]:.2f}", f"{second[1]:.0f}"))
    report(
        "Commands",
        "Whole commands. The first run starts with no compiled code, and the second reuses it.",
        ("Command", "First run, s", "Second run, s", "Second run, peak MB"),
        rows,
    )


def decisions():
    keep_compiled_code()
    use_cores(all_of_them=False)
    import jax

    import mentalize as mz
    from mentalize.experiments.match import Match

    rows = []
    for name in ("cramped_room", "counter_circuit", "secret_order", "habits", "crossroads"):
        team = mz.load_team(mz.load_kitchen(name), partner="varied")
        times = []
        for game in range(max(1, 400 // team.kitchen.blueprint.steps)):
            match = Match(team, 0, np.array([game], np.int32))
            for _ in range(team.kitchen.blueprint.steps):
                start = time.perf_counter()
                done = jax.block_until_ready(match.advance()).done[0]
                times.append(1000 * (time.perf_counter() - start))
                if done:
                    break
        # The first steps compile.
        rows.append((name, *(f"{ms:.1f}" for ms in np.percentile(times[2:], [50, 99]))))
    report(
        "The planner's decisions",
        "One whole step of one game: the `default` mind, the planner, a `varied` partner and the "
        "rules.",
        ("Kitchen", "Median, ms", "99th percentile, ms"),
        rows,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        commands(Path(scratch))
    decisions()
