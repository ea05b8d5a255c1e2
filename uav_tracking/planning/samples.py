"""Where the target may be at each step of a search."""

from dataclasses import dataclass

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.messages.search import Belief
from uav_tracking.messages.tracking import Track
from uav_tracking.planning.airframe import as_complex
from uav_tracking.roads.mission import inside

COUNT = 96
TURN_OR_STOP = 20.0
"""Seconds after which a vehicle's last velocity says little about where it has gone."""


@dataclass(frozen=True, eq=False)
class Samples:
    """N weighted futures, each at the same D times."""

    points: Array
    """(D, N) complex."""
    weights: Array
    """(N,) summing to one."""
    edges: Array
    """(D, N); -1 off the road."""

    @classmethod
    def of_belief(cls, belief: Belief, times: Array, random: np.random.Generator, count: int = COUNT) -> "Samples":
        """At most `count` of the belief's routes, drawn in proportion to their weights."""
        marks = (np.arange(count) + random.random()) / count * belief.weights.sum()
        drawn = belief.weights.cumsum().searchsorted(marks).clip(max=len(belief.weights) - 1)
        chosen, counts = np.unique(drawn, return_counts=True)
        places = np.interp(times, belief.times, np.arange(len(belief.times)))
        before, routes = places.astype(np.intp), as_complex(belief.positions[chosen]).T
        after, share = np.minimum(before + 1, len(routes) - 1), (places - before)[:, None]
        points = routes[before] * (1 - share) + routes[after] * share
        return cls(points, counts / count, belief.edges[chosen].T[places.round().astype(np.intp)])

    @classmethod
    def around(cls, track: Track, ages: Array, random: np.random.Generator) -> "Samples":
        """With no belief: the track's own uncertainty, carried on for `ages` seconds with some turning and braking."""
        mean = np.r_[track.position[:2], track.velocity]
        drawn = random.multivariate_normal(mean, track.covariance, COUNT, check_valid="ignore")
        velocities = as_complex(drawn[:, 2:])
        changes = as_complex(random.normal(size=(COUNT, 2))) * (1 + np.abs(velocities) / 3)
        travel = TURN_OR_STOP * np.log1p(ages / TURN_OR_STOP)[:, None]
        return cls._off_road(as_complex(drawn) + (velocities + changes) * travel)

    @classmethod
    def within(cls, outline: Array, steps: int, random: np.random.Generator) -> "Samples":
        """Standing anywhere in a (K, 2) polygon."""
        tried = random.uniform(outline.min(axis=0), outline.max(axis=0), (4 * COUNT, 2))
        places = np.concatenate([tried[inside(outline, tried)], outline])[:COUNT]
        return cls._off_road(np.tile(as_complex(places), (steps, 1)))

    @classmethod
    def _off_road(cls, points: Array) -> "Samples":
        count = points.shape[1]
        return cls(points, np.full(count, 1 / count), np.full(points.shape, -1))
