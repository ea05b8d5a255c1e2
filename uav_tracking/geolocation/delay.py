"""A first value for the camera's delay, from too far off for a filter's slopes to find it.

The line from an aircraft to a vehicle turns smoothly, while the camera shakes. With the right delay the shaking
cancels out of the rays; with any other it shows.
"""

import math

import numpy as np

from uav_tracking.geolocation.history import PoseHistory
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import LENS_FROM_OPTICAL, Array, rows

DELAYS = np.arange(-0.1, 1.31, 0.05)
WINDOW = 2.0
LEAST_SAMPLES = 7
LONGEST_WINDOW = 5.0
DEGREE = 2
MEMORY = 0.9
"""Share of the evidence that is kept from one window to the next."""
CLOSE = 0.16
DECISIVE = 12.0
"""Log likelihood by which the best delay must beat all that are not `CLOSE` to it."""
SIGMA = 0.05
"""Of the delay that is found."""
UNDECIDED = 0.12
"""The least standard deviation without a verdict."""


class DelaySearch:
    def __init__(self) -> None:
        self._windows: dict[Vehicle, list[tuple[float, float, float]]] = {}
        """Each vehicle's latest stamps, with its place in the image plane."""
        self._roughness = np.zeros(len(DELAYS))
        self._freedom = 0.0

    def add(self, history: PoseHistory, stamp: float, owners: dict[Vehicle, int], image: Array) -> float | None:
        """Takes each vehicle's box, of (M, 2) in the image plane. Returns the delay once it is clear."""
        windows = self._windows = {key: it for key, it in self._windows.items() if stamp - it[0][0] <= LONGEST_WINDOW}
        for vehicle, box in owners.items():
            windows.setdefault(vehicle, []).append((stamp, image.item(box, 0), image.item(box, 1)))
        for vehicle, window in windows.items():
            if len(window) >= LEAST_SAMPLES and window[-1][0] - window[0][0] >= WINDOW:
                times, across, down = np.array(windows.pop(vehicle)).T
                rays = np.column_stack((across, down, np.ones(len(times)))) @ LENS_FROM_OPTICAL.T
                self._weigh(history, times.tolist(), rays)
                return self._verdict()  # Other windows wait for later pictures, so that none takes long.
        return None

    def so_far(self, value: float, sigma: float) -> tuple[float, float]:
        """The delay and its standard deviation without a verdict, given these from before the search."""
        if not (self._freedom and DELAYS[0] <= value <= DELAYS[-1]):
            return value, sigma
        costs = self._misfits() + 0.5 * ((DELAYS - value) / sigma) ** 2
        weights = np.exp(costs.min() - costs)
        mean = np.average(DELAYS, weights=weights).item()
        return mean, min(sigma, math.sqrt(np.average((DELAYS - mean) ** 2, weights=weights) + UNDECIDED**2))

    def _weigh(self, history: PoseHistory, times: list[float], rays: Array) -> None:
        stride = max(1, len(times) // 20)
        kept, turns = [], []
        for index in range(0, len(times), stride):
            found = [history.lenses.at(times[index] - delay) for delay in DELAYS.tolist()]
            if all(found):
                kept.append(index)
                turns.append([rows(lens[0]) for lens in found if lens])
        if len(kept) < DEGREE + 3:
            return
        world = (np.array(turns) @ rays[kept, None, :, None])[..., 0]
        world /= np.linalg.norm(world, axis=-1, keepdims=True)
        basis = np.linalg.qr(np.vander(np.array(times)[kept] - times[0], DEGREE + 1))[0]
        flat = world.reshape(len(kept), -1)
        rough = (flat - basis @ (basis.T @ flat)).reshape(world.shape)
        self._roughness = MEMORY * self._roughness + (rough**2).sum(axis=(0, 2))
        self._freedom = MEMORY * self._freedom + 2 * (len(kept) - DEGREE - 1)

    def _verdict(self) -> float | None:
        if not self._freedom:
            return None
        misfits = self._misfits()
        best = DELAYS.item(misfits.argmin())
        return best if misfits[abs(DELAYS - best) > CLOSE].min() > DECISIVE else None

    def _misfits(self) -> Array:
        """The log likelihood by which each delay falls short of the best."""
        return 0.5 * min(self._freedom, 60.0) * np.log((self._roughness + 1e-12) / (self._roughness.min() + 1e-12))
