"""The autopilot node on real rclpy, against MAVROS's topics and services as its source has them."""

import math

import pytest

pytest.importorskip("rclpy")

from rcl_interfaces.msg import ParameterType, ParameterValue
from support.live import wait

from uav_tracking.geometry.frames import from_euler
from uav_tracking.messages.autopilot import OFFBOARD, Airborne, EnableFlight, FlightState
from uav_tracking.messages.sensors import Home, Pose
from uav_tracking.ros import autopilot, topics
from uav_tracking.ros.dds import private_domain
from uav_tracking.ros.interfaces import ros_type
from uav_tracking.ros.links import Outlet
from uav_tracking.ros.node import open_node
from uav_tracking.wire import autopilot as wire
from uav_tracking.wire.topics import POSE


class Mavros:
    """Of an aircraft that circles home at 70 m."""

    def __init__(self, node):
        self.node, self.mode, self.failsafe = node, "POSCTL", 0
        self.setpoints, self.texts, self.intervals, self.claims = [], [], {}, []
        latched = (wire.STATE, wire.EXTENDED_STATE, topics.HOME)
        self._outlets = [Outlet(node, POSE, topics.STREAM), *(Outlet(node, topic, topics.LATCHED) for topic in latched)]
        for topic, heard in ((wire.SETPOINT, self.setpoints), (wire.STATUS_TEXT, self.texts)):
            node.create_subscription(ros_type(topic.type_name), topic.name, heard.append, topics.STREAM)
        for kind, name, serve in (
            ("rcl_interfaces/srv/GetParameters", "param/get_parameters", self._parameters),
            ("mavros_msgs/srv/MessageInterval", "set_message_interval", self._interval),
            ("mavros_msgs/srv/GimbalManagerConfigure", "gimbal_control/manager/configure", self._configure),
        ):
            node.create_service(ros_type(kind), f"mavros/{name}", serve)
        node.every(0.05, self._publish)

    def _publish(self):
        now = self.node.now()
        angle = 0.18 * now
        pose = Pose(now, (100 * math.sin(angle), -100 * math.cos(angle), 70.0), from_euler(-0.32, 0.0, angle))
        messages = (pose, FlightState(now, True, True, self.mode), Airborne(now, True), Home(now, (0.0, 0.0, 0.0)))
        for outlet, message in zip(self._outlets, messages, strict=True):
            outlet(message)

    def _parameters(self, request, response):
        known = {
            "COM_OBL_RC_ACT": ParameterValue(type=ParameterType.PARAMETER_INTEGER, integer_value=self.failsafe),
            "COM_OF_LOSS_T": ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=1.0),
            "GF_ACTION": ParameterValue(type=ParameterType.PARAMETER_INTEGER, integer_value=3),
            "GF_MAX_HOR_DIST": ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=1050.0),
        }
        response.values = [known.get(name, ParameterValue()) for name in request.names]
        return response

    def _interval(self, request, response):
        self.intervals[request.message_id], response.success = request.message_rate, True
        return response

    def _configure(self, request, response):
        self.claims.append((request.sysid_primary, request.compid_primary))
        response.success = len(self.claims) > 1
        return response


def test_from_refusal_to_setpoints_and_the_gimbal():
    with private_domain(), open_node("autopilot", []) as node:
        autopilot.attach(node)
        mavros, set_bool = Mavros(node), ros_type("std_srvs/srv/SetBool")

        def ask(name, on, until):
            client, answers = node.create_client(set_bool, f"uav_tracking/enable_{name}"), []

            def call():
                if client.service_is_ready() and not (answers and until in answers[-1].message):
                    client.call_async(set_bool.Request(data=on)).add_done_callback(
                        lambda it: answers.append(it.result())
                    )

            timer = node.create_timer(0.3, call)
            wait(node, lambda: answers and until in answers[-1].message)
            timer.cancel()
            return answers[-1].success

        assert not ask("flight", True, until="set COM_OBL_RC_ACT to 5")
        wait(node, lambda: 285 in mavros.intervals and mavros.texts)
        assert (mavros.intervals[285], mavros.setpoints, mavros.claims) == (30, [], [])

        assert ask("gimbal", True, until="gimbal on")
        wait(node, lambda: len(mavros.claims) >= 2)
        assert mavros.claims[:2] == [(1, 191)] * 2

        mavros.failsafe = 5
        # A stalled machine makes the pose stale, so the operator keeps asking.
        node.every(1.0, lambda: mavros.setpoints or node.say(EnableFlight(node.now(), True)))
        assert ask("flight", True, until="ready")
        wait(node, lambda: mavros.setpoints)
        setpoint = mavros.setpoints[0]
        assert (setpoint.coordinate_frame, setpoint.type_mask) == (1, 0b1101_1110_0000)
        assert math.hypot(setpoint.position.x, setpoint.position.y) == pytest.approx(100, abs=3)
        assert setpoint.position.z == 70
        assert math.hypot(setpoint.velocity.x, setpoint.velocity.y) == pytest.approx(18)

        assert ask("flight", False, until="disabled")
        mavros.mode = OFFBOARD
        wait(node, lambda: "already in Offboard" in node.diagnostics.sources["autopilot"]().values["not ready because"])
        assert not ask("flight", True, until="already in Offboard")
