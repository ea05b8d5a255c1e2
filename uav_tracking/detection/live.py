"""The detector in real time: always on the newest picture, and never waiting for YOLO."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2

from uav_tracking.detection.parameters import DetectorParameters
from uav_tracking.detection.stage import Detector
from uav_tracking.errors import BadMessage
from uav_tracking.messages.detection import Detections, LookHint
from uav_tracking.messages.sensors import Picture
from uav_tracking.parameters import Method
from uav_tracking.stage import Health

OVERTAKEN = "picture was overtaken by a newer one"
Offer = tuple[Callable[[], Picture], Callable[[], object]]


class LiveDetector:
    """Runs the stage on one thread and YOLO on another. `publish` is called from the first."""

    def __init__(
        self, parameters: DetectorParameters, method: Method, publish: Callable[[Picture, Detections], None]
    ) -> None:
        cv2.setNumThreads(0)  # Its pool costs more than it saves on such small patches.
        self._worker = ThreadPoolExecutor(1, "yolo")
        self._stage = Detector(parameters, method, self._worker)
        self._publish = publish
        self._changed = threading.Condition()
        self._waiting: Offer | None = None
        self._hints: deque[LookHint] = deque(maxlen=64)
        self._dropped: Counter[str] = Counter()
        self._closed = False
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="tracker", daemon=True)
        self._thread.start()

    def offer(self, decode: Callable[[], Picture], done: Callable[[], object] = lambda: None) -> None:
        """Returns at once. A picture that is overtaken is never decoded; any other is `done` when YOLO is too."""
        if self._failure:  # Better that the node ends, and is started again, than that it seems well.
            raise self._failure
        with self._changed:
            if self._waiting:
                self._dropped[OVERTAKEN] += 1
            self._waiting = decode, done
            self._changed.notify()

    def add(self, hint: LookHint) -> None:
        self._hints.append(hint)

    def health(self) -> Health:
        health = self._stage.health()
        with self._changed:
            return replace(health, dropped=self._dropped + Counter(health.dropped))

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()
        self._worker.shutdown(cancel_futures=True)

    def _run(self) -> None:
        while offer := self._next():
            decode, done = offer
            try:
                picture = decode()
                while self._hints:
                    self._stage.add(self._hints.popleft())
                for detections in self._stage.add(picture):
                    self._publish(self._stage.picture_of(detections) or picture, detections)
            except BadMessage as reason:
                with self._changed:
                    self._dropped[str(reason)] += 1
            except Exception as error:
                self._failure = error
                return
            finally:  # Even after a failure, which only the next picture reports.
                self._worker.submit(done)

    def _next(self) -> Offer | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closed)
            offer, self._waiting = self._waiting, None
            return None if self._closed else offer
