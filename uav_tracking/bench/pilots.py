"""How each method flies the `paper` setting's aircraft, which has no turn limit and sees a square below it."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.messages.search import Belief
from uav_tracking.planning.airframe import State, as_complex, as_xy
from uav_tracking.planning.navigator import STEP_ENDS
from uav_tracking.planning.parameters import PlannerParameters
from uav_tracking.planning.road_follower import Router
from uav_tracking.planning.road_search import streets
from uav_tracking.planning.samples import Samples
from uav_tracking.planning.search import STEP, Look, Search, pull
from uav_tracking.roads.graph import RoadMap

STRIDES = (0j, *(cmath.rect(1, math.tau * k / 6) for k in range(6)))


@dataclass(frozen=True)
class FreeFlight:
    airspeed: float

    def moves(self, state: State, duration: float) -> list[State]:
        return [State(state.position + stride * self.airspeed * duration, 0.0) for stride in STRIDES]

    def towards(self, state: State, point: complex, duration: float) -> State:
        offset, most = point - state.position, self.airspeed * duration
        return State(point if abs(offset) <= most else state.position + offset * (most / abs(offset)), 0.0)

    def like(self, state: State, wanted: State, duration: float) -> State:
        return self.towards(state, wanted.position, duration)


class SquareView:
    duty = 0.7
    keeping = 0.0
    """With no turn limit, it can stay with whatever it finds."""

    def __init__(self, samples: Samples, side: float, hidden: Array) -> None:
        """`hidden` is (D, N)."""
        self.samples, self.aside, self._soft_edge = samples, side / 4, side / 5
        points, self._open = samples.points, ~hidden
        self._east, self._north = points.real.astype(np.float32), points.imag.astype(np.float32)

    def sight(self, eyes: Array, first: int) -> Array:
        east, north = eyes.real.astype(np.float32)[..., None], eyes.imag.astype(np.float32)[..., None]
        steps = slice(first, first + eyes.shape[1])
        across, along = east - self._east[steps], north - self._north[steps]
        outward = np.maximum(np.abs(across), np.abs(along))
        inside = np.minimum(3 - outward / self._soft_edge, self._open[steps])
        return np.maximum(inside, pull(outward))

    def look(self, eyes: Array, headings: Array, step: int, sight: Array, unseen: Array, pan: complex) -> Look:
        return Look(self.duty * sight, np.full(len(eyes), pan), eyes[:, None])


class SearchPilot:
    """The default search."""

    def __init__(self, parameters: PlannerParameters, roads: RoadMap, speed: float, side: float, seed: int) -> None:
        self._parameters, self._roads, self._airframe, self._side = parameters, roads, FreeFlight(speed), side
        self._random = np.random.default_rng(seed)
        self.forget()

    def forget(self) -> None:
        self._time = -math.inf
        self._course: list[State] = []

    def fly(self, now: float, position: complex, heading: float, belief: Belief, duration: float) -> complex:
        if now - self._time >= STEP:
            samples = Samples.of_belief(belief, now + STEP_ENDS, self._random)
            hidden = self._roads.tunnels[samples.edges] & (samples.edges >= 0) & self._parameters.use_buildings
            view = SquareView(samples, self._side, hidden)
            search = Search(self._airframe, view, self._random, self._parameters.count_once)
            course = search.run(State(position, 0.0), 1, self._parameters.iterations, earlier=self._course[1:])
            self._time, self._course = now, course.states
        return position + (self._course[0].position - position) * duration / (self._time + STEP - now)


class RoadPilot:
    """Follows the roads at full speed, and asks `router` for the next node at each node."""

    def __init__(self, router: Router, roads: RoadMap, speed: float) -> None:
        self._router, self._roads, self._speed = router, roads, speed
        self.forget()

    def forget(self) -> None:
        self._node = -1
        self._ahead: list[complex] = []

    def fly(self, now: float, position: complex, heading: float, belief: Belief, duration: float) -> complex:
        roads, left = self._roads, self._speed * duration
        if self._node < 0:
            self._node = streets(roads).next_node(as_xy(position), heading)
            self._ahead = [complex(*roads.nodes[self._node])]
        while (gap := abs(self._ahead[0] - position)) < left:
            position, left = self._ahead.pop(0), left - max(gap, 0.01)
            if not self._ahead:
                node = self._router.route(belief, self._node, now + duration - left / self._speed)[0]
                _, edge = min((length, edge) for end, edge, length in streets(roads).legs(self._node) if end == node)
                self._ahead = as_complex(roads.shape(edge))[:: 1 if roads.heads[edge] == node else -1].tolist()
                self._node = node
        return position + (self._ahead[0] - position) * (left / gap if gap else 0.0)
