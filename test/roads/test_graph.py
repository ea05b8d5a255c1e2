import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.maps import edge_between, road, road_map

from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.mission import inside
from uav_tracking.roads.town import town, town_mission

CORNER = road_map(road((0, 0), (30, 0), (30, 40)), road((30, 40), (0, 0), one_way=True, tunnel=True))
junctions = st.tuples(*[st.sampled_from([-170.0, 0.0, 95.0])] * 2)
places = st.tuples(*[st.floats(-250, 250)] * 2)
maps = st.lists(
    st.builds(
        lambda tail, bends, head, one_way: road(tail, *bends, head, one_way=one_way),
        junctions, st.lists(places, max_size=2), junctions, st.booleans(),
    ),
    min_size=1,
    max_size=12,
).map(lambda roads: road_map(*roads))  # fmt: skip


def test_positions_follow_the_shape_and_stop_at_its_ends():
    edge = edge_between(CORNER, (0, 0), (30, 40))
    assert CORNER.lengths[edge] == 70
    assert CORNER.position(edge, np.array([-5, 10, 50, 99])).tolist() == [[0, 0], [10, 0], [30, 20], [30, 40]]
    assert CORNER.position(CORNER.twins[edge], 10).tolist() == pytest.approx([30, 30])
    assert CORNER.tangent(edge, np.array([0, 70])).tolist() == [[1, 0], [0, 1]]


def test_near_gives_both_directions_nearest_first():
    near = CORNER.near((33, 10), 5.0)
    assert near.distances.tolist() == [3, 3]
    assert near.points.tolist() == [[30, 10], [30, 10]]
    assert sorted(zip(near.offsets.tolist(), near.tangents[:, 1].tolist(), strict=True)) == [(30, -1), (40, 1)]
    assert len(CORNER.near((33, 10), 2.9).edges) == len(CORNER.near((4e6, -4e6), 50.0).edges) == 0


def test_a_one_way_short_cut_serves_one_direction():
    there, back = CORNER.route(0, 1), CORNER.route(1, 0)
    assert (CORNER.lengths[there].tolist(), CORNER.lengths[back].tolist()) == ([70], [50])


@given(maps)
def test_the_arrays_agree_with_each_other(roads):
    for edge in range(len(roads.tails)):
        assert edge in roads.leaving(roads.tails[edge])
        ends = roads.nodes[[roads.tails[edge], roads.heads[edge]]]
        assert roads.position(edge, np.array([0, math.inf])) == pytest.approx(ends, abs=0.3)
        if (twin := roads.twins[edge]) >= 0:
            assert roads.twins[twin] == edge and np.array_equal(roads.shape(twin), roads.shape(edge)[::-1])


@given(maps, places, st.floats(1, 150))
def test_near_finds_what_a_fine_sweep_finds(roads, point, radius):
    near = roads.near(point, radius)
    assert (np.diff(near.distances) >= 0).all()
    assert roads.position(near.edges, near.offsets) == pytest.approx(near.points, abs=1e-3)
    found = dict(zip(near.edges.tolist(), near.distances, strict=True))
    for edge in np.flatnonzero(roads.lengths > 0.01):
        swept = np.hypot(*(roads.position(edge, np.arange(0, roads.lengths[edge] + 0.5, 0.5)) - point).T).min()
        assert min(found.get(edge, radius), radius) == pytest.approx(min(swept, radius), abs=0.26)


@given(maps)
def test_costs_and_routes_agree_with_networkx(roads):
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(zip(roads.tails.tolist(), roads.heads.tolist(), roads.lengths, strict=True))
    to, away = (nx.shortest_path_length(graph, weight="weight", **{end: 0}) for end in ("target", "source"))
    assert roads.costs_to(0) == pytest.approx([to.get(node, math.inf) for node in range(len(graph))])
    assert roads.costs_from(0) == pytest.approx([away.get(node, math.inf) for node in range(len(graph))])
    for node in graph:
        route = roads.route(node, 0)
        assert (route is None) if node not in to else roads.lengths[route].sum() == pytest.approx(to[node])


@pytest.mark.parametrize("east", [0.0, -30_000.0])
def test_sight_past_a_building(east):
    """A wall 20 m high, 10 m east of the car: the camera must be above a slope of 2 in 1."""
    block = np.array([(10.0, -50), (40, -50), (40, 50), (10, 50)]) + np.array([east, 0])
    roads = road_map(road((0, 0), (9, 9)), buildings=Buildings.of([block], [20]))
    cameras = np.array([(50, 0, 120), (50, 0, 80), (-50, 0, 10), (0, 0, 70), (8, 0, 1), (100, 600, 70)])
    cameras = cameras + np.array([east, 0, 0])
    assert roads.visible(np.array([east, 0]), cameras).tolist() == [True, False, True, True, True, True]
    assert not roads.visible(np.array([east, 0]), cameras[0], up=40.0)
    apart = np.array([(east, 0), (east + 9000, 0)])
    assert roads.visible(apart, np.c_[apart + np.array([50, 0]), [80, 80]]).tolist() == [False, True]


def test_tunnels_hide_only_what_is_in_them():
    edges = np.array([CORNER.tunnels.argmax(), CORNER.tunnels.argmin(), -1])
    assert CORNER.visible(np.zeros((3, 2)), (0, 0, 70), edges).tolist() == [False, True, True]


def test_inside_a_concave_outline():
    notch = np.array([(0.0, 0), (9, 0), (9, 9), (5, 3), (0, 9)])
    assert inside(notch, np.array([(1, 1), (5, 6), (8, 6), (-1, 3), (1, 3)])).tolist() == [1, 0, 1, 0, 1]
    assert inside(notch, np.array([1, 1])) and not inside(notch, np.array([20, 1]))


def test_the_town_is_connected_and_its_streets_are_clear_of_buildings():
    roads, mission = town(), town_mission()
    assert np.isfinite(roads.costs_to(0)).all() and np.isfinite(roads.costs_from(0)).all()
    assert roads.tunnels.any() and (roads.twins < 0).any()
    assert roads.visible(roads.points, np.c_[roads.points, np.full(len(roads.points), 70)]).all()
    assert inside(mission.fence.outline(roads.frame), roads.nodes).all()
    from_start = roads.costs_from(mission.start.nodes(roads))
    assert all(from_start[goal.nodes(roads)].min() > 1500 for goal in mission.goals)


def test_roads_are_found_all_along_a_map_far_larger_than_the_part_indexed_at_once():
    starts = np.arange(0.0, 30_000.0, 500.0)
    roads = road_map(*(road((x, 0), (x + 500, 0), one_way=True) for x in starts))
    for x in (*(starts + 100), *(starts[::-7] + 100)):
        found = roads.near((x, 30.0), 200.0)
        assert found.points[:, 0] == pytest.approx([x, x - 100] if x > 500 else [x])
        assert found.distances[0] == pytest.approx(30)
    assert len(roads.near((0.0, 0.0), 9_900.0).edges) == 20
    assert len(roads.near((0.0, 50_000.0), 100.0).edges) == 0
