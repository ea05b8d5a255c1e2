"""The `simulator` node: the aircraft, its camera and MAVROS, and the clock that the other nodes go by."""

import time
from collections.abc import Collection, Mapping
from dataclasses import replace

from uav_tracking.chain import STAGES, Site
from uav_tracking.config import Config
from uav_tracking.errors import UserError
from uav_tracking.messages.autopilot import Setpoint
from uav_tracking.messages.detection import LookHint
from uav_tracking.messages.sensors import GpsFix
from uav_tracking.ros import topics
from uav_tracking.ros.inputs import NODES_FOUND
from uav_tracking.ros.interfaces import make, ros_type
from uav_tracking.ros.links import Outlet
from uav_tracking.ros.node import StageNode, run
from uav_tracking.ros.pace import Pace
from uav_tracking.ros.simulated_services import answer_as_mavros, call_as_operator
from uav_tracking.simulation.simulator import Simulator
from uav_tracking.stage import Health
from uav_tracking.wire import autopilot
from uav_tracking.wire import topics as sensors
from uav_tracking.wire.basics import write_header
from uav_tracking.wire.gimbal_commands import JOINT_COMMAND, MANAGER_COMMAND

STEP = 0.05
REPEAT = 0.25
"""Nodes hear the clock best effort, and one that missed its last message would be waited for in vain."""
PATIENCE = 15.0
"""Wall seconds to wait for the other nodes, before flying without them."""
TRUTH = replace(sensors.GPS, name="uav_tracking/simulator/truth")


def stages_for(config: Config) -> list[str]:
    """Those that close the loop around this simulator."""
    names = [name for name in STAGES if name != "detector" or config.simulator.camera.output == "pictures"]
    return names + ["autopilot"] * (config.simulator.pilot == "offboard")


def speak_as_aircraft(node: StageNode, simulator: Simulator) -> None:
    """With the QoS of the real drivers, so that a subscriber which could not hear them hears nothing here."""
    parameters = simulator.parameters
    gimbal = sensors.JOINTS if parameters.gimbal.frame == "body" else sensors.GIMBAL_STATUS
    node.give(sensors.POSE, sensors.IMU, sensors.GPS, gimbal, sensors.CAMERA_INFO, topics.WIND, qos=topics.STREAM)
    node.give(autopilot.STATE, autopilot.EXTENDED_STATE, topics.HOME, qos=topics.LATCHED)
    node.give(sensors.SENSOR_REPORT)
    if parameters.camera.output == "pictures":
        node.give(sensors.IMAGE, sensors.COMPRESSED_IMAGE, qos=topics.NEWEST)
    else:
        node.give(sensors.DETECTIONS)
        node.take(LookHint, simulator.add)
    node.listen(JOINT_COMMAND if parameters.gimbal.frame == "body" else MANAGER_COMMAND, topics.STREAM, simulator.add)
    node.listen(autopilot.SETPOINT, topics.STREAM)
    node.take(Setpoint, simulator.add)
    answer_as_mavros(node, simulator)
    call_as_operator(node)


def keep_pace(node: StageNode, stages: Collection[str], factor: float, patience: float) -> Pace:
    """A `Pace` that hears from the nodes."""
    pace = Pace(stages, factor, patience, time.monotonic())

    def meet(healths: Mapping[str, Health]) -> None:
        pace.meet(healths, max((int(health.values.get(NODES_FOUND, 0)) for health in healths.values()), default=0))

    node.listen(topics.DIAGNOSTICS, topics.RELIABLE, meet)
    node.take(topics.Progress, lambda done: pace.hear(done.stage, done.time, time.monotonic()))
    return pace


def serve(node: StageNode, simulator: Simulator, patience: float = PATIENCE) -> None:
    """Flies `simulator`, and after each step says its `Truth` within the node."""
    node.declare("simulator")
    node.get_logger().info(simulator.description)
    speak_as_aircraft(node, simulator)
    factor = simulator.parameters.real_time_factor
    pace = keep_pace(node, stages_for(node.config), factor, patience)
    clock = node.create_publisher(ros_type("rosgraph_msgs/msg/Clock"), "/clock", topics.RELIABLE)
    true_place = Outlet(node, TRUTH, topics.RELIABLE)
    queued = False

    def refuse_real_aircraft() -> None:
        """Before the simulated operator can enable an autopilot node whose setpoints a real MAVROS would take."""
        if node.count_publishers(node.resolve_topic_name(autopilot.STATE.name)) > 1:
            raise UserError("MAVROS, or another simulator, is running here: stop it, or use another ROS_DOMAIN_ID")

    def tell_time() -> None:
        if pace.started:
            clock.publish(make("rosgraph_msgs/msg/Clock", clock=write_header(make, simulator.time, "").stamp))

    def health() -> Health:
        own, wall = simulator.health(), time.monotonic()
        waiting = ", ".join(pace.behind(simulator.time + STEP, wall)) or "nothing"
        absent = [f"No word from the {stage} stage: start its node, with use_sim_time." for stage in pace.absent(wall)]
        return Health((*own.warnings, *absent), own.dropped, {**own.values, "waiting for": waiting})

    def step() -> None:
        nonlocal queued
        queued = False
        if not pace.allows(simulator.time, STEP, time.monotonic()):
            return
        node.say_all(simulator.advance(simulator.time + STEP))
        tell_time()
        truth = simulator.truth
        if true_place.heard:
            lat, lon = simulator.lat_lon(truth.position)
            true_place(GpsFix(truth.time, lat, lon, truth.position[2] + simulator.origin[2]))
        node.say(truth)

    def step_in_turn() -> None:
        """Behind all that has arrived: after a slow step, newer progress would otherwise overtake waiting commands."""
        nonlocal queued
        if not queued:
            queued = True
            node.soon(step)

    node.diagnostics.sources["simulator"] = health
    node.every(REPEAT, refuse_real_aircraft)
    node.every(REPEAT, tell_time)
    node.take(topics.Progress, lambda _: step_in_turn())
    node.every(max(STEP / factor / 2, 0.01), step_in_turn)


def attach(node: StageNode) -> None:
    config = replace(node.config, map=node.config.map or "town")
    site = Site.load(config)
    assert site.roads is not None
    serve(node, Simulator(config.simulator, site.roads, site.mission, site.terrain, config.seed))


def main() -> int:
    return run("simulator", attach)


if __name__ == "__main__":
    raise SystemExit(main())
