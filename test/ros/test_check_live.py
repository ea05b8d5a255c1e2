import subprocess
import sys
import time

import pytest

rclpy = pytest.importorskip("rclpy")

from rclpy.parameter import Parameter  # noqa: E402

from uav_tracking.roads.town import town, town_mission  # noqa: E402
from uav_tracking.ros.dds import private_domain  # noqa: E402
from uav_tracking.ros.interfaces import make, ros_type  # noqa: E402
from uav_tracking.ros.topics import RELIABLE, STREAM  # noqa: E402
from uav_tracking.simulation.parameters import SimulatorParameters  # noqa: E402
from uav_tracking.simulation.simulator import Simulator  # noqa: E402
from uav_tracking.wire import topics  # noqa: E402
from uav_tracking.wire.basics import write_header  # noqa: E402


@pytest.fixture
def node():
    with private_domain():
        context = rclpy.Context()
        context.init()
        node = rclpy.create_node("aircraft", namespace="uav1", context=context)
        yield node
        node.destroy_node()
        context.shutdown()


def check_while_flying(node, names, *options, start=None):
    """Publishes a simulated flight in real time, on `names` by topic. With `start`, on simulated time."""
    publishers = {
        topic: node.create_publisher(ros_type(topic.type_name), name, STREAM) for topic, name in names.items()
    }
    clock = node.create_publisher(ros_type("rosgraph_msgs/msg/Clock"), "/clock", STREAM) if start else None
    begun = time.time()
    simulator = Simulator(SimulatorParameters(), town(), town_mission(), start=start or begun, blackouts=[])
    command = [sys.executable, "-m", "uav_tracking", "check", "--namespace", "uav1", "--duration", "5", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as check:
        while check.poll() is None:
            time.sleep(0.02)
            sensed = simulator.advance(simulator.start + time.time() - begun)
            if clock:
                clock.publish(make("rosgraph_msgs/msg/Clock", clock=write_header(make, simulator.time, "").stamp))
            for message in sensed:
                if (topic := topics.topic_of(message)) in publishers:
                    publishers[topic].publish(topics.write(make, topic, message, simulator.time))
        return check.returncode, " ".join(check.stdout.read().split())


def test_sound_inputs_on_simulated_time_pass(node):
    sound = (topics.POSE, topics.IMU, topics.GPS, topics.GIMBAL_STATUS, topics.CAMERA_INFO, topics.DETECTIONS)
    names = {topic: topic.name for topic in sound} | {topics.CAMERA_INFO: "usb/info"}
    status, output = check_while_flying(node, names, "--remap", "camera/camera_info:=usb/info", start=500.0)
    # A loaded machine drops best-effort messages, which is rightly reported.
    faults = [fault for fault in output.split("Fault: ")[1:] if not fault.startswith("Slow")]
    assert faults == [] and status == ("Fault: " in output)
    assert "calibration /uav1/usb/info" in output
    assert "of a simulated flight" in output and "geolocation" in output


def test_mismatches_silences_and_a_missing_clock_are_named(node):
    node.create_subscription(ros_type(topics.POSE.type_name), topics.POSE.name, print, RELIABLE)
    node.create_publisher(ros_type("std_msgs/msg/String"), topics.GPS.name, STREAM)
    node.set_parameters([Parameter("use_sim_time", value=True)])
    names = {topics.POSE: topics.POSE.name, topics.CAMERA_INFO: "usb/info", topics.JOINTS: topics.JOINTS.name}
    status, output = check_while_flying(node, names, "--no-timing")
    assert status == 1
    for words in (
        "QoS mismatch: /uav1/aircraft cannot hear /uav1/aircraft on /uav1/mavros/local_position/pose: subscribe best",
        "Type mismatch: /uav1/aircraft publishes /uav1/mavros/global_position/global as std_msgs/msg/String",
        "No /clock, yet use_sim_time is set on /uav1/aircraft",
        "Nothing publishes it. These have its type: /uav1/usb/info",
        "It has a publisher, which sends nothing",
        "No pictures on camera/image_raw",
    ):
        assert words in output
