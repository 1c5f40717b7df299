import jax.numpy as jnp
import numpy as np

from mentalize.assistants.messages import best_message, weigh_messages

KNOWS, WEIGHTS = jnp.array([True, False]), jnp.array([3.0, 1.0])
TELLS, COSTS = jnp.array([False, True]), jnp.array([0.0, 1.0])


def test_a_message_is_worth_the_loss_it_averts_less_its_cost():
    values = weigh_messages(
        KNOWS, WEIGHTS, TELLS, COSTS, lambda knows, told: -8.0 * ~(knows | told)
    )
    np.testing.assert_allclose(values, [-2, -1])
    assert best_message(values) == 1


def test_waiting_pays_only_if_her_next_move_will_show_what_she_knows():
    def outcome(knows, told, telltale):
        # The follow-ups: say nothing, or tell her later, at a cost of 1 and a delay of 0.5.
        returns = jnp.where(knows | told, jnp.array([0, -1]), jnp.array([-8, -1.5]))
        return jnp.eye(2)[(knows & telltale).astype(int)][:, None] * returns

    shown = weigh_messages(KNOWS, WEIGHTS, TELLS, COSTS, lambda k, t: outcome(k, t, True))
    hidden = weigh_messages(KNOWS, WEIGHTS, TELLS, COSTS, lambda k, t: outcome(k, t, False))
    np.testing.assert_allclose(shown, [-0.375, -1])
    np.testing.assert_allclose(hidden, [-1.125, -1])


def test_ties_go_to_silence():
    assert best_message(jnp.array([-3.0, -2.99999, -4.0])) == 0
