"""A mind for goals and beliefs together: a particle filter over what each partner remembers.

A particle is one story of what she noticed and forgot, with an exact belief about her goal. Her
actions weigh the stories: she does what would be useful if the kitchen were as she thinks.
"""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float, Int

from mentalize.kitchen.goals import WAIT, Goals, name_goals, ticket_prior, with_ticket
from mentalize.kitchen.rules import move
from mentalize.kitchen.sight import TICKET
from mentalize.kitchen.speech import message
from mentalize.kitchen.state import UNKNOWN, Message, State, View
from mentalize.kitchen.things import ITEMS, Action
from mentalize.kitchen.world import Kitchen
from mentalize.minds.goals.prior import choice_prior
from mentalize.partners.noisy_walker import action_chances, routes
from mentalize.partners.recollection import (
    Attention,
    Recollection,
    fact_values,
    go_and_look,
    hear,
    knowing_nothing,
    remember,
    sight_of,
    usual_attention,
)
from mentalize.partners.walker import pick

PARTICLES = 64
RATIONALITY = 2.5  # nats a wasted step
COURTESY = 0.3  # how much of a detour round another cook she reckons with
PAUSES = 0.15  # the share of steps in which she waits, though she has a goal
SLIPS = 0.08  # the share in which she does anything at all
KEEPS_GOAL = 0.93
# She may be less attentive than the kitchen says. This share of the stories reckons with it.
ABSENT_MINDED = 0.15
MORE_FORGETFUL = 0.1  # at most
RETHINK = 0.03  # each step's chance that a story draws her attention, or a secret ticket, afresh
VALUES = len(ITEMS) + 1  # that a fact can have; the last is UNKNOWN


class Story(NamedTuple):
    recollection: Recollection
    attention: Attention
    goal: Float[Array, " station"]
    fresh_goal: Float[Array, " station"]  # what she would choose if she chose now
    chances: Float[Array, "action station"]  # of her next action, under each goal


class Luck(NamedTuple):
    """A story's uniform draws for one step."""

    facts: Float[Array, " station"]
    walk: Float[Array, ""]
    attention: Float[Array, " 4"]
    ticket: Float[Array, " 2"]
    survival: Float[Array, ""]


class Reading(NamedTuple):
    """All that the mind holds. `stories` has the leading axes of `weights`."""

    cook: Int[Array, ""]
    own: Recollection  # the kitchen, as the mind's own cook knows it
    stories: Story
    weights: Float[Array, "partner story"]

    @property
    def partners(self) -> Int[Array, " partner"]:
        """The other seats, from the next one on."""
        cooks = len(self.own.unseen)
        return (self.cook + jnp.arange(1, cooks)) % cooks

    @property
    def beliefs(self) -> Float[Array, "partner station value"]:
        """What she thinks is at each station; in the last place, which ticket is up."""
        values = fact_values(self.stories.recollection.state) % VALUES
        return jnp.einsum("pk,pksv->psv", self.weights, jax.nn.one_hot(values, VALUES))

    @property
    def knows(self) -> Float[Array, "partner station"]:
        """The chance that she has each fact as the mind's own cook has it."""
        agrees = fact_values(self.stories.recollection.state) == fact_values(self.own.state)
        return jnp.einsum("pk,pks->ps", self.weights, agrees)

    def likeliest(self, partner: int = 0) -> State:
        """Her picture of the kitchen, with the likeliest value of each fact."""
        states = jax.tree.map(lambda rows: rows[partner], self.stories.recollection.state)
        weights = self.weights[partner]
        has_it = fact_values(states) % VALUES == self.beliefs[partner].argmax(axis=1)
        story = jnp.argmax(has_it * weights[:, None], axis=0)
        stations = jnp.arange(len(story))
        return jax.tree.map(lambda rows: rows[weights.argmax()], states)._replace(
            items=states.items[story, stations],
            timers=states.timers[story, stations],
            tickets=states.tickets[story[TICKET]],
        )


