"""The autopilot stage, the only one that can move anything. It never arms and never changes mode.

    disabled ──operator, in the air──► ready ──pilot selects Offboard──► active

Every fault leads back to `disabled`, where no setpoint is sent, and only the operator leads out of it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from typing import Any

import numpy as np

from uav_tracking.autopilot import readiness
from uav_tracking.autopilot.flight import Flight
from uav_tracking.autopilot.gate import Gate
from uav_tracking.autopilot.guidance import Circle, follow_circle, follow_plan
from uav_tracking.autopilot.inputs import Inputs
from uav_tracking.autopilot.link import Link
from uav_tracking.autopilot.parameters import AutopilotParameters
from uav_tracking.autopilot.pointing import Pointing
from uav_tracking.autopilot.readiness import Reason
from uav_tracking.autopilot.switch import Switch
from uav_tracking.errors import BadMessage
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.autopilot import (
    OFFBOARD,
    Airborne,
    Answer,
    EnableFlight,
    EnableGimbal,
    FlightState,
    Px4Parameter,
    RcChannels,
    Setpoint,
    Severity,
    StatusText,
)
from uav_tracking.messages.search import Plan
from uav_tracking.messages.sensors import Home, Pose, Wind
from uav_tracking.messages.tracking import FrameReset, Origin, Target
from uav_tracking.planning.airframe import as_xy
from uav_tracking.planning.limits import BUFFER, HEIGHT_BUFFER, Limits, LimitsParameters, needs_frame
from uav_tracking.roads.mission import Mission
from uav_tracking.stage import Health

REQUEST_LIFE = 2.0


class State(str, Enum):
    DISABLED = "disabled"
    READY = "ready"
    ACTIVE = "active"


class Autopilot:
    inputs = (
        *(Plan, Target, Pose, Origin, Wind, Home, FrameReset),
        *(FlightState, Airborne, RcChannels, Px4Parameter, EnableFlight, EnableGimbal),
    )

    def __init__(
        self,
        parameters: AutopilotParameters,
        limits: LimitsParameters,
        mission: Mission,
        terrain: Terrain | None = None,
    ) -> None:
        self.state = State.DISABLED
        self._parameters, self._limits, self._mission, self._terrain = parameters, limits, mission, terrain
        self._inputs = Inputs(limits.airspeed)
        self._link = Link(parameters)
        self._pointing = Pointing(parameters, self._inputs)
        self._flight_switch, self._gimbal_switch = Switch(parameters.flight_channel), Switch(parameters.gimbal_channel)
        self._dropped: Counter[str] = Counter()
        self._gate: Gate | None = None
        self._circle: Circle | None = None
        self._fault: Reason | None = None
        self._limited_by = ""
        self._due = self._disabled_at = -math.inf

    def add(self, message: Any) -> Sequence[object]:
        if isinstance(message, EnableFlight):
            answer, said = self._enable_flight(message.enable, message.time)
        elif isinstance(message, EnableGimbal):
            answer, said = self._enable_gimbal(message.enable, message.time)
        else:
            try:
                return self._observe(message)
            except BadMessage as reason:
                self._dropped[f"{type(message).__name__}: {reason}"] += 1
                return ()
        return [*said, answer]

    def advance(self, now: float) -> Sequence[object]:
        self._inputs.now = now
        period = 1 / self._parameters.rate
        if not math.isfinite(now) or period / 4 < self._due - now < 2 * period:
            return ()
        self._due = self._due + period if abs(now - self._due) < period else now + period
        asked = self._link.requests(now, readiness.link_fault(self._inputs) is not readiness.NO_LINK)
        return [*asked, *self._fly(), *self._pointing.commands()]

    def health(self) -> Health:
        flight = self._inputs.flight(self._parameters.pose_timeout)
        values = {"state": self.state.value, "gimbal": "enabled" if self._pointing.enabled else "disabled"}
        warnings: list[object] = [self._fault]
        if self.state is State.DISABLED:
            values["not ready because"] = str(self._refusal() or "")
        elif flight and self._gate:
            values["limited by"] = self._limited_by
            warnings += [readiness.px4_fault(self._inputs, self._limits), readiness.air_fault(flight, self._gate)]
            if self._circle:
                warnings.append("no fresh plan, so it circles: check the planner node")
            if not self._gate.limits.knows_ground(as_xy(flight.position)):
                warnings.append("beyond the terrain model, where the ground is taken as level: give a larger one")
        return Health(tuple(str(warning) for warning in warnings if warning), dict(self._dropped), values)

    def _observe(self, message: Any) -> list[object]:
        if isinstance(message, FrameReset) or self._inputs.add(message):
            self._inputs.forget_frame()
            self._gate = None
            return self._disable(readiness.FRAME_RESET)
        if isinstance(message, Home | Origin):
            return self._place_limits()
        if isinstance(message, FlightState):
            return self._follow_mode(message)
        said: list[object] = []
        if isinstance(message, RcChannels):
            if (on := self._flight_switch.moved(message)) is not None:
                said += self._enable_flight(on, message.time)[1]
            if (on := self._gimbal_switch.moved(message)) is not None:
                said += self._enable_gimbal(on, message.time)[1]
        return said

    def _place_limits(self) -> list[object]:
        home, origin = self._inputs.home, self._inputs.fresh(Origin)
        on_earth = needs_frame(self._mission, self._terrain)
        frame = origin.frame if origin and on_earth else None
        if home is None or (on_earth and frame is None):
            return []
        old = self._gate.limits if self._gate else None
        if old and old.frame == frame and tuple(old.home) == home.position:
            return []
        new = Limits(self._limits, self._mission, self._terrain, frame, home.position)
        self._gate = Gate(new, self._terrain is not None)
        if old is None:
            return []
        # The buffers cover a drift, but a jump could put the aircraft outside the limits at once.
        moved = np.abs(new.home - old.home)
        if old.frame and frame:
            moved[:2] += np.abs(frame.to_local(old.frame.to_global(old.home[:2])) - old.home[:2])
        jumped = math.hypot(moved[0], moved[1]) > BUFFER / 2 or moved[2] > HEIGHT_BUFFER
        return self._disable(readiness.LIMITS_MOVED) if jumped else []

    def _follow_mode(self, state: FlightState) -> list[object]:
        fault = readiness.link_fault(self._inputs)
        if not state.connected and self._parameters.gimbal == "mavros":
            return self._disable(readiness.NO_LINK) + self._enable_gimbal(False, state.time)[1]
        if fault:
            return self._disable(fault)
        if self.state is State.READY and state.mode == OFFBOARD:
            self.state, self._circle = State.ACTIVE, None
            return [self._say(Severity.NOTICE, "Tracking active")]
        return self._disable(readiness.LEFT_OFFBOARD) if self.state is State.ACTIVE and state.mode != OFFBOARD else []

    def _enable_gimbal(self, on: bool, time: float) -> tuple[Answer, list[object]]:
        if on and not abs(time - self._inputs.now) <= REQUEST_LIFE:
            return Answer(False, str(readiness.OLD_REQUEST)), []
        return self._pointing.enable(on, self._inputs.now)

    def _enable_flight(self, on: bool, time: float) -> tuple[Answer, list[object]]:
        if not on:
            return Answer(True, State.DISABLED.value), self._disable(readiness.OPERATOR)
        if self.state is not State.DISABLED:
            return Answer(True, self.state.value), []
        now = self._inputs.now
        timely = abs(time - now) <= REQUEST_LIFE and not time <= self._disabled_at <= now
        self._fault = self._refusal() if timely else readiness.OLD_REQUEST
        if self._fault:
            return Answer(False, str(self._fault)), [self._say(Severity.WARNING, f"Not ready: {self._fault.text}")]
        self.state, self._circle = State.READY, None
        return Answer(True, "ready: select Offboard"), [self._say(Severity.NOTICE, "Tracking ready: select Offboard")]

    def _refusal(self) -> Reason | None:
        """Why the stage cannot become ready now."""
        inputs = self._inputs
        state, flight = inputs.fresh(FlightState), inputs.flight(self._parameters.pose_timeout)
        fault = readiness.link_fault(inputs) or readiness.px4_fault(inputs, self._limits)
        if fault or flight is None:
            return fault or readiness.NO_POSE
        if state and state.mode == OFFBOARD:
            return readiness.IN_OFFBOARD
        if inputs.home is None:
            return readiness.NO_HOME
        if self._gate is None or (self._gate.limits.frame and not inputs.fresh(Origin, readiness.ORIGIN_LIFE)):
            return readiness.NO_ORIGIN
        if not self._gate.limits.knows_ground(self._gate.limits.home[:2]):
            return readiness.OFF_TERRAIN
        return self._unfit(flight, self._gate, allowance=0.0)

    def _unfit(self, flight: Flight, gate: Gate, allowance: float) -> Reason | None:
        """Why the pilot may not hand over here."""
        if not gate.is_clear(flight.position):
            return readiness.OUTSIDE
        return readiness.air_fault(flight, gate) or readiness.NO_ROOM.get(gate.lacks_room(flight, allowance))

    def _fly(self) -> list[object]:
        if self.state is State.DISABLED:
            return []
        inputs, gate = self._inputs, self._gate
        flight, fault = inputs.flight(self._parameters.pose_timeout), readiness.link_fault(inputs)
        if fault or flight is None or gate is None:
            return self._disable(fault or readiness.NO_POSE)
        if self.state is State.READY:
            fault = readiness.px4_fault(inputs, self._limits) or self._unfit(flight, gate, allowance=0.5)
        elif not gate.is_clear(flight.position):  # The aircraft does not fly as the gate expects.
            fault = readiness.OUTSIDE
        return self._disable(fault) if fault else self._command(flight, gate)

    def _command(self, flight: Flight, gate: Gate) -> list[object]:
        inputs, said = self._inputs, list[object]()
        plan, active = inputs.fresh(Plan, self._parameters.plan_timeout), self.state is State.ACTIVE
        if active and bool(plan) == bool(self._circle):
            text = "Tracking: following the plan" if plan else "Tracking: no plan, circling"
            said.append(self._say(Severity.NOTICE if plan else Severity.WARNING, text))
        if plan:
            self._circle, wish = None, follow_plan(flight, plan, inputs.now)
        else:  # Until the handover, the circle goes where the pilot does.
            self._circle = self._circle if active and self._circle else gate.circle_here(flight)
            wish = follow_circle(flight, self._circle)
        passed = gate.filter(flight, wish, inputs.vehicle(), readiness.heading_gain(inputs))
        self._limited_by = passed.limit
        return [*said, Setpoint(inputs.now, passed.position, (passed.velocity.real, passed.velocity.imag))]

    def _disable(self, reason: Reason) -> list[object]:
        if self.state is State.DISABLED:
            return []
        meant = reason in (readiness.OPERATOR, readiness.LEFT_OFFBOARD)
        self.state, self._disabled_at, self._fault = State.DISABLED, self._inputs.now, None if meant else reason
        return [self._say(Severity.NOTICE if meant else Severity.WARNING, f"Tracking off: {reason.text}")]

    def _say(self, severity: Severity, text: str) -> StatusText:
        now = self._inputs.now  # Unknown if the operator asks before the clock's first tick.
        return StatusText(now if math.isfinite(now) else 0.0, severity, text)
