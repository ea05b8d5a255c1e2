"""How fast the line from the aircraft to the target swings round, which is what shows the calibration.

While the line holds its direction, every error of the rig only shifts the target's path. Whatever a filter then learns
comes from the misfit of its driving model, and adds up without limit.
"""

import math

from uav_tracking.geometry.frames import Vector

ENOUGH = 0.07
"""In rad/s: half the swing of a usual orbit."""
SMOOTHING = 4.0


class Swing:
    def __init__(self) -> None:
        self._rate = (0.0, 0.0, 0.0)
        self.lack = 0.0
        """0 with enough swing, and 1 with none."""

    def add(self, step: float, line: Vector, velocity: Vector) -> None:
        """The target's place and velocity, less the aircraft's."""
        (x, y, z), (u, v, w), (a, b, c) = line, velocity, self._rate
        share = min(1.0, step / SMOOTHING)
        kept, gain = 1 - share, share / (x * x + y * y + z * z + 1.0)
        self._rate = (
            kept * a + gain * (y * w - z * v),
            kept * b + gain * (z * u - x * w),
            kept * c + gain * (x * v - y * u),
        )
        self.lack = max(0.0, 1 - (math.hypot(*self._rate) / ENOUGH) ** 2)
