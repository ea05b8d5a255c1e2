"""The choices at the end of each edge, and which of them a driver with an unknown destination prefers."""

from collections import deque
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.roads.graph import RoadMap

CORNER = 20.0
"""Metres either side of a junction over which a turn's angle is measured."""
BORDER = 100.0
"""A dead end this close to the map's bounds is a road that the map cuts off."""
TURN_COST = 80.0
"""Metres that a driver would go to avoid a turn, per square radian."""
SLOWING_TO_TURN = 12.0
"""Metres lost per radian, at a junction or in a bend."""
ORDINARY_SPEED = 10.0
MEMORY = 6
"""Edges of the past route, from the oldest of which the driver is taken to go by a good way."""
REACH = 3000.0
SIDE_STREET = 400.0
"""Metres of road beyond a turn at which they begin to count."""
DISLIKE_OF_TURNS = 0.3
LIKING_FOR_THROUGH_ROADS = 1.1


class Turns:
    """Tables of shape (E, D), where D is the most edges that leave any node."""

    def __init__(self, roads: RoadMap) -> None:
        self._roads = roads
        self._speeds = np.where(roads.speeds > 0, roads.speeds, ORDINARY_SPEED)
        counts = np.diff(roads.first_out)[roads.heads]
        slots = np.arange(max(counts.max(), 1))
        self.exists = slots < counts[:, None]
        self.onward = np.where(self.exists, roads.first_out[roads.heads][:, None] + slots, 0).astype(np.int32)
        self.back = self.exists & (self.onward == roads.twins[:, None])
        self.trapped = counts == 0
        """(E,) no edge leads on."""
        ends, low, high = roads.nodes[roads.heads], roads.nodes.min(axis=0), roads.nodes.max(axis=0)
        at_border = (np.minimum(ends - low, high - ends) < BORDER).any(axis=1)
        self.exits = self.trapped | (at_border & (self.exists == self.back).all(axis=1))
        """(E,) the road goes on, but the map does not."""

    @cached_property
    def ease(self) -> Array:
        """(E,) how much faster than on a straight, ordinary street one vehicle goes. Traffic evens out the classes."""
        roads = self._roads
        steps = np.diff(roads.points @ (1, 1j))
        steps[roads.first_point[1:-1] - 1] = 0.0  # From one edge's end to the next one's start.
        products = np.r_[0.0, steps[1:] * steps[:-1].conj()]
        bends = np.add.reduceat(np.abs(np.angle(products)) * (products != 0), roads.first_point[:-1])
        return np.sqrt(self._speeds / ORDINARY_SPEED) / (1 + SLOWING_TO_TURN * bends / np.maximum(roads.lengths, 1.0))

    @cached_property
    def angles(self) -> Array:
        edges = np.arange(len(self.onward))
        arriving = self._roads.tangent(edges, np.inf, CORNER).view(complex).astype(np.complex64)
        leaving = self._roads.tangent(edges, 0.0, CORNER).view(complex)[:, 0].astype(np.complex64)
        return np.abs(np.angle(leaving[self.onward] * arriving.conj()))

    @cached_property
    def graph(self) -> Any:
        """Edges as nodes, so that turns can have a cost. A faster road counts as shorter."""
        from scipy.sparse import csr_matrix

        roads, allowed = self._roads, self.exists & ~self.back
        efforts = roads.lengths * ORDINARY_SPEED / self._speeds
        costs = efforts[self.onward[allowed]] + TURN_COST * self.angles[allowed] ** 2
        first = np.r_[0, allowed.sum(axis=1).cumsum()].astype(np.int32)
        return csr_matrix((costs, self.onward[allowed], first), shape=(len(efforts),) * 2)


@lru_cache(maxsize=2)
def turns_of(roads: RoadMap) -> Turns:
    return Turns(roads)


class Habits:
    """A turn appeals as much as there is road to which it is the best way from where the vehicle came.

    That makes main roads likely on a map with no road classes, and dead ends and doubling back unlikely.
    """

    def __init__(self, roads: RoadMap) -> None:
        self._roads, self._turns, self._graph = roads, turns_of(roads), turns_of(roads).graph
        self.appeal = -DISLIKE_OF_TURNS * self._turns.angles
        """(E, D) logarithms of odds."""
        self._route: deque[int] = deque(maxlen=MEMORY)
        self._root = -1
        self._favoured = (np.zeros(0, np.intp), np.zeros(0, np.intp))

    def remember(self, edges: Iterable[int]) -> None:
        for edge in edges:
            if self._route and not self._follows(self._route[-1], edge):
                self._route.clear()  # It turned round or left the road: a new journey.
            self._route.append(edge)

    def refresh(self, present_edge: int) -> None:
        from scipy.sparse.csgraph import dijkstra

        root = self._route[0] if self._route else present_edge
        if root == self._root:
            return
        self._root = root
        parents = dijkstra(self._graph, indices=root, return_predecessors=True, limit=REACH)[1]
        edges = np.flatnonzero(parents >= 0)
        parents = parents[edges]
        above = np.where(parents == root, len(edges), edges.searchsorted(parents))
        beyond = subtree_sums(above, self._roads.lengths[edges])
        self.appeal[self._favoured] = -DISLIKE_OF_TURNS * self._turns.angles[self._favoured]
        self._favoured = (parents, edges - self._roads.first_out[self._roads.tails[edges]])
        self.appeal[self._favoured] += LIKING_FOR_THROUGH_ROADS * np.log1p(beyond / SIDE_STREET)

    def _follows(self, before: int, edge: int) -> bool:
        return bool(self._roads.heads[before] == self._roads.tails[edge] and self._roads.twins[before] != edge)


def subtree_sums(parents: Array, values: Array) -> Array:
    """Each node's value plus those of all below it. A parent of `len(values)` is the root. By pointer doubling."""
    root = len(values)
    parents, sums = np.r_[parents, root], np.r_[values, 0.0]
    while (parents < root).any():
        sums = sums + np.bincount(parents, sums, root + 1)
        parents = parents[parents]
    return sums[:-1]
