"""ROS types by name, so that a node loads only the message packages that it uses."""

import importlib
import os
from functools import cache
from typing import Any

from uav_tracking.errors import UserError


@cache
def ros_type(type_name: str) -> Any:
    """The class of a type such as "std_msgs/msg/Header"."""
    package, kind, name = type_name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.{kind}"), name)
    except ModuleNotFoundError:
        raise missing(package) from None


def missing(package: str, remedy: str = "") -> UserError:
    """`remedy` is another way out than installing it."""
    debian = f"ros-{os.environ.get('ROS_DISTRO', '$ROS_DISTRO')}-{package.replace('_', '-')}"
    return UserError(f"the ROS package {package} is missing: sudo apt install {debian}{remedy and ', or ' + remedy}")


def make(type_name: str, /, **fields: Any) -> Any:
    """The `wire.basics.Make` for rclpy."""
    return ros_type(type_name)(**fields)
