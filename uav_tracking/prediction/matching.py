"""Which road the target is on, and which it took to get there: a hidden Markov model, decoded as it goes."""

import heapq
import math
from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.roads.graph import RoadMap

OFF_ROAD = -1
LANE = 5.0
"""Scatter of a vehicle about the map's centre line, in metres."""
STRIDE = 8.0
"""Sightings closer together than this share their errors, so they count as one."""
LONGEST_BRIDGE = 1500.0
MOST_MATCHES = 8
LONGEST_DOUBT = 8
"""Edges after which the best match wins, though others remain."""

# Costs, as negative logarithms of probability.
BESIDE_THE_ROAD = 4.0
LEAVING_OR_JOINING = 4.0
TURNING_ROUND = 4.0
JUNCTION = 0.2
JUMP = 10.0
HOPELESS = 7.0


class Match(NamedTuple):
    cost: float
    edge: int
    offset: float
    trail: tuple[int, ...]
    """The edges entered since the last one that was settled."""


class Matcher:
    def __init__(self, roads: RoadMap) -> None:
        self._roads = roads
        self._matches: list[Match] = []
        self._position = np.full(2, np.inf)
        roads.near((0.0, 0.0), 0.0)  # Builds the map's index now, not at the first sighting.

    @property
    def edge(self) -> int:
        """The likeliest at the last sighting that counted."""
        return self._matches[0].edge if self._matches else OFF_ROAD

    def add(self, position: Array, velocity: complex, sigma: float) -> tuple[int, ...]:
        """Takes a sighting, and returns the edges that the target is now known to have entered, in order."""
        if math.dist(position, self._position) < STRIDE:
            return ()
        matches = self.matches(position, velocity, sigma)
        self._position, best, settled = position, matches[0].trail, 0
        while settled < len(best) and all(match.trail[settled : settled + 1] == (best[settled],) for match in matches):
            settled += 1
        settled = max(settled, len(best) - LONGEST_DOUBT)
        self._matches = [
            match._replace(trail=match.trail[settled:]) for match in matches if match.trail[:settled] == best[:settled]
        ]
        return best[:settled]

    def matches(self, position: Array, velocity: complex, sigma: float) -> list[Match]:
        """Where a sighting may lie, best first, given those added before it."""
        places = self.places(position, velocity, sigma)
        moved = math.dist(position, self._position)
        earlier = [(match, self._ways(match, moved)) for match in self._matches]
        found = []
        for edge, offset, misfit in (*places, (OFF_ROAD, 0.0, BESIDE_THE_ROAD)):
            steps = (self._step(match, ways, edge, offset, moved) for match, ways in earlier)
            cost, trail = min(steps, default=(LEAVING_OR_JOINING, ()) if edge == OFF_ROAD else (0.0, (edge,)))
            found.append(Match(cost + misfit, edge, offset, trail))
        found.sort()
        least = found[0].cost
        return [match._replace(cost=match.cost - least) for match in found if match.cost < least + HOPELESS]

    def places(self, position: Array, velocity: complex, sigma: float) -> list[tuple[int, float, float]]:
        """The edge, offset and cost of the best places on the roads for a sighting, whatever came before."""
        spread, speed = math.hypot(LANE, sigma), abs(velocity)
        near = self._roads.near(position, min(4 * spread, 100.0))
        sideways = 1 - near.tangents @ (velocity.real, velocity.imag) / max(speed, 1e-6)
        misfits = 0.5 * (near.distances / spread) ** 2 + min(speed**2 / 4, 4.0) * sideways
        best = misfits.argsort(kind="stable")[:MOST_MATCHES]
        return [*zip(near.edges[best].tolist(), near.offsets[best].tolist(), misfits[best].tolist(), strict=True)]

    def _step(
        self, match: Match, ways: dict[int, tuple[float, tuple[int, ...]]], edge: int, offset: float, moved: float
    ) -> tuple[float, tuple[int, ...]]:
        """The cost and trail of getting from `match` to a place that lies `moved` metres away as the crow flies."""
        if edge == OFF_ROAD:
            return match.cost + LEAVING_OR_JOINING * (match.edge != OFF_ROAD), match.trail
        if match.edge == OFF_ROAD:
            return match.cost + LEAVING_OR_JOINING, (*match.trail, edge)
        slack = LANE + 0.2 * moved
        options: list[tuple[float, tuple[int, ...]]] = [(JUMP, (edge,))]
        if edge == match.edge:
            options.append((abs(offset - match.offset - moved) / slack, ()))
        elif edge == self._roads.twins[match.edge]:
            options.append((TURNING_ROUND, (edge,)))
        if edge in ways:
            distance, route = ways[edge]
            options.append((abs(distance + offset - moved) / slack + min(JUNCTION * len(route), 1.0), route))
        cost, entered = min(options)
        return match.cost + cost, match.trail + entered

    def _ways(self, match: Match, moved: float) -> dict[int, tuple[float, tuple[int, ...]]]:
        """For each edge in reach, the distance to its tail and the route to it.

        SciPy's Dijkstra would spend longer on setting up for the whole map than this does on a few edges.
        """
        roads, reach = self._roads, min(2 * moved + 4 * LANE, LONGEST_BRIDGE)
        ways: dict[int, tuple[float, tuple[int, ...]]] = {}
        if match.edge == OFF_ROAD:
            return ways
        queue: list[tuple[float, int, tuple[int, ...]]] = [
            (roads.lengths.item(match.edge) - match.offset, match.edge, ())
        ]
        while queue and queue[0][0] < reach:
            distance, edge, route = heapq.heappop(queue)
            for onward in roads.leaving(roads.heads.item(edge)):
                if onward not in ways and onward != roads.twins.item(edge):
                    ways[onward] = (distance, (*route, onward))
                    heapq.heappush(queue, (distance + roads.lengths.item(onward), onward, (*route, onward)))
        return ways
