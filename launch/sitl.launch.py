"""PX4's plane in Gazebo Harmonic, with our gimbal, over the built-in town. Ctrl-C ends it."""

import os
import shutil
import tempfile
from pathlib import Path

from launch.actions import ExecuteProcess, RegisterEventHandler, SetEnvironmentVariable, Shutdown
from launch.event_handlers import OnShutdown
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from uav_tracking.errors import UserError
from uav_tracking.ros.launching import Launch, argument, describe, keep_on_this_machine, picture_profile
from uav_tracking.simulation.gazebo.px4 import PACKAGED, PX4_ENVIRONMENT, find_px4
from uav_tracking.simulation.gazebo.world import CAR, WORLD, write_world


def bridge(launch: Launch) -> Node:
    """From Gazebo to ROS only. PX4 drives the gimbal, as it does on the aircraft."""
    bridged = {
        f"/world/{WORLD}/clock": ("/clock", "rosgraph_msgs/msg/Clock[gz.msgs.Clock"),
        "/camera/image_raw": ("camera/image_raw", "sensor_msgs/msg/Image[gz.msgs.Image"),
        "/camera/camera_info": ("camera/camera_info", "sensor_msgs/msg/CameraInfo[gz.msgs.CameraInfo"),
        f"/model/{CAR}/odometry": ("gazebo/car", "nav_msgs/msg/Odometry[gz.msgs.Odometry"),
    }
    return launch.node(
        "ros_gz_bridge",
        "parameter_bridge",
        arguments=[f"{topic}@{types}" for topic, (_, types) in bridged.items()],
        remappings=[(topic, name) for topic, (name, _) in bridged.items()],
        additional_env=picture_profile(),
    )


def actions(launch: Launch) -> list:
    nodes = [bridge(launch), launch.mavros(launch["fcu_url"]), *launch.stages(), launch.ours("autopilot")]
    nodes += launch.onlookers()
    if not shutil.which("gz"):
        raise UserError("Gazebo is missing: install gz-harmonic, so that `gz sim` runs")
    px4 = find_px4(Path(launch["px4_dir"]).expanduser())
    gui = [ExecuteProcess(cmd=["gz", "sim", "-g"])] if launch.flag("gui") else []

    folder = Path(tempfile.mkdtemp(prefix="uav_tracking_sitl_"))
    server = ["gz", "sim", "-s", "-r", *([] if gui else ["--headless-rendering"]), str(write_world(folder))]
    models = os.pathsep.join(filter(None, (str(px4.models), os.environ.get("GZ_SIM_RESOURCE_PATH"))))
    return [
        *keep_on_this_machine(),
        SetEnvironmentVariable("GZ_IP", "127.0.0.1"),
        SetEnvironmentVariable("GZ_SIM_RESOURCE_PATH", models),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, ignore_errors=True))),
        ExecuteProcess(cmd=server, output="screen", on_exit=Shutdown()),
        *gui,
        ExecuteProcess(
            cmd=[str(px4.program), "-d"], additional_env=PX4_ENVIRONMENT, output="screen", on_exit=Shutdown()
        ),
        *nodes,
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        argument("px4_dir", os.environ.get("PX4_DIR", str(PACKAGED)), "A built PX4-Autopilot checkout, or its package"),
        argument("fcu_url", "udp://127.0.0.1:14540@127.0.0.1:14580", "MAVROS's link to PX4"),
        argument("gui", True, "Open Gazebo's window"),
        params="sitl.yaml",
        use_sim_time=True,
    )
