"""Each improvement on the paper, on and off."""

import numpy as np
import pytest
from support.maps import (
    FRAME,
    drive,
    footprint,
    fork,
    prediction,
    region,
    road,
    road_map,
    sensor,
    share,
    target,
    wait,
)  # fmt: skip

from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.sensors import SensorReport
from uav_tracking.messages.tracking import TrackState
from uav_tracking.prediction.turns import subtree_sums
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.mission import Mission


def northward(belief, ahead=0.0):
    """Of the samples past the fork, the share on its north arm."""
    return share(belief, lambda x, y: y > 15, ahead) / share(belief, lambda x, y: abs(y) > 15, ahead)


def after_watching_the_north_arm(roads, camera=(0, 0, 5000), **parameters):
    stage = prediction(roads, samples=1000, **parameters)
    belief = drive(stage, (-400, 0), (-30, 0))
    return wait(stage, belief, 12, lambda time: [footprint(time, -50, 10, 50, 500, camera)])


def test_empty_looks_move_the_belief_but_leave_room_for_a_miss():
    assert 0.005 < northward(after_watching_the_north_arm(fork())) < 0.15
    assert northward(after_watching_the_north_arm(fork(), occlusion=False)) < 0.04
    assert northward(after_watching_the_north_arm(fork(), empty_looks=False)) == pytest.approx(0.5, abs=0.07)


def test_a_look_does_not_reach_into_a_tunnel():
    assert northward(after_watching_the_north_arm(fork(tunnel=True))) == pytest.approx(0.5, abs=0.07)


def test_a_look_does_not_reach_behind_a_building():
    roads = fork(buildings=Buildings.of([np.array([(8.0, -500), (30, -500), (30, 900), (8, 900)])], [30]))
    assert northward(after_watching_the_north_arm(roads, camera=(100, 60, 70))) == pytest.approx(0.5, abs=0.07)
    assert northward(after_watching_the_north_arm(roads, camera=(-100, 60, 70))) < 0.15


def test_ground_where_a_candidate_is_being_checked_is_not_empty():
    stage = prediction(fork(), samples=1000)
    start = drive(stage, (-400, 0), (-30, 0))

    def heard(time):
        candidate = target(time, (0, 9 * (time - start.time) - 35), (0, 9), TrackState.SEARCHING, sigma=10.0)
        return [footprint(time, -50, 10, 50, 500), candidate]

    assert northward(wait(stage, start, 10, heard)) > 0.4


def northward_after_a_candidate(seconds, guess=60.0, **parameters):
    """It shows on the north arm for so long. Until then, the lost track has a standard deviation of `guess`."""
    stage = prediction(fork(), samples=1000, **parameters)
    start = drive(stage, (-400, 0), (-30, 0))

    def heard(time):
        since = time - start.time
        place, sigma = ((0, 9 * since - 35), 10.0) if since > 8 else ((-30, 0), guess)
        return [target(time, place, (0, 9), TrackState.SEARCHING, sigma=sigma)]

    return northward(wait(stage, start, 8 + seconds, heard), ahead=4)


def test_a_candidate_draws_the_belief_but_counts_only_once():
    assert 0.62 < northward_after_a_candidate(1) < 0.85
    assert northward_after_a_candidate(5) == pytest.approx(northward_after_a_candidate(1), abs=0.05)
    assert northward_after_a_candidate(1, candidates=False) == pytest.approx(0.5, abs=0.05)


def test_a_sharp_guess_is_no_evidence():
    assert northward_after_a_candidate(1, guess=8.0) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(("method", "seconds", "kept"), [("default", 2, 0.5), ("default", 6, 0), ("paper", 2, 0)])
