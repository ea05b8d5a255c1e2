import cmath
import math
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from uav_tracking.autopilot import readiness
from uav_tracking.autopilot.parameters import AutopilotParameters
from uav_tracking.autopilot.stage import Autopilot, State
from uav_tracking.geometry.frames import from_euler
from uav_tracking.geometry.geodesy import LocalFrame
from uav_tracking.geometry.terrain import Terrain
from uav_tracking.messages.autopilot import (
    OFFBOARD,
    Airborne,
    Answer,
    EnableFlight,
    EnableGimbal,
    FlightState,
    GimbalClaim,
    GimbalCommand,
    Px4ParameterRequest,
    RcChannels,
    Setpoint,
    StatusText,
    Stream,
    StreamRequest,
)
from uav_tracking.messages.search import Plan
from uav_tracking.messages.sensors import Home, Pose, Wind
from uav_tracking.messages.tracking import FrameReset, Origin, Target, TrackState
from uav_tracking.planning.limits import LimitsParameters
from uav_tracking.roads.mission import Mission, Region
from uav_tracking.simulation.aircraft import Aircraft
from uav_tracking.simulation.parameters import AircraftParameters
from uav_tracking.simulation.px4 import HOLD, POSITION, Px4

FRAME = LocalFrame(48.0, 11.0)
FENCED = Mission(fence=Region.circle("fence", 48.0, 11.0, 2000.0))
COMMANDS = (Setpoint, GimbalCommand, GimbalClaim)


class Rig:
    """The stage on a simulated PX4, flying east in still air. `spoil` may change or hold back each message."""

    def __init__(self, mission=FENCED, terrain=None, **parameters):
        self.aircraft = Aircraft(AircraftParameters(wind=0.0), (0.0, 0.0, 70.0), 0.0, Random(0))
        self.px4 = Px4(self.aircraft, failsafe=5)
        self.stage = Autopilot(AutopilotParameters(**parameters), LimitsParameters(), mission, terrain)
        self.now, self.pulse, self.said, self.path = 1000.0, 1000, [], []
        self.spoil = lambda message: message
        self.planner = None

    def change(self, kind, **fields):
        """With no fields, silences `kind`."""
        self.spoil = lambda m: (replace(m, **fields) if fields else None) if isinstance(m, kind) else m

    def add(self, message):
        said = self.stage.add(message)
        self.said += said
        return said

    def run(self, duration):
        start, aircraft = len(self.said), self.aircraft
        for _ in range(round(duration / 0.05)):
            now = self.now = self.now + 0.05
            self.px4.steer(now)
            aircraft.step(0.05)
            self.path.append(complex(aircraft.x, aircraft.y))
            sensed = [Pose(now, aircraft.position, from_euler(aircraft.roll, 0.0, aircraft.yaw))]
            if len(self.path) % 4 == 1:
                sensed += [self.px4.state(now), Airborne(now, True), Home(0.0, (0.0, 0.0, 0.0)), Origin(now, FRAME, 0)]
                sensed += [Wind(now, (0.0, 0.0)), RcChannels(now, (1500,) * 5 + (self.pulse,))]
                sensed += [self.planner(now)] if self.planner else []
            for message in filter(None, map(self.spoil, sensed)):
                self.add(message)
            for message in self.stage.advance(now):
                self.said.append(message)
                if isinstance(message, Setpoint | Px4ParameterRequest):
                    for answer in filter(None, map(self.spoil, self.px4.add(message, now))):
                        self.add(answer)
        return self.said[start:]

    def enable(self, kind=EnableFlight, on=True):
        return of(Answer, self.add(kind(self.now, on)))[0]

    def activate(self):
        self.run(1)
        assert self.enable().granted
        self.run(0.5)
        assert self.px4.select(OFFBOARD, self.now)
        self.run(0.5)
        assert self.stage.state is State.ACTIVE
        return self

    @property
    def texts(self):
        return [status.text for status in of(StatusText, self.said)]


def of(kinds, said):
    return [message for message in said if isinstance(message, kinds)]


def plan(now, look=(0.0, 0.0, 0.0)):
    """Anticlockwise round (0, 100) at 90 m, in step with an aircraft that left the origin at time 1002."""
    times = now + np.arange(21.0)
    angles = 0.18 * (times - 1002)
    return Plan(
        now, times, np.c_[100 * np.sin(angles), 100 - 100 * np.cos(angles), np.full(21, 90.0)], np.tile(look, (21, 1))
    )


