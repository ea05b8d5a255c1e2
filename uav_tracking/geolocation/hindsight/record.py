"""What the smoother keeps of a flight while the live filter runs."""

import math
from array import array
from typing import NamedTuple

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.boxes import Boxes
from uav_tracking.geolocation.driving import STOPPED
from uav_tracking.geolocation.locator import Locator
from uav_tracking.geolocation.sight import Eye, calibrated
from uav_tracking.geolocation.tracker import DIRECT
from uav_tracking.geolocation.vehicle import Vehicle
from uav_tracking.geometry.frames import Array

LANDMARK_PERIOD = 0.45
FIELDS = 16


class Sightings(NamedTuple):
    """N boxes in time order, with the camera as finally calibrated."""

    times: Array
    """When the pictures were really taken."""
    identities: Array
    """Of the target; 0 for a landmark."""
    vehicles: Array
    image: Array
    """(N, 2)"""
    sigmas: Array
    live: Array
    """(N, 3) east, north and height over the ground model, by the live filter."""
    stopped: Array
    """The live filter's chance that the target stood still."""
    grade_sigmas: Array
    offsets: Array
    """(N, 3) as in `Navigation`."""
    sizes: Array
    """As in `Boxes`."""
    held: Array
    """As in `Tracker`."""
    eye: Eye


class Record:
    def __init__(self, locator: Locator) -> None:
        self.locator = locator
        self._rows = array("d")
        self._numbers: dict[Vehicle, int] = {}
        self._landmark_time = -math.inf
        locator.tracker.observer = self._add

    def sightings(self) -> Sightings | None:
        """The boxes of targets and landmarks. None if there was never a target."""
        tracker, rig = self.locator.tracker, self.locator.rig
        rows = np.array(self._rows).reshape(-1, FIELDS)
        identities = np.array([vehicle.identity for vehicle in self._numbers], dtype=int)[rows[:, 1].astype(int)]
        # A vehicle that the operator turns to was in view before, while another was still the target.
        current = np.minimum.accumulate(np.where(identities > 0, identities, identities.max(initial=0))[::-1])[::-1]
        identities[identities > current] = 0
        for number in np.unique(rows[identities > 0, 1]):
            own = np.flatnonzero(rows[:, 1] == number)
            identities[own[: _unproven(rows[own, 0], np.isnan(rows[own, 9]))]] = 0
        wanted = np.flatnonzero((identities > 0) | (rows[:, 2] > 0))
        stamps, picture = np.unique(rows[wanted, 0], return_inverse=True)
        errors = tracker.scene.mean[: state.CONSTANTS].tolist() + [0.0] * (state.ERRORS - state.CONSTANTS)
        numbers, wobble = array("d"), np.full(len(stamps), np.nan)
        for index, time in enumerate((stamps - tracker.delay).tolist()):
            if view := self.locator.navigation.history.at(time):
                numbers.extend(calibrated(view, errors, rig.lever_arm))
                wobble[index] = view.pointing_sigma
        posed = ~np.isnan(wobble)
        wanted, picture = wanted[posed[picture]], picture[posed[picture]]
        if not identities[wanted].any():
            return None
        rows = rows[wanted]
        return Sightings(
            times=rows[:, 0] - tracker.delay,
            identities=identities[wanted],
            vehicles=rows[:, 1].astype(int),
            image=rows[:, 3:5],
            sigmas=np.sqrt(rows[:, 5] ** 2 + wobble[picture] ** 2 + tracker.jitter**2),
            live=rows[:, 6:9],
            stopped=rows[:, 9],
            grade_sigmas=rows[:, 10],
            offsets=rows[:, 11:14],
            sizes=rows[:, 14],
            held=rows[:, 15],
            eye=Eye.of(np.frombuffer(numbers).reshape(posed.sum(), -1)[(posed.cumsum() - 1)[picture]]),
        )

    def _add(self, stamp: float, owners: dict[Vehicle, int], seen: Boxes) -> None:
        """Keeps every box of a moving vehicle, since it may yet turn out to be the target."""
        tracker, places = self.locator.tracker, seen.image.tolist()
        scene = tracker.scene
        # A detector that examines part of each picture reports its landmarks seldom enough already.
        if landmarks := not seen.whole or stamp > self._landmark_time + LANDMARK_PERIOD:
            self._landmark_time = stamp
        for index, vehicle in enumerate(scene.vehicles):
            if (box := owners.get(vehicle)) is not None and (landmarks or not vehicle.parked):
                number = self._numbers.setdefault(vehicle, len(self._numbers))
                stopped = math.nan if index else scene.filter.weights.item(STOPPED)
                self._rows.extend((stamp, number, vehicle.parked, *places[box], seen.sigmas[box]))
                self._rows.extend((*scene.kinematics(index)[:3], stopped, scene.relief.grade_sigma))
                self._rows.extend((*self.locator.navigation.offset, seen.sizes[box], tracker.held))


def _unproven(stamps: Array, neighbour: Array) -> int:
    """How many of a vehicle's first boxes may be another's: those before a gap while it was not yet the target."""
    breaks = np.flatnonzero(neighbour[:-1] & (np.diff(stamps) > DIRECT))
    return int(breaks.max(initial=-1)) + 1
