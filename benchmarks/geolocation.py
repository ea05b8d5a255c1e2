"""Geolocation on the reference flights: each improvement off in turn, Stone Soup beside it, and an update's cost."""

import runpy
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
from filterpy.kalman import IMMEstimator, KalmanFilter
from stonesoup.models.measurement.linear import LinearGaussian
from stonesoup.models.transition.linear import CombinedLinearGaussianTransitionModel, ConstantVelocity
from stonesoup.predictor.kalman import KalmanPredictor
from stonesoup.smoother.kalman import KalmanSmoother
from stonesoup.types.detection import Detection
from stonesoup.types.hypothesis import SingleHypothesis
from stonesoup.types.state import GaussianState
from stonesoup.types.track import Track
from stonesoup.updater.kalman import KalmanUpdater

from uav_tracking import config as configuration
from uav_tracking.chain import Chain, Site, build
from uav_tracking.geolocation import driving, state
from uav_tracking.geolocation.hindsight import Hindsight
from uav_tracking.geolocation.history import Viewpoint
from uav_tracking.geolocation.parameters import GeolocationParameters, RigParameters
from uav_tracking.geolocation.scene import Scene
from uav_tracking.geolocation.sight import Eye, calibrated
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import IDENTITY, Array, from_euler
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.ground import Ground
from uav_tracking.messages.tracking import Fix, Origin, Target
from uav_tracking.wire.bag.flight import Flight

SHARED = Path(__file__).resolve().parents[2] / "shared"
FLIGHTS = ("east_cowes", "horsens", "bourges", "minneapolis", "kuwana_traffic", "rossosh_traffic")
NO_ANGLES = {f"rig.{name}_sigma_deg": 0.0 for name in ("mount", "tilt", "heading")}
VARIANTS = {
    "Default": {},
    "Default, with the map": {"map": "roads.osm.pbf"},
    "No landmarks": {"geolocation.landmarks": False},
    "One motion model": {"geolocation.motion_modes": False},
    "No box sizes": {"geolocation.box_sizes": False},
    "Level ground": {"geolocation.slopes": False},
    "No search for the delay": {"rig.delay_sigma": 0.0},
    "Angles not estimated": NO_ANGLES,
    "`--method paper`": {"method": "paper"},
}
STONE_SOUP = "Stone Soup, on the paper's fixes"
NOISES, TUNING_FIXES = (0.3, 3.0, 30.0), 1500
ZERO = datetime(2000, 1, 1)

Rows = tuple[Array, Array, Array]
"""Times, (K, 2) positions and (K, 2, 2) covariances."""


def run(folder: Path, messages: list, changes: dict) -> tuple[list, Rows | None]:
    changes = changes | ({"map": str(folder / changes["map"])} if "map" in changes else {})
    config = configuration.changed(configuration.Config(), changes)
    site = Site.load(config)
    chain = Chain(build(name, config, site) for name in ("geolocation", "recovery"))
    hindsight = Hindsight(chain.stages[0]) if config.method == "default" else None
    said, due = [], -np.inf
    for arrival, message in messages:
        said += chain.add(message)
        if arrival >= due:
            said += chain.advance(arrival)
            due = arrival + 0.1
    path = hindsight.solve() if hindsight else None
    return said, path and (path.times, path.positions[:, :2], path.covariances)


def rows_of(messages: list, kind: type) -> Rows:
    rows = [(row.time, row.position[:2], row.covariance[:2, :2]) for row in messages if type(row) is kind]
    times, positions, covariances = map(np.array, zip(*rows, strict=True))
    return times, positions, covariances


def stone_soup(fixes: Rows, noise: float) -> tuple[Rows, Rows]:
    """A constant-velocity Kalman filter, and its Rauch-Tung-Striebel smoother."""
    motion = CombinedLinearGaussianTransitionModel([ConstantVelocity(noise)] * 2)
    predictor, updater, track = KalmanPredictor(motion), KalmanUpdater(None, force_symmetric_covariance=True), Track()
    prior = GaussianState(np.insert(fixes[1][0], (1, 2), 0.0), 100 * np.eye(4), ZERO)
    for stamp, position, covariance in zip(fixes[0] - fixes[0][0], *fixes[1:], strict=True):
        sensor = LinearGaussian(ndim_state=4, mapping=(0, 2), noise_covar=covariance)
        detection = Detection(position, timestamp=ZERO + timedelta(seconds=stamp), measurement_model=sensor)
        prior = updater.update(SingleHypothesis(predictor.predict(prior, timestamp=detection.timestamp), detection))
        track.append(prior)
    filtered, smoothed = (
        (fixes[0], np.array([row.mean[::2, 0] for row in rows]), np.array([row.covar[::2, ::2] for row in rows]))
        for rows in (track, KalmanSmoother(motion).smooth(track))
    )
    return filtered, smoothed


def bridged(rows: Rows) -> Rows:
    """With straight lines across the gaps."""
    times = np.union1d(rows[0], np.arange(rows[0][0], rows[0][-1], 0.5))
    positions = np.column_stack([np.interp(times, rows[0], axis) for axis in rows[1].T])
    return times, positions, rows[2][rows[0].searchsorted(times).clip(0, len(rows[0]) - 1)]


def scored(folder: Path, frame: LocalFrame, live: Rows, hindsight: Rows | None) -> dict:
    with tempfile.TemporaryDirectory() as out:
        for name, (times, positions, covariances) in (("track", live), ("trajectory", hindsight or live)):
            table = np.column_stack((times, frame.to_global(positions), np.sqrt(covariances[:, (0, 1), (0, 1)])))
            header = "time,lat,lon,sigma_east,sigma_north"
            np.savetxt(Path(out, f"{name}.csv"), table, "%.8f", ",", header=header, comments="")
        scores = runpy.run_path(str(SHARED / "score.py"))["score"](folder, Path(out))
    return scores if hindsight else {"track": scores["track"]}


