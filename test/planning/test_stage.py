import time as clock

import numpy as np
import pytest
from support.planning import START, Flight, belief, target

from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.tracking import Origin, TrackState
from uav_tracking.planning.airframe import as_complex, as_xy
from uav_tracking.planning.limits import BUFFER, LimitsParameters
from uav_tracking.planning.parameters import PlannerParameters
from uav_tracking.planning.stage import Planner
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.graph import Road, RoadMap
from uav_tracking.roads.mission import Mission, Region
from uav_tracking.roads.town import FRAME, town

SQUARE = np.array([(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)])
LOST = TrackState.SEARCHING


def assert_flyable(plan, airframe):
    assert np.isfinite(plan.positions).all() and np.isfinite(plan.looks).all()
    assert (np.diff(plan.times) > 0).all()
    seconds = np.interp(plan.time + np.arange(8.0, 20.0), plan.times, as_complex(plan.positions))
    through_air = np.diff(seconds) - airframe.wind
    assert np.abs(through_air) == pytest.approx(airframe.airspeed, rel=0.01)
    assert np.abs(np.angle(through_air[1:] / through_air[:-1])).max() < 1.01 * airframe.airspeed / airframe.turn_radius


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize(
    ("velocity", "wind", "nearest", "farthest"),
    [(0, 0j, 90, 110), (0, 5j, 90, 112), (5, 0j, 90, 112), (12, 0j, 60, 140), (17, 0j, 60, 170), (0, 10j, 50, 150)],
)
def test_stays_with_a_seen_target_at_a_distance(method, velocity, wind, nearest, farthest):
    flight = Flight(method, wind=wind, at=-120 - 40j)
    path = flight.fly(120, lambda time: [target(time, complex(velocity * (time - START)), velocity)])
    distances = np.abs(path - velocity * np.arange(len(path)) / 4)[160:]
    assert nearest < distances.min() and distances.max() < farthest
    plan = flight.plans[-1]
    assert_flyable(plan, flight.airframe)
    assert as_complex(plan.looks) == pytest.approx(velocity * (plan.times - START))
    assert plan.positions[:, 2] == pytest.approx(70)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_target_that_leaves_the_fence_is_watched_from_inside(method):
    flight = Flight(method, mission=Mission(fence=Region.of("fence", FRAME, 500 * SQUARE)), wind=4 + 0j)
    flight.fly(70, lambda time: [target(time, complex(8 * (time - START)), 8)])
    late = flight.fly(80, lambda time: [target(time, 560 + 0j)])
    assert np.abs(as_xy(np.array(flight.track))).max() < 500 - BUFFER
    assert np.abs(late - 560).min() < 160
    assert flight.looks()[-1] == 560


def test_the_way_to_a_target_leads_round_a_keep_out_area():
    flight = Flight(mission=Mission(keep_outs=(Region.of("school", FRAME, 80 * SQUARE),)), at=-450 + 0j)
    path = flight.fly(90, lambda time: [target(time, 400 + 0j)])
    assert np.abs(as_xy(path)).max(axis=1).min() > 80 + BUFFER
    assert abs(path[-1] - 400) < 130


def test_a_search_stays_inside_the_fence():
    flight = Flight(mission=Mission(fence=Region.of("fence", FRAME, 400 * SQUARE)))
    path = flight.fly(90, lambda time: [belief(time, [900, 900 + 100j])])
    assert 200 < path.real.max() < 400 - BUFFER


def test_gives_no_plan_with_nothing_to_look_for():
    flight = Flight()
    flight.fly(5)
    assert not flight.plans
    assert flight.planner.health().values["mode"] == "idle"


@pytest.mark.parametrize("method", ["default", "paper"])
def test_searches_the_start_region_before_the_first_sighting(method):
    flight = Flight(method, mission=Mission(start=Region.of("start", FRAME, 80 * SQUARE + (900, 600))))
    path = flight.fly(100)
    assert np.abs(path[-120:] - (900 + 600j)).max() < 300
    assert np.abs(as_xy(flight.looks()[-40:] - (900 + 600j))).max() <= 81
    assert_flyable(flight.plans[-1], flight.airframe)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_with_no_map_it_searches_around_the_predicted_position(method):
    flight = Flight(method)
    flight.fly(1, lambda time: [target(time, 0j, 10j)])
    path = flight.fly(40)
    looks = flight.looks()[-30:]
    assert abs(looks.mean() - 200j) < 80
    assert np.abs(looks - looks.mean()).max() > 50
    assert abs(path[-1] - 220j) < 250


