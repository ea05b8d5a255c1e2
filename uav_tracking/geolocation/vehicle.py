"""What is known of a vehicle beside its place in the filter."""

import math
from dataclasses import dataclass

from uav_tracking.geometry.frames import Array

STEADY_HITS, STEADY_TIME = 6, 0.45
"""More boxes, over a longer time, than a false detection lasts."""
FRESH = 0.6
"""Seconds after its last box for which a vehicle counts as in view."""


@dataclass(eq=False)
class Vehicle:
    first_seen: float
    last_seen: float
    hits: int = 0
    placed: int = 0
    """Its hits when it was last put into the filter."""
    first_place: tuple[float, float] = (0.0, 0.0)
    height_place: tuple[float, float] | None = None
    """Where it was when its height was last set against the terrain model's error."""
    slope: Array | None = None
    """(2,) of the terrain model, under it at the last picture."""
    emerged: bool = False
    """It appeared on ground that was in view already, as from under a tree."""
    odds: float = 0.0
    """Of being the lost target."""
    scores: float = 0.0
    """Summed over its boxes, as `off_centre` and `likeness` are."""
    off_centre: float = 0.0
    """As a share of half the picture's width."""
    likeness: float = 0.0
    """Log odds, by the detector's word on its looks, that it is the target."""
    beside_target: int = 0
    """Pictures that showed both it and the target."""
    moved: bool = False
    unsettled: float = -math.inf
    """When it last did not seem to stand still."""
    parked: bool = False
    strain: float = 0.0
    """Of a landmark: the recent mean of its boxes' squared misses, in their sigmas."""
    identity: int = 0
    """Of the target that it was taken for; 0 for none."""

    @property
    def steady(self) -> bool:
        return self.hits >= STEADY_HITS and self.last_seen - self.first_seen >= STEADY_TIME
