"""Her depth-2 choice on pomdp-py's belief update. `telling.py` runs it in its own environment."""

import json
import sys
import time

import numpy as np
import pomdp_py

target, sensing, reward, mdp, start = (array.tolist() for array in np.load(sys.argv[1]).values())


class Moves(pomdp_py.TransitionModel):
    def probability(self, next_state, state, action):
        return float(target[action][state] == next_state)


class Senses(pomdp_py.ObservationModel):
    def probability(self, observation, next_state, action):
        return sensing[next_state][observation]


def value(belief, action):
    total = sum(belief[state] * reward[action][state] for state in belief)
    for observation in range(len(sensing[0])):
        after = pomdp_py.update_histogram_belief(
            belief, action, observation, Senses(), Moves(), normalize=False
        )
        total += max(sum(after[state] * later[state] for state in after) for later in mdp)
    return total


begun = time.perf_counter()
belief = pomdp_py.Histogram(dict(enumerate(start)))
values = [value(belief, action) for action in range(len(target))]
print(json.dumps({"seconds": time.perf_counter() - begun, "values": values}))
