"""The `detector` node: pictures to boxes."""

from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

from uav_tracking.detection.drawing import annotated
from uav_tracking.detection.live import LiveDetector
from uav_tracking.errors import BadMessage
from uav_tracking.messages.detection import Detections, LookHint
from uav_tracking.messages.sensors import Picture
from uav_tracking.ros.interfaces import ros_type
from uav_tracking.ros.links import Outlet
from uav_tracking.ros.node import StageNode, run
from uav_tracking.ros.topics import NEWEST, RELIABLE, Progress
from uav_tracking.wire import camera
from uav_tracking.wire.basics import seconds
from uav_tracking.wire.topics import COMPRESSED_IMAGE, DETECTIONS, IMAGE, Topic

DEEP_GREY = ("mono16", "16UC1")
UNREAD = np.empty((0, 0, 3), np.uint8)
REMAPPED = replace(COMPRESSED_IMAGE, name=IMAGE.name)
ANNOTATED = (
    replace(IMAGE, name="uav_tracking/annotated"),
    replace(COMPRESSED_IMAGE, name="uav_tracking/annotated/compressed"),
)


def read_image(message: Any, time: float) -> Picture:
    """Eight-bit pictures are read as in replay, most with no copy. Deeper grey ones go through cv_bridge."""
    if message.encoding not in DEEP_GREY:
        return camera.read_image(message, time)
    from cv_bridge import CvBridge

    try:
        deep = CvBridge().imgmsg_to_cv2(message)
        grey = cv2.normalize(deep, deep, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)  # Few cameras use all sixteen bits.
        return Picture(time, cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    except (TypeError, cv2.error):
        raise BadMessage("image is empty or corrupt") from None


class Pictures:
    """Subscribes to the raw pictures or else the compressed ones: a driver would compress each just for us."""

    def __init__(self, node: StageNode, detector: LiveDetector) -> None:
        self._node, self._detector = node, detector
        self._raw_name = node.resolve_topic_name(IMAGE.name)
        self._compressed_name = node.resolve_topic_name(COMPRESSED_IMAGE.name)
        self._topic: Topic | None = None
        self._subscription = None
        self._offered = self._finished = 0
        self._paced = node.get_parameter("use_sim_time").value
        self._remapped = self._raw_name.endswith("/compressed")  # To spare a radio link.
        node.inputs.expect(REMAPPED if self._remapped else IMAGE)
        self._choose()
        node.every(1.0, self._choose)

    def _choose(self) -> None:
        count = self._node.count_publishers
        if self._remapped:
            topic = REMAPPED
        elif count(self._compressed_name) and not count(self._raw_name):
            topic = COMPRESSED_IMAGE
        else:
            topic = replace(IMAGE, read=read_image)
        if topic != self._topic:
            if self._subscription:
                self._node.destroy_subscription(self._subscription)
            self._topic, self._read = topic, topic.reader()
            self._subscription = self._node.create_subscription(ros_type(topic.type_name), topic.name, self._on, NEWEST)

    def _on(self, message: Any) -> None:
        now = self._node.now()
        self._node.inputs.streams.add(Picture(seconds(message.header.stamp) or now, UNREAD), now)
        self._offered += 1
        self._detector.offer(partial(self._read, message, now), partial(self._finish, self._offered))

    def _finish(self, number: int) -> None:
        self._finished = number
        if self._paced:  # The clock may be standing still for this picture, and then no tick will come.
            self._node.say_later(self.progress(self._node.now()))

    def progress(self, now: float) -> list[Progress]:
        """None while a picture is being worked on, so that simulated time does not run away from it."""
        return [Progress(now, "detector")] if self._finished == self._offered else []


def attach(node: StageNode) -> None:
    node.declare("detector")
    views = [Outlet(node, topic, RELIABLE) for topic in ANNOTATED]

    def publish(picture: Picture, detections: Detections) -> None:
        node.say_later([detections])
        for view in views:
            if view.heard:
                view(Picture(picture.time, annotated(picture.image, detections)))

    detector = LiveDetector(node.config.detector, node.config.method, publish)
    node.cleanup.callback(detector.close)
    node.diagnostics.sources["detector"] = detector.health
    node.take(LookHint, detector.add)
    node.give(DETECTIONS)
    node.tick("detector", 20.0, Pictures(node, detector).progress)


def main() -> int:
    return run("detector", attach)


if __name__ == "__main__":
    raise SystemExit(main())
