"""The built-in map: a generated town, and a mission in it."""

from functools import cache
from itertools import pairwise, product

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.graph import Road, RoadMap
from uav_tracking.roads.mission import Mission, Region, Sensor

Junction = tuple[int, int]
"""Column from the west, and row from the south."""

FRAME = LocalFrame(47.397742, 8.545594)
"""Where PX4's simulators start."""
SIZE = 13
BLOCK = 140.0
AVENUES = (0, 4, 8, 12)
ONE_WAY = {2: 1, 3: -1, 9: 1, 10: -1}
"""Rows and columns that run one way: east or north, or against that."""
COVERED = ((4, 2), (2, 5), (5, 5), (8, 4), (4, 8), (7, 7), (10, 7), (8, 10), (11, 3), (2, 10))
"""Junctions under cover: a vehicle that goes in may come out on any arm."""
COVER = 50.0
CLOSED = (
    ((1, 3), (1, 4)), ((5, 1), (6, 1)), ((6, 2), (6, 3)), ((6, 6), (7, 6)), ((5, 9), (5, 10)), ((11, 5), (11, 6)),
    ((0, 7), (1, 7)), ((6, 11), (7, 11)), ((9, 1), (10, 1)), ((11, 9), (11, 10)), ((3, 6), (4, 6)), ((9, 5), (10, 5)),
)  # fmt: skip
START = (1, 1)
GOALS = {"north": (6, 12), "north-east": (11, 11), "east": (12, 6), "north-west": (1, 12), "south-east": (12, 1)}
SENSORS = ((4, 4), (8, 8), (4, 10), (10, 4), (6, 7), (8, 1), (1, 8))
SETBACK = 11.0


@cache
def town() -> RoadMap:
    """1.7 km square, centred on its frame's origin. Every junction can be reached from every other."""
    roads = [
        road
        for tail in product(range(SIZE), repeat=2)
        for head in ((tail[0] + 1, tail[1]), (tail[0], tail[1] + 1))
        if max(head) < SIZE and (tail, head) not in CLOSED
        for road in _street((tail[0], tail[1]), head)
    ]
    return RoadMap.of(FRAME, roads, _buildings())


@cache
def town_mission() -> Mission:
    square = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
    return Mission(
        start=Region.of("start", FRAME, _place(*START) + 40 * square),
        goals=tuple(Region.of(name, FRAME, _place(*at) + 40 * square) for name, at in GOALS.items()),
        sensors=tuple(
            Sensor(f"sensor {number}", lat, lon, radius=40.0)
            for number, (lat, lon) in enumerate(FRAME.to_global(_place(*np.transpose(SENSORS))).tolist(), 1)
        ),
        fence=Region.of("fence", FRAME, 1400 * square),
    )


def _place(column: float | Array, row: float | Array) -> Array:
    """(..., 2) metres. The grid is warped, so that streets bend and no two routes are equally long."""
    u, v = np.broadcast_arrays(np.subtract(column, SIZE // 2), np.subtract(row, SIZE // 2))
    east = BLOCK * u + 22 * np.sin(1.3 * u) + 30 * np.sin(0.7 * v) * np.cos(0.45 * u)
    north = BLOCK * v + 22 * np.sin(1.1 * v) + 30 * np.sin(0.8 * u) * np.cos(0.35 * v)
    return np.stack([east, north], axis=-1)


def _street(tail: Junction, head: Junction) -> list[Road]:
    line = tail[1] if tail[1] == head[1] else tail[0]
    if ONE_WAY.get(line) == -1:
        tail, head = head, tail
    opens, closes = COVER / BLOCK * (tail in COVERED), 1 - COVER / BLOCK * (head in COVERED)
    stops = [(0.0, tail), (opens, (tail, head) if opens else tail)]
    stops += [(closes, (head, tail) if closes < 1 else head), (1.0, head)]
    roads = []
    for part, ((start, first), (end, last)) in enumerate(pairwise(stops)):
        if end > start:
            shares = np.linspace(start, end, 5)[:, None]
            grid = np.add(tail, shares * np.subtract(head, tail))
            speed = 13.0 if line in AVENUES else 9.0
            roads.append(Road(first, last, _place(*grid.T), line in ONE_WAY, part != 1, speed))
    return roads


def _buildings() -> Buildings:
    """Up to four to a block, tallest downtown. One block in six is a park."""
    random = np.random.RandomState(1)  # The one generator whose stream NumPy never changes.
    near, middle = SETBACK / BLOCK, 0.47
    lots = ((near, middle), (1 - middle, 1 - near))
    outlines, heights = [], []
    for column, row in product(range(SIZE - 1), repeat=2):
        if random.rand() < 1 / 6:
            continue
        for (west, east), (south, north) in product(lots, repeat=2):
            if random.rand() < 0.8:
                outlines.append(_place(column + np.array([west, east, east, west]), row + np.repeat([south, north], 2)))
                downtown = np.exp(-np.square(outlines[-1][0]).sum() / 450**2)
                heights.append(round(random.uniform(5, 11) + downtown * random.uniform(4, 24)))
    return Buildings.of(outlines, heights)
