"""Minds by name."""

from collections.abc import Callable

from mentalize.errors import InputError, unknown
from mentalize.kitchen.world import Kitchen
from mentalize.minds.beliefs.joint import Joint
from mentalize.minds.goals.inverse_planning import InversePlanning
from mentalize.minds.goals.mind import Mind
from mentalize.minds.goals.prior import Prior
from mentalize.minds.goals.recalling import recalling
from mentalize.minds.goals.tracker import Tracker
from mentalize.plugins import is_plugin, load_plugin

MINDS: dict[str, Callable[[Kitchen], Mind]] = {
    "default": InversePlanning,
    "none": Prior,
    "tracker": Tracker,
    "inverse-planning": InversePlanning,
}


def load_mind(name: str, kitchen: Kitchen) -> Mind:
    """A built-in mind, a folder that `fit` wrote, or `module:name`, which is given the kitchen."""
    if name == "default" and kitchen.sight is not None and kitchen.cooks > 1:
        return Joint(kitchen.bare())
    return recalling(_named(name, kitchen), kitchen)


def _named(name: str, kitchen: Kitchen) -> Mind:
    if name in MINDS:
        return MINDS[name](kitchen.bare())
    if name == "oracle":
        raise InputError("`oracle` is told a simulated partner's goals; use it in run or compare")
    if is_plugin(name):
        return load_plugin(name)(kitchen)
    raise unknown("mind", name, MINDS)
