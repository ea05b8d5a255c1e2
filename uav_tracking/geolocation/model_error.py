"""A terrain model's error, as a few long waves over the map whose amplitudes are states of the filter.

The error belongs to places: what a parked car or an earlier bend showed still holds when the target gets there.
"""

import math

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.driving import SIZE
from uav_tracking.geometry.frames import Array

SIGMA = 2.5
LENGTHS = np.geomspace(250.0, 1200.0, 8)
WAYS = np.arange(len(LENGTHS)) * math.pi * 3 / 8
NUMBERS = math.tau / LENGTHS[:, None] * np.column_stack((np.cos(WAYS), np.sin(WAYS)))
STATES = 2 * len(LENGTHS)
WAVE_SIGMA = SIGMA / math.sqrt(len(LENGTHS))
MEMORY = 1500.0
"""Metres driven over which an amplitude is forgotten, since so few waves describe only the neighbourhood."""
STRIDE = 4.0
"""Metres driven between two changes of the target's height."""


def shapes(place: tuple[float, float]) -> Array:
    """The error at a place, for a unit of each amplitude."""
    phases = NUMBERS @ place
    return np.concatenate((np.cos(phases), np.sin(phases)))


def drive(before: tuple[float, float], after: tuple[float, float]) -> tuple[Array, Array]:
    """The matrix and the noise of the first `SIZE + STATES` states, as the target goes from one place to the other."""
    kept = math.exp(-math.dist(before, after) / MEMORY)
    matrix, fresh = np.eye(SIZE + STATES), np.eye(SIZE + STATES, STATES, -SIZE)
    fresh[state.HEIGHT] = shapes(after)
    matrix[:, SIZE:] = kept * fresh
    matrix[state.HEIGHT, SIZE:] -= shapes(before)
    return matrix[None], WAVE_SIGMA**2 * (1 - kept * kept) * fresh @ fresh.T
