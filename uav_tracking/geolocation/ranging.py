"""A box's size as a rough measure of range.

The vehicle's size is unknown but constant, so this says nothing of the height itself, only of how it changes. That is
the part which a moving target hides from the rays.
"""

import math
from collections import deque
from statistics import median

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.driving import SIZE
from uav_tracking.geolocation.scene import Scene
from uav_tracking.geolocation.sight import Eye, sight
from uav_tracking.geometry.frames import Array

CAR = np.array([4.5, 1.8, 1.5])
SIZE_SIGMA = 0.5
"""Of the logarithm of the target's size over a usual car's, before it is seen."""
UNUSUAL = 0.3
"""A size this far from a car's is a lorry's, or a sign that the ground is not where it was taken to be."""
DOUBT = 0.12
"""Share of the range that such a sign puts in doubt."""
PERIOD = 1.0
SIGMA = 0.12
"""Of the logarithm of a box's size, once each `PERIOD`. Wide, since a detector's errors last for seconds."""
LARGEST_MISS = 0.3
RECENT = 3
"""Sizes whose median is taken, so that one box of a half-hidden vehicle does not pass for a hill."""
LEAST_SPEED = 2.0
"""The velocity gives the vehicle's heading, which its box's size depends on."""


def expected_sizes(by_point: Array, velocities: Array) -> Array:
    """The (N,) logarithms of the geometric mean of the sides of a usual car's box, in the image plane.

    `by_point` is (N, 2, 3) as in `Sight`, and `velocities` (N, 2).
    """
    ahead = velocities / np.sqrt((velocities * velocities).sum(axis=1, keepdims=True))
    east, north = by_point[:, :, 0], by_point[:, :, 1]
    along, across = east * ahead[:, :1] + north * ahead[:, 1:], north * ahead[:, :1] - east * ahead[:, 1:]
    sides = abs(along) * CAR[0] + abs(across) * CAR[1] + abs(by_point[:, :, 2]) * CAR[2]
    return np.log(sides[:, 0] * sides[:, 1]) / 2


class Ranging:
    """Gives one scene the size of its target's box, about once each `PERIOD`."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._due = -math.inf
        self._sized = 0
        self._recent: deque[float] = deque(maxlen=RECENT)

    def add(self, stamp: float, eye: Eye, size: float) -> None:
        """`size` is as in `Boxes`."""
        if stamp < self._due or math.isnan(size):
            return
        scene = self._scene
        east, north, height, *velocity = scene.kinematics(0)
        if math.hypot(*velocity) < LEAST_SPEED:
            return
        self._due = stamp + 0.95 * PERIOD
        level, *slope = scene.ground.surface(east, north)
        seen = sight(eye, np.array([[east, north, level + height]]))
        if scene.vehicles[0].identity != self._sized:
            self._sized = scene.vehicles[0].identity
            self._recent.clear()
        first = len(self._recent) == RECENT - 1
        self._recent.append(size - expected_sizes(seen.by_point, np.array([velocity])).item())
        if len(self._recent) < RECENT:
            return
        size = median(self._recent)
        if first:
            scene.restart([state.LOG_SIZE], size, SIZE_SIGMA)
            if abs(size) > UNUSUAL:
                self._doubt_height(eye, level + height)
        miss = min(max(size - scene.mean.item(state.LOG_SIZE), -LARGEST_MISS), LARGEST_MISS)
        nearer = -eye.optical_from_enu[2] / seen.depth.item()
        slopes = np.zeros((1, SIZE))
        slopes[0, state.LOG_SIZE], slopes[0, state.POSITION_DRIFT] = 1.0, -nearer
        slopes[0, state.EAST : state.V_EAST] = nearer + nearer[2] * np.array((*slope, 0.0))
        scene.update(slopes, np.array([miss]), np.array([SIGMA**2]))
        if scene.relief.is_surprised(miss):
            scene.filter.covariances[:, state.GRADE, state.GRADE] += scene.relief.grade_sigma**2
            self._doubt_height(eye, level + height)

    def _doubt_height(self, eye: Eye, up: float) -> None:
        """The whole scene may be nearer and smaller than it was taken to be, or farther and larger."""
        scene = self._scene
        stretch, columns = np.zeros(len(scene.mean)), scene.columns()
        stretch[columns[:, :2]] = scene.mean[columns[:, :2]] - eye.position[:2]
        stretch[columns[:, 2]], stretch[state.LOG_SIZE] = up - eye.position[2], 1.0
        scene.filter.covariances += DOUBT**2 * np.outer(stretch, stretch)
