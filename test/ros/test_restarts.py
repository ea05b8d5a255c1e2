"""Each node killed in a closed loop among other cars, and started again."""

import math
from contextlib import contextmanager
from dataclasses import replace

import pytest

pytest.importorskip("rclpy")

from support.live import wait

from uav_tracking.messages.search import Belief, Plan
from uav_tracking.messages.tracking import Calibration, Target, TrackState
from uav_tracking.roads.buildings import Buildings
from uav_tracking.roads.mission import Mission
from uav_tracking.roads.town import town
from uav_tracking.ros import topics
from uav_tracking.ros.inputs import NODES_FOUND
from uav_tracking.ros.node import StageNode, open_node
from uav_tracking.ros.processes import Nodes
from uav_tracking.ros.simulator import serve
from uav_tracking.simulation.simulator import Simulator, Truth

VALUES = {
    "simulator.parked": 20.0,
    "simulator.target.speed": 5.0,
    "simulator.camera.gap_every": 0.0,
    "simulator.real_time_factor": 10.0,
}
DEAD, BACK_WITHIN, SAME_VEHICLE = 1.0, 5.0, 8.0


class Loop:
    def __init__(self, nodes, node):
        self.nodes, self.node = nodes, node
        roads = replace(town(), buildings=Buildings.of())
        self.simulator = Simulator(node.config.simulator, roads, Mission(), seed=1, blackouts=[])
        self.said = {kind: [] for kind in (Target, Calibration, Belief, Plan, Truth)}
        self.health = {}
        serve(node, self.simulator, patience=math.inf)
        for kind, messages in self.said.items():
            node.take(kind, messages.append)
        node.listen(topics.DIAGNOSTICS, topics.RELIABLE, self.health.update)

    def fly(self, seconds):
        end = self.simulator.time + seconds
        wait(self.node, lambda: self.simulator.time >= end, self.nodes)

    def restart(self, name):
        """Returns when it came back. The clock stands while it starts, so that the machine's speed does not matter."""
        self.nodes.kill(name)
        self.fly(DEAD)
        self.nodes.start(name)
        onlooker, health = StageNode("onlooker"), {}
        onlooker.listen(topics.DIAGNOSTICS, topics.RELIABLE, health.update)

        def found_the_others():
            report = health.get(f"{name} node")
            return report and int(report.values[NODES_FOUND]) == len(self.nodes.processes)

        with onlooker.cleanup:
            wait(onlooker, found_the_others, self.nodes)
        onlooker.destroy_node()
        return self.simulator.time

    def since(self, kind, start):
        return [message for message in self.said[kind] if start < message.time <= start + BACK_WITHIN]

    def miss(self, target):
        truth = min(self.said[Truth], key=lambda truth: abs(truth.time - target.time))
        return math.dist(target.position[:2], truth.position[:2])


@contextmanager
def flying(*names, **values):
    with Nodes(VALUES | values) as nodes, open_node("simulator", nodes.arguments) as node:
        nodes.start(*names)
        yield Loop(nodes, node)


def assert_carries_on(loop, name):
    before, learnt = loop.said[Target][-1], loop.said[Calibration][-1].values
    back = loop.restart(name)
    loop.fly(BACK_WITHIN)
    targets = loop.since(Target, back)
    assert targets, name
    assert {target.identity for target in targets} == {before.identity}, name
    misses = [loop.miss(target) for target in targets if target.state is TrackState.TRACKING]
    assert max(misses, default=0) < loop.miss(before) + SAME_VEHICLE, name
    assert loop.since(Belief, back) and loop.since(Plan, back), name
    if name in ("geolocation", "all_in_one"):
        fresh, resumed = loop.said[Calibration][0].values, loop.since(Calibration, back)[0].values
        well_known = [key for key in learnt if learnt[key][1] < fresh[key][1] / 4 and key != "ground_height"]
        assert well_known
        for key in well_known:
            assert resumed[key][0] == pytest.approx(learnt[key][0], abs=3 * learnt[key][1]), key
            assert resumed[key][1] < fresh[key][1] / 2, key
    return targets[-1].state


def test_each_stages_node_comes_back_on_the_same_vehicle():
    with flying("geolocation", "recovery", "prediction", "planner", "autopilot") as loop:
        loop.fly(20.0)
        for name in ("recovery", "prediction", "planner", "geolocation"):
            assert assert_carries_on(loop, name) is TrackState.TRACKING, name
        assert loop.simulator.px4.mode == "OFFBOARD"

        loop.restart("autopilot")
        loop.health.clear()
        loop.fly(BACK_WITHIN)
        wait(loop.node, lambda: "autopilot" in loop.health, loop.nodes)
        assert loop.health["autopilot"].values["state"] == "disabled"
        assert not loop.simulator.px4.streaming(loop.simulator.time)
        assert loop.simulator.px4.mode == "AUTO.LOITER"


def test_all_in_one_is_handed_its_target_by_the_autopilot_node():
    with flying("all_in_one", "autopilot") as loop:
        loop.fly(20.0)
        assert assert_carries_on(loop, "all_in_one") is TrackState.TRACKING


def test_the_detector_comes_back_on_the_same_vehicle():
    values = {"simulator.camera.output": "pictures", "detector.weights": "simulated", "simulator.pilot": "orbit"}
    with flying("detector", "geolocation", "recovery", "prediction", "planner", **values) as loop:
        loop.fly(8.0)
        assert assert_carries_on(loop, "detector") is TrackState.TRACKING


def test_a_restarted_geolocation_does_not_adopt_the_car_in_the_middle():
    """The local frame moves while it is dead, so to it the car in view is another one, 500 m from its target."""
    with flying("geolocation", "recovery", "prediction", "planner", **{"simulator.pilot": "orbit"}) as loop:
        loop.fly(6.0)
        identity = loop.said[Target][-1].identity
        back = loop.restart("geolocation")
        loop.simulator.reset_frame((500.0, 0.0, 0.0))
        loop.fly(BACK_WITHIN)
        assert {(each.state, each.identity) for each in loop.since(Target, back)} == {(TrackState.SEARCHING, identity)}
