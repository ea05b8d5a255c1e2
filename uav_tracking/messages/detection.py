"""What the detector says and is told. Pixels count from the top left of the full picture."""

import math
from dataclasses import dataclass

Region = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""


@dataclass(frozen=True, slots=True)
class Box:
    u: float
    v: float
    """The centre is (`u`, `v`)."""
    width: float
    height: float
    score: float
    label: str = "car"
    angle: float = 0.0
    """Of the `width` side, clockwise in the picture. Zero from a plain head."""
    held: bool = False
    """The detector takes this for the vehicle that it has been holding."""
    carried: bool = False
    """From the appearance tracker, not YOLO. Such a box never confirms that the target has been found again."""
    unlike: bool = False
    """Its colours are plainly not those of the vehicle that the detector has been holding."""

    @property
    def extent(self) -> tuple[float, float]:
        """The width and height of the upright box around it."""
        cos, sin = abs(math.cos(self.angle)), abs(math.sin(self.angle))
        return self.width * cos + self.height * sin, self.width * sin + self.height * cos


@dataclass(frozen=True, slots=True)
class Detections:
    time: float
    """The picture's stamp."""
    boxes: tuple[Box, ...]
    examined: tuple[Region, ...] | None = None
    """Where YOLO looked. None is the whole picture; empty is nowhere."""
    size: tuple[int, int] | None = None
    """The picture's width and height, where known."""
    scanning: bool = False
    """The detector has no vehicle's looks to compare with, as after a start. So it says nothing that no box is held."""


@dataclass(frozen=True, slots=True)
class LookHint:
    """Where geolocation has the target in the picture stamped `time`, in that picture's pixels."""

    time: float
    u: float
    v: float
    sigma: float
    size: float
    """How long a car would be there."""
    seen: bool
    """A box there was taken for the target. Otherwise this is only where it is expected, maybe out of the picture."""
    identity: int
    """As in `Track`: a change means another vehicle."""


@dataclass(frozen=True, slots=True)
class PixelSelection:
    """The operator chooses the vehicle at this pixel, in the picture stamped `time`."""

    time: float
    u: float
    v: float
