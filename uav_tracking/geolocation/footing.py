"""Keeps what a ray told of a vehicle while the terrain model's slope under it changes.

Heights are states over the model, and the filter sees the model as a plane at each vehicle. When the plane changes,
the vehicle and its uncertainty must stay on the ray. Tilted off it, they would pass for a measured range.
"""

from uav_tracking.geolocation.imm import Imm
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.ground import Ground

LEAST_CLOSING = 0.3
"""How fast a ray must near the plane, as a share of how fast it falls."""


def ungrazed(slope: Array, ray: Array) -> Array:
    """The (2,) slope, lessened where a falling ray would run along it and so leave the range without bound."""
    falling_away = slope @ ray[:2] / ray[2]
    return slope * (1 - LEAST_CLOSING) / max(falling_away, 1 - LEAST_CLOSING)


def tilt(imm: Imm, start: int, change: Array) -> None:
    """The slope changes by (2,) `change` under the vehicle whose states begin at `start`."""
    imm.covariances[:, start + 2] -= change @ imm.covariances[:, start : start + 2]
    imm.covariances[:, :, start + 2] -= imm.covariances[:, :, start : start + 2] @ change


def bend(ground: Ground, slope: Array, before: Array, after: Array) -> float:
    """How far the model lies over its plane through one (2,) place, at another."""
    return ground.surface(*after.tolist())[0] - ground.surface(*before.tolist())[0] - slope @ (after - before)
