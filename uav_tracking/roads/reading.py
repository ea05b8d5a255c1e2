"""Opening a map of any kind. Parsers are imported only for their own files: the aircraft has none of them."""

import re
from pathlib import Path

from uav_tracking.errors import UserError
from uav_tracking.files import existing_file
from uav_tracking.roads.graph import RoadMap

TOWN = "town"
LARGEST_MAP = 512 * 2**20
OSM_LAYOUTS = {rb"^.{4,8}OSMHeader": "pbf", rb"^\x1f\x8b": "osm.gz", rb"^BZh": "osm.bz2", rb"<osm\b": "osm"}


def read_map(path: str | Path) -> RoadMap:
    """OSM, OSMnx GraphML, GeoJSON or a prepared map, told apart by content; or `town`, the built-in one."""
    if path == TOWN or (path == Path(TOWN) and not Path(path).is_file()):
        from uav_tracking.roads.town import town

        return town()
    path = existing_file(path, "map", LARGEST_MAP)
    try:
        return _read(path)
    except UserError as error:
        raise UserError(f"cannot use the map {path}: {error}") from None


def _read(path: Path) -> RoadMap:
    with path.open("rb") as file:
        head = file.read(4096)
    if head.startswith(b"PK"):
        from uav_tracking.roads.prepared import read_prepared

        return read_prepared(path)
    if b"<graphml" in head:
        from uav_tracking.roads.graphml import read_graphml

        return read_graphml(path)
    for pattern, layout in OSM_LAYOUTS.items():
        if re.search(pattern, head, re.DOTALL):
            try:
                from uav_tracking.roads.osm import read_osm
            except ImportError:
                raise UserError("osmium is not installed; prepare the map elsewhere with `uav-tracking map`") from None
            return read_osm(path, layout)
    if re.match(rb"[^\w{]*\{", head) or path.suffix.lower() in (".json", ".geojson"):
        return _read_geojson(path)
    raise UserError("it is not OSM XML or PBF, GraphML, GeoJSON, or a map from `uav-tracking map`")


def _read_geojson(path: Path) -> RoadMap:
    """Where the file says which lines are highways, the other lines are railways, rivers and the like."""
    from uav_tracking.roads.geojson import features
    from uav_tracking.roads.ways import Outline, Way, assemble, is_building, is_road

    found = features(path.read_bytes())
    lines = [feature for feature in found if feature.kind == "LineString"]
    lines = [line for line in lines if "highway" in line.properties] or lines
    ways = [
        Way([(round(lat, 7), round(lon, 7)) for lat, lon in places], places, tags)
        for _, _, (places,), tags in lines
        if is_road(tags)
    ]
    outlines = [
        Outline(rings[0], tags)
        for _, kind, rings, tags in found
        if kind == "Polygon" and len(rings[0]) > 2 and is_building(tags)
    ]
    return assemble(ways, outlines)
