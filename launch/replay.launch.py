"""The stages on a recorded flight, through `ros2 bag play`. It ends with the bag.

Only the inputs are played, so recorded outputs never mix with new ones, and no recorded command is sent again. There is
no autopilot node. With weights the pictures are played, and otherwise the recorded boxes.
"""

from pathlib import Path

from launch.actions import ExecuteProcess, Shutdown
from launch.launch_description import LaunchDescription

from uav_tracking.errors import UserError
from uav_tracking.ros.launching import SENSED, Launch, argument, describe, keep_on_this_machine, picture_profile, share
from uav_tracking.wire.topics import COMPRESSED_IMAGE, DETECTIONS, IMAGE


def actions(launch: Launch) -> list:
    bag = Path(launch["bag"]).expanduser()
    if not bag.exists():
        raise UserError(f"the bag {bag} does not exist")
    share("ros2bag", "use `uav-tracking replay`, which needs no ROS")
    detect = bool(launch.config.detector.weights)
    played = [*SENSED, *((IMAGE, COMPRESSED_IMAGE) if detect else (DETECTIONS,))]
    command = ["ros2", "bag", "play", str(bag), "--clock", "50", "--rate", launch["rate"], "--delay", launch["delay"]]
    command += ["--topics", *(launch.topic(topic.name) for topic in played)]
    player = ExecuteProcess(cmd=command, output="screen", additional_env=picture_profile(), on_exit=Shutdown())
    return [*keep_on_this_machine(), *launch.stages(detector=detect), player, *launch.onlookers()]


def generate_launch_description() -> LaunchDescription:
    return describe(
        actions,
        argument("bag", None, "The recorded flight; give its topics' namespace as namespace"),
        argument("rate", "1.0", "Speed of play"),
        argument("delay", "5.0", "Seconds for the nodes to start before it plays"),
        params="",
        use_sim_time=True,
    )
