"""What the report's map and charts draw: whole centimetres in one frame, and hundredths of a second."""

from functools import reduce
from typing import Any

import numpy as np

from uav_tracking.geometry.frames import Array
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.metrics import CHI_SQUARED_95, offsets
from uav_tracking.replay.paths import NOWHERE, Course, Paths
from uav_tracking.replay.truth import Truth
from uav_tracking.roads.graph import RoadMap

MOST_POINTS = 12_000
LONGEST_GAP = 120.0
"""Seconds. A longer gap is a jump of the clock, and is closed up on the time axis."""
MAP_MARGIN = 500.0
MOST_MAP_POINTS = 150_000
SPARK_POINTS = 120


def series(log: FlightLog, paths: Paths, truth: Truth | None, roads: RoadMap | None, start: float) -> dict[str, Any]:
    poses = log.poses.table()
    frame = roads.frame if roads and log.origins else next(iter(log.origins), NOWHERE)
    times = np.unique(np.r_[poses[:, 0], paths.track.times]) if len(poses) + len(paths.track) else np.zeros(1)
    steps = np.diff(times, prepend=times[0])
    shown = start + np.cumsum(np.where(steps > LONGEST_GAP, 5.0, steps))

    def line(when: Array, lat_lon: Array, **more: Array) -> dict[str, list[Any]]:
        xy = frame.to_local(lat_lon)
        columns = {"t": np.interp(when, times, shown), "x": xy[:, 0], "y": xy[:, 1], **more}
        return {name: _hundredths(values) for name, values in columns.items()}

    def logged(rows: Array, **more: Array) -> dict[str, list[Any]]:
        return line(rows[:, 0], paths.lat_lon(rows), **more)

    def course(path: Course, judged: bool) -> dict[str, list[Any]]:
        path = path[_thinned(len(path))]
        if not judged:
            return line(path.times, path.lat_lon)
        more = {
            "radius": np.sqrt(CHI_SQUARED_95 * (path.sigmas**2).mean(axis=1)),
            "speed": np.hypot(*path.velocities.T),
        }
        if truth:
            more["error"] = np.hypot(*offsets(path, truth).T)
        return line(path.times, path.lat_lon, **more) | {"state": path.states.tolist()}

    lines = {name: course(path, name in ("track", "trajectory")) for name, path in paths.stages.items()}
    lines["aircraft"] = logged(poses[_thinned(len(poses))])
    if truth:
        rows = np.flatnonzero((truth.times >= times[0]) & (truth.times <= times[-1]))
        rows = rows[_thinned(len(rows))]
        lines["truth"] = line(truth.times[rows], truth.lat_lon[rows])
    corners, clouds, looks = (
        _some_moments(log.footprints.table()),
        _some_moments(log.clouds.table()),
        log.forecasts.table(),
    )
    seen = frame.to_local(np.r_[paths.lat_lon(poses[::10]), paths.trajectory.lat_lon[::10]])
    return {
        "span": _hundredths(shown[[0, -1]]),
        "lines": lines,
        "footprints": logged(corners) | {"polygon": corners[:, 4].astype(int).tolist()},
        "clouds": logged(clouds),
        "forecasts": logged(looks[looks[:, 4] == 30]),
        "map": _map(roads, seen) if roads and log.origins and len(seen) else None,
        "calibration": _calibration(log),
    }


def _hundredths(values: Array) -> list[Any]:
    known = np.abs(values) < 1e12
    whole = (np.where(known, values, 0) * 100).round().astype(np.int64)
    return whole.tolist() if known.all() else np.where(known, whole.astype(object), np.array(None)).tolist()


def _thinned(count: int) -> slice:
    return slice(None, None, count // MOST_POINTS + 1)


def _some_moments(rows: Array) -> Array:
    """Thins rows out, keeping all those of one time together."""
    moments = np.unique(rows[:, 0], return_inverse=True)[1]
    return rows[moments % (len(rows) // (5 * MOST_POINTS) + 1) == 0]


def _map(roads: RoadMap, seen: Array) -> dict[str, list[list[int]]]:
    """Shapes around (N, 2) places, each as x, y, x, y... Of too many, the nearest."""
    margin = MAP_MARGIN + np.ptp(seen, axis=0).max()  # The page's map is wide, and must not look cut off.
    low, high = seen.min(axis=0) - margin, seen.max(axis=0) + margin
    inside = np.logical_or.reduceat(((roads.points > low) & (roads.points < high)).all(axis=1), roads.first_point[:-1])
    once = inside & (roads.twins < np.arange(len(inside)))

    def nearest(points: Array, first: Array, shapes: Array) -> list[list[int]]:
        sizes = np.diff(first)[shapes]
        if sizes.sum() > MOST_MAP_POINTS:
            x, y = points[first[shapes]].T.copy()
            cells = np.unique((seen / margin * 30).round(), axis=0) * margin / 30
            order = reduce(np.minimum, ((x - east) ** 2 + (y - north) ** 2 for east, north in cells)).argsort()
            shapes = shapes[order[sizes[order].cumsum() < MOST_MAP_POINTS]]
        whole = (points * 100).round().astype(np.int64)
        return [whole[first[shape] : first[shape + 1]].ravel().tolist() for shape in shapes]

    buildings = roads.buildings
    return {
        "roads": nearest(roads.points, roads.first_point, np.flatnonzero(once & ~roads.tunnels)),
        "tunnels": nearest(roads.points, roads.first_point, np.flatnonzero(once & roads.tunnels)),
        "buildings": nearest(buildings.points, buildings.first_point, buildings.within(low, high)),
    }


def _calibration(log: FlightLog) -> dict[str, list[list[float]]]:
    """Each value and its standard deviation through the flight."""
    some = log.calibrations[:: len(log.calibrations) // SPARK_POINTS + 1]
    names = log.calibrations[-1].values if some else ()
    rows = {name: np.array([past.values[name] for past in some if name in past.values]) for name in names}
    return {name: np.nan_to_num(values).round(4).tolist() for name, values in rows.items()}
