from collections import deque

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import mentalize as mz
from mentalize.kitchen.generator import generate_kitchens
from mentalize.kitchen.paths import FAR

WAYS = [(0, -1), (0, 1), (-1, 0), (1, 0)]


def moves_to_face(floors, start, blocked):
    """Breadth first over cells and facings, from a cook who faces nothing yet."""
    found, seen, queue = {}, {start}, deque([(start, 0)])
    while queue:
        (x, y), moves = queue.popleft()
        for dx, dy in WAYS:
            cell = (x + dx, y + dy) if (x + dx, y + dy) in floors else (x, y)
            if cell != blocked:
                found.setdefault((cell[0] + dx, cell[1] + dy), moves + 1)
                if cell not in seen:
                    seen.add(cell)
                    queue.append((cell, moves + 1))
    return found


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(-1, 3))
def test_distances_match_a_breadth_first_search(seed, blocked):
    kitchen = mz.load_kitchen(next(generate_kitchens(seed)))
    floors, stations = kitchen.floorplan.floors, kitchen.floorplan.stations
    table = np.asarray(kitchen.paths.to_station)[blocked]
    for cell, floor in floors.items():
        if floor != blocked:
            found = moves_to_face(floors, cell, list(floors)[blocked] if blocked >= 0 else None)
            expected = [found.get(station, FAR) for station in stations]
            assert table[floor, : len(stations)].tolist() == expected
