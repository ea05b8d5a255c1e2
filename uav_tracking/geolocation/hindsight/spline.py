"""The fit's curves: a cubic B-spline with a knot each second, and straight lines between slow knots."""

import numpy as np

from uav_tracking.geometry.frames import Array

SLOW = 3
"""Seconds between the knots of the drifts and the height. The path has one each second."""
SPLINE = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6


def basis(clock: Array, speed: bool = False) -> tuple[Array, Array]:
    """The (N, 4) spline knots behind each time, and their weights."""
    first = np.floor(clock).astype(int)
    powers = np.vander(clock - first, 4, increasing=True)
    if speed:
        powers = np.roll(powers, 1, axis=1) * np.arange(4)
    return first[:, None] + np.arange(4), powers @ SPLINE


def between(clock: Array) -> tuple[Array, Array]:
    """The (N, 2) slow knots around each time, and their weights."""
    first, share = np.divmod(clock / SLOW, 1.0)
    return first.astype(int)[:, None] + np.arange(2), np.column_stack((1 - share, share))


def spread(slopes: Array, weights: Array) -> Array:
    """(N, r, k) slopes in a curve's value, as (N, r, m·k) slopes in the m knots behind it."""
    return (weights[:, None, :, None] * slopes[:, :, None, :]).reshape(
        *slopes.shape[:2], weights.shape[1] * slopes.shape[2]
    )