def test_from_disabled_to_active_and_back():
    rig = Rig()
    rig.planner = plan
    assert not of(COMMANDS, rig.run(3))
    rig.activate()
    assert len(of(COMMANDS, rig.run(5))) == 100
    rig.px4.select(POSITION, rig.now)
    rig.run(0.25)
    rig.px4.select(OFFBOARD, rig.now)
    assert not of(COMMANDS, rig.run(5))
    assert rig.texts == ["Tracking ready: select Offboard", "Tracking active", "Tracking off: left Offboard"]


def test_it_flies_the_plan():
    rig = Rig()
    rig.planner = plan
    rig.activate().run(90)
    assert np.abs(np.array(rig.path[-600:]) - 100j) == pytest.approx(100, abs=8)
    assert rig.aircraft.z == pytest.approx(90, abs=0.1)


SPOILT_PLANS = {
    "silent": {},
    "NaN": {"positions": np.full((21, 3), math.nan)},
    "infinite look": {"looks": np.full((21, 3), math.inf)},
    "empty": {"times": np.zeros(0), "positions": np.zeros((0, 3)), "looks": np.zeros((0, 3))},
    "backwards": {"times": 1000 - np.arange(21.0)},
    "repeated": {"time": 1002.0},
    "from the future": {"time": 5000.0},
}


@pytest.mark.parametrize("fault", SPOILT_PLANS)
def test_with_no_usable_plan_it_circles_where_it_is(fault):
    rig = Rig()
    rig.planner = plan
    rig.activate().change(Plan, **SPOILT_PLANS[fault])
    rig.run(45)
    last_turn = np.array(rig.path[-440:])
    assert np.abs(last_turn - last_turn.mean()) == pytest.approx(63, abs=6)
    assert np.abs(last_turn - rig.path[100]).min() < 10
    assert rig.texts[-1] == "Tracking: no plan, circling"
    assert "check the planner" in rig.stage.health().warnings[0]


