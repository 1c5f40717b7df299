"""Speakers, who decide whether, when and what to tell. Nothing here knows about mazes."""

from collections.abc import Callable

from mentalize.assistants.speakers.paper import two_step_values
from mentalize.assistants.speakers.rollouts import Rollouts
from mentalize.assistants.speakers.rules import Rule
from mentalize.assistants.speakers.speaker import Speaker
from mentalize.errors import InputError, unknown
from mentalize.minds.beliefs.dirichlet import Dirichlet
from mentalize.minds.beliefs.particles import Clairvoyant, Particles
from mentalize.plugins import is_plugin, load_plugin

SPEAKERS: dict[str, Callable[[], Speaker]] = {
    "default": lambda: Speaker(Particles(), Rollouts()),
    "paper": lambda: Speaker(Dirichlet(), two_step_values),
    "oracle": lambda: Speaker(Clairvoyant(), Rollouts()),
    "never": lambda: Speaker(Particles(), Rule()),
    "warn": lambda: Speaker(Particles(), Rule(warns=True)),
    "next-action": lambda: Speaker(Particles(), Rule(advises=True)),
    "share-all": lambda: Speaker(Particles(), Rule(shares_all=True)),
    "false-belief": lambda: Speaker(Particles(), Rule(corrects=True)),
}


def load_speaker(name: str = "default") -> Speaker:
    """A built-in speaker, or `module:name`: a `Speaker`, or a function that returns one."""
    if name in SPEAKERS:
        return SPEAKERS[name]()
    if not is_plugin(name):
        raise unknown("speaker", name, SPEAKERS)
    found = load_plugin(name)
    speaker = found() if callable(found) else found
    if not isinstance(speaker, Speaker):
        raise InputError("this is neither a Speaker nor a function that returns one", name)
    return speaker
