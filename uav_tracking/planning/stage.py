"""The planner: where to fly and where to look."""

import math
from dataclasses import replace

import numpy as np

from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import Rigid
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.search import Belief, Plan
from uav_tracking.messages.sensors import Home, Pose, Wind
from uav_tracking.messages.tracking import FrameReset, Origin, Target, TrackState
from uav_tracking.parameters import Method
from uav_tracking.planning.airframe import FixedWing, as_xy
from uav_tracking.planning.inputs import BELIEF_LIFE, CANDIDATE_LIFE, POSE_LIFE, TARGET_LIFE, Inputs
from uav_tracking.planning.limits import HEIGHT_BUFFER, Limits, LimitsParameters, needs_frame
from uav_tracking.planning.navigator import STEP_ENDS, Navigator
from uav_tracking.planning.orbit import Orbit
from uav_tracking.planning.parameters import PlannerParameters
from uav_tracking.planning.road_follower import RoadFollower, Router
from uav_tracking.planning.road_search import RoadSearch
from uav_tracking.planning.situation import PLAN_STEPS, Situation
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.mission import Mission
from uav_tracking.stage import Health

SECONDS = np.arange(PLAN_STEPS + 1.0)
STRONGEST_WIND = 0.85
"""As a share of the airspeed. No plan can make way against more."""
LOOK_JUMP = 0.01
CLIMB_RATE = 2.0


