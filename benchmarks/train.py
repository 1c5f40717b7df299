"""Time to a good assistant, against Stable-Baselines3's DQN.

Set TORCH to the path or address of a CPU wheel of PyTorch, or several GB of CUDA are fetched.
"""

import os
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from harness import HERE, command_cost, peer_python, report, run_script

from mentalize.experiments.learning import GOOD_SCORE, GOOD_STEPS, level_of

KITCHENS = ("reduced", "advanced")
SEEDS, PEER_SEEDS = 10, int(os.environ.get("PEER_SEEDS", 3))
PATIENCE = 300  # seconds, after which a learner is stopped
TEST_GAMES, TEST_SEED = 1024, 12345


def against_the_peer(scripted: dict[str, float]) -> None:
    torch = os.environ.get("TORCH", "torch")
    peer = peer_python("sb3", torch, "stable-baselines3>=2.7", "-e", f"{HERE.parent}[gym]")
    rows = []
    for kitchen, steps in scripted.items():
        times: dict[str, list[float]] = {"cold": [], "warm": [], "paper": [], "tuned": []}
        for seed in range(PEER_SEEDS):
            with TemporaryDirectory() as cache:
                os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
                for name, seconds in times.items():
                    python = sys.executable if name in ("cold", "warm") else peer
                    race = name, kitchen, seed, GOOD_SCORE, GOOD_STEPS * steps, PATIENCE
                    seconds.append(run_script(python, HERE / "train_racer.py", *race))
                    print(kitchen, name, seconds[-1], file=sys.stderr)
        cold, warm, *peers = map(median, times.values())
        for name, seconds in zip(("the paper's settings", "tuned"), peers, strict=True):
            over = "over " * (seconds >= PATIENCE)
            ours = [f"{own:.1f} s ({over}{seconds / own:.1f}x)" for own in (cold, warm)]
            rows.append([kitchen, name, f"{over}{seconds:.0f} s", *ours])
    report(
        "Training to a good assistant",
        f"From the start of Python until the greedy policy scores {GOOD_SCORE} within {GOOD_STEPS} "
        "times the scripted team's steps, over 256 fresh games, whose time is not counted. No "
        f"mind; the median over {PEER_SEEDS} seed(s). Stable-Baselines3's DQN learns through the "
        "Gymnasium adapter, with skills. Tuned, it has a smaller network, n-step returns and one "
        "choice a skill.",
        ["kitchen", "Stable-Baselines3", "its time", "mentalize, first run", "compiled before"],
        rows,
    )


def whole_runs(scripted: dict[str, float]) -> None:
    rows = []
    for kitchen, steps in scripted.items():
        with TemporaryDirectory() as scratch:
            runs, cache = [Path(scratch, str(seed)) for seed in range(SEEDS)], Path(scratch, "jax")
            (cold, megabytes), *later = (
                command_cost("train", kitchen, "--out", run, "--seed", run.name, cache=cache)
                for run in runs
            )
            levels = np.array([level_of(kitchen, str(run), TEST_GAMES, TEST_SEED) for run in runs])
            longer = "--episodes", 100_000, "--out", Path(scratch, "longer")
            tenfold = command_cost("train", kitchen, *longer, cache=cache)
        good = (levels[:, 0] >= GOOD_SCORE) & (levels[:, 1] <= GOOD_STEPS * steps)
        rows.append(
            [
                kitchen,
                f"{cold:.0f} s, {megabytes:.0f} MB",
                f"{median(seconds for seconds, _ in later):.0f} s",
                "{:.0f} s, {:.0f} MB".format(*tenfold),
                f"{good.sum()} of {SEEDS}",
                f"{levels[:, 0].min():.2f}, {levels[:, 1].max() / steps:.2f}x",
            ]
        )
    report(
        "Whole training runs",
        "`mentalize train KITCHEN`: 10,000 episodes with the default mind. Each seed's assistant "
        f"then plays {TEST_GAMES:,} fresh games; its steps are given against the scripted team's.",
        [
            "kitchen",
            "first run",
            "compiled before",
            "100,000 episodes",
            "good",
            "worst score, steps",
        ],
        rows,
    )


if __name__ == "__main__":
    usual = {name: level_of(name, "scripted", TEST_GAMES, TEST_SEED).steps for name in KITCHENS}
    whole_runs(usual)
    against_the_peer(usual)
