"""The whole chain around the built-in simulator. Ctrl-C ends it."""

from launch.actions import Shutdown
from launch.launch_description import LaunchDescription

from uav_tracking.config import changed
from uav_tracking.ros.launching import Launch, argument, describe, keep_on_this_machine, picture_profile


def actions(launch: Launch) -> list:
    chosen = {"seed": launch["seed"], "simulator.camera.output": launch["camera"], "map": launch.config.map or "town"}
    launch.config = changed(launch.config, {name: value for name, value in chosen.items() if value})
    return [
        *keep_on_this_machine(),
        *launch.stages(detector=launch.config.simulator.camera.output == "pictures"),
        launch.ours("autopilot"),
        launch.ours("simulator", additional_env=picture_profile(), respawn=False, on_exit=Shutdown()),
        *launch.onlookers(),
    ]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        argument("seed", "", "Another route, wind, traffic and sensor errors"),
        argument("camera", "", "pictures for the real detector, or modelled detections, in place of params_file's"),
        params="sim.yaml",
        use_sim_time=True,
    )
