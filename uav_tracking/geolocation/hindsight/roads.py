"""Bridging long gaps along the roads. Where the target was seen, the fit is closer than a map is."""

import numpy as np

from uav_tracking.geolocation.hindsight.fit import Fit
from uav_tracking.geolocation.hindsight.spline import basis
from uav_tracking.geolocation.road_aid import REACH, UNSURE, RoadAid
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.roads.graph import RoadMap

LONG_GAP = 10.0
FASTEST = 1.5
"""A route may need this many times the fastest speed that the target was seen at."""
ENDS = 3
"""Edges tried at each end of a gap."""
ACCELERATION, CORNERING = 1.2, 2.5
"""Along and across the way, in m/s²."""
BEND = 6
"""Metres each side of a place over which the road's bend there is taken."""
CORNER_CUT = 30.0
"""Metres off the route at which the fit's own pace counts for nothing."""
CRAWL = 0.5
CRUISES = np.geomspace(CRAWL, 60.0, 200)[:, None]


def bridge_gaps(fit: Fit, aid: RoadAid, frame: LocalFrame, clock: Array, breaks: Array) -> None:
    """Moves a settled fit's path onto the roads in the gaps of `clock`, and nowhere else."""
    fastest = FASTEST * max(np.linalg.norm(fit.at(clock, speed=True), axis=1).max(), 5.0)
    for gap in np.flatnonzero((np.diff(clock) > LONG_GAP) & ~breaks):
        ends = clock[gap : gap + 2]
        places, velocities = fit.at(ends), fit.at(ends, speed=True)
        map_from_local = aid.map_from_local(frame, tuple(places[0]))
        route = _route(aid.roads, map_from_local.points(places), map_from_local.vectors(velocities))
        if route is None:
            continue
        route = map_from_local.inverse().points(route)
        route += np.linspace(places[0] - route[0], places[1] - route[-1], len(route))
        way, duration = _driven(route), ends[1] - ends[0]
        before, after = basis(np.add(ends, (1.0, 0.0)))[0]
        free = np.arange(before[-1] + 1, after[0])
        times = np.r_[ends[0], fit.knots[free], ends[1]]
        unaided = fit.at(times)
        stray = np.linalg.norm(unaided[:, None] - route, axis=2).min(axis=1).max()
        if stray > UNSURE and CRAWL < way[-1] / duration < fastest:
            # The fit's own pace carries on the accelerations at both ends, but means little once it cuts a corner.
            own = _driven(unaided)
            own *= way[-1] / own[-1]
            planned = np.interp(times - ends[0], _schedule(route, np.linalg.norm(velocities, axis=1), duration), way)
            along = own + min(1.0, stray / CORNER_CUT) * (planned - own)
            fit.unknowns.values[fit.path[free].T] = [np.interp(along[1:-1], way, axis) for axis in route.T]


def _driven(line: Array) -> Array:
    return np.r_[0.0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum()]


def _schedule(route: Array, speeds: Array, duration: float) -> Array:
    """When a driver passes each point of a route, who slows for its bends and has these speeds at its two ends."""
    steps = np.diff(route, axis=0)
    lengths, headings = np.linalg.norm(steps, axis=1), np.unwrap(np.arctan2(steps[:, 1], steps[:, 0]))
    padded = np.pad(headings, BEND, mode="edge")
    limits = CORNERING * 2 * BEND / (abs(padded[2 * BEND :] - padded[: -2 * BEND]) + 1e-6)
    limits[[0, -1]] = speeds**2
    # In squared speeds, steady acceleration is a straight line.
    gained = 2 * ACCELERATION * lengths.cumsum()
    limits = np.minimum(
        np.minimum.accumulate(limits - gained) + gained, np.minimum.accumulate((limits + gained)[::-1])[::-1] - gained
    )
    least = np.maximum(speeds[0] ** 2 - gained, speeds[1] ** 2 - gained[-1] + gained).clip(CRAWL**2)
    squares = np.maximum(np.minimum(limits, CRUISES**2), least)
    times = (lengths / np.sqrt(squares)).cumsum(axis=1)
    best = times[abs(times[:, -1] - duration).argmin()]
    return np.r_[0.0, best * duration / best[-1]]


def _route(roads: RoadMap, places: Array, velocities: Array) -> Array | None:
    """The shortest (K, 2) line of roads between two places, leaving and arriving the way that the vehicle moved."""
    ends = []
    for place, velocity in zip(places, velocities, strict=True):
        near = roads.near(place, REACH)
        speed = np.linalg.norm(velocity)
        fitting = np.flatnonzero((near.tangents @ velocity > 0.6 * speed) | (speed < 1.0))[:ENDS]
        ends.append([(int(near.edges[index]), near.offsets[index], near.distances[index]) for index in fitting])
    options = []
    for first, start, off_start in ends[0]:
        for last, stop, off_stop in ends[1]:
            if first == last and start <= stop:
                edges = [first]
            elif (middle := roads.route(int(roads.heads[first]), int(roads.tails[last]))) is not None:
                edges = [first, *middle, last]
            else:
                continue
            length = roads.lengths[edges[:-1]].sum() + stop - start
            options.append((length + 3 * (off_start + off_stop), length, start, edges))
    if not options:
        return None
    _, length, start, edges = min(options)
    way = start + np.linspace(0.0, length, int(length) + 2)
    starts = np.r_[0.0, roads.lengths[edges[:-1]].cumsum()]
    index = starts.searchsorted(way, side="right") - 1
    return roads.position(np.array(edges)[index], way - starts[index])
