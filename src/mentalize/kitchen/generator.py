"""Random soup kitchens in which a soup can be made."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from mentalize.kitchen.blueprint import Blueprint
from mentalize.kitchen.things import SOUP_FOODS

WIDTHS = (5, 9)
HEIGHTS = (4, 6)
ISLANDS = (0.0, 0.35)  # the share of the inside that is counters
DIVIDED = 0.25  # the chance of a wall of counters between the cooks


def generate_kitchens(
    seed: int = 0, steps: int = 400, secrets: bool = False
) -> Iterator[Blueprint]:
    """An endless supply of two-cook kitchens, under the `soup` and `orders` rules.

    With `secrets`, those under `orders` have two soups, and only cook 1 reads which is wanted.
    """
    rng = np.random.default_rng(seed)
    made = 0
    while True:
        rules = "orders" if rng.random() < 0.3 else "soup"
        if (grid := _draw_grid(rng, "OPDST" if rules == "orders" else "OPDS")) is not None:
            recipe = rng.choice(["onion", "tomato"], rng.integers(2, 4)).tolist()
            orders: list[dict] = [{"ingredients": recipe}] if rules == "orders" else []
            fields: dict[str, object] = {
                "name": f"generated-{seed}-{made}",
                "rules": rules,
                "steps": steps,
            }
            if secrets and orders:
                orders = [{"ingredients": [food] * len(recipe), "time": 1} for food in SOUP_FOODS]
                fields["tickets"] = {"seen_by": [1]}
            yield Blueprint.model_validate(fields | {"grid": grid, "orders": orders})
            made += 1


def _draw_grid(rng: np.random.Generator, needed: str) -> list[str] | None:
    """One room, or two with a counter between them. None if it came out wrong."""
    width, height = rng.integers(*WIDTHS, endpoint=True), rng.integers(*HEIGHTS, endpoint=True)
    floor = np.pad(rng.random((height - 2, width - 2)) > rng.uniform(*ISLANDS), 1)
    if rng.random() < DIVIDED:
        floor[:, rng.integers(2, width - 2)] = False
    labels, count = ndimage.label(floor)
    rooms = [labels == room for room in range(1, count + 1)]
    if not 1 <= count <= 2 or min(room.sum() for room in rooms) < (5 if count == 1 else 2):
        return None
    # In a bare corridor two cooks can never pass, and may have no counter to hand things over.
    neighbours = ndimage.convolve(floor.astype(int), [[0, 1, 0], [1, 0, 1], [0, 1, 0]]) * floor
    if count == 1 and neighbours.max() < 3 and neighbours[floor].min() < 2:
        return None

    touched = [ndimage.binary_dilation(room) & ~floor for room in rooms]
    spots = touched[0] | touched[-1]
    if count == 2:
        shared = np.argwhere(touched[0] & touched[1])
        if not len(shared):
            return None
        spots[tuple(rng.permutation(shared)[:2].T)] = False  # kept for hand-overs
    letters = [*needed, *rng.choice(list("OPDS"), rng.integers(0, 3))]
    if spots.sum() < len(letters) + 2:
        return None

    grid = np.where(floor, " ", "X")
    grid[tuple(rng.permutation(np.argwhere(spots))[: len(letters)].T)] = letters
    for digit, room in zip("12", (rooms[0], rooms[-1]), strict=True):
        grid[tuple(rng.choice(np.argwhere(room & (grid == " "))))] = digit
    return ["".join(row) for row in grid]
