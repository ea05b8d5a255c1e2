"""The best few places to look, from a belief."""

from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.messages.search import Belief

HORIZONS = (10, 30, 60)
DISCS = 5
RADIUS = 50.0
SAMPLES = 1000
"""Enough in a belief for a steady forecast."""
CELL = 6.0
"""Samples are pooled in squares of this side."""
RIM = 8.0
"""A sample this close to a disc's rim counts in part: the map and the target's position are both a little off."""
MOST_CELLS = 300


class Look(NamedTuple):
    horizon: int
    rank: int
    """From 1."""
    east: float
    north: float
    probability: float
    """That the target is in this disc and in none of better rank."""


def forecast(belief: Belief) -> list[Look]:
    """`DISCS` looks for each of the `HORIZONS` that the belief reaches."""
    looks = []
    for horizon in HORIZONS:
        place = (horizon + belief.time - belief.times[0]) / (belief.times[1] - belief.times[0])
        if place < len(belief.times) - 0.999:
            before = min(int(place), len(belief.times) - 2)
            points = belief.positions[:, before : before + 2].transpose(0, 2, 1) @ (before + 1 - place, place - before)
            discs = best_discs(points @ (1, 1j), belief.weights)
            looks += [Look(horizon, rank, at.real, at.imag, share) for rank, (at, share) in enumerate(discs, 1)]
    return looks


def best_discs(points: Array, weights: Array) -> list[tuple[complex, float]]:
    """Centres that cover the most weight of (N,) complex points, each with the weight that it adds."""
    cells = np.round(points / CELL)
    members = np.unique(cells.real * 2**26 + cells.imag, return_inverse=True)[1]  # Complex numbers sort slowly.
    masses = np.bincount(members, weights)
    cells[members] = cells.copy()
    heaviest = masses.argsort()[::-1][:MOST_CELLS]
    cells, masses = cells[heaviest] * CELL, masses[heaviest].astype(np.float32)
    # Centres beside the road can take in both arms of a corner. They also leave a choice when all is in one cell.
    beside = cells[: DISCS * 12, None] + 0.6 * RADIUS * np.array([1, 1j, -1, -1j])
    centres = np.r_[cells, beside.ravel(), cells[0] + 1.5 * RADIUS * np.exp(2j * np.pi * np.arange(DISCS) / DISCS)]
    distances = np.abs((centres - cells[0]).astype(np.complex64)[:, None] - (cells - cells[0]).astype(np.complex64))
    missed = ((distances - (RADIUS - RIM)) / (2 * RIM)).clip(1e-3, 1.0)
    missed += 1e-5 * np.minimum(distances, RADIUS)

    # Greedy choice leaves gaps between discs. Each is then moved in turn to the best place given the others.
    chosen: list[int] = []
    while len(chosen) < 4 * DISCS and not (len(chosen) > DISCS and chosen[-DISCS:] == chosen[-2 * DISCS : -DISCS]):
        others = chosen[-(DISCS - 1) :]
        left = missed @ (masses * missed[others].prod(axis=0))
        left[others] = np.inf
        chosen.append(int(left.argmin()))
    del chosen[:-DISCS]

    covers, weights, ranked = np.abs(centres[chosen, None] - points) < RADIUS, weights.copy(), []
    while chosen:
        best = int((covers @ weights).argmax())
        ranked.append((complex(centres[chosen.pop(best)]), float(covers[best] @ weights)))
        weights[covers[best]] = 0.0
        covers = np.delete(covers, best, axis=0)
    return ranked
