"""Finding the right topics, and putting arrivals on the stamps' clock."""

from dataclasses import replace

import pytest
from support import bags

from uav_tracking.errors import UserError
from uav_tracking.geometry.frames import from_euler
from uav_tracking.messages.sensors import Attitude, GpsFix, Pose
from uav_tracking.wire.bag.flight import Flight

FLIGHT = bags.flight(4.0)
RECORDS = bags.records(FLIGHT)


def on(topic, kind, **changes):
    changed = [(arrival, replace(message, **changes)) for arrival, message in FLIGHT if type(message) is kind]
    return [(topic, arrival, message) for _, arrival, message in bags.records(changed)]


def sources(folder, records, **options):
    with Flight(bags.write_bag(folder / "bag", records), **options) as flight:
        return {role: topic.name for role, topic in flight.sources.items()}


def test_any_namespace(tmp_path):
    found = sources(tmp_path, bags.records(FLIGHT, "/fleet/uav_tracking"))
    assert found["pose"] == "/fleet/uav_tracking/mavros/local_position/pose"
    assert len(found) == 6


def test_topics_of_other_names_are_found_by_type(tmp_path):
    renamed = [(f"/{message.__msgtype__.rpartition('/')[2]}", time, message) for _, time, message in RECORDS]
    found = sources(tmp_path, renamed)
    assert (found["pose"], found["IMU"], found["GPS"], len(found)) == ("/PoseStamped", "/Imu", "/NavSatFix", 6)


def test_our_nodes_outputs_setpoints_and_other_devices_are_never_taken_for_the_aircraft(tmp_path):
    others = [
        *on("/uav_tracking/target/gps", GpsFix),
        *on("/base_station/fix", GpsFix, lat=47.0, lon=8.0),
        *on("/camera/imu", Attitude, enu_from_body=from_euler(0, 0.7, 1.0)),
    ]
    assert {"GPS", "IMU"}.isdisjoint(sources(tmp_path, bags.without(RECORDS, "global", "imu") + others))
    others = on("/uav_tracking/fix", Pose) + on("/mavros/setpoint_position/local", Pose)
    with pytest.raises(UserError, match="the aircraft's pose"):
        sources(tmp_path / "second", bags.without(RECORDS, "local_position") + others)


def test_two_aircraft_need_a_choice(tmp_path):
    both = bags.records(FLIGHT, "/uav1") + bags.records(FLIGHT, "/uav2")
    with pytest.raises(UserError, match=r"/uav1/mavros/local_position/pose, /uav2/.*--topic"):
        sources(tmp_path, both)
    assert all(name.startswith("/uav2/") for name in sources(tmp_path / "second", both, chosen=["uav2"]).values())
    with pytest.raises(UserError, match="--topic /uav3"):
        sources(tmp_path / "third", both, chosen=["uav3"])


def test_what_one_aircraft_lacks_is_not_borrowed_from_another(tmp_path):
    both = bags.records(FLIGHT, "/uav1") + bags.without(bags.records(FLIGHT, "/uav2"), "global")
    assert "GPS" not in sources(tmp_path, both, chosen=["uav2"])


@pytest.mark.parametrize(
    ("absent", "remedy"), [("camera_info", "--camera"), ("gimbal", "rig.gimbal_frame"), ("detections", "image_raw")]
)
def test_a_missing_topic_is_named_with_its_remedy_and_the_topics_there_are(tmp_path, absent, remedy):
    with pytest.raises(UserError, match=f"(?s){remedy}.*/mavros/imu/data +80 messages  sensor_msgs/msg/Imu"):
        sources(tmp_path, bags.without(RECORDS, absent))


def test_arrivals_are_on_the_stamps_clock(tmp_path):
    played = bags.records(bags.shifted(FLIGHT, 100 - bags.EPOCH, arrivals_too=False))
    with Flight(bags.write_bag(tmp_path / "bag", played)) as flight:
        arrivals = [arrival for arrival, _ in flight.messages()]
    assert arrivals == pytest.approx([arrival - bags.EPOCH + 100 for arrival, _ in FLIGHT], abs=0.01)


def test_a_part_of_the_flight_keeps_a_calibration_published_once(tmp_path):
    with Flight(bags.write_bag(tmp_path / "bag", RECORDS)) as flight:
        first, *rest = [message for _, message in flight.messages(1.0, 2.0)]
    assert first == bags.CAMERA
    assert (rest[0].time - bags.EPOCH, rest[-1].time - bags.EPOCH) == pytest.approx((1.0, 1.95))
