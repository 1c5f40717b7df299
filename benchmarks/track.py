"""The hand tracker: a live update with 50 targets, memory over an hour, and a recording."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from harness import DATA, command_cost, report

TARGETS = 50
HERTZ = 30
FRAMES = 3600 * HERTZ


def megabytes(process: subprocess.Popen) -> float:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def live(cache: str) -> list[list[str]]:
    """A jittery hand wanders among targets that all move, and are all sent, on every line."""
    random = np.random.default_rng(0)
    places = random.uniform(-1, 1, (TARGETS, 3))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = {**os.environ, "JAX_COMPILATION_CACHE_DIR": cache}
    command = [sys.executable, "-m", "mentalize", "track"]
    began = time.perf_counter()
    times = np.empty(FRAMES)
    with subprocess.Popen(command, env=environment, **pipes) as process:
        assert b"ready\n" in process.stderr
        ready = time.perf_counter() - began
        for frame in range(FRAMES):
            t = frame / HERTZ
            at = np.sin(t * np.array([0.7, 1.1, 1.3])) + random.normal(0, 0.003, 3)
            moved = (places + random.normal(0, 0.003, places.shape)).round(4).tolist()
            targets = {f"part {number}": place for number, place in enumerate(moved)}
            line = json.dumps({"t": t, "at": at.tolist(), "targets": targets}).encode() + b"\n"
            began = time.perf_counter()
            process.stdin.write(line)
            process.stdin.flush()
            reply = process.stdout.readline()
            times[frame] = 1000 * (time.perf_counter() - began)
            assert reply.startswith(b'{"goals"')
            if frame == 60 * HERTZ:
                early = megabytes(process)
        late = megabytes(process)
    return [
        ["Until `ready`, cold", f"{ready:.1f} s"],
        ["First update", f"{times[0]:.2f} ms"],
        ["Median update", f"{np.median(times):.2f} ms"],
        ["99th percentile", f"{np.percentile(times, 99):.2f} ms"],
        ["Memory after a minute, and after an hour", f"{early:.0f} MB, {late:.0f} MB"],
    ]


def recorded(folder: Path) -> list[list[str]]:
    command = ["track", DATA / "reaches" / "reaches.csv"]
    command += ["--target", "left=-650,-430", "--target", "right=650,-430"]
    jobs = {
        "77,072 recorded samples to Parquet, cold": ["--out", folder / "goals.parquet"],
        "The same, warm": ["--out", folder / "goals.parquet"],
        "Cross-validate and fit": [
            *("--fit", folder / "constants.toml", "--skip-start", 50, "--skip-end", 250)
        ],
    }
    costs = {name: command_cost(*command, *job, cache=folder) for name, job in jobs.items()}
    return [[name, f"{seconds:.1f} s, {peak:.0f} MB"] for name, (seconds, peak) in costs.items()]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = live(scratch) + recorded(Path(scratch))
    report(
        "Following a hand",
        f"An update is a round trip over a pipe, with {TARGETS} moving targets in three dimensions "
        f"sent on every line. The stream is an hour at {HERTZ} Hz, sent as fast as it is answered.",
        ["Job", "Cost"],
        rows,
    )