FAULTS = {
    "pose silent": (lambda rig: rig.change(Pose), 1.1, "no fresh pose"),
    "pose NaN": (lambda rig: rig.change(Pose, position=(math.nan, 0, 70)), 1.1, "no fresh pose"),
    "zero quaternion": (lambda rig: rig.change(Pose, enu_from_body=(0, 0, 0, 0)), 1.1, "no fresh pose"),
    "stamp frozen": (lambda rig: rig.change(Pose, time=rig.now), 1.1, "no fresh pose"),
    "stamp zero": (lambda rig: rig.change(Pose, time=0.0), 1.1, "no fresh pose"),
    "pose jumps": (lambda rig: setattr(rig.aircraft, "z", 76.0), 0.05, "local frame was reset"),
    "reset reported": (lambda rig: rig.add(FrameReset(rig.now, (5, 0, 0))), 0.0, "local frame was reset"),
    "home moves": (lambda rig: rig.change(Home, position=(0, 0, -30)), 0.2, "home or origin moved"),
    "origin moves": (lambda rig: rig.change(Origin, frame=LocalFrame(48.001, 11)), 0.2, "home or origin moved"),
    "state silent": (lambda rig: rig.change(FlightState), 3.6, "no link"),
    "disconnected": (lambda rig: rig.change(FlightState, connected=False), 0.2, "no link"),
    "disarmed": (lambda rig: rig.change(FlightState, armed=False), 0.2, "not armed"),
    "landed": (lambda rig: rig.change(Airborne, in_air=False), 0.2, "not armed and in the air"),
    "operator": (lambda rig: rig.add(EnableFlight(math.nan, False)), 0.0, "by the operator"),
    "clock forward": (lambda rig: setattr(rig, "now", rig.now + 60), 0.05, "Tracking off"),
    "clock back": (lambda rig: setattr(rig, "now", rig.now - 60), 0.05, "Tracking off"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_stops_the_setpoints_until_the_operator_asks_again(fault):
    cause, within, text = FAULTS[fault]
    rig = Rig().activate()
    cause(rig)
    rig.run(within)
    assert text in rig.texts[-1]
    rig.change(())
    assert not of(COMMANDS, rig.run(3))
    assert rig.px4.mode == HOLD or fault == "clock back"
    rig.px4.select(HOLD, rig.now)
    rig.activate()


@pytest.mark.parametrize("kind", [Wind, Home, Origin, Airborne, RcChannels])
def test_it_flies_on_through_30_s_without(kind):
    rig = Rig(flight_channel=6).activate()
    rig.change(kind)
    assert len(of(Setpoint, rig.run(30))) == 600


def test_an_aircraft_that_does_not_obey_is_left_to_px4_at_the_fence():
    rig = Rig(Mission()).activate()
    rig.aircraft.follow_course = lambda *_: Aircraft.follow_course(rig.aircraft, 0.0)
    setpoints = of(Setpoint, rig.run(60))
    assert 990 < max(math.hypot(*setpoint.position[:2]) for setpoint in setpoints) <= 1000
    assert rig.texts[-1] == "Tracking off: outside the fence"


REFUSALS = {
    "COM_OBL_RC_ACT to 5": lambda rig: rig.px4.parameters.update(COM_OBL_RC_ACT=0.0),
    "failsafes not read": lambda rig: rig.px4.parameters.pop("COM_OBL_RC_ACT"),
    "not read yet": lambda rig: rig.px4.parameters.pop("GF_ACTION"),
    "GF_ACTION to 3": lambda rig: rig.px4.parameters.update(GF_ACTION=2.0),
    "GF_MAX_HOR_DIST": lambda rig: rig.px4.parameters.update(GF_MAX_HOR_DIST=0.0),
    "COM_OF_LOSS_T": lambda rig: rig.px4.parameters.update(COM_OF_LOSS_T=30.0),
    "FW_R_LIM": lambda rig: rig.px4.parameters.update(FW_R_LIM=25.0),
    "NPFG_PERIOD": lambda rig: rig.px4.parameters.update(NPFG_PERIOD=40.0),
    "in the air": lambda rig: rig.change(Airborne, in_air=False),
    "no link": lambda rig: rig.change(FlightState),
    "already in Offboard": lambda rig: rig.change(FlightState, mode=OFFBOARD),
    "no fresh pose": lambda rig: rig.change(Pose),
    "no home": lambda rig: rig.change(Home),
    "cannot place the limits": lambda rig: rig.change(Origin),
    "below the floor": lambda rig: rig.change(Home, position=(0, 0, 31)),
    "above the ceiling": lambda rig: rig.change(Home, position=(0, 0, -51)),
    "outside the fence": lambda rig: setattr(rig.aircraft, "x", 2100.0),
    "no room to turn": lambda rig: setattr(rig.aircraft, "x", 1900.0),
    "airspeed": lambda rig: setattr(rig.aircraft, "airspeed", 2.0),
    "wind is too strong": lambda rig: rig.change(Wind, velocity=(0, 14)),
}


@pytest.mark.parametrize("text", REFUSALS)
def test_it_refuses_to_become_ready(text):
    rig = Rig()
    REFUSALS[text](rig)
    rig.run(1)
    answer = rig.enable()
    assert not answer.granted
    assert text in answer.text
    assert text in rig.texts[-1]
    rig.change(())
    assert not of(COMMANDS, rig.run(1))


def test_it_refuses_terrain_from_elsewhere_and_an_old_request():
    rig = Rig(terrain=Terrain(np.zeros((2, 2)), 10.0, 10.0, 1.0, 1.0))
    rig.run(1)
    assert "terrain does not cover home" in rig.enable().text
    rig = Rig().activate()
    repeated = EnableFlight(rig.now, True)
    rig.px4.select(POSITION, rig.now)
    rig.run(0.5)
    assert not of(Answer, rig.add(repeated))[0].granted


def test_a_request_before_the_clocks_first_tick_is_refused_with_a_stamp_that_can_be_sent():
    status, answer = Rig().add(EnableFlight(0.0, True))
    assert (status.time, answer.granted) == (0.0, False)


def test_a_failsafe_made_unsafe_ends_ready_but_is_not_set_off_when_active():
    ready, active = Rig(), Rig().activate()
    ready.run(1)
    assert ready.enable().granted
    for rig in (ready, active):
        rig.px4.parameters["COM_OBL_RC_ACT"] = 0.0
        rig.run(3)
        assert "COM_OBL_RC_ACT" in rig.stage.health().warnings[0]
    assert (ready.stage.state, active.stage.state) == (State.DISABLED, State.ACTIVE)


def test_every_reason_fits_a_status_text():
    reasons = [*vars(readiness).values(), *readiness.NO_ROOM.values()]
    assert max(len(f"Tracking off: {reason.text}") for reason in of(readiness.Reason, reasons)) < 50


@pytest.mark.parametrize(
    ("pulses", "state"),
    [
        ([1000, 1000, 2000, 2000], State.READY),
        ([1000, 1000, 1500, 2000, 2000], State.READY),
        ([2000] * 5, State.DISABLED),
        ([1000, 1000, 2000, 1000, 1000], State.DISABLED),
        ([1000, 1000, 0, 0, 2000, 2000], State.DISABLED),
        ([1000, 1000, 65535, 65535], State.DISABLED),
        ([1000, 1000, 2000, 2000, 1000, 2000], State.READY),
        ([1000, 1000, 2000, 2000, 0, 1000, 1000], State.DISABLED),
    ],
)
def test_only_a_movement_of_the_switch_counts(pulses, state):
    rig = Rig(flight_channel=6)
    rig.pulse = pulses[0]
    rig.run(1)
    for rig.pulse in pulses:
        rig.run(0.2)
    assert rig.stage.state is state
    assert not of((GimbalClaim, Answer), rig.said)


@pytest.mark.parametrize(
    ("parameters", "pan_deg", "tilt_deg"),
    [({}, 0, 45), ({"gimbal_command_frame": "heading"}, 90, 45), ({"gimbal": "joints"}, 90, 15)],
)
def test_gimbal_angles_in_a_left_bank(parameters, pan_deg, tilt_deg):
    # Heading east with the left wing 30° down, the look is as far to the north as it is below.
    rig = Rig(**parameters)
    rig.change(Pose, enu_from_body=from_euler(math.radians(-30), 0.0, 0.0))
    rig.run(1)
    assert rig.enable(EnableGimbal).granted
    rig.add(plan(rig.now, look=(18 * 1.15, 70.0, 0.0)))
    (command,) = of(COMMANDS, rig.run(0.05))
    assert np.degrees([command.pan, command.tilt]) == pytest.approx([pan_deg, tilt_deg], abs=0.01)


def test_the_gimbal_is_enabled_apart_and_keeps_to_the_target_without_a_plan():
    rig = Rig(gimbal_channel=6)
    rig.run(1)
    rig.pulse = 2000
    assert [type(message) for message in of(COMMANDS, rig.run(1))] == [GimbalClaim]
    rig.add(Target(rig.now, TrackState.TRACKING, 1, np.array([36.0, -70, 0]), np.array([18.0, 0]), np.eye(4)))
    command = of(COMMANDS, rig.run(1))[-1]
    assert (abs(command.pan), command.tilt) == pytest.approx((math.pi, math.pi / 4))
    rig.change(Pose)
    rig.run(1.1)
    assert not of(COMMANDS, rig.run(0.5))
    assert of(COMMANDS, rig.add(EnableGimbal(rig.now, False))) == [GimbalClaim(rig.now, False)]


def test_it_asks_for_streams_again_when_px4_comes_back():
    rig = Rig()
    asked = {request.stream: request.rate for request in of(StreamRequest, rig.run(10))}
    assert asked.keys() == set(Stream)
    assert asked[Stream.GIMBAL_DEVICE_ATTITUDE_STATUS] >= 20
    rig.change(FlightState, connected=False)
    assert not of(StreamRequest, rig.run(1))
    rig.change(())
    assert len(of(StreamRequest, rig.run(4))) == len(Stream)


numbers = st.floats() | st.floats(-100, 100)
times = st.floats() | st.floats(1001, 1003)
points = st.tuples(numbers, numbers, numbers)
arrays = points.map(np.array)
anything = st.one_of(
    st.builds(Pose, times, points, st.tuples(numbers, numbers, numbers, numbers)),
    st.builds(Wind, times, st.tuples(numbers, numbers)),
    st.builds(Home, times, points),
    st.builds(Origin, times, st.builds(LocalFrame, numbers, numbers), numbers),
    st.builds(lambda time, at, look: Plan(time, np.array([time]), at[None], look[None]), times, arrays, arrays),
    st.builds(lambda time, at: Target(time, TrackState.TRACKING, 1, at, at[1:], np.eye(4)), times, arrays),
    st.builds(FlightState, times, st.booleans(), st.booleans(), st.sampled_from([OFFBOARD, POSITION])),
    st.builds(RcChannels, times, st.lists(st.integers(0, 65535), max_size=8).map(tuple)),
    st.builds(FrameReset, times, points),
)


@pytest.mark.filterwarnings("ignore:invalid value")
@given(st.lists(anything, max_size=15), st.booleans())
def test_no_message_brings_an_unasked_or_unsound_command(messages, enabled):
    rig = Rig()
    rig.run(1)
    if enabled:
        rig.activate().enable(EnableGimbal)
    for message in messages:
        rig.add(message)
        rig.run(0.1)
        rig.stage.health()
    assert enabled or not of(COMMANDS, rig.said)
    for setpoint in of(Setpoint, rig.said):
        assert cmath.isfinite(complex(*setpoint.velocity))
        assert math.hypot(*setpoint.position[:2]) < 2000
        assert 40 <= setpoint.position[2] <= 120
    assert all(math.isfinite(command.pan + command.tilt) for command in of(GimbalCommand, rig.said))
