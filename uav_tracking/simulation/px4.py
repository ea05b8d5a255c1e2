"""The flight controller, as PX4 behaves on a fixed wing. It steers in the local frame, by where it believes it is."""

import math
from collections.abc import Sequence

from uav_tracking.geometry.frames import Vector
from uav_tracking.messages.autopilot import (
    OFFBOARD,
    FlightState,
    GimbalClaim,
    Px4Parameter,
    Px4ParameterRequest,
    Setpoint,
)
from uav_tracking.simulation.aircraft import Aircraft

POSITION, HOLD, RETURN = "POSCTL", "AUTO.LOITER", "AUTO.RTL"
FAILSAFE_MODES = {3: RETURN, 5: HOLD}
"""By `COM_OBL_RC_ACT`. Every other value is flown as the default is: straight on, in the pilot's mode."""
LOSS_TIME = 1.0
"""`COM_OF_LOSS_T`"""
LOITER_RADIUS = 80.0


class Px4:
    """`local_from_map` is what to add to the aircraft's true position to get the one that PX4 believes."""

    def __init__(self, aircraft: Aircraft, failsafe: int, local_from_map: Vector = (0.0, 0.0, 0.0)) -> None:
        self.mode = POSITION
        self.local_from_map = local_from_map
        self.gimbal_claimed = False
        self.failsafes = 0
        self.parameters = {"COM_OBL_RC_ACT": float(failsafe), "COM_OF_LOSS_T": LOSS_TIME}
        self.parameters |= {"GF_ACTION": 3.0, "GF_MAX_HOR_DIST": 10_000.0}  # Only answered: its geofence is not flown.
        self.home = (-local_from_map[0], -local_from_map[1])
        self._aircraft = aircraft
        self._setpoint: Setpoint | None = None
        self._heard = -math.inf
        self._hold_here()

    def add(self, message: Setpoint | GimbalClaim | Px4ParameterRequest, now: float) -> Sequence[Px4Parameter]:
        """A setpoint counts from its arrival, `now`, whatever its stamp."""
        if isinstance(message, Setpoint):
            if all(map(math.isfinite, message.position[:2])):
                self._setpoint, self._heard = message, now
        elif isinstance(message, GimbalClaim):
            self.gimbal_claimed = message.take
        else:
            return [Px4Parameter(now, name, self.parameters[name]) for name in message.names if name in self.parameters]
        return ()

    def streaming(self, now: float) -> bool:
        return now - self._heard <= self.parameters["COM_OF_LOSS_T"]

    def select(self, mode: str, now: float) -> bool:
        """The pilot's mode switch. Offboard is refused unless setpoints are streaming."""
        if mode == OFFBOARD and not self.streaming(now):
            return False
        self.mode = mode
        self._hold_here()
        return True

    def state(self, now: float) -> FlightState:
        return FlightState(now, connected=True, armed=True, mode=self.mode)

    def steer(self, now: float) -> None:
        """With the sticks centred, any of the pilot's modes holds course and height."""
        aircraft = self._aircraft
        if self.mode == OFFBOARD and not self.streaming(now):
            self.failsafes += 1
            self.select(FAILSAFE_MODES.get(int(self.parameters["COM_OBL_RC_ACT"]), POSITION), now)
        if self.mode == OFFBOARD:
            self._follow_setpoint()
            return
        x, y, z, course = self._held
        aircraft.hold_height(z)
        if self.mode == HOLD:
            aircraft.follow_circle(x, y, LOITER_RADIUS)
        elif self.mode == RETURN:
            aircraft.follow_circle(*self.home, LOITER_RADIUS)
        else:
            aircraft.follow_line(x, y, course)

    def _follow_setpoint(self) -> None:
        assert self._setpoint is not None
        aircraft, (east, north, up) = self._aircraft, self.local_from_map
        x, y, z = self._setpoint.position
        x, y = x - east, y - north
        aircraft.hold_height(z - up)
        along_x, along_y = self._setpoint.velocity
        if math.hypot(along_x, along_y) > 1e-6:
            aircraft.follow_line(x, y, math.atan2(along_y, along_x))
        else:  # With no tangent it crosses the point again and again, in a flower pattern.
            aircraft.follow_course(math.atan2(y - aircraft.y, x - aircraft.x))

    def _hold_here(self) -> None:
        east, north = self._aircraft.velocity
        self._held = (*self._aircraft.position, math.atan2(north, east))
