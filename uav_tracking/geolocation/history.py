"""Where the aircraft was and where its camera pointed, at any recent time."""

import math
from collections import deque
from typing import NamedTuple

from uav_tracking.geometry.frames import IDENTITY, Quaternion, Vector, inverse, multiply
from uav_tracking.geometry.series import Series
from uav_tracking.messages.sensors import GimbalFrame

SLOPE_SPAN = 0.16
"""Rates are taken over this long, so that encoder noise does not pass for motion."""
AIRFRAME_WOBBLE = 0.3
"""Half the usual angular acceleration, in rad/s²: it sets the error of interpolating between sparse samples."""
FIRST_WOBBLE = 1.0
"""The same of the lens, until it is learnt: that of a gimbal that is not stabilised, and moves in steps."""


class Viewpoint(NamedTuple):
    """As the sensors reported it, before any calibration."""

    position: Vector
    velocity: Vector
    enu_from_body: Quaternion
    enu_from_lens: Quaternion
    lens_rate: Vector
    """Angular velocity in the east-north-up frame."""
    pointing_sigma: float
    """Radians of error from interpolation."""
    lens_sigma: float = 0.0
    """The part of that which lies between the gimbal's own samples."""


class PoseHistory:
    """Pointing is interpolated in the world's frame, where a gimbal that holds its aim is smoothest."""

    def __init__(self, longest_gap: float, fixed_camera: bool = False) -> None:
        self.positions = Series(longest_gap, reach=0.15, rotations=False)
        self.attitudes = Series(longest_gap, reach=0.05, rotations=True)
        self.lenses = self.attitudes if fixed_camera else Series(longest_gap, reach=0.05, rotations=True)
        self._awaiting_attitude: deque[tuple[float, GimbalFrame, Quaternion]] = deque(maxlen=200)
        self._attitude_spread = 0.0
        self.lens_wobble = FIRST_WOBBLE

    @property
    def known_until(self) -> float:
        return min(self.positions.known_until, self.attitudes.known_until, self.lenses.known_until)

    def add_attitude(self, time: float, enu_from_body: Quaternion) -> bool:
        added = self.attitudes.add(time, enu_from_body)
        while self._awaiting_attitude and self._awaiting_attitude[0][0] <= time:
            self._compose(*self._awaiting_attitude.popleft())
        return added

    def add_gimbal(self, time: float, frame: GimbalFrame, frame_from_lens: Quaternion) -> None:
        if frame is GimbalFrame.NORTH:
            self.lenses.add(time, multiply(frame.enu_from(IDENTITY), frame_from_lens))
        elif time > self.attitudes.newest:
            self._awaiting_attitude.append((time, frame, frame_from_lens))
        else:
            self._compose(time, frame, frame_from_lens)

    def forget(self, before: float) -> None:
        for series in (self.positions, self.attitudes, self.lenses):
            series.forget(before)

    def at(self, time: float) -> Viewpoint | None:
        position, attitude, lens = self.positions.at(time), self.attitudes.at(time), self.lenses.at(time)
        if position is None or attitude is None or lens is None:
            return None
        end = min(time + SLOPE_SPAN / 2, self.lenses.newest)
        before, after = self.lenses.at(end - SLOPE_SPAN), self.lenses.at(end)
        rate = (0.0, 0.0, 0.0)
        if before and after:
            x, y, z, w = multiply(after[0], inverse(before[0]))
            scale = math.copysign(2 / SLOPE_SPAN, w)
            rate = (x * scale, y * scale, z * scale)
        (east, north, up), velocity = position[0], (0.0, 0.0, 0.0)
        if earlier := self.positions.at(time - SLOPE_SPAN):
            x, y, z = earlier[0]
            velocity = ((east - x) / SLOPE_SPAN, (north - y) / SLOPE_SPAN, (up - z) / SLOPE_SPAN)
        lens_sigma = self.lens_wobble * lens[1]
        sigma = math.hypot(lens_sigma, AIRFRAME_WOBBLE * self._attitude_spread)
        return Viewpoint(position[0], velocity, attitude[0], lens[0], rate, sigma, lens_sigma)

    def _compose(self, time: float, frame: GimbalFrame, frame_from_lens: Quaternion) -> None:
        if (attitude := self.attitudes.at(time)) is None:
            return
        enu_from_body, spread = attitude
        self._attitude_spread += 0.2 * (spread - self._attitude_spread)
        self.lenses.add(time, multiply(frame.enu_from(enu_from_body), frame_from_lens))
