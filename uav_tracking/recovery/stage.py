"""The recovery stage: the chain's answer, and the path that the target has driven."""

import math
from collections import Counter, deque
from collections.abc import Sequence

import numpy as np

from uav_tracking.errors import BadMessage
from uav_tracking.messages.tracking import Estimate, Fix, FrameReset, Target, Track, TrackState, Trajectory
from uav_tracking.parameters import Method
from uav_tracking.recovery.bezier import Knot
from uav_tracking.recovery.ekf import Ekf
from uav_tracking.recovery.parameters import RecoveryParameters
from uav_tracking.recovery.path import PathShaper, shifted
from uav_tracking.recovery.steps import Steps
from uav_tracking.stage import Health

CLOCK_JUMP = 2.0
"""Seconds. A message older than the last by more than this is on a new clock, not late."""
SAME_PICTURE = 0.02
LONGEST_COAST = 10.0
"""Seconds for which the EKF's velocity carries an unseen target on."""
LONGEST_SPAN = 4.0
"""Seconds that the default regression reaches back: 121 samples at the paper's 30 Hz. More would cut corners."""
TRAJECTORY_PERIOD = 0.9
LARGEST = 1e15
"""No sum of coordinates or variances on Earth comes near this."""


class Recovery:
    """Under the paper's method an EKF on the fixes owns the state. By default the estimate passes unchanged."""

    def __init__(self, parameters: RecoveryParameters, method: Method, steps: Steps | None = None) -> None:
        """`steps`, if given, keeps every result of the paper's method."""
        self._parameters, self._filters = parameters, method == "paper"
        self.draws_path = True
        """False spares the work of `Trajectory` where nothing reads it."""
        self._steps = steps if self._filters else None
        self._dropped: Counter[str] = Counter()
        self._fix: Fix | None = None
        self._estimate: Estimate | None = None
        self._reset: FrameReset | None = None
        self._forget()

    @property
    def inputs(self) -> tuple[type, ...]:
        return (Fix, Estimate, FrameReset) if self._filters else (Estimate, FrameReset)

    def add(self, message: Fix | Estimate | FrameReset) -> Sequence[object]:
        return self._answer(message) if self.absorb(message) and isinstance(message, Estimate) else ()

    def absorb(self, message: Fix | Estimate | FrameReset) -> bool:
        """Takes a message without answering it, which is enough to fill `steps`. False if it was dropped."""
        try:
            if isinstance(message, Estimate):
                self._follow(message)
            elif isinstance(message, FrameReset):
                self._shift(message)
            elif self._filters:
                self._filter(message)
        except BadMessage as reason:
            self._dropped[str(reason)] += 1
            return False
        return True

    def advance(self, now: float) -> Sequence[object]:
        return ()

    def health(self) -> Health:
        return Health(dropped=dict(self._dropped))

    def _forget(self) -> None:
        self._ekf: Ekf | None = None
        self._shaper = PathShaper(self._parameters, math.inf if self._filters else LONGEST_SPAN)
        self._path: deque[Knot] = deque()
        self._published = -math.inf

    def _filter(self, fix: Fix) -> None:
        (a, b), (c, d) = fix.covariance.tolist()
        if not (_is_sane(fix.time, *fix.position.tolist(), a, b, c, d) and a > 0 and a * d > max(b * b, c * c)):
            raise BadMessage("fix is not finite, or has no covariance")
        if self._fix and 0 <= self._fix.time - fix.time <= CLOCK_JUMP:
            raise BadMessage("fix is late or repeated")
        if self._fix and fix.time < self._fix.time:
            self._forget()
        self._fix = fix
        if self._ekf is None:
            self._ekf = Ekf(fix, self._parameters.process_noise)
        elif not self._ekf.add(fix):
            raise BadMessage("fix is beyond 3 sigma")
        if self.draws_path:
            east, north, v_east, v_north = self._ekf.state.tolist()
            self._grow(Knot(fix.time, complex(east, north), complex(v_east, v_north), self._ekf.up))

    def _answer(self, estimate: Estimate) -> list[object]:
        target = self._target(estimate)
        if target.state is TrackState.SEARCHING or not self.draws_path:
            return [target]
        (east, north, up), (v_east, v_north) = target.position.tolist(), target.velocity.tolist()
        now = Knot(target.time, complex(east, north), complex(v_east, v_north), up)
        if not self._filters and target.state is TrackState.TRACKING:
            self._grow(now)
        recent = self._path and 0 <= now.time - self._path[-1].time <= self._parameters.history
        if not recent or now.time < self._published + TRAJECTORY_PERIOD:
            return [target]
        self._published = now.time
        points = np.array(
            [(p.time, p.position.real, p.position.imag, p.up) for p in (*self._path, *self._shaper.ahead(now))]
        )
        points = points[points[:, 0] >= now.time - self._parameters.history]
        return [target, Trajectory(now.time, points[:, 0], points[:, 1:])]

    def _follow(self, estimate: Estimate) -> None:
        """Checks an estimate, and begins again if it is of another vehicle or on another clock."""
        spread = estimate.covariance.ravel().tolist()
        if not _is_sane(estimate.time, *estimate.position.tolist(), *estimate.velocity.tolist(), *spread):
            raise BadMessage("estimate is not finite")
        last = self._estimate
        if last and (0 < last.time - estimate.time <= CLOCK_JUMP or _label(last) == _label(estimate)):
            raise BadMessage("estimate is late or repeated")
        self._estimate = estimate
        if last and (estimate.identity != last.identity or estimate.time < last.time):
            fix, self._fix = self._fix, None
            self._forget()
            if fix and abs(fix.time - estimate.time) < SAME_PICTURE:
                self._filter(fix)

    def _target(self, estimate: Estimate) -> Target:
        time, state, identity = _label(estimate)
        if self._ekf is None or time < self._ekf.time - CLOCK_JUMP:
            return Target(time, state, identity, estimate.position, estimate.velocity, estimate.covariance)
        mean, covariance = self._ekf.predicted(time)
        if time - self._ekf.time > LONGEST_COAST:
            mean = self._ekf.predicted(self._ekf.time + LONGEST_COAST)[0] * (1, 1, 0, 0)
            state = TrackState.SEARCHING
        return Target(time, state, identity, np.array([mean[0], mean[1], self._ekf.up]), mean[2:], covariance)

    def _grow(self, sample: Knot) -> None:
        points = self._shaper.add(sample)
        if points:
            self._path.extend(points)
            while self._path[0].time < max(sample.time - self._parameters.history, self._shaper.beginning):
                self._path.popleft()
        if self._steps:
            assert self._ekf
            self._steps.record(sample, self._ekf.covariance, self._shaper.fitted, points)

    def _shift(self, reset: FrameReset) -> None:
        if reset == self._reset or not _is_sane(*reset.shift):
            raise BadMessage("frame reset is repeated or not finite")
        self._reset = reset
        self._shaper.shift(reset.shift)
        self._path = deque(shifted(point, reset.shift) for point in self._path)
        if self._ekf:
            self._ekf.shift(reset.shift)
        if self._steps:
            self._steps.resets.append(reset)


def _label(track: Track) -> tuple[float, TrackState, int]:
    return track.time, track.state, track.identity


def _is_sane(*values: float) -> bool:
    return sum(map(abs, values)) < LARGEST
