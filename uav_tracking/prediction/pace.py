"""How fast the target will go. A sample replays a stretch of past driving that began much as the present does."""

import math
from collections import deque
from functools import cache

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.prediction.model import Model
from uav_tracking.prediction.samples import draw

REMEMBERED = 900
"""Seconds of the vehicle's own driving."""
STOPPED = 1.0
UNFINISHED = 20
"""The latest seconds are most like the present, but nothing follows them yet."""
STRANGER = 300.0
"""Seconds of its own driving that count as much as all of the generic driver's."""
HELD_UP = 20.0
"""Seconds of slow driving after which it is as likely a slow vehicle as an ordinary one that is held up."""
SCATTER = 0.15
LIKENESS = np.array([0.12, 0.15, 0.6])
"""How closely the speed now, its change over 3 s and its mean over 20 s must agree, as shares of cruising speed."""


@cache
def generic_driving(stops: bool) -> Array:
    """An hour in town, second by second, in multiples of the cruising speed."""
    random = np.random.RandomState(0)
    wishes: list[float] = []
    while len(wishes) < 3600:
        level = random.lognormal(-0.08, 0.22)
        for _ in range(random.geometric(0.5)):
            wishes += [level * random.lognormal(0, 0.08)] * round(6 + random.exponential(22))
            if random.rand() < 0.5:
                wishes += [0.35 * level] * random.randint(3, 10)
        if stops and random.rand() < 0.6:
            wishes += [0.0] * round(6 + random.lognormal(2.7, 1.0))
    window = np.hanning(11)
    return np.convolve(wishes, window / window.sum(), "valid")


class Pace:
    def __init__(self, model: Model, speed: float) -> None:
        self._model, self._guess = model, speed
        self._own: deque[float] = deque(maxlen=REMEMBERED)
        self._second = math.nan
        self._speed = speed
        self._generic = generic_driving(model.stops) if model.stops or model.own_speed else np.ones(2)
        self._generic_signs = _signs(self._generic)
        self.cruise = speed
        self.refresh()

    def add(self, time: float, speed: float) -> None:
        """Takes the speed at a sighting. It has no effect before `refresh`."""
        self._speed = speed
        if self._model.own_speed and time // 1 != self._second and (self._model.stops or speed > STOPPED):
            self._second = time // 1
            self._own.append(speed if speed > STOPPED / 2 else 0.0)

    def refresh(self) -> None:
        """Rewrites the record, which voids the phases drawn before."""
        own = np.array(self._own)
        moving = np.sort(np.r_[own[own > 2 * STOPPED], [self._guess] * 3])
        self.cruise = float(moving[len(moving) * 2 // 3])
        self._held_up = HELD_UP / (HELD_UP + len(moving)) if self.cruise < self._guess else 0.0
        self._record = np.r_[own, self.cruise * self._generic]
        self._distances = np.r_[0.0, self._record.cumsum()]
        self._usual = np.r_[np.arange(len(own)) < len(own) - UNFINISHED, np.full(len(self._generic), STRANGER)]
        self._usual[len(own) :] /= len(self._generic)
        self._apt = self._usual
        if len(own):
            signs = _signs(np.r_[own, self._speed] / self.cruise)
            unlike = (np.concatenate([signs[:, :-1], self._generic_signs], axis=1) - signs[:, -1:]) / LIKENESS[:, None]
            misfit = np.square(unlike).sum(axis=0)
            self._apt = self._usual * (1 + misfit / 6) ** -5

    def draw(self, count: int, random: np.random.Generator, from_sighting: bool) -> tuple[Array, Array]:
        """Phases and scales, for samples that carry on from the last sighting or that could be doing anything."""
        phases = draw(self._apt if from_sighting else self._usual, count, random)
        scales = random.lognormal(0.0, SCATTER, count)
        if self._held_up:
            scales[random.random(count) < self._held_up] *= self._guess / self.cruise
        if from_sighting and self._own:
            scales *= (self._speed + self.cruise) / (self._record[phases] + self.cruise)
        return phases.astype(float), scales

    def distances(self, phases: Array, scales: Array, durations: Array) -> Array:
        """(N, T) metres driven after each of (T,) `durations`. The record repeats."""
        seconds = phases[:, None] + np.r_[0.0, durations]
        whole = seconds.astype(np.intp)
        laps, index = np.divmod(whole, len(self._record))
        driven = laps * self._distances[-1] + self._distances[index] + (seconds - whole) * self._record[index]
        return (driven[:, 1:] - driven[:, :1]) * scales[:, None]


def _signs(speeds: Array) -> Array:
    """(3, K) for each second: the speed, its change over 3 s, and its mean over 20 s."""
    padded = np.r_[np.full(20, speeds[0]), speeds]
    sums = padded.cumsum()
    return np.array([speeds, speeds - padded[17:-3], (sums[20:] - sums[:-20]) / 20])
