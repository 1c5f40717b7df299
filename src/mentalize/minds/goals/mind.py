"""What every mind that reads goals offers."""

from typing import Any, Protocol

from mentalize.kitchen.goals import Goals
from mentalize.kitchen.state import View


class Mind(Protocol):
    """Built-in minds are Equinox modules over a bare kitchen, so they pass through `jit`."""

    def init(self, view: View) -> Any:
        """The belief at a game's first state."""

    def update(self, belief: Any, view: View) -> Any:
        """The belief after one more step. `view.state.actions` holds that step's actions."""

    def goals(self, belief: Any) -> Goals:
        """What each cook, the viewer included, is now going for."""
