"""The services that the nodes call and offer."""

from collections.abc import Callable
from typing import Any, NamedTuple

from rclpy.node import Node
from rclpy.task import Future

from uav_tracking.messages.autopilot import EnableFlight, EnableGimbal
from uav_tracking.ros.interfaces import ros_type


class Service(NamedTuple):
    name: str
    type_name: str

    def offer(self, node: Node, answer: Callable[[Any, Any], Any]) -> None:
        node.create_service(ros_type(self.type_name), self.name, answer)


PX4_PARAMETERS = Service("mavros/param/get_parameters", "rcl_interfaces/srv/GetParameters")
MESSAGE_INTERVAL = Service("mavros/set_message_interval", "mavros_msgs/srv/MessageInterval")
GIMBAL_CONTROL = Service("mavros/gimbal_control/manager/configure", "mavros_msgs/srv/GimbalManagerConfigure")
SWITCHES = {
    EnableFlight: Service("uav_tracking/enable_flight", "std_srvs/srv/SetBool"),
    EnableGimbal: Service("uav_tracking/enable_gimbal", "std_srvs/srv/SetBool"),
}


class Caller:
    """A service client that never waits, and keeps only its newest call open."""

    def __init__(self, node: Node, service: Service) -> None:
        self._type = ros_type(service.type_name)
        self._client = node.create_client(self._type, service.name)
        self._open: Future | None = None

    def call(self, answered: Callable[[Any], object] | None = None, **fields: Any) -> None:
        if self._open and not self._open.done():
            self._client.remove_pending_request(self._open)
        if self._client.service_is_ready():
            self._open = self._client.call_async(self._type.Request(**fields))
            if answered:
                self._open.add_done_callback(lambda done: answered(done.result()))
