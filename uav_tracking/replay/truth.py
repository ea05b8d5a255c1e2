"""Where the target really was, and whether that record belongs to the flight."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.geometry.frames import Array
from uav_tracking.geometry.geodesy import LocalFrame

GPS_EPOCH = 315_964_800
LEAP_SECONDS = 18
WEEK = 604_800
ZONES = [
    hours * 3600 for hours in (*range(-14, 0), *range(1, 15), -9.5, -3.5, -2.5, 3.5, 4.5, 5.5, 5.75, 6.5, 9.5, 10.5)
]
FARTHEST = 5000.0
"""Metres from the aircraft beyond which no camera sees a car."""


@dataclass(frozen=True, eq=False)
class Truth:
    times: Array
    """(K,) rising."""
    lat_lon: Array
    """(K, 2)"""
    name: str = ""
    skipped: int = 0
    """Rows of its file that held no fix."""

    @classmethod
    def of(cls, rows: Array, name: str) -> "Truth":
        """From (K, 3) times, latitudes and longitudes in any order. With no fix, loggers write zeros or NaN."""
        fixed = np.isfinite(rows).all(axis=1) & rows[:, 1:].any(axis=1)
        distinct = np.unique(rows[fixed], axis=0)
        times, first = np.unique(distinct[:, 0], return_index=True)
        if len(times) < 0.8 * len(distinct):
            raise UserError(
                f"{name} has {len(distinct)} positions but only {len(times)} different times. The times were rounded, "
                "as spreadsheets do, or it holds several vehicles; export one vehicle with all the digits."
            )
        if len(times) < 2:
            raise UserError(f"{name} has fewer than two rows with a time, a latitude and a longitude.")
        return cls(times, distinct[first, 1:], name, int((~fixed).sum()))

    def at(self, times: Array, frame: LocalFrame) -> Array:
        """(N, 2) in `frame`. NaN outside the record, and where it has a gap."""
        xy, known = frame.to_local(self.lat_lon), np.asarray(self.times)
        steps = np.diff(known)
        longest = max(3.0, 2.5 * float(np.median(steps))) if len(steps) else 0.0
        inside = np.r_[False, steps <= longest, False][known.searchsorted(times)] | np.isin(times, known)
        return np.where(
            inside[:, None], np.c_[np.interp(times, known, xy[:, 0]), np.interp(times, known, xy[:, 1])], np.nan
        )

    def check(self, times: Array, places: Array) -> None:
        """Raises `UserError` unless this overlaps a flight, given some of its stamps and (N, 2) GPS positions."""
        first, last = self.times[[0, -1]]
        if not ((times >= first) & (times <= last)).any() and not (times.min() <= first and last <= times.max()):
            raise UserError(
                f"The truth in {self.name} ({_date(first)} to {_date(last)}) does not overlap the flight "
                f"({_date(times.min())} to {_date(times.max())}). {self._why_not_then(times.min(), times.max())}"
            )
        require_near_flight(f"The truth in {self.name}", self.lat_lon, places)

    def _why_not_then(self, start: float, end: float) -> str:
        first, last = self.times[[0, -1]]
        late = (first + last - start - end) / 2
        slack = (last - first + end - start) / 2
        if abs(late + GPS_EPOCH) < slack + 60:
            return f"It is in GPS time, counted from 1980: add {GPS_EPOCH - LEAP_SECONDS} s."
        if last < 1e8 < start:
            middle = ((start + end) / 2 - GPS_EPOCH) % WEEK
            kind = "are GPS time of week" if abs((first + last) / 2 - middle) < slack + 60 else "are not dates"
            return f"Its times {kind}: give Unix seconds, or ISO dates such as 2025-06-01T12:00:00Z."
        if end < 1e8 < first:
            return "The bag's clock was not set: give the truth in seconds on that clock."
        if abs(late) < LEAP_SECONDS + slack:
            return f"It may be in GPS time, which is {LEAP_SECONDS} s ahead of UTC."
        zone = min(ZONES, key=lambda zone: abs(late - zone))
        if abs(late - zone) < slack + 60:
            return f"The likely cause is a time zone: it is about {_zone_advice(zone)}"
        return "Check that it is of this flight, and its time zone."


def require_near_flight(what: str, lat_lon: Array, places: Array) -> None:
    """Raises `UserError` unless one of (K, 2) `lat_lon` is within sight of one of the aircraft's (N, 2) `places`."""

    def is_near(lat_lon: Array, places: Array) -> bool:
        return any(np.hypot(*LocalFrame(*place).to_local(lat_lon).T).min() <= FARTHEST for place in places)

    if is_near(lat_lon, places):
        return
    if is_near(lat_lon[:, ::-1], places):
        cause = "Latitude and longitude are swapped: exchange them."
    elif is_near(np.abs(lat_lon), np.abs(places)):
        cause = "A sign is wrong: south and west are negative."
    else:
        cause = "It must be in decimal degrees (WGS84), and of this flight."
    raise UserError(
        f"{what} lies at {lat_lon[0, 0]:.4f}, {lat_lon[0, 1]:.4f}, far from the flight at "
        f"{places[0, 0]:.4f}, {places[0, 1]:.4f}. {cause}"
    )


def clock_faults() -> dict[float, str]:
    """Seconds by which a logger's times are often ahead, each with its cause."""
    gps = f"in GPS time: subtract {LEAP_SECONDS} s from its times."
    return {LEAP_SECONDS: gps} | {zone: f"in another time zone, {_zone_advice(zone)}" for zone in ZONES}


def _zone_advice(zone: float) -> str:
    hours, minutes = divmod(round(abs(zone) / 60), 60)
    return (
        f"{abs(zone) / 3600:g} h {'ahead' if zone > 0 else 'behind'}. Times with no zone are read as UTC: convert "
        f"them, or end each with {'+' if zone > 0 else '-'}{hours:02}:{minutes:02}."
    )


def _date(time: float) -> str:
    return (
        f"{datetime(1970, 1, 1) + timedelta(seconds=time):%Y-%m-%d %H:%M:%S} UTC"
        if 1e8 < time < 1e11
        else f"{time:g} s"
    )
