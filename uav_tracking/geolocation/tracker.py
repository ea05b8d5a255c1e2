"""From one picture's boxes to the target's state and the rig's calibration."""

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.association import match
from uav_tracking.geolocation.boxes import Boxes
from uav_tracking.geolocation.delay import CLOSE, SIGMA, DelaySearch
from uav_tracking.geolocation.history import PoseHistory, Viewpoint
from uav_tracking.geolocation.identity import Lost, likeness
from uav_tracking.geolocation.neighbours import forget_gone, review_landmarks, strain_landmarks
from uav_tracking.geolocation.parameters import GeolocationParameters, RigParameters
from uav_tracking.geolocation.ranging import Ranging
from uav_tracking.geolocation.scene import Expectation, Scene
from uav_tracking.geolocation.sight import NEAREST, Eye, calibrated, locate, sight
from uav_tracking.geolocation.swing import Swing
from uav_tracking.geolocation.target import PROBATION, TargetKeeper
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.ground import Ground

DIRECT = 1.1
"""Seconds unseen within which a box in the target's gate is the target. After that it must be confirmed."""
HELD_COST = 8.0
"""Squared standard deviations that it costs to give the detector's held box to another vehicle than the target."""
LEAST_JITTER, FIRST_JITTER, POOR_JITTER = 0.001, 0.005, 0.01
LEAST_WOBBLE, MOST_WOBBLE = 0.1, 3.0
JITTER_MEMORY = 60
"""Pictures."""
SHAKE_TIME = 0.7
EARLIER, WELL_INSIDE = 1.0, 0.8
PATIENCE = 10.0
"""Seconds of watching the target after which the filter goes on without a first value for the delay.

Other vehicles do not count: a searching camera swings, so their boxes get mixed up, and would teach a false delay.
"""


Observer = Callable[[float, dict[Vehicle, int], Boxes], None]
"""Told each picture's stamp, which box each vehicle was given, and the boxes."""


