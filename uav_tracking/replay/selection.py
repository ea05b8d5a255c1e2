"""The target as chosen on the command line."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.messages.detection import PixelSelection
from uav_tracking.messages.tracking import PointSelection

HALF_A_FRAME = 0.02


@dataclass(frozen=True)
class Choice:
    """A pixel, or a latitude and longitude, at `seconds` into the bag."""

    place: tuple[float, float]
    seconds: float
    is_pixel: bool


class Selections:
    """Hands each choice over at its picture. No vehicle is followed before the first."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self.waiting = sorted(choices, key=lambda choice: choice.seconds)
        self.has_begun = not choices

    def due(
        self, seconds: float, stamp: float, size: tuple[int, int] | None, frame: LocalFrame | None
    ) -> PixelSelection | PointSelection | None:
        """For the picture of this `stamp` and `size`, `seconds` into the bag."""
        choice = self.waiting[0]
        if seconds < choice.seconds - HALF_A_FRAME or not (size if choice.is_pixel else frame):
            return None
        del self.waiting[0]
        self.has_begun = True
        if frame and not choice.is_pixel:
            return PointSelection(stamp, *frame.to_local(np.array(choice.place)).tolist())
        u, v = choice.place
        if size and not (0 <= u <= size[0] and 0 <= v <= size[1]):
            raise UserError(f"--select {u:g},{v:g} lies outside the picture, which is {size[0]}×{size[1]} pixels.")
        return PixelSelection(stamp, u, v)

    def require_begun(self) -> None:
        """After the last picture."""
        if not self.has_begun:
            raise UserError(f"No picture follows the selection at {self.waiting[0].seconds:g} s. Give an earlier time.")
