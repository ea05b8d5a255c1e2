from types import SimpleNamespace

import pytest
from support import bags

from uav_tracking.errors import BadMessage
from uav_tracking.messages.detection import Box, Detections, PixelSelection
from uav_tracking.messages.sensors import Attitude, GpsFix, Pose, SensorReport
from uav_tracking.messages.tracking import PointSelection
from uav_tracking.wire import topics
from uav_tracking.wire.bag.types import known_types, make

BOXES = (
    Box(10.0, 20.0, 30.0, 15.0, 0.75, "van", 0.5, held=True, carried=True),
    Box(1.0, 2.0, 3.0, 4.0, 0.5, unlike=True),
)
MESSAGES = [
    Pose(bags.EPOCH + 0.25, (1.0, 2.0, 3.0), (0.5, 0.5, -0.5, 0.5)),
    Attitude(2.5, (0.5, 0.5, -0.5, 0.5)),
    GpsFix(2.5, -30.0, -51.0, 12.0),
    GpsFix(2.5, 0.0, 0.0, 0.0, valid=False),
    bags.CAMERA,
    SensorReport(2.5, "north gate"),
    PixelSelection(2.5, 640.0, 360.0),
    PointSelection(2.5, -4.0, 9.0),
    Detections(2.5, ()),
    Detections(2.5, BOXES, size=(1280, 720)),
    Detections(2.5, BOXES, ((0.0, 0.0, 192.0, 192.5), (300.0, 40.0, 492.0, 232.0)), (1280, 720)),
    Detections(2.5, (), ((0.0, 0.0, 192.0, 192.0),), (1280, 720)),
    Detections(2.5, (), ()),
    Detections(2.5, BOXES, scanning=True),
]


@pytest.mark.parametrize("message", MESSAGES)
def test_messages_survive_serialisation(message):
    topic, store = topics.topic_of(message), known_types()
    data = store.serialize_cdr(topics.write(make, topic, message, 1.0), topic.type_name)
    assert topic.reader()(store.deserialize_cdr(data, topic.type_name), 99.0) == message


@pytest.mark.parametrize(
    ("topic", "start"),
    [(topics.DETECTIONS, "RIHS01_214274120007f4a6"), (topics.GIMBAL_STATUS, "RIHS01_9d9469b2a70c1003")],
)
def test_foreign_types_have_the_real_packages_hashes(topic, start):
    assert known_types().hash_rihs01(topic.type_name).startswith(start)


def test_other_nodes_see_just_the_boxes():
    message = topics.write(make, topics.DETECTIONS, Detections(1.0, BOXES, ((0, 0, 9, 9),), (64, 48)), 1.0)
    assert [entry.results[0].hypothesis.class_id for entry in message.detections] == ["van", "car"]
    assert all(extra.hypothesis.score == 0 for entry in message.detections for extra in entry.results[1:])
    assert topics.write(make, topics.DETECTIONS, Detections(1.0, (), None, (64, 48)), 1.0).detections == []


def test_detections_of_ros_1_take_their_best_class():
    box = SimpleNamespace(center=SimpleNamespace(x=1.0, y=2.0, theta=0.0), size_x=3.0, size_y=4.0)
    results = [SimpleNamespace(id=7, score=0.25), SimpleNamespace(id=2, score=0.5)]
    message = SimpleNamespace(detections=[SimpleNamespace(bbox=box, results=results)])
    assert topics.DETECTIONS.read(message, 1.0).boxes == (Box(1.0, 2.0, 3.0, 4.0, 0.5, "2"),)


def test_a_source_that_never_stamps_is_timed_on_arrival_and_a_lost_stamp_is_dropped():
    read = topics.POSE.reader()
    unstamped, stamped = (topics.write(make, topics.POSE, Pose(time, (0, 0, 0), (0, 0, 0, 1)), 0) for time in (0, 5))
    assert read(unstamped, 4.5).time == 4.5
    assert read(stamped, 5.5).time == 5.0
    with pytest.raises(BadMessage, match="no stamp"):
        read(unstamped, 6.5)