def test_a_glimpse_far_from_the_belief_may_have_been_another_vehicle(method, seconds, kept):
    stage = prediction(fork(), method=method)
    belief = wait(stage, drive(stage, (-1500, 0), (-1200, 0)), 20)
    belief = wait(stage, belief, seconds, lambda time: [target(time, (0, 10 * time), (0, 10))])
    assert share(belief, lambda x, y: x < -500) == 0
    assert share(wait(stage, belief, 2), lambda x, y: x < -500) == pytest.approx(kept, abs=0.05)


def test_thirty_looks_a_second_say_no_more_than_one():
    stage = prediction(fork(), samples=1000)
    belief = drive(stage, (-400, 0), (-30, 0))
    belief = wait(stage, belief, 12, lambda time: [footprint(time - k / 90, -50, 10, 50, 500) for k in range(30)])
    assert northward(belief) == pytest.approx(northward(after_watching_the_north_arm(fork())))


@pytest.mark.parametrize(("switch", "low", "high"), [(True, 0.005, 0.2), (False, 0.43, 0.57)])
def test_silent_sensors(switch, low, high):
    stage = prediction(fork(), Mission(sensors=(sensor("north", 0, 50),)), samples=1000, silent_sensors=switch)
    assert low < northward(wait(stage, drive(stage, (-400, 0), (-30, 0)), 15)) < high


def test_a_report_where_no_sample_is_starts_the_belief_there():
    stage = prediction(fork(), Mission(sensors=(sensor("far", 0, 1200),)))
    belief = wait(stage, drive(stage, (-400, 0), (-300, 0)), 3, lambda time: [SensorReport(time, "far")])
    assert share(belief, lambda x, y: abs(y - 1200) < 41) > 0.95
    assert share(belief, lambda x, y: y > 1250, 20) > 0.6


@pytest.mark.parametrize("speed", [4.0, 22.0])
def test_own_speed(speed):
    def median_travel(**parameters):
        belief = drive(prediction(fork(), **parameters), (-1900, 0), (-1900 + 50 * speed, 0), speed=speed)
        return np.median(belief.positions[:, 5, 0] - belief.positions[:, 0, 0])

    assert median_travel() == pytest.approx(10 * speed, rel=0.12)
    assert 60 < median_travel(own_speed=False) < 110


def test_a_short_slow_start_may_be_an_ordinary_vehicle_that_is_held_up():
    def sped_up(seconds):
        belief = drive(prediction(fork(), stops=False), (-1500 - 3 * seconds, 0), (-1500, 0), speed=3.0)
        return share(belief, lambda x, y: x > -1500 + 5 * 40, ahead=40)

    assert sped_up(20) > 0.3 > 0.1 > sped_up(400)


def test_it_slows_for_bends_between_junctions():
    def seconds_for_600_metres(swing):
        zigzag = [(k * (25**2 - swing**2) ** 0.5, swing * (k % 2)) for k in range(41)]
        roads = road_map(road((-2000, 0), (0, 0)), road(*zigzag))
        belief = drive(prediction(roads, horizon=200.0, stops=False), (-400, 0), (0, 0))
        return belief.times[(np.median(belief.positions[..., 0], axis=0) > zigzag[24][0]).argmax()] - belief.time

    # Each 25 m ends in a turn of 74°, which costs 15.4 m.
    assert seconds_for_600_metres(15.0) / seconds_for_600_metres(0.0) == pytest.approx(1.6, abs=0.15)


def test_stops():
    def still_there(**parameters):
        stage = prediction(fork(), **parameters)
        belief = drive(stage, (-900, 0), (-500, 0))
        belief = wait(stage, belief, 8, lambda time: [target(time, (-500, 0), (0, 0))])
        return share(belief, lambda x, y: abs(x + 500) < 20, 10)

    assert 0.4 < still_there() < 0.95
    assert still_there(stops=False) < 0.1


def test_habits_prefer_the_through_road_to_a_dead_end_straight_ahead():
    roads = road_map(*(road((0, 0), end) for end in [(-2000, 0), (300, 0), (0, 2500)]), road((900, 0), (900, -900)))

    def turning(**parameters):
        return share(drive(prediction(roads, **parameters), (-400, 0), (-30, 0)), lambda x, y: y > 15, 10)

    assert turning() > 0.6 > turning(habits=False)


