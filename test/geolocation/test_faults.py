"""Faults in the streams: none may give a confidently wrong position, and what is dropped is counted."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from support.geolocating import follow, record

from uav_tracking.geometry.camera import Camera
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.sensors import Attitude, GimbalAttitude, GpsFix, Pose
from uav_tracking.messages.tracking import Calibration, FrameReset, Origin, Target, TrackState

NAN = math.nan
FAULT = 150
"""The step, of 0.1 s, at which faults begin."""


@cache
def clean():
    changes = {"parked": 10.0, "target.speed": 5.0, "camera.gap_every": 0.0, "gimbal.frame": "body"}
    return follow(record(28.0, seed=6, changes=changes))


def changed(kinds, change, start=FAULT, stop=math.inf, every=1, flight=None):
    """The steps, with each `every`-th message of these kinds replaced by one, a list or None from `change`."""
    steps, count = [], 0
    for number, (time, sensed) in enumerate((flight or clean().flight).steps):
        messages = []
        for message in sensed:
            if isinstance(message, kinds) and start <= number < stop and (count := count + 1) % every == 0:
                message = change(message)
            messages += message if isinstance(message, list) else [message] if message else []
        steps.append((time, messages))
    return steps


def apart(run, shift=(0.0, 0.0), later=0.0):
    """Metres between its rows that claim to be tracking in the last five seconds and the clean run's."""
    reference = clean().of(Target)
    rows = [row for row in run.of(Target)[-50:] if row.state is TrackState.TRACKING]
    assert len(rows) > 40
    times, places = [row.time for row in reference], np.array([row.position[:2] for row in reference])
    expected = np.column_stack([np.interp([row.time - later for row in rows], times, axis) for axis in places.T])
    return np.linalg.norm(np.array([row.position[:2] for row in rows]) - shift - expected, axis=1).mean()


def boxes(**fields):
    return lambda message: replace(message, boxes=tuple(replace(box, **fields) for box in message.boxes))


def fields(**values):
    return lambda message: replace(message, **values)


def later(seconds):
    return lambda message: replace(message, time=message.time + seconds)


@pytest.mark.parametrize(
    ("kind", "change", "reason"),
    [
        (Pose, fields(position=(NAN, 0.0, 0.0)), "position is not finite"),
        (Pose, fields(position=(0.0, math.inf, 0.0)), "position is not finite"),
        (Pose, fields(position=(0.0, 0.0, 0.0)), "position is off the aircraft's path"),
        (Pose, fields(time=0.0), "stamp is zero or not finite"),
        (Pose, later(3600), "stamp is far from the others"),
        (Pose, later(1.5), "stamp is ahead of the others"),
        (Attitude, later(0.8), "stamp is ahead of the others"),
        (Pose, lambda pose: [pose, pose], "pose is late or repeated"),
        (Attitude, fields(enu_from_body=(0.0, 0.0, 0.0, 0.0)), "attitude quaternion is zero or not finite"),
        (Attitude, fields(time=NAN), "stamp is zero or not finite"),
        (Attitude, lambda imu: replace(imu, enu_from_body=tuple(3 * part for part in imu.enu_from_body)), None),
        (GimbalAttitude, fields(frame_from_lens=(NAN, 0.0, 0.0, 1.0)), "gimbal quaternion is zero or not finite"),
        (GimbalAttitude, fields(time=0.0), "gimbal stamp is far from the autopilot's"),
        (GpsFix, fields(valid=False, lat=1.0), "GPS has no fix"),
        (GpsFix, fields(lat=0.0, lon=0.0), "GPS position is not a place"),
        (GpsFix, fields(lat=12.0), None),
        (Detections, boxes(u=NAN), "box is outside the picture"),
        (Detections, boxes(v=-400.0), "box is outside the picture"),
        (Detections, boxes(width=0.0), "box has no size, or is not finite"),
        (Detections, fields(size=(640, 480)), "picture has another shape than its calibration"),
        (Detections, later(-1.0), "picture is late or repeated"),
        (Detections, lambda detections: [detections, detections], "picture is late or repeated"),
    ],
)
def test_one_message_in_ten_spoilt(kind, change, reason):
    run = follow(clean().flight, steps=changed(kind, change, every=10))
    assert apart(run) < 0.5
    assert reason is None or run.chain.health().dropped[reason] > 3
    assert not run.of(FrameReset)
    frame = clean().of(Origin)[-1].frame
    assert max(math.hypot(*frame.to_local([row.frame.lat, row.frame.lon])) for row in run.of(Origin)) < 1.0


def test_messages_out_of_order():
    steps = [(time, sensed[::-1]) for time, sensed in clean().flight.steps]
    assert apart(follow(clean().flight, steps=clean().flight.steps[:FAULT] + steps[FAULT:])) < 0.5


