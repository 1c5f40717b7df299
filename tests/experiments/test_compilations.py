"""Compiling takes far longer than running, so the number of compilations is capped."""

from contextlib import contextmanager

import jax
import numpy as np
import pytest

import mentalize as mz
from mentalize.experiments.inference import infer

pytestmark = pytest.mark.slow


@contextmanager
def at_most(limit):
    compiled = []

    def note(event, seconds, **details):
        if event == "/jax/core/compile/backend_compile_duration":
            compiled.append(details)

    jax.monitoring.register_event_duration_secs_listener(note)
    try:
        yield compiled
    finally:
        jax.monitoring.unregister_event_duration_listener(note)
    assert len(compiled) <= limit, compiled


def test_a_compilation_is_noticed():
    with at_most(1) as compiled:
        jax.jit(lambda x: x + 1)(np.zeros(3))
    assert len(compiled) == 1


def test_inferring_compiles_once_for_all_lengths_and_kitchens_of_one_size():
    def read(name, steps):
        actions = np.random.default_rng(0).integers(6, size=(steps, 2), dtype=np.int8)
        list(infer([mz.Game(name, mz.load_kitchen(name).blueprint, actions)]))

    with at_most(15):
        read("cramped_room", 7)
    with at_most(0):
        read("cramped_room", 700)
        read("counter_circuit", 33)


def test_playing_compiles_once_for_all_lengths_seats_and_kitchens_of_one_size():
    def play(name, steps, seat, seed):
        kitchen = mz.load_kitchen(name).blueprint.model_copy(update={"steps": steps})
        list(mz.play(mz.load_team(mz.load_kitchen(kitchen), seat=seat), 1, seed))

    with at_most(25):
        play("cramped_room", 3, 0, 0)
    with at_most(0):
        play("coordination_ring", 20, 1, 5)


def test_telling_compiles_once_for_all_costs_and_seeds():
    scenario, speaker = mz.load_scenario("what"), mz.load_speaker()
    with at_most(20):
        list(mz.simulate(scenario, speaker, 1))
    with at_most(0):
        list(mz.simulate(scenario.changed(message_cost=4), speaker, 3, seed=9))
