"""The fit: the target's path as a cubic B-spline, with the calibration, the drifts and the landmarks.

Its clock is the flight's with each break (a new target, or a very long gap) replaced by `PAUSE`.
"""

import math

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from uav_tracking.geolocation import ranging, state
from uav_tracking.geolocation.as_configured import TOLERANCE
from uav_tracking.geolocation.driving import ROUGHNESS
from uav_tracking.geolocation.hindsight.normal_equations import Step, Unknowns
from uav_tracking.geolocation.hindsight.record import Sightings
from uav_tracking.geolocation.hindsight.spline import SLOW, basis, between, spread
from uav_tracking.geolocation.locator import Locator
from uav_tracking.geolocation.sight import Sight, sight
from uav_tracking.geolocation.tie import TIE
from uav_tracking.geometry.frames import Array

PAUSE = 10.0
POOL = 0.5
"""Seconds of the target's boxes that make one row of the fit."""
FADE = 0.65
"""Share of the acceleration that is left a second later."""
JERK = np.array([-FADE, 1 + 2 * FADE, -2 - FADE, 1.0])
CALM_JERK = np.array([0.15, 0.1])
"""Along and across the way, in m/s² a second."""
USUAL_JERK = 0.25
STILL = 0.03
OUTLIER = 4.0
LEAST_HEED = 0.05
"""What the driving still counts for while the view does not swing."""
PINNED = 1e-5
MODEL_GRADE = 0.008
"""The grade that stands for a terrain model's error here, where the live filter has its waves."""
DIFFERENCE = np.array([-1.0, 1.0])