def test_a_reset_of_the_local_frame_moves_the_answer_and_not_the_place_on_earth():
    shift = (140.0, -60.0, 12.0)
    run = follow(
        clean().flight, steps=changed(Pose, lambda pose: replace(pose, position=tuple(np.add(pose.position, shift))))
    )
    (reset,) = run.of(FrameReset)
    assert reset.shift == pytest.approx(shift, abs=0.5)
    assert apart(run, shift[:2]) < 0.5
    ours, theirs = (each.of(Origin)[-1].frame.to_global(each.of(Target)[-1].position[:2]) for each in (run, clean()))
    assert ours == pytest.approx(theirs, abs=1e-5)


@pytest.mark.parametrize("jump", [-500.0, -5.0, 7.0, 1e8])
def test_the_clock_jumps(jump):
    steps = changed((Pose, Attitude, GimbalAttitude, GpsFix, Detections), later(jump))
    run = follow(
        clean().flight,
        steps=[(time + jump * (number >= FAULT), sensed) for number, (time, sensed) in enumerate(steps)],
        hindsight=True,
    )
    assert apart(run, later=jump) < 2.5
    assert {row.identity for row in run.of(Target)} == {1}
    assert (np.diff(run.hindsight.solve().times) > 0).all()


def test_a_looped_bag_is_followed_again_with_what_was_learnt():
    first = clean().flight.steps
    run = follow(clean().flight, steps=first + first[:150])
    second = run.of(Target)[-100:]
    assert {row.state for row in second} == {TrackState.TRACKING}
    errors = clean().flight.errors([row.time for row in second], np.array([row.position for row in second]))
    assert np.linalg.norm(errors, axis=1).mean() < clean().misses(5, 15).mean()


@cache
def long_flight():
    return record(55.0, seed=9, changes={"parked": 0.0, "oncoming": 0.0, "target.speed": 5.0, "camera.gap_every": 0.0})


@pytest.mark.parametrize("kind", [Pose, Attitude, GimbalAttitude, GpsFix, Detections, Camera, object])
def test_an_input_silent_for_thirty_seconds(kind):
    flight = long_flight()
    run = follow(flight, steps=changed(kind, lambda _: None, stop=FAULT + 300, flight=flight))
    rows = run.of(Target)
    during = {row.state for row in rows if 20 < row.time - flight.times[0] < 44}
    assert during == {TrackState.TRACKING if kind in (Attitude, GpsFix, Camera) else TrackState.SEARCHING}
    assert rows[-1].state is TrackState.TRACKING
    assert run.surprises().max() < 5
    assert np.diff([row.time for row in rows]).max() < 1.0


def test_a_gimbal_on_its_own_clock_is_timed_on_arrival():
    run = follow(clean().flight, steps=changed(GimbalAttitude, later(-1.79e9), start=0))
    assert apart(run) < 2.0
    assert any("gimbal's stamps are on another clock" in warning for warning in run.chain.health().warnings)


def test_the_lens_zooms():
    def zoomed(message):
        if isinstance(message, Camera):
            return replace(message, fx=1.2 * message.fx, fy=1.2 * message.fy)
        return [zoomed(lens), replace(message, boxes=tuple(map(enlarged, message.boxes)))]

    def enlarged(box):
        u, v = lens.cx + 1.2 * (box.u - lens.cx), lens.cy + 1.2 * (box.v - lens.cy)
        return replace(box, u=u, v=v, width=1.2 * box.width, height=1.2 * box.height)

    lens = next(message for _, sensed in clean().flight.steps for message in sensed if isinstance(message, Camera))
    assert apart(follow(clean().flight, steps=changed((Camera, Detections), zoomed))) < 0.5


def test_pictures_smaller_than_the_calibration():
    def halved(message):
        small = (
            replace(box, u=box.u / 2, v=box.v / 2, width=box.width / 2, height=box.height / 2) for box in message.boxes
        )
        return replace(message, boxes=tuple(small), size=(640, 360))

    assert apart(follow(clean().flight, steps=changed(Detections, halved))) < 1.5  # Each pixel of noise is worth two.


def test_with_no_calibration_there_is_no_position_and_a_warning():
    run = follow(clean().flight, steps=changed(Camera, lambda _: None, start=0)[:30])
    assert not run.of(Target)
    assert "No camera calibration" in run.chain.health().warnings[0]


def restarted(moved=(0.0, 0.0, 0.0)):
    """A new stage, two seconds after the last one stopped, is handed that one's last words."""
    steps = clean().flight.steps
    before = follow(clean().flight, steps=steps[:FAULT])
    target = before.of(Target)[-1]
    words = [before.of(Calibration)[-1], replace(target, identity=7, position=target.position + moved)]
    return follow(clean().flight, steps=[(steps[FAULT + 20][0], words), *steps[FAULT + 20 :]])


def test_after_a_restart_it_is_on_the_same_vehicle_with_its_calibration():
    run = restarted()
    back = next(row for row in run.of(Target) if row.state is TrackState.TRACKING)
    assert back.time < clean().flight.steps[FAULT + 70][0]
    assert back.identity == 7
    assert apart(run) < 2.0


def test_after_a_restart_it_never_adopts_the_nearest_car():
    assert {row.state for row in restarted(moved=(900.0, 0.0, 0.0)).of(Target)} == {TrackState.SEARCHING}
