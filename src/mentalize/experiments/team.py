"""Who plays: an assistant with its mind in one seat, and partners in the others."""

from dataclasses import dataclass

from mentalize.assistants.assistant import Assistant
from mentalize.assistants.catalog import load_assistant
from mentalize.errors import InputError
from mentalize.kitchen.world import Kitchen
from mentalize.minds.goals.catalog import load_mind
from mentalize.minds.goals.mind import Mind
from mentalize.partners.catalog import load_partner, usual_partner
from mentalize.partners.cook import Partner


@dataclass(frozen=True)
class Team:
    kitchen: Kitchen
    assistant: Assistant
    mind: Mind | None  # None is the oracle, which only the loop can supply
    partners: dict[int, Partner]  # by seat; a seat that is left out is played from outside
    seat: int
    players: tuple[str, ...]  # a name for each seat


def load_team(
    kitchen: Kitchen,
    assistant: str = "planner",
    mind: str | None = None,
    partner: str | None = None,
    seat: int = 0,
) -> Team:
    if not 0 <= seat < kitchen.cooks:
        raise InputError(f"there is no seat {seat}; this kitchen has 0 to {kitchen.cooks - 1}")
    partner = partner or usual_partner(kitchen)
    helper = load_assistant(assistant, kitchen)
    mind = mind or getattr(helper, "usual_mind", "default")  # a learner's is the one it knows
    seats = range(kitchen.cooks)
    return Team(
        kitchen=kitchen,
        assistant=helper,
        mind=None if mind == "oracle" else load_mind(mind, kitchen),
        partners={other: load_partner(partner, kitchen) for other in seats if other != seat},
        seat=seat,
        players=tuple(assistant if other == seat else partner for other in seats),
    )