def test_subtree_sums():
    assert subtree_sums(np.array([5, 0, 1, 1, 3]), np.array([1.0, 2, 4, 8, 16])).tolist() == [31, 30, 4, 24, 16]


def ladder():
    rails = [road((x, y), (x + 200, y)) for x in range(-1000, 1000, 200) for y in (0, 200)]
    return road_map(*rails, *(road((x, 0), (x, 200)) for x in range(-1000, 1001, 200)))


def test_a_goal_that_is_not_listed():
    mission = Mission(goals=(region("west", -1000, 0),))
    belief = drive(prediction(ladder(), mission), (-500, 0), (500, 0))
    assert belief.goal_probabilities[0] < 0.3
    assert share(belief, lambda x, y: x > 550, 20) > 0.75
    assert drive(prediction(ladder(), mission, open_goals=False), (-500, 0), (500, 0)).goal_probabilities[0] == 1


def test_a_goal_that_changes():
    mission = Mission(goals=(region("west", -1000, 200), region("east", 1000, 0)))
    way = (-900, 0), (600, 0), (600, 200), (100, 200)
    assert drive(prediction(ladder(), mission), *way[:2]).goal_probabilities[1] > 0.5
    west, east = drive(prediction(ladder(), mission), *way).goal_probabilities
    assert west > 10 * east


def test_a_goal_that_no_road_reaches_is_ruled_out():
    roads = road_map(road((-900, 0), (0, 0)), road((0, 0), (900, 0)), road((0, 500), (300, 500)))
    mission = Mission(goals=(region("island", 0, 500), region("east", 900, 0)))
    for method in ("default", "paper"):
        assert drive(prediction(roads, mission, method), (-300, 0), (100, 0)).goal_probabilities[0] < 0.01


def test_a_target_off_the_road_is_not_dragged_back():
    belief = drive(prediction(fork()), (-700, 0), (-500, 0), (-470, 100))
    assert (belief.edges == -1).all()
    assert share(belief, lambda x, y: np.hypot(x + 443, y - 192) < 50, 10) > 0.7


@pytest.mark.parametrize("one_way", [True, False])
def test_a_target_may_drive_off_the_map(one_way):
    roads = road_map(road((-900, 0), (0, 0), one_way=one_way))
    stage = prediction(roads)
    belief = drive(stage, (-400, 0), (-50, 0))
    assert share(belief, lambda x, y: x > 50, 20) > 0.7
    assert share(wait(stage, belief, 20), lambda x, y: x > 50) > 0.7
    assert share(drive(prediction(roads, off_road=False), (-400, 0), (-50, 0)), lambda x, y: x > 1, 20) == 0


@pytest.mark.parametrize("occlusion", [True, False])
def test_the_belief_outlives_looks_that_cover_all_of_it(occlusion):
    stage = prediction(fork(), samples=100, occlusion=occlusion, detection=0.99)
    belief = wait(stage, drive(stage, (-400, 0), (-30, 0)), 200, lambda time: [footprint(time, -9e3, -9e3, 9e3, 9e3)])
    assert belief.weights.sum() == pytest.approx(1.0)
    assert 1 / (belief.weights @ belief.weights) > 20
    assert np.ptp(belief.positions[:, 0, 1]) > 1000


def test_a_target_that_turned_round_unseen_is_looked_for_in_the_end():
    stage = prediction(fork())
    belief = wait(stage, drive(stage, (-900, 0), (-500, 0)), 80, lambda time: [footprint(time, -520, -9e3, 9e3, 9e3)])
    assert share(belief, lambda x, y: x < -520) > 0.5


