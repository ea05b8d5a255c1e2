from itertools import accumulate, product

import numpy as np
import pytest
from support.planning import belief

from uav_tracking.geometry.camera import Camera
from uav_tracking.planning.airframe import TURNS, FixedWing, State, as_xy
from uav_tracking.planning.samples import Samples
from uav_tracking.planning.search import DEPTH, DISCOUNT, STEP, Search
from uav_tracking.planning.skyline import BEARINGS, CELL, SIDE, Skyline
from uav_tracking.planning.view import GimbalView
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.graph import Road, RoadMap
from uav_tracking.roads.town import FRAME

AIRFRAME = FixedWing(18.0, 57.0, 3 + 1j)
EAST = State(0j, 0.0)


def standing(places, weights, steps=DEPTH):
    points = np.tile(np.array(places, complex), (steps, 1))
    return Samples(points, np.array(weights), np.full(points.shape, -1))


def search_of(samples, seed=0, steered=True, **options):
    view = GimbalView(samples, None, 70.0, 18.0, 40.0, steered=steered)
    return Search(AIRFRAME, view, np.random.default_rng(seed), **options)


def flown(moves):
    return list(accumulate(moves, lambda state, move: AIRFRAME.moves(state, STEP)[move], initial=EAST))[1:]


def worth_by_hand(view, states):
    unseen, pan, worth = view.samples.weights, 1 + 0j, 0.0
    for step, state in enumerate(states):
        eyes = np.array([state.position])
        sight = view.sight(eyes[None], step)[0].clip(min=0)
        found, (pan,), _ = view.look(eyes, np.array([state.heading]), step, sight, unseen, pan)
        worth += DISCOUNT**step * (found[0] @ unseen + view.keeping * sight @ (view.samples.weights - unseen))
        unseen = unseen * (1 - found[0])
    return worth


@pytest.mark.parametrize("seed", range(4))
def test_reaches_the_optimum_of_exhaustive_search(seed):
    random = np.random.default_rng(seed)
    search = search_of(standing(random.normal(0, 200, (30, 2)) @ (1, 1j), random.dirichlet(np.ones(30)), steps=3))
    best = max(worth_by_hand(search.view, flown(moves)) for moves in product(range(len(TURNS)), repeat=3))
    course = search.run(EAST, 1 + 0j, iterations=1000)
    assert course.worth == pytest.approx(worth_by_hand(search.view, course.states), rel=1e-5)
    assert best - 1e-6 <= course.worth < 1.1 * best  # Rollouts add turns between those of the menu.


def test_a_sample_counts_once():
    """Most of the weight is at hand; only if it is spent does the rest draw the aircraft away."""
    samples = standing([100j, -520j], [0.7, 0.3])
    once, again = (search_of(samples, count_once=flag) for flag in (True, False))
    once.view.keeping = 0.0
    once, again = once.run(EAST, 1j, 60), again.run(EAST, 1j, 60)
    assert once.worth < 1.0 < again.worth
    assert min(abs(state.position + 520j) for state in once.states) < 240
    assert min(abs(state.position + 520j) for state in again.states) > 300


def test_a_sample_that_is_found_is_then_kept_in_sight():
    search = search_of(standing([100j], [1.0]))
    passing, circling = (np.array([[state.position for state in flown([move] * DEPTH)]]) for move in (0, 2))
    assert search.worths(circling) > 1.3 * search.worths(passing)
    assert max(abs(state.position - 100j) for state in search.run(EAST, 1j, 60).states) < 200


def test_a_far_view_is_worth_less_among_tall_buildings():
    """The street runs east, so the view along it is clear in both."""
    samples, open_ground = standing([0j], [1.0]), np.full((DEPTH, 1, BEARINGS), 100.0, np.float32)
    street = np.where(np.arange(BEARINGS) % (BEARINGS // 2), np.float32(0.3), open_ground)
    in_the_open, in_the_street = (
        GimbalView(samples, slants, 100.0, 15.0, 40.0, seen=True).sight(np.array([[50 + 0j], [100 + 0j]]), 0).ravel()
        for slants in (open_ground, street)
    )
    assert in_the_open == pytest.approx([1.0, 1.0])
    assert in_the_street[1] < 0.85 * in_the_street[0]


def test_the_looks_go_to_the_heaviest_places_in_turn():
    search = search_of(standing([36 + 150j, 150 + 100j, 200 - 100j], [0.45, 0.4, 0.15]))
    aims = search.aims([State(36 + 0j, 0.0)], 1j)
    assert aims[0] == pytest.approx([36 + 150j, 150 + 100j])


def test_an_unsteered_camera_finds_only_what_is_ahead():
    view = search_of(standing([150, 150j, -150], [0.3, 0.3, 0.4]), steered=False).view
    look = view.look(np.zeros(1, complex), np.zeros(1), 0, np.ones((1, 3)), view.samples.weights, 1)
    assert (look.found[0] > 0).tolist() == [True, False, False]


def test_a_narrow_lens_covers_less_in_a_look():
    samples = standing(150 * np.exp(1j * np.linspace(-np.pi, np.pi, 90)), np.full(90, 1 / 90))
    covered = []
    for focal in (1000.0, 4000.0):
        view = GimbalView(samples, None, 70.0, 18.0, 40.0, Camera(1280, 720, focal, focal, 640.0, 360.0))
        look = view.look(np.zeros(1, complex), np.zeros(1), 0, np.ones((1, 90)), samples.weights, 1)
        covered.append((look.found > 0).mean())
        assert covered[-1] <= 2 * 2 * np.arctan(640 / focal) / (2 * np.pi)
    assert covered[0] > 2.5 * covered[1]


def test_weight_beyond_the_horizon_still_draws_the_aircraft():
    course = search_of(standing([3000j], [1.0])).run(EAST, 1, 16)
    assert course.states[-1].position.imag > 350


def test_samples_follow_the_belief_in_weight_and_time():
    given = belief(0.0, [0, 100j, 200j], [0.75, 0.25, 0.0], velocity=10)
    samples = Samples.of_belief(given, np.array([3.0, 99.0]), np.random.default_rng(0))
    assert samples.weights == pytest.approx([0.75, 0.25])
    assert samples.points == pytest.approx(np.array([[30, 30 + 100j], [600, 600 + 100j]]))


def test_the_skyline_of_a_wall_to_the_north():
    """A wall 20 m high and 20 m away hides the point from further north than the camera is high."""
    wall = as_xy(np.array([-500 + 20j, 500 + 20j, 500 + 30j, -500 + 30j]))
    roads = RoadMap.of(FRAME, [Road(0, 1, as_xy(np.array([-500, 500])))], Buildings.of([wall], [20.0]))
    skyline = Skyline(roads)
    for _ in range(2):  # The far point shares the near one's slot.
        near, far = skyline.slants(np.array([0j, CELL * SIDE]))
        south, north = near[[BEARINGS // 4, 3 * BEARINGS // 4]]
        assert north == pytest.approx(1.0, abs=0.2)
        assert south > 10 and far.min() > 10
