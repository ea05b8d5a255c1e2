"""`make gazebo`: follows the car in headless Gazebo for two minutes, through the real nodes, and judges the track."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from flight import GAZEBO_START, GazeboFlight
from session import gazebo, install

from uav_tracking.config import load
from uav_tracking.parameters import declarations
from uav_tracking.roads.town import town
from uav_tracking.ros.demo import exit_status, fly

ROOT = Path(__file__).resolve().parents[2]
GAZEBO = Path(sys.prefix) / "gazebo"
DURATION = 145.0
"""Two minutes, and the time that the car spends in the tunnel and behind buildings."""
LARGEST_MEAN_ERROR = 3.0
LEAST_FOLLOWED = 120.0
STAND_IN = {
    "simulator.camera.output": "pictures",
    "simulator.biases": 0.0,  # Gazebo's ground is level and its gimbal true. The autopilot's drift and noise remain.
    "simulator.gimbal.frame": "north",
    "simulator.real_time_factor": 10.0,
}


def judge(track: Path, car_path: np.ndarray) -> bool:
    """Against Gazebo's own record of the car. Unlike the report's error, this one takes in the rows that coast."""
    rows = np.genfromtxt(track, delimiter=",", names=True, dtype=None, encoding="utf-8", ndmin=1)
    rows = rows[rows["state"] != "searching"]
    if not len(rows):
        print("The car was never followed.")
        return False
    times = rows["time"] - GAZEBO_START
    truth = np.column_stack([np.interp(times, car_path[:, 0], car_path[:, axis]) for axis in (1, 2)])
    errors = np.hypot(*(town().frame.to_local(np.column_stack([rows["lat"], rows["lon"]])) - truth).T)
    steps = np.diff(times)
    followed = steps[steps < 0.5].sum()
    print("\n| Flight, s | Followed, s | Mean error, m | 95th percentile | Worst |\n|---|---|---|---|---|")
    cells = (f"{error:.2f}" for error in (errors.mean(), np.percentile(errors, 95), errors.max()))
    print(f"| {DURATION:g} | {followed:.1f} | {' | '.join(cells)} |")
    return followed >= LEAST_FOLLOWED and errors.mean() <= LARGEST_MEAN_ERROR


def main() -> int:
    out = ROOT / "out" / "gazebo"
    config = load(ROOT / "config" / "sitl.yaml")
    values = {name: value for name, declared, value in declarations(config) if value != declared.default} | STAND_IN
    install(GAZEBO)
    print(f"Flying {DURATION:g} simulated seconds in Gazebo.", flush=True)
    with tempfile.TemporaryDirectory() as scratch, gazebo(GAZEBO, Path(scratch)) as world:
        fly(values, partial(GazeboFlight, world), DURATION, out, "Gazebo")
    return 0 if judge(out / "track.csv", np.array(world.car_path)) else 1


if __name__ == "__main__":
    raise SystemExit(exit_status("gazebo", main))
