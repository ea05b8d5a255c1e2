"""What the launch files share. Only they import this, since it needs launch_ros."""

import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    SetEnvironmentVariable,
    UnsetEnvironmentVariable,
)
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from uav_tracking.config import Config, changed, load
from uav_tracking.detection.parameters import SIMULATED
from uav_tracking.errors import UserError
from uav_tracking.parameters import declarations
from uav_tracking.ros import dds, topics
from uav_tracking.ros.interfaces import missing
from uav_tracking.wire import autopilot, gimbal_commands
from uav_tracking.wire import topics as wire

PACKAGE = "uav_tracking"
OVERRIDES = {
    "map": ("map", "Road map file, or town"),
    "terrain": ("terrain", "Terrain file"),
    "mission": ("mission", "Mission GeoJSON"),
    "weights": ("detector.weights", "The detector's model"),
    "method": ("method", "default or paper"),
}
"""Launch arguments that set a parameter."""
SENSED = (
    *(wire.POSE, wire.IMU, wire.GPS, wire.JOINTS, wire.GIMBAL_STATUS, wire.CAMERA_INFO, topics.WIND, topics.HOME),
    *(wire.SENSOR_REPORT, wire.SELECT_PIXEL, wire.SELECT_POINT),
)
"""What the stages take from outside, besides pictures or boxes."""
SAID = (
    *(wire.DETECTIONS, topics.FIX, topics.TARGET, topics.FOOTPRINT, topics.PLAN, topics.CALIBRATION, topics.ORIGIN),
    *(autopilot.STATE, autopilot.SETPOINT, autopilot.STATUS_TEXT),
    *(gimbal_commands.MANAGER_COMMAND, gimbal_commands.JOINT_COMMAND),
)
"""What else is worth recording."""
MAVROS_PLUGINS = [
    *("sys_status", "sys_time", "command", "param", "imu", "local_position", "global_position", "home_position"),
    *("wind_estimation", "rc_io", "setpoint_raw", "gimbal_control"),
]
BUILT_IN = (("map", "town"), ("detector.weights", SIMULATED))
RESPAWN_DELAY = 1.0


def argument(name: str, default: str | bool | None, meaning: str) -> DeclareLaunchArgument:
    """With a default of None it is required."""
    return DeclareLaunchArgument(
        name, default_value=str(default).lower() if isinstance(default, bool) else default, description=meaning
    )


def describe(
    actions: Callable[["Launch"], list[Any]], *own: DeclareLaunchArgument, params: str, use_sim_time: bool
) -> LaunchDescription:
    """A launch file with the usual arguments and its `own`. `params` is the default parameter file, in config/."""
    usual = [
        argument("namespace", "", "Namespace of every node and topic"),
        argument("params_file", str(share(PACKAGE) / "config" / params) if params else "", "Parameters, as YAML"),
        argument("use_sim_time", use_sim_time, "Go by /clock"),
        argument("use_composition", False, "Run the five stages in one process, all_in_one"),
        argument("use_respawn", True, "Start a node again if it ends"),
        argument("log_level", "info", "debug, info, warn or error"),
        argument("record", "", "Folder in which to record a new bag"),
        argument("record_pictures", False, "Record the compressed pictures too"),
        argument("rviz", False, "Open RViz"),
        *(argument(name, "", f"{meaning}, in place of params_file's") for name, (_, meaning) in OVERRIDES.items()),
    ]
    return LaunchDescription([*usual, *own, OpaqueFunction(function=lambda context: actions(Launch(context)))])


def share(package: str, remedy: str = "") -> Path:
    """A package's folder. `remedy` is another way out than installing it."""
    try:
        return Path(get_package_share_directory(package))
    except PackageNotFoundError:
        raise missing(package, remedy) from None


def picture_profile() -> dict[str, str]:
    """The environment of a process that publishes raw pictures."""
    return _profile(dds.PICTURES)


def _profile(file: str) -> dict[str, str]:
    """A profile of the user's own is left alone."""
    if any(name in os.environ for name in dds.PROFILE_VARIABLES):
        return {}
    return {dds.PROFILE_VARIABLE: str(share(PACKAGE) / "config" / file)}


def keep_on_this_machine() -> list[Any]:
    """So that simulated or recorded topics cannot reach an aircraft on the same network."""
    return [SetEnvironmentVariable(*dds.LOOPBACK), *map(UnsetEnvironmentVariable, dds.OUTWARD)]


