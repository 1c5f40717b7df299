"""Python literals, which overcooked_ai writes in its files. They are parsed and never run."""

import ast
import warnings
from typing import Any

from mentalize.errors import InputError

PLAIN = (ast.Expression, ast.Constant, ast.Dict, ast.List, ast.Tuple, ast.UnaryOp)


def parse_literal(text: str) -> Any:
    source = text.rstrip().lstrip(" \t")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except SyntaxError as error:
        cut = "never closed" in error.msg or "unterminated" in error.msg
        cause = f"{error.msg}; is the file cut off?" if cut else error.msg
        raise InputError(f"cannot read it: {cause}", _line(text, error.lineno)) from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError("cannot read it: it is nested too deeply, or is not text") from None
    try:
        return ast.literal_eval(tree)
    except (ValueError, TypeError, RecursionError):
        code = [n for n in ast.walk(tree) if isinstance(n, ast.expr) and not isinstance(n, PLAIN)]
    if not code:
        raise InputError("expected plain numbers, text, lists and dictionaries")
    shown = (ast.get_source_segment(source, code[0]) or "")[:60]
    raise InputError(
        f"{shown!r} is code, which is never run; write a plain number, text or list in its place",
        _line(text, code[0].lineno),
    )


def _line(text: str, number: int | None) -> str:
    return f"line {number}" if number and "\n" in text else ""
