"""Where the camera points: joint states, the two MAVROS topics, and transforms."""

import math
from functools import lru_cache
from typing import Any

from uav_tracking.errors import BadMessage
from uav_tracking.geometry.frames import IDENTITY, Quaternion, from_euler, matrix, multiply, normalised
from uav_tracking.messages.sensors import GimbalAttitude, GimbalFrame
from uav_tracking.wire.basics import BODY_FRAME, Make, seconds, write_header, write_quaternion, xyzw

JOINTS = ("gimbal_pan", "gimbal_tilt")
ROLL_LOCK, PITCH_LOCK, YAW_LOCK, YAW_IN_VEHICLE_FRAME, YAW_IN_EARTH_FRAME = 4, 8, 16, 32, 64
FAILURES = 8 | 16 | 32 | 64 | 128 | 256
"""Encoder, power, motor, software, link, calibration running. A gimbal that is only at a limit still measures."""
OPTICAL_FROM_LENS: Quaternion = (0.5, -0.5, 0.5, 0.5)


def flipped(q: Quaternion) -> Quaternion:
    """A rotation between forward-right-down frames as one between forward-left-up frames, or the reverse."""
    return (q[0], -q[1], -q[2], q[3])


def read_joints(message: Any, time: float) -> GimbalAttitude:
    try:
        pan_index, tilt_index = _joint_indices(*message.name)
        pan, tilt = float(message.position[pan_index]), float(message.position[tilt_index])
    except (ValueError, IndexError):
        raise BadMessage("joint state lacks gimbal_pan or gimbal_tilt") from None
    if not math.isfinite(pan + tilt):
        raise BadMessage("joint angle is not finite")
    return GimbalAttitude(time, GimbalFrame.BODY, from_euler(0.0, tilt, pan))


@lru_cache
def _joint_indices(*names: str) -> list[int]:
    bare = [name.rpartition("/")[2] for name in names]
    return [bare.index(joint) for joint in JOINTS]


def write_joints(make: Make, gimbal: GimbalAttitude) -> Any:
    # Unlike Euler angles, this keeps the pan when the lens looks straight down, or past it.
    body_from_lens = matrix(gimbal.frame_from_lens)
    pan = math.atan2(-body_from_lens[0, 1], body_from_lens[1, 1])
    tilt = math.atan2(-body_from_lens[2, 0], body_from_lens[2, 2])
    header = write_header(make, gimbal.time, "")
    return make("sensor_msgs/msg/JointState", header=header, name=list(JOINTS), position=[pan, tilt])


def read_gimbal_status(message: Any, time: float) -> GimbalAttitude:
    """MAVROS passes MAVLink's quaternion on as it is, and only the flags say what it is relative to."""
    if message.failure_flags & FAILURES:
        raise BadMessage("gimbal reports a failure")
    flags = message.flags
    north = flags & YAW_IN_EARTH_FRAME or (flags & YAW_LOCK and not flags & YAW_IN_VEHICLE_FRAME)
    return GimbalAttitude(time, GimbalFrame.NORTH if north else GimbalFrame.HEADING, flipped(xyzw(message.q)))


def write_gimbal_status(make: Make, gimbal: GimbalAttitude) -> Any:
    yaw = YAW_LOCK | YAW_IN_EARTH_FRAME if gimbal.frame is GimbalFrame.NORTH else YAW_IN_VEHICLE_FRAME
    return make(
        "mavros_msgs/msg/GimbalDeviceAttitudeStatus",
        header=write_header(make, gimbal.time, f"{BODY_FRAME}_frd"),
        flags=ROLL_LOCK | PITCH_LOCK | yaw,
        q=write_quaternion(make, flipped(gimbal.frame_from_lens)),
        angular_velocity_x=math.nan,
        angular_velocity_y=math.nan,
        angular_velocity_z=math.nan,
    )


def read_mount_orientation(message: Any, time: float) -> GimbalAttitude:
    """MAVLink's MOUNT_ORIENTATION: roll and pitch from the horizon, and yaw from the aircraft's heading."""
    return GimbalAttitude(time, GimbalFrame.HEADING, flipped(xyzw(message)))


class Transforms:
    """Follows `/tf` and `/tf_static`, and gives the rotation from `base_link` to the frame of the camera's pictures."""

    def __init__(self, camera_frame: str) -> None:
        self._camera_frame = camera_frame.lstrip("/")
        self._links: dict[str, tuple[str, Quaternion]] = {}

    def add(self, message: Any) -> dict[str, float]:
        """Takes a `TFMessage`. Returns the stamp of each frame that it moved."""
        moved = {}
        for link in message.transforms:
            child, parent_from_child = link.child_frame_id.lstrip("/"), normalised(xyzw(link.transform.rotation))
            if parent_from_child is None:
                raise BadMessage("transform is not a rotation")
            self._links[child] = (link.header.frame_id.lstrip("/"), parent_from_child)
            moved[child] = seconds(link.header.stamp)
        return moved

    def chain(self) -> list[str]:
        """The frames from the camera's up to, but without, `base_link`. Empty while they are not joined."""
        frames, frame = [], self._camera_frame
        while frame.rpartition("/")[2] != BODY_FRAME:
            if frame not in self._links or frame in frames:
                return []
            frames.append(frame)
            frame = self._links[frame][0]
        return frames

    def attitude(self, time: float) -> GimbalAttitude:
        # A picture's frame is optical by ROS's rules, but drivers often name the forward-left-up link instead.
        is_link = self._camera_frame.endswith("link") and "optical" not in self._camera_frame
        body_from_lens = IDENTITY if is_link else OPTICAL_FROM_LENS
        for frame in self.chain():
            body_from_lens = multiply(self._links[frame][1], body_from_lens)
        return GimbalAttitude(time, GimbalFrame.BODY, body_from_lens)

    def read(self, message: Any, time: float) -> GimbalAttitude | None:
        """None if the message moves nothing between the airframe and the camera."""
        moved = self.add(message)
        stamps = [moved[frame] for frame in self.chain() if frame in moved]
        return self.attitude(max(stamps) or time) if stamps else None