def test_holds_the_look_on_a_candidate():
    flight = Flight()
    flight.fly(4, lambda time: [belief(time, [200, -200]), target(time, 60 + 0j, state=LOST, sigma=5.0)])
    assert (flight.looks() == 60).all()
    flight.fly(4, lambda time: [belief(time, [100, -100]), target(time, 60 + 0j, state=LOST, sigma=80.0)])
    assert abs(flight.looks()[-1]) == pytest.approx(100)


def test_a_far_candidate_is_known_by_the_sudden_sharpening():
    flight = Flight()
    for sigma, look in ((25.0, 100), (200.0, 100), (25.0, 60), (210.0, 100)):
        flight.fly(3, lambda time, s=sigma: [belief(time, [100]), target(time, 60 + 0j, state=LOST, sigma=s)])
        assert flight.looks()[-1] == pytest.approx(look)


def test_the_paper_flies_along_roads_when_the_target_is_lost():
    roads = town()
    edge = int(roads.near((280.0, 0.0), 200.0).edges[0])
    place = complex(*roads.position(edge, 50.0))
    flight = Flight("paper", roads, at=0j)
    path = flight.fly(60, lambda time: [belief(time, [place], digest=roads.digest, edges=[edge])])
    assert flight.planner.health().values["mode"] == "road search"
    assert np.abs(path - place).min() < 50
    assert_flyable(flight.plans[-1], flight.airframe)


def canyon():
    street = Road("west", "east", np.array([[-900.0, 0.0], [900.0, 0.0]]))
    return RoadMap.of(FRAME, [street], Buildings.of([SQUARE * (900, 10) + (0, 20)], [40.0]))


@pytest.mark.parametrize("shift", [0.0, 3000.0])
def test_keeps_to_the_open_side_of_a_building(shift):
    """Also in a local frame that lies far from the map's."""
    roads, shares = canyon(), {}
    for anticipate in (False, True):
        flight = Flight(roads=roads, anticipate=anticipate, at=-150j - shift * 1j)
        flight.planner.add(Origin(START, LocalFrame(*FRAME.to_global(np.array([0.0, shift]))), 0.0))
        place = -shift * 1j
        path = flight.fly(100, lambda time, at=place: [target(time, at), belief(time, [at], digest=roads.digest)])
        eyes = np.column_stack([as_xy(path - place), np.full(len(path), 70.0)])
        shares[anticipate] = roads.visible(np.zeros(2), eyes).mean()
        assert np.abs(path - place).min() > 30
    assert shares[False] < 0.65
    assert shares[True] > 0.95


def test_the_weave_keeps_closer_among_buildings_but_outside_the_stand_off():
    means = {}
    for use_buildings in (False, True):
        flight = Flight(roads=canyon(), use_buildings=use_buildings, at=-120 - 40j)
        path = flight.fly(80, lambda time: [target(time, complex(12 * (time - START)), 12)])
        distances = np.abs(path - 12 * np.arange(len(path)) / 4)[160:]
        assert distances.min() > 35
        means[use_buildings] = distances.mean()
    assert means[True] < means[False] - 10


def test_warns_of_another_map_and_still_searches():
    flight = Flight("paper", town())
    flight.fly(3, lambda time: [belief(time, [300], digest="another", edges=[10**6])])
    assert "another map" in flight.planner.health().warnings[0]
    assert flight.looks()[-1] == pytest.approx(300)


def test_heights_follow_the_terrain_whatever_its_datum():
    slope = Terrain(np.tile(np.linspace(400.0, 600.0, 21), (21, 1)), FRAME.lat + 0.01, FRAME.lon - 0.01, 0.001, 0.001)
    flight = Flight()
    flight.planner = Planner(PlannerParameters(height=500.0), LimitsParameters(), "default", None, Mission(), slope)
    flight.planner.add(Origin(START, FRAME, 0.0))
    flight.fly(1, lambda time: [target(time, 0j)])
    positions = flight.plans[-1].positions
    ground = slope.heights(FRAME.to_global(positions[:, :2])) - 500
    assert np.ptp(ground) > 10
    over = positions[:, 2] - ground
    assert over.min() > 110 and over.max() == pytest.approx(115, abs=0.1)
    assert np.diff(positions[:, 2]).min() > -2.01


def test_a_time_budget_replaces_the_iterations_and_always_gives_an_answer(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(clock, "monotonic", lambda: next(ticks))
    flight = Flight(time_budget=0.5, iterations=100_000)
    flight.fly(0.25, lambda time: [belief(time, [300])])
    assert next(ticks) == 2
    assert_flyable(flight.plans[-1], flight.airframe)


def test_the_same_seed_gives_the_same_plans():
    paths = [Flight().fly(20, lambda time: [belief(time, [300, -300j, 100j])]) for _ in range(2)]
    assert (paths[0] == paths[1]).all()