def _require_files(config: Config) -> None:
    """A node that lacks one would end, and be started again, for ever."""
    files = {"map": config.map, "terrain": config.terrain, "mission": config.mission}
    files |= {"rig.camera": config.rig.camera, "detector.weights": config.detector.weights}
    for name, file in files.items():
        if file and (name, file) not in BUILT_IN and not Path(file).expanduser().exists():
            raise UserError(f"{name} is {file}, which does not exist")


class Launch:
    """One run's arguments, and the actions that follow from them. A wrong parameter stops it before any node starts."""

    def __init__(self, context: Any) -> None:
        self._arguments: Mapping[str, str] = context.launch_configurations
        self.namespace = self["namespace"].strip("/")
        given = {parameter: self[name] for name, (parameter, _) in OVERRIDES.items() if self[name]}
        self.config: Config = changed(load(self["params_file"]), given)
        share("vision_msgs")
        share("mavros_msgs")

    def __getitem__(self, name: str) -> str:
        return self._arguments[name]

    def flag(self, name: str) -> bool:
        if self[name].lower() not in ("true", "false", "1", "0"):
            raise UserError(f"{name} must be true or false, not {self[name]!r}")
        return self[name].lower() in ("true", "1")

    def topic(self, name: str) -> str:
        return "/" + "/".join(filter(None, (self.namespace, name)))

    def node(
        self,
        package: str,
        executable: str,
        *parameters: Any,
        under: str = "",
        arguments: Iterable[str] = (),
        **more: Any,
    ) -> Node:
        """Any package's node, in the namespace or `under` it. `more` goes to launch_ros's `Node`."""
        share(package)
        return Node(
            package=package,
            executable=executable,
            namespace="/".join(filter(None, (self.namespace, under))),
            parameters=[*parameters, {"use_sim_time": self.flag("use_sim_time")}],
            arguments=[*arguments, "--ros-args", "--log-level", self["log_level"]],
            **{"output": "screen", "respawn": self.flag("use_respawn"), "respawn_delay": RESPAWN_DELAY, **more},
        )

    def ours(self, executable: str, **more: Any) -> Node:
        """Every node gets all the values, so that one under a stage's name in the file reaches `all_in_one` too."""
        values = {name: value for name, declared, value in declarations(self.config) if value != declared.default}
        return self.node(
            PACKAGE, executable, *([values] if values else []), **{"additional_env": _profile(dds.SMALL), **more}
        )

    def stages(self, detector: bool = True) -> list[Node]:
        """The five stages, or four if the boxes come from elsewhere."""
        if not detector:
            self.config = changed(self.config, {"detector.weights": ""})
        elif not self.config.detector.weights:
            raise UserError("the detector has no model: give weights:=DIR, a folder made by `uav-tracking export`")
        _require_files(self.config)
        if self.flag("use_composition"):
            return [self.ours("all_in_one")]
        names = ["detector"] * detector + ["geolocation", "recovery", "prediction", "planner"]
        return [self.ours(name) for name in names]

    def mavros(self, fcu_url: str, gcs_url: str = "", remedy: str = "") -> Node:
        """With only the plugins that are used, which spares the board."""
        settings = share("mavros", remedy) / "launch" / "px4_config.yaml"
        share("mavros_extras", remedy)
        link = {"fcu_url": fcu_url, "gcs_url": gcs_url, "plugin_allowlist": MAVROS_PLUGINS}
        return self.node("mavros", "mavros_node", str(settings), link, under="mavros")

    def onlookers(self) -> list[Any]:
        """The recorder and RViz, if they were asked for."""
        actions = [self._recorder()] if self["record"] else []
        if self.flag("rviz"):
            view = share(PACKAGE) / "config" / "uav_tracking.rviz"
            share("rviz2", "leave out rviz:=true")
            actions.append(self.node("rviz2", "rviz2", arguments=["-d", str(view)], respawn=False))
        return actions

    def _recorder(self) -> ExecuteProcess:
        share("ros2bag", "leave out record:=")
        wanted = [*SENSED, *SAID, *[wire.COMPRESSED_IMAGE] * self.flag("record_pictures")]
        names = [*(topic.name for topic in wanted), "diagnostics", "uav_tracking/simulator/truth"]
        pattern = "^({})$".format("|".join(re.escape(self.topic(name)) for name in names))
        # A board with no clock battery may start at the same second twice.
        bag = Path(self["record"]).expanduser() / f"{time.strftime('%Y-%m-%d_%H-%M-%S')}_{os.urandom(2).hex()}"
        command = ["ros2", "bag", "record", "--output", str(bag), "--regex", pattern]
        return ExecuteProcess(cmd=command + ["--use-sim-time"] * self.flag("use_sim_time"), output="screen")
