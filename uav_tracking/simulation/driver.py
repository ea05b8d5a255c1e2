"""The target's driver. It shares no rule with prediction's model of it.

It takes the quickest route by its own fixed, skewed idea of each road's cost. At some junctions it takes a wrong
turn at random, or the turn that leads furthest from the aircraft, and then finds its way again.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from random import Random

import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.geometry.frames import Array
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.mission import Mission
from uav_tracking.simulation.car import Car, Leg
from uav_tracking.simulation.parameters import TargetParameters

USUAL_SPEED = 10.0
"""A road with no speed of its own counts as having this one."""
TASTE = 0.2
"""Deviation of the logarithm of what each road costs this driver."""
ALERT_RANGE = 250.0
WAIT = (2.0, 15.0)


class Driver(Car):
    """Drives from the node `start` to each of `goals` (arrays of nodes, any of which will do), then halts.

    Set `aircraft` to its east and north for the driver to evade it. `reached` counts the goals arrived at.
    """

    def __init__(
        self, parameters: TargetParameters, roads: RoadMap, start: int, goals: Iterable[Array], random: Random
    ) -> None:
        self.aircraft: tuple[float, float] | None = None
        self.reached = 0
        self._parameters, self._roads, self._random = parameters, roads, random
        self._arrivals: list[int] = []
        self._pace = parameters.speed * random.uniform(0.85, 1.15)
        self._ease = np.clip(np.where(roads.speeds > 0, roads.speeds, USUAL_SPEED) / USUAL_SPEED, 0.7, 1.2)
        taste = np.random.default_rng(random.getrandbits(32)).lognormal(0.0, TASTE, len(roads.tails))
        self._costs = roads.lengths / self._ease * taste
        legs = self._journey(start, goals)
        super().__init__(roads, lambda: next(legs, None))

    def step(self, dt: float) -> None:
        super().step(dt)
        if self._arrivals and (self.halted or self._arrivals[0] not in self.ahead):
            del self._arrivals[0]
            self.reached += 1

    def _journey(self, node: int, goals: Iterable[Array]) -> Iterator[Leg]:
        roads, random, edge = self._roads, self._random, -1
        for goal in goals:
            left = roads.costs_to(goal, self._costs)
            if not 0 < left[node] < math.inf:
                continue
            while left[node] > 0:
                edge = self._choose(node, edge, left)
                node = int(roads.heads[edge])
                stops = random.random() < self._parameters.stop_share and len(roads.leaving(node)) > 2
                wait, mood = random.uniform(*WAIT), random.uniform(0.85, 1.1)
                yield edge, self._pace * float(self._ease[edge]) * mood, wait if stops else 0.0
            self._arrivals.append(edge)
        if edge < 0:
            raise UserError("No road leads from the target's start to its goal. Check the mission against the map.")

    def _choose(self, node: int, came_by: int, left: Array) -> int:
        roads = self._roads
        open_ways = [edge for edge in roads.leaving(node) if left[roads.heads[edge]] < math.inf]
        best = min(open_ways, key=lambda edge: self._costs[edge] + left[roads.heads[edge]])
        onward = [edge for edge in open_ways if came_by < 0 or edge != roads.twins[came_by]]
        evades, strays, pick = (self._random.random() for _ in range(3))
        if len(onward) < 2:
            # Having strayed, it drives on to the next junction; only a dead end turns it round.
            return onward[0] if onward else best
        aircraft = self.aircraft
        if aircraft and evades < self._parameters.evade_share and math.dist(aircraft, roads.nodes[node]) < ALERT_RANGE:
            return max(onward, key=lambda edge: (roads.tunnels[edge], math.dist(aircraft, roads.position(edge, 100.0))))
        if strays < self._parameters.stray_share:
            others = [edge for edge in onward if edge != best]
            return others[int(pick * len(others))]
        return best if best in onward else min(onward, key=lambda edge: self._costs[edge] + left[roads.heads[edge]])


def mission_driver(parameters: TargetParameters, roads: RoadMap, mission: Mission, random: Random) -> Driver:
    """From the mission's start, or the middle of the map, to one of its goals, and from there on for ever."""
    connected = connected_nodes(roads)
    in_the_open = connected[~roads.tunnels[roads.first_out[connected]]]
    starts = np.intersect1d(mission.start.nodes(roads), in_the_open) if mission.start else ()
    if not len(starts):
        centre = mission.start.centre(roads.frame) if mission.start else np.median(roads.nodes[connected], axis=0)
        candidates = in_the_open if len(in_the_open) else connected
        nearest_first = np.square(roads.nodes[candidates] - centre).sum(axis=1).argsort()
        starts = candidates[nearest_first[: 1 if mission.start else 20]]
    start = int(starts[random.randrange(len(starts))])
    distances = np.hypot(*(roads.nodes[connected] - roads.nodes[start]).T)
    places = connected[distances <= max(parameters.roam, np.sort(distances)[1])]

    def goals() -> Iterator[Array]:
        if mission.goals:
            yield np.intersect1d(random.choice(mission.goals).nodes(roads), connected)
        while True:
            yield places[random.randrange(len(places))][None]

    return Driver(parameters, roads, start, filter(len, goals()), random)


@lru_cache(maxsize=1)
def connected_nodes(roads: RoadMap) -> Array:
    """The largest set of nodes that can each be reached from every other."""
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    links = coo_matrix((np.ones(len(roads.tails)), (roads.tails, roads.heads)), shape=(len(roads.nodes),) * 2)
    labels = connected_components(links, connection="strong")[1]
    nodes = np.flatnonzero(labels == np.bincount(labels).argmax())
    if len(nodes) < 2:
        raise UserError("This map has no roads that a vehicle could drive there and back. Use a larger extract.")
    return nodes
