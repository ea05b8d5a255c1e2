"""`uav-tracking replay` on a flight worked out by hand: its inputs and options."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest
from support import bags

from uav_tracking.geometry.frames import from_euler, multiply
from uav_tracking.messages.detection import Box, Detections, PixelSelection
from uav_tracking.messages.sensors import GimbalAttitude, GimbalFrame, GpsFix, Picture
from uav_tracking.wire import sensors
from uav_tracking.wire.bag.types import make
from uav_tracking.wire.basics import write_header, write_quaternion

FLIGHT = bags.flight(8.0)
RECORDS = bags.records(FLIGHT)
GIMBAL = [(arrival, message.time) for arrival, message in FLIGHT if type(message) is GimbalAttitude]
TWO_CARS = bags.flight(8.0, (bags.car, bags.other_car))
CAMERA_FILE = """image_width: 1280
image_height: 720
camera_matrix: {rows: 3, cols: 3, data: [1000, 0, 640, 0, 1000, 360, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [0, 0, 0, 0, 0]}
"""


def follows(result, where=bags.car, since=3.0):
    assert result.code == 0, result.said
    for table in (result.track, result.trajectory):
        settled = table["time"] > bags.EPOCH + since
        assert settled.sum() >= 5
        assert bags.misses(table, where)[settled].mean() < 1.5
    return True


def link(time, parent, child, q):
    transform = make("geometry_msgs/msg/Transform", rotation=write_quaternion(make, q))
    header = write_header(make, time, parent)
    stamped = make("geometry_msgs/msg/TransformStamped", header=header, child_frame_id=child, transform=transform)
    return make("tf2_msgs/msg/TFMessage", transforms=[stamped])


def parameters(folder, **values):
    (folder / "rig.yaml").write_text(json.dumps({"/**": {"ros__parameters": {"rig": values}}}))
    return folder / "rig.yaml"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_car_is_where_it_was_put(replay, tmp_path, method):
    result = replay(RECORDS, "--method", method, "--truth", bags.write_truth(tmp_path / "truth.csv"))
    assert follows(result)
    header = "time,lat,lon,east,north,up,v_east,v_north,sigma_east,sigma_north,state"
    assert ",".join(result.track) == ",".join(result.trajectory) == header
    last = {name: values[-1] for name, values in result.track.items()}
    assert (last["east"], last["north"]) == pytest.approx(bags.car(last["time"] - bags.EPOCH)[:2], abs=1.5)
    assert (last["v_east"], last["v_north"], last["state"]) == (
        pytest.approx(8, abs=0.5),
        pytest.approx(0, abs=0.5),
        "tracking",
    )
    assert max(np.diff(table["time"]).max() for table in (result.track, result.trajectory)) < 0.21
    assert list(result.metrics["errors"]) == ["direct", "ekf", "lwr", "bezier", "track", "trajectory"]
    seen = result.track["state"] == "tracking"
    assert result.metrics["errors"]["track"]["mean_m"] == pytest.approx(
        bags.misses(result.track)[seen].mean(), abs=0.02
    )
    assert (result.metrics["losses"], result.metrics["warnings"]) == (0, [])


def test_pointing_from_mavros_in_each_frame(replay):
    def pointed(frame, turn):
        angles = [(arrival, time, *bags.pan_tilt(time - bags.EPOCH)) for arrival, time in GIMBAL]
        messages = [
            (at, GimbalAttitude(time, frame, from_euler(0, tilt, pan + turn))) for at, time, pan, tilt in angles
        ]
        return bags.records(messages)

    rest, heading = bags.without(RECORDS, "gimbal"), pointed(GimbalFrame.HEADING, 0.0)
    assert follows(replay(rest + heading))
    assert follows(replay(rest + pointed(GimbalFrame.NORTH, -math.pi / 2)))
    assert follows(
        replay(rest + [("/mavros/mount_control/orientation", time, status.q) for _, time, status in heading])
    )


def test_pointing_from_tf(replay):
    records = [("/tf_static", bags.EPOCH, link(0, "lens", "camera_optical", (-0.5, 0.5, -0.5, 0.5)))]
    for arrival, time in GIMBAL:
        pan, tilt = bags.pan_tilt(time - bags.EPOCH)
        records.append(("/tf", arrival, link(time, "base_link", "lens", from_euler(0, tilt, pan))))
        records.append(("/tf", arrival, link(time, "map", "base_link", from_euler(0, 0, 1))))
    assert follows(replay(bags.without(RECORDS, "gimbal") + records, "--start", 1), since=4)


def test_a_fixed_camera_from_parameters_or_tf_static(replay, tmp_path, monkeypatch):
    pan, tilt = bags.pan_tilt(4.0)
    monkeypatch.setattr(bags, "pan_tilt", lambda _: (pan, tilt))
    records = bags.without(bags.records(bags.flight(8.0)), "gimbal")
    mount = {"mount_yaw_deg": math.degrees(pan), "mount_pitch_deg": math.degrees(tilt)}
    assert follows(replay(records, "--config", parameters(tmp_path, gimbal_frame="fixed", **mount)))
    body_from_optical = multiply(from_euler(0, tilt, pan), (-0.5, 0.5, -0.5, 0.5))
    assert follows(
        replay([("/tf_static", bags.EPOCH, link(0, "base_link", "camera_optical", body_from_optical)), *records])
    )


def test_no_imu_and_a_calibration_from_a_file(replay, tmp_path):
    (tmp_path / "camera.yaml").write_text(CAMERA_FILE)
    assert follows(replay(bags.without(RECORDS, "imu", "camera_info"), "--camera", tmp_path / "camera.yaml"))


def test_with_no_gps_no_latitude_is_made_up(replay, tmp_path):
    records = bags.without(RECORDS, "global")
    result = replay(records)
    assert {"lat", "lon"}.isdisjoint(result.track)
    assert result.track["east"][-1] == pytest.approx(bags.car(result.track["time"][-1] - bags.EPOCH)[0], abs=1.5)
    assert ("no GPS" in result.said, (result.folder / "trajectory.gpx").exists()) == (True, False)
    assert "--truth needs the aircraft's GPS" in replay(records, "--truth", bags.write_truth(tmp_path / "t.csv")).said


@pytest.mark.parametrize("base", [0.0, bags.EPOCH])
def test_start_and_end_as_seconds_or_stamps(replay, base):
    result = replay(RECORDS, "--start", base + 2, "--end", base + 7)
    assert follows(result, since=4)
    assert 2 <= result.track["time"][0] - bags.EPOCH < 4
    assert 6.5 < result.track["time"][-1] - bags.EPOCH <= 7


def test_a_pixel_or_a_place_at_a_time_picks_the_vehicle_and_the_part(replay):
    records = bags.records(TWO_CARS)
    assert follows(replay(records))
    pixel = "{:.0f},{:.0f}@3".format(*bags.pixel(bags.other_car(3.0), 3.0))
    place = "{:.6f},{:.6f}@3".format(*bags.lat_lon(bags.other_car(3.0)))
    for option in (("--select", pixel), ("--select-point", place)):
        result = replay(records, *option)
        assert follows(result, bags.other_car, since=5)
        assert 2.9 < result.track["time"][0] - bags.EPOCH < 4.5


def test_the_operators_recorded_choice_changes_the_target(replay):
    choice = (bags.EPOCH + 4.2, PixelSelection(bags.EPOCH + 4, *bags.pixel(bags.other_car(4.0), 4.0)))
    result = replay(bags.records([*TWO_CARS, choice]))
    assert follows(result, bags.other_car, since=6)
    assert result.metrics["vehicles"] == 2


def test_truth_from_a_topic_is_not_taken_for_the_aircrafts_gps(replay, tmp_path):
    fixes = [GpsFix(bags.EPOCH + second, *bags.lat_lon(bags.car(second)), 0.0) for second in range(9)]
    truth = [("/car/global_position/global", fix.time, sensors.write_gps(make, fix)) for fix in fixes]
    result = replay(RECORDS + truth, "--truth", "/car/global_position/global")
    assert follows(result)
    assert result.metrics["errors"]["track"]["mean_m"] < 1.5
    apart = replay(RECORDS, "--truth", bags.write_bag(tmp_path / "car", truth))
    assert apart.metrics["errors"] == result.metrics["errors"]


def test_truth_in_gps_time_that_overlaps_the_flight_is_noticed(replay, tmp_path):
    result = replay(bags.records(bags.flight(30.0)), "--truth", bags.write_truth(tmp_path / "t.csv", 30.0, late=18.0))
    assert "in GPS time: subtract 18 s" in result.said


def test_a_map_gives_a_forecast_along_its_road(replay, tmp_path):
    ends = [bags.lat_lon(np.array([east, 0.0]))[::-1] for east in (-500, 2000)]
    road = {"type": "Feature", "properties": {}, "geometry": {"type": "LineString", "coordinates": ends}}
    (tmp_path / "map.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": [road]}))
    result = replay(bags.records(bags.flight(24.0)), "--map", tmp_path / "map.geojson")
    looks = bags.read_table(result.folder / "forecast.csv")
    assert ",".join(looks) == "time,horizon,rank,lat,lon,probability"
    assert np.diff(np.unique(looks["time"])) == pytest.approx(10, abs=0.5)
    assert set(zip(looks["horizon"], looks["rank"], strict=True)) == {(h, r) for h in (10, 30, 60) for r in range(1, 6)}
    best = (looks["rank"] == 1) & (looks["horizon"] == 10)
    assert bags.misses(looks, late=-10)[best][-1] < 50


def test_images_are_used_only_with_weights(replay):
    picture = (bags.EPOCH + 1, Picture(bags.EPOCH + 1, np.zeros((8, 8, 3), np.uint8)))
    records = bags.records([*FLIGHT, picture])
    assert "images" not in replay(records).metrics["sources"]
    assert "give --weights MODEL" in replay(bags.without(records, "detections")).said
    assert "leave out --weights" in replay(RECORDS, "--weights", "simulated").said


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--start", 20), "past the end of the bag, which is 8.0 s long"),
        (("--start", 5, "--end", 4), "must be after --start"),
        (("--select", "2000,100"), "outside the picture, which is 1280×720"),
        (("--select", "9,9@1", "--start", 2), "not between --start and --end"),
        (("--select", "20,20"), "must lie on a detected vehicle"),
        (("--select", "9,9@7.93"), "No picture follows the selection at 7.93 s"),
        (("--select-point", "8.0,47.0"), "Latitude and longitude are swapped"),
        (("--select-point", "-47.0,8.0@2"), "south and west are negative"),
        (("--truth", "absent.csv"), "truth file absent.csv does not exist"),
        (("--truth", "/car/fix"), "neither a file nor a NavSatFix topic"),
        (("--camera", "absent.yaml"), "absent.yaml does not exist"),
        (("--map", "town"), "no roads near the flight at 46.9995, 8.0000"),
    ],
)
def test_a_mistake_gets_its_cause_and_writes_nothing(replay, options, words):
    result = replay(RECORDS, *options)
    assert (result.code, words in result.said, result.folder.exists()) == (1, True, False), result.said


@pytest.mark.parametrize("option", ["--select=640", "--select=1,2@soon", "--select=nan,2", "--start=-1", "--end=1:30"])
def test_a_malformed_option_is_refused(replay, capsys, option):
    with pytest.raises(SystemExit):
        replay("bag", option)
    assert "is not" in capsys.readouterr().err


def test_finding_nothing_is_an_error_that_says_what_was_dropped(replay):
    outside = (Box(5000.0, 100.0, 40.0, 20.0, 0.8),)
    flight = [(time, replace(m, boxes=outside) if type(m) is Detections else m) for time, m in FLIGHT]
    result = replay(bags.records(flight))
    assert (result.code, "No vehicle was located in 80 pictures" in result.said, "dropped 80" in result.said) == (
        1,
        True,
        True,
    )


def test_a_calibration_goes_on_top_of_the_rigs_own_file(replay, tmp_path):
    (tmp_path / "camera.yaml").write_text(CAMERA_FILE)
    records, rig = bags.without(RECORDS, "camera_info"), parameters(tmp_path, camera=str(tmp_path / "camera.yaml"))
    first = replay(records, "--config", rig)
    assert follows(replay(records, "--config", rig, "--config", first.folder / "calibration.yaml", out="second"))
