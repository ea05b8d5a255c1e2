"""Whether a vehicle that has just appeared is the lost target.

The odds set where the target could have driven against how common other vehicles are here, parked or moving, and
against false boxes. So a lone car on an empty road is taken far from where it was lost, and one in traffic is not.
"""

import math
from dataclasses import dataclass

import numpy as np

from uav_tracking.geolocation.scene import Scene
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import Array
from uav_tracking.messages.detection import Box

VELOCITY_TIME = 25.0
GENTLE, BRISK, WILD = 0.4, 4.0, 20.0
"""Noise of the velocity, in (m/s)² per second."""
STOP_TIME = 30.0
HIDING_TIME = 1.5
SEARCH_TIME = 60.0
LONGEST_DRIVE = 300.0
VIEW_AREA = 25_000.0
UNSEEN = np.array([0.3, 0.1])
"""Seconds of parked and of moving vehicles that are assumed beside those seen."""
TRAFFIC_MEMORY = 60.0
FALSE_BOXES = 2e-5
FALSE_FADE = 1.2
"""Each box makes a false one rarer by the exponential of this times its score."""
DWELL = 15.0
"""Seconds for which another vehicle stays in view."""
LOOKS_SAME, LOOKS_OTHER = 300.0, 0.004
"""The most that looks can count, for and against."""
PLAINLY_OTHER = -1.9
"""Mean `likeness` at which a vehicle is ruled out."""
QUICK_HITS = 3
"""Enough after a short gap, when the target can only be in a small area, or for a vehicle known by its looks."""
BESIDE = 2
"""Pictures beside the target after which a vehicle is known to be another."""
STILL = np.diag([1.0, 1.0, 0.0, 0.0])
SPEEDS = np.eye(4) - STILL
PARKED_AND_MOVING = np.array([0.05, 64.0])[:, None, None] * np.eye(2)
"""Covariances of other vehicles' velocities."""
PLACE_AND_SPEED = np.array([0, 1, 3, 4])


@dataclass(frozen=True, eq=False)
class Lost:
    """The target when last seen."""

    time: float
    mean: Array
    """(4,) east, north and their speeds."""
    covariance: Array
    held: bool = False
    """The detector held most of its boxes, so it would hold them again once pointed at them."""

    def driven(self, time: float, noise: float = BRISK) -> tuple[Array, Array]:
        """Its mean and covariance later, as its velocity is forgotten (an integrated Ornstein-Uhlenbeck process)."""
        t, tau = min(max(time - self.time, 0.0), LONGEST_DRIVE), VELOCITY_TIME
        kept = math.exp(-t / tau)
        way = tau * (1 - kept)
        speed = noise * tau * (1 - kept * kept) / 2
        place, both = tau * tau * (noise * (t - 2 * way) + speed), noise * way * way / 2
        move = np.array([[1, 0, way, 0], [0, 1, 0, way], [0, 0, kept, 0], [0, 0, 0, kept]])
        spread = np.array([[place, 0, both, 0], [0, place, 0, both], [both, 0, speed, 0], [0, both, 0, speed]])
        return move @ self.mean, move @ self.covariance @ move.T + spread

    def unaccounted(self, time: float, watched: float) -> float:
        """The chance that it is still hidden or out of view, when `watched` seconds have shown no better candidate."""
        spread = self.driven(time, GENTLE)[1].item(0, 0)
        elsewhere = spread / (spread + VIEW_AREA / math.tau) * math.exp(-max(time - self.time, 0.0) / SEARCH_TIME)
        return max(math.exp(-watched / HIDING_TIME), elsewhere, 0.05)

    def mixture(self, time: float) -> tuple[Array, Array, Array]:
        """Weights, means and covariances: it drove gently, briskly or wildly, came to a stop, or never moved."""
        gentle, brisk, wild = (self.driven(time, noise) for noise in (GENTLE, BRISK, WILD))
        stayed = 0.8 * math.exp(-0.5 * (self.mean[2:] @ self.mean[2:]) - max(time - self.time, 0.0) / STOP_TIME)
        stopped = STILL @ brisk[1] @ STILL + 0.05 * SPEEDS
        return (
            np.array([0.45 * (1 - stayed), 0.35 * (1 - stayed), 0.1 * (1 - stayed), 0.1 * (1 - stayed), stayed]),
            np.array([gentle[0], brisk[0], wild[0], STILL @ (brisk[0] + self.mean) / 2, STILL @ self.mean]),
            np.array([gentle[1], brisk[1], wild[1], stopped, STILL @ self.covariance @ STILL + 0.05 * SPEEDS]),
        )


