"""The default against the paper's method on simulated flights with fresh seeds, and on Monaco's hills."""

import argparse
import sys
from concurrent.futures import Executor, ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "test"))

from support.geolocating import ALONE, KEEPING_PACE, follow, long_road, record  # noqa: E402

from uav_tracking.geolocation.state import BOX_HEIGHT  # noqa: E402
from uav_tracking.geometry.terrain import Terrain, read_terrain  # noqa: E402
from uav_tracking.roads.buildings import Buildings  # noqa: E402
from uav_tracking.roads.graph import RoadMap  # noqa: E402
from uav_tracking.roads.reading import read_map  # noqa: E402

DATA = ROOT.parent / "shared" / "data"
DURATION, SETTLING = 240.0, 120.0
PASS, PASS_SETTLING = 25.0, 3.0
DIVERGED, WORSE = 15.0, 0.5
CASES = {
    "One car": ALONE,
    "Traffic": {},
    "No bias at all": ALONE | {"biases": 0.0, "camera.delay": 0.0},
    "A target that never moves": ALONE | {"target.speed": 0.0},
    "Straight flight": ALONE | {"pilot": "straight"},
    "Straight flight, no bias": ALONE | {"pilot": "straight", "biases": 0.0, "camera.delay": 0.0},
    "Pose and attitude at 4 Hz": ALONE | {"rates.pose": 4.0, "rates.attitude": 4.0},
    "Gimbal feedback at 5 Hz": ALONE | {"rates.gimbal": 5.0},
    "Detections at 2 Hz": ALONE | {"rates.camera": 2.0},
    "A delay of 0.9 s": ALONE | {"camera.delay": 0.9},
    "Keeping pace on a straight road": KEEPING_PACE,
    "The same, no bias": KEEPING_PACE | {"biases": 0.0, "camera.delay": 0.0},
}
FRAMES = ("body", "heading", "north")


