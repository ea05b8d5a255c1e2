"""A map ready for the aircraft: NumPy arrays in one zip file, which loads with no parser."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.files import result_file
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain, read_terrain
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.graph import RoadMap

FORMAT_VERSION = 1
LARGEST_UNPACKED = 2**30
TYPES = {
    "nodes": float, "tails": np.intp, "heads": np.intp, "twins": np.intp, "tunnels": bool, "speeds": float,
    "points": float, "first_point": np.intp,
}  # fmt: skip
BUILDING_TYPES = {"points": float, "first_point": np.intp, "heights": float}


def write_prepared(path: str | Path, roads: RoadMap, terrain: Terrain | None = None) -> None:
    arrays = {"map_version": np.array(FORMAT_VERSION), "frame": np.array([roads.frame.lat, roads.frame.lon])}
    arrays |= {name: getattr(roads, name) for name in TYPES}
    arrays |= {f"building_{name}": getattr(roads.buildings, name) for name in BUILDING_TYPES}
    arrays |= terrain.arrays() if terrain else {}
    with result_file(path, lambda earlier: _holds(earlier, "map_version")) as draft, draft.open("wb") as file:
        np.savez_compressed(file, **arrays)  # type: ignore[arg-type]


def read_prepared(path: Path) -> RoadMap:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            if "map_version" not in arrays:
                raise UserError("it is a zip file, but not one from `uav-tracking map`; unpack it first")
            if sum(member.file_size for member in arrays.zip.infolist()) > LARGEST_UNPACKED:
                raise UserError(f"it unpacks to more than {LARGEST_UNPACKED // 2**20} MB")
            if arrays["map_version"] != FORMAT_VERSION:
                raise UserError(f"it has format {arrays['map_version']}, not {FORMAT_VERSION}; prepare it again")
            fields = {name: np.ascontiguousarray(arrays[name], kind) for name, kind in TYPES.items()}
            buildings = Buildings(*(arrays[f"building_{name}"].astype(kind) for name, kind in BUILDING_TYPES.items()))
            roads = RoadMap(LocalFrame(*arrays["frame"].tolist()), buildings=buildings, **fields)
        if _is_whole(roads):
            return roads
    except (zipfile.BadZipFile, zlib.error, ValueError, TypeError, EOFError, KeyError):
        pass
    raise UserError("it is damaged or cut short; prepare it again")


def read_prepared_terrain(path: str | Path) -> Terrain | None:
    """The terrain that was packed with a map. None if there is none, as in any other kind of map."""
    return read_terrain(path) if _holds(Path(path).expanduser(), "terrain_grid") else None


def covered_places(roads: RoadMap, terrain: Terrain) -> Array:
    """(N, 2) latitudes and longitudes of the nodes that the terrain covers. Raises `UserError` if there are none."""
    places = roads.frame.to_global(roads.nodes)
    covered = places[terrain.covers(places)]
    if not len(covered):
        centre = f"{roads.frame.lat:.2f}, {roads.frame.lon:.2f}"
        raise UserError(f"the terrain covers none of the map; fetch the tile for {centre}")
    return covered


def _holds(path: Path, name: str) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{name}.npy" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _is_whole(roads: RoadMap) -> bool:
    def divides(first: Array, points: Array, count: int) -> bool:
        fits = first.shape == (count + 1,) and first[0] == 0 and points.shape == (first[-1], 2)
        return bool(fits and (np.diff(first) > 1).all() and np.isfinite(points).all())

    count, buildings = len(roads.tails), roads.buildings
    ends = np.r_[roads.tails, roads.heads]
    return bool(
        all(column.shape == (count,) for column in (roads.heads, roads.twins, roads.tunnels, roads.speeds))
        and 0 <= ends.min() <= ends.max() < len(roads.nodes)
        and -1 <= roads.twins.min() <= roads.twins.max() < count
        and (np.diff(roads.tails) >= 0).all()
        and divides(roads.first_point, roads.points, count)
        and divides(buildings.first_point, buildings.points, len(buildings))
    )
