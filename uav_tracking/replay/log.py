"""What the stages said during a flight, kept for the results. Replay, the simulator and the demo all fill one."""

import math
from array import array
from collections.abc import Callable
from typing import Any

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.messages.search import Belief
from uav_tracking.messages.sensors import Pose
from uav_tracking.messages.tracking import (
    Calibration,
    Estimate,
    Fix,
    Footprint,
    FrameReset,
    Origin,
    Target,
    TrackState,
)

STATES = tuple(TrackState)
CLOCK_JUMP = 2.0
SKETCH_PERIOD = 0.24
"""Seconds between the poses and footprints that are kept, which only the report's map shows."""
FORECAST_PERIOD = 10.0
CLOUD_POINTS = 60


class Rows:
    """A growing table of numbers. The first four columns are time, the number of an origin, east and north."""

    def __init__(self, further_columns: int) -> None:
        self._width = 4 + further_columns
        self._values = array("d")
        self.add = self._values.extend

    def table(self) -> Array:
        """The finite rows, in time order."""
        rows = np.array(self._values).reshape(-1, self._width)
        rows = rows[np.isfinite(rows).all(axis=1)]
        return rows[rows[:, 0].argsort(kind="stable")]


class FlightLog:
    """Where the clock passes over the same times again, as in a looped bag, the first pass is the one kept."""

    def __init__(self) -> None:
        self.origins: list[LocalFrame] = []
        self.targets = Rows(7)
        """Up, the two speeds, the two variances, the state's number and the identity."""
        self.fixes = Rows(0)
        self.poses = Rows(0)
        self.footprints = Rows(1)
        """A row for each corner, with the number of its polygon."""
        self.forecasts = Rows(3)
        """Horizon, rank and probability."""
        self.clouds = Rows(0)
        """Places where prediction had the target while it was lost."""
        self.recovery_inputs: list[Fix | Estimate | FrameReset] = []
        """Enough to run the paper's steps afterwards."""
        self.calibrations: list[Calibration] = []
        self.has_seen = False
        """Whether the target was ever in view. A selection on empty ground gives rows too, but only guesses."""
        self.resets = 0
        self.repeated = 0
        """Targets left out because their times had been seen before."""
        self._passes: list[list[float]] = [[math.inf, -math.inf]]
        self._origin = 0
        self._identity: int | None = None
        self._lost = False
        self._polygons = 0
        self._pose_time = math.nan
        self._kept: dict[type, float] = {}
        self._takers: dict[type, Callable[[Any], None]] = {
            Target: self._target,
            Estimate: self._estimate,
            Fix: self._fix,
            Pose: self._pose,
            Footprint: self._footprint,
            Belief: self._belief,
            Calibration: self._calibration,
            Origin: self._tie,
            FrameReset: self._reset,
        }

    def add(self, message: object) -> None:
        """Takes any message, sensed or said, in the order of their arrival."""
        if take := self._takers.get(type(message)):
            take(message)

    def _target(self, target: Target) -> None:
        time, (_, newest) = target.time, self._passes[-1]
        if self._is_repeat(time) or newest - CLOCK_JUMP <= time <= newest:
            self.repeated += 1
            return
        if abs(time - newest) > CLOCK_JUMP:
            self._passes.append([time, time])
        self._passes[-1][1] = time
        self.has_seen |= target.state is TrackState.TRACKING
        self._lost = target.state is TrackState.SEARCHING
        variances = target.covariance.item(0, 0), target.covariance.item(1, 1)
        motion = *target.position.tolist(), *target.velocity.tolist()
        self.targets.add((time, self._origin, *motion, *variances, STATES.index(target.state), target.identity))

    def _estimate(self, estimate: Estimate) -> None:
        if estimate.identity != self._identity and not self._is_repeat(estimate.time):
            self._identity = estimate.identity
            self.recovery_inputs.append(estimate)

    def _fix(self, fix: Fix) -> None:
        if not self._is_repeat(fix.time):
            self.recovery_inputs.append(fix)
            self.fixes.add((fix.time, self._origin, *fix.position.tolist()[:2]))

    def _pose(self, pose: Pose) -> None:
        is_stray = abs(pose.time - self._pose_time) > CLOCK_JUMP
        self._pose_time = pose.time
        if not is_stray and self._is_due(pose, SKETCH_PERIOD):
            self.poses.add((pose.time, self._origin, *pose.position[:2]))

    def _footprint(self, footprint: Footprint) -> None:
        if footprint.time == self._kept.get(Footprint) or self._is_due(footprint, SKETCH_PERIOD):
            self._polygons += 1
            for east, north, _ in footprint.polygon.tolist():
                self.footprints.add((footprint.time, self._origin, east, north, self._polygons))

    def _belief(self, belief: Belief) -> None:
        if self._lost and not self._is_repeat(belief.time):
            drawn = np.cumsum(belief.weights)[:-1].searchsorted((np.arange(CLOUD_POINTS) + 0.5) / CLOUD_POINTS)
            for east, north in belief.positions[drawn, 0].tolist():
                self.clouds.add((belief.time, self._origin, east, north))
        if belief.map_digest and self._is_due(belief, 0.95 * FORECAST_PERIOD):
            from uav_tracking.prediction.forecast import forecast

            for look in forecast(belief):
                place = belief.time, self._origin, look.east, look.north
                self.forecasts.add((*place, look.horizon, look.rank, look.probability))

    def _calibration(self, calibration: Calibration) -> None:
        if not self._is_repeat(calibration.time):
            self.calibrations.append(calibration)

    def _tie(self, origin: Origin) -> None:
        self._origin = len(self.origins)
        self.origins.append(origin.frame)

    def _reset(self, reset: FrameReset) -> None:
        self.resets += 1
        self.recovery_inputs.append(reset)
        if self.origins:  # Until the next `Origin`, the old zero lies at the shift.
            old = self.origins[-1]
            self._origin = len(self.origins)
            self.origins.append(LocalFrame.through(old.lat, old.lon, *reset.shift[:2]))

    def _is_due(self, message: Pose | Footprint | Belief, period: float) -> bool:
        if abs(message.time - self._kept.get(type(message), -math.inf)) < period or self._is_repeat(message.time):
            return False
        self._kept[type(message)] = message.time
        return True

    def _is_repeat(self, time: float) -> bool:
        first, newest = self._passes[-1]
        if first <= time < newest - CLOCK_JUMP:
            return True
        return len(self._passes) > 1 and any(start <= time <= end for start, end in self._passes[:-1])
