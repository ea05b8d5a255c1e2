import csv
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from support.planning import belief

from uav_tracking import cli
from uav_tracking.bench import experiment, flight, paper, runner, scenario, tables
from uav_tracking.bench.dqn import DeepQ
from uav_tracking.bench.missions import mission_on
from uav_tracking.bench.trial import Film, Outcome, Trial
from uav_tracking.errors import UserError
from uav_tracking.messages.tracking import Calibration
from uav_tracking.planning.road_search import streets
from uav_tracking.roads.graph import Road, RoadMap
from uav_tracking.roads.town import FRAME, town

SHORT = (("scenario.longest", 40.0), ("scenario.cover_every", 10.0))
TRIALS = [Trial("paper", method, run, changes=SHORT) for method in ("mcsi_mcts", "default") for run in range(2)]


@pytest.mark.parametrize("method", scenario.METHODS)
def test_every_method_meets_the_same_target_and_flies_no_faster_than_allowed(method):
    calm = (*SHORT, ("simulator.target.evade_share", 0.0))
    film, oracle = Film(), Film()
    outcome = paper.journey(Trial("paper", method, 1, changes=calm), film)
    ceiling = paper.journey(Trial("paper", "oracle", 1, changes=calm), oracle)
    assert film.target == oracle.target
    assert np.abs(np.diff(film.aircraft)).max() <= 18.0 + 1e-6
    assert 0 < outcome.in_view == np.mean(film.seen) <= ceiling.in_view < 1


@pytest.mark.parametrize("run", range(3))
def test_a_flight_finds_the_target_again_within_a_minute_of_a_blackout(run):
    changes = (("scenario.blackout_length", (15.0, 15.0)), ("scenario.afterwards", 60.0))
    outcome = flight.journey(Trial("flight", "default", run, changes=changes))
    assert (outcome.blackout, outcome.found) == (15.0, 1)
    assert outcome.in_view > 0.5


@pytest.mark.parametrize("run", [3027, 3030, 3093])
def test_a_target_lost_in_the_first_seconds_teaches_no_false_delay(run):
    misses = []

    def watch(simulator, said):
        delays = [message.values["camera_delay"] for message in said if isinstance(message, Calibration)]
        misses.extend(abs(value - simulator.flaws.delay) for value, sigma in delays if sigma < 0.1)

    flight.journey(Trial("flight", "default", run, changes=(("scenario.afterwards", 10.0),)), watch)
    assert max(misses) < 0.15


def test_the_trained_network_heads_for_the_belief():
    roads, right = town(), []
    for node in range(60, 120):
        for end, edge, length in streets(roads).legs(node):
            if length > 100:
                there = belief(0.0, [complex(*roads.nodes[end])], edges=[edge])
                right.append(DeepQ(roads, 18.0).route(there, node, 0.0) == [end])
    assert np.mean(right) > 0.9


def test_processes_and_a_cluster_give_the_results_of_one_process(tmp_path):
    distributed = pytest.importorskip("distributed")
    alone = runner.run(TRIALS, tmp_path / "alone")
    assert runner.run(TRIALS, tmp_path / "pool", jobs=2) == alone
    options = {"n_workers": 1, "threads_per_worker": 2, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **options) as cluster:
        assert runner.run(TRIALS, tmp_path / "cluster", cluster=cluster.scheduler_address) == alone


def test_an_interrupted_benchmark_carries_on_from_its_journal(tmp_path, monkeypatch):
    journal, flown = tmp_path / "journal", []
    monkeypatch.setattr(paper, "journey", lambda trial: flown.append(trial) or Outcome(trial.run / 7, 1.0, 0, 0, 0.0))
    first = runner.run(TRIALS[:3], journal)
    journal.write_bytes(journal.read_bytes()[:-9])
    again = runner.run(TRIALS, journal)
    assert flown[3:] == TRIALS[2:]
    assert {trial: again[trial] for trial in first} == first
    runner.run([replace(TRIALS[0], seed=1), *TRIALS], journal)
    assert len(flown) == 6


def test_a_journal_from_other_code_is_not_used(tmp_path, monkeypatch):
    flown = []
    monkeypatch.setattr(paper, "journey", lambda trial: flown.append(trial) or Outcome(0.5, 1.0, 0, 0, 0.0))
    monkeypatch.setattr(runner, "PACKAGE", tmp_path)
    monkeypatch.setattr(runner, "_code_digest", runner._code_digest.__wrapped__)
    for source, journeys in (("A = 1", 1), ("A = 1", 1), ("A = 2", 2)):
        (tmp_path / "planner.py").write_text(source)
        runner.run(TRIALS[:1], tmp_path / "journal")
        assert len(flown) == journeys


