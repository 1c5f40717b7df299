"""A game from one of overcooked_ai's logs, checked against the log's own states and rewards."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mentalize.errors import InputError, located
from mentalize.formats.kitchens import KitchenChoice
from mentalize.formats.layouts import Layout, layout_blueprint
from mentalize.formats.overcooked_states import (
    Snapshot,
    cooking_times,
    expecting,
    is_from_2019,
    read_joint_action,
    read_snapshot,
)
from mentalize.formats.records import validate
from mentalize.kitchen.blueprint import MAX_STEPS, Blueprint
from mentalize.kitchen.game import Game, Replay, replay
from mentalize.kitchen.things import ACTION_LETTERS, ITEMS
from mentalize.kitchen.world import Kitchen, build

NAMES = [item.name for item in ITEMS]
NO_DIGITS = str.maketrans("123456789", " " * 9)
LACKS_RECIPES = (
    "a log lacks cooking times and values: name its .layout file or their folder with --kitchen, "
    "or try --rules soup if its pots start by themselves"
)


@dataclass(frozen=True)
class Log:
    """One game's steps: the state before each, its joint action and its reward."""

    name: str
    layout_name: str
    grid: Any
    steps: int
    state: Callable[[int], Any]
    joint_action: Callable[[int], Any]
    rewards: Sequence[float] | None
    place: Callable[[int], tuple[object, ...]]  # of a step, for errors
    settings: Mapping[str, Any] = field(default_factory=dict)  # keys as in a `.layout`
    players: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)


def read_log(log: Log, choice: KitchenChoice) -> Game:
    with located(*log.place(0)):
        if not 0 < log.steps <= MAX_STEPS:
            raise InputError(f"the game has {log.steps} steps; it may have 1 to {MAX_STEPS}")
        is_old = is_from_2019(log.state(0))
        blueprint, has_recipes = _blueprint(log, choice, "soup" if is_old else None)
        kitchen = build(blueprint)
    actions = np.empty((log.steps, kitchen.cooks), np.int8)
    for step in range(log.steps):
        try:
            joint = read_joint_action(log.joint_action(step))
            if len(joint) != kitchen.cooks:
                raise InputError(f"there are {len(joint)} actions for {kitchen.cooks} cooks")
        except InputError as error:
            raise InputError(error.cause, *log.place(step)) from None
        actions[step] = joint
    players = log.players if len(log.players) == kitchen.cooks else ()
    game = Game(log.name, blueprint, actions, players, extra=log.extra)
    _check(log, kitchen, replay(game), is_old, "" if has_recipes or is_old else LACKS_RECIPES)
    return game


def _blueprint(log: Log, choice: KitchenChoice, rules: str | None) -> tuple[Blueprint, bool]:
    """The game's kitchen, starting at the log's first state, and whether a file gave it."""
    with expecting("the layout as a list of rows"):
        grid = tuple("".join(row).translate(NO_DIGITS) for row in log.grid)
    # The names of 2019 have since been given to other kitchens, and those logs need no file.
    named = None if rules and choice.files else choice.find(log.layout_name, rules=rules)
    if named is None:
        known = {key: value for key, value in log.settings.items() if key in Layout.model_fields}
        layout = validate(Layout, known | {"grid": grid, "start_state": log.state(0)})
        return layout_blueprint(layout, log.layout_name, choice.rules or rules), False
    if tuple(row.translate(NO_DIGITS) for row in named.grid) != grid:
        raise InputError(
            f"the log's grid is not that of the kitchen {named.name!r}; if its games are in "
            "several kitchens, give --kitchen the folder of their files"
        )
    start = read_snapshot(log.state(0), cooking_times(named), named.rules == "soup")
    return validate(Blueprint, dict(named) | {"grid": grid} | start.start_fields()), True


def _check(log: Log, kitchen: Kitchen, played: Replay, is_old: bool, advice: str) -> None:
    times, starts_itself = cooking_times(kitchen.blueprint), kitchen.blueprint.rules == "soup"
    floors, stations = list(kitchen.floorplan.floors), list(kitchen.floorplan.stations)
    states, rewards = played.states, played.rewards.tolist()
    for step in range(log.steps):
        poses = (part[step].tolist() for part in (states.floor, states.facing, states.held))
        lying = zip(stations, states.items[step].tolist(), states.timers[step].tolist())  # noqa: B905
        ours = Snapshot(
            tuple(
                (floors[floor], ACTION_LETTERS[facing], NAMES[held] if held else None)
                for floor, facing, held in zip(*poses, strict=True)
            ),
            {cell: (NAMES[item], timer) for cell, item, timer in lying if item},
        )
        try:
            logged = read_snapshot(log.state(step), times, starts_itself)
            if logged != ours:
                raise _disagreement(*_first_difference(logged, ours), advice)
            if log.rewards is not None and not _agree(log.rewards[step], rewards[step], is_old):
                logged_reward = f"a reward of {log.rewards[step]:g}"
                raise _disagreement(logged_reward, f"{rewards[step]:g}", advice)
        except InputError as error:
            raise InputError(error.cause, *log.place(step)) from None


def _agree(logged: float, ours: float, is_old: bool) -> bool:
    """The logs of 2019 count a soup as 5."""
    return (logged > 0) == (ours > 0) if is_old else abs(logged - ours) <= 1e-4 * max(ours, 1)


def _disagreement(logged: str, ours: str, advice: str) -> InputError:
    cause = f"the log has {logged}, but replaying its actions gives {ours}"
    return InputError(f"{cause}; {advice}" if advice else cause)


def _first_difference(logged: Snapshot, ours: Snapshot) -> tuple[str, str]:
    def describe(state: Snapshot, cells: list[tuple[int, int]]) -> list[str]:
        facts = [f"{len(state.cooks)} cooks"]
        for cook, (at, facing, holds) in enumerate(state.cooks):
            facts.append(f"cook {cook} at {list(at)} facing {facing} with {holds or 'nothing'}")
        for cell in cells:
            item, timer = state.items.get(cell, ("nothing", 0))
            facts.append(f"{item} at {list(cell)}" + (f" with {timer} ticks left" if timer else ""))
        return facts

    cells = sorted({*logged.items, *ours.items})
    pairs = zip(describe(logged, cells), describe(ours, cells), strict=False)
    return next(pair for pair in pairs if pair[0] != pair[1])
