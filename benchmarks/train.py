"""Time to a good assistant, against Stable-Baselines3's DQN.

Set TORCH to the path or address of a CPU wheel of PyTorch, or several GB of CUDA are fetched.
PEER_SEEDS sets how many seeds race; each takes some minutes. Arguments name the kitchens.
"""

import os
import sys
from statistics import median
from tempfile import TemporaryDirectory

from harness import HERE, peer_python, report, run_script

from mentalize.experiments.learning import GOOD_SCORE, GOOD_STEPS, level_of

KITCHENS = sys.argv[1:] or ("reduced", "advanced")
PEER_SEEDS = int(os.environ.get("PEER_SEEDS", 1))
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


def scripted_steps() -> dict[str, float]:
    return {name: level_of(name, "scripted", TEST_GAMES, TEST_SEED).steps for name in KITCHENS}


if __name__ == "__main__":
    against_the_peer(scripted_steps())
