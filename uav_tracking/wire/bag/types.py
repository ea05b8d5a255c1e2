"""ROS message types for bags: those that a bag lacks, and decoding and building messages."""

from collections.abc import Callable
from functools import cache, partial
from itertools import takewhile
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

FOREIGN_TYPES = {
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection2D": (
        "std_msgs/Header header; ObjectHypothesisWithPose[] results; BoundingBox2D bbox; string id"
    ),
    "vision_msgs/msg/Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
    "mavros_msgs/msg/GimbalDeviceAttitudeStatus": (
        "std_msgs/Header header; uint8 target_system; uint8 target_component; uint16 flags; geometry_msgs/Quaternion q;"
        "float32 angular_velocity_x; float32 angular_velocity_y; float32 angular_velocity_z; uint32 failure_flags"
    ),
    "mavros_msgs/msg/GimbalManagerSetAttitude": (
        "uint8 target_system; uint8 target_component; uint32 flags; uint8 gimbal_device_id; geometry_msgs/Quaternion q;"
        "float32 angular_velocity_x; float32 angular_velocity_y; float32 angular_velocity_z"
    ),
}
UNREAD = {"sensor_msgs/msg/Imu": "angular_velocity", "sensor_msgs/msg/JointState": "velocity"}
"""In the most frequent messages, the field from which on nothing is used. Decoding stops there."""


@cache
def known_types() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for name, fields in FOREIGN_TYPES.items():
        store.register(get_types_from_msg("\n".join(field.strip() for field in fields.split(";")), name))
    return store


@cache
def decoder(type_name: str, definition: str, encoding: str) -> Callable[[Any], Any]:
    """From bytes to a message, by the bag's own `.msg` definition where it has one."""
    try:
        types = get_types_from_msg(definition, type_name) if definition else {}
    except TypesysError:
        types = {}
    if types and encoding != "ros1":
        constants, fields = types[type_name]
        types[type_name] = constants, list(takewhile(lambda field: field[0] != UNREAD.get(type_name), fields))
    store = get_typestore(Stores.EMPTY) if types else known_types()
    store.register(types)
    if encoding == "ros1":
        return partial(store.deserialize_ros1, typename=type_name)
    # Not `deserialize_cdr`, which refuses the stale bytes that older recorders leave after a message.
    layout = store.get_msgdef(type_name)
    by_order = {0: layout.deserialize_cdr_be, 1: layout.deserialize_cdr_le}
    return lambda data: by_order[data[1]](data[4:], 0, layout.cls, store)[0]


def make(type_name: str, /, **fields: Any) -> Any:
    """The `Make` for bags."""
    build, defaults, dtypes = _recipe(type_name)
    for name, dtype in dtypes:
        if name in fields:
            fields[name] = np.asarray(fields[name], dtype)
    return build(**defaults | fields)


@cache
def _recipe(type_name: str) -> tuple[Callable[..., Any], dict[str, Any], list[tuple[str, str]]]:
    """A type's class, its fields' defaults, and the type of each array of numbers."""
    defaults: dict[str, Any] = {}
    dtypes = []
    fields: Any = known_types().fielddefs[type_name][1]
    for name, (kind, detail) in fields:
        if kind == Nodetype.NAME:
            defaults[name] = make(detail)
        elif kind == Nodetype.BASE:
            defaults[name] = "" if detail[0] == "string" else 0
        elif detail[0][0] == Nodetype.BASE and (dtype := detail[0][1][0]) != "string":
            defaults[name] = np.zeros(detail[1] if kind == Nodetype.ARRAY else 0, dtype)
            dtypes.append((name, dtype))
        else:
            defaults[name] = []
    if type_name == "geometry_msgs/msg/Quaternion":
        defaults["w"] = 1.0
    return known_types().types[type_name], defaults, dtypes
