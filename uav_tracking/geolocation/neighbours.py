"""The other vehicles: which are landmarks, and which have gone."""

import math

from uav_tracking.geolocation.identity import BESIDE
from uav_tracking.geolocation.scene import Scene

FORGET_NEW, FORGET_MOVING, FORGET_PARKED = (0.25, 1.05), 2.0, 20.0
NEW_MISSES = 3.5
"""Pictures for each box so far, within `FORGET_NEW` seconds. A false box that lingers could claim the target's."""
FORGET_UNEXAMINED = 5.0
"""For a detector that looks at part of each picture, and so at a neighbour only now and then."""
STALE_METRES = 30.0
"""From the target, that count as much against keeping a vehicle as a second without a box."""
PARK_AFTER, PARK_AFTER_MOVING = 0.8, 4.0
PARK_SPEED_SIGMA = 1.5
MOVING_SPEED = 3.0
PARK_SURPRISE, MOVING_SURPRISE = 4.0, 16.0
"""Squared standard deviations between its velocity and none."""
STRAIN_MEMORY, STRAINED = 4, 7.0


def forget_gone(scene: Scene, time: float, step: float, most: int, whole_pictures: bool) -> None:
    """Beyond `most`, those that matter least go too."""
    kept = []
    for index, vehicle in enumerate(scene.vehicles[1:], start=1):
        new = min(max(NEW_MISSES * vehicle.hits * step, FORGET_NEW[0]), FORGET_NEW[1])
        patience = FORGET_PARKED if vehicle.parked else FORGET_MOVING if vehicle.steady else new
        if time - vehicle.last_seen < (patience if whole_pictures else max(patience, FORGET_UNEXAMINED)):
            kept.append(index)
    if len(kept) > most:
        kept = sorted(sorted(kept, key=lambda index: _remoteness(scene, index, time))[:most])
    if len(kept) < len(scene.vehicles) - 1:
        scene.keep([0, *kept])


def _remoteness(scene: Scene, index: int, time: float) -> float:
    """A vehicle beside the target must stay known through a missed box, or its next could pass for the target's."""
    apart = math.dist(scene.kinematics(index)[:2], scene.kinematics(0)[:2]) if scene.vehicles[0].identity else 0.0
    return apart + STALE_METRES * (time - scene.vehicles[index].last_seen)


def review_landmarks(scene: Scene, time: float) -> None:
    """A wrong landmark bends the calibration, so it must have stood for a while, and cannot be the target."""
    for index, vehicle in enumerate(scene.vehicles[1:], start=1):
        if vehicle.last_seen < time or vehicle.parked:
            continue
        v_east, v_north = scene.kinematics(index)[3:]
        (a, b), (_, d) = scene.covariance(index)[3:, 3:].tolist()
        surprise = (d * v_east**2 - 2 * b * v_east * v_north + a * v_north**2) / (a * d - b * b)
        vehicle.moved |= surprise > MOVING_SURPRISE and math.hypot(v_east, v_north) > MOVING_SPEED
        wait = PARK_AFTER_MOVING if vehicle.moved else PARK_AFTER
        if surprise > PARK_SURPRISE or max(a, d) > PARK_SPEED_SIGMA**2:
            vehicle.unsettled = time
        elif vehicle.beside_target >= BESIDE and vehicle.steady and time - vehicle.unsettled >= wait:
            vehicle.strain = 0.0
            scene.park(index)


def strain_landmarks(scene: Scene, indices: list[int], misses: list[float]) -> None:
    """`misses` are squared, in sigmas, two for each of these vehicles. One that keeps missing is moving after all."""
    for index, across, down in zip(indices, misses[::2], misses[1::2], strict=True):
        if (vehicle := scene.vehicles[index]).parked:
            vehicle.strain += (across + down - vehicle.strain) / STRAIN_MEMORY
            if vehicle.strain >= STRAINED:
                scene.unpark(index)
