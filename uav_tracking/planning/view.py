"""What the gimbal's camera would see of the samples from where a plan takes it."""

import math

import numpy as np

from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array
from uav_tracking.planning.samples import Samples
from uav_tracking.planning.search import Look, pull
from uav_tracking.planning.skyline import BEARINGS

LOOKS = 2
"""In each move."""
FOUND = 0.6
"""The chance that a look at a vehicle in plain view finds it, and for long enough to confirm it."""
HALF_TURN_LOSS = 0.8
"""The share of a look that is lost to swinging the gimbal half round."""
OVERLAP = 0.75
"""The share of the picture's width and height that a look counts on."""
SOFT_EDGE = 40.0
"""Metres over which sight fades, since neither the map nor the flight is exact."""
TOO_CLOSE = 7.0
"""Metres inside the stand-off that cost as much as plain sight earns."""
OVERHEAD = 0.7
"""What sight from inside the stand-off is worth while the target is lost."""
SHALLOW_LOSS, SHALLOW_LOSS_LOST = 0.5, 0.3
"""What a view loses for each height further out than 45°, since it places the target worse.

Among tall buildings the loss begins nearer, at their usual skyline: a far view ends with any unforeseen turn.
"""
CAR_LENGTH = 4.5
USUAL_CAMERA = Camera(1280, 720, 1000.0, 1000.0, 640.0, 360.0)


class GimbalView:
    """The ground round the aircraft is divided into fields, by bearing and depression, that each fit one picture."""

    aside = 70.0
    duty = 0.4
    keeping = 0.3
    """A fixed wing that finds the target while flying away from it soon loses it again."""

    def __init__(
        self,
        samples: Samples,
        slants: Array | None,
        height: float,
        smallest_car: float,
        stand_off: float,
        camera: Camera = USUAL_CAMERA,
        steered: bool = True,
        seen: bool = False,
    ) -> None:
        """`slants` (D, N, BEARINGS) come from the skyline, and are negative in tunnels. None is open ground."""
        self.samples, self._height, self._stand_off, self._steered = samples, height, stand_off, steered
        self._points = samples.points.astype(np.complex64)
        self._seen = seen
        farthest = math.sqrt(
            max((camera.fx * CAR_LENGTH / smallest_car) ** 2 - height**2, (2 * stand_off + SOFT_EDGE) ** 2)
        )
        if slants is None:
            slants = np.full((*samples.points.shape, BEARINGS), np.inf, np.float32)
        reach = np.minimum(slants * np.float32(height), np.float32(farthest)) + np.float32(SOFT_EDGE / 2)
        self._reach = np.concatenate([reach, reach[..., :1]], axis=-1)
        self._steep = slants.clip(0.0, 1.0).mean(axis=-1)
        self._rows = np.arange(0, self._reach.size, BEARINGS + 1).reshape(samples.points.shape)

        self._half_width = math.atan(camera.width / 2 / camera.fx)
        self._shallowest = math.atan2(height, farthest + SOFT_EDGE / 2)
        self._ring = 2 * OVERLAP * math.atan(camera.height / 2 / camera.fy)
        depressions = np.arange(self._shallowest, math.pi / 2, self._ring)
        self._sectors = np.ceil(math.pi * np.cos(depressions) / (OVERLAP * self._half_width)).astype(np.intp)
        self._sectors[depressions > (math.pi - self._ring) / 2] = 1
        self._first_field = self._sectors.cumsum() - self._sectors
        self._bearings = -np.exp(np.concatenate([1j * math.tau * (np.arange(n) + 0.5) / n for n in self._sectors]))

    def sight(self, eyes: Array, first: int) -> Array:
        """(M, K) positions at steps `first` onward to (M, K, N): 1 in plain sight, 0 hidden, negative too close."""
        steps = slice(first, first + eyes.shape[1])
        offsets = eyes.astype(np.complex64)[..., None] - self._points[steps]
        distances = np.abs(offsets)
        bearings = (np.angle(offsets) * (BEARINGS / math.tau) + (BEARINGS / 2 + 0.5)).astype(np.intp)
        margins = np.minimum(self._reach.take(self._rows[steps] + bearings) - distances, SOFT_EDGE)
        sight, apart = np.maximum(margins / SOFT_EDGE, pull(distances)), (distances - self._stand_off) / TOO_CLOSE
        shallow = np.maximum(distances / self._height - self._steep[steps], 0.0)
        if self._seen:
            return np.minimum(sight / (1 + SHALLOW_LOSS * shallow), apart)
        return np.minimum(sight / (1 + SHALLOW_LOSS_LOST * shallow), np.maximum(apart, OVERHEAD))

    def look(self, eyes: Array, headings: Array, step: int, sight: Array, unseen: Array, pan: complex) -> Look:
        """For each of M moves, the looks that find the most of the `unseen` weight, starting from the bearing `pan`."""
        offsets = self._points[step] - eyes[:, None]
        if not self._steered:
            pans = np.exp(1j * headings)
            ahead = np.abs(np.angle(offsets / pans[:, None])) < self._half_width
            aims = eyes + pans * self._height / math.tan(self._shallowest + self._ring / 2)
            return Look(FOUND * sight * ahead, pans, np.tile(aims[:, None], LOOKS))

        rings = ((np.arctan2(self._height, np.abs(offsets)) - self._shallowest) / self._ring).astype(np.intp)
        sectors, first = self._sectors.take(rings, mode="clip"), self._first_field.take(rings, mode="clip")
        fields = first + ((np.angle(offsets) / math.tau + 0.5) * sectors).astype(np.intp) % sectors
        moves, size = np.arange(len(eyes)), len(self._bearings)
        worth = (sight + 1e-6) * unseen
        totals = np.bincount((fields + size * moves[:, None]).ravel(), worth.ravel(), size * len(eyes))
        totals = totals.reshape(-1, size)
        missed, pans, aims = np.ones(sight.shape), np.full(len(eyes), pan), np.empty((len(eyes), LOOKS), complex)
        for index in range(LOOKS):
            chances = FOUND * (1 - HALF_TURN_LOSS / math.pi * np.abs(np.angle(self._bearings / pans[:, None])))
            best = (totals * chances).argmax(axis=1)
            chance, covered = chances[moves, best], fields == best[:, None]
            missed *= 1 - chance[:, None] * covered * sight
            totals[moves, best] *= 1 - chance
            share = worth * covered
            aims[:, index] = share @ self._points[step] / share.sum(axis=1)
            pans = self._bearings[best]
        return Look(1 - missed, pans, aims)
