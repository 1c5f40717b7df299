"""overcooked_ai's steps a second, for adapters.py."""

import random
import sys
import time

from overcooked_ai_py.mdp.actions import Action
from overcooked_ai_py.mdp.overcooked_mdp import OvercookedGridworld

layout, games, steps = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
world = OvercookedGridworld.from_layout_name(layout)
random.seed(0)
plays = [[random.choices(Action.ALL_ACTIONS, k=2) for _ in range(steps)] for _ in range(games)]
start = time.perf_counter()
for play in plays:
    state = world.get_standard_start_state()
    for actions in play:
        state, _ = world.get_state_transition(state, actions)
        world.lossless_state_encoding(state)
print(games * steps / (time.perf_counter() - start))
