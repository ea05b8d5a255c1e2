"""Every reason why the aircraft may not be commanded."""

import math
from typing import NamedTuple

from uav_tracking.autopilot.flight import Flight
from uav_tracking.autopilot.gate import STEEPEST_OFFSET, Gate
from uav_tracking.autopilot.inputs import Inputs
from uav_tracking.messages.autopilot import Airborne, FlightState
from uav_tracking.planning.airframe import as_xy
from uav_tracking.planning.limits import GRAVITY, LimitsParameters

STATE_LIFE = 3.5
ORIGIN_LIFE = 5.0
FAILSAFES = ("COM_OBL_RC_ACT", "COM_OF_LOSS_T", "GF_ACTION", "GF_MAX_HOR_DIST")
PX4_PARAMETERS = (*FAILSAFES, "FW_R_LIM", "NPFG_PERIOD", "NPFG_DAMPING")
RETURN, HOLD = 3, 5
"""Of `COM_OBL_RC_ACT`."""
FENCE_ACTIONS = (3, 4, 5)
"""Of `GF_ACTION`: return, terminate and land. Under the default, 2, PX4 circles for good about where it crossed."""
LONGEST_LOSS_TIME = 2.0
STRONGEST_WIND = 0.7
"""As a share of the airspeed."""


class Reason(NamedTuple):
    text: str
    """At most 35 characters, for the ground station."""
    remedy: str

    def __str__(self) -> str:
        return f"{self.text}: {self.remedy}"


AGAIN = "make the node ready again when it is safe"
OPERATOR = Reason("by the operator", AGAIN)
LEFT_OFFBOARD = Reason("left Offboard", AGAIN)
FRAME_RESET = Reason("local frame was reset", AGAIN)
LIMITS_MOVED = Reason("home or origin moved", AGAIN)
OLD_REQUEST = Reason("request is out of date", "ask again")
IN_OFFBOARD = Reason("already in Offboard", "select another mode, make the node ready, then select Offboard")
NO_LINK = Reason("no link to PX4", "check that MAVROS is connected and mavros/state arrives")
NOT_FLYING = Reason("not armed and in the air", "take off first; mavros/extended_state must say so")
NO_POSE = Reason("no fresh pose", "check that mavros/local_position/pose arrives, stamped by this computer's clock")
NO_HOME = Reason("no home position", "wait for mavros/home_position/home")
NO_ORIGIN = Reason("cannot place the limits", "the geolocation node must run, with a GPS fix")
OFF_TERRAIN = Reason("terrain does not cover home", "give a terrain file that holds the take-off place")
NO_PARAMETERS = Reason("PX4's failsafes not read yet", "wait for MAVROS's param plugin to fetch PX4's parameters")
FAILSAFE = Reason("set COM_OBL_RC_ACT to 5 (Hold)", "when setpoints stop, PX4 must circle (5) or return (3)")
SLOW_FAILSAFE = Reason("set COM_OF_LOSS_T to 2 or less", "PX4 flies straight on for that long when setpoints stop")
NO_FENCE_ACTION = Reason("set GF_ACTION to 3 (Return)", "when setpoints stop, only PX4's geofence brings it back")
NO_GEOFENCE = Reason("set GF_MAX_HOR_DIST", "PX4 needs a fence of its own, a little beyond the farthest point of ours")
SHALLOW_BANK = Reason("raise FW_R_LIM", "PX4 may not bank as far as limits.max_bank_deg")
SLOW_GUIDANCE = Reason("lower NPFG_PERIOD", "PX4 would not turn as tightly as limits.max_bank_deg")
WRONG_SPEED = Reason("airspeed is not as set", "fly at limits.airspeed, or correct that parameter")
WINDY = Reason("wind is too strong", f"it must be under {STRONGEST_WIND:.0%} of limits.airspeed")
OUTSIDE = Reason("outside the fence", "fly inside the fence, or limits.home_radius, and out of keep-out areas")
NO_ROOM = {
    "fence": Reason("no room to turn", "fly further from the fence and the keep-out areas"),
    "floor": Reason("below the floor", "climb above limits.floor, counting the highest ground within a turn"),
    "ceiling": Reason("above the ceiling", "descend below limits.ceiling, counting the lowest ground within a turn"),
}


def heading_gain(inputs: Inputs) -> float:
    """PX4's turn rate for each radian of heading error, from its guidance period and damping or their defaults."""
    return 4 * math.pi * (inputs.parameter("NPFG_DAMPING") or 0.7) / (inputs.parameter("NPFG_PERIOD") or 10.0)


def link_fault(inputs: Inputs) -> Reason | None:
    state, airborne = inputs.fresh(FlightState, STATE_LIFE), inputs.fresh(Airborne)
    if state is None or not state.connected:
        return NO_LINK
    return None if state.armed and airborne and airborne.in_air else NOT_FLYING


def px4_fault(inputs: Inputs, limits: LimitsParameters) -> Reason | None:
    action, loss_time, fence_action, fence_range = map(inputs.parameter, FAILSAFES)
    if action is None or loss_time is None or fence_action is None or fence_range is None:
        return NO_PARAMETERS
    if action not in (RETURN, HOLD):
        return FAILSAFE
    if loss_time > LONGEST_LOSS_TIME:
        return SLOW_FAILSAFE
    if fence_action not in FENCE_ACTIONS:
        return NO_FENCE_ACTION
    if fence_range <= 0:
        return NO_GEOFENCE
    if (bank_deg := inputs.parameter("FW_R_LIM")) is not None and bank_deg < limits.max_bank_deg:
        return SHALLOW_BANK
    fastest_turn = GRAVITY * math.tan(math.radians(limits.max_bank_deg)) / limits.airspeed
    return SLOW_GUIDANCE if heading_gain(inputs) * math.sin(STEEPEST_OFFSET) < fastest_turn else None


def air_fault(flight: Flight, gate: Gate) -> Reason | None:
    limits = gate.limits.parameters
    if not 0.5 < abs(flight.air) / limits.airspeed < 2:
        return WRONG_SPEED
    if abs(flight.wind) > STRONGEST_WIND * limits.airspeed:
        return WINDY
    height = flight.up - float(gate.limits.ground(as_xy(flight.position)))
    return NO_ROOM["floor"] if height < limits.floor else NO_ROOM["ceiling"] if height > limits.ceiling else None
