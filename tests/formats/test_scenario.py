from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mentalize.errors import InputError
from mentalize.formats.scenario import load_scenario, parse_scenario

SAMPLES = Path(__file__).parents[1] / "samples"
MAP = 'map = """\n..2\n1a.\n"""\n'
TASK = """[parts]
nut = [0, 0]
bolt = [1, 0]
[facts]
size = ["small", "large"]
[[steps]]
name = "first"
needs = "nut"
[[steps]]
name = "second"
depends_on = "size"
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nmap = """\n..1\n.X.\n"""', "line 4: unknown character 'X'"),
        ('map = """\n..1\n..\n"""', "line 3: this row has 2 cells"),
        ('map = """\n...\n..#\n.#1\n"""', "line 4: goal 1 is unreachable"),
        ('map = "..."', "line 1: the map has no goal"),
        ('map = "1.1"', "twice"),
        ('map = "1.abcdefghijklmnopqrstuvwxyz"', "line 1, key 'map': too many states"),
        ('map = ".a1"\n[truth]\ndoor_a = "closed"', "line 2, .*unreachable"),
        (MAP + "mesage_cost = 1", "line 5: unknown key .* did you mean 'message_cost'"),
        (MAP + "message_cost = nan", "line 5, key 'message_cost'"),
        (MAP + '[truth]\ngoal = 1\ndoor_b = "open"', "line 7, .*unknown aspect 'door_b'"),
        (MAP + "[truth]\ngoal = 1\n[believes]\ngoal = 3", "line 8, .*unknown goal '3'"),
        (MAP + "[believes]\ngoal = { 1 = 0.5, 2 = 0.3 }", "line 6, .*sum to 0.8, not 1"),
        (MAP + "[[hazards]]\nat = [0, 1]\n[[hazards]]\nat = [9, 9]", "line 8, .*off the map"),
        (MAP + 'script = ["jump"]', "line 5, .*unknown action 'jump'"),
        (MAP + "format = 2", "newer release"),
        ('model = "secret.pomdp"', "key 'map'"),
        (TASK + 'needs = { small = "nut", large = "blot" }', "line 12, .*did you mean 'bolt'"),
        (TASK + 'needs = { small = "nut" }', "line 12, .*when size is 'large'"),
    ],
)
def test_a_bad_scenario_is_refused_with_its_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_scenario(text)


def test_a_file_from_another_editor_reads_the_same(tmp_path):
    text = (SAMPLES / "scenario_1.toml").read_text()
    messy = text.replace("a##.", "  a##.  ").replace('"N"', '"n"').replace('"closed"', '"Closed"')
    (tmp_path / "messy.toml").write_bytes(messy.replace("\n", "\r\n").encode("utf-8-sig"))
    clean, read = load_scenario(SAMPLES / "scenario_1.toml"), load_scenario(tmp_path / "messy.toml")
    assert read.maze == clean.maze
    truth = {"pose": "3,0,N", "goal": "2", "door_a": "closed", "hazard_1": "dangerous"}
    assert read.model.describe(read.start.argmax()) == truth


@given(st.integers(0, 700), st.integers(0, 12), st.text('01a#.,"=[]{}\n -', max_size=4))
def test_a_damaged_file_gives_a_scenario_or_an_input_error(at, length, text):
    for sample in ("scenario_1.toml", "task_1.toml"):
        whole = (SAMPLES / sample).read_text()
        try:
            scenario = parse_scenario(whole[:at] + text + whole[at + length :])
        except InputError:
            continue
        assert scenario.start.sum() == pytest.approx(1)


def test_a_task_grows_with_its_steps_and_facts_and_not_with_its_parts():
    task = TASK + 'needs = { small = "nut", large = "bolt" }'
    spares = "".join(f"spare_{n} = [{n}, 1]\n" for n in range(48))
    assert parse_scenario(task).model.states == 3 * 2 * 2
    assert parse_scenario(task.replace("[facts]", spares + "[facts]")).model.states == 3 * 2 * 2


def test_a_wrong_reach_costs_a_detour_and_a_wrong_part_its_rework():
    model = parse_scenario(TASK + 'needs = { small = "nut", large = "bolt" }').model
    states = [list(model.describe(s).values()) for s in range(model.states)]
    chosen = [states.index(["second", hand, "large"]) for hand in ("free", "reaching")]
    assert model.actions == ("nut", "bolt", "none")
    assert np.asarray(model.tables.reward)[:, chosen].T.tolist() == [[-3, -1, -3], [-11, -1, -11]]


def test_a_pomdp_files_states_can_be_named_as_aspects(tmp_path):
    (tmp_path / "m.pomdp").write_text(
        "discount: 0.9\nvalues: reward\nstates: a b c d\nactions: go\nobservations: o\n"
        "T: go\nidentity\nO: go\nuniform\nR: go : * : * : * 1\n"
    )
    grid = 'model = "m.pomdp"\n[aspects]\nrow = ["top", "low"]\nside = ["l", "r"]'
    assert parse_scenario(grid, tmp_path).model.describe(2) == {"row": "low", "side": "l"}
    groups = 'model = "m.pomdp"\n[aspects]\nx = { p = ["a", "c"], q = ["b", "d"] }\n'
    named = parse_scenario(groups + 'y = { u = ["c", "d"], v = ["a", "b"] }', tmp_path)
    assert named.model.describe(2) == {"x": "p", "y": "u"}
    with pytest.raises(InputError, match=r"line 2, .*agree in every aspect"):
        parse_scenario(groups, tmp_path)
