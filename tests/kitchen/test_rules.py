"""The rules, on small cases worked out by hand and against a plain reference."""

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mentalize as mz
from mentalize.kitchen.blueprint import Blueprint
from mentalize.kitchen.things import ITEMS

ROOM = ["XXPXX", "O  2O", "X1  X", "XDXSX"]
THREE_ONIONS = "U" + "LIRUI" * 3


def play(grid, *moves, rules="soup", **fields):
    """The kitchen, its last state, and each step's reward and `done`."""
    kitchen = mz.load_kitchen(Blueprint(rules=rules, grid=grid, **fields))
    state, rewards, dones = kitchen.start(), [], []
    for joint in zip(*(row.ljust(max(map(len, moves)), ".") for row in moves), strict=True):
        state, reward, done = kitchen.step(state, np.array(["UDLRI.".index(a) for a in joint]))
        rewards.append(float(reward))
        dones.append(bool(done))
    return kitchen, state, rewards, dones


def cells(kitchen, state):
    return [tuple(cell) for cell in np.asarray(kitchen.floor_xy)[state.floor].tolist()]


def hands(state):
    return [ITEMS[code].name for code in state.held]


def test_cooks_who_swap_places_both_stay_put_but_turn():
    kitchen, state, *_ = play(["XXXX", "X12X", "XXXX"], "R", "L")
    assert cells(kitchen, state) == [(1, 1), (2, 1)]
    assert state.facing.tolist() == [3, 2]


def test_a_cook_may_follow_another_into_the_cell_she_leaves():
    kitchen, state, *_ = play(["XXXXX", "X12 X", "XXXXX"], "R", "R")
    assert cells(kitchen, state) == [(2, 1), (3, 1)]


def test_when_two_collide_a_third_cook_stays_too():
    kitchen, state, *_ = play(["XXXXXXX", "X1 23 X", "XXXXXXX"], "R", "L", "R")
    assert cells(kitchen, state) == [(1, 1), (3, 1), (4, 1)]


@pytest.mark.parametrize(("ticks", "holds"), [(19, "dish"), (20, "soup of onion+onion+onion")])
def test_a_soup_takes_twenty_ticks_from_the_step_of_its_third_onion(ticks, holds):
    fetch = "LDDIURU"
    _, state, *_ = play(ROOM, THREE_ONIONS + fetch.ljust(ticks - 1, ".") + "I", "")
    assert hands(state)[0] == holds


def test_interactions_go_in_cook_order_so_one_step_can_pass_a_thing():
    grid = ["XOXOX", "X1X2X", "XXXXX"]
    assert hands(play(grid, "IRI", ".LI")[1]) == ["nothing", "onion"]
    assert hands(play(grid, ".RI", "ILI")[1]) == ["nothing", "nothing"]


def test_a_wall_holds_nothing():
    assert hands(play(["#O#", "#1#", "###"], "ILI")[1]) == ["onion"]


@pytest.mark.parametrize(("food", "score"), [("L", 7), ("R", 0)])
def test_under_orders_a_pot_is_started_by_hand_and_only_an_order_scores(food, score):
    grid = ["XXPXX", "O 1 T", "XDSXX"]
    back = {"L": "R", "R": "L"}[food]
    order = {"ingredients": ["onion"], "value": 7, "time": 3}
    moves = food + "I" + back + "UII" + "LDIRU" + "." * 20 + "IDI"
    _, state, rewards, _ = play(grid, moves, rules="orders", orders=[order])
    assert (sum(rewards), hands(state)) == (score, ["nothing"])


def test_a_salad_pays_ten_a_subgoal_and_one_at_its_end():
    grid = ["XtlpX", "X1  S", "XBBXX"]
    moves = "IDII" + "RUIDII" + "RUI" + "LDI" + "LDI" + "RRI"
    _, _, rewards, dones = play(grid, moves, rules="salad")
    assert [reward for reward in rewards if reward] == [10, 10, 10, 11]
    assert dones == [False] * (len(moves) - 1) + [True]


