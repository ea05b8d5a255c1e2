import numpy as np
from support.maps import edge_between, road, road_map

from uav_tracking.prediction.matching import OFF_ROAD, Matcher
from uav_tracking.roads.town import town


def test_a_noisy_drive_with_a_gap_gives_the_route_that_was_driven():
    roads, random = town(), np.random.default_rng(0)
    route = roads.route(roads.nearest_node((-700, -700)), roads.nearest_node((700, 600)))
    matcher, found = Matcher(roads), []
    for edge in route[:5] + route[7:]:
        for offset in np.arange(20, roads.lengths[edge] - 5, 10):
            found += matcher.add(
                roads.position(edge, offset) + random.normal(0, 2, 2), 10 * complex(*roads.tangent(edge, offset)), 2
            )
    assert found == route


def test_a_nearer_road_that_is_not_joined_does_not_steal_the_target():
    roads = road_map(road((0, 0), (900, 0)), road((400, 7), (600, 7)))
    matcher = Matcher(roads)
    found = [edge for x in range(0, 900, 10) for edge in matcher.add(np.array([x, 4.0]), 10 + 0j, 2)]
    assert found == [edge_between(roads, (0, 0), (900, 0))]


def test_turning_round_and_leaving_the_road():
    roads = road_map(road((0, 0), (900, 0)))
    matcher = Matcher(roads)
    steps = [((x, 0), (10, 0)) for x in range(0, 200, 10)] + [((x, 0), (-10, 0)) for x in range(180, 90, -10)]
    steps += [((100, y), (0, 10)) for y in range(10, 60, 10)]
    found = [edge for place, velocity in steps for edge in matcher.add(np.array(place), complex(*velocity), 2)]
    assert found == [0, 1] and matcher.edge == OFF_ROAD
