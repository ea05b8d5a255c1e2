"""All that one plan is made from."""

from dataclasses import dataclass

import numpy as np

from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import Rigid
from uav_tracking.messages.search import Belief
from uav_tracking.messages.tracking import Target
from uav_tracking.planning.airframe import FixedWing, State, as_xy
from uav_tracking.planning.limits import BUFFER, REACTION, ROLL_TIME, Limits

PLAN_STEPS = 20
"""Of one second each."""


@dataclass(frozen=True)
class Situation:
    now: float
    state: State
    turn_rate: float
    airframe: FixedWing
    height: float
    """Of the aircraft over the ground near the target."""
    camera: Camera
    limits: Limits
    target: Target | None
    """The last one heard, however old."""
    belief: Belief | None
    """None if it is stale."""
    map_from_local: Rigid | None
    """None with no map, or until the local frame is tied to it."""
    same_map: bool
    """The belief's edges are those of the planner's map."""

    @property
    def committed(self) -> State:
        """Where a search starts: with the heading that the aircraft will have gained before it can roll level."""
        return State(self.state.position, self.state.heading + ROLL_TIME * self.turn_rate)

    @property
    def margin(self) -> float:
        """The clearance that a path needs for the gate to let it be."""
        return BUFFER + REACTION * (self.airframe.airspeed + abs(self.airframe.wind)) + 5.0

    def near_boundary(self, seconds: float) -> bool:
        """Whether the aircraft could reach its margin in this time."""
        reach = seconds * (self.airframe.airspeed + abs(self.airframe.wind))
        position = np.array((self.state.position.real, self.state.position.imag))
        return bool(self.limits.clearance(position) < self.margin + reach)

    def trespass(self, points: Array) -> Array:
        """How far inside the margin each complex point is, in units of 10 m."""
        return np.maximum(self.margin - self.limits.clearance(as_xy(points)), 0) / 10

    def inside(self, point: complex, radius: float) -> complex:
        """The nearest place where a circle of this radius may be flown."""
        return complex(*self.limits.nearest_inside(np.array((point.real, point.imag)), radius + self.margin))

    def expected(self) -> tuple[complex, complex]:
        """The target's position now, and its velocity."""
        assert self.target is not None
        velocity = complex(*self.target.velocity)
        return complex(*self.target.position[:2]) + velocity * (self.now - self.target.time), velocity
