"""Driving all samples onward at once: lines 8 to 22 of the paper's Table 1."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.prediction.intent import Intent
from uav_tracking.prediction.model import Model
from uav_tracking.prediction.pace import Pace
from uav_tracking.prediction.samples import Samples, draw
from uav_tracking.prediction.turns import SLOWING_TO_TURN, turns_of
from uav_tracking.roads.graph import RoadMap

# Chances per second.
NEW_GOAL = 0.003
LEAVING_THE_ROAD = 0.0005

CALLING = 0.3
CALL = 600.0
"""The share of the samples that wait at their goals before they drive on, and the metres that this costs on average."""

WANDER = 0.05
"""Radians by which a course off the road drifts in a second."""
MOST_JUNCTIONS = 200
ENDLESS = 1e6
"""Metres: longer than any route."""


class Routes(NamedTuple):
    """Where N samples are at T times. Each field is (N, T)."""

    points: Array
    edges: Array
    offsets: Array
    headings: Array
    """Known only off the road."""
    intents: Array
    """(N, 1) at the last time."""


class Motion:
    def __init__(
        self, roads: RoadMap | None, model: Model, intent: Intent | None, pace: Pace, random: np.random.Generator
    ) -> None:
        self._roads, self._model, self._intent, self._pace, self._random = roads, model, intent, pace, random

    def driven(self, samples: Samples, durations: Array) -> tuple[Samples, Routes]:
        """The samples after the last of (T,) `durations`, and the routes that took them there."""
        samples = self._with_whims(samples, durations[-1])
        routes = self.routes(samples, durations)
        state = {name: column[:, -1].copy() for name, column in routes._asdict().items()}
        return samples._replace(phases=samples.phases + durations[-1], **state), routes

    def after(self, samples: Samples, duration: float) -> Samples:
        return self.driven(samples, np.array([max(duration, 0.0)]))[0]

    def routes(self, samples: Samples, durations: Array) -> Routes:
        """For (T,) rising `durations` from now."""
        distances = self._pace.distances(samples.phases, samples.scales, durations)
        starts, headings, intents = samples.points, samples.headings, samples.intents
        if self._roads and self._intent:
            edges, offsets, last, intents = self._follow_roads(self._roads, self._intent, samples, distances)
            points = self._roads.position(edges, offsets).view(complex)[..., 0]
            on_road = samples.edges >= 0
            beyond = np.maximum(offsets - self._roads.lengths[edges], 0.0)
            leaves = on_road & turns_of(self._roads).exits[last] & (beyond[:, -1] > 0) & self._model.off_road
            if leaves.any():
                leaves &= ~self._intent.arrived(intents, self._roads.heads[last])
                starts = np.where(leaves, points[:, -1], starts)
                headings = np.where(leaves, self._roads.tangent(last, np.inf, 10.0).view(complex)[:, 0], headings)
                distances[leaves] = beyond[leaves]
            edges[~on_road[:, None] | (leaves[:, None] & (beyond > 0))] = -1
            offsets -= beyond
        else:
            edges, offsets = np.full(distances.shape, -1), distances
            points = np.empty(distances.shape, complex)
        rows, columns = np.nonzero(edges < 0)
        driven = distances[rows, columns]
        half_turn = samples.bends[rows] * driven / 2
        turn = np.exp(1j * half_turn)
        points[rows, columns] = starts[rows] + headings[rows] * turn * driven * np.sinc(half_turn / np.pi)
        turned = np.ones(edges.shape, complex)
        turned[rows, columns] = headings[rows] * turn * turn
        return Routes(points, edges, offsets, turned, intents[:, None])

    def _with_whims(self, samples: Samples, duration: float) -> Samples:
        """Changes of goal and departures from the road. They are too rare to be worth a place in the forecast."""
        random, count = self._random, len(samples.weights)
        samples = Samples(*(column.copy() for column in samples))
        if self._intent and self._model.open_goals:
            fickle = np.flatnonzero(random.random(count) < NEW_GOAL * duration)
            samples.intents[fickle] = random.choice(len(self._intent.prior), len(fickle), p=self._intent.prior)
        if self._roads and self._model.off_road:
            leaving = np.flatnonzero((random.random(count) < LEAVING_THE_ROAD * duration) & (samples.edges >= 0))
            places = self._roads.position(samples.edges[leaving], samples.offsets[leaving])
            samples.points[leaving], samples.edges[leaving] = places.view(complex)[:, 0], -1
            samples.headings[leaving] = np.exp(2j * np.pi * random.random(len(leaving)))
            samples.scales[leaving] *= 0.5 * random.random(len(leaving))
        samples.headings[:] *= np.exp(1j * random.normal(0.0, WANDER * np.sqrt(duration), count))
        return samples

    def _follow_roads(
        self, roads: RoadMap, intent: Intent, samples: Samples, distances: Array
    ) -> tuple[Array, Array, Array, Array]:
        """(N, T) edges and offsets, and each route's last edge and intent. Offsets overrun the end of a route."""
        turns, count, intents = turns_of(roads), len(distances), samples.intents.copy()
        final = turns.exits if self._model.off_road else turns.trapped
        last = np.maximum(samples.edges, 0)
        along = (samples.offsets / self.ease(last))[:, None] + distances
        rows = np.flatnonzero(samples.edges >= 0)
        legs = [(np.arange(count), last.copy(), np.full(count, -ENDLESS / 2), np.zeros(count))]
        edges, ends, wanted = last[rows], (roads.lengths[last] / self.ease(last))[rows], along[:, -1]
        for _ in range(MOST_JUNCTIONS):
            arrived = intent.arrived(intents[rows], roads.heads[edges])
            going = (ends < wanted[rows]) & ~final[edges] & (~arrived | self._model.open_goals)
            rows, edges, ends, arrived = rows[going], edges[going], ends[going], np.flatnonzero(arrived[going])
            if not len(rows):
                break
            if len(arrived):
                intents[rows[arrived]] = intent.past(intents[rows[arrived]])
            memoryless = self._model.goals == "memoryless"
            choosing = draw(intent.prior, len(rows), self._random) if memoryless else intents[rows]
            sums = np.array([*accumulate(intent.odds(edges, choosing).T)])
            slots = (sums[:-1] <= self._random.random(len(rows)) * sums[-1]).sum(axis=0)
            # A sample waits these out at the junction, with a negative offset on its new edge.
            delays = SLOWING_TO_TURN * turns.angles[edges, slots] if self._model.own_speed else np.zeros(len(rows))
            if len(arrived):
                delays[arrived] += self._random.exponential(CALL * (self._random.random(len(arrived)) < CALLING))
            last[rows] = edges = turns.onward[edges, slots]
            legs.append((rows, edges, ends, ends + delays))
            ends = ends + delays + roads.lengths[edges] / self.ease(edges)
        # With the routes laid end to end, one search finds the leg of every sample at every time.
        owners, edges, entries, zeros = map(np.concatenate, zip(*legs, strict=True))
        order = owners.argsort(kind="stable")
        marks = np.arange(count)[:, None] * ENDLESS + along
        leg = order[(owners * ENDLESS + entries)[order].searchsorted(marks, side="right") - 1]
        edges = edges[leg]
        return edges, (along - zeros[leg]) * self.ease(edges), last, intents

    def ease(self, edges: Any) -> Any:
        """What a speed from `Pace` is multiplied by on `edges`."""
        return turns_of(self._roads).ease[edges] if self._model.own_speed else 1.0
