import gzip
import json

import networkx as nx
import osmium
import pytest

from uav_tracking.errors import UserError
from uav_tracking.roads import reading
from uav_tracking.roads.reading import read_map

STEP = 111.195
"""Metres in a thousandth of a degree, on the equator."""
NODES = {
    1: (0, 0),
    2: (0, 1),
    3: (0, 2),
    4: (1, 2),
    5: (1, 1),
    6: (0, 3),
    7: (0, 4),
    8: (9, 9),
    9: (9, 9.3),
    10: (9, 12),
}
STREET = {"highway": "residential"}


def osm_text(*ways, sign=1, nodes_last=False, extra=""):
    nodes = [f'<node id="{sign * key}" lat="{lat / 1000}" lon="{lon / 1000}"/>' for key, (lat, lon) in NODES.items()]
    lines = [
        f'<way id="{number}">'
        + "".join(f'<nd ref="{sign * key}"/>' for key in keys)
        + "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        + "</way>"
        for number, (keys, tags) in enumerate(ways, 1)
    ]
    return f'<osm version="0.6">{"".join(lines + nodes if nodes_last else nodes + lines)}{extra}</osm>'


def feature(kind, coordinates, tags):
    return {"type": "Feature", "properties": tags, "geometry": {"type": kind, "coordinates": coordinates}}


def line(keys):
    return [[NODES[key][1] / 1000, NODES[key][0] / 1000] for key in keys]


@pytest.fixture
def read(tmp_path):
    def read(content, name="map.osm"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_map(tmp_path / name)

    return read


def edges(roads):
    """Each edge as the ids of the nodes along it."""
    ids = {place: key for key, place in NODES.items()}
    shapes = (roads.frame.to_global(roads.shape(edge)) * 1000 for edge in range(len(roads.tails)))
    return sorted(tuple(ids[tuple(place)] for place in shape.round(2).tolist()) for shape in shapes)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({}, [(1, 2, 5), (5, 2, 1)]),
        ({"oneway": "yes"}, [(1, 2, 5)]),
        ({"oneway": "-1"}, [(5, 2, 1)]),
        ({"oneway": "reversible"}, [(1, 2, 5), (5, 2, 1)]),
        ({"highway": "motorway"}, [(1, 2, 5)]),
        ({"highway": "motorway", "oneway": "no"}, [(1, 2, 5), (5, 2, 1)]),
    ],
)
def test_directions_and_shapes(read, tags, expected):
    roads = read(osm_text(([1, 2, 5], STREET | tags)))
    assert edges(roads) == expected
    assert roads.lengths == pytest.approx(2 * STEP, abs=0.01)


def test_a_roundabout_runs_one_way(read):
    roads = read(osm_text(([2, 3, 4, 5, 2], STREET | {"junction": "roundabout"}), ([1, 2], STREET), ([3, 6], STREET)))
    assert edges(roads) == [(1, 2), (2, 1), (2, 3), (3, 4, 5, 2), (3, 6), (6, 3)]


def test_a_way_is_broken_at_a_missing_node(read):
    assert edges(read(osm_text(([1, 2, 3, 99, 6, 7, 98], STREET | {"oneway": "yes"})))) == [(1, 2, 3), (6, 7)]


def test_stretches_are_joined_unless_something_changes(read):
    roads = read(osm_text(([1, 2], STREET), ([3, 2], STREET), ([3, 6], STREET | {"tunnel": "yes"})))
    assert edges(roads) == [(1, 2, 3), (3, 2, 1), (3, 6), (6, 3)]
    assert roads.lengths[roads.tunnels] == pytest.approx([STEP, STEP], abs=0.01)


def test_one_way_streets_that_meet_head_on_stay_apart(read):
    one_way = STREET | {"oneway": "yes"}
    assert edges(read(osm_text(([1, 2], one_way), ([3, 2], one_way)))) == [(1, 2), (3, 2)]


def test_islands_are_kept_but_not_scraps_or_paths(read):
    town = [([1, 2], STREET), ([2, 3], STREET), ([2, 5], STREET), ([3, 4], {"highway": "footway"})]
    assert len(read(osm_text(*town, ([8, 10], STREET))).tails) == 8
    assert len(read(osm_text(*town, ([8, 9], STREET))).tails) == 6


@pytest.mark.parametrize(
    ("tags", "height"),
    [({"height": "12,5 m"}, 12.5), ({"height": "100 ft"}, 30.48), ({"building:levels": "4"}, 12), ({"height": "?"}, 9)],
)
def test_building_heights(read, tags, height):
    buildings = read(osm_text(([1, 2], STREET), ([2, 3, 4, 5, 2], {"building": "yes"} | tags))).buildings
    assert buildings.heights == pytest.approx([height]) and len(buildings.outline(0)) == 4


def test_a_building_that_is_a_relation(read):
    relation = '<relation id="1"><member type="way" ref="2" role="outer"/><tag k="building" v="yes"/></relation>'
    assert len(read(osm_text(([1, 2], STREET), ([2, 3, 4, 5, 2], {}), extra=relation)).buildings) == 1


