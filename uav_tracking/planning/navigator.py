"""Runs the default search from time to time, and flies its course in between."""

import math

import numpy as np

from uav_tracking.geometry.frames import Array, wrap
from uav_tracking.planning.airframe import as_complex, as_xy
from uav_tracking.planning.parameters import PlannerParameters
from uav_tracking.planning.polish import polished
from uav_tracking.planning.samples import COUNT, Samples
from uav_tracking.planning.search import DEPTH, STEP, Course, Search
from uav_tracking.planning.situation import PLAN_STEPS, Situation
from uav_tracking.planning.skyline import BEARINGS, skyline
from uav_tracking.planning.view import LOOKS, GimbalView
from uav_tracking.roads.graph import RoadMap

STEP_ENDS = STEP * np.arange(1, DEPTH + 1)
AIMED_STEPS = 3
SAFE_ORBIT = 0.95
"""An orbit that is expected to keep this share of the best possible view is not worth a search."""
WORTH_LEAVING = 1.02
ITERATIONS_A_ROUND = 3
"""While the target is seen, the tree has half the budget, and polishing the rest: a round for so many iterations."""
BETWEEN_STEPS = 12.0
"""Metres added to the stand-off, since a path may pass closer between two steps than at either."""


class Navigator:
    def __init__(self, parameters: PlannerParameters, roads: RoadMap | None, seed: int) -> None:
        self._parameters, self._roads = parameters, roads
        self._random = np.random.default_rng(seed)
        self._pan = 1 + 0j
        self.searches = 0
        self.forget()

    def forget(self) -> None:
        self._time, self._seen = -math.inf, False
        self._course: Course | None = None
        self._headings = self._aims = np.zeros(0)

    def find(self, situation: Situation, start: Array | None, look: complex | None) -> Array:
        """(PLAN_STEPS + 1,) the path to a target that is lost, or yet to be seen in the (K, 2) outline `start`."""
        if self._due(situation, seen=False):
            if look is not None:
                self._pan = look - situation.state.position or self._pan
            self._pan /= abs(self._pan)
            search = self._search(situation, self._samples(situation, start, COUNT), seen=False)
            course = self._run(search, situation, 1.0)
            self._aims = search.aims(course.states[:AIMED_STEPS], self._pan).ravel()
            self._adopt(situation, course, seen=False)
        return self._path(situation)

    def looks(self) -> tuple[Array, Array]:
        """When each look of the last `find` begins, and where it aims."""
        return self._time + STEP / LOOKS * np.arange(len(self._aims)), self._aims

    def improve(self, situation: Situation, path: Array) -> Array:
        """`path`, or one that keeps a target that is seen in sight for longer, or keeps better within the limits."""
        if self._due(situation, seen=True):
            search = self._search(situation, self._samples(situation, None, COUNT // 2), seen=True)
            worth, course = search.worths(path[None, STEP_ENDS.astype(int)]).item(), None
            if worth < SAFE_ORBIT * search.perfect:
                course = polished(
                    self._run(search, situation, 0.5),
                    situation.committed,
                    situation.airframe,
                    search.worths,
                    self._random,
                    self._parameters.iterations // ITERATIONS_A_ROUND,
                    self._parameters.time_budget / 2,
                )
                if course.worth < max(worth, WORTH_LEAVING * worth):
                    course = None
            self._adopt(situation, course, seen=True)
        return path[: PLAN_STEPS + 1] if self._course is None else self._path(situation)

    def _due(self, situation: Situation, seen: bool) -> bool:
        return seen != self._seen or not 0 <= situation.now - self._time < self._parameters.search_period - 0.05

    def _samples(self, situation: Situation, start: Array | None, count: int) -> Samples:
        if situation.belief:
            return Samples.of_belief(situation.belief, situation.now + STEP_ENDS, self._random, count)
        if situation.target:
            age = min(max(situation.now - situation.target.time, 0.0), 300.0)
            return Samples.around(situation.target, age + STEP_ENDS, self._random)
        assert start is not None
        return Samples.within(start, DEPTH, self._random)

    def _search(self, situation: Situation, samples: Samples, seen: bool) -> Search:
        parameters = self._parameters
        view = GimbalView(
            samples,
            self._slants(situation, samples),
            situation.height,
            parameters.smallest_car,
            situation.limits.parameters.stand_off + BETWEEN_STEPS,
            situation.camera,
            parameters.steer_look,
            seen,
        )
        trespass = routes = None
        if situation.near_boundary(STEP_ENDS[-1]):
            trespass = situation.trespass
            if (outside := trespass(samples.points) > 0).any():
                refuge = situation.inside(samples.points[outside].mean(), 2 * situation.airframe.turn_radius)
                routes = np.where(outside, refuge, samples.points)
        count_once = parameters.count_once and not seen
        return Search(situation.airframe, view, self._random, count_once, not seen, trespass, routes)

    def _slants(self, situation: Situation, samples: Samples) -> Array | None:
        if self._roads is None or situation.map_from_local is None or not self._parameters.use_buildings:
            return None
        if len(self._roads.buildings):
            slants = skyline(self._roads).slants(as_complex(situation.map_from_local.points(as_xy(samples.points))))
        else:
            slants = np.full((*samples.points.shape, BEARINGS), np.inf, np.float32)
        if situation.same_map:
            slants[self._roads.tunnels[samples.edges] & (samples.edges >= 0)] = -np.inf
        return slants

    def _run(self, search: Search, situation: Situation, share: float) -> Course:
        """The tree search, on this `share` of the budget."""
        flown = round(min(abs(situation.now - self._time), STEP_ENDS[-1]) / STEP)
        earlier = self._course.states[flown:] if self._course else []
        self.searches += 1
        iterations, seconds = math.ceil(share * self._parameters.iterations), share * self._parameters.time_budget
        return search.run(situation.committed, self._pan, iterations, seconds, earlier)

    def _adopt(self, situation: Situation, course: Course | None, seen: bool) -> None:
        self._time, self._seen, self._course = situation.now, seen, course
        if course is not None:
            self._headings = np.array([situation.committed.heading, *(state.heading for state in course.states)])

    def _path(self, situation: Situation) -> Array:
        """The course's headings, flown from where the aircraft is."""
        ahead = situation.now - self._time + np.arange(1, PLAN_STEPS + 1)
        headings = np.interp(ahead, np.r_[0.0, STEP_ENDS], self._headings).tolist()
        return situation.airframe.follow(
            situation.state, lambda time, state: wrap(headings[round(time)] - state.heading), 1.0, PLAN_STEPS
        )
