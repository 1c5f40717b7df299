import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mentalize import load_kitchen
from mentalize.kitchen.blueprint import Blueprint
from mentalize.kitchen.goals import WAIT, distances, would_act
from mentalize.kitchen.paths import FAR
from mentalize.kitchen.skills import aim, skills_of

WALLED = ["XXXXXXX", "X1 X 2X", "B  X  B", "S  X  X", "XXXXXXX"]
TWO_POTS = ["XPXXPX", "O1  2D", "XXSXXX"]
compiled_aim = jax.jit(aim)


def aims(grid, rules="salad", lying=None, holds=None, at=(1, 1)):
    """Cook 0's possible skills, each with its cell and whether it ends there."""
    [other] = [(row.index("2"), y) for y, row in enumerate(grid) if "2" in row]
    kitchen = load_kitchen(
        Blueprint(
            rules=rules,
            grid=[row.replace("1", " ").replace("2", " ") for row in grid],
            cooks=[{"at": at, "holds": holds}, {"at": other}],
            items=[{"at": cell, "item": item} for cell, item in (lying or {}).items()],
        )
    )
    names, skills = skills_of(kitchen)
    goals, ends = jax.device_get(compiled_aim(kitchen.bare(), skills, kitchen.start(), 0))
    cells = list(kitchen.floorplan.stations)
    return {n: (cells[g], bool(e)) for n, g, e in zip(names, goals, ends, strict=True) if g != WAIT}


def test_the_papers_kitchen_has_twelve_skills():
    names, skills = skills_of(load_kitchen("reduced"))
    assert len(names) == skills.total == 12
    assert names[0] == "wait"


def test_chopping_fetches_the_food_then_lays_it_on_the_board_then_cuts():
    assert aims(WALLED, lying={(2, 0): "tomato"})["chop tomato"] == ((2, 0), False)
    assert aims(WALLED, holds="tomato")["chop tomato"] == ((0, 2), False)
    both = {(0, 2): "tomato", (1, 0): "tomato"}
    assert aims(WALLED, lying=both)["chop tomato"] == ((0, 2), True)


def test_nothing_can_be_done_with_food_beyond_the_wall():
    assert aims(WALLED, lying={(5, 0): "tomato"}) == {}


def test_a_thing_whose_place_is_out_of_reach_is_handed_over():
    skills = aims(WALLED, lying={(5, 0): "plate"}, holds="chopped tomato")
    assert skills["plate tomato"] == ((3, 1), True)


def test_full_hands_are_emptied_first_which_does_not_end_the_skill():
    skills = aims(WALLED, lying={(2, 4): "tomato"}, holds="lettuce")
    assert skills["chop tomato"] == ((1, 0), False)
    assert skills["put down"] == ((1, 0), True)


def test_passing_ends_on_a_shared_counter_and_never_takes_from_one():
    assert aims(WALLED, holds="plate")["pass plate"] == ((3, 1), True)
    assert "pass plate" not in aims(WALLED, lying={(3, 1): "plate"})


def test_a_food_goes_to_a_much_fuller_pot_unless_a_pot_is_named():
    skills = aims(TWO_POTS, "soup", {(4, 0): "mix of onion+onion"}, holds="onion", at=(2, 1))
    assert skills["add onion"] == ((4, 0), True)
    assert skills["use pot 1"] == ((1, 0), True)


def test_a_dish_can_wait_at_a_pot_that_is_still_empty():
    skills = aims(TWO_POTS, "soup", holds="dish")
    assert "take soup" not in skills
    assert skills["use pot 2"] == ((4, 0), True)


@pytest.mark.parametrize("name", ["advanced", "forced_coordination"])
@given(seed=st.integers(0, 2**31 - 1))
def test_a_skill_leads_only_to_a_station_in_reach_where_something_happens(name, seed):
    kitchen, random = load_kitchen(name), np.random.default_rng(seed)
    names, skills = skills_of(kitchen)
    state = kitchen.reset(jax.random.key(seed))
    for actions in random.choice(6, (60, 2), p=[0.15] * 4 + [0.4, 0]):
        state = kitchen.step(state, actions)[0]
    cook = seed % 2
    walk, acts = distances(kitchen, state)[cook], would_act(kitchen, state)[cook]
    goals = compiled_aim(kitchen.bare(), skills, state, cook).goal.tolist()
    assert goals[0] == WAIT
    for skill, goal in zip(names, goals, strict=True):
        assert goal == WAIT or (walk[goal] < FAR and (acts[goal] or skill.startswith("use pot")))
