"""The autopilot stage's calls to MAVROS. None of them arms or changes mode."""

from typing import Any

from rcl_interfaces.msg import ParameterType

from uav_tracking.messages.autopilot import GimbalClaim, Px4Parameter, Px4ParameterRequest, StreamRequest
from uav_tracking.ros.node import StageNode
from uav_tracking.ros.services import GIMBAL_CONTROL, MESSAGE_INTERVAL, PX4_PARAMETERS, Caller

LEAVE, RELEASE = -1, -3
"""In place of a MAVLink id, when configuring the gimbal manager."""
CLAIM_RETRY = 2.0


class Mavros:
    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._parameters, self._gimbal = Caller(node, PX4_PARAMETERS), Caller(node, GIMBAL_CONTROL)
        streams = Caller(node, MESSAGE_INTERVAL)
        self.unanswered_claim: GimbalClaim | None = None
        node.take(Px4ParameterRequest, self._read_parameters)
        node.take(StreamRequest, lambda asked: streams.call(message_id=asked.stream.value, message_rate=asked.rate))
        node.take(GimbalClaim, self._claim)
        node.every(CLAIM_RETRY, lambda: self._claim(self.unanswered_claim) if self.unanswered_claim else None)

    def _read_parameters(self, request: Px4ParameterRequest) -> None:
        def answered(response: Any) -> None:
            for name, value in zip(request.names, response.values, strict=False):
                if value.type == ParameterType.PARAMETER_INTEGER:
                    self._node.say(Px4Parameter(request.time, name, float(value.integer_value)))
                elif value.type == ParameterType.PARAMETER_DOUBLE:
                    self._node.say(Px4Parameter(request.time, name, value.double_value))

        self._parameters.call(answered, names=list(request.names))

    def _claim(self, claim: GimbalClaim) -> None:
        def answered(response: Any) -> None:
            if response.success and self.unanswered_claim is claim:
                self.unanswered_claim = None

        # A release is tried once: later, control may be someone else's to give up.
        self.unanswered_claim, ours = claim if claim.take else None, self._node.config.autopilot
        self._gimbal.call(
            answered,
            sysid_primary=ours.mavros_system_id if claim.take else RELEASE,
            compid_primary=ours.mavros_component_id if claim.take else RELEASE,
            sysid_secondary=LEAVE,
            compid_secondary=LEAVE,
        )
