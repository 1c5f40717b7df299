import csv

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mentalize.errors import InputError
from mentalize.formats.tables import read_table, write_table


def read(tmp_path, text, **options):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    return read_table(path, ["trial_id", "x"], **options)


@pytest.mark.parametrize(
    "text",
    [
        "trial_id,x\na,1.5\nb,-2\n",
        "\ufeffTrial ID;X\r\na;1,5\r\nb;-2\r\n",
        "x\tother\tTRIAL_ID\r1,5\t\ta\r-2\t\tb",
        'A "title, with x\n\ntrial_id,x\n\na,"1,5"\n,\n  \nb,-2,\n\n',
        "trial_id | x\n a | 1.5\ntrial_id | x\n b | \N{MINUS SIGN}2.0\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    table = read(tmp_path, text, optional=["z"])
    assert table.texts("trial_id").to_list() == ["a", "b"]
    assert table.numbers("x").tolist() == [1.5, -2]
    assert "z" not in table


def test_lines_count_titles_empty_rows_and_cells_of_several_lines(tmp_path):
    table = read(tmp_path, 'title\ntrial_id,x,note\n\n"{""a"": [1, 2]}",1,"two\nlines"\n\nb,2,\n')
    assert table.lines.tolist() == [4, 7]
    assert table.texts("trial_id")[0] == '{"a": [1, 2]}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column named 'trial_id'"),
        ("trial_id;y\na;1\n", "no column named 'x'"),
        ("trial_id,x\n", "no rows"),
        ("trial_id,x,X\na,1,2\n", "two columns are named 'x'"),
        ("trial_id,x\na,1\n\nb,1,5\n", "line 4: 3 cells under a header of 2"),
        ("trial_id,x\na,1\nb,1,5,6\n", "line 3: 4 cells"),
        ('trial_id,x\na,1\n"b,2\n', "line 3: a quote opens"),
        ("trial_id,x\na,1\nb\n", "line 3: 'x' is empty"),
        ("trial_id,x\na,nan\n", "line 2: 'x' is 'nan': expected a finite number"),
        ('trial_id,x\na,"1,234"\n', "line 2: .* decimals or thousands"),
        ("trial_id;x\na;1,5\nb;1.234\n", "line 3: .* decimal comma"),
        ("trial_id,x\na,1.5\n", "line 2: .* whole number"),
    ],
)
def test_a_bad_table_gets_the_line_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.csv.*{message}"):
        read(tmp_path, text).integers("x")


def test_empty_cells_can_have_a_stand_in(tmp_path):
    assert read(tmp_path, "trial_id,x\na,\nb,3.0\n").integers("x", empty=-1).tolist() == [-1, 3]


def test_a_formula_stays_text_and_a_negative_number_a_number(tmp_path):
    names = pl.Series(["=1+1", "@a", "b"], dtype=pl.Categorical)
    write_table(tmp_path / "out.csv", pl.DataFrame({"=name": names, "x": [-1, 2, 3]}))
    rows = list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))
    assert rows == [["'=name", "x"], ["'=1+1", "-1"], ["'@a", "2"], ["b", "3"]]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@given(st.lists(st.text("=+-'\",;\na", min_size=1).map(str.strip).filter(bool), min_size=1))
def test_what_is_written_is_read_back(tmp_path_factory, suffix, names):
    path = tmp_path_factory.mktemp("tables") / f"out{suffix}"
    write_table(path, pl.DataFrame({"name": names, "x": [-0.1] * len(names)}))
    table = read_table(path, ["name", "x"])
    assert table.texts("name").to_list() == names
    assert table.numbers("x").tolist() == [-0.1] * len(names)


def test_other_suffixes_and_broken_parquet_are_refused(tmp_path):
    with pytest.raises(InputError, match="must end in"):
        write_table(tmp_path / "out.xlsx", pl.DataFrame({"x": [1]}))
    (tmp_path / "cut.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_table(tmp_path / "cut.parquet", ["x"])
