import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from mentalize.errors import InputError
from mentalize.minds.beliefs.attribution import Walk, attribute, weigh_choices
from mentalize.pomdp.build import build_model

# Three steps of a noisy world and then the end, so that every plan can be searched.
STEPS = 3


def staged(seed):
    random = np.random.default_rng(seed)
    stage = np.eye(STEPS + 1, k=1)
    stage[-1, -1] = 1
    transitions = np.stack([np.kron(stage, t) for t in random.dirichlet([1, 1], (2, 2))])
    sensing = np.tile(random.dirichlet([1, 1], (2, 2)), (1, STEPS + 1, 1))
    going = np.repeat(np.arange(STEPS + 1) < STEPS, 2)
    model = build_model(
        actions=["a", "b"],
        aspects={"step": range(STEPS + 1), "fact": ["no", "yes"]},
        observations=["x", "y"],
        transitions=transitions,
        sensing=sensing,
        reward=0,
        terminal=~going,
        discount=0.9,
    )
    first = np.kron(np.eye(STEPS + 1)[0], [[0.2, 0.8], [0.7, 0.3]])
    return model, transitions, sensing, first, random.normal(size=(3, 2, len(going)))


@settings(max_examples=5)
@given(st.integers(0, 1000))
def test_posterior_matches_a_search_of_every_plan(seed):
    model, transitions, sensing, first, desires = staged(seed)

    def after(belief, action, seen):
        return belief @ transitions[action] * sensing[action, :, seen]

    def values(belief, reward, left):
        later = [
            sum(values(after(belief, a, z), reward, left - 1).max() for z in (0, 1) if left > 1)
            for a in (0, 1)
        ]
        return reward @ belief + 0.9 * np.array(later)

    walks = [Walk(first, [0, 1, 1], [1, 0]), Walk(first, [1], [0])]
    prior = np.array([1.0, 2.0, 3.0])
    expected = np.ones((2, 2, 3)) * prior
    for w, f, d in np.ndindex(expected.shape):
        belief = first[f]
        for step, action in enumerate(walks[w].actions):
            expected[w, f, d] *= softmax(2 * values(belief, desires[d], STEPS - step))[action]
            belief = after(belief, action, [*walks[w].observations, 0][step])
            belief /= belief.sum()
    expected /= expected.sum(axis=(1, 2), keepdims=True)
    found = attribute(weigh_choices(model, walks, desires, resolution=1e-6), 2.0, prior)
    assert np.asarray(found) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"actions": [0, 2]}, "actions below 2"),
        ({"observations": []}, "an observation after each"),
        ({"first_beliefs": np.ones((1, 8))}, "sum to 1"),
    ],
)
def test_a_bad_walk_is_refused(change, message):
    model, _, _, first, desires = staged(0)
    with pytest.raises(InputError, match=message):
        weigh_choices(model, [Walk(first, [0, 1], [0])._replace(**change)], desires)
