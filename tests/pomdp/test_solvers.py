import csv

import jax
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mentalize.errors import InputError
from mentalize.formats.cassandra import read_pomdp
from mentalize.pomdp import point_based
from mentalize.pomdp.build import build_model
from mentalize.pomdp.solvers import solve


def model_of(transitions, sensing, reward, discount, **more):
    actions, states, observations = np.shape(sensing)
    return build_model(
        actions=range(actions),
        aspects={"state": range(states)},
        observations=range(observations),
        transitions=transitions,
        sensing=sensing,
        reward=reward,
        discount=discount,
        **more,
    )


def exhaustive(belief, transitions, sensing, reward, discount, depth):
    """The optimal value over `depth` steps, for beliefs that need not sum to 1."""
    if depth == 0:
        return 0
    after = np.einsum("...s,ast,ato->...aot", belief, transitions, sensing)
    later = exhaustive(after, transitions, sensing, reward, discount, depth - 1)
    return (belief @ reward.T + discount * (np.sum(later, -1) if depth > 1 else 0)).max(-1)


def random_arrays(seed):
    random = np.random.default_rng(seed)
    transitions = random.dirichlet([0.5] * 3, (2, 3))
    return transitions, random.dirichlet([0.5] * 2, (2, 3)), random.uniform(-1, 1, (2, 3))


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_point_based_value_matches_a_search_of_every_plan(seed):
    arrays = random_arrays(seed)
    found = solve(model_of(*arrays, 0.3), rounds=3)
    best = exhaustive(np.full(3, 1 / 3), *arrays, 0.3, depth=9)
    assert found.value == pytest.approx(best, abs=1e-4)
    assert found.value <= found.bound + 1e-6


def test_the_same_seed_gives_the_same_policy_and_it_works_under_jit():
    model = model_of(*random_arrays(0), 0.9)
    one, other = (solve(model, rounds=2, seed=3) for _ in range(2))
    assert np.array_equal(one.policy.vectors, other.policy.vectors)
    assert jax.jit(one.policy.value)(model.tables.start) == pytest.approx(one.value, rel=1e-5)
    assert model.actions[jax.jit(one.policy.action)(model.tables.start)] == one.action


def test_with_no_time_there_is_still_a_policy_and_its_value_is_a_lower_bound():
    model = model_of(*random_arrays(1), 0.9)
    assert solve(model, seconds=0).value <= solve(model, rounds=3).value + 1e-9


def test_without_a_discount_qmdp_needs_values_that_settle():
    half_a_chance = [[[0.5, 0.5], [0, 1]]], np.ones((1, 2, 1)), [[-1, -1]], 1.0
    ending = model_of(*half_a_chance, start=[1, 0], terminal=[False, True])
    assert solve(ending, "qmdp").value == pytest.approx(-2)
    with pytest.raises(InputError, match="needs a discount below 1"):
        solve(ending)
    with pytest.raises(InputError, match="do not settle"):
        solve(model_of(*half_a_chance), "qmdp")


def test_a_reward_a_hundred_right_choices_away_is_found():
    states = np.arange(101)
    transitions = np.zeros((2, 101, 101))
    transitions[states % 2, states, np.minimum(states + 1, 100)] = 1
    transitions[1 - states % 2, states, 0] = 1
    reward = np.tile(states == 100, (2, 1))
    lock = model_of(transitions, np.ones((2, 101, 1)), reward, 0.99, start=states == 0)
    assert solve(lock, rounds=40).value == pytest.approx(0.99**100 / 0.01, rel=1e-3)


def test_a_pool_that_starts_small_grows_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(point_based, "FIRST_PRODUCTS", 1)
    monkeypatch.setattr(point_based, "FIRST_GROWTH", 2)
    arrays = random_arrays(2)
    best = exhaustive(np.full(3, 1 / 3), *arrays, 0.3, depth=9)
    found = solve(model_of(*arrays, 0.3), rounds=5)
    assert found.rounds == 5
    assert found.value == pytest.approx(best, abs=1e-4)


def references(data):
    with (data / "pomdp" / "VALUES.tsv").open() as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


@pytest.mark.slow
def test_qmdp_matches_the_reference_on_all_public_models(data, cli):
    assert len(references(data)) == 24
    for name, row in references(data).items():
        (line,) = cli("solve", data / "pomdp" / name, "--solver", "qmdp", "--json").lines
        assert line["states"] == int(row["states"])
        assert line["value"] == pytest.approx(float(row["qmdp"]), rel=1e-4), name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rounds"), [("Hallway", 10), ("TagAvoid", 10), ("heavenhell", 60), ("iff", 4)]
)
def test_point_based_value_lies_within_sarsops_bounds(data, name, rounds):
    row = references(data)[f"{name}.pomdp"]
    lower, upper = float(row["sarsop_lower"]), float(row["sarsop_upper"])
    value = solve(read_pomdp(data / "pomdp" / row["file"]), rounds=rounds).value
    assert lower - 0.02 * abs(lower) <= value <= upper + 0.001
