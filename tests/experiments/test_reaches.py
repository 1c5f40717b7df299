from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.spatial.transform import Rotation

from mentalize.experiments import reaches
from mentalize.formats.movements import read_recording
from mentalize.minds.reach.fitting import chances, examples, fit, without_habit
from mentalize.minds.reach.recorded import track
from mentalize.minds.reach.tracker import DEFAULTS

BUTTONS = {"left": [-650, -430], "right": [650, -430]}


@pytest.fixture(scope="module")
def recording(data):
    return read_recording(data / "reaches" / "reaches.csv", BUTTONS)


@pytest.fixture(scope="module")
def task(recording):
    return examples(recording, skip_start=50, skip_end=250)


def test_the_task_has_the_published_samples_and_baseline(recording, task):
    assert len(task.rows) == 19_321
    nearest = (recording.at[task.rows, 0] > 0) == task.chosen
    assert nearest.mean() == pytest.approx(0.628, abs=0.002)


def test_on_unseen_people_it_beats_the_logistic_baseline_by_motion_alone(recording, task):
    held_out, unit = reaches.units(recording)
    result = reaches.cross_validate(without_habit(task), unit)
    assert held_out == "person"
    assert result.accuracy > 0.696
    assert result.log_loss < 0.59


def test_on_unseen_people_their_earlier_movements_add_to_that(recording, task):
    result = reaches.cross_validate(task, reaches.units(recording)[1])
    assert result.accuracy >= 0.71
    assert result.log_loss <= 0.57


def test_beliefs_never_read_the_chosen_target(recording):
    habitual = DEFAULTS._replace(habit=2.0)
    flipped = replace(recording, chosen=1 - recording.chosen)
    assert np.array_equal(track(flipped, habitual), track(recording, habitual))


def test_the_defaults_are_the_fit_to_these_recordings_without_habit(task):
    assert fit(without_habit(task)) == pytest.approx(DEFAULTS, rel=0.1)


@pytest.mark.parametrize("habit", [-1.0, 1.0])
def test_fitting_recovers_the_constants_that_drew_the_choices(task, habit):
    truth = DEFAULTS._replace(resolve=0.5, turn=1.0, habit=habit)
    right = np.asarray(chances(task, truth))[:, 1]
    drawn = (np.random.default_rng(0).random(len(right)) < right).astype(int)
    found = fit(task._replace(chosen=drawn))
    assert (found.resolve, found.turn, found.habit) == pytest.approx((0.5, 1.0, habit), rel=0.3)


def test_unit_and_rotation_barely_change_real_beliefs(recording):
    turn = Rotation.from_rotvec([0.3, 1, 2]).as_matrix() / 3780
    other = replace(recording, at=recording.at @ turn, scenes=recording.scenes @ turn)
    assert np.abs(track(other) - track(recording)).max() < 0.01


def test_half_the_sample_rate_barely_changes_real_beliefs(data, recording, tmp_path):
    samples = pl.read_csv(data / "reaches" / "reaches.csv")
    kept = samples.select(pl.int_range(pl.len()).over("person", "reach") % 2 == 0).to_series()
    samples.filter(kept).write_csv(tmp_path / "half.csv")
    half = track(read_recording(tmp_path / "half.csv", BUTTONS))
    assert np.abs(half - track(recording)[kept.to_numpy()]).max(axis=1).mean() < 0.025
