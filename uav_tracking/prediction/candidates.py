"""Telling a vehicle that geolocation has yet to confirm from its guess at where a lost target is."""

from uav_tracking.messages.tracking import Track, TrackState

SHARP = 15.0
"""Metres. A lost target that is placed this well is worth watching, whatever placed it."""


class Candidates:
    """A guess only ever widens, so a position that is suddenly much sharper must come from a vehicle in view."""

    def __init__(self) -> None:
        self._widest = 0.0
        self.sharpened = False
        """The last searching track cannot have been a guess."""

    def is_one(self, target: Track) -> bool:
        """Takes every track, in order."""
        if target.state != TrackState.SEARCHING:
            self._widest = 0.0
            return False
        variance = (target.covariance.item(0, 0) + target.covariance.item(1, 1)) / 2
        self._widest, self.sharpened = max(self._widest, variance), variance < self._widest
        return variance < max(SHARP**2, min(self._widest / 2, (3 * SHARP) ** 2))
