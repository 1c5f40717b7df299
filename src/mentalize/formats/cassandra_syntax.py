"""The text of a `.pomdp` file as statements and numbers, each with its line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mentalize.errors import InputError, located, unknown
from mentalize.pomdp.build import ROW_TOLERANCE

MAX_REWARD = 1e15
PREAMBLE = ("discount", "values", "states", "actions", "observations")
STARTS = ("start", "start include", "start exclude")
AXES = {
    "T": ("actions", "states", "states"),
    "O": ("actions", "states", "observations"),
    "R": ("actions", "states", "states", "observations"),
}
KEYWORDS = {keyword.lower(): keyword for keyword in (*PREAMBLE, *STARTS, *AXES)}


@dataclass(slots=True)
class Statement:
    """`keyword: name : name : words`. The last name, if any, is the first of the words."""

    keyword: str
    line: int
    names: list[str] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    tail: str = ""
    tail_line: int = 0

    def word_lines(self) -> np.ndarray:
        counts = [len(line.split()) for line in self.tail.split("\n")]
        return self.tail_line + np.repeat(np.arange(len(counts)), counts)


def statements(text: str) -> Iterator[Statement]:
    """Split at the colons. What stands before one is a lone name, or ends in a keyword."""
    pieces = re.sub(r"#.*", "", text).split(":")
    statement = None
    line = 1
    for number, piece in enumerate(pieces, 1):
        words = piece.split()
        first_line = line
        line += piece.count("\n")
        at_end = number == len(pieces)
        if statement and statement.keyword in AXES and len(words) == 1 and not at_end:
            statement.names += words
            continue
        keyword = "" if at_end else _pop_keyword(words, line)
        if statement:
            statement.words, statement.tail, statement.tail_line = words, piece, first_line
            yield statement
        elif words:
            line = first_line + piece.count("\n", 0, piece.index(words[0]))
            cause = f"expected a line such as 'discount: 0.95', not {words[0][:60]!r}"
            raise InputError(cause, f"line {line}")
        statement = Statement(keyword, line)


def _pop_keyword(words: list[str], line: int) -> str:
    word = words.pop() if words else ""
    if word.lower() in ("include", "exclude") and words:
        word = f"{words.pop()} {word}"
    if word.lower() not in KEYWORDS:
        with located(f"line {line}"):
            raise unknown("keyword", word, KEYWORDS.values())
    return KEYWORDS[word.lower()]


def _number(word: str, probability: bool) -> float:
    try:
        value = float(word)
    except ValueError:
        hint = "; write decimals with a point and no commas" if "," in word else ""
        raise InputError(f"expected a number, not {word[:60]!r}{hint}") from None
    if probability and not 0 <= value <= 1 + ROW_TOLERANCE:
        raise InputError(f"{word[:60]} is not between 0 and 1")
    if not abs(value) <= MAX_REWARD:
        raise InputError(f"{word[:60]} is not a number within ±{MAX_REWARD:g}")
    return value


def numbers(statement: Statement, skip: int, count: int) -> list[float]:
    words = statement.words[skip:]
    probability = statement.keyword != "R"
    values: list[float] = []
    try:
        for word in words:
            values.append(_number(word, probability))
    except InputError as error:
        lines = statement.word_lines()[skip:]
        for word, line in zip(words, lines, strict=False):
            if word.lower() in KEYWORDS:
                raise InputError(f"a colon is missing after {word!r}", f"line {line}") from None
        raise InputError(error.cause, f"line {lines[len(values)]}") from None
    if len(values) != count:
        cause = f"'{statement.keyword}:' has {len(values)} numbers here and needs {count}"
        raise InputError(cause, f"line {statement.line}")
    return values
