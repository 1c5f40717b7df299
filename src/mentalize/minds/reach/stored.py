"""The tracker's constants as a TOML file. Any that it leaves out keep their defaults."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, RootModel

from mentalize.errors import located, unknown
from mentalize.files import read_text, write_text
from mentalize.formats.records import check_format, parse_toml, validate
from mentalize.minds.reach.tracker import DEFAULTS, Constants

FORMAT = 1


class _Positive(RootModel):
    root: dict[str, Annotated[float, Field(strict=True, gt=0, le=1e4)]]


class _Signed(RootModel):
    root: dict[str, Annotated[float, Field(strict=True, ge=-10, le=10)]]


def load_constants(path: Path | str) -> Constants:
    text = read_text(Path(path), max_megabytes=1)
    with located(path):
        values = parse_toml(text)
        check_format(values.pop("format", FORMAT), FORMAT)
        for key in sorted(set(values) - set(Constants._fields)):
            raise unknown("constant", key, Constants._fields)
        signed = {"habit": values.pop("habit", DEFAULTS.habit)}
        return Constants(**validate(_Positive, values).root, **validate(_Signed, signed).root)


def save_constants(path: Path | str, constants: Constants) -> None:
    lines = (f"{name} = {value:.6g}\n" for name, value in constants._asdict().items())
    write_text(Path(path), f"format = {FORMAT}\n{''.join(lines)}")
