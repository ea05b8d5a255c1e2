"""Where and how tightly the aircraft may fly. The planner plans within these limits, and the gate enforces them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uav_tracking.errors import UserError
from uav_tracking.geometry.frames import Array, Vector
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.parameters import parameter
from uav_tracking.roads.mission import Mission

GRAVITY = 9.81
BUFFER = 25.0
"""Metres that a path keeps from every boundary, for gusts and the flight controller's errors."""
HEIGHT_BUFFER = 5.0
REACTION = 1.5
"""Seconds from a new setpoint to a developed turn."""
ROLL_TIME = 0.5
"""Seconds for which the present turn goes on, whatever is commanded."""
MOST_PAIRS = 1 << 15
"""Points times edges in one array."""


@dataclass(frozen=True)
class LimitsParameters:
    airspeed: float = parameter(18.0, "Cruise airspeed; must match PX4's `FW_AIRSPD_TRIM`", "m/s", (8.0, 50.0))
    max_bank_deg: float = parameter(
        30.0, "Bank that sets the turn radius; keep it 10° under PX4's `FW_R_LIM`", "°", (10.0, 50.0)
    )
    floor: float = parameter(40.0, "Lowest height over the terrain, or over home with none", "m", (20.0, 3000.0))
    ceiling: float = parameter(120.0, "Greatest height, measured like `floor`", "m", (40.0, 5000.0))
    stand_off: float = parameter(30.0, "Least horizontal distance from a setpoint to the target", "m", (10.0, 1000.0))
    home_radius: float = parameter(1000.0, "Range from home, if the mission has no fence", "m", (200.0, 50_000.0))

    def __post_init__(self) -> None:
        if self.ceiling < self.floor + 4 * HEIGHT_BUFFER:
            raise UserError(f"limits.ceiling must be at least {4 * HEIGHT_BUFFER:g} m above limits.floor")

    def turn_radius(self, wind_speed: float = 0.0) -> float:
        """The tightest circle over the ground that can be held all the way round: downwind needs the most bank."""
        return (self.airspeed + wind_speed) ** 2 / (GRAVITY * math.tan(math.radians(self.max_bank_deg)))

    def room(self, wind_speed: float = 0.0) -> float:
        """The clearance from a straight boundary beyond which the gate leaves any course alone."""
        return BUFFER + self.turn_radius(wind_speed) + 2 * REACTION * (self.airspeed + wind_speed)


def turn_rate(roll: float, airspeed: float) -> float:
    """Of a coordinated turn, positive to the left."""
    return -GRAVITY * math.tan(min(max(roll, -1.0), 1.0)) / airspeed


def needs_frame(mission: Mission, terrain: Terrain | None) -> bool:
    """Whether some limit is given in latitude and longitude."""
    return mission.fence is not None or bool(mission.keep_outs) or terrain is not None


