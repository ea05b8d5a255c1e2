"""`map`, `sim`, `replay` and `check` on small and large inputs, and the time to start."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

DATA = Path(__file__).resolve().parents[2] / "shared/data"
MEASURE = """
import resource, subprocess, sys
code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(code, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e3)
"""
OWN_INPUTS = {
    "None": "--help",
    "The built-in town": "map town --out town.npz",
    "120 s over the town": "sim --out town --duration 120",
    "That flight, with truth and the map": "replay town/bag --out again --truth town/truth.csv --map town.npz",
    "That flight": "check town/bag",
    "20 s of 720p pictures": "sim --out drawn --duration 20 --weights simulated",
    "Those pictures, through the detector": "replay drawn/bag --out again --weights simulated",
    "Those pictures": "check drawn/bag --weights simulated",
}
SHARED_INPUTS = {
    "Singapore: XML, 509 nodes": "map data/maps/singapore_one_north.osm --out singapore.npz",
    "Monaco: 23,339 buildings, and terrain": (
        "map data/maps/monaco.osm.pbf --terrain data/terrain/monaco_srtm_N43E007.hgt.zip --out monaco.npz"
    ),
    "120 s over Monaco": "sim --out monaco --duration 120 --map monaco.npz",
    "That flight, with Monaco": "replay monaco/bag --out again --map monaco.npz",
    "Porto: 63,959 nodes": "map data/maps/porto_portugal.osm.pbf --out porto.npz",
    "120 s over Porto": "sim --out porto --duration 120 --map porto.npz",
    "That flight, with Porto": "replay porto/bag --out again --map porto.npz",
    "43 s from a real aircraft, ROS 1": "check data/bags/alfa_fixed_wing_mavros_2018-09-11-14-41-38.bag",
    "1000 s in traffic": "check data/flights/kuwana_traffic/bag",
}


def measured(*words: object, folder: Path | None = None) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of `uav-tracking` with these arguments, on one thread, start-up included."""
    # Through a small process, because a child's peak starts from its parent's.
    line = [sys.executable, "-c", MEASURE, sys.executable, "-m", "uav_tracking", *map(str, words)]
    threads = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    run = subprocess.run(line, cwd=folder, env=os.environ | threads, capture_output=True, text=True, check=True)
    code, seconds, peak = map(float, run.stdout.split())
    if code and run.stderr:  # `check` also exits with 1 when it finds a fault in the flight, but says so on stdout.
        raise SystemExit(run.stderr)
    return seconds, peak


def main() -> None:
    print("| Input | Command | CPU, s | Peak, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "data").symlink_to(DATA)
        for name, line in (OWN_INPUTS | SHARED_INPUTS if DATA.is_dir() else OWN_INPUTS).items():
            seconds, peak = measured(*line.split(), folder=Path(scratch))
            print(f"| {name} | `{line.split()[0]}` | {seconds:.2f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
