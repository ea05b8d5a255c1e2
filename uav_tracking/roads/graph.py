"""The road map: a directed graph in arrays."""

import hashlib
import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.roads.buildings import Buildings

CELL = 40.0
"""Side of the squares by which pieces of road are indexed. No piece is longer."""
MARGIN = 2000.0
"""Metres of road indexed around a query, so that the next ones find them ready."""
GAP = 1.0
"""All edges are laid end to end on one ruler, this far apart, so that one interpolation places any point."""


class Road(NamedTuple):
    """One stretch between two junctions. Roads that name the same junction meet there."""

    tail: Hashable
    head: Hashable
    shape: Array
    """(K, 2) from tail to head."""
    one_way: bool = False
    tunnel: bool = False
    speed: float = 0.0
    """Usual speed on its class of road; zero if unknown."""


class Nearby(NamedTuple):
    """The closest point of each of K directed edges, nearest first. A two-way road gives two edges."""

    edges: Array
    offsets: Array
    """(K,) metres from the edge's tail."""
    distances: Array
    points: Array
    """(K, 2)"""
    tangents: Array
    """(K, 2) unit vectors in the direction of travel."""


class _Index(NamedTuple):
    """N short straight pieces in the order of their cells: all those of the square within `reach` of (`x`, `y`)."""

    x: float
    y: float
    reach: float
    cells: Array
    edges: Array
    pieces: Array
    """(N, 6) start, tangent, size, and offset along the edge."""


def ranges(starts: Array, stops: Array) -> Array:
    """The concatenation of `arange(start, stop)` for each pair."""
    counts = (stops - starts).astype(np.intp)
    return np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)


