"""The whole chain of frames, on cases worked out on paper. The aircraft is 100 m up, over the origin."""

import math

import numpy as np
import pytest

from uav_tracking.geolocation.parameters import GeolocationParameters, RigParameters
from uav_tracking.geolocation.stage import Geolocation
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import from_euler
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.detection import Box, Detections
from uav_tracking.messages.sensors import GimbalAttitude, GimbalFrame, GpsFix, Pose
from uav_tracking.messages.tracking import Estimate, Fix, Footprint, Origin

DEGREE = 111_194.93
EAST, NORTH, WEST, SOUTH = 0, 90, 180, -90


def look(yaw=EAST, roll=0, pan=0, tilt=45, frame="body", pixel=(640, 360), place=(10, 20), **options):
    """The last message of each kind after two seconds of the same picture."""
    method, terrain = options.pop("method", "paper"), options.pop("terrain", None)
    stage = Geolocation(GeolocationParameters(), RigParameters(**options), method, terrain=terrain)
    stage.add(Camera(1280, 720, 1000, 1000, 640, 360))
    said = []
    for time in 100 + np.arange(20) / 10:
        for message in (
            GpsFix(time, *place, 500.0),
            Pose(time, (0.0, 0.0, 100.0), from_euler(math.radians(roll), 0, math.radians(yaw))),
            GimbalAttitude(time, GimbalFrame(frame), from_euler(0, math.radians(tilt), math.radians(pan))),
            Detections(time, (Box(*pixel, 30, 30, 0.9),)),
        ):
            said += stage.add(message)
    return {type(message): message for message in said}


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ({"yaw": EAST}, (100, 0)),
        ({"yaw": NORTH}, (0, 100)),
        ({"yaw": WEST}, (-100, 0)),
        ({"yaw": SOUTH}, (0, -100)),
        ({"yaw": NORTH, "pan": 90}, (-100, 0)),
        ({"yaw": NORTH, "pan": -90, "tilt": 30}, (100 * math.sqrt(3), 0)),
        # Banked 30° to the left, a lens 15° under the left wing is 45° under the horizon.
        ({"yaw": NORTH, "roll": -30, "pan": 90, "tilt": 15}, (-100, 0)),
        # A stabilised gimbal has taken the bank out already.
        ({"yaw": NORTH, "roll": -30, "pan": 90, "frame": "heading"}, (-100, 0)),
        ({"yaw": WEST, "roll": 25, "pan": -90, "frame": "north"}, (100, 0)),
        ({"yaw": NORTH, "roll": -30, "pan": 90, "tilt": 15, "frame": "heading", "gimbal_frame": "body"}, (-100, 0)),
        # Straight down and heading north, the picture's right is east and its top is north.
        ({"yaw": NORTH, "tilt": 90, "pixel": (840, 260)}, (20, 10)),
        ({"yaw": NORTH, "ground_height": 40.0}, (0, 60)),
        ({"yaw": NORTH, "lever_arm": (2.0, 1.0, -10.0)}, (-1, 92)),
        ({"yaw": NORTH, "mount_yaw_deg": 90.0}, (-100, 0)),
        ({"yaw": NORTH, "tilt": 35, "tilt_offset_deg": 10.0}, (0, 100)),
        ({"yaw": EAST, "heading_bias_deg": 90.0}, (0, 100)),
        ({"yaw": EAST, "tilt": 5, "gimbal_frame": "fixed", "mount_pitch_deg": 45.0}, (100, 0)),
    ],
)
def test_the_fix(case, expected):
    assert look(**case)[Fix].position[:2] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("place", [(60, 10), (-60, -70)])
def test_latitude_and_longitude_in_both_hemispheres(place):
    said = look(yaw=45, place=place)
    side = 100 / math.sqrt(2)
    expected = (place[0] + side / DEGREE, place[1] + 2 * side / DEGREE)
    assert said[Origin].frame.to_global(said[Fix].position[:2]) == pytest.approx(expected, abs=1e-7)
    assert said[Origin].altitude == pytest.approx(400)


@pytest.mark.parametrize("method", ["paper", "default"])
@pytest.mark.parametrize("tilt", [3, 0, -20])
def test_a_ray_near_or_above_the_horizon_gives_no_fix(tilt, method):
    assert Fix not in look(tilt=tilt, method=method)


def test_the_target_stays_put_when_the_camera_swings_away_from_it():
    stage = Geolocation(GeolocationParameters(), RigParameters(), "default")
    stage.add(Camera(1280, 720, 1000, 1000, 640, 360))
    said = []
    for step in range(25):
        time, away = 100 + step / 10, step > 20
        pointing = from_euler(0, math.radians(30), math.pi * away)
        stage.add(Pose(time, (0.0, 0.0, 100.0), from_euler(0, 0, 0)))
        stage.add(GimbalAttitude(time, GimbalFrame.BODY, pointing))
        said += stage.add(Detections(time, () if away else (Box(640, 360, 30, 30, 0.9),)))
    places = np.array([each.position[:2] for each in said if isinstance(each, Estimate)])
    assert abs(places - (100 * math.sqrt(3), 0)).max() < 3


def test_a_shallow_fix_is_least_sure_along_the_ray():
    covariance = look(yaw=NORTH, tilt=20)[Fix].covariance
    assert covariance[1, 1] > 5 * covariance[0, 0] > 0


def test_the_footprint_straight_down():
    polygon = look(yaw=NORTH, tilt=90)[Footprint].polygon
    assert polygon[:, :2] == pytest.approx(np.array([[-64, 36], [64, 36], [64, -36], [-64, -36]]), abs=0.1)


def test_the_footprint_stops_short_of_the_horizon():
    polygon = look(yaw=NORTH, tilt=10)[Footprint].polygon
    assert 170 < polygon[:, 1].min() < polygon[:, 1].max() < 400


@pytest.mark.parametrize("datum", [0.0, 830.0])
def test_a_ray_meets_a_hillside_whatever_the_datum(datum):
    """The ground rises 1 in 4 to the north, so a ray 45° down to a box 0.7 m over it meets it at 99.3 / 1.25."""
    heights = datum + 0.25 * DEGREE * np.array([[0.01], [-0.01]]) * np.ones(2)
    fix = look(yaw=NORTH, method="default", terrain=Terrain(heights, 10.01, 19.99, 0.02, 0.02))[Fix]
    assert fix.position[:2] == pytest.approx((0, 99.3 / 1.25), abs=0.05)
