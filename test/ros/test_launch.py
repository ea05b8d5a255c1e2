"""The launch files under the real `ros2 launch`, wherever it is installed."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("launch_ros", reason="needs a ROS 2 installation: PyPI has no launch_ros")

from ament_index_python.packages import get_packages_with_prefixes
from launch.launch_context import LaunchContext
from support.live import wait

from uav_tracking.messages.autopilot import FlightState
from uav_tracking.messages.tracking import Target, TrackState
from uav_tracking.ros import topics
from uav_tracking.ros.dds import LOOPBACK, PROFILE_VARIABLES, private_domain
from uav_tracking.ros.launching import keep_on_this_machine
from uav_tracking.ros.node import open_node
from uav_tracking.wire.autopilot import STATE

LOCAL = ("ROS_DOMAIN_ID", LOOPBACK[0], "ROS_LOG_DIR")


@pytest.fixture
def launch(workspace, tmp_path):
    """Starts `ros2 launch` as a terminal does, in a process group of its own."""
    started = []

    def start(name, *arguments):
        environment = workspace | {key: os.environ[key] for key in LOCAL}
        environment = {key: value for key, value in environment.items() if key not in PROFILE_VARIABLES}
        with (tmp_path / "output").open("w") as output:
            command = ["ros2", "launch", "uav_tracking", f"{name}.launch.py", *arguments]
            options = {"stdout": output, "stderr": output, "stdin": subprocess.DEVNULL, "start_new_session": True}
            started.append(subprocess.Popen(command, cwd=tmp_path, env=environment, **options))
        return started[-1]

    def ended(process):
        return process.wait(120), Path(tmp_path / "output").read_text()

    start.ended = ended
    with private_domain():
        yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def interrupt(launch, process, nodes):
    os.killpg(process.pid, signal.SIGINT)
    status, output = launch.ended(process)
    assert status == 0, output
    assert output.count("process has finished cleanly") == nodes, output
    assert "Traceback" not in output and "[ERROR]" not in output, output


@pytest.mark.parametrize("name", ["onboard", "sitl", "sim", "replay"])
def test_it_loads_and_has_the_usual_arguments(launch, name):
    status, output = launch.ended(launch(name, "--show-args"))
    assert status == 0, output
    for argument in ("namespace", "params_file", "use_sim_time", "use_respawn", "use_composition", "log_level"):
        assert f"'{argument}'" in output


@pytest.mark.parametrize(
    ("package", "words"),
    [
        ("mavros", ["onboard", "weights:=simulated"]),
        ("usb_cam", ["onboard", "weights:=simulated", "use_mavros:=false"]),
        ("ros2bag", ["replay", "bag:=."]),
        ("ros2bag", ["sim", "record:=bags"]),
        ("rviz2", ["sim", "rviz:=true"]),
        ("ros_gz_bridge", ["sitl"]),
    ],
)
def test_a_missing_package_is_named_before_anything_starts(launch, package, words):
    if package in get_packages_with_prefixes():
        pytest.skip(f"{package} is installed")
    status, output = launch.ended(launch(*words))
    assert status == 1
    assert "is missing: sudo apt install ros-" in output
    assert package in output or words == ["sitl"]
    assert "process started" not in output


def test_a_simulation_does_not_follow_the_shells_settings_to_other_machines(monkeypatch):
    monkeypatch.setattr(os, "environ", dict.fromkeys(("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"), "127.0.0.1"))
    context = LaunchContext()
    for action in keep_on_this_machine():
        action.execute(context)
    assert context.environment == dict([LOOPBACK])


def test_a_misspelt_parameter_is_refused_before_anything_starts(launch, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**:\n  ros__parameters:\n    limits:\n      cieling: 100.0\n")
    status, output = launch.ended(launch("sim", "params_file:=mine.yaml"))
    assert status == 1
    assert "the nearest is limits.ceiling" in output
    assert "process started" not in output


def test_a_missing_file_is_named_before_anything_starts(launch):
    status, output = launch.ended(launch("sim", "mission:=nowhere.geojson"))
    assert status == 1
    assert "mission is nowhere.geojson, which does not exist" in output
    assert "process started" not in output


@pytest.mark.parametrize(
    ("arguments", "nodes"),
    [([], 7), (["use_composition:=true", "camera:=detections"], 3)],
    ids=["separate", "composed"],
)
def test_sim_flies_a_closed_loop_in_a_namespace_and_ends_cleanly(launch, arguments, nodes):
    process, said = launch("sim", "namespace:=uav1", *arguments), {}
    with open_node("watcher", ["--ros-args", "-r", "__ns:=/uav1"]) as node:
        node.listen(STATE, topics.RELIABLE)
        for kind in (FlightState, Target):
            node.take(kind, lambda message: said.update({type(message): message}))

        def closed():
            assert process.poll() is None, launch.ended(process)[1]
            return len(said) == 2 and (said[FlightState].mode, said[Target].state) == ("OFFBOARD", TrackState.TRACKING)

        wait(node, closed)
        since = said[Target].time
        wait(node, lambda: closed() and said[Target].time > since + 10)
    interrupt(launch, process, nodes)


def test_onboard_starts_the_flight_nodes_with_the_autopilot_disabled(launch):
    process, health = launch("onboard", "weights:=simulated", "use_mavros:=false", "use_camera:=false"), {}
    with open_node("watcher", []) as node:
        node.listen(topics.DIAGNOSTICS, topics.RELIABLE, health.update)
        wait(node, lambda: process.poll() or len([name for name in health if name.endswith(" node")]) == 7)
    assert health["autopilot"].values["state"] == "disabled"
    interrupt(launch, process, 6)
