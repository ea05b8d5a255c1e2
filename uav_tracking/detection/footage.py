"""Holding one vehicle through a video, where there is no geolocation to choose it."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import cv2

from uav_tracking.detection.appearance import length
from uav_tracking.detection.hold import distance
from uav_tracking.detection.stage import SIDES, Detector
from uav_tracking.errors import UserError
from uav_tracking.messages.detection import Box, Detections
from uav_tracking.messages.sensors import Picture

STEADY_LOOKS = 3
"""How many of YOLO's looks must find a vehicle, with none nearer the centre, before it is chosen."""


class Video:
    def __init__(self, path: Path, threads: int = 1) -> None:
        if not path.is_file():
            raise UserError(f"There is no video file at {path}.")
        options = [cv2.CAP_PROP_N_THREADS, threads] if hasattr(cv2, "CAP_PROP_N_THREADS") else []  # Since OpenCV 4.7.
        # An absolute path, so that FFmpeg cannot take the name for a network address.
        self._capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG, options)
        read, self._first = self._capture.read()
        if not read:
            raise UserError(f"{path} is damaged or is not a video that OpenCV reads. Convert it to H.264 in MP4.")
        self.size = self._first.shape[1], self._first.shape[0]
        if min(self.size) < SIDES[0] or max(self.size) > SIDES[1]:
            raise UserError(
                f"{path} is {self.size[0]} by {self.size[1]}. Sides must be {SIDES[0]} to {SIDES[1]} pixels."
            )
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        self.rate = max(rate, 1.0) if 0 < rate <= 1000 else 30.0
        self.frames = max(0, int(self._capture.get(cv2.CAP_PROP_FRAME_COUNT)))
        """As the file's header has it."""

    def __iter__(self) -> Iterator[Picture]:
        number, read, image = 0, True, self._first
        while read:
            yield Picture(number / self.rate, image)
            number += 1
            read, image = self._capture.read()


def follow(detector: Detector, pictures: Iterable[Picture], first: Box | None) -> Iterator[tuple[Picture, Detections]]:
    """Holds the vehicle in `first`, or else the first that holds steady nearest the centre."""
    chosen, steady = False, _Steady()
    for picture in pictures:
        (detections,) = detector.add(picture)
        if not chosen and (box := first or steady.choice(detections)):
            detector.hold(picture, box)
            others = (other for other in detections.boxes if distance(other, box) > min(box.width, box.height) / 2)
            chosen, detections = True, replace(detections, boxes=(replace(box, held=True), *others), scanning=False)
        yield picture, detections


class _Steady:
    def __init__(self) -> None:
        self._best: Box | None = None
        self._time, self._count = -math.inf, 0

    def choice(self, detections: Detections) -> Box | None:
        if not detections.boxes or not detections.size:
            return None
        centre = Box(detections.size[0] / 2, detections.size[1] / 2, 1, 1, 0)
        box = min(detections.boxes, key=lambda box: distance(box, centre))
        best = self._best if detections.time - self._time < 1.0 else None
        if best and distance(box, best) < length(best):
            self._count += 1
        elif best and distance(best, centre) < distance(box, centre):
            return None
        else:
            self._count = 1
        self._best, self._time = box, detections.time
        return box if self._count >= STEADY_LOOKS else None
