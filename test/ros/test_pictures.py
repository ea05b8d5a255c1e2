"""The detector node's pictures, in and out."""

import array

import numpy as np
import pytest

pytest.importorskip("rclpy")

from support.live import wait

from uav_tracking.errors import BadMessage
from uav_tracking.messages.sensors import Picture
from uav_tracking.ros import topics
from uav_tracking.ros.dds import private_domain
from uav_tracking.ros.detector import ANNOTATED, attach, read_image
from uav_tracking.ros.interfaces import make
from uav_tracking.ros.links import Outlet
from uav_tracking.ros.node import open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.wire import topics as wire


def test_sixteen_bit_pictures_go_through_cv_bridge():
    data = array.array("B", np.array([[1000, 1200, 2000]] * 2, "<u2").tobytes())
    message = make(wire.IMAGE.type_name, height=2, width=3, step=6, encoding="mono16", data=data)
    assert read_image(message, 1.0).image.tolist() == [[[0] * 3, [51] * 3, [255] * 3]] * 2
    message.height = 3
    with pytest.raises(BadMessage):
        read_image(message, 1.0)


@pytest.mark.parametrize("topic", [wire.IMAGE, wire.COMPRESSED_IMAGE], ids=["raw", "compressed"])
def test_720p_pictures_come_back_as_boxes_and_annotated_once_someone_listens(topic):
    detections, annotated, grey = [], [], np.full((720, 1280, 3), 90, np.uint8)
    with (
        Nodes({"detector.weights": "simulated"}, use_sim_time=False) as nodes,
        open_node("camera", nodes.arguments) as node,
    ):
        nodes.start("detector")
        camera = Outlet(node, topic, topics.NEWEST)
        node.every(0.2, lambda: camera(Picture(node.now(), grey)))
        node.listen(wire.DETECTIONS, topics.STREAM, detections.append)
        node.listen(ANNOTATED[1], topics.RELIABLE, annotated.append)
        wait(node, lambda: len(detections) >= 3 and annotated, nodes)
    assert {(each.size, each.boxes) for each in detections if each.size} <= {((1280, 720), ())}
    assert annotated[0].image.shape == grey.shape


def test_pictures_remapped_to_the_compressed_topic_are_no_type_mismatch(monkeypatch):
    monkeypatch.setattr("uav_tracking.ros.inputs.GRAPH_PERIOD", 0.0)
    words = ["--ros-args", "-p", "detector.weights:=simulated", "-r", "camera/image_raw:=camera/image_raw/compressed"]
    detections = []
    with private_domain(), open_node("detector", words) as node:
        attach(node)
        camera = Outlet(node, wire.COMPRESSED_IMAGE, topics.NEWEST)
        node.every(0.1, lambda: camera(Picture(node.now(), np.full((90, 160, 3), 90, np.uint8))))
        node.take(wire.DETECTIONS.gives, detections.append)
        wait(node, lambda: detections)
        assert not [warning for warning in node.inputs.health().warnings if "mismatch" in warning]
