"""Each stage's health on `diagnostics`, and new warnings in the log."""

import re
from collections.abc import Callable

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node

from uav_tracking.ros.convert.health import write_health
from uav_tracking.ros.interfaces import make
from uav_tracking.ros.topics import DIAGNOSTICS
from uav_tracking.stage import Health

PATIENCE = 5
"""Reports that a warning must last before it is logged. Most pass while the other nodes start."""


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self.sources: dict[str, Callable[[], Health]] = {}
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS.name, 10)
        self._lasted: dict[str, int] = {}

    def report(self) -> None:
        healths = {name: source() for name, source in self.sources.items()}
        node = self._node.get_fully_qualified_name()
        message = DiagnosticArray(status=[write_health(make, node, name, health) for name, health in healths.items()])
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
        self._log([warning for health in healths.values() for warning in health.warnings])

    def _log(self, warnings: list[str]) -> None:
        # A warning is the same one while only its figures change.
        texts = {re.sub(r"[\d.]+", "", warning): warning for warning in warnings}
        self._lasted = {kind: self._lasted.get(kind, 0) + 1 for kind in texts}
        for kind, reports in self._lasted.items():
            if reports == PATIENCE:
                self._node.get_logger().warning(texts[kind])
