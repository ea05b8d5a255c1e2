"""One filter over the sensors' errors and every vehicle in view."""

import math
from typing import NamedTuple

import numpy as np

from uav_tracking.geolocation import footing, model_error, state
from uav_tracking.geolocation.as_configured import AsConfigured
from uav_tracking.geolocation.driving import SIZE, Driving
from uav_tracking.geolocation.imm import Imm
from uav_tracking.geolocation.parameters import GeolocationParameters
from uav_tracking.geolocation.relief import Relief
from uav_tracking.geolocation.sight import Eye, sight
from uav_tracking.geolocation.state import ERRORS, VEHICLE, VEHICLES
from uav_tracking.geolocation.tie import TIE, tie
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import Array, Vector
from uav_tracking.geometry.ground import Ground

SPEED_SIGMA = 9.0
"""Of a vehicle seen for the first time."""
NEIGHBOUR_NOISE = 4.0
"""Of a moving neighbour's velocity, in (m/s)² per second."""
DRIVING_OFF = 2.0
LANE_SIGMA = 2.5
DELAY_WANDER = 0.001
"""In s per √s."""
LONGEST_STEP = 60.0
YOUNG = 6
"""Boxes. Until then the target's corrections are mostly its unknown speed, and are tied in full."""


class Expectation(NamedTuple):
    """Where the K vehicles should be in a picture."""

    image: Array
    """(K, 2)"""
    depth: Array
    """(K,)"""
    slopes: Array
    """(2K, n) in the state."""
    covariance: Array
    """(2K, 2K), were the target to be manoeuvring."""


