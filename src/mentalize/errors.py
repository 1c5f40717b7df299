"""The one exception for input that the user can mend."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message says where, what, and what to do; the command line exits with 2."""

    def __init__(self, cause: str, *place: object) -> None:
        self.cause = cause
        self.place = tuple(str(part) for part in place if part)
        super().__init__(f"{', '.join(self.place)}: {cause}" if self.place else cause)


@contextmanager
def located(*place: object) -> Iterator[None]:
    """Put `place` (a file, a line, a game) in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, *place, *error.place) from None


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    """The error for a name that is not one of `known`."""
    choices = list(known)
    shown = str(name)[:60]
    close = get_close_matches(shown, choices, n=1)
    hint = f"did you mean {close[0]!r}? " if close else ""
    listed = ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")
    return InputError(f"unknown {kind} {shown!r}; {hint}choose from {listed}")
