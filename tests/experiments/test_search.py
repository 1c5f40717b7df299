import pytest

import mentalize as mz
from mentalize.experiments.search import neediest


@pytest.mark.slow
def test_the_search_prefers_a_secret_to_a_kitchen_with_nothing_to_infer():
    secret = mz.load_kitchen("secret_order").blueprint.model_copy(update={"steps": 130})
    open_book = secret.model_copy(update={"tickets": type(secret.tickets)()})
    [(best, comparison)] = neediest([open_book, secret], 1, games=4)
    assert best == secret
    assert comparison.need.mean > 0
