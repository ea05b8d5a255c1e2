"""The measurement: where a vehicle appears in the picture, and how each sensor error moves it there.

Measuring in the picture matters. With points on the ground as measurements, a filter shrinks the aircraft's height
to quiet their noise.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uav_tracking.geolocation.history import Viewpoint
from uav_tracking.geometry.frames import Array, from_euler, inverse, multiply, rows
from uav_tracking.geometry.ground import Ground

CROSS = np.array(
    [[0, 0, 0, 0, 0, -1, 0, 1, 0], [0, 0, 1, 0, 0, 0, -1, 0, 0], [0, -1, 0, 1, 0, 0, 0, 0, 0]], dtype=float
)
"""`(d @ CROSS).reshape(3, 3) @ e` is d × e."""
NEAREST = 1.0


class Eye(NamedTuple):
    """The calibrated camera. Each array may have a leading axis, of pictures."""

    position: Array
    """(3,)"""
    optical_from_enu: Array
    """(3, 3)"""
    effects: Array
    """(6, ERRORS): the camera's turn, and its shift, in the east-north-up frame for a unit of each error."""

    @classmethod
    def of(cls, numbers: Sequence[float] | Array) -> "Eye":
        """From what `calibrated` returns, or rows of those."""
        flat = np.asarray(numbers, dtype=float)
        pictures = flat.shape[:-1]
        return cls(flat[..., :3], flat[..., 3:12].reshape(*pictures, 3, 3), flat[..., 12:].reshape(*pictures, 6, -1))


def calibrated(view: Viewpoint, errors: Sequence[float], lever_arm: Sequence[float]) -> tuple[float, ...]:
    """An `Eye` as flat numbers. `view` is from the picture's true time, so the delay is applied already.

    enu_from_lens = drift · heading · enu_from_body · mount · reported body_from_lens · tilt and jitter
    """
    roll, pitch, yaw, tilt, heading, _, about_east, about_north, about_up, east, north, up, nod, shake = errors
    enu_from_body = multiply(from_euler(about_east, about_north, about_up + heading), view.enu_from_body)
    body_from_lens = multiply(inverse(view.enu_from_body), view.enu_from_lens)
    enu_from_mount = multiply(enu_from_body, from_euler(roll, pitch, yaw))
    enu_from_lens = multiply(multiply(enu_from_mount, body_from_lens), from_euler(0.0, tilt + nod, shake))
    b, lens = rows(enu_from_body), rows(enu_from_lens)
    cos_yaw, sin_yaw, cos_pitch, sin_pitch = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    mount = [((x * cos_yaw + y * sin_yaw) * cos_pitch - z * sin_pitch, y * cos_yaw - x * sin_yaw, z) for x, y, z in b]
    forward, left, above = lever_arm
    (x, y, z), rate, speed = view.position, view.lens_rate, view.velocity
    return (
        x + east + b[0][0] * forward + b[0][1] * left + b[0][2] * above,
        y + north + b[1][0] * forward + b[1][1] * left + b[1][2] * above,
        z + up + b[2][0] * forward + b[2][1] * left + b[2][2] * above,
        -lens[0][1], -lens[1][1], -lens[2][1],
        -lens[0][2], -lens[1][2], -lens[2][2],
        lens[0][0], lens[1][0], lens[2][0],
        # mount, tilt, heading, delay, attitude drift, position drift, jitter
        *mount[0], lens[0][1], 0.0, -rate[0], 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, lens[0][1], lens[0][2],
        *mount[1], lens[1][1], 0.0, -rate[1], 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, lens[1][1], lens[1][2],
        *mount[2], lens[2][1], 1.0, -rate[2], 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, lens[2][1], lens[2][2],
        0.0, 0.0, 0.0, 0.0, 0.0, -speed[0], 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0,
        0.0, 0.0, 0.0, 0.0, 0.0, -speed[1], 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0,
        0.0, 0.0, 0.0, 0.0, 0.0, -speed[2], 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0,
    )  # fmt: skip


class Sight(NamedTuple):
    """K points as the camera would see them."""

    image: Array
    """(K, 2) x/z and y/z in the optical frame."""
    depth: Array
    """(K,) z in the optical frame."""
    by_point: Array
    """(K, 2, 3) slopes of `image` in the point's position."""
    by_errors: Array
    """(K, 2, ERRORS)"""


def sight(eye: Eye, points: Array) -> Sight:
    """(K, 3) points, all in one picture or each in its own."""
    offset = points - eye.position
    optical = (eye.optical_from_enu @ offset[:, :, None])[:, :, 0]
    depth = np.maximum(optical[:, 2:], NEAREST)
    image = optical[:, :2] / depth
    axes = eye.optical_from_enu
    by_point = (axes[..., :2, :] - image[:, :, None] * axes[..., 2:, :]) / depth[:, :, None]
    by_turn = by_point @ (offset @ CROSS).reshape(-1, 3, 3)
    return Sight(image, optical[:, 2], by_point, np.concatenate((by_turn, -by_point), axis=2) @ eye.effects)


def locate(eye: Eye, image: Array, ground: Ground, height: float, least_drop: float) -> Array | None:
    """Where the ray through a (2,) place in the image plane comes to `height` over the ground.

    None if the sine of its angle below the horizon is under `least_drop`.
    """
    x, y = image.tolist()
    size = math.hypot(x, y, 1.0)
    ray = np.array((x / size, y / size, 1 / size)) @ eye.optical_from_enu
    return ground.meet(eye.position, ray, height) if ray[2] < -least_drop else None
