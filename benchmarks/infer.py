"""Time and memory of `replay` and `infer` on the human games, start-up included."""

from pathlib import Path
from tempfile import TemporaryDirectory

from harness import DATA, command_cost, report

GAMES = DATA / "human_games" / "games.jsonl"


def main() -> None:
    rows = []
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tenfold = folder / "tenfold.jsonl"
        tenfold.write_text(GAMES.read_text() * 10)
        for command, suffix in ("replay", ".html"), ("infer", ".html"), ("infer", ".csv"):
            out, cache = folder / f"out{suffix}", folder / f"{command}{suffix}"
            cells = [f"`{command} --out {out.name}`"]
            for games in GAMES, GAMES, tenfold:
                seconds, megabytes = command_cost(command, games, "--out", out, cache=cache)
                cells.append(f"{seconds:.1f} s, {megabytes:.0f} MB")
            rows.append([*cells, f"{out.stat().st_size / 1e6:.1f} MB"])
    report(
        "Replaying games and inferring goals",
        "Wall time and peak memory of the whole command, on the 47 human games (56,187 steps) and "
        "on ten copies of them. The first run starts from an empty compile cache.",
        ["Command", "47 games, first run", "47 games", "470 games", "Output for 470"],
        rows,
    )


if __name__ == "__main__":
    main()
