from fractions import Fraction

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mentalize as mz
from mentalize.kitchen.blueprint import Blueprint
from mentalize.kitchen.sight import TICKET
from mentalize.kitchen.state import UNKNOWN
from mentalize.kitchen.things import CODES, DISH, Action

GRID = """
XXXXXXX
X  #  X
X     P
X  1 2X
XOXDXSX
"""


def kitchen_with(grid=GRID, **sight):
    return mz.load_kitchen(Blueprint(rules="soup", grid=grid, sight=sight))


def picture(kitchen, state, cook=0):
    plane = kitchen.observe(state)[cook, kitchen.plane_names.index("in view")]
    return " ".join("".join(".o"[seen] for seen in row) for row in plane.tolist())


@pytest.mark.parametrize(
    ("sight", "expected"),
    [
        ({"radius": 1}, "....... ....... ...o... ..ooo.. ...o..."),
        ({"radius": 1.5}, "....... ....... ..ooo.. ..ooo.. ..ooo.."),
        ({"cone": 90}, ".oo.oo. .oo.oo. ..ooo.. ...o... ......."),
        ({"cone": 90, "radius": 2}, "....... ....... ..ooo.. ...o... ......."),
    ],
)
def test_a_cook_who_faces_up_sees_her_radius_and_cone(sight, expected):
    kitchen = kitchen_with(**sight)
    assert picture(kitchen, kitchen.start()) == expected


def test_the_cone_turns_with_her():
    kitchen = kitchen_with(cone=0)
    state, _, _ = kitchen.step(kitchen.start(), np.array([Action.LEFT, Action.WAIT]))
    assert picture(kitchen, state) == "....... ....... ....... ooo.... ......."


def test_walls_hide_what_counters_do_not():
    for between, is_seen in (("X", True), ("#", False)):
        kitchen = kitchen_with(f"XXXXX\nX1{between}2P\nXODSX", cone=360)
        assert kitchen.view(kitchen.start(), 0).sees_cook[1] == is_seen


def test_nobody_sees_between_walls_that_meet_at_a_corner():
    kitchen = kitchen_with("XXXX\nX1#X\nO#2P\nXDSX", cone=360)
    assert not kitchen.view(kitchen.start(), 0).sees_cook[1]


def _is_clear(walls, start, end):
    """Walk along two lines, a hair to either side of the one between the centres."""
    (x, y), (dx, dy), hair = start, np.subtract(end, start).tolist(), Fraction(1, 1000)
    return any(
        all(
            (round(x + share * dx - side * dy), round(y + share * dy + side * dx)) not in walls
            for share in (Fraction(n, 24) for n in range(25))
        )
        for side in (hair, -hair)
    )


@given(st.sets(st.tuples(st.integers(1, 4), st.integers(1, 3)), max_size=5))
def test_lines_of_sight_match_a_walk_along_them(walls):
    walls -= {(1, 1)}
    rows = ["".join("#" if (x, y) in walls else " " for x in range(1, 5)) for y in (1, 2, 3)]
    rows[0] = "1" + rows[0][1:]
    kitchen = kitchen_with(["XOPDSX", *(f"X{row}X" for row in rows), "XXXXXX"], cone=360)
    cells = list(kitchen.floorplan.floors)
    seen = np.asarray(kitchen.sight.floors)[0, : len(cells), 0, : len(cells)]
    assert seen.tolist() == [[_is_clear(walls, one, other) for other in cells] for one in cells]


def test_what_is_out_of_sight_leaves_no_trace_in_a_view_or_its_planes():
    kitchen = mz.load_kitchen("blind_spots")
    floors, stations = kitchen.floorplan.floors, kitchen.floorplan.stations
    one = kitchen.start()
    one = one._replace(floor=one.floor.at[1].set(floors[6, 1]))
    other = one._replace(
        floor=one.floor.at[0].set(floors[1, 3]),
        facing=one.facing.at[0].set(Action.LEFT),
        held=one.held.at[0].set(CODES[DISH]),
        actions=one.actions.at[0].set(Action.LEFT),
        items=one.items.at[stations[0, 2]].set(CODES[DISH]),
        timers=one.timers.at[stations[3, 0]].set(3),
        tickets=one.tickets + 1,
    )
    assert jax.tree.all(jax.tree.map(np.array_equal, kitchen.view(one, 1), kitchen.view(other, 1)))
    assert np.array_equal(kitchen.observe(one)[1], kitchen.observe(other)[1])
    assert not np.array_equal(kitchen.observe(one)[0], kitchen.observe(other)[0])
    assert kitchen.view(one, 1).state.tickets[0] == UNKNOWN
    assert kitchen.view(one, 0).sees_station[TICKET]


def test_a_kitchen_without_a_field_of_view_carries_no_tables_for_one():
    kitchen = mz.load_kitchen("cramped_room")
    assert kitchen.sight is None
    assert "in view" not in kitchen.plane_names


def test_a_field_of_view_for_a_cook_who_is_not_there_is_refused():
    with pytest.raises(mz.InputError, match="sight: `cooks` takes cooks from 0 to 1"):
        kitchen_with(cooks=[2])
