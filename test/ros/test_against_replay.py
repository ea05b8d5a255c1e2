"""The nodes, as separate processes, give the track that `replay` gives."""

import math
import time
from collections import deque

import numpy as np
import pytest

pytest.importorskip("rclpy")

from support.live import wait

from uav_tracking.cli import main
from uav_tracking.messages.sensors import GimbalAttitude
from uav_tracking.messages.tracking import Target
from uav_tracking.ros import topics
from uav_tracking.ros.interfaces import make, ros_type
from uav_tracking.ros.node import open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.ros.simulator import keep_pace
from uav_tracking.wire import topics as wire
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.basics import write_header

SECONDS, STEP = 60.0, 0.05
STAGES = ("geolocation", "recovery", "prediction", "planner")


def live_track(bag, method):
    """Plays the start of the bag, as fast as the nodes keep up."""
    with Flight(bag) as flight:
        waiting = deque(flight.messages(0.0, SECONDS))
    gimbal = wire.topic_of(next(message for _, message in waiting if isinstance(message, GimbalAttitude)))
    targets, now, end = [], waiting[0][0], waiting[-1][0]
    with Nodes({"method": method}) as nodes, open_node("player", nodes.arguments) as node:
        nodes.start(*STAGES)
        pace = keep_pace(node, STAGES, 10.0, math.inf)
        clock = node.create_publisher(ros_type("rosgraph_msgs/msg/Clock"), "/clock", 1)
        node.give(wire.POSE, wire.IMU, wire.GPS, gimbal, wire.CAMERA_INFO, wire.DETECTIONS, qos=topics.STREAM)
        node.take(Target, targets.append)

        def step():
            nonlocal now
            now += STEP * pace.allows(now, STEP, time.monotonic())
            while waiting and waiting[0][0] < now:
                node.say(waiting.popleft()[1])
            if pace.started:
                clock.publish(make("rosgraph_msgs/msg/Clock", clock=write_header(make, now, "").stamp))

        node.every(0.01, step)
        wait(node, lambda: now >= end, nodes)
    return np.array([(target.time, *target.position[:2]) for target in targets])


@pytest.mark.parametrize(("flight", "method"), [("horsens", "default"), ("east_cowes", "paper")])
def test_the_live_track_is_within_20_cm_of_replays(shared, tmp_path, flight, method):
    bag = shared / "data" / "flights" / flight / "bag"
    assert main(["replay", str(bag), "--out", str(tmp_path), "--end", str(SECONDS), "--method", method]) == 0
    replayed = np.genfromtxt(tmp_path / "track.csv", delimiter=",", names=True)
    live = live_track(bag, method)
    live = live[(live[:, 0] >= replayed["time"][0]) & (live[:, 0] <= replayed["time"][-1])]
    expected = np.c_[tuple(np.interp(live[:, 0], replayed["time"], replayed[axis]) for axis in ("east", "north"))]
    distance = np.linalg.norm(live[:, 1:] - expected, axis=1).mean()
    print(f"{len(live)} of {len(replayed)} rows, {distance:.4f} m apart")
    assert len(live) > 0.9 * len(replayed)
    assert distance < 0.2
