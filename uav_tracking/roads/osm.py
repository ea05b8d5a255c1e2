"""OpenStreetMap files, through osmium."""

from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import osmium

from uav_tracking.errors import UserError
from uav_tracking.roads.graph import RoadMap
from uav_tracking.roads.ways import LatLon, Outline, Way, assemble, is_building, is_road


def read_osm(path: Path, layout: str) -> RoadMap:
    """`layout` is osmium's name for the format, such as `pbf` or `osm.gz`."""
    file = osmium.io.File(str(path), layout)
    ways: list[Way] = []
    outlines: list[Outline] = []
    try:
        nodes = _Nodes(file)
        for way in _objects(file, osmium.osm.WAY, osmium.filter.KeyFilter("highway", "building")):
            tags = _tags(way)
            if "highway" in tags and is_road(tags):
                # A way is broken where a node is missing: a straight line across would be a road that is not there.
                for known, run in groupby(nodes.along(way), key=lambda node: node[1] is not None):
                    if known:
                        keys, places = zip(*run, strict=True)
                        ways.append(Way(keys, places, tags))
            elif is_building(tags):
                outlines += nodes.outline(way, tags)
        outer = {
            member.ref: _tags(relation)
            for relation in _objects(file, osmium.osm.RELATION, osmium.filter.KeyFilter("building"))
            for member in relation.members
            if member.type == "w" and member.role == "outer" and member.ref > 0 and is_building(_tags(relation))
        }
        for way in _objects(file, osmium.osm.WAY, osmium.filter.IdFilter(outer)) if outer else ():
            outlines += nodes.outline(way, outer[way.id])
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise UserError(f"it is damaged or cut short ({error}); download it again") from None
    return assemble(ways, outlines)


def _objects(file: Any, kind: Any, keep: Any) -> Iterator[Any]:
    items: Any = osmium.FileProcessor(file, kind).with_filter(keep)
    return (item for item in items if item.visible)


def _tags(item: Any) -> dict[str, str]:
    """Stops short of the iterator's end, which is a C++ exception that costs more than all the rest."""
    return dict(islice(item.tags, len(item.tags)))


class _Nodes:
    """Read in a pass of their own, since Overpass writes them after the ways."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._index = osmium.index.create_map("sparse_mem_map")
        with osmium.io.Reader(file, osmium.osm.NODE) as reader:
            osmium.apply(reader, osmium.NodeLocationsForWays(self._index))

    def along(self, way: Any) -> list[tuple[int, LatLon | None]]:
        return [(node.ref, self._place(node)) for node in way.nodes]

    def outline(self, way: Any, tags: dict[str, str]) -> list[Outline]:
        places = [place for _, place in self.along(way) if place]
        return [Outline(places, tags)] if len(places) > 3 else []

    def _place(self, node: Any) -> LatLon | None:
        if node.ref < 0:
            return self._drawn.get(node.ref)
        try:
            location = self._index.get(node.ref)
        except KeyError:
            location = node.location  # Overpass's `out geom` puts it in the way.
        return (location.lat, location.lon) if location.valid() else None

    @cached_property
    def _drawn(self) -> dict[int, LatLon]:
        """Editors give new nodes negative ids, which osmium's index does not take."""
        nodes: Any = osmium.FileProcessor(self._file, osmium.osm.NODE)
        return {node.id: (node.lat, node.lon) for node in nodes if node.id < 0}