def tuned_stone_soup(folder: Path, frame: LocalFrame, fixes: Rows) -> dict:
    """Its process noise is chosen for each flight, against the truth of the flight's first part."""
    times, positions, covariances = (column[:TUNING_FIXES] for column in fixes)
    errors = [
        scored(folder, frame, *stone_soup((times, positions, covariances), noise))["trajectory"]["error_m"]
        for noise in NOISES
    ]
    filtered, smoothed = stone_soup(fixes, NOISES[np.argmin(errors)])
    return scored(folder, frame, filtered, bridged(smoothed))


def every_variant(flight: str) -> dict[str, dict]:
    folder, scores = SHARED / "data" / "flights" / flight, {}
    with Flight(folder / "bag", pictures=False) as bag:
        messages = list(bag.messages())
    for name, changes in VARIANTS.items():
        said, hindsight = run(folder, messages, changes)
        frame = next(message.frame for message in reversed(said) if type(message) is Origin)
        scores[name] = scored(folder, frame, rows_of(said, Target), hindsight)
        if not hindsight:
            scores[STONE_SOUP] = tuned_stone_soup(folder, frame, rows_of(said, Fix))
    return scores


def accuracy() -> None:
    with ProcessPoolExecutor() as pool:
        by_flight = list(pool.map(every_variant, FLIGHTS))
    scores = {name: [flight[name] for flight in by_flight] for name in by_flight[0]}

    for title, path, figure, digits in (
        ("Live error, m", "track", "error_m", 2),
        ("Error in hindsight, m", "trajectory", "error_m", 2),
        ("Error in the gaps, m", "gaps", "error_m", 2),
    ):
        table(
            title,
            {name: [each[path][figure] for each in six] for name, six in scores.items() if path in six[0]},
            digits,
        )
    shares = [(path, figure) for path in ("track", "trajectory") for figure in ("covered", "wrong", "inside_95")]
    rows = {
        f"{path} `{figure}`": [each[path][figure] for each in scores["Default"]]
        for path, figure in [*shares, ("gaps", "covered")]
    }
    table("Default", rows, 3)


def table(title: str, rows: dict[str, list[float]], digits: int) -> None:
    print(f"| {title} | {' | '.join(FLIGHTS)} | Mean |\n{'|---' * (len(FLIGHTS) + 2)}|")
    for name, figures in rows.items():
        print(f"| {name} |", " | ".join(f"{figure:.{digits}f}" for figure in (*figures, np.mean(figures))), "|")
    print(flush=True)


def our_updates(measurements: Array) -> None:
    """Mixing, building the models, predicting, the camera and its slopes, updating, and the tie."""
    view = Viewpoint((0.0, 0.0, 70.0), (0.0, 18.0, 0.0), IDENTITY, from_euler(0.0, 0.6, 0.0), (0.0, 0.0, 0.2), 0.0)
    scene = Scene(GeolocationParameters(), Ground(), state.constants_prior(RigParameters()), (0.0, 4.0))
    scene.add(
        Vehicle(0.0, 0.0, 100),
        Eye.of(calibrated(view, [0.0] * state.ERRORS, (0, 0, 0))),
        np.array([102.0, 0, 0]),
        0.002,
    )
    scene.adopt(1)
    variances = np.full(2, 4e-6)
    for measurement in measurements:
        scene.predict(0.1, (0.002, 1e-3))
        eye = Eye.of(calibrated(view, scene.mean[: state.ERRORS].tolist(), (0.0, 0.0, 0.0)))
        expected = scene.expect(eye)
        scene.observe(expected.slopes, measurement - expected.image[0], variances, eye, [0])


def filterpy_updates(modes: int, size: int) -> Callable[[Array], None]:
    def updates(measurements: Array) -> None:
        filters = [KalmanFilter(size, 2) for _ in range(modes)]
        for each in filters:
            each.H = np.eye(2, size)
        imm = IMMEstimator(filters, np.ones(modes), np.full((modes, modes), 1 / modes))
        for measurement in measurements:
            imm.predict()
            imm.update(measurement)

    return updates


def speed() -> None:
    modes, measurements = len(driving.START), np.random.default_rng(0).normal(0, 0.002, (300, 2))
    contenders = {
        f"Ours, {modes} × {driving.SIZE} states, with the camera's geometry": our_updates,
        f"FilterPy `IMMEstimator`, {modes} × {driving.SIZE}, with fixed matrices": filterpy_updates(
            modes, driving.SIZE
        ),
        "FilterPy `IMMEstimator`, 3 × 13": filterpy_updates(3, 13),
    }
    costs = defaultdict(list)
    for _ in range(7):
        for name, updates in contenders.items():
            begun = time.process_time()
            updates(measurements)
            costs[name].append((time.process_time() - begun) / len(measurements) * 1e6)
    ours, *_ = medians = [np.median(each) for each in costs.values()]
    print("| One update | CPU, µs | Over ours |\n|---|---|---|")
    for name, cost in zip(costs, medians, strict=True):
        print(f"| {name} | {cost:.0f} | {cost / ours:.1f}× |")
    print(flush=True)


if __name__ == "__main__":
    speed()
    if not SHARED.is_dir():
        print("The accuracy tables were not run: they need the reference data in ../shared.")
    else:
        accuracy()
