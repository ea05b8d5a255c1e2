"""What follows from one picture's boxes: the fix, the estimate, the look hint and the footprints."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from uav_tracking.errors import BadMessage
from uav_tracking.geolocation import answers, state
from uav_tracking.geolocation.boxes import prepared
from uav_tracking.geolocation.footprint import footprint
from uav_tracking.geolocation.navigation import Navigation
from uav_tracking.geolocation.origin import GeoTie, Tie
from uav_tracking.geolocation.parameters import GeolocationParameters, RigParameters
from uav_tracking.geolocation.restraint import Restraint
from uav_tracking.geolocation.road_aid import RoadAid
from uav_tracking.geolocation.sight import Eye, calibrated, locate
from uav_tracking.geolocation.target import Choice
from uav_tracking.geolocation.tracker import Tracker
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.ground import Ground
from uav_tracking.messages.detection import Detections, PixelSelection
from uav_tracking.messages.tracking import Estimate, Fix, Footprint, PointSelection

if TYPE_CHECKING:
    from uav_tracking.geometry.terrain import Terrain
    from uav_tracking.roads.graph import RoadMap

FOOTPRINT_PERIOD = 0.45
"""While the target is seen. Otherwise every picture has its footprints."""
PIXEL_RADIUS, PIXEL_PATIENCE = 12.0, 3.0
POINT_RADIUS, POINT_PATIENCE = 30.0, 30.0
UNCALIBRATED_GROUND = 1.0
NO_POSE = "picture has no pose or gimbal angles near its time"

Selection = PixelSelection | PointSelection


class Locator:
    """Holds all that is timed by the autopilot's clock, so a clock that goes back gets a new one."""

    def __init__(
        self,
        parameters: GeolocationParameters,
        rig: RigParameters,
        paper: bool,
        roads: "RoadMap | None",
        dropped: Counter[str],
    ) -> None:
        self.parameters, self.rig, self._paper, self._dropped = parameters, rig, paper, dropped
        self.navigation = Navigation(rig, parameters.longest_gap, dropped)
        self.geo_tie = GeoTie()
        self.ground = Ground()
        self.tracker = Tracker(parameters, rig, self.navigation.history, self.ground)
        self.road_aid = RoadAid(roads) if roads is not None else None
        self.selection: Selection | None = None
        self.last: Estimate | None = None
        self._configured = [*state.constants_prior(rig)[0].tolist(), *[0.0] * (state.ERRORS - state.CONSTANTS)]
        self._restraint = Restraint()
        self._footprint_time = -math.inf
        self._focus: tuple[float, float] | None = None

    def lay(self, terrain: "Terrain", tie: Tie) -> None:
        """Puts the terrain under the aircraft. Vehicles met with the plane before that are met again."""
        was_flat = self.ground.flat
        self.ground.lay(terrain, tie.frame, *(self.navigation.history.positions.values[-1][:2]))
        if was_flat:
            self.tracker.start_again()

    def is_ready_for(self, stamp: float) -> bool:
        delay = min(self.tracker.delay, self.rig.camera_delay) if self._paper else self.tracker.delay
        return stamp - delay <= self.navigation.history.known_until

    def look(self, detections: Detections, camera: Camera) -> list[object]:
        tracker, stamp, offset = self.tracker, detections.time, self.navigation.offset
        if stamp <= tracker.time:
            raise BadMessage("picture is late or repeated")
        if (view := self.navigation.history.at(stamp - tracker.delay)) is None:
            raise BadMessage(NO_POSE)
        if self.selection and self.selection.time <= stamp:
            self._select(self.selection, stamp, camera)

        focus = self._focus or (camera.cx, camera.cy)
        seen = prepared(detections, camera, focus, self.parameters, stamp - tracker.time, self._dropped)
        try:
            eye, box = tracker.update(stamp, view, seen, may_pick=self.selection is None)
        except np.linalg.LinAlgError:
            tracker.start_again()
            raise BadMessage("picture upset the filter, which started again") from None
        if box is not None and self.road_aid and self.geo_tie.tie:
            self.road_aid.correct(tracker.scene, self.geo_tie.tie.frame)

        said: list[object] = []
        fix_of = None if box is None else partial(self._fix, stamp, eye, seen.image[box], seen.sigmas[box])
        if fix_of and (fix := fix_of(self._paper)):
            said.append(fix)
        if target := self.estimate(stamp, partial(fix_of, True) if fix_of and not self._paper else None):
            if box is None:
                hint = answers.expected_hint(stamp, eye, camera, target, tracker.delay, offset)
            else:
                hint = answers.seen_hint(stamp, seen.boxes[box], eye, camera, target, offset)
            said += (target, hint) if hint else (target,)
            self._focus = (hint.u, hint.v) if hint and hint.sigma < camera.width / 4 else None
        if detections.examined != () and (box is None or stamp > self._footprint_time + FOOTPRINT_PERIOD):
            self._footprint_time = stamp
            said += self._footprints(detections, eye, camera)
        return said

    def estimate(self, time: float, plain_fix: Callable[[], Fix | None] | None = None) -> Estimate | None:
        """The target at `time`, or just after the last estimate if that was later. `plain_fix` is for `Restraint`."""
        time, offset = max(time, self.last.time + 1e-3) if self.last else time, self.navigation.offset
        found = answers.estimate(self.tracker, self.ground, time, self.parameters.coast, offset)
        if found and plain_fix:
            self._restraint.add(found, offset, plain_fix)
        self.last = found and self._restraint.applied(found, offset)
        return self.last

    def _fix(self, stamp: float, eye: Eye, image: Array, sigma: float, plain: bool) -> Fix | None:
        """A `plain` fix, the paper's, takes the rig and the ground as configured. Any other takes both as learnt."""
        tracker, parameters = self.tracker, self.parameters
        if not plain:
            point = tracker.locate(eye, image)
            height_sigma = math.sqrt(tracker.scene.covariance(0).item(2, 2))
        elif view := self.navigation.history.at(stamp - self.rig.camera_delay):
            eye, height_sigma = Eye.of(calibrated(view, self._configured, self.rig.lever_arm)), UNCALIBRATED_GROUND
            point = locate(eye, image, self.ground, self.rig.ground_height, tracker.least_drop)
        else:
            return None
        if point is None:
            return None
        pointing = math.hypot(sigma, tracker.jitter, math.radians(parameters.attitude_drift_deg))
        return answers.fix(stamp, eye, point, pointing, height_sigma, parameters.position_drift, self.navigation.offset)

    def _footprints(self, detections: Detections, eye: Eye, camera: Camera) -> list[Footprint]:
        height, offset = self.tracker.scene.kinematics(0)[2] - state.BOX_HEIGHT, self.navigation.offset
        found = []
        for region in detections.examined or ((0, 0, camera.width, camera.height),):
            polygon = footprint(eye, camera, region, self.ground, height)
            if polygon is not None:
                found.append(Footprint(detections.time, polygon + offset, eye.position + offset))
        return found

    def _select(self, selection: Selection, stamp: float, camera: Camera) -> None:
        self.selection, tracker, offset = None, self.tracker, self.navigation.offset
        if isinstance(selection, PointSelection):
            east, north = selection.east - offset[0], selection.north - offset[1]
            choice = Choice(stamp, east, north, POINT_RADIUS, stamp + POINT_PATIENCE)
        else:
            pixel = np.array([[selection.u, selection.v]])
            time = selection.time if self.navigation.history.at(selection.time - tracker.delay) else stamp
            view = self.navigation.history.at(time - tracker.delay)
            point = tracker.locate(tracker.eye(view), camera.image_plane(pixel)[0]) if view else None
            if point is None or not camera.contains(pixel)[0]:
                self._dropped["selected pixel is outside the picture, or shows no ground"] += 1
                return
            choice = Choice(time, point[0], point[1], PIXEL_RADIUS, stamp + PIXEL_PATIENCE)
            self._focus = (selection.u, selection.v)
        tracker.keeper.choose(tracker.scene, choice)
