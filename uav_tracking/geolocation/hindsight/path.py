"""Running the fit over a recorded flight, and reading the path off it."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import uniform_filter1d

from uav_tracking.geolocation.answers import TRACKING
from uav_tracking.geolocation.hindsight.fit import PAUSE, Fit
from uav_tracking.geolocation.hindsight.record import Record, Sightings
from uav_tracking.geolocation.hindsight.roads import bridge_gaps
from uav_tracking.geolocation.hindsight.spline import basis
from uav_tracking.geolocation.locator import Locator
from uav_tracking.geolocation.sight import Eye
from uav_tracking.geolocation.stage import Geolocation
from uav_tracking.geometry.frames import Array
from uav_tracking.messages.tracking import TrackState

LONGEST_BRIDGE = 180.0
"""Seconds. Across a longer gap there is no path."""
ROW_STEP = 0.2
CALIBRATING_STEPS = 4
DRAWS = 48
WIDENING = 1.2
"""The draws take the fit's own weights for calm driving and stops as certain, which they are not."""


class Smoothed(NamedTuple):
    """K rows in time order, each in the local frame of its own time."""

    times: Array
    positions: Array
    """(K, 3)"""
    velocities: Array
    """(K, 2)"""
    covariances: Array
    """(K, 2, 2)"""
    states: list[TrackState]


class Hindsight:
    """Attach it before the stage's first message, and call `solve` after the last."""

    def __init__(self, geolocation: Geolocation) -> None:
        self._records = [Record(geolocation.locator)]
        geolocation.history_length = math.inf
        geolocation.on_new_locator = lambda locator: self._records.append(Record(locator))

    def solve(self) -> Smoothed:
        """Where the clock ran twice over the same times, the first pass stands."""
        passes = [Smoothed(np.zeros(0), np.zeros((0, 3)), np.zeros((0, 2)), np.zeros((0, 2, 2)), [])]
        for record in self._records:
            if seen := record.sightings():
                path = _smooth(record.locator, seen)
                new = np.ones(len(path.times), dtype=bool)
                for earlier in passes[1:]:
                    new &= (path.times < earlier.times[0]) | (path.times > earlier.times[-1])
                if new.any():
                    passes.append(_rows(path, np.flatnonzero(new)))
        times, positions, velocities, covariances = (
            np.concatenate([path[part] for path in passes]) for part in range(4)
        )
        states = [status for path in passes for status in path.states]
        return _rows(Smoothed(times, positions, velocities, covariances, states), times.argsort(kind="stable"))


def _rows(path: Smoothed, rows: Array) -> Smoothed:
    times, positions, velocities, covariances, states = path
    return Smoothed(times[rows], positions[rows], velocities[rows], covariances[rows], [states[row] for row in rows])


def _smooth(locator: Locator, seen: Sightings) -> Smoothed:
    target = seen.identities > 0
    times = seen.times[target]
    breaks = (np.diff(seen.identities[target]) > 0) | (np.diff(times) > LONGEST_BRIDGE)
    clock = np.r_[0.0, np.where(breaks, PAUSE, np.diff(times)).cumsum()]
    stretches = list(zip(np.flatnonzero(np.r_[True, breaks]), np.flatnonzero(np.r_[breaks, True]), strict=True))
    unbroken = np.zeros(int(clock[-1]) + 5, dtype=bool)
    for first, last in stretches:
        unbroken[int(clock[first]) : int(clock[last]) + 5] = True
    within = target | (abs(times[times.searchsorted(seen.times).clip(0, len(times) - 1)] - seen.times) < PAUSE)
    seen = Sightings._make((*(column[within] for column in seen[:-1]), Eye._make(part[within] for part in seen.eye)))

    fit = Fit(locator, seen, _on_clock(seen, times, clock), unbroken)
    errors = _calibrate(fit, locator.tracker.scene.as_configured.share)
    fit.unknowns.values += fit.step(robust=True, calibrating=False).solve()
    if locator.road_aid and locator.geo_tie.tie:
        bridge_gaps(fit, locator.road_aid, locator.geo_tie.tie.frame, clock, breaks)

    spans = [np.arange(0.0, clock[last] - clock[first] + 2 * ROW_STEP, ROW_STEP) for first, last in stretches]
    rows = np.concatenate([clock[first] + span for (first, _), span in zip(stretches, spans, strict=True)])
    row_times = np.concatenate([times[first] + span for (first, _), span in zip(stretches, spans, strict=True)])
    by_knot = uniform_filter1d(errors @ errors.transpose(0, 2, 1) / DRAWS * unbroken[:, None, None], 3, axis=0)
    knots, weights = basis(rows)
    latest = clock.searchsorted(rows + 1e-6) - 1
    offsets = seen.offsets[seen.identities > 0][latest]
    return Smoothed(
        row_times,
        np.column_stack((fit.at(rows), fit.up(rows))) + offsets,
        fit.at(rows, speed=True),
        (by_knot[knots] * weights[:, :, None, None]).sum(axis=1),
        [TrackState.TRACKING if unseen < TRACKING else TrackState.COASTING for unseen in rows - clock[latest]],
    )


def _calibrate(fit: Fit, as_configured: float) -> Array:
    """Returns (knots, 2, `DRAWS`) errors of the path. `as_configured` is `AsConfigured.share`."""
    for count in range(CALIBRATING_STEPS - 1):
        fit.unknowns.values += fit.step(robust=count > 0, calibrating=True).solve()
    step = fit.step(robust=True, calibrating=True)
    change = step.solve()
    errors = WIDENING * step.errors(DRAWS)[fit.path]
    if as_configured:
        fit.hold_as_configured(step)
        shift = as_configured * (step.solve() - change)
        errors, change = errors + shift[fit.path][:, :, None], change + shift
    fit.unknowns.values += change
    return errors


def _on_clock(seen: Sightings, times: Array, clock: Array) -> Array:
    placed = np.interp(seen.times, times, clock)
    placed[seen.identities > 0] = clock
    return placed