WAYS = (([1, 2, 3], STREET), ([3, 4, 5, 2], STREET | {"oneway": "-1"}))
EDGES = [(1, 2), (2, 1), (2, 3), (2, 5, 4, 3), (3, 2)]


def test_osm_as_editors_and_servers_write_it(read, tmp_path):
    assert edges(read(osm_text(*WAYS, nodes_last=True), "export")) == EDGES
    assert edges(read(osm_text(*WAYS, sign=-1))) == EDGES
    assert edges(read(gzip.compress(osm_text(*WAYS).encode()), "map.osm.gz")) == EDGES
    with osmium.SimpleWriter(tmp_path / "map.osm.pbf") as writer:
        for item in osmium.FileProcessor(tmp_path / "map.osm.gz"):
            writer.add(item)
    assert edges(read_map(tmp_path / "map.osm.pbf")) == EDGES
    with pytest.raises(UserError, match="cut short"):
        read((tmp_path / "map.osm.pbf").read_bytes()[:-20], "cut.osm.pbf")


def test_geojson(read):
    found = [feature("LineString", line(keys), tags) for keys, tags in WAYS]
    found += [feature("LineString", line([8, 10]), {"railway": "rail", "highway": None})]
    found += [feature("MultiPolygon", [[line([2, 3, 4, 2])]], {"Building": "yes", "height": 14})]
    roads = read(json.dumps({"type": "FeatureCollection", "features": found}), "map.geojson")
    assert edges(roads) == EDGES and roads.buildings.heights.tolist() == [14]


def test_plain_lines_are_two_way_roads(read):
    roads = read(json.dumps(feature("MultiLineString", [line([1, 2]), line([2, 5])], None)), "map.json")
    assert edges(roads) == [(1, 2, 5), (5, 2, 1)]


def test_a_map_across_the_date_line(read):
    roads = read(json.dumps(feature("LineString", [[179.999, 0], [-179.999, 0]], None)), "map.json")
    assert roads.lengths == pytest.approx(2 * STEP, abs=0.01)


@pytest.mark.parametrize("directed", [True, False])
def test_graphml(read, directed):
    graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
    graph.add_nodes_from((key, {"y": str(NODES[key][0] / 1000), "x": str(NODES[key][1] / 1000)}) for key in (3, 2, 1))
    for ends in [(1, 2), (2, 3), *[(2, 1), (3, 2)] * directed]:
        graph.add_edge(*ends, highway="['residential', 'service']", oneway="False")
    geometry = "LINESTRING (" + ", ".join(f"{x} {y}" for x, y in line([2, 5, 4, 3])) + ")"
    graph.add_edge(2, 3, highway="residential", oneway="True", geometry=geometry)
    assert edges(read("\n".join(nx.generate_graphml(graph)), "map.graphml")) == EDGES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not OSM XML"),
        ("lat,lon\n1,2\n", "not OSM XML"),
        ("SQLite format 3 with a { in it", "not OSM XML"),
        (osm_text(*WAYS)[:-30], "cut short"),
        (osm_text(([1, 2], {"highway": "footway"})), "no roads"),
        (osm_text(([97, 98], STREET)), "no roads"),
        ('{"type": "FeatureCollection", "features": [', "not valid JSON"),
        ('{"elements": []}', "not a GeoJSON"),
        (json.dumps(feature("LineString", [[500000, 5e6], [500100, 5e6]], {})), "not longitude"),
        (json.dumps(feature("LineString", [[0, 0], [10, 0]], {})), "400 km across"),
        (json.dumps(feature("LineString", [0, 0], {})), "feature 1 has no valid"),
        ("<graphml><graph", "not valid GraphML"),
        ("\n".join(nx.generate_graphml(nx.path_graph(2))), "no `x` and `y`"),
        (b"PK\x03\x04junk", "damaged"),
    ],
)
def test_a_bad_map_is_named_with_its_cause(read, content, cause):
    with pytest.raises(UserError, match=f"map.osm.*{cause}"):
        read(content)


def test_a_missing_or_huge_file_is_refused(read, tmp_path, monkeypatch):
    with pytest.raises(UserError, match="does not exist"):
        read_map(tmp_path / "none.osm")
    monkeypatch.setattr(reading, "LARGEST_MAP", 100)
    with pytest.raises(UserError, match="over the limit"):
        read(osm_text(*WAYS))


def test_denver_has_the_lengths_that_osmnx_measured(shared):
    path = shared / "data/maps/denver_downtown_osmnx.graphml"
    measured = sum(float(length) for _, _, length in nx.read_graphml(path).edges(data="length"))
    assert read_map(path).lengths.sum() == pytest.approx(measured, rel=1e-3)


@pytest.mark.parametrize("name", ["helsinki_centre.osm.pbf", "singapore_one_north.osm"])
def test_real_extracts_are_mostly_connected(shared, name):
    roads = read_map(shared / "data/maps" / name)
    assert len(roads.buildings) > 300 and (roads.twins < 0).sum() > 200
    parts = nx.connected_components(nx.Graph(zip(roads.tails, roads.heads, strict=True)))
    assert max(map(len, parts)) > 0.75 * len(roads.nodes)  # Singapore's is cut into two districts.
