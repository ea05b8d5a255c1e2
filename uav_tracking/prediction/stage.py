"""The prediction stage: checks its inputs, and converts between the autopilot's frame and the map's."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from uav_tracking.errors import BadMessage
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.search import Belief
from uav_tracking.messages.sensors import SensorReport
from uav_tracking.messages.tracking import Footprint, FrameReset, Origin, Target, TrackState
from uav_tracking.parameters import Method
from uav_tracking.prediction.candidates import Candidates
from uav_tracking.prediction.evidence import Look
from uav_tracking.prediction.model import model_of
from uav_tracking.prediction.parameters import PredictionParameters
from uav_tracking.prediction.predictor import Predictor, Sighting
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.mission import Mission
from uav_tracking.stage import Health

FARTHEST = 1e6
FASTEST = 100.0
LATEST = 5.0
"""A message older than the last by more than this many seconds is not late: the clock has jumped back."""
STALE_REPORT = 30.0
NO_ROADS_WITHIN = 500.0
ROADS_CHECK_PERIOD = 30.0


class Prediction:
    inputs: tuple[type, ...] = (Target, Footprint, SensorReport, Origin, FrameReset)

    def __init__(
        self,
        parameters: PredictionParameters,
        method: Method,
        roads: RoadMap | None,
        mission: Mission,
        terrain: Terrain | None = None,
        seed: int = 0,
    ) -> None:
        self._parameters, self._model = parameters, model_of(parameters, method)
        self._roads, self._mission, self._terrain = roads, mission, terrain
        self._random = np.random.default_rng(seed)
        self._ahead = np.arange(math.ceil(parameters.horizon / parameters.step - 1e-9) + 1) * parameters.step
        self._frame: LocalFrame | None = None
        """The map's or, with no map, the first that `Origin` gave. Until then, the predictor has no map."""
        self._origin: LocalFrame | None = None
        self._turn, self._shift = 1 + 0j, 0j
        """A complex point of the local frame, times `_turn` plus `_shift`, is in the map's."""
        self._lift = 0.0
        """What resets have added to the local frame's heights."""
        self._target: Array | None = None
        self._identity: int | None = None
        self._candidates, self._tracking = Candidates(), False
        self._latest: dict[type, float] = {}
        self._now = self._due = self._roads_checked = -math.inf
        self._far_from_roads = False
        self._dropped: Counter[str] = Counter()
        self._values: dict[str, float | int | str] = {}
        self._predictor = self._new_predictor()

    def add(self, message: Any) -> Sequence[object]:
        try:
            if not math.isfinite(message.time):
                raise BadMessage("stamp is not finite")
            if isinstance(message, Target):
                self._add_target(message)
            elif isinstance(message, Footprint):
                self._add_footprint(message)
            elif isinstance(message, SensorReport):
                self._add_report(message)
            elif isinstance(message, Origin):
                self._add_origin(message)
            elif isinstance(message, FrameReset):
                self._add_reset(message)
        except BadMessage as reason:
            self._dropped[str(reason)] += 1
        return ()

    def advance(self, now: float) -> Sequence[object]:
        period = self._parameters.period
        if not math.isfinite(now):
            return ()
        if now < self._now - LATEST:
            self._due = now
            self._latest.clear()
        self._now = now
        if now < self._due - 1e-6:
            return ()
        routes, samples = self._predictor.predict(now, self._ahead), self._predictor.samples
        if routes is None or samples is None:
            return ()
        self._due = (self._due if now - self._due < period / 2 else now) + period
        intent, roads = self._predictor.intent, self._roads
        goals, alpha = np.zeros(len(self._mission.goals)), self._parameters.alpha
        if intent:
            goals, alpha = intent.summary(self._predictor.shares)
        positions = (routes.points - self._shift) * self._turn.conjugate()
        belief = Belief(
            time=now,
            times=now + self._ahead,
            positions=positions[..., None].view(float),
            weights=samples.weights,
            edges=routes.edges,
            goals=intent.goals[samples.intents] if intent else np.full(len(positions), -1),
            goal_probabilities=goals,
            alpha=alpha,
            up=float(self._predictor.heights(routes.points[:, 0]) @ samples.weights) + self._lift,
            map_digest=roads.digest if roads else "",
        )
        self._take_stock(belief)
        return (belief,)

    def health(self) -> Health:
        warnings = []
        if self._roads and self._frame is None and self._target is not None:
            warnings.append("the map cannot be placed without a GPS fix, so prediction ignores the roads")
        if self._roads and self._far_from_roads:
            warnings.append(
                f"the map has no roads within {NO_ROADS_WITHIN:g} m of the target: it lies about "
                f"{self._roads.frame.lat:.3f}, {self._roads.frame.lon:.3f}; give a map of the flight's area"
            )
        return Health(tuple(warnings), dict(self._dropped), dict(self._values))

    def _new_predictor(self) -> Predictor:
        site = (self._roads, self._mission, self._terrain) if self._frame else (None, Mission(), None)
        return Predictor(self._parameters, self._model, *site, self._frame, self._random)

    def _add_target(self, target: Target) -> None:
        variance = target.covariance.item(0, 0) + target.covariance.item(1, 1)
        place, velocity = target.position.tolist(), complex(*target.velocity.tolist()) * self._turn
        if not (_is_near(place) and math.hypot(velocity.real, velocity.imag) < FASTEST and 0 <= variance < math.inf):
            raise BadMessage("target is not finite, or out of range")
        if target.time < self._now - LATEST:
            raise BadMessage("late or repeated")
        self._require_in_order(target)
        if self._identity not in (None, target.identity):
            self._predictor = self._new_predictor()
        position = self._to_map(place)
        self._identity, self._target = target.identity, position[:2]
        sighting = Sighting(target.time, position, velocity, min(math.sqrt(variance / 2), FARTHEST))
        (self._predictor.see if target.state == TrackState.TRACKING else self._predictor.guess)(sighting)
        if self._tracking and target.state == TrackState.SEARCHING:  # A vehicle that is merely lost coasts first.
            self._predictor.disown(target.time)
        self._tracking = target.state == TrackState.TRACKING
        if self._candidates.is_one(target):
            self._predictor.evidence.suspect(complex(*position[:2]), self._candidates.sharpened)

    def _add_footprint(self, footprint: Footprint) -> None:
        polygon, camera = footprint.polygon.tolist(), footprint.camera.tolist()
        if len(polygon) < 3 or not all(map(_is_near, (camera, *polygon))):
            raise BadMessage("footprint is not finite, or has no area")
        self._require_after_reset(footprint)
        corners = [complex(east, north) * self._turn + self._shift for east, north, _ in polygon]
        area = sum(((one - corners[0]).conjugate() * (other - corners[0])).imag for one, other in pairwise(corners))
        if area == 0:
            raise BadMessage("footprint is not finite, or has no area")
        anticlockwise = np.array(corners if area > 0 else corners[::-1])
        self._predictor.evidence.look(Look(footprint.time, anticlockwise, self._to_map(camera)))

    def _add_report(self, report: SensorReport) -> None:
        if all(sensor.name != report.sensor for sensor in self._mission.sensors):
            raise BadMessage("sensor is not in the mission")
        if self._frame is None:
            raise BadMessage("sensor report before the first GPS fix")
        if report.time < self._now - STALE_REPORT:
            raise BadMessage("sensor report is stale")
        self._predictor.report(report.sensor, report.time)

    def _add_origin(self, origin: Origin) -> None:
        if not (abs(origin.frame.lat) <= 90 and abs(origin.frame.lon) <= 360):
            raise BadMessage("origin is not a place on Earth")
        self._require_in_order(origin)
        if self._frame is None:
            self._frame, self._target = self._roads.frame if self._roads else origin.frame, None
            self._predictor = self._new_predictor()
        if origin.frame != self._origin:
            self._origin = origin.frame
            zero = np.array([origin.frame.lat, origin.frame.lon])
            near = self._frame.to_local(zero) if self._target is None else self._target
            map_from_local = self._frame.rigid_from(origin.frame, near)
            self._turn, self._shift = complex(*map_from_local.rotation[:, 0]), complex(*map_from_local.shift)

    def _add_reset(self, reset: FrameReset) -> None:
        if not _is_near(reset.shift):
            raise BadMessage("frame reset is not finite")
        self._require_in_order(reset)
        self._shift -= complex(*reset.shift[:2]) * self._turn
        self._lift += reset.shift[2]
        self._origin = None

    def _require_in_order(self, message: Any) -> None:
        if 0 <= self._latest.get(type(message), -math.inf) - message.time < LATEST:
            raise BadMessage("late or repeated")
        self._require_after_reset(message)
        self._latest[type(message)] = message.time

    def _require_after_reset(self, message: Any) -> None:
        """Of a message stamped just before a reset, it is not known which side of it the coordinates are on."""
        if 0 < self._latest.get(FrameReset, -math.inf) - message.time < LATEST:
            raise BadMessage("from before a frame reset")

    def _to_map(self, point: Sequence[float]) -> Array:
        place = complex(point[0], point[1]) * self._turn + self._shift
        return np.array((place.real, place.imag, point[2] - self._lift))

    def _take_stock(self, belief: Belief) -> None:
        self._values = {"speed": round(self._predictor.pace.cruise, 1)}
        if belief.goal_probabilities.any():
            best = belief.goal_probabilities.argmax()
            self._values["goal"] = self._mission.goals[best].name
            self._values["goal_probability"] = round(float(belief.goal_probabilities[best]), 3)
            self._values["alpha"] = round(belief.alpha, 5)
        if belief.edges[:, 0].max() >= 0:
            self._far_from_roads = False
        elif abs(belief.time - self._roads_checked) > ROADS_CHECK_PERIOD:
            self._roads_checked = belief.time
            if self._roads and self._frame and self._target is not None:
                self._far_from_roads = not len(self._roads.near(self._target, NO_ROADS_WITHIN).edges)


def _is_near(point: Sequence[float]) -> bool:
    return math.hypot(*point) < FARTHEST
