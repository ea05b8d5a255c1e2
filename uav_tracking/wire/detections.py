"""`vision_msgs/Detection2DArray`.

What the type has no field for travels as further hypotheses of score zero, after the real one, so that another node
sees just the boxes. Their class names are:

    uav_tracking/carried                   this box is from the appearance tracker
    uav_tracking/unlike                    its colours are not the held vehicle's
    uav_tracking/scanning                  the detector does not know the target's looks
    uav_tracking/size W H                  the picture's size
    uav_tracking/examined L T R B ...      the regions that were examined, if not the whole picture

The last three ride on the first box. Where only a part was examined and nothing found, they ride on an entry of no
size. The box that the detector holds has the id `held`.
"""

from typing import Any

from uav_tracking.errors import BadMessage
from uav_tracking.messages.detection import Box, Detections
from uav_tracking.wire.basics import CAMERA_FRAME, Make, write_header

NOTE = "uav_tracking/"
HELD = "held"
MARKS = ("carried", "unlike")


def read_detections(message: Any, time: float) -> Detections:
    """Also reads the layouts of ROS 1, Foxy and Galactic."""
    boxes = []
    notes: dict[str, str] = {}
    for detection in message.detections:
        classes = []
        for result in detection.results:
            hypothesis = getattr(result, "hypothesis", result)
            label = hypothesis.class_id if hasattr(hypothesis, "class_id") else str(hypothesis.id)
            if label.startswith(NOTE):
                name, _, text = label.removeprefix(NOTE).partition(" ")
                notes[name] = text
            else:
                classes.append((hypothesis.score, label))
        marks = {mark: notes.pop(mark) == "" for mark in MARKS if mark in notes} if notes else {}
        if classes or not detection.results:
            score, label = max(classes, default=(1.0, "car"))
            box = detection.bbox
            centre = getattr(box.center, "position", box.center)
            held = getattr(detection, "id", "") == HELD
            boxes.append(Box(centre.x, centre.y, box.size_x, box.size_y, score, label, box.center.theta, held, **marks))
    if not notes:
        return Detections(time, tuple(boxes))
    try:
        examined, size = _regions(notes.get("examined")), _size(notes.get("size"))
    except ValueError:
        raise BadMessage("detections carry an unreadable note") from None
    return Detections(time, tuple(boxes), examined, size, "scanning" in notes)


def _regions(text: str | None) -> Any:
    if text is None:
        return None
    numbers = map(float, text.split())
    return tuple(zip(numbers, numbers, numbers, numbers, strict=True))


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    width, height = map(int, text.split())
    return width, height


def write_detections(make: Make, detections: Detections) -> Any:
    header = write_header(make, detections.time, CAMERA_FRAME)
    notes = ["scanning"] if detections.scanning else []
    if detections.size:
        notes.append("size {} {}".format(*map(int, detections.size)))
    if detections.examined is not None:
        notes.append(" ".join(["examined", *(f"{edge:g}" for region in detections.examined for edge in region)]))

    def results(labels: list[tuple[str, float]], notes: list[str]) -> list[Any]:
        return [
            make(
                "vision_msgs/msg/ObjectHypothesisWithPose",
                hypothesis=make("vision_msgs/msg/ObjectHypothesis", class_id=label, score=float(score)),
            )
            for label, score in labels + [(NOTE + note, 0.0) for note in notes]
        ]

    entries = [
        make(
            "vision_msgs/msg/Detection2D",
            header=header,
            results=results(
                [(box.label, box.score)], [mark for mark in MARKS if getattr(box, mark)] + notes * (not index)
            ),
            bbox=_bounding_box(make, box),
            id=HELD if box.held else "",
        )
        for index, box in enumerate(detections.boxes)
    ]
    if not entries and detections.examined is not None:
        entries.append(make("vision_msgs/msg/Detection2D", header=header, results=results([], notes)))
    return make("vision_msgs/msg/Detection2DArray", header=header, detections=entries)


def _bounding_box(make: Make, box: Box) -> Any:
    position = make("vision_msgs/msg/Point2D", x=float(box.u), y=float(box.v))
    centre = make("vision_msgs/msg/Pose2D", position=position, theta=float(box.angle))
    return make("vision_msgs/msg/BoundingBox2D", center=centre, size_x=float(box.width), size_y=float(box.height))
