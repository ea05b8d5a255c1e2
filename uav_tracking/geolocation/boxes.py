"""A detector's boxes, checked and freed of lens distortion."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from uav_tracking.geolocation.parameters import GeolocationParameters
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array
from uav_tracking.messages.detection import Box, Detections

SIZE_SCATTER = 0.03
"""A box's centre scatters by this share of its size."""
CARRIED_SCATTER = 1.5
CUT_SCATTER = 0.25
"""Share of its size by which the centre of a box at the picture's edge may be off."""
INDEPENDENT = 0.1
"""Seconds. Boxes closer in time than this repeat much of each other's error."""
SAME_VEHICLE = 0.25
"""Two boxes whose centres are within this share of their size show one vehicle."""
UNDISTORTED = 0.4
NOT_VEHICLES = frozenset({"person", "pedestrian", "people", "face"})


class Boxes(NamedTuple):
    """One picture's M boxes."""

    boxes: list[Box]
    image: Array
    """(M, 2) x/z and y/z in the optical frame."""
    sigmas: list[float]
    sizes: list[float]
    """Logarithms of the geometric mean of each box's sides. NaN where that says nothing of its range."""
    field: tuple[float, float]
    """Half the picture's width and height. These, the sigmas and the sizes are in the same plane."""
    whole: bool
    """The detector examined all of the picture."""
    scanning: bool
    """As in `Detections`."""


def prepared(
    detections: Detections,
    camera: Camera,
    focus: tuple[float, float],
    parameters: GeolocationParameters,
    step: float,
    dropped: Counter[str],
) -> Boxes:
    """The boxes nearest the pixel `focus`. `step` is the time since the last picture."""
    sound = []
    for box in detections.boxes:
        if not (0 < box.width < math.inf and 0 < box.height < math.inf and math.isfinite(box.score)):
            dropped["box has no size, or is not finite"] += 1
        elif not (0 <= box.u <= camera.width and 0 <= box.v <= camera.height):
            dropped["box is outside the picture"] += 1
        elif box.label.lower() in NOT_VEHICLES:
            dropped["box is not of a vehicle"] += 1
        else:
            sound.append(box)
    if len(sound) > 1:
        sound = sorted(sound, key=lambda box: (not box.held, math.hypot(box.u - focus[0], box.v - focus[1])))[
            : parameters.neighbours + 1
        ]
        sound = _distinct(sorted(sound, key=lambda box: (box.carried, -box.score)))
    scale = math.sqrt(max(1.0, INDEPENDENT / max(step, 0.01))) / camera.fx
    image = camera.image_plane(np.array([(box.u, box.v) for box in sound]))
    field = (camera.width / 2 / camera.fx, camera.height / 2 / camera.fy)
    sigmas = [scale * _scatter(box, camera, parameters.pixel_sigma) for box in sound]
    sizes = [_size(box, camera) for box in sound]
    return Boxes(sound, image, sigmas, sizes, field, detections.examined is None, detections.scanning)


def _distinct(boxes: list[Box]) -> list[Box]:
    kept: list[Box] = []
    for box in boxes:
        across, down = SAME_VEHICLE * box.width, SAME_VEHICLE * box.height
        for other in kept:
            if abs(box.u - other.u) < across and abs(box.v - other.v) < down:
                break
        else:
            kept.append(box)
    return kept


def _size(box: Box, camera: Camera) -> float:
    if box.carried or math.hypot(box.u - camera.cx, box.v - camera.cy) > UNDISTORTED * min(camera.fx, camera.height):
        return math.nan
    return math.log(math.prod(box.extent) / (camera.fx * camera.fy)) / 2


def _scatter(box: Box, camera: Camera, sigma: float) -> float:
    margin = min(min(box.u, camera.width - box.u) - box.width / 2, min(box.v, camera.height - box.v) - box.height / 2)
    share = CUT_SCATTER if margin < 1 else SIZE_SCATTER
    return math.hypot(sigma, share * math.sqrt(box.width * box.height)) * (CARRIED_SCATTER if box.carried else 1.0)