class Scene:
    """`vehicles[0]` is the target's place, which holds the ground's height even while no vehicle is in it."""

    def __init__(
        self,
        parameters: GeolocationParameters,
        ground: Ground,
        constants: tuple[Array, Array],
        height: tuple[float, float],
    ) -> None:
        """`constants` and `height` are starting values with their standard deviations."""
        self.ground = ground
        drift_sigmas, drift_times = state.drifts(parameters)
        self._driving = Driving(drift_sigmas, drift_times, parameters.motion_modes)
        self.relief = Relief(parameters.slopes, modelled=not ground.flat)
        self._waves = 0 if ground.flat or not parameters.slopes else model_error.STATES
        mean, sigmas = np.zeros(SIZE + self._waves), np.full(SIZE + self._waves, 0.01)
        mean[: state.CONSTANTS], sigmas[: state.CONSTANTS] = constants
        mean[state.HEIGHT], sigmas[state.HEIGHT] = height
        sigmas[state.ATTITUDE_DRIFT.start : state.POSITION_DRIFT.stop] = drift_sigmas
        sigmas[state.LANE], sigmas[SIZE:] = LANE_SIGMA, model_error.WAVE_SIGMA
        self.filter = Imm(mean, sigmas**2, self._driving.start)
        self.mean = mean
        self.as_configured = AsConfigured(self.filter)
        self.vehicles = [Vehicle(-math.inf, -math.inf)]
        self.jitter_variance = 0.0
        """As assumed for the present picture."""
        self._placed = False
        self._calibration = np.r_[: state.DELAY, state.LOG_SIZE, state.GRADE, state.HEIGHT, SIZE : SIZE + self._waves]

    def start(self, index: int) -> int:
        """Where a vehicle's states begin. The terrain model's error lies between the target and the others."""
        return VEHICLES + VEHICLE * index + self._waves if index else VEHICLES

    def columns(self) -> Array:
        """(K, 5): the indices of each vehicle's states."""
        return np.add.outer([self.start(index) for index in range(len(self.vehicles))], np.arange(VEHICLE))

    def kinematics(self, index: int) -> list[float]:
        """East, north, height over the ground model, and the two speeds."""
        start = self.start(index)
        return self.mean[start : start + VEHICLE].tolist()

    def place(self, index: int) -> Vector:
        east, north, height, _, _ = self.kinematics(index)
        return east, north, self.ground.surface(east, north)[0] + height

    def covariance(self, index: int) -> Array:
        """(5, 5) of `kinematics`."""
        start = self.start(index)
        return self.filter.covariances[-1, start : start + VEHICLE, start : start + VEHICLE]

    def sigmas(self) -> Array:
        """Of each state."""
        return np.sqrt(self.filter.weights @ self.filter.covariances.diagonal(axis1=1, axis2=2))

    def predict(self, step: float, jitter: tuple[float, float]) -> None:
        step = min(step, LONGEST_STEP)
        grade, east, north, _, v_east, v_north = self.mean[state.GRADE : SIZE].tolist()
        speed = math.hypot(v_east, v_north)
        self.relief.drive(speed * step, grade)
        imm, self.jitter_variance = self.filter, jitter[0] ** 2
        imm.mix(self._driving.transitions(step, speed))
        matrices, noises = self._driving.model(step, (v_east, v_north), self.relief.grade_sigma, jitter)
        noises[:, state.DELAY, state.DELAY] = DELAY_WANDER**2 * step
        imm.move(matrices, noises)
        before = self.vehicles[0].height_place
        if self._waves and before and math.dist(before, (east, north)) > model_error.STRIDE:
            imm.move(*model_error.drive(before, (east, north)))
            self.vehicles[0].height_place = (east, north)
        if len(self.vehicles) > 1:
            self._move_neighbours(step)
        self.mean = imm.mean

    def expect(self, eye: Eye) -> Expectation:
        count, size = len(self.vehicles), len(self.mean)
        starts = [self.start(index) for index in range(count)]
        points = np.array([self.mean[start : start + 3] for start in starts])
        if not self.ground.flat:
            surfaces = np.array([self.ground.surface(east, north) for east, north, _ in points.tolist()])
            for vehicle, start, slope in zip(self.vehicles, starts, surfaces[:, 1:], strict=True):
                if vehicle.slope is not None:
                    footing.tilt(self.filter, start, slope - vehicle.slope)
                vehicle.slope = slope
            points = points + surfaces[:, :1] * (0.0, 0.0, 1.0)
        seen = sight(eye, points)
        if not self.ground.flat:
            seen.by_point[:, :, :2] += seen.by_point[:, :, 2:] * surfaces[:, None, 1:]
        slopes = np.zeros((count, 2, size))
        slopes[:, :, :ERRORS] = seen.by_errors
        for index, start in enumerate(starts):
            slopes[index, :, start : start + 3] = seen.by_point[index]
        rows = slopes.reshape(-1, size)
        return Expectation(seen.image, seen.depth, rows, rows @ self.filter.covariances[-1] @ rows.T)

    def update(self, slopes: Array, residual: Array, variances: Array, held: float = 0.0) -> None:
        """`slopes` may cover only the first states. The calibration forgoes the share `held` of its update."""
        if missing := len(self.mean) - slopes.shape[1]:
            slopes = np.hstack((slopes, np.zeros((len(slopes), missing))))
        forgone = None
        if held:
            forgone = np.zeros(len(self.mean))
            forgone[self._calibration] = held
        self.filter.update(slopes, residual, variances, forgone)
        self.mean = self.filter.mean

    def restart(self, indices: list[int], values: Array | float, sigmas: Array | float) -> None:
        """Sets these states anew, unrelated to the others."""
        self.filter.restart(indices, values, sigmas)
        self.mean = self.filter.mean

    def observe(
        self, slopes: Array, residual: Array, variances: Array, eye: Eye, indices: list[int], held: float = 0.0
    ) -> None:
        """Updates by the boxes of these vehicles."""
        imm, before, mean = self.filter, self.filter.states.copy(), self.mean
        self.update(slopes, residual, variances, held)
        if not self.ground.flat:
            self._stay_on_rays(mean)
        corrections = imm.states - before
        for index in indices:
            if not (vehicle := self.vehicles[index]).parked:
                settled = index == 0 and vehicle.hits >= vehicle.placed + YOUNG
                share = TIE if settled else 1.0
                tie(imm.covariances, corrections, self.start(index), self.place(index), vehicle.slope, eye, share)

    def add(self, vehicle: Vehicle, eye: Eye, point: Array, sigma: float) -> None:
        """A vehicle first seen at the (3,) `point`, by a box with `sigma` in the image plane.

        Its error is made of the sensors' errors and the ground's, which is what ties it to its neighbours.
        """
        seen = sight(eye, point[None])
        level, *gradient = self.ground.surface(point[0], point[1])
        slope = footing.ungrazed(np.array(gradient), point - eye.position)
        vehicle.slope = None if self.ground.flat else slope
        by_height = seen.by_point[0, :, 2:]
        by_image = np.linalg.inv(seen.by_point[0, :, :2] + by_height * slope)
        with_height = np.concatenate((-(by_image @ by_height)[:, 0], (1.0, 0.0, 0.0)))
        slopes = np.zeros((VEHICLE, len(self.mean)))
        slopes[:2, :ERRORS] = -by_image @ seen.by_errors[0]
        slopes[:, state.HEIGHT] = with_height
        mean = np.array((point[0], point[1], point[2] - level, 0.0, 0.0))
        vehicle.height_place = (point[0], point[1])
        if self._waves:
            target, waves = self.vehicles[0], slice(SIZE, SIZE + self._waves)
            target.height_place = target.height_place or vehicle.height_place
            rise = model_error.shapes(vehicle.height_place) - model_error.shapes(target.height_place)
            slopes[:, waves] = np.outer(with_height, rise)
            mean += slopes[:, waves] @ self.mean[waves]
        apart = math.dist(point[:2], self.mean[state.EAST : state.HEIGHT]) if self._placed else 0.0
        noise = np.outer(with_height, with_height) * (0.2**2 + (self.relief.grade_sigma * min(apart, 400.0)) ** 2)
        noise[:2, :2] += sigma**2 * by_image @ by_image.T
        noise[3, 3] = noise[4, 4] = SPEED_SIGMA**2
        self._append(vehicle, mean, slopes, noise)

    def keep(self, indices: list[int]) -> None:
        """Keeps these vehicles, the first of them in the target's place."""
        first, *others = self.columns()[indices]
        self.filter.keep(np.concatenate((np.arange(VEHICLES), first, SIZE + np.arange(self._waves), *others)))
        self.vehicles = [self.vehicles[index] for index in indices]
        self.mean = self.filter.mean

    def adopt(self, index: int) -> None:
        """Puts a vehicle in the target's place. Its position starts anew, and the calibration carries on."""
        self.keep([index, *(other for other in range(1, len(self.vehicles)) if other != index)])
        self.vehicles[0].parked, self._placed = False, True
        extras = [state.MAP_ERROR, *range(state.ACCELERATION.start, VEHICLES)]
        self.restart(extras, 0.0, np.array([3.0, 0.7, 0.7, self.relief.grade_sigma]))
        self.filter.covariances[:, [state.V_EAST, state.V_NORTH], [state.V_EAST, state.V_NORTH]] += 0.3**2

    def release(self, as_neighbour: bool) -> None:
        """Empties the target's place. It stays where it is, so that the ground's height there is not forgotten."""
        was = self.vehicles[0]
        if as_neighbour:
            copy = np.eye(VEHICLE, len(self.mean), VEHICLES)
            neighbour = Vehicle(was.first_seen, was.last_seen, was.hits, 0, was.first_place, was.height_place)
            self._append(neighbour, copy @ self.mean, copy, np.eye(VEHICLE) * 1e-6)
        self.vehicles[0] = Vehicle(-math.inf, -math.inf, height_place=was.height_place)
        self.restart([*range(state.ACCELERATION.start, state.GRADE), state.V_EAST, state.V_NORTH], 0.0, 0.01)
        self.restart([state.EAST, state.NORTH], self.mean[state.EAST : state.HEIGHT], 0.01)

    def park(self, index: int) -> None:
        """From now on the vehicle stands still, and is a landmark."""
        start = self.start(index) + 3
        self.update(np.eye(2, start + 2, start), -self.mean[start : start + 2], np.full(2, 1e-6))
        self.vehicles[index].parked = True

    def unpark(self, index: int) -> None:
        own = self.start(index) + np.array([0, 1, 3, 4])
        self.filter.covariances[:, own, own] += DRIVING_OFF**2
        self.vehicles[index].parked, self.vehicles[index].moved = False, True

    def _append(self, vehicle: Vehicle, mean: Array, slopes: Array, noise: Array) -> None:
        vehicle.placed = vehicle.hits
        self.filter.grow(mean, slopes, noise)
        self.vehicles.append(vehicle)
        self.mean = np.concatenate((self.mean, mean))

    def _stay_on_rays(self, before: Array) -> None:
        """After an update from the mean `before`."""
        for index, vehicle in enumerate(self.vehicles):
            if vehicle.slope is not None:
                start = self.start(index)
                places = before[start : start + 2], self.mean[start : start + 2]
                self.filter.states[:, start + 2] -= footing.bend(self.ground, vehicle.slope, *places)
        self.mean = self.filter.mean

    def _move_neighbours(self, step: float) -> None:
        imm = self.filter
        modes, size = imm.states.shape
        moving = [self.start(index) for index, vehicle in enumerate(self.vehicles) if index and not vehicle.parked]
        noise = NEIGHBOUR_NOISE * np.array([step**3 / 3, step**3 / 3, 0.01 * step, step, step])
        variances = imm.covariances.reshape(modes, -1)[:, :: size + 1]
        for start in moving:
            place, speed = slice(start, start + 2), slice(start + 3, start + 5)
            imm.states[:, place] += step * imm.states[:, speed]
            imm.covariances[:, place] += step * imm.covariances[:, speed]
            imm.covariances[:, :, place] += step * imm.covariances[:, :, speed]
            variances[:, start : start + VEHICLE] += noise