class Fit:
    def __init__(self, locator: Locator, seen: Sightings, clock: Array, unbroken: Array) -> None:
        """`clock` times each sighting, and `unbroken` says which of the path's knots lie within one stretch."""
        self._locator, self._seen, self._clock, self._unbroken = locator, seen, clock, unbroken
        self._target = target = seen.identities > 0
        self.knots = np.arange(len(unbroken)) - 1.0
        slow = np.arange(0.0, len(unbroken) + 2 * SLOW, SLOW)

        def live(times: Array, values: Array) -> Array:
            known = target & ~np.isnan(values)
            return np.interp(times, clock[known], values[known]) if known.any() else np.zeros(len(times))

        self.unknowns = unknowns = Unknowns()
        self.path = unknowns.add(np.column_stack([live(self.knots, axis) for axis in seen.live.T[:2]]), self.knots)
        self.heights = unknowns.add(uniform_filter1d(live(slow, seen.live[:, 2]), 5), slow)
        self._drifts = unknowns.add(np.zeros((len(slow), 6)), slow)
        self._constants = unknowns.add(np.zeros(state.CONSTANTS), math.inf)
        self._sizes = unknowns.add(np.zeros(np.ptp(seen.identities[target]) + 1), math.inf)
        parked = np.flatnonzero(~target)[::-1]
        _, last, which = np.unique(seen.vehicles[parked], return_index=True, return_inverse=True)
        self._landmarks = unknowns.add(seen.live[parked[last]], clock[parked[last]])
        self._landmark_of = self._landmarks[which[::-1]]

        self._stopped = minimum_filter1d(live(self.knots[1:], seen.stopped), 4, origin=-1) > 0.7
        self._grade_sigmas = maximum_filter1d(live(slow, seen.grade_sigmas), 21, origin=-10)
        if not locator.ground.flat:
            self._grade_sigmas = np.hypot(self._grade_sigmas, MODEL_GRADE)
        self._watched = np.isin(np.arange(len(unbroken) - 3), np.floor(clock[target]))
        self._slack = 1 / (1 - self._watched * live(self.knots[1:-2], seen.held)).clip(LEAST_HEED)
        self._drop = live(self.knots[1:-2], seen.eye.position[:, 2] - self._surfaces(seen.live)[:, 0] - seen.live[:, 2])

    def at(self, clock: Array, speed: bool = False) -> Array:
        """(N, 2) positions, or velocities."""
        knots, weights = basis(clock, speed)
        return (self.unknowns.values[self.path[knots]] * weights[:, :, None]).sum(axis=1)

    def height(self, clock: Array) -> Array:
        knots, weights = between(clock)
        return (self.unknowns.values[self.heights[knots]] * weights).sum(axis=1)

    def up(self, clock: Array) -> Array:
        return self._surfaces(self.at(clock))[:, 0] + self.height(clock) - state.BOX_HEIGHT

    def step(self, robust: bool, calibrating: bool) -> Step:
        """The rows of the next step. Without `robust` they take no guidance from the present fit's misses.

        While `calibrating`, the driving counts only as far as the view swung: see `swing`. Afterwards it counts in
        full, and only the path moves.
        """
        step = Step(self.unknowns)
        self._boxes(step, robust)
        self._driving(step, robust, self._slack if calibrating else np.ones(len(self._slack)))
        if not calibrating:
            pinned = np.setdiff1d(np.arange(len(self.unknowns.values)), self.path)
            step.measure(pinned[:, None], np.ones(1), np.zeros(len(pinned)), PINNED)
        self._ground(step)
        self._sensors(step)
        return step

    def hold_as_configured(self, step: Step) -> None:
        """Rows that say that the rig and the ground's height have no error."""
        rig, angles = self._locator.rig, slice(state.DELAY)
        values, sigmas = state.constants_prior(rig)
        learnt = self._locator.tracker.scene.mean[angles]
        step.expect(self._constants[angles, None], np.ones(1), TOLERANCE * sigmas[angles], values[angles] - learnt)
        sigma = TOLERANCE * rig.ground_sigma * math.sqrt(len(self.heights)) + 1e-3
        step.expect(self.heights[:, None], np.ones(1), sigma, rig.ground_height + state.BOX_HEIGHT)

    def _surfaces(self, points: Array) -> Array:
        ground = self._locator.ground
        if ground.flat:
            return np.zeros((len(points), 3))
        return np.array([ground.surface(east, north) for east, north in points[:, :2].tolist()]).reshape(-1, 3)

    def _boxes(self, step: Step, robust: bool) -> None:
        seen, clock, target, values = self._seen, self._clock, self._target, self.unknowns.values
        points = np.empty((len(clock), 3))
        points[target] = np.column_stack((self.at(clock[target]), self.height(clock[target])))
        points[~target] = values[self._landmark_of]
        surfaces = self._surfaces(points)
        points[:, 2] += surfaces[:, 0]
        view = sight(seen.eye, points)
        if self._locator.parameters.box_sizes:
            self._box_sizes(step, view, surfaces)
        view.by_point[:, :, :2] += view.by_point[:, :, 2:] * surfaces[:, None, 1:]
        knots, weights = between(clock)
        drift = (values[self._drifts[knots]] * weights[:, :, None]).sum(axis=1)
        by_constants, by_drift = (
            view.by_errors[:, :, : state.CONSTANTS],
            view.by_errors[:, :, state.CONSTANTS : state.JITTER.start],
        )
        residual = (
            seen.image - view.image - by_constants @ values[self._constants] - (by_drift @ drift[:, :, None])[:, :, 0]
        )
        trust = seen.sigmas**-2.0
        if robust:
            trust = trust / (1 + (residual**2).sum(axis=1) * trust / OUTLIER**2)
        parts = np.concatenate((residual[:, :, None], view.by_point, by_constants, by_drift), axis=2)

        pools = np.flatnonzero(np.diff(np.floor(clock[target] / POOL), prepend=-1.0))
        pooled_trust = np.add.reduceat(trust[target], pools)
        weighted = parts[target] * trust[target, None, None]
        pooled = np.add.reduceat(weighted, pools) / pooled_trust[:, None, None]
        when = np.add.reduceat((clock * trust)[target], pools) / pooled_trust
        self._box_rows(step, when, *self._target_slopes(when, pooled[:, :, 1:4]), pooled, pooled_trust)
        self._box_rows(step, clock[~target], self._landmark_of, parts[~target, :, 1:4], parts[~target], trust[~target])

    def _box_sizes(self, step: Step, view: Sight, surfaces: Array) -> None:
        seen = self._seen
        rows = np.flatnonzero(self._target & ~np.isnan(seen.sizes))
        rows = rows[np.unique(self._clock[rows] // ranging.PERIOD, return_index=True)[1]]
        velocities = self.at(self._clock[rows], speed=True)
        moving = np.linalg.norm(velocities, axis=1) > ranging.LEAST_SPEED
        rows, velocities = rows[moving], velocities[moving]
        own = self._sizes[seen.identities[rows] - seen.identities[self._target][0]]
        miss = seen.sizes[rows] - ranging.expected_sizes(view.by_point[rows], velocities) - self.unknowns.values[own]
        nearer = -seen.eye.optical_from_enu[rows, 2:] / view.depth[rows, None, None]
        nearer[:, :, :2] += nearer[:, :, 2:] * surfaces[rows, None, 1:]
        columns, slopes = self._target_slopes(self._clock[rows], nearer)
        sigmas = ranging.SIGMA * np.maximum(1.0, abs(miss) / ranging.LARGEST_MISS)
        step.measure(np.column_stack((columns, own)), np.column_stack((slopes[:, 0], np.ones(len(own)))), miss, sigmas)

    def _target_slopes(self, clock: Array, by_point: Array) -> tuple[Array, Array]:
        """(N, k, 3) slopes in the target's east, north and height, as columns and slopes in the unknowns."""
        (knots, weights), (slow, shares) = basis(clock), between(clock)
        columns = np.hstack((self.path[knots].reshape(-1, 8), self.heights[slow]))
        return columns, np.concatenate((spread(by_point[..., :2], weights), spread(by_point[..., 2:], shares)), axis=2)

    def _box_rows(self, step: Step, clock: Array, columns: Array, slopes: Array, parts: Array, trust: Array) -> None:
        knots, weights = between(clock)
        constants = np.broadcast_to(self._constants, (len(clock), state.CONSTANTS))
        step.measure(
            np.hstack((columns, constants, self._drifts[knots].reshape(-1, 12)))[:, None],
            np.concatenate((slopes, parts[:, :, 4:10], spread(parts[:, :, 10:], weights)), axis=2),
            parts[:, :, 0],
            trust[:, None] ** -0.5,
        )

    def _driving(self, step: Step, robust: bool, slack: Array) -> None:
        """Heavy-tailed changes of acceleration: mostly calm, and as sharp as the boxes show where they show it."""
        path = self.unknowns.values[self.path]
        fours = np.arange(len(path) - 3)[:, None] + np.arange(4)
        way = path[3:] - path[:-3] + (1e-9, 0.0)
        way /= np.linalg.norm(way, axis=1, keepdims=True)
        axes = np.stack((way, way[:, ::-1] * (-1.0, 1.0)), axis=1)
        factors = spread(axes, np.broadcast_to(JERK, fours.shape))
        columns = self.path[fours].reshape(-1, 1, 8)
        sigmas = np.full((len(fours), 2), USUAL_JERK)
        if robust:
            jerks = (self.unknowns.values[columns] * factors).sum(axis=2)
            met = np.sqrt(CALM_JERK**2 + uniform_filter1d(jerks**2, 3, axis=0).clip(0))
            sigmas = np.where(self._watched[:, None], met, np.maximum(met, USUAL_JERK))
        whole = self._unbroken[fours].all(axis=1)
        misses = step.expect(columns[whole], factors[whole], (sigmas * slack[:, None])[whole])
        # Lifting the target would shrink its manoeuvres, which is no evidence for it: see `tie`.
        if robust:
            knots, weights = between(np.flatnonzero(whole) + 0.5)
            lift = (misses**2).sum(axis=1) / self._drop[whole].clip(10.0)
            step.pull(self.heights[knots], -TIE * weights * lift[:, None])
        else:
            step.measure(self.heights[:, None], np.ones(1), np.zeros(len(self.heights)), 0.3)

        stopped = np.flatnonzero(self._stopped & self._unbroken[1:] & self._unbroken[:-1])
        moved = np.linalg.norm(path[stopped + 1] - path[stopped], axis=1)
        pairs = np.stack((self.path[stopped], self.path[stopped + 1]), axis=2)
        step.expect(pairs, DIFFERENCE, np.hypot(STILL, moved**2)[:, None])

    def _ground(self, step: Step) -> None:
        rig, heights, values = self._locator.rig, self.heights, self.unknowns.values
        slow = np.minimum(np.arange(len(heights)) * float(SLOW), len(self.knots) - 4.0)
        places = self.at(slow)
        driven = np.linalg.norm(np.diff(places, axis=0), axis=1) + 0.1
        # A grade that lasts some 150 m is, over longer ways, much like a random walk.
        variances = (
            driven * (ROUGHNESS**2 + 300.0 * self._grade_sigmas[1:] ** 2) * self._locator.parameters.slopes + 1e-6
        )
        step.expect(np.column_stack((heights[:-1], heights[1:])), DIFFERENCE, np.sqrt(variances))
        step.expect(heights[:1, None], np.ones(1), rig.ground_sigma + 1e-3, rig.ground_height + state.BOX_HEIGHT)
        if len(self._landmarks):
            around = (self.unknowns.times[self._landmarks[:, 0]] // SLOW).astype(int)[:, None] + np.arange(-20, 10)
            around = around.clip(0, len(heights) - 1)
            apart = np.linalg.norm(places[around] - values[self._landmarks[:, None, :2]], axis=2)
            nearest = np.take_along_axis(around, apart.argmin(axis=1)[:, None], axis=1)[:, 0]
            sigmas = np.hypot(0.2, (self._grade_sigmas[nearest] + 0.005) * apart.min(axis=1))
            step.expect(np.column_stack((heights[nearest], self._landmarks[:, 2])), DIFFERENCE, sigmas)

    def _sensors(self, step: Step) -> None:
        locator = self._locator
        values, sigmas = state.constants_prior(locator.rig)
        step.expect(
            self._constants[:, None], np.ones(1), sigmas, values - locator.tracker.scene.mean[: state.CONSTANTS]
        )
        sigmas, times = state.drifts(locator.parameters)
        kept = np.exp(-SLOW / times)
        step.expect(self._drifts[0, :, None], np.ones(1), sigmas)
        pairs = np.stack((self._drifts[:-1], self._drifts[1:]), axis=2)
        step.expect(pairs, np.column_stack((-kept, np.ones(6))), sigmas * np.sqrt(1 - kept**2))
