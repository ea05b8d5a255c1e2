"""Holding back a correction that is lost in the errors which remain.

On a short straight pass the filter knows the delay and a box's height over the road, but not the angles. Putting those
two right moves the answer by a few metres inside an error of twenty, and makes one pass in five worse than it was.
So the correction is measured from the paper's answer. That takes nothing from the filter, and gives it nothing.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from uav_tracking.geometry.frames import Array, Vector
from uav_tracking.messages.tracking import Estimate, Fix, TrackState
from uav_tracking.recovery.ekf import Ekf
from uav_tracking.recovery.parameters import RecoveryParameters

SLIGHT = 0.7
"""A correction under this share of the doubt is not made. One of twice that is made in full."""
SURE = 2.0
"""Metres of the answer's standard deviation that do not count as doubt."""


class Restraint:
    def __init__(self) -> None:
        self._plain: Ekf | None = None
        self._spread: Array = np.zeros((2, 2))
        self._track: tuple[int, Vector] | None = None

    def add(self, estimate: Estimate, offset: Vector, plain_fix: Callable[[], Fix | None]) -> None:
        """Takes the filter's answer to a picture with the target's box, and that box's fix by the rig as configured."""
        self._spread = estimate.covariance[:2, :2]
        sure = self._spread.item(0, 0) + self._spread.item(1, 1) < 2 * SURE**2
        if sure or self._track != (estimate.identity, offset):
            self._plain, self._track = None, (estimate.identity, offset)
        if sure or (fix := plain_fix()) is None:
            return
        if self._plain:
            self._plain.add(fix)
        else:
            self._plain = Ekf(fix, RecoveryParameters.process_noise)

    def applied(self, estimate: Estimate, offset: Vector) -> Estimate:
        """What is withheld goes into the covariance."""
        if not self._plain or estimate.state is TrackState.SEARCHING or self._track != (estimate.identity, offset):
            return estimate
        correction = estimate.position[:2] - self._plain.predicted(estimate.time)[0][:2]
        size = math.hypot(*correction.tolist()) + 1e-9
        slight = SLIGHT * (math.sqrt(max(correction @ self._spread @ correction, 0.0)) / size - SURE)
        if size >= 2 * slight:
            return estimate
        withheld = correction * min(1.0, 2 - size / slight)
        position, covariance = estimate.position.copy(), estimate.covariance.copy()
        position[:2] -= withheld
        covariance[:2, :2] += np.outer(withheld, withheld)
        return replace(estimate, position=position, covariance=covariance)
