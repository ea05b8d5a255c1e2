"""The tracker's state, put as messages. Positions go out with `offset` added: see `navigation`."""

import math

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.driving import SIZE
from uav_tracking.geolocation.footprint import CAR_LENGTH
from uav_tracking.geolocation.identity import PLACE_AND_SPEED, STILL
from uav_tracking.geolocation.sight import Eye
from uav_tracking.geolocation.tracker import Tracker
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import Array, Vector
from uav_tracking.geometry.ground import Ground
from uav_tracking.messages.detection import Box, LookHint
from uav_tracking.messages.tracking import Calibration, Estimate, Fix, TrackState

TRACKING = 0.6
"""Seconds after its last box for which the target counts as seen."""
STEADY_ACCELERATION = 1.5
"""Seconds for which the present acceleration is taken to last."""
UNSEEN_ACCELERATION = 1.5
CANDIDATE_SIGMA = 10.0
AHEAD = np.zeros((4, SIZE))
AHEAD[range(4), [state.EAST, state.NORTH, state.V_EAST, state.V_NORTH]] = 1.0
AHEAD_ENTRIES = np.ravel_multi_index(
    (
        [0, 1, 0, 1, 2, 3, 0, 1],
        [
            state.V_EAST,
            state.V_NORTH,
            *[state.ACCELERATION.start, state.ACCELERATION.start + 1] * 2,
            state.DELAY,
            state.DELAY,
        ],
    ),
    AHEAD.shape,
)


def estimate(tracker: Tracker, ground: Ground, time: float, coast: float, offset: Vector) -> Estimate | None:
    """The target at `time`, which is ahead of the last picture by the camera's delay at least."""
    scene, keeper = tracker.scene, tracker.keeper
    if keeper.lost is None:
        return None
    unseen = time - scene.vehicles[0].last_seen
    ahead = time - tracker.time + tracker.delay
    status = (
        TrackState.TRACKING if unseen < TRACKING else TrackState.COASTING if unseen < coast else TrackState.SEARCHING
    )
    index = 0
    if status is not TrackState.TRACKING and keeper.candidate in scene.vehicles and time - tracker.time < TRACKING:
        index = scene.vehicles.index(keeper.candidate)
        east, north, _, v_east, v_north = scene.kinematics(index)
        mean = np.array((east + v_east * ahead, north + v_north * ahead, v_east, v_north))
        covariance = scene.covariance(index)[PLACE_AND_SPEED][:, PLACE_AND_SPEED] + CANDIDATE_SIGMA**2 * STILL
    elif status is TrackState.SEARCHING:
        mean, covariance = keeper.lost.driven(time + tracker.delay)
    else:
        mean, covariance = _predicted(tracker, ahead)
    east, north = mean[:2].tolist()
    up = ground.surface(east, north)[0] + scene.kinematics(index)[2] - state.BOX_HEIGHT
    position = np.array((east + offset[0], north + offset[1], up + offset[2]))
    return Estimate(time, status, keeper.identity, position, mean[2:], covariance)


def _predicted(tracker: Tracker, ahead: float) -> tuple[Array, Array]:
    v_east, v_north = tracker.scene.kinematics(0)[3:]
    pushed = min(ahead, STEADY_ACCELERATION)
    gained = pushed * (ahead - pushed / 2)
    matrix = AHEAD.copy()
    matrix.put(AHEAD_ENTRIES, (ahead, ahead, gained, gained, pushed, pushed, v_east, v_north))
    mean, covariance = tracker.scene.filter.project(matrix)
    # The delay's column is there for its uncertainty: its value is in `ahead` already.
    mean[0] -= v_east * tracker.delay
    mean[1] -= v_north * tracker.delay
    if (correction := tracker.correction()) is not None:
        shift = matrix @ correction
        mean += shift
        covariance += np.outer(shift, shift)
    place, speed = (UNSEEN_ACCELERATION * ahead * ahead / 2) ** 2, (UNSEEN_ACCELERATION * ahead) ** 2
    covariance.reshape(-1)[::5] += (place, place, speed, speed)
    return mean, covariance


def fix(time: float, eye: Eye, point: Array, pointing: float, height: float, position: float, offset: Vector) -> Fix:
    """`pointing`, `height` and `position` are standard deviations: of the ray, the ground and the aircraft."""
    east, north, drop = (point - eye.position).tolist()
    level, reach = east * east + north * north, east * east + north * north + drop * drop
    across = reach * pointing**2 + position**2
    further = (reach * pointing**2 + height**2) / (drop * drop) if level else 0.0
    covariance = (
        (across + further * east * east, further * east * north),
        (further * east * north, across + further * north * north),
    )
    return Fix(time, point + offset, np.array(covariance))


def seen_hint(time: float, box: Box, eye: Eye, camera: Camera, target: Estimate, offset: Vector) -> LookHint:
    size = camera.fx * CAR_LENGTH / math.dist((target.position - offset).tolist(), eye.position.tolist())
    return LookHint(time, box.u, box.v, size / 4, size, True, target.identity)


def expected_hint(
    time: float, eye: Eye, camera: Camera, target: Estimate, delay: float, offset: Vector
) -> LookHint | None:
    """None if the target should be behind the camera."""
    then = target.position - offset
    then[:2] -= target.velocity * (target.time - time + delay)
    x, y, depth = (eye.optical_from_enu @ (then - eye.position)).tolist()
    if depth < 1.0:
        return None
    u, v = camera.pixels(np.array([x, y, depth]))[0].tolist()
    scale = camera.fx / depth
    if math.isnan(u):
        u, v = camera.cx + x * scale, camera.cy + y * scale
    sigma = math.sqrt(max(target.covariance.item(0, 0), target.covariance.item(1, 1)))
    return LookHint(time, u, v, sigma * scale, CAR_LENGTH * scale, False, target.identity)


def calibration(tracker: Tracker, time: float) -> Calibration:
    mean, sigmas = tracker.scene.mean, tracker.scene.sigmas()
    pairs = (np.array((mean[: state.CONSTANTS], sigmas[: state.CONSTANTS])) / state.SI_PER_UNIT).T.tolist()
    values = {name: (value, sigma) for name, (value, sigma) in zip(state.CONSTANT_NAMES, pairs, strict=True)}
    values["ground_height"] = (mean.item(state.HEIGHT) - state.BOX_HEIGHT, sigmas.item(state.HEIGHT))
    return Calibration(time, values)
