"""What changes in a kitchen, and what one cook sees of it."""

from typing import NamedTuple

from jaxtyping import Array, Bool, Int

UNKNOWN = -1  # the ticket, to a cook who cannot read it; the floor of a cook who is out of sight


class State(NamedTuple):
    """Floors and stations are numbers; `Kitchen.floor_xy` and `station_xy` give their cells."""

    floor: Int[Array, " cook"]
    facing: Int[Array, " cook"]
    held: Int[Array, " cook"]  # positions in things.ITEMS
    items: Int[Array, " station"]
    timers: Int[Array, " station"]  # ticks until a pot is ready
    todo: Int[Array, " milestone"]  # a salad's open sub-goals, as in recipes.MILESTONES
    tickets: Int[Array, " queue"]  # the order wanted now comes first
    actions: Int[Array, " cook"]  # the last ones
    time: Int[Array, ""]


class Message(NamedTuple):
    """One fact or intention, which every cook hears. `speech` makes and words them."""

    topic: Int[Array, ""]  # a speech.Topic
    cook: Int[Array, ""]  # who speaks
    station: Int[Array, ""]
    value: Int[Array, ""]  # an item, or a ticket
    timer: Int[Array, ""]


class View(NamedTuple):
    """A state with all that `cook` cannot know left blank."""

    cook: Int[Array, ""]
    state: State
    sees_station: Bool[Array, " station"]
    sees_cook: Bool[Array, " cook"]
    heard: Message | None = None  # what she is told before she acts, where somebody may speak
