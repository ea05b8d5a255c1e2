"""The chance that the rig is just as configured, and what the target's place would then be.

Estimating errors that are not there only adds noise. So the answer mixes the filter's state with that state given no
errors, weighted by the Savage-Dickey ratio: how much likelier "no errors" has become than it was at the start.
"""

import math

import numpy as np

from uav_tracking.geolocation import state
from uav_tracking.geolocation.driving import SIZE
from uav_tracking.geolocation.imm import Imm
from uav_tracking.geometry.frames import Array

PRIOR_ODDS = 20.0
TOLERANCE = 0.08
"""Errors within this share of their starting standard deviation count as none."""
SETTLED = -12.0
"""Log odds under which the question is not asked again."""
STEADY = 0.004
TESTED = np.r_[state.MOUNT, state.TILT, state.HEADING, state.HEIGHT]
EVERYTHING = np.eye(SIZE)


class AsConfigured:
    def __init__(self, start: Imm) -> None:
        self._values = start.mean[TESTED]
        variances = start.covariances[0].diagonal()[TESTED]
        self._tolerances = np.diag(TOLERANCE**2 * variances)
        self._log_start = 0.5 * np.log(variances * (1 + TOLERANCE**2)).sum()
        self.log_odds = math.log(PRIOR_ODDS)

    @property
    def chance(self) -> float:
        return 1 / (1 + math.exp(-self.log_odds)) if self.log_odds >= SETTLED else 0.0

    @property
    def share(self) -> float:
        """Of the correction that is made. The likelier answer is taken whole, since that makes the mean miss least."""
        return min(1.0, 2 * self.chance)

    def correction(self, imm: Imm, shaking: bool) -> Array | None:
        """What to add to the first `SIZE` states for the answer. None once the rig has shown itself to be off.

        While the delay is unknown the filter puts much down to `shaking`, and the answer follows the rays instead.
        """
        if self.log_odds < SETTLED:
            return None
        mean, covariance = imm.project(EVERYTHING)
        if shaking:
            cross = covariance[:, state.JITTER]
            gain = np.linalg.solve(cross[state.JITTER] + STEADY**2 * np.eye(2), cross.T).T
            steadied = -gain @ mean[state.JITTER]
            mean, covariance = mean + steadied, covariance - gain @ cross.T
        cross = covariance.take(TESTED, axis=1)
        spread, miss = cross.take(TESTED, axis=0) + self._tolerances, self._values - mean.take(TESTED)
        pull = np.linalg.solve(spread, miss)
        if shaking:
            return steadied + cross @ pull
        self.log_odds = math.log(PRIOR_ODDS) + self._log_start - 0.5 * (np.linalg.slogdet(spread)[1] + miss @ pull)
        return cross @ pull * self.share
