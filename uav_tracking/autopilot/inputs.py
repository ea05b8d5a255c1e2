"""The newest sound message of each kind that the autopilot stage takes."""

import cmath
import math
from typing import Any, TypeVar

import numpy as np

from uav_tracking.autopilot.flight import Flight, Vehicle, clamp
from uav_tracking.errors import BadMessage
from uav_tracking.geometry.frames import normalised, to_euler
from uav_tracking.geometry.motion import SMOOTHING, Motion
from uav_tracking.messages.autopilot import Px4Parameter, RcChannels
from uav_tracking.messages.search import Plan
from uav_tracking.messages.sensors import Home, Pose, Wind
from uav_tracking.messages.tracking import Origin, Target, TrackState
from uav_tracking.planning.limits import turn_rate

T = TypeVar("T")

AHEAD = 1.0
"""Seconds by which a stamp may lead the clock."""
FARTHEST = 1e6
FASTEST = 100.0
LONGEST_PLAN = 10_000
WIND_LIFE, TARGET_LIFE, PARAMETER_LIFE = 5.0, 3.0, 15.0
DRIFT_ERROR = 1.0
"""Metres a second of false wind that a compass error of 3° gives."""
SETTLING = 3.0
"""Seconds over which wind and airspeed are averaged."""


class Inputs:
    def __init__(self, airspeed: float) -> None:
        self.now = math.nan
        self.home: Home | None = None
        self.motion = Motion()
        self._airspeed = self._measured_airspeed = self._fastest = airspeed
        self._newest: dict[type, Any] = {}
        self._parameters: dict[str, Px4Parameter] = {}
        self._frame_since = -math.inf
        self._own_wind: complex | None = None
        self._turn_rate = 0.0

    def add(self, message: Any) -> bool:
        """Raises `BadMessage` for what cannot be used. Returns whether the local frame has just been reset."""
        _check(message)
        if isinstance(message, Home):  # Stamped when it was set, which may be long ago.
            self.home = message
            return False
        if not math.isfinite(message.time) or message.time > self.now + AHEAD:
            raise BadMessage("stamp is ahead of the clock")
        if isinstance(message, Px4Parameter):
            self._parameters[message.name] = message
            return False
        last = self._newest.get(type(message))
        if last and not last.time > self.now + AHEAD:  # Otherwise the clock has jumped back.
            repeated = message.time == last.time and isinstance(message, Pose | RcChannels)
            if repeated or message.time < last.time:
                raise BadMessage("late or repeated")
        if isinstance(message, Plan | Target | Origin) and message.time <= self._frame_since <= self.now + AHEAD:
            raise BadMessage("from before a reset of the local frame")
        self._newest[type(message)] = message
        return isinstance(message, Pose) and self._move(message)

    def fresh(self, kind: type[T], life: float = math.inf) -> T | None:
        message = self._newest.get(kind)
        return message if message and -min(AHEAD, life) <= self.now - message.time <= life else None

    def parameter(self, name: str) -> float | None:
        known = self._parameters.get(name)
        return known.value if known and abs(self.now - known.time) <= PARAMETER_LIFE else None

    def forget_frame(self) -> None:
        """Nothing that was placed in the old local frame is used again."""
        self._frame_since, self.home = self.now, None
        for kind in (Plan, Target, Origin):
            self._newest.pop(kind, None)

    def flight(self, life: float) -> Flight | None:
        """The aircraft now, or None if the last pose is more than `life` seconds old."""
        pose, velocity = self.fresh(Pose, life), self.motion.velocity
        if pose is None or velocity is None:
            return None
        wind = self._wind()
        # The velocity is smoothed, so in a turn it points to where the aircraft was heading a moment ago.
        air = (complex(*velocity[:2]) - wind) * cmath.rect(1.0, self._turn_rate * SMOOTHING)
        then = Flight(complex(*pose.position[:2]), pose.position[2], air, wind, self._turn_rate, self._fastest)
        return then.after(self.now - pose.time, self._turn_rate)

    def vehicle(self) -> Vehicle | None:
        """The target now, if its place is known."""
        target = self.fresh(Target, TARGET_LIFE)
        if target is None or target.state is TrackState.SEARCHING:
            return None
        velocity = complex(*target.velocity.tolist())
        return Vehicle(complex(*target.position[:2].tolist()) + velocity * (self.now - target.time), velocity)

    def _wind(self) -> complex:
        """PX4's estimate, or without one the drift from the heading."""
        reported = self.fresh(Wind, WIND_LIFE)
        return complex(*reported.velocity) if reported else self._own_wind or 0j

    def _move(self, pose: Pose) -> bool:
        step = pose.time - self.motion.time
        if self.motion.add(pose.time, pose.position) is not None:
            return True
        attitude, velocity = normalised(pose.enu_from_body), self.motion.velocity
        if attitude is None or velocity is None or math.hypot(*velocity) > FASTEST:
            return False
        roll, _, yaw = to_euler(attitude)
        self._turn_rate = turn_rate(roll, self._airspeed)
        ground = complex(*velocity[:2])
        drift = ground - cmath.rect(self._airspeed, yaw - self._turn_rate * SMOOTHING)
        share = clamp(step / SETTLING, 0.0, 1.0)
        self._own_wind = drift if self._own_wind is None else self._own_wind + share * (drift - self._own_wind)
        wind = self._wind()
        self._measured_airspeed += share * (abs(ground - wind) - self._measured_airspeed)
        # PX4's estimate starts from zero, so the drift gives a second opinion. The speed rises at once and falls
        # slowly, so that the room left to turn is enough for the next gust.
        fastest = max(self._airspeed, self._measured_airspeed) + abs(wind)
        fastest = max(fastest, self._airspeed + abs(self._own_wind) - DRIFT_ERROR)
        self._fastest = max(fastest, self._fastest + share / 4 * (fastest - self._fastest))
        return False


def _check(message: object) -> None:
    if isinstance(message, Pose):
        _within(FARTHEST, *message.position)
        if normalised(message.enu_from_body) is None:
            raise BadMessage("no attitude")
    elif isinstance(message, Target):
        _within(FARTHEST, *message.position.tolist())
        _within(FASTEST, *message.velocity.tolist())
    elif isinstance(message, Plan):
        count = len(message.times)
        if not (0 < count <= LONGEST_PLAN and message.positions.shape == message.looks.shape == (count, 3)):
            raise BadMessage("empty, too long or of uneven shape")
        _within(
            FARTHEST, *(np.abs(part).max() for part in (message.positions, message.looks, message.times - message.time))
        )
        if (np.diff(message.times) < 0).any():
            raise BadMessage("times out of order")
    elif isinstance(message, Wind):
        _within(FASTEST / 2, *message.velocity)
    elif isinstance(message, Home):
        _within(FARTHEST, *message.position)
    elif isinstance(message, Origin):
        _within(180, 2 * message.frame.lat, message.frame.lon)
    elif isinstance(message, Px4Parameter):
        _within(FARTHEST, message.value)


def _within(limit: float, *values: float) -> None:
    if not all(abs(value) <= limit for value in values):
        raise BadMessage("not finite, or out of range")