class Planner:
    """Orbits a target that is seen, and searches for one that is not. With nothing to look for, it gives no plan."""

    inputs = (Pose, Wind, Home, Target, Belief, Origin, Camera, FrameReset)

    def __init__(
        self,
        parameters: PlannerParameters,
        limits: LimitsParameters,
        method: Method,
        roads: RoadMap | None,
        mission: Mission,
        terrain: Terrain | None = None,
        seed: int = 0,
        router: Router | None = None,
    ) -> None:
        """`router` chooses road nodes in place of the paper's search."""
        if method == "paper":
            parameters = replace(parameters, fly_straight=False, anticipate=False, use_buildings=False)
        self._parameters, self._limits_parameters = parameters, limits
        self._roads, self._mission, self._terrain = roads, mission, terrain
        self._inputs = Inputs()
        among_buildings = parameters.use_buildings and roads is not None and len(roads.buildings) > 0
        self._orbit = Orbit(parameters.orbit_radius, limits.stand_off, among_buildings)
        self._navigator = Navigator(parameters, roads, seed)
        self._follower: RoadFollower | None = None
        if roads is not None and not parameters.fly_straight:
            self._follower = RoadFollower(
                router or RoadSearch(parameters, roads, mission, limits.airspeed, seed), roads
            )
        self._site: tuple[object, Limits, Rigid | None] | None = None
        self._planned, self._mode = -math.inf, "idle"
        self._look: complex | None = None
        self._staring = False

    def add(self, message: object) -> list[Plan]:
        inputs = self._inputs
        if not inputs.add(message):
            return []
        if isinstance(message, FrameReset):
            self._navigator.forget()
            self._look = None
        elif message is inputs.candidate and not self._staring:
            self._planned = -math.inf  # Before the camera moves on.
        return []

    def advance(self, now: float) -> list[Plan]:
        if not math.isfinite(now):
            return []
        self._inputs.now = now
        if 0 <= now - self._planned < self._parameters.period - 1e-3:
            return []
        situation = self._situation(now)
        if situation is None:
            self._mode = "idle"
            return []
        target = self._inputs.fresh(situation.target, TARGET_LIFE)
        candidate = self._inputs.fresh(self._inputs.candidate, CANDIDATE_LIFE)
        self._planned, self._staring = now, candidate is not None
        if target and target.state != TrackState.SEARCHING:
            times, path, looks = self._watch(situation)
        elif candidate:
            times, path, looks = self._watch(replace(situation, target=candidate, belief=None))
        else:
            times, path, looks = self._find(situation)
        self._look = complex(looks[0])
        return [self._plan(situation, times, path, looks)]

    def health(self) -> Health:
        inputs, warnings = self._inputs, []
        if not inputs.fresh(inputs.pose, POSE_LIFE):
            warnings.append("No recent pose, so no plan: check mavros/local_position/pose.")
        if inputs.origin is None and needs_frame(self._mission, self._terrain):
            warnings.append("No origin to place the limits by, so no plan: check geolocation and the GPS fix.")
        belief = inputs.fresh(inputs.belief, BELIEF_LIFE)
        if belief and belief.map_digest != (self._roads.digest if self._roads else ""):
            warnings.append("Prediction holds another map, so its roads are ignored: give both nodes the same `map`.")
        if inputs.target and not belief:
            warnings.append("No recent belief, so a search would ignore the roads: check the prediction node.")
        if abs(inputs.wind) > STRONGEST_WIND * self._limits_parameters.airspeed:
            warnings.append("The wind is close to the airspeed, so the aircraft may not hold its place: land.")
        return Health(tuple(warnings), dict(inputs.dropped), {"mode": self._mode, "searches": self._navigator.searches})

    def _watch(self, situation: Situation) -> tuple[Array, Array, Array]:
        position, velocity = situation.expected()
        centre, pace, near_boundary = position, velocity, situation.near_boundary(STEP_ENDS[-1] + 10)
        if near_boundary or abs(position - situation.state.position) > 2 * self._parameters.orbit_radius:
            radius = self._orbit.radius(situation.airframe, velocity)
            centre = situation.inside(position, radius)
            pace = (situation.inside(position + 5 * velocity, radius) - centre) / 5
            pace = pace if abs(pace) < 1.01 * abs(velocity) else 0j
        orbit = self._orbit.path(situation.airframe, situation.state, centre, pace, int(STEP_ENDS[-1]))
        path = orbit[: PLAN_STEPS + 1]
        foresee = self._parameters.anticipate and situation.map_from_local is not None and situation.belief is not None
        if foresee or (near_boundary and situation.trespass(path[1:12]).max() > 1):
            path = self._navigator.improve(situation, orbit)
        else:
            self._navigator.forget()
        if self._follower:
            self._follower.forget()
        self._mode = "orbit" if np.shares_memory(path, orbit) else "moving ahead"
        return SECONDS, path, position + velocity * SECONDS

    def _find(self, situation: Situation) -> tuple[Array, Array, Array]:
        if self._follower and situation.same_map:
            self._mode = "road search"
            return SECONDS, *self._follower.find(situation)
        self._mode, start, origin = "search", self._mission.start, self._inputs.origin
        outline = start.outline(origin.frame) if start and origin and not situation.belief else None
        path = self._navigator.find(situation, outline, self._look)
        begins, aims = self._navigator.looks()
        jumps = begins[begins > situation.now + 2 * LOOK_JUMP] - situation.now
        later = SECONDS[jumps.max(initial=0.0) + 0.5 < SECONDS]
        times = np.sort(np.r_[0.0, jumps - LOOK_JUMP, jumps, later])
        looks = aims[begins.searchsorted(situation.now + np.maximum(times, 2 * LOOK_JUMP) + 1e-4) - 1]
        return times, np.interp(times, SECONDS, path), looks

    def _plan(self, situation: Situation, times: Array, path: Array, looks: Array) -> Plan:
        positions, points = np.empty((2, len(times), 3))
        positions[:, :2], points[:, :2] = as_xy(path), as_xy(looks)
        positions[:, 2] = self._heights(situation.limits, times, positions[:, :2])
        points[:, 2] = self._ground_at(situation.limits, points[:, :2])
        return Plan(situation.now, situation.now + times, positions, points)

    def _heights(self, limits: Limits, times: Array, points: Array) -> Array:
        """`height` over the ground, but climbing or sinking early enough for the ground ahead."""
        low, high = limits.heights(points)
        wanted = low - HEIGHT_BUFFER - limits.parameters.floor + self._parameters.height
        change = CLIMB_RATE * times
        least = np.maximum.accumulate((low - change)[::-1])[::-1] + change
        most = np.minimum.accumulate((high + change)[::-1])[::-1] - change
        capped = np.minimum(wanted, most)
        return np.minimum(np.maximum(capped, least), high)

    def _ground_at(self, limits: Limits, points: Array) -> Array:
        """The terrain's shape, at the level where the target was last placed."""
        target = self._inputs.target
        if target is None:
            return limits.ground(points)
        ground = limits.ground(np.concatenate([target.position[None, :2], points]))
        return ground[1:] - ground[0] + target.position[2]

    def _situation(self, now: float) -> Situation | None:
        inputs, roads = self._inputs, self._roads
        pose, belief = inputs.fresh(inputs.pose, POSE_LIFE), inputs.fresh(inputs.belief, BELIEF_LIFE)
        frame = inputs.origin.frame if inputs.origin else None
        if pose is None or (frame is None and needs_frame(self._mission, self._terrain)):
            return None
        if not (inputs.target or belief or (frame and self._mission.start)):
            return None
        if self._site is None or self._site[0] != (frame, inputs.home):
            limits = Limits(self._limits_parameters, self._mission, self._terrain, frame, inputs.home)
            here = np.array(pose.position[:2])
            rigid = frame.rigid_from(roads.frame, here).inverse() if roads and frame else None
            self._site = (frame, inputs.home), limits, rigid
        _, limits, map_from_local = self._site

        airspeed = self._limits_parameters.airspeed
        wind = inputs.wind / max(1.0, abs(inputs.wind) / (STRONGEST_WIND * airspeed))
        ground = inputs.target.position[2] if inputs.target else float(limits.ground(np.array(pose.position[:2])))
        same_map = bool(roads and map_from_local and belief and belief.map_digest == roads.digest)
        return Situation(
            now,
            *inputs.aircraft(now, airspeed, wind),
            FixedWing(airspeed, self._limits_parameters.turn_radius(), wind),
            max(pose.position[2] - ground, self._limits_parameters.floor / 2),
            inputs.camera,
            limits,
            inputs.target,
            belief,
            map_from_local,
            same_map and roads is not None and belief.edges.max() < len(roads.tails),
        )
