"""Assistants that cook, by name."""

from mentalize.assistants.assistant import Assistant, Unheeding
from mentalize.assistants.planner import Planner
from mentalize.errors import unknown
from mentalize.kitchen.world import Kitchen
from mentalize.partners.catalog import PARTNERS, load_partner
from mentalize.plugins import is_plugin, load_plugin

ASSISTANTS = ("planner", *PARTNERS)


def load_assistant(name: str, kitchen: Kitchen) -> Assistant:
    """The planner, any built-in partner, or `module:name`, which is called with the kitchen."""
    if name == "planner":
        return Planner(kitchen.bare())
    if name in PARTNERS:
        return Unheeding(load_partner(name, kitchen))
    if is_plugin(name):
        return load_plugin(name)(kitchen)
    raise unknown("assistant", name, ASSISTANTS)
