"""How the target moves: stopped, straight on, cruising or manoeuvring, over ground that rises and falls."""

import math

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geometry.frames import Array

STOPPED, STRAIGHT, CRUISING, MANOEUVRING = range(4)
START = np.array([0.2, 0.2, 0.2, 0.4])
JERKS = np.array([[0.0, 0.0], [0.05, 0.02], [0.5, 0.15], [2.0, 2.0]])
"""For each mode, along and across the way, in m/s² per √s."""
SWITCHES = np.array([[0, 0.03, 0.02, 0.05], [0.3, 0, 0.03, 0.06], [0.3, 0.08, 0, 0.06], [0.3, 0.15, 0.15, 0]])
"""Per second, from the row's mode to the column's. A vehicle only stops from a crawl."""
CRAWL = 0.7
LEAST_CRAWLING = 1e-6
"""Keeps the stopped mode mixed with the others at speed. Left to itself, it would run away."""
CREEP = 0.03
"""Of a stopped vehicle, in m per √s."""
ACCELERATION_TIME = 3.0
GRADE_LENGTH = 150.0
ROUGHNESS = 0.015
"""Of the ground's height, in m per √m driven."""
MAP_SIGMA = 3.0
MAP_LENGTH = 250.0
"""A map's lines are off by some metres, and by much the same for this far."""

SIZE = state.TARGET.stop
KINEMATICS = np.r_[state.EAST, state.NORTH, state.V_EAST, state.V_NORTH, state.ACCELERATION]
BLOCK = (slice(None), KINEMATICS[:, None], KINEMATICS)
PRODUCTS = np.array([[[1, 0], [0, 0]], [[0, 1], [1, 0]], [[0, 0], [0, 1]]])
"""The outer product of the way's direction is these, weighted by east², east·north and north²."""
DIAGONAL = (SIZE + 1) * np.r_[state.GRADE, state.MAP_ERROR, state.JITTER]
FADING = np.r_[DIAGONAL, SIZE * state.HEIGHT + state.GRADE]
ROUGH = np.r_[DIAGONAL, (SIZE + 1) * state.HEIGHT]
"""The entries of a flat matrix and a flat noise that change with each step."""


class Driving:
    """The transition matrices and noises of the first `SIZE` states, for each mode."""

    def __init__(self, drift_sigmas: Array, drift_times: Array, modes: bool) -> None:
        self._drift_sigmas, self._drift_times = drift_sigmas, drift_times
        self._switches = SWITCHES if modes else np.tile([1e-9, 1e-9, 1e-9, 0.9], (len(START), 1))
        self.start = START if modes else np.array([1e-9, 1e-9, 1e-9, 1.0])
        self._by_step: dict[int, tuple[Array, Array]] = {}

    def transitions(self, step: float, speed: float) -> Array:
        """(modes, modes) chances of going from the row's mode to the column's."""
        crawling = max(math.exp(-0.5 * (speed / CRAWL) ** 2), LEAST_CRAWLING)
        table = (self._switches * min(step, 1.0)).tolist()
        for mode, row in enumerate(table):
            row[STOPPED] *= crawling
            row[mode] += 1.0 - sum(row)
        return np.array(table)

    def model(
        self, step: float, velocity: tuple[float, float], grade_sigma: float, jitter: tuple[float, float]
    ) -> tuple[Array, Array]:
        """(modes, SIZE, SIZE) matrices and noises. `jitter` is its standard deviation and correlation time."""
        # Stamps wander, so models are kept for steps of whole 5 ms, and the step itself is set exactly below.
        key = max(round(step * 200), 1)
        if key not in self._by_step:
            if len(self._by_step) > 40:
                self._by_step.clear()
            self._by_step[key] = self._for_step(key / 200)
        matrices, by_direction = self._by_step[key]
        east, north = velocity
        speed = math.hypot(east, north)
        # At a crawl the way's direction is unknown, and the three products tend to those of any direction.
        size = speed * speed + 0.02
        ee, en, nn = (east * east + 0.01) / size, east * north / size, (north * north + 0.01) / size
        noises = (np.array((1.0, ee, en, nn)) @ by_direction).reshape(matrices.shape)
        fade = matrices.item(CRUISING, state.ACCELERATION.start, state.ACCELERATION.start)
        matrices[STRAIGHT, state.ACCELERATION, state.ACCELERATION] = ((fade * ee, fade * en), (fade * en, fade * nn))
        matrices[1:, state.EAST, state.V_EAST] = matrices[1:, state.NORTH, state.V_NORTH] = step

        driven = speed * step
        grade, road, shake = (
            math.exp(-driven / GRADE_LENGTH),
            math.exp(-driven / MAP_LENGTH),
            math.exp(-step / jitter[1]),
        )
        shaken = jitter[0] ** 2 * (1 - shake * shake)
        rough = ROUGHNESS**2 * driven if grade_sigma else 0.0
        matrices.reshape(len(START), -1)[:, FADING] = (grade, road, shake, shake, driven)
        noises.reshape(len(START), -1)[:, ROUGH] = (
            grade_sigma**2 * (1 - grade * grade),
            MAP_SIGMA**2 * (1 - road * road),
            shaken,
            shaken,
            rough,
        )
        return matrices, noises

    def _for_step(self, t: float) -> tuple[Array, Array]:
        """The matrices, and four flat noises: one for any direction, and one for each of `PRODUCTS`."""
        matrices, noises = np.tile(np.eye(SIZE), (len(START), 1, 1)), np.zeros((4, len(START), SIZE, SIZE))
        drift = np.arange(state.ATTITUDE_DRIFT.start, state.POSITION_DRIFT.stop)
        kept = np.exp(-t / self._drift_times)
        matrices[:, drift, drift] = kept
        noises[0][:, drift, drift] = self._drift_sigmas**2 * (1 - kept**2)

        fade = math.exp(-t / ACCELERATION_TIME)
        gained = ACCELERATION_TIME * (1 - fade)
        matrices[BLOCK] = np.kron([[1, t, ACCELERATION_TIME * (t - gained)], [0, 1, gained], [0, 0, fade]], np.eye(2))
        matrices[STOPPED, KINEMATICS[:, None], KINEMATICS[2:]] = 0.0

        jerk = np.array([[t**5 / 20, t**4 / 8, t**3 / 6], [t**4 / 8, t**3 / 3, t**2 / 2], [t**3 / 6, t**2 / 2, t]])
        along, across = JERKS.T[:, :, None, None] ** 2
        noises[0][BLOCK] = across * np.kron(jerk, np.eye(2))
        noises[0, STOPPED, KINEMATICS, KINEMATICS] = np.repeat([CREEP**2 * t, 1e-4, 1e-4], 2)
        for noise, product in zip(noises[1:], PRODUCTS, strict=True):
            noise[BLOCK] = (along - across) * np.kron(jerk, product)
        return matrices, noises.reshape(4, -1)
