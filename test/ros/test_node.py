"""What every node does, on real rclpy."""

import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pytest

pytest.importorskip("rclpy")

from rclpy.parameter import Parameter
from support.live import wait

from uav_tracking.config import NODES
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.messages.detection import PixelSelection
from uav_tracking.messages.sensors import Pose, Wind
from uav_tracking.messages.tracking import Estimate, Footprint, Origin, Target, TrackState
from uav_tracking.ros import geolocation, planner, recovery, topics
from uav_tracking.ros.dds import private_domain
from uav_tracking.ros.interfaces import make, ros_type
from uav_tracking.ros.links import Outlet
from uav_tracking.ros.markers import Markers
from uav_tracking.ros.node import open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.stage import Health
from uav_tracking.wire import topics as wire


@pytest.fixture(autouse=True)
def domain():
    with private_domain():
        yield


def given(*assignments):
    return open_node("test", ["--ros-args", *(word for each in assignments for word in ("-p", each))])


class Thinker:
    """A stage that takes wind, and thinks until it is told to stop."""

    inputs = (Wind,)

    def __init__(self, failure=None):
        self.thinking, self.go_on, self.taken, self.failure = threading.Event(), threading.Event(), [], failure

    def add(self, message):
        self.taken.append(message)
        return ()

    def advance(self, now):
        if self.failure:
            raise self.failure
        self.thinking.set()
        self.go_on.wait()
        return ()

    def health(self):
        return Health()


def test_parameters_are_declared_from_their_one_declaration():
    with given("planner.height:=80") as node:
        planner.attach(node)
        descriptor = node.describe_parameter("planner.height")
        assert node.get_parameter("planner.height").value == node.config.planner.height == 80.0
        assert descriptor.description.endswith("[m]")
        assert descriptor.floating_point_range[0].from_value == 10
        assert not node.set_parameters([Parameter("planner.height", value=90.0)])[0].successful
        assert not node.has_parameter("detector.weights")


@pytest.mark.parametrize(
    ("name", "assignment", "message"),
    [
        *((name, "planner.hieght:=80", "the nearest is planner.height") for name in NODES),
        ("planner", "planner.height:=-5", "planner.height must be from 10"),
        ("prediction", "map:=nowhere.osm", "nowhere.osm does not exist"),
        ("detector", "seed:=1", "weights"),
    ],
)
def test_a_mistake_ends_a_node_with_a_message(name, assignment, message):
    command = [sys.executable, "-m", f"uav_tracking.ros.{name}", "--ros-args", "-p", assignment]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_a_slow_stage_holds_up_nothing_and_misses_nothing():
    thinker, heard = Thinker(), []
    with given() as node:
        node.drive_aside("thinker", thinker)
        node.cleanup.callback(thinker.go_on.set)
        node.take(Wind, heard.append)
        wind = Outlet(node, topics.WIND, topics.RELIABLE)
        wait(node, lambda: thinker.thinking.is_set() and wind.heard)
        node.every(0.01, lambda: wind(Wind(node.now(), (1.0, 2.0))))
        wait(node, lambda: len(heard) >= 20)
        assert not thinker.taken
        thinker.go_on.set()
        wait(node, lambda: len(thinker.taken) >= 20)
        assert thinker.taken[:20] == heard[:20]


def test_a_failure_on_a_stages_thread_ends_the_node():
    with given() as node, pytest.raises(ZeroDivisionError):
        node.drive_aside("thinker", Thinker(ZeroDivisionError()))
        wait(node, lambda: False)


def test_the_halves_of_a_pair_are_joined_by_stamp_though_one_is_lost():
    heard = []
    with given() as node:
        node.listen(topics.FOOTPRINT, topics.RELIABLE, heard.append)
        polygons = node.create_publisher(ros_type(topics.POLYGON), topics.FOOTPRINT.name, 10)
        cameras = node.create_publisher(ros_type(topics.FOOTPRINT.rest_type_name), topics.FOOTPRINT.rest_name, 10)
        wait(node, lambda: polygons.get_subscription_count() and cameras.get_subscription_count())
        parts = [topics.FOOTPRINT.write(make, Footprint(t, np.eye(3) * t, np.full(3, t))) for t in (1.0, 2.0, 3.0)]
        for index in (0, 1, 2):
            polygons.publish(parts[index].main)
        for index in (0, 2):
            cameras.publish(parts[index].rest)
        wait(node, lambda: len(heard) == 2)
    assert [(each.time, each.polygon[0, 0], each.camera[0]) for each in heard] == [(1, 1, 1), (3, 3, 3)]


def test_a_selection_with_no_stamp_means_now_even_after_a_stamped_one():
    heard = []
    with given() as node:
        node.take(PixelSelection, heard.append)
        operator = Outlet(node, wire.SELECT_PIXEL, topics.RELIABLE)
        wait(node, lambda: operator.heard)
        before = node.now()
        operator(PixelSelection(5.0, 1.0, 2.0))
        operator(PixelSelection(0.0, 640.0, 360.0))
        wait(node, lambda: len(heard) == 2)
    assert heard[0] == PixelSelection(5.0, 1.0, 2.0)
    assert heard[1].time >= before and (heard[1].u, heard[1].v) == (640, 360)


