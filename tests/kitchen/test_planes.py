import jax
import numpy as np
import pytest

import mentalize as mz
from mentalize.kitchen.things import ITEMS


def read_back(names, planes):
    """The cooks, and each thing with its timer, from cook 0's planes alone."""
    plane = dict(zip(names, np.asarray(planes, int), strict=True))

    def where(name):
        return [(x, y) for y, x in np.argwhere(plane[name]).tolist()]

    def thing(x, y):
        on = {name for name, values in plane.items() if values[y, x]}
        foods = ("lettuce", "onion", "tomato")
        inside = [food for food in foods for n in "123" if f"{n} {food} inside" in on]
        inside += [food for food in foods if f"chopped {food}" in on]
        timer = sum(2 ** int(name.split()[-1]) for name in on if name.startswith("timer"))
        form = next(
            iter(on & {"soup", "plate", "dish", *foods}), "mix" if "pot" in on else "chopped"
        )
        if inside:
            return f"{form} {'' if form == 'chopped' else 'of '}{'+'.join(inside)}", timer
        return None if form in ("mix", "chopped") else (form, timer)

    ways = ("up", "down", "left", "right")
    cooks = [
        (cell, next(n for n, way in enumerate(ways) if cell in where(f"facing {way}")))
        for cell in where("me") + where("cook +1")
    ]
    return cooks, {(x, y): thing(x, y) for y, x in np.ndindex(planes.shape[1:]) if thing(x, y)}


@pytest.mark.parametrize("name", ["coordination_ring", "advanced"])
def test_the_state_can_be_rebuilt_from_the_planes(name):
    kitchen = mz.load_kitchen(name)
    team = mz.load_team(kitchen, "scripted", "none", "scripted")
    game = next(mz.play(team, 1)).game(team)
    states = mz.replay(game).states
    observed = np.asarray(jax.vmap(kitchen.observe)(states))
    assert set(np.unique(observed)) == {0, 1}
    floors, stations = list(kitchen.floorplan.floors), list(kitchen.floorplan.stations)
    for t in range(min(game.steps, 80)):
        cooks = [(floors[f], way) for f, way in zip(states.floor[t], states.facing[t], strict=True)]
        cells = stations + [cell for cell, _ in cooks]
        codes = [*states.items[t, : len(stations)], *states.held[t]]
        timers = [*states.timers[t, : len(stations)], 0, 0]
        things = {c: (ITEMS[i].name, n) for c, i, n in zip(cells, codes, timers, strict=True) if i}
        assert read_back(kitchen.plane_names, observed[t, 0]) == (cooks, things)


def test_each_cook_sees_herself_first():
    kitchen = mz.load_kitchen("cramped_room")
    planes = kitchen.observe(kitchen.start())
    assert planes.shape == (2, len(kitchen.plane_names), 4, 5)
    assert planes[0, 0, 2, 1] == planes[1, 0, 1, 3] == planes[0, 1, 1, 3] == planes[1, 1, 2, 1] == 1
    assert np.array_equal(planes[0, 2:], planes[1, 2:])
