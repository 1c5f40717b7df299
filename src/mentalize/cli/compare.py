"""`mentalize compare`: the same games under each mind."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mentalize.cli.game_options import Cooks, Rules, check_out
from mentalize.cli.team_options import (
    AssistantName,
    GameCount,
    KitchenName,
    PartnerName,
    Seat,
    Steps,
    open_kitchen,
)
from mentalize.cli.terminal import (
    Json,
    Seed,
    as_text,
    one_core_a_task,
    print_json,
    print_table,
    progress,
)
from mentalize.errors import InputError

if TYPE_CHECKING:
    from mentalize.experiments.comparison import Comparison


def compare(
    kitchen: KitchenName,
    minds: Annotated[str, typer.Option(help="With commas between.")] = "none,default,oracle",
    assistant: AssistantName = "planner",
    partner: PartnerName = None,
    seat: Seat = 0,
    games: GameCount = 40,
    steps: Steps = None,
    rules: Rules = None,
    cooks: Cooks = None,
    out: Annotated[Path | None, typer.Option(help="A plot (.png, .pdf or .svg).")] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Play the same games under each mind, and say whether the kitchen needs one.

    Example: mentalize compare secret_order --minds none,default,oracle --games 40 --out need.png
    """
    check_out(out, (".png", ".pdf", ".svg"))
    names = list(dict.fromkeys(name.strip() for name in minds.split(",") if name.strip()))
    if not names:
        raise InputError("name at least one mind, as in none,default,oracle", "--minds")
    one_core_a_task()
    from mentalize.experiments.comparison import Comparison, results_of
    from mentalize.experiments.team import load_team

    world = open_kitchen(kitchen, rules, cooks, steps)
    teams = {name: load_team(world, assistant, name, partner, seat) for name in names}
    with progress("Cooking", games * (len(teams) + 1)) as advance:
        results = {name: results_of(team, games, seed, advance) for name, team in teams.items()}
        scripted = load_team(world, "scripted", "none", partner, seat)
        comparison = Comparison(results, results_of(scripted, games, seed, advance))
    if out:
        from mentalize.views.comparison import plot_comparisons

        plot_comparisons(out, {world.blueprint.name: comparison})
    if json:
        for name in names:
            print_json(comparison.line(name))
        return
    print_comparison(comparison, f"{world.blueprint.name}: {games} games under each mind")
    print(comparison.verdict)
    if out:
        print(f"Wrote {as_text(out)}")


def print_comparison(comparison: "Comparison", title: str) -> None:
    from statistics import fmean

    rows = []
    for name, results in {"(scripted assistant)": comparison.scripted, **comparison.minds}.items():
        is_baseline = results is comparison.baseline
        share = comparison.share(results) if name in comparison.minds and not is_baseline else None
        rows.append(
            (
                name,
                f"{fmean(results.scores):.1f}",
                "baseline" if is_baseline else f"{comparison.gain(results):+.1f}",
                f"{fmean(results.steps):.1f}",
                "" if is_baseline else f"{comparison.steps_saved(results):+.1f}",
                "" if share is None else f"{share:.0%}",
            )
        )
    header = ("mind", "score", "gain [95%]", "steps", "steps saved [95%]", "share of the need")
    width = len(header) if any(row[-1] for row in rows) else len(header) - 1
    print_table(header[:width], (row[:width] for row in rows), title)
