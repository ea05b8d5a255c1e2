"""The accuracy that the docs claim, through the real command and the reference flights' own scorer.

The drives and roads are real; the aircraft and its sensors are modelled.
"""

import json
import runpy
from functools import cache
from statistics import mean

import pytest
from rosbags.highlevel import AnyReader
from support import bags
from support.model_fixtures import oriented_model, oriented_weights  # noqa: F401
from support.spoiling import spoilt

from uav_tracking.cli import main
from uav_tracking.wire.bag.types import known_types

PROTOTYPE_EKF = {"east_cowes": 7.14, "horsens": 19.24, "bourges": 7.89, "minneapolis": 12.07}
"""Mean error in metres of an independent EKF that was told which box is the car."""
FLIGHTS = (*PROTOTYPE_EKF, "kuwana_traffic", "rossosh_traffic")


@pytest.fixture(scope="module")
def replayed(shared, tmp_path_factory):
    """The scores and the folder of one replay. Each is run once."""
    score = runpy.run_path(str(shared / "score.py"))["score"]

    @cache
    def run(name, *options, bag=None):
        flight, out = shared / "data/flights" / name, tmp_path_factory.mktemp(name)
        assert main(["replay", str(bag or flight / "bag"), "--out", str(out), *map(str, options)]) == 0
        return score(flight, out) | {"folder": out}

    return run


def recorded(folder, seconds):
    """Through rosbags' reader, since ours leaves out the fields that it does not use."""
    with AnyReader([folder], default_typestore=known_types()) as bag:
        return [
            (topic.topic, time / 1e9, bag.deserialize(data, topic.msgtype))
            for topic, time, data in bag.messages(stop=bag.start_time + round(seconds * 1e9))
        ]


@pytest.mark.parametrize("name", PROTOTYPE_EKF)
def test_the_papers_method_matches_an_independent_ekf(replayed, name):
    track = replayed(name, "--method", "paper")["track"]
    assert track["covered"] >= 0.95
    assert track["error_m"] <= 1.25 * PROTOTYPE_EKF[name]


def test_the_camera_flight_runs_from_jpeg_to_trajectory(replayed, oriented_model):  # noqa: F811
    scores = replayed("camera", "--weights", oriented_model)
    for path in ("track", "trajectory"):
        assert scores[path]["covered"] >= 0.95
        assert scores[path]["error_m"] <= 3.0


@pytest.mark.parametrize("name", FLIGHTS)
def test_each_flight_is_covered_on_the_right_car(replayed, name):
    scores = replayed(name)
    assert scores["track"]["error_m"] <= 3.0
    for path in ("track", "trajectory"):
        assert scores[path]["covered"] >= 0.97
        assert scores[path]["wrong"] <= 0.01
    assert scores["gaps"]["covered"] == 1
    assert (scores["folder"] / "report.html").stat().st_size < 10e6


def test_mean_errors_and_honest_uncertainty(replayed):
    def average(path, figure):
        return mean(replayed(name)[path][figure] for name in FLIGHTS)

    assert average("track", "error_m") <= 2.3
    assert average("trajectory", "error_m") <= 1.9
    assert average("gaps", "error_m") <= 5.0
    assert 0.90 <= average("track", "inside_95") <= 0.99


@pytest.mark.parametrize("name", FLIGHTS)
def test_the_map_makes_no_flight_worse(replayed, shared, name):
    with_map = replayed(name, "--map", shared / "data/flights" / name / "roads.osm.pbf")
    for path in ("track", "trajectory"):
        assert with_map[path]["error_m"] <= replayed(name)[path]["error_m"]
    assert (with_map["folder"] / "report.html").stat().st_size < 10e6


def test_cutting_a_bag_short_changes_no_earlier_row(replayed, shared, tmp_path):
    short = bags.write_bag(tmp_path / "bag", recorded(shared / "data/flights/kuwana_traffic/bag", 150))
    whole, cut = (
        (scores["folder"] / "track.csv").read_text().splitlines()
        for scores in (replayed("kuwana_traffic"), replayed("kuwana_traffic", bag=short))
    )
    assert len(cut) > 700
    assert whole[: len(cut)] == cut


def test_one_message_in_a_hundred_spoilt_costs_under_half_a_metre(replayed, shared, tmp_path):
    bag = bags.write_bag(tmp_path / "bag", spoilt(recorded(shared / "data/flights/horsens/bag", 2000), 0.01))
    clean, messy = replayed("horsens"), replayed("horsens", bag=bag)
    for path in ("track", "trajectory"):
        assert messy[path]["error_m"] < clean[path]["error_m"] + 0.5
        assert messy[path]["covered"] >= 0.97
    dropped = json.loads((messy["folder"] / "metrics.json").read_text())["dropped"]
    assert sum(count for reasons in dropped.values() for count in reasons.values()) > 400