@dataclass(frozen=True, eq=False)
class RoadMap:
    """V nodes and E directed edges, in metres east and north in `frame`. Edges are sorted by tail."""

    frame: LocalFrame
    nodes: Array
    """(V, 2)"""
    tails: Array
    heads: Array
    twins: Array
    """(E,) the same road the other way; -1 on a one-way road."""
    tunnels: Array
    """(E,) true where the whole edge is under cover."""
    speeds: Array
    """(E,) usual speed on that class of road; zero if unknown."""
    points: Array
    """(P, 2) the edges' shapes, one after another."""
    first_point: Array
    """(E + 1,)"""
    buildings: Buildings

    @classmethod
    def of(cls, frame: LocalFrame, roads: Sequence[Road], buildings: Buildings | None = None) -> "RoadMap":
        index: dict[Hashable, int] = {}
        ends = np.array([[index.setdefault(key, len(index)) for key in road[:2]] for road in roads], dtype=np.intp)
        two_way = np.flatnonzero([not road.one_way for road in roads])
        source = np.r_[np.arange(len(roads)), two_way]
        tails, heads = np.concatenate([ends, ends[two_way, ::-1]]).T
        twins = np.r_[np.full(len(roads), -1), two_way]
        twins[two_way] = len(roads) + np.arange(len(two_way))
        order = tails.argsort(kind="stable")
        tails, heads, twins, source = tails[order], heads[order], twins[order], source[order]
        steps = [1 if edge < len(roads) else -1 for edge in order]
        shapes = [roads[road].shape[::step] for road, step in zip(source.tolist(), steps, strict=True)]
        points, first = np.concatenate(shapes).astype(float), np.cumsum([0, *map(len, shapes)], dtype=np.intp)
        nodes = np.empty((len(index), 2))
        nodes[heads], nodes[tails] = points[first[1:] - 1], points[first[:-1]]
        return cls(
            frame,
            nodes,
            tails,
            heads,
            np.where(twins < 0, -1, order.argsort()[twins]),
            np.array([road.tunnel for road in roads], dtype=bool)[source],
            np.array([road.speed for road in roads], dtype=float)[source],
            points,
            first,
            Buildings.of() if buildings is None else buildings,
        )

    @cached_property
    def digest(self) -> str:
        """Equal for maps whose edges mean the same, on any machine."""
        parts = (self.tails, self.heads, self.first_point)
        place = f"{self.frame.lat:.5f} {self.frame.lon:.5f}".encode()
        return hashlib.sha256(place + np.concatenate(parts).astype("<i4").tobytes()).hexdigest()[:16]

    @cached_property
    def first_out(self) -> Array:
        """(V + 1,) the edges that leave node v are `first_out[v]` up to `first_out[v + 1]`."""
        return self.tails.searchsorted(np.arange(len(self.nodes) + 1))

    @cached_property
    def lengths(self) -> Array:
        return np.maximum(self._ruler[self.first_point[1:] - 1] - self.stations, 1e-3)

    @cached_property
    def stations(self) -> Array:
        """(E,) where each edge starts on the ruler."""
        return self._ruler[self.first_point[:-1]]

    def leaving(self, node: int) -> range:
        return range(self.first_out[node], self.first_out[node + 1])

    def shape(self, edge: int) -> Array:
        """(K, 2) from tail to head."""
        return self.points[self.first_point[edge] : self.first_point[edge + 1]]

    def position(self, edges: Any, offsets: Any) -> Array:
        """(..., 2) points `offsets` metres along `edges`, held within them."""
        along = self.stations[edges] + np.minimum(np.maximum(offsets, 0.0), self.lengths[edges])
        return np.asarray(np.interp(along, self._ruler, self.points.view(complex)[:, 0]))[..., None].view(float)

    def tangent(self, edges: Any, offsets: Any, span: float = 1.0) -> Array:
        """(..., 2) unit vectors in the direction of travel, taken over `span` metres either way."""
        offsets = np.clip(offsets, 0.0, self.lengths[edges])
        chord = self.position(edges, offsets + span) - self.position(edges, offsets - span)
        east, north = chord[..., :1], chord[..., 1:]
        return chord / np.maximum(np.hypot(east, north), 1e-9)

    def near(self, point: Any, radius: float) -> Nearby:
        """The edges that pass within `radius` of a (2,) point."""
        x, y, reach = float(point[0]), float(point[1]), radius + CELL / 2
        keys, edges, pieces = self._index_over(x, y, radius)[3:]
        columns = np.arange(math.floor((x - reach) / CELL), math.floor((x + reach) / CELL) + 1) * 2.0**24
        rows = ((y - reach) // CELL, (y + reach) // CELL + 1)
        found = ranges(keys.searchsorted(columns + rows[0]), keys.searchsorted(columns + rows[1]))
        east, north, cos, sin, size, offsets = pieces[found].T
        along = np.minimum(np.maximum((x - east) * cos + (y - north) * sin, 0.0), size)
        east, north, edges = east + along * cos, north + along * sin, edges[found]
        distances = np.hypot(east - x, north - y)
        order = np.flatnonzero(distances <= radius)
        order = order[distances[order].argsort(kind="stable")]
        best = order[np.sort(np.unique(edges[order], return_index=True)[1])]
        table = np.array((east, north, cos, sin)).T[best]
        return Nearby(edges[best], (offsets + along)[best], distances[best], table[:, :2], table[:, 2:])

    def nearest_node(self, point: Any) -> int:
        return int(np.square(self.nodes - point[:2]).sum(axis=1).argmin())

    def costs_to(self, nodes: Any, costs: Array | None = None, limit: float = math.inf) -> Array:
        """(V,) the cheapest way from each node to any of `nodes`; infinite past `limit`. `costs` default to lengths."""
        return self._dijkstra(self._matrix(costs).T.tocsr(), nodes, limit)

    def costs_from(self, nodes: Any, costs: Array | None = None, limit: float = math.inf) -> Array:
        """(V,) the cheapest way to each node from any of `nodes`."""
        return self._dijkstra(self._matrix(costs), nodes, limit)

    def route(self, start: int, goal: Any, costs: Array | None = None, limit: float = math.inf) -> list[int] | None:
        """The edges of the cheapest way from a node to a node, or to the nearest of several. None if there is none."""
        costs = self.lengths if costs is None else costs
        left = self.costs_to(goal, costs, limit)
        if math.isinf(left[start]):
            return None
        edges: list[int] = []
        while left[start] > 0:
            edges.append(min(self.leaving(start), key=lambda edge: costs[edge] + left[self.heads[edge]]))
            start = self.heads[edges[-1]]
        return edges

    def visible(self, points: Array, cameras: Any, edges: Any = None, up: Any = 0.0) -> Array:
        """Which of (..., 2) points can be seen from (..., 3) cameras, past buildings. The shapes broadcast.

        `edges` are those under the points, -1 off the road; without them tunnels are not known.
        `up` is the height of the ground, on the cameras' scale.
        """
        points, cameras = np.asarray(points, dtype=float)[..., :2], np.asarray(cameras, dtype=float)
        towards = np.empty((*np.broadcast_shapes(points.shape[:-1], cameras.shape[:-1]), 3))
        towards[..., :2], towards[..., 2] = cameras[..., :2] - points, cameras[..., 2] - up
        flat = np.broadcast_to(points, towards[..., :2].shape).reshape(-1, 2)
        seen = ~self.buildings.hide(flat, towards.reshape(-1, 3)).reshape(towards.shape[:-1])
        return seen if edges is None else seen & ~(self.tunnels[edges] & (np.asarray(edges) >= 0))

    @cached_property
    def _ruler(self) -> Array:
        steps = np.hypot(*np.diff(self.points, axis=0).T)
        steps[self.first_point[1:-1] - 1] = GAP
        return np.r_[0.0, np.cumsum(steps)]

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        starts = self.first_point[:-1]
        return np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)

    @cached_property
    def _indexes(self) -> list[_Index]:
        """The last few, which are replaced and never changed: stages in different threads may share a map."""
        return []

    def _index_over(self, x: float, y: float, radius: float) -> _Index:
        """Only the part of the map in use is indexed: a whole city would take 200 MB, and stall the first query."""
        for index in self._indexes.copy():
            if max(abs(x - index.x), abs(y - index.y)) + radius <= index.reach:
                return index
        (low, high), reach = self._bounds, radius + MARGIN
        edges = np.flatnonzero(((high >= (x - reach, y - reach)) & (low <= (x + reach, y + reach))).all(axis=1))
        index = _Index(x, y, reach, *self._pieces(edges))
        self._indexes[:] = [index, *self._indexes[:3]]
        return index

    def _pieces(self, edges: Array) -> tuple[Array, Array, Array]:
        segment = ranges(self.first_point[edges], self.first_point[edges + 1] - 1)
        sizes = self._ruler[segment + 1] - self._ruler[segment]
        counts = np.ceil(sizes / CELL).astype(np.intp)
        segment, sizes = np.repeat(segment, counts), np.repeat(sizes, counts)
        edges = self.first_point.searchsorted(segment, side="right") - 1
        size = sizes / np.repeat(counts, counts)
        before = ranges(np.zeros_like(counts), counts) * size
        tangents = (self.points[segment + 1] - self.points[segment]) / sizes[:, None]
        starts = self.points[segment] + tangents * before[:, None]
        keys = ((starts + tangents * size[:, None] / 2) // CELL) @ (2.0**24, 1.0)
        offsets = self._ruler[segment] + before - self.stations[edges]
        order = keys.argsort(kind="stable")
        return keys[order], edges[order], np.column_stack([starts, tangents, size, offsets])[order]

    def _matrix(self, costs: Array | None) -> Any:
        """Built from its own index arrays, since SciPy's other constructors would add parallel edges together."""
        from scipy.sparse import csr_matrix

        weights = np.asarray(self.lengths if costs is None else costs, dtype=float)
        return csr_matrix((weights, self.heads, self.first_out), shape=(len(self.nodes),) * 2)

    @staticmethod
    def _dijkstra(matrix: Any, nodes: Any, limit: float) -> Array:
        from scipy.sparse.csgraph import dijkstra

        return dijkstra(matrix, indices=np.atleast_1d(nodes), min_only=True, limit=limit)