@pytest.mark.parametrize("method", ["default", "paper"])
def test_with_no_map_the_belief_spreads_around_the_predicted_position(method):
    stage = prediction(None, method=method)
    belief = wait(stage, drive(stage, (0, 0), (0, 300)), 10)
    assert belief.map_digest == "" and (belief.edges == -1).all()
    assert belief.weights @ belief.positions[:, 0] == pytest.approx((0, 390), abs=15)
    assert 8 < belief.positions[:, 0, 0].std() < belief.positions[:, -1, 0].std()


@pytest.mark.parametrize("roads", [None, fork()])
@pytest.mark.parametrize("method", ["default", "paper"])
def test_before_the_first_sighting_the_belief_fills_the_start_region(method, roads):
    stage = prediction(roads, Mission(start=region("start", -600, 0, 150)), method, samples=200)
    (belief,) = stage.advance(0.0)
    assert share(belief, lambda x, y: np.hypot(x + 600, y) <= 150.1) == pytest.approx(1.0)
    assert share(belief, lambda x, y: x < -600) == pytest.approx(0.5, abs=0.12)
    assert share(wait(stage, belief, 120), lambda x, y: np.hypot(x + 600, y) <= 150.1) > 0.7


def test_the_search_of_the_start_region_moves_on():
    stage = prediction(None, Mission(start=region("start", 0, 0, 200)))
    belief = wait(stage, stage.advance(0.0)[0], 8, lambda time: [footprint(time, -900, -900, 0, 900)])
    assert share(belief, lambda x, y: x > 0) > 0.75


def test_with_nothing_known_there_is_no_belief():
    assert prediction(fork()).advance(0.0) == ()


def test_after_a_restart_the_belief_starts_from_the_lost_track():
    stage = prediction(fork(), Mission(start=region("start", -1500, 0)))
    stage.add(target(500, (0, 700), (0, 0), TrackState.SEARCHING, sigma=60.0))
    assert share(stage.advance(500.0)[0], lambda x, y: (abs(y - 700) < 125) & (abs(x) < 0.1)) == pytest.approx(1.0)


def test_the_ground_follows_the_terrain_whatever_its_datum():
    slope = Terrain(np.array([[1222.39, 1222.39], [1000.0, 1000.0]]), FRAME.lat + 0.01, FRAME.lon - 0.01, 0.02, 0.02)
    stage = prediction(None, terrain=slope)
    stage.add(target(0, (0, 0), (0, 10), up=5.0))
    belief = wait(stage, stage.advance(0.0)[0], 10)
    assert belief.up == pytest.approx(5.0 + 0.1 * belief.weights @ belief.positions[:, 0, 1], abs=0.1)


def test_a_vehicle_that_geolocation_takes_back_is_all_but_forgotten():
    stage = prediction(fork())
    belief = wait(stage, drive(stage, (-1500, 0), (-1200, 0)), 20)
    belief = wait(stage, belief, 7, lambda time: [target(time, (0, 10 * time), (0, 10))])
    belief = wait(stage, belief, 2, lambda time: [target(time, (-1000, 0), (0, 0), TrackState.SEARCHING, sigma=200.0)])
    assert share(belief, lambda x, y: x < -500) > 0.9


def test_a_sighting_a_little_beside_the_road_may_be_misplaced():
    belief = drive(prediction(fork()), (-700, 30), (-600, 30))
    assert 0.2 < share(belief, lambda x, y: abs(y) < 1, 10) < 0.6


@pytest.mark.parametrize(("method", "low", "high"), [("default", 0.4, 0.9), ("paper", 0.0, 0.0)])
def test_a_target_may_drive_on_from_its_goal(method, low, high):
    roads = road_map(road((-2000, 0), (0, 0)), road((0, 0), (2000, 0)))
    stage = prediction(roads, Mission(goals=(region("middle", 0, 0),)), method)
    belief = wait(stage, drive(stage, (-500, 0), (-100, 0)), 40)
    assert low <= share(belief, lambda x, y: x > 50) <= high
