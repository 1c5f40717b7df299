"""The planner: it draws the partner's goals from a mind, rolls its own options forward against
them, and takes the best. It needs no training."""

from functools import partial
from typing import ClassVar, NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float, Int, PRNGKeyArray

from mentalize.assistants.assistant import Decision
from mentalize.assistants.rollout import FREELY, LONGEST_HORIZON, Guess, Option, roll_out
from mentalize.kitchen.goals import WAIT, Goals, distances, with_ticket, would_act
from mentalize.kitchen.jobs import NO_JOB, cheapest, job_costs
from mentalize.kitchen.paths import FAR
from mentalize.kitchen.routes import steer
from mentalize.kitchen.state import State, View
from mentalize.kitchen.things import EMPTY, Action, Tile
from mentalize.kitchen.world import Kitchen
from mentalize.partners.traffic import Traffic, get_unstuck, no_traffic, watch

OTHER_GOALS = 3  # weighed beside its present goal and the scripted cook's
GUESSES = 4
# In errands: what another option must gain, lest it dither over the luck of the draws.
MARGIN = 0.03
PATIENCE = 25  # steps without an interaction, after which it does as a scripted cook would
PACE_MEMORY = 0.05  # the weight of the last step in a partner's measured pace


class Plan(NamedTuple):
    traffic: Traffic
    goal: Int[Array, ""]
    pace: Float[Array, " cook"]  # the share of steps in which each acts, when she has cause to
    waited: Int[Array, ""]  # steps with a job to do, since its last interaction


class Planner(eqx.Module):
    kitchen: Kitchen
    games_at_once: ClassVar[int] = 2  # its rollouts already fill a core's vector units

    def init(self, view: View, key: PRNGKeyArray) -> Plan:
        return Plan(no_traffic(view), jnp.int32(WAIT), jnp.ones(self.kitchen.cooks), jnp.int32(0))

    def act(
        self, memory: Plan, view: View, goals: Goals, key: PRNGKeyArray
    ) -> tuple[Plan, Decision]:
        kitchen, me = self.kitchen, view.cook
        guess_key, route_key = jax.random.split(key)
        plan = _take_stock(memory, view)
        traffic = plan.traffic
        state = with_ticket(view.state, goals.ticket.argmax())
        cost = job_costs(kitchen, state, traffic.idle)

        options, is_open = _options(kitchen, state, me, cost[me], plan.goal)
        guesses = _guesses(goals, jnp.where(traffic.idle, 0, plan.pace), me, guess_key)
        imagine = partial(roll_out, kitchen, view.state, me, traffic.still, goals.ticket)
        values = jax.vmap(jax.vmap(imagine, (None, 0)), (0, None))(options, guesses).mean(axis=1)
        values = jnp.where(is_open, values, -jnp.inf)

        # The first two options, the scripted cook's and its own present one, are the habit.
        habit = MARGIN * jnp.zeros(len(values)).at[0].set(1.0).at[1].set(1.2)
        is_dawdling = plan.waited > PATIENCE + 2 * kitchen.paths.span
        best = jnp.where(is_dawdling, 0, jnp.argmax(values + habit))
        goal, first_action = options.goal[best], options.first_action[best]

        likeliest = goals.p.argmax(axis=1)
        team = jnp.where(likeliest == kitchen.stations - 1, cheapest(cost), likeliest)
        actions = steer(kitchen, state, team.at[me].set(goal), traffic.stalled)
        actions = actions.at[me].set(jnp.where(first_action == FREELY, actions[me], first_action))
        traffic, action = get_unstuck(kitchen, traffic, view, goal, actions, route_key)
        has_job = cheapest(cost[me]) != WAIT
        waited = jnp.where(has_job & (action != Action.INTERACT), plan.waited + 1, 0)
        return Plan(traffic, goal, plan.pace, waited), Decision(action, goal, options.goal, values)


def _take_stock(plan: Plan, view: View) -> Plan:
    acted = view.state.actions != Action.WAIT
    pace = plan.pace + PACE_MEMORY * plan.traffic.expected * (acted - plan.pace)
    is_done = view.state.held[view.cook] != plan.traffic.held[view.cook]
    return Plan(watch(plan.traffic, view), jnp.where(is_done, WAIT, plan.goal), pace, plan.waited)


def _options(
    kitchen: Kitchen,
    state: State,
    me: Int[Array, ""],
    cost: Float[Array, " station"],
    present: Int[Array, ""],
) -> tuple[Option, Array]:
    """The scripted goal, its present one, a few others, and a step aside or a pause first."""
    walks = distances(kitchen, state)
    possible = (would_act(kitchen, state)[me] & (walks[me] < FAR)) | (cost < NO_JOB)
    scripted = cheapest(cost)
    present = jnp.where(possible[present], present, scripted)

    # Beyond its jobs, it may fetch what is not needed yet, or pass a thing over a counter.
    passes = (kitchen.tiles == Tile.COUNTER) & (state.held[me] != EMPTY)
    is_job = (cost < NO_JOB) & ~(passes & (cost > cost.min() + 1))
    onward = kitchen.paths.onward[Tile.BOARD if kitchen.is_salad else Tile.POT]
    promise = jnp.where(is_job, cost, NO_JOB + walks[me] + passes * (FAR + onward))
    stations = jnp.arange(kitchen.stations)
    is_new = possible & (stations != scripted) & (stations != present)
    score, others = jax.lax.top_k(jnp.where(is_new, -promise, -jnp.inf), OTHER_GOALS)

    firsts = jnp.array([Action.UP, Action.DOWN, Action.LEFT, Action.RIGHT, Action.WAIT])
    goal = jnp.concatenate([jnp.stack([scripted, present]), others, jnp.full(len(firsts), present)])
    first_action = jnp.concatenate([jnp.full(2 + OTHER_GOALS, FREELY), firsts])
    leads_on = kitchen.paths.moved[state.floor[me]] != state.floor[me]
    is_open = jnp.concatenate([jnp.ones(2, bool), score > -jnp.inf, leads_on, jnp.ones(1, bool)])
    return Option(goal, first_action), is_open


def _guesses(
    goals: Goals, pace: Float[Array, " cook"], me: Int[Array, ""], key: PRNGKeyArray
) -> Guess:
    """Evenly spread draws, since a few independent ones would often miss a likely goal."""
    goal_key, ticket_key, taste_key, pace_key = jax.random.split(key, 4)
    cooks, stations = goals.p.shape
    is_me = jnp.arange(cooks) == me

    def spread(p: Float[Array, " choice"], key: PRNGKeyArray) -> Int[Array, " guess"]:
        points = (jnp.arange(GUESSES) + jax.random.uniform(key, minval=0.25, maxval=0.75)) / GUESSES
        return jnp.sum(points[:, None] > jnp.cumsum(p[:-1]), axis=1)

    goal = jax.vmap(spread, out_axes=1)(goals.p, jax.random.split(goal_key, cooks))
    noise = jax.random.normal(taste_key, (GUESSES // 2, cooks, stations))
    taste = goals.taste + goals.taste_doubt * jnp.concatenate([noise, -noise])
    chance = jax.random.uniform(pace_key, (GUESSES, LONGEST_HORIZON, cooks))
    return Guess(
        goal=jnp.where(goal == stations - 1, WAIT, goal),
        ticket=spread(goals.ticket, ticket_key),
        taste=jnp.where(is_me[:, None], 0, taste),
        acts=is_me | (chance < pace),
    )
