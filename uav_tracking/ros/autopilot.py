"""The `autopilot` node: plans to setpoints and gimbal commands, once the operator has enabled them."""

from functools import partial
from typing import Any

from uav_tracking.chain import build
from uav_tracking.check.pointing import PointingWatch
from uav_tracking.messages.autopilot import Answer, StatusText
from uav_tracking.ros import memory, topics
from uav_tracking.ros.mavros import Mavros
from uav_tracking.ros.node import StageNode, run
from uav_tracking.ros.services import SWITCHES
from uav_tracking.stage import Health
from uav_tracking.wire import autopilot as wire
from uav_tracking.wire.gimbal_commands import JOINT_COMMAND, MANAGER_COMMAND


def offer_switches(node: StageNode) -> None:
    answers: list[Answer] = []
    node.take(Answer, answers.append)

    def switch(kind: type, request: Any, response: Any) -> Any:
        node.say(kind(node.now(), request.data))
        answer = answers.pop()
        response.success, response.message = answer.granted, answer.text
        return response

    for kind, service in SWITCHES.items():
        service.offer(node, partial(switch, kind))


def watch_gimbal(node: StageNode, mavros: Mavros) -> None:
    watch = PointingWatch(node.config.rig.gimbal_frame)
    for kind in watch.kinds:
        node.take(kind, lambda message: watch.add(message, node.now()))
    unclaimed = "PX4 has not given control of the gimbal: set MNT_MODE_IN to 4, and load MAVROS's gimbal_control plugin"
    node.diagnostics.sources["gimbal"] = lambda: Health((unclaimed,) if mavros.unanswered_claim else (*watch.faults(),))


def attach(node: StageNode) -> None:
    node.declare("autopilot", "limits")
    parameters = node.config.autopilot
    node.drive("autopilot", build("autopilot", node.config, node.site), parameters.rate)
    node.listen(wire.STATE, topics.RELIABLE)  # Not what is latched: a mode from before a restart proves nothing.
    node.listen(wire.EXTENDED_STATE, topics.RELIABLE)
    if parameters.flight_channel or parameters.gimbal_channel:
        node.listen(wire.RC_IN, topics.STREAM)
    node.give(wire.SETPOINT, wire.STATUS_TEXT)
    node.take(StatusText, lambda status: node.get_logger().info(status.text))
    offer_switches(node)
    mavros = Mavros(node)
    if parameters.gimbal != "none":
        node.give(MANAGER_COMMAND if parameters.gimbal == "mavros" else JOINT_COMMAND)
        watch_gimbal(node, mavros)


def main() -> int:
    return run("autopilot", attach, memory.keep)


if __name__ == "__main__":
    raise SystemExit(main())
