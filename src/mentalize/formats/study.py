"""A study's TOML file, each participant's record, and the table of results."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from mentalize.errors import InputError, located
from mentalize.files import read_text
from mentalize.formats.records import check_format, parse_json, parse_toml, read_record, validate

FORMAT = 1
MAX_MEGABYTES = 1
PARTICIPANTS = "participants"  # the folder of their records, beside the games
SETTINGS = ("kitchen", "scenario", "assistant", "mind", "speaker")
OUTCOMES = ("score", "steps", "messages", "finished")
COLUMNS = ("participant", "consented", "completed", "position", "condition", "game")

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
ParticipantId = Annotated[Text, StringConstraints(max_length=100)]


class Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Round(Part):
    kitchen: Text | None = None
    scenario: Text | None = None
    rules: str | None = None
    assistant: Text = "planner"
    mind: Text | None = None
    speaker: Text = "default"
    seat: int = Field(1, ge=0)  # the participant's
    steps: int | None = Field(None, ge=1)
    pace: float = Field(6, ge=0, le=20)  # steps a second; 0 is turn by turn
    seed: int | None = Field(None, ge=0, lt=2**31)
    instructions: str = ""

    @model_validator(mode="after")
    def has_one_world(self) -> Self:
        if (self.kitchen is None) == (self.scenario is None):
            raise ValueError("give either a `kitchen` to cook in or a `scenario` to walk")
        return self


class Condition(Round):
    name: Text


class Question(Part):
    name: Text
    text: Text
    low: str = "Strongly disagree"
    high: str = "Strongly agree"
    points: int = Field(7, ge=2, le=11)


class Study(Part):
    title: Text = "Study"
    consent: Text
    instructions: Text
    completion_code: Text
    completion_url: Annotated[str, StringConstraints(pattern=r"^https://")] | None = None
    id_parameter: Text = "PROLIFIC_PID"
    practice: Round | None = None
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=20)]
    questions: Annotated[tuple[Question, ...], Field(max_length=50)] = ()

    @model_validator(mode="after")
    def has_distinct_names(self) -> Self:
        columns = [*COLUMNS, *SETTINGS, *OUTCOMES, *(question.name for question in self.questions)]
        for names in columns, [condition.name for condition in self.conditions]:
            if taken := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"the name {taken[0]!r} is taken already; choose another")
        return self


class Visit(BaseModel):
    """One round of one participant's."""

    condition: str | None  # None is the practice
    settings: dict[str, str | None] = {}
    key: str | None = None  # to her seat, once the round has begun
    file: str | None = None  # of its game, from the folder of recordings
    is_played: bool = False
    ratings: dict[str, int] | None = None


class Participant(BaseModel):
    format: int = FORMAT
    id: str
    browser: str | None  # the only one that may go on as her
    consented: str  # when, in UTC
    is_instructed: bool = False
    visits: list[Visit]

    @property
    def visit(self) -> Visit | None:
        """The round that she is at; `None` once she has completed the study."""
        return next((v for v in self.visits if not v.is_played or v.ratings is None), None)


def load_study(path: Path) -> Study:
    text = read_text(path, MAX_MEGABYTES)
    with located(path):
        fields = parse_toml(text)
        check_format(fields.pop("format", FORMAT), FORMAT)
        return read_record(Study, fields, text)


def load_participants(folder: Path) -> list[Participant]:
    """In the order in which they came."""
    found = []
    for path in sorted((folder / PARTICIPANTS).glob("[!.]*.json")):
        text = read_text(path, MAX_MEGABYTES)
        with located(path):
            found.append(validate(Participant, parse_json(text)))
            check_format(found[-1].format, FORMAT)
    return sorted(found, key=lambda participant: participant.consented)


def counterbalanced(count: int) -> list[list[int]]:
    """Williams's design: each condition is equally often at each place, and after each other."""
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(count)]
    rows = [[(condition + shift) % count for condition in first] for shift in range(count)]
    return rows + [row[::-1] for row in rows] if count % 2 and count > 1 else rows


def result_rows(folder: Path) -> Sequence[dict[str, Any]]:
    """One row for each round that a participant has begun, the practice aside."""
    rows = []
    for participant in load_participants(folder):
        visits = [visit for visit in participant.visits if visit.condition is not None]
        for position, visit in enumerate(visits, 1):
            if visit.file is None or not (folder / visit.file).exists():
                continue
            game = json.loads(read_text(folder / visit.file, 100 * MAX_MEGABYTES))
            who = participant.id, participant.consented, participant.visit is None
            row = dict(zip(COLUMNS, (*who, position, visit.condition, game["name"]), strict=True))
            row |= {key: visit.settings.get(key) for key in SETTINGS}
            rows.append(row | _outcome(game) | (visit.ratings or {}))
    if not rows:
        raise InputError("no participant has played a round here; give the study's --out", folder)
    return rows


def _outcome(game: dict[str, Any]) -> dict[str, Any]:
    if "history" in game:  # a walk
        steps, messages = len(game["history"]) - 1, sum(bool(e["say"]) for e in game["history"])
    else:
        steps, messages = len(game["actions"][0]), len(game.get("messages", ()))
    return dict(
        zip(OUTCOMES, (float(game["score"]), steps, messages, game["finished"]), strict=True)
    )
