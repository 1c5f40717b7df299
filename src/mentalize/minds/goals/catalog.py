"""Minds by name."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mentalize.errors import InputError, unknown
from mentalize.formats.weights import SHIPPED, read_description
from mentalize.kitchen.world import Kitchen
from mentalize.minds.beliefs.joint import Joint
from mentalize.minds.goals.delegation import Delegation
from mentalize.minds.goals.fitted import load_fitted
from mentalize.minds.goals.hidden import Insightful
from mentalize.minds.goals.inverse_planning import InversePlanning
from mentalize.minds.goals.irl import Irl
from mentalize.minds.goals.mind import Mind
from mentalize.minds.goals.prior import Prior
from mentalize.minds.goals.recalling import recalling
from mentalize.minds.goals.tracker import Tracker
from mentalize.plugins import is_plugin, load_plugin


def _ranker(kitchen: Kitchen) -> Mind:
    return load_fitted(SHIPPED / ("ranker-salad" if kitchen.is_salad else "ranker-soup"), kitchen)


MINDS: dict[str, Callable[[Kitchen], Mind]] = {
    "default": lambda kitchen: Insightful(kitchen.bare(), InversePlanning(kitchen.bare())),
    "none": lambda kitchen: Prior(kitchen.bare()),
    "tracker": lambda kitchen: Tracker(kitchen.bare()),
    "inverse-planning": lambda kitchen: InversePlanning(kitchen.bare()),
    "delegation": lambda kitchen: Delegation(kitchen.bare()),
    "irl": lambda kitchen: Irl(kitchen.bare()),
    "tomnet": partial(load_fitted, SHIPPED / "tomnet"),
    "tomnet-no-actions": partial(load_fitted, SHIPPED / "tomnet-no-actions"),
    "ranker": _ranker,
}
# The shipped folders that list a mind's games. The filters' constants come from the clone's.
FITTED_LIKE = {
    **dict.fromkeys(("default", "ranker"), ("ranker-soup", "ranker-salad")),
    **dict.fromkeys(("inverse-planning", "delegation", "irl"), ("clone",)),
    **{name: (name,) for name in ("tomnet", "tomnet-no-actions")},
}


def load_mind(name: str, kitchen: Kitchen) -> Mind:
    """A built-in mind, a folder that `fit` wrote, or `module:name`, which is given the kitchen."""
    if name == "default" and kitchen.sight is not None and kitchen.cooks > 1:
        return Joint(kitchen.bare())
    return recalling(_named(name, kitchen), kitchen)


def check_name(name: str) -> None:
    if name not in (*MINDS, "oracle") and not is_plugin(name) and not _is_folder(name):
        raise unknown("mind", name, (*MINDS, "oracle", "a folder that `fit` wrote"))


def fitted_on(name: str) -> set[str]:
    """The fingerprints of the games that a mind was fitted on, as far as is known."""
    folders = [Path(name)] if _is_folder(name) else [SHIPPED / n for n in FITTED_LIKE.get(name, ())]
    return {game for folder in folders for game in read_description(folder).games.split()}


def _is_folder(name: str) -> bool:
    return name not in (*MINDS, "oracle", "") and os.path.isdir(name)  # noqa: PTH112


def _named(name: str, kitchen: Kitchen) -> Mind:
    check_name(name)
    if name in MINDS:
        return MINDS[name](kitchen)
    if name == "oracle":
        raise InputError("`oracle` is told a simulated partner's goals; use it in run or compare")
    return load_fitted(Path(name), kitchen) if _is_folder(name) else load_plugin(name)(kitchen)
