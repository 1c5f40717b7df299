"""Values on the 24 public models, beside the reference QMDP values and SARSOP's bounds."""

import csv
import os
import sys
import tempfile
import time
from pathlib import Path

from harness import DATA, report, run_script


def solve(path: Path, solver: str) -> tuple[float, float]:
    """The value and the seconds of one command, with nothing compiled beforehand."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
        began = time.perf_counter()
        line = run_script(
            sys.executable, "-m", "mentalize", "solve", path, "--solver", solver, "--json"
        )
    return line["value"], time.perf_counter() - began


def main() -> None:
    with (DATA / "pomdp" / "VALUES.tsv").open() as file:
        references = list(csv.DictReader(file, delimiter="\t"))
    rows = []
    for reference in references:
        path = DATA / "pomdp" / reference["file"]
        qmdp, _ = solve(path, "qmdp")
        value, seconds = solve(path, "point-based")
        error = abs(qmdp / float(reference["qmdp"]) - 1)
        bounds = [reference["sarsop_lower"], reference["sarsop_upper"]]
        cells = [f"{error:.0e}", f"{value:.4f}", *bounds, f"{seconds:.1f}"]
        rows.append([path.stem, reference["states"], *cells])
        print(*rows[-1], file=sys.stderr)
    report(
        "Solving POMDPs: values",
        "`mentalize solve` with its default limit of 10 s, from an empty compilation cache. "
        "SARSOP's bounds were recorded after 4 s and were not measured in this run.",
        ["Model", "States", "QMDP's relative error", "Value", "SARSOP lower", "Upper", "Seconds"],
        rows,
    )


if __name__ == "__main__":
    main()
