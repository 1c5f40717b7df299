import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from mentalize.errors import InputError
from mentalize.formats.cassandra import parse_pomdp, read_pomdp

HEAD = "discount: 0.9\nvalues: reward\nstates: a b c\nactions: L R\nobservations: 2\n"
BODY = "T: * identity\nO: * uniform\n"


def moves(file):
    return file.moves.toarray().reshape(2, 3, 3)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("", [1 / 3] * 3),
        ("start: uniform", [1 / 3] * 3),
        ("start: Uniform", [1 / 3] * 3),
        ("start:\n0.2 .3 5e-1", [0.2, 0.3, 0.5]),
        ("start: 0 0 1", [0, 0, 1]),
        ("start: b", [0, 1, 0]),
        ("start: 2", [0, 0, 1]),
        ("start: a c", [0.5, 0, 0.5]),
        ("start include: a 1", [0.5, 0.5, 0]),
        ("start exclude : a", [0, 0.5, 0.5]),
    ],
)
def test_every_form_of_start(line, start):
    assert parse_pomdp(f"{HEAD}{line}\n{BODY}").start == pytest.approx(start)


def test_rows_matrices_and_shorthands():
    entries = """start: c
        T: L  0 1 0   0 0 1   1 0 0  # a comment: with a colon
        T: R identity T:R:a reset
        t : 1 : b uniform
        O: L  1 0  0 1  .5 .5
        O: R : *  .25 .75"""
    file = parse_pomdp(HEAD + entries)
    assert moves(file)[0].tolist() == [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    assert moves(file)[1].tolist() == [[0, 0, 1], [1 / 3] * 3, [0, 0, 1]]
    assert file.senses.toarray()[:, 0].tolist() == [1, 0, 0.5, 0.25, 0.25, 0.25]


def test_reward_rows_and_matrices_are_averaged_and_costs_negated():
    entries = "R: L : a : a  2 4\nR: R : b\n1 1\n10 30\n1 1\nR: * : c : * : 1 +8"
    assert parse_pomdp(HEAD + BODY + entries).rewards.tolist() == [[3, 0, 4], [0, 20, 4]]
    costs = parse_pomdp(HEAD.replace("reward", "cost") + BODY + entries)
    assert costs.rewards.tolist() == [[-3, 0, -4], [0, -20, -4]]


def index(size):
    return st.sampled_from(["*", *range(size)])


def cells(where):
    return tuple(slice(None) if part == "*" else part for part in where)


@given(
    st.lists(st.tuples(index(2), index(3), index(3), st.sampled_from([0, 0.1, 0.3]))),
    st.lists(st.tuples(index(2), index(3), index(3), index(2), st.integers(-9, 9))),
)
def test_later_entries_override_earlier_ones_as_in_dense_arrays(chances, rewards):
    text = HEAD + "O: * : * 0.25 0.75\n"
    transition, reward = np.zeros((2, 3, 3)), np.zeros((2, 3, 3, 2))
    for keyword, table, entries in ("T", transition, chances), ("R", reward, rewards):
        for *where, value in entries:
            text += f"{keyword}: {' : '.join(map(str, where))} {value}\n"
            table[cells(where)] = value
    transition[..., 0] = 1 - transition[..., 1:].sum(-1)
    for action, state in np.ndindex(2, 3):
        text += f"T: {action} : {state} : 0 {transition[action, state, 0]}\n"
    file = parse_pomdp(text)
    assert moves(file) == pytest.approx(transition)
    assert file.rewards == pytest.approx((transition * (reward @ [0.25, 0.75])).sum(-1))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "'discount:' is missing"),
        ("\nTiger\n" + HEAD, "line 2: expected a line such as"),
        (HEAD.replace("0.9", "1.5"), "line 1: 1.5 is not between 0 and 1"),
        (HEAD.replace("0.9", "0,9"), "line 1: .* with a point"),
        (HEAD.replace("reward", "gain"), "line 2: unknown kind of values"),
        (HEAD.replace("a b c", "a b a"), "line 3: 'a' stands for more than one"),
        (HEAD.replace("a b c", "999999999999"), "line 3: 999,999,999,999 states"),
        (HEAD.replace("actions", "action"), "line 4: .* did you mean 'actions'"),
        (HEAD.replace("a b c", "100000") + "T: * uniform", "line 6: .* over 20,000,000 entries"),
        (HEAD.replace("a b c", "a, b, c"), "line 3: separate the states with spaces"),
        (HEAD.replace("a b c", "1 2 3") + BODY + "R: L : 0 : * : * 1", "line 8: unknown state '0'"),
        (HEAD + "T: * uniform\nT L identity", "line 7: a colon is missing after 'T'"),
        (HEAD + "start: .5 .4 0", "line 6: the start probabilities sum to 0.9"),
        (HEAD + "start exclude: a b c", "line 6: this leaves no state"),
        (HEAD + BODY + "states: 3", "line 8: 'states:' must stand once"),
        (HEAD + BODY + "T: L : d : a 1", "line 8: unknown state 'd'"),
        (HEAD + BODY + "O: L : a : 2 1", "line 8: unknown observation '2'"),
        (HEAD + BODY + "T: L : b : a 0.5", "line 8: .* 'T: L : b' sum to 1.5, not 1"),
        (HEAD + BODY + "T: R\n1 0 0\n0 .5 0\n0 0 1", "line 10: .* 'T: R : b' sum to 0.5"),
        (HEAD + BODY + "T: R\n1 0 0\n0 -1 2\n0 0 1", "line 10: -1 is not between"),
        (HEAD + BODY + "T: R\n1 0 0\n0 1", "line 8: 'T:' has 5 numbers here and needs 9"),
        (HEAD + BODY + "R: R : * : * : * nan", "line 8: nan is not a number"),
        (HEAD + BODY + "R: R 1", "line 8: expected 'R: <action>"),
        (HEAD + "T: * identity", "no entry gives the probabilities of 'O: L : a'"),
    ],
)
def test_a_bad_model_gets_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_pomdp(text)


@given(st.lists(st.sampled_from(["T:", "O:", "R:", ":", "*", "a", "1", "0", "reset", "\n"])))
@example(["T:", "*", ":"])
def test_any_ending_gives_a_model_or_an_input_error(words):
    try:
        file = parse_pomdp(HEAD + BODY + " ".join(words))
    except InputError as error:
        assert error.place[0].startswith("line")
    else:
        assert moves(file).sum(-1) == pytest.approx(1)


def test_a_large_model_keeps_only_the_transitions_that_exist(tmp_path):
    path = tmp_path / "large.pomdp"
    path.write_text(HEAD.replace("a b c", "100000") + "T: * : * : * 0\n" + BODY)
    assert read_pomdp(path).tables.chance.shape == (2, 100_000)
