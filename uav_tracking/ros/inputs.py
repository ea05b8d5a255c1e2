"""A node's subscriptions, and what is wrong with them."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile

from uav_tracking.check.streams import StreamWatch
from uav_tracking.geolocation.parameters import RigParameters
from uav_tracking.geometry.camera import Camera
from uav_tracking.messages.sensors import GimbalAttitude
from uav_tracking.ros import graph
from uav_tracking.ros.links import Inlet, now
from uav_tracking.ros.topics import PROGRESS
from uav_tracking.stage import Health
from uav_tracking.wire.topics import Topic

GRAPH_PERIOD = 5.0
NODES_FOUND = "nodes found"
"""How many nodes that run stages DDS has discovered, this one included."""
NO_CLOCK = "use_sim_time is set but /clock stands still: play the bag with --clock, start the simulator, or unset it."


class Inputs:
    def __init__(self, node: Node, rig: RigParameters) -> None:
        self.streams = StreamWatch(())
        self._node = node
        self._topics: list[Topic] = []
        self._needless = {Camera: bool(rig.camera), GimbalAttitude: rig.gimbal_frame == "fixed"}
        self._dropped: Counter[str] = Counter()
        self._mismatches: list[str] = []
        self._last_look = time.monotonic()
        self._last_report = self._clocks()

    def expect(self, topic: Topic) -> None:
        """Watches a topic to which the caller subscribes itself. It tells `streams` of each message."""
        self._topics.append(topic)
        self.streams = StreamWatch([each.gives for each in self._topics if not self._needless.get(each.gives)])

    def listen(self, topic: Topic, qos: QoSProfile, take: Callable[[Any], object]) -> None:
        def heard(message: object) -> None:
            self.streams.add(message, inlet.arrival)
            take(message)

        self.expect(topic)
        inlet = Inlet(self._node, topic, qos, heard, self._dropped)

    def health(self) -> Health:
        before, self._last_report = self._last_report, self._clocks()
        wall, cpu, ros = (new - old for new, old in zip(self._last_report, before, strict=True))
        if time.monotonic() - self._last_look > GRAPH_PERIOD:
            self._last_look = time.monotonic()
            self._mismatches = graph.faults(self._node, self._topics)
        streams = self.streams.health(now(self._node)) if ros else Health((NO_CLOCK,))
        found = self._node.count_publishers(self._node.resolve_topic_name(PROGRESS.name))
        values = {"CPU share": cpu / wall, NODES_FOUND: found, **streams.values}
        return Health((*self._mismatches, *streams.warnings), self._dropped, values)

    def _clocks(self) -> tuple[float, float, float]:
        return time.monotonic(), time.process_time(), now(self._node)