class Joint(eqx.Module):
    kitchen: Kitchen
    one_game_at_a_time: ClassVar[bool] = True

    def init(self, view: View) -> Reading:
        return self.tell(self.begin(view), message())

    def update(self, belief: Reading, view: View) -> Reading:
        return self.tell(self.watch(belief, view), message())

    @jax.jit
    def begin(self, view: View) -> Reading:
        """Like `watch`, for the first state."""
        kitchen = self.kitchen
        own = remember(kitchen, knowing_nothing(kitchen, view), view)
        weights = jnp.full((kitchen.cooks - 1, PARTICLES), 1 / PARTICLES)
        reading = Reading(view.cook, own, None, weights)  # type: ignore[arg-type]
        nothing = jnp.zeros((len(Action), kitchen.stations))

        def start(her: Int[Array, ""], luck: Luck) -> Story:
            blank = knowing_nothing(kitchen, kitchen.view(own.state, her))
            story = Story(blank, self._attention(her, luck), nothing[0], nothing[0], nothing)
            return self._look(her, story, own.state, luck)

        return reading._replace(stories=_for_each_story(start)(reading.partners, _luck(view)))

    @jax.jit
    def watch(self, belief: Reading, view: View) -> Reading:
        """The first half of a step: everybody has acted and looked. `tell` must follow."""
        own = remember(self.kitchen, belief.own, view)
        watched = view.sees_cook & (belief.own.unseen == 0)
        luck = _luck(view)
        evidence = _for_each_story(partial(_evidence, view.state.actions, watched))
        stories, likelihood = evidence(belief.partners, belief.stories)
        stories, weights = jax.vmap(_resample)(stories, belief.weights * likelihood, luck)
        follow = _for_each_story(partial(self._follow, own))
        return Reading(view.cook, own, follow(belief.partners, stories, luck), weights)

    @jax.jit
    def tell(self, belief: Reading, spoken: Message) -> Reading:
        """The second half: they hear `spoken`, which may be silence, and choose their goals."""

        def told(her: Int[Array, ""], story: Story) -> Story:
            return self._ponder(her, story._replace(recollection=hear(story.recollection, spoken)))

        return belief._replace(stories=_for_each_story(told)(belief.partners, belief.stories))

    @jax.jit
    def goals(self, belief: Reading) -> Goals:
        kitchen, state = self.kitchen, belief.own.state
        ticket = ticket_prior(kitchen, state)
        # A ticket that its own cook has not read is more likely what the partners think it is.
        votes = belief.beliefs[:, TICKET, : len(ticket)] + 1 / PARTICLES
        ticket *= votes.prod(axis=0)
        p = choice_prior(kitchen, with_ticket(state, ticket.argmax()))
        theirs = jnp.einsum("pk,pks->ps", belief.weights, belief.stories.goal)
        return name_goals(kitchen, state, p.at[belief.partners].set(theirs), ticket / ticket.sum())

    def _attention(self, her: Int[Array, ""], luck: Luck) -> Attention:
        usual = usual_attention(self.kitchen, her)
        kind, misses, forgets = luck.attention[1:]
        is_worse = (kind < ABSENT_MINDED) & sight_of(self.kitchen).is_limited[her]
        return Attention(
            usual.notices * (1 - is_worse * jnp.sqrt(misses)),
            usual.forgets + is_worse * MORE_FORGETFUL * forgets**2,
        )

    def _follow(self, own: Recollection, her: Int[Array, ""], story: Story, luck: Luck) -> Story:
        """One more step of a story. Out of the mind's sight, she walks on as it predicts."""
        before = story.recollection.state
        action = pick(story.chances @ story.goal, luck.walk)
        is_her = jnp.arange(self.kitchen.cooks) == her
        walked = move(self.kitchen, before, jnp.where(is_her, action, Action.WAIT))
        is_hidden = is_her & (own.unseen > 0)
        truth = own.state._replace(
            floor=jnp.where(is_hidden, walked.floor, own.state.floor),
            facing=jnp.where(is_hidden, walked.facing, own.state.facing),
        )
        changes, fresh = luck.attention[0] < RETHINK, self._attention(her, luck)
        story = story._replace(
            attention=jax.tree.map(partial(jnp.where, changes), fresh, story.attention),
            goal=story.goal * (truth.held[her] == before.held[her]),
        )
        return self._look(her, story, truth, luck)

    def _look(self, her: Int[Array, ""], story: Story, truth: State, luck: Luck) -> Story:
        kitchen, thinks = self.kitchen, story.recollection.state.tickets
        rethinks, drawn = luck.ticket
        drawn = (drawn * len(kitchen.recipes.values)).astype(thinks.dtype)
        guess = jnp.where((thinks == UNKNOWN) | (rethinks < RETHINK), drawn, thinks)
        truth = truth._replace(tickets=jnp.where(truth.tickets == UNKNOWN, guess, truth.tickets))
        view = kitchen.view(truth, her)
        seen = remember(kitchen, story.recollection, view, story.attention, luck.facts)
        return story._replace(recollection=seen)

    def _ponder(self, her: Int[Array, ""], story: Story) -> Story:
        """Her goal and next action, in the kitchen that she believes in.

        She drops a goal as far as it has lost its appeal. Going to look counts as `wait`.
        """
        kitchen, state = self.kitchen, story.recollection.state
        assumed = with_ticket(state, ticket_prior(kitchen, state).argmax())
        fresh = choice_prior(kitchen, assumed)[her]
        looks, glance = go_and_look(kitchen, story.recollection, her, fresh[WAIT] < 0.5)
        fresh = jnp.where(looks, SLIPS * fresh, fresh).at[WAIT].add(looks * (1 - SLIPS))
        kept = KEEPS_GOAL * story.goal * jnp.minimum(fresh / (story.fresh_goal + 1e-9), 1)

        walking = action_chances(routes(kitchen, state).cost(COURTESY), RATIONALITY)[her]
        waiting = jax.nn.one_hot(Action.WAIT, len(Action))
        chances = (1 - PAUSES) * walking + PAUSES * waiting[:, None]
        chances = chances.at[:, WAIT].set(
            jnp.where(looks, jax.nn.one_hot(glance, len(Action)), waiting)
        )
        return story._replace(
            goal=kept + (1 - kept.sum()) * fresh,
            fresh_goal=fresh,
            chances=(1 - SLIPS) * chances + SLIPS / len(Action),
        )


