"""Driving the stages from a bag, as the nodes would have been driven in flight."""

import math
from collections.abc import Callable, Sequence

from uav_tracking.geometry.camera import Camera
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.sensors import Picture
from uav_tracking.replay.log import FlightLog
from uav_tracking.replay.selection import Selections
from uav_tracking.stage import Stage
from uav_tracking.wire.bag.flight import Flight

TICK = 0.1
LONGEST_SILENCE = 120.0
"""Seconds without any message through which the stages' clock keeps ticking. More is a jump of the clock."""


class Player:
    def __init__(self, chain: Stage, selections: Selections, camera: Camera | None) -> None:
        """`camera` is a calibration that stands in for the bag's."""
        self.log = FlightLog()
        self.sightings = 0
        """Pictures, or sets of detections, given to the stages."""
        self._chain, self._selections, self._camera = chain, selections, camera

    def play(self, flight: Flight, start: float, end: float, progress: Callable[[float], object]) -> None:
        chain, note = self._chain, self.log.add
        tick = -math.inf
        for now, message in flight.messages(start, end):
            if not tick - 1 <= now < tick:
                if not tick <= now < tick + LONGEST_SILENCE:
                    tick = now
                while tick <= now:
                    self._note(chain.advance(tick))
                    tick += TICK
                progress(flight.position)
            if type(message) in (Detections, Picture):
                if self._selections.waiting and not self._select(message, flight.position, now):
                    continue
                self.sightings += 1
            elif type(message) is Camera:
                self._camera = message
            note(message)
            if said := chain.add(message):
                self._note(said)
        self._selections.require_begun()

    def _note(self, said: Sequence[object]) -> None:
        for message in said:
            self.log.add(message)

    def _select(self, seen: Detections | Picture, position: float, now: float) -> bool:
        """Passes on any choice that is due. False while the first is still to come."""
        size = seen.size if isinstance(seen, Detections) else seen.image.shape[1::-1]
        if self._camera and not size:
            size = self._camera.width, self._camera.height
        seconds = position - min(max(now - seen.time, 0.0), 1.0)
        frame = self.log.origins[-1] if self.log.origins else None
        if selection := self._selections.due(seconds, seen.time, size, frame):
            self._note(self._chain.add(selection))
        return self._selections.has_begun