def test_the_rank_test_matches_the_papers_table():
    """A method against itself has U = 5000 and p = 0.500488 there."""
    values = np.arange(100.0)
    assert tables.rank_test(values, values) == pytest.approx((5000, 0.500488), abs=1e-6)
    statistic, p = tables.rank_test(values - 20.5, values)
    assert statistic == 6840 and p < 1e-5
    assert tables.rank_test(values + 20.5, values) == pytest.approx((10_000 - statistic, p))


def test_the_table_counts_short_blackouts_and_the_gap_closed():
    methods = {"mcsi_mcts": 0.4, "default": 0.8, "oracle": 0.9}
    groups = experiment.groups(["table"], ["flight"], list(methods), 3, 0, "town")
    cases = [(1, 10.0, 25.0), (1, 70.0, 30.0), (0, 80.0, 50.0)]
    outcomes = {t: Outcome(methods[t.method], 1.0, 1, *cases[t.run]) for group in groups for t in group.trials}
    text = tables.markdown(groups, outcomes)
    assert "| 53.3 | 2 of 3 | 1 of 2 |" in text
    assert "2.00× as long as `mcsi_mcts`, and out of view 0.33× as long. It closes 80%" in text


def test_every_variant_is_a_valid_configuration_and_each_sweep_passes_through_the_scenario():
    groups = experiment.groups(scenario.PARTS, scenario.SETTINGS, list(scenario.METHODS), 1, 0, "town")
    for group in (group for group in groups if group.part == "ablation" and group.title):
        assert group.trials[0].config != replace(group.trials[0], changes=()).config
    unchanged = {group.title for group in groups if group.part == "sweeps" and not group.trials[0].changes}
    assert unchanged == {title for title, (setting, _, _) in experiment.SWEEPS.items() if setting == "paper"}


def test_a_mission_is_laid_on_any_map_that_is_large_enough():
    roads = town()
    mission = mission_on(roads)
    lengths = roads.costs_from(mission.start.nodes(roads))
    assert len({goal.corners for goal in mission.goals}) == 5
    assert all(1000 < lengths[goal.nodes(roads)].min() <= 2400 for goal in mission.goals)
    with pytest.raises(UserError, match="too small"):
        mission_on(RoadMap.of(FRAME, [Road(0, 1, np.array([[0.0, 0.0], [90.0, 0.0]]))]))


def test_the_command_writes_its_files(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("uav_tracking.bench.figures.SECONDS_A_FRAME", 60)
    monkeypatch.setattr("uav_tracking.bench.report.ALPHA_STRAYS", (0.1,))
    monkeypatch.setattr(experiment, "SWEEPS", dict(list(experiment.SWEEPS.items())[:1]))
    out = tmp_path / "out"
    words = "bench search --runs 2 --methods mcsi_mcts,oracle --settings paper --jobs 1 --out"
    assert cli.main([*words.split(), str(out)]) == 0
    with (out / "runs.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:4] == ["setting", "method", "run", "in_view"]
    assert [(row["method"], row["run"]) for row in rows] == [(m, r) for m in ("mcsi_mcts", "oracle") for r in "01"]
    mean = np.mean([float(row["in_view"]) for row in rows[2:]])
    assert float(capsys.readouterr().out.split("| `oracle` | 2 |")[1].split()[0]) == pytest.approx(mean, abs=1e-3)
    with Image.open(out / "run.gif") as film:
        assert film.n_frames > 2
    written = {path.name for path in out.iterdir()} - {".uav-tracking.json"}
    assert written == {"runs.csv", "variants.csv", "report.md", "sweeps.png", "alpha.png", "run.gif"}


@pytest.mark.parametrize(
    ("words", "message"),
    [("--methods mcts", "mcts is not among"), ("--runs 0", "must be from 1"), ("--seed x", "invalid number")],
)
def test_bad_options_are_named(words, message, tmp_path, capsys):
    with pytest.raises(SystemExit):
        cli.main(["bench", "search", "--out", str(tmp_path), *words.split()])
    assert message in capsys.readouterr().err


def test_a_missing_map_or_a_users_file_is_refused_before_any_journey(tmp_path, capsys):
    assert cli.main(["bench", "search", "--out", str(tmp_path), "--map", str(tmp_path / "none.osm")]) == 1
    assert "none.osm" in capsys.readouterr().err
    (tmp_path / "runs.csv").write_text("mine")
    assert cli.main(["bench", "search", "--out", str(tmp_path)]) == 1
    assert (tmp_path / "runs.csv").read_text() == "mine"
