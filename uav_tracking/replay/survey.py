"""A first look at a bag, so that a file which does not belong to it is refused before a long replay."""

import numpy as np

from uav_tracking.chain import Site
from uav_tracking.errors import UserError
from uav_tracking.replay.truth import require_near_flight
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.basics import seconds
from uav_tracking.wire.sensors import read_gps

SAMPLES = 25
FARTHEST_ROAD = 5000.0


class Survey:
    def __init__(self, flight: Flight) -> None:
        self._duration = flight.duration
        poses = list(flight.samples(flight.sources["pose"], SAMPLES))
        rows = np.array([row for row, _ in poses], int)
        stamps = np.array([seconds(pose.header.stamp) for _, pose in poses])
        if not len(rows):
            raise UserError(f"No message on {flight.sources['pose'].name} can be read. {flight.listing()}")
        stamped = stamps > 0
        self.times = stamps[stamped] if stamped.any() else flight.arrivals[rows]
        self._elapsed = flight.elapsed[rows[stamped] if stamped.any() else rows]
        gps = flight.sources.get("GPS")
        fixes = [read_gps(message, 0.0) for _, message in flight.samples(gps, SAMPLES)] if gps else []
        places = np.array([(fix.lat, fix.lon) for fix in fixes if fix.valid]).reshape(-1, 2)
        self.places = places[np.isfinite(places).all(axis=1) & places.any(axis=1)]
        """(N, 2) latitudes and longitudes of the aircraft."""

    def seconds_in(self, option: str, time: float) -> float:
        """Seconds into the bag, from those or from a stamp such as those in `track.csv`."""
        if time > self._duration:
            nearest = np.abs(self.times - time).argmin()
            elapsed = float(self._elapsed[nearest] + time - self.times[nearest])
            if elapsed > -60 and self.times[nearest] > 1e8:
                time = max(elapsed, 0.0)
        if time > self._duration and option != "--end":
            raise UserError(f"{option}: {time:g} s is past the end of the bag, which is {self._duration:.1f} s long.")
        return time

    def need_gps(self, option: str) -> None:
        if not len(self.places):
            raise UserError(f"{option} needs the aircraft's GPS, and the bag has no fix. Leave {option} out.")

    def check_point(self, place: tuple[float, float]) -> None:
        self.need_gps("--select-point")
        require_near_flight("--select-point", np.array([place]), self.places)

    def check(self, site: Site) -> None:
        if site.roads:
            self.need_gps("--map")
            points, places = site.roads.points, site.roads.frame.to_local(self.places)
            distances = (np.hypot(*(points - place).T).min() for place in places)
            if (distance := next(distances)) > FARTHEST_ROAD and all(other > FARTHEST_ROAD for other in distances):
                raise UserError(
                    f"The map has no roads near the flight at {self._where()}: the nearest is "
                    f"{distance / 1000:,.0f} km away. Give a map of that area, or none."
                )
        if site.terrain:
            self.need_gps("--terrain")
            if not site.terrain.covers(self.places).any():
                raise UserError(f"The terrain does not cover the flight at {self._where()}. Give that tile, or none.")

    def _where(self) -> str:
        return "{:.4f}, {:.4f}".format(*self.places[0])