def both_methods(changes: dict, seed: int) -> list[float]:
    """The default's mean error, the paper's, and the same two over the last tenth of the flight."""
    duration, settling = (PASS, PASS_SETTLING) if changes.get("pilot") == "straight" else (DURATION, SETTLING)
    roads = long_road() if KEEPING_PACE.items() <= changes.items() else None
    flight = record(duration, seed, changes | {"gimbal.frame": FRAMES[seed % 3]}, roads)
    default, paper = (follow(flight, {"method": method}).misses(settling) for method in ("default", "paper"))
    return [default.mean(), paper.mean(), *(misses[-len(misses) // 10 :].mean() for misses in (default, paper))]


def flights(pool: Executor, first_seed: int, each: int) -> None:
    columns = f"Default, m | Paper, m | Worst default, m | Most over paper, m | Over it by {WORSE} m | Diverged"
    print(f"| Simulated flights | {columns} |\n|---|---|---|---|---|---|---|")
    for number, (case, changes) in enumerate(CASES.items()):
        seeds = range(first_seed + number * each, first_seed + (number + 1) * each)
        default, paper, last, papers_last = np.array(list(pool.map(partial(both_methods, changes), seeds))).T
        worse, diverged = (default > paper + WORSE).sum(), (last > np.maximum(DIVERGED, 2 * papers_last)).sum()
        figures = f"{default.mean():.2f} | {paper.mean():.2f} | {default.max():.2f} | {(default - paper).max():+.2f}"
        print(f"| {case} ({each}) | {figures} | {worse} | {diverged} |", flush=True)


def with_a_control(changes: dict, seed: int) -> list[float]:
    """Mean errors on a straight pass: the paper's method, the default, and the paper's with two true values given."""
    flight = record(PASS, seed, changes | {"gimbal.frame": FRAMES[seed % 3]})
    told = {"method": "paper", "rig.camera_delay": flight.simulator.flaws.delay, "rig.ground_height": BOX_HEIGHT}
    return [follow(flight, values).misses(PASS_SETTLING).mean() for values in ({"method": "paper"}, {}, told)]


def passes(pool: Executor, first_seed: int, each: int) -> None:
    columns = f"Paper, m | Default, m | Control, m | Default over paper by {WORSE} m | Control over paper by {WORSE} m"
    print(f"\n| Straight passes | {columns} |\n{'|---' * 6}|")
    for number, case in enumerate(case for case, changes in CASES.items() if changes.get("pilot") == "straight"):
        seeds = range(first_seed + number * each, first_seed + (number + 1) * each)
        errors = np.array(list(pool.map(partial(with_a_control, CASES[case]), seeds)))
        cells = [*(f"{mean:.2f}" for mean in errors.mean(axis=0)), *(errors[:, 1:] > errors[:, :1] + WORSE).sum(axis=0)]
        print(f"| {case} ({each}) |", " | ".join(map(str, cells)), "|", flush=True)


def misplaced(terrain: Terrain, seed: int) -> Terrain:
    """The model with a datum 47 m off, and waves 300 to 900 m long that add up to 2.5 m rms."""
    random = np.random.default_rng(seed)
    north, east = np.indices(terrain.grid.shape) * 111_195.0
    north, east = north * terrain.lat_step, east * terrain.lon_step * np.cos(np.radians(terrain.north))
    waves = zip(random.uniform(300, 900, 6), *random.uniform(0, 2 * np.pi, (2, 6)), strict=True)
    error = sum(np.sin(2 * np.pi * (east * np.cos(a) + north * np.sin(a)) / length + b) for length, a, b in waves)
    return replace(terrain, grid=terrain.grid + 47.0 + 2.5 / np.sqrt(3) * error)


@cache
def monaco() -> tuple[RoadMap, Terrain]:
    roads = read_map(DATA / "maps" / "monaco.osm.pbf")
    terrain = read_terrain(DATA / "terrain" / "monaco_srtm_N43E007.hgt.zip")
    open_roads = replace(roads, buildings=Buildings.of(), tunnels=np.zeros_like(roads.tunnels))
    return open_roads, terrain.cropped(roads.frame.to_global(roads.nodes), 1000)


def flat_and_hilly(changes: dict, seed: int) -> list[float]:
    """The climb; four runs' errors while they were not `searching`; and the share for which the first two were."""
    roads, terrain = monaco()
    flat, hilly = (record(DURATION, seed, changes, roads, ground) for ground in (None, terrain))
    runs = (
        follow(flat),
        follow(hilly, terrain=misplaced(terrain, seed)),
        follow(hilly),
        follow(hilly, {"method": "paper"}),
    )
    errors = (run.misses(SETTLING)[~run.searching(SETTLING)].mean() for run in runs)
    return [np.ptp(hilly.positions[:, 2]), *errors, *(run.searching(SETTLING).mean() for run in runs[:2])]


def hills(pool: Executor, first_seed: int, each: int) -> None:
    columns = "Climb | Flat ground | Hills, with the model | Hills, no model | Hills, paper"
    more = "Model over flat | The same, worst drive | Searching, flat | Searching, with the model"
    print(f"\n| Monaco, simulated, m | {columns} | {more} |\n{'|---' * 10}|")
    for case in ("One car", "Traffic"):
        rows = np.array(list(pool.map(partial(flat_and_hilly, CASES[case]), range(first_seed, first_seed + each))))
        means = rows.mean(axis=0)
        cells = [f"{figure:.2f}" for figure in means[:5]]
        cells += [f"{ratio:.2f}×" for ratio in (means[2] / means[1], (rows[:, 2] / rows[:, 1]).max())]
        print(f"| {case} ({each}) |", " | ".join([*cells, *(f"{share:.0%}" for share in means[5:])]), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=70_000, help="the first seed")
    parser.add_argument("--each", type=int, default=25, help="flights of each kind")
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as workers:
        flights(workers, arguments.seed, arguments.each)
        passes(workers, arguments.seed + len(CASES) * arguments.each, 4 * arguments.each)
        if DATA.is_dir():
            hills(workers, arguments.seed, arguments.each)
        else:
            print("\nMonaco's hills were not run: they need the reference data in ../shared.")