def _for_each_story(function: Callable) -> Callable:
    """Map a function of a partner's seat and of things that each of her stories has."""
    return jax.vmap(lambda her, *own: jax.vmap(partial(function, her))(*own))


def _luck(view: View) -> Luck:
    """For every story of every partner. A mind is given no key: same views, same belief."""
    key = jax.random.fold_in(jax.random.key(0), view.state.time)
    partners, stations = len(view.sees_cook) - 1, len(view.sees_station)
    draws = jax.random.uniform(key, (partners, PARTICLES, 8 + stations))
    return Luck(draws[..., 8:], draws[..., 0], draws[..., 1:5], draws[..., 5:7], draws[..., 7])


def draw_stories(
    weights: Float[Array, " story"], count: int, luck: Float[Array, ""]
) -> Int[Array, " count"]:
    """Evenly spread draws, since independent ones would often miss a likely story."""
    return jax.vmap(pick, (None, 0))(weights, (jnp.arange(count) + luck) / count)


def _evidence(
    actions: Int[Array, " cook"], watched: Bool[Array, " cook"], her: Int[Array, ""], story: Story
) -> tuple[Story, Float[Array, ""]]:
    """Bayes' rule for her goal, and the story's likelihood."""
    joint = story.goal * jnp.where(watched[her], story.chances[actions[her]], 1)
    return story._replace(goal=joint / joint.sum()), joint.sum()


def _resample(
    stories: Story, weights: Float[Array, " story"], luck: Luck
) -> tuple[Story, Float[Array, " story"]]:
    """Systematically, when fewer than half of the stories count."""
    weights /= weights.sum()
    is_due = 1 / jnp.square(weights).sum() < PARTICLES / 2
    drawn = draw_stories(weights, PARTICLES, luck.survival[0])
    kept = jnp.where(is_due, drawn, jnp.arange(PARTICLES))
    return jax.tree.map(lambda rows: rows[kept], stories), jnp.where(is_due, 1 / PARTICLES, weights)
