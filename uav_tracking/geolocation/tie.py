"""Keeps a vehicle's own manoeuvres from passing for news of the calibration.

A nearer vehicle explains the same boxes with smaller manoeuvres, so a plain EKF lifts it towards the aircraft.
As in an invariant EKF, each correction to its motion is given the tie to the sensors' errors and to the ground's
height that it would have had from the start.
"""

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.driving import KINEMATICS
from uav_tracking.geolocation.sight import Eye
from uav_tracking.geometry.frames import Array, Vector

TIE = 0.35
"""The target's share of the tie to the height.

With none, manoeuvres lift it. With all, an aircraft that turns whenever the target does sinks it.
"""


def _pairs(indices: Array) -> Array:
    """From a correction to its share in each row of the warp, for states that come in pairs of east and north."""
    table = np.zeros((indices.max() + 1, indices.max() + 1, 2, 2))
    for pair in indices.reshape(-1, 2):
        table[np.ix_(pair, pair)] = np.eye(4).reshape(2, 2, 2, 2)
    return table.reshape(len(table), -1)


TARGET_PAIRS, NEIGHBOUR_PAIRS = _pairs(KINEMATICS - state.TARGET.start), _pairs(KINEMATICS[:4] - state.VEHICLES)


def tie(
    covariances: Array, corrections: Array, start: int, place: Vector, slope: Array | None, eye: Eye, share: float
) -> None:
    """Changes each mode's `covariances`, for the vehicle at `place` on `slope` whose states begin at `start`."""
    x, y, z = eye.position.tolist()
    drop, end = max(z - place[2], 10.0), start + state.VEHICLE
    east, north = (place[0] - x) / drop, (place[1] - y) / drop
    # How each error changes the east and north of a step east, and then of a step north.
    by_turn = np.array(((north, -2 * east, 0.0), (0.0, -north, 1.0), (east, 0.0, -1.0), (2 * north, -east, 0.0)))
    warp = np.zeros((4, end))
    warp[:, : state.JITTER.start] = by_turn @ eye.effects[:3, : state.JITTER.start]
    warp[:, state.DELAY] = 0.0
    warp[::3, start + 2], warp[::3, state.POSITION_DRIFT.stop - 1] = -share / drop, share / drop
    if slope is not None:
        warp[::3, start : start + 2] = -share / drop * slope
    first, pairs = (state.TARGET.start, TARGET_PAIRS) if start == state.VEHICLES else (start, NEIGHBOUR_PAIRS)
    steps = (corrections[:, first:end] @ pairs).reshape(len(corrections), -1, 4)
    covariances[:, first:end] += steps @ (warp @ covariances[:, :end])
    covariances[:, :, first:end] += covariances[:, :, :end] @ (steps @ warp).transpose(0, 2, 1)