def likeness(box: Box) -> float:
    """One box's log odds of showing the target, once the detector is known to tell vehicles by their looks."""
    return 1.0 if box.held else -3.0 if box.unlike else -1.0


def is_recognised(vehicle: Vehicle) -> bool:
    """The detector has held every one of its few boxes. A look-alike is seldom held so steadily."""
    return vehicle.likeness >= max(vehicle.hits, QUICK_HITS)


def normal(offsets: Array, covariances: Array) -> Array:
    """Gaussian densities of (..., k) offsets under (..., k, k) covariances."""
    distances = (offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0]).sum(axis=-1)
    return np.exp(-distances / 2) / np.sqrt(np.linalg.det(math.tau * covariances))


class Traffic:
    """How common other vehicles are here, and how often they appear in the middle of the picture."""

    def __init__(self) -> None:
        self.appearance_known = False
        """The detector has shown that it can tell the target by its looks."""
        self._counts = np.zeros(2)
        self._emerging = 0.0
        self._watched = 0.0
        self._counted = -math.inf

    def count(self, scene: Scene, time: float) -> None:
        if time < self._counted + 1.0:
            return
        self._counted = time
        self._watched += 1.0
        real = [pair for pair in enumerate(scene.vehicles) if pair[1].hits >= 8 and time - pair[1].last_seen < 2.5]
        suspects = [pair for pair in real if pair[0] == 0 or pair[1].beside_target < BESIDE]
        if suspects:
            real.remove(max(suspects, key=lambda pair: (pair[0] == 0, pair[1].odds)))
        parked = sum(math.hypot(*scene.kinematics(index)[3:]) < 2.0 for index, _ in real)
        share = 1 / min(self._watched, TRAFFIC_MEMORY)
        self._counts += share * (np.array([parked, len(real) - parked]) - self._counts)
        self._emerging += share * (sum(vehicle.emerged for _, vehicle in real) - self._emerging)

    def weigh(self, scene: Scene, indices: list[int], lost: Lost, time: float) -> None:
        """Sets these vehicles' odds of being the target rather than another."""
        vehicles = [scene.vehicles[index] for index in indices]
        means = np.array([scene.kinematics(index) for index in indices])[:, PLACE_AND_SPEED]
        covariances = np.array([scene.covariance(index) for index in indices])[
            :, PLACE_AND_SPEED[:, None], PLACE_AND_SPEED
        ]
        weights, centres, spreads = lost.mixture(time)
        as_target = normal(means[:, None] - centres, covariances[:, None] + spreads) @ weights

        by_speed = normal(np.repeat(means[:, None, 2:], 2, axis=1), covariances[:, None, 2:, 2:] + PARKED_AND_MOVING)
        strangers = by_speed @ ((self._counts + UNSEEN / (5.0 + self._watched)) / VIEW_AREA)
        emerging = (self._emerging + 0.05) / (self._counts.sum() + 0.25)
        for vehicle, target, stranger, moving in zip(vehicles, as_target, strangers, by_speed[:, 1], strict=True):
            if vehicle.emerged:
                stranger *= min(1.0, emerging * max(vehicle.first_seen - lost.time, 1.0) / DWELL)
            false = moving * FALSE_BOXES * math.exp(-FALSE_FADE * vehicle.scores)
            looks = 1.0
            if is_recognised(vehicle):
                looks = LOOKS_SAME
            elif self.appearance_known:
                looks = math.exp(min(max(vehicle.likeness, math.log(LOOKS_OTHER)), math.log(LOOKS_SAME)))
                looks *= vehicle.likeness > PLAINLY_OTHER * vehicle.hits
            vehicle.odds = float(looks * target / (stranger + false + 1e-30))
