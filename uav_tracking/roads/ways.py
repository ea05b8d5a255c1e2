"""Lines and outlines as map files give them, cleaned into a `RoadMap`."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import networkx as nx
import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.graph import Road, RoadMap

SPEEDS = {
    "motorway": 28.0, "trunk": 20.0, "primary": 15.0, "secondary": 13.0, "tertiary": 12.0, "unclassified": 10.0,
    "residential": 8.0, "living_street": 4.0, "service": 4.0, "track": 4.0, "busway": 4.0, "road": 0.0,
}  # fmt: skip
"""The classes of road that a car can use, and the usual speed on each."""
STOREY = 3.0
UNKNOWN_HEIGHT = 9.0
SMALLEST_ISLAND = 100.0
"""Metres of road. Smaller pieces that join nothing are scraps left by the cutting of the map."""
WIDEST_MAP = 400_000.0
MOST_POINTS = 5_000_000

Tags = Mapping[str, Any]
LatLon = tuple[float, float]


class Way(NamedTuple):
    keys: Sequence[Hashable]
    """Ways meet where they share a key."""
    places: Sequence[LatLon]
    tags: Tags


class Outline(NamedTuple):
    places: Sequence[LatLon]
    tags: Tags


def is_road(tags: Tags) -> bool:
    return _usual_speed(_word(tags, "highway")) is not None and tags.get("area") != "yes"


def is_building(tags: Tags) -> bool:
    below = tags.get("location") == "underground" or str(tags.get("layer")).startswith("-")
    return _word(tags, "building") not in ("", "no") and not below


def assemble(ways: Sequence[Way], outlines: Sequence[Outline] = ()) -> RoadMap:
    ways = [way for way in ways if len(set(way.places)) > 1]
    if not ways:
        raise UserError("it has no roads that a car can use")
    lines = [way.places for way in ways] + [outline.places for outline in outlines]
    places = np.array([place for line in lines for place in line])
    if len(places) > MOST_POINTS:
        raise UserError(f"it has more than {MOST_POINTS:,} points; cut out the area of the flight")
    if not (np.abs(places) <= (90, 180)).all():
        raise UserError("its coordinates are not longitude and latitude; save it as WGS 84 (EPSG:4326)")
    first = LocalFrame(*places[0])
    frame = LocalFrame(*first.to_global(np.median(first.to_local(places), axis=0)).round(4).tolist())
    points = frame.to_local(places)
    if np.ptp(points, axis=0).max() > WIDEST_MAP:
        raise UserError(f"it is more than {WIDEST_MAP / 1000:g} km across; cut out the area of the flight")
    shapes = [points[start:end] for start, end in pairwise(accumulate(map(len, lines), initial=0))]
    graph = _graph(_cut_at_junctions(ways, shapes))
    _join_stretches(graph)
    _drop_scraps(graph)
    rings = [ring[:-1] if (ring[0] == ring[-1]).all() else ring for ring in shapes[len(ways) :]]
    buildings = Buildings.of(rings, [_height(outline.tags) for outline in outlines])
    return RoadMap.of(frame, [road for _, _, road in graph.edges(data="road")], buildings)


def _word(tags: Tags, key: str) -> str:
    value = tags.get(key)
    return "" if value is None else str(value).strip().lower()


@lru_cache
def _usual_speed(highway: str) -> float | None:
    """OSMnx lists the classes of the ways that it joined; a `_link` counts as its class."""
    classes = (name.removesuffix("_link") for name in re.findall(r"\w+", highway or "road"))
    return next((SPEEDS[name] for name in classes if name in SPEEDS), None)


def _direction(tags: Tags) -> int:
    """1 for one way as drawn, -1 against that, 0 for both."""
    one_way = _word(tags, "oneway").removesuffix(".0")
    if not one_way:
        return int(_word(tags, "junction") in ("roundabout", "circular") or _word(tags, "highway") == "motorway")
    return {"yes": 1, "true": 1, "1": 1, "-1": -1, "reverse": -1}.get(one_way, 0)


def _height(tags: Tags) -> float:
    for key, unit in (("height", 1.0), ("building:levels", STOREY)):
        if number := re.match(r"(\d+(?:[.,]\d+)?)\s*(ft|')?", _word(tags, key)):
            return float(number[1].replace(",", ".")) * (0.3048 if number[2] else unit)
    return UNKNOWN_HEIGHT


def _cut_at_junctions(ways: Sequence[Way], shapes: Sequence[Array]) -> Iterator[Road]:
    uses = Counter(key for way in ways for key in way.keys)
    for (keys, _, tags), shape in zip(ways, shapes, strict=False):
        direction, speed = _direction(tags), _usual_speed(_word(tags, "highway")) or 0.0
        covered = any(_word(tags, key) not in ("", "no", "false", "0") for key in ("tunnel", "covered"))
        if direction < 0:
            keys, shape = keys[::-1], shape[::-1]
        start = 0
        for end in range(1, len(keys)):
            if uses[keys[end]] > 1 or end == len(keys) - 1:
                if keys[start] != keys[end] or end > start + 1:
                    yield Road(keys[start], keys[end], shape[start : end + 1], direction != 0, covered, speed)
                start = end


def _reversed(road: Road) -> Road:
    return road._replace(tail=road.head, head=road.tail, shape=road.shape[::-1])


def _graph(roads: Iterator[Road]) -> nx.MultiGraph:
    """A road drawn twice counts once, and one drawn once each way is two-way."""
    graph = nx.MultiGraph()
    for road in roads:
        for data in graph.get_edge_data(road.tail, road.head, default={}).values():
            known = data["road"]
            if np.array_equal(known.shape, road.shape):
                data["road"] = known._replace(one_way=known.one_way and road.one_way)
                break
            if np.array_equal(known.shape, road.shape[::-1]):
                data["road"] = known._replace(one_way=False)
                break
        else:
            graph.add_edge(road.tail, road.head, road=road)
    return graph


def _join_stretches(graph: nx.MultiGraph) -> None:
    """Removes the nodes at which nothing branches off and nothing changes."""
    for node in [node for node, degree in graph.degree if degree == 2]:
        pair = [data["road"] for parallel in graph[node].values() for data in parallel.values()]
        if len(pair) != 2:
            continue
        into, out = sorted(pair, key=lambda road: road.head != node)
        if into[3:] != out[3:] or (into.one_way and (into.head, out.tail) != (node, node)):
            continue
        into, out = into if into.head == node else _reversed(into), out if out.tail == node else _reversed(out)
        graph.remove_node(node)
        joined = into._replace(head=out.head, shape=np.concatenate([into.shape, out.shape[1:]]))
        graph.add_edge(joined.tail, joined.head, road=joined)


def _drop_scraps(graph: nx.MultiGraph) -> None:
    for island in sorted(nx.connected_components(graph), key=len)[:-1]:
        shapes = (road.shape for _, _, road in graph.edges(island, data="road"))
        if sum(np.hypot(*np.diff(shape, axis=0).T).sum() for shape in shapes) < SMALLEST_ISLAND:
            graph.remove_nodes_from(island)
