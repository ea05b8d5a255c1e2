"""Learning while the target is lost: from empty looks, silent sensors and unconfirmed candidates.

Misses come in runs: trees hide a car for many seconds, and a dead sensor stays dead. So each sample carries the chance
that it is in such a run, and a second empty look says less than the first.
"""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.prediction.model import Model
from uav_tracking.prediction.motion import Routes
from uav_tracking.prediction.parameters import PredictionParameters
from uav_tracking.prediction.samples import Samples
from uav_tracking.roads.graph import RoadMap

COVERED_SHARE = 0.12
COVERED_FOR = 15.0
"""The share of its time that the target spends under unmapped cover, and for how many seconds at once."""
UNHEARD_SHARE = 0.05
UNHEARD_FOR = 60.0
REPORT_LASTS = 2.5
"""A sensor counts as silent only so many seconds away from its last report."""
LONGEST_DELAY = 2.0
AROUND_A_CANDIDATE = 30.0
CANDIDATE_WORTH, BEST_ODDS = 12.0, 2.3
"""A new candidate multiplies the odds that the target is around it by so much, up to these odds."""
MOST_LOOKS = 6
"""In one second. More show much the same ground."""


class Look(NamedTuple):
    """A footprint, in the map's frame."""

    time: float
    corners: Array
    """(K,) complex, anticlockwise."""
    camera: Array
    """(3,)"""


class Evidence:
    def __init__(
        self,
        parameters: PredictionParameters,
        model: Model,
        roads: RoadMap | None,
        sensors: Mapping[str, tuple[complex, float]],
    ) -> None:
        """`sensors` are the centre and radius of each field, by name."""
        self._parameters, self._model = parameters, model
        self._obstacles = roads if model.occlusion else None
        self._sensors = sensors if model.silent_sensors else {}
        self._looks: deque[Look] = deque(maxlen=256)
        self._candidates: deque[complex] = deque(maxlen=64)
        self._spotted: deque[complex] = deque(maxlen=64)
        self._counted: list[complex] = []
        """The candidates that are surely vehicles in view, and those of the last update."""
        self._seen = -math.inf
        self._heard: dict[str, float] = {}

    def look(self, look: Look) -> None:
        if self._model.empty_looks and not self._seen - LONGEST_DELAY < look.time <= self._seen:
            self._looks.append(look)

    def seen(self, time: float) -> None:
        """The looks up to `time` were not empty."""
        self._seen = time
        self._candidates.clear()
        self._spotted.clear()
        self._looks.clear()

    def suspect(self, point: complex, spotted: bool) -> None:
        """That ground is being checked, so it was not found empty. Unless `spotted`, no vehicle need be there."""
        self._candidates.append(point)
        if spotted and self._model.candidates:
            self._spotted.append(point)

    def heard(self, sensor: str, time: float) -> None:
        self._heard[sensor] = time

    def unnoticed(
        self, samples: Samples, routes: Routes, start: float, step: float, heights: Callable[[Array], Array]
    ) -> tuple[Samples, Array]:
        """The (N,) likelihood that nothing noticed each sample on its route, which has a point after each `step`."""
        steps = routes.points.shape[1]
        looks: list[list[Look]] = [[] for _ in range(steps)]
        for look in self._looks:
            if -LONGEST_DELAY < look.time - start < steps * step + LONGEST_DELAY:
                looks[min(max(round((look.time - start) / step) - 1, 0), steps - 1)].append(look)
        self._looks.clear()
        likelihood, covered, unheard = np.ones(len(samples.weights)), samples.covered, samples.unheard
        for index, (points, edges) in enumerate(zip(routes.points.T.copy(), routes.edges.T, strict=True)):
            covered = _relaxed(covered, COVERED_SHARE, COVERED_FOR, step) * self._model.occlusion
            unheard = _relaxed(unheard, UNHEARD_SHARE, UNHEARD_FOR, step)
            if looks[index]:
                exposed = self._examined(looks[index], points, edges, heights(points))
                missed, covered = _miss(exposed, 1 - (1 - self._parameters.detection) ** step, covered)
                likelihood *= missed
            if self._sensors:
                exposed = self._in_silent_field(points, start + (index + 1) * step)
                missed, unheard = _miss(exposed, 1 - (1 - self._parameters.sensor_detection) ** step, unheard)
                likelihood *= missed
        if self._spotted:
            likelihood *= self._favoured(routes.points, samples.weights * likelihood)
        self._counted = list(self._spotted)
        self._spotted.clear()
        self._candidates.clear()
        return samples._replace(covered=covered, unheard=unheard), likelihood

    def _favoured(self, points: Array, weights: Array) -> Array:
        """(N,) factors for (N, T) routes. Between buildings the target often shows too briefly to be confirmed.

        A candidate counts once: one that stays in view and is still not confirmed grows no likelier.
        """
        spotted = np.array(self._spotted)
        near = _around(points, spotted[~_around(spotted, self._counted)].tolist()).any(axis=1)
        odds = max(weights @ near, 1e-30) / max(weights @ ~near, 1e-30)
        return np.where(near, min(max(BEST_ODDS / odds, 1.0), CANDIDATE_WORTH), 1.0)

    def _examined(self, looks: list[Look], points: Array, edges: Array, up: Array) -> Array:
        seen = np.zeros(len(points), bool)
        for look in looks[:: -math.ceil(len(looks) / MOST_LOOKS)]:
            sides = np.concatenate([look.corners[1:], look.corners[:1]]) - look.corners
            to_the_left = ((points - look.corners[:, None]) * sides.conj()[:, None]).imag >= 0
            new = np.flatnonzero(to_the_left.all(axis=0) & ~seen)
            if self._obstacles and len(new):
                new = new[self._obstacles.visible(points[new, None].view(float), look.camera, edges[new], up[new])]
            seen[new] = True
        return seen & ~_around(points, self._candidates)

    def _in_silent_field(self, points: Array, time: float) -> Array:
        exposed = np.zeros(len(points), bool)
        for name, (centre, radius) in self._sensors.items():
            if not abs(time - self._heard.get(name, math.inf)) < REPORT_LASTS:
                exposed |= np.abs(points - centre) < radius
        return exposed


def _around(points: Array, candidates: Sequence[complex]) -> Array:
    return np.asarray((np.abs(points[..., None] - np.array(candidates)) <= AROUND_A_CANDIDATE).any(axis=-1))


def _miss(exposed: Array, chance: float, excused: Array) -> tuple[Array, Array]:
    """The likelihood that each sample went unnoticed, and after that its new chance of having an excuse."""
    likelihood = 1 - exposed * chance * (1 - excused)
    return likelihood, excused / likelihood


def _relaxed(excused: Array, share: float, lasting: float, duration: float) -> Array:
    """The chance of an excuse `duration` later, for one that holds `share` of the time, `lasting` so long at once."""
    return share + (excused - share) * math.exp(-duration / (lasting * (1 - share)))
