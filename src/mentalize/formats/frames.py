"""A line of `track`'s live stream."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_TARGETS = 1000
MAX_NAME_LENGTH = 200
# Squares of lengths must fit single precision.
MAX_COORDINATE = 1e12
NONE = "none"


def check_name(name: str) -> str:
    if name == NONE:
        raise ValueError(f"{NONE!r} stands for going to no target; give the target another name")
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise ValueError(f"a target's name has 1 to {MAX_NAME_LENGTH} characters")
    return name


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Coordinate = Annotated[Number, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[list[Coordinate], Field(min_length=2, max_length=3)]
Name = Annotated[str, AfterValidator(check_name)]


class Frame(BaseModel):
    model_config = ConfigDict(extra="forbid")

    t: Number
    at: Point
    targets: Annotated[dict[Name, Point], Field(max_length=MAX_TARGETS)] | None = None
    person: Annotated[str, Field(coerce_numbers_to_str=True)] | None = None
    start: bool = False
    gaze: Point | None = None
    eye: Point | None = None
