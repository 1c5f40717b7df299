"""However a user's file is damaged, reading it gives a result or one clear message."""

import json
import os
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st

import mentalize as mz
from mentalize.formats.study import load_study

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "tests" / "samples"
KITCHENS = ROOT / "src" / "mentalize" / "kitchen" / "kitchens"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 40))
HAND = "person,trial,t,x,y,chosen\nann,1,0,0,0,a\nann,1,0.1,1,2,a\nbo,1,0,3,3,b\nbo,1,0.2,2,1,b\n"
TIGER = """discount: 0.95\nvalues: reward\nstates: left right\nactions: listen open
observations: 2\nstart: 0.5 0.5\nT: listen\nidentity\nT: open\nuniform
O: * : left\n0.85 0.15\nO: * : right : 0 0.15\nO: * : right : 1 0.85\nR: listen : * : * : * -1
"""


def replayed(path):
    return [mz.replay(game) for game in mz.load_games(path)]


def mind_of(path):
    return mz.load_mind(str(path.parent), mz.load_kitchen("cramped_room"))


def assistant_of(path):
    return mz.load_team(mz.load_kitchen("reduced"), str(path.parent))


def first_lines(path, count):
    return "".join(path.read_text().splitlines(keepends=True)[:count])


# The file's name, its reader, and its text or source, given the folder of public data.
FILES = {
    "kitchen.toml": (mz.load_kitchen, lambda _: SAMPLES / "kitchen_1.toml"),
    "sight.toml": (mz.load_kitchen, lambda _: KITCHENS / "blind_spots.toml"),
    "salad.toml": (mz.load_kitchen, lambda _: KITCHENS / "advanced.toml"),
    "maze.toml": (mz.load_scenario, lambda _: SAMPLES / "scenario_1.toml"),
    "task.toml": (mz.load_scenario, lambda _: SAMPLES / "task_1.toml"),
    "study.toml": (load_study, lambda _: SAMPLES / "study_1.toml"),
    "constants.toml": (mz.load_constants, lambda _: SAMPLES / "hand_constants_1.toml"),
    "games.jsonl": (replayed, lambda _: first_lines(SAMPLES / "games_1.jsonl", 1)),
    "spoken.jsonl": (replayed, lambda _: SAMPLES / "spoken_1.jsonl"),
    "description.json": (mind_of, lambda _: SAMPLES / "weights_1" / "description.json"),
    "run.json": (assistant_of, lambda _: SAMPLES / "run-format-1" / "run.json"),
    "hand.csv": (lambda path: mz.read_recording(path, {"a": [1, 0], "b": [0, 1]}), lambda _: HAND),
    "tiger.pomdp": (mz.read_pomdp, lambda _: TIGER),
    "kitchen.layout": (
        mz.load_kitchen,
        lambda data: data() / "layouts" / "bonus_order_test.layout",
    ),
    "level.txt": (mz.load_kitchen, lambda data: min((data() / "layouts").glob("gym*/*.txt"))),
    "2019.csv": (replayed, lambda data: first_lines(data() / "overcooked_logs/trials_2019.csv", 3)),
    "2020.csv": (replayed, lambda data: first_lines(data() / "overcooked_logs/trials_2020.csv", 3)),
}
ODD_VALUES = st.sampled_from(
    [0, -1, 3, 10**12, 2**70, 0.5, 1e300, float("nan"), True, "", "x", "1", "\0", "\n", [], [[]]]
) | st.sampled_from([[0], [-1, -1], [99, 99], [0, 0, 0], ["x"], [{}], {}, {"x": 1}])
ODD_TEXT = st.sampled_from([*"019-.,;:*#\"'=[]{}()\n\t\0 eXPé²", "", "None", "1e999", "9" * 30])


@pytest.fixture
def file(request, tmp_path):
    """Its clean text, and a function that reads any other text in its place."""
    read, find = FILES[request.param]
    source = find(lambda: request.getfixturevalue("data"))
    if request.param.endswith(".json"):
        shutil.copytree(source.parent, tmp_path, dirs_exist_ok=True)
    path = tmp_path / request.param

    def read_text(text):
        path.write_text(text, encoding="utf-8")
        return read(path)

    clean = source if isinstance(source, str) else source.read_text(encoding="utf-8")
    read_text(clean)
    return clean, read_text


def survives(read, text):
    with suppress(mz.InputError):
        return read(text) is not None
    return True


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES, indirect=True)
def test_any_stretch_of_text_may_be_replaced(file):
    clean, read = file

    @settings(max_examples=EXAMPLES)
    @given(st.randoms(use_true_random=False), st.sampled_from([0, 1, 2, 9, 10**6]), ODD_TEXT)
    def check(random, length, text):
        at = random.randrange(len(clean))
        assert survives(read, clean[:at] + text + clean[at + length :])

    check()


def slots(node):
    """Each container in a record, with each of its keys. Of a long list, only the first few."""
    keys = node if isinstance(node, dict) else range(isinstance(node, list) and min(len(node), 3))
    for key in keys:
        yield node, key
        yield from slots(node[key])


@pytest.mark.slow
@pytest.mark.parametrize(
    "file", [name for name in FILES if name.endswith((".toml", ".json", ".jsonl"))], indirect=True
)
def test_any_value_may_be_replaced_or_left_out(file):
    clean, read = file
    is_json = clean.startswith("{")
    parse, write = (json.loads, json.dumps) if is_json else (tomllib.loads, tomli_w.dumps)

    @settings(max_examples=EXAMPLES)
    @given(st.integers(0, len([*slots(parse(clean))]) - 1), ODD_VALUES | st.none())
    def check(number, value):
        record = parse(clean)
        node, key = [*slots(record)][number]
        if value is None:
            del node[key]
        else:
            node[key] = value
        assert survives(read, write(record))

    check()
