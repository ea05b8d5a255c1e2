import re
from dataclasses import replace

import numpy as np
import pytest

from uav_tracking.cli import main
from uav_tracking.geometry.camera import Camera
from uav_tracking.messages.autopilot import GimbalCommand
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.sensors import Attitude, GimbalAttitude, GimbalFrame, GpsFix, Picture, Pose
from uav_tracking.roads.town import town, town_mission
from uav_tracking.simulation.parameters import SimulatorParameters
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.wire.bag.writer import BagWriter


@pytest.fixture(scope="module")
def flight():
    simulator = Simulator(SimulatorParameters(pilot="orbit"), town(), town_mission(), start=1000.0)
    return [(1000 + tick / 50, message) for tick in range(600) for message in simulator.advance(1000 + tick / 50)]


@pytest.fixture
def check(flight, tmp_path, capsys):
    """Checks the flight with each message of a kind replaced by `change(seconds, message)`. Returns the faults."""

    def run(kind=None, change=lambda *_: None, options=("--no-timing",)):
        with BagWriter(tmp_path / "bag") as bag:
            for arrival, message in flight:
                bag.add(arrival, change(arrival - 1000, message) if type(message) is kind else message)
        status = main(["check", str(tmp_path / "bag"), *options])
        run.output = " ".join(capsys.readouterr().out.split())
        faults = run.output.split("Fault: ")[1:]
        assert status == bool(faults)
        return faults

    return run


def test_a_sound_flight_has_no_fault_and_its_stages_are_timed(check):
    assert check(options=()) == []
    assert re.search(r"attitude /mavros/imu/data \d+ 25.0 Hz", check.output)
    assert all(f"{stage} " in check.output for stage in ("geolocation", "recovery", "prediction", "planner"))
    assert "The detector was not timed" in check.output


@pytest.mark.parametrize(
    ("kind", "change", "words"),
    [
        (Pose, lambda *_: None, ("lacks the aircraft's pose", "record mavros/local_position/pose")),
        (Camera, lambda *_: None, ("lacks the camera's calibration", "--camera")),
        (GimbalAttitude, lambda at, m: m if m.time % 1 < 0.04 else None, ("Slow gimbal, 1.0 Hz", "mavlink stream")),
        (GimbalAttitude, lambda _, m: replace(m, time=m.time - 900), ("Clocks apart: gimbal", "900.0 s behind")),
        (Detections, lambda _, m: replace(m, time=m.time + 7), ("Clocks apart: detections", "6.9 s ahead", "chrony")),
        (Detections, lambda at, m: m if at < 6 else None, ("No detections for the last 6 s", "detector node")),
        (Attitude, lambda at, m: None if 3 < at < 8 else m, ("No attitude for 5 s",)),
        (Attitude, lambda at, m: replace(m, time=m.time + 5 * (at > 9)), ("stamps jumped (attitude)", "NTP")),
        (GpsFix, lambda _, m: replace(m, valid=False), ("no fix", "open sky")),
    ],
)
def test_each_fault_is_named_once_with_its_remedy(check, kind, change, words):
    (fault,) = check(kind, change)
    assert [word for word in words if word not in fault] == []


def test_a_camera_info_of_zeros_is_no_calibration(check):
    def zeros(_, camera):
        camera = replace(camera)
        object.__setattr__(camera, "fx", 0.0)
        return camera

    (fault,) = check(Camera, zeros)
    assert "12 of 12 messages on /camera/camera_info" in fault and "calibrate the camera" in fault


def test_pictures_must_have_their_calibrations_shape(check):
    (fault,) = check(Detections, lambda _, m: Picture(m.time, np.zeros((48, 64, 3), np.uint8)))
    assert "64×48 but the calibration is for 1280×720" in fault


def test_a_gimbal_that_ignores_its_commands_is_found(check):
    (fault,) = check(GpsFix, lambda _, m: GimbalCommand(m.time, GimbalFrame.NORTH, 0.0, 1.5))
    assert "does not follow its commands" in fault and "MNT_MODE_IN" in fault


def test_an_input_that_can_be_done_without_is_a_note(check):
    assert check(Attitude) == []
    assert "Note: No attitude on mavros/imu/data" in check.output


def test_a_fixed_camera_needs_no_gimbal(check, tmp_path):
    (tmp_path / "fixed.yaml").write_text("/**:\n  ros__parameters:\n    rig.gimbal_frame: fixed\n")
    assert check(GimbalAttitude, options=("--no-timing", "--config", str(tmp_path / "fixed.yaml"))) == []


def test_the_aircrafts_weights_do_not_ask_for_pictures_in_a_bag_of_detections(check, tmp_path, monkeypatch):
    monkeypatch.setattr("uav_tracking.check.timing.SIMULATED_FLIGHT", 2.0)
    (tmp_path / "onboard.yaml").write_text("/**:\n  ros__parameters:\n    detector.weights: simulated\n")
    assert check(options=("--config", str(tmp_path / "onboard.yaml"))) == []
    assert re.search(r"of a simulated flight: .* detector \d", check.output)


def test_pictures_with_no_detector_would_leave_the_stages_idle_so_a_simulated_flight_is_timed(check):
    assert check(Detections, lambda _, m: Picture(m.time, np.zeros((72, 128, 3), np.uint8)), options=()) == []
    assert "of a simulated flight:" in check.output


def test_the_namespace_counts_in_a_bag_too(check, tmp_path, capsys):
    check()
    assert main(["check", str(tmp_path / "bag"), "--namespace", "uav2"]) == 1
    assert "/uav2: the bag has no messages there" in capsys.readouterr().err


def test_a_real_fixed_wings_default_streams_are_too_slow(shared, capsys):
    assert main(["check", str(next((shared / "data" / "bags").glob("alfa*")))]) == 1
    output = capsys.readouterr().out
    assert "Slow pose, 4.1 Hz" in output and "Slow attitude, 2.6 Hz" in output and "/mavros/battery" in output


@pytest.mark.parametrize(
    ("words", "cause"),
    [(["nowhere"], "no bag at"), (["--duration", "nan"], "--duration"), (["bag", "--remap", "a:=b"], "--topic")],
)
def test_a_mistake_gets_a_message(words, cause, capsys):
    assert main(["check", *words]) == 1
    assert cause in capsys.readouterr().err
