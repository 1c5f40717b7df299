"""A live stream: one JSON line in, one JSON line out."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any, BinaryIO

from mentalize.cli.terminal import print_json
from mentalize.errors import InputError
from mentalize.files import MEGABYTE
from mentalize.formats.records import parse_json


def answer_lines(
    answer: Callable[[Any], Mapping[str, object]], source: BinaryIO | None = None
) -> None:
    """Say `ready` on standard error, then answer each line. A bad one gets `{"error": ...}`."""
    source = source or sys.stdin.buffer
    parse_json(json.dumps({"rehearsal": [0.5]}).encode().decode("utf-8-sig"))  # loads the codec
    print("ready", file=sys.stderr, flush=True)
    while line := source.readline(MEGABYTE):
        try:
            if len(line) == MEGABYTE and not line.endswith(b"\n"):
                while (rest := source.readline(MEGABYTE)) and not rest.endswith(b"\n"):
                    pass
                raise InputError("the line is over the limit of 1 MB")
            if line.isspace():
                raise InputError("the line is empty")
            reply = answer(parse_json(line.decode("utf-8-sig")))
        except UnicodeDecodeError:
            reply = {"error": "the line is not UTF-8 text"}
        except InputError as error:
            reply = {"error": str(error)}
        print_json(reply)
