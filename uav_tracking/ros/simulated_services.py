"""The simulator's side of the services: it answers as MAVROS does, and calls as an operator does."""

from typing import Any

from rcl_interfaces.msg import ParameterType, ParameterValue

from uav_tracking.messages.autopilot import GimbalClaim, Stream, StreamRequest
from uav_tracking.ros import services
from uav_tracking.ros.node import StageNode
from uav_tracking.simulation.simulator import Simulator

MAVROS_IDS = (1, 191)


def answer_as_mavros(node: StageNode, simulator: Simulator) -> None:
    def get_parameters(request: Any, response: Any) -> Any:
        response.values = [_value(simulator.px4.parameters.get(name)) for name in request.names]
        return response

    def set_interval(request: Any, response: Any) -> Any:
        response.success = request.message_id in set(Stream)
        if response.success:
            simulator.add(StreamRequest(simulator.time, Stream(request.message_id), request.message_rate))
        return response

    def configure_gimbal(request: Any, response: Any) -> Any:
        simulator.add(GimbalClaim(simulator.time, (request.sysid_primary, request.compid_primary) == MAVROS_IDS))
        response.success = True
        return response

    services.PX4_PARAMETERS.offer(node, get_parameters)
    services.MESSAGE_INTERVAL.offer(node, set_interval)
    services.GIMBAL_CONTROL.offer(node, configure_gimbal)


def call_as_operator(node: StageNode) -> None:
    callers = {kind: services.Caller(node, service) for kind, service in services.SWITCHES.items()}
    for kind in callers:
        node.take(kind, lambda asked: callers[type(asked)].call(data=asked.enable))


def _value(value: float | None) -> ParameterValue:
    if value is None:
        return ParameterValue()
    if isinstance(value, int):
        return ParameterValue(type=ParameterType.PARAMETER_INTEGER, integer_value=value)
    return ParameterValue(type=ParameterType.PARAMETER_DOUBLE, double_value=value)
