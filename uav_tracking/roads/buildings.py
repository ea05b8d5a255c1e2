"""Buildings, and what they hide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array

PROBES = np.cumsum(np.maximum(2.0, np.linspace(0.0, 12.0, 48)))
"""Metres from the target at which a sight line is tested: closest where the line is lowest."""
MARGIN = 700
"""Metres of roofs drawn around a query, so that the next ones find them ready."""
WIDEST_QUERY = 2500.0


class _Roofs(NamedTuple):
    """Heights in whole metres, on a grid of 1 m whose first cell is at `corner`."""

    corner: Array
    heights: Array
    tallest: float


@dataclass(frozen=True, eq=False)
class Buildings:
    """B prisms. Outlines are open rings in the map's frame."""

    points: Array
    """(P, 2)"""
    first_point: Array
    """(B + 1,)"""
    heights: Array
    """(B,) over the ground."""

    @classmethod
    def of(cls, outlines: Sequence[Array] = (), heights: Sequence[float] = ()) -> "Buildings":
        first = np.cumsum([0, *map(len, outlines)])
        return cls(np.concatenate([np.zeros((0, 2)), *outlines]), first, np.array(heights, dtype=float))

    def __len__(self) -> int:
        return len(self.heights)

    def outline(self, index: int) -> Array:
        return self.points[self.first_point[index] : self.first_point[index + 1]]

    def within(self, low: Array, high: Array) -> Array:
        """Indices of the buildings whose bounds meet the box from `low` to `high`."""
        if not len(self):
            return np.zeros(0, np.intp)
        return np.flatnonzero(((self._bounds[1] >= low) & (self._bounds[0] <= high)).all(axis=1))

    def hide(self, points: Array, towards: Array) -> Array:
        """Which of (N, 2) points on the ground are hidden from cameras that lie (N, 3) `towards` from them."""
        if not len(self) or not len(points):
            return np.zeros(len(points), bool)
        low, high = points.min(axis=0), points.max(axis=0)
        if (high - low).max() > WIDEST_QUERY:
            hidden, axis = np.empty(len(points), bool), (high - low).argmax()
            near = points[:, axis] < (low[axis] + high[axis]) / 2
            for half in (near, ~near):
                hidden[half] = self.hide(points[half], towards[half])
            return hidden
        roofs = self._roofs_over(low - PROBES[-1] - 1, high + PROBES[-1] + 1)
        east, north, up = towards.T
        reach = np.maximum(np.hypot(east, north), 1e-6)
        rise = np.maximum(up, 1e-6) / reach
        longest = np.minimum(reach, roofs.tallest / rise).max()
        # Probes beyond the camera fall back onto it.
        probes = np.minimum(PROBES[: PROBES.searchsorted(longest) + 1, None], reach)
        columns = (points[:, 0] - roofs.corner[0] + probes * (east / reach)).astype(np.intp)
        rows = (points[:, 1] - roofs.corner[1] + probes * (north / reach)).astype(np.intp)
        return np.asarray((roofs.heights.take(rows * roofs.heights.shape[1] + columns) > probes * rise).any(axis=0))

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        starts = self.first_point[:-1].astype(np.intp)
        return np.minimum.reduceat(self.points, starts), np.maximum.reduceat(self.points, starts)

    @cached_property
    def _drawn(self) -> list[_Roofs]:
        """The last two, which are replaced and never changed: stages in different threads may share a map."""
        return []

    def _roofs_over(self, low: Array, high: Array) -> _Roofs:
        """Only the part of the map in use is drawn: a whole city would not fit the aircraft's memory."""
        for roofs in self._drawn.copy():
            if (low >= roofs.corner).all() and (high < roofs.corner + roofs.heights.shape[::-1]).all():
                return roofs
        import cv2

        corner = np.floor(low) - MARGIN
        width, height = (high + MARGIN - corner).astype(int)
        heights = np.zeros((height, width), np.uint8)
        near = self.within(corner, high + MARGIN)
        for index in near[self.heights[near].argsort()]:
            sixteenths = np.round((self.outline(index) - corner - 0.5) * 16).astype(np.int32)
            cv2.fillPoly(heights, [sixteenths], (min(round(self.heights[index]), 255),), shift=4)
        roofs = _Roofs(corner, heights, self.heights[near].max(initial=0.0))
        self._drawn[:] = [roofs, *self._drawn[:1]]
        return roofs
