"""A bag as the stream of our own messages that the stages would have had in flight."""

import math
import statistics
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from uav_tracking.errors import BadMessage, UserError
from uav_tracking.geolocation.parameters import RigParameters
from uav_tracking.geometry.frames import Array
from uav_tracking.messages.sensors import Picture, Pose
from uav_tracking.wire import camera, topics
from uav_tracking.wire.bag.reader import Bag, Recorded
from uav_tracking.wire.bag.sources import TRANSFORMS, Finder
from uav_tracking.wire.bag.storage import SIMULATED
from uav_tracking.wire.basics import CAMERA_FRAME, Reader, seconds
from uav_tracking.wire.gimbal import Transforms

READS = {topic.type_name: topic.read for topic in topics.TOPICS}
BATCH = 1000


class Flight(Bag):
    """A context manager. Finds the topics; if one that is needed is missing, raises `UserError` when `strict`.

    `rig` may stand in for the calibration's and the gimbal's topics. `pictures` asks for images in place of recorded
    detections; None takes detections if there are any. `chosen` and `excluded` are `Finder`'s.
    """

    def __init__(
        self,
        path: Path,
        rig: RigParameters | None = None,
        *,
        pictures: bool | None = None,
        chosen: Sequence[str] = (),
        excluded: str = "",
        strict: bool = True,
    ) -> None:
        super().__init__(path)
        self.simulated = str((self.metadata.get("custom_data") or {}).get(SIMULATED, ""))
        self.sources: dict[str, Recorded] = {}
        """The topic for each role."""
        self.missing: list[str] = []
        self.dropped: Counter[str] = Counter()
        self.position = 0.0
        """How far `messages` has come, in seconds from the start of the bag."""
        self._reads: dict[Recorded, Callable[[Any, float], Any]] = {}
        self._fixed_mount: Transforms | None = None
        try:
            self._finder = Finder(self, chosen, excluded)
            self._find(rig or RigParameters(), pictures)
            if strict and self.missing:
                lacks = "".join(f"\n  - {what}" for what in self.missing)
                raise UserError("\n".join([f"The bag {self.path} lacks:{lacks}", *self.warnings, self.listing()]))
        except BaseException:
            self.close()
            raise

    @property
    def duration(self) -> float:
        return float(self.elapsed[-1]) if len(self.elapsed) else 0.0

    def include(self, *more: topics.Topic) -> None:
        """Also reads these topics, in any namespace, where the bag has them."""
        for topic in more:
            for recorded in self._finder.named(topic.name, topic.type_name):
                self._reads[recorded] = topic.read

    def messages(self, start: float = 0.0, end: float = math.inf) -> Iterator[tuple[float, Any]]:
        """Each message with its arrival time on the stamps' clock, from `start` to `end` seconds into the bag."""
        for batch in self._batches(start, end):
            for position, arrival, message in batch:
                self.position = position
                yield arrival, message

    def _batches(self, start: float, end: float) -> Iterator[list[tuple[float, float, Any]]]:
        """Decoding many messages between the stages' turns keeps both in the processor's cache, which saves a tenth."""
        recorded = list(self._reads)
        readers = [Reader(read) for read in self._reads.values()]
        clock = self._clock_at(start)
        batch: list[tuple[float, float, Any]] = []
        for number, arrival, position, file, chunk, offset in self._rows(recorded, start, end):
            try:
                message = readers[number](self.decoded(recorded[number], file, chunk, offset), arrival - clock.offset)
            except BadMessage as reason:
                self.dropped[f"{recorded[number].name}: {reason}"] += 1
                continue
            if type(message) is Pose:
                clock.add(arrival - message.time)
                if self._fixed_mount:
                    batch.append((position, arrival - clock.offset, self._fixed_mount.attitude(message.time)))
            if message is not None:
                batch.append((position, arrival - clock.offset, message))
            if len(batch) >= BATCH or type(message) is Picture:
                yield batch
                batch = []
        yield batch

    def _clock_at(self, start: float) -> "_Clock":
        clock = _Clock()
        if pose := self.sources.get("pose"):
            for row in pose.rows[self.elapsed[pose.rows] >= start][:5]:
                with suppress(BadMessage):
                    if stamp := seconds(self.message(pose, row).header.stamp):
                        clock.add(float(self.arrivals[row]) - stamp)
        return clock

    def _rows(self, recorded: list[Recorded], start: float, end: float) -> Iterator[tuple[Any, ...]]:
        numbers = np.full(len(self.arrivals), -1)
        wanted: Array = (self.elapsed >= start) & (self.elapsed <= end)
        for number, topic in enumerate(recorded):
            numbers[topic.rows] = number
            if topic is self.sources.get("camera info"):  # It may have been published only once.
                wanted[topic.rows[self.elapsed[topic.rows] < start][-3:]] = True
        rows = np.flatnonzero(wanted & (numbers >= 0))
        for first in range(0, len(rows), BATCH):
            batch = rows[first : first + BATCH]
            columns = (numbers[batch], self.arrivals[batch], self.elapsed[batch], *self.places[batch].T)
            yield from zip(*(column.tolist() for column in columns), strict=True)

    def _find(self, rig: RigParameters, pictures: bool | None) -> None:
        self._find_aircraft()
        self._find_sightings(pictures)
        if not rig.camera:
            self._find_calibration()
        if rig.gimbal_frame != "fixed":
            self._find_pointing()
        self.include(topics.SELECT_PIXEL, topics.SELECT_POINT, topics.SENSOR_REPORT)

    def _find_aircraft(self) -> None:
        finder = self._finder
        if pose := self._use("pose", finder.find("pose"), topics.POSE.read):
            self._use("IMU", finder.find("IMU", partial(finder.turns_with, pose)))
            self._use("GPS", finder.find("GPS", partial(finder.moves_with, pose)))
        else:
            self.missing.append(f"the aircraft's pose: record {topics.POSE.name} (PoseStamped)")

    def _find_sightings(self, pictures: bool | None) -> None:
        if not pictures and self._use("detections", self._finder.find("detections")):
            return
        images = self._use("images", self._finder.find("images"))
        record = f"record {topics.IMAGE.name} or its compressed form"
        if images and pictures is False:
            self.missing.append(f"detections: give --weights MODEL to run the detector on {images.name}")
        elif not images and pictures:
            self.missing.append(f"images: {record}, or leave out --weights to use recorded detections")
        elif not images:
            self.missing.append(f"detections ({topics.DETECTIONS.name}) or images: {record}")

    def _find_calibration(self) -> None:
        images = self.sources["images"].name if "images" in self.sources else ""
        read = partial(camera.read_camera, rectified="image_rect" in images)
        if not self._use("camera info", self._finder.find("camera info", near=images), read):
            self.missing.append(f"the camera's calibration: record {topics.CAMERA_INFO.name}, or give --camera FILE")

    def _find_pointing(self) -> None:
        if not self._use("gimbal", self._finder.find("gimbal", self._finder.is_gimbal)) and not self._use_tf():
            self.missing.append(
                f"the camera's pointing: record {topics.JOINTS.name} (gimbal_pan, gimbal_tilt), "
                f"{topics.GIMBAL_STATUS.name}, {topics.MOUNT.name} or /tf from base_link to the camera; "
                "for a camera with no gimbal, set rig.gimbal_frame to fixed in --config"
            )

    def _use(self, role: str, topic: Recorded | None, read: Callable[..., Any] | None = None) -> Recorded | None:
        if topic:
            self.sources[role] = topic
            self._reads[topic] = read or READS[topic.type_name]
        return topic

    def _use_tf(self) -> bool:
        named = (self.sources[role] for role in ("camera info", "images", "detections") if role in self.sources)
        frames = (message.header.frame_id for topic in named for _, message in self.samples(topic, 3))
        transforms = Transforms(next(filter(None, frames), CAMERA_FRAME))
        static, moving = self._finder.named("tf_static", TRANSFORMS), self._finder.named("tf", TRANSFORMS)
        moved: set[str] = set()
        for topic in static + moving:
            for _, message in self.samples(topic, 300):
                with suppress(BadMessage):
                    links = transforms.add(message)
                    moved.update(links if topic in moving else ())
        if not transforms.chain():
            return False
        if moved.isdisjoint(transforms.chain()):
            self.sources["gimbal"] = static[0]
            self._fixed_mount = transforms
        else:
            for topic in moving:
                self._use("gimbal", topic, transforms.read)
        return True


class _Clock:
    """How far the recorder's clock is ahead of the stamps': by years, when it recorded a simulation or a playback."""

    def __init__(self) -> None:
        self.offset = 0.0
        self._recent: deque[float] = deque(maxlen=5)

    def add(self, offset: float) -> None:
        self._recent.append(offset)
        if abs(offset - self.offset) > 0.25:
            median = statistics.median_low(self._recent)
            if abs(median - self.offset) > 0.25:
                self.offset = median if abs(median) > 0.25 else 0.0