class Limits:
    """The limits in one local frame. Cheap to make: make another when the frame or home moves.

    `frame` may be None unless `needs_frame`. Home is on the ground, which ties the terrain's datum to the frame's.
    """

    def __init__(
        self,
        parameters: LimitsParameters,
        mission: Mission,
        terrain: Terrain | None = None,
        frame: LocalFrame | None = None,
        home: Vector = (0.0, 0.0, 0.0),
    ) -> None:
        self.parameters, self.home = parameters, np.array(home, dtype=float)
        self._terrain, self.frame = terrain, frame
        if frame is None and needs_frame(mission, terrain):
            raise ValueError("a fence, keep-out area or terrain cannot be placed without the local frame")
        outlines = [area.outline(frame) for area in (mission.fence, *mission.keep_outs) if area and frame]
        self._fence = outlines[0] if mission.fence else None
        self._outlines = _Outlines(outlines, mission.fence is not None) if outlines else None

    def clearance(self, xy: Array) -> Array:
        """(..., 2) to (...): metres to the nearest boundary; negative where the aircraft may not be."""
        xy = np.asarray(xy, dtype=float)
        drawn = self._outlines.clearance(xy.reshape(-1, 2)).reshape(xy.shape[:-1]) if self._outlines else np.inf
        if self._fence is not None:
            return np.asarray(drawn)
        distance = np.hypot(xy[..., 0] - self.home[0], xy[..., 1] - self.home[1])
        return np.minimum(drawn, self.parameters.home_radius - distance)

    def nearest_inside(self, xy: Array, margin: float) -> Array:
        """The place near `xy` (2,) with a clearance of `margin`; if there is none, the clearest place."""
        point = np.array(xy[:2], dtype=float)
        for _ in range(8):
            here, east, north = self.clearance(point + np.array([[0.0, 0.0], [0.01, 0.0], [0.0, 0.01]]))
            if here >= margin:
                return point
            slope = np.array([east - here, north - here])
            point += (margin - here + 0.01) * slope / (np.hypot(*slope) or 1.0)
        places, clearances = self._survey  # Boundaries on two sides pushed the point to and fro.
        places = places[clearances >= min(margin, clearances.max())]
        return places[np.hypot(*(places - xy[:2]).T).argmin()].copy()

    def ground(self, xy: Array) -> Array:
        """(..., 2) to (...): the height of the ground."""
        if self._terrain is None or self.frame is None:
            return np.full(np.shape(xy)[:-1], self.home[2])
        heights = self._terrain.heights(self.frame.to_global(np.vstack([self.home[:2], np.reshape(xy, (-1, 2))])))
        return (heights[1:] - heights[0] + self.home[2]).reshape(np.shape(xy)[:-1])

    def knows_ground(self, xy: Array) -> bool:
        """False where `xy` (2,) lies beyond the terrain model, if there is one."""
        return self._terrain is None or self.frame is None or bool(self._terrain.covers(self.frame.to_global(xy)))

    def heights(self, xy: Array) -> tuple[Array, Array]:
        """(..., 2) to the lowest and the greatest height to aim for there, `HEIGHT_BUFFER` inside the limits."""
        ground = self.ground(xy)
        return ground + self.parameters.floor + HEIGHT_BUFFER, ground + self.parameters.ceiling - HEIGHT_BUFFER

    @cached_property
    def _survey(self) -> tuple[Array, Array]:
        reach = np.array([[-1.0], [1.0]]) * self.parameters.home_radius
        corners = self.home[:2] + reach if self._fence is None else self._fence
        east, north = np.linspace(corners.min(axis=0), corners.max(axis=0), 41).T
        places = np.stack(np.meshgrid(east, north), axis=-1).reshape(-1, 2)
        return places, self.clearance(places)


class _Outlines:
    """Polygons with all their edges in one array, since each NumPy call costs more than the arithmetic."""

    def __init__(self, outlines: list[Array], first_is_fence: bool) -> None:
        self._firsts = np.cumsum([0, *map(len, outlines[:-1])])
        self._allowed_inside = np.arange(len(outlines))[:, None] < first_is_fence
        self._x, self._y = np.concatenate(outlines).T[:, :, None]
        next_x, self._next_y = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines]).T[:, :, None]
        self._dx, self._dy = next_x - self._x, self._next_y - self._y
        self._per_square = 1 / np.maximum(self._dx**2 + self._dy**2, 1e-12)

    def clearance(self, points: Array) -> Array:
        """(N, 2) to (N,)."""
        if len(points) > 1 and len(points) * len(self._x) > MOST_PAIRS:
            return np.concatenate([self.clearance(half) for half in np.array_split(points, 2)])
        east, north = points.T
        x, y = east - self._x, north - self._y
        along = np.minimum(np.maximum((x * self._dx + y * self._dy) * self._per_square, 0.0), 1.0)
        distances = np.sqrt(
            np.minimum.reduceat((x - along * self._dx) ** 2 + (y - along * self._dy) ** 2, self._firsts)
        )
        crossed = ((y < 0) != (north < self._next_y)) & ((x * self._dy < y * self._dx) == (self._dy > 0))
        within = np.logical_xor.reduceat(crossed, self._firsts)
        return np.where(within == self._allowed_inside, distances, -distances).min(axis=0)
