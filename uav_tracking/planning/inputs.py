"""The newest usable message of each kind that the planner takes."""

import cmath
import math
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from uav_tracking.errors import BadMessage
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Vector, normalised, to_euler
from uav_tracking.geometry.motion import SMOOTHING, Motion
from uav_tracking.messages.search import Belief
from uav_tracking.messages.sensors import Home, Pose, Wind
from uav_tracking.messages.tracking import FrameReset, Origin, Target, TrackState
from uav_tracking.planning.airframe import State
from uav_tracking.planning.limits import turn_rate
from uav_tracking.planning.view import USUAL_CAMERA
from uav_tracking.prediction.candidates import Candidates

FARTHEST = 1e6
"""No coordinate of a local frame is larger."""
FASTEST = 100.0
CLOCK_SLACK = 10.0
"""A stream's message stamped further than this from the clock is spoilt, or from before a jump."""
POSE_LIFE, TARGET_LIFE, BELIEF_LIFE = 2.0, 2.0, 20.0
CANDIDATE_LIFE = 1.0
"""Seconds. A vehicle that geolocation wants a longer look at outlives a missed box."""


class Inputs:
    def __init__(self) -> None:
        self.now: float | None = None
        self.pose: Pose | None = None
        self.target: Target | None = None
        self.candidate: Target | None = None
        self.belief: Belief | None = None
        self.origin: Origin | None = None
        self.home: Vector = (0.0, 0.0, 0.0)
        self.wind = 0j
        self.camera = USUAL_CAMERA
        self.dropped: Counter[str] = Counter()
        self._motion, self._candidates = Motion(), Candidates()
        self._last_reset: FrameReset | None = None

    def add(self, message: object) -> bool:
        """Whether the message was taken."""
        try:
            self._take(message)
        except BadMessage as reason:
            self.dropped[f"{type(message).__name__}: {reason}"] += 1
            return False
        return True

    def fresh(self, message: Any, life: float) -> Any:
        """The message, or None if it is too old."""
        return message if message and self.now is not None and abs(self.now - message.time) <= life else None

    def aircraft(self, now: float, airspeed: float, wind: complex) -> tuple[State, float]:
        """Its state and turn rate.

        The heading comes from the track over the ground, so that a compass error or unknown wind does no harm.
        """
        assert self.pose is not None
        (roll, _, yaw), moving = to_euler(self.pose.enu_from_body), self._motion.velocity
        air, rate = cmath.rect(airspeed, yaw), turn_rate(roll, airspeed)
        if moving and 0.5 < abs(smoothed := complex(*moving[:2]) - wind) / airspeed < 2:
            air = smoothed * cmath.rect(1.0, rate * SMOOTHING)
        return State(complex(*self.pose.position[:2]) + (air + wind) * (now - self.pose.time), cmath.phase(air)), rate

    def _take(self, message: object) -> None:
        if isinstance(message, Pose):
            _require_within(FARTHEST, *message.position)
            attitude = normalised(message.enu_from_body)
            if attitude is None:
                raise BadMessage("no attitude")
            self._require_newer(message.time, self.pose)
            self.pose = Pose(message.time, message.position, attitude)
            self._motion.add(message.time, message.position)
        elif isinstance(message, Target):
            _require_within(FARTHEST, *message.position.tolist())
            _require_within(FASTEST, *message.velocity.tolist())
            _require_within(FARTHEST**2, np.abs(message.covariance).max())
            self._require_newer(message.time, self.target)
            self.target = message
            if self._candidates.is_one(message):
                self.candidate = message
            elif message.state != TrackState.SEARCHING:
                self.candidate = None
        elif isinstance(message, Belief):
            _require_sound(message)
            self._require_newer(message.time, self.belief)
            self.belief = message
        elif isinstance(message, Wind):
            _require_within(FASTEST, *message.velocity)
            self.wind = complex(*message.velocity)
        elif isinstance(message, Home):
            _require_within(FARTHEST, *message.position)
            self.home = message.position
        elif isinstance(message, Origin):
            _require_within(180, 2 * message.frame.lat, message.frame.lon)
            self.origin = message
        elif isinstance(message, Camera):
            self.camera = message
        elif isinstance(message, FrameReset):
            self._shift(message)

    def _require_newer(self, time: float, last: Any) -> None:
        if not math.isfinite(time) or (self.now is not None and abs(time - self.now) > CLOCK_SLACK):
            raise BadMessage("stamp far from the clock")
        now = time if self.now is None else self.now
        # One stamp from the future must not shut out the true ones that follow it.
        if last and time <= last.time <= now + 0.5:
            raise BadMessage("late or repeated")

    def _shift(self, reset: FrameReset) -> None:
        """Poses already come in the new frame. The origin is unknown until it is tied again."""
        _require_within(FARTHEST, *reset.shift)
        if reset == self._last_reset:
            raise BadMessage("late or repeated")
        self._last_reset, shift = reset, np.array(reset.shift)
        east, north, up = np.add(self.home, shift).tolist()
        self.home, self.candidate = (east, north, up), None
        if self.pose and self.pose.time < reset.time:
            self.pose = None
        if self.origin and self.origin.time < reset.time:
            self.origin = None
        if self.target and self.target.time < reset.time:
            self.target = replace(self.target, position=self.target.position + shift)
        if self.belief and self.belief.time < reset.time:
            self.belief = replace(
                self.belief, positions=self.belief.positions + shift[:2], up=self.belief.up + shift[2]
            )


def _require_within(limit: float, *values: float) -> None:
    if not all(abs(value) <= limit for value in values):
        raise BadMessage("not finite, or out of range")


def _require_sound(belief: Belief) -> None:
    shape = (len(belief.weights), len(belief.times))
    if shape[0] < 1 or shape[1] < 2 or belief.positions.shape != (*shape, 2) or belief.edges.shape != shape:
        raise BadMessage("empty, or of uneven shape")
    _require_within(FARTHEST, np.abs(belief.positions).max(), belief.up, belief.alpha, belief.goal_probabilities.sum())
    if not (belief.weights.min() >= 0 and 0 < belief.weights.sum() < math.inf and belief.alpha >= 0):
        raise BadMessage("weights are not probabilities")
    if not (np.abs(belief.times - belief.time).max() < FARTHEST and (np.diff(belief.times) > 0).all()):
        raise BadMessage("times out of order")
