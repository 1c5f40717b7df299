import json
from pathlib import Path

import pytest

import mentalize as mz
from mentalize.kitchen.sight import TICKET
from mentalize.kitchen.speech import message, tell_fact, tell_intention, transcribe
from mentalize.kitchen.things import CODES, item_named

SAMPLE = Path(__file__).parents[1] / "samples" / "spoken_1.jsonl"


@pytest.mark.parametrize(
    ("cell", "item", "timer", "text"),
    [
        ((3, 0), None, 0, "The pot at (3, 0) is empty."),
        ((3, 0), "mix of onion+tomato", 0, "The pot at (3, 0) holds onion + tomato."),
        ((3, 0), "soup of onion", 3, "The soup in the pot at (3, 0) is ready in 3 steps."),
        ((3, 0), "soup of onion", 0, "The soup in the pot at (3, 0) is ready."),
        ((0, 2), "onion", 0, "There is an onion on the counter at (0, 2)."),
    ],
)
def test_facts_are_told_in_short_sentences(cell, item, timer, text):
    kitchen = mz.load_kitchen("blind_spots")
    state, station = kitchen.start(), kitchen.floorplan.stations[cell]
    state = state._replace(
        items=state.items.at[station].set(CODES[item_named(item)] if item else 0),
        timers=state.timers.at[station].set(timer),
    )
    assert transcribe(kitchen, tell_fact(state, 0, station)).text == text


def test_the_order_an_intention_and_silence():
    kitchen = mz.load_kitchen("blind_spots")
    state, dishes = kitchen.start(), kitchen.floorplan.stations[0, 1]
    order = transcribe(kitchen, tell_fact(state, 0, TICKET))
    assert order.text == "The order is onion + onion + onion."
    intention = transcribe(kitchen, tell_intention(kitchen, state, 0, dishes))
    assert intention.text == "I will bring a dish."
    assert transcribe(kitchen, message()) is None
    unread = state._replace(tickets=state.tickets * 0 - 1)
    assert transcribe(kitchen, tell_fact(unread, 0, TICKET)) is None


def test_a_stored_game_keeps_its_messages_and_pays_for_them(tmp_path):
    (game,) = mz.load_games(SAMPLE)
    assert mz.replay(game).rewards.tolist() == [0, 0, 0, -1.5, 0, -1.5]
    mz.write_games(tmp_path / "again.jsonl", [game])
    written, stored = (json.loads(path.read_text()) for path in (tmp_path / "again.jsonl", SAMPLE))
    assert written["messages"] == stored["messages"]
    assert mz.replay(mz.load_games(tmp_path / "again.jsonl")[0]).score == -3


def test_without_a_field_of_view_messages_is_a_key_like_any_other(tmp_path):
    line = json.loads(SAMPLE.read_text()) | {"setup": {}, "messages": 7}
    (tmp_path / "old.jsonl").write_text(json.dumps(line))
    (game,) = mz.load_games(tmp_path / "old.jsonl")
    assert (game.key("messages"), mz.replay(game).score) == (7, 0)


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        (3, "expected a list"),
        ([{"step": 6, "cook": 0, "say": "intention"}], "message 0: the game has steps 0 to 5"),
        ([{"step": 1, "cook": 0, "say": "pot"}], "needs `at`"),
        ([{"step": 1, "cook": 0, "say": "order", "item": "stew"}], "unknown item 'stew'"),
    ],
)
def test_a_bad_message_is_refused_with_its_place(tmp_path, messages, cause):
    line = json.loads(SAMPLE.read_text()) | {"messages": messages}
    (tmp_path / "bad.jsonl").write_text(json.dumps(line))
    with pytest.raises(mz.InputError, match=f"line 1.*{cause}"):
        mz.load_games(tmp_path / "bad.jsonl")
