"""`mentalize run`: an assistant and its partners play games."""

from collections.abc import Iterator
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

if TYPE_CHECKING:
    from mentalize.experiments.play import Played


def run(
    kitchen: KitchenName,
    assistant: AssistantName = "planner",
    mind: Annotated[
        str | None, typer.Option(help="What reads the partner's goals.", show_default="default")
    ] = None,
    partner: PartnerName = None,
    seat: Seat = 0,
    games: GameCount = 1,
    steps: Steps = None,
    rules: Rules = None,
    cooks: Cooks = None,
    out: Annotated[
        Path | None, typer.Option(help="The games (.jsonl), or a replay page (.html).")
    ] = None,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Play games: an assistant in one seat, partners in the others.

    Example: mentalize run cramped_room --partner varied --games 4 --out games.jsonl
    """
    check_out(out, (".jsonl", ".html"), Path(kitchen))
    one_core_a_task()
    from mentalize.experiments.intervals import mean_interval
    from mentalize.experiments.play import play
    from mentalize.experiments.team import load_team
    from mentalize.formats.games import write_games
    from mentalize.views.played import write_played

    team = load_team(open_kitchen(kitchen, rules, cooks, steps), assistant, mind, partner, seat)
    is_page = out is not None and out.suffix.lower() == ".html"
    scores, lengths = [], []

    def reported() -> Iterator["Played"]:
        with progress("Cooking", games) as advance:
            for played in play(team, games, seed, explain=is_page):
                scores.append(played.score)
                lengths.append(played.steps)
                if json:
                    line = {"game": played.number, "steps": played.steps, "score": played.score}
                    print_json(line | {"messages": 0})
                advance(1)
                yield played

    if out is None:
        for _ in reported():
            pass
    elif is_page:
        write_played(out, [(team, played) for played in reported()], kitchen, mind or "default")
    else:
        write_games(out, (played.game(team) for played in reported()))
    if not json:
        row = games, f"{mean_interval(scores):.1f}", f"{mean_interval(lengths):.1f}"
        print_table(("games", "score", "steps"), [row], " with ".join(team.players))
        if out:
            print(f"Wrote {as_text(out)}")
