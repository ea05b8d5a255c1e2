"""With no selection, the first target is the vehicle that whoever steers the camera keeps in the middle."""

import math

from uav_tracking.geolocation.identity import QUICK_HITS
from uav_tracking.geolocation.vehicle import FRESH, STEADY_TIME, Vehicle

MIDDLE, ASIDE = 0.15, 0.45
"""Distances from the picture's centre, as shares of half its width."""
LONGEST_WAIT = 12.0
"""Seconds that several vehicles wait while even the most central is `ASIDE`: the one that is meant may be hidden."""
MISSED_FOR = 2.0
"""Seconds for which a more central vehicle that has lost its box keeps the others waiting."""


class FirstTarget:
    def __init__(self) -> None:
        self._best = (math.inf, -math.inf)
        """How far off centre the most central vehicle was, and when."""
        self._several = math.inf
        """When more than one was first in view."""

    def pick(self, vehicles: list[Vehicle], time: float) -> int:
        """Its index, or 0 for none yet. A newcomer does not keep others waiting."""
        present = [
            (vehicle.off_centre / vehicle.hits, index)
            for index, vehicle in enumerate(vehicles)
            if vehicle.hits >= QUICK_HITS and time - vehicle.last_seen < FRESH
        ]
        if len(present) > 1:
            self._several = min(self._several, time)
        off_centre, index = min(present, default=(math.inf, 0))
        if off_centre > self._best[0] + MIDDLE and 0 < time - self._best[1] < MISSED_FOR:
            return 0
        self._best = (off_centre, time)
        vehicle = vehicles[index]
        if off_centre < MIDDLE:  # A slow detector would need seconds for a steady one, and a building may come first.
            return index if vehicle.last_seen - vehicle.first_seen >= STEADY_TIME else 0
        wait = LONGEST_WAIT * min((off_centre - MIDDLE) / (ASIDE - MIDDLE), 1.0)
        return index if vehicle.steady and not 0 <= time - self._several < wait else 0