class Tracker:
    def __init__(
        self, parameters: GeolocationParameters, rig: RigParameters, history: PoseHistory, ground: Ground
    ) -> None:
        self._parameters, self._rig, self._history, self._ground = parameters, rig, history, ground
        self.least_drop = math.sin(math.radians(parameters.min_depression_deg))
        self.keeper = TargetKeeper(parameters.coast)
        self.held = 0.0
        """The share of the last update that the calibration went without."""
        self._swing = Swing()
        self.observer: Observer | None = None
        self.time = -math.inf
        self.jitter = FIRST_JITTER
        self._view: Viewpoint | None = None
        self._shake_squared = 0.15**2
        self._steady_rate = (0.0, 0.0, 0.0)
        self._watched = 0.0
        self._earlier: deque[tuple[float, Eye]] = deque(maxlen=2)
        self.start(state.constants_prior(rig), (rig.ground_height + state.BOX_HEIGHT, rig.ground_sigma))

    def start(self, constants: tuple[Array, Array], height: tuple[float, float]) -> None:
        """Begins from these values and standard deviations, with no vehicles."""
        self._constants, self._height = constants, height
        self.scene = Scene(self._parameters, self._ground, constants, height)
        self._ranging = Ranging(self.scene)
        self._search, self._suspected_delay = DelaySearch(), math.inf
        self.delay_known = constants[1][state.DELAY] <= 2 * SIGMA

    def start_again(self) -> None:
        self.start(self._constants, self._height)

    def search_from(self, identity: int, lost: Lost) -> None:
        """Lets go of any vehicle held, and looks for this one."""
        self.scene.release(as_neighbour=False)
        for vehicle in self.scene.vehicles:
            vehicle.beside_target = 0
        self.keeper.resume(identity, lost)

    @property
    def delay(self) -> float:
        return self.scene.mean.item(state.DELAY)

    def eye(self, view: Viewpoint) -> Eye:
        return Eye.of(calibrated(view, self.scene.mean[: state.ERRORS].tolist(), self._rig.lever_arm))

    def locate(self, eye: Eye, image: Array) -> Array | None:
        """Where the ray through a place in the image plane comes to the target's height."""
        return locate(eye, image, self._ground, self.scene.mean.item(state.HEIGHT), self.least_drop)

    def correction(self) -> Array | None:
        """`AsConfigured.correction`, with the target kept on its ray. Far off, the filter's slopes would miss it."""
        scene = self.scene
        if (change := scene.as_configured.correction(scene.filter, not self.learning_delay)) is None or not self._view:
            return change
        point, height = np.array([scene.place(0)]), scene.kinematics(0)[2]
        errors = scene.mean[: state.ERRORS] + change[: state.ERRORS]
        eye = Eye.of(calibrated(self._view, errors.tolist(), self._rig.lever_arm))
        seen = sight(self.eye(self._view), point)
        moved = locate(eye, seen.image[0], self._ground, height + change.item(state.HEIGHT), self.least_drop)
        if moved is not None and seen.depth.item() > NEAREST and self.time - scene.vehicles[0].last_seen < DIRECT:
            change[state.EAST : state.HEIGHT] = (moved - point[0])[:2]
        return change

    def update(self, stamp: float, view: Viewpoint, seen: Boxes, may_pick: bool) -> tuple[Eye, int | None]:
        """Returns the camera, and which box was the target."""
        scene, step = self.scene, min(stamp - self.time, 1e3)
        self.time, self._view = stamp, view
        if seen.scanning:
            self.keeper.traffic.appearance_known = False
        self.keeper.give_up(scene, stamp)
        forget_gone(scene, stamp, step, self._parameters.neighbours, seen.whole)
        scene.predict(step, self._jitter(view, step))
        eye = self.eye(view)
        if scene.vehicles[0].identity:
            (east, north, up), (x, y, z), (u, v, w) = scene.place(0), view.position, view.velocity
            v_east, v_north = scene.kinematics(0)[3:]
            self._swing.add(step, (east - x, north - y, up - z), (v_east - u, v_north - v, -w))
        if not self.learning_delay:
            eye.effects[:, state.DELAY] = 0.0

        owners: dict[Vehicle, int] = {}
        if seen.boxes:
            expected = scene.expect(eye)
            pairs = self._associate(stamp, expected, seen)
            owners = {scene.vehicles[vehicle]: box for vehicle, box in pairs}
            self._add_newcomers(stamp, eye, seen, owners)
            if pairs:
                self._correct(view, eye, expected, seen, pairs)
            self._credit(stamp, seen, owners)
        if self._parameters.landmarks and len(owners) > 1:
            review_landmarks(scene, stamp)
        self.keeper.traffic.count(scene, stamp)
        self.keeper.review(scene, stamp, may_pick)
        if not self._earlier or stamp - self._earlier[-1][0] > EARLIER:
            self._earlier.append((stamp, eye))
        box = owners.get(scene.vehicles[0])
        if box is not None and self.learning_delay and self._parameters.box_sizes:
            self._ranging.add(stamp, eye, seen.sizes[box])
        if owners and self._rig.delay_sigma and (not self.delay_known or self.jitter > POOR_JITTER):
            eye = self._seek_delay(stamp, step, seen, owners) or eye
        if owners and self.observer:
            self.observer(stamp, owners, seen)
        return eye, box

    @property
    def learning_delay(self) -> bool:
        return self.delay_known or self._watched > PATIENCE

    def _jitter(self, view: Viewpoint, step: float) -> tuple[float, float]:
        """The shared pointing error's size and correlation time. An unknown delay lets the camera's shaking into it."""
        white = math.hypot(self.jitter, view.pointing_sigma)
        if self.learning_delay:
            return white, 1e-3
        share = min(1.0, step / 2.0)
        self._shake_squared += share * (math.dist(view.lens_rate, self._steady_rate) ** 2 - self._shake_squared)
        x, y, z = (old + share * (new - old) for old, new in zip(self._steady_rate, view.lens_rate, strict=True))
        self._steady_rate = (x, y, z)
        return math.hypot(white, math.sqrt(self._shake_squared) * self._constants[1][state.DELAY]), SHAKE_TIME

    def _associate(self, stamp: float, expected: Expectation, seen: Boxes) -> list[tuple[int, int]]:
        vehicles = self.scene.vehicles
        ahead = [depth > 0 for depth in expected.depth.tolist()]
        ahead[0] = ahead[0] and stamp - vehicles[0].last_seen < DIRECT
        held = HELD_COST * (vehicles[0].likeness > 0)
        found = [math.inf if box.carried else held * box.held for box in seen.boxes]
        alike = [math.inf if box.unlike else 0.0 for box in seen.boxes]
        allowed = {index: found if index else alike for index in range(len(vehicles)) if ahead[index]}
        own = max(seen.sigmas) ** 2 + self.jitter**2 / 4
        expected.covariance.reshape(-1)[:: len(expected.covariance) + 1] += own
        return match(expected.image, expected.covariance, seen.image, allowed)

    def _add_newcomers(self, stamp: float, eye: Eye, seen: Boxes, owners: dict[Vehicle, int]) -> None:
        taken = set(owners.values())
        for index, box in enumerate(seen.boxes):
            if index not in taken and not box.carried and (point := self.locate(eye, seen.image[index])) is not None:
                emerged = self._was_in_view(stamp, point, seen.field)
                vehicle = Vehicle(stamp, stamp, first_place=(point[0], point[1]), emerged=emerged)
                self.scene.add(vehicle, eye, point, seen.sigmas[index])
                owners[vehicle] = index

    def _was_in_view(self, stamp: float, point: Array, field: tuple[float, float]) -> bool:
        if not self._earlier or not EARLIER <= stamp - self._earlier[0][0] < 3 * EARLIER:
            return False
        eye = self._earlier[0][1]
        x, y, depth = (eye.optical_from_enu @ (point - eye.position)).tolist()
        return abs(x) < WELL_INSIDE * field[0] * depth and abs(y) < WELL_INSIDE * field[1] * depth

    def _correct(
        self, view: Viewpoint, eye: Eye, expected: Expectation, seen: Boxes, pairs: list[tuple[int, int]]
    ) -> None:
        scene = self.scene
        rows = [2 * vehicle + axis for vehicle, _ in pairs for axis in (0, 1)]
        residual = seen.image.take([box for _, box in pairs], axis=0).ravel() - expected.image.take(rows)
        variances = np.array([seen.sigmas[box] ** 2 for _, box in pairs for _ in range(2)])
        slopes, indices, before = expected.slopes.take(rows, axis=0), [vehicle for vehicle, _ in pairs], scene.mean
        parked = any(scene.vehicles[index].parked for index in indices)
        self.held = 0.0 if parked else self._swing.lack
        scene.observe(slopes, residual, variances, eye, indices, self.held)
        if parked:
            left = residual - slopes @ (scene.mean - before)[: slopes.shape[1]]
            strain_landmarks(scene, indices, (left * left / variances).tolist())
        if self.learning_delay:
            self._learn_jitter(view)

    def _learn_jitter(self, view: Viewpoint) -> None:
        """The steady part and the gimbal's each answer for the picture's shared error by their share of it."""
        scene, history, first = self.scene, self._history, state.JITTER.start
        likeliest = scene.filter.covariances[scene.filter.weights.argmax()]
        squared = sum(scene.mean.item(index) ** 2 + likeliest.item(index, index) for index in (first, first + 1)) / 2
        excess = (squared / scene.jitter_variance - 1) / scene.jitter_variance / JITTER_MEMORY
        self.jitter = max(self.jitter * math.sqrt(1 + self.jitter**2 * excess), LEAST_JITTER)
        wobble = history.lens_wobble * math.sqrt(1 + view.lens_sigma**2 * excess)
        history.lens_wobble = min(max(wobble, LEAST_WOBBLE), MOST_WOBBLE)

    def _credit(self, stamp: float, seen: Boxes, owners: dict[Vehicle, int]) -> None:
        target, places = self.scene.vehicles[0], seen.image.tolist()
        for vehicle, index in owners.items():
            box, (x, y) = seen.boxes[index], places[index]
            vehicle.last_seen = stamp
            vehicle.hits += 1
            vehicle.scores += box.score
            vehicle.off_centre += math.hypot(x, y) / seen.field[0]
            vehicle.likeness += likeness(box)
            vehicle.beside_target += target in owners and stamp - target.first_seen > PROBATION
            self.keeper.traffic.appearance_known |= box.held or box.unlike

    def _seek_delay(self, stamp: float, step: float, seen: Boxes, owners: dict[Vehicle, int]) -> Eye | None:
        """Once the search finds another delay than the filter's, starts the filter again from it."""
        was_learning = self.learning_delay
        if self.scene.vehicles[0] in owners:
            self._watched += min(step, 1.0)
        delay = self._search.add(self._history, stamp, owners, seen.image)
        if delay is None and self.learning_delay and not was_learning:
            # From far off, the filter's slopes could take it anywhere, even to pictures stamped before they are taken.
            self.scene.restart([state.DELAY], *self._search.so_far(self.delay, self._constants[1].item(state.DELAY)))
        if delay is None or (view := self._history.at(stamp - delay)) is None:
            return None
        if self.learning_delay and abs(delay - self.delay) < CLOSE:
            self.delay_known = True
            return None
        if self.delay_known and abs(delay - self._suspected_delay) > CLOSE:
            self._suspected_delay, self._search = delay, DelaySearch()  # A second search must bear it out.
            return None
        before, (values, sigmas) = self.scene, (part.copy() for part in self._constants)
        if self.delay_known:
            values = before.mean[: state.CONSTANTS].copy()
        values[state.DELAY], sigmas[state.DELAY] = delay, SIGMA
        self.start(
            (values, sigmas),
            (before.mean.item(state.HEIGHT), self._rig.ground_sigma) if self.delay_known else self._height,
        )
        self.jitter, self._view = FIRST_JITTER, view
        eye = self.eye(view)
        for vehicle in before.vehicles:
            if vehicle in owners and (point := self.locate(eye, seen.image[owners[vehicle]])) is not None:
                vehicle.parked = vehicle.moved = False
                self.scene.add(vehicle, eye, point, seen.sigmas[owners[vehicle]])
        if before.vehicles[0] in self.scene.vehicles:
            self.scene.adopt(self.scene.vehicles.index(before.vehicles[0]))
            self.keeper.saw(self.scene, stamp)
        return eye
