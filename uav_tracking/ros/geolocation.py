"""The `geolocation` node: boxes to places on the ground."""

from typing import Any

from uav_tracking.chain import build
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.tracking import Calibration, Target
from uav_tracking.ros import topics
from uav_tracking.ros.memory import Recall
from uav_tracking.ros.node import StageNode, run


def attach(node: StageNode) -> Any:
    """Returns the stage."""
    node.declare("rig", "geolocation")
    stage = build("geolocation", node.config, node.site)
    node.drive("geolocation", stage, without=(Detections, Calibration, Target))
    node.give(topics.FIX, topics.ESTIMATE, topics.FOOTPRINT, topics.LOOK_HINT)
    node.give(topics.ORIGIN, topics.FRAME_RESET, topics.CALIBRATION)
    recall = Recall(node, lambda kept: node.say_all(stage.add(kept)))
    node.take(Detections, lambda detections: node.say_all(stage.add(detections) if recall.done() else ()))
    return stage


def main() -> int:
    return run("geolocation", attach)


if __name__ == "__main__":
    raise SystemExit(main())
