import json
import subprocess
import sys

import pytest

pytest.importorskip("rclpy")


def test_the_target_is_followed_lost_and_found_again(tmp_path):
    command = [sys.executable, "-m", "uav_tracking.ros.demo"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    story = [done.stdout.index(event) for event in ("following the target", "target lost", "found again")]
    assert story == sorted(story)
    assert "the real detector ran" in done.stdout
    assert done.stdout.splitlines()[-1] == f"Report: {tmp_path / 'out/demo/report.html'}"
    # Messages race, so how soon the rig is calibrated differs by run. Another vehicle would be tens of metres off.
    errors = json.loads((tmp_path / "out/demo/metrics.json").read_text())["errors"]
    assert errors["track"]["mean_m"] < 15
    assert errors["trajectory"]["mean_m"] < 10