def test_half_a_salad_cannot_be_delivered():
    _, state, rewards, _ = play(["XtplX", "X1  S", "XBXXX"], "IDIIRUILDIRRI", rules="salad")
    assert (sum(rewards), hands(state)) == (10, ["plate of tomato"])


def test_serving_the_wanted_soup_brings_up_the_next_ticket():
    fields = {
        "rules": "orders",
        "orders": [{"ingredients": ["onion"]}, {"ingredients": ["tomato"]}],
        "cooks": [{"at": [1, 1], "holds": "soup of tomato"}],
    }
    grid = ["XSX", "X X", "XXX"]
    _, state, rewards, _ = play(grid, "I", tickets={"queue": [1, 0]}, **fields)
    assert (rewards, state.tickets[0]) == ([20], 0)
    _, state, rewards, _ = play(grid, "I", tickets={"queue": [0, 1]}, **fields)
    assert (rewards, state.tickets[0]) == ([0], 0)


def reference_soup(grid, moves):
    """The 2019 rules, written plainly. Returns the cooks' cells, their hands, and the score."""
    tiles = {(x, y): tile for y, row in enumerate(grid) for x, tile in enumerate(row)}
    at = [cell for digit in "12" for cell, tile in tiles.items() if tile == digit]
    steps = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}
    facing, held, lying, onions, ticks, score = ["U", "U"], [None, None], {}, 0, 0, 0

    def ahead(cook):
        return tuple(np.add(at[cook], steps[facing[cook]]).tolist())

    for joint in zip(*moves, strict=True):
        for cook in (cook for cook in (0, 1) if joint[cook] == "I"):
            cell, tile, thing = ahead(cook), tiles[ahead(cook)], held[cook]
            if tile == "X" and (thing is None or lying.get(cell) is None):
                held[cook], lying[cell] = lying.get(cell), thing
            elif tile in "OD" and thing is None:
                held[cook] = {"O": "onion", "D": "dish"}[tile]
            elif tile == "P" and thing == "onion" and onions < 3:
                held[cook], onions = None, onions + 1
            elif tile == "P" and thing == "dish" and ticks >= 20:
                held[cook], onions, ticks = "soup", 0, 0
            elif tile == "S" and thing == "soup":
                held[cook], score = None, score + 20
        facing = [a if a in steps else was for a, was in zip(joint, facing, strict=True)]
        to = [ahead(c) if joint[c] in steps and tiles[ahead(c)] in " 12" else at[c] for c in (0, 1)]
        if to[0] != to[1] and to != at[::-1]:
            at = to
        ticks += onions == 3
    return at, held, score


@given(st.lists(st.tuples(*[st.sampled_from("UDLRII.")] * 2), min_size=20, max_size=80))
def test_the_step_agrees_with_a_plain_reference(joints):
    first, second = map("".join, zip(*joints, strict=True))
    opening = THREE_ONIONS + "LDDIURU" + "." * 10
    moves = opening + first, "." * len(opening) + second
    kitchen, state, rewards, _ = play(ROOM, *moves)
    held = [ITEMS[code].short_name for code in state.held]
    assert (cells(kitchen, state), held, sum(rewards)) == reference_soup(ROOM, moves)


@pytest.mark.parametrize(("name", "count"), [("reduced", 6400), ("advanced", 14400)])
def test_the_papers_levels_have_its_numbers_of_distinct_starts(name, count):
    kitchen = mz.load_kitchen(name)
    states = jax.vmap(kitchen.start)(np.arange(kitchen.starts.total))
    assert len(np.unique(np.c_[states.floor, states.items], axis=0)) == len(states.time) == count


def test_a_view_hides_the_ticket_from_a_cook_who_cannot_read_it():
    kitchen = mz.load_kitchen("secret_order")
    state = kitchen.reset(jax.random.key(0))
    other = state._replace(tickets=1 - state.tickets)
    assert jax.tree.all(jax.tree.map(np.array_equal, *(kitchen.view(s, 0) for s in (state, other))))
    same = (kitchen.observe(state) == kitchen.observe(other)).all(axis=(1, 2, 3))
    assert same.tolist() == [True, False]
