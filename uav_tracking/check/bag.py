"""Checking a recorded flight."""

import math
from collections.abc import Sequence
from pathlib import Path

from uav_tracking.check.inspection import Inspection, Verdict, judge_drops
from uav_tracking.config import Config
from uav_tracking.geolocation.parameters import RigParameters
from uav_tracking.geometry.camera import Camera
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.sensors import Attitude, GimbalAttitude, GpsFix, Picture, Pose
from uav_tracking.wire.bag.flight import Flight
from uav_tracking.wire.gimbal_commands import JOINT_COMMAND, MANAGER_COMMAND

ROLES = {
    Pose: "pose",
    Attitude: "IMU",
    GpsFix: "GPS",
    GimbalAttitude: "gimbal",
    Camera: "camera info",
    Picture: "images",
    Detections: "detections",
}


def open_flight(path: Path, config: Config, chosen: Sequence[str]) -> Flight:
    """With weights, the pictures are read if there are any; else the detections are."""
    if config.detector.weights:
        flight = Flight(path, config.rig, pictures=True, chosen=chosen, strict=False)
        if "images" in flight.sources:
            return flight
        flight.close()
    return Flight(path, config.rig, chosen=chosen, strict=False)


def check_flight(flight: Flight, rig: RigParameters, duration: float = math.inf) -> Verdict:
    inspection, now = Inspection(rig), 0.0
    flight.include(MANAGER_COMMAND, JOINT_COMMAND)
    for now, message in flight.messages(end=duration):
        inspection.add(message, now)
    topics = {kind: flight.sources[role].name for kind, role in ROLES.items() if role in flight.sources}
    verdict = inspection.verdict(now, topics, {})
    verdict.faults = [f"The bag lacks {what}." for what in flight.missing] + verdict.faults
    totals = {topic.name: int((flight.elapsed[topic.rows] <= duration).sum()) for topic in flight.topics}
    for what, count in flight.dropped.items():
        topic, _, reason = what.partition(": ")
        judge_drops(verdict, topic, reason, count, totals[topic])
    verdict.notes += flight.warnings
    if flight.missing:
        verdict.notes.append(flight.listing())
    return verdict
