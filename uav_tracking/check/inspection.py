"""One verdict on a stretch of messages, heard live or read from a bag."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from uav_tracking.check.needs import NEEDS
from uav_tracking.check.pointing import PointingWatch
from uav_tracking.check.streams import Measure, StreamWatch
from uav_tracking.errors import BadMessage
from uav_tracking.geolocation.parameters import RigParameters
from uav_tracking.geometry.camera import Camera
from uav_tracking.geometry.frames import normalised
from uav_tracking.messages.detection import Detections
from uav_tracking.messages.sensors import GimbalAttitude, GpsFix, Picture, Pose

MOSTLY = 0.5
NOTICEABLE = 0.1
REMEDIES = {
    "calibrat": NEEDS[Camera].if_silent,
    "distortion": NEEDS[Camera].if_silent,
    "gimbal_pan": "name the gimbal's joints gimbal_pan and gimbal_tilt",
    "failure": "see the gimbal's own status, and restart it",
    "stamp": "make its driver stamp every message",
}
"""By a word in the reason for dropping a message."""


@dataclass
class Verdict:
    streams: dict[str, tuple[str, Measure]] = field(default_factory=dict)
    """The topic and measure of each role that was heard."""
    faults: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Inspection:
    def __init__(self, rig: RigParameters) -> None:
        stood_in_for = {Camera: bool(rig.camera), GimbalAttitude: rig.gimbal_frame == "fixed"}
        self.streams = StreamWatch([kind for kind in NEEDS if not stood_in_for.get(kind)], keep=None)
        self._pointing = PointingWatch(rig.gimbal_frame, keep=None)
        self._camera: Camera | None = None
        self._size: tuple[int, int] | None = None
        self._unusable = dict.fromkeys((Pose, GpsFix), 0)

    def add(self, message: Any, arrival: float) -> None:
        self.streams.add(message, arrival)
        if type(message) in PointingWatch.kinds:
            self._pointing.add(message, arrival)
        match message:
            case Camera():
                self._camera = message
            case Picture():
                self._size = message.image.shape[1::-1]
            case GpsFix(valid=False):
                self._unusable[GpsFix] += 1
            case Pose() if not normalised(message.enu_from_body):
                self._unusable[Pose] += 1

    def verdict(self, now: float, topics: Mapping[type, str], silent: Mapping[type, str]) -> Verdict:
        """`topics` say where each kind was heard. `silent` holds the fault to name for one that was not."""
        verdict = Verdict()
        measures = {kind: self.streams.measure(kind) for kind in self.streams.kinds}
        for kind, measure in measures.items():
            need = NEEDS[kind]
            if measure.count:
                verdict.streams[need.role] = (topics.get(kind, ""), measure)
                verdict.faults += self.streams.faults(kind, now) + self._spoilt(kind, measure)
                if measure.silences and need.rate:
                    verdict.faults.append(_silences(need.role, measure.silences))
            elif need.without:
                verdict.notes.append(f"No {need.role} on {need.names}, so {need.without}.")
            elif kind in silent and not (kind is Picture and measures[Detections].count):
                verdict.faults.append(silent[kind])
        if jumped := [NEEDS[kind].role for kind, measure in measures.items() if measure.jumps]:
            verdict.faults.append(
                f"The stamps jumped ({', '.join(jumped)}): let the clocks settle before the flight, and do not let "
                "NTP step them in the air."
            )
        verdict.faults += self._mismatch() + self._pointing.faults()
        return verdict

    def _spoilt(self, kind: type, measure: Measure) -> list[str]:
        if self._unusable.get(kind, 0) <= MOSTLY * measure.count:
            return []
        if kind is GpsFix:
            return ["The GPS has no fix: wait for one, under open sky."]
        return ["The pose has no attitude in it: use MAVROS's local_position/pose."]

    def _mismatch(self) -> list[str]:
        if not self._camera or not self._size:
            return []
        with suppress(BadMessage):
            self._camera.resized(*self._size)
            return []
        return [
            f"The pictures are {self._size[0]}×{self._size[1]} but the calibration is for "
            f"{self._camera.width}×{self._camera.height}: calibrate the camera in the mode that it flies in."
        ]


def _silences(role: str, silences: Sequence[float]) -> str:
    times = f"on {len(silences)} occasions, for up to" if len(silences) > 1 else "for"
    return f"No {role} {times} {max(silences):.0f} s: look at its cable and power, and at the computer's load."


def judge_drops(verdict: Verdict, topic: str, reason: str, dropped: int, total: int) -> None:
    """A few spoilt messages are a note, and many a fault."""
    remedy = next((text for word, text in REMEDIES.items() if word in reason), "check the node that publishes it")
    counted = f"{dropped:,} of {total:,} messages on {topic} cannot be used ({reason})"
    if dropped > NOTICEABLE * total:
        verdict.faults.append(f"{counted}: {remedy}.")
    else:
        verdict.notes.append(f"{counted}.")