def collected(node, type_name, name, qos=topics.RELIABLE):
    messages = []
    node.create_subscription(ros_type(type_name), name, messages.append, qos)
    return messages


def test_recovery_gives_the_targets_place_and_state_and_says_searching_when_estimates_stop():
    with given() as node:
        recovery.attach(node)
        fixes = collected(node, topics.NAV_SAT_FIX, "uav_tracking/target/gps")
        words = collected(node, "std_msgs/msg/String", "uav_tracking/target/state", topics.LATCHED)
        node.say(Origin(1.0, LocalFrame(50.0, 8.0), 100.0))
        estimate = Estimate(0.0, TrackState.TRACKING, 1, np.array([0.0, 111.195, 2]), np.zeros(2), np.eye(4))
        node.every(0.1, lambda: (fixes and words) or node.say(replace(estimate, time=node.now())))
        wait(node, lambda: fixes and [word.data for word in words][-2:] == ["tracking", "searching"])
    assert (fixes[0].latitude, fixes[0].longitude, fixes[0].altitude) == pytest.approx((50.001, 8.0, 102.0), abs=1e-6)


def test_markers_draw_the_roads_and_the_mission_in_the_autopilots_frame():
    with given("map:=town") as node:
        Markers(node)
        roads = node.site.roads
        drawn = collected(node, "visualization_msgs/msg/MarkerArray", "uav_tracking/markers")
        node.say(Origin(1.0, LocalFrame(*roads.frame.to_global([100.0, 0.0])), 0.0))
        node.say(Pose(1.0, (0.0, 0.0, 70.0), (0, 0, 0, 1)))
        node.say(Target(1.0, TrackState.COASTING, 1, np.array([5.0, 6, 0]), np.zeros(2), np.eye(4)))
        wait(node, lambda: any(len(each.markers) > 2 for each in drawn))
    markers = {marker.ns: marker for each in drawn for marker in each.markers}
    assert {"roads", "start", "goals", "fence", "target"} <= set(markers)
    assert (markers["target"].text, markers["target"].pose.position.x) == ("coasting", 5)
    points = np.array([(point.x + 100, point.y) for point in markers["roads"].points])
    assert np.linalg.norm(points[::50, None] - roads.points, axis=-1).min(axis=1).max() < 0.1


def test_diagnostics_name_a_missing_clock():
    healths = {}
    with given("use_sim_time:=true") as node:
        node.listen(topics.DIAGNOSTICS, topics.RELIABLE, healths.update)
        wait(node, lambda: healths)
    assert "/clock stands still" in healths["test node"].warnings[0]


def test_diagnostics_name_silent_inputs_and_count_what_is_dropped():
    healths = {}
    with given() as node:
        geolocation.attach(node)
        node.listen(topics.DIAGNOSTICS, topics.RELIABLE, healths.update)
        infos = node.create_publisher(ros_type(wire.CAMERA_INFO.type_name), wire.CAMERA_INFO.name, 1)
        poses = Outlet(node, wire.POSE, topics.STREAM)
        node.every(0.1, lambda: infos.publish(make(wire.CAMERA_INFO.type_name)))
        node.every(0.1, lambda: poses(Pose(node.now(), (np.nan, 0, 0), (0, 0, 0, 1))))
        wait(node, lambda: len(healths) == 2 and all(health.dropped for health in healths.values()))
    assert list(healths["test node"].dropped) == ["camera is not calibrated"]
    assert "No gimbal on" in healths["test node"].warnings[0]
    assert any("not finite" in reason for reason in healths["geolocation"].dropped), healths


def test_a_node_ends_cleanly_on_ctrl_c_twice():
    healths = {}
    with Nodes({}, use_sim_time=False) as nodes, open_node("test", nodes.arguments) as node:
        nodes.start("all_in_one")
        node.listen(topics.DIAGNOSTICS, topics.RELIABLE, healths.update)
        wait(node, lambda: {"geolocation", "recovery", "prediction", "planner"} <= set(healths), nodes)
        process = nodes.processes["all_in_one"]
        process.send_signal(signal.SIGINT)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
        assert "Traceback" not in nodes.output("all_in_one")


def test_the_simulator_refuses_to_run_beside_mavros():
    with Nodes({}) as nodes, open_node("mavros", nodes.arguments) as node:
        node.create_publisher(ros_type("mavros_msgs/msg/State"), "mavros/state", topics.LATCHED)
        nodes.start("simulator")
        wait(node, lambda: nodes.processes["simulator"].poll())
        assert "MAVROS, or another simulator, is running" in nodes.output("simulator")
