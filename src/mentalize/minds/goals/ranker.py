"""The mind `ranker`: a few small attention networks score each station from its cues."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import PRNGKeyArray
from pydantic import BaseModel, Field

from mentalize.kitchen.goals import Goals, name_goals
from mentalize.kitchen.state import View
from mentalize.kitchen.world import Kitchen
from mentalize.minds.goals.mind import with_wait
from mentalize.minds.goals.quirks import Quirks, correct, learn, no_quirks
from mentalize.partners.chooser import HEADS, Chooser
from mentalize.partners.cues import read_cues
from mentalize.partners.descent import Schedule, descend
from mentalize.partners.examples import Dropout, choice_loss, collect
from mentalize.partners.history import History, begin, remember
from mentalize.partners.lessons import Advance, Lesson
from mentalize.partners.noisy_walker import arrivals, hands

# Labels in hindsight are few and noisy, and a network soon learns them by heart.
IN_HINDSIGHT = partial(choice_loss, Dropout(0.15, 0.15)), Schedule(1500, 64, 5e-3, 0.3)
AS_RECORDED = partial(choice_loss, Dropout(0.0, 0.0)), Schedule(2000, 64, 8e-3, 0.03)


class RankerSize(BaseModel):
    width: int = Field(default=32, ge=8, le=512, multiple_of=HEADS)
    depth: int = Field(default=2, ge=1, le=8)
    members: int = Field(default=3, ge=1, le=32)

    def choosers(self, key: PRNGKeyArray) -> Chooser:
        """An untrained ensemble. Each of its arrays has a first axis of members."""
        keys = jax.random.split(key, self.members)
        return jax.vmap(partial(Chooser, self.width, self.depth))(keys)


class Ranking(NamedTuple):
    history: History
    quirks: Quirks
    goals: Goals


class Ranker(eqx.Module):
    kitchen: Kitchen
    choosers: Chooser  # an ensemble

    @jax.jit
    def init(self, view: View) -> Ranking:
        quirks = no_quirks(self.kitchen.cooks, self.kitchen.stations)
        return self._rank(begin(self.kitchen, view.state), quirks)

    @jax.jit
    def update(self, belief: Ranking, view: View) -> Ranking:
        before = belief.history.state
        arrived = arrivals(self.kitchen, before, view.state.actions)
        quirks = learn(belief.quirks, hands(before), arrived)
        return self._rank(remember(self.kitchen, belief.history, view.state), quirks)

    def goals(self, belief: Ranking) -> Goals:
        return belief.goals

    def _rank(self, history: History, quirks: Quirks) -> Ranking:
        cues = read_cues(self.kitchen, history)
        scores = jax.vmap(lambda chooser: chooser(cues))(self.choosers)
        stations, wait = jnp.exp(scores.stations).mean(0), jax.nn.sigmoid(scores.wait).mean(0)
        quirks, stations = correct(quirks, hands(history.state), cues, stations, 1 - wait)
        goals = name_goals(self.kitchen, history.state, with_wait(stations, wait))
        return Ranking(history, quirks, goals)


def fit_ranker(
    lessons: Sequence[Lesson], seed: int, effort: float, advance: Advance
) -> tuple[RankerSize, Chooser]:
    is_recorded = all(lesson.game.goals is not None for lesson in lessons)
    loss, schedule = AS_RECORDED if is_recorded else IN_HINDSIGHT
    size = RankerSize(members=1 if is_recorded else 3)
    examples = collect(lessons, advance=lambda share: advance(share / 5))
    start_key, *keys = jax.random.split(jax.random.key(seed), size.members + 1)
    untrained = size.choosers(start_key)

    def train(number: int) -> Chooser:
        chooser = jax.tree.map(lambda stack: stack[number], untrained)
        return descend(chooser, loss, examples, schedule.scaled(effort), keys[number], part)

    def part(share: float) -> None:
        advance(share * 4 / 5 / size.members)

    with ThreadPoolExecutor(size.members) as pool:
        members = list(pool.map(train, range(size.members)))
    return size, jax.tree.map(lambda *arrays: jnp.stack(arrays), *members)
